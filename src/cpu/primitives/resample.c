/* Resampling, one axis at a time. Down the columns, a result row is a weighted sum of source rows.
 * Across, rows/stretch.c does a vector's worth of rows at once. */
#include "cpu/primitives/resample.h"

#include "cpu/lower/gains.h"
#include "cpu/network/source.h"
#include "cpu/network/window.h"
#include "cpu/primitives/decimate.h"

#include "plan/traits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    RUN_SAMPLES = 256, /* that a run reads and makes, so that its columns stay in the first cache */
    MOST_BYTE_TAPS = 1024, /* that are summed in integers, which takes all their rows at once */
    MOST_SPREAD_TAPS = 4,  /* beyond which a shuffle for each costs more than a transposition */
    LEAST_FETCHED_BYTES = 32 << 10, /* a smaller plane is more often in the cache than not */
    CHUNKED_ROWS = 8,               /* results that share the chunks of their source rows */
};

typedef struct resampler {
    pxf_filter_bank bank;
    pxf_packing packing;
    float whole; /* what a weight of 1 becomes, if bytes are summed in integers; else 0 */
    bool pairs;  /* rows go down two at a time, into a ring, where each may spill */
    int32_t run; /* pixels that go across at a time */
    size_t source_bytes, result_bytes; /* that a run takes */
    pxf_gain gains[PXF_MAX_CHANNELS];  /* of the planes that it makes across */
} resampler;

/* Two rows' weights, as floats or as an even number of words. */
static size_t down_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    (void)rect;
    return node->window * sizeof(float) * 2;
}

/* The source rows that the `count` results after the one at `y` are the first to read. */
static pxf_rows_ahead rows_ahead(const pxf_cpu_node *node, const pxf_flow *flow, int32_t x,
                                 int32_t y, int32_t count)
{
    const pxf_filter_bank *bank = node->params;
    const pxf_cpu_node *input = node->inputs->node;
    const int32_t now = bank->first[y], next = bank->first[PXF_MIN(y + count, node->height - 1)];
    const int32_t rows = PXF_MIN(abs(next - now), count * bank->taps);
    const int32_t first = next < now ? next : next + bank->taps - rows;
    const uint8_t *row = pxf_source_ahead(flow, input, x, first);
    if (!row || !pxf_source_ahead(flow, input, x, first + rows - 1))
        return (pxf_rows_ahead){0};
    return (pxf_rows_ahead){row, flow->rings[input->index].surface.stride, rows};
}

static void add_bytes(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request,
                      int32_t row, const float *given, int32_t taps)
{
    const resampler *self = node->params;
    /* Rounding the running total of the weights keeps their sum at exactly 1. */
    int16_t *weights = (int16_t *)request->scratch;
    double total = 0;
    for (int32_t t = 0, before = 0; t < taps; before += weights[t++]) {
        total += given[t];
        weights[t] = (int16_t)(lrint(total * self->whole) - before);
    }
    /* Taps go in pairs, so an odd one gets a partner of no weight. */
    weights[taps] = 0;
    request->taps[node->planes * taps] = request->taps[0];
    const pxf_byte_sum sum = {
        .taps = taps + taps % 2,
        .weights = weights,
        .unit = 1 / (UINT8_MAX * self->whole),
        .packing = self->packing,
        .ahead = rows_ahead(node, flow, request->rect.x, request->rect.y + row, 1)};
    for (int32_t plane = 0; plane < node->planes; plane++)
        flow->rows->byte_sum(pxf_request_row(request, plane, row), request->taps + plane * taps,
                             &sum, request->count);
}

/* The taps of a result, less those at the end that have no weight. */
static inline int32_t taps_of(const pxf_filter_bank *bank, int32_t result)
{
    int32_t taps = bank->taps;
    while (taps > 1 && bank->weights[(size_t)result * bank->taps + taps - 1] == 0)
        taps--;
    return taps;
}

/* Its weights for a row's codes. */
static inline const float *scale_weights(const pxf_cpu_node *node, int32_t result, int32_t taps,
                                         float *weights)
{
    const pxf_filter_bank *bank = node->params;
    const double unit = node->inputs->node->coding.unit;
    for (int32_t t = 0; t < taps; t++)
        weights[t] = (float)(bank->weights[(size_t)result * bank->taps + t] * unit);
    return weights;
}

