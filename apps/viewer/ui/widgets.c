#include "ui/widgets.h"

GtkWidget *view_style_as(GtkWidget *child, const char *style)
{
    if (style)
        gtk_widget_add_css_class(child, style);
    return child;
}

void view_style_if(GtkWidget *widget, const char *style, gboolean on)
{
    (on ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(widget, style);
}

GtkWidget *view_row(int spacing, const char *style)
{
    return view_style_as(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, spacing), style);
}

GtkWidget *view_column(int spacing, const char *style)
{
    return view_style_as(gtk_box_new(GTK_ORIENTATION_VERTICAL, spacing), style);
}

GtkWidget *view_label(const char *text, const char *style)
{
    GtkWidget *label = gtk_label_new(NULL);
    gtk_label_set_xalign(GTK_LABEL(label), 0);
    view_label_set(label, "%s", text);
    return view_style_as(label, style);
}

GtkWidget *view_filler(const char *text, const char *style)
{
    GtkWidget *label = view_label(text, style);
    gtk_label_set_ellipsize(GTK_LABEL(label), PANGO_ELLIPSIZE_END);
    gtk_label_set_max_width_chars(GTK_LABEL(label), 1);
    gtk_widget_set_hexpand(label, TRUE);
    return label;
}

GtkWidget *view_icon_button(const char *icon, const char *tooltip)
{
    GtkWidget *button = icon ? gtk_button_new_from_icon_name(icon) : gtk_button_new();
    gtk_widget_set_tooltip_text(button, tooltip);
    gtk_widget_set_focus_on_click(button, FALSE);
    gtk_widget_set_valign(button, GTK_ALIGN_CENTER);
    gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_LABEL, tooltip,
                                   -1);
    return view_style_as(button, "flat");
}

GtkWidget *view_scroller(GtkWidget *child, int most_height)
{
    return g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", child, "hscrollbar-policy",
                        GTK_POLICY_NEVER, "propagate-natural-height", most_height > 0,
                        "max-content-height", most_height > 0 ? most_height : -1, NULL);
}

GtkWidget *view_pack(GtkWidget *box, GtkWidget *child)
{
    gtk_box_append(GTK_BOX(box), child);
    return child;
}

void view_label_set(GtkWidget *label, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *bytes = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    if (!g_str_equal(text, gtk_label_get_text(GTK_LABEL(label))))
        gtk_label_set_text(GTK_LABEL(label), text);
}
