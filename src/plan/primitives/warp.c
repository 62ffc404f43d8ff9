/* Sampling through a matrix. */
#include "plan/moves.h"
#include "plan/primitives/common.h"

static pxf_traits traits(const pxf_primitive *primitive)
{
    return (pxf_traits){.selects = primitive->warp.method == PXF_WARP_NEAREST,
                        .global = true,
                        .couples = primitive->warp.weighs_alpha,
                        .weighs_alpha = primitive->warp.weighs_alpha,
                        .fill = primitive->warp.fill};
}

static pxf_lobes lobes(const pxf_primitive *primitive)
{
    return pxf_sampling_lobes(primitive->warp.method);
}

static double cost(const pxf_stage *stage)
{
    enum { ROW_OF_TAPS_COST = 20 };
    return ROW_OF_TAPS_COST * pxf_warp_taps(&stage->primitive.warp);
}

static void print(const pxf_pass *pass, const pxf_stage *stage, pxf_text *text)
{
    (void)pass;
    static const char *const names[] = {[PXF_WARP_LINEAR] = "warp",
                                        [PXF_WARP_NEAREST] = "nearest warp",
                                        [PXF_WARP_CUBIC] = "cubic warp"};
    pxf_print_resized(stage, names[stage->primitive.warp.method], text);
}

static void sign(const pxf_primitive *primitive, pxf_signature *signature)
{
    PXF_SIGN(signature, primitive->warp.projective, primitive->warp.weighs_alpha,
             primitive->warp.extends, primitive->warp.edge, primitive->warp.method,
             pxf_fill_pattern(primitive->warp.fill));
}

static uint32_t bind(pxf_primitive *primitive, const pxf_primitive *from)
{
    pxf_warp *warp = &primitive->warp;
    return pxf_bind_bytes(warp->matrix, from->warp.matrix, sizeof warp->matrix, PXF_CHANGED_SIZES) |
           pxf_bind_bytes(warp->fill, from->warp.fill, sizeof warp->fill, PXF_CHANGED_VALUES);
}

static bool locate(const pxf_primitive *primitive, pxf_homography *map)
{
    const pxf_homography to_centres = PXF_HOMOGRAPHY(1, -0.5, 1, -0.5);
    const pxf_homography to_corners = PXF_HOMOGRAPHY(1, 0.5, 1, 0.5);
    memcpy(map->at, primitive->warp.matrix, sizeof map->at);
    *map = pxf_homography_product(map, &to_centres);
    *map = pxf_homography_product(&to_corners, map);
    return true;
}

const pxf_primitive_ops pxf_warp_ops = {
    .traits = traits,
    .lobes = lobes,
    .cost = cost,
    .print = print,
    .sign = sign,
    .bind = bind,
    .locate = locate,
};
