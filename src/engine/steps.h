/* What jobs ask about a chain's steps, and how they add their own. */
#ifndef PXF_ENGINE_STEPS_H
#define PXF_ENGINE_STEPS_H

#include "chain/recipe.h"

#include <pixfuse/chain.h>

/* A chain with no steps, on a CPU device of its own. It cannot read image files, so it is for
 * converting and for the steps below. `threads` is 0 for one on each core. */
pxf_status pxf_chain_open_converter(int32_t threads, pxf_chain **chain, pxf_error *error);

/* Adds a step that is given as data, at a place as pxf_recipe_add takes it; or at the end. */
pxf_status pxf_chain_add(pxf_chain *chain, int32_t step, const pxf_step_spec *spec,
                         pxf_error *error);
pxf_status pxf_chain_append(pxf_chain *chain, const pxf_step_spec *spec, pxf_error *error);

/* Inserts the steps, if any, that turn the picture clockwise by 0, 90, 180 or 270 degrees, and
 * then swap left and right if `mirrored`. */
pxf_status pxf_chain_add_turn(pxf_chain *chain, int32_t step, int32_t degrees, bool mirrored,
                              pxf_error *error);

/* For a job's own clone, and the clones of that. Calls then draw by this seed, or by one that is
 * picked now for NULL, and add `index` to their own. A still remembers nothing. */
void pxf_chain_dedicate(pxf_chain *chain, const uint64_t *seed, uint64_t index, bool still);

/* From now on, leaves out the steps that mix colours. */
void pxf_chain_skip_colour(pxf_chain *chain);

/* After pxf_chain_keep_geometry. */
bool pxf_chain_is_for_masks(const pxf_chain *chain);

/* Whether its result is always its input. */
bool pxf_chain_is_empty(const pxf_chain *chain);

/* Whether its result has been centred on zero, and so is neither light nor codes. */
bool pxf_chain_is_centred(const pxf_chain *chain);

/* These sum up what the steps' filters say of themselves: see pxf_filter. */
bool pxf_chain_changes_transfer(const pxf_chain *chain);
pxf_recoding pxf_chain_recoding(const pxf_chain *chain);
bool pxf_chain_ignores_orientation(const pxf_chain *chain);
double pxf_chain_degrees_turned(const pxf_chain *chain);

/* What the steps do to a picture of this shape. Add what else changes, and then call
 * pxf_change_complete. */
pxf_status pxf_chain_change(pxf_chain *chain, const pxf_image *input, pxf_change *change,
                            pxf_error *error);

/* Whether, on this packed shape, the chain only crops, flips and turns by quarters. If so, `remap`
 * says where each pixel of the result comes from. */
bool pxf_chain_only_moves(pxf_chain *chain, const pxf_image *input, pxf_remap *remap);

/* Whether the first step makes use of the input's alpha, and none after it sees any. */
bool pxf_chain_flattens_first(const pxf_chain *chain);

/* If the first step lets a decoder shrink the picture, gives `shape` the size of its result. */
bool pxf_chain_shrinks_first(const pxf_chain *chain, pxf_image *shape);

/* Whether a step can be run as two halves: see pxf_half. */
bool pxf_chain_has_halves(const pxf_chain *chain, int32_t step);

/* Clones the chain up to the first half of such a step. For an input of this shape, `across` gets
 * the shape of the clone's result, and `down` what is left to do. The caller destroys the clone,
 * even after a failure. */
pxf_status pxf_chain_first_half(const pxf_chain *chain, int32_t step, const pxf_image *input,
                                pxf_chain **clone, pxf_image *across, pxf_resample_axis *down,
                                pxf_error *error);

/* Clones the chain so that it goes on from the step's `sums`, and reads nothing of its input. */
pxf_status pxf_chain_second_half(const pxf_chain *chain, int32_t step, const pxf_image *sums,
                                 pxf_chain **clone, pxf_error *error);

/* The host memory that the files and images which the chain names take. */
uint64_t pxf_chain_named_bytes(const pxf_chain *chain);

#endif
