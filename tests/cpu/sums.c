/* Weighted sums of rows, and of the colours of pixels. */
#include "trial.h"

#include "cpu/lower/sum.h"

#include <math.h>

enum { MAX_TAPS = 49, MAX_INPUTS = MAX_TAPS + PXF_STACKED_ROWS - 1 };

typedef struct shape {
    int32_t taps;
    bool mirrored, whole, is_mean;
} shape;

/* Those that can be stacked come first. */
static const shape shapes[] = {
    {5, true, true, true},    {11, true, true, true},    {5, true, true, false},
    {5, true, false, false},  {7, true, false, false},   {13, true, false, false},
    {17, true, false, false}, {49, true, false, false},  {3, true, true, false},
    {3, true, false, false},  {1, false, true, false},   {2, false, true, false},
    {2, false, false, false}, {3, false, false, false},  {4, false, true, false},
    {23, false, true, false}, {25, false, false, false},
};
enum { STACKED_SHAPES = 10, KINDS = 2 * PXF_ELEMENT_COUNT };

static void *bounded_input(trial *self, pxf_element element, int32_t most)
{
    void *row = trial_input(self, element, self->count);
    for (size_t i = 0; element == PXF_ELEMENT_I16 && i < self->count; i++)
        ((int16_t *)row)[i] = (int16_t)(((uint16_t *)row)[i] % (most + 1));
    return row;
}

/* The back end plans the sum, so that the arguments are such as it gives. */
static const pxf_sum *plan_sum(trial *self, pxf_build *build, shape form, pxf_cpu_node *input,
                               bool is_narrow)
{
    pxf_term terms[MAX_TAPS];
    double total = 0;
    for (int32_t k = 0; k < form.taps; k++) {
        double weight = form.whole ? trial_int(self, 1, form.is_mean ? 1 : 4)
                                   : test_random_real(&self->random, 1, 4);
        weight = form.mirrored && k > form.taps / 2 ? terms[form.taps - 1 - k].weight
                 : !form.mirrored && k % 4 == 3     ? -weight
                                                    : weight;
        terms[k] = (pxf_term){.weight = weight, .signal = {input, 0, 0, 1}};
        total += weight;
    }
    for (int32_t k = 0; k < form.taps; k++)
        terms[k].weight /= total;
    const pxf_formula formula = {.terms = terms, .count = form.taps};
    return pxf_sum_for(build, &formula,
                       (pxf_precision){is_narrow ? UINT8_MAX : 0, 0.4 / UINT8_MAX});
}

static void run_sum(trial *self, int32_t rows)
{
    const shape form = shapes[self->variant / KINDS];
    const pxf_element element = self->variant % PXF_ELEMENT_COUNT;
    const int32_t codes = form.whole ? UINT8_MAX : UINT8_MAX * 64;
    pxf_cpu_node input = {
        .coding = {element, element == PXF_ELEMENT_I16 ? 1.0 / codes : trial_unit(element)}};
    pxf_arena arena = {0};
    pxf_build build = {.rows = self->rows, .arena = &arena};
    if (setjmp(build.out_of_memory))
        test_fail("out of memory");
    const pxf_sum *sum =
        plan_sum(self, &build, form, &input, self->variant / PXF_ELEMENT_COUNT % 2);
    const double tolerance = sum->is_fixed ? 0 : sum->coding.element == PXF_ELEMENT_F32 ? 1e-5 : 1;
    const void *in[MAX_INPUTS];
    void *out[PXF_STACKED_ROWS];
    for (int32_t k = 0; k < form.taps + rows - 1; k++)
        in[k] = bounded_input(self, element, codes);
    for (int32_t y = 0; y < rows; y++)
        out[y] = trial_output(self, sum->coding.element, self->count, tolerance);
    if (rows == 1)
        while (trial_again(self))
            pxf_sum_run(self->rows, sum, out[0], in, self->count);
    else if (sum->is_fixed)
        CALL(self, fixed_stack[element], out, in, &sum->fixed, self->count);
    else
        CALL(self, real_stack[element], out, in, &sum->real, self->count);
    pxf_arena_free(&arena);
}

