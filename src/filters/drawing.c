#include "filters/drawing.h"

pxf_status pxf_drawing_begin(pxf_drawing *drawing, const pxf_lowering *lowering, size_t most,
                             pxf_error *error)
{
    *drawing = (pxf_drawing){
        .lowering = lowering,
        .marks = pxf_arena_alloc(pxf_graph_arena(lowering->graph), most + 1, sizeof(pxf_mark))};
    return drawing->marks ? PXF_OK : pxf_fail_memory(error, "a drawing");
}

void pxf_drawing_make_room(const pxf_lowering *lowering, const double rgba[4])
{
    pxf_picture_make_room(lowering->graph, lowering->picture,
                          (double[]){rgba[0], rgba[1], rgba[2], 1});
}

/* The mark touches at most the pixels from `first` to `last`, along each axis. */
static void add(pxf_drawing *drawing, pxf_mark mark, const double first[2], const double last[2])
{
    const pxf_picture *picture = drawing->lowering->picture;
    const double left = fmax(ceil(first[0]), 0), right = fmin(floor(last[0]) + 1, picture->width);
    const double top = fmax(ceil(first[1]), 0), bottom = fmin(floor(last[1]) + 1, picture->height);
    if (left >= right || top >= bottom || drawing->rgba[3] == 0 || drawing->lowering->idle)
        return;
    mark.bounds =
        (pxf_rect){(int32_t)left, (int32_t)top, (int32_t)(right - left), (int32_t)(bottom - top)};
    for (int32_t c = 0; c < 3; c++)
        mark.colour[c] = (float)drawing->rgba[c];
    mark.opacity = (float)drawing->rgba[3];
    drawing->marks[drawing->count++] = mark;
}

void pxf_drawing_add_box(pxf_drawing *drawing, const double corners[4], double thickness)
{
    pxf_mark mark = {.kind = PXF_MARK_BOX, .box.thickness = (float)thickness};
    double first[2], last[2];
    for (int32_t axis = 0; axis < 2; axis++) {
        mark.box.low[axis] = (float)fmin(corners[axis], corners[2 + axis]);
        mark.box.high[axis] = (float)fmax(corners[axis], corners[2 + axis]);
        first[axis] = floorf(mark.box.low[axis]);
        last[axis] = ceilf(mark.box.high[axis]) - 1;
    }
    add(drawing, mark, first, last);
}

/* A line is cut to what can reach the picture, so that floats place it well however far it runs. */
void pxf_drawing_add_line(pxf_drawing *drawing, const double ends[4], double thickness)
{
    const pxf_picture *picture = drawing->lowering->picture;
    const double size[] = {picture->width, picture->height}, reach = thickness / 2 + 0.5;
    const double length = hypot(ends[2] - ends[0], ends[3] - ends[1]);
    double way[] = {1, 0}, from = 0, to = length, first[2], last[2];
    for (int32_t axis = 0; axis < 2 && length > 0; axis++) {
        way[axis] = (ends[2 + axis] - ends[axis]) / length;
        if (way[axis] == 0)
            continue;
        const double one = (-reach - ends[axis]) / way[axis];
        const double other = (size[axis] + reach - ends[axis]) / way[axis];
        from = fmax(from, fmin(one, other));
        to = fmin(to, fmax(one, other));
    }
    if (from > to)
        return;
    pxf_mark mark = {.kind = PXF_MARK_LINE,
                     .line = {.length = (float)(to - from), .radius = (float)(thickness / 2)}};
    for (int32_t axis = 0; axis < 2; axis++) {
        const double start = ends[axis] + from * way[axis], end = ends[axis] + to * way[axis];
        mark.line.start[axis] = (float)start;
        mark.line.direction[axis] = (float)way[axis];
        first[axis] = fmin(start, end) - reach;
        last[axis] = fmax(start, end) + reach;
    }
    add(drawing, mark, first, last);
}

void pxf_drawing_add_ring(pxf_drawing *drawing, const double centre[2], double outer, double inner)
{
    const double x = centre[0], y = centre[1], reach = outer + 0.5;
    add(drawing,
        (pxf_mark){.kind = PXF_MARK_RING,
                   .ring = {{(float)x, (float)y}, (float)outer, (float)fmax(inner, 0)}},
        (double[]){x - reach, y - reach}, (double[]){x + reach, y + reach});
}

void pxf_drawing_add_bitmap(pxf_drawing *drawing, pxf_rect rect, size_t offset)
{
    add(drawing,
        (pxf_mark){.kind = PXF_MARK_BITMAP,
                   .bitmap = {{rect.x, rect.y}, {rect.width, rect.height}, (uint32_t)offset}},
        (double[]){rect.x, rect.y}, (double[]){rect.x + rect.width - 1, rect.y + rect.height - 1});
}

void pxf_drawing_end(const pxf_drawing *drawing, pxf_paint paint)
{
    pxf_picture *picture = drawing->lowering->picture;
    paint.alpha = picture->alpha;
    paint.marks = drawing->marks;
    paint.count = drawing->count;
    pxf_graph_apply(drawing->lowering->graph,
                    &(pxf_primitive){.kind = PXF_STAGE_PAINT, .paint = paint}, picture,
                    pxf_picture_channels(picture), picture->width, picture->height);
}
