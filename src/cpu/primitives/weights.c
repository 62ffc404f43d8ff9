/* Weighted sums over windows: separable ones, and convolutions. */
#include "cpu/lower/sum.h"

#include "cpu/network/source.h"
#include "cpu/network/window.h"
#include "cpu/primitives/even.h"
#include "cpu/primitives/separable.h"

#include <math.h>
#include <string.h>

/* Going across first repeats that work for the halo above and below each tile, which pays between
 * these radii. */
enum { MIN_ACROSS_FIRST_RADIUS = 2, MAX_ACROSS_FIRST_RADIUS = PXF_MAX_QUAD_RADIUS };

/* That of the widest Gaussian. A part of such a window has its rows listed on the stack. */
enum { MAX_EVEN_RADIUS = 600 };

/* A taller batch means short rows, and most likely an image that is in the cache. */
enum { MAX_PREFETCHING_BATCH = 2 };

/* Has a sum prefetch the source's row that is next to be read, which then arrives while both axes
 * are summed. */
static void aim_prefetch(const pxf_cpu_node *node, const pxf_flow *flow, int32_t x, int32_t y,
                         pxf_sum *sum)
{
    const pxf_cpu_node *input = node->inputs->node;
    const pxf_cpu_node *first =
        input->input_count && input->radius[1] && !node->radius[1] ? input : node;
    const pxf_cpu_node *source = first->inputs->node;
    sum->fixed.ahead = sum->real.ahead =
        pxf_source_ahead(flow, source, x, y + first->radius[1] + first->batch + 1);
    sum->real.ahead_bytes = pxf_element_bytes(source->coding.element);
}

/* One plane's rows of a long window, and room for the rows of a part of them. */
typedef struct long_window {
    pxf_window_rows rows;
    const pxf_cpu_node *node;
    const pxf_flow *flow;
    const pxf_sum *sum;
    const void **taps;
} long_window;

static const void *sample_at(const void *row, pxf_element element, size_t index)
{
    return (const uint8_t *)row + index * (size_t)pxf_element_bytes(element);
}

static void sum_part(const pxf_window_rows *rows, size_t first, size_t count)
{
    const long_window *window = (const long_window *)rows;
    const void *in = sample_at(rows->in[0], rows->in_element, first);
    pxf_sum_run_window(window->flow, window->sum, window->node, &in, window->taps,
                       (void *)sample_at(rows->out[0], rows->out_element, first), count);
}

static void sum_row(const pxf_cpu_node *node, const pxf_flow *flow, const pxf_sum *sum,
                    const void *const *in, const void **taps, void *out, size_t count)
{
    if (node->radius[1] || !pxf_window_may_skip(node->radius[0], count)) {
        pxf_sum_run_window(flow, sum, node, in, taps, out, count);
        return;
    }
    const long_window window = {{flow->rows, in, &out, 1, 1, sum->element, sum->coding.element,
                                 count, 2 * (size_t)node->radius[0] * (size_t)node->step, sum_part,
                                 NULL, 0},
                                node,
                                flow,
                                sum,
                                taps};
    pxf_window_rows_make(&window.rows);
}

static void make_window(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const int32_t x = request->rect.x, y = request->rect.y;
    const int32_t held = pxf_flow_around(flow, node, request);
    const void **taps = request->taps + node->planes * held;
    pxf_sum sum = *(const pxf_sum *)node->params;
    for (int32_t i = 0; i < request->rect.height; i++) {
        if (node->batch <= MAX_PREFETCHING_BATCH)
            aim_prefetch(node, flow, x, y + i, &sum);
        for (int32_t plane = 0; plane < node->planes; plane++)
            sum_row(node, flow, &sum, request->taps + plane * held + i, taps,
                    pxf_request_row(request, plane, i), request->count);
    }
}

static const pxf_node_ops window_type = {.make = make_window};

