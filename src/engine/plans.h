/* A chain's programs. Each run lowers the chain for its image, finds the program of that structure
 * and binds it; a run that repeats an earlier one does none of this. */
#ifndef PXF_ENGINE_PLANS_H
#define PXF_ENGINE_PLANS_H

#include "engine/chain.h"

/* An image that the steps see in `layout`. Of PXF_BANDS they see one band. */
pxf_input_form pxf_input_form_of(const pxf_image *image, pxf_layout layout, bool blank);

/* The shape that the steps make of this input. */
pxf_status pxf_chain_result_shape(pxf_chain *chain, const pxf_input_form *input, pxf_image *output,
                                  pxf_error *error);

/* A shape that holds the wanted picture without loss; that of the input if it is just that. */
pxf_status pxf_chain_stored_shape(pxf_chain *chain, const pxf_input_form *input, pxf_image *shape,
                                  bool *is_input, pxf_error *error);

/* For a run with bands at either end: both must have as many, and the steps must keep gray gray.
 * `output` may be NULL. */
pxf_status pxf_chain_check_bands(pxf_chain *chain, const pxf_image *input, const pxf_image *output,
                                 pxf_error *error);

/* The runner for two whole shapes on a GPU, or on the CPU given NULL, bound to them and to the
 * chain's present values. It stays so until this is next called for the same program. */
pxf_status pxf_chain_runner(pxf_chain *chain, pxf_gpu *gpu, const pxf_input_form *input,
                            const pxf_image *output, pxf_runner **runner, pxf_error *error);

/* The same for any two resolved images, on the chain's device, or on the CPU under "auto". */
pxf_status pxf_chain_runner_for(pxf_chain *chain, const pxf_image *input, pxf_layout layout,
                                const pxf_image *output, pxf_runner **runner, pxf_error *error);

#endif
