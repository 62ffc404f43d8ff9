/* A weighted sum over a rectangle. */
#include "plan/primitives/common.h"

static int32_t area(const pxf_convolve *window)
{
    return (2 * window->radius[0] + 1) * (2 * window->radius[1] + 1);
}

static pxf_traits traits(const pxf_primitive *primitive)
{
    const pxf_convolve *window = &primitive->convolve;
    pxf_traits made = pxf_window_traits(window->edge, window->radius[0], window->radius[1]);
    made.linear = true;
    return made;
}

static pxf_lobes lobes(const pxf_primitive *primitive)
{
    return pxf_lobes_of(primitive->convolve.weights, area(&primitive->convolve));
}

static double cost(const pxf_stage *stage)
{
    return area(&stage->primitive.convolve);
}

static void print(const pxf_pass *pass, const pxf_stage *stage, pxf_text *text)
{
    (void)pass;
    pxf_print_window(stage, "2-D sum", text);
}

static void sign(const pxf_primitive *primitive, pxf_signature *signature)
{
    const pxf_convolve *window = &primitive->convolve;
    PXF_SIGN(signature, window->edge, window->radius[0], window->radius[1]);
    pxf_signature_add(signature, window->weights, (size_t)area(window) * sizeof(float));
}

static bool weights(const pxf_stage *stage, pxf_arena *scratch, pxf_weights sums[2])
{
    (void)scratch;
    sums[0] = (pxf_weights){stage->primitive.convolve.weights, area(&stage->primitive.convolve)};
    sums[1] = (pxf_weights){0};
    return true;
}

const pxf_primitive_ops pxf_convolve_ops = {
    .traits = traits,
    .lobes = lobes,
    .needs = pxf_window_needs,
    .cost = cost,
    .print = print,
    .sign = sign,
    .weights = weights,
};
