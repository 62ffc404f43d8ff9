/* Warps: what they need of their source, and which sampler suits them. */
#include "cpu/primitives/primitives.h"

#include <math.h>

enum {
    ROWS_AHEAD = 8,       /* the source of the row this far below is prefetched */
    MAX_LOCAL_SHRINK = 3, /* source pixels for each pixel of a tile, along an axis */
};

/* A node of `bytes_type` uses `bytes`, and any other the sampler. */
typedef struct warper {
    pxf_sampler sampler;
    pxf_byte_warp bytes;
} warper;

/* The box around the corners' sources, or everything if the horizon crosses the rectangle. */
static pxf_rect warp_needs(const pxf_cpu_node *node, pxf_rect rect)
{
    const double(*m)[3] = ((const warper *)node->params)->sampler.warp->matrix;
    const pxf_rect whole = {0, 0, node->inputs->node->width, node->inputs->node->height};
    double low[] = {whole.width, whole.height}, high[] = {-1, -1};
    for (int32_t corner = 0; corner < 4; corner++) {
        double x = rect.x + (corner & 1) * (rect.width - 1.0);
        double y = rect.y + (corner >> 1) * (rect.height - 1.0);
        double w = m[2][0] * x + m[2][1] * y + m[2][2];
        for (int32_t axis = 0; axis < 2; axis++) {
            double place = (m[axis][0] * x + m[axis][1] * y + m[axis][2]) / w;
            if (!(w > 0) || !isfinite(place))
                return whole;
            low[axis] = fmin(low[axis], fmax(place - 1, 0));
            high[axis] = fmax(high[axis], fmin(place + 2, PXF_MAX_SIDE));
        }
    }
    int32_t x = (int32_t)low[0], y = (int32_t)low[1];
    return pxf_rect_intersect(whole,
                              (pxf_rect){x, y, (int32_t)high[0] + 1 - x, (int32_t)high[1] + 1 - y});
}

static size_t warp_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    (void)node;
    (void)rect;
    return sizeof(warper);
}

static void make_warp(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    pxf_sampler *sampler = (pxf_sampler *)request->scratch;
    if (flow->rings[node->index].state == PXF_NO_ROW) {
        *sampler = ((const warper *)node->params)->sampler;
        pxf_flow_surfaces(flow, node, &sampler->surface);
    }
    for (int32_t i = 0; i < request->rect.height; i++) {
        void *out[4];
        for (int32_t p = 0; p < node->planes; p++)
            out[p] = pxf_request_row(request, p, i);
        flow->rows->warp(out, sampler, request->rect.x, request->rect.y + i, request->rect.width);
    }
}

static void make_bytes(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    pxf_byte_warp *warp = (pxf_byte_warp *)request->scratch;
    if (flow->rings[node->index].state == PXF_NO_ROW) {
        *warp = ((const warper *)node->params)->bytes;
        pxf_flow_surfaces(flow, node, &warp->surface);
    }
    for (int32_t i = 0; i < request->rect.height; i++)
        flow->rows->warp_bytes(pxf_request_row(request, 0, i), warp, request->rect.x,
                               request->rect.y + i, request->rect.width);
}

static const pxf_node_ops warp_type = {
    .make = make_warp, .needs = warp_needs, .scratch = warp_scratch};
static const pxf_node_ops bytes_type = {
    .make = make_bytes, .needs = warp_needs, .scratch = warp_scratch};

/* Whether positions can be stepped along a row in 32.32 fixed point. A step is off by up to 2^-33,
 * which adds up, and no position may overflow. */
static bool can_step(const pxf_stage *stage, bool is_coarse)
{
    const pxf_warp *warp = &stage->primitive.warp;
    bool fits = !warp->projective && stage->width <= (is_coarse ? 1 << 20 : 1 << 13);
    for (int32_t axis = 0; axis < 2; axis++) {
        const double *row = warp->matrix[axis];
        fits &= fabs(row[0]) * (stage->width + 2 * PXF_MAX_LANES) + fabs(row[1]) * stage->height +
                    fabs(row[2]) <
                0x1p29;
    }
    return fits;
}

static pxf_cpu_node *add_node(pxf_build *build, const pxf_stage *stage, const pxf_node_ops *type,
                              const pxf_signal *input, const warper *self)
{
    pxf_cpu_node *node = pxf_build_node(build, type, input, 1, self);
    node->width = stage->width;
    node->height = stage->height;
    node->window = PXF_WHOLE_TILE;
    return node;
}

