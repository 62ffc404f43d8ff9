/* The chain's text. What is typed stays as it was typed until something else changes the chain. */
#include "shared/text.h"
#include "ui/ui.h"
#include "ui/widgets.h"

enum { TYPING_PAUSE_MILLISECONDS = 400, LEAST_HEIGHT = 38, MOST_HEIGHT = 120 };

typedef struct editor {
    view_ui *ui;
    GtkWidget *view;
    GtkTextBuffer *buffer;
    guint timer; /* runs while typing has yet to be applied */
    bool refreshing;
    double height;
} editor;

static char *typed_text(const editor *self)
{
    char *text;
    g_object_get(self->buffer, "text", &text, NULL);
    return text;
}

static void apply(editor *self)
{
    if (!self->timer)
        return;
    g_clear_handle_id(&self->timer, g_source_remove);
    g_autofree char *text = typed_text(self);
    view_session_retype(self->ui->session, text);
}

static gboolean on_pause(void *self)
{
    apply(self);
    return G_SOURCE_REMOVE;
}

static void on_change(editor *self)
{
    if (self->refreshing)
        return;
    g_clear_handle_id(&self->timer, g_source_remove);
    self->timer = g_timeout_add(TYPING_PAUSE_MILLISECONDS, on_pause, self);
}

static gboolean on_key(editor *self, guint key, G_GNUC_UNUSED guint code, GdkModifierType held)
{
    if ((key != GDK_KEY_Return && key != GDK_KEY_KP_Enter) || held & GDK_SHIFT_MASK)
        return FALSE;
    apply(self);
    gtk_widget_grab_focus(self->ui->canvas);
    return TRUE;
}

static void refresh(void *data)
{
    editor *self = data;
    const view_session *session = self->ui->session;
    if (self->timer || session->typed)
        return;
    g_autofree char *chain = view_steps_text(&session->steps);
    g_autofree char *text = view_text_shorten(chain, session->steps.directory);
    g_autofree char *shown = typed_text(self);
    if (g_str_equal(text, shown))
        return;
    self->refreshing = true;
    gtk_text_buffer_set_text(self->buffer, text, -1);
    self->refreshing = false;
}

static gboolean resize(void *view)
{
    gtk_widget_queue_resize(view);
    return G_SOURCE_REMOVE;
}

/* A text view learns its height only while it is laid out, too late to ask for it. */
static void on_layout(editor *self, GtkAdjustment *scroll)
{
    if (self->height == gtk_adjustment_get_upper(scroll))
        return;
    self->height = gtk_adjustment_get_upper(scroll);
    g_idle_add_full(G_PRIORITY_HIGH_IDLE, resize, g_object_ref(self->view), g_object_unref);
}

static void edit(void *data)
{
    const editor *self = data;
    gtk_widget_grab_focus(self->view);
    g_signal_emit_by_name(self->view, "select-all", TRUE);
}

GtkWidget *view_editor_create(view_ui *ui)
{
    editor *self = VIEW_UI_PART(ui, editor);
    self->ui = ui;
    self->view = g_object_new(GTK_TYPE_TEXT_VIEW, "wrap-mode", GTK_WRAP_WORD_CHAR, "accepts-tab",
                              FALSE, "top-margin", 11, "bottom-margin", 11, NULL);
    self->buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(self->view));
    g_signal_connect_swapped(self->buffer, "changed", G_CALLBACK(on_change), self);
    GtkEventController *keys = gtk_event_controller_key_new();
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
    gtk_widget_add_controller(self->view, keys);
    GtkEventController *focus = gtk_event_controller_focus_new();
    g_signal_connect_swapped(focus, "leave", G_CALLBACK(apply), self);
    gtk_widget_add_controller(self->view, focus);

    GtkWidget *row = view_row(12, "editor");
    view_pack(row, view_label("CHAIN", "legend"));
    GtkWidget *scroller =
        view_pack(row, view_scroller(view_style_as(self->view, "code"), MOST_HEIGHT));
    /* A scroll bar would make it taller than its one line. */
    g_object_set(scroller, "hexpand", TRUE, "vscrollbar-policy", GTK_POLICY_EXTERNAL,
                 "min-content-height", LEAST_HEIGHT, NULL);
    g_signal_connect_swapped(gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view)), "changed",
                             G_CALLBACK(on_layout), self);
    view_ui_offer(ui, "edit", edit, self);
    view_ui_listen(ui, VIEW_NEWS_STEPS, refresh, self);
    return row;
}
