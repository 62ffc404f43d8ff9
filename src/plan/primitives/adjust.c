/* Changes of colour in an order that is live. */
#include "plan/primitives/common.h"

static pxf_traits traits(const pxf_primitive *primitive)
{
    (void)primitive;
    return (pxf_traits){.pointwise = true, .couples = true, .recolours = true};
}

static double cost(const pxf_stage *stage)
{
    enum { CHANGE_COST = 6 };
    return CHANGE_COST * stage->primitive.adjust.count;
}

static void print(const pxf_pass *pass, const pxf_stage *stage, pxf_text *text)
{
    (void)pass;
    static const char *const names[] = {"brightness", "contrast", "saturation", "hue"};
    const pxf_adjust *adjust = &stage->primitive.adjust;
    pxf_text_add(text, adjust->count ? "adjust" : "adjust nothing");
    for (int32_t i = 0; i < adjust->count; i++)
        pxf_text_printf(text, "%s %s", i ? "," : "", names[adjust->kinds[i]]);
    pxf_print_channels(stage, text);
}

static void sign(const pxf_primitive *primitive, pxf_signature *signature)
{
    (void)primitive;
    (void)signature;
}

static uint32_t bind(pxf_primitive *primitive, const pxf_primitive *from)
{
    return pxf_bind_bytes(&primitive->adjust, &from->adjust, sizeof from->adjust,
                          PXF_CHANGED_VALUES);
}

const pxf_primitive_ops pxf_adjust_ops = {.traits = traits,
                                          .needs = pxf_point_needs,
                                          .cost = cost,
                                          .print = print,
                                          .sign = sign,
                                          .bind = bind};
