#include "gpu/gen/dialect/portable.h"

const char pxf_portable_maths[] =
    "#define EXP2 exp2\n"
    "#define LOG2 log2\n"
    "#define SQRT sqrt\n"
    "#define QUOTIENT(a, b) (a / b)\n"
    "#define NEAR_SIN sin\n"
    "#define NEAR_COS cos\n"
    "#define FUNNEL(a, b, bits) (a >> (bits & 31u) | b << 1 << (~bits & 31u))\n"
    "#define BYTE_BIAS(i) (i % 2 == 1 ? 0x47000000u : 0x4b000000u)\n"
    "#define BYTE_REAL(word, i) "
    "REAL((word >> i / 2 * 16 & 255u << i % 2 * 8) | HIDDEN(BYTE_BIAS(i)))\n"
    "#define HALF_REAL(word, i) REAL((word >> 16 * i & 65535u) | HIDDEN(0x4b000000u))\n";

const char pxf_portable_bytes[] =
    "#define BYTE(word, i) (word >> 8 * i & 255u)\n"
    "#define JOIN_HALVES(a, b) (b * 65536u + (a & 65535u))\n"
    "#define JOIN_BYTES(a, b, c, d) JOIN_HALVES(b * 256u + a, (d * 256u + c))\n"
    "#define HIDDEN(a) a\n";

const char pxf_portable_order[] = "#define MIN(a, b) CHOOSE(a < b, a, b)\n"
                                  "#define MAX(a, b) CHOOSE(a > b, a, b)\n"
                                  "#define SATURATE(a) CHOOSE(a > 0.0f, MIN(a, 1.0f), 0.0f)\n";

const char pxf_portable_entry[] =
    "#define ENTRY(table, word, i, copy) table[BYTE(word, i)].copies[copy]\n";

const char pxf_portable_pairs[] =
    "#define PAIR_MIN(a, b) (min(a & 65535u, b & 65535u) | min(a, b) & 0xffff0000u)\n"
    "#define PAIR_MAX(a, b) (max(a & 65535u, b & 65535u) | max(a, b) & 0xffff0000u)\n";

const char pxf_wide_reals[] =
    "FUNCTION float2 wide_sum(float a, float b) {\n"
    "  real s = a + b; real t = s - a; real e = (a - (s - t)) + (b - t);\n"
    "  return FLOAT2(s, e);\n"
    "}\n"
    "FUNCTION float2 wide_add(float2 a, float2 b) {\n"
    "  float2 s = wide_sum(a.x, b.x); real e = s.y + (a.y + b.y);\n"
    "  return wide_sum(s.x, e);\n"
    "}\n"
    "FUNCTION float2 wide_multiply(float2 a, float2 b) {\n"
    "  real s = a.x * b.x;\n"
    "#ifdef FUSED\n"
    "  real e = fma(a.x, b.x, -s);\n"
    "#else\n"
    "  real ah = REAL(BITS(a.x) & 0xfffff000u); real al = a.x - ah;\n"
    "  real bh = REAL(BITS(b.x) & 0xfffff000u); real bl = b.x - bh;\n"
    "  real e = ((ah * bh - s) + ah * bl + al * bh) + al * bl;\n"
    "#endif\n"
    "  real f = fma(a.x, b.y, fma(a.y, b.x, e));\n"
    "  return FLOAT2(s, f);\n"
    "}\n"
    "FUNCTION float2 wide_divide(float2 a, float2 b) {\n"
    "  real q = QUOTIENT(a.x, b.x);\n"
    "  float2 rest = wide_add(a, wide_multiply(b, FLOAT2(-q, 0.0f)));\n"
    "  real e = QUOTIENT(rest.x, b.x);\n"
    "  return wide_sum(q, e);\n"
    "}\n"
    "FUNCTION float2 wide_whole(uint a) {\n"
    "  return wide_sum(FLOAT(a & 0xffff0000u), FLOAT(a & 65535u));\n"
    "}\n";
