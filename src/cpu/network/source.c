#include "cpu/network/source.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONG_ROW_BYTES = 4096, /* from here on, a processor that `reads_ahead` needs no prefetch */
    CACHE_LINE_BYTES = 64,
};

pxf_surface pxf_source_surface(const pxf_flow *flow, const pxf_cpu_node *node)
{
    const pxf_view *view = &flow->slots[node->slot];
    if (pxf_rect_empty(view->valid))
        return (pxf_surface){0};
    const int32_t *shift = node->shift;
    const int32_t x = view->valid.x >> shift[0], y = view->valid.y >> shift[1];
    const pxf_rect rect = {x - node->origin[0], y - node->origin[1],
                           ((view->valid.x + view->valid.width + shift[0]) >> shift[0]) - x,
                           ((view->valid.y + view->valid.height + shift[1]) >> shift[1]) - y};
    if (view->pixel_stride)
        return (pxf_surface){.rect = rect};
    const ptrdiff_t stride = view->plane[node->slot_plane].stride;
    return (pxf_surface){view->plane[node->slot_plane].data +
                             (y - (view->origin_y >> shift[1])) * stride +
                             (x - (view->origin_x >> shift[0])) * pxf_node_pixel_bytes(node),
                         stride, rect};
}

/* Where the rows of a strided view are, and how to gather one. A source keeps it in its scratch. */
typedef struct row_gatherer {
    pxf_strided rows; /* from the corner of the source's surface */
    pxf_row_copier copier;
} row_gatherer;

static size_t gatherer_bytes(const pxf_cpu_node *node, pxf_rect rect)
{
    (void)node;
    (void)rect;
    return sizeof(row_gatherer);
}

static void bind_gatherer(const pxf_view *view, const pxf_cpu_node *node, pxf_ring *ring)
{
    row_gatherer *gatherer = (row_gatherer *)ring->request.scratch;
    gatherer->rows = pxf_view_rows(view, node->slot_plane, view->valid.x, view->valid.y);
    pxf_row_copier_init(&gatherer->copier, gatherer->rows, (pxf_strided){0},
                        pxf_node_pixel_format(node));
}

static void gather_row(const pxf_ring *ring, int32_t x, int32_t y, int32_t width, uint8_t *out)
{
    const row_gatherer *gatherer = (const row_gatherer *)ring->request.scratch;
    const pxf_strided *rows = &gatherer->rows;
    const pxf_rect *held = &ring->surface.rect;
    pxf_row_copier_run(&gatherer->copier,
                       rows->data +
                           ((y - held->y) * rows->stride + (x - held->x) * rows->pixel_stride),
                       out, width);
}

/* A tap of weight zero may lie outside the view, and reads as zero. */
static void copy_row(const pxf_flow *flow, const pxf_ring *ring, int32_t y, uint8_t *to)
{
    const pxf_row_request *request = &ring->request;
    const pxf_surface *surface = &ring->surface;
    const int32_t bottom = surface->rect.y + surface->rect.height;
    const int32_t first = PXF_MAX(request->rect.x, surface->rect.x);
    const int32_t end =
        PXF_MIN(request->rect.x + request->rect.width, surface->rect.x + surface->rect.width);
    const bool is_outside = y < surface->rect.y || y >= bottom || end <= first;
    if (is_outside || end - first < request->rect.width)
        memset(to, 0, request->rect.width * ring->pixel);
    if (is_outside)
        return;
    uint8_t *out = to + (first - request->rect.x) * ring->pixel;
    if (!surface->data) {
        gather_row(ring, first, y, end - first, out);
        return;
    }
    const uint8_t *row = pxf_surface_pixel(surface, ring->pixel, first, y);
    flow->rows->copy(out, row, y + 1 < bottom ? row + surface->stride : row,
                     (end - first) * ring->pixel);
}

bool pxf_view_is_transposed(const pxf_view *view)
{
    if (!view->pixel_stride || pxf_image_is_planar(&view->shape))
        return false;
    const pxf_pixel_format format = pxf_view_pixel_format(view);
    return view->plane[0].stride == format.samples * format.sample_bytes &&
           (format.samples == 1 || view->channel_stride == format.sample_bytes);
}

static void copy_source(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const pxf_ring *ring = &flow->rings[node->index];
    const pxf_surface *surface = &ring->surface;
    const pxf_rect rect = request->rect;
    if (rect.height > 1 && surface->data && pxf_rect_contains(surface->rect, rect)) {
        flow->rows->copy_rows(request->out[0], request->stride,
                              pxf_surface_pixel(surface, ring->pixel, rect.x, rect.y),
                              surface->stride, rect.width * ring->pixel, rect.height);
        return;
    }
    if (rect.height > 1 && pxf_view_is_transposed(&flow->slots[node->slot]) &&
        pxf_rect_contains(surface->rect, rect)) {
        const pxf_strided *rows = &((const row_gatherer *)request->scratch)->rows;
        flow->rows->transpose(request->out[0], request->stride,
                              rows->data + (rect.y - surface->rect.y) * rows->stride +
                                  (rect.x - surface->rect.x) * rows->pixel_stride,
                              rows->pixel_stride, (int32_t)ring->pixel, rect.width, rect.height);
        return;
    }
    for (int32_t i = 0; i < rect.height; i++)
        copy_row(flow, ring, rect.y + i, pxf_request_row(request, 0, i));
}

