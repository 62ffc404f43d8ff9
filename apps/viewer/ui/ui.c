#include "ui/ui.h"

typedef struct listener {
    view_news news;
    void (*refresh)(void *part);
    void *part;
} listener;

void *view_ui_allocate(view_ui *ui, size_t bytes)
{
    void *part = g_malloc0(bytes);
    g_ptr_array_add(ui->parts, part);
    return part;
}

void view_ui_listen(view_ui *ui, view_news news, void (*refresh)(void *part), void *part)
{
    listener added = {news, refresh, part};
    g_array_append_val(ui->listeners, added);
}

static void tell(void *data, view_news news)
{
    const view_ui *ui = data;
    for (guint i = 0; i < ui->listeners->len; i++) {
        const listener *each = &g_array_index(ui->listeners, listener, i);
        if (each->news & news)
            each->refresh(each->part);
    }
}

void view_ui_offer(view_ui *ui, const char *name, void (*act)(void *part), void *part)
{
    g_autoptr(GSimpleAction) offered = g_simple_action_new(name, NULL);
    g_signal_connect_swapped(offered, "activate", G_CALLBACK(act), part);
    g_action_map_add_action(G_ACTION_MAP(ui->actions), G_ACTION(offered));
}

void view_ui_commit(view_ui *ui)
{
    GtkWidget *focus = gtk_window_get_focus(ui->window);
    view_session_end_drag(ui->session);
    if (focus && (GTK_IS_TEXT(focus) || GTK_IS_TEXT_VIEW(focus))) {
        gtk_widget_grab_focus(ui->canvas);
        gtk_widget_grab_focus(focus);
    }
}

void view_ui_init(view_ui *ui, view_session *session)
{
    *ui = (view_ui){.session = session,
                    .window = GTK_WINDOW(gtk_window_new()),
                    .actions = g_simple_action_group_new(),
                    .listeners = g_array_new(FALSE, FALSE, sizeof(listener)),
                    .parts = g_ptr_array_new_with_free_func(g_free)};
    session->tell = tell;
    session->user = ui;
}

void view_ui_clear(view_ui *ui)
{
    g_array_set_size(ui->listeners, 0);
    gtk_window_destroy(ui->window);
    g_object_unref(ui->actions);
    g_array_unref(ui->listeners);
    g_ptr_array_unref(ui->parts);
}
