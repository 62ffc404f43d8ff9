/* A mean over a square, weighted by distance and by likeness in colour. */
#include "plan/primitives/common.h"

enum { TAP_COST = 6 };

static pxf_traits traits(const pxf_primitive *primitive)
{
    const pxf_bilateral *window = &primitive->bilateral;
    pxf_traits made = pxf_window_traits(window->edge, window->radius, window->radius);
    made.couples = true;
    return made;
}

static double cost(const pxf_stage *stage)
{
    const double side = 2 * stage->primitive.bilateral.radius + 1;
    return TAP_COST * side * side;
}

static void print(const pxf_pass *pass, const pxf_stage *stage, pxf_text *text)
{
    (void)pass;
    pxf_print_window(stage, "bilateral", text);
}

static void sign(const pxf_primitive *primitive, pxf_signature *signature)
{
    PXF_SIGN(signature, primitive->bilateral.edge, primitive->bilateral.radius);
    pxf_signature_add(signature, &primitive->bilateral.space, sizeof(float));
}

static uint32_t bind(pxf_primitive *primitive, const pxf_primitive *from)
{
    return pxf_bind_bytes(&primitive->bilateral.range, &from->bilateral.range, sizeof(float),
                          PXF_CHANGED_VALUES);
}

const pxf_primitive_ops pxf_bilateral_ops = {
    .traits = traits,
    .needs = pxf_window_needs,
    .cost = cost,
    .print = print,
    .sign = sign,
    .bind = bind,
};
