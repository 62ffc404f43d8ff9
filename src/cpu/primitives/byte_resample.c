/* Resampling in whole numbers: across a vector's worth of rows at once, and then down. */
#include "plan/byte_resample.h"
#include "cpu/lower/gains.h"
#include "cpu/network/source.h"
#include "cpu/primitives/resample.h"

enum {
    RUN_SAMPLES = 6144, /* of all the rows that a run reads, so that they stay in the first cache */
    LONGEST_RUN = 4 * PXF_MAX_LANES,
};

typedef struct byte_resampler {
    pxf_filter_bank bank; /* first, for the needs; it has no weights of its own */
    uint32_t *weights;
    const uint32_t *biases;
    int32_t run;
    size_t column_bytes;
    pxf_gain gains[PXF_MAX_CHANNELS]; /* of the planes, if the node makes floats */
} byte_resampler;

static byte_resampler *make_byte_resampler(pxf_build *build, const pxf_resample_axis *axis,
                                           int32_t results)
{
    byte_resampler *self = pxf_build_alloc(build, 1, sizeof *self);
    int32_t *first = pxf_build_alloc(build, results, sizeof *first);
    self->weights = pxf_build_alloc(build, (size_t)results * axis->taps, sizeof *self->weights);
    self->bank = (pxf_filter_bank){axis->taps, first, NULL};
    for (int32_t plane = 0; plane < PXF_MAX_CHANNELS; plane++)
        self->gains[plane].factor = 1;
    build->rows->byte_weights(axis, results, first, (int32_t *)self->weights);
    return self;
}

static uint32_t low_word(uint32_t weight)
{
    return weight & UINT8_MAX;
}

static uint32_t high_word(uint32_t weight)
{
    return weight >> 8 & UINT16_MAX;
}

static size_t pairs_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    (void)rect;
    return (node->window + 1) * sizeof(uint32_t);
}

static void make_bytes_down(const pxf_cpu_node *node, pxf_flow *flow,
                            const pxf_row_request *request)
{
    const byte_resampler *self = node->params;
    uint32_t *pairs = (uint32_t *)request->scratch;
    for (int32_t row = 0; row < request->rect.height; row++) {
        const int32_t y = request->rect.y + row;
        int32_t taps = self->bank.taps;
        const uint32_t *weights = self->weights + (size_t)y * taps;
        while (taps > 1 && !weights[taps - 1])
            taps--;
        /* Taps go in pairs, so an odd one gets a partner of no weight. */
        for (int32_t t = 0; t < taps; t += 2) {
            const uint32_t partner = t + 1 < taps ? weights[t + 1] : 0;
            pairs[t] = low_word(weights[t]) | low_word(partner) << 16;
            pairs[t + 1] = high_word(weights[t]) | high_word(partner) << 16;
        }
        pxf_flow_inputs(flow, node, request->rect.x, self->bank.first[y], taps, request->taps);
        request->taps[node->planes * taps] = request->taps[0];
        for (int32_t plane = 0; plane < node->planes; plane++)
            flow->rows->sum_bytes_down(
                pxf_request_row(request, plane, row), request->taps + plane * taps, pairs, taps,
                node->coding.element == PXF_ELEMENT_F32 ? &self->gains[plane] : NULL,
                request->count);
    }
}

/* A run's columns, and a spare row that takes what a short batch has too many. */
static size_t columns_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    return ((const byte_resampler *)node->params)->column_bytes +
           pxf_row_pitch(rect.width * pxf_node_pixel_bytes(node));
}

static void make_bytes_across(const pxf_cpu_node *node, pxf_flow *flow,
                              const pxf_row_request *request)
{
    const byte_resampler *self = node->params;
    pxf_byte_stretch stretch = {.taps = self->bank.taps,
                                .first = self->bank.first,
                                .weights = self->weights,
                                .biases = self->biases,
                                .x = request->rect.x,
                                .width = request->rect.width,
                                .source_x = pxf_across_needs(node, request->rect).x,
                                .step = node->inputs->node->step,
                                .splits = node->planes > node->input_count,
                                .run = self->run,
                                .columns = request->scratch};
    pxf_flow_inputs(flow, node, stretch.source_x, request->rect.y, request->rect.height,
                    request->taps);
    for (int32_t k = 0; k < node->input_count; k++) {
        pxf_row_lanes lanes;
        pxf_list_lanes(&lanes, node, request, k, request->scratch + self->column_bytes);
        const pxf_cpu_node *input = node->inputs[k].node;
        const int32_t last_ahead = request->rect.y + 2 * node->batch - 1;
        /* The rows of the next batch, if these are read where they lie. */
        const bool fetches =
            pxf_source_ahead(flow, input, stretch.source_x, last_ahead) &&
            lanes.in[0] == pxf_source_ahead(flow, input, stretch.source_x, request->rect.y);
        stretch.ahead = fetches ? node->batch * flow->rings[input->index].surface.stride : 0;
        flow->rows->stretch_bytes(lanes.out, lanes.in, &stretch);
    }
}

