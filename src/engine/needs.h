/* Tells the reader of a batch's file which of its pixels the item's results are made from. */
#ifndef PXF_ENGINE_NEEDS_H
#define PXF_ENGINE_NEEDS_H

#include "engine/feed.h"
#include "engine/item.h"

/* pxf_feed_load with pixels, of which it may leave out those that the cursor's chain will not read
 * for this item. After a failure only pxf_item_cursor_end may follow, unless the item is skipped.
 */
bool pxf_feed_load_needed(pxf_feed *feed, pxf_item_cursor *cursor, size_t item, pxf_image *image);

/* If not, its helpers should not be made just to be asked. */
bool pxf_chain_may_need_part(const pxf_chain *chain);

#endif
