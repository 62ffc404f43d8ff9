/* The node that sums several signals at one pixel, and the formula of a window. */
#include "cpu/lower/sum.h"

#include <math.h>

float pxf_sum_cost(const pxf_sum *sum)
{
    return (float)(sum->formula.count + 2) * (sum->is_fixed ? 0.5F : 1);
}

static void make_mix(const pxf_cpu_node *node, const pxf_flow *flow, const pxf_pixel_span *span)
{
    pxf_sum_run(flow->rows, node->params, span->out[0], span->in, span->pixels * node->step);
}

static const pxf_node_ops mix_type = {.make_span = make_mix, .works_in_place = true};

/* The fixed sum of a node that only multiplies bytes, or NULL. */
static const pxf_fixed_sum *scaling_of_bytes(const pxf_cpu_node *node)
{
    const pxf_sum *sum = node->params;
    return node->type == &mix_type && node->input_count == 1 && sum->is_fixed &&
                   sum->element == PXF_ELEMENT_U8
               ? &sum->fixed
               : NULL;
}

pxf_signal pxf_build_mix(pxf_build *build, const pxf_formula *formula, const pxf_sum *given)
{
    pxf_sum *sum = pxf_build_copy(build, given, 1, sizeof *sum);
    pxf_signal *inputs = pxf_build_alloc(build, formula->count, sizeof *inputs);
    for (int32_t k = 0; k < formula->count; k++)
        inputs[k] = formula->terms[k].signal;
    /* Bytes that were widened to be added to words are read as they were. */
    const pxf_fixed_sum *first =
        sum->is_fixed && formula->count == 2 ? scaling_of_bytes(inputs->node) : NULL;
    if (first && first->whole && !first->narrow && !first->scale && !first->bias &&
        first->weights[0]) {
        sum->fixed.widening = (int16_t)first->weights[0];
        inputs[0] = inputs->node->inputs[0];
    }
    pxf_cpu_node *node = pxf_build_node(build, &mix_type, inputs, formula->count, sum);
    node->planes = 1;
    node->coding = sum->coding;
    node->cost = pxf_sum_cost(sum);
    return (pxf_signal){node, 0, sum->low, sum->high};
}

bool pxf_mix_keeps_alpha(pxf_signal colours, pxf_signal alpha)
{
    pxf_cpu_node *node = colours.node;
    pxf_sum *sum = (pxf_sum *)node->params;
    if (!scaling_of_bytes(node) || !sum->fixed.narrow || node->inputs->node != alpha.node)
        return false;
    sum->fixed.kept = UINT32_C(0xff) << 24;
    return true;
}

pxf_formula pxf_formula_window(pxf_build *build, const pxf_signals *signals, const float *weights,
                               int32_t radius_x, int32_t radius_y, pxf_edge edge)
{
    pxf_signal span = pxf_signals_span(signals);
    if (edge == PXF_EDGE_ZERO) {
        span.low = fmin(span.low, 0);
        span.high = fmax(span.high, 0);
    }
    pxf_term *terms =
        pxf_build_alloc(build, (2 * radius_x + 1) * (2 * radius_y + 1), sizeof *terms);
    int32_t count = 0;
    for (int32_t y = -radius_y; y <= radius_y; y++)
        for (int32_t x = -radius_x; x <= radius_x; x++, weights++)
            if (*weights != 0)
                terms[count++] = (pxf_term){*weights, span, x, y};
    if (!count)
        terms[count++] = (pxf_term){.signal = span};
    return (pxf_formula){.terms = terms, .count = count};
}
