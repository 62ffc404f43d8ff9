/* Takes boxes and points through a chain's geometry. */
#ifndef PXF_ENGINE_LOCATE_H
#define PXF_ENGINE_LOCATE_H

#include "engine/chain.h"

#include <pixfuse/augment.h>

/* For an input of this size, during a call. `*graph` starts as NULL, serves any number of items,
 * and is then the caller's to destroy. */
pxf_status pxf_chain_locate_item(pxf_chain *chain, const pxf_image *input, pxf_graph **graph,
                                 pxf_geometry *geometry, pxf_error *error);

#endif
