/* Minima, maxima and means of windows, at a cost that hardly grows with the radius. */
#include "cpu/lower/sum.h"
#include "cpu/primitives/primitives.h"

#include <string.h>

enum { RADIX = 4, MAX_PIECES = 64, DIRECT_ROWS = 7, SHORT_RADIUS = 4, MAX_FLOAT_TERMS = 64 };

static void fold_rows(const pxf_node *node, const pxf_flow *flow, void *out, const void *const *in,
                      int32_t taps, size_t count)
{
    flow->rows->fold[*(const pxf_fold *)node->detail][node->coding.lane](out, in, taps, count);
}

static size_t span_pitch(const pxf_node *node, int32_t width)
{
    return pxf_row_pitch((width + (size_t)2 * node->radius[0]) * pxf_node_pixel_bytes(node));
}

static size_t across_scratch(const pxf_node *node, pxf_rect rect)
{
    size_t levels = 0;
    for (int32_t span = RADIX; span <= node->radius[0]; span *= RADIX)
        levels++;
    return levels * span_pitch(node, rect.width);
}

/* Each level folds RADIX spans of the one before. A window is a few spans from each level; or,
 * where overlap does no harm, from the last alone. */
static void fold_across(const pxf_node *node, const pxf_flow *flow, const pxf_order *order,
                        void *out, const uint8_t *level)
{
    const bool may_overlap = *(const pxf_fold *)node->detail != PXF_FOLD_ADD;
    const ptrdiff_t pixel = pxf_node_pixel_bytes(node);
    const int32_t side = 2 * node->radius[0] + 1;
    const void *pieces[MAX_PIECES];
    uint8_t *next = order->scratch;
    int32_t count = 0, span = 1, end = side;
    for (; span * RADIX <= node->radius[0]; span *= RADIX) {
        while (!may_overlap && end % (span * RADIX)) {
            end -= span;
            pieces[count++] = level + end * pixel;
        }
        const void *parts[RADIX];
        for (int32_t i = 0; i < RADIX; i++)
            parts[i] = level + i * span * pixel;
        fold_rows(node, flow, next, parts, RADIX,
                  order->count + (size_t)(side - span * RADIX) * node->step);
        level = next;
        next += may_overlap ? 0 : span_pitch(node, order->rect.width);
    }
    for (int32_t x = 0; x < end; x += span)
        pieces[count++] = level + PXF_MIN(x, end - span) * pixel;
    fold_rows(node, flow, out, pieces, count, order->count);
}

static void make_across(const pxf_node *node, pxf_flow *flow, const pxf_order *order)
{
    pxf_flow_inputs(flow, node, order->rect.x - node->radius[0], order->rect.y, 1, order->taps);
    for (int32_t plane = 0; plane < node->planes; plane++)
        fold_across(node, flow, order, order->out[plane], order->taps[plane]);
}

static void make_down(const pxf_node *node, pxf_flow *flow, const pxf_order *order)
{
    pxf_flow_inputs(flow, node, order->rect.x, order->rect.y - node->radius[1], node->window,
                    order->taps);
    for (int32_t plane = 0; plane < node->planes; plane++)
        fold_rows(node, flow, order->out[plane], order->taps + plane * node->window, node->window,
                  order->count);
}

/* Float32 sums of more rows than this drift too far for 16 bits. */
static bool needs_doubles(const pxf_node *node)
{
    return *(const pxf_fold *)node->detail == PXF_FOLD_ADD && node->batch > MAX_FLOAT_TERMS;
}

/* A spare row, and then room for each plane's running result, as doubles if need be. */
static size_t block_scratch(const pxf_node *node, pxf_rect rect)
{
    return (1 + 2 * node->planes) * span_pitch(node, rect.width);
}

/* Takes one more row into a running result, which `out` gets as well: alone, or with what it has.
 */
static void extend(const pxf_node *node, const pxf_flow *flow, const pxf_order *order,
                   int32_t plane, int32_t y, const void *in, bool begins, bool joins)
{
    const size_t pitch = span_pitch(node, order->rect.width), count = order->count;
    const int32_t end = order->rect.y + order->rect.height;
    void *running = order->scratch + (1 + 2 * plane) * pitch;
    void *out = y >= order->rect.y && y < end ? pxf_flow_out(flow, node, plane, y) : order->scratch;
    if (needs_doubles(node)) {
        if (begins)
            memset(running, 0, count * sizeof(double));
        flow->rows->accumulate(running, in, out, joins, count);
    } else if (joins) {
        fold_rows(node, flow, running, (const void *[]){in, running}, begins ? 1 : 2, count);
        fold_rows(node, flow, out, (const void *[]){out, running}, 2, count);
    } else {
        const void *below = y + 1 < end ? pxf_flow_out(flow, node, plane, y + 1) : order->scratch;
        fold_rows(node, flow, out, (const void *[]){in, below}, begins ? 1 : 2, count);
    }
}

