/* Runs a batch on a GPU in one launch for each pass and program. Items are collected in rounds: a
 * round ends when the launcher's memory is full, or the batch is. For one thread at a time. */
#ifndef PXF_ENGINE_LAUNCH_H
#define PXF_ENGINE_LAUNCH_H

#include "engine/runner.h"

/* One for each chain. It keeps its buffers from batch to batch. */
typedef struct pxf_launcher pxf_launcher;

/* The workspace is that of the runners' first lane, and outlives the launcher. */
pxf_status pxf_launcher_create(pxf_workspace *workspace, pxf_launcher **launcher, pxf_error *error);
void pxf_launcher_destroy(pxf_launcher *launcher);

/* Announces how many items the batch has, so that the first round's buffers suit it. */
void pxf_launcher_expect(pxf_launcher *launcher, size_t items);

/* Announces that the next item, and so perhaps each later one, is added as this many bands. */
void pxf_launcher_expect_bands(pxf_launcher *launcher, size_t bands);

/* Adds one image, to which the runner's plan is bound until this returns. Items of several
 * runners may be mixed. The runner and all pixels stay until the batch is finished or discarded,
 * and until then the runner runs nothing else. The output may overlap the item's own inputs.
 *
 * A tile, and an item that has a user's kernel or is too large for a round, runs at once. A failure
 * may be that of an earlier item; after one, call pxf_launcher_discard. */
pxf_status pxf_launcher_add(pxf_launcher *launcher, pxf_runner *runner, const pxf_request *request,
                            pxf_error *error);

/* Whether items of this runner are waiting for a launch. */
bool pxf_launcher_holds(const pxf_launcher *launcher, const pxf_runner *runner);

/* The round that they are in. */
struct pxf_round *pxf_launcher_round(pxf_launcher *launcher);

/* Runs what is left. Without `wait` the GPU may still be at work on return, but never with the
 * caller's host memory. */
pxf_status pxf_launcher_finish(pxf_launcher *launcher, bool wait, pxf_error *error);

/* Drops the items that have not run, and waits for those that have. */
void pxf_launcher_discard(pxf_launcher *launcher);

#endif
