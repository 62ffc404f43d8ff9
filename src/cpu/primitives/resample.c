/* Resampling, one axis at a time. */
#include "cpu/network/source.h"
#include "cpu/primitives/primitives.h"

#include "plan/traits.h"

#include <math.h>

typedef struct resampler {
    const pxf_resample_axis *axis;
    pxf_packing packing;
    float whole; /* what a weight of 1 becomes, if bytes are summed in integers; else 0 */
    int32_t run;
    size_t source_bytes; /* that a run takes */
} resampler;

/* Samples that a run should read and make, so that its columns stay in the first cache. */
enum { RUN_SAMPLES = 256 };

/* Beyond this ratio, the source of a small tile no longer fits the cache. */
enum { LARGE_RATIO = 4 };

static void cover(const pxf_resample_axis *axis, int32_t *start, int32_t *length)
{
    *length = axis->first[*start + *length - 1] + axis->taps - axis->first[*start];
    *start = axis->first[*start];
}

static pxf_rect down_needs(const pxf_cpu_node *node, pxf_rect rect)
{
    cover(((const resampler *)node->params)->axis, &rect.y, &rect.height);
    return rect;
}

static pxf_rect across_needs(const pxf_cpu_node *node, pxf_rect rect)
{
    cover(((const resampler *)node->params)->axis, &rect.x, &rect.width);
    return rect;
}

static size_t down_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    (void)rect;
    return node->window * sizeof(float);
}

/* The rows of the source that the next result is the first to read. */
static void find_rows_ahead(const pxf_cpu_node *node, const pxf_flow *flow, pxf_rect rect,
                            pxf_byte_sum *sum)
{
    const pxf_resample_axis *axis = ((const resampler *)node->params)->axis;
    const pxf_cpu_node *input = node->inputs->node;
    if (rect.y + 1 == node->height)
        return;
    const int32_t first = axis->first[rect.y] + axis->taps,
                  end = axis->first[rect.y + 1] + axis->taps;
    if (!pxf_source_ahead(flow, input, rect.x, end - 1))
        return;
    sum->ahead = pxf_source_ahead(flow, input, rect.x, first);
    sum->ahead_stride = flow->rings[input->index].surface.stride;
    sum->ahead_rows = sum->ahead ? end - first : 0;
}

/* Rounds the running total of the weights, so that they still sum to 1. */
static void add_bytes(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request,
                      const float *given, int32_t taps)
{
    const resampler *self = node->params;
    int16_t *weights = (int16_t *)request->scratch;
    double total = 0;
    for (int32_t t = 0, before = 0; t < taps; before += weights[t++]) {
        total += given[t];
        weights[t] = (int16_t)(lrint(total * self->whole) - before);
    }
    weights[taps] = 0;
    pxf_byte_sum sum = {.taps = taps + taps % 2,
                        .weights = weights,
                        .unit = 1 / (UINT8_MAX * self->whole),
                        .packing = self->packing};
    find_rows_ahead(node, flow, request->rect, &sum);
    request->taps[node->planes * taps] = request->taps[0];
    for (int32_t plane = 0; plane < node->planes; plane++)
        flow->rows->byte_sum(request->out[plane], request->taps + plane * taps, &sum,
                             request->count);
}

static void make_down(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const resampler *self = node->params;
    const pxf_coding coding = node->inputs->node->coding;
    const float *given = self->axis->weights + (size_t)request->rect.y * self->axis->taps;
    int32_t taps = self->axis->taps;
    while (taps > 1 && given[taps - 1] == 0)
        taps--;
    pxf_flow_inputs(flow, node, request->rect.x, self->axis->first[request->rect.y], taps,
                    request->taps);
    if (self->whole > 0) {
        add_bytes(node, flow, request, given, taps);
        return;
    }
    float *weights = (float *)request->scratch;
    for (int32_t t = 0; t < taps; t++)
        weights[t] = (float)(given[t] * coding.unit);
    pxf_real_sum sum = {.taps = taps, .weights = weights, .packing = self->packing};
    for (int32_t plane = 0; plane < node->planes; plane++)
        flow->rows->real_sum[coding.element](request->out[plane], request->taps + plane * taps,
                                             &sum, request->count);
}

static size_t column_bytes(const pxf_cpu_node *node, size_t pixels)
{
    return (pixels * node->step + PXF_MAX_LANES) * PXF_MAX_LANES * sizeof(float);
}

static size_t across_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    const resampler *self = node->params;
    return self->source_bytes + column_bytes(node, self->run) +
           pxf_row_pitch(rect.width * pxf_node_pixel_bytes(node));
}