/* Every window of a batch holds the row `pivot`, so each is a suffix up to that and a prefix after
 * it (van Herk; Gil and Werman). Anchoring the batches fixes the order of a sum's terms. */
static void make_block(const pxf_node *node, pxf_flow *flow, const pxf_order *order)
{
    const int32_t radius = node->radius[1], first = order->rect.y, end = first + order->rect.height;
    const int32_t pivot = first - first % node->batch + radius, held = pivot - (first - radius) + 1;
    pxf_flow_inputs(flow, node, order->rect.x, first - radius, held, order->taps);
    for (int32_t plane = 0; plane < node->planes; plane++)
        for (int32_t y = pivot + radius; y >= first; y--)
            extend(node, flow, order, plane, y, order->taps[plane * held + y - first],
                   y == pivot + radius, false);
    for (int32_t y = pivot - radius + 1; y < end; y++)
        for (int32_t plane = 0; plane < node->planes; plane++)
            extend(node, flow, order, plane, y,
                   pxf_flow_input(flow, node, plane, order->rect.x, y + radius),
                   y + radius == pivot + 1, true);
}

static const pxf_node_type across_type = {.make = make_across, .scratch = across_scratch};
static const pxf_node_type down_type = {.make = make_down};
static const pxf_node_type block_type = {.make = make_block, .scratch = block_scratch};

static void add_folds(pxf_build *build, const pxf_separable *separable, pxf_fold fold,
                      pxf_signals *signals)
{
    const pxf_fold *detail = pxf_build_copy(build, &fold, 1, sizeof fold);
    int32_t radius[] = {separable->radius[0], separable->radius[1]};
    if (fold != PXF_FOLD_ADD) {
        /* Reaching further finds no other sample, under any edge rule. */
        radius[0] = PXF_MIN(radius[0], signals->channel->node->width);
        radius[1] = PXF_MIN(radius[1], signals->channel->node->height);
    }
    const int32_t side = 2 * radius[1] + 1;
    const float cost = (float)pxf_lane_bytes(signals->channel->node->coding.lane) * 2;
    if (radius[0]) {
        pxf_node *node =
            pxf_build_window(build, &across_type, signals, radius[0], 0, separable->edge, detail);
        node->cost = cost;
        pxf_signals_from(signals, node);
    }
    if (radius[1]) {
        pxf_node *node = pxf_build_window(build, side > DIRECT_ROWS ? &block_type : &down_type,
                                          signals, 0, radius[1], separable->edge, detail);
        node->batch = side > DIRECT_ROWS ? side : 1;
        node->anchored = true;
        node->cost = cost;
        pxf_signals_from(signals, node);
    }
}

static void add_mean(pxf_build *build, const pxf_separable *separable, pxf_signals *signals,
                     pxf_want want)
{
    for (int32_t c = 0; c < signals->count; c++)
        signals->channel[c] = pxf_build_convert(build, signals->channel[c], pxf_coding_for(0));
    add_folds(build, separable, PXF_FOLD_ADD, signals);
    double area = (2.0 * separable->radius[0] + 1) * (2.0 * separable->radius[1] + 1);
    for (int32_t c = 0; c < signals->count; c++) {
        pxf_term term = {.weight = 1 / area, .signal = signals->channel[c]};
        term.signal.low *= area;
        term.signal.high *= area;
        pxf_formula formula = {.terms = &term, .count = 1};
        signals->channel[c] = pxf_build_mix(build, &formula, pxf_sum_for(build, &formula, want));
    }
}

static void add_short_mean(pxf_build *build, const pxf_separable *separable, pxf_signals *signals,
                           pxf_want want)
{
    float weights[2][2 * SHORT_RADIUS + 1];
    pxf_separable sum = *separable;
    for (int32_t axis = 0; axis < 2; axis++) {
        for (int32_t i = 0; i <= 2 * sum.radius[axis]; i++)
            weights[axis][i] = 1 / (2 * (float)sum.radius[axis] + 1);
        sum.weights[axis] = weights[axis];
    }
    pxf_lower_weights(build, &sum, signals, want);
}

void pxf_lower_fold(pxf_build *build, const pxf_separable *separable, pxf_signals *signals,
                    pxf_want want)
{
    if (separable->combine != PXF_COMBINE_MEAN)
        add_folds(build, separable,
                  separable->combine == PXF_COMBINE_MIN ? PXF_FOLD_MIN : PXF_FOLD_MAX, signals);
    else if (signals->channel->node->coding.lane == PXF_LANE_U8 && want.slack > 0 &&
             PXF_MAX(separable->radius[0], separable->radius[1]) <= SHORT_RADIUS)
        add_short_mean(build, separable, signals, want);
    else if (!pxf_lower_box(build, separable, signals, want))
        add_mean(build, separable, signals, want);
}
