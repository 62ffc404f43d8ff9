/* What the files of the warp share. A row is made in runs: warp.c finds the positions, and a
 * method's function loads the taps and weighs them, with a pixel in each lane. */
#ifndef PXF_CPU_ROWS_WARP_H
#define PXF_CPU_ROWS_WARP_H

#include "cpu/rows/vector.h"

#include <stdlib.h>

enum { RUN = 256, VECTORS = RUN / LANES, MAX_TAPS = 4 };

/* The first tap along one axis, counted from the surface's corner. */
typedef struct position {
    vu32 whole, part; /* the second has 32 bits of fraction */
} position;

typedef struct pixel_run {
    position x[VECTORS], y[VECTORS];
    _Alignas(64) int32_t offsets[RUN]; /* of the first taps */
    uint64_t at_edge; /* a bit for each vector that cannot load all its taps as they lie */
    void *out[PXF_MAX_CHANNELS];
    int32_t row;
} pixel_run;

/* What one call of a sampling function does. At an edge, `surface` is a patch with zeros for the
 * taps outside, whose weights add up to `outside`. */
typedef struct sampler_job {
    const uint8_t *data;
    ptrdiff_t stride, ahead;
    const vf32 *outside;
    int32_t first, end;
} sampler_job;

typedef void sampling_function(const pixel_run *self, const pxf_sampler *sampler,
                               const sampler_job *job);

sampling_function *AT_LEVEL(pxf_nearest_sampling)(const pxf_sampler *sampler);
sampling_function *AT_LEVEL(pxf_linear_sampling)(const pxf_sampler *sampler);
sampling_function *AT_LEVEL(pxf_cubic_sampling)(const pxf_sampler *sampler);

/* Sets the positions, the offsets and `at_edge` of a gather's run, whose first pixel is in column
 * `left` and has the index `first` in the rows of `places`. */
void AT_LEVEL(pxf_place_gathered)(pixel_run *self, const pxf_sampler *sampler,
                                  const void *const *places, size_t first, int32_t left,
                                  int32_t vectors);

/* Makes vector `v` of a run, whose taps may lie anywhere. */
void AT_LEVEL(pxf_sample_edge)(pixel_run *self, const pxf_sampler *sampler,
                               sampling_function *function, int32_t v);

/* The bytes that are loaded for the taps of a row. */
INLINE int32_t reach_of(int32_t taps, int32_t pixel)
{
    const int32_t bytes = taps * pixel;
    if (taps == 2 && pixel > 8)
        return pixel + 16;
    return bytes <= 4 ? 4 : bytes <= 8 ? 8 : (bytes + 15) / 16 * 16;
}

/* The last column from which a row of taps can be loaded as it lies. Offsets have 32 bits. */
INLINE int32_t last_plain_column(const pxf_sampler *sampler)
{
    const pxf_surface *surface = &sampler->surface;
    return llabs(surface->stride) * (surface->rect.height + 1LL) > INT32_MAX
               ? -1
               : surface->rect.width - sampler->loaded_pixels;
}

INLINE vf32 fraction_of(const position *place)
{
    return to_float((vi32)(place->part >> 1)) * 0x1p-31F;
}

/* Catmull-Rom, factored so that a whole position takes its own pixel alone. */
INLINE void cubic_weights(vf32 fraction, vf32 weights[4])
{
    const vf32 rest = 1 - fraction, outer = fraction * rest * -0.5F;
    weights[0] = outer * rest;
    weights[3] = outer * fraction;
    weights[1] = mad(outer, mad(fraction, splat(3), splat(-2)), rest);
    weights[2] = mad(outer, mad(rest, splat(3), splat(-2)), fraction);
}

/* Each vector gets the next four of the `bytes` at each lane's offset. */
INLINE void load_words(int32_t bytes, vi32 *words, const uint8_t *row, const int32_t *offsets)
{
    if (bytes <= 4) {
        words[0] = load_words_at(row, offsets);
    } else if (bytes <= 8) {
        const vi32 early = load_pairs_at(row, offsets), late = load_pairs_at(row, offsets + 2);
        EACH (odd, 2)
            words[odd] = unzip_quads(early, late, odd);
    } else {
        EACH (part, (bytes + 15) / 16) {
            vf32 quads[4];
            EACH (k, 4)
                quads[k] = load_quads(row + 16 * part, offsets + k);
            transpose_quads(quads);
            EACH (k, 4)
                words[4 * part + k] = (vi32)quads[k];
        }
    }
}

