/* Resampling along x. LANES rows are transposed, so that a vector holds one column and any ratio,
 * kernel and number of channels is a plain weighted sum of vectors. */
#include "cpu/rows/vector.h"

INLINE void transpose(vf32 v[LANES])
{
    EACH (round, __builtin_ctz(LANES)) {
        vf32 zipped[LANES];
        EACH (i, LANES / 2) {
            zipped[2 * i] = __builtin_shufflevector(v[i], v[i + LANES / 2], ZIP_LOW);
            zipped[2 * i + 1] = __builtin_shufflevector(v[i], v[i + LANES / 2], ZIP_HIGH);
        }
        EACH (i, LANES)
            v[i] = zipped[i];
    }
}

INLINE void read_lane(pxf_lane lane, vf32 *columns, const void *const *in, size_t first,
                      size_t count)
{
    for (size_t i = 0; i < count; i += LANES) {
        vf32 v[LANES];
        EACH (row, LANES)
            v[row] = load_codes(lane, in[row], first + i);
        transpose(v);
        EACH (column, LANES)
            columns[i + column] = v[column];
    }
}

static void read_columns(pxf_lane lane, vf32 *columns, const void *const *in, size_t first,
                         size_t count)
{
    if (lane == PXF_LANE_U8)
        read_lane(PXF_LANE_U8, columns, in, first, count);
    else if (lane == PXF_LANE_U16)
        read_lane(PXF_LANE_U16, columns, in, first, count);
    else if (lane == PXF_LANE_I16)
        read_lane(PXF_LANE_I16, columns, in, first, count);
    else
        read_lane(PXF_LANE_F32, columns, in, first, count);
}

static void write_rows(void *const *out, const vf32 *results, const pxf_packing *given,
                       size_t first, size_t count)
{
    const pxf_packing packing = *given;
    for (size_t i = 0; i < count; i += LANES) {
        vf32 v[LANES];
        EACH (column, LANES)
            v[column] = results[i + column];
        transpose(v);
        EACH (row, LANES)
            store_packed(&packing, out[row], first + i, v[row]);
    }
}

INLINE void weigh_columns(int32_t step, const pxf_stretch *stretch, int32_t x, int32_t width)
{
    const int32_t taps = stretch->axis->taps, *first = stretch->axis->first + x;
    const float *weights = stretch->axis->weights + (size_t)x * taps, unit = stretch->unit;
    const vf32 *columns = (const vf32 *)stretch->columns;
    vf32 *results = (vf32 *)stretch->results;
    for (int32_t i = 0; i < width; i++, weights += taps) {
        const vf32 *source = columns + (size_t)(first[i] - first[0]) * step;
        vf32 sum[PXF_MAX_CHANNELS] = {0};
        for (int32_t t = 0; t < taps; t++, source += step) {
            EACH (c, step)
                sum[c] = mad(source[c], splat(weights[t]), sum[c]);
        }
        EACH (c, step)
            results[i * step + c] = sum[c] * unit;
    }
}

static void stretch_rows(void *const *out, const void *const *in, const pxf_stretch *stretch)
{
    const int32_t *first = stretch->axis->first;
    const size_t step = stretch->step;
    for (int32_t done = 0; done < stretch->width; done += stretch->run) {
        int32_t x = stretch->x + done, width = PXF_MIN(stretch->run, stretch->width - done);
        read_columns(stretch->lane, (vf32 *)stretch->columns, in,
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