static void stack(const pxf_cpu_node *node, const pxf_flow *flow, const pxf_stack *rows)
{
    const pxf_sum *sum = node->params;
    if (sum->is_fixed)
        flow->rows->fixed_stack[sum->element](rows->out, rows->in, &sum->fixed, rows->count);
    else
        flow->rows->real_stack[sum->element](rows->out, rows->in, &sum->real, rows->count);
}

static void stack_part(const pxf_window_rows *rows, size_t first, size_t count)
{
    const long_window *window = (const long_window *)rows;
    void *out[PXF_STACKED_ROWS];
    for (int32_t i = 0; i < window->node->tap_count; i++)
        window->taps[i] = sample_at(rows->in[i], rows->in_element, first);
    for (int32_t i = 0; i < PXF_STACKED_ROWS; i++)
        out[i] = (void *)sample_at(rows->out[i], rows->out_element, first);
    stack(window->node, window->flow, &(pxf_stack){.out = out, .in = window->taps, .count = count});
}

static size_t pieces_of(const pxf_cpu_node *node, pxf_rect rect)
{
    return (size_t)rect.width * (size_t)node->step / PXF_EVEN_PIECE;
}

/* Each plane's runs follow the scratch that any stack has. */
static pxf_even_run *runs_of(const pxf_cpu_node *node, const pxf_flow *flow, int32_t plane)
{
    const pxf_ring *ring = &flow->rings[node->index];
    return (pxf_even_run *)(ring->request.scratch + pxf_stack_scratch(node, ring->rect)) +
           (size_t)plane * pieces_of(node, ring->rect);
}

static size_t runs_bytes(const pxf_cpu_node *node, pxf_rect rect)
{
    return (size_t)node->planes * pieces_of(node, rect) * sizeof(pxf_even_run);
}

static size_t stack_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    return pxf_stack_scratch(node, rect) + runs_bytes(node, rect);
}

static void forget_runs(const pxf_cpu_node *node, pxf_flow *flow)
{
    memset(runs_of(node, flow, 0), 0, runs_bytes(node, flow->rings[node->index].rect));
}

static void stack_long(const pxf_cpu_node *node, const pxf_flow *flow, const pxf_stack *rows)
{
    const pxf_sum *sum = node->params;
    const void *taps[2 * MAX_EVEN_RADIUS + PXF_STACKED_ROWS];
    const long_window window = {{flow->rows, rows->in, rows->out, rows->in_count, PXF_STACKED_ROWS,
                                 sum->element, sum->coding.element, rows->count, 0, stack_part,
                                 runs_of(node, flow, rows->plane), rows->y},
                                node,
                                flow,
                                sum,
                                taps};
    pxf_window_rows_make(&window.rows);
}

static void make_stack(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const bool is_long =
        pxf_window_may_skip(node->radius[1], request->count) && node->radius[1] <= MAX_EVEN_RADIUS;
    pxf_stack_make(node, flow, request, is_long ? stack_long : stack);
}

static const pxf_node_ops stack_type = {.make = make_stack,
                                        .begin = forget_runs,
                                        .scratch = stack_scratch,
                                        .interleaves_rows = true,
                                        .exact_width = PXF_STACK_WIDTH};

static bool stacks(const pxf_sum *sum, int32_t radius_x, int32_t radius_y)
{
    return !radius_x && radius_y > sum->is_fixed && sum->formula.count == 2 * radius_y + 1 &&
           (sum->is_fixed ? sum->fixed.mirrored : sum->real.mirrored);
}

