/* Minima, maxima and sums of windows, at a cost that hardly grows with the radius. */
#include "cpu/network/window.h"
#include "cpu/primitives/separable.h"

#include <assert.h>
#include <string.h>

enum {
    RADIX = 4,       /* spans that one pass along a row folds into one */
    MAX_PIECES = 64, /* of a window: a few from each level */
    DIRECT_ROWS = 7, /* a window up to this tall is cheaper to fold row by row than in blocks */
    MOST_STACKED_ROWS = 21, /* the same for integers, whose rows may be folded in any order */
    MAX_FLOAT_TERMS = 64,   /* float32 sums of more rows drift too far for 16 bits */
};

static void fold_rows(const pxf_cpu_node *node, const pxf_flow *flow, void *out,
                      const void *const *in, int32_t taps, size_t count)
{
    flow->rows->fold[*(const pxf_fold *)node->params][node->coding.element](out, in, taps, count);
}

static size_t span_pitch(const pxf_cpu_node *node, int32_t width)
{
    return pxf_row_pitch((width + (size_t)2 * node->radius[0]) * pxf_node_pixel_bytes(node));
}

static size_t across_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    size_t levels = 0;
    for (int32_t span = RADIX; span <= node->radius[0]; span *= RADIX)
        levels++;
    return levels * span_pitch(node, rect.width);
}

/* Each level folds RADIX spans of the one before. A window is a few spans from each level; or,
 * where overlap does no harm, from the last alone. */
static void fold_across(const pxf_cpu_node *node, const pxf_flow *flow,
                        const pxf_row_request *request, void *out, const uint8_t *level)
{
    const bool may_overlap = *(const pxf_fold *)node->params != PXF_FOLD_ADD;
    const ptrdiff_t pixel = pxf_node_pixel_bytes(node);
    const int32_t side = 2 * node->radius[0] + 1;
    const void *pieces[MAX_PIECES];
    uint8_t *next = request->scratch;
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
                  request->count + (size_t)(side - span * RADIX) * node->step);
        level = next;
        next += may_overlap ? 0 : span_pitch(node, request->rect.width);
    }
    for (int32_t x = 0; x < end; x += span)
        pieces[count++] = level + PXF_MIN(x, end - span) * pixel;
    assert(count <= MAX_PIECES);
    fold_rows(node, flow, out, pieces, count, request->count);
}

static void make_across(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const int32_t rows = pxf_flow_around(flow, node, request);
    for (int32_t plane = 0; plane < node->planes; plane++)
        for (int32_t y = 0; y < rows; y++)
            fold_across(node, flow, request, pxf_request_row(request, plane, y),
                        request->taps[plane * rows + y]);
}

static void make_down(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const int32_t held = pxf_flow_around(flow, node, request);
    for (int32_t plane = 0; plane < node->planes; plane++)
        for (int32_t y = 0; y < request->rect.height; y++)
            fold_rows(node, flow, pxf_request_row(request, plane, y),
                      request->taps + plane * held + y, node->window, request->count);
}

static void stack(const pxf_cpu_node *node, const pxf_flow *flow, const pxf_stack *rows)
{
    flow->rows->fold_stack(*(const pxf_fold *)node->params, node->coding.element, rows->out,
                           rows->in, node->window, rows->count);
}

static void make_stack(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    pxf_stack_make(node, flow, request, stack);
}

static bool needs_doubles(const pxf_cpu_node *node)
{
    return *(const pxf_fold *)node->params == PXF_FOLD_ADD && node->batch > MAX_FLOAT_TERMS;
}

/* A spare row, and then room for each plane's running result, as doubles if need be. */
static size_t block_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    return (1 + 2 * node->planes) * span_pitch(node, rect.width);
}

/* Folds one more input row into a running result. Going up, that suffix becomes row y. Going down,
 * it `joins` the suffix that row y already has.
 */
