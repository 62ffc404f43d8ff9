/* Gathers: from places as floats to the positions that a warp's sampling takes. */
#include "cpu/rows/warp.h"

/* A place that is not a number ends up far before the source. */
INLINE position split_place(bool snaps, vf32 place)
{
    place = min_f32(max_f32(place, splat(-PXF_FARTHEST_PLACE)), splat(PXF_FARTHEST_PLACE));
    const vf32 whole = round_down(place);
    /* Just below 0, the difference rounds up to 1. */
    const vf32 fraction = min_f32(place - whole, splat(0x1.fffffep-1F));
    if (snaps)
        return (position){(vu32)(truncated(whole) - (fraction >= 0.5F)), {0}};
    return (position){(vu32)truncated(whole), (vu32)truncated(fraction * 0x1p31F) << 1};
}

/* A float may miss a large index by a few, so this divides twice. */
INLINE vi32 remainder_of(vi32 index, int32_t period)
{
    EACH (turn, 2)
        index -= truncated(round_down(to_float(index) * (1.0F / (float)period))) * period;
    return index + ((index < 0) & period) - ((index >= period) & period);
}

/* Brings a position near the source. A kernel is symmetric, so a mirror may move the position in
 * place of each tap. */
INLINE position fold_position(pxf_edge edge, position place, int32_t length)
{
    const vi32 whole = (vi32)place.whole;
    if (edge == PXF_EDGE_CLAMP || length == 1)
        return (position){(vu32)clamp_i32(whole, -MAX_TAPS / 2, length), place.part};
    if (edge == PXF_EDGE_WRAP)
        return (position){(vu32)remainder_of(whole, length), place.part};
    const int32_t period = 2 * length - 2;
    const vi32 phase = remainder_of(whole, period), is_back = phase >= length - 1;
    const vi32 mirrored = period - phase + (vi32)(place.part != 0);
    return (position){(vu32)((is_back & mirrored) | (~is_back & phase)),
                      (place.part ^ (vu32)is_back) - (vu32)is_back};
}

static void extend(position places[2], const pxf_sampler *sampler, vf32 x, vf32 y)
{
    const vu32 is_missing = (vu32)((absolute(x) <= INFINITY) & (absolute(y) <= INFINITY)) ^ ~0U;
    EACH (axis, 2) {
        places[axis] = fold_position(sampler->warp->edge, places[axis], sampler->size[axis]);
        places[axis].whole -= is_missing & 2 * PXF_MAX_SIDE;
    }
}

INLINE void place_run(bool snaps, bool has_layers, pixel_run *restrict self,
                      const pxf_sampler *sampler, const void *const *places, size_t first,
                      int32_t left, int32_t vectors)
{
    const pxf_gather *gather = sampler->gather;
    const uint32_t stride = (uint32_t)sampler->surface.stride;
    const uint32_t pixel = sampler->step * pxf_element_bytes(sampler->element);
    const int32_t taps = pxf_warp_taps(sampler->warp), before = (taps - 1) / 2;
    const uint32_t last[] = {last_plain_column(sampler) + before, sampler->size[1] - taps + before};
    const uint32_t layer_width = has_layers ? sampler->size[0] / gather->layers : 0;
    const vf32 last_layer = splat((float)(gather->layers - 1));
    const bool extends = sampler->warp->extends;
    const uint32_t row = gather->relative ? self->row : 0, advance = gather->relative ? LANES : 0;
    vu32 columns = gather->relative ? (vu32)lane_numbers() + (uint32_t)left : (vu32){0};
    const float *across = (const float *)places[0] + first,
                *down = (const float *)places[1] + first;
    const float *layers = has_layers ? (const float *)places[2] + first : NULL;
    uint64_t at_edge = 0;
    for (int32_t v = 0; v < vectors; v++, columns += advance) {
        const vf32 x = (vf32)load(across, v * VECTOR_BYTES), y = (vf32)load(down, v * VECTOR_BYTES);
        position at[] = {split_place(snaps, x), split_place(snaps, y)};
        at[0].whole += columns;
        at[1].whole += row;
        if (has_layers) {
            const vf32 held =
                min_f32(max_f32((vf32)load(layers, v * VECTOR_BYTES), splat(0)), splat(1));
            at[0].whole += (vu32)truncated(mad(held, last_layer, splat(0.5F))) * layer_width;
        }
#define IS_AT_EDGE                                                                                 \
    any((vi32)((at[0].whole - before) | (last[0] - at[0].whole) | (at[1].whole - before) |         \
               (last[1] - at[1].whole)))
        if (extends && IS_AT_EDGE) {
            position folded[] = {at[0], at[1]};
            extend(folded, sampler, x, y);
            at[0] = folded[0];
            at[1] = folded[1];
        }
        at_edge |= (uint64_t)IS_AT_EDGE << v;
#undef IS_AT_EDGE
        self->x[v] = (position){at[0].whole - before, at[0].part};
        self->y[v] = (position){at[1].whole - before, at[1].part};
        store(self->offsets, v * VECTOR_BYTES,
              (vu8)(self->y[v].whole * stride + self->x[v].whole * pixel));
    }
    self->at_edge = at_edge;
}

void AT_LEVEL(pxf_place_gathered)(pixel_run *self, const pxf_sampler *sampler,
                                  const void *const *places, size_t first, int32_t left,
                                  int32_t vectors)
{
    if (sampler->gather->layers)
        place_run(sampler->snaps, true, self, sampler, places, first, left, vectors);
    else if (sampler->snaps)
        place_run(true, false, self, sampler, places, first, left, vectors);
    else
        place_run(false, false, self, sampler, places, first, left, vectors);
}