/* Makes this row and the next at once, if theirs overlap as pxf_sum_pair has it. */
static bool add_row_pair(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request,
                         int32_t row)
{
    const pxf_filter_bank *bank = node->params;
    const int32_t *first = bank->first + request->rect.y;
    const int32_t upper = row + (first[row + 1] < first[row]), lower = 2 * row + 1 - upper;
    const int32_t y[] = {request->rect.y + upper, request->rect.y + lower};
    pxf_sum_pair pair = {.taps = {taps_of(bank, y[0]), taps_of(bank, y[1])},
                         .lag = first[lower] - first[upper],
                         .ahead =
                             rows_ahead(node, flow, request->rect.x, request->rect.y + row + 1, 2)};
    const int32_t rows = pair.lag + pair.taps[1];
    if (pair.lag > pair.taps[0] || rows < pair.taps[0])
        return false;
    for (int32_t j = 0; j < 2; j++)
        pair.weights[j] =
            scale_weights(node, y[j], pair.taps[j], (float *)request->scratch + j * bank->taps);
    pxf_flow_inputs(flow, node, request->rect.x, first[upper], rows, request->taps);
    for (int32_t plane = 0; plane < node->planes; plane++)
        flow->rows->sum_pair[node->inputs->node->coding.element](
            (void *[]){pxf_request_row(request, plane, upper),
                       pxf_request_row(request, plane, lower)},
            request->taps + plane * rows, &pair, request->count);
    return true;
}

static void add_rows(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request,
                     int32_t row)
{
    const resampler *self = node->params;
    const pxf_coding coding = node->inputs->node->coding;
    const int32_t y = request->rect.y + row, taps = taps_of(&self->bank, y);
    pxf_flow_inputs(flow, node, request->rect.x, self->bank.first[y], taps, request->taps);
    if (self->whole > 0) {
        add_bytes(node, flow, request, row, self->bank.weights + (size_t)y * self->bank.taps, taps);
        return;
    }
    const float *weights = scale_weights(node, y, taps, (float *)request->scratch);
    pxf_real_sum sum = {.taps = taps, .weights = weights, .packing = self->packing};
    for (int32_t plane = 0; plane < node->planes; plane++)
        flow->rows->real_sum[coding.element](pxf_request_row(request, plane, row),
                                             request->taps + plane * taps, &sum, request->count);
}

static void make_down(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const bool pairs = ((const resampler *)node->params)->pairs;
    for (int32_t row = 0; row < request->rect.height; row++) {
        if (pairs && row + 1 < request->rect.height && add_row_pair(node, flow, request, row))
            row++;
        else
            add_rows(node, flow, request, row);
    }
}

static size_t totals_pitch(size_t count)
{
    return pxf_row_pitch(count * sizeof(double));
}

/* A row of floats, and the totals of each plane of each result. */
static size_t chunked_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    return (1 + (size_t)node->batch * node->planes) * totals_pitch((size_t)rect.width * node->step);
}

static double *totals_of(const pxf_cpu_node *node, const pxf_row_request *request, int32_t row,
                         int32_t plane)
{
    return (double *)(request->scratch +
                      (1 + (size_t)row * node->planes + plane) * totals_pitch(request->count));
}

/* Adds what one result takes of `count` source rows from `top` on, which the request points at. */
static void add_chunk(const pxf_cpu_node *node, const pxf_flow *flow,
                      const pxf_row_request *request, int32_t row, int32_t top, int32_t count)
{
    const pxf_filter_bank *bank = &((const resampler *)node->params)->bank;
    const int32_t y = request->rect.y + row, first = bank->first[y];
    const float *weights = bank->weights + (size_t)y * bank->taps;
    const int32_t from = PXF_MAX(top, first), to = PXF_MIN(top + count, first + bank->taps);
    if (from >= to)
        return;
    const pxf_real_sum sum = {.taps = to - from,
                              .weights = weights + (from - first),
                              .packing = pxf_coding_packing(pxf_coding_for(0))};
    float *part = (float *)request->scratch;
    for (int32_t plane = 0; plane < node->planes; plane++) {
        flow->rows->real_sum[node->inputs->node->coding.element](
            part, request->taps + plane * count + (from - top), &sum, request->count);
        double *totals = totals_of(node, request, row, plane);
        for (size_t i = 0; i < request->count; i++)
            totals[i] += part[i];
    }
}

