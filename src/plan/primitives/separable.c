/* A window along each axis: weights, a mean, a minimum or a maximum. */
#include "plan/primitives/common.h"

/* Running sums and van Herk's method take about this many additions at any radius. */
enum { RUNNING_COST = 12 };

static pxf_weights weights_along(const pxf_separable *window, int32_t axis)
{
    const bool weighs = window->combine == PXF_COMBINE_WEIGHTS && window->radius[axis];
    return weighs ? (pxf_weights){window->weights[axis], 2 * window->radius[axis] + 1}
                  : (pxf_weights){0};
}

static pxf_traits traits(const pxf_primitive *primitive)
{
    const pxf_separable *window = &primitive->separable;
    pxf_traits made = pxf_window_traits(window->edge, window->radius[0], window->radius[1]);
    made.linear = window->combine == PXF_COMBINE_WEIGHTS || window->combine == PXF_COMBINE_MEAN;
    made.selects = !made.linear;
    made.idle = !window->radius[0] && !window->radius[1];
    made.two_axes = window->radius[0] && window->radius[1];
    return made;
}

static pxf_lobes lobes(const pxf_primitive *primitive)
{
    pxf_lobes total = {1, 0};
    for (int32_t axis = 0; axis < 2 && !primitive->separable.has_bell; axis++) {
        const pxf_weights along = weights_along(&primitive->separable, axis);
        if (along.count)
            total = pxf_lobes_product(total, pxf_lobes_of(along.values, along.count));
    }
    return total;
}

static double cost(const pxf_stage *stage)
{
    const pxf_separable *window = &stage->primitive.separable;
    return window->combine == PXF_COMBINE_WEIGHTS ? 2 * (window->radius[0] + window->radius[1] + 1)
                                                  : RUNNING_COST;
}

static void print(const pxf_pass *pass, const pxf_stage *stage, pxf_text *text)
{
    (void)pass;
    static const char *const names[] = {"separable sum", "mean", "minimum", "maximum"};
    pxf_print_window(stage, names[stage->primitive.separable.combine], text);
}

static void sign(const pxf_primitive *primitive, pxf_signature *signature)
{
    const pxf_separable *window = &primitive->separable;
    PXF_SIGN(signature, window->combine, window->edge, window->radius[0], window->radius[1],
             window->has_bell);
    for (int32_t axis = 0; axis < 2 && !window->has_bell; axis++) {
        const pxf_weights along = weights_along(window, axis);
        if (along.count)
            pxf_signature_add(signature, along.values, (size_t)along.count * sizeof(float));
    }
}

static uint32_t bind(pxf_primitive *primitive, const pxf_primitive *from)
{
    pxf_separable *window = &primitive->separable;
    if (!window->has_bell)
        return 0;
    memcpy(window->weights, from->separable.weights, sizeof window->weights);
    /* The weights have moved, even if they are the same, and a back end may point at them. */
    window->bell = from->separable.bell;
    return PXF_CHANGED_VALUES;
}

static bool weights(const pxf_stage *stage, pxf_arena *scratch, pxf_weights sums[2])
{
    (void)scratch;
    for (int32_t axis = 0; axis < 2; axis++)
        sums[axis] = weights_along(&stage->primitive.separable, axis);
    return stage->primitive.separable.combine == PXF_COMBINE_WEIGHTS;
}

static void drop_axis(pxf_primitive *primitive, int32_t axis)
{
    primitive->separable.radius[axis] = 0;
}

const pxf_primitive_ops pxf_separable_ops = {
    .traits = traits,
    .lobes = lobes,
    .needs = pxf_window_needs,
    .cost = cost,
    .print = print,
    .sign = sign,
    .bind = bind,
    .weights = weights,
    .drop_axis = drop_axis,
};
