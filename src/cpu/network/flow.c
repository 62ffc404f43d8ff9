/* Making rows on demand. */
#include "cpu/network/flow.h"

#include "cpu/network/source.h"

#include <string.h>

static int32_t place_of(const pxf_ring *ring, int32_t y)
{
    return ring->size == 1 ? 0 : (int32_t)((uint32_t)(y - ring->rect.y) % (uint32_t)ring->size);
}

static uint8_t *row_at(const pxf_cpu_node *node, const pxf_ring *ring, int32_t place, int32_t plane)
{
    return ring->data + ((size_t)place * node->planes + plane) * ring->pitch;
}

void *pxf_flow_out(const pxf_flow *flow, const pxf_cpu_node *node, int32_t plane, int32_t y)
{
    const pxf_ring *ring = &flow->rings[node->index];
    return row_at(node, ring, place_of(ring, y), plane);
}

/* Fills `count` pixels from column `first` on, all outside the image. */
static void pad(const pxf_cpu_node *node, const pxf_ring *ring, uint8_t *row, int32_t first,
                int32_t count)
{
    const ptrdiff_t pixel = pxf_node_pixel_bytes(node), bytes = count * pixel;
    uint8_t *to = row + (first - ring->rect.x) * pixel;
    if (node->margin_edge == PXF_EDGE_ZERO) {
        memset(to, 0, bytes);
    } else if (node->margin_edge == PXF_EDGE_CLAMP) {
        memcpy(to, first < 0 ? row : to - pixel, pixel);
        for (ptrdiff_t done = pixel; done < bytes; done *= 2)
            memcpy(to + done, to, PXF_MIN(done, bytes - done));
    } else {
        for (int32_t i = 0; i < count; i++) {
            int32_t x = pxf_edge_index(node->margin_edge, first + i, node->width);
            memcpy(to + i * pixel, row + (x - ring->rect.x) * pixel, pixel);
        }
    }
}

static pxf_row_request request_for(const pxf_cpu_node *node, const pxf_ring *ring, int32_t y)
{
    return (pxf_row_request){.rect = {ring->rect.x, y, ring->rect.width, 1},
                             .count = (size_t)ring->rect.width * node->step,
                             .taps = ring->taps,
                             .scratch = ring->scratch};
}

static void make(pxf_flow *flow, const pxf_cpu_node *node, pxf_ring *ring, int32_t y, int32_t place)
{
    pxf_row_request request = request_for(node, ring, y);
    if (node->batch > 1) {
        int32_t first = y - (node->anchored ? y : y - ring->rect.y) % node->batch;
        request.rect.y = PXF_MAX(first, ring->rect.y);
        request.rect.height =
            PXF_MIN(first + node->batch, ring->rect.y + ring->rect.height) - request.rect.y;
        place = place_of(ring, request.rect.y);
    }
    for (int32_t plane = 0; plane < node->planes; plane++)
        request.out[plane] = row_at(node, ring, place, plane);
    node->type->make(node, flow, &request);
    for (int32_t i = 0; i < request.rect.height; i++) {
        ring->held[place] = request.rect.y + i;
        for (int32_t plane = 0; ring->left && plane < node->planes; plane++)
            pad(node, ring, row_at(node, ring, place, plane), -ring->left, ring->left);
        for (int32_t plane = 0; ring->right && plane < node->planes; plane++)
            pad(node, ring, row_at(node, ring, place, plane), node->width, ring->right);
        place = place + 1 < ring->size ? place + 1 : 0;
    }
}

void pxf_flow_make_into(pxf_flow *flow, const pxf_cpu_node *node, int32_t y, void *out)
{
    pxf_row_request request = request_for(node, &flow->rings[node->index], y);
    request.out[0] = out;
    node->type->make(node, flow, &request);
}

