/* Sampling that copies whole pixels. */
#include "cpu/rows/warp.h"

INLINE void copy_vector(int32_t pixel, uint8_t *out, const uint8_t *data, const int32_t *offsets)
{
    if (pixel == 1) {
        const vu8 bytes = narrow_quarter(load_words_at(data, offsets) & UINT8_MAX);
        memcpy(out, &bytes, LANES);
    } else if (pixel == 2) {
        const vi32 codes = load_words_at(data, offsets) & UINT16_MAX;
        const vu16 words = narrow_words(codes, codes);
        memcpy(out, &words, sizeof words / 2);
    } else if (pixel == 4) {
        store(out, 0, (vu8)load_words_at(data, offsets));
    } else {
        /* Each pixel overwrites what the last one spilled. */
        EACH (i, LANES)
            memcpy(out + i * pixel, data + offsets[i], reach_of(1, pixel));
    }
}

INLINE void copy_pixels(int32_t pixel, const pixel_run *self, const sampler_job *given)
{
    const sampler_job job = *given;
    uint8_t *out = self->out[0];
    for (int32_t v = job.first; v < job.end; v++) {
        fetch_later(pixel, &job, self->offsets + v * LANES, self->row);
        copy_vector(pixel, out + v * LANES * pixel, job.data, self->offsets + v * LANES);
    }
}

static void sample_nearest(const pixel_run *self, const pxf_sampler *sampler,
                           const sampler_job *job)
{
    const int32_t pixel = sampler->step * pxf_element_bytes(sampler->element);
#define COPY_PIXELS(bytes)                                                                         \
    if (pixel == (bytes))                                                                          \
        copy_pixels(bytes, self, job);
    PIXEL_SIZES(COPY_PIXELS)
}

sampling_function *AT_LEVEL(pxf_nearest_sampling)(const pxf_sampler *sampler)
{
    (void)sampler;
    return sample_nearest;
}
