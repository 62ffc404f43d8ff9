/* What the files of the resampling share.
 *
 * A kernel sums down the columns into a tile, and then along the tile's rows. Weights are worked
 * out on the device, for four neighbouring results at a time (a quad): by each group into its
 * shared memory, or by a kernel of their own into a table. Both have the same form for each axis:
 * rows with a word for each result, first its first tap, and then its weights tap by tap. */
#ifndef PXF_GPU_GEN_PRIMITIVES_RESAMPLE_H
#define PXF_GPU_GEN_PRIMITIVES_RESAMPLE_H

#include "gpu/gen/primitives/primitives.h"

enum {
    PXF_QUAD = 4,
    PXF_WEIGHT_QUADS = 64, /* that a group writes, of the kernel that fills a table */
};

static inline const pxf_resample_axis *pxf_axis_of(const pxf_schedule *schedule, int32_t stage,
                                                   int32_t axis)
{
    return &schedule->pass->stages[stage].primitive.resample.axis[axis];
}

/* The pixels along an axis that the kernel has weights for: the stage's own, or those of its pad.
 */
static inline int32_t pxf_result_length(const pxf_schedule *schedule, int32_t stage, int32_t axis)
{
    const int32_t onto = schedule->stages[stage].onto;
    const pxf_stage *made = &schedule->pass->stages[onto < 0 ? stage : onto];
    return axis ? made->height : made->width;
}

/* The most that the first taps of two results differ, if the results are `apart`. */
static inline int64_t pxf_taps_spread(const pxf_resample_axis *axis, int32_t apart)
{
    int64_t pixel = (int64_t)axis->to * PXF_PIXEL_PARTS;
    return (apart * axis->extent + pixel - 1) / pixel;
}

static inline int32_t pxf_quads(int32_t results)
{
    return (results + PXF_QUAD - 1) / PXF_QUAD;
}

/* Structural. An axis that is left as it is has no method. */
static inline pxf_resampling pxf_method_of(const pxf_stage *stage)
{
    const pxf_resample_axis *axis = stage->primitive.resample.axis;
    return axis[0].taps ? axis[0].method : axis[1].method;
}

/* A table has a spare row, since its taps may be written two at a time. */
static inline size_t pxf_table_axis_bytes(int32_t results, int32_t taps)
{
    return taps ? (size_t)pxf_quads(results) * PXF_QUAD * sizeof(float) * (size_t)(taps + 2) : 0;
}

/* resample_moves.c. The first three are members of pxf_schedule_ops. */
const char *pxf_resample_refuse(const pxf_stage *stage);
int32_t pxf_resample_find_through(const pxf_pass *pass, const pxf_stage *stage);
int32_t pxf_resample_find_onto(const pxf_pass *pass, const pxf_stage *stage);

/* The result of the whole scaled axis that a column or row of the kernel shows, or the nearest. */
pxf_name pxf_emit_result_index(pxf_generator *gen, int32_t stage, int32_t axis, pxf_name pixel);

/* `count` if a rectangle, or the group's, holds any of the stage's results; 0 if it is all border.
 */
pxf_name pxf_emit_if_results(pxf_generator *gen, int32_t stage, const pxf_name corner[2],
                             const pxf_name size[2], pxf_name count);
pxf_name pxf_emit_if_group_results(pxf_generator *gen, int32_t stage, pxf_name count);

/* Has `emit` make a block, under a branch that blocks of the border pass by. */
void pxf_emit_unless_border(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block,
                            void (*emit)(pxf_generator *, int32_t, pxf_at, pxf_block *));

/* resample_schedule.c: members of pxf_schedule_ops. */
void pxf_resample_add_phases(pxf_schedule *schedule, int32_t stage, bool tiled);
void pxf_resample_choose_block(const pxf_schedule *schedule, pxf_phase *phase,
                               const pxf_phase_work *work);
