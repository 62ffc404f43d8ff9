/* Conversions to and from HSV. */
#include "plan/primitives/common.h"

static pxf_traits traits(const pxf_primitive *primitive)
{
    (void)primitive;
    return (pxf_traits){.pointwise = true, .couples = true, .recolours = true, .unlimited = true};
}

static double cost(const pxf_stage *stage)
{
    enum { HSV_COST = 8 };
    (void)stage;
    return HSV_COST;
}

static void print(const pxf_pass *pass, const pxf_stage *stage, pxf_text *text)
{
    (void)pass;
    static const char *const names[] = {"to HSV", "from HSV", "turn of hue"};
    pxf_text_add(text, names[stage->primitive.hsv.way]);
    pxf_print_channels(stage, text);
}

static void sign(const pxf_primitive *primitive, pxf_signature *signature)
{
    PXF_SIGN(signature, primitive->hsv.way);
}

static uint32_t bind(pxf_primitive *primitive, const pxf_primitive *from)
{
    return pxf_bind_bytes(&primitive->hsv, &from->hsv, sizeof from->hsv, PXF_CHANGED_VALUES);
}

const pxf_primitive_ops pxf_hsv_ops = {.traits = traits,
                                       .needs = pxf_point_needs,
                                       .cost = cost,
                                       .print = print,
                                       .sign = sign,
                                       .bind = bind};
