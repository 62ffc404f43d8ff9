/* Bilinear sampling of packed 8-bit pixels, in integers. Vectors and single pixels compute the
 * same, so it does not matter which of them a tile leaves a pixel to. */
#include "cpu/rows/vector.h"

#include <stdlib.h>

enum {
    WEIGHT_BITS = 14,
    ONE = 1 << WEIGHT_BITS,
    GROUP = 8,
    WORD_SHIFT = WEIGHT_BITS - PXF_BYTE_WARP_BITS
};

/* Pixel i of the row is at start + i * slope from the surface's corner, with 32 bits of fraction.
 */
typedef struct source_line {
    int64_t start[2], slope[2];
} source_line;

typedef struct column_span {
    int32_t first, end;
} column_span;

INLINE int64_t place_on(const source_line *along, int32_t axis, int32_t i)
{
    return along->start[axis] + i * along->slope[axis];
}

/* How many pixels of the row lie before `limit`, going by a slope of 0 or more. */
static int32_t count_before(int64_t start, int64_t slope, int64_t limit, int32_t width)
{
    if (start >= limit)
        return 0;
    return start + width * slope < limit ? width : (int32_t)((limit - start + slope - 1) / slope);
}

/* Narrows a span to the pixels whose first tap is from `low` up to before `high`. */
static column_span narrow(column_span given, const source_line *along, int32_t axis, int32_t low,
                          int32_t high)
{
    int64_t start = along->start[axis], slope = along->slope[axis];
    int64_t from = low * (INT64_C(1) << 32), to = high * (INT64_C(1) << 32);
    const bool falls = slope < 0;
    start = falls ? from + to - 1 - start : start;
    const int32_t first = PXF_MAX(count_before(start, llabs(slope), from, given.end), given.first);
    return (column_span){first, PXF_MAX(count_before(start, llabs(slope), to, given.end), first)};
}

INLINE void sample_pixels(int32_t step, bool words, bool is_inside, uint8_t *restrict out,
                          const pxf_byte_warp *warp, const source_line *along, int32_t first,
                          int32_t end)
{
    const pxf_surface surface = warp->surface;
    for (int32_t i = first; i < end; i++) {
        const int64_t x = place_on(along, 0, i), y = place_on(along, 1, i);
        const int32_t right = (int32_t)((uint32_t)x >> (32 - WEIGHT_BITS));
        const int32_t down = (int32_t)((uint32_t)y >> (32 - WEIGHT_BITS));
        const int32_t both = (right * down + ONE / 2) >> WEIGHT_BITS;
        const int32_t weights[] = {ONE - right - down + both, right - both, down - both, both};
        /* Two channels share each sum. */
        uint64_t sums[2] = {0};
        EACH (t, 4) {
            const int64_t column = (x >> 32) + (t & 1), row = (y >> 32) + (t >> 1);
            const uint8_t *tap = warp->fill;
            if (is_inside || ((uint64_t)column < (uint64_t)surface.rect.width &&
                              (uint64_t)row < (uint64_t)surface.rect.height))
                tap = surface.data + row * surface.stride + column * step;
            uint64_t samples[2] = {0};
            EACH (c, step)
                samples[c / 2] |= (uint64_t)tap[c] << 32 * (c % 2);
            EACH (h, 2)
                sums[h] += samples[h] * weights[t];
        }
        EACH (c, step) {
            const uint32_t sum = (uint32_t)(sums[c / 2] >> 32 * (c % 2));
            if (words)
                ((uint16_t *)out)[i * step + c] =
                    (uint16_t)((sum + (1 << WORD_SHIFT) / 2) >> WORD_SHIFT);
            else
                out[i * step + c] = (uint8_t)((sum + ONE / 2) >> WEIGHT_BITS);
        }
    }
}

#if VECTOR_BYTES > 16

typedef VECTOR(int32_t, GROUP) group;
typedef VECTOR(uint32_t, GROUP) unsigned_group;

/* The taps side by side of two pixels, one in each half, as words that pair up by channel. */
INLINE __m256i load_taps(int32_t step, const uint8_t *low, const uint8_t *high)
{
    const group channel = {0, 1, 2, 3, 0, 1, 2, 3};
    __m256i taps = _mm256_blend_epi32(_mm256_broadcastq_epi64(_mm_loadu_si64(low)),
                                      _mm256_broadcastq_epi64(_mm_loadu_si64(high)), 0xf0);
    return _mm256_shuffle_epi8(
        taps, (__m256i)((unsigned_group)(channel | (channel + step) << 16) | 0x80008000U));
}

enum { RUN = 128 };

