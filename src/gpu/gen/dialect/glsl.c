/* GLSL 4.30, with NVIDIA's extensions where there are any. portable.h says what the macros mean. */
#include "gpu/gen/dialect/dialect.h"
#include "gpu/gen/dialect/portable.h"

#include <stdio.h>
#include <string.h>

static const char basics[] =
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
    "#define ATOMIC_AND atomicAnd\n"
    "#define ATOMIC_MAX atomicMax\n"
    "#define ROLLED\n"
    "#define UNROLLED\n"
    "#define FUNCTION\n"
    "#define fabs abs\n"
    "#define CHOOSE(condition, a, b) mix(b, a, condition)\n"
    "#define ATAN2(a, b) (a == 0.0f && b == 0.0f ? 0.0f : atan(a, b))\n"
    "uint HIGH_PRODUCT(uint a, uint b) { uint h, l; umulExtended(a, b, h, l); return h; }\n";

static const char block_reads[] = "#define IN1(b, at, i) b##_1[((at) >> 2) + uint(i)]\n"
                                  "#define IN2(b, at, i) b##_2[((at) >> 3) + uint(i)]\n"
                                  "#define IN4(b, at, i) b##_4[((at) >> 4) + uint(i)]\n";

/* For a kernel that has room for only one block for each buffer. */
static const char word_stores[] =
    "#define STORE1(at, i, a) OUT1(at, i) = a\n"
    "#define STORE2(at, i, a) OUT1(at, 2 * (i)) = (a).x, OUT1(at, 2 * (i) + 1) = (a).y\n"
    "#define STORE4(at, i, a) STORE2(at, 2 * (i), (a).xy), STORE2(at, 2 * (i) + 1, (a).zw)\n";

static const char word_reads[] =
    "#define IN1(b, at, i) b##_1[((at) >> 2) + uint(i)]\n"
    "#define IN2(b, at, i) uvec2(IN1(b, at, 2 * (i)), IN1(b, at, 2 * (i) + 1))\n"
    "#define IN4(b, at, i) uvec4(IN2(b, at, 2 * (i)), IN2(b, at, 2 * (i) + 1))\n";

static const char pointer_reads[] =
    "#define AT(b, at) (packUint2x32(uvec2(args.low_##b, args.high_##b)) + uint64_t(at))\n"
    "#define IN1(b, at, i) ((uint *)AT(b, at))[i]\n"
    "#define IN2(b, at, i) ((uvec2 *)AT(b, at))[i]\n"
    "#define IN4(b, at, i) ((uvec4 *)AT(b, at))[i]\n";

static const char batched_record[] =
    "layout(std430, binding = 1) restrict readonly buffer Records { Record records[]; };\n"
    "#define RECORD(i) records[i]\n";

/* An instruction has room for one constant, so HIDDEN passes a second off as a variable. It relies
 * on every launch having only one group along z. */
static const char nvidia_bytes[] =
    "#define BYTE(word, i) bitfieldExtract(word, 8 * i, 8)\n"
    "#define JOIN_HALVES(a, b) bitfieldInsert(a, b, 16, 16)\n"
    "#define JOIN_BYTES(a, b, c, d) "
    "JOIN_HALVES(bitfieldInsert(a, b, 8, 8), bitfieldInsert(c, d, 8, 8))\n"
    "#define HIDDEN(a) (gl_LocalInvocationID.x * gl_WorkGroupID.z + a)\n";

/* Only NVIDIA's min and max are known to give the other operand for NaN. */
static const char nvidia_order[] = "#define MIN min\n"
                                   "#define MAX max\n"
                                   "#define SATURATE(a) clamp(a, 0.0f, 1.0f)\n";

static const char nvidia_pairs[] =
    "#define PAIR_MIN(a, b) packFloat2x16(min(unpackFloat2x16(a), unpackFloat2x16(b)))\n"
    "#define PAIR_MAX(a, b) packFloat2x16(max(unpackFloat2x16(a), unpackFloat2x16(b)))\n";

/* GLSL has no casts of pointers, so a buffer is declared once for each width of its accesses, if
 * the device allows so many blocks. */
