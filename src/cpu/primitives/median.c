/* Medians, by whichever method suits the radius and the element type. */
#include "cpu/network/source.h"
#include "cpu/network/window.h"
#include "cpu/primitives/primitives.h"

static void stack(const pxf_cpu_node *node, const pxf_flow *flow, const pxf_stack *rows)
{
    if (node->radius[0] > 1) {
        flow->rows->median5[node->coding.element](rows->out, rows->in, node->step, rows->count);
        return;
    }
    const pxf_cpu_node *input = node->inputs->node;
    const pxf_rect rect = flow->rings[node->index].request.rect;
    const int32_t y = rect.y + rect.height + 1;
    pxf_row_strip ahead = {.data = rows->in[0]};
    if (pxf_source_ahead(flow, input, rect.x, y + PXF_STACKED_ROWS - 1))
        ahead = (pxf_row_strip){pxf_source_ahead(flow, input, rect.x, y),
                                flow->rings[input->index].surface.stride, PXF_STACKED_ROWS};
    flow->rows->median3[node->coding.element](rows->out, rows->in, node->step, ahead, rows->count);
}

static void make_stack(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    pxf_stack_make(node, flow, request, stack);
}

static void make_counted(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const int32_t held = pxf_flow_around(flow, node, request);
    for (int32_t plane = 0; plane < node->planes; plane++)
        for (int32_t y = 0; y < request->rect.height; y++)
            flow->rows->median_counted[node->coding.element](
                pxf_request_row(request, plane, y), request->taps + plane * held + y,
                node->radius[0], node->step, request->count);
}

static size_t counts_pitch(const pxf_cpu_node *node, int32_t width)
{
    return (width + (size_t)2 * node->radius[0]) * node->step * sizeof(pxf_column_counts);
}

static size_t histogram_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    return node->planes * counts_pitch(node, rect.width);
}

static void slide(const pxf_cpu_node *node, const pxf_flow *flow, void *totals,
                  const void *entering, const void *leaving, size_t count)
{
    (void)node;
    flow->rows->slide_counts(totals, entering, leaving, count);
}

static void make_from_histograms(const pxf_cpu_node *node, pxf_flow *flow,
                                 const pxf_row_request *request)
{
    const size_t pitch = counts_pitch(node, request->rect.width);
    for (int32_t i = 0, last = flow->rings[node->index].state; i < request->rect.height; i++) {
        const int32_t y = pxf_window_turn(request, last, i);
        pxf_window_slide(flow, node, request, request->rect.y + y, pitch, slide);
        for (int32_t plane = 0; plane < node->planes; plane++)
            flow->rows->median_of_counts(pxf_request_row(request, plane, y),
                                         (pxf_column_counts *)(request->scratch + plane * pitch),
                                         2 * node->radius[0] + 1, node->step, request->rect.width);
    }
}

static size_t block_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    (void)rect;
    return (size_t)pxf_node_held_rows(node) * pxf_node_held_rows(node) * PXF_MEDIAN_SCRATCH;
}

/* The side of a block that is ranked at once. Larger ones share more of the sorting, but search
 * longer. */
enum { MIN_BLOCK = 24, MAX_BLOCK = 128 };

static void make_blocks(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const int32_t radius = node->radius[0], held = pxf_flow_around(flow, node, request);
    const ptrdiff_t advance = node->batch * pxf_node_pixel_bytes(node);

    for (int32_t plane = 0; plane < node->planes; plane++) {
        const void **in = request->taps + plane * held;
        void *out[MAX_BLOCK];
        for (int32_t x = 0; x < request->rect.width; x += node->batch) {
            for (int32_t y = 0; y < request->rect.height; y++)
                out[y] = pxf_request_row(request, plane, y) + x * pxf_node_pixel_bytes(node);
            for (int32_t y = 0; x && y < held; y++)
                in[y] = (const uint8_t *)in[y] + advance;
            pxf_median_block block = {radius,
                                      node->step,
                                      PXF_MIN(node->batch, request->rect.width - x),
                                      request->rect.height,
                                      node->coding.element,
                                      request->scratch};
            flow->rows->median_block(out, in, &block);
        }
    }
}

static const pxf_node_ops stack_type = PXF_STACK_TYPE(make_stack);
static const pxf_node_ops counted_type = {.make = make_counted};
static const pxf_node_ops blocks_type = {
    .make = make_blocks, .scratch = block_scratch, .interleaves_rows = true};
static const pxf_node_ops histogram_type = {.make = make_from_histograms,
                                            .scratch = histogram_scratch};

/* What histograms and ranking cost for each sample, in vector operations, at any radius. */
enum { HISTOGRAM_COST = 100, RANKING_COST = 450 };

static void choose_wide_method(pxf_cpu_node *node, int32_t lanes)
{
    const int32_t radius = node->radius[0], bytes = pxf_element_bytes(node->coding.element);
    const int32_t comparisons = node->window * node->window * 8 * bytes;
    const int32_t counting = comparisons * 2 * bytes / (4 * lanes);
    const int32_t other = bytes == 1 ? HISTOGRAM_COST : RANKING_COST;
    node->cost = (float)(PXF_MIN(counting, other) * lanes);
    if (bytes < 4 && radius <= PXF_COUNTED_RADIUS && counting <= other)
        return;
    if (bytes == 1) {
        node->type = &histogram_type;
        node->window++;
        node->column_bytes = sizeof(pxf_column_counts);
        return;
    }
    node->type = &blocks_type;
    node->batch = PXF_MIN(PXF_MAX(4 * radius, MIN_BLOCK), MAX_BLOCK);
}

static void lower_median(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                         pxf_precision precision)
{
    (void)precision;
    const pxf_median *median = &stage->primitive.median;
    const int32_t radius = median->radius;
    if (!radius)
        return;
    pxf_cpu_node *node =
        pxf_build_window(build, &counted_type, signals, radius, radius, median->edge, NULL);
    node->cost = (float)(5 * radius * radius * pxf_element_bytes(node->coding.element));
    if (radius <= 2)
        pxf_stack_begin(node, &stack_type);
    else
        choose_wide_method(node, build->rows->lanes);
    pxf_signals_from(signals, node);
}

static pxf_stage_numerics median_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    (void)stage;
    return (pxf_stage_numerics){
        .input_format = PXF_INPUT_NARROW, .selects = true, .is_exact = true};
}

const pxf_cpu_primitive pxf_cpu_median = {lower_median, median_numerics, NULL};