static void row_sum(trial *self)
{
    run_sum(self, 1);
}

static void stacked_sum(trial *self)
{
    run_sum(self, PXF_STACKED_ROWS);
}

/* Levels plan this in different ways, so each is held to the error that it owns up to. */
static void sum_along(trial *self)
{
    const int32_t step = 1 + self->variant % PXF_MAX_CHANNELS;
    const int32_t radius = (int32_t[]){3, 6, 9, 24}[self->variant / PXF_MAX_CHANNELS];
    pxf_cpu_node input = {.coding = pxf_coding_for(UINT8_MAX)};
    const uint8_t *row = trial_input(self, PXF_ELEMENT_U8, (self->count + 2 * radius) * step);
    pxf_term terms[MAX_TAPS];
    const void *in[MAX_TAPS] = {0};
    for (int32_t x = -radius; x <= radius; x++) {
        const double weight = exp(-4.5 * x * x / (radius * radius)) * 1.19 / radius;
        terms[radius + x] = (pxf_term){weight, {&input, 0, 0, 1}, x, 0};
        in[radius + x] = row + (radius + x) * step;
    }
    pxf_arena arena = {0};
    pxf_build build = {.rows = self->rows, .arena = &arena};
    if (setjmp(build.out_of_memory))
        test_fail("out of memory");
    const pxf_formula formula = {.terms = terms, .count = 2 * radius + 1};
    const pxf_sum *sum =
        pxf_sum_for(&build, &formula, (pxf_precision){.error_budget = 0.2 / UINT8_MAX});
    test_require(sum->is_fixed && !sum->fixed.quads == !self->rows->sum_along);
    int16_t *out = trial_scratch(self, self->count * step * sizeof *out + PXF_ROW_PADDING);
    while (trial_again(self))
        pxf_sum_run(self->rows, sum, out, in, self->count * step);
    for (size_t i = 0; i < self->count * step; i++) {
        double wanted = 0;
        for (int32_t k = 0; k < formula.count; k++)
            wanted += terms[k].weight * row[i + k * step] / UINT8_MAX;
        assert_near(out[i] * sum->coding.unit, wanted, sum->error);
    }
    pxf_arena_free(&arena);
}

static void byte_sum(trial *self)
{
    double tolerance;
    int16_t weights[MAX_TAPS];
    float reals[MAX_TAPS];
    pxf_byte_sum sum = {2 + 6 * self->variant, weights, .packing = trial_packing(self, &tolerance)};
    sum.unit = 1.0F / (float)(UINT8_MAX * 10000 * sum.taps);
    const void *in[MAX_TAPS];
    for (int32_t k = 0; k < sum.taps; k++) {
        in[k] = trial_input(self, PXF_ELEMENT_U8, self->count);
        weights[k] = (int16_t)trial_int(self, -9000, INT16_MAX);
        reals[k] = (float)weights[k] * sum.unit;
    }
    void *out = trial_output(self, sum.packing.element, self->count, tolerance);
    /* Floats stand in for a level that lacks it. */
    const pxf_real_sum real = {.taps = sum.taps, .weights = reals, .packing = sum.packing};
    if (self->rows->byte_sum)
        CALL(self, byte_sum, out, in, &sum, self->count);
    else
        CALL(self, real_sum[PXF_ELEMENT_U8], out, in, &real, self->count);
}

static void weigh_pixels(trial *self)
{
    pxf_pixel_sum sum = {.step = 3 + self->variant % 2,
                         .narrow = self->variant / 2,
                         .makes_pixels = self->variant / 4};
    sum.shift = sum.narrow ? 15 : 10;
    for (int32_t i = 0; i < 9; i++) {
        sum.bias[i / 3] = trial_int(self, -100000, 100000);
        sum.weights[i / 3][i % 3] = (int16_t)trial_int(self, -8000, INT16_MAX);
    }
    const uint8_t *in = trial_input(self, PXF_ELEMENT_U8, self->count * sum.step);
    void *out = trial_output(self, sum.narrow ? PXF_ELEMENT_U8 : PXF_ELEMENT_I16,
                             self->count * (sum.makes_pixels ? sum.step : 1), 0);
    sum.ahead = in;
    CALL(self, weigh_pixels, out, in, &sum, self->count);
}

