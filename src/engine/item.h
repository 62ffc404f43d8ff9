/* Gives a chain the values, the draws and the second images of one item after another of a batch.
 */
#ifndef PXF_ENGINE_ITEM_H
#define PXF_ENGINE_ITEM_H

#include "engine/chain.h"

#include <pixfuse/batch.h>

typedef struct pxf_item_cursor {
    pxf_chain *chain;
    const pxf_batch *batch;
    struct pxf_lent_operand *lent; /* for each of the batch's inputs so far */
    size_t lent_count;
    bool started;
    size_t item; /* once it has */
} pxf_item_cursor;

/* pxf_item_cursor_end follows even a failure. */
pxf_status pxf_item_cursor_begin(pxf_item_cursor *cursor, pxf_chain *chain, const pxf_batch *batch,
                                 pxf_error *error);

/* After a failure only pxf_item_cursor_end may follow. */
pxf_status pxf_item_cursor_move(pxf_item_cursor *cursor, size_t item, pxf_error *error);

/* Gives the chain its own values and images back. */
void pxf_item_cursor_end(pxf_item_cursor *cursor);

#endif