/* A strong reduction adds rows up as they come, so the ring before it holds only a chunk of them.
 * Chunks start at multiples of their size, so that no tile changes a sum. */
static void make_chunked(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const resampler *self = node->params;
    const pxf_rect rect = request->rect, source = pxf_down_needs(node, rect);
    memset(totals_of(node, request, 0, 0), 0,
           (size_t)rect.height * node->planes * totals_pitch(request->count));
    for (int32_t top = source.y, end = source.y + source.height, count; top < end; top += count) {
        count = PXF_MIN(PXF_CHUNK_TAPS - top % PXF_CHUNK_TAPS, end - top);
        pxf_flow_inputs(flow, node, rect.x, top, count, request->taps);
        for (int32_t row = 0; row < rect.height; row++)
            add_chunk(node, flow, request, row, top, count);
    }
    float *result = (float *)request->scratch;
    const float unit = (float)node->inputs->node->coding.unit;
    const pxf_real_sum pack = {.taps = 1, .weights = &unit, .packing = self->packing};
    for (int32_t i = 0; i < rect.height * node->planes; i++) {
        const int32_t row = i / node->planes, plane = i % node->planes;
        const double *totals = totals_of(node, request, row, plane);
        for (size_t k = 0; k < request->count; k++)
            result[k] = (float)totals[k];
        flow->rows->real_sum[PXF_ELEMENT_F32](pxf_request_row(request, plane, row),
                                              (const void *[]){result}, &pack, request->count);
    }
}

/* A run's source columns and results, and a spare row that takes what a short batch has too many.
 */
static size_t across_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    const resampler *self = node->params;
    return self->source_bytes + self->result_bytes +
           pxf_row_pitch(rect.width * pxf_node_pixel_bytes(node));
}

static void make_across(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const resampler *self = node->params;
    const pxf_cpu_node *input = node->inputs->node;
    const int32_t rows = request->rect.height, planes = node->planes / node->input_count;
    uint8_t *results = request->scratch + self->source_bytes;
    uint8_t *spare_row = results + self->result_bytes;
    const int32_t left = pxf_across_needs(node, request->rect).x;
    pxf_stretch stretch = {.bank = self->bank,
                           .x = request->rect.x,
                           .width = request->rect.width,
                           .source_x = left,
                           .step = input->step,
                           .splits = planes > 1,
                           .run = self->run,
                           .element = input->coding.element,
                           .packing = self->packing,
                           .columns = (float *)request->scratch,
                           .results = (float *)results};
    const pxf_rect all = flow->rings[node->index].rect;
    /* A ring's rows have gaps. A processor does not follow so many rows of stores by itself. */
    const bool fills_memory = request->stride == (ptrdiff_t)(request->rect.width * sizeof(float)) &&
                              node->step == 1 &&
                              all.height * request->stride >= LEAST_FETCHED_BYTES &&
                              request->rect.y + 2 * node->batch <= all.y + all.height;
    pxf_flow_inputs(flow, node, left, request->rect.y, rows, request->taps);
    for (int32_t k = 0; k < node->input_count; k++) {
        for (int32_t c = 0; c < input->step; c++) {
            stretch.gains[c] = self->gains[k + c % planes];
            stretch.gains[c].factor *= (float)input->coding.unit;
        }
        for (int32_t plane = 0; fills_memory && plane < planes; plane++)
            stretch.ahead[plane] = pxf_request_row(request, k + plane, node->batch);
        pxf_row_lanes lanes;
        pxf_list_lanes(&lanes, node, request, k, spare_row);
        flow->rows->stretch(lanes.out, lanes.in, &stretch);
    }
}

/* A spare row, and then the table. */
static size_t spread_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    return pxf_stack_scratch(node, rect) +
           pxf_spread_bytes(((const resampler *)node->params)->bank.taps,
                            (size_t)rect.width * node->step);
}

