#include "cpu/network/store.h"

#include "cpu/network/source.h"

/* One outlet's way down a tile, in the outlet's own coordinates. */
typedef struct plane_writer {
    const pxf_signal *signal;
    uint8_t *out; /* where row `y` goes */
    ptrdiff_t stride;
    size_t bytes; /* of a row */
    int32_t x, y, end;
    int32_t direct_end;       /* rows before this are made straight into the image */
    pxf_row_copier scatterer; /* set only if the view is strided */
} plane_writer;

static bool overwrites_own_input(const pxf_flow *flow, const pxf_cpu_node *node)
{
    for (int32_t i = 0; i < node->input_count; i++)
        if (node->inputs[i].node->slot == flow->overwritten_slot)
            return true;
    return false;
}

/* In place, an outlet may write straight into the image if nothing reads that row afterwards. */
static bool may_replace_input(const pxf_flow *flow, const pxf_cpu_node *node)
{
    return flow->network->outlet_count == 1 &&
           (node->type->works_in_place || !overwrites_own_input(flow, node));
}

/* Most row functions write past the end of a row. So one may write straight into the image only if
 * this task overwrites those bytes later. */
static int32_t count_direct_rows(const pxf_flow *flow, const pxf_tile_target *target,
                                 const pxf_outlet *outlet, const plane_writer *writer)
{
    const pxf_cpu_node *node = outlet->signal.node;
    const uintptr_t alignment = pxf_element_bytes(node->coding.element);
    const int32_t rows = writer->end - writer->y;
    if (!outlet->is_private || (target->streams && !node->type->has_any_height) ||
        target->view->pixel_stride ||
        (flow->overwritten_slot >= 0 && !may_replace_input(flow, node)) ||
        (((uintptr_t)writer->out | (uintptr_t)writer->stride) & (alignment - 1)))
        return 0;
    if (flow->overwritten_slot < 0 && pxf_node_is_exact(node, flow->rings[node->index].rect.width))
        return rows;
    if (node->type->interleaves_rows)
        return 0;
    if (target->columns_after) {
        const int32_t after = target->columns_after >> outlet->shift[0];
        return after * pxf_node_pixel_bytes(node) >= PXF_ROW_PADDING ? rows : 0;
    }
    if (writer->stride != (ptrdiff_t)writer->bytes)
        return 0;
    return rows - (int32_t)((PXF_ROW_PADDING + writer->bytes - 1) / writer->bytes);
}

static void begin_plane(plane_writer *writer, const pxf_flow *flow, const pxf_tile_target *target,
                        int32_t plane)
{
    const pxf_outlet *outlet = &flow->network->outlets[plane];
    const pxf_view *view = target->view;
    const pxf_rect rect = pxf_outlet_rect(outlet, target->tile);
    const ptrdiff_t pixel = pxf_node_pixel_bytes(outlet->signal.node);
    const ptrdiff_t stride = view->plane[plane].stride;
    const int32_t column = rect.x - (view->origin_x >> outlet->shift[0]);
    writer->signal = &outlet->signal;
    writer->out = view->plane[plane].data +
                  (rect.y - (view->origin_y >> outlet->shift[1])) * stride +
                  column * (view->pixel_stride ? view->pixel_stride : pixel);
    writer->stride = stride;
    writer->bytes = rect.width * pixel;
    writer->x = rect.x;
    writer->y = rect.y;
    writer->end = rect.y + rect.height;
    writer->direct_end = rect.y + count_direct_rows(flow, target, outlet, writer);
    if (view->pixel_stride)
        pxf_row_copier_init(&writer->scatterer, (pxf_strided){0},
                            pxf_view_rows(view, plane, rect.x, rect.y),
                            pxf_node_pixel_format(outlet->signal.node));
}

static void advance(plane_writer *writer, int32_t rows)
{
    writer->y += rows;
    if (writer->y < writer->end)
        writer->out += rows * writer->stride;
}

/* Has a private node write its rows before `end` into the image. It has `count` planes, with a
 * writer for each. */
static void make_directly(pxf_flow *flow, plane_writer *writers, int32_t count, int32_t end,
                          bool streams)
{
    const pxf_cpu_node *node = writers->signal->node;
    pxf_row_request *request = &flow->rings[node->index].request;
    /* Given all its rows, a flip reads its input from the top down, as memory is fastest read. */
    const bool takes_all =
        node->type->make_span || (node->type->has_any_height && node->input_count == 1);
    while (writers->y < end) {
        const int32_t left = end - writers->y;
        request->rect.y = writers->y;
        request->rect.height = takes_all ? left : PXF_MIN(left, node->batch);
        request->stride = writers->stride;
        request->streams = streams;
        request->in_place = flow->overwritten_slot >= 0;
        for (int32_t i = 0; i < count; i++) {
            request->out[writers[i].signal->plane] = writers[i].out;
            advance(&writers[i], request->rect.height);
        }
        pxf_flow_make(flow, node);
    }
}

static void copy_out(const pxf_flow *flow, const plane_writer *writer, pxf_row_strip strip,
                     const pxf_tile_target *target)
{
    if (strip.count > 1 && !target->view->pixel_stride && !target->streams) {
        if (strip.data != writer->out)
            flow->rows->copy_rows(writer->out, writer->stride, strip.data, strip.stride,
                                  writer->bytes, strip.count);
        return;
    }
    for (int32_t i = 0; i < strip.count; i++) {
        const uint8_t *row = strip.data + i * strip.stride;
        uint8_t *out = writer->out + i * writer->stride;
        if (target->view->pixel_stride)
            pxf_row_copier_run(&writer->scatterer, row, out, target->tile.width);
        else if (target->streams)
            flow->rows->stream(out, row, writer->bytes);
        else if (row != out)
            flow->rows->copy(out, row, writer->y + 1 < writer->end ? out + writer->stride : out,
                             writer->bytes);
    }
}

