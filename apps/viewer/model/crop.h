/* A crop's rectangle, as its handles change it. Boxes are in the crop's input. */
#ifndef VIEW_CROP_H
#define VIEW_CROP_H

#include "model/state.h"

/* The edges that a handle moves. With all four the whole rectangle moves. */
enum {
    VIEW_GRIP_LEFT = 1,
    VIEW_GRIP_TOP = 2,
    VIEW_GRIP_RIGHT = 4,
    VIEW_GRIP_BOTTOM = 8,
    VIEW_GRIP_ALL = 15,
};

/* False unless the input of a crop is shown. A rectangle that reaches outside is cut to that. */
bool view_crop_box(const view_session *session, pxf_box *box);

/* What lies within `reach` screen pixels of the screen's (x, y); 0 outside. */
int32_t view_crop_grip(const view_viewport *port, pxf_box box, double x, double y, double reach);

/* Where a drag by so many of the picture's pixels takes it. */
pxf_box view_crop_drag(pxf_box box, int32_t grip, pxf_point by, view_extent picture,
                       bool keeps_shape);

void view_crop_set(view_session *session, pxf_box box);

#endif
