/* Opens files, saves the chain, and asks before unsaved steps are lost. */
#include "model/document.h"
#include "model/export.h"
#include "model/kinds.h"
#include "shared/text.h"
#include "ui/ui.h"
#include "ui/widgets.h"

#include <glib-unix.h>

enum { POLL_MILLISECONDS = 10 };

static const int endings[] = {SIGINT, SIGTERM, SIGHUP};

typedef struct ending {
    view_ui *ui;
    int signal;
} ending;

typedef struct documents {
    view_ui *ui;
    /* What waits for the chain to be saved or discarded: to close, or to open this chain file. */
    bool closing;
    const char *opening;
    const char *target; /* of the save that waits for the engine */
    guint timer;
    bool asking;
} documents;

static void plan(documents *self, bool closing, const char *opening)
{
    self->closing = closing;
    view_text_set(&self->opening, opening);
}

static void go_on(documents *self)
{
    if (self->opening)
        view_session_open_chain(self->ui->session, self->opening);
    if (self->closing) {
        self->ui->closed = true;
        gtk_widget_set_visible(GTK_WIDGET(self->ui->window), FALSE);
    }
    plan(self, false, NULL);
}

/* --- Saving --- */

static gboolean save_once_ready(void *data)
{
    documents *self = data;
    if (!view_document_is_ready(self->ui->session))
        return G_SOURCE_CONTINUE;
    self->timer = 0;
    if (view_document_save(self->ui->session, self->target))
        go_on(self);
    view_text_set(&self->target, NULL);
    return G_SOURCE_REMOVE;
}

static void save_to(void *data, const char *path)
{
    documents *self = data;
    view_text_set(&self->target, path);
    if (!self->timer)
        self->timer = g_timeout_add(POLL_MILLISECONDS, save_once_ready, self);
}

static void save(documents *self, bool elsewhere)
{
    const char *file = self->ui->session->document.file;
    view_ui_commit(self->ui);
    if (file && !elsewhere)
        save_to(self, file);
    else
        view_files_ask_where(self->ui, "Save the chain", file ? file : "chain.txt", save_to, self);
}

static void save_chain(void *self)
{
    plan(self, false, NULL);
    save(self, false);
}

static void save_chain_as(void *self)
{
    plan(self, false, NULL);
    save(self, true);
}

/* --- The question --- */

static void on_answer(documents *self, int response, GtkWindow *dialog)
{
    self->asking = false;
    gtk_window_destroy(dialog);
    if (response == GTK_RESPONSE_YES)
        save(self, false);
    else if (response == GTK_RESPONSE_NO)
        go_on(self);
    else
        plan(self, false, NULL);
}

static void leave_chain(documents *self, bool closing, const char *opening)
{
    const view_session *session = self->ui->session;
    if (self->asking)
        return;
    view_ui_commit(self->ui);
    plan(self, closing, opening);
    if (self->timer)
        return;
    if (!view_history_is_unsaved(session)) {
        go_on(self);
        return;
    }
    const char *file = session->document.file;
    g_autofree char *name = file ? g_filename_display_basename(file) : g_strdup("The chain");
    g_autofree char *detail =
        g_strdup_printf("%s has changes that are not saved. Save them before %s?", name,
                        closing ? "closing" : "opening another chain");
    GtkDialog *dialog = GTK_DIALOG(view_dialog_create(self->ui, "Unsaved changes", detail));
    gtk_dialog_add_buttons(dialog, "_Discard", GTK_RESPONSE_NO, "_Cancel", GTK_RESPONSE_CANCEL,
                           NULL);
    GtkWidget *yes = gtk_dialog_add_button(dialog, file ? "_Save" : "_Save…", GTK_RESPONSE_YES);
    gtk_dialog_set_default_response(dialog, GTK_RESPONSE_YES);
    gtk_widget_grab_focus(view_style_as(yes, "primary"));
    g_signal_connect_swapped(dialog, "response", G_CALLBACK(on_answer), self);
    self->asking = true;
    gtk_window_present(GTK_WINDOW(dialog));
}

static gboolean on_close(documents *self)
{
    leave_chain(self, true, NULL);
    return TRUE;
}

/* --- Signals --- */

/* They leave no time for a question. */
static gboolean on_signal(void *data)
{
    const ending *self = data;
    view_ui_commit(self->ui);
    if (!self->ui->closed && view_history_is_unsaved(self->ui->session)) {
        g_autofree char *command = view_export_command(self->ui->session);
        g_printerr("pixfuse: the chain is not saved. Its command was:\n  %s\n", command);
    }
    signal(self->signal, SIG_DFL);
    raise(self->signal);
    return G_SOURCE_REMOVE;
}

/* One that is ignored, as under nohup, stays so. */
static void catch_signals(view_ui *ui)
{
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        struct sigaction now;
        if (sigaction(endings[i], NULL, &now) != 0 || now.sa_handler == SIG_IGN)
            continue;
        ending *each = VIEW_UI_PART(ui, ending);
        *each = (ending){ui, endings[i]};
        g_unix_signal_add_full(G_PRIORITY_HIGH, endings[i], on_signal, each, NULL);
    }
}

/* --- Opening --- */

static void open_chain(void *self, const char *path)
{
    leave_chain(self, false, path);
}

static void open_path(void *data, const char *path)
{
    documents *self = data;
    if (view_file_is_chain(path))
        open_chain(self, path);
    else
        view_session_open(self->ui->session, path);
}

static void ask_to_open(void *data)
{
    documents *self = data;
    view_files_ask(self->ui, "Open an image, video, shader, kernel or chain", open_path, self,
                   NULL);
}

static void ask_for_chain(void *data)
{
    documents *self = data;
    view_files_ask(self->ui, "Open a chain", open_chain, self, NULL);
}

static gboolean on_drop(documents *self, const GValue *value)
{
    for (const GSList *each = g_value_get_boxed(value); each; each = each->next) {
        g_autofree char *uri = g_file_get_uri(each->data);
        const char *path = g_file_peek_path(each->data);
        if (path)
            open_path(self, path);
        else
            view_session_notify(self->ui->session, "%s is not a file on this machine", uri);
    }
    return TRUE;
}

void view_documents_install(view_ui *ui)
{
    documents *self = VIEW_UI_PART(ui, documents);
    self->ui = ui;
    GtkEventController *target =
        GTK_EVENT_CONTROLLER(gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY));
    /* Or a text field would take the file's name for itself. */
    gtk_event_controller_set_propagation_phase(target, GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(target, "drop", G_CALLBACK(on_drop), self);
    gtk_widget_add_controller(GTK_WIDGET(ui->window), target);
    catch_signals(ui);
    view_ui_offer(ui, "open", ask_to_open, self);
    view_ui_offer(ui, "open-chain", ask_for_chain, self);
    view_ui_offer(ui, "save-chain", save_chain, self);
    view_ui_offer(ui, "save-chain-as", save_chain_as, self);
    g_signal_connect_swapped(ui->window, "close-request", G_CALLBACK(on_close), self);
}
