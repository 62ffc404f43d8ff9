/* Medians of bytes from the histograms of columns, at a cost that does not grow with the radius
 * (Perreault and Hebert). Counts are cumulative, so that a search is one comparison. */
#include "cpu/rows/vector.h"

enum { BINS = 16 };

typedef VECTOR(uint8_t, BINS) few;
typedef VECTOR(uint16_t, BINS) many;

/* 1 from this bin up. */
INLINE few from_bin(int32_t bin)
{
    static const uint8_t steps[2 * BINS] = {[BINS] = 1, 1, 1, 1, 1, 1, 1, 1,
                                            1,          1, 1, 1, 1, 1, 1, 1};
    few v;
    memcpy(&v, steps + BINS - bin, sizeof v);
    return v;
}

INLINE void add_counts(uint8_t counts[BINS], few change)
{
    few v;
    memcpy(&v, counts, sizeof v);
    v += change;
    memcpy(counts, &v, sizeof v);
}

static void slide_counts(pxf_column_counts *columns, const uint8_t *entering,
                         const uint8_t *leaving, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const int32_t come = entering[i], gone = leaving ? leaving[i] : 0;
        few change = from_bin(come / BINS);
        add_counts(columns[i].fine[come / BINS], from_bin(come % BINS));
        if (leaving) {
            change -= from_bin(gone / BINS);
            add_counts(columns[i].fine[gone / BINS], -from_bin(gone % BINS));
        }
        add_counts(columns[i].coarse, change);
    }
}

INLINE many widened(const uint8_t counts[BINS])
{
#if VECTOR_BYTES > 16
    return (many)_mm256_cvtepu8_epi16(_mm_loadu_si128((const __m128i_u *)counts));
#else
    few v;
    memcpy(&v, counts, sizeof v);
    return __builtin_convertvector(v, many);
#endif
}

/* The first bin whose count is above `most`. The last one is. */
INLINE int32_t first_above(many counts, uint16_t most)
{
#if VECTOR_BYTES > 16
    return __builtin_ctz(~(uint32_t)_mm256_movemask_epi8((__m256i)(counts <= most))) / 2;
#else
    int32_t bin = 0;
    EACH (round, 4)
        bin += counts[bin + (BINS / 2 >> round) - 1] <= most ? BINS / 2 >> round : 0;
    return bin;
#endif
}

/* A window's fine counts are brought up to date only for the sixteenth that holds its median. */
static void median_channel(uint8_t *restrict out, const pxf_column_counts *columns, ptrdiff_t side,
                           ptrdiff_t step, ptrdiff_t pixels)
{
    const uint16_t half = (uint16_t)(side * side / 2);
    many coarse = {0}, fine[BINS] = {0};
    ptrdiff_t seen_at[BINS];
    uint16_t before[BINS + 1] = {0};
    EACH (bin, BINS)
        seen_at[bin] = -side;
    for (ptrdiff_t x = 0; x < side - 1; x++)
        coarse += widened(columns[x * step].coarse);
    for (ptrdiff_t x = 0; x < pixels; x++) {
        coarse += widened(columns[(x + side - 1) * step].coarse);
        const int32_t bin = first_above(coarse, half);
        memcpy(before + 1, &coarse, sizeof coarse);
        many counts = fine[bin];
        if (2 * (x - seen_at[bin]) > side) {
            counts = (many){0};
            for (ptrdiff_t i = x; i < x + side; i++)
                counts += widened(columns[i * step].fine[bin]);
        } else {
            for (ptrdiff_t i = seen_at[bin]; i < x; i++)
                counts += widened(columns[(i + side) * step].fine[bin]) -
                          widened(columns[i * step].fine[bin]);
        }
        fine[bin] = counts;
        seen_at[bin] = x;
        out[x * step] = (uint8_t)(bin * BINS + first_above(counts, half - before[bin]));
        coarse -= widened(columns[x * step].coarse);
    }
}

static void median_of_counts(uint8_t *out, const pxf_column_counts *columns, int32_t side,
                             int32_t step, size_t pixels)
{
    for (int32_t channel = 0; channel < step; channel++)
        median_channel(out + channel, columns + channel, side, step, (ptrdiff_t)pixels);
}

void AT_LEVEL(pxf_rows_median_histogram)(pxf_rows *rows)
{
    rows->slide_counts = slide_counts;
    rows->median_of_counts = median_of_counts;
}
