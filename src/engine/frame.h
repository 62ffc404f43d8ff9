/* One input may take several runs: for its further results, for a picture that those share, and for
 * each that the next frame will ask for. */
#ifndef PXF_ENGINE_FRAME_H
#define PXF_ENGINE_FRAME_H

#include "engine/chain.h"

/* pxf_chain_submit, and all those runs with it. With `launching` the chain must not remember. */
pxf_status pxf_chain_submit_frame(pxf_chain *chain, pxf_request *request, pxf_layout layout,
                                  pxf_gpu *launching, pxf_error *error);

/* For a job that makes several pictures of one whole input, each by a clone of the chain: stores
 * those that they share, where that costs less than making them again. A name may be NULL for the
 * result. Clones made until pxf_chain_unshare read them, and the chain must outlive those. */
pxf_status pxf_chain_share(pxf_chain *chain, const pxf_image *input, const pxf_run_options *options,
                           const char *const *names, size_t count, pxf_error *error);
void pxf_chain_unshare(pxf_chain *chain);

#endif
