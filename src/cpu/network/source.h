/* The nodes that read a slot's memory.
 *
 * Row functions read past the end of a row, and a window also reads a margin on each side. Where
 * the image has those bytes, readers get a pointer into it: the row is direct. Any other row is
 * copied into the source's ring. */
#ifndef PXF_CPU_NETWORK_SOURCE_H
#define PXF_CPU_NETWORK_SOURCE_H

#include "cpu/network/flow.h"

extern const pxf_node_ops pxf_source_type;

/* The pixels of a source's plane that its view holds. For a crop they reach beyond the node.
 * `data` is NULL if the view is strided: its rows are gathered into the ring. */
pxf_surface pxf_source_surface(const pxf_flow *flow, const pxf_cpu_node *node);

/* Points a source's ring at the memory of this run, and finds its direct rows. */
void pxf_source_bind_ring(const pxf_flow *flow, const pxf_cpu_node *node, pxf_ring *ring);

/* Of `count` direct rows from `y` on, returns how many to read now, and prefetches what follows
 * those. */
int32_t pxf_source_fetch_after(const pxf_cpu_node *node, pxf_ring *ring, int32_t y, int32_t count);

/* Whether a view's whole pixels lie side by side down its columns. Its source then takes tall
 * batches, and transposes them. */
bool pxf_view_is_transposed(const pxf_view *view);

/* Whether all that a pass reads for `rect` has an alpha of 1. False too if that is hard to tell. */
bool pxf_reads_opaque(const pxf_flow *flow, const pxf_pass *pass, pxf_rect rect);

static inline const uint8_t *pxf_surface_pixel(const pxf_surface *surface, ptrdiff_t pixel,
                                               int32_t x, int32_t y)
{
    return surface->data + (y - surface->rect.y) * surface->stride + (x - surface->rect.x) * pixel;
}

/* Pixel (x, y) in memory, to prefetch; NULL if the node is no source or its view lacks the row. */
static inline const void *pxf_source_ahead(const pxf_flow *flow, const pxf_cpu_node *node,
                                           int32_t x, int32_t y)
{
    const pxf_ring *ring = &flow->rings[node->index];
    const pxf_surface *surface = &ring->surface;
    if (!surface->data || (uint32_t)(y - surface->rect.y) >= (uint32_t)surface->rect.height ||
        x < surface->rect.x)
        return NULL;
    return pxf_surface_pixel(surface, ring->pixel, x, y);
}

#endif
