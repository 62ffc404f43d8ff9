/* Sorts marks into the cells that they touch, so that a pixel meets only those near it. */
#include "plan/marks.h"

enum { MOST_ENTRIES = 1 << 22 }; /* beyond one for each mark */

/* Of some rows: the columns that a mark may touch, and those among them that it does not. */
typedef struct reach {
    pxf_columns touched, hollow;
} reach;

static pxf_columns line_reach(const pxf_mark *mark, int32_t top, int32_t last)
{
    const double across = mark->line.direction[0], down = mark->line.direction[1];
    if (fabs(down) < 1e-9)
        return pxf_mark_columns(mark, -INFINITY, INFINITY);
    const double upper = (top - (double)mark->line.start[1]) * across / down;
    const double lower = (last - (double)mark->line.start[1]) * across / down;
    const double half = (mark->line.radius + 0.5) / fabs(down);
    return pxf_mark_columns(mark, mark->line.start[0] + fmin(upper, lower) - half,
                            mark->line.start[0] + fmax(upper, lower) + half);
}

static reach reach_of(const pxf_mark *mark, int32_t top, int32_t last)
{
    reach found = {.touched = pxf_mark_columns(mark, -INFINITY, INFINITY)};
    if (mark->kind == PXF_MARK_LINE) {
        found.touched = line_reach(mark, top, last);
    } else if (mark->kind == PXF_MARK_RING) {
        const double above = mark->ring.centre[1] - top, below = last - mark->ring.centre[1];
        found.touched = pxf_mark_chord(mark, mark->ring.outer + 0.5, fmin(fmin(above, below), 0));
        found.hollow = pxf_mark_chord(mark, mark->ring.inner - 0.5, fmax(above, below));
    } else if (mark->kind == PXF_MARK_BOX) {
        const float *low = mark->box.low, *high = mark->box.high, inset = mark->box.thickness;
        if (top >= low[1] + inset && (float)last + 1 <= high[1] - inset)
            found.hollow = pxf_mark_columns(mark, low[0] + inset, high[0] - inset - 1);
    }
    return found;
}

/* Moves on the place of each cell that the mark touches, and with `entries` first lists it there.
 * Returns the number of those cells. */
static size_t visit(const pxf_cells *cells, const pxf_mark *mark, uint32_t index, uint32_t *places,
                    uint32_t *entries)
{
    const int32_t *shift = cells->shift, last = mark->bounds.y + mark->bounds.height - 1;
    size_t count = 0;
    for (int32_t row = mark->bounds.y >> shift[1]; row <= last >> shift[1]; row++) {
        const int32_t top = row << shift[1];
        const reach found = cells->count[0] == 1
                                ? (reach){.touched = {0, 1}}
                                : reach_of(mark, PXF_MAX(top, mark->bounds.y),
                                           PXF_MIN(top + ((1 << shift[1]) - 1), last));
        if (found.touched.first >= found.touched.end)
            continue;
        for (int32_t column = PXF_MAX(found.touched.first - PXF_CELL_OVERLAP, 0) >> shift[0];
             column <= (found.touched.end - 1) >> shift[0]; column++) {
            const int64_t left = (int64_t)column << shift[0];
            if (left >= found.hollow.first &&
                left + (1 << shift[0]) + PXF_CELL_OVERLAP <= found.hollow.end)
                continue;
            const uint32_t place = places[row * cells->count[0] + column]++;
            if (entries)
                entries[place] = index;
            count++;
        }
    }
    return count;
}

bool pxf_marks_bin(const pxf_paint *paint, int32_t width, int32_t height, pxf_arena *arena,
                   pxf_cells *cells)
{
    cells->count[0] = ((width - 1) >> cells->shift[0]) + 1;
    cells->count[1] = ((height - 1) >> cells->shift[1]) + 1;
    const size_t count = (size_t)cells->count[0] * cells->count[1];
    const size_t most = MOST_ENTRIES + (size_t)paint->count;
    /* Counting two places on, and then filling one place on, leaves each cell's start in its own.
     */
    uint32_t *starts = pxf_arena_alloc(arena, count + 2, sizeof *starts);
    size_t total = 0;
    for (int32_t i = 0; starts && i < paint->count && total <= most; i++)
        total += visit(cells, &paint->marks[i], (uint32_t)i, starts + 2, NULL);
    if (total > most) {
        for (int32_t axis = 0; axis < 2; axis++)
            cells->shift[axis] = PXF_MIN(cells->shift[axis] + 1, PXF_WIDEST_CELL);
        return pxf_marks_bin(paint, width, height, arena, cells);
    }
    uint32_t *entries = pxf_arena_alloc(arena, total + 1, sizeof *entries);
    if (!starts || !entries)
        return false;
    for (size_t i = 2; i < count + 2; i++)
        starts[i] += starts[i - 1];
    for (int32_t i = 0; i < paint->count; i++)
        visit(cells, &paint->marks[i], (uint32_t)i, starts + 1, entries);
    cells->starts = starts;
    cells->entries = entries;
    return true;
}
