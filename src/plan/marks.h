/* What a drawing is made of: marks, each of which covers a share of each pixel.
 *
 * Marks are laid over the picture in their order, by that share times their opacity. A pixel that
 * any of them touches is first held within 0..1, so the final rounding may come before a drawing.
 */
#ifndef PXF_PLAN_MARKS_H
#define PXF_PLAN_MARKS_H

#include "base/arena.h"
#include "base/image.h"

#include <math.h>

typedef enum pxf_mark_kind {
    PXF_MARK_BOX,
    PXF_MARK_LINE,
    PXF_MARK_RING,
    PXF_MARK_BITMAP,
    PXF_MARK_KINDS,
} pxf_mark_kind;

/* A GPU reads the words before `bounds` as they are. */
typedef struct pxf_mark {
    uint32_t kind;
    union {
        /* The area between these sides and those that lie `thickness` further in. Pixel i reaches
         * from i to i + 1. */
        struct {
            float low[2], high[2], thickness;
        } box;
        /* For these two, pixel i is at i, and what lies within a radius r of their middle covers a
         * pixel at the distance d by min(r + 0.5 - d, 2r), within 0..1. A line has round ends, and
         * its direction has length 1. A ring is one disc less another. */
        struct {
            float start[2], direction[2], length, radius;
        } line;
        struct {
            float centre[2], outer, inner;
        } ring;
        /* Shares in 255ths, by rows, from this byte of the drawing's `bitmaps` on. */
        struct {
            int32_t corner[2], size[2];
            uint32_t offset;
        } bitmap;
        float words[7];
    };
    float colour[3], opacity; /* a gray picture takes the first */
    pxf_rect bounds;          /* of what it touches; within the picture, and never empty */
} pxf_mark;

/* Only `kinds` and `alpha` are structural. */
typedef struct pxf_paint {
    uint32_t kinds; /* a bit for each that may be among the marks */
    bool alpha;     /* the last channel is alpha */
    int32_t count;
    const pxf_mark *marks;
    const uint8_t *bitmaps;
    size_t bitmap_bytes;
} pxf_paint;

static inline float pxf_mark_unit(float share)
{
    return share > 0 ? PXF_MIN(share, 1) : 0;
}

/* The share of pixel `at` that lies between two sides. */
static inline float pxf_mark_overlap(float low, float high, float at)
{
    return pxf_mark_unit(PXF_MIN(high - at, 1) - PXF_MAX(low - at, 0));
}

/* Columns from `first` up to, not including, `end`. */
typedef struct pxf_columns {
    int32_t first, end;
} pxf_columns;

/* The whole numbers from `low` to `high`, among the columns of a mark's bounds. */
static inline pxf_columns pxf_mark_columns(const pxf_mark *mark, double low, double high)
{
    const int32_t left = mark->bounds.x, right = left + mark->bounds.width;
    if (!(low <= high) || low >= right || high < left)
        return (pxf_columns){left, left};
    const int32_t below = (int32_t)PXF_MAX(low, left);
    return (pxf_columns){below + (below < low), (int32_t)PXF_MIN(high, right - 1) + 1};
}

/* Where a row, `down` from a ring's centre, lies within a radius of that. */
static inline pxf_columns pxf_mark_chord(const pxf_mark *mark, double radius, double down)
{
    const double half = radius > fabs(down) ? sqrt(radius * radius - down * down) : -1;
    return pxf_mark_columns(mark, mark->ring.centre[0] - half, mark->ring.centre[0] + half);
}

/* The marks that may touch each cell of a grid over the picture, in their order. Those of cell i,
 * counting by rows, are entries[starts[i]] up to entries[starts[i + 1]]. */
typedef struct pxf_cells {
    int32_t shift[2]; /* log2 of a cell's sides */
    int32_t count[2];
    const uint32_t *starts, *entries;
} pxf_cells;

/* A cell's marks also serve so many columns beyond it, so that a strip needs only its first's. */
enum { PXF_CELL_OVERLAP = 3, PXF_WIDEST_CELL = 30 };

/* Takes `shift` as the least, and raises it if there would be too many entries. False without
 * memory. */
bool pxf_marks_bin(const pxf_paint *paint, int32_t width, int32_t height, pxf_arena *arena,
                   pxf_cells *cells);

#endif
