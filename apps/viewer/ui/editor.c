/* The chain's text. What is typed stays as it was typed until something else changes the chain. */
#include "shared/text.h"
#include "ui/ui.h"
#include "ui/widgets.h"

enum {
    TYPING_PAUSE_MILLISECONDS = 400,
    LEAST_HEIGHT = 38,
    MOST_HEIGHT = 120,
    MARGIN = 11,
    NAME_CHARS = 28
};

typedef struct editor {
    view_ui *ui;
    GtkWidget *view, *name, *save;
    GtkTextBuffer *buffer;
    guint timer; /* runs while typing has yet to be applied */
    bool refreshing;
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

static void refresh_name(void *data)
{
    const editor *self = data;
    const view_session *session = self->ui->session;
    const char *file = session->document.file;
    g_autofree char *name = file ? g_filename_display_basename(file) : g_strdup("Chain");
    const bool unsaved = view_history_is_unsaved(session);
    view_label_set(self->name, "%s", name);
    g_autofree char *path = file ? g_filename_display_name(file) : NULL;
    gtk_widget_set_tooltip_text(self->name, path);
    view_style_if(self->save, "chosen", unsaved);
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
    GtkWidget *area = view_text_area(&self->view, LEAST_HEIGHT, MOST_HEIGHT, MARGIN);
    self->buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(self->view));
    g_signal_connect_swapped(self->buffer, "changed", G_CALLBACK(on_change), self);
    GtkEventController *keys = gtk_event_controller_key_new();
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
    gtk_widget_add_controller(self->view, keys);
    GtkEventController *focus = gtk_event_controller_focus_new();
    g_signal_connect_swapped(focus, "leave", G_CALLBACK(apply), self);
    gtk_widget_add_controller(self->view, focus);

    GtkWidget *row = view_row(12, "editor");
    self->name = view_pack(row, view_label("", "legend"));
    g_object_set(self->name, "max-width-chars", NAME_CHARS, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                 NULL);
    view_pack(row, area);
    self->save = view_pack(row, view_actions_button("save-chain", NULL, "Save chain"));
    view_ui_listen(ui, VIEW_NEWS_STEPS, refresh_name, self);
    view_ui_offer(ui, "edit", edit, self);
    view_ui_listen(ui, VIEW_NEWS_STEPS, refresh, self);
    return row;
}
