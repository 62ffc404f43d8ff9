/* The functions that read around each pixel. */
#include "trial.h"

#include <string.h>

enum { MAX_SIDE = 2 * PXF_COUNTED_RADIUS + 1 };

static pxf_element lane_of(const trial *self)
{
    return self->variant % PXF_ELEMENT_COUNT;
}

static int32_t step_of(const trial *self)
{
    return 1 + self->variant / PXF_ELEMENT_COUNT % PXF_MAX_CHANNELS;
}

enum { FORMATS = PXF_ELEMENT_COUNT * PXF_MAX_CHANNELS };

static void fold(trial *self)
{
    const pxf_fold kind = self->variant / PXF_ELEMENT_COUNT;
    const pxf_element element = kind == PXF_FOLD_ADD ? PXF_ELEMENT_F32 : lane_of(self);
    const int32_t taps = trial_int(self, 1, 7);
    const void *in[MAX_SIDE];
    for (int32_t k = 0; k < taps; k++)
        in[k] = trial_input(self, element, self->count);
    void *out = trial_output(self, element, self->count, 0);
    CALL(self, fold[kind][element], out, in, taps, self->count);
}

/* It is held to a fold for each row. */
static void fold_stack(trial *self)
{
    const pxf_fold kind = self->variant % 2;
    const pxf_element element = self->variant / 2;
    const int32_t taps = 2 * trial_int(self, 1, 6) + 1;
    const void *in[2 * 6 + PXF_STACKED_ROWS];
    void *out[PXF_STACKED_ROWS];
    for (int32_t k = 0; k < taps + PXF_STACKED_ROWS - 1; k++)
        in[k] = trial_input(self, element, self->count);
    for (int32_t y = 0; y < PXF_STACKED_ROWS; y++)
        out[y] = trial_output(self, element, self->count, 0);
    if (self->side)
        CALL(self, fold_stack, kind, element, out, in, taps, self->count);
    while (!self->side && trial_again(self))
        for (int32_t y = 0; y < PXF_STACKED_ROWS; y++)
            self->rows->fold[kind][element](out[y], in + y, taps, self->count);
}

static void slide(trial *self)
{
    const pxf_element element = self->variant / 2;
    uint32_t *columns = trial_input(self, PXF_ELEMENT_U8, self->count * sizeof *columns);
    const void *entering = trial_input(self, element, self->count);
    const void *leaving = self->variant % 2 ? trial_input(self, element, self->count) : NULL;
    CALL(self, slide[element], columns, entering, leaving, self->count);
}

static void box_means(trial *self)
{
    double tolerance;
    pxf_box_window box = {.side = 2 * trial_int(self, 0, 40) + 1, .step = 1 + self->variant};
    box.scale = 1e-4F / (float)box.side;
    box.packing = trial_packing(self, &tolerance);
    const size_t count = self->count * box.step, reach = count + (box.side - 1) * box.step;
    uint32_t *columns = trial_input(self, PXF_ELEMENT_U8, reach * sizeof *columns);
    for (size_t i = 0; i < reach; i++)
        columns[i] %= 10000;
    box.sums = trial_scratch(self, (reach + PXF_MAX_LANES) * sizeof *columns + PXF_ROW_PADDING);
    void *out = trial_output(self, box.packing.element, count, tolerance);
    CALL(self, box_means, out, columns, &box, count);
}

static void median_network(trial *self)
{
    const int32_t radius = 1 + self->variant / FORMATS, step = step_of(self);
    const int32_t rows = PXF_STACKED_ROWS;
    const pxf_element element = lane_of(self);
    const void *in[MAX_SIDE];
    void *out[PXF_STACKED_ROWS];
    for (int32_t y = 0; y < rows + 2 * radius; y++)
        in[y] = trial_input(self, element, (self->count + 2 * radius) * step);
    for (int32_t y = 0; y < rows; y++)
        out[y] = trial_output(self, element, self->count * step, 0);
    if (radius == 1)
        CALL(self, median3[element], out, in, step, (pxf_row_strip){.data = in[0]},
             self->count * step);
    else
        CALL(self, median5[element], out, in, step, self->count * step);
}

static void median_counted(trial *self)
{
    const int32_t radius = trial_int(self, 3, PXF_COUNTED_RADIUS), step = 1 + self->variant / 3;
    const pxf_element element = self->variant % 3;
    const size_t width = self->count % 300 + 1;
    const void *in[MAX_SIDE];
    for (int32_t y = 0; y <= 2 * radius; y++)
        in[y] = trial_input(self, element, (width + 2 * radius) * step);
    void *out = trial_output(self, element, width * step, 0);
    CALL(self, median_counted[element], out, in, radius, step, width * step);
}

