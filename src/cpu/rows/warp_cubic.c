/* Bicubic sampling. */
#include "cpu/rows/warp.h"

INLINE void weigh_vector(pxf_element element, int32_t step, bool weighs, const pixel_run *self,
                         const sampler_job *job, int32_t v, vf32 *values)
{
    const int32_t bytes = pxf_element_bytes(element), pixel = step * bytes;
    vf32 across[4], down[4];
    cubic_weights(fraction_of(&self->x[v]), across);
    cubic_weights(fraction_of(&self->y[v]), down);
    EACH (c, step)
        values[c] = splat(0);
#pragma GCC unroll 1
    for (int32_t row = 0; row < 4; row++) {
        vi32 words[4 * PXF_MAX_CHANNELS];
        load_words(4 * pixel, words, job->data + row * job->stride, self->offsets + v * LANES);
        vf32 sums[PXF_MAX_CHANNELS];
        EACH (t, 4) {
            vf32 weight = across[t];
            if (weighs) {
                weight *= code_at(element, words, (t + 1) * pixel - bytes);
                sums[step - 1] = t ? sums[step - 1] + weight : weight;
            }
            EACH (c, step - weighs) {
                const vf32 tap = code_at(element, words, t * pixel + c * bytes);
                sums[c] = t ? mad(tap, weight, sums[c]) : tap * weight;
            }
        }
        EACH (c, step)
            values[c] = mad(sums[c], down[row], values[c]);
    }
}

FOR_ELEMENTS(DEFINE_SAMPLING, sample)

sampling_function *AT_LEVEL(pxf_cubic_sampling)(const pxf_sampler *sampler)
{
    sampling_function *functions[PXF_ELEMENT_COUNT];
    SET_ELEMENTS(functions, sample);
    return functions[sampler->element];
}
