/* The difference between what an input holds and what its output has kept. */
#ifndef PXF_JOB_LOSSES_H
#define PXF_JOB_LOSSES_H

#include "formats/inventory.h"

#include <pixfuse/io.h>

typedef struct pxf_losses {
    const char *input;            /* its name in messages */
    const char *format;           /* of the output */
    const pxf_inventory *held;    /* the reader's, with whatever it has found since the start */
    const pxf_inventory *written; /* the writer's */
    bool replaces;                /* the output is to take the input's place */
    const pxf_io_options *settings;
} pxf_losses;

/* Fails if an original would lose content that is not to be discarded. Before the writer has
 * `finished`, only the parts that are false count. */
pxf_status pxf_losses_check(const pxf_losses *losses, bool finished, pxf_error *error);

/* Adds what is lost to `lost`, once for each name, so that it outlives the reader and the writer.
 * Check the arena for failure. */
void pxf_losses_gather(const pxf_losses *losses, pxf_inventory *lost, pxf_arena *arena);

/* Names every part that is lost, in notices that differ between files only by their start. */
void pxf_losses_report(const pxf_losses *losses);

#endif
