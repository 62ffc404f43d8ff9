/* Bilinear sampling. Positions are doubles, and only their fractions become floats. */
#include "cpu/rows/vector.h"

#include <stdlib.h>

typedef VECTOR(double, LANES) wide;

/* A position along one axis, counted from the surface's corner. */
typedef struct position {
    vi32 whole;
    vf32 part;
} position;

enum { FAR = 1 << 26 };

INLINE position locate(wide place, vi32 seen, int32_t origin)
{
    const double rounder = 0x1.8p52;
    vi32 near = seen & (absolute(__builtin_convertvector(place, vf32)) < (float)FAR);
    wide whole = (place + rounder) - rounder;
    vf32 part = (vf32)((vi32) __builtin_convertvector(place - whole, vf32) & near);
    vi32 index = (__builtin_convertvector(whole, vi32) & near) | (FAR & ~near), back = part < 0;
    return (position){index + back - origin, part - to_float(back)};
}

INLINE vf32 code_in(pxf_lane lane, vi32 words, int32_t byte)
{
    if (lane == PXF_LANE_F32)
        return (vf32)words;
    if (lane == PXF_LANE_I16)
        return to_float((vi32)((vu32)words << (16 - 8 * byte)) >> 16);
    return to_float((words >> 8 * byte) & (lane == PXF_LANE_U8 ? 0xff : 0xffff));
}

/* For pixels at an edge: one sample at a time, reading no byte more than it needs. */
static vf32 read_edge(const pxf_sampler *sampler, int32_t channel, vi32 x, vi32 y, float fill)
{
    const pxf_surface *surface = &sampler->surface[channel];
    const ptrdiff_t bytes = pxf_lane_bytes(sampler->lane);
    vi32 inside = (x >= 0) & (x < surface->rect.width) & (y >= 0) & (y < surface->rect.height);
    int32_t words[LANES] = {0};
    for (int32_t i = 0; i < LANES; i++) {
        if (!inside[i])
            continue;
        const uint8_t *from = surface->data + y[i] * surface->stride +
                              (x[i] * sampler->step + sampler->sample[channel]) * bytes;
        if (bytes == 1)
            words[i] = *from;
        else if (bytes == 2)
            memcpy(&words[i], from, 2);
        else
            memcpy(&words[i], from, 4);
    }
    return choose(inside, code_in(sampler->lane, (vi32)load(words, 0), 0), splat(fill));
}

INLINE vf32 interpolate(const vf32 tap[4], position x, position y)
{
    vf32 top = mad(tap[1] - tap[0], x.part, tap[0]), bottom = mad(tap[3] - tap[2], x.part, tap[2]);
    return mad(bottom - top, y.part, top);
}

/* Channels that share a word of a packed pixel share its gathers. */
INLINE void sample_inside(pxf_lane lane, const pxf_sampler *sampler, position x, position y,
                          vf32 *values)
{
    const int32_t bytes = pxf_lane_bytes(lane), pixel = sampler->step * bytes;
    const uint8_t *gathered = NULL;
    vi32 words[4] = {0};
    for (int32_t c = 0; c < sampler->channels; c++) {
        const pxf_surface *surface = &sampler->surface[c];
        int32_t byte = sampler->sample[c] * bytes;
        const uint8_t *base = surface->data + (byte & ~3);
        if (base != gathered) {
            vi32 offsets = y.whole * (int32_t)surface->stride + x.whole * pixel;
            EACH (t, 4)
                words[t] = gather(base + (t & 1) * pixel + (t >> 1) * surface->stride, offsets);
            gathered = base;
        }
        vf32 tap[4];
        EACH (t, 4)
            tap[t] = code_in(lane, words[t], byte & 3);
        values[c] = interpolate(tap, x, y);
    }
}

INLINE void warp_lane(pxf_lane lane, void *const *out, const pxf_sampler *sampler, int32_t left,
                      int32_t row, int32_t width)
{
    const double(*m)[3] = sampler->warp->matrix;
    const pxf_rect rect = sampler->surface[0].rect;
    const pxf_packing packing = sampler->packing;
    double start[3];
    float fill[PXF_MAX_CHANNELS];
    EACH (i, 3)
        start[i] = m[i][1] * row + m[i][2];
    /* Gathers read whole words, at 32-bit offsets. */
    int32_t last_x = rect.width - 2 - (lane == PXF_LANE_F32 ? 0 : 3);
    for (int32_t c = 0; c < sampler->channels; c++) {
        fill[c] = sampler->warp->fill[c] / sampler->unit;
        if (llabs(sampler->surface[c].stride) * (rect.height + 1LL) > INT32_MAX)
            last_x = -1;
    }
    for (int32_t i = 0; i < width; i += LANES) {
        wide column = __builtin_convertvector(lane_numbers() + (left + i), wide);
        wide u = column * m[0][0] + start[0], v = column * m[1][0] + start[1];
        vi32 seen = ~(vi32){0};
        if (sampler->warp->projective) {
            wide w = column * m[2][0] + start[2];
            seen = __builtin_convertvector(w > 0, vi32);
            u /= w;
            v /= w;
        }
        position x = locate(u, seen, rect.x), y = locate(v, seen, rect.y);
        vf32 values[PXF_MAX_CHANNELS];
        if (!any((x.whole < 0) | (x.whole > last_x) | (y.whole < 0) |
                 (y.whole > rect.height - 2))) {
            sample_inside(lane, sampler, x, y, values);
        } else if (any((x.whole >= -1) & (x.whole < rect.width) & (y.whole >= -1) &
                       (y.whole < rect.height))) {
            for (int32_t c = 0; c < sampler->channels; c++) {
                vf32 tap[4];
                for (int32_t t = 0; t < 4; t++)
                    tap[t] = read_edge(sampler, c, x.whole + (t & 1), y.whole + (t >> 1), fill[c]);
                values[c] = interpolate(tap, x, y);
            }
        } else {
            for (int32_t c = 0; c < sampler->channels; c++)
                values[c] = splat(fill[c]);
        }
        for (int32_t c = 0; c < sampler->channels; c++)
            store_packed(&packing, out[c], i, values[c] * sampler->unit);
    }
}

static void warp_row(void *const *out, const pxf_sampler *sampler, int32_t x, int32_t y,
                     int32_t width)
{
    if (sampler->lane == PXF_LANE_U8)
        warp_lane(PXF_LANE_U8, out, sampler, x, y, width);
    else if (sampler->lane == PXF_LANE_U16)
        warp_lane(PXF_LANE_U16, out, sampler, x, y, width);
    else if (sampler->lane == PXF_LANE_I16)
        warp_lane(PXF_LANE_I16, out, sampler, x, y, width);
    else
        warp_lane(PXF_LANE_F32, out, sampler, x, y, width);
}

void AT_LEVEL(pxf_rows_warp)(pxf_rows *rows)
{
    rows->warp = warp_row;
}