/* Returns the error that it adds. */
static double add_window(pxf_build *build, pxf_signals *signals, const float *weights,
                         int32_t radius_x, int32_t radius_y, pxf_edge edge, pxf_precision precision)
{
    pxf_formula formula = pxf_formula_window(build, signals, weights, radius_x, radius_y, edge);
    const pxf_sum *sum = pxf_sum_for(build, &formula, precision);
    /* Whole weights may be exact in words, with only the last scaling in need of floats. */
    const pxf_sum *exact = !sum->is_fixed && precision.codes == UINT8_MAX
                               ? pxf_sum_for(build, &formula, (pxf_precision){0})
                               : sum;
    const pxf_coding wanted = sum->coding;
    sum = exact->is_fixed ? exact : sum;
    ((pxf_sum *)sum)->real.is_along =
        !radius_y && signals->channel->node->step == 1 && formula.count == 2 * radius_x + 1;
    pxf_cpu_node *node =
        pxf_build_window(build, &window_type, signals, radius_x, radius_y, edge, sum);
    node->coding = sum->coding;
    node->tap_count = formula.count;
    if (stacks(sum, radius_x, radius_y))
        pxf_stack_begin(node, &stack_type);
    node->cost = pxf_sum_cost(sum);
    pxf_signals_from(signals, node);
    pxf_signals_bound(signals, sum->low, sum->high);
    for (int32_t c = 0; c < signals->count; c++)
        signals->channel[c] = pxf_build_convert(build, signals->channel[c], wanted);
    return sum->error;
}

static double add_axis(pxf_build *build, const pxf_separable *separable, int32_t axis,
                       pxf_signals *signals, pxf_precision precision)
{
    int32_t radius = separable->radius[axis];
    return radius ? add_window(build, signals, separable->weights[axis], axis ? 0 : radius,
                               axis ? radius : 0, separable->edge, precision)
                  : 0;
}

/* Going down first reads a source where it lies, and computes no extra rows. But loads across a row
 * are unaligned and costly, so a long window takes them while its samples are bytes, if it can sum
 * those in words. A mean has no products to save by that. */
static bool goes_across_first(pxf_build *build, const pxf_separable *separable,
                              const pxf_signals *signals, pxf_precision precision)
{
    const int32_t *radius = separable->radius;
    if (signals->channel->node->coding.element != PXF_ELEMENT_U8 || !(precision.error_budget > 0) ||
        radius[0] < MIN_ACROSS_FIRST_RADIUS || radius[1] > MAX_ACROSS_FIRST_RADIUS ||
        separable->combine == PXF_COMBINE_MEAN)
        return false;
    const pxf_formula formula =
        pxf_formula_window(build, signals, separable->weights[0], radius[0], 0, separable->edge);
    return pxf_sum_for(build, &formula, precision)->is_fixed;
}

void pxf_lower_weights(pxf_build *build, const pxf_stage *stage, const pxf_separable *separable,
                       pxf_signals *signals, pxf_precision precision)
{
    if (!precision.codes && pxf_lower_square_glide(build, stage, separable, signals))
        return;
    const int32_t *radius = separable->radius;
    double gains[2] = {0};
    pxf_precision before[2];
    for (int32_t axis = 0; axis < 2; axis++) {
        for (int32_t i = 0; radius[axis] && i <= 2 * radius[axis]; i++)
            gains[axis] += fabsf(separable->weights[axis][i]);
        before[axis] =
            radius[axis]
                ? (pxf_precision){.error_budget = precision.error_budget / 2 / fmax(gains[axis], 1)}
                : precision;
    }
    bool across = goes_across_first(build, separable, signals, before[1]);
    /* Words along one axis and floats along the other beat floats along both. */
    const pxf_precision most = {.error_budget = 2 * before[1].error_budget};
    if (!across && radius[1] && goes_across_first(build, separable, signals, most)) {
        across = true;
        before[1] = most;
    }
    const int32_t second = across, first = !second;
    precision.error_budget -=
        gains[second] * add_axis(build, separable, first, signals, before[second]);
    if (across || precision.codes || !pxf_lower_glide(build, stage, separable, signals))
        add_axis(build, separable, second, signals, precision);
}

static void lower_convolve(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                           pxf_precision precision)
{
    const pxf_convolve *convolve = &stage->primitive.convolve;
    add_window(build, signals, convolve->weights, convolve->radius[0], convolve->radius[1],
               convolve->edge, precision);
}

static pxf_stage_numerics convolve_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    (void)stage;
    return (pxf_stage_numerics){.input_format = PXF_INPUT_NARROW, .approximates = true};
}

const pxf_cpu_primitive pxf_cpu_convolve = {lower_convolve, convolve_numerics, NULL};
