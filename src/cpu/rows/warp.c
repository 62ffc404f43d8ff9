/* Bilinear sampling. A row is made in runs: one loop finds the positions, and another loads the
 * taps and weighs them, with a pixel in each lane. */
#include "cpu/rows/vector.h"

#include <stdlib.h>

enum { RUN = 256, VECTORS = RUN / LANES };

/* Adding a large number to a position leaves its whole part and its fraction as bits of the double.
 * With NEAR_ROUNDER they are its two words. A larger image needs FAR_SHIFT more whole bits. */
enum {
    NEAR_SIDE = 1 << 18,
    FAR_SHIFT = 8,
    NEAR_HIGH_WORD = 0x41380000,
    FAR_HIGH_WORD = 0x41b80000
};
static const double NEAR_ROUNDER = 0x1.8p20, FAR_ROUNDER = 0x1.8p28;

/* An alpha up to this counts as 0, as it does in the filters. */
static const float LEAST_ALPHA = 1e-30F;

/* A position along one axis, counted from the surface's corner. */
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

/* The bytes that are loaded for the two taps of a row. */
INLINE int32_t reach_of(int32_t pixel)
{
    return pixel <= 2 ? 4 : pixel <= 4 ? 8 : pixel <= 8 ? 16 : pixel + 16;
}

INLINE position locate(bool is_near, const vf64 rounded[2], int32_t origin)
{
    const vu32 low = (vu32)unzip_quads((vi32)rounded[0], (vi32)rounded[1], 0);
    const vu32 high = (vu32)unzip_quads((vi32)rounded[0], (vi32)rounded[1], 1);
    if (is_near)
        return (position){high - (uint32_t)(NEAR_HIGH_WORD + origin), low};
    const vu32 held = (vu32)clamp_i32((vi32)(high - FAR_HIGH_WORD), -NEAR_SIDE, NEAR_SIDE);
    return (position){(held << FAR_SHIFT | low >> (32 - FAR_SHIFT)) - origin, low << FAR_SHIFT};
}

INLINE vf32 fraction_of(const position *place)
{
    return to_float((vi32)(place->part >> 1)) * 0x1p-31F;
}

INLINE void place_run(bool projective, bool is_near, pixel_run *restrict self,
                      const pxf_sampler *sampler, int32_t left, int32_t vectors)
{
    const pxf_rect rect = sampler->surface.rect;
    const ptrdiff_t stride = sampler->surface.stride;
    const int32_t pixel = sampler->step * pxf_element_bytes(sampler->element);
    /* Offsets have 32 bits. */
    const int32_t last_x = llabs(stride) * (rect.height + 1LL) > INT32_MAX
                               ? -1
                               : rect.width - (reach_of(pixel) + pixel - 1) / pixel;
    const double rounder = is_near ? NEAR_ROUNDER : FAR_ROUNDER;
    const vf64 zero = {0};
    vf64 slope[3], start[3], columns[2];
    EACH (i, 3) {
        const double *row = sampler->warp->matrix[i];
        slope[i] = zero + row[0];
        start[i] = zero + (row[1] * self->row + row[2] + (projective ? 0 : rounder));
    }
    EACH (i, LANES)
        columns[i / 2 % 2][i / 4 * 2 + i % 2] = i;
    EACH (h, 2)
        columns[h] += left;
    uint64_t at_edge = 0;
    for (int32_t v = 0; v < vectors; v++) {
        vf64 places[2][2];
        EACH (h, 2) {
            /* What lies behind the horizon becomes infinite, or NaN. */
            const vf64 scale =
                projective ? 1 / not_below_zero(mad_f64(columns[h], slope[2], start[2])) : zero;
            EACH (axis, 2) {
                const vf64 place = mad_f64(columns[h], slope[axis], start[axis]);
                places[axis][h] = projective ? mad_f64(place, scale, zero + rounder) : place;
            }
            columns[h] += LANES;
        }
        const position x = self->x[v] = locate(is_near, places[0], rect.x),
                       y = self->y[v] = locate(is_near, places[1], rect.y);
        store(self->offsets, v * VECTOR_BYTES, (vu8)(y.whole * (uint32_t)stride + x.whole * pixel));
        /* Any of these is negative if a tap lies outside. */
        at_edge |= (uint64_t)any(
                       (vi32)(x.whole | (last_x - x.whole) | y.whole | (rect.height - 2 - y.whole)))
                   << v;
    }
    self->at_edge = at_edge;
}

