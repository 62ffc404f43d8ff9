/* What a tile needs of each node, and where its rings lie. */

#include "cpu/network/source.h"

#include <assert.h>
#include <string.h>

static void ask(pxf_flow *flow, const pxf_cpu_node *node, pxf_rect rect)
{
    pxf_ring *ring = &flow->rings[node->index];
    if (!pxf_rect_empty(rect))
        ring->rect = pxf_rect_empty(ring->rect) ? rect : pxf_rect_union(ring->rect, rect);
}

/* Turns what was asked of a node into a part of the image, and margins. */
static void clip(const pxf_cpu_node *node, pxf_ring *ring)
{
    pxf_rect asked = ring->rect;
    ring->left = PXF_MIN(PXF_MAX(-asked.x, 0), node->margin);
    ring->right = PXF_MIN(PXF_MAX(asked.x + asked.width - node->width, 0), node->margin);
    if ((ring->left || ring->right) && node->margin_edge == PXF_EDGE_WRAP) {
        asked.x = 0;
        asked.width = node->width;
    }
    pxf_rect image = {0, 0, node->width, node->height};
    if (node->wraps_rows) {
        image.y = asked.y;
        image.height = asked.height;
    }
    ring->rect = pxf_rect_intersect(asked, image);
}

static void ask_inputs(pxf_flow *flow, const pxf_cpu_node *node, pxf_rect rect)
{
    pxf_rect needed =
        node->type->needs
            ? node->type->needs(node, rect)
            : (pxf_rect){rect.x - node->radius[0], rect.y - node->radius[1],
                         rect.width + 2 * node->radius[0], rect.height + 2 * node->radius[1]};
    for (int32_t i = 0; i < node->input_count; i++) {
        const pxf_cpu_node *input = node->inputs[i].node;
        if (node->window != PXF_WHOLE_TILE || !pxf_node_is_source(input))
            ask(flow, input, needed);
        flow->rings[input->index].needs_padding |=
            node->type->reads_padding || !pxf_node_is_exact(node, rect.width);
    }
}

/* Hands out consecutive pieces. Past its capacity it gives NULL, but goes on counting. */
typedef struct allocator {
    uint8_t *memory;
    size_t used, capacity;
} allocator;

static uint8_t *allocate(allocator *from, size_t bytes)
{
    size_t start = from->used;
    from->used += pxf_round_up(bytes, 64);
    return from->used <= from->capacity ? from->memory + start : NULL;
}

static void lay_out_request(const pxf_cpu_node *node, pxf_ring *ring, allocator *memory)
{
    pxf_row_request *request = &ring->request;
    const size_t taps = (size_t)node->input_count * pxf_node_held_rows(node) + node->tap_count;
    request->rect = ring->rect;
    request->count = (size_t)ring->rect.width * node->step;
    request->taps = (const void **)allocate(memory, taps * sizeof(void *));
    request->scratch =
        allocate(memory, node->type->scratch ? node->type->scratch(node, request->rect) : 0);
    ring->strips = (pxf_row_strip *)allocate(memory, node->input_count * sizeof *ring->strips);
}

static void lay_out_ring(const pxf_cpu_node *node, pxf_ring *ring, bool is_gapless,
                         allocator *memory)
{
    const size_t pixel = ring->pixel = pxf_node_pixel_bytes(node);
    /* Upsampled chroma may write one sample before its row, so there is always room for that. */
    const size_t before = pxf_round_up(ring->left * pixel + sizeof(float), 64);
    const size_t bytes = (ring->rect.width + ring->right) * pixel;
    ring->top = ring->rect.y - (node->anchored ? ring->rect.y % node->batch : 0);
    ring->size = PXF_MIN(node->ring, ring->rect.y + ring->rect.height - ring->top);
    ring->row_stride = (ptrdiff_t)(is_gapless ? bytes : pxf_row_pitch(before + bytes + pixel));
    ring->plane_stride = (ptrdiff_t)pxf_row_pitch(before + ring->size * ring->row_stride);
    ring->held = (int32_t *)allocate(memory, ring->size * sizeof *ring->held);
    ring->data = allocate(memory, node->planes * ring->plane_stride);
    if (ring->data)
        ring->data += before;
}

static void lay_out_rows(pxf_flow *flow, pxf_rect tile, allocator *memory)
{
    const pxf_network *network = flow->network;
    /* A store, an extent and a mean read only their rows, but a histogram takes whole vectors. */
    const bool reads_padding = network->reduce && network->reduce->bins;
    for (int32_t i = 0; i < network->outlet_count; i++) {
        const pxf_cpu_node *node = network->outlets[i].signal.node;
        ask(flow, node, pxf_outlet_rect(&network->outlets[i], tile));
        flow->rings[node->index].needs_padding = reads_padding;
    }
    size_t zero_bytes = 0;
    for (int32_t i = network->node_count - 1; i >= 0; i--) {
        const pxf_cpu_node *node = network->nodes[i];
        pxf_ring *ring = &flow->rings[i];
        if (!pxf_rect_empty(ring->rect))
            clip(node, ring);
        if (pxf_rect_empty(ring->rect))
            continue;
        ask_inputs(flow, node, ring->rect);
        lay_out_request(node, ring, memory);
        lay_out_ring(node, ring, network->is_pointwise, memory);
        if (node->edge == PXF_EDGE_ZERO)
            zero_bytes = PXF_MAX(zero_bytes, (ring->rect.width + (size_t)2 * node->radius[0]) *
                                                     node->step * sizeof(float) +
                                                 PXF_ROW_PADDING);
    }
    uint8_t *zeros = allocate(memory, zero_bytes);
    if (zeros)
        memset(zeros, 0, zero_bytes);
    flow->zeros = zeros;
}

size_t pxf_flow_lay_out(pxf_flow *flow, pxf_rect tile, uint8_t *memory, size_t capacity)
{
    allocator from = {memory, 0, capacity};

    memset(flow->rings, 0, flow->network->node_count * sizeof *flow->rings);
    lay_out_rows(flow, tile, &from);
    flow->tile = from.used <= capacity ? tile : (pxf_rect){0};
    return from.used;
}

void pxf_flow_start(pxf_flow *flow)
{
    assert(!pxf_rect_empty(flow->tile));
    for (int32_t i = 0; i < flow->network->node_count; i++) {
        const pxf_cpu_node *node = flow->network->nodes[i];
        pxf_ring *ring = &flow->rings[i];
        ring->state = ring->request.rect.y = PXF_NO_ROW;
        for (int32_t place = 0, size = ring->size; place < size; place++)
            ring->held[place] = PXF_NO_ROW;
        if (ring->size && pxf_node_is_source(node))
            pxf_source_bind_ring(flow, node, ring);
        if (ring->size && node->type->begin)
            node->type->begin(node, flow);
    }
}
