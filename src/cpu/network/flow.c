/* Making rows on demand. */
#include "cpu/network/flow.h"

#include "cpu/network/margins.h"
#include "cpu/network/source.h"

#include <assert.h>

static int32_t place_of(const pxf_ring *ring, int32_t y)
{
    return ring->size == 1 ? 0 : (int32_t)((uint32_t)(y - ring->rect.y) % (uint32_t)ring->size);
}

void *pxf_flow_out(const pxf_flow *flow, const pxf_cpu_node *node, int32_t plane, int32_t y)
{
    const pxf_ring *ring = &flow->rings[node->index];
    return pxf_ring_row(ring, place_of(ring, y), plane);
}

static void fill_margins(const pxf_cpu_node *node, const pxf_ring *ring, int32_t place)
{
    const pxf_margins margins = {node->margin_edge, ring->left,  ring->right,
                                 ring->rect.x,      node->width, ring->pixel};
    for (int32_t plane = 0; plane < node->planes; plane++)
        pxf_margins_fill(&margins, pxf_ring_row(ring, place, plane), 0, 1);
}

/* Makes the batch that holds row `y`. */
static void make_batch(pxf_flow *flow, const pxf_cpu_node *node, pxf_ring *ring, int32_t y)
{
    pxf_row_request *request = &ring->request;
    const int32_t first = y - (node->anchored ? y : y - ring->rect.y) % node->batch;
    request->rect.y = PXF_MAX(first, ring->rect.y);
    request->rect.height =
        PXF_MIN(first + node->batch, ring->rect.y + ring->rect.height) - request->rect.y;
    int32_t place = place_of(ring, request->rect.y);
    for (int32_t plane = 0; plane < node->planes; plane++)
        request->out[plane] = pxf_ring_row(ring, place, plane);
    node->type->make(node, flow, request);
    for (int32_t i = 0; i < request->rect.height; i++) {
        ring->held[place] = request->rect.y + i;
        if (ring->left | ring->right)
            fill_margins(node, ring, place);
        place = place + 1 < ring->size ? place + 1 : 0;
    }
}

static inline void make_row(pxf_flow *flow, const pxf_cpu_node *node, pxf_ring *ring, int32_t y,
                            int32_t place)
{
    pxf_row_request *request = &ring->request;
    request->rect.y = y;
    request->out[0] = pxf_ring_row(ring, place, 0);
    for (int32_t plane = 1; plane < node->planes; plane++)
        request->out[plane] = pxf_ring_row(ring, place, plane);
    node->type->make(node, flow, request);
    ring->held[place] = y;
    if (ring->left | ring->right)
        fill_margins(node, ring, place);
}

static inline const uint8_t *pull(pxf_flow *flow, const pxf_signal *signal, int32_t x, int32_t y)
{
    const pxf_cpu_node *node = signal->node;
    pxf_ring *ring = &flow->rings[node->index];
    ptrdiff_t offset = (x - ring->rect.x) * ring->pixel;
    assert(y >= ring->rect.y && y < ring->rect.y + ring->rect.height);
    if (y < ring->direct_end && y >= ring->direct_first) {
        const uint8_t *row = ring->direct + (y - ring->direct_first) * ring->surface.stride;
        if (ring->fetches && y > ring->state && y + 1 < ring->direct_end) {
            ring->state = y;
            pxf_fetch_bytes(row + ring->surface.stride, ring->rect.width * ring->pixel);
        }
        return row + offset;
    }
    int32_t place = place_of(ring, y);
    if (ring->held[place] != y) {
        if (node->batch > 1)
            make_batch(flow, node, ring, y);
        else
            make_row(flow, node, ring, y, place);
    }
    return pxf_ring_row(ring, place, signal->plane) + offset;
}

const void *pxf_flow_row(pxf_flow *flow, const pxf_signal *signal, int32_t x, int32_t y)
{
    return pull(flow, signal, x, y);
}

static inline const void *pull_with_edge(pxf_flow *flow, const pxf_cpu_node *reader,
                                         const pxf_signal *signal, int32_t x, int32_t y)
{
    if ((uint32_t)y >= (uint32_t)signal->node->height && !signal->node->wraps_rows &&
        !flow->is_joined) {
        y = pxf_edge_index(reader->edge, y, signal->node->height);
        if (y < 0)
            return flow->zeros;
    }
    return pull(flow, signal, x, y);
}

const void *pxf_flow_input(pxf_flow *flow, const pxf_cpu_node *node, int32_t input, int32_t x,
                           int32_t y)
{
    return pull_with_edge(flow, node, &node->inputs[input], x, y);
}

