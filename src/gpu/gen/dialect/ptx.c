#include "gpu/gen/dialect/ptx.h"

#include "gpu/gen/dialect/portable.h"

static const char basics[] =
    "#define UNARY(name, code) FUNCTION float name(float a) "
    "{ float r; __asm__(code \" %0, %1;\" : \"=f\"(r) : \"f\"(a)); return r; }\n"
    "UNARY(SATURATE, \"cvt.sat.f32.f32\")\n"
    "UNARY(EXP2, \"ex2.approx.ftz.f32\")\n"
    "UNARY(LOG2, \"lg2.approx.ftz.f32\")\n"
    "UNARY(SQRT, \"sqrt.approx.ftz.f32\")\n"
    "UNARY(RECIPROCAL, \"rcp.approx.ftz.f32\")\n"
    "#define QUOTIENT(a, b) (a * RECIPROCAL(b))\n"
    "#define MIN fmin\n"
    "#define MAX fmax\n"
    "FUNCTION uint permute(uint a, uint b, uint c) { uint r; "
    "__asm__(\"prmt.b32 %0, %1, %2, %3;\" : \"=r\"(r) : \"r\"(a), \"r\"(b), \"r\"(c)); return r; "
    "}\n"
    "FUNCTION uint FUNNEL(uint a, uint b, uint bits) { uint r; __asm__(\"shf.r.wrap.b32 %0, %1, "
    "%2, "
    "%3;\" : \"=r\"(r) : \"r\"(a), \"r\"(b), \"r\"(bits)); return r; }\n"
    "#define BYTE(word, i) permute(word, 0u, 0x4440u + i)\n"
    "#define BYTE_REAL(word, i) REAL(permute(word, 0x4b000000u, 0x7440u + i))\n"
    "#define HALF_REAL(word, i) REAL(permute(word, 0x4b000000u, 0x7410u + i * 0x22u))\n"
    "#define JOIN_HALVES(a, b) permute(a, b, 0x5410u)\n"
    "#define JOIN_BYTES(a, b, c, d) JOIN_HALVES(permute(a, b, 0x40u), permute(c, d, 0x40u))\n";

/* One dot product works out the whole address of an entry. */
static const char ptx_entry[] =
    "FUNCTION uint dot_bytes(uint a, uint b, uint c) { uint r; "
    "__asm__(\"dp4a.u32.u32 %0, %1, %2, %3;\" : \"=r\"(r) : \"r\"(a), \"r\"(b), \"r\"(c)); "
    "return r; }\n"
    "#define ENTRY(table, word, i, copy) SHARED_FLOAT(dot_bytes(word, "
    "UINT(sizeof table[0]) << 8 * i, SHARED_ADDRESS(table) + 4 * copy))\n";

/* Adds the products of four unsigned bytes with four signed ones. */
static const char ptx_dot[] =
    "FUNCTION int DOT_BYTES(uint a, uint b, int c) { int r; "
    "__asm__(\"dp4a.u32.s32 %0, %1, %2, %3;\" : \"=r\"(r) : \"r\"(a), \"r\"(b), \"r\"(c)); "
    "return r; }\n";

static const char ptx_pairs[] =
    "#define BINARY(name, code) FUNCTION uint name(uint a, uint b) "
    "{ uint r; __asm__(code \" %0, %1, %2;\" : \"=r\"(r) : \"r\"(a), \"r\"(b)); return r; }\n"
    "BINARY(PAIR_MIN, \"min.f16x2\")\n"
    "BINARY(PAIR_MAX, \"max.f16x2\")\n";

static const char ptx_f16[] =
    "FUNCTION uint PACK_F16(float a, float b) { uint r; __asm__(\"{ .reg .b16 l, h; "
    "cvt.rn.f16.f32 l, %1; cvt.rn.f16.f32 h, %2; mov.b32 %0, {l, h}; }\" "
    ": \"=r\"(r) : \"f\"(a), \"f\"(b)); return r; }\n"
    "FUNCTION float F16_REAL(uint word, int i) { float r; "
    "__asm__(\"cvt.f32.f16 %0, %1;\" : \"=f\"(r) : \"h\"((ushort)(word >> 16 * i))); return r; }\n";

/* This instruction came with those for pairs. Its first operand goes to the upper half. */
static const char ptx_bf16[] =
    "FUNCTION uint PACK_BF16(float a, float b) { uint r; "
    "__asm__(\"cvt.rn.bf16x2.f32 %0, %2, %1;\" : \"=r\"(r) : \"f\"(a), \"f\"(b)); return r; }\n";

/* A 16x16 matrix of halves times a 16x8 one, plus floats. Each item of a SIMD group holds a few
 * elements of each, and all must call it together. */
static const char ptx_matrices[] =
    "FUNCTION float4 MULTIPLY(uint a0, uint a1, uint a2, uint a3, uint b0, uint b1, float4 c) { "
    "float x, y, z, w; __asm__ volatile(\"mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
    "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %11, %12, %13};\" "
    ": \"=f\"(x), \"=f\"(y), \"=f\"(z), \"=f\"(w) "
    ": \"r\"(a0), \"r\"(a1), \"r\"(a2), \"r\"(a3), \"r\"(b0), \"r\"(b1), "
    "\"f\"(c.x), \"f\"(c.y), \"f\"(c.z), \"f\"(c.w)); return FLOAT4(x, y, z, w); }\n";

void pxf_ptx_write_macros(const pxf_outline *outline, pxf_text *source)
{
    const pxf_target *target = outline->target;
    pxf_text_add(source, basics);
    /* dp4a is older than the instructions for pairs, so a device with those has it. */
    pxf_text_add(source, target->pairs ? ptx_entry : pxf_portable_entry);
    if (target->pairs)
        pxf_text_add(source, ptx_dot);
    if (outline->pairs)
        pxf_text_add(source, ptx_pairs);
    if (outline->matrices)
        pxf_text_add(source, ptx_matrices);
    if (outline->f16)
        pxf_text_add(source, ptx_f16);
    if (outline->bf16)
        pxf_text_add(source, target->pairs ? ptx_bf16 : pxf_portable_bf16);
    if (outline->wide_reals)
        pxf_text_printf(source, "#define FUSED\n%s", pxf_wide_reals);
}
