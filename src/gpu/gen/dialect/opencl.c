/* OpenCL C 1.2, with inline PTX on NVIDIA's devices. portable.h says what the macros mean. */
#include "gpu/gen/dialect/portable.h"
#include "gpu/gen/dialect/ptx.h"

static const char basics[] = "#pragma OPENCL FP_CONTRACT OFF\n"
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
                             "#define ATOMIC_AND(place, a) atomic_and(&place, a)\n"
                             "#define ATOMIC_MAX(place, a) atomic_max(&place, a)\n"
                             "#define ROLLED _Pragma(\"unroll 1\")\n"
                             "#define UNROLLED _Pragma(\"unroll\")\n"
                             "#define FUNCTION static inline\n"
                             "#define HIGH_PRODUCT(a, b) mul_hi(a, b)\n"
                             "#define CHOOSE(condition, a, b) (condition ? a : b)\n"
                             "#define ATAN2(a, b) atan2(a, b)\n";

/* The standard fixes these functions' rounding, and has them keep subnormals. */
static const char standard_f16[] =
    "FUNCTION uint PACK_F16(float a, float b) "
    "{ ushort2 r; vstore_half2_rte(FLOAT2(a, b), 0, (private half *)&r); return as_uint(r); }\n"
    "FUNCTION float F16_REAL(uint word, int i) "
    "{ ushort h = (ushort)(word >> 16 * i); return vload_half(0, (private const half *)&h); }\n";

static void write_macros(const pxf_outline *outline, pxf_text *source)
{
    pxf_text_add(source, basics);
    pxf_text_add(source, pxf_portable_stores);
    if (outline->target->ptx) {
        pxf_text_add(source, "#define SHARED_ADDRESS(array) UINT((size_t)array)\n"
                             "#define SHARED_FLOAT(address) *(local float *)(size_t)(address)\n"
                             "#define NEAR_SIN native_sin\n#define NEAR_COS native_cos\n");
        pxf_ptx_write_macros(outline, source);
        return;
    }
    pxf_text_add(source, pxf_portable_maths);
    pxf_text_add(source, pxf_portable_bytes);
    pxf_text_add(source, pxf_portable_order);
    pxf_text_add(source, pxf_portable_entry);
    if (outline->pairs)
        pxf_text_add(source, pxf_portable_pairs);
    if (outline->f16)
        pxf_text_add(source, standard_f16);
    if (outline->bf16)
        pxf_text_add(source, pxf_portable_bf16);
    if (outline->wide_reals)
        pxf_text_printf(source, "#define FUSED\n%s", pxf_wide_reals);
}

static void write_head(const pxf_outline *outline, pxf_text *source)
{
    write_macros(outline, source);
    pxf_text_printf(source, "typedef struct {\n%s} %sRecord;\ntypedef struct {\n%s} Arguments;\n",
                    outline->record, outline->batched ? "__attribute__((aligned(16))) " : "",
                    outline->arguments);
    pxf_text_add(source, outline->batched ? "#define RECORD(i) ((global const Record *)b1)[i]\n"
                                          : "#define p args.record\n");
    if (outline->table_copies)
        pxf_text_printf(source, "typedef struct { float copies[%d]; } Entry;\n",
                        outline->table_copies);
    pxf_text_printf(source, "kernel __attribute__((reqd_work_group_size(%d, 1, 1)))\nvoid pass(",
                    outline->items);
    for (int32_t i = 0; i < outline->buffer_count; i++)
        pxf_text_printf(source, "global %suchar *restrict b%d, ", i ? "const " : "", i);
    pxf_text_printf(source, "Arguments args) {\n%s", outline->shared);
}

const pxf_dialect pxf_dialect_opencl = {
    .write_head = write_head,
    .shared_qualifier = "  local",
    .inline_ptx = true,
    .keeps_denormals = true,
    .exact_division = true,
    .aliases_shared = true,
    .nvidia_unit_shared_bytes = 196 * 1024,
};
