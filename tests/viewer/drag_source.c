/* Plays a file manager: a magenta window from which the named file can be dragged. */
#include <gtk/gtk.h>

int main(G_GNUC_UNUSED int argc, char **argv)
{
    gtk_init();
    GtkCssProvider *style = gtk_css_provider_new();
    gtk_css_provider_load_from_data(style, "window { background: #ff00ff; }", -1);
    gtk_style_context_add_provider_for_display(gdk_display_get_default(), GTK_STYLE_PROVIDER(style),
                                               GTK_STYLE_PROVIDER_PRIORITY_USER);
    GtkWidget *window = g_object_new(GTK_TYPE_WINDOW, "decorated", FALSE, "default-width", 120,
                                     "default-height", 120, NULL);
    GtkDragSource *source = gtk_drag_source_new();
    gtk_drag_source_set_content(
        source, gdk_content_provider_new_typed(G_TYPE_FILE, g_file_new_for_path(argv[1])));
    gtk_widget_add_controller(window, GTK_EVENT_CONTROLLER(source));
    gtk_window_present(GTK_WINDOW(window));
    for (;;)
        g_main_context_iteration(NULL, TRUE);
}
