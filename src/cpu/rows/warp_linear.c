/* Bilinear sampling. */
#include "cpu/rows/warp.h"

/* The two taps of a row. Large pixels begin at words 0 and 4. */
INLINE void load_taps(int32_t pixel, vi32 words[8], const uint8_t *row, const int32_t *offsets)
{
    load_words(PXF_MIN(2 * pixel, 16), words, row, offsets);
    if (pixel > 8)
        load_words(16, words + 4, row + pixel, offsets);
}

INLINE vf32 interpolate(const vf32 tap[4], vf32 x, vf32 y)
{
    const vf32 top = mad(tap[1] - tap[0], x, tap[0]), bottom = mad(tap[3] - tap[2], x, tap[2]);
    return mad(bottom - top, y, top);
}

INLINE void weigh_by_alpha(int32_t step, vf32 *sums, vf32 taps[][4], vf32 x, vf32 y)
{
    const vf32 *alphas = taps[step - 1], above = 1 - y;
    const vf32 weights[] = {(1 - x) * above * alphas[0], x * above * alphas[1],
                            (1 - x) * y * alphas[2], x * y * alphas[3]};
    sums[step - 1] = (weights[0] + weights[1]) + (weights[2] + weights[3]);
    EACH (c, step - 1) {
        sums[c] = weights[0] * taps[c][0];
        EACH (t, 3)
            sums[c] = mad(weights[t + 1], taps[c][t + 1], sums[c]);
    }
}

INLINE void weigh_vector(pxf_element element, int32_t step, bool weighs, const pixel_run *self,
                         const sampler_job *job, int32_t v, vf32 *values)
{
    const int32_t bytes = pxf_element_bytes(element), pixel = step * bytes;
    const vf32 x = fraction_of(&self->x[v]), y = fraction_of(&self->y[v]);
    vf32 taps[PXF_MAX_CHANNELS][4];
    EACH (row, 2) {
        vi32 words[8];
        load_taps(pixel, words, job->data + row * job->stride, self->offsets + v * LANES);
        EACH (i, 2 * step)
            taps[i % step][2 * row + i / step] =
                code_at(element, words, i / step * (pixel > 8 ? 16 : pixel) + i % step * bytes);
    }
    if (weighs) {
        weigh_by_alpha(step, values, taps, x, y);
        return;
    }
    EACH (c, step)
        values[c] = interpolate(taps[c], x, y);
}

FOR_ELEMENTS(DEFINE_SAMPLING, sample)

/* --- From bytes to bytes, in integers --- */

enum { WEIGHT_BITS = 14, ONE = 1 << WEIGHT_BITS };

/* Sets pairs[c] to sample c of a row's two taps, as the two words of each lane. */
INLINE void load_byte_pairs(int32_t step, vi32 *pairs, const uint8_t *row, const int32_t *offsets)
{
    vi32 words[8];
    load_taps(step, words, row, offsets);
    EACH (c, step) {
        const int32_t next = c + step;
        const vu32 left = (vu32)words[0], right = (vu32)words[next / 4];
        if (HAS_SHUFFLE) {
            const vu32 lane = (vu32)lane_numbers() % 4 * 4, none = (vu32){0} + 0x80808080U;
            const vu32 first = (none & ~0xffU) | (lane + c),
                       second = (none & ~0xff0000U) | (lane + next % 4) << 16;
            pairs[c] = next < 4 ? (vi32)shuffle_pieces(
                                      (vu8)left, (vu8)((first & 0xffff) | (second & 0xffff0000U)))
                                : (vi32)(shuffle_pieces((vu8)left, (vu8)first) |
                                         shuffle_pieces((vu8)right, (vu8)second));
        } else {
            pairs[c] = (vi32)((left >> 8 * c & 0xff) | (right >> 8 * (next % 4) & 0xff) << 16);
        }
    }
}

/* Where a tap is not opaque, replaces the weights by each tap's share of the alpha. That may be
 * small, so it is worked out in floats. Returns what a colour's part of the fill is multiplied by.
 */
