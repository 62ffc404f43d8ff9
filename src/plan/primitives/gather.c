/* Sampling a whole image at computed places. */
#include "plan/moves.h"
#include "plan/primitives/common.h"

static pxf_traits traits(const pxf_primitive *primitive)
{
    const pxf_gather *gather = &primitive->gather;
    return (pxf_traits){.selects = gather->sampling.method == PXF_WARP_NEAREST,
                        .global = true,
                        .couples = true,
                        .weighs_alpha = gather->sampling.weighs_alpha,
                        .fill = gather->sampling.fill};
}

static pxf_lobes lobes(const pxf_primitive *primitive)
{
    return pxf_sampling_lobes(primitive->gather.sampling.method);
}

static double cost(const pxf_stage *stage)
{
    enum { ROW_OF_TAPS_COST = 15 };
    return ROW_OF_TAPS_COST * pxf_warp_taps(&stage->primitive.gather.sampling);
}

static void print(const pxf_pass *pass, const pxf_stage *stage, pxf_text *text)
{
    static const char *const names[] = {[PXF_WARP_LINEAR] = "gather in",
                                        [PXF_WARP_NEAREST] = "nearest gather in",
                                        [PXF_WARP_CUBIC] = "cubic gather in"};
    pxf_print_slot(pass, stage, names[stage->primitive.gather.sampling.method], text);
    pxf_text_printf(text, " to %dx%d (%s)", stage->width, stage->height, stage->step);
}

static void sign(const pxf_primitive *primitive, pxf_signature *signature)
{
    const pxf_gather *gather = &primitive->gather;
    const pxf_warp *sampling = &gather->sampling;
    PXF_SIGN(signature, gather->relative, gather->layers, sampling->weighs_alpha, sampling->extends,
             sampling->edge, sampling->method);
}

static uint32_t bind(pxf_primitive *primitive, const pxf_primitive *from)
{
    return pxf_bind_bytes(primitive->gather.sampling.fill, from->gather.sampling.fill,
                          sizeof from->gather.sampling.fill, PXF_CHANGED_VALUES);
}

const pxf_primitive_ops pxf_gather_ops = {
    .traits = traits,
    .lobes = lobes,
    .needs = pxf_point_needs,
    .cost = cost,
    .print = print,
    .sign = sign,
    .bind = bind,
};
