/* The GPU back end: generates a pass's code for any API, and runs it through a driver. */
#ifndef PXF_GPU_BACKEND_H
#define PXF_GPU_BACKEND_H

#include "gpu/driver.h"
#include "plan/plan.h"

/* A pass made ready to run on one queue. It serves every image that its plan is later bound to. */
typedef struct pxf_gpu_pass pxf_gpu_pass;

const pxf_policy *pxf_gpu_policy(const pxf_gpu *gpu);

/* Appends the code that would run the image that the pass is bound to, alone. Compiles nothing. */
void pxf_gpu_source(const pxf_gpu *gpu, const pxf_pass *pass, pxf_text *source);

/* Compiles that code, inside pxf_queue_enter. The pass and the queue outlive the result. Not for
 * FOREIGN passes. */
pxf_status pxf_gpu_prepare(pxf_queue *queue, const pxf_pass *pass, pxf_gpu_pass **prepared,
                           pxf_error *error);
void pxf_gpu_release(pxf_gpu_pass *prepared);

/* Whether passes can work on a view in the address space where it is, if its range has so many
 * bytes. */
bool pxf_gpu_reaches(const pxf_gpu *gpu, const pxf_view *view, size_t bytes);

/* Adds a record for making `rect` of the pass's slot, from the pass as it is now bound. It does not
 * touch the queue, and keeps no pointer into the binding or the views.
 *
 * `slots` has a view for each slot of the plan, in a buffer as pxf_view_lay_out made it, holding
 * what pxf_plan_needs says. Any of a view's bytes may be read, and any of the output's overwritten,
 * but pixels outside `valid` are garbage. The output overlaps no input, and no view of another
 * record. `rect` is the output's `valid`. After a failure, discard.
 *
 * A view may also lie in the address space, if pxf_gpu_reaches it. Only its pixels are written. */
pxf_status pxf_gpu_add(pxf_gpu_pass *prepared, const pxf_view *slots, pxf_rect rect,
                       const pxf_clock *clock, pxf_error *error);

/* Queues all the records, inside pxf_queue_enter, and forgets them even if it fails. Records whose
 * views lie in the same buffers share a launch, whatever their sizes and values, unless a very
 * strong reduction or warp needs another kernel. A reduction takes a second launch for its summary,
 * a propagation a fixed number more, and a table of resampling weights one before. A kernel is
 * compiled when it is first needed. */
pxf_status pxf_gpu_launch(pxf_gpu_pass *prepared, pxf_error *error);

void pxf_gpu_discard(pxf_gpu_pass *prepared);

/* What the waiting records hold in copies of the tables that differ between them. */
size_t pxf_gpu_table_bytes(const pxf_gpu_pass *prepared);

/* A pass with no queue, which only collects records: so other threads can each fill one from a plan
 * of their own. */
pxf_status pxf_gpu_prepare_recorder(const pxf_gpu *gpu, const pxf_pass *pass,
                                    pxf_gpu_pass **recorder, pxf_error *error);

/* pxf_gpu_add for a recorder. It may refuse an image that the pass itself would take. Places rise,
 * no two recorders share one, and none is below the count of that pass's own records. */
pxf_status pxf_gpu_record(pxf_gpu_pass *recorder, size_t place, const pxf_view *slots,
                          pxf_rect rect, const pxf_clock *clock);

/* Moves a recorder's records to a pass of the same program. Discard the recorder next, and after a
 * failure the pass too. */
pxf_status pxf_gpu_merge(pxf_gpu_pass *prepared, pxf_gpu_pass *recorder, pxf_error *error);

#endif
