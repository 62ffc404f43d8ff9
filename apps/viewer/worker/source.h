/* The worker's input: black, an image, or a video's frame for a given time. */
#ifndef VIEW_SOURCE_H
#define VIEW_SOURCE_H

#include "shared/protocol.h"

typedef struct view_source {
    pxf_error error; /* why there is no image */
    pxf_image image;
    pxf_colours *colours; /* NULL for black */
    double aspect;        /* of its pixels, once they are upright */
    int64_t changes;      /* rises with each new image */
    view_moment moment;
    pxf_image owned;
    pxf_video *video;
    pxf_chain *turn; /* sets a frame upright, into `owned`; NULL if it is so */
    double since;    /* when the frame takes over from the one before */
} view_source;

/* Whether a file is a video, an animation or the like. */
bool view_source_moves(const char *path);

/* Both leave any failure in `error`. */
void view_source_open(view_source *source, const view_subject *subject, pxf_log log);
void view_source_go_to(view_source *source, double time, bool playing);

void view_source_close(view_source *source);

/* Gives an image pixels of this shape, unless it has them. */
pxf_status view_image_reserve(pxf_image *room, const pxf_image *shape, pxf_error *error);

#endif
