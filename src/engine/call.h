/* What holds for the length of one call on a chain: values, draws, the clock and the wanted
 * picture.
 */
#ifndef PXF_ENGINE_CALL_H
#define PXF_ENGINE_CALL_H

#include "engine/chain.h"

/* pxf_chain_end_call follows even a failure. */
pxf_status pxf_chain_begin_call(pxf_chain *chain, const pxf_run_options *options, pxf_error *error);
void pxf_chain_end_call(pxf_chain *chain);

/* The parts of that, for a batch. `seed` may be NULL. */
void pxf_chain_set_moment(pxf_chain *chain, const uint64_t *seed, uint64_t index, pxf_clock clock);

/* Says that the next gray inputs are this band of an image. */
void pxf_chain_set_band(pxf_chain *chain, pxf_band_place band);
pxf_status pxf_chain_want_named(pxf_chain *chain, const char *name, pxf_error *error);

/* The seed of calls that give none. It stays the same until pxf_chain_spend_seed. */
uint64_t pxf_chain_own_seed(pxf_chain *chain);
void pxf_chain_spend_seed(pxf_chain *chain);

/* Makes lowerings end with a "$name", which must last while they do; or with the result. */
void pxf_chain_want(pxf_chain *chain, const char *name);

/* A caller's name with its "$", in the arena if it lacked that. NULL when memory runs out. */
const char *pxf_picture_name(const char *name, pxf_arena *arena);

#endif
