/* The sums of plan/byte_resample.h. A weight has 22 bits, so it is split into a low byte and the
 * rest, and one instruction multiplies and adds two such words. */
#include "plan/byte_resample.h"
#include "cpu/rows/transpose.h"

#include <stdlib.h>

/* Sums wrap around on their way, and only their ends are in range. */
INLINE vi32 to_codes(vu32 sums)
{
    return (vi32)sums >> PXF_BYTE_WEIGHT_BITS;
}

/* Each piece gets that piece of all four, as bytes. */
INLINE vu8 pack_codes(const vi32 codes[4])
{
#if VECTOR_BYTES > 16
    return (vu8)X86(packus_epi16)((native)saturate_pieces(codes[0], codes[1]),
                                  (native)saturate_pieces(codes[2], codes[3]));
#else
    return saturate_bytes((vi16)saturate_pieces(codes[0], codes[1]),
                          (vi16)saturate_pieces(codes[2], codes[3]));
#endif
}

/* --- Down the columns --- */

/* A tensor's rows are short and follow each other, so its stores are prefetched so far ahead. */
enum { STORE_LEAD = 4096 };

static void sum_bytes_down(void *out, const void *const *in, const uint32_t *pairs, int32_t taps,
                           const pxf_gain *given, size_t count)
{
    const pxf_gain gain = given ? *given : (pxf_gain){0};
    for (size_t i = 0; i < count; i += VECTOR_BYTES) {
        vu32 low[4], high[4] = {0};
        EACH (k, 4)
            low[k] = (vu32){0} + PXF_BYTE_HALF;
        for (int32_t t = 0; t < taps; t += 2) {
            const vu8 a = load_once(in[t], i), b = load_once(in[t + 1], i);
            EACH (k, 4) {
                const vi32 words = (vi32)zip_pieces(1, zip_pieces(1, a, b, k / 2), (vu8){0}, k % 2);
                low[k] += (vu32)add_products(words, (vi32)((vu32){0} + pairs[t]));
                high[k] += (vu32)add_products(words, (vi32)((vu32){0} + pairs[t + 1]));
            }
        }
        vi32 codes[4];
        EACH (k, 4)
            codes[k] = to_codes(low[k] + (high[k] << 8));
        const vu8 bytes = pack_codes(codes);
        if (!given) {
            store(out, i, bytes);
            continue;
        }
        fetch_part(out, i * sizeof(float) + STORE_LEAD, 4 * VECTOR_BYTES);
        EACH (k, 4)
            store(out, (i + k * LANES) * sizeof(float),
                  (vu8)mad(load_codes(PXF_ELEMENT_U8, &bytes, k * LANES), splat(gain.factor),
                           splat(gain.offset)));
    }
}

/* --- Across. A vector is one column of LANES rows, as in stretch.c. --- */

/* A sample p becomes the words p and 256 * (p - 128). */
INLINE vu32 spread_sample(vu32 quads, int32_t which)
{
    if (!HAS_SHUFFLE)
        return (quads >> 8 * which & UINT8_MAX) * 0x01000001U ^ 0x80000000U;
    const vu32 index = ((vu32)lane_numbers() % 4 * 4 + which) * 0x01000001U | 0x808000U;
    return (vu32)shuffle_pieces((vu8)quads, (vu8)index) ^ 0x80000000U;
}

static void read_byte_columns(vu32 *columns, const void *const *in, ptrdiff_t ahead, size_t first,
                              size_t count)
{
    for (size_t i = 0; i < count; i += VECTOR_BYTES) {
        vf32 v[LANES];
        EACH (row, LANES)
            v[row] = (vf32)load(in[row], first + i);
        for (int32_t row = 0; ahead && i % 64 == 0 && row < LANES; row++)
            fetch_part(at(in[row], ahead), first + i, 64);
        transpose(v);
        EACH (quad, LANES) {
            EACH (k, 4)
                columns[i + 4 * quad + k] = spread_sample((vu32)v[quad], k);
        }
    }
}

/* Each lane gets its byte of all four. */
INLINE vf32 join_samples(const vi32 codes[4])
{
    if (HAS_SHUFFLE)
        return (vf32)shuffle_pieces(pack_codes(codes),
                                    (vu8)((vu32)lane_numbers() % 4 * 0x01010101U + 0x0c080400U));
    vu8 bytes = pack_codes(codes);
    EACH (round, 2)
        bytes = zip_pieces(1, bytes, zip_pieces(8, bytes, bytes, 1), 0);
    return (vf32)bytes;
}

