/* The median of a square. */
#include "plan/primitives/common.h"

/* A sliding histogram costs about this at any radius, and takes over from sorting networks. */
enum { HISTOGRAM_COST = 600 };

static pxf_traits traits(const pxf_primitive *primitive)
{
    const pxf_median *window = &primitive->median;
    pxf_traits made = pxf_window_traits(window->edge, window->radius, window->radius);
    made.selects = true;
    made.idle = !window->radius;
    return made;
}

static double cost(const pxf_stage *stage)
{
    const double side = 2 * stage->primitive.median.radius + 1;
    return PXF_MIN(side * side * side / 4, HISTOGRAM_COST);
}

static void print(const pxf_pass *pass, const pxf_stage *stage, pxf_text *text)
{
    (void)pass;
    pxf_print_window(stage, "median", text);
}

static void sign(const pxf_primitive *primitive, pxf_signature *signature)
{
    PXF_SIGN(signature, primitive->median.edge, primitive->median.radius);
}

const pxf_primitive_ops pxf_median_ops = {
    .traits = traits,
    .needs = pxf_window_needs,
    .cost = cost,
    .print = print,
    .sign = sign,
};
