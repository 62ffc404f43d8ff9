/* Flips, crops, pads and quarter turns. */

#include "cpu/network/source.h"
#include "cpu/primitives/primitives.h"

#include <assert.h>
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

/* Beyond so many pixels, a run of one pixel is made by doubling what is there. */
enum { SHORT_RUN = 32 };

static inline __attribute__((always_inline)) void
repeat_short(size_t bytes, uint8_t *out, ptrdiff_t stride, pxf_row_strip pixels, int32_t count)
{
    for (int32_t y = 0; y < pixels.count; y++) {
        uint8_t pixel[PXF_MAX_CHANNELS * sizeof(float)], *row = out + y * stride;
        const size_t together = 16 % bytes ? 1 : 16 / bytes;
        for (size_t i = 0; i < together; i++)
            memcpy(pixel + i * bytes, pixels.data + y * pixels.stride, bytes);
        size_t x = 0;
        for (; x + together <= (size_t)count; x += together)
            memcpy(row + x * bytes, pixel, together * bytes);
        for (; x < (size_t)count; x++)
            memcpy(row + x * bytes, pixel, bytes);
    }
}

/* Fills `count` pixels of each row with the one pixel that the strip has for it. */
static void repeat(size_t bytes, uint8_t *out, ptrdiff_t stride, pxf_row_strip pixels,
                   int32_t count)
{
    static const size_t sizes[] = {1, 2, 3, 4, 6, 8, 12, 16};
#pragma GCC unroll 8
    for (size_t i = 0; i < PXF_COUNT(sizes); i++)
        if (bytes == sizes[i])
            repeat_short(sizes[i], out, stride, pixels, PXF_MIN(count, SHORT_RUN));
    for (int32_t y = 0; count > SHORT_RUN && y < pixels.count; y++)
        for (int32_t done = SHORT_RUN; done < count; done *= 2)
            memcpy(out + y * stride + done * bytes, out + y * stride,
                   PXF_MIN(done, count - done) * bytes);
}

