/* Making rows on demand. */
#include "cpu/network/flow.h"

#include "cpu/network/margins.h"
#include "cpu/network/source.h"

#include <assert.h>
#include <string.h>

static int32_t place_of(const pxf_ring *ring, int32_t y)
{
    return ring->size == 1 ? 0 : (int32_t)((uint32_t)(y - ring->top) % (uint32_t)ring->size);
}

/* Makes row `y`, and what is missing of its batch in the direction that the reader is going. */
static void fill_ring(pxf_flow *flow, const pxf_cpu_node *node, pxf_ring *ring, int32_t y,
                      int32_t place)
{
    pxf_row_request *request = &ring->request;
    const int32_t left_in_batch = node->batch == 1 ? 1 : node->batch - place % node->batch;
    const int32_t most = PXF_MIN(left_in_batch, ring->rect.y + ring->rect.height - y);
    int32_t count = 1;
    while (count < most && ring->held[place + count] != y + count)
        count++;
    for (bool goes_up = y < request->rect.y;
         goes_up && y > ring->rect.y && place % node->batch && ring->held[place - 1] != y - 1;
         count++) {
        y--;
        place--;
    }
    request->rect.y = y;
    request->rect.height = count;
    request->stride = ring->row_stride;
    request->in_place = request->streams = false;
    for (int32_t plane = 0; plane < node->planes; plane++)
        request->out[plane] = pxf_ring_row(ring, place, plane);
    pxf_flow_make(flow, node);
    for (int32_t i = 0; i < count; i++)
        ring->held[place + i] = y + i;
    /* Without gaps, what spilled past the last row has spoilt those that follow. */
    for (int32_t i = place + count; flow->network->is_pointwise && i < ring->size; i++)
        ring->held[i] = PXF_NO_ROW;
    const pxf_margins margins = {node->margin_edge, ring->left,  ring->right,
                                 ring->rect.x,      node->width, ring->pixel};
    for (int32_t plane = 0; (ring->left | ring->right) && plane < node->planes; plane++)
        pxf_margins_fill(&margins, request->out[plane], request->stride, count);
}

static inline pxf_row_strip pull(pxf_flow *flow, const pxf_signal *signal, int32_t x, int32_t y,
                                 int32_t most)
{
    const pxf_cpu_node *node = signal->node;
    pxf_ring *ring = &flow->rings[node->index];
    const ptrdiff_t offset = (x - ring->rect.x) * ring->pixel;
    assert(y >= ring->rect.y && y < ring->rect.y + ring->rect.height);
    if (y < ring->direct_end && y >= ring->direct_first) {
        const ptrdiff_t stride = ring->surface.stride;
        const uint8_t *row = ring->direct + (y - ring->direct_first) * stride;
        int32_t count = PXF_MIN(most, ring->direct_end - y);
        if (ring->fetches)
            count = pxf_source_fetch_after(node, ring, y, count);
        return (pxf_row_strip){row + offset, stride, count};
    }
    const int32_t place = place_of(ring, y);
    if (ring->held[place] != y)
        fill_ring(flow, node, ring, y, place);
    int32_t count = 1;
    for (most = PXF_MIN(most, ring->size - place); count < most; count++)
        if (ring->held[place + count] != y + count)
            break;
    return (pxf_row_strip){pxf_ring_row(ring, place, signal->plane) + offset, ring->row_stride,
                           count};
}

pxf_row_strip pxf_flow_strip(pxf_flow *flow, const pxf_signal *signal, int32_t x, int32_t y,
                             int32_t most)
{
    return pull(flow, signal, x, y, most);
}

/* A row function writes past the end of its row, so the input that lies there is put back. */
static void make_span_in_place(const pxf_flow *flow, const pxf_cpu_node *node,
                               const pxf_pixel_span *span)
{
    _Alignas(64) uint8_t kept[PXF_ROW_PADDING];
    uint8_t *after = (uint8_t *)span->out[0] + span->pixels * pxf_node_pixel_bytes(node);
    memcpy(kept, after, sizeof kept);
    node->type->make_span(node, flow, span);
    memcpy(after, kept, sizeof kept);
}