static const pxf_node_ops bytes_down_type = {
    .make = make_bytes_down, .needs = pxf_down_needs, .scratch = pairs_scratch};
static const pxf_node_ops bytes_across_type = {.make = make_bytes_across,
                                               .needs = pxf_across_needs,
                                               .scratch = columns_scratch,
                                               .interleaves_rows = true};

/* Gives the weights the form of pxf_byte_stretch. */
static void split_weights(pxf_build *build, byte_resampler *self, int32_t results)
{
    uint32_t *biases = pxf_build_alloc(build, results, sizeof *biases), *weight = self->weights;
    for (int32_t i = 0; i < results; i++) {
        uint32_t bias = PXF_BYTE_HALF;
        for (int32_t t = 0; t < self->bank.taps; t++, weight++) {
            bias += (*weight - low_word(*weight)) * 128;
            *weight = low_word(*weight) | high_word(*weight) << 16;
        }
        biases[i] = bias;
    }
    self->biases = biases;
}

static void add_bytes_across(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                             bool splits)
{
    const pxf_resample_axis *axis = &stage->primitive.resample.axis[0];
    byte_resampler *self = make_byte_resampler(build, axis, stage->width);
    split_weights(build, self, stage->width);
    pxf_cpu_node *node =
        pxf_build_node(build, &bytes_across_type, signals->channel, signals->count, self);
    const double ratio = (double)axis->from / axis->to;
    for (self->run = LONGEST_RUN;
         self->run > 4 && self->run * ratio * node->step * build->rows->lanes > RUN_SAMPLES;)
        self->run /= 2;
    const size_t widest = (size_t)PXF_MIN(self->run * ratio + 1 + axis->taps, axis->from);
    self->column_bytes = (widest * node->step + LONGEST_RUN) * PXF_MAX_LANES * sizeof(uint32_t);
    for (int32_t k = 0; k < signals->count; k++)
        signals->channel[k].node->is_fetched = true;
    node->cost = (float)axis->taps + 4;
    node->width = stage->width;
    node->batch = build->rows->lanes;
    pxf_signals_across(signals, node, splits);
}

static void add_bytes_down(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                           const int32_t *samples)
{
    const pxf_resample_axis *axis = &stage->primitive.resample.axis[1];
    byte_resampler *self = make_byte_resampler(build, axis, stage->height);
    pxf_cpu_node *node =
        pxf_build_node(build, &bytes_down_type, signals->channel, signals->count, self);
    if (node->step == 1 && pxf_take_gains(build, stage, samples, self->gains))
        node->coding = pxf_coding_for(0);
    for (int32_t plane = 0; plane < node->planes; plane++)
        self->gains[plane].factor /= UINT8_MAX;
    node->cost = (float)axis->taps + 2;
    node->height = stage->height;
    node->window = axis->taps;
    node->rate = 0;
    node->tap_count = 1;
    pxf_signals_from(signals, node);
}

static bool leaves_axis(const pxf_resample_axis *axis, int32_t results)
{
    return axis->from == axis->to && axis->step > 0 && results == axis->from;
}

static void add_byte_axes(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                          pxf_precision precision, const int32_t *samples)
{
    (void)precision;
    const pxf_resample_axis *axis = stage->primitive.resample.axis;
    if (samples || !leaves_axis(&axis[0], stage->width))
        add_bytes_across(build, stage, signals, samples != NULL);
    if (!leaves_axis(&axis[1], stage->height))
        add_bytes_down(build, stage, signals, samples);
}

static void lower_byte_resample(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                                pxf_precision precision)
{
    for (int32_t c = 0; c < signals->count; c++)
        signals->channel[c] =
            pxf_build_convert(build, signals->channel[c], pxf_coding_for(UINT8_MAX));
    pxf_lower_axes(build, stage, signals, precision, add_byte_axes);
    for (int32_t c = 0; precision.codes && c < signals->count; c++)
        signals->channel[c] =
            pxf_build_convert(build, signals->channel[c], pxf_coding_for(precision.codes));
}

static pxf_stage_numerics byte_resample_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    (void)stage;
    return (pxf_stage_numerics){.input_format = PXF_INPUT_NARROW, .is_exact = true};
}

const pxf_cpu_primitive pxf_cpu_byte_resample = {lower_byte_resample, byte_resample_numerics,
                                                 pxf_resample_access};
