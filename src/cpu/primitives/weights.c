/* Weighted sums over windows: separable ones, and convolutions. */
#include "cpu/lower/sum.h"
#include "cpu/network/source.h"
#include "cpu/network/window.h"
#include "cpu/primitives/primitives.h"

#include <math.h>

enum { MAX_ROWS_AGAIN = 32 };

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
    node->cost = pxf_sum_cost(sum);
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
