/* A chain's plans, and the choice of the one to run. */
#ifndef PXF_ENGINE_PLANS_H
#define PXF_ENGINE_PLANS_H

#include "engine/chain.h"

/* The shape that the steps make of an input of this shape. */
pxf_status pxf_chain_result_shape(pxf_chain *chain, const pxf_image *input, pxf_image *output,
                                  pxf_error *error);

/* The runner for two whole shapes, on the chain's device, or on the CPU under "auto". */
pxf_status pxf_chain_runner(pxf_chain *chain, const pxf_image *input, bool blank,
                            const pxf_image *output, pxf_runner **runner, pxf_error *error);

/* Gives a CPU's runner its `rival` on a GPU. */
pxf_status pxf_chain_add_rival(pxf_chain *chain, pxf_runner *runner, pxf_gpu *gpu,
                               pxf_error *error);

/* The runner itself or, under "auto", perhaps its rival. `share` is the part of the result that
 * the run makes, and `runs` how many such runs are expected, this one among them. */
pxf_status pxf_chain_choose(pxf_chain *chain, pxf_runner *runner, double share, double runs,
                            pxf_runner **chosen, pxf_error *error);

/* Runs on the runner that pxf_chain_choose gives, and keeps the score. */
pxf_status pxf_chain_dispatch(pxf_chain *chain, pxf_runner *runner, const pxf_request *request,
                              pxf_error *error);

#endif
