/* Lets a job stop during a long call of a library that cannot be interrupted. The call runs on a
 * thread of its own, and a job that stops leaves it to end there unheeded. */
#ifndef PXF_FORMATS_MODULES_ERRAND_H
#define PXF_FORMATS_MODULES_ERRAND_H

#include "formats/input.h"

typedef struct pxf_errand {
    /* It may outlive the reader or writer, so it touches only memory that `work` owns. */
    pxf_status (*run)(void *work, pxf_error *error);
    void (*release)(void *work);
} pxf_errand;

/* Gives the status of `run`. If the watch stops it first, `*work` becomes NULL, and is released
 * when the call ends. */
pxf_status pxf_errand_run(pxf_errand errand, void **work, pxf_watch watch, pxf_error *error);

#endif
