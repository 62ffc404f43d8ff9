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

GtkWidget *view_paragraph(const char *text, const char *style)
{
    GtkWidget *label = view_label(text, style);
    g_autoptr(PangoAttrList) plain = pango_attr_list_new();
    /* A hyphen would read as part of a name. */
    pango_attr_list_insert(plain, pango_attr_insert_hyphens_new(FALSE));
    g_object_set(label, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "max-width-chars", 1,
                 "hexpand", TRUE, "attributes", plain, NULL);
    return label;
}

static gboolean resize(void *view)
{
    gtk_widget_queue_resize(view);
    return G_SOURCE_REMOVE;
}

/* A text view learns its height only while it is laid out, too late to ask for it. */
static void on_layout(GtkWidget *view)
{
    g_idle_add_full(G_PRIORITY_HIGH_IDLE, resize, g_object_ref(view), g_object_unref);
}

GtkWidget *view_text_area(GtkWidget **view, int least_height, int most_height, int margin)
{
    *view = g_object_new(GTK_TYPE_TEXT_VIEW, "wrap-mode", GTK_WRAP_WORD_CHAR, "accepts-tab", FALSE,
                         "top-margin", margin, "bottom-margin", margin, NULL);
    GtkWidget *scroller = view_scroller(view_style_as(*view, "code"), most_height);
    /* A scroll bar would make it taller than its one line. */
    g_object_set(scroller, "hexpand", TRUE, "vscrollbar-policy", GTK_POLICY_EXTERNAL,
                 "min-content-height", least_height, NULL);
    g_signal_connect_object(gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(*view)), "notify::upper",
                            G_CALLBACK(on_layout), *view, G_CONNECT_SWAPPED);
    return scroller;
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