/* Also holds the histograms to the method that counts. */
static void median_histogram(trial *self)
{
    const int32_t radius = trial_int(self, 3, PXF_COUNTED_RADIUS), side = 2 * radius + 1;
    const int32_t step = 1 + self->variant;
    const size_t width = self->count % 300 + 1, count = (width + side - 1) * step;
    pxf_column_counts *columns = trial_scratch(self, count * sizeof *columns);
    memset(columns, 0, count * sizeof *columns);
    const void *in[MAX_SIDE + 1];
    for (int32_t y = 0; y <= side; y++) {
        in[y] = trial_input(self, PXF_ELEMENT_U8, count);
        self->rows->slide_counts(columns, in[y], y == side ? in[0] : NULL, count);
    }
    uint8_t *out = trial_exact_output(self, width * step);
    uint8_t *wanted = trial_output(self, PXF_ELEMENT_U8, width * step, 0);
    CALL(self, median_of_counts, out, columns, side, step, width);
    self->rows->median_counted[PXF_ELEMENT_U8](wanted, in + 1, radius, step, width * step);
    assert_memory_equal(out, wanted, width * step);
}

static void median_block(trial *self)
{
    pxf_median_block block = {.step = step_of(self), .element = lane_of(self)};
    block.radius = trial_int(self, 3, 4);
    block.width = (int32_t)self->count % 37 + 1;
    block.height = trial_int(self, 1, 4);
    const int32_t columns = block.width + 2 * block.radius, rows = block.height + 2 * block.radius;
    block.scratch = trial_scratch(self, (size_t)columns * rows * PXF_MEDIAN_SCRATCH);
    const void *in[MAX_SIDE];
    void *out[MAX_SIDE];
    for (int32_t y = 0; y < rows; y++)
        in[y] = trial_input(self, block.element, (size_t)columns * block.step);
    for (int32_t y = 0; y < block.height; y++)
        out[y] = trial_output(self, block.element, (size_t)block.width * block.step, 0);
    CALL(self, median_block, out, in, &block);
}

static void bilateral(trial *self)
{
    const pxf_bilateral window = {.radius = trial_int(self, 1, 2), .space = -0.3F, .range = -9};
    const int32_t channels = 1 + self->variant, side = 2 * window.radius + 1;
    double tolerance;
    const pxf_packing packing = trial_packing(self, &tolerance);
    const void *in[PXF_MAX_CHANNELS * MAX_SIDE];
    void *out[PXF_MAX_CHANNELS];
    for (int32_t i = 0; i < channels * side; i++)
        in[i] = trial_floats(self, self->count + side - 1, 0, 1) + window.radius;
    for (int32_t c = 0; c < channels; c++)
        out[c] = trial_output(self, packing.element, self->count, tolerance);
    CALL(self, bilateral, out, in, &window, channels, &packing, self->count);
}

static void stretch(trial *self)
{
    const int32_t width = (int32_t)self->count % 300 + 1, taps = trial_int(self, 1, 9);
    const double ratio = test_random_real(&self->random, 0.3, 3);
    int32_t *first = trial_scratch(self, width * sizeof *first);
    for (int32_t x = 0; x < width; x++)
        first[x] = (int32_t)(x * ratio);
    const pxf_filter_bank bank = {taps, first,
                                  trial_floats(self, (size_t)width * taps, -0.1, 2.0 / taps)};
    double tolerance;
    pxf_stretch job = {.bank = bank,
                       .width = width,
                       .step = step_of(self),
                       .run = 2 * PXF_MAX_LANES,
                       .element = lane_of(self),
                       .packing = trial_packing(self, &tolerance)};
    for (int32_t c = 0; c < job.step; c++)
        job.gains[c] = (pxf_gain){trial_unit(job.element), 0.01F * (float)c};
    const size_t column = PXF_MAX_LANES * sizeof(float);
    job.columns = trial_scratch(self, ((3 * job.run + taps) * job.step + PXF_MAX_LANES) * column);
    job.results = trial_scratch(self, (job.run * job.step + PXF_MAX_LANES) * column);
    const void *in[PXF_MAX_LANES];
    void *out[PXF_MAX_LANES];
    for (int32_t y = 0; y < PXF_MAX_LANES; y++) {
        in[y] = trial_input(self, job.element, (size_t)(first[width - 1] + taps) * job.step);
        out[y] = trial_output(self, job.packing.element, (size_t)width * job.step, tolerance);
    }
    while (trial_again(self))
        for (int32_t y = 0; y < PXF_MAX_LANES; y += self->rows->lanes)
            self->rows->stretch(out + y, in + y, &job);
}

