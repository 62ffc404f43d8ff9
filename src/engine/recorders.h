/* Binds the items of a GPU's batch on several threads. A GPU filters a small image in less time
 * than one core takes to bind it, so for images that are there already the host would be the limit.
 */
#ifndef PXF_ENGINE_RECORDERS_H
#define PXF_ENGINE_RECORDERS_H

#include "engine/item.h"

/* Some consecutive items, none of them a file. */
typedef struct pxf_item_range {
    const pxf_batch *batch;
    const pxf_image *outputs;
    size_t first, end;
} pxf_item_range;

/* The cursor's chain has just added the item before the range to its launcher. This adds those that
 * can join that one's launch as they lie, and sets their entries of `added`, which counts from
 * `first` and starts false. It leaves the others, and any that is wrong, for the chain to submit.
 */
pxf_status pxf_chain_record_items(pxf_item_cursor *cursor, pxf_item_range items, bool *added,
                                  pxf_error *error);

#endif
