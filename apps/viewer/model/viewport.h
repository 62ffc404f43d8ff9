/* Zoom and pan: which part of the result is on the screen. */
#ifndef VIEW_VIEWPORT_H
#define VIEW_VIEWPORT_H

#include "model/paint.h"

typedef struct view_viewport {
    int32_t width, height, margin; /* in screen pixels */
    view_shape shape;              /* the result's */
    double zoom;                   /* 0: whatever fits */
    double x, y;                   /* the point in the middle, as parts of the result's sides */
} view_viewport;

/* A picture of another size than the result's is fitted into the result's place. */
view_place view_viewport_place(const view_viewport *port, view_shape shape);

/* What is at the screen's (x, y) stays there. */
void view_viewport_zoom(view_viewport *port, double zoom, double x, double y);
void view_viewport_pan(view_viewport *port, double across, double down);

/* The factor that takes `zoom` to the next round one. */
double view_viewport_step(double zoom, bool in);

/* The place and the samples of what is at the screen's (x, y), or "". For g_free. */
char *view_viewport_describe(const view_viewport *port, const view_picture *picture, double x,
                             double y);

#endif
