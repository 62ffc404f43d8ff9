/* Resampling along x. LANES rows are transposed, so that a vector holds one column and any ratio,
 * kernel and number of channels is a plain weighted sum of vectors. */
#include "cpu/rows/transpose.h"

INLINE void read_elements(pxf_element element, vf32 *columns, const void *const *in, size_t first,
                          size_t count)
{
    for (size_t i = 0; i < count; i += LANES) {
        vf32 v[LANES];
        EACH (row, LANES)
            v[row] = load_codes(element, in[row], first + i);
        transpose(v);
        EACH (column, LANES)
            columns[i + column] = v[column];
    }
}

static void read_columns(pxf_element element, vf32 *columns, const void *const *in, size_t first,
                         size_t count)
{
    if (element == PXF_ELEMENT_U8)
        read_elements(PXF_ELEMENT_U8, columns, in, first, count);
    else if (element == PXF_ELEMENT_U16)
        read_elements(PXF_ELEMENT_U16, columns, in, first, count);
    else if (element == PXF_ELEMENT_I16)
        read_elements(PXF_ELEMENT_I16, columns, in, first, count);
    else
        read_elements(PXF_ELEMENT_F32, columns, in, first, count);
}

static void write_rows(void *const *out, const vf32 *results, const pxf_packing *given,
                       size_t first, size_t count)
{
    const pxf_packing packing = *given;
    size_t i = 0;
    for (; packing.element != PXF_ELEMENT_F32 && i + (size_t)UNROLL * LANES <= count;
         i += (size_t)UNROLL * LANES) {
        vf32 rows[LANES][UNROLL];
        for (int32_t u = 0; u < UNROLL; u++) {
            vf32 v[LANES];
            EACH (column, LANES)
                v[column] = results[i + u * LANES + column];
            transpose(v);
            EACH (row, LANES)
                rows[row][u] = v[row];
        }
        for (int32_t row = 0; row < LANES; row++)
            store_packed_block(&packing, out[row], first + i, rows[row]);
    }
    for (; i < count; i += LANES) {
        vf32 v[LANES];
        EACH (column, LANES)
            v[column] = results[i + column];
        transpose(v);
        EACH (row, LANES)
            store_packed(&packing, out[row], first + i, v[row]);
    }
}

/* One run of results, and the source pixel that its columns begin at. */
typedef struct stretch_run {
    int32_t x, width, source_x;
} stretch_run;

/* Several pixels side by side hide the latency of each one's sum. */
INLINE void weigh_pixels(int32_t step, bool splits, int32_t taps, int32_t pixels,
                         const pxf_stretch *stretch, stretch_run run, int32_t done)
{
    enum { MOST = 4 };
    const int32_t *first = stretch->bank.first + run.x + done;
    const float *weights = stretch->bank.weights + ((size_t)run.x + done) * taps;
    const vf32 *source[MOST];
    vf32 sum[MOST][PXF_MAX_CHANNELS] = {0};
    EACH (p, pixels)
        source[p] = (const vf32 *)stretch->columns + (size_t)(first[p] - run.source_x) * step;
    if ((splits || step == 1) && stretch->ahead[0]) {
        EACH (c, step)
            fetch_part(stretch->ahead[c], (size_t)(run.x + done - stretch->x) * VECTOR_BYTES,
                       pixels * VECTOR_BYTES);
    }
    for (ptrdiff_t t = 0; t < taps; t++) {
        EACH (p, pixels) {
            EACH (c, step)
                sum[p][c] = mad(source[p][t * step + c], splat(weights[p * taps + t]), sum[p][c]);
        }
    }
    const ptrdiff_t to_pixel = splits ? 1 : step;
    const ptrdiff_t to_sample = splits ? stretch->run : 1;
    vf32 *results = (vf32 *)stretch->results + done * to_pixel;
    EACH (i, pixels * step)
        results[i / step * to_pixel + i % step * to_sample] =
            mad(sum[i / step][i % step], splat(stretch->gains[i % step].factor),
                splat(stretch->gains[i % step].offset));
}