/* Makes as many rows from row `done` of the request on as all inputs have ready, and counts them.
 */
static int32_t make_spans(pxf_flow *flow, const pxf_cpu_node *node, pxf_ring *ring, int32_t done)
{
    const pxf_row_request *request = &ring->request;
    const int32_t x = request->rect.x, y = request->rect.y + done, width = request->rect.width;
    int32_t rows = request->rect.height - done;
    bool is_gapless = request->stride == width * ring->pixel && !node->type->reads_position;
    for (int32_t k = 0; k < node->input_count; k++) {
        const int32_t i = node->sequence[k];
        ring->strips[i] = pull(flow, &node->inputs[i], x, y, rows);
        rows = ring->strips[i].count;
        is_gapless &=
            ring->strips[i].stride == width * flow->rings[node->inputs[i].node->index].pixel;
    }
    assert(node->planes > 0);
    const int32_t together = is_gapless ? rows : 1;
    pxf_pixel_span span = {.in = request->taps,
                           .pixels = (size_t)width * together,
                           .x = x,
                           .scratch = request->scratch,
                           .common_bits = &ring->common_bits};
    for (int32_t row = 0; row < rows; row += together) {
        span.y = y + row;
        for (int32_t plane = 0; plane < node->planes; plane++)
            span.out[plane] = pxf_request_row(request, plane, done + row);
        for (int32_t i = 0; i < node->input_count; i++)
            span.in[i] = ring->strips[i].data + row * ring->strips[i].stride;
        if (request->in_place)
            make_span_in_place(flow, node, &span);
        else
            node->type->make_span(node, flow, &span);
    }
    return rows;
}

void pxf_flow_make(pxf_flow *flow, const pxf_cpu_node *node)
{
    pxf_ring *ring = &flow->rings[node->index];
    if (node->type->make)
        node->type->make(node, flow, &ring->request);
    else
        for (int32_t done = 0; done < ring->request.rect.height;)
            done += make_spans(flow, node, ring, done);
}

bool pxf_flow_write_through(pxf_flow *flow, const pxf_cpu_node *node, pxf_rect rect, int32_t x,
                            int32_t y)
{
    const pxf_cpu_node *input = node->inputs->node;
    const pxf_row_request *outer = &flow->rings[node->index].request;
    pxf_ring *ring = &flow->rings[input->index];
    uint32_t planes = 0;
    for (int32_t k = 0; k < node->input_count; k++)
        planes |= (uint32_t)(node->inputs[k].node == input) << node->inputs[k].plane;
    if (!input->has_one_reader || input->anchored || !pxf_node_is_exact(input, rect.width) ||
        input->planes != node->input_count || planes + 1 != 1U << input->planes ||
        ring->rect.x != rect.x || ring->rect.width != rect.width || outer->streams ||
        flow->overwritten_slot >= 0)
        return false;
    pxf_row_request *request = &ring->request;
    for (int32_t done = 0; done < rect.height; done += input->batch) {
        request->rect.y = rect.y + done;
        request->rect.height = PXF_MIN(input->batch, rect.height - done);
        request->stride = outer->stride;
        request->in_place = request->streams = false;
        for (int32_t k = 0; k < node->input_count; k++)
            request->out[node->inputs[k].plane] =
                pxf_request_row(outer, k, y + done) + x * ring->pixel;
        pxf_flow_make(flow, input);
    }
    return true;
}

