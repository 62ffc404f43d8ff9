/* What a warp shares with its tiled form, and with a gather. */
#ifndef PXF_GPU_GEN_PRIMITIVES_WARP_H
#define PXF_GPU_GEN_PRIMITIVES_WARP_H

#include "gpu/gen/primitives/primitives.h"
#include "plan/moves.h"

/* A source coordinate: the pixel before it, and how far past that it lies. */
typedef struct pxf_warp_place {
    pxf_name whole, fraction;
    pxf_name hidden; /* whether it lies behind the horizon; NULL if none can */
} pxf_warp_place;

static inline const pxf_warp *pxf_warp_of(const pxf_schedule *schedule, int32_t stage)
{
    return &schedule->pass->stages[stage].primitive.warp;
}

/* warp.c. `row` is that of the matrix: 0 for the source's x, and 1 for its y. */

/* Whether the stage's coordinates are in fixed point, rather than pairs of floats. */
bool pxf_warp_is_fixed(const pxf_schedule *schedule, int32_t stage);

/* Sets `sum` to the fraction and the whole part of the coordinate of `at`, as words. */
void pxf_warp_fixed_sum(pxf_generator *gen, int32_t stage, pxf_at at, int32_t row, pxf_name sum[2]);
pxf_warp_place pxf_warp_fixed_place(pxf_generator *gen, int32_t stage, pxf_at at, int32_t row);
pxf_pixel pxf_warp_fill(pxf_generator *gen, int32_t stage);

/* The taps along one axis, weighed into one. */
pxf_pixel pxf_warp_weigh(pxf_generator *gen, int32_t stage, pxf_warp_method method,
                         const pxf_pixel *taps, pxf_name fraction);

/* Without `at_edge`, all taps must lie inside the source. With it, a warp that extends its source
 * reads no tile. */
pxf_pixel pxf_warp_interpolate(pxf_generator *gen, int32_t stage, const pxf_warp_place places[2],
                               bool at_edge);

/* warp_tile.c: members of the warp's table of operations, or parts of them. */
void pxf_warp_add_tile(pxf_schedule *schedule, int32_t stage, bool tiled);
bool pxf_warp_size_group(pxf_schedule *schedule);
bool pxf_warp_fit_tile(const pxf_schedule *schedule, int32_t stage, pxf_fit *fit);
pxf_name pxf_warp_tile_origin(pxf_generator *gen, int32_t axis);
void pxf_warp_count_blocks(pxf_generator *gen, pxf_name counts[2]);
void pxf_warp_emit_tiled(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block);

#endif
