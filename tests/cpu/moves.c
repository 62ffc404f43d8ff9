/* The functions that move samples, or look them up. */
#include "trial.h"

#include <math.h>
#include <string.h>

static const int32_t pixel_sizes[] = {1, 2, 3, 4, 6, 8, 12, 16};

static void split(trial *self)
{
    const int32_t step = 2 + self->variant % 3, bytes = 1 << self->variant / 3;
    const void *in = trial_input(self, PXF_ELEMENT_U8, self->count * step * bytes);
    void *out[PXF_MAX_CHANNELS];
    for (int32_t c = 0; c < step; c++)
        out[c] = trial_output(self, PXF_ELEMENT_U8, self->count * bytes, 0);
    CALL(self, split, out, in, step, bytes, self->count);
}

static void join(trial *self)
{
    const int32_t step = 2 + self->variant % 3, bytes = 1 << self->variant / 3;
    void *out = trial_output(self, PXF_ELEMENT_U8, self->count * step * bytes, 0);
    const void *in[PXF_MAX_CHANNELS];
    for (int32_t c = 0; c < step; c++)
        in[c] = trial_input(self, PXF_ELEMENT_U8, self->count * bytes);
    CALL(self, join, out, in, step, bytes, self->count);
}

/* Variants are decoding and encoding, of f16, bf16 and int16 in turn. */
static void recode(trial *self)
{
    const bool encodes = self->variant % 2, is_float = self->variant < 4;
    const pxf_recoder *recoders[] = {&self->rows->f16, &self->rows->bf16, &self->rows->int16};
    const pxf_recoder *recoder = recoders[self->variant / 2];
    const size_t in_bytes = is_float && encodes ? 4 : 2, out_bytes = is_float && !encodes ? 4 : 2;
    uint8_t *in = trial_input(self, PXF_ELEMENT_U8, self->count * in_bytes);
    /* Processors differ in which bits of a NaN they keep, so no exponent is left at its largest. */
    for (size_t i = 0; is_float && i < self->count; i++)
        in[(i + 1) * in_bytes - 1] &= 0xfb;
    void *out = trial_output(self, PXF_ELEMENT_U8, self->count * out_bytes, 0);
    while (trial_again(self))
        (encodes ? recoder->encode : recoder->decode)(out, in, self->count);
}

static void reverse(trial *self)
{
    const size_t bytes = pixel_sizes[self->variant];
    const uint8_t *in = trial_exact_input(self, PXF_ELEMENT_U8, self->count * bytes);
    uint8_t *out = trial_exact_output(self, self->count * bytes);
    CALL(self, reverse, out, 0, in, 0, (int32_t)bytes, self->count, 1);
}

static void transpose(trial *self)
{
    const int32_t bytes = pixel_sizes[self->variant], width = (int32_t)self->count;
    const int32_t height = self->calls > 1 ? 32 : trial_int(self, 1, 40);
    const ptrdiff_t stride = height * bytes, way = trial_int(self, 0, 1) ? 1 : -1;
    const uint8_t *in = trial_exact_input(self, PXF_ELEMENT_U8, self->count * stride);
    uint8_t *out = trial_exact_output(self, self->count * stride);
    in += way < 0 ? (width - 1) * stride : 0;
    CALL(self, transpose, out, width * bytes, in, way * stride, bytes, width, height);
    for (ptrdiff_t i = 0; i < width * height; i++)
        assert_memory_equal(out + i * bytes, in + i % width * way * stride + i / width * bytes,
                            bytes);
}

static void swizzle(trial *self)
{
    pxf_swizzle job = {.in_advance = trial_int(self, 1, PXF_PIECE_BYTES),
                       .out_advance = trial_int(self, 1, PXF_PIECE_BYTES)};
    for (int32_t i = 0; i < job.out_advance; i++) {
        job.index[i] = (uint8_t)(i % 5 == 4 ? PXF_NO_BYTE : trial_int(self, 0, job.in_advance - 1));
        job.fill[i] = i % 5 == 4 ? 77 : 0;
    }
    const uint8_t *in = trial_input(self, PXF_ELEMENT_U8, self->count * job.in_advance);
    uint8_t *out = trial_output(self, PXF_ELEMENT_U8, self->count * job.out_advance, 0);
    CALL(self, swizzle, out, in, &job, self->count * job.out_advance);
}