void pxf_flow_window(pxf_flow *flow, const pxf_cpu_node *node, int32_t input, int32_t x, int32_t y,
                     int32_t count, const void **rows)
{
    const pxf_signal *signal = &node->inputs[input];
    const int32_t height = signal->node->height;
    for (int32_t k = 0; k < count;) {
        int32_t row = y + k, most = count - k;
        if (!signal->node->wraps_rows) {
            const bool is_inside = (uint32_t)row < (uint32_t)height;
            most = is_inside ? PXF_MIN(most, height - row) : 1;
            row = is_inside ? row : pxf_edge_index(node->edge, row, height);
            if (row < 0) {
                rows[k++] = flow->zeros;
                continue;
            }
        }
        const pxf_row_strip strip = pull(flow, signal, x, row, most);
        for (int32_t i = 0; i < strip.count; i++) {
            rows[k++] = strip.data + i * strip.stride;
            /* Most strips are too short to pay for the vectors that a compiler would use. */
            __asm__("" : "+r"(k));
        }
    }
}

const void *pxf_flow_input(pxf_flow *flow, const pxf_cpu_node *node, int32_t input, int32_t x,
                           int32_t y)
{
    const void *row = NULL;
    pxf_flow_window(flow, node, input, x, y, 1, &row);
    return row;
}

void pxf_flow_inputs(pxf_flow *flow, const pxf_cpu_node *node, int32_t x, int32_t y, int32_t count,
                     const void **rows)
{
    const int32_t *sequence = node->sequence, last = node->input_count - 1;
    /* Inputs may come from one node with a short ring. Advancing them together keeps one from
     * evicting rows that another has yet to read. */
    const pxf_cpu_node *latest = node->inputs[sequence[0]].node;
    const int32_t together = latest == node->inputs[sequence[last]].node ? count : latest->batch;
    for (int32_t k = 0; k < count; k += together)
        for (int32_t i = 0; i <= last; i++)
            pxf_flow_window(flow, node, sequence[i], x, y + k, PXF_MIN(together, count - k),
                            rows + sequence[i] * count + k);
}

void pxf_flow_surfaces(pxf_flow *flow, const pxf_cpu_node *node, pxf_surface *surfaces)
{
    pxf_ring *own = &flow->rings[node->index];
    if (own->state == PXF_NO_ROW) {
        pxf_rect needed = node->type->needs(node, own->rect);
        const bool are_in_memory = node->input_count == 1 && pxf_node_is_source(node->inputs->node);
        for (int32_t y = 0; !are_in_memory && !pxf_rect_empty(needed) && y < needed.height; y++)
            for (int32_t i = 0; i < node->input_count; i++)
                if (!pxf_node_is_source(node->inputs[i].node))
                    pull(flow, &node->inputs[i], needed.x, needed.y + y, 1);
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
            surfaces[i] =
                (pxf_surface){pxf_ring_row(ring, ring->rect.y - ring->top, node->inputs[i].plane),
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

void pxf_flow_copy_inputs(pxf_flow *flow, const pxf_cpu_node *node, pxf_rect rect,
                          uint8_t *const *planes, ptrdiff_t stride)
{
    const size_t bytes = rect.width * pxf_node_pixel_bytes(node);
    /* Inputs may share earlier nodes, so they go down side by side. */
    const int32_t together = node->planes > 1 ? node->batch : rect.height;
    for (int32_t top = 0; top < rect.height; top += together) {
        const int32_t end = PXF_MIN(top + together, rect.height);
        for (int32_t k = 0; k < node->planes; k++) {
            const int32_t plane = node->sequence[k];
            for (int32_t y = top; y < end;) {
                const pxf_row_strip in =
                    pxf_flow_strip(flow, &node->inputs[plane], rect.x, rect.y + y, end - y);
                uint8_t *out = planes[plane] + y * stride;
                if (out != in.data && in.stride == (ptrdiff_t)bytes && stride == in.stride)
                    memcpy(out, in.data, bytes * in.count);
                else if (out != in.data)
                    flow->rows->copy_rows(out, stride, in.data, in.stride, bytes, in.count);
                y += in.count;
            }
        }
    }
}
