/* Marks: a band of rows is copied as it is, and then painted over with those that touch it. */
#include "cpu/primitives/primitives.h"

#include <string.h>

/* So many rows share the work of starting on a mark, and stay in the cache. */
enum { BAND_SHIFT = 4, BAND_ROWS = 1 << BAND_SHIFT };

typedef struct layer {
    pxf_paint paint;
    pxf_cells bands;
} layer;

/* Stages that follow each other share a node, and so are rounded once. */
typedef struct layered_marks {
    pxf_canvas canvas; /* but for the rows */
    const layer *layers;
    int32_t layer_count;
} layered_marks;

static size_t residue_bytes(const pxf_cpu_node *node, pxf_rect rect)
{
    return (size_t)BAND_ROWS * rect.width * node->step * node->planes;
}

static void clear_scratch(const pxf_cpu_node *node, pxf_flow *flow)
{
    const pxf_ring *ring = &flow->rings[node->index];
    memset(ring->request.scratch, 0, residue_bytes(node, ring->rect));
}

static void paint_band(const pxf_cpu_node *node, const pxf_flow *flow, pxf_canvas *canvas)
{
    const layered_marks *self = node->params;
    const pxf_rect rect = canvas->rect;
    for (int32_t y = 0; y < rect.height; y++)
        canvas->rounded[y] = (pxf_columns){INT32_MAX, 0};
    for (const layer *one = self->layers; one < self->layers + self->layer_count; one++) {
        const uint32_t *start = &one->bands.starts[rect.y >> one->bands.shift[1]];
        if (start[0] < start[1])
            flow->rows->paint(canvas, &one->paint, one->bands.entries + start[0],
                              start[1] - start[0]);
    }
    for (int32_t y = 0; y < rect.height; y++) {
        const pxf_columns run = canvas->rounded[y];
        for (int32_t plane = 0; run.first < run.end && plane < node->planes; plane++)
            memset(canvas->residues + plane * canvas->plane_residues +
                       ((ptrdiff_t)y * rect.width + run.first - rect.x) * node->step,
                   0, (size_t)(run.end - run.first) * node->step);
    }
}

static void make_painted(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const pxf_rect rect = request->rect;
    const bool is_there = pxf_flow_write_through(flow, node, rect, 0, 0);
    pxf_columns rounded[BAND_ROWS];
    pxf_canvas canvas = ((const layered_marks *)node->params)->canvas;
    canvas.stride = request->stride;
    canvas.residues = (int8_t *)request->scratch;
    canvas.plane_residues = (ptrdiff_t)BAND_ROWS * rect.width;
    canvas.rounded = rounded;
    for (int32_t y = rect.y; y < rect.y + rect.height; y += canvas.rect.height) {
        canvas.rect = (pxf_rect){rect.x, y, rect.width,
                                 PXF_MIN(BAND_ROWS - y % BAND_ROWS, rect.y + rect.height - y)};
        for (int32_t plane = 0; plane < node->planes; plane++)
            canvas.planes[plane] = pxf_request_row(request, plane, y - rect.y);
        if (!is_there)
            pxf_flow_copy_inputs(flow, node, canvas.rect, canvas.planes, canvas.stride);
        paint_band(node, flow, &canvas);
    }
}

static const pxf_node_ops paint_type = {.make = make_painted,
                                        .begin = clear_scratch,
                                        .scratch = residue_bytes,
                                        .has_any_height = true,
                                        .works_in_place = true,
                                        .exact_width = 1};

/* Makes the stage's inputs whole pixels if they came from such, and says which sample or plane each
 * channel then is. */
static pxf_signals arrange(const pxf_build *build, const pxf_stage *stage,
                           const pxf_signals *signals, int32_t places[PXF_MAX_CHANNELS])
{
    pxf_signals pixels = {.count = 1};
    if (build->pass->flat) {
        memcpy(places, stage->flat_samples, sizeof stage->flat_samples);
        return *signals;
    }
    if (pxf_signals_packed(signals, pixels.channel, places) &&
        (pixels.channel->node->step == signals->count || signals->count == 3)) {
        const pxf_signal span = pxf_signals_span(signals);
        pxf_signals_bound(&pixels, span.low, span.high);
        return pixels;
    }
    for (int32_t c = 0; c < signals->count; c++)
        places[c] = c;
    return *signals;
}

static pxf_canvas canvas_for(const pxf_stage *stage, const pxf_signals *inputs,
                             const int32_t *places)
{
    const int32_t step = inputs->channel->node->step;
    const bool alpha = stage->primitive.paint.alpha;
    pxf_canvas canvas = {.step = step,
                         .samples = step * inputs->count,
                         .colour = {-1, -1, -1, -1},
                         .alpha = alpha ? places[stage->channels - 1] : -1};
    for (int32_t c = 0; c < stage->channels - alpha; c++)
        canvas.colour[places[c]] = c;
    return canvas;
}

