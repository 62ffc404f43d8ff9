/* The windows that are not sums: median and bilateral. */
#include "cpu/build.h"

static void make_stack(const pxf_node *node, pxf_flow *flow, const pxf_order *order)
{
    for (int32_t plane = 0; plane < node->planes; plane++) {
        void *out[PXF_STACKED_ROWS];
        const void *const *in = pxf_flow_stack(flow, node, order, plane, out);
        flow->rows->median3[node->coding.lane](out, in, node->step, order->count);
    }
}

static void make_rows(const pxf_node *node, pxf_flow *flow, const pxf_order *order)
{
    const int32_t radius = node->radius[0];
    pxf_flow_inputs(flow, node, order->rect.x - radius, order->rect.y - radius, node->window,
                    order->taps);
    for (int32_t plane = 0; plane < node->planes; plane++) {
        const void **in = order->taps + plane * node->window;
        if (radius == 2)
            flow->rows->median5[node->coding.lane](order->out[plane], in, node->step, order->count);
        else
            flow->rows->median_counted[node->coding.lane](order->out[plane], in, radius, node->step,
                                                          order->count);
    }
}

static size_t block_scratch(const pxf_node *node, pxf_rect rect)
{
    (void)rect;
    return (size_t)node->window * node->window * PXF_MEDIAN_SCRATCH;
}

enum { MIN_BLOCK = 24, MAX_BLOCK = 128 };

static void make_blocks(const pxf_node *node, pxf_flow *flow, const pxf_order *order)
{
    const int32_t radius = node->radius[0], held = order->rect.height + 2 * radius;
    const ptrdiff_t advance = node->batch * pxf_node_pixel_bytes(node);
    pxf_flow_inputs(flow, node, order->rect.x - radius, order->rect.y - radius, held, order->taps);
    for (int32_t plane = 0; plane < node->planes; plane++) {
        const void **in = order->taps + plane * held;
        void *out[MAX_BLOCK];
        for (int32_t x = 0; x < order->rect.width; x += node->batch) {
            for (int32_t y = 0; y < order->rect.height; y++)
                out[y] = (uint8_t *)pxf_flow_out(flow, node, plane, order->rect.y + y) +
                         x * pxf_node_pixel_bytes(node);
            for (int32_t y = 0; x && y < held; y++)
                in[y] = (const uint8_t *)in[y] + advance;
            pxf_median_block block = {radius,
                                      node->step,
                                      PXF_MIN(node->batch, order->rect.width - x),
                                      order->rect.height,
                                      node->coding.lane,
                                      order->scratch};
            flow->rows->median_block(out, in, &block);
        }
    }
}

static const pxf_node_type stack_type = {.make = make_stack, .scratch = pxf_node_row_scratch};
static const pxf_node_type rows_type = {.make = make_rows};
static const pxf_node_type blocks_type = {.make = make_blocks, .scratch = block_scratch};

/* Counting takes a comparison for each bit of each sample of the window, where ranking a block
 * takes as long as this many vectors of them. */
enum { RANKING_COST = 180 };

static bool is_counted(const pxf_build *build, pxf_lane lane, int32_t radius)
{
    const int32_t side = 2 * radius + 1, bytes = pxf_lane_bytes(lane);
    return lane != PXF_LANE_F32 && radius <= PXF_COUNTED_RADIUS &&
           side * side * 2 * bytes * bytes <= RANKING_COST * build->rows->lanes;
}

void pxf_lower_median(pxf_build *build, const pxf_median *median, pxf_signals *signals)
{
    const int32_t radius = median->radius;
    if (!radius)
        return;
    bool small = radius <= 2 || is_counted(build, signals->channel->node->coding.lane, radius);
    pxf_node *node = pxf_build_window(build, small ? &rows_type : &blocks_type, signals, radius,
                                      radius, median->edge, NULL);
    node->cost = (float)(5 * radius * radius * pxf_lane_bytes(node->coding.lane));
    if (radius == 1)
        pxf_node_stack(node, &stack_type);
    if (!small) {
        node->batch = PXF_MIN(PXF_MAX(4 * radius, MIN_BLOCK), MAX_BLOCK);
        node->window += node->batch - 1;
        node->tap_count = node->window * node->planes;
        node->cost = 1000 + 200 * (float)radius;
    }
    pxf_signals_from(signals, node);
}

static void make_bilateral(const pxf_node *node, pxf_flow *flow, const pxf_order *order)
{
    const int32_t radius = node->radius[0];
    pxf_flow_inputs(flow, node, order->rect.x - radius, order->rect.y - radius, node->window,
                    order->taps);
    for (int32_t i = 0; i < node->tap_count; i++)
        order->taps[i] = (const float *)order->taps[i] + radius;
    pxf_packing packing = pxf_coding_packing(node->coding);
    flow->rows->bilateral(order->out, order->taps, node->detail, node->planes, &packing,
                          order->count);
}

static const pxf_node_type bilateral_type = {.make = make_bilateral};

void pxf_lower_bilateral(pxf_build *build, const pxf_bilateral *bilateral, pxf_signals *signals,
                         pxf_want want)
{
    pxf_node *node = pxf_build_window(build, &bilateral_type, signals, bilateral->radius,
                                      bilateral->radius, bilateral->edge, bilateral);
    node->coding = pxf_coding_for(want.codes);
    node->cost = (float)(8 * node->window * node->window);
    pxf_signals_from(signals, node);
}
