/* The operations for each kind of stage. */
#include "cpu/primitives/primitives.h"

static const pxf_cpu_primitive *const primitives[] = {
    [PXF_STAGE_LOAD] = &pxf_cpu_load,           [PXF_STAGE_SEPARABLE] = &pxf_cpu_separable,
    [PXF_STAGE_CONVOLVE] = &pxf_cpu_convolve,   [PXF_STAGE_MEDIAN] = &pxf_cpu_median,
    [PXF_STAGE_BILATERAL] = &pxf_cpu_bilateral, [PXF_STAGE_MORPH] = &pxf_cpu_morph,
    [PXF_STAGE_LATTICE] = &pxf_cpu_lattice,     [PXF_STAGE_PAINT] = &pxf_cpu_paint,
    [PXF_STAGE_RESAMPLE] = &pxf_cpu_resample,   [PXF_STAGE_BYTE_RESAMPLE] = &pxf_cpu_byte_resample,
    [PXF_STAGE_REMAP] = &pxf_cpu_remap,         [PXF_STAGE_WARP] = &pxf_cpu_warp,
    [PXF_STAGE_GATHER] = &pxf_cpu_gather,       [PXF_STAGE_RIDGE] = &pxf_cpu_ridge,
    [PXF_STAGE_ADJUST] = &pxf_cpu_adjust,       [PXF_STAGE_HSV] = &pxf_cpu_hsv,
    [PXF_STAGE_PATCH] = &pxf_cpu_patch,         [PXF_STAGE_REDUCE] = &pxf_cpu_reduce,
    [PXF_STAGE_PROPAGATE] = &pxf_cpu_propagate, [PXF_STAGE_STORE] = &pxf_cpu_store,
};

const pxf_cpu_primitive *pxf_cpu_primitive_of(const pxf_stage *stage)
{
    const size_t kind = stage->primitive.kind;
    return kind < (size_t)PXF_COUNT(primitives) ? primitives[kind] : NULL;
}

pxf_stage_numerics pxf_stage_numerics_of(const pxf_pass *pass, const pxf_stage *stage)
{
    return pxf_cpu_primitive_of(stage)->numerics(pass, stage);
}

pxf_stage_access pxf_stage_access_of(const pxf_pass *pass, const pxf_stage *stage)
{
    const pxf_cpu_primitive *primitive = pxf_cpu_primitive_of(stage);
    return primitive && primitive->access ? primitive->access(pass, stage) : (pxf_stage_access){0};
}

bool pxf_stage_holds_tile(const pxf_pass *pass, const pxf_stage *stage)
{
    const int32_t plain = stage->input.plain;
    return pxf_stage_access_of(pass, stage).gathers &&
           !(plain >= 0 && pxf_stage_access_of(pass, &pass->stages[plain]).is_memory);
}