/* Makes four pixels from `x` on, of which those past the last repeat it. */
INLINE void weigh_quad(int32_t step, const pxf_byte_stretch *stretch, const vu32 *columns,
                       int32_t x, int32_t last, vi32 codes[4][PXF_MAX_CHANNELS])
{
    const int32_t together = step > 2 && VECTOR_BYTES < 64 ? 2 : 4;
    const ptrdiff_t taps = stretch->taps;
    EACH (part, 4 / together) {
        const vu32 *source[4];
        const uint32_t *weights[4];
        vu32 sums[4][PXF_MAX_CHANNELS];
        EACH (p, together) {
            const ptrdiff_t result = PXF_MIN(x + part * together + p, last);
            source[p] = columns + (ptrdiff_t)(stretch->first[result] - stretch->source_x) * step;
            weights[p] = stretch->weights + result * taps;
            EACH (c, step)
                sums[p][c] = (vu32){0} + stretch->biases[result];
        }
        for (ptrdiff_t t = 0; t < taps; t++) {
            EACH (p, together) {
                EACH (c, step)
                    sums[p][c] += (vu32)add_products((vi32)source[p][t * step + c],
                                                     (vi32)((vu32){0} + weights[p][t]));
            }
        }
        EACH (i, together * step)
            codes[part * together + i / step][i % step] = to_codes(sums[i / step][i % step]);
    }
}

/* `made` has LANES vectors for each plane, or `step` times as many for whole pixels. */
INLINE void weigh_byte_run(int32_t step, const pxf_byte_stretch *given, int32_t done, int32_t width,
                           vf32 *made)
{
    const pxf_byte_stretch stretch = *given;
    for (int32_t x = done; x < done + width; x += 4) {
        vi32 codes[4][PXF_MAX_CHANNELS], four[4];
        weigh_quad(step, &stretch, stretch.columns, stretch.x + x, stretch.x + done + width - 1,
                   codes);
        const int32_t quad = x % VECTOR_BYTES / 4;
        if (stretch.splits) {
            EACH (c, step) {
                EACH (k, 4)
                    four[k] = codes[k][c];
                made[c * LANES + quad] = join_samples(four);
            }
            continue;
        }
        EACH (c, step) {
            EACH (k, 4)
                four[k] = codes[(4 * c + k) / step][(4 * c + k) % step];
            made[quad * step + c] = join_samples(four);
        }
    }
}

static void write_byte_rows(void *const *out, size_t first, const vf32 *made)
{
    vf32 v[LANES];
    EACH (column, LANES)
        v[column] = made[column];
    transpose(v);
    EACH (row, LANES)
        store(out[row], first, (vu8)v[row]);
}

#define DEFINE(step)                                                                               \
    static void weigh_bytes_##step(const pxf_byte_stretch *stretch, int32_t done, int32_t width,   \
                                   vf32 *made)                                                     \
    {                                                                                              \
        weigh_byte_run(step, stretch, done, width, made);                                          \
    }
DEFINE(1)
DEFINE(2)
DEFINE(3)
DEFINE(4)

static void stretch_bytes(void *const *out, const void *const *in, const pxf_byte_stretch *stretch)
{
    static void (*const weighers[])(const pxf_byte_stretch *, int32_t, int32_t, vf32 *) = {
        weigh_bytes_1, weigh_bytes_2, weigh_bytes_3, weigh_bytes_4};
    const int32_t *first = stretch->first + stretch->x;
    const size_t step = stretch->step;
    vf32 made[PXF_MAX_CHANNELS * LANES] = {0};
    pxf_byte_stretch run = *stretch;
    for (int32_t block = 0; block < stretch->width; block += VECTOR_BYTES) {
        const int32_t end = PXF_MIN(block + VECTOR_BYTES, stretch->width);
        for (int32_t x = block; x < end; x += stretch->run) {
            const int32_t last = PXF_MIN(x + stretch->run, end) - 1;
            run.source_x = PXF_MIN(first[x], first[last]);
            read_byte_columns(stretch->columns, in, stretch->ahead,
                              (run.source_x - stretch->source_x) * step,
                              (abs(first[last] - first[x]) + stretch->taps) * step);
            weighers[step - 1](&run, x, last + 1 - x, made);
        }
        for (size_t c = 0; c < step; c++) {
            if (stretch->splits)
                write_byte_rows(out + c * LANES, block, made + c * LANES);
            else if (c * VECTOR_BYTES < (end - block) * step)
                write_byte_rows(out, block * step + c * VECTOR_BYTES, made + c * LANES);
        }
    }
}

void AT_LEVEL(pxf_rows_byte_resample)(pxf_rows *rows)
{
    rows->sum_bytes_down = sum_bytes_down;
    rows->stretch_bytes = stretch_bytes;
}
