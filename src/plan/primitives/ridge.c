/* The crests of the gradient's size. */
#include "plan/primitives/common.h"

/* A pixel's gradient is compared with its neighbours', and each takes a ring of pixels. */
enum { RADIUS = 2 };

static pxf_traits traits(const pxf_primitive *primitive)
{
    (void)primitive;
    pxf_traits made = pxf_window_traits(PXF_EDGE_CLAMP, RADIUS, RADIUS);
    made.couples = made.makes_bytes = true;
    return made;
}

static double cost(const pxf_stage *stage)
{
    enum { GRADIENT_COST = 14, COMPARING_COST = 20 };
    return GRADIENT_COST + (double)COMPARING_COST / stage->channels;
}

static void print(const pxf_pass *pass, const pxf_stage *stage, pxf_text *text)
{
    (void)pass;
    pxf_print_window(stage, "ridges", text);
}

static void sign(const pxf_primitive *primitive, pxf_signature *signature)
{
    PXF_SIGN(signature, primitive->ridge.bytes, primitive->ridge.squares);
}

static uint32_t bind(pxf_primitive *primitive, const pxf_primitive *from)
{
    pxf_ridge *ridge = &primitive->ridge;
    return pxf_bind_bytes(&ridge->low, &from->ridge.low, sizeof(float), PXF_CHANGED_VALUES) |
           pxf_bind_bytes(&ridge->high, &from->ridge.high, sizeof(float), PXF_CHANGED_VALUES);
}

const pxf_primitive_ops pxf_ridge_ops = {
    .traits = traits,
    .needs = pxf_window_needs,
    .cost = cost,
    .print = print,
    .sign = sign,
    .bind = bind,
};
