/* The widget that shows the picture. It emits "moved" when the zoom or the pointer has. */
#ifndef VIEW_CANVAS_H
#define VIEW_CANVAS_H

#include "ui/ui.h"

GtkWidget *view_canvas_create(view_ui *ui);

/* Screen pixels to one of the picture's. */
double view_canvas_zoom(GtkWidget *canvas);

/* The place and the value under the pointer, or "". For g_free. */
char *view_canvas_describe_pixel(GtkWidget *canvas);

#endif
