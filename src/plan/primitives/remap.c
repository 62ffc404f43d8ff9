/* Moving whole pixels: crops, borders, flips and quarter turns. */
#include "plan/moves.h"
#include "plan/primitives/common.h"

static pxf_traits traits(const pxf_primitive *primitive)
{
    const pxf_remap *remap = &primitive->remap;
    return (pxf_traits){.selects = true,
                        .global =
                            remap->transpose || (remap->extends && remap->edge == PXF_EDGE_WRAP),
                        .fill = remap->padded && !remap->extends ? remap->fill : NULL};
}

static void needs(const pxf_pass *pass, const pxf_stage *stage, const pxf_interval wanted[2],
                  pxf_interval needed[2])
{
    (void)pass;
    const pxf_remap *remap = &stage->primitive.remap;
    for (int32_t axis = 0; axis < 2; axis++) {
        const pxf_interval along = wanted[remap->transpose ? !axis : axis];
        const int64_t offset = remap->offset[axis];
        needed[axis] = remap->step[axis] > 0
                           ? (pxf_interval){along.first + offset, along.end + offset}
                           : (pxf_interval){offset - along.end + 1, offset - along.first + 1};
        if (!remap->extends)
            continue;
        int64_t span[2] = {needed[axis].first, needed[axis].end};
        pxf_edge_span(remap->edge, axis ? stage->input_height : stage->input_width, span);
        needed[axis] = (pxf_interval){span[0], span[1]};
    }
}

static void print(const pxf_pass *pass, const pxf_stage *stage, pxf_text *text)
{
    (void)pass;
    pxf_print_resized(stage, "remap", text);
}

static void sign(const pxf_primitive *primitive, pxf_signature *signature)
{
    PXF_SIGN(signature, primitive->remap.may_transpose, primitive->remap.overlays,
             primitive->remap.extends, primitive->remap.edge,
             primitive->remap.padded ? pxf_fill_pattern(primitive->remap.fill) : -1);
}

static uint32_t bind(pxf_primitive *primitive, const pxf_primitive *from)
{
    pxf_remap *remap = &primitive->remap;
    const pxf_remap *given = &from->remap;
    return pxf_bind_bytes(&remap->transpose, &given->transpose, sizeof(bool), PXF_CHANGED_SIZES) |
           pxf_bind_bytes(remap->step, given->step, sizeof remap->step, PXF_CHANGED_SIZES) |
           pxf_bind_bytes(remap->offset, given->offset, sizeof remap->offset, PXF_CHANGED_SIZES) |
           pxf_bind_bytes(remap->fill, given->fill, sizeof remap->fill, PXF_CHANGED_VALUES);
}

static bool locate(const pxf_primitive *primitive, pxf_homography *map)
{
    const pxf_remap *remap = &primitive->remap;
    *map = (pxf_homography){.at[2][2] = 1};
    for (int32_t axis = 0; axis < 2; axis++) {
        map->at[axis][remap->transpose ? !axis : axis] = remap->step[axis];
        map->at[axis][2] = remap->offset[axis] + (remap->step[axis] < 0);
    }
    return false;
}

const pxf_primitive_ops pxf_remap_ops = {
    .traits = traits,
    .needs = needs,
    .print = print,
    .sign = sign,
    .bind = bind,
    .locate = locate,
};
