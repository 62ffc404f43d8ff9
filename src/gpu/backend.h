/* The GPU back end: generates a pass's code for either API, and runs it through a driver. */
#ifndef PXF_GPU_BACKEND_H
#define PXF_GPU_BACKEND_H

#include "gpu/driver.h"
#include "plan/plan.h"

/* A pass made ready to run on one queue. All calls that take one are inside pxf_queue_enter. */
typedef struct pxf_gpu_pass pxf_gpu_pass;

extern const pxf_policy pxf_gpu_policy;

/* Appends the code that the pass would run. Compiles nothing. */
void pxf_gpu_source(const pxf_gpu *gpu, const pxf_pass *pass, pxf_text *source);

/* The pass and the queue outlive the result. Not for FOREIGN passes. */
pxf_status pxf_gpu_prepare(pxf_queue *queue, const pxf_pass *pass, pxf_gpu_pass **prepared,
                           pxf_error *error);
void pxf_gpu_release(pxf_gpu_pass *prepared);

/* Queues the making of `rect` of the pass's slot. `slots` has a view for each slot of the plan, in
 * a buffer as pxf_view_lay_out made it, holding what pxf_plan_needs says. Any of a buffer may be
 * read, and any of the output's overwritten, but pixels outside `valid` are garbage. The output is
 * none of the inputs. `rect` is the output's `valid`. */
pxf_status pxf_gpu_run(pxf_gpu_pass *prepared, const pxf_view *slots, pxf_rect rect,
                       const pxf_clock *clock, pxf_error *error);

#endif
