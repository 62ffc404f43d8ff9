/* Writing the rows of a network's outlets to the output image. */
#ifndef PXF_CPU_NETWORK_STORE_H
#define PXF_CPU_NETWORK_STORE_H

#include "cpu/network/flow.h"

/* Where one tile goes. */
typedef struct pxf_tile_target {
    const pxf_view *view;
    pxf_rect tile;
    int32_t columns_after; /* to the right of the tile, which the same task writes later */
    bool streams;          /* stores bypass the cache */
    /* If set, the tile has one outlet, and is right only so long as all that this pass reads is
     * opaque. */
    const pxf_pass *must_be_opaque;
} pxf_tile_target;

/* Makes the tile that the flow has started, and writes outlet i to plane i of the view. False if it
 * gave up, for an input that was not opaque. */
bool pxf_store_tile(pxf_flow *flow, const pxf_tile_target *target);

#endif
