#include "cpu/network/store.h"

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

/* A row function writes past the end of its row. So it may write straight into the image only if
 * this task overwrites those bytes later. */
static int32_t count_direct_rows(const pxf_flow *flow, const pxf_tile_target *target,
                                 const pxf_outlet *outlet, const plane_writer *writer)
{
    const pxf_cpu_node *node = outlet->signal.node;
    const uintptr_t alignment = pxf_element_bytes(node->coding.element);
    const int32_t rows = writer->end - writer->y;
    if (!outlet->is_private || target->streams || target->view->pixel_stride ||
        (flow->overwritten_slot >= 0 && !may_replace_input(flow, node)) ||
        (((uintptr_t)writer->out | (uintptr_t)writer->stride) & (alignment - 1)))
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

/* Moves on to the next row, and returns where this one goes. */
static uint8_t *take_row(plane_writer *writer)
{
    uint8_t *out = writer->out;
    if (++writer->y < writer->end)
        writer->out += writer->stride;
    return out;
}

/* Where one private node makes all the planes, it writes their first rows together. Returns the
 * number of those. */
static int32_t store_planes_together(pxf_flow *flow, plane_writer *writers, int32_t count)
{
    const int32_t first = writers->y;
    int32_t end = writers->direct_end;
    for (int32_t i = 0; i < count; i++) {
        end = PXF_MIN(end, writers[i].direct_end);
        writers[i].direct_end = first;
    }
    for (int32_t y = first; y < end; y++) {
        void *out[PXF_MAX_CHANNELS];
        for (int32_t i = 0; i < count; i++)
            out[writers[i].signal->plane] = take_row(&writers[i]);
        pxf_flow_make_into(flow, writers->signal->node, y, out, count);
    }
    return writers->y - first;
}

/* The bytes after the row are input that is still to be read, so they are put back. */
static void make_in_place(pxf_flow *flow, const plane_writer *writer, int32_t y, uint8_t *out)
{
    _Alignas(64) uint8_t after[PXF_ROW_PADDING];
    flow->rows->copy_overrun(after, out + writer->bytes);
    pxf_flow_make_into(flow, writer->signal->node, y, (void *[]){out}, 1);
    flow->rows->copy_overrun(out + writer->bytes, after);
}

static void store_row(pxf_flow *flow, plane_writer *writer, const pxf_tile_target *target)
{
    const int32_t y = writer->y;
    void *out = take_row(writer);
    if (y < writer->direct_end) {
        if (flow->overwritten_slot >= 0)
            make_in_place(flow, writer, y, out);
        else
            pxf_flow_make_into(flow, writer->signal->node, y, &out, 1);
        return;
    }
    const void *row = pxf_flow_row(flow, writer->signal, writer->x, y);
    if (target->view->pixel_stride)
        pxf_row_copier_run(&writer->scatterer, row, out, target->tile.width);
    else if (target->streams)
        flow->rows->stream(out, row, writer->bytes);
    else if (row != out)
        flow->rows->copy(out, row, writer->out, writer->bytes);
}

static void store_joined(pxf_flow *flow, const plane_writer *writer, const pxf_tile_target *target)
{
    const uint8_t *rows = pxf_flow_row(flow, writer->signal, 0, 0);
    const ptrdiff_t stride = flow->rings[writer->signal->node->index].row_stride;
    if (!target->view->pixel_stride) {
        flow->rows->copy_rows(writer->out, writer->stride, rows, stride, writer->bytes,
                              writer->end);
        return;
    }
    for (int32_t y = 0; y < writer->end; y++)
        pxf_row_copier_run(&writer->scatterer, rows + y * stride, writer->out + y * writer->stride,
                           target->tile.width);
}

void pxf_store_tile(pxf_flow *flow, const pxf_tile_target *target)
{
    const pxf_outlet *outlets = flow->network->outlets;
    const int32_t count = flow->network->outlet_count;
    const bool makes_all_first = flow->overwritten_slot >= 0 && count > 1;
    plane_writer writers[PXF_MAX_CHANNELS];
    for (int32_t i = 0; i < count; i++)
        begin_plane(&writers[i], flow, target, i);
    if (flow->is_joined) {
        for (int32_t i = 0; i < count; i++)
            store_joined(flow, &writers[i], target);
        return;
    }
    const bool are_together = count > 1 && outlets->is_private && outlets->signal.node->planes > 1;
    const int32_t done = are_together ? store_planes_together(flow, writers, count) : 0;
    for (int32_t y = target->tile.y + done; y < target->tile.y + target->tile.height; y++) {
        for (int32_t i = 0; makes_all_first && i < count; i++)
            pxf_flow_row(flow, writers[i].signal, writers[i].x, y);
        for (int32_t i = 0; i < count; i++)
            if (!(y & outlets[i].shift[1]))
                store_row(flow, &writers[i], target);
    }
}