/* Fills a part of the request's rows, given from their corner. */
static void fill(const pxf_cpu_node *node, const pxf_flow *flow, const pxf_row_request *request,
                 pxf_rect part)
{
    const size_t pixel = pxf_node_pixel_bytes(node);
    for (int32_t plane = 0; !pxf_rect_empty(part) && plane < node->planes; plane++) {
        uint8_t *out = pxf_request_row(request, plane, part.y) + part.x * pixel;
        const pxf_row_strip colour = {((const shifter *)node->params)->fill + plane * pixel, 0, 1};
        repeat(pixel, out, 0, colour, part.width);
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
    if (remap->padded && remap->step[0] > 0 && remap->step[1] > 0 && !pxf_rect_empty(moved) &&
        pxf_flow_write_through(flow, node, (pxf_rect){x.first, y.first, x.count, y.count}, moved.x,
                               moved.y))
        return;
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

/* --- Borders that repeat the image --- */

static pxf_rect extend_needs(const pxf_cpu_node *node, pxf_rect rect)
{
    const pxf_remap *remap = &((const shifter *)node->params)->remap;
    const pxf_cpu_node *input = node->inputs->node;
    int64_t x[] = {rect.x + remap->offset[0], rect.x + remap->offset[0] + rect.width},
            y[] = {rect.y + remap->offset[1], rect.y + remap->offset[1] + rect.height};
    pxf_edge_span(remap->edge, input->width, x);
    pxf_edge_span(remap->edge, input->height, y);
    return (pxf_rect){(int32_t)x[0], (int32_t)y[0], (int32_t)(x[1] - x[0]), (int32_t)(y[1] - y[0])};
}

/* The source of a run of results: `count` pixels from `first` on, `step` apart. */
typedef struct source_run {
    int32_t first, count, step;
} source_run;

/* The longest run from `index`, which may lie outside, of at most `most` pixels. */
static source_run run_from(pxf_edge edge, int32_t index, int32_t most, int32_t length)
{
    const int32_t first = pxf_edge_index(edge, index, length);
    source_run run = {first, length - first, 1};
    if (length == 1 || (edge == PXF_EDGE_CLAMP && index != first))
        run = (source_run){first, index < 0 && length > 1 ? -index : most, 0};
    else if (edge == PXF_EDGE_MIRROR && pxf_edge_index(edge, index + 1, length) < first)
        run = (source_run){first, first, -1};
    run.count = PXF_MIN(run.count, most);
    return run;
}

static void copy_bytes(void *out, const void *in, size_t bytes)
{
    memcpy(out, in, bytes);
}

/* Makes the columns from `first` up to `end` of a strip's rows. The strip begins at the source's
 * column `left`. */
static void extend_rows(const pxf_cpu_node *node, const pxf_flow *flow, int32_t first, int32_t end,
                        uint8_t *out, ptrdiff_t stride, pxf_row_strip in, int32_t left)
{
    const pxf_remap *remap = &((const shifter *)node->params)->remap;
    const ptrdiff_t pixel = pxf_node_pixel_bytes(node);
    enum { LONG_BYTES = 2048 }; /* from here on, a call for each row pays */
    void (*copy)(void *, const void *, size_t) =
        flow->rings[node->index].request.streams ? flow->rows->stream : copy_bytes;
    while (first < end) {
        const source_run run =
            run_from(remap->edge, first + remap->offset[0], end - first, node->inputs->node->width);
        const uint8_t *from = in.data + (run.first - left) * pixel;
        if (run.step > 0 && run.count * pixel >= LONG_BYTES)
            for (int32_t i = 0; i < in.count; i++)
                copy(out + i * stride, from + i * in.stride, run.count * pixel);
        else if (run.step > 0)
            flow->rows->copy_rows(out, stride, from, in.stride, run.count * pixel, in.count);
        else if (run.step < 0)
            flow->rows->reverse(out, stride, from - (run.count - 1) * pixel, in.stride,
                                (int32_t)pixel, run.count, in.count);
        else
            repeat(pixel, out, stride, (pxf_row_strip){from, in.stride, in.count}, run.count);
        first += run.count;
        out += run.count * pixel;
    }
}

/* So many rows are still in the cache when their borders are made. */
static int32_t cached_rows(const pxf_cpu_node *node, pxf_rect rect)
{
    return (int32_t)((64 << 10) / (rect.width * pxf_node_pixel_bytes(node))) + 1;
}

static void make_extended(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const pxf_remap *remap = &((const shifter *)node->params)->remap;
    const pxf_rect rect = request->rect;
    const ptrdiff_t pixel = pxf_node_pixel_bytes(node);
    const int32_t left = extend_needs(node, rect).x, end = rect.x + rect.width;
    const int32_t inner = PXF_MIN(PXF_MAX(-remap->offset[0], rect.x), end);
    for (int32_t done = 0; done < rect.height;) {
        const source_run run = run_from(remap->edge, rect.y + remap->offset[1] + done,
                                        PXF_MIN(rect.height - done, cached_rows(node, rect)),
                                        node->inputs->node->height);
        const int32_t top = run.step < 0 ? run.first - run.count + 1 : run.first;
        const ptrdiff_t stride = run.step < 0 ? -request->stride : request->stride;
        for (int32_t k = 0; k < node->planes; k++) {
            const int32_t plane = node->sequence[k];
            uint8_t *out = pxf_request_row(request, plane, done + (run.step < 0) * (run.count - 1));
            for (int32_t row = 0; row < run.count;) {
                pxf_row_strip in = pxf_flow_strip(flow, &node->inputs[plane], left, top + row,
                                                  run.step ? run.count - row : 1);
                if (!run.step)
                    in = (pxf_row_strip){in.data, 0, run.count};
                /* The left border comes last, when the copy has brought its lines in. */
                uint8_t *to = out + row * stride;
                extend_rows(node, flow, inner, end, to + (inner - rect.x) * pixel, stride, in,
                            left);
                extend_rows(node, flow, rect.x, inner, to, stride, in, left);
                row += in.count;
            }
        }
        done += run.count;
    }
}

/* --- Turns --- */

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
static const pxf_node_ops extend_type = {
    .make = make_extended, .needs = extend_needs, .has_any_height = true, .exact_width = 1};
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
    const pxf_node_ops *type = remap->transpose ? &turn_type
                               : remap->extends ? &extend_type
                                                : &shift_type;
    pxf_cpu_node *node = pxf_build_node(build, type, is_packed ? &packed : signals->channel,
                                        is_packed ? 1 : signals->count, self);
    node->width = width;
    node->height = height;
    if (remap->padded && !remap->extends && node->inputs->node->type->interleaves_rows)
        node->batch = PXF_MAX(node->batch, node->inputs->node->batch);
    if (remap->transpose) {
        node->window = PXF_WHOLE_TILE;
        node->batch = TURN_ROWS;
        node->cost = 8;
    }
    for (int32_t c = 0; remap->padded && !remap->extends && c < signals->count; c++) {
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
    assert(!remap.extends || (!remap.transpose && remap.step[0] > 0 && remap.step[1] > 0));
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
    const bool fills = stage->primitive.remap.padded && !stage->primitive.remap.extends;
    return (pxf_stage_numerics){.input_format = fills ? PXF_INPUT_WITH_FILL : PXF_INPUT_NARROW,
                                .selects = true,
                                .is_exact = true};
}

static pxf_stage_access remap_access(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    const pxf_remap *remap = &stage->primitive.remap;
    const bool mirrors = remap->extends && remap->edge == PXF_EDGE_MIRROR;
    return (pxf_stage_access){.gathers = remap->transpose,
                              .reverses_rows = remap->step[1] < 0 || mirrors,
                              .wraps = remap->extends && remap->edge == PXF_EDGE_WRAP};
}

const pxf_cpu_primitive pxf_cpu_remap = {lower_remap, remap_numerics, remap_access};