INLINE vf32 code_at(pxf_element element, const vi32 *words, int32_t byte)
{
    const vu32 word = (vu32)words[byte / 4];
    const int32_t bits = 8 * pxf_element_bytes(element), shift = byte % 4 * 8;
    if (element == PXF_ELEMENT_F32)
        return (vf32)word;
    if (element == PXF_ELEMENT_I16)
        return to_float((vi32)(word << (16 - shift)) >> 16);
    if (VECTOR_BYTES > 16 && shift && shift + bits < 32)
        return to_float((vi32)shuffle_pieces(
            (vu8)word, (vu8)((vu32)(lane_numbers() % 4 * 4 + byte % 4) | 0x80808000U)));
    return to_float((vi32)(word >> shift & (UINT32_MAX >> (32 - bits))));
}

/* Many rows read each cache line, so they take turns to prefetch those of a later row. */
INLINE void fetch_later(int32_t pixel, const sampler_job *job, const int32_t *offsets, int32_t row)
{
    const int32_t apart = pixel > 4 ? 2 : pixel > 2 ? 4 : LANES, hints = LANES / apart;
    if (job->ahead) {
        EACH (k, hints)
            __builtin_prefetch(job->data + offsets[k * apart + (row & (apart - 1))] + job->ahead);
    }
}

/* Turns sums of codes, those of colours weighted by alpha's, into straight values. */
INLINE void divide_by_alpha(int32_t step, vf32 *sums, float unit, const vf32 *fills)
{
    /* An alpha up to this counts as 0, as it does in the filters. */
    const float least_alpha = 1e-30F;
    const vf32 alpha = sums[step - 1] = mad(sums[step - 1], splat(unit), fills[step - 1]);
    const vf32 inverse = (vf32)((vi32)(1 / alpha) & (alpha > least_alpha));
    EACH (c, step - 1)
        sums[c] = mad(sums[c], splat(unit * unit), fills[c]) * inverse;
}

INLINE void store_bytes(int32_t step, uint8_t *out, const pxf_packing *packing, const vf32 *values)
{
    vi32 codes[4];
    EACH (c, 4)
        codes[c] = quantise(packing, values[PXF_MIN(c, step - 1)]);
    store_pixels(step, out, codes);
}

/* Sets `values` to the weighted sums of codes for vector `v` of a run. If it `weighs`, those of
 * colours are also weighted by alpha's. */
typedef void vector_weigher(pxf_element element, int32_t step, bool weighs, const pixel_run *self,
                            const sampler_job *job, int32_t v, vf32 *values);

INLINE void sample(vector_weigher *weigh, pxf_element element, int32_t step, bool weighs,
                   const pixel_run *self, const pxf_sampler *restrict sampler,
                   const sampler_job *given)
{
    const sampler_job job = *given;
    const float unit = sampler->unit;
    const pxf_packing packing = sampler->packing;
    const bool is_float = packing.element == PXF_ELEMENT_F32;
    /* Integers are packed in a loop of their own, which shortens what each turn waits for. */
    vf32 made[PXF_MAX_CHANNELS][VECTORS];
    void *to[PXF_MAX_CHANNELS];
    EACH (c, step)
        to[c] = is_float ? self->out[c] : made[c];
    for (int32_t v = job.first; v < job.end; v++) {
        fetch_later(step * pxf_element_bytes(element), &job, self->offsets + v * LANES, self->row);
        vf32 values[PXF_MAX_CHANNELS], fills[PXF_MAX_CHANNELS];
        weigh(element, step, weighs, self, &job, v, values);
        EACH (c, step) {
            fills[c] = job.outside ? *job.outside * sampler->fill[c] : splat(0);
            if (!weighs)
                values[c] = mad(values[c], splat(unit), fills[c]);
        }
        if (weighs)
            divide_by_alpha(step, values, unit, fills);
        if (step >= 3 && sampler->packs) {
            store_bytes(step, (uint8_t *)self->out[0] + v * LANES * step, &packing, values);
            continue;
        }
        EACH (c, step)
            store(to[c], v * VECTOR_BYTES, (vu8)values[c]);
    }
    for (int32_t c = 0; !is_float && !(step >= 3 && sampler->packs) && c < step; c++) {
        int32_t v = job.first;
        for (; v + UNROLL <= job.end; v += UNROLL)
            store_packed_block(&packing, self->out[c], v * LANES, made[c] + v);
        for (; v < job.end; v++)
            store_packed(&packing, self->out[c], v * LANES, made[c][v]);
    }
}

/* Defines a sampling function for one element, from the file's `weigh_vector`. */
#define DEFINE_SAMPLING(name, element)                                                             \
    static void name(const pixel_run *self, const pxf_sampler *sampler, const sampler_job *job)    \
    {                                                                                              \
        EACH (k, PXF_MAX_CHANNELS) {                                                               \
            if (sampler->step == k + 1 && k % 2 && sampler->warp->weighs_alpha)                    \
                sample(weigh_vector, element, k + 1, true, self, sampler, job);                    \
            else if (sampler->step == k + 1)                                                       \
                sample(weigh_vector, element, k + 1, false, self, sampler, job);                   \
        }                                                                                          \
    }

#endif