typedef struct tap_run {
    _Alignas(32) int32_t offsets[RUN];
    group weights[RUN / GROUP][2]; /* of the upper taps, and of the lower */
} tap_run;

/* Offsets and fractions both advance by additions, which wrap harmlessly. */
typedef struct walk {
    unsigned_group offsets, parts[2];
    uint32_t advance, part_advance[2], pitch[2];
} walk;

INLINE walk begin_walk(int32_t step, const source_line *along, ptrdiff_t stride, int32_t first)
{
    walk self = {.pitch = {step, (uint32_t)stride}};
    EACH (axis, 2) {
        EACH (k, GROUP) {
            const int64_t place = place_on(along, axis, first + k);
            self.parts[axis][k] = (uint32_t)place;
            self.offsets[k] += (uint32_t)(place >> 32) * self.pitch[axis];
        }
        self.part_advance[axis] = (uint32_t)(along->slope[axis] * GROUP);
        self.advance += (uint32_t)(along->slope[axis] * GROUP >> 32) * self.pitch[axis];
    }
    return self;
}

INLINE void plan_run(tap_run *self, walk *at, int32_t groups)
{
    for (int32_t g = 0; g < groups; g++) {
        const group right = (group)(at->parts[0] >> (32 - WEIGHT_BITS));
        const group down = (group)(at->parts[1] >> (32 - WEIGHT_BITS));
        const group both = (group)_mm256_mulhrs_epi16((__m256i)(right + right), (__m256i)down);
        self->weights[g][0] = (ONE - right - (down - both)) | (right - both) << 16;
        self->weights[g][1] = (down - both) | both << 16;
        memcpy(self->offsets + g * GROUP, &at->offsets, sizeof at->offsets);
        at->offsets += at->advance;
        EACH (axis, 2) {
            at->parts[axis] += at->part_advance[axis];
            at->offsets +=
                (unsigned_group)(at->parts[axis] < at->part_advance[axis]) & at->pitch[axis];
        }
    }
}

/* `pairs` has pixels 0, 1, 4 and 5, and then 2, 3, 6 and 7, each as four words. */
INLINE void store_words(int32_t step, uint8_t *out, __m256i pairs[2])
{
    const __m128i closed = step == 1
                               ? _mm_set1_epi32(0x09080100)
                               : _mm_setr_epi8(0, 1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13, 0, 0, 0, 0);
    EACH (k, 2)
        pairs[k] = step == 4 ? pairs[k]
                             : _mm256_shuffle_epi8(pairs[k], _mm256_broadcastsi128_si256(closed));
    if (step == 1) {
        _mm256_storeu2_m128i((__m128i_u *)(out + 8), (__m128i_u *)out,
                             _mm256_unpacklo_epi32(pairs[0], pairs[1]));
        return;
    }
    EACH (k, 4)
        _mm_storeu_si128((__m128i_u *)(out + 4 * step * k),
                         k < 2 ? _mm256_castsi256_si128(pairs[k % 2])
                               : _mm256_extracti128_si256(pairs[k % 2], 1));
}

INLINE void sample_group(int32_t step, bool words, uint8_t *out, const uint8_t *const rows[2],
                         const int32_t *offsets, const group weights[2])
{
    const int32_t shift = words ? WORD_SHIFT : WEIGHT_BITS;
    group sums[4];
    EACH (k, 4) {
        sums[k] = (group){0} + (1 << shift) / 2;
        EACH (r, 2)
            sums[k] += (group)_mm256_madd_epi16(
                load_taps(step, rows[r] + offsets[k], rows[r] + offsets[k + 4]),
                (__m256i)_mm256_permutevar_ps((__m256)weights[r], _mm256_set1_epi32(k)));
        sums[k] >>= shift;
    }
    __m256i pairs[] = {_mm256_packs_epi32((__m256i)sums[0], (__m256i)sums[1]),
                       _mm256_packs_epi32((__m256i)sums[2], (__m256i)sums[3])};
    if (words) {
        store_words(step, out, pairs);
        return;
    }
    __m256i pixels = _mm256_packus_epi16(pairs[0], pairs[1]);
    if (step == 1)
        pixels = _mm256_shuffle_epi8(pixels, _mm256_set1_epi32(0x0c080400));
    if (step == 3)
        pixels =
            _mm256_shuffle_epi8(pixels, _mm256_broadcastsi128_si256(_mm_setr_epi8(
                                            0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0)));
    _mm256_storeu2_m128i((__m128i_u *)(out + 4 * step), (__m128i_u *)out, pixels);
}

