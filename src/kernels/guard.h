/* Guards: known random bytes before and after a buffer. A kernel that writes outside the buffer
 * changes them, which we report as an error. */
#ifndef PXF_KERNELS_GUARD_H
#define PXF_KERNELS_GUARD_H

#include "kernels/entry.h"

/* How much of a guard to visit, from the buffer outwards. The near part is cheap enough for every
 * launch. */
#define PXF_GUARD_NEAR ((size_t)64 << 10)
#define PXF_GUARD_ALL SIZE_MAX

/* Both work on what follows the variable's `bytes_in_use`. */
pxf_status pxf_guard_fill(pxf_queue *queue, const pxf_variable *variable, pxf_memory *buffer,
                          size_t reach, pxf_error *error);
pxf_status pxf_guard_check(pxf_queue *queue, const pxf_variable *variable, pxf_memory *buffer,
                           size_t reach, bool *intact, pxf_error *error);

/* The front is filled once, so a check also finds what the launches since the last one did. The
 * check fails with PXF_ERROR_KERNEL, and passes a buffer whose front was never filled. */
pxf_status pxf_guard_fill_front(pxf_queue *queue, const char *name, pxf_memory *buffer,
                                pxf_error *error);
pxf_status pxf_guard_check_front(pxf_queue *queue, const char *name, pxf_memory *buffer,
                                 size_t reach, pxf_error *error);

#endif
