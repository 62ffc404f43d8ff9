/* Spares a long window the parts of a row where all that it reads is one value, as most of a mask
 * or of an image's highlights is. A result does not depend on its place, so such parts are alike.
 */
#ifndef PXF_CPU_PRIMITIVES_EVEN_H
#define PXF_CPU_PRIMITIVES_EVEN_H

#include "cpu/rows/rows.h"

/* Rows are looked at in pieces of so many samples, a whole number of any row function's blocks. */
enum { PXF_EVEN_PIECE = 256 };

/* A shorter window takes little more than looking does, and one piece has no other to repeat. */
static inline bool pxf_window_may_skip(int32_t radius, size_t count)
{
    return radius >= 9 && count >= 2 * (size_t)PXF_EVEN_PIECE;
}

/* The rows from `first` to before `end`, in which a piece is known to hold only `word`. */
typedef struct pxf_even_run {
    uint64_t word;
    int32_t first, end;
} pxf_even_run;

typedef struct pxf_window_rows {
    const pxf_rows *rows;
    const void *const *in;
    void *const *out;
    int32_t in_count, out_count;
    pxf_element in_element, out_element;
    size_t count; /* samples in each row of `out` */
    size_t reach; /* a row of `in` has so many more */
    /* Makes some of the samples of every row of `out`. */
    void (*make)(const struct pxf_window_rows *window, size_t first, size_t count);
    /* A window that moves down has a run for each piece, so that it looks at a row only once. Its
     * first row is `y`. Otherwise this is NULL. */
    pxf_even_run *runs;
    int32_t y;
} pxf_window_rows;

void pxf_window_rows_make(const pxf_window_rows *window);

#endif
