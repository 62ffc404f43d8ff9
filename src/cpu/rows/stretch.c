/* Resampling along x. LANES rows are transposed, so that a vector holds one column and any ratio,
 * kernel and number of channels is a plain weighted sum of vectors. */
#include "cpu/rows/vector.h"

INLINE void transpose(vf32 v[LANES])
{
#if VECTOR_BYTES == 32
    /* A zip across the halves of a vector would take three instructions. */
    transpose_quads(v);
    transpose_quads(v + 4);
    EACH (i, 4) {
        const native early = (native)v[i], late = (native)v[i + 4];
        EACH (half, 2)
            v[i + 4 * half] = (vf32)zip_lanes(early, late, half);
    }
#else
    EACH (round, __builtin_ctz(LANES)) {
        vf32 zipped[LANES];
        EACH (i, LANES / 2) {
            zipped[2 * i] = __builtin_shufflevector(v[i], v[i + LANES / 2], ZIP_LOW);
            zipped[2 * i + 1] = __builtin_shufflevector(v[i], v[i + LANES / 2], ZIP_HIGH);
        }
        EACH (i, LANES)
            v[i] = zipped[i];
    }
#endif
}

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

/* Several pixels side by side hide the latency of each one's sum. */
INLINE void weigh_pixels(int32_t step, int32_t pixels, const pxf_stretch *stretch, int32_t x,
                         int32_t done)
{
    enum { MOST = 4 };
    const int32_t taps = stretch->axis->taps, *first = stretch->axis->first + x;
    const float *weights = stretch->axis->weights + ((size_t)x + done) * taps;
    const vf32 *source[MOST];
    vf32 sum[MOST][PXF_MAX_CHANNELS] = {0};
    EACH (p, pixels)
        source[p] = (const vf32 *)stretch->columns + (size_t)(first[done + p] - first[0]) * step;
    for (ptrdiff_t t = 0; t < taps; t++) {
        EACH (p, pixels) {
            EACH (c, step)
                sum[p][c] = mad(source[p][t * step + c], splat(weights[p * taps + t]), sum[p][c]);
        }
    }
    vf32 *results = (vf32 *)stretch->results + done * step;
    const float unit = stretch->unit;
    EACH (i, pixels * step)
        results[i] = sum[i / step][i % step] * unit;
}

INLINE void weigh_columns(int32_t step, const pxf_stretch *given, int32_t x, int32_t width)
{
    const pxf_stretch stretch = *given;
    const int32_t pixels = step > 2 ? 2 : 4;
    int32_t done = 0;
    for (; done + pixels <= width; done += pixels)
        weigh_pixels(step, pixels, &stretch, x, done);
    for (; done < width; done++)
        weigh_pixels(step, 1, &stretch, x, done);
}

static void stretch_rows(void *const *out, const void *const *in, const pxf_stretch *stretch)
{
    const int32_t *first = stretch->axis->first;
    const size_t step = stretch->step;
    for (int32_t done = 0; done < stretch->width; done += stretch->run) {
        int32_t x = stretch->x + done, width = PXF_MIN(stretch->run, stretch->width - done);
        read_columns(stretch->element, (vf32 *)stretch->columns, in,
                     (first[x] - first[stretch->x]) * step,
                     (first[x + width - 1] + stretch->axis->taps - first[x]) * step);
        if (step == 1)
            weigh_columns(1, stretch, x, width);
        else if (step == 2)
            weigh_columns(2, stretch, x, width);
        else if (step == 3)
            weigh_columns(3, stretch, x, width);
        else
            weigh_columns(4, stretch, x, width);
        write_rows(out, (const vf32 *)stretch->results, &stretch->packing, done * step,
                   width * step);
    }
}

void AT_LEVEL(pxf_rows_stretch)(pxf_rows *rows)
{
    rows->stretch = stretch_rows;
}
