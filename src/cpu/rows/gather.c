/* Gathers: from places as floats to the positions that a warp's sampling takes. */
#include "cpu/rows/warp.h"

/* A place that is not a number ends up far before the source. */
INLINE vf32 within_reach(vf32 place)
{
    return min_f32(max_f32(place, splat(-PXF_FARTHEST_PLACE)), splat(PXF_FARTHEST_PLACE));
}

INLINE position split_place(bool snaps, vf32 place)
{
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

/* What turns the places of a run into the positions of first taps. */
typedef struct run_frame {
    const float *rows[3];
    vu32 origin[2];
    uint32_t advance, last[2], before, stride, pixel, layer_width;
    float last_layer;
} run_frame;

INLINE void load_places(bool has_pairs, const run_frame *frame, int32_t v, vf32 places[2])
{
    EACH (i, 2)
        places[i] = (vf32)(has_pairs ? load(frame->rows[0], (2 * v + i) * VECTOR_BYTES)
                                     : load(frame->rows[i], v * VECTOR_BYTES));
    const vi32 early = (vi32)places[0], late = (vi32)places[1];
    EACH (axis, 2 * has_pairs) {
#if VECTOR_BYTES > 16
        places[axis] = (vf32)order_pairs((native)unzip_quads(early, late, axis));
#else
        places[axis] = (vf32)unzip_quads(early, late, axis);
#endif
    }
}

INLINE vu32 layer_column(const run_frame *frame, int32_t v)
{
    const vf32 layer = (vf32)load(frame->rows[2], v * VECTOR_BYTES);
    const vf32 held = min_f32(max_f32(layer, splat(0)), splat(1));
    return (vu32)truncated(mad(held, splat(frame->last_layer), splat(0.5F))) * frame->layer_width;
}

/* Negative where a tap lies outside. */
INLINE vi32 margins_of(const run_frame *frame, position x, position y)
{
    return (vi32)(x.whole | (frame->last[0] - x.whole) | y.whole | (frame->last[1] - y.whole));
}

INLINE void keep_positions(pixel_run *self, const run_frame *frame, int32_t v, const position at[2])
{
    self->x[v] = at[0];
    self->y[v] = at[1];
    store(self->offsets, v * VECTOR_BYTES,
          (vu8)(at[1].whole * frame->stride + at[0].whole * frame->pixel));
}

/* Places again each vector that reaches outside, with the edge rule. */
static void place_edges(pixel_run *self, const pxf_sampler *sampler, const run_frame *frame,
                        int32_t vectors)
{
    for (int32_t v = 0; v < vectors; v++) {
        if (!any(margins_of(frame, self->x[v], self->y[v])))
            continue;
        vf32 places[2];
        load_places(sampler->has_pairs, frame, v, places);
        position at[2];
        EACH (axis, 2) {
            at[axis] = split_place(sampler->snaps, within_reach(places[axis]));
            at[axis].whole += frame->origin[axis] + frame->before;
        }
        at[0].whole += v * frame->advance;
        if (sampler->gather->layers)
            at[0].whole += layer_column(frame, v);
        if (sampler->warp->extends)
            extend(at, sampler, places[0], places[1]);
        EACH (axis, 2)
            at[axis].whole -= frame->before;
        keep_positions(self, frame, v, at);
        self->at_edge |= (uint64_t)any(margins_of(frame, at[0], at[1])) << v;
    }
}

/* Returns whether any tap lies outside. */
INLINE bool place_run(bool snaps, bool has_pairs, bool has_layers, pixel_run *restrict self,
                      const run_frame *restrict frame, int32_t vectors)
{
    vu32 columns = frame->origin[0];
    vi32 margins = {0};
    for (int32_t v = 0; v < vectors; v++, columns += frame->advance) {
        vf32 places[2];
        load_places(has_pairs, frame, v, places);
        /* A map comes straight from memory, so the next run's part is asked for now. */
        if (has_pairs)
            fetch_part(frame->rows[0], (size_t)(v + VECTORS) * 2 * VECTOR_BYTES, 2 * VECTOR_BYTES);
        position at[2];
        /* x86 converts what does not fit to the least integer, which lies outside too. */
        EACH (axis, 2)
            at[axis] =
                split_place(snaps, VECTOR_BYTES > 16 ? places[axis] : within_reach(places[axis]));
        at[0].whole += has_layers ? columns + layer_column(frame, v) : columns;
        at[1].whole += frame->origin[1];
        margins |= margins_of(frame, at[0], at[1]);
        keep_positions(self, frame, v, at);
    }
    return any(margins);
}

void AT_LEVEL(pxf_place_gathered)(pixel_run *self, const pxf_sampler *sampler,
                                  const void *const *places, size_t first, int32_t left,
                                  int32_t vectors)
{
    const pxf_gather *gather = sampler->gather;
    const uint32_t taps = pxf_warp_taps(sampler->warp), before = (taps - 1) / 2;
    const bool has_pairs = sampler->has_pairs;
    const vu32 corner = (vu32){0} - before;
    const run_frame frame = {
        .rows = {(const float *)places[0] + (first << has_pairs),
                 has_pairs ? NULL : (const float *)places[1] + first,
                 gather->layers ? (const float *)places[2] + first : NULL},
        .origin = {gather->relative ? corner + (vu32)lane_numbers() + (uint32_t)left : corner,
                   gather->relative ? corner + (uint32_t)self->row : corner},
        .advance = gather->relative ? LANES : 0,
        .last = {last_plain_column(sampler), sampler->size[1] - taps},
        .before = before,
        .stride = (uint32_t)sampler->surface.stride,
        .pixel = sampler->step * pxf_element_bytes(sampler->element),
        .layer_width = gather->layers ? sampler->size[0] / gather->layers : 0,
        .last_layer = (float)(gather->layers - 1)};
    const bool reaches_outside =
        gather->layers   ? place_run(sampler->snaps, false, true, self, &frame, vectors)
        : sampler->snaps ? place_run(true, has_pairs, false, self, &frame, vectors)
        : has_pairs      ? place_run(false, true, false, self, &frame, vectors)
                         : place_run(false, false, false, self, &frame, vectors);
    self->at_edge = 0;
    if (reaches_outside)
        place_edges(self, sampler, &frame, vectors);
}