INLINE void weigh_run(int32_t step, bool splits, int32_t taps, const pxf_stretch *given,
                      stretch_run run)
{
    const pxf_stretch stretch = *given;
    /* The sums of an unrolled kernel are too short to wait for each other. */
    const int32_t pixels = step > (__builtin_constant_p(taps) ? 2 : 3) ? 2 : 4;
    int32_t done = 0;
    for (; done + pixels <= run.width; done += pixels)
        weigh_pixels(step, splits, taps, pixels, &stretch, run, done);
    for (; done < run.width; done++)
        weigh_pixels(step, splits, taps, 1, &stretch, run, done);
}

/* The short kernels of linear resampling are unrolled. */
INLINE void weigh_columns(int32_t step, bool splits, const pxf_stretch *stretch, stretch_run run)
{
    if (stretch->bank.taps == 2)
        weigh_run(step, splits, 2, stretch, run);
    else if (stretch->bank.taps == 3)
        weigh_run(step, splits, 3, stretch, run);
    else if (stretch->bank.taps == 4)
        weigh_run(step, splits, 4, stretch, run);
    else
        weigh_run(step, splits, stretch->bank.taps, stretch, run);
}

/* Each form is a function of its own, so that its loops have all the registers. */
#define DEFINE(name, step, splits)                                                                 \
    __attribute__((noinline)) static void name(const pxf_stretch *stretch, stretch_run run)        \
    {                                                                                              \
        weigh_columns(step, splits, stretch, run);                                                 \
    }
DEFINE(weigh_1, 1, false)
DEFINE(weigh_2, 2, false)
DEFINE(weigh_3, 3, false)
DEFINE(weigh_4, 4, false)
DEFINE(split_2, 2, true)
DEFINE(split_3, 3, true)
DEFINE(split_4, 4, true)

static void (*const weighers[2][PXF_MAX_CHANNELS])(const pxf_stretch *, stretch_run) = {
    {weigh_1, weigh_2, weigh_3, weigh_4}, {weigh_1, split_2, split_3, split_4}};

static void weigh_in_chunks(const pxf_stretch *stretch, stretch_run run)
{
    const ptrdiff_t step = stretch->step, taps = stretch->bank.taps;
    for (ptrdiff_t i = 0; i < run.width * step; i++) {
        const ptrdiff_t x = i / step, c = i % step;
        const float *weights = stretch->bank.weights + (run.x + x) * taps;
        const vf32 *source = (const vf32 *)stretch->columns +
                             (stretch->bank.first[run.x + x] - run.source_x) * step + c;
        VECTOR(double, LANES) total = {0};
        for (ptrdiff_t t = 0; t < taps;) {
            const ptrdiff_t end = PXF_MIN(t + PXF_CHUNK_TAPS, taps);
            vf32 sums[UNROLL] = {0};
            for (; t + UNROLL <= end; t += UNROLL) {
                EACH (u, UNROLL)
                    sums[u] = mad(source[(t + u) * step], splat(weights[t + u]), sums[u]);
            }
            for (; t < end; t++)
                sums[0] = mad(source[t * step], splat(weights[t]), sums[0]);
            total += __builtin_convertvector((sums[0] + sums[1]) + (sums[2] + sums[3]),
                                             VECTOR(double, LANES));
        }
        ((vf32 *)stretch->results)[stretch->splits ? x + c * stretch->run : i] =
            mad(__builtin_convertvector(total, vf32), splat(stretch->gains[c].factor),
                splat(stretch->gains[c].offset));
    }
}

static void stretch_rows(void *const *out, const void *const *in, const pxf_stretch *stretch)
{
    const int32_t *first = stretch->bank.first;
    const size_t step = stretch->step, planes = stretch->splits ? step : 1, samples = step / planes;
    for (int32_t next = 0, width; next < stretch->width; next += width) {
        /* Runs are whole vectors, and the last overlaps the one before. */
        const int32_t done = PXF_MAX(PXF_MIN(next, stretch->width - LANES), 0),
                      x = stretch->x + done;
        width = PXF_MIN(stretch->run, stretch->width - done);
        width -= width > LANES ? width % LANES : 0;
        const int32_t left = PXF_MIN(first[x], first[x + width - 1]);
        const int32_t right = PXF_MAX(first[x], first[x + width - 1]) + stretch->bank.taps;
        const stretch_run run = {x, width, left};
        read_columns(stretch->element, (vf32 *)stretch->columns, in,
                     (left - stretch->source_x) * step, (right - left) * step);
        if (stretch->bank.taps > PXF_MOST_FLOAT_TAPS)
            weigh_in_chunks(stretch, run);
        else
            weighers[stretch->splits][step - 1](stretch, run);
        for (size_t plane = 0; plane < planes; plane++)
            write_rows(out + plane * LANES, (const vf32 *)stretch->results + plane * stretch->run,
                       &stretch->packing, done * samples, width * samples);
    }
}

