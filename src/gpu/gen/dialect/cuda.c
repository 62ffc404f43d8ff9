/* CUDA C++, for NVRTC with no headers. portable.h says what the macros mean. */
#include "gpu/gen/dialect/portable.h"
#include "gpu/gen/dialect/ptx.h"

enum { UNIT_REGISTERS = 65536 };

static const char basics[] =
    "typedef unsigned char uchar;\ntypedef unsigned short ushort;\ntypedef unsigned int uint;\n"
    "#define real float\n"
    "#define __asm__ asm\n"
    "#define INT(a) ((int)(a))\n"
    "#define UINT(a) ((uint)(a))\n"
    "#define FLOAT(a) ((float)(a))\n"
    "#define BITS(a) __float_as_uint(a)\n"
    "#define REAL(a) __uint_as_float(a)\n"
    "#define FLOAT2 make_float2\n"
    "#define FLOAT4 make_float4\n"
    "#define UINT2 make_uint2\n"
    "#define UINT4 make_uint4\n"
    "#define IN1(b, at, i) ((const uint *)(b + (at)))[i]\n"
    "#define IN2(b, at, i) ((const uint2 *)(b + (at)))[i]\n"
    "#define IN4(b, at, i) ((const uint4 *)(b + (at)))[i]\n"
    "#define OUT1(at, i) ((uint *)(b0 + (at)))[i]\n"
    "#define OUT2(at, i) ((uint2 *)(b0 + (at)))[i]\n"
    "#define OUT4(at, i) ((uint4 *)(b0 + (at)))[i]\n"
    "#define SHARED_ADDRESS(array) UINT(__cvta_generic_to_shared(array))\n"
    "#define SHARED_FLOAT(address) *(float *)__cvta_shared_to_generic(address)\n"
    "#define PART(tile, i) ((float *)tile)[i]\n"
    "#define ITEM INT(threadIdx.x)\n"
    "#define GROUP_X INT(blockIdx.x)\n"
    "#define GROUP_Y INT(blockIdx.y)\n"
    "#define BARRIER __syncthreads()\n"
    "#define ATOMIC_ADD(place, a) atomicAdd(&place, a)\n"
    "#define ATOMIC_MAX(place, a) atomicMax(&place, a)\n"
    "#define ATOMIC_AND(place, a) atomicAnd(&place, a)\n"
    "#define ROLLED _Pragma(\"unroll 1\")\n"
    "#define UNROLLED _Pragma(\"unroll\")\n"
    "#define FUNCTION static __device__ __forceinline__\n"
    "#define HIGH_PRODUCT(a, b) __umulhi(a, b)\n"
    "#define CHOOSE(condition, a, b) (condition ? a : b)\n"
    "#define ATAN2(a, b) atan2f(a, b)\n"
    "#define NEAR_SIN __sinf\n"
    "#define NEAR_COS __cosf\n"
    "FUNCTION float2 operator-(float2 a) { return FLOAT2(-a.x, -a.y); }\n"
    "template <class T> FUNCTION T clamp(T a, T low, T high) { return min(max(a, low), high); }\n";

/* ORIGIN joins the halves of a 64-bit offset. STORE_PART writes the aligned word in which word i of
 * a run begins, or as much of it as lies within the run's `bytes`. The run may start at any byte,
 * so the word `before` has a share in it. */
static const char addressed[] =
    "#define ORIGIN(low, high) ((unsigned long long)(high) << 32 | (low))\n"
    "FUNCTION void store_part(uchar *run, int i, uint before, uint word, int bytes) {\n"
    "  int skew = INT((unsigned long long)run & 3), first = 4 * i - skew;\n"
    "  word = __funnelshift_l(before, word, 8 * skew);\n"
    "  if (first >= 0 && first + 4 <= bytes) *(uint *)(run + first) = word;\n"
    "  else for (int k = 0; k < 4; k++)\n"
    "    if (UINT(first + k) < UINT(bytes)) run[first + k] = word >> 8 * k;\n"
    "}\n"
    "#define STORE_PART(at, i, before, word, bytes) store_part(b0 + (at), i, before, word, "
    "bytes)\n";

static void write_head(const pxf_outline *outline, pxf_text *source)
{
    pxf_text_add(source, basics);
    pxf_text_add(source, pxf_portable_stores);
    if (outline->addressed)
        pxf_text_add(source, addressed);
    pxf_ptx_write_macros(outline, source);
    pxf_text_printf(source, "struct %sRecord {\n%s};\nstruct Arguments {\n%s};\n",
                    outline->batched ? "__align__(16) " : "", outline->record, outline->arguments);
    pxf_text_add(source, outline->batched ? "#define RECORD(i) ((const Record *)b1)[i]\n"
                                          : "#define p args.record\n");
    if (outline->table_copies)
        pxf_text_printf(source, "struct Entry { float copies[%d]; };\n", outline->table_copies);
    pxf_text_printf(source, "extern \"C\" __global__ __launch_bounds__(%d", outline->items);
    if (outline->batched && outline->registers)
        pxf_text_printf(source, ", %d", UNIT_REGISTERS / outline->registers / outline->items);
    pxf_text_add(source, ")\nvoid pass(");
    for (int32_t i = 0; i < outline->buffer_count; i++)
        pxf_text_printf(source, "%suchar *__restrict__ b%d, ", i ? "const " : "", i);
    pxf_text_printf(source, "const Arguments args) {\n%s", outline->shared);
}

const pxf_dialect pxf_dialect_cuda = {
    .write_head = write_head,
    .shared_qualifier = "  __shared__",
    .inline_ptx = true,
    .keeps_denormals = true,
    .aliases_shared = true,
    .nvidia_unit_shared_bytes = 196 * 1024,
};
