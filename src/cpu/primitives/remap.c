/* Flips, crops, pads and quarter turns. */
#include "cpu/network/joined.h"
#include "cpu/primitives/primitives.h"

#include <math.h>
#include <string.h>

typedef struct shifter {
    pxf_remap remap;
    uint8_t fill[PXF_MAX_CHANNELS * sizeof(float)]; /* a pixel for each plane */
} shifter;

/* The part of the input that a run of results comes from, along one axis of the input. */
typedef struct source_span {
    int32_t first, count;
} source_span;

static inline source_span trace(const pxf_cpu_node *node, int32_t axis, int32_t start,
                                int32_t length)
{
    const pxf_remap *remap = &((const shifter *)node->params)->remap;
    const pxf_cpu_node *input = node->inputs->node;
    const int32_t from = remap->offset[axis] + (remap->step[axis] > 0 ? start : 1 - start - length);
    const int32_t first = PXF_MAX(from, 0);
    const int32_t end = PXF_MIN(from + length, axis ? input->height : input->width);
    return (source_span){first, PXF_MAX(end - first, 0)};
}

static pxf_rect remap_needs(const pxf_cpu_node *node, pxf_rect rect)
{
    if (((const shifter *)node->params)->remap.transpose)
        rect = (pxf_rect){rect.y, rect.x, rect.height, rect.width};
    const source_span x = trace(node, 0, rect.x, rect.width),
                      y = trace(node, 1, rect.y, rect.height);
    return (pxf_rect){x.first, y.first, x.count, y.count};
}

static inline void repeat(uint8_t *out, const uint8_t *sample, size_t sample_bytes, size_t bytes)
{
    if (bytes)
        memcpy(out, sample, sample_bytes);
    for (size_t done = sample_bytes; done < bytes; done *= 2)
        memcpy(out + done, out, PXF_MIN(done, bytes - done));
}

static void make_shift(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const shifter *self = node->params;
    const pxf_remap *remap = &self->remap;
    const size_t pixel = pxf_node_pixel_bytes(node);
    const source_span x = trace(node, 0, request->rect.x, request->rect.width);
    const source_span y = trace(node, 1, request->rect.y, 1);
    /* The row is `before` pixels of fill, `width` of the input, and fill again. */
    int32_t before = 0, width = y.count ? x.count : 0;
    if (width) {
        pxf_flow_inputs(flow, node, x.first, y.first, 1, request->taps);
        before = (remap->step[0] > 0 ? x.first - remap->offset[0]
                                     : remap->offset[0] - (x.first + width - 1)) -
                 request->rect.x;
    }
    for (int32_t plane = 0; plane < node->planes; plane++) {
        uint8_t *out = request->out[plane];
        repeat(out, self->fill + plane * pixel, pixel, before * pixel);
        if (width && remap->step[0] > 0)
            memcpy(out + before * pixel, request->taps[plane], width * pixel);
        else if (width)
            flow->rows->reverse(out + before * pixel, 0, request->taps[plane], 0, (int32_t)pixel,
                                width, 1);
        repeat(out + (before + width) * pixel, self->fill + plane * pixel, pixel,
               (request->rect.width - before - width) * pixel);
    }
}

/* All nodes have one size when rows are joined, so a shift without a fill is a flip. */
static void flip_joined(const pxf_cpu_node *node, pxf_flow *flow)
{
    const int32_t *step = ((const shifter *)node->params)->remap.step;
    const pxf_ring *ring = &flow->rings[node->index];
    for (int32_t plane = 0; plane < node->planes; plane++) {
        const pxf_signal *input = &node->inputs[plane];
        const uint8_t *in = pxf_joined_row(&flow->rings[input->node->index], input->plane,
                                           step[1] > 0 ? 0 : node->height - 1);
        uint8_t *out = pxf_joined_row(ring, plane, 0);
        const ptrdiff_t stride = ring->row_stride;
        if (step[0] > 0)
            flow->rows->copy_rows(out, stride, in, step[1] * stride, node->width * ring->pixel,
                                  node->height);
        else
            flow->rows->reverse(out, stride, in, step[1] * stride, (int32_t)ring->pixel,
                                node->width, node->height);
    }
}

/* Rows that a turn makes together, so that it uses whole cache lines of its source. */
enum { TURN_ROWS = 64 };

static void make_turn(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const pxf_remap *remap = &((const shifter *)node->params)->remap;
    const pxf_rect rect = request->rect, source = remap_needs(node, rect);
    const ptrdiff_t pixel = pxf_node_pixel_bytes(node);
    pxf_surface surfaces[PXF_MAX_CHANNELS];
    pxf_flow_surfaces(flow, node, surfaces);
    for (int32_t plane = 0; plane < node->planes; plane++) {
        const pxf_surface *surface = &surfaces[plane];
        void *out[TURN_ROWS];
        for (int32_t i = 0; i < rect.height; i++)
            out[i] = pxf_flow_out(flow, node, plane,
                                  rect.y + (remap->step[0] > 0 ? i : rect.height - 1 - i));
        int32_t y = remap->step[1] * rect.x + remap->offset[1];
        const uint8_t *corner = surface->data + (y - surface->rect.y) * surface->stride +
                                (source.x - surface->rect.x) * pixel;
        const ptrdiff_t stride = surface->stride * remap->step[1];
        for (int32_t x = 0; pxf_node_is_source(node->inputs[plane].node) && x < rect.width; x++)
            pxf_fetch_bytes(corner + x * stride, rect.height * pixel);
        flow->rows->transpose(out, corner, stride, (int32_t)pixel, rect.width, rect.height);
    }
}

