/* Zoom and pan: which part of the picture is on the screen. */
#ifndef VIEW_VIEWPORT_H
#define VIEW_VIEWPORT_H

#include <pixfuse/pixfuse.h>

/* The exact picture, of which a draft may be shown. */
typedef struct view_extent {
    int32_t width, height; /* 0: there is none */
    double aspect;         /* a pixel's width over its height */
} view_extent;

typedef struct view_viewport {
    int32_t width, height, margin; /* in screen pixels */
    view_extent picture;
    double zoom; /* screen rows to one of the picture's; 0: whatever fits */
    double x, y; /* the point in the middle, as parts of the picture's sides */
} view_viewport;

/* Where a picture lies on the screen. */
typedef struct view_place {
    double across, down; /* screen pixels to one of its own */
    double left, top;    /* of its corner */
} view_place;

view_place view_viewport_place(const view_viewport *port);

/* The point of the picture that is at the screen's (x, y). */
pxf_point view_viewport_point(const view_viewport *port, double x, double y);

/* What is at the screen's (x, y) stays there. */
void view_viewport_zoom(view_viewport *port, double zoom, double x, double y);
void view_viewport_pan(view_viewport *port, double across, double down);

/* The factor that takes `zoom` to the next round one. */
double view_viewport_step(double zoom, bool in);

#endif