/* Most rows of a window are direct, or still in the ring from the row before. Lists those from `y`
 * on, and returns how many they are. */
static inline int32_t list_ready(const pxf_flow *flow, const pxf_signal *signal, int32_t x,
                                 int32_t y, int32_t count, const void **rows)
{
    const pxf_ring *ring = &flow->rings[signal->node->index];
    if (!ring->size || y < ring->rect.y)
        return 0;
    const ptrdiff_t offset = (x - ring->rect.x) * ring->pixel;
    int32_t k = 0;
    if (y < ring->direct_end && y >= ring->direct_first) {
        /* Rows that have not been read yet are left to pull, which prefetches the next. */
        int32_t end = PXF_MIN(ring->direct_end, ring->rect.y + ring->rect.height);
        end = ring->fetches ? PXF_MIN(end, PXF_MAX(ring->state + 1, y)) : end;
        for (; k < PXF_MIN(count, end - y); k++)
            rows[k] = ring->direct + (y + k - ring->direct_first) * ring->surface.stride + offset;
        return k;
    }
    const uint8_t *first = pxf_ring_row(ring, 0, signal->plane) + offset;
    for (int32_t place = place_of(ring, y); k < count && ring->held[place] == y + k; k++) {
        rows[k] = first + place * ring->row_stride;
        place = place + 1 < ring->size ? place + 1 : 0;
    }
    return k;
}

void pxf_flow_window(pxf_flow *flow, const pxf_cpu_node *node, int32_t input, int32_t x, int32_t y,
                     int32_t count, const void **rows)
{
    const pxf_signal *signal = &node->inputs[input];
    for (int32_t k = list_ready(flow, signal, x, y, count, rows); k < count; k++)
        rows[k] = pull_with_edge(flow, node, signal, x, y + k);
}

void pxf_flow_windows(pxf_flow *flow, const pxf_cpu_node *node, int32_t x, int32_t y, int32_t count,
                      const void **rows)
{
    const int32_t *sequence = node->sequence, last = node->input_count - 1;
    if (count == 1) {
        for (int32_t i = 0; i <= last; i++)
            rows[sequence[i]] = pull_with_edge(flow, node, &node->inputs[sequence[i]], x, y);
        return;
    }
    /* Inputs may come from one node with a short ring. Advancing them row by row together keeps one
     * from evicting rows that another has yet to read. */
    if (node->inputs[sequence[0]].node != node->inputs[sequence[last]].node)
        for (int32_t k = 0; k < count; k++)
            for (int32_t i = 0; i <= last; i++)
                pull_with_edge(flow, node, &node->inputs[sequence[i]], x, y + k);
    for (int32_t i = 0; i <= last; i++)
        pxf_flow_window(flow, node, sequence[i], x, y, count, rows + sequence[i] * count);
}

void pxf_flow_surfaces(pxf_flow *flow, const pxf_cpu_node *node, pxf_surface *surfaces)
{
    pxf_ring *own = &flow->rings[node->index];
    if (own->state == PXF_NO_ROW) {
        pxf_rect needed = node->type->needs(node, own->rect);
        for (int32_t y = 0; !pxf_rect_empty(needed) && y < needed.height; y++)
            for (int32_t i = 0; i < node->input_count; i++)
                if (!pxf_node_is_source(node->inputs[i].node))
                    pull(flow, &node->inputs[i], needed.x, needed.y + y);
        own->state = 0;
    }
    pxf_rect common = {0, 0, node->inputs->node->width, node->inputs->node->height};
    for (int32_t i = 0; i < node->input_count; i++) {
        const pxf_cpu_node *input = node->inputs[i].node;
        const pxf_ring *ring = &flow->rings[input->index];
        if (pxf_node_is_source(input))
            surfaces[i] = pxf_source_surface(flow, input);
        else if (pxf_rect_empty(ring->rect))
            surfaces[i] = (pxf_surface){0};
        else
            surfaces[i] = (pxf_surface){pxf_ring_row(ring, 0, node->inputs[i].plane),
                                        ring->row_stride, ring->rect};
        common = pxf_rect_intersect(common, surfaces[i].rect);
    }
    for (int32_t i = 0; i < node->input_count; i++) {
        if (!pxf_rect_empty(common))
            surfaces[i].data = pxf_surface_pixel(
                &surfaces[i], pxf_node_pixel_bytes(node->inputs[i].node), common.x, common.y);
        surfaces[i].rect = pxf_rect_empty(common) ? (pxf_rect){0} : common;
    }
}
