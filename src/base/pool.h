/* A thread pool. Workers start on first need, and several threads may use one pool at once. */
#ifndef PXF_BASE_POOL_H
#define PXF_BASE_POOL_H

#include <stdint.h>

typedef struct pxf_pool pxf_pool;

/* `worker` is below pxf_pool_threads, and no two tasks of one call have it at the same time. */
typedef void pxf_task(void *context, int32_t index, int32_t worker);

/* `threads` counts the calling thread. NULL when memory runs out. */
pxf_pool *pxf_pool_create(int32_t threads);
void pxf_pool_destroy(pxf_pool *pool);
int32_t pxf_pool_threads(const pxf_pool *pool);

/* Workers that run out of tasks within this time look for more until it ends, and only then sleep.
 */
void pxf_pool_stay_awake(pxf_pool *pool, double seconds);

/* Runs tasks 0 to count - 1, started in order, and returns when all are done. The caller takes
 * part, so this also works from inside a task, and in a child after fork. */
void pxf_pool_run(pxf_pool *pool, int32_t count, pxf_task *task, void *context);

#endif
