/* A copy of the frame that is showing, as a file should have it. Any thread may write it. */
#ifndef VIEW_FRAME_H
#define VIEW_FRAME_H

#include "model/state.h"

typedef struct view_frame {
    view_picture picture;
    view_look *look; /* NULL if its colours are sRGB's */
    double aspect;   /* of a pixel */
} view_frame;

/* False if there is not enough memory. */
bool view_frame_take(view_frame *frame, const view_session *session);
void view_frame_clear(view_frame *frame);

/* Gives the file square pixels, and sRGB's colours unless it holds floats. `loss` then says what it
 * lacks for that, or is left as it is. */
pxf_status view_frame_write(view_frame *frame, const char *path, const pxf_io_options *options,
                            const char **loss, pxf_error *error);

#endif