static bool has_block_for_each_width(const pxf_outline *outline)
{
    int32_t blocks = outline->batched;
    for (int32_t i = 0; i < outline->buffer_count; i++)
        blocks += __builtin_popcount(outline->vector_widths[i]);
    return blocks <= outline->target->storage_blocks;
}

static void write_macros(const pxf_outline *outline, pxf_text *source)
{
    const pxf_target *target = outline->target;
    pxf_text_add(source, "#version 430\n");
    if (target->pointers)
        pxf_text_add(source, "#extension GL_NV_shader_buffer_load : require\n");
    if (target->pointers || (target->nvidia && outline->pairs))
        pxf_text_add(source, "#extension GL_NV_gpu_shader5 : require\n");
    pxf_text_add(source, basics);
    const bool wide = has_block_for_each_width(outline);
    pxf_text_add(source, target->pointers ? pointer_reads : wide ? block_reads : word_reads);
    pxf_text_add(source, wide ? pxf_portable_stores : word_stores);
    pxf_text_add(source, pxf_portable_maths);
    pxf_text_add(source, target->nvidia ? nvidia_bytes : pxf_portable_bytes);
    pxf_text_add(source, target->nvidia ? nvidia_order : pxf_portable_order);
    pxf_text_add(source, pxf_portable_entry);
    if (outline->pairs)
        pxf_text_add(source, target->nvidia ? nvidia_pairs : pxf_portable_pairs);
    if (outline->f16)
        pxf_text_add(source, pxf_portable_f16);
    if (outline->bf16)
        pxf_text_add(source, pxf_portable_bf16);
    /* GLSL does not promise that fma rounds once, but NVIDIA's does. */
    if (outline->wide_reals)
        pxf_text_printf(source, "%s%s", target->nvidia ? "#define FUSED\n" : "", pxf_wide_reals);
}

static void write_buffer(int32_t buffer, uint32_t widths, pxf_text *source)
{
    for (int32_t width = 1; width <= 4; width *= 2) {
        if (!(widths & (uint32_t)width))
            continue;
        const char *type = width == 1 ? "uint" : width == 2 ? "uvec2" : "uvec4";
        pxf_text_printf(source,
                        "layout(std430, binding = %d) restrict %sbuffer B%d_%d { %s b%d_%d[]; };\n",
                        buffer, buffer ? "readonly " : "", buffer, width, type, buffer, width);
    }
}

/* Reads a record from the data buffer's words, and so saves the block that `batched_record` takes.
 */
static void write_record_reader(const char *members, pxf_text *source)
{
    pxf_text_add(source, "Record read_record(uint at) {\n  Record r;\n");
    int32_t words = 0;
    char type[8], name[64];
    for (int length; sscanf(members, " %7s %63[^;];%n", type, name, &length) == 2;
         members += length)
        pxf_text_printf(source, "  r.%s = %s(b1_1[at + %du]);\n", name,
                        strcmp(type, "float") == 0 ? "REAL" : type, words++);
    pxf_text_printf(source, "  return r;\n}\n#define RECORD(i) read_record((i) * %du)\n", words);
}

static void write_head(const pxf_outline *outline, pxf_text *source)
{
    write_macros(outline, source);
    pxf_text_printf(source, "struct Record {\n%s};\n", outline->record);
    pxf_text_printf(source, "layout(std140, binding = 0) uniform Arguments {\n%s} args;\n",
                    outline->arguments);
    if (outline->table_copies)
        pxf_text_printf(source, "struct Entry { float copies[%d]; };\n", outline->table_copies);
    const bool wide = has_block_for_each_width(outline);
    for (int32_t i = 0; i < outline->buffer_count; i++)
        write_buffer(i, wide ? outline->vector_widths[i] : outline->vector_widths[i] != 0, source);
    if (outline->batched && !wide)
        write_record_reader(outline->record, source);
    else
        pxf_text_add(source, outline->batched ? batched_record : "#define p args.record\n");
    pxf_text_printf(source, "%slayout(local_size_x = %d) in;\nvoid main() {\n", outline->shared,
                    outline->items);
}

const pxf_dialect pxf_dialect_glsl = {
    .write_head = write_head,
    .shared_qualifier = "shared",
    /* A whole compute unit gets only what one group may ask for. */
    .nvidia_unit_shared_bytes = 48 * 1024,
};
