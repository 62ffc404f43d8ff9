/* Running a small image as one long row.
 *
 * With short rows, the calls from node to node take longer than the arithmetic. So each ring holds
 * the whole image with a margin around it, its rows end to end, and each node makes all of them in
 * a single call. The pixel below is then just a fixed number of bytes further on. The margins get
 * junk results, and a window overwrites those by its edge rule before it reads them. Pixels come
 * out the same as they do row by row. */
#ifndef PXF_CPU_NETWORK_JOINED_H
#define PXF_CPU_NETWORK_JOINED_H

#include "cpu/network/flow.h"

/* Whether the rows of a node are short enough to gain from it. */
bool pxf_suits_joined_rows(const pxf_cpu_node *node);

/* Whether the tile is a whole small image, and every node allows it. If so, sets the margin that
 * the windows need along each axis. */
bool pxf_can_join_rows(const pxf_network *network, pxf_rect tile, int32_t margin[2]);

static inline uint8_t *pxf_joined_row(const pxf_ring *ring, int32_t plane, int32_t y)
{
    return pxf_ring_row(ring, y - ring->rect.y, plane);
}

/* Makes all rows of a node, whose inputs have been made. */
void pxf_make_joined(pxf_flow *flow, const pxf_cpu_node *node);

#endif
