/* Resampling's rows that come in pairs, in whole numbers, or from a few taps. */
#include "trial.h"

#include "plan/byte_resample.h"

enum { MOST_TAPS = 10 };

static pxf_gain draw_gain(trial *self)
{
    return (pxf_gain){(float)test_random_real(&self->random, 0.5, 1),
                      (float)test_random_real(&self->random, -0.1, 0.1)};
}

static void sum_pair(trial *self)
{
    const pxf_element element = self->variant;
    const int32_t taps = trial_int(self, 1, MOST_TAPS / 2);
    pxf_sum_pair pair = {.taps = {taps, taps + trial_int(self, 0, 1)}};
    pair.lag = trial_int(self, 0, taps - 1);
    const void *in[MOST_TAPS];
    void *out[2];
    for (int32_t k = 0; k < pair.lag + pair.taps[1]; k++)
        in[k] = trial_input(self, element, self->count);
    for (int32_t j = 0; j < 2; j++) {
        pair.weights[j] = trial_floats(self, pair.taps[j], 0, trial_unit(element) / (float)taps);
        out[j] = trial_output(self, PXF_ELEMENT_F32, self->count, 1e-6);
    }
    CALL(self, sum_pair[element], out, in, &pair, self->count);
}

static void sparse(trial *self)
{
    const int32_t step = 1 + self->variant;
    const size_t length = pxf_round_up(self->count, PXF_MAX_LANES);
    int32_t *offsets = trial_scratch(self, length * sizeof *offsets);
    for (size_t x = 0; x < length; x++)
        offsets[x] = (int32_t)PXF_MIN(x, self->count - 1) * 5 / 2 * step;
    double tolerance;
    pxf_sparse job = {.offsets = offsets,
                      .down = {0.3F / UINT8_MAX, 0.7F / UINT8_MAX},
                      .packing = trial_packing(self, &tolerance)};
    const void *in[2];
    void *out[PXF_MAX_CHANNELS];
    for (int32_t j = 0; j < 2; j++) {
        job.across[j] = trial_floats(self, length, 0, 0.5);
        job.ahead[j] = in[j] = trial_input(self, PXF_ELEMENT_U8, offsets[length - 1] + 2 * step);
    }
    for (int32_t c = 0; c < step; c++) {
        job.gains[c] = draw_gain(self);
        out[c] = trial_output(self, job.packing.element, self->count, tolerance);
    }
    CALL(self, sparse[step - 1], out, in, &job, self->count);
}

/* Two words for one instruction, whose sums go below 0 and above 255. */
static uint32_t draw_words(trial *self, int32_t taps, bool is_low, bool is_other_low)
{
    const int32_t most = (1 << (PXF_BYTE_WEIGHT_BITS - 8)) * 3 / (taps + 1);
    const int32_t one = is_low ? trial_int(self, 0, UINT8_MAX) : trial_int(self, -most / 3, most);
    const int32_t other =
        is_other_low ? trial_int(self, 0, UINT8_MAX) : trial_int(self, -most / 3, most);
    return (uint16_t)one | (uint32_t)other << 16;
}

static void sum_bytes_down(trial *self)
{
    const int32_t taps = 2 * trial_int(self, 1, MOST_TAPS / 2);
    const pxf_gain gain = draw_gain(self);
    uint32_t pairs[MOST_TAPS];
    const void *in[MOST_TAPS];
    for (int32_t t = 0; t < taps; t++) {
        pairs[t] = draw_words(self, taps, t % 2 == 0, t % 2 == 0);
        in[t] = trial_input(self, PXF_ELEMENT_U8, self->count);
    }
    void *out = self->variant ? trial_output(self, PXF_ELEMENT_F32, self->count, 1e-6)
                              : trial_output(self, PXF_ELEMENT_U8, self->count, 0);
    CALL(self, sum_bytes_down, out, in, pairs, taps, self->variant ? &gain : NULL, self->count);
}

static void stretch_bytes(trial *self)
{
    const int32_t width = (int32_t)self->count % 300 + 1, taps = trial_int(self, 1, MOST_TAPS);
    const double ratio = test_random_real(&self->random, 0.3, 3);
    int32_t *first = trial_scratch(self, width * sizeof *first);
    uint32_t *weights = trial_scratch(self, (size_t)width * taps * sizeof *weights);
    uint32_t *biases = trial_scratch(self, width * sizeof *biases);
    for (int32_t x = 0; x < width; x++) {
        first[x] = (int32_t)(x * ratio);
        biases[x] = (uint32_t)trial_int(self, 0, UINT8_MAX) << PXF_BYTE_WEIGHT_BITS;
        for (int32_t t = 0; t < taps; t++)
            weights[x * taps + t] = draw_words(self, taps, true, false);
    }
    pxf_byte_stretch job = {.taps = taps,
                            .first = first,
                            .weights = weights,
                            .biases = biases,
                            .width = width,
                            .step = 1 + self->variant,
                            .run = 4 << trial_int(self, 0, 4)};
    job.columns =
        trial_scratch(self, (size_t)((3 * job.run + taps) * job.step + 4 * PXF_MAX_LANES) *
                                PXF_MAX_LANES * sizeof(uint32_t));
    const void *in[PXF_MAX_LANES];
    void *out[PXF_MAX_LANES];
    for (int32_t y = 0; y < PXF_MAX_LANES; y++) {
        in[y] = trial_input(self, PXF_ELEMENT_U8, (size_t)(first[width - 1] + taps) * job.step);
        out[y] = trial_output(self, PXF_ELEMENT_U8, (size_t)width * job.step, 0);
    }
    while (trial_again(self))
        for (int32_t y = 0; y < PXF_MAX_LANES; y += self->rows->lanes)
            self->rows->stretch_bytes(out + y, in + y, &job);
}

const trial_check resampling_checks[] = {
    {"sum_pair", sum_pair, PXF_ELEMENT_COUNT},
    {"sparse", sparse, PXF_MAX_CHANNELS},
    {"sum_bytes_down", sum_bytes_down, 2},
    {"stretch_bytes", stretch_bytes, PXF_MAX_CHANNELS},
    {0},
};