static void store_rows(pxf_flow *flow, plane_writer *writer, int32_t end,
                       const pxf_tile_target *target)
{
    make_directly(flow, writer, 1, PXF_MIN(end, writer->direct_end), target->streams);
    while (writer->y < end) {
        const pxf_row_strip strip =
            pxf_flow_strip(flow, writer->signal, writer->x, writer->y, end - writer->y);
        copy_out(flow, writer, strip, target);
        advance(writer, strip.count);
    }
}

/* Where one private node makes all the planes, it writes as many rows as suit them all. */
static void store_planes_together(pxf_flow *flow, plane_writer *writers, int32_t count)
{
    int32_t end = writers->direct_end;
    for (int32_t i = 0; i < count; i++) {
        end = writers[i].stride == writers->stride ? PXF_MIN(end, writers[i].direct_end) : 0;
        writers[i].direct_end = 0;
    }
    make_directly(flow, writers, count, end, false);
}

/* Outlets share earlier nodes, so they go down the tile side by side. */
static void store_planes(pxf_flow *flow, plane_writer *writers, const pxf_tile_target *target)
{
    const pxf_outlet *outlets = flow->network->outlets;
    const int32_t count = flow->network->outlet_count;
    if (outlets->is_private && outlets->signal.node->planes > 1)
        store_planes_together(flow, writers, count);
    const int32_t bottom = target->tile.y + target->tile.height;
    /* In place, no plane of a row is stored until all are made. */
    const bool in_place = flow->overwritten_slot >= 0;
    const int32_t rows = in_place ? 1 : outlets->signal.node->batch;
    for (int32_t y = writers->y; y < bottom && !pxf_watch_says_stop(&flow->watch); y += rows) {
        const int32_t end = PXF_MIN(y + rows, bottom);
        for (int32_t i = 0; in_place && i < count; i++)
            pxf_flow_strip(flow, writers[i].signal, writers[i].x, y, 1);
        for (int32_t i = 0; i < count; i++)
            store_rows(flow, &writers[i], (end + outlets[i].shift[1]) >> outlets[i].shift[1],
                       target);
    }
}

/* The bits of alpha in 8 bytes, if the node reads all that the pass does and finds their common
 * bits; else 0. */
static uint64_t watched_bits(const pxf_cpu_node *node, const pxf_pass *pass)
{
    const pxf_signal *in = node->inputs;
    if (!node->type->finds_common_bits || node->input_count != 2 || pass->input_count != 2 ||
        !pxf_node_is_source(in[0].node) || !pxf_node_is_source(in[1].node) ||
        in[0].node->slot == in[1].node->slot || node->step % 2 ||
        node->coding.element == PXF_ELEMENT_F32)
        return 0;
    const int32_t bits = 8 * pxf_element_bytes(node->coding.element);
    uint64_t alpha = 0;
    for (int32_t end = node->step * bits; end <= 64; end += node->step * bits)
        alpha |= ((UINT64_C(1) << bits) - 1) << (end - bits);
    return alpha;
}

static bool store_while_opaque(pxf_flow *flow, plane_writer *writer, const pxf_tile_target *target)
{
    /* A band is looked at once it is made, while its input is still in the cache. A pointwise one
     * fits the first cache; a taller one keeps a window's halo a small part of it. */
    enum { POINTWISE_BYTES = 12 << 10, WINDOW_ROWS = 32 };
    const uint64_t alpha = watched_bits(writer->signal->node, target->must_be_opaque);
    uint64_t *common_bits = &flow->rings[writer->signal->node->index].common_bits;
    const int32_t rows = flow->network->is_pointwise && !alpha
                             ? PXF_MAX(POINTWISE_BYTES / (int32_t)writer->bytes, 1)
                             : WINDOW_ROWS;
    /* Most images with real alpha show it at once. */
    if (!pxf_reads_opaque(flow, target->must_be_opaque,
                          (pxf_rect){writer->x, writer->y, target->tile.width, 1}))
        return false;
    while (writer->y < writer->end && !pxf_watch_says_stop(&flow->watch)) {
        const pxf_rect band = {writer->x, writer->y, target->tile.width,
                               PXF_MIN(rows, writer->end - writer->y)};
        *common_bits = alpha;
        store_rows(flow, writer, band.y + band.height, target);
        if (!(alpha && *common_bits == alpha) &&
            !pxf_reads_opaque(flow, target->must_be_opaque, band))
            return false;
    }
    return true;
}

bool pxf_store_tile(pxf_flow *flow, const pxf_tile_target *target)
{
    plane_writer writers[PXF_MAX_CHANNELS];
    begin_plane(writers, flow, target, 0);
    if (target->must_be_opaque)
        return store_while_opaque(flow, writers, target);
    for (int32_t i = 1; i < flow->network->outlet_count; i++)
        begin_plane(&writers[i], flow, target, i);
    if (flow->network->outlet_count > 1)
        store_planes(flow, writers, target);
    else if (!flow->watch.cancelled)
        store_rows(flow, writers, writers->end, target);
    else
        while (writers->y < writers->end && !pxf_watch_says_stop(&flow->watch))
            store_rows(flow, writers, PXF_MIN(writers->y + PXF_WATCHED_ROWS, writers->end), target);
    return true;
}
