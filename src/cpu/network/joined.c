#include "cpu/network/joined.h"

#include "cpu/network/margins.h"
#include "cpu/network/source.h"

#include <string.h>

/* Measured on Zen 3: with longer rows, or with more memory in all, the copies in and out and the
 * cache misses cost more than the calls that are saved. */
enum { MAX_ROW_BYTES = 192, MAX_BYTES = 192 << 10 };

bool pxf_suits_joined_rows(const pxf_cpu_node *node)
{
    /* Fixed point is widened from bytes, and counts as those. */
    const pxf_element element = node->coding.element;
    const int32_t bytes = element == PXF_ELEMENT_I16 ? 1 : pxf_element_bytes(element);
    return node->height > 1 && node->width * node->step * bytes <= MAX_ROW_BYTES;
}

bool pxf_can_join_rows(const pxf_network *network, pxf_rect tile, int32_t margin[2])
{
    if (tile.x || tile.y || tile.width > MAX_ROW_BYTES)
        return false;
    int64_t pixel_bytes = 0;
    margin[0] = margin[1] = 0;
    for (int32_t i = 0; i < network->node_count; i++) {
        const pxf_cpu_node *node = network->nodes[i];
        if (!node->ring)
            continue;
        if (!(node->type->is_shift_invariant || node->type->make_joined) ||
            node->width != tile.width || node->height != tile.height)
            return false;
        if (pxf_node_is_source(node) && !pxf_suits_joined_rows(node))
            return false;
        margin[0] = PXF_MAX(margin[0], node->radius[0]);
        margin[1] = PXF_MAX(margin[1], node->radius[1]);
        pixel_bytes += node->planes * pxf_node_pixel_bytes(node);
    }
    /* Work on the margins is wasted, so they may not be much wider than the image. */
    return margin[0] <= tile.width / 2 + 1 &&
           pixel_bytes * (tile.width + 2 * margin[0]) * (tile.height + 2 * margin[1]) <= MAX_BYTES;
}

static void apply_edge_rule(const pxf_flow *flow, const pxf_cpu_node *reader,
                            const pxf_signal *input)
{
    const pxf_ring *ring = &flow->rings[input->node->index];
    const int32_t *radius = reader->radius, height = reader->height;
    const pxf_margins margins = {reader->edge, radius[0], radius[0], 0, reader->width, ring->pixel};
    pxf_margins_fill(&margins, pxf_joined_row(ring, input->plane, 0), ring->row_stride, height);
    const ptrdiff_t before = ring->left * ring->pixel;
    for (int32_t i = 0; i < 2 * radius[1]; i++) {
        const int32_t y = i < radius[1] ? -1 - i : height + i - radius[1];
        const int32_t from = pxf_edge_index(reader->edge, y, height);
        uint8_t *row = pxf_joined_row(ring, input->plane, y) - before;
        if (from < 0)
            memset(row, 0, ring->row_stride);
        else
            memcpy(row, pxf_joined_row(ring, input->plane, from) - before, ring->row_stride);
    }
}

void pxf_make_joined(pxf_flow *flow, const pxf_cpu_node *node)
{
    pxf_ring *ring = &flow->rings[node->index];
    for (int32_t i = 0; (node->radius[0] || node->radius[1]) && i < node->input_count; i++)
        apply_edge_rule(flow, node, &node->inputs[i]);
    for (int32_t plane = 0; plane < node->planes; plane++)
        ring->request.out[plane] = pxf_joined_row(ring, plane, 0);
    if (pxf_node_is_source(node))
        pxf_source_read_all(flow, node, ring->request.out[0], ring->row_stride);
    else if (node->type->make_joined)
        node->type->make_joined(node, flow);
    else
        node->type->make(node, flow, &ring->request);
    const int32_t size = ring->size, top = ring->rect.y;
    for (int32_t place = 0; place < size; place++)
        ring->held[place] = top + place;
}
