#include "cpu/primitives/decimate.h"

#include <stdlib.h>
#include <string.h>

/* For each axis, the first source pixel of each result. */
typedef struct decimator {
    const int32_t *first[2];
} decimator;

static pxf_rect decimation_needs(const pxf_cpu_node *node, pxf_rect rect)
{
    const decimator *self = node->params;
    const int32_t x[] = {self->first[0][rect.x], self->first[0][rect.x + rect.width - 1]};
    const int32_t y[] = {self->first[1][rect.y], self->first[1][rect.y + rect.height - 1]};
    return (pxf_rect){PXF_MIN(x[0], x[1]), PXF_MIN(y[0], y[1]), abs(x[1] - x[0]) + node->window,
                      abs(y[1] - y[0]) + node->window};
}

/* One more pick takes what the last spills. */
static size_t picks_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    (void)node;
    return ((size_t)rect.width + 1) * sizeof(pxf_pick);
}

/* Each pick takes as many pixels as fit one piece on both sides. Returns their number. */
static int32_t list_picks(pxf_pick *picks, const int32_t *first, int32_t width, int32_t pixel,
                          int32_t left)
{
    const int32_t most = PXF_PIECE_BYTES / pixel;
    pxf_pick *pick = picks;
    for (int32_t x = 0, end; x < width; x = end, pick++) {
        for (end = x + 1; end < PXF_MIN(x + most, width) && abs(first[end] - first[x]) < most;)
            end++;
        const int32_t from = PXF_MIN(first[x], first[end - 1]);
        for (int32_t i = x; i < end; i++) {
            const uint64_t low =
                (uint64_t)(first[i] - from) * pixel * 0x0101010101010101U + 0x0706050403020100U;
            const uint64_t index[] = {low, low + 0x0808080808080808U};
            memcpy((uint8_t *)pick + (i - x) * pixel, index, sizeof index);
        }
        pick->from = (from - left) * pixel;
        pick->to = x * pixel;
    }
    return (int32_t)(pick - picks);
}

static void make_picked(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const decimator *self = node->params;
    const int32_t left = decimation_needs(node, request->rect).x;
    pxf_pick *picks = (pxf_pick *)request->scratch;
    int32_t *count = &flow->rings[node->index].state;
    if (*count == PXF_NO_ROW)
        *count = list_picks(picks, self->first[0] + request->rect.x, request->rect.width,
                            (int32_t)pxf_node_pixel_bytes(node), left);
    for (int32_t i = 0; i < request->rect.height; i++) {
        pxf_flow_inputs(flow, node, left, self->first[1][request->rect.y + i], 1, request->taps);
        for (int32_t plane = 0; plane < node->planes; plane++)
            flow->rows->pick(pxf_request_row(request, plane, i), request->taps[plane], picks,
                             *count);
    }
}

static void make_halved(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const pxf_rect source = decimation_needs(node, request->rect);
    const int32_t *first = ((const decimator *)node->params)->first[1] + request->rect.y;
    pxf_flow_inputs(flow, node, source.x, source.y, source.height, request->taps);
    for (int32_t plane = 0; plane < node->planes; plane++)
        for (int32_t i = 0; i < request->rect.height; i++)
            flow->rows->halve[node->coding.element](pxf_request_row(request, plane, i),
                                                    request->taps + plane * source.height +
                                                        first[i] - source.y,
                                                    node->step, request->rect.width);
}

static const pxf_node_ops picked_type = {
    .make = make_picked, .needs = decimation_needs, .scratch = picks_scratch};
static const pxf_node_ops halved_type = {.make = make_halved, .needs = decimation_needs};

/* The mean is rounded to the coding of its samples, so that must be the one that is asked for. */
static bool halves(const pxf_resample_axis *axis, pxf_coding coding, pxf_precision precision)
{
    bool is_half = axis[0].step > 0 && pxf_coding_equal(coding, pxf_coding_for(precision.codes));
    for (int32_t i = 0; i < 2; i++)
        is_half &= axis[i].method == PXF_RESAMPLE_AREA && axis[i].taps == 2 &&
                   axis[i].extent == 2 * (int64_t)axis[i].to * PXF_PIXEL_PARTS;
    return is_half;
}

bool pxf_lower_decimation(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                          pxf_precision precision)
{
    const pxf_resample_axis *axis = stage->primitive.resample.axis;
    const bool picks = pxf_resample_picks(&stage->primitive.resample);
    if (!picks && !halves(axis, signals->channel->node->coding, precision))
        return false;
    decimator *self = pxf_build_alloc(build, 1, sizeof *self);
    const int32_t size[] = {stage->width, stage->height};
    for (int32_t i = 0; i < 2; i++) {
        int32_t *first = pxf_build_alloc(build, size[i], sizeof *first);
        for (int32_t k = 0; !axis[i].taps && k < size[i]; k++)
            first[k] = k;
        if (axis[i].taps)
            build->rows->resample_weights(NULL, first, &axis[i], size[i]);
        self->first[i] = first;
    }
    pxf_signal packed;
    int32_t samples[PXF_MAX_CHANNELS];
    const bool is_packed = pxf_signals_packed(signals, &packed, samples);
    pxf_cpu_node *node = pxf_build_node(build, picks ? &picked_type : &halved_type,
                                        is_packed ? &packed : signals->channel,
                                        is_packed ? 1 : signals->count, self);
    node->width = stage->width;
    node->height = stage->height;
    node->window = picks ? 1 : 2;
    node->rate = node->window;
    node->cost = (float)(node->window * node->window);
    if (is_packed)
        pxf_signals_unpack(build, signals, node, samples);
    else
        pxf_signals_from(signals, node);
    return true;
}