static void make_spread(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const pxf_rect rect = request->rect;
    const pxf_coding given = node->inputs->node->coding;
    const pxf_spread spread = {((const resampler *)node->params)->bank,
                               rect.x,
                               rect.width,
                               pxf_across_needs(node, rect).x,
                               node->step,
                               (float)given.unit,
                               request->scratch + pxf_stack_scratch(node, rect)};
    int32_t *state = &flow->rings[node->index].state;
    if (*state == PXF_NO_ROW)
        flow->rows->plan_spread(&spread);
    *state = 0;
    pxf_flow_inputs(flow, node, spread.source_x, rect.y, rect.height, request->taps);
    for (int32_t plane = 0; plane < node->planes; plane++) {
        for (int32_t y = 0; y < rect.height; y += PXF_STACKED_ROWS) {
            const void *in[PXF_STACKED_ROWS];
            void *out[PXF_STACKED_ROWS];
            for (int32_t i = 0; i < PXF_STACKED_ROWS; i++) {
                in[i] = request->taps[plane * rect.height + PXF_MIN(y + i, rect.height - 1)];
                out[i] =
                    y + i < rect.height ? pxf_request_row(request, plane, y + i) : request->scratch;
            }
            flow->rows->spread[given.element](out, in, &spread);
        }
    }
}

static const pxf_node_ops spread_type = {.make = make_spread,
                                         .needs = pxf_across_needs,
                                         .scratch = spread_scratch,
                                         .interleaves_rows = true};
static const pxf_node_ops down_type = {
    .make = make_down, .needs = pxf_down_needs, .scratch = down_scratch};
static const pxf_node_ops chunked_type = {
    .make = make_chunked, .needs = pxf_down_needs, .scratch = chunked_scratch};
static const pxf_node_ops across_type = {.make = make_across,
                                         .needs = pxf_across_needs,
                                         .scratch = across_scratch,
                                         .interleaves_rows = true,
                                         .exact_width = PXF_MAX_LANES,
                                         .reads_padding = true};

static size_t column_bytes(int32_t step, size_t pixels)
{
    return (pixels * step + PXF_MAX_LANES) * PXF_MAX_LANES * sizeof(float);
}

static void plan_runs(resampler *self, const pxf_resample_axis *axis, int32_t step)
{
    const double ratio = (double)axis->extent / PXF_PIXEL_PARTS / axis->to;
    const int32_t run = (int32_t)(RUN_SAMPLES / (1 + ratio) / step);
    self->run = PXF_MAX(run / PXF_MAX_LANES, 1) * PXF_MAX_LANES;
    const double widest = self->run * ratio + 1 + axis->taps;
    self->source_bytes = column_bytes(step, (size_t)PXF_MIN(widest, axis->from));
    self->result_bytes = column_bytes(step, self->run);
}

/* The greatest scale at which weights fit 16 bits and their sums 32; or 0 if rounding them to that
 * would be off by more than the budget. */
static float whole_weight(const pxf_stage *stage, float heaviest, double budget)
{
    const int32_t taps = stage->primitive.resample.axis[1].taps;
    const pxf_lobes lobes = pxf_primitive_lobes(&stage->primitive);
    const double gain = lobes.positive + lobes.negative;
    const double whole = floor(fmin((INT16_MAX - 1.0) / heaviest, INT32_MAX / 256.0 / gain));
    return (taps + 1) / 2.0 / whole * gain <= budget ? (float)whole : 0;
}

static resampler *make_resampler(pxf_build *build, const pxf_resample_axis *axis, int32_t results,
                                 pxf_coding coding, float *heaviest)
{
    resampler *self = pxf_build_alloc(build, 1, sizeof *self);
    self->bank = pxf_build_bank(build, axis, results, heaviest);
    self->packing = pxf_coding_packing(coding);
    for (int32_t plane = 0; plane < PXF_MAX_CHANNELS; plane++)
        self->gains[plane].factor = 1;
    return self;
}

