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
} pxf_tile_target;

/* The tile in the coordinates of an outlet, which may be subsampled. */
pxf_rect pxf_outlet_rect(const pxf_outlet *outlet, pxf_rect tile);

/* Makes the outlet's part of row `y` of the tile, and writes it to that plane of the view. */
void pxf_store_row(pxf_flow *flow, const pxf_tile_target *target, const pxf_outlet *outlet,
                   int32_t plane, int32_t y);

#endif