/* Its definition stands in for a level that lacks it. */
static void spread(trial *self)
{
    const int32_t width = (int32_t)self->count % 300 + 1, taps = trial_int(self, 1, 4),
                  step = step_of(self);
    const double ratio = test_random_real(&self->random, 0.2, 1);
    const pxf_element element = lane_of(self);
    int32_t *first = trial_scratch(self, width * sizeof *first);
    for (int32_t x = 0; x < width; x++)
        first[x] = (int32_t)(x * ratio);
    const float *weights = trial_floats(self, (size_t)width * taps, -0.1, 2.0 / taps);
    const size_t samples = (size_t)width * step, given = (size_t)(first[width - 1] + taps) * step;
    const pxf_spread job = {
        .bank = {taps, first, weights},
        .width = width,
        .step = step,
        .unit = trial_unit(element),
        .table = trial_scratch(self, pxf_round_up(pxf_spread_bytes(taps, samples), 64))};
    const void *in[PXF_STACKED_ROWS];
    void *out[PXF_STACKED_ROWS];
    for (int32_t y = 0; y < PXF_STACKED_ROWS; y++) {
        in[y] = trial_input(self, element, given);
        out[y] = trial_output(self, PXF_ELEMENT_F32, samples, 1e-6);
    }
    float *reals = trial_scratch(self, given * sizeof(float) + PXF_ROW_PADDING);
    if (self->rows->plan_spread) {
        self->rows->plan_spread(&job);
        CALL(self, spread[element], out, in, &job);
        return;
    }
    const pxf_real_sum convert = {
        .taps = 1, .weights = &job.unit, .packing.element = PXF_ELEMENT_F32};
    while (trial_again(self))
        for (int32_t y = 0; y < PXF_STACKED_ROWS; y++) {
            self->rows->real_sum[element](reals, in + y, &convert, given);
            for (size_t i = 0; i < samples; i++) {
                double wanted = 0;
                for (int32_t t = 0; t < taps; t++)
                    wanted += (double)weights[i / step * taps + t] *
                              reals[(first[i / step] + t) * step + i % step];
                ((float *)out[y])[i] = (float)wanted;
            }
        }
}

/* The row enters the surface at one side and leaves it at another. */
static void warp(trial *self)
{
    enum { SIDE = 40 };
    const double slope = (SIDE + 8.0) / (double)self->count;
    pxf_warp map = {.projective = self->variant / FORMATS % 2,
                    .weighs_alpha =
                        self->variant >= 2 * FORMATS && lane_of(self) != PXF_ELEMENT_I16,
                    .matrix = {{slope, 0, -1.3}, {slope * 0.4, 1, 0.7}, {0, 0, 1}}};
    map.matrix[2][0] = map.projective ? slope / 500 : 0;
    map.method = (pxf_warp_method)trial_int(self, PXF_WARP_LINEAR, PXF_WARP_CUBIC);
    map.edge = (pxf_edge)trial_int(self, PXF_EDGE_CLAMP, PXF_EDGE_ZERO);
    map.extends = map.edge != PXF_EDGE_ZERO;
    /* A division by an alpha that has rung down to nearly 0 would magnify any rounding. */
    map.weighs_alpha &= map.method == PXF_WARP_LINEAR;
    double tolerance;
    pxf_sampler sampler = {.warp = &map,
                           .fill = {0.1F, 0.2F, 0.3F, 0.4F},
                           .step = step_of(self),

                           .element = lane_of(self),
                           .unit = trial_unit(lane_of(self)),
                           .packing = trial_packing(self, &tolerance)};
    sampler.surface =
        (pxf_surface){trial_exact_input(self, sampler.element, (size_t)SIDE * SIDE * sampler.step),
                      SIDE * sampler.step * pxf_element_bytes(sampler.element),
                      {2, 3, SIDE, SIDE}};
    void *out[PXF_MAX_CHANNELS];
    sampler.size[0] = SIDE + 2;
    sampler.size[1] = trial_int(self, 0, 3) ? SIDE + 3 : PXF_MAX_SIDE;
    sampler.is_coarse =
        sampler.element == PXF_ELEMENT_U8 && sampler.step != 2 && trial_int(self, 0, 1);
    if (sampler.is_coarse)
        sampler.packing = pxf_coding_packing(pxf_coding_for(UINT8_MAX));
    tolerance = sampler.is_coarse ? 1 : tolerance;
    sampler.packs = sampler.step >= 3 && sampler.packing.element == PXF_ELEMENT_U8;
    if (map.method == PXF_WARP_NEAREST) {
        sampler.packs = true;
        sampler.packing.element = sampler.element;
        tolerance = 0;
    }
    for (int32_t c = 0; c < (sampler.packs ? 1 : sampler.step); c++)
        out[c] = trial_output(self, sampler.packing.element,
                              self->count * (sampler.packs ? sampler.step : 1), tolerance);
    const int32_t y = trial_int(self, 0, SIDE - 10);
    CALL(self, warp, out, &sampler, 0, y, (int32_t)self->count);
}

const trial_check window_checks[] = {
    {"fold", fold, 2 * PXF_ELEMENT_COUNT + 1},
    {"fold_stack", fold_stack, 6},
    {"slide", slide, 6},
    {"box_means", box_means, PXF_MAX_CHANNELS},
    {"median_network", median_network, 2 * FORMATS},
    {"median_counted", median_counted, 3 * PXF_MAX_CHANNELS},
    {"median_histogram", median_histogram, PXF_MAX_CHANNELS},
    {"median_block", median_block, FORMATS},
    {"bilateral", bilateral, PXF_MAX_CHANNELS},
    {"stretch", stretch, FORMATS},
    {"spread", spread, FORMATS},
    {"warp", warp, 4 * FORMATS},
    {0},
};
