/* The words that make one body both OpenCL C 1.2 and GLSL 4.30, and the declarations around it. */
#include "gpu/gen/emit.h"

static const char opencl[] = "#pragma OPENCL FP_CONTRACT OFF\n"
                             "#define real float\n"
                             "#define INT(a) ((int)(a))\n"
                             "#define UINT(a) ((uint)(a))\n"
                             "#define FLOAT(a) ((float)(a))\n"
                             "#define BITS(a) as_uint(a)\n"
                             "#define REAL(a) as_float(a)\n"
                             "#define FLOAT2(a, b) ((float2)(a, b))\n"
                             "#define FLOAT4(a, b, c, d) ((float4)(a, b, c, d))\n"
                             "#define UINT2(a, b) ((uint2)(a, b))\n"
                             "#define UINT4(a, b, c, d) ((uint4)(a, b, c, d))\n"
                             "#define IN1(b, at, i) ((global const uint *)(b + (at)))[i]\n"
                             "#define IN2(b, at, i) ((global const uint2 *)(b + (at)))[i]\n"
                             "#define IN4(b, at, i) ((global const uint4 *)(b + (at)))[i]\n"
                             "#define OUT1(at, i) ((global uint *)(b0 + (at)))[i]\n"
                             "#define OUT2(at, i) ((global uint2 *)(b0 + (at)))[i]\n"
                             "#define OUT4(at, i) ((global uint4 *)(b0 + (at)))[i]\n"
                             "#define PART(tile, i) ((local float *)tile)[i]\n"
                             "#define ITEM INT(get_local_id(0))\n"
                             "#define GROUP_X INT(get_group_id(0))\n"
                             "#define GROUP_Y INT(get_group_id(1))\n"
                             "#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)\n"
                             "#define ATOMIC_ADD(place, a) atomic_add(&place, a)\n"
                             "#define ATOMIC_MAX(place, a) atomic_max(&place, a)\n"
                             "#define ROLLED _Pragma(\"unroll 1\")\n"
                             "#define FUNCTION static inline\n"
                             "#define HIGH_PRODUCT(a, b) mul_hi(a, b)\n"
                             "#define CHOOSE(condition, a, b) (condition ? a : b)\n"
                             "#define ATAN2(a, b) atan2(a, b)\n";

static const char glsl[] =
    "#define real precise float\n"
    "#define float2 vec2\n"
    "#define float4 vec4\n"
    "#define uint2 uvec2\n"
    "#define uint4 uvec4\n"
    "#define INT int\n"
    "#define UINT uint\n"
    "#define FLOAT float\n"
    "#define BITS floatBitsToUint\n"
    "#define REAL uintBitsToFloat\n"
    "#define FLOAT2 vec2\n"
    "#define FLOAT4 vec4\n"
    "#define UINT2 uvec2\n"
    "#define UINT4 uvec4\n"
    "#define OUT1(at, i) b0_1[((at) >> 2) + uint(i)]\n"
    "#define OUT2(at, i) b0_2[((at) >> 3) + uint(i)]\n"
    "#define OUT4(at, i) b0_4[((at) >> 4) + uint(i)]\n"
    "#define PART(tile, i) tile[(i) >> 2][(i) & 3]\n"
    "#define ITEM int(gl_LocalInvocationID.x)\n"
    "#define GROUP_X int(gl_WorkGroupID.x)\n"
    "#define GROUP_Y int(gl_WorkGroupID.y)\n"
    "#define BARRIER barrier()\n"
    "#define ATOMIC_ADD atomicAdd\n"
    "#define ATOMIC_MAX atomicMax\n"
    "#define ROLLED\n"
    "#define FUNCTION\n"
    "#define fabs abs\n"
    "#define CHOOSE(condition, a, b) mix(b, a, condition)\n"
    "#define ATAN2(a, b) (a == 0.0f && b == 0.0f ? 0.0f : atan(a, b))\n"
    "uint HIGH_PRODUCT(uint a, uint b) { uint h, l; umulExtended(a, b, h, l); return h; }\n";

static const char glsl_blocks[] = "#define IN1(b, at, i) b##_1[((at) >> 2) + uint(i)]\n"
                                  "#define IN2(b, at, i) b##_2[((at) >> 3) + uint(i)]\n"
                                  "#define IN4(b, at, i) b##_4[((at) >> 4) + uint(i)]\n";

static const char glsl_pointers[] =
    "#define AT(b, at) (packUint2x32(uvec2(p.low_##b, p.high_##b)) + uint64_t(at))\n"
    "#define IN1(b, at, i) ((uint *)AT(b, at))[i]\n"
    "#define IN2(b, at, i) ((uvec2 *)AT(b, at))[i]\n"
    "#define IN4(b, at, i) ((uvec4 *)AT(b, at))[i]\n";

/* BYTE_REAL is 2^23 plus a byte of a word, and HALF_REAL plus a half. Without PTX an odd byte stays
 * where it is, and so is added to 2^15. FUNNEL shifts two words right by `bits` modulo 32. */
