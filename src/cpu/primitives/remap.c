/* Flips, crops, pads and quarter turns. */
#include "cpu/primitives/primitives.h"

#include <math.h>
#include <string.h>

typedef struct shifter {
    pxf_remap remap;
    uint8_t fill[PXF_MAX_CHANNELS * sizeof(float)]; /* a pixel for each plane */
} shifter;

/* The source of a run of pixels along an axis. */
static void trace(const pxf_remap *remap, int32_t axis, int32_t start, int32_t length,
                  int32_t *source)
{
    *source = remap->offset[axis] + (remap->step[axis] > 0 ? start : 1 - start - length);
}

static pxf_rect remap_needs(const pxf_cpu_node *node, pxf_rect rect)
{
    const pxf_remap *remap = &((const shifter *)node->params)->remap;
    if (remap->transpose)
        rect = (pxf_rect){rect.y, rect.x, rect.height, rect.width};
    trace(remap, 0, rect.x, rect.width, &rect.x);
    trace(remap, 1, rect.y, rect.height, &rect.y);
    const pxf_cpu_node *input = node->inputs->node;
    return pxf_rect_intersect(rect, (pxf_rect){0, 0, input->width, input->height});
}

static void repeat(uint8_t *out, const uint8_t *sample, size_t sample_bytes, size_t bytes)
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
    pxf_rect source = remap_needs(node, request->rect);
    int32_t before = 0, width = pxf_rect_empty(source) ? 0 : source.width;
    if (width) {
        pxf_flow_inputs(flow, node, source.x, source.y, 1, request->taps);
        before = (remap->step[0] > 0 ? source.x - remap->offset[0]
                                     : remap->offset[0] - (source.x + width - 1)) -
                 request->rect.x;
    }
    for (int32_t plane = 0; plane < node->planes; plane++) {
        uint8_t *out = request->out[plane];
        repeat(out, self->fill + plane * pixel, pixel, before * pixel);
        if (width && remap->step[0] > 0)
            memcpy(out + before * pixel, request->taps[plane], width * pixel);
        else if (width)
            flow->rows->reverse(out + before * pixel, request->taps[plane], (int32_t)pixel, width);
        repeat(out + (before + width) * pixel, self->fill + plane * pixel, pixel,
               (request->rect.width - before - width) * pixel);
    }
}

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

static const pxf_node_ops shift_type = {.make = make_shift, .needs = remap_needs};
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

static void add_remap(pxf_build *build, const pxf_remap *remap, pxf_signals *signals, int32_t width,
                      int32_t height)
{
    shifter *self = pxf_build_alloc(build, 1, sizeof *self);
    self->remap = *remap;
    /* Pixels that were split apart move faster as they were. */
    pxf_signal packed;
    int32_t samples[PXF_MAX_CHANNELS];
    const bool is_packed = pxf_signals_packed(signals, &packed, samples);
    pxf_cpu_node *node = pxf_build_node(build, remap->transpose ? &turn_type : &shift_type,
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
