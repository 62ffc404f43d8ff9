/* How a run is cut into tiles, and the tiles into tasks for threads.
 *
 * A tile is as wide as lets the network's rings stay in the second cache, and as tall as sharing
 * the work allows: each tile computes a halo of rows and columns that its neighbours compute too. A
 * row of tiles is a band. */
#ifndef PXF_CPU_NETWORK_TILING_H
#define PXF_CPU_NETWORK_TILING_H

#include "cpu/network/node.h"

/* What a network costs, for each pixel or column of its result. */
typedef struct pxf_tile_costs {
    double work;        /* vector operations for each pixel */
    double cache_share; /* of the second cache, that the rings take for each column */
    double whole_width; /* up to this width, an image is best left in one column of tiles */
    double halo[2];     /* pixels that a tile computes beyond its own, on each axis */
    bool gathers;       /* reads along another direction than the rows */
    bool holds_tile;    /* gathers from rows that it has to make first */
    bool wraps;         /* a tile at one side needs the other too */
} pxf_tile_costs;

/* A task is `across` tiles of one band. */
typedef struct pxf_tiling {
    pxf_rect rect;
    int32_t width, height; /* of a tile */
    int32_t columns, bands, across, tasks;
    bool shared;   /* worth more than one thread */
    bool is_fixed; /* its tiles are a reduction's own */
} pxf_tiling;

pxf_tile_costs pxf_network_costs(const pxf_network *network, int32_t width, int32_t height,
                                 int32_t cache_bytes);
pxf_tiling pxf_tiling_for(const pxf_tile_costs *costs, pxf_rect rect, int32_t threads);

/* The same work in so many equal tiles across and down, with a task for each band. */
pxf_tiling pxf_tiling_fixed(pxf_tiling free_tiling, const int32_t tiles[2]);

/* Makes its rings smaller: by narrower tiles, and then by one thread. False if neither is left. */
bool pxf_tiling_reduce(pxf_tiling *tiling, const pxf_tile_costs *costs);

/* Empty past the task's last tile. */
pxf_rect pxf_tiling_tile(const pxf_tiling *tiling, int32_t task, int32_t index);

#endif