/* Each vector gets four bytes of the two taps of a row. Large pixels begin at words 0 and 4. */
INLINE void load_taps(int32_t pixel, vi32 words[8], const uint8_t *row, const int32_t *offsets)
{
    if (pixel <= 2) {
        words[0] = load_words_at(row, offsets);
    } else if (pixel <= 4) {
        const vi32 early = load_pairs_at(row, offsets), late = load_pairs_at(row, offsets + 2);
        EACH (odd, 2)
            words[odd] = unzip_quads(early, late, odd);
    } else {
        const int32_t loads = pixel > 8 ? 2 : 1;
        EACH (tap, loads) {
            vf32 quads[4];
            EACH (k, 4)
                quads[k] = load_quads(row + tap * pixel, offsets + k);
            transpose_quads(quads);
            EACH (k, 4)
                words[4 * tap + k] = (vi32)quads[k];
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

INLINE vf32 interpolate(const vf32 tap[4], vf32 x, vf32 y)
{
    const vf32 top = mad(tap[1] - tap[0], x, tap[0]), bottom = mad(tap[3] - tap[2], x, tap[2]);
    return mad(bottom - top, y, top);
}

/* What one call of a sampling function does. At an edge, `surface` is a patch with zeros for the
 * taps outside, whose weights add up to `outside`. */
typedef struct sampler_job {
    const uint8_t *data;
    ptrdiff_t stride, ahead;
    const vf32 *outside;
    int32_t first, end;
} sampler_job;

/* Many rows read each cache line, so they take turns to prefetch those of a later row. */
INLINE void fetch_later(int32_t pixel, const sampler_job *job, const int32_t *offsets, int32_t row)
{
    const int32_t apart = pixel > 4 ? 2 : pixel > 2 ? 4 : LANES, hints = LANES / apart;
    if (job->ahead) {
        EACH (k, hints)
            __builtin_prefetch(job->data + offsets[k * apart + (row & (apart - 1))] + job->ahead);
    }
}

INLINE void weigh_by_alpha(int32_t step, vf32 *values, vf32 taps[][4], vf32 x, vf32 y, float unit,
                           const vf32 *fills)
{
    const vf32 *alphas = taps[step - 1], above = 1 - y;
    const vf32 weights[] = {(1 - x) * above * alphas[0], x * above * alphas[1],
                            (1 - x) * y * alphas[2], x * y * alphas[3]};
    values[step - 1] =
        mad((weights[0] + weights[1]) + (weights[2] + weights[3]), splat(unit), fills[step - 1]);
    const vf32 inverse = (vf32)((vi32)(1 / values[step - 1]) & (values[step - 1] > LEAST_ALPHA));
    EACH (c, step - 1) {
        vf32 sum = weights[0] * taps[c][0];
        EACH (t, 3)
            sum = mad(weights[t + 1], taps[c][t + 1], sum);
        values[c] = mad(sum, splat(unit * unit), fills[c]) * inverse;
    }
}

INLINE void store_bytes(int32_t step, uint8_t *out, const pxf_packing *packing, const vf32 *values)
{
    vi32 codes[4];
    EACH (c, 4)
        codes[c] = quantise(packing, values[PXF_MIN(c, step - 1)]);
    store_pixels(step, out, codes);
}

INLINE void sample(pxf_element element, int32_t step, bool weighs, const pixel_run *self,
                   const pxf_sampler *restrict sampler, const sampler_job *given)
{
    const sampler_job job = *given;
    const int32_t bytes = pxf_element_bytes(element), pixel = step * bytes;
    const float unit = sampler->unit;
    const pxf_packing packing = sampler->packing;
    const bool is_float = packing.element == PXF_ELEMENT_F32;
    /* Integers are packed in a loop of their own, which shortens what each turn waits for. */
    vf32 made[PXF_MAX_CHANNELS][VECTORS];
    void *to[PXF_MAX_CHANNELS];
    EACH (c, step)
        to[c] = is_float ? self->out[c] : made[c];
    for (int32_t v = job.first; v < job.end; v++) {
        const int32_t *offsets = self->offsets + v * LANES;
        fetch_later(pixel, &job, offsets, self->row);
        const vf32 x = fraction_of(&self->x[v]), y = fraction_of(&self->y[v]);
        vf32 taps[PXF_MAX_CHANNELS][4], values[PXF_MAX_CHANNELS], fills[PXF_MAX_CHANNELS];
        EACH (row, 2) {
            vi32 words[8];
            load_taps(pixel, words, job.data + row * job.stride, offsets);
            EACH (i, 2 * step)
                taps[i % step][2 * row + i / step] =
                    code_at(element, words, i / step * (pixel > 8 ? 16 : pixel) + i % step * bytes);
        }
        EACH (c, step) {
            fills[c] = job.outside ? *job.outside * sampler->fill[c] : splat(0);
            if (!weighs)
                values[c] = mad(interpolate(taps[c], x, y), splat(unit), fills[c]);
        }
        if (weighs)
            weigh_by_alpha(step, values, taps, x, y, unit, fills);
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

/* --- Runs --- */

typedef void sampling_function(const pixel_run *self, const pxf_sampler *sampler,
                               const sampler_job *job);

#define DEFINE(name, element)                                                                      \
    static void name(const pixel_run *self, const pxf_sampler *sampler, const sampler_job *job)    \
    {                                                                                              \
        EACH (k, PXF_MAX_CHANNELS) {                                                               \
            if (sampler->step == k + 1 && k % 2 && sampler->warp->weighs_alpha)                    \
                sample(element, k + 1, true, self, sampler, job);                                  \
            else if (sampler->step == k + 1)                                                       \
                sample(element, k + 1, false, self, sampler, job);                                 \
        }                                                                                          \
    }
FOR_ELEMENTS(DEFINE, sample)

enum { PATCH_PITCH = 2 * PXF_MAX_CHANNELS * sizeof(float) };

typedef uint8_t tap_patch[2][LANES + 1][PATCH_PITCH];

/* A load waits for long on a store that is narrower than itself, so small pixels fill a word. */
INLINE void copy_pair(int32_t pixel, uint8_t *to, const uint8_t *from)
{
    if (pixel % 2 == 0) {
        memcpy(to, from, 2 * pixel);
        return;
    }
    uint64_t word = 0;
    EACH (k, pixel) {
        uint16_t part;
        memcpy(&part, from + 2 * k, sizeof part);
        word |= (uint64_t)part << 16 * k;
    }
    memcpy(to, &word, sizeof word);
}

/* `inside` has a bit for each tap of each lane. Most lanes have all of them or none, and those take
 * no branch: the patch ends with zeros for the second kind. */
INLINE void copy_taps(int32_t pixel, tap_patch patch, const pxf_surface *given, vi32 x, vi32 y,
                      vi32 inside)
{
    static const uint8_t zeros[PATCH_PITCH];
    const pxf_surface surface = *given;
    const vi32 whole = inside == 15;
    _Alignas(64) int32_t lanes[5][LANES];
    memcpy(lanes, (vi32[]){x & whole, y & whole, x, y, inside}, sizeof lanes);
    EACH (row, 2)
        memset(patch[row][LANES], 0, PATCH_PITCH);
    if (any(whole)) {
#pragma GCC unroll 4
        for (int32_t i = 0; i < LANES; i++) {
            const uint8_t *from =
                surface.data + lanes[1][i] * surface.stride + (ptrdiff_t)lanes[0][i] * pixel;
            EACH (row, 2)
                copy_pair(pixel, patch[row][i], from + row * surface.stride);
        }
    }
    for (uint32_t rest = negative_lanes((inside != 0) & ~whole); rest; rest &= rest - 1) {
        const int32_t i = __builtin_ctz(rest);
        EACH (t, 4) {
            const uintptr_t tap = (uintptr_t)surface.data + (lanes[3][i] + t / 2) * surface.stride +
                                  (ptrdiff_t)(lanes[2][i] + t % 2) * pixel;
            const uintptr_t is_inside = -(uintptr_t)(lanes[4][i] >> t & 1);
            // NOLINTNEXTLINE(performance-no-int-to-ptr): a branch would often be mispredicted
            const void *from = (const void *)((tap & is_inside) | ((uintptr_t)zeros & ~is_inside));
            memcpy(patch[t / 2][i] + t % 2 * pixel, from, pixel);
        }
    }
}

/* Copies a vector's taps to a patch, and samples that, so that pixels come out as they do inside.
 */
static void sample_edge(pixel_run *self, const pxf_sampler *sampler, sampling_function *function,
                        int32_t v)
{
    const pxf_surface surface = sampler->surface;
    const int32_t pixel = sampler->step * pxf_element_bytes(sampler->element);
    _Alignas(64) tap_patch patch;
    vf32 is_outside[4];
    vi32 taps_inside = {0};
    EACH (t, 4) {
        const vi32 inside = (self->x[v].whole + t % 2 < (uint32_t)surface.rect.width) &
                            (self->y[v].whole + t / 2 < (uint32_t)surface.rect.height);
        is_outside[t] = to_float(inside + 1);
        taps_inside |= inside & (1 << t);
    }
#define COPY_TAPS(bytes)                                                                           \
    if (pixel == (bytes))                                                                          \
        copy_taps(bytes, patch, &surface, (vi32)self->x[v].whole, (vi32)self->y[v].whole,          \
                  taps_inside);
    PIXEL_SIZES(COPY_TAPS)
    const vf32 outside =
        interpolate(is_outside, fraction_of(&self->x[v]), fraction_of(&self->y[v]));
    store(self->offsets, v * VECTOR_BYTES,
          (vu8)(clamp_i32(lane_numbers() | ((taps_inside == 0) & LANES), 0, LANES) * PATCH_PITCH));
    function(self, sampler, &(sampler_job){patch[0][0], sizeof patch[0], 0, &outside, v, v + 1});
}

INLINE bool is_wholly_outside(const pixel_run *self, pxf_rect rect, int32_t v)
{
    const vu32 x = self->x[v].whole, y = self->y[v].whole;
    return !any(~(vi32)((x + 1) | (rect.width - 1 - x) | (y + 1) | (rect.height - 1 - y)));
}

INLINE int32_t planes_of(const pxf_sampler *sampler)
{
    return sampler->packs ? 1 : sampler->step;
}

INLINE ptrdiff_t pixel_bytes_of(const pxf_sampler *sampler)
{
    return sampler->packs ? sampler->step : pxf_element_bytes(sampler->packing.element);
}

static sampling_function *function_of(const pxf_sampler *sampler)
{
    sampling_function *functions[PXF_ELEMENT_COUNT];
    SET_ELEMENTS(functions, sample);
    return sampler->is_coarse ? sample_coarsely : functions[sampler->element];
}

/* Samples a vector that lies outside, for all others like it to copy. */
static void make_blank(pixel_run *self, pxf_sampler *sampler)
{
    self->x[0] = self->y[0] = (position){(vu32){0} - 2, {0}};
    EACH (c, PXF_MAX_CHANNELS)
        self->out[c] = sampler->blank[c];
    sample_edge(self, sampler, function_of(sampler), 0);
    sampler->has_blank = true;
}

INLINE void fill_pixels(void *const *out, const pxf_sampler *sampler, int32_t first, int32_t end)
{
    const ptrdiff_t pixel = pixel_bytes_of(sampler);
    for (int32_t c = 0; c < planes_of(sampler); c++) {
        const vu8 blank = load(sampler->blank[c], 0);
        for (int32_t x = first; x < end; x += LANES)
            store(out[c], x * pixel, blank);
    }
}

static void sample_run(pixel_run *self, const pxf_sampler *sampler, int32_t vectors)
{
    sampling_function *function = function_of(sampler);
    const pxf_surface *surface = &sampler->surface;
    const ptrdiff_t pixel = sampler->step * pxf_element_bytes(sampler->element);
    sampler_job job = {surface->data,
                       surface->stride,
                       sampler->ahead[0] * pixel + sampler->ahead[1] * surface->stride,
                       NULL,
                       0,
                       0};
    while (job.end < vectors) {
        const uint64_t at_edge = self->at_edge >> (job.first = job.end);
        job.end = at_edge & 1 ? job.first + 1
                  : at_edge   ? job.first + __builtin_ctzll(at_edge)
                              : vectors;
        if (!(at_edge & 1))
            function(self, sampler, &job);
        else if (is_wholly_outside(self, surface->rect, job.first))
            fill_pixels(self->out, sampler, job.first * LANES, job.end * LANES);
        else
            sample_edge(self, sampler, function, job.first);
    }
}

/* Narrows the columns from seen[0] to before seen[1] to those that may touch the surface. */
static void find_seen(const pxf_sampler *sampler, int32_t y, double seen[2])
{
    const pxf_rect rect = sampler->surface.rect;
    for (int32_t axis = 0; !sampler->warp->projective && axis < 2; axis++) {
        const double *row = sampler->warp->matrix[axis];
        const double before = (axis ? rect.y : rect.x) - 2 - (row[1] * y + row[2]);
        const double ends[] = {before / row[0],
                               (before + 3 + (axis ? rect.height : rect.width)) / row[0]};
        /* A NaN narrows nothing. */
        const bool falls = signbit(row[0]);
        seen[0] = ends[falls] - 1 > seen[0] ? ends[falls] - 1 : seen[0];
        seen[1] = ends[!falls] + 2 < seen[1] ? ends[!falls] + 2 : seen[1];
    }
}

static void warp_row(void *const *out, pxf_sampler *sampler, int32_t x, int32_t y, int32_t width)
{
    pixel_run self;
    self.row = y;
    if (!sampler->has_blank)
        make_blank(&self, sampler);
    double seen[] = {x, (double)x + width};
    find_seen(sampler, y, seen);
    const int32_t first = seen[0] < seen[1] ? (int32_t)seen[0] - x : width,
                  end = seen[0] < seen[1] ? (int32_t)seen[1] - x : width;
    fill_pixels(out, sampler, 0, first);
    for (int32_t done = first; done < end; done += RUN) {
        const int32_t vectors = (PXF_MIN(end - done, RUN) + LANES - 1) / LANES;
        for (int32_t c = 0; c < planes_of(sampler); c++)
            self.out[c] = (uint8_t *)out[c] + done * pixel_bytes_of(sampler);
        if (sampler->side > NEAR_SIDE)
            place_run(true, false, &self, sampler, x + done, vectors);
        else if (sampler->warp->projective)
            place_run(true, true, &self, sampler, x + done, vectors);
        else
            place_run(false, true, &self, sampler, x + done, vectors);
        sample_run(&self, sampler, vectors);
    }
    fill_pixels(out, sampler, end, width);
}

void AT_LEVEL(pxf_rows_warp)(pxf_rows *rows)
{
    rows->warp = warp_row;
}
