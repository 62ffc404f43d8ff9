/* The primitives on a GPU. Each is one table of operations, in one file, and a line in registry.c.
 */
#ifndef PXF_GPU_GEN_PRIMITIVES_PRIMITIVES_H
#define PXF_GPU_GEN_PRIMITIVES_PRIMITIVES_H

#include "gpu/gen/emit/emit.h"

extern const pxf_emit_ops pxf_gpu_load, pxf_gpu_separable, pxf_gpu_convolve, pxf_gpu_median,
    pxf_gpu_bilateral, pxf_gpu_resample, pxf_gpu_byte_resample, pxf_gpu_remap, pxf_gpu_warp,
    pxf_gpu_reduce, pxf_gpu_store;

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

/* reduce.c: the words that a reduction counts in, for each image. */
int32_t pxf_reduce_counters(pxf_reduce reduce);

/* reduce.c: the byte where the image's counters start. */
pxf_name pxf_emit_counters(pxf_generator *gen);

/* reduce_summary.c */
bool pxf_emit_summary(pxf_generator *gen, int32_t stage);

#endif