static void reorder(trial *self)
{
    const int32_t bytes = 1 << self->variant, pixel = 3 * bytes,
                  advance = PXF_PIECE_BYTES / pixel * pixel;
    const int32_t order[] = {trial_int(self, 0, 2), trial_int(self, 0, 2), trial_int(self, 0, 2)};
    pxf_swizzle job = {.in_advance = advance, .out_advance = advance, .reordered_bytes = bytes};
    for (int32_t i = 0; i < advance; i++)
        job.index[i] = (uint8_t)(i - i % pixel + order[i % pixel / bytes] * bytes + i % bytes);
    const uint8_t *in = trial_input(self, PXF_ELEMENT_U8, self->count * pixel);
    uint8_t *out = trial_output(self, PXF_ELEMENT_U8, self->count * pixel, 0);
    CALL(self, swizzle, out, in, &job, self->count * pixel);
    for (size_t i = 0; i < self->count * pixel; i++)
        assert_int_equal(out[i], in[i - i % pixel + job.index[i % pixel]]);
}

static void pick(trial *self)
{
    enum { MADE = 11 };
    pxf_pick *picks = trial_scratch(self, self->count * sizeof *picks);
    for (int32_t k = 0; k < (int32_t)self->count; k++) {
        picks[k] = (pxf_pick){.from = trial_int(self, 0, (int32_t)self->count), .to = k * MADE};
        for (int32_t i = 0; i < MADE; i++)
            picks[k].index[i] = (uint8_t)trial_int(self, 0, PXF_PIECE_BYTES - 1);
    }
    const uint8_t *in = trial_input(self, PXF_ELEMENT_U8, self->count + PXF_PIECE_BYTES);
    uint8_t *out = trial_output(self, PXF_ELEMENT_U8, self->count * MADE, 0);
    CALL(self, pick, out, in, picks, (int32_t)self->count);
}

static void halve(trial *self)
{
    const pxf_element element =
        (pxf_element[]){PXF_ELEMENT_U8, PXF_ELEMENT_U16, PXF_ELEMENT_F32}[self->variant % 3];
    const size_t step = 1 + self->variant / 3;
    const uint8_t *in[2];
    for (int32_t y = 0; y < 2; y++)
        in[y] = trial_input(self, element, 2 * self->count * step);
    uint8_t *out = trial_output(self, element, self->count * step, 0);
    CALL(self, halve[element], out, (const void *const *)in, (int32_t)step, self->count);
    for (size_t i = 0; element == PXF_ELEMENT_U8 && i < self->count * step; i++) {
        const size_t left = 2 * i - i % step, right = left + step;
        assert_int_equal(out[i], (in[0][left] + in[0][right] + in[1][left] + in[1][right] + 2) / 4);
    }
}

static void copy(trial *self)
{
    const void *in = trial_exact_input(self, PXF_ELEMENT_U8, self->count);
    void *out = trial_exact_output(self, self->count);
    if (self->variant)
        CALL(self, stream, out, in, self->count);
    else
        CALL(self, copy, out, in, in, self->count);
}

/* The variant says whether the input, and the output, have gaps between their rows. */
static void copy_rows(trial *self)
{
    enum { ROWS = 3, GAP = 5 };
    const ptrdiff_t bytes = (ptrdiff_t)self->count;
    const ptrdiff_t from = bytes + self->variant % 2 * GAP, to = bytes + self->variant / 2 * GAP;
    const uint8_t *in = trial_exact_input(self, PXF_ELEMENT_U8, (ROWS - 1) * from + bytes);
    uint8_t *out = trial_exact_output(self, (ROWS - 1) * to + bytes);
    memset(out, 0, (ROWS - 1) * to + bytes);
    CALL(self, copy_rows, out, to, in, from, bytes, ROWS);
    for (ptrdiff_t i = 0; i < (ROWS - 1) * to + bytes; i++)
        assert_int_equal(out[i], i % to < bytes ? in[i / to * from + i % to] : 0);
}