/* If the inputs are all that a node like this one makes, takes its inputs and its layers over. */
static void absorb(pxf_signals *inputs, layered_marks *self)
{
    const pxf_cpu_node *before = inputs->channel->node;
    const layered_marks *other = before->params;
    bool is_alike =
        before->type == &paint_type && before->planes == inputs->count &&
        other->canvas.alpha == self->canvas.alpha &&
        memcmp(other->canvas.colour, self->canvas.colour, sizeof self->canvas.colour) == 0;
    for (int32_t i = 0; i < inputs->count; i++)
        is_alike &= inputs->channel[i].node == before && inputs->channel[i].plane == i;
    if (!is_alike)
        return;
    memcpy(inputs->channel, before->inputs, inputs->count * sizeof *before->inputs);
    *self = *other;
}

static void add_layer(pxf_build *build, const pxf_stage *stage, layered_marks *self)
{
    layer *layers = pxf_build_alloc(build, (size_t)self->layer_count + 1, sizeof *layers);
    for (int32_t i = 0; i < self->layer_count; i++)
        layers[i] = self->layers[i];
    layer *added = &layers[self->layer_count++];
    *added = (layer){stage->primitive.paint, {.shift = {PXF_WIDEST_CELL, BAND_SHIFT}}};
    if (!pxf_marks_bin(&added->paint, stage->width, stage->height, build->arena, &added->bands))
        longjmp(build->out_of_memory, 1);
    self->layers = layers;
}

static void lower_paint(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                        pxf_precision precision)
{
    if (!stage->primitive.paint.count)
        return;
    int32_t places[PXF_MAX_CHANNELS];
    pxf_signals inputs = arrange(build, stage, signals, places);
    layered_marks *self = pxf_build_alloc(build, 1, sizeof *self);
    self->canvas = canvas_for(stage, &inputs, places);
    absorb(&inputs, self);
    add_layer(build, stage, self);

    const pxf_signal span = pxf_signals_span(&inputs);
    const double low = fmin(span.low, 0), high = fmax(span.high, 1);
    /* Codes serve only if they are the result's own. */
    pxf_coding coding = span.node->coding;
    if (coding.element != PXF_ELEMENT_F32 &&
        !pxf_coding_equal(coding, pxf_coding_for(precision.codes)))
        coding = pxf_coding_within((pxf_precision){0, precision.error_budget / 2}, low, high);
    for (int32_t i = 0; i < inputs.count; i++)
        inputs.channel[i] = pxf_build_convert(build, inputs.channel[i], coding);
    self->canvas.element = coding.element;
    self->canvas.top = (float)(1 / coding.unit);

    pxf_cpu_node *node = pxf_build_node(build, &paint_type, inputs.channel, inputs.count, self);
    if (node->inputs->node->type->interleaves_rows)
        node->batch = PXF_MAX(node->batch, node->inputs->node->batch);
    if (inputs.count == signals->count)
        pxf_signals_from(signals, node);
    else
        pxf_signals_unpack(build, signals, node, places);
    pxf_signals_bound(signals, low, high);
}

/* Whether a stage takes the results of another drawing as they are. */
static bool follows_drawing(const pxf_pass *pass, const pxf_stage *stage)
{
    const pxf_point_code *program = &stage->input;
    bool follows = program->plain >= 0 &&
                   pass->stages[program->plain].channels == stage->channels &&
                   pass->stages[program->plain].primitive.kind == PXF_STAGE_PAINT;
    for (int32_t c = 0; follows && c < stage->channels; c++)
        follows = program->code[program->result[c]].channel == c;
    return follows;
}

/* The final rounding may come first, which leaves all but the marks' own pixels as bytes. A drawing
 * then rounds once more, and the accuracy promise has room for one such. Under a faint alpha, no
 * rounding is small. */
static bool may_follow_rounding(const pxf_pass *pass, const pxf_stage *stage)
{
    while (follows_drawing(pass, stage))
        stage = &pass->stages[stage->input.plain];
    for (const pxf_stage *other = pass->stages; other < stage; other++)
        if (other->primitive.kind == PXF_STAGE_PAINT)
            return false;
    const int32_t codes = pxf_stage_numerics_of(pass, pxf_pass_sink(pass)).codes;
    for (int32_t c = 0; stage->primitive.paint.alpha && c < stage->channels; c++) {
        const int32_t grid = stage->input.code[stage->input.result[c]].facts.grid;
        if (!grid || grid > codes)
            return false;
    }
    return true;
}

static pxf_stage_numerics paint_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    const bool selects = may_follow_rounding(pass, stage);
    const bool is_last = pxf_pass_sink(pass)->input.plain == stage - pass->stages;
    return (pxf_stage_numerics){.input_format = PXF_INPUT_NARROW,
                                .approximates = !(selects && is_last),
                                .selects = selects,
                                .is_exact = true};
}

const pxf_cpu_primitive pxf_cpu_paint = {lower_paint, paint_numerics, NULL};
