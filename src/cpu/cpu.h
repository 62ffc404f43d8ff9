/* The CPU back end.
 *
 * A pass is lowered to a network of nodes that make rows from rows, and threads run that network
 * over tiles of the result. Calls go one way through the folders:
 *
 *   primitives/  walks a pass's stages; one file lowers each kind of stage
 *   lower/       what they build with: nodes, number formats, weighted sums and point code
 *   network/     runs a network: tiles, rings of rows, loads and stores
 *   rows/        the loops over samples, compiled once for each instruction set */
#ifndef PXF_CPU_CPU_H
#define PXF_CPU_CPU_H

#include "base/pool.h"
#include "base/watch.h"
#include "plan/plan.h"

/* The row functions of one instruction set. */
typedef struct pxf_cpu pxf_cpu;

/* A pass made ready to run, with its scratch memory. One run at a time. */
typedef struct pxf_cpu_pass pxf_cpu_pass;

extern const pxf_policy pxf_cpu_policy;

/* The best that the processor and $PIXFUSE_CPU allow; a wrong $PIXFUSE_CPU is an argument error. */
pxf_status pxf_cpu_create(pxf_cpu **cpu, pxf_error *error);
void pxf_cpu_destroy(pxf_cpu *cpu);

/* Sets `name` and `driver`; the latter is "portable", "avx2" or "avx512". */
void pxf_cpu_describe(const pxf_cpu *cpu, pxf_device_info *info);

/* The pass, the pool and `cpu` outlive the result. The pass may be bound anew between runs. */
pxf_status pxf_cpu_prepare(const pxf_cpu *cpu, pxf_pool *pool, const pxf_pass *pass,
                           pxf_cpu_pass **prepared, pxf_error *error);
void pxf_cpu_release(pxf_cpu_pass *prepared);

/* Later runs keep the rows of all their threads within so many bytes, by taking narrower tiles and
 * then one thread, or fail with PXF_ERROR_LIMIT. */
void pxf_cpu_limit_rows(pxf_cpu_pass *prepared, uint64_t bytes);

/* Later runs end early, with their result half made, once this says so. */
void pxf_cpu_watch(pxf_cpu_pass *prepared, pxf_watch watch);

/* Whether the plan's output may be its input, with the same format at the same addresses: its last
 * pass reads the input only at the pixel that it stores. */
bool pxf_cpu_runs_in_place(const pxf_plan *plan);

/* Makes `rect` of the pass's slot. `slots` has a host view for each slot of the plan, at any
 * address and stride, holding what pxf_plan_needs says: no byte outside `valid` may be touched.
 * The output overlaps no input, unless the run is in place. For YUV, `rect` starts at even
 * coordinates, and ends at them or at the image's edge. A run allocates only if it needs more
 * memory than any before it. */
pxf_status pxf_cpu_run(pxf_cpu_pass *prepared, const pxf_view *slots, pxf_rect rect,
                       const pxf_clock *clock, pxf_error *error);

#endif
