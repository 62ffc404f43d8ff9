/* Flips, crops, pads and quarter turns. */

#include "cpu/network/source.h"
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
    memcpy(out, sample, sample_bytes);
    for (size_t done = sample_bytes; done < bytes; done *= 2)
        memcpy(out + done, out, PXF_MIN(done, bytes - done));
}

/* Fills a part of the request's rows, given from their corner. */
static void fill(const pxf_cpu_node *node, const pxf_flow *flow, const pxf_row_request *request,
                 pxf_rect part)
{
    const size_t pixel = pxf_node_pixel_bytes(node);
    for (int32_t plane = 0; !pxf_rect_empty(part) && plane < node->planes; plane++) {
        uint8_t *out = pxf_request_row(request, plane, part.y) + part.x * pixel;
        repeat(out, ((const shifter *)node->params)->fill + plane * pixel, pixel,
               part.width * pixel);
        if (part.height > 1)
            flow->rows->copy_rows(out + request->stride, request->stride, out, 0,
                                  part.width * pixel, part.height - 1);
    }
}

/* Where the first result of a span of the source lies, in a run that begins at `start`. */
static int32_t place_of(const pxf_remap *remap, int32_t axis, source_span span, int32_t start)
{
    return (remap->step[axis] > 0 ? span.first - remap->offset[axis]
                                  : remap->offset[axis] - (span.first + span.count - 1)) -
           start;
}

static void make_shift(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const pxf_remap *remap = &((const shifter *)node->params)->remap;
    const pxf_rect rect = request->rect;
    const int32_t pixel = (int32_t)pxf_node_pixel_bytes(node);
    const source_span x = trace(node, 0, rect.x, rect.width),
                      y = trace(node, 1, rect.y, rect.height);
    pxf_rect moved = {0};
    if (x.count && y.count)
        moved = (pxf_rect){place_of(remap, 0, x, rect.x), place_of(remap, 1, y, rect.y), x.count,
                           y.count};
    if (remap->padded) {
        const int32_t right = moved.x + moved.width, bottom = moved.y + moved.height;
        fill(node, flow, request, (pxf_rect){0, 0, rect.width, moved.y});
        fill(node, flow, request, (pxf_rect){0, moved.y, moved.x, moved.height});
        fill(node, flow, request, (pxf_rect){right, moved.y, rect.width - right, moved.height});
        fill(node, flow, request, (pxf_rect){0, bottom, rect.width, rect.height - bottom});
    }
    const ptrdiff_t stride = request->stride * remap->step[1];
    for (int32_t k = 0; k < node->planes; k++) {
        const int32_t plane = node->sequence[k];
        for (int32_t done = 0; done < moved.height;) {
            const pxf_row_strip in =
                pxf_flow_strip(flow, &node->inputs[plane], x.first, y.first + done, y.count - done);
            uint8_t *out =
                pxf_request_row(request, plane,
                                moved.y + (remap->step[1] > 0 ? done : y.count - 1 - done)) +
                moved.x * (ptrdiff_t)pixel;
            /* A processor does not foresee that rows are read from the bottom up. */
            const void *above =
                remap->step[1] < 0
                    ? pxf_source_ahead(flow, node->inputs[plane].node, x.first, y.first - 1)
                    : NULL;
            if (remap->step[0] > 0 && request->streams)
                for (int32_t i = 0; i < in.count; i++)
                    flow->rows->stream(out + i * stride, in.data + i * in.stride,
                                       (size_t)x.count * pixel);
            else if (remap->step[0] > 0 && in.count == 1 && above)
                flow->rows->copy(out, in.data, above, (size_t)x.count * pixel);
            else if (remap->step[0] > 0)
                flow->rows->copy_rows(out, stride, in.data, in.stride, (size_t)x.count * pixel,
                                      in.count);
            else
                flow->rows->reverse(out, stride, in.data, in.stride, pixel, x.count, in.count);
            done += in.count;
        }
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
        const int32_t y = remap->step[1] * rect.x + remap->offset[1];
        flow->rows->transpose(
            pxf_request_row(request, plane, remap->step[0] > 0 ? 0 : rect.height - 1),
            request->stride * remap->step[0], pxf_surface_pixel(surface, pixel, source.x, y),
            surface->stride * remap->step[1], (int32_t)pixel, rect.width, rect.height);
    }
}

static const pxf_node_ops shift_type = {
    .make = make_shift, .needs = remap_needs, .has_any_height = true, .exact_width = 1};
static const pxf_node_ops turn_type = {.make = make_turn, .needs = remap_needs, .exact_width = 1};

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
        pxf_encode_sample(node->coding, remap->fill[c],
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
    const bool moves = remap.offset[0] || remap.offset[1] || stage->width != stage->input_width ||
                       stage->height != stage->input_height;
    if (is_crop(&remap) && (!moves || crop_memory(build, stage, signals)))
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