const pxf_node_ops pxf_source_type = {.make = copy_source, .scratch = gatherer_bytes};

/* The ring's state is the last row that has been read. */
int32_t pxf_source_fetch_after(const pxf_cpu_node *node, pxf_ring *ring, int32_t y, int32_t count)
{
    const int32_t unread = PXF_MAX(y, ring->state + 1);
    const int32_t end = PXF_MIN(y + count, unread + node->batch);
    for (int32_t row = end; row < PXF_MIN(2 * end - unread, ring->direct_end); row++)
        pxf_fetch_bytes(ring->direct + (row - ring->direct_first) * ring->surface.stride,
                        ring->rect.width * ring->pixel);
    ring->state = PXF_MAX(ring->state, end - 1);
    return end - y;
}

static void find_direct_rows(const pxf_flow *flow, const pxf_cpu_node *node, pxf_ring *ring)
{
    const pxf_surface *surface = &ring->surface;
    /* Where the output replaces this slot, other threads are writing to all but this tile. */
    const pxf_rect *readable = node->slot == flow->overwritten_slot ? &ring->rect : &surface->rect;
    const ptrdiff_t pixel = ring->pixel, row_bytes = readable->width * pixel;
    const int32_t after = readable->x + readable->width - ring->rect.x - ring->rect.width;
    const uintptr_t alignment = pxf_element_bytes(node->coding.element);
    if (!surface->data || ring->left || ring->right || ring->rect.x < readable->x || after < 0 ||
        (((uintptr_t)surface->data | (uintptr_t)surface->stride) & (alignment - 1)))
        return;
    /* Padding that a row lacks may come from the rows below, if they follow with no gap. */
    const ptrdiff_t lacking = ring->needs_padding ? PXF_MAX(PXF_ROW_PADDING - after * pixel, 0) : 0;
    if (lacking && surface->stride != row_bytes)
        return;
    ring->direct = pxf_surface_pixel(surface, pixel, ring->rect.x, readable->y);
    ring->direct_first = readable->y;
    ring->direct_end =
        readable->y + readable->height - (int32_t)((lacking + row_bytes - 1) / row_bytes);
    const ptrdiff_t bytes = ring->rect.width * pixel;
    ring->fetches = !node->is_fetched && llabs(surface->stride) > CACHE_LINE_BYTES &&
                    (bytes < PXF_MIN(llabs(surface->stride), LONG_ROW_BYTES) ||
                     (!flow->rows->reads_ahead && node->batch <= 2));
}

void pxf_source_bind_ring(const pxf_flow *flow, const pxf_cpu_node *node, pxf_ring *ring)
{
    ring->surface = pxf_source_surface(flow, node);
    ring->direct_first = ring->direct_end = 0;
    if (!ring->surface.data && !pxf_rect_empty(ring->surface.rect))
        bind_gatherer(&flow->slots[node->slot], node, ring);
    /* With several outlets, one is stored while the others have yet to read the same row. */
    const bool is_at_risk = node->slot == flow->overwritten_slot && flow->network->outlet_count > 1;
    if (!is_at_risk)
        find_direct_rows(flow, node, ring);
}

static bool is_opaque(const pxf_rows *rows, const pxf_view *view, pxf_rect rect)
{
    const pxf_layout_info *layout = pxf_layout_describe(view->shape.layout);
    if (!layout->alpha || pxf_rect_empty(rect))
        return true;
    const int32_t bytes = pxf_type_bytes(view->shape.type);
    const size_t row_bytes = (size_t)rect.width * layout->samples * bytes;
    const ptrdiff_t stride = view->plane[0].stride;
    const uint8_t *row = view->plane[0].data + pxf_view_offset(view, 0, rect.x, rect.y);
    const int32_t together = stride == (ptrdiff_t)row_bytes ? rect.height : 1;
    for (int32_t y = 0; !view->pixel_stride && y < rect.height; y += together)
        if (!rows->is_opaque(row + y * stride, row_bytes * together, layout->samples * bytes,
                             bytes))
            return false;
    return !view->pixel_stride;
}

bool pxf_reads_opaque(const pxf_flow *flow, const pxf_pass *pass, pxf_rect rect)
{
    pxf_rect made[PXF_MAX_STAGES];
    assert(pass->stage_count <= PXF_MAX_STAGES);
    bool has_stages = false;
    const int32_t last = pass->stage_count - 1;
    for (int32_t s = 0; s < last; s++) {
        made[s] = rect;
        has_stages |= pass->stages[s].primitive.kind != PXF_STAGE_LOAD;
    }
    if (has_stages)
        pxf_pass_needs(pass, rect, made);
    for (int32_t s = 0; s < last; s++) {
        const pxf_view *view = pass->stages[s].primitive.kind == PXF_STAGE_LOAD
                                   ? &flow->slots[pass->stages[s].slot]
                                   : NULL;
        if (view && !is_opaque(flow->rows, view, pxf_rect_intersect(made[s], view->valid)))
            return false;
    }
    return true;
}
