/* A rectangle of one colour over the picture. */
#include "plan/primitives/common.h"

static pxf_traits traits(const pxf_primitive *primitive)
{
    return (pxf_traits){.pointwise = true, .selects = true, .fill = primitive->patch.fill};
}

static void print(const pxf_pass *pass, const pxf_stage *stage, pxf_text *text)
{
    (void)pass;
    const pxf_rect rect = stage->primitive.patch.rect;
    pxf_text_printf(text, "patch %dx%d", rect.width, rect.height);
    pxf_print_channels(stage, text);
}

static void sign(const pxf_primitive *primitive, pxf_signature *signature)
{
    PXF_SIGN(signature, pxf_fill_pattern(primitive->patch.fill));
}

static uint32_t bind(pxf_primitive *primitive, const pxf_primitive *from)
{
    pxf_patch *patch = &primitive->patch;
    return pxf_bind_bytes(&patch->rect, &from->patch.rect, sizeof patch->rect, PXF_CHANGED_SIZES) |
           pxf_bind_bytes(patch->fill, from->patch.fill, sizeof patch->fill, PXF_CHANGED_VALUES);
}

const pxf_primitive_ops pxf_patch_ops = {
    .traits = traits, .needs = pxf_point_needs, .print = print, .sign = sign, .bind = bind};
