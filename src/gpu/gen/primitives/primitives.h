/* The primitives on a GPU. Each is one table of operations, in one file, and a line in registry.c.
 */
#ifndef PXF_GPU_GEN_PRIMITIVES_PRIMITIVES_H
#define PXF_GPU_GEN_PRIMITIVES_PRIMITIVES_H

#include "gpu/gen/emit/emit.h"

extern const pxf_emit_ops pxf_gpu_load, pxf_gpu_separable, pxf_gpu_convolve, pxf_gpu_median,
    pxf_gpu_bilateral, pxf_gpu_resample, pxf_gpu_byte_resample, pxf_gpu_remap, pxf_gpu_warp,
    pxf_gpu_reduce, pxf_gpu_store;
extern const pxf_emit_ops pxf_gpu_gather, pxf_gpu_ridge, pxf_gpu_propagate;
extern const pxf_emit_ops pxf_gpu_morph, pxf_gpu_lattice, pxf_gpu_paint;

/* By pxf_stage_kind. */
extern const pxf_schedule_ops *const pxf_gpu_primitives[];

enum {
    /* A window that follows another makes the first compute its halo, so it must be small. */
    PXF_MAX_LATER_RADIUS = 3,
    /* The input of a square window up to this radius surely fits a tile. */
    PXF_MAX_TILED_RADIUS = 8,
    /* `repeats` for a window that computes its input for each tap: enough to keep it apart. */
    PXF_UNTILED_REPEATS = 64,
};

/* remap.c: `pixel` where `at` lies within the stage's input, and `fill` elsewhere. */
pxf_pixel pxf_emit_fill_outside(pxf_generator *gen, int32_t stage, pxf_at at, pxf_pixel pixel,
                                pxf_pixel fill);

/* remap.c: the place within the stage's input that stands in for `at`. */
pxf_at pxf_emit_brought_inside(pxf_generator *gen, int32_t stage, pxf_edge edge, pxf_at at);

/* reduce.c: whether a block of the last phase has any pixel of its stage's input. */
pxf_name pxf_emit_meets_input(pxf_generator *gen, pxf_at at);

/* reduce.c: the byte where the image's counters start. */
pxf_name pxf_emit_counters(pxf_generator *gen);

/* reduce_summary.c */
bool pxf_emit_summary(pxf_generator *gen, int32_t stage);

/* reduce_tiles.c. A tile's counters follow those of the one before it, by rows. Only where
 * pxf_schedule_shares_tiles are the three after the first used. */
pxf_name pxf_emit_tile_counter(pxf_generator *gen, pxf_at at, pxf_name bin);
void pxf_emit_start_shared_tiles(pxf_generator *gen);
void pxf_emit_count_in_shared_tile(pxf_generator *gen, pxf_at at, pxf_name bin, pxf_name within);
void pxf_emit_finish_shared_tiles(pxf_generator *gen);
void pxf_emit_tile_shares(pxf_generator *gen, int32_t stage);

#endif
