/* Guards: known random bytes after a buffer. A kernel that writes past the buffer's end changes
 * them, which we report as an error. */
#ifndef PXF_KERNELS_GUARD_H
#define PXF_KERNELS_GUARD_H

#include "kernels/entry.h"

/* Both work on what follows the variable's `bytes_in_use`. */
pxf_status pxf_guard_fill(pxf_queue *queue, const pxf_variable *variable, pxf_memory *buffer,
                          pxf_error *error);
pxf_status pxf_guard_check(pxf_queue *queue, const pxf_variable *variable, pxf_memory *buffer,
                           bool *intact, pxf_error *error);

#endif