/* --- Enlarging, with no transposition --- */

static void plan_spread(const pxf_spread *spread)
{
    const int32_t step = spread->step, pixels = LANES / step, taps = spread->bank.taps;
    const int32_t *first = spread->bank.first + spread->x;
    vi32 *table = spread->table;
    for (int32_t x = 0; x < spread->width; x += pixels, table += 2 + taps) {
        const int32_t last = PXF_MIN(x + pixels, spread->width) - 1,
                      left = PXF_MIN(first[x], first[last]);
        vi32 pixel = {0}, colour = {0};
        EACH (k, PXF_MAX_CHANNELS) {
            if (k == 0 || step == k + 1) {
                pixel = clamp_i32(x + lane_numbers() / (k + 1), 0, last);
                colour = lane_numbers() % (k + 1);
            }
        }
        table[0] = (vi32){0} + (left - spread->source_x) * step;
        table[1] = (gather(first, 4 * pixel) - left) * step + colour;
        for (int32_t t = 0; t < taps; t++)
            table[2 + t] = (vi32)((vf32)gather(spread->bank.weights + (size_t)spread->x * taps + t,
                                               4 * taps * pixel) *
                                  spread->unit);
    }
}

/* Where the codes of a vector fit one piece, a shuffle of bytes picks and widens them at once. */
INLINE vf32 pick_codes(pxf_element element, const void *row, ptrdiff_t first, vi32 lanes)
{
    const int32_t bytes = pxf_element_bytes(element);
    if (element == PXF_ELEMENT_I16 || bytes * LANES > PXF_PIECE_BYTES || element == PXF_ELEMENT_F32)
        return (vf32)permute((vi32)load_codes(element, row, first), lanes);
    const vu32 index =
        bytes == 1 ? (vu32)lanes | 0x80808000U : (vu32)(lanes << 1 | lanes << 9) | 0x80800100U;
    return to_float((vi32)shuffle_pieces(repeat_piece(load_piece(row, first * bytes)), (vu8)index));
}

INLINE void spread_taps(pxf_element element, int32_t taps, void *const *given_out,
                        const void *const *given_in, const pxf_spread *spread)
{
    void *out[] = {given_out[0], given_out[1], given_out[2], given_out[3]};
    const void *in[] = {given_in[0], given_in[1], given_in[2], given_in[3]};
    const ptrdiff_t step = spread->step, count = spread->width * step, made = LANES / step * step;
    const vi32 *table = spread->table;
    for (ptrdiff_t i = 0; i < count; i += made, table += 2 + taps) {
        vf32 total[PXF_STACKED_ROWS] = {0};
        const ptrdiff_t source = table[0][0];
        const vi32 lanes = table[1];
        for (int32_t t = 0; t < taps; t++) {
            EACH (j, PXF_STACKED_ROWS)
                total[j] = mad(pick_codes(element, in[j], source + t * step, lanes),
                               (vf32)table[2 + t], total[j]);
        }
        EACH (j, PXF_STACKED_ROWS)
            store(out[j], i * 4, (vu8)total[j]);
    }
}

#define DEFINE_SPREAD(name, element)                                                               \
    static void name(void *const *out, const void *const *in, const pxf_spread *spread)            \
    {                                                                                              \
        if (spread->bank.taps == 2)                                                                \
            spread_taps(element, 2, out, in, spread);                                              \
        else                                                                                       \
            spread_taps(element, spread->bank.taps, out, in, spread);                              \
    }
FOR_ELEMENTS(DEFINE_SPREAD, spread)

void AT_LEVEL(pxf_rows_stretch)(pxf_rows *rows)
{
    rows->plan_spread = VECTOR_BYTES > 16 ? plan_spread : NULL;
    SET_ELEMENTS(rows->spread, spread);
    rows->stretch = stretch_rows;
}
