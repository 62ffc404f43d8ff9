/* Shorthands for plain widgets. A `style` is a class of style.css, or NULL. */
#ifndef VIEW_WIDGETS_H
#define VIEW_WIDGETS_H

#include <gtk/gtk.h>

GtkWidget *view_row(int spacing, const char *style);
GtkWidget *view_column(int spacing, const char *style);
GtkWidget *view_label(const char *text, const char *style);

/* A label that takes the room that is left, and is cut short where that is too little. */
GtkWidget *view_filler(const char *text, const char *style);

/* A label that takes the room that is left, and goes on in further lines. */
GtkWidget *view_paragraph(const char *text, const char *style);

/* Returns a scroller that grows with the text of `*view`. */
GtkWidget *view_text_area(GtkWidget **view, int least_height, int most_height, int margin);

GtkWidget *view_icon_button(const char *icon, const char *tooltip);

/* Scrolls up and down. With a `most_height` it grows to that first. */
GtkWidget *view_scroller(GtkWidget *child, int most_height);

/* Each returns `child`. */
GtkWidget *view_pack(GtkWidget *box, GtkWidget *child);
GtkWidget *view_style_as(GtkWidget *child, const char *style);

void view_style_if(GtkWidget *widget, const char *style, gboolean on);

/* Takes any bytes, as file names and compilers' messages need not be UTF-8. */
void view_label_set(GtkWidget *label, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