static const char nvidia_opencl[] =
    "#define UNARY(name, code) FUNCTION float name(float a) "
    "{ float r; __asm__(code \" %0, %1;\" : \"=f\"(r) : \"f\"(a)); return r; }\n"
    "UNARY(SATURATE, \"cvt.sat.f32.f32\")\n"
    "UNARY(EXP2, \"ex2.approx.ftz.f32\")\n"
    "UNARY(LOG2, \"lg2.approx.ftz.f32\")\n"
    "UNARY(SQRT, \"sqrt.approx.ftz.f32\")\n"
    "UNARY(RECIPROCAL, \"rcp.approx.ftz.f32\")\n"
    "#define QUOTIENT(a, b) (a * RECIPROCAL(b))\n"
    "#define NEAR_SIN native_sin\n"
    "#define NEAR_COS native_cos\n"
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

static const char portable[] =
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

static const char portable_bytes[] =
    "#define BYTE(word, i) (word >> 8 * i & 255u)\n"
    "#define JOIN_HALVES(a, b) (b * 65536u + (a & 65535u))\n"
    "#define JOIN_BYTES(a, b, c, d) JOIN_HALVES(b * 256u + a, (d * 256u + c))\n"
    "#define HIDDEN(a) a\n";

/* An instruction has room for one constant, so a second is passed off as a variable. */
static const char nvidia_glsl_bytes[] =
    "#define BYTE(word, i) bitfieldExtract(word, 8 * i, 8)\n"
    "#define JOIN_HALVES(a, b) bitfieldInsert(a, b, 16, 16)\n"
    "#define JOIN_BYTES(a, b, c, d) "
    "JOIN_HALVES(bitfieldInsert(a, b, 8, 8), bitfieldInsert(c, d, 8, 8))\n"
    "#define HIDDEN(a) (gl_LocalInvocationID.x * gl_WorkGroupID.z + a)\n";

/* Only NVIDIA's GLSL is known to give the other operand for NaN. */
static const char nvidia_glsl_order[] = "#define MIN min\n"
                                        "#define MAX max\n"
                                        "#define SATURATE(a) clamp(a, 0.0f, 1.0f)\n";

static const char portable_order[] = "#define MIN(a, b) CHOOSE(a < b, a, b)\n"
                                     "#define MAX(a, b) CHOOSE(a > b, a, b)\n"
                                     "#define SATURATE(a) CHOOSE(a > 0.0f, MIN(a, 1.0f), 0.0f)\n";

/* Of a table in local memory, at a byte of a word. One dot product makes the whole address. */
static const char nvidia_opencl_entry[] =
    "FUNCTION uint dot_bytes(uint a, uint b, uint c) { uint r; "
    "__asm__(\"dp4a.u32.u32 %0, %1, %2, %3;\" : \"=r\"(r) : \"r\"(a), \"r\"(b), \"r\"(c)); "
    "return r; }\n"
    "#define ENTRY(table, word, i, copy) *(local float *)((local char *)table + "
    "dot_bytes(word, UINT(sizeof table[0]) << 8 * i, 4 * copy))\n";

static const char portable_entry[] =
    "#define ENTRY(table, word, i, copy) table[BYTE(word, i)].copies[copy]\n";

/* Of two positive half floats in each word. */
static const char nvidia_opencl_pairs[] =
    "#define BINARY(name, code) FUNCTION uint name(uint a, uint b) "
    "{ uint r; __asm__(code \" %0, %1, %2;\" : \"=r\"(r) : \"r\"(a), \"r\"(b)); return r; }\n"
    "BINARY(PAIR_MIN, \"min.f16x2\")\n"
    "BINARY(PAIR_MAX, \"max.f16x2\")\n";

static const char nvidia_glsl_pairs[] =
    "#define PAIR_MIN(a, b) packFloat2x16(min(unpackFloat2x16(a), unpackFloat2x16(b)))\n"
    "#define PAIR_MAX(a, b) packFloat2x16(max(unpackFloat2x16(a), unpackFloat2x16(b)))\n";

static const char portable_pairs[] =
    "#define PAIR_MIN(a, b) (min(a & 65535u, b & 65535u) | min(a, b) & 0xffff0000u)\n"
    "#define PAIR_MAX(a, b) (max(a & 65535u, b & 65535u) | max(a, b) & 0xffff0000u)\n";

/* A number as the sum of two floats, of 48 bits in all. The halves of a factor have exact
 * products, since fma need not be fused in GLSL. */
static const char wide_reals[] =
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

pxf_name pxf_emit_vector(pxf_generator *gen, const char *maker, const pxf_name *parts,
                         int32_t count)
{
    if (count == 1)
        return parts[0];
    if (count == 2)
        return TEXT("%s2(%s, %s)", maker, parts[0], parts[1]);
    return TEXT("%s4(%s, %s, %s, %s)", maker, parts[0], parts[1], parts[2], parts[3]);
}

