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

/* Adding 0.5 rounds a number below 2^-14 to a multiple of 2^-24, which is a subnormal's unit. */
const char pxf_portable_f16[] =
    "FUNCTION uint f16_bits(float a) {\n"
    "  uint size = BITS(a) & 0x7fffffffu; real biased = REAL(size) + 0.5f;\n"
    "  uint normal = min((size - 0x37fff001u + (size >> 13 & 1u)) >> 13, 0x7c00u);\n"
    "  uint bits = size < 0x38800000u ? BITS(biased) - 0x3f000000u : normal;\n"
    "  return (size > 0x7f800000u ? 0x7e00u : bits) | (BITS(a) >> 16 & 0x8000u);\n"
    "}\n"
    "FUNCTION float f16_real(uint bits) {\n"
    "  uint size = bits & 0x7fffu; real tiny = FLOAT(INT(size)) * 5.9604644775390625e-8f;\n"
    "  uint normal = (size << 13) + (size < 0x7c00u ? 0x38000000u : 0x70000000u);\n"
    "  return REAL((size < 0x400u ? BITS(tiny) : normal) | (bits & 0x8000u) << 16);\n"
    "}\n"
    "#define PACK_F16(a, b) (f16_bits(a) | f16_bits(b) << 16)\n"
    "#define F16_REAL(word, i) f16_real(word >> 16 * i)\n";

const char pxf_portable_bf16[] =
    "FUNCTION uint bf16_bits(float a) {\n"
    "  uint bits = BITS(a), rounded = bits + 0x7fffu + (bits >> 16 & 1u);\n"
    "  return (bits & 0x7fffffffu) > 0x7f800000u ? bits | 0x400000u : rounded;\n"
    "}\n"
    "#define PACK_BF16(a, b) (bf16_bits(a) >> 16 | (bf16_bits(b) & 0xffff0000u))\n";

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

const char pxf_portable_stores[] = "#define STORE1(at, i, a) OUT1(at, i) = a\n"
                                   "#define STORE2(at, i, a) OUT2(at, i) = a\n"
                                   "#define STORE4(at, i, a) OUT4(at, i) = a\n";