/* Returns the first pixel that it has left. */
INLINE int32_t sample_groups(int32_t step, bool words, uint8_t *out, const pxf_byte_warp *warp,
                             const source_line *along, column_span inside, int32_t y)
{
    const ptrdiff_t stride = warp->surface.stride;
    if (llabs(stride) * warp->surface.rect.height > INT32_MAX || inside.end - inside.first < GROUP)
        return inside.first;
    const uint8_t *const rows[] = {warp->surface.data, warp->surface.data + stride};
    const ptrdiff_t ahead = warp->ahead[0] * step + warp->ahead[1] * stride;
    walk at = begin_walk(step, along, stride, inside.first);
    int32_t i = inside.first;
    for (int32_t groups; (groups = PXF_MIN(inside.end - i, RUN) / GROUP) > 0;) {
        tap_run self;
        plan_run(&self, &at, groups);
        for (int32_t g = 0; g < groups; g++, i += GROUP) {
            /* Many rows read each cache line, so they take turns to prefetch the next ones. */
            EACH (k, 2)
                __builtin_prefetch(rows[k] + self.offsets[g * GROUP + (y & 3) + 4 * k] + ahead);
            sample_group(step, words, out + (i * step << words), rows, self.offsets + g * GROUP,
                         self.weights[g]);
        }
    }
    return i;
}

#endif

INLINE void fill_pixels(int32_t step, bool words, uint8_t *out, const uint8_t *fill, int32_t first,
                        int32_t end)
{
    enum { PIXELS = VECTOR_BYTES > 16 ? 16 : 8 };
    const size_t bytes = step << words;
    uint16_t wide[PXF_MAX_CHANNELS];
    uint8_t pattern[PIXELS * sizeof wide];
    EACH (c, step)
        wide[c] = (uint16_t)(fill[c] << PXF_BYTE_WARP_BITS);
    EACH (i, PIXELS)
        memcpy(pattern + i * bytes, words ? (const void *)wide : fill, bytes);
    for (int32_t i = first; i < end; i += PIXELS)
        memcpy(out + i * bytes, pattern, PIXELS * bytes);
}

/* Goes from left to right, since each part may write past its end into the next. */
INLINE void warp_step(int32_t step, bool words, uint8_t *out, const pxf_byte_warp *warp, int32_t x,
                      int32_t y, int32_t width)
{
    const pxf_rect rect = warp->surface.rect;
    const int32_t origin[] = {rect.x, rect.y}, size[] = {rect.width, rect.height};
    source_line along;
    column_span seen = {0, width};
    EACH (axis, 2) {
        const double *row = warp->warp->matrix[axis];
        along.slope[axis] = (int64_t)(row[0] * 0x1p32 + (row[0] < 0 ? -0.5 : 0.5));
        along.start[axis] = (int64_t)((row[1] * y + row[2]) * 0x1p32) + x * along.slope[axis] -
                            origin[axis] * (INT64_C(1) << 32);
        seen = narrow(seen, &along, axis, -1, size[axis]);
    }
    /* A load takes eight bytes. */
    column_span inside = narrow(seen, &along, 0, 0, PXF_MAX(rect.width - 7 / step, 0));
    inside = narrow(inside, &along, 1, 0, PXF_MAX(rect.height - 1, 0));
    fill_pixels(step, words, out, warp->fill, 0, seen.first);
    sample_pixels(step, words, false, out, warp, &along, seen.first, inside.first);
#if VECTOR_BYTES > 16
    inside.first = sample_groups(step, words, out, warp, &along, inside, y);
#endif
    sample_pixels(step, words, true, out, warp, &along, inside.first, inside.end);
    sample_pixels(step, words, false, out, warp, &along, inside.end, seen.end);
    fill_pixels(step, words, out, warp->fill, seen.end, width);
}

INLINE void warp_into(bool words, uint8_t *out, const pxf_byte_warp *warp, int32_t x, int32_t y,
                      int32_t width)
{
    if (warp->step == 1)
        warp_step(1, words, out, warp, x, y, width);
    else if (warp->step == 3)
        warp_step(3, words, out, warp, x, y, width);
    else
        warp_step(4, words, out, warp, x, y, width);
}

static void warp_bytes(uint8_t *out, const pxf_byte_warp *warp, int32_t x, int32_t y, int32_t width)
{
    if (warp->words)
        warp_into(true, out, warp, x, y, width);
    else
        warp_into(false, out, warp, x, y, width);
}

void AT_LEVEL(pxf_rows_warp_bytes)(pxf_rows *rows)
{
    rows->warp_bytes = warp_bytes;
}