static void add_down(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                     pxf_coding coding, double budget)
{
    const pxf_resample_axis *axis = &stage->primitive.resample.axis[1];
    float heaviest;
    resampler *self = make_resampler(build, axis, stage->height, coding, &heaviest);
    pxf_cpu_node *node = pxf_build_node(build, &down_type, signals->channel, signals->count, self);
    if (node->coding.element == PXF_ELEMENT_U8 && budget > 0 && axis->taps > 1 &&
        axis->taps <= MOST_BYTE_TAPS && build->rows->byte_sum)
        self->whole = whole_weight(stage, heaviest, budget);
    node->inputs->node->is_fetched |= self->whole > 0;
    node->coding = coding;
    node->cost = (float)axis->taps + 2;
    node->height = stage->height;
    node->window = axis->taps;
    node->rate = 0;
    const int32_t lag = (int32_t)((axis->extent - 1) / PXF_PIXEL_PARTS / axis->to) + 1;
    /* Neighbouring areas share one row at most, which does not pay for a pair. */
    const bool shares_rows = axis->taps > lag && axis->method != PXF_RESAMPLE_AREA;
    const bool feeds_across = stage->primitive.resample.axis[0].taps && axis->to <= axis->from;
    if (axis->taps > PXF_MOST_FLOAT_TAPS && self->whole == 0) {
        node->type = &chunked_type;
        node->window = PXF_CHUNK_TAPS;
        node->batch = CHUNKED_ROWS;
    } else if (self->whole == 0 && coding.element == PXF_ELEMENT_F32 && shares_rows &&
               feeds_across) {
        self->pairs = true;
        node->window += lag;
        node->inputs->node->is_fetched = true;
        node->batch = build->rows->lanes;
    }
    node->tap_count = 1;
    pxf_signals_from(signals, node);
}

static void add_across(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                       pxf_coding coding, const int32_t *samples)
{
    const bool splits = samples != NULL;
    const pxf_resample_axis *axis = &stage->primitive.resample.axis[0];
    float heaviest;
    resampler *self = make_resampler(build, axis, stage->width, coding, &heaviest);
    /* With only two pixels to a vector, a shuffle for each tap soon costs more than transposing. */
    const int32_t most_taps =
        build->rows->lanes / signals->channel->node->step > 2 ? MOST_SPREAD_TAPS : 2;
    if (build->rows->plan_spread && axis->taps <= most_taps && !splits &&
        coding.element == PXF_ELEMENT_F32 && axis->extent < (int64_t)axis->to * PXF_PIXEL_PARTS) {
        pxf_cpu_node *node =
            pxf_build_node(build, &spread_type, signals->channel, signals->count, self);
        node->coding = coding;
        node->cost = 2 * (float)axis->taps;
        node->width = stage->width;
        node->batch = (int32_t)pxf_round_up(node->batch, PXF_STACKED_ROWS);
        node->column_bytes = (axis->taps + 2) * (int32_t)sizeof(float) / node->planes;
        pxf_signals_from(signals, node);
        return;
    }
    pxf_cpu_node *node =
        pxf_build_node(build, &across_type, signals->channel, signals->count, self);
    plan_runs(self, axis, node->step);
    if (splits || node->step == 1)
        pxf_take_gains(build, stage, samples, self->gains);
    node->coding = coding;
    node->cost = (float)axis->taps + 10;
    node->width = stage->width;
    node->batch = build->rows->lanes;
    pxf_signals_across(signals, node, splits);
}

static void add_axes(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                     pxf_precision precision, const int32_t *samples)
{
    const pxf_resample_axis *x = &stage->primitive.resample.axis[0], *y = x + 1;
    const pxf_coding floats = pxf_coding_for(0), last = pxf_coding_for(precision.codes);
    if (pxf_add_sparse(build, stage, signals, last, samples))
        return;
    /* Going across costs more, so it is done where there are fewer rows. */
    const bool down_first = y->taps && y->to <= y->from, down_last = y->taps && !down_first;
    if (down_first)
        add_down(build, stage, signals, x->taps ? floats : last, precision.error_budget);
    if (x->taps)
        add_across(build, stage, signals, down_last ? floats : last, samples);
    if (down_last)
        add_down(build, stage, signals, last, precision.error_budget);
}

static void lower_resample(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                           pxf_precision precision)
{
    if (!pxf_lower_decimation(build, stage, signals, precision))
        pxf_lower_axes(build, stage, signals, precision, add_axes);
}

static pxf_stage_numerics resample_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    if (pxf_resample_picks(&stage->primitive.resample))
        return (pxf_stage_numerics){
            .input_format = PXF_INPUT_ANY, .selects = true, .is_exact = true};
    return (pxf_stage_numerics){.input_format = PXF_INPUT_ANY, .approximates = true};
}

const pxf_cpu_primitive pxf_cpu_resample = {lower_resample, resample_numerics, pxf_resample_access};