/* It is held to a sum for each sample. */
static void mix_pixels(trial *self)
{
    const pxf_element element =
        (pxf_element[]){PXF_ELEMENT_U8, PXF_ELEMENT_U16, PXF_ELEMENT_F32}[self->variant % 3];
    pxf_pixel_mix mix = {.results = self->variant < 3 ? 1 : 3,
                         .packing = pxf_coding_packing((pxf_coding){element, trial_unit(element)})};
    for (int32_t i = 0; i < 9; i++)
        mix.weights[i / 3][i % 3] =
            (float)test_random_real(&self->random, -0.3, 1) * trial_unit(element);
    mix.is_sparse = self->variant >= 6;
    mix.is_diagonal = self->variant >= 9;
    for (int32_t i = 0; i < 9; i++)
        if (mix.is_diagonal ? i % 4 != 0 : mix.is_sparse && i % 4 == 1)
            mix.weights[i / 3][i % 3] = 0;
    mix.bias[0] = -0.1F;
    const size_t bytes = pxf_element_bytes(element);
    const uint8_t *in = trial_input(self, element, self->count * 3);
    uint8_t *out = trial_output(self, element, self->count * mix.results,
                                element == PXF_ELEMENT_F32 ? 1e-5 : 1);
    if (self->side)
        CALL(self, mix_pixels[element], out, in, &mix, self->count);
    while (!self->side && trial_again(self)) {
        for (size_t i = 0; i < self->count * mix.results; i++) {
            const uint8_t *pixel = in + i / mix.results * 3 * bytes;
            const pxf_real_sum sum = {.taps = 3,
                                      .weights = mix.weights[i % mix.results],
                                      .bias = mix.bias[i % mix.results],
                                      .packing = mix.packing};
            self->rows->real_sum[element](out + i * bytes,
                                          (const void *[]){pixel, pixel + bytes, pixel + 2 * bytes},
                                          &sum, 1);
        }
    }
}

static void accumulate(trial *self)
{
    double *total = trial_scratch(self, self->count * sizeof *total + PXF_ROW_PADDING);
    const float *in = trial_input(self, PXF_ELEMENT_F32, self->count);
    float *out = trial_input(self, PXF_ELEMENT_F32, self->count);
    for (size_t i = 0; i < self->count; i++)
        total[i] = test_random_real(&self->random, 0, 100);
    CALL(self, accumulate, total, in, out, self->variant, self->count);
}

static void glide(trial *self)
{
    pxf_glide how = {.radius = self->variant + 1, .bias = 0.25F};
    for (int32_t k = 0; k <= how.radius; k++)
        how.weights[k] = (float)test_random_real(&self->random, -0.1, 0.2);
    const float *in = trial_input(self, PXF_ELEMENT_F32, self->count + 2 * (size_t)how.radius);
    float *out = trial_output(self, PXF_ELEMENT_F32, self->count, 1e-6);
    CALL(self, glide, (uint8_t *)out, 0, (const void *[]){in}, 1, &how, self->count);
    for (size_t i = 0; i < self->count; i++) {
        double total = how.bias;
        for (int32_t k = 0; k <= 2 * how.radius; k++)
            total += in[i + k] * how.weights[PXF_MIN(k, 2 * how.radius - k)];
        assert_near(out[i], total, 1e-6);
    }
}

const trial_check sum_checks[] = {
    {"glide", glide, PXF_MAX_GLIDE_RADIUS},
    {"row_sum", row_sum, TEST_COUNT(shapes) * KINDS},
    {"stacked_sum", stacked_sum, STACKED_SHAPES *KINDS},
    {"sum_along", sum_along, 4 * PXF_MAX_CHANNELS},
    {"byte_sum", byte_sum, 4},
    {"weigh_pixels", weigh_pixels, 6},
    {"mix_pixels", mix_pixels, 12},
    {"accumulate", accumulate, 2},
    {0},
};