static const pxf_node_ops pad_type = {.make = make_shift, .needs = remap_needs};
static const pxf_node_ops shift_type = {
    .make = make_shift, .needs = remap_needs, .make_joined = flip_joined};
static const pxf_node_ops turn_type = {.make = make_turn, .needs = remap_needs};

static void encode(pxf_coding coding, float value, uint8_t *sample)
{
    double code = isnan(value) ? 0 : round(value / coding.unit);
    if (coding.element == PXF_ELEMENT_F32) {
        memcpy(sample, &value, sizeof value);
        return;
    }
    bool is_signed = coding.element == PXF_ELEMENT_I16;
    code =
        fmin(fmax(code, is_signed ? INT16_MIN : 0), is_signed ? INT16_MAX : round(1 / coding.unit));
    uint16_t word = (uint16_t)(int32_t)code;
    if (coding.element == PXF_ELEMENT_U8)
        *sample = (uint8_t)word;
    else
        memcpy(sample, &word, sizeof word);
}

static bool is_crop(const pxf_remap *remap)
{
    return !remap->transpose && !remap->padded && remap->step[0] > 0 && remap->step[1] > 0;
}

static pxf_cpu_node *crop_source(pxf_build *build, const pxf_cpu_node *whole,
                                 const pxf_stage *stage)
{
    pxf_cpu_node *part = pxf_build_node(build, whole->type, NULL, 0, NULL);
    const int32_t index = part->index;
    *part = *whole;
    part->index = index;
    part->margin = 0;
    part->is_fetched = false;
    part->width = stage->width;
    part->height = stage->height;
    for (int32_t axis = 0; axis < 2; axis++)
        part->origin[axis] += stage->primitive.remap.offset[axis];
    return part;
}

/* A crop of memory is just a source that begins elsewhere. False if the signals are not memory. */
static bool crop_memory(pxf_build *build, const pxf_stage *stage, pxf_signals *signals)
{
    pxf_signal packed;
    int32_t samples[PXF_MAX_CHANNELS];
    if (pxf_signals_packed(signals, &packed, samples) && pxf_node_is_source(packed.node)) {
        pxf_signals_unpack(build, signals, crop_source(build, packed.node, stage), samples);
        return true;
    }
    for (int32_t c = 0; c < signals->count; c++)
        if (!pxf_node_is_source(signals->channel[c].node))
            return false;
    for (int32_t c = 0; c < signals->count; c++)
        signals->channel[c].node = crop_source(build, signals->channel[c].node, stage);
    return true;
}

static void add_remap(pxf_build *build, const pxf_remap *remap, pxf_signals *signals, int32_t width,
                      int32_t height)
{
    shifter *self = pxf_build_alloc(build, 1, sizeof *self);
    self->remap = *remap;
    /* Pixels that were split apart move faster as they were. */
    pxf_signal packed;
    int32_t samples[PXF_MAX_CHANNELS];
    const bool is_packed = pxf_signals_packed(signals, &packed, samples);
    pxf_cpu_node *node = pxf_build_node(build,
                                        remap->transpose ? &turn_type
                                        : remap->padded  ? &pad_type
                                                         : &shift_type,
                                        is_packed ? &packed : signals->channel,
                                        is_packed ? 1 : signals->count, self);
    node->width = width;
    node->height = height;
    if (remap->transpose) {
        node->window = PXF_WHOLE_TILE;
        node->batch = TURN_ROWS;
        node->cost = 8;
    }
    for (int32_t c = 0; remap->padded && c < signals->count; c++) {
        pxf_signal *signal = &signals->channel[c];
        encode(node->coding, remap->fill[c],
               self->fill + samples[c] * pxf_element_bytes(node->coding.element));
        signal->low = fmin(signal->low, remap->fill[c]);
        signal->high = fmax(signal->high, remap->fill[c]);
    }
    if (is_packed)
        pxf_signals_unpack(build, signals, node, samples);
    else
        pxf_signals_from(signals, node);
}

static void lower_remap(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                        pxf_precision precision)
{
    (void)precision;
    pxf_remap remap = stage->primitive.remap;
    if (is_crop(&remap) && crop_memory(build, stage, signals))
        return;
    /* A turn has no fill, so a padded one is a plain transposition and then a shift. */
    if (remap.transpose && remap.padded) {
        add_remap(build, &(pxf_remap){.transpose = true, .step = {1, 1}}, signals,
                  stage->input_height, stage->input_width);
        remap.transpose = false;
        for (int32_t axis = 0; axis < 2; axis++) {
            remap.step[axis] = stage->primitive.remap.step[!axis];
            remap.offset[axis] = stage->primitive.remap.offset[!axis];
        }
    }
    add_remap(build, &remap, signals, stage->width, stage->height);
}

static pxf_stage_numerics remap_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    return (pxf_stage_numerics){.input_format = stage->primitive.remap.padded ? PXF_INPUT_WITH_FILL
                                                                              : PXF_INPUT_NARROW,
                                .selects = true,
                                .is_exact = true};
}

static pxf_stage_access remap_access(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    const pxf_remap *remap = &stage->primitive.remap;
    return (pxf_stage_access){.gathers = remap->transpose, .reverses_rows = remap->step[1] < 0};
}

const pxf_cpu_primitive pxf_cpu_remap = {lower_remap, remap_numerics, remap_access};
