/* Nodes that are weighted sums: of several signals, and over windows. */
#include "cpu/source.h"
#include "cpu/sum.h"
#include "cpu/window.h"

#include <math.h>

enum { MAX_ROWS_AGAIN = 32 };

static float cost_of(const pxf_sum *sum)
{
    return (float)(sum->formula.count + 2) * (sum->is_fixed ? 0.5F : 1);
}

static void make_mix(const pxf_node *node, pxf_flow *flow, const pxf_order *order)
{
    pxf_flow_inputs(flow, node, order->rect.x, order->rect.y, 1, order->taps);
    pxf_sum_run(flow->rows, node->detail, order->out[0], order->taps, order->count);
}

static const pxf_node_type mix_type = {.make = make_mix};

pxf_signal pxf_build_mix(pxf_build *build, const pxf_formula *formula, const pxf_sum *sum)
{
    pxf_signal *inputs = pxf_build_alloc(build, formula->count, sizeof *inputs);
    for (int32_t k = 0; k < formula->count; k++)
        inputs[k] = formula->terms[k].signal;
    pxf_node *node = pxf_build_node(build, &mix_type, inputs, formula->count, sum);
    node->planes = 1;
    node->coding = sum->coding;
    node->cost = cost_of(sum);
    return (pxf_signal){node, 0, sum->low, sum->high};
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

void pxf_sum_run_window(const pxf_rows *rows, const pxf_sum *sum, const pxf_node *node, void *out,
                        const void *const *window, const void **taps, size_t count)
{
    const ptrdiff_t pixel = pxf_node_pixel_bytes(node->inputs->node);
    for (int32_t k = 0; k < sum->formula.count; k++) {
        const pxf_term *term = &sum->formula.terms[k];
        taps[k] = (const uint8_t *)window[node->radius[1] + term->y] +
                  (node->radius[0] + term->x) * pixel;
    }
    pxf_sum_run(rows, sum, out, taps, count);
}

/* The source asks for its next row at once. The one after that can arrive during the sums along
 * both axes. */
static const void *row_ahead(const pxf_node *node, const pxf_flow *flow, pxf_rect rect)
{
    const pxf_node *first = node->inputs->node->type == node->type ? node->inputs->node : node;
    return pxf_source_ahead(flow, first->inputs->node, rect.x, rect.y + first->radius[1] + 2);
}

static void make_window(const pxf_node *node, pxf_flow *flow, const pxf_order *order)
{
    pxf_sum sum = *(const pxf_sum *)node->detail;
    sum.fixed.ahead = row_ahead(node, flow, order->rect);
    pxf_flow_inputs(flow, node, order->rect.x - node->radius[0], order->rect.y - node->radius[1],
                    node->window, order->taps);
    for (int32_t plane = 0; plane < node->planes; plane++)
        pxf_sum_run_window(flow->rows, &sum, node, order->out[plane],
                           order->taps + plane * node->window,
                           order->taps + node->planes * node->window, order->count);
}

static const pxf_node_type window_type = {.make = make_window};

static void make_stack(const pxf_node *node, pxf_flow *flow, const pxf_order *order)
{
    const pxf_sum *sum = node->detail;
    for (int32_t plane = 0; plane < node->planes; plane++) {
        void *out[PXF_STACKED_ROWS];
        const void *const *in = pxf_stack_rows(flow, node, order, plane, out);
        if (sum->is_fixed)
            flow->rows->fixed_stack[sum->lane](out, in, &sum->fixed, order->count);
        else
            flow->rows->real_stack[sum->lane](out, in, &sum->real, order->count);
    }
}

static const pxf_node_type stack_type = {.make = make_stack, .scratch = pxf_stack_scratch};

static bool stacks(const pxf_sum *sum, int32_t radius_x, int32_t radius_y)
{
    return !radius_x && radius_y > 1 && sum->formula.count == 2 * radius_y + 1 &&
           (sum->is_fixed ? sum->fixed.mirrored : sum->real.mirrored);
}

/* Returns the error that it adds. */
static double add_window(pxf_build *build, pxf_signals *signals, const float *weights,
                         int32_t radius_x, int32_t radius_y, pxf_edge edge, pxf_want want)
{
    pxf_formula formula = pxf_formula_window(build, signals, weights, radius_x, radius_y, edge);
    const pxf_sum *sum = pxf_sum_for(build, &formula, want);
    pxf_node *node = pxf_build_window(build, &window_type, signals, radius_x, radius_y, edge, sum);
    node->coding = sum->coding;
    node->tap_count += formula.count;
    if (stacks(sum, radius_x, radius_y))
        pxf_stack_begin(node, &stack_type);
    node->cost = cost_of(sum);
    pxf_signals_from(signals, node);
    pxf_signals_bound(signals, sum->low, sum->high);
    return sum->error;
}

static double add_axis(pxf_build *build, const pxf_separable *separable, int32_t axis,
                       pxf_signals *signals, pxf_want want)
{
    int32_t radius = separable->radius[axis];
    return radius ? add_window(build, signals, separable->weights[axis], axis ? 0 : radius,
                               axis ? radius : 0, separable->edge, want)
                  : 0;
}

void pxf_lower_weights(pxf_build *build, const pxf_separable *separable, pxf_signals *signals,
                       pxf_want want)
{
    /* Going down first reads a source where it lies, and computes no extra rows. But loads across a
     * row are unaligned and dear, so a long window takes them while its samples are bytes. */
    const int32_t *radius = separable->radius;
    bool across_first = signals->channel->node->coding.lane == PXF_LANE_U8 && want.slack > 0 &&
                        radius[0] > 1 && radius[1] <= MAX_ROWS_AGAIN;
    int32_t first = across_first ? 0 : 1, second = !first;
    double gain = 0;
    for (int32_t i = 0; radius[second] && i <= 2 * radius[second]; i++)
        gain += fabsf(separable->weights[second][i]);
    pxf_want inner = {.slack = want.slack / 2 / fmax(gain, 1)};
    want.slack -= gain * add_axis(build, separable, first, signals, radius[second] ? inner : want);
    add_axis(build, separable, second, signals, want);
}

void pxf_lower_convolve(pxf_build *build, const pxf_convolve *convolve, pxf_signals *signals,
                        pxf_want want)
{
    add_window(build, signals, convolve->weights, convolve->radius[0], convolve->radius[1],
               convolve->edge, want);
}