bool pxf_resample_size_group(pxf_schedule *schedule);
bool pxf_resample_fit(const pxf_schedule *schedule, int32_t stage, pxf_fit *fit);

/* Whether the sums down the columns take 8-bit codes as denormal floats, with no conversion. */
bool pxf_sums_raw_codes(const pxf_schedule *schedule, int32_t stage);

/* Whether both axes are summed straight from memory, a whole block at a time. */
bool pxf_gathers_taps(const pxf_schedule *schedule, int32_t stage);

typedef struct pxf_tap_loop {
    int32_t step;      /* taps in a turn */
    bool starts_apart; /* the taps that fill no turn come before the loop, and not after it */
} pxf_tap_loop;

pxf_tap_loop pxf_tap_loop_for(const pxf_schedule *schedule, int32_t stage, int32_t axis);

/* The tile starts at a multiple of this many source pixels, so that its blocks load whole words. */
int32_t pxf_resample_alignment(const pxf_schedule *schedule);

/* resample_kernel.c: the arithmetic of plan/resample.h. */

/* Where a result's window starts: at source pixel `whole`, which may lie outside, plus a rest. */
typedef struct pxf_tap_origin {
    pxf_name first; /* as pxf_resample_first gives it */
    pxf_name whole, high, low;
} pxf_tap_origin;

pxf_tap_origin pxf_emit_tap_origin(pxf_generator *gen, int32_t stage, int32_t axis,
                                   pxf_name result);

/* A multiple of the weight of a source pixel: exactly 0 where the definition has 0. */
pxf_name pxf_emit_raw_weight(pxf_generator *gen, int32_t stage, int32_t axis,
                             const pxf_tap_origin *origin, pxf_name source);

/* Adds `value` to a sum by Kahan's method, whose error does not grow with the number of terms.
 * `lost` starts at 0. After a term that is not finite it is NaN. */
void pxf_emit_compensated_add(pxf_generator *gen, pxf_name *sum, pxf_name *lost, pxf_name value);

/* resample_weights.c */
bool pxf_emit_weights_kernel(pxf_generator *gen, int32_t stage);
void pxf_emit_group_weights(pxf_generator *gen, int32_t stage);
pxf_name pxf_emit_bundle_taps(pxf_generator *gen, int32_t stage, int32_t axis);

/* The place in the first row for a result, or for a quad if `width` is PXF_QUAD. */
pxf_name pxf_emit_weights_of(pxf_generator *gen, int32_t stage, int32_t axis, pxf_name result,
                             int32_t width);

/* The place in the row of tap `from` + `tap`. */
pxf_name pxf_emit_weights_at(pxf_generator *gen, int32_t stage, int32_t axis, pxf_name place,
                             pxf_name from, int32_t tap);

/* Float `index` from a place, read as part of a vector of `width`. */
pxf_name pxf_emit_weight(pxf_generator *gen, pxf_name place, int32_t index, int32_t width);

/* The same for a first tap, from a place in the first row. */
pxf_name pxf_emit_first_tap(pxf_generator *gen, pxf_name place, int32_t index, int32_t width);

/* resample_chroma.c */

/* The load of 4:2:0 planes that a stage's program is a linear function of; or -1. */
int32_t pxf_find_planes(const pxf_schedule *schedule, int32_t stage);

/* A block of sums down the columns, whose rows are one bundle. */
typedef struct pxf_plane_sums {
    int32_t stage, load;
    const int32_t *size;
    pxf_at first;     /* tap */
    pxf_name weights; /* their place */
} pxf_plane_sums;

/* Sets channels 1 and 2 of the block's pixels. */
void pxf_emit_chroma_sums(pxf_generator *gen, const pxf_plane_sums *block, pxf_pixel *pixels);

/* resample_binning.c */
bool pxf_may_bin(const pxf_schedule *schedule, int32_t stage);
int32_t pxf_find_binning(const pxf_stage *stage);
void pxf_emit_binned(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block);

#endif
