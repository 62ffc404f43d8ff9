/* Pixels of a warp that have taps outside the source. Their taps are copied to a patch, and that is
 * sampled, so that they come out as they would inside. */
#include "cpu/rows/warp.h"

enum { PATCH_PITCH = MAX_TAPS * PXF_MAX_CHANNELS * sizeof(float) };

/* The last lane is for the pixels that lie wholly outside. */
typedef uint8_t tap_patch[MAX_TAPS][LANES + 1][PATCH_PITCH];

/* A vector's taps along one axis. */
typedef struct axis_taps {
    vi32 index[MAX_TAPS], is_inside[MAX_TAPS];
    vi32 any_inside, in_order; /* the second: all are inside, side by side */
} axis_taps;

/* pxf_edge_index, for an index within MAX_TAPS / 2 of the source, or any under a clamp. */
INLINE vi32 edge_indices(pxf_edge edge, vi32 index, int32_t length)
{
    const vi32 before = index < 0, after = index >= length;
    if (edge == PXF_EDGE_WRAP) {
        index += (before & length) - (after & length);
    } else if (edge == PXF_EDGE_MIRROR) {
        index -= (before & (index + index)) + (after & (2 * (index - (length - 1))));
        index -= (index < 0) & (index + index);
    }
    return clamp_i32(index, 0, length - 1);
}

INLINE axis_taps find_taps(int32_t taps, bool extends, const pxf_sampler *sampler, int32_t axis,
                           vu32 first)
{
    const pxf_rect *rect = &sampler->surface.rect;
    const int32_t origin = axis ? rect->y : rect->x, length = sampler->size[axis];
    /* Only what lies behind the horizon has not been brought near the source. */
    const vi32 is_seen = first + (uint32_t)(origin + MAX_TAPS) < (uint32_t)(length + 2 * MAX_TAPS);
    axis_taps found = {.in_order = ~(vi32){0}};
    EACH (t, taps) {
        const vi32 given = (vi32)(first + t);
        vi32 index = given;
        if (extends)
            index =
                (edge_indices(sampler->warp->edge, (given & is_seen) + origin, length) - origin) |
                ~is_seen;
        found.is_inside[t] = (vu32)index < (uint32_t)(axis ? rect->height : rect->width);
        found.index[t] = index & found.is_inside[t];
        found.any_inside |= found.is_inside[t];
        found.in_order &= found.is_inside[t] & (index == given);
    }
    return found;
}