static void extend(const pxf_cpu_node *node, const pxf_flow *flow, const pxf_row_request *request,
                   int32_t plane, int32_t y, const void *in, bool begins, bool joins)
{
    const size_t pitch = span_pitch(node, request->rect.width), count = request->count;
    const int32_t end = request->rect.y + request->rect.height;
    void *running = request->scratch + (1 + 2 * plane) * pitch;
    void *out = y >= request->rect.y && y < end
                    ? pxf_request_row(request, plane, y - request->rect.y)
                    : request->scratch;
    if (needs_doubles(node)) {
        if (begins)
            memset(running, 0, count * sizeof(double));
        flow->rows->accumulate(running, in, out, joins, count);
    } else if (joins) {
        fold_rows(node, flow, running, (const void *[]){in, running}, begins ? 1 : 2, count);
        fold_rows(node, flow, out, (const void *[]){out, running}, 2, count);
    } else {
        const void *below = y + 1 < end ? pxf_request_row(request, plane, y + 1 - request->rect.y)
                                        : request->scratch;
        fold_rows(node, flow, out, (const void *[]){in, below}, begins ? 1 : 2, count);
    }
}

/* Every window of a batch holds the row `pivot`, so each is a suffix up to that and a prefix after
 * it (van Herk; Gil and Werman). Anchoring the batches fixes the order of a sum's terms. */
static void make_block(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const int32_t radius = node->radius[1], first = request->rect.y,
                  end = first + request->rect.height;
    const int32_t pivot = first - first % node->batch + radius, held = pivot - (first - radius) + 1;
    pxf_flow_inputs(flow, node, request->rect.x, first - radius, held, request->taps);
    for (int32_t plane = 0; plane < node->planes; plane++)
        for (int32_t y = pivot + radius; y >= first; y--)
            extend(node, flow, request, plane, y, request->taps[plane * held + y - first],
                   y == pivot + radius, false);
    for (int32_t y = pivot - radius + 1; y < end; y++)
        for (int32_t plane = 0; plane < node->planes; plane++)
            extend(node, flow, request, plane, y,
                   pxf_flow_input(flow, node, plane, request->rect.x, y + radius),
                   y + radius == pivot + 1, true);
}

static const pxf_node_ops across_type = {.make = make_across, .scratch = across_scratch};
static const pxf_node_ops down_type = {.make = make_down};
static const pxf_node_ops stack_type = PXF_STACK_TYPE(make_stack);
static const pxf_node_ops block_type = {
    .make = make_block, .scratch = block_scratch, .interleaves_rows = true};

void pxf_lower_fold(pxf_build *build, const pxf_separable *separable, pxf_fold fold,
                    pxf_signals *signals)
{
    const pxf_fold *params = pxf_build_copy(build, &fold, 1, sizeof fold);
    int32_t radius[] = {separable->radius[0], separable->radius[1]};
    if (fold != PXF_FOLD_ADD) {
        /* Reaching further finds no other sample, under any edge rule. */
        radius[0] = PXF_MIN(radius[0], signals->channel->node->width);
        radius[1] = PXF_MIN(radius[1], signals->channel->node->height);
    }
    const int32_t side = 2 * radius[1] + 1;
    const float cost = (float)pxf_element_bytes(signals->channel->node->coding.element) * 2;
    /* Going down first reads a source where it lies. */
    if (radius[1]) {
        pxf_cpu_node *node =
            pxf_build_window(build, &down_type, signals, 0, radius[1], separable->edge, params);
        if (node->coding.element != PXF_ELEMENT_F32 && side <= MOST_STACKED_ROWS) {
            pxf_stack_begin(node, &stack_type);
        } else if (side > DIRECT_ROWS) {
            node->type = &block_type;
            node->rate = 0;
            node->batch = side;
            node->anchored = true;
        }
        node->cost = cost;
        pxf_signals_from(signals, node);
    }
    if (radius[0]) {
        pxf_cpu_node *node =
            pxf_build_window(build, &across_type, signals, radius[0], 0, separable->edge, params);
        node->cost = cost;
        pxf_signals_from(signals, node);
    }
}