static const pxf_coding word_coding = {PXF_ELEMENT_I16, 1.0 / (UINT8_MAX << PXF_BYTE_WARP_BITS)};

/* False unless the pixels are bytes, the fill is made of codes, and the result may be a little off.
 */
static bool plan_bytes(warper *self, pxf_precision precision)
{
    const pxf_sampler *sampler = &self->sampler;
    const bool words = !precision.codes;
    const double error = PXF_BYTE_WARP_ERROR / UINT8_MAX + (words ? word_coding.unit / 2 : 0);
    bool fits = sampler->steps && sampler->element == PXF_ELEMENT_U8 && sampler->step != 2 &&
                precision.codes <= UINT8_MAX && precision.error_budget >= error;
    self->bytes = (pxf_byte_warp){.warp = sampler->warp,
                                  .step = sampler->step,
                                  .ahead = {sampler->ahead[0], sampler->ahead[1]},
                                  .words = words};
    for (int32_t c = 0; fits && c < sampler->channels; c++) {
        double code = sampler->warp->fill[c] * (double)UINT8_MAX;
        self->bytes.fill[sampler->sample[c]] = (uint8_t)lround(fmin(fmax(code, 0), UINT8_MAX));
    }
    for (int32_t c = 0; fits && c < sampler->channels; c++)
        fits = fabs(sampler->warp->fill[c] * (double)UINT8_MAX -
                    self->bytes.fill[sampler->sample[c]]) < 1e-4;
    return fits;
}

static void lower_warp(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                       pxf_precision precision)
{
    warper *self = pxf_build_alloc(build, 1, sizeof *self);
    pxf_sampler *sampler = &self->sampler;
    const pxf_signal span = pxf_signals_span(signals);
    pxf_signal packed;
    if (!pxf_signals_packed(signals, &packed, sampler->sample))
        packed = pxf_build_join(build, signals->channel, signals->count);
    double low = span.low, high = span.high;
    for (int32_t c = 0; c < signals->count; c++) {
        low = fmin(low, stage->primitive.warp.fill[c]);
        high = fmax(high, stage->primitive.warp.fill[c]);
    }
    const pxf_coding coding = pxf_coding_within(precision, low, high);
    const pxf_cpu_node *input = packed.node;
    sampler->warp = &stage->primitive.warp;
    sampler->channels = signals->count;
    sampler->step = input->step;
    sampler->element = input->coding.element;
    sampler->unit = (float)input->coding.unit;
    sampler->packing = pxf_coding_packing(coding);
    for (int32_t axis = 0; !sampler->warp->projective && axis < 2; axis++)
        sampler->ahead[axis] =
            (int32_t)fmin(fmax(sampler->warp->matrix[axis][1] * ROWS_AHEAD, -1024), 1024);
    sampler->steps = can_step(stage, precision.codes == UINT8_MAX);

    if (plan_bytes(self, precision)) {
        pxf_cpu_node *node = add_node(build, stage, &bytes_type, &packed, self);
        node->cost = 8;
        node->coding = self->bytes.words ? word_coding : node->coding;
        pxf_signals_unpack(build, signals, node, sampler->sample);
        pxf_signals_bound(signals, 0, 1);
        return;
    }
    pxf_cpu_node *node = add_node(build, stage, &warp_type, &packed, self);
    node->coding = coding;
    node->planes = signals->count;
    node->step = 1;
    node->cost = 15;
    pxf_signals_from(signals, node);
    pxf_signals_bound(signals, low - coding.unit, high + coding.unit);
}

/* Whether a small tile of the result comes from a small part of the source. */
static bool is_local(const pxf_warp *warp)
{
    const double(*m)[3] = warp->matrix;
    return !warp->projective && fabs(m[0][0]) + fabs(m[0][1]) <= MAX_LOCAL_SHRINK &&
           fabs(m[1][0]) + fabs(m[1][1]) <= MAX_LOCAL_SHRINK;
}

static pxf_stage_numerics warp_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    (void)stage;
    return (pxf_stage_numerics){.input_format = PXF_INPUT_NARROW, .approximates = true};
}

static pxf_stage_access warp_access(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    return (pxf_stage_access){
        .gathers = true, .warps = true, .scatters = !is_local(&stage->primitive.warp)};
}

const pxf_cpu_primitive pxf_cpu_warp = {lower_warp, warp_numerics, warp_access};
