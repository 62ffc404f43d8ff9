/* Binds the items of a GPU's batch on several threads. A GPU filters a small image in less time
 * than one core takes to bind it, so for images that are there already the host would be the limit.
 */
#ifndef PXF_ENGINE_RECORDERS_H
#define PXF_ENGINE_RECORDERS_H

#include "engine/files.h"
#include "engine/item.h"

/* Some consecutive items, which share a launcher's rounds. */
typedef struct pxf_item_range {
    const pxf_feed *feed;
    size_t first, end;
    const pxf_round_file *files; /* from `first` on; NULL if no item is a file */
    bool *added;                 /* likewise: those that the launcher has; false at first */
    /* The programs that other threads have been asked to bind. */
    uint64_t serials[PXF_USUAL_RUNNERS];
    int32_t serial_count;
} pxf_item_range;

/* The cursor's chain has just added this item to its launcher. If it is the first with its program,
 * this adds the later ones that can join its launches as they lie. It leaves the others, and any
 * that is wrong, for the chain to submit. */
pxf_status pxf_chain_record_items(pxf_item_cursor *cursor, pxf_item_range *items, size_t item,
                                  pxf_error *error);

#endif