static void fill_table(trial *self, pxf_lookup *table, int32_t low, int32_t high, bool is_curve)
{
    const double exponent = test_random_real(&self->random, 0.3, 3);
    float values[256];
    for (int32_t i = 0; i < 256; i++)
        values[i] = (float)(is_curve ? low + (high - low) * pow(i / 255.0, exponent)
                                     : trial_int(self, low, high));
    const double allowed = (high - low) * 5e-4;
    const double error = self->rows->tabulate(
        table, &(pxf_lookup_values){values, (float)low, (float)high, 1, 0}, allowed);
    assert_int_equal(table->is_curve, is_curve);
    test_require(error <= fmax(allowed, 0.5));
    for (int32_t i = 0; i < 256; i++)
        assert_near(low < 0 ? (int16_t)table->words[i] : table->words[i], values[i],
                    error + 0x1p-16);
}

static void lookup(trial *self)
{
    pxf_lookup table;
    if (self->variant)
        fill_table(self, &table, -9000, 30000, self->variant == 2);
    else
        fill_table(self, &table, 0, UINT8_MAX, false);
    const uint8_t *in = trial_input(self, PXF_ELEMENT_U8, self->count);
    void *out =
        trial_output(self, self->variant ? PXF_ELEMENT_U16 : PXF_ELEMENT_U8, self->count, 0);
    if (self->variant)
        CALL(self, lookup16, out, in, &table, self->count);
    else
        CALL(self, lookup8, out, in, &table, self->count);
}

static void lookup32(trial *self)
{
    const float *entries = trial_exact_input(self, PXF_ELEMENT_F32, 256);
    const uint8_t *in = trial_input(self, PXF_ELEMENT_U8, self->count);
    void *out = trial_output(self, PXF_ELEMENT_F32, self->count, 0);
    CALL(self, lookup32, out, in, entries, self->count);
}

/* For the levels that lack the function. */
static void look_up_plainly(void *out, const uint8_t *in, const pxf_pixel_sum *sum, size_t pixels)
{
    for (size_t i = 0; i < pixels; i++, in += sum->step) {
        int16_t total = (int16_t)(sum->tables[0].words[in[0]] + sum->tables[1].words[in[1]] +
                                  sum->tables[2].words[in[2]]);
        if (sum->narrow)
            ((uint8_t *)out)[i] = (uint8_t)PXF_MIN(PXF_MAX(total >> PXF_PIXEL_SUM_BITS, 0), 255);
        else
            ((int16_t *)out)[i] = total;
    }
}

static void look_up_pixels(trial *self)
{
    pxf_lookup tables[3];
    for (int32_t c = 0; c < 3; c++)
        fill_table(self, &tables[c], -4000, 10000, self->variant / 4);
    pxf_pixel_sum sum = {
        .step = 3 + self->variant % 2, .narrow = self->variant / 2 % 2, .tables = tables};
    const uint8_t *in = trial_input(self, PXF_ELEMENT_U8, self->count * sum.step);
    sum.ahead = in;
    void *out = trial_output(self, sum.narrow ? PXF_ELEMENT_U8 : PXF_ELEMENT_I16, self->count, 0);
    while (trial_again(self))
        (self->rows->look_up_pixels ? self->rows->look_up_pixels : look_up_plainly)(out, in, &sum,
                                                                                    self->count);
}

const trial_check move_checks[] = {
    {"split", split, 9},
    {"join", join, 9},
    {"recode", recode, 6},
    {"swizzle", swizzle, 8},
    {"reorder", reorder, 3},
    {"pick", pick, 1},
    {"halve", halve, 3 * PXF_MAX_CHANNELS},
    {"lookup32", lookup32, 1},
    {"reverse", reverse, TEST_COUNT(pixel_sizes)},
    {"transpose", transpose, TEST_COUNT(pixel_sizes)},
    {"copy", copy, 2},
    {"copy_rows", copy_rows, 4},
    {"lookup", lookup, 3},
    {"look_up_pixels", look_up_pixels, 8},
    {0},
};