/* A load waits for long on a store that is narrower than itself, so small pairs fill a word. */
INLINE void copy_row(int32_t taps, int32_t pixel, uint8_t *to, const uint8_t *from)
{
    if (taps != 2 || pixel % 2 == 0) {
        memcpy(to, from, taps * pixel);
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

INLINE uint64_t small_pixel(int32_t pixel, const uint8_t *from)
{
    uint32_t word = 0;
    memcpy(&word, from, pixel == 3 ? 2 : pixel);
    return pixel == 3 ? word | (uint32_t)from[2] << 16 : word;
}

/* Most lanes have all their taps side by side, or none inside, and those take no branch. */
INLINE void copy_taps(int32_t taps, int32_t pixel, tap_patch patch, const pxf_sampler *sampler,
                      const axis_taps *x, const axis_taps *y)
{
    const pxf_surface surface = sampler->surface;
    const vi32 whole = x->in_order & y->in_order;
    _Alignas(64) int32_t columns[MAX_TAPS][LANES], rows[MAX_TAPS][LANES];
    EACH (row, taps)
        memcpy(patch[row][LANES], sampler->beyond, taps * (PATCH_PITCH / MAX_TAPS));
    if (any(whole)) {
        store(columns, 0, (vu8)(x->index[0] & whole));
        store(rows, 0, (vu8)(y->index[0] & whole));
#pragma GCC unroll 4
        for (int32_t i = 0; i < LANES; i++) {
            const uint8_t *from =
                surface.data + rows[0][i] * surface.stride + (ptrdiff_t)columns[0][i] * pixel;
            EACH (row, taps)
                copy_row(taps, pixel, patch[row][i], from + row * surface.stride);
        }
    }
    EACH (t, taps) {
        store(columns[t], 0, (vu8)(x->index[t] | ~x->is_inside[t]));
        store(rows[t], 0, (vu8)(y->index[t] | ~y->is_inside[t]));
    }
    for (uint32_t rest = negative_lanes(x->any_inside & y->any_inside & ~whole); rest;
         rest &= rest - 1) {
        const int32_t i = __builtin_ctz(rest);
        EACH (row, taps) {
            const ptrdiff_t y_index = rows[row][i];
            const uintptr_t start = (uintptr_t)surface.data + y_index * surface.stride;
            uint64_t pair = 0;
            EACH (t, taps) {
                const ptrdiff_t x_index = columns[t][i];
                const uintptr_t is_outside = (uintptr_t)((y_index | x_index) >> 31);
                const uintptr_t tap = ((start + x_index * pixel) & ~is_outside) |
                                      ((uintptr_t)sampler->beyond & is_outside);
                // NOLINTNEXTLINE(performance-no-int-to-ptr): a branch would often be mispredicted
                const uint8_t *from = (const uint8_t *)tap;
                if (taps == 2 && pixel <= 4)
                    pair |= small_pixel(pixel, from) << 8 * pixel * t;
                else
                    memcpy(patch[row][i] + t * pixel, from, pixel);
            }
            if (taps == 2 && pixel <= 4)
                memcpy(patch[row][i], &pair, sizeof pair);
        }
    }
}

/* The sum of the weights of the taps outside. */
INLINE vf32 weight_outside(int32_t taps, const axis_taps *along, const position *place)
{
    vf32 weights[MAX_TAPS] = {1 - fraction_of(place), fraction_of(place)}, sum = {0};
    if (taps == 4)
        cubic_weights(fraction_of(place), weights);
    EACH (t, taps)
        sum += (vf32)((vi32)weights[t] & ~along->is_inside[t]);
    return sum;
}

INLINE void sample_patch(int32_t taps, bool extends, pixel_run *self, const pxf_sampler *sampler,
                         sampling_function *function, int32_t v)
{
    const int32_t pixel = sampler->step * pxf_element_bytes(sampler->element);
    const axis_taps x = find_taps(taps, extends, sampler, 0, self->x[v].whole),
                    y = find_taps(taps, extends, sampler, 1, self->y[v].whole);
    _Alignas(64) tap_patch patch;
#define COPY_TAPS(bytes)                                                                           \
    if (pixel == (bytes))                                                                          \
        copy_taps(taps, bytes, patch, sampler, &x, &y);
    PIXEL_SIZES(COPY_TAPS)
    const vi32 is_seen = x.any_inside & y.any_inside;
    const vf32 beside = weight_outside(taps, &x, &self->x[v]);
    const vf32 outside =
        choose(is_seen, mad(1 - beside, weight_outside(taps, &y, &self->y[v]), beside), splat(1));
    store(self->offsets, v * VECTOR_BYTES,
          (vu8)(clamp_i32(lane_numbers() | (~is_seen & LANES), 0, LANES) * PATCH_PITCH));
    function(self, sampler, &(sampler_job){patch[0][0], sizeof patch[0], 0, &outside, v, v + 1});
}

void AT_LEVEL(pxf_sample_edge)(pixel_run *self, const pxf_sampler *sampler,
                               sampling_function *function, int32_t v)
{
    EACH (shift, 3) {
        if (pxf_warp_taps(sampler->warp) == 1 << shift && sampler->warp->extends)
            sample_patch(1 << shift, true, self, sampler, function, v);
        else if (pxf_warp_taps(sampler->warp) == 1 << shift)
            sample_patch(1 << shift, false, self, sampler, function, v);
    }
}
