/* The device "auto", which chooses between the CPU and a GPU for each run or batch. */
#ifndef PXF_ENGINE_CHOOSE_H
#define PXF_ENGINE_CHOOSE_H

#include "engine/chain.h"

/* The work that a choice is about, in terms of the result that a runner is bound to. */
typedef struct pxf_workload {
    double share; /* of that result, which one launch makes: less for a tile, more for a batch */
    double runs;  /* how many such launches are expected, this one among them */
} pxf_workload;

/* The GPU that should do the work, or NULL for the CPU. `runner` is that of a named device, or
 * the CPU's under "auto", and keeps the score. With a named device it may be NULL. */
pxf_gpu *pxf_chain_choose(pxf_chain *chain, pxf_runner *runner, pxf_workload work);

/* Seconds that the work should take on the CPU or on a GPU, before any measurement. */
double pxf_workload_estimate(const pxf_runner *runner, pxf_workload work, bool on_gpu);

/* Notes how long work took against its estimate. */
void pxf_chain_keep_score(pxf_chain *chain, pxf_score *score, bool on_gpu, double ratio);

/* Whether a failure on the GPU that "auto" chose is the GPU's own; if so, the choice is taken back
 * and the work should be done again. `score` may be NULL. */
bool pxf_chain_leave_gpu(pxf_chain *chain, pxf_score *score, const pxf_error *cause);

/* Runs on the device that pxf_chain_choose gives, and keeps the score. */
pxf_status pxf_chain_dispatch(pxf_chain *chain, pxf_runner *runner, const pxf_request *request,
                              pxf_error *error);

#endif