void pxf_emit_local(pxf_generator *gen, const char *type, int32_t vector, const char *name,
                    int32_t count)
{
    pxf_text_printf(&gen->locals, "%s %s%s %s[%d];\n",
                    gen->scheme.target.glsl ? "shared" : "  local", type,
                    vector == 1 ? "" : TEXT("%d", vector), name, count);
}

static void add_prelude(const pxf_generator *gen, pxf_text *source)
{
    const pxf_target *target = &gen->scheme.target;
    if (target->glsl)
        pxf_text_add(source, "#version 430\n");
    if (target->pointers)
        pxf_text_add(source, "#extension GL_NV_shader_buffer_load : require\n");
    if (target->pointers || (target->glsl && target->nvidia && gen->pairs))
        pxf_text_add(source, "#extension GL_NV_gpu_shader5 : require\n");
    pxf_text_add(source, target->glsl ? glsl : opencl);
    if (target->glsl)
        pxf_text_add(source, target->pointers ? glsl_pointers : glsl_blocks);

    if (pxf_takes_ptx(target)) {
        pxf_text_add(source, nvidia_opencl);
    } else {
        pxf_text_add(source, portable);
        pxf_text_add(source, target->nvidia ? nvidia_glsl_bytes : portable_bytes);
        pxf_text_add(source, target->nvidia ? nvidia_glsl_order : portable_order);
    }
    pxf_text_add(source,
                 pxf_takes_ptx(target) && target->pairs ? nvidia_opencl_entry : portable_entry);
    if (gen->pairs)
        pxf_text_add(source, !target->nvidia ? portable_pairs
                             : target->glsl  ? nvidia_glsl_pairs
                                             : nvidia_opencl_pairs);
    if (gen->wide_reals) {
        pxf_text_add(source, target->nvidia || !target->glsl ? "#define FUSED\n" : "");
        pxf_text_add(source, wide_reals);
    }
}

static void add_words(const pxf_generator *gen, pxf_text *source)
{
    bool is_glsl = gen->scheme.target.glsl;
    pxf_text_add(source,
                 is_glsl ? "layout(std140, binding = 0) uniform Words {\n" : "typedef struct {\n");
    int32_t count = gen->bindings.word_count;
    for (int32_t i = 0; i < count; i++)
        pxf_text_printf(source, "  %s %s;\n", gen->word_types[i], gen->word_names[i] + 2);
    for (int32_t i = count; i % 4 || i == 0; i++)
        pxf_text_printf(source, "  uint spare%d;\n", i);
    pxf_text_add(source, is_glsl ? "} p;\n" : "} Words;\n");
}

static void add_glsl_heading(const pxf_generator *gen, pxf_text *source)
{
    for (int32_t i = 0; i < gen->bindings.buffer_count; i++) {
        for (int32_t width = 1; width <= 4; width *= 2) {
            if (!(gen->vectors[i] & (uint32_t)width))
                continue;
            const char *type = width == 1 ? "uint" : width == 2 ? "uvec2" : "uvec4";
            pxf_text_printf(
                source, "layout(std430, binding = %d) restrict %sbuffer B%d_%d { %s b%d_%d[]; };\n",
                i, i ? "readonly " : "", i, width, type, i, width);
        }
    }
    pxf_text_add(source, pxf_text_string(&gen->locals));
    pxf_text_printf(source, "layout(local_size_x = %d) in;\nvoid main() {\n", gen->scheme.items);
}

static void add_opencl_heading(const pxf_generator *gen, pxf_text *source)
{
    pxf_text_printf(source, "kernel __attribute__((reqd_work_group_size(%d, 1, 1)))\nvoid pass(",
                    gen->scheme.items);
    for (int32_t i = 0; i < gen->bindings.buffer_count; i++)
        pxf_text_printf(source, "global %suchar *restrict b%d, ", i ? "const " : "", i);
    pxf_text_printf(source, "Words p) {\n%s", pxf_text_string(&gen->locals));
}

pxf_status pxf_emit_source(pxf_generator *gen, pxf_text *source, pxf_error *error)
{
    if (gen->overflowed)
        return pxf_fail(error, PXF_ERROR_LIMIT, "the pass \"%s\" has too many inputs for a kernel",
                        gen->scheme.pass->steps);
    add_prelude(gen, source);
    add_words(gen, source);
    if (gen->scheme.local_tables)
        pxf_text_printf(source,
                        gen->scheme.target.glsl ? "struct Entry { float copies[%d]; };\n"
                                                : "typedef struct { float copies[%d]; } Entry;\n",
                        gen->scheme.table_copies);
    (gen->scheme.target.glsl ? add_glsl_heading : add_opencl_heading)(gen, source);
    pxf_code_print(&gen->code, source);
    pxf_text_add(source, "}\n");
    if (source->failed || gen->locals.failed || gen->data.failed)
        return pxf_fail_memory(error, "a kernel's source");
    return PXF_OK;
}
