/* What the canvas draws over the picture. Places are in the widget's units. */
#ifndef VIEW_OVERLAYS_H
#define VIEW_OVERLAYS_H

#include <gtk/gtk.h>

/* A few words on a dark ground. `anchor` is the part of its width that lies left of (x, y). */
void view_overlay_tag(GtkWidget *widget, GtkSnapshot *snapshot, const char *text, float x, float y,
                      float anchor);

/* The line between before and after. */
void view_overlay_split(GtkWidget *widget, GtkSnapshot *snapshot, float x);

/* Dims the picture around what is kept, and gives that handles; with `thirds` also guides. */
void view_overlay_crop(GtkSnapshot *snapshot, const graphene_rect_t *picture,
                       const graphene_rect_t *kept, bool thirds);

#endif
