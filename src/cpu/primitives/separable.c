/* Separable windows: choosing the method. */
#include "cpu/primitives/separable.h"

#include "cpu/lower/sum.h"

/* Up to this radius, a mean is faster as a weighted sum than from running sums. */
enum { SHORT_RADIUS = 4 };

static void add_mean(pxf_build *build, const pxf_separable *separable, pxf_signals *signals,
                     pxf_precision precision)
{
    for (int32_t c = 0; c < signals->count; c++)
        signals->channel[c] = pxf_build_convert(build, signals->channel[c], pxf_coding_for(0));
    pxf_lower_fold(build, separable, PXF_FOLD_ADD, signals);
    double area = (2.0 * separable->radius[0] + 1) * (2.0 * separable->radius[1] + 1);
    for (int32_t c = 0; c < signals->count; c++) {
        pxf_term term = {.weight = 1 / area, .signal = signals->channel[c]};
        term.signal.low *= area;
        term.signal.high *= area;
        pxf_formula formula = {.terms = &term, .count = 1};
        signals->channel[c] =
            pxf_build_mix(build, &formula, pxf_sum_for(build, &formula, precision));
    }
}

static void add_short_mean(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                           pxf_precision precision)
{
    float weights[2][2 * SHORT_RADIUS + 1];
    pxf_separable sum = stage->primitive.separable;
    for (int32_t axis = 0; axis < 2; axis++) {
        for (int32_t i = 0; i <= 2 * sum.radius[axis]; i++)
            weights[axis][i] = 1 / (2 * (float)sum.radius[axis] + 1);
        sum.weights[axis] = weights[axis];
    }
    pxf_lower_weights(build, stage, &sum, signals, precision);
}

static void lower_separable(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                            pxf_precision precision)
{
    const pxf_separable *separable = &stage->primitive.separable;
    if (separable->combine == PXF_COMBINE_WEIGHTS)
        pxf_lower_weights(build, stage, separable, signals, precision);
    else if (separable->combine != PXF_COMBINE_MEAN)
        pxf_lower_fold(build, separable,
                       separable->combine == PXF_COMBINE_MIN ? PXF_FOLD_MIN : PXF_FOLD_MAX,
                       signals);
    else if (PXF_MAX(separable->radius[0], separable->radius[1]) <= SHORT_RADIUS)
        add_short_mean(build, stage, signals, precision);
    else if (!pxf_lower_box(build, separable, signals, precision))
        add_mean(build, separable, signals, precision);
}

static pxf_stage_numerics separable_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    const pxf_combine combine = stage->primitive.separable.combine;
    const bool selects = combine == PXF_COMBINE_MIN || combine == PXF_COMBINE_MAX;
    return (pxf_stage_numerics){.input_format = PXF_INPUT_NARROW,
                                .approximates = !selects,
                                .selects = selects,
                                .is_exact = selects};
}

const pxf_cpu_primitive pxf_cpu_separable = {lower_separable, separable_numerics, NULL};
