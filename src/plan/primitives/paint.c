/* Marks that are laid over the picture. */
#include "plan/primitives/common.h"

static pxf_traits traits(const pxf_primitive *primitive)
{
    (void)primitive;
    return (pxf_traits){.pointwise = true, .couples = true, .paints = true};
}

static void print(const pxf_pass *pass, const pxf_stage *stage, pxf_text *text)
{
    (void)pass;
    const int32_t count = stage->primitive.paint.count;
    pxf_text_printf(text, "paint %d mark%s", count, count == 1 ? "" : "s");
    pxf_print_channels(stage, text);
}

static void sign(const pxf_primitive *primitive, pxf_signature *signature)
{
    PXF_SIGN(signature, (int32_t)primitive->paint.kinds, primitive->paint.alpha);
}

/* The marks have moved, even if they are the same, and a back end may point at them. */
static uint32_t bind(pxf_primitive *primitive, const pxf_primitive *from)
{
    primitive->paint = from->paint;
    return PXF_CHANGED_VALUES;
}

const pxf_primitive_ops pxf_paint_ops = {
    .traits = traits, .needs = pxf_point_needs, .print = print, .sign = sign, .bind = bind};
