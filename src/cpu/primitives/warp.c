/* Warps: what they need of their source, and which sampler suits them. */
#include "cpu/primitives/sampler.h"

#include <math.h>

/* Source pixels for each pixel of a tile, along an axis. */
enum { MAX_LOCAL_SHRINK = 3 };

static const double FARTHEST = 0x1p40;

/* The box around the corners' sources, or everything if the horizon crosses the rectangle. */
static pxf_rect warp_needs(const pxf_cpu_node *node, pxf_rect rect)
{
    const pxf_warp *warp = ((const pxf_sampler *)node->params)->warp;
    const double(*m)[3] = warp->matrix;
    const pxf_rect whole = {0, 0, node->inputs->node->width, node->inputs->node->height};
    double low[] = {INFINITY, INFINITY}, high[] = {-INFINITY, -INFINITY};
    for (int32_t corner = 0; corner < 4; corner++) {
        double x = rect.x + (corner & 1) * (rect.width - 1.0);
        double y = rect.y + (corner >> 1) * (rect.height - 1.0);
        double w = m[2][0] * x + m[2][1] * y + m[2][2];
        for (int32_t axis = 0; axis < 2; axis++) {
            double place = (m[axis][0] * x + m[axis][1] * y + m[axis][2]) / w;
            if (!(w > 0) || !(fabs(place) < FARTHEST))
                return whole;
            low[axis] = fmin(low[axis], place);
            high[axis] = fmax(high[axis], place);
        }
    }
    const int32_t reach = 1 + (warp->method == PXF_WARP_CUBIC);
    int64_t spans[2][2];
    for (int32_t axis = 0; axis < 2; axis++) {
        int64_t *span = spans[axis];
        const int32_t length = axis ? whole.height : whole.width;
        span[0] = (int64_t)floor(low[axis]) - reach;
        span[1] = (int64_t)floor(high[axis]) + reach + 2;
        if (warp->extends)
            pxf_edge_span(warp->edge, length, span);
        /* A position that is moved to the edge has its taps around it there. */
        for (int32_t i = 0; i < 2; i++)
            span[i] = PXF_MIN(PXF_MAX(span[i] + warp->extends * (i ? 2 : -2), 0), length);
    }
    return pxf_rect_intersect(whole, (pxf_rect){(int32_t)spans[0][0], (int32_t)spans[1][0],
                                                (int32_t)(spans[0][1] - spans[0][0]),
                                                (int32_t)(spans[1][1] - spans[1][0])});
}

static size_t warp_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    (void)node;
    (void)rect;
    return sizeof(pxf_sampler);
}

static void make_warp(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    pxf_sampler *sampler = (pxf_sampler *)request->scratch;
    const pxf_sampler *given = node->params;
    int32_t *last = &flow->rings[node->index].state;
    if (*last == PXF_NO_ROW) {
        *sampler = *given;
        pxf_flow_surfaces(flow, node, &sampler->surface);
    }
    /* A flip further on asks for the rows from the bottom up. */
    for (int32_t axis = 0; axis < 2; axis++)
        sampler->ahead[axis] = given->ahead[axis] * (request->rect.y < *last ? -1 : 1);
    *last = request->rect.y;
    for (int32_t i = 0; i < request->rect.height; i++) {
        void *out[PXF_MAX_CHANNELS];
        for (int32_t plane = 0; plane < node->planes; plane++)
            out[plane] = pxf_request_row(request, plane, i);
        flow->rows->warp(out, sampler, request->rect.x, request->rect.y + i, request->rect.width);
    }
}

static const pxf_node_ops warp_type = {
    .make = make_warp, .needs = warp_needs, .scratch = warp_scratch};

/* How the source moves from row to row, in the middle of the result. */
static void aim_prefetch(pxf_sampler *sampler, const pxf_stage *stage)
{
    const double(*m)[3] = sampler->warp->matrix;
    double middle[3];
    for (int32_t i = 0; i < 3; i++)
        middle[i] = m[i][0] * stage->width / 2 + m[i][1] * stage->height / 2 + m[i][2];
    for (int32_t axis = 0; axis < 2; axis++) {
        const double slope = (m[axis][1] - m[2][1] * middle[axis] / middle[2]) / middle[2];
        sampler->ahead[axis] = (int32_t)fmin(fmax(slope * PXF_ROWS_AHEAD, -1024), 1024);
    }
}

static void lower_warp(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                       pxf_precision precision)
{
    const pxf_warp *warp = &stage->primitive.warp;
    const int32_t last = signals->count - 1;
    pxf_signal packed;
    int32_t samples[PXF_MAX_CHANNELS];
    if (!pxf_signals_packed(signals, &packed, samples) ||
        (warp->weighs_alpha && (packed.node->step != signals->count || samples[last] != last))) {
        packed = pxf_build_join(build, signals->channel, signals->count);
        for (int32_t c = 0; c <= last; c++)
            samples[c] = c;
    }
    const pxf_cpu_node *input = packed.node;
    pxf_cpu_node *node = pxf_build_node(build, &warp_type, &packed, 1, NULL);
    node->width = stage->width;
    node->height = stage->height;
    node->window = PXF_WHOLE_TILE;
    pxf_sampler *sampler =
        pxf_build_sampling(build, node, warp, input, samples, signals, precision);
    if (pxf_source_outgrows_cache(input))
        aim_prefetch(sampler, stage);
}

/* Whether a small tile of the result comes from a small part of the source. */
static bool is_local(const pxf_warp *warp)
{
    const double(*m)[3] = warp->matrix;
    if (warp->extends && warp->edge == PXF_EDGE_WRAP)
        return false;
    return !warp->projective && fabs(m[0][0]) + fabs(m[0][1]) <= MAX_LOCAL_SHRINK &&
           fabs(m[1][0]) + fabs(m[1][1]) <= MAX_LOCAL_SHRINK;
}

static pxf_stage_numerics warp_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    if (stage->primitive.warp.method == PXF_WARP_NEAREST)
        return (pxf_stage_numerics){
            .input_format = PXF_INPUT_WITH_FILL, .selects = true, .is_exact = true};
    return (pxf_stage_numerics){.input_format = PXF_INPUT_NARROW, .approximates = true};
}

static pxf_stage_access warp_access(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    return (pxf_stage_access){
        .gathers = true, .warps = true, .scatters = !is_local(&stage->primitive.warp)};
}

const pxf_cpu_primitive pxf_cpu_warp = {lower_warp, warp_numerics, warp_access};