static void make_across(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const resampler *self = node->params;
    const pxf_coding coding = node->inputs->node->coding;
    const int32_t rows = request->rect.height;
    uint8_t *results = request->scratch + self->source_bytes;
    uint8_t *spare_row = results + column_bytes(node, self->run);
    const pxf_stretch stretch = {self->axis,      request->rect.x, request->rect.width,
                                 node->step,      self->run,       coding.element,
                                 coding.unit,     self->packing,   (float *)request->scratch,
                                 (float *)results};
    pxf_flow_inputs(flow, node, self->axis->first[request->rect.x], request->rect.y, rows,
                    request->taps);
    for (int32_t plane = 0; plane < node->planes; plane++) {
        const void *in[PXF_MAX_LANES];
        void *out[PXF_MAX_LANES];
        for (int32_t i = 0; i < node->batch; i++) {
            in[i] = request->taps[plane * rows + PXF_MIN(i, rows - 1)];
            out[i] = i < rows ? pxf_flow_out(flow, node, plane, request->rect.y + i) : spare_row;
        }
        flow->rows->stretch(out, in, &stretch);
    }
}

static const pxf_node_ops down_type = {
    .make = make_down, .needs = down_needs, .scratch = down_scratch};
static const pxf_node_ops across_type = {
    .make = make_across, .needs = across_needs, .scratch = across_scratch};

static void plan_runs(resampler *self, const pxf_cpu_node *node, int32_t source_width)
{
    const int32_t *first = self->axis->first;
    int64_t run = (int64_t)RUN_SAMPLES * node->width / (node->width + source_width) / node->step;
    self->run = (int32_t)PXF_MAX(run / PXF_MAX_LANES, 1) * PXF_MAX_LANES;
    int32_t widest = 0;
    for (int32_t x = 0; x < node->width; x++)
        widest = PXF_MAX(widest, first[PXF_MIN(x + self->run, node->width) - 1] - first[x]);
    self->source_bytes = column_bytes(node, (size_t)widest + self->axis->taps);
}

/* 0 if that would be off by more than the error budget. */
static float whole_weight(const pxf_stage *stage, double budget)
{
    const pxf_resample_axis *axis = &stage->primitive.resample.axis[1];
    float heaviest = 0;
    for (size_t i = 0; i < (size_t)stage->height * axis->taps; i++)
        heaviest = PXF_MAX(heaviest, fabsf(axis->weights[i]));
    const pxf_lobes lobes = pxf_primitive_lobes(&stage->primitive);
    const double gain = lobes.positive + lobes.negative;
    const double whole = floor(fmin((INT16_MAX - 1.0) / heaviest, INT32_MAX / 256.0 / gain));
    return (axis->taps + 1) / 2.0 / whole * gain <= budget ? (float)whole : 0;
}

static void add_axis(pxf_build *build, const pxf_stage *stage, int32_t axis, pxf_signals *signals,
                     pxf_coding coding, double budget)
{
    resampler *self = pxf_build_alloc(build, 1, sizeof *self);
    self->axis = &stage->primitive.resample.axis[axis];
    self->packing = pxf_coding_packing(coding);
    pxf_cpu_node *node = pxf_build_node(build, axis ? &down_type : &across_type, signals->channel,
                                        signals->count, self);
    node->coding = coding;
    node->cost = (float)self->axis->taps + (axis ? 2 : 10);
    if (axis) {
        node->height = stage->height;
        node->window = self->axis->taps;
        if (signals->channel->node->coding.element == PXF_ELEMENT_U8 && budget > 0 &&
            node->window > 1 && build->rows->byte_sum)
            self->whole = whole_weight(stage, budget);
        node->inputs->node->is_fetched |= self->whole > 0;
    } else {
        node->width = stage->width;
        node->window = node->batch = build->rows->lanes;
        plan_runs(self, node, stage->input_width);
    }
    node->tap_count = node->window * node->planes + 1;
    pxf_signals_from(signals, node);
}

static void lower_resample(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                           pxf_precision precision)
{
    const pxf_resample_axis *axes = stage->primitive.resample.axis;
    /* Going across costs more, so it is done where there are fewer rows. */
    int32_t first = stage->height <= stage->input_height, second = !first;
    if (axes[first].taps)
        add_axis(build, stage, first, signals,
                 pxf_coding_for(axes[second].taps ? 0 : precision.codes), precision.error_budget);
    if (axes[second].taps)
        add_axis(build, stage, second, signals, pxf_coding_for(precision.codes),
                 precision.error_budget);
}

static pxf_stage_numerics resample_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    (void)stage;
    return (pxf_stage_numerics){.input_format = PXF_INPUT_ANY, .approximates = true};
}

static pxf_stage_access resample_access(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    const pxf_resample_axis *axis = stage->primitive.resample.axis;
    return (pxf_stage_access){.resamples = true,
                              .shrinks_much = axis[0].from > LARGE_RATIO * axis[0].to ||
                                              axis[1].from > LARGE_RATIO * axis[1].to};
}

const pxf_cpu_primitive pxf_cpu_resample = {lower_resample, resample_numerics, resample_access};
