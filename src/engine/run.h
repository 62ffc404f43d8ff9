/* One image's way through a chain, for single runs and for the items of a batch. */
#ifndef PXF_ENGINE_RUN_H
#define PXF_ENGINE_RUN_H

#include "engine/chain.h"

/* pxf_chain_output for a resolved image, which the steps see in `layout`. */
pxf_status pxf_chain_describe_result(pxf_chain *chain, const pxf_image *input, pxf_layout layout,
                                     pxf_image *output, pxf_error *error);

/* The same for a caller's image, during a call. */
pxf_status pxf_chain_describe_output(pxf_chain *chain, const pxf_image *input, pxf_image *output,
                                     pxf_error *error);

/* Checks the caller's images, and sets them in a request. */
pxf_status pxf_request_take_images(pxf_request *request, const pxf_chain *chain,
                                   const pxf_image *input, const pxf_image *output,
                                   pxf_error *error);
pxf_status pxf_request_take_output(pxf_request *request, const pxf_chain *chain,
                                   const pxf_image *output, pxf_error *error);

/* Runs a request whose images and options are set, with the input seen in `layout`. Given a GPU it
 * may instead add it to the chain's launcher, which pxf_chain_start_launch has made ready. */
pxf_status pxf_chain_submit(pxf_chain *chain, pxf_request *request, pxf_layout layout,
                            pxf_gpu *launching, pxf_error *error);

pxf_status pxf_chain_start_launch(pxf_chain *chain, size_t items, pxf_error *error);

/* Runs what the launcher holds if `status`, that of the submissions, is PXF_OK; else drops it. */
pxf_status pxf_chain_end_launch(pxf_chain *chain, pxf_status status, bool wait, pxf_error *error);

#endif
