/* Pixels with alpha: weighting by it, and finding those that are opaque. */
#include "trial.h"

#include <string.h>

static void premultiply_bytes(trial *self)
{
    const uint8_t *in = trial_input(self, PXF_ELEMENT_U8, self->count * 4);
    uint16_t *out = trial_output(self, PXF_ELEMENT_U16, self->count * 4, 0);
    CALL(self, premultiply_bytes, out, in, self->count);
    for (size_t i = 0; i < self->count * 4; i++)
        assert_int_equal(out[i], in[i] * (i % 4 == 3 ? UINT8_MAX : in[i | 3]));
}

static void premultiply(trial *self)
{
    const pxf_element element = self->variant;
    const void *in = trial_input(self, element, self->count * 4);
    void *out = trial_output(self, PXF_ELEMENT_F32, self->count * 4, 0);
    CALL(self, premultiply[element], out, in, trial_unit(element), self->count);
}

static void unpremultiply(trial *self)
{
    double tolerance;
    const pxf_unweighing how = {0.1F, trial_packing(self, &tolerance)};
    const void *in = trial_input(self, PXF_ELEMENT_F32, self->count * 4);
    void *out = trial_output(self, how.packing.element, self->count * 4, tolerance);
    CALL(self, unpremultiply, out, in, &how, self->count);
}

/* Makes every pixel opaque, and then may spoil one byte of one alpha. */
static void opacity(trial *self)
{
    const int32_t bytes = 1 + self->variant % 2, pixel = bytes * (self->variant / 2 % 2 ? 2 : 4);
    const bool is_opaque = self->variant / 4 % 2, is_exact = self->variant / 8;
    uint8_t *in =
        (is_exact ? trial_exact_input : trial_input)(self, PXF_ELEMENT_U8, self->count * pixel);
    for (size_t i = 1; i <= self->count; i++)
        memset(in + i * pixel - bytes, UINT8_MAX, bytes);
    const int32_t spoilt = trial_int(self, 0, (int32_t)self->count - 1);
    in[(spoilt + 1) * pixel - trial_int(self, 1, bytes)] -= !is_opaque;
    if (is_exact) {
        while (trial_again(self))
            assert_int_equal(self->rows->is_opaque(in, self->count * pixel, pixel, bytes),
                             is_opaque);
        return;
    }
    uint8_t *out = trial_output(self, PXF_ELEMENT_U8, self->count, 0);
    CALL(self, clearness, out, in, pixel, bytes, self->count);
    for (int32_t i = 0; i < (int32_t)self->count; i++)
        assert_int_equal(out[i], i == spoilt && !is_opaque ? UINT8_MAX : 0);
}

static void run_of_zeros(trial *self)
{
    const pxf_element element = self->variant % 2 ? PXF_ELEMENT_F32 : PXF_ELEMENT_U8;
    const bool are_zeros = self->variant / 2;
    const size_t bytes = pxf_element_bytes(element), run = trial_int(self, 0, (int32_t)self->count);
    uint8_t *in = trial_input(self, element, self->count);
    memset(in, !are_zeros, run * bytes);
    if (run < self->count)
        memset(in + run * bytes, are_zeros, bytes);
    while (trial_again(self))
        assert_int_equal(self->rows->run_of_zeros(in, element, are_zeros, self->count), run);
}

const trial_check alpha_checks[] = {
    {"premultiply_bytes", premultiply_bytes, 1}, {"premultiply", premultiply, PXF_ELEMENT_COUNT},
    {"unpremultiply", unpremultiply, 4},         {"opacity", opacity, 16},
    {"run_of_zeros", run_of_zeros, 4},           {0},
};
