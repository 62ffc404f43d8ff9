/* Draws the visible part of a picture. The cost follows the window's size, not the picture's, and
 * magnified pixels stay square on any version of GTK. */
#ifndef VIEW_PAINT_H
#define VIEW_PAINT_H

#include "model/state.h"

enum { VIEW_QUICK_TAPS = 2, VIEW_FINE_TAPS = 5, VIEW_CHECK_SIDE = 8 };

/* Opaque 0xAARRGGBB pixels, in packed rows. */
typedef struct view_screen {
    uint32_t *pixels;
    int32_t width, height;
    int32_t most_taps; /* samples each way in a screen pixel, when shrinking */
} view_screen;

/* Paints the columns from `from` up to `to`, and leaves alone what the picture does not cover.
 * `look` may be NULL. */
void view_paint(const view_screen *screen, const view_picture *picture, const view_look *look,
                view_place place, int32_t from, int32_t to);

/* The same for the latest that a session has of one side, in its viewport. */
void view_paint_side(const view_screen *screen, const view_session *session, int32_t side,
                     int32_t from, int32_t to);

#endif