static inline const uint8_t *pull(pxf_flow *flow, const pxf_signal *signal, int32_t x, int32_t y)
{
    const pxf_cpu_node *node = signal->node;
    pxf_ring *ring = &flow->rings[node->index];
    ptrdiff_t offset = (x - ring->rect.x) * ring->pixel;
    if (y < ring->direct_end && y >= ring->direct_first) {
        const uint8_t *row = ring->direct + (y - ring->direct_first) * ring->direct_stride;
        if (ring->fetches && y > ring->state && y + 1 < ring->direct_end) {
            ring->state = y;
            pxf_fetch_bytes(row + ring->direct_stride, ring->rect.width * ring->pixel);
        }
        return row + offset;
    }
    int32_t place = place_of(ring, y);
    if (ring->held[place] != y)
        make(flow, node, ring, y, place);
    return row_at(node, ring, place, signal->plane) + offset;
}

const void *pxf_flow_row(pxf_flow *flow, const pxf_signal *signal, int32_t x, int32_t y)
{
    return pull(flow, signal, x, y);
}

static inline const void *pull_with_edge(pxf_flow *flow, const pxf_cpu_node *reader,
                                         const pxf_signal *signal, int32_t x, int32_t y)
{
    if ((uint32_t)y >= (uint32_t)signal->node->height && !signal->node->wraps_rows) {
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

/* Most of a window is there from the row before. Returns how many rows from `y` on are. */
static int32_t list_held(const pxf_flow *flow, const pxf_signal *signal, int32_t x, int32_t y,
                         int32_t count, const void **rows)
{
    const pxf_ring *ring = &flow->rings[signal->node->index];
    if (!ring->size || y < ring->rect.y)
        return 0;
    const uint8_t *first =
        row_at(signal->node, ring, 0, signal->plane) + (x - ring->rect.x) * ring->pixel;
    const size_t pitch = ring->pitch * signal->node->planes;
    int32_t k = 0;
    for (int32_t place = place_of(ring, y); k < count && ring->held[place] == y + k; k++) {
        rows[k] = first + place * pitch;
        place = place + 1 < ring->size ? place + 1 : 0;
    }
    return k;
}

void pxf_flow_inputs(pxf_flow *flow, const pxf_cpu_node *node, int32_t x, int32_t y, int32_t count,
                     const void **rows)
{
    const int32_t *sequence = node->sequence, last = node->input_count - 1;
    /* Inputs may share a source with a short ring, so they first advance abreast. */
    if (count > 1 && node->inputs[sequence[0]].node != node->inputs[sequence[last]].node)
        for (int32_t k = 0; k < count; k++)
            for (int32_t i = 0; i <= last; i++)
                pull_with_edge(flow, node, &node->inputs[sequence[i]], x, y + k);
    for (int32_t i = 0; i <= last; i++) {
        const pxf_signal *input = &node->inputs[sequence[i]];
        const void **to = rows + sequence[i] * count;
        for (int32_t k = count > 1 ? list_held(flow, input, x, y, count, to) : 0; k < count; k++)
            to[k] = pull_with_edge(flow, node, input, x, y + k);
    }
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
    pxf_rect common = {0, 0, PXF_MAX_SIDE, PXF_MAX_SIDE};
    for (int32_t i = 0; i < node->input_count; i++) {
        const pxf_cpu_node *input = node->inputs[i].node;
        const pxf_ring *ring = &flow->rings[input->index];
        if (pxf_node_is_source(input))
            surfaces[i] = pxf_source_surface(flow, input);
        else if (pxf_rect_empty(ring->rect))
            surfaces[i] = (pxf_surface){0};
        else
            surfaces[i] = (pxf_surface){row_at(input, ring, 0, node->inputs[i].plane),
                                        (ptrdiff_t)ring->pitch * input->planes, ring->rect};
        common = pxf_rect_intersect(common, surfaces[i].rect);
    }
    for (int32_t i = 0; i < node->input_count; i++) {
        if (!pxf_rect_empty(common))
            surfaces[i].data = pxf_surface_pixel(
                &surfaces[i], pxf_node_pixel_bytes(node->inputs[i].node), common.x, common.y);
        surfaces[i].rect = pxf_rect_empty(common) ? (pxf_rect){0} : common;
    }
}
