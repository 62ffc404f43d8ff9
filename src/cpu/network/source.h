/* The nodes that read a slot's memory. */
#ifndef PXF_CPU_NETWORK_SOURCE_H
#define PXF_CPU_NETWORK_SOURCE_H

#include "cpu/network/flow.h"

extern const pxf_node_ops pxf_source_type;

/* The pixels of a source's plane that its view holds. */
pxf_surface pxf_source_surface(const pxf_flow *flow, const pxf_cpu_node *node);

/* A source's row needs no copy if it is aligned, and the padding after it is the view's too. */
void pxf_source_find_direct_rows(const pxf_flow *flow, const pxf_cpu_node *node, pxf_ring *ring);

/* Pixel (x, y) in memory, for a hint; NULL if the node is no source or its view lacks the row. */
const void *pxf_source_ahead(const pxf_flow *flow, const pxf_cpu_node *node, int32_t x, int32_t y);

static inline const uint8_t *pxf_surface_pixel(const pxf_surface *surface, ptrdiff_t pixel,
                                               int32_t x, int32_t y)
{
    return surface->data + (y - surface->rect.y) * surface->stride + (x - surface->rect.x) * pixel;
}

#endif
