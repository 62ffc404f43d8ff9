/* What the filters that draw share: collecting marks, and laying them over the picture. */
#ifndef PXF_FILTERS_DRAWING_H
#define PXF_FILTERS_DRAWING_H

#include "filters/maths.h"

/* A thickness that leaves no box a hollow. */
#define PXF_BOX_FILLED 1e10

typedef struct pxf_drawing {
    const pxf_lowering *lowering;
    pxf_mark *marks;
    int32_t count;
    const double *rgba; /* of the marks that are added next */
} pxf_drawing;

/* With room for so many marks, in the graph's arena. */
pxf_status pxf_drawing_begin(pxf_drawing *drawing, const pxf_lowering *lowering, size_t most,
                             pxf_error *error);

/* Gives the picture the colours that a paint needs. Its alpha only mixes it in. */
void pxf_drawing_make_room(const pxf_lowering *lowering, const double rgba[4]);

/* Each leaves out what lies off the picture. Coordinates are those of pxf_mark. A box's are two
 * opposite corners, and a ring's its centre. */
void pxf_drawing_add_box(pxf_drawing *drawing, const double corners[4], double thickness);
void pxf_drawing_add_line(pxf_drawing *drawing, const double ends[4], double thickness);
void pxf_drawing_add_ring(pxf_drawing *drawing, const double centre[2], double outer, double inner);

/* `rect` lies within the picture. */
void pxf_drawing_add_bitmap(pxf_drawing *drawing, pxf_rect rect, size_t offset);

/* `paint` has the kinds and any bitmaps. */
void pxf_drawing_end(const pxf_drawing *drawing, pxf_paint paint);

#endif