INLINE vf32 share_alpha(vi32 weights[2], const vi32 alphas[2], vi32 is_opaque, vf32 x, vf32 y,
                        vf32 fill)
{
    vf32 parts[4], total = fill * (1.0F / ONE);
    EACH (t, 4) {
        parts[t] = (t % 2 ? x : 1 - x) * (t / 2 ? y : 1 - y) *
                   to_float(t % 2 ? alphas[t / 2] >> 16 : alphas[t / 2] & 0xff);
        total += parts[t];
    }
    const vf32 inverse = (vf32)((vi32)(ONE / total) & (total > 0));
    EACH (row, 2) {
        const vi32 left = truncated(mad(parts[2 * row], inverse, splat(0.5F))),
                   right = truncated(mad(parts[2 * row + 1], inverse, splat(0.5F)));
        weights[row] = (weights[row] & is_opaque) | ((left | right << 16) & ~is_opaque);
    }
    return inverse * ((float)UINT8_MAX / ONE);
}

INLINE void sample_bytes(int32_t step, bool weighs, const pixel_run *self,
                         const pxf_sampler *restrict sampler, const sampler_job *given)
{
    const sampler_job job = *given;
    uint8_t *restrict out = self->out[0];
    for (int32_t v = job.first; v < job.end; v++) {
        const int32_t *offsets = self->offsets + v * LANES;
        fetch_later(step, &job, offsets, self->row);
        const vi32 right = (vi32)(self->x[v].part >> (32 - WEIGHT_BITS)),
                   down = (vi32)(self->y[v].part >> (32 - WEIGHT_BITS));
        const vi32 both = (vi32)mul_q15((vi16)(right + right), (vi16)down);
        vi32 weights[] = {(ONE - right - (down - both)) | (right - both) << 16,
                          (down - both) | both << 16};
        vi32 pairs[2][PXF_MAX_CHANNELS], codes[PXF_MAX_CHANNELS];
        EACH (row, 2)
            load_byte_pairs(step, pairs[row], job.data + row * job.stride, offsets);
        vf32 fill_factor = splat(1);
        EACH (k, step) {
            const int32_t c = step - 1 - k;
            codes[c] =
                add_products(pairs[0][c], weights[0]) + add_products(pairs[1][c], weights[1]);
            const vf32 fill =
                job.outside ? *job.outside * (sampler->fill[c] * UINT8_MAX * ONE) * fill_factor
                            : splat(0);
            if (weighs && k == 0 && any(codes[c] - UINT8_MAX * ONE))
                fill_factor = share_alpha(weights, (vi32[]){pairs[0][c], pairs[1][c]},
                                          codes[c] == UINT8_MAX * ONE, fraction_of(&self->x[v]),
                                          fraction_of(&self->y[v]), fill);
            codes[c] =
                ((job.outside ? codes[c] + truncated(fill) : codes[c]) + ONE / 2) >> WEIGHT_BITS;
        }
        const vu8 bytes = narrow_quarter(codes[0]);
        if (step == 1)
            memcpy(out + v * LANES, &bytes, LANES);
        else
            store_pixels(step, out + v * LANES * step,
                         (vi32[]){codes[0], codes[1], codes[2], codes[step - 1]});
    }
}

static void sample_coarsely(const pixel_run *self, const pxf_sampler *sampler,
                            const sampler_job *job)
{
    if (sampler->step == 1)
        sample_bytes(1, false, self, sampler, job);
    else if (sampler->step == 3)
        sample_bytes(3, false, self, sampler, job);
    else if (sampler->warp->weighs_alpha)
        sample_bytes(4, true, self, sampler, job);
    else
        sample_bytes(4, false, self, sampler, job);
}

sampling_function *AT_LEVEL(pxf_linear_sampling)(const pxf_sampler *sampler)
{
    sampling_function *functions[PXF_ELEMENT_COUNT];
    SET_ELEMENTS(functions, sample);
    return sampler->is_coarse ? sample_coarsely : functions[sampler->element];
}
