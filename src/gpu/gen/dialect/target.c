/* Turns what a driver reports into the description that the generator works from. */
#include "gpu/gen/dialect/dialect.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_SHARED_BYTES = 48 * 1024 - 64, /* a driver may want a few bytes for itself */
    /* No API reports the shared memory of a compute unit, so these are typical sizes. */
    TYPICAL_UNIT_BYTES = 64 * 1024,
    SOFTWARE_UNIT_BYTES = 196 * 1024,
};

static const pxf_dialect *const dialects[] = {
    [PXF_DIALECT_OPENCL_C] = &pxf_dialect_opencl,
    [PXF_DIALECT_GLSL] = &pxf_dialect_glsl,
    [PXF_DIALECT_CUDA] = &pxf_dialect_cuda,
};

/* Tests set this variable, so that a software driver runs the code that NVIDIA's would get. */
static bool imitates_hardware(const pxf_gpu *gpu)
{
    const char *shapes = getenv("PIXFUSE_GPU_SHAPES");
    return pxf_gpu_describe(gpu)->software && shapes && strcmp(shapes, "hardware") == 0;
}

/* NVIDIA's instruction came with those for pairs. */
bool pxf_has_matrices(const pxf_gpu *gpu)
{
    const pxf_gpu_limits *limits = pxf_gpu_get_limits(gpu);
    return limits->nvidia && limits->half_pairs && dialects[limits->dialect]->inline_ptx;
}

pxf_target pxf_target_of(const pxf_gpu *gpu)
{
    const pxf_gpu_limits *limits = pxf_gpu_get_limits(gpu);
    const pxf_dialect *dialect = dialects[limits->dialect];
    bool imitates = imitates_hardware(gpu);
    bool compact = pxf_gpu_describe(gpu)->software && !imitates;
    uint32_t most_shared = compact ? PXF_MIN_SHARED_BYTES : MAX_SHARED_BYTES;
    int32_t unit_bytes = compact ? SOFTWARE_UNIT_BYTES : TYPICAL_UNIT_BYTES;
    if (limits->nvidia || imitates)
        unit_bytes = dialect->nvidia_unit_shared_bytes;
    return (pxf_target){.dialect = dialect,
                        .nvidia = limits->nvidia,
                        .ptx = limits->nvidia && dialect->inline_ptx,
                        .pointers = limits->addresses,
                        .compact = compact,
                        .converts_by_fma = limits->nvidia || (imitates && dialect->inline_ptx),
                        .pairs = limits->half_pairs || imitates,
                        .matrices = pxf_has_matrices(gpu),
                        .returns_early = !limits->unconditional_barriers,
                        .keeps_items = !limits->kernel_limits,
                        .storage_blocks = limits->storage_blocks,
                        .shared_bytes = (int32_t)PXF_MIN(limits->local_bytes, most_shared),
                        .group_items = limits->group_items,
                        .unit_shared_bytes = unit_bytes};
}
