/* Weighted sums along both axes as products with banded matrices, on NVIDIA's tensor cores.
 *
 * A SIMD group makes a patch of 32x16 pixels. It multiplies the weights by the rows above and below
 * the patch, and leaves those sums in the tile. Then it multiplies the patches beside its own by
 * the weights. The instruction lets rows and columns be numbered in any order, so they are ordered
 * to give an item blocks of neighbouring pixels: it reads 4x4, and makes 8x2. */
#ifndef PXF_GPU_GEN_PRIMITIVES_BANDED_H
#define PXF_GPU_GEN_PRIMITIVES_BANDED_H

#include "gpu/gen/primitives/primitives.h"

enum {
    PXF_PATCH_WIDTH = 32,
    PXF_PATCH_HEIGHT = 16,
    /* Weights are scaled by 2 to this power, so that the small ones are normal half floats. */
    PXF_WEIGHT_SHIFT = 14,
};

extern const pxf_emit_ops pxf_gpu_banded;

/* Whether a separable stage can run so, on a target with `matrices`. */
bool pxf_banded_suits(const pxf_schedule *schedule, int32_t stage);

/* How far the first patch that a result reads starts to the left of its own. */
static inline int32_t pxf_banded_lead(const pxf_separable *window)
{
    return (window->radius[0] + 3) / 4 * 4;
}

/* The patches that one of results reads along an axis. */
static inline int32_t pxf_banded_steps(const pxf_separable *window, int32_t axis)
{
    return axis ? (2 * window->radius[1] - 1) / PXF_PATCH_HEIGHT + 2
                : (pxf_banded_lead(window) + window->radius[0] - 1) / PXF_PATCH_WIDTH + 2;
}

/* banded_weights.c: puts an axis's weights in the data buffer, and returns their first byte. Each
 * step has `parts` times one vector for each item down the columns, and two along the rows. With
 * two parts, the second is what the first lost in rounding. A step of zeros lies at either end. */
pxf_name pxf_emit_banded_weights(pxf_generator *gen, int32_t stage, int32_t axis, int32_t parts);

#endif
