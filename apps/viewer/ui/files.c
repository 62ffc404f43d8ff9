/* Opening by dialog or by dropping, and saving. */
#include "model/saving.h"
#include "ui/ui.h"

typedef struct question {
    void (*chosen)(void *data, const char *path);
    void *data;
    GDestroyNotify release;
} question;

static void on_answer(GtkFileChooserNative *dialog, int response, question *asked)
{
    if (response == GTK_RESPONSE_ACCEPT) {
        g_autoptr(GFile) file = gtk_file_chooser_get_file(GTK_FILE_CHOOSER(dialog));
        if (file && g_file_peek_path(file))
            asked->chosen(asked->data, g_file_peek_path(file));
    }
    if (asked->release)
        asked->release(asked->data);
    g_free(asked);
    g_object_unref(dialog);
}

/* With a `name` to suggest, it asks where to save. */
static void ask(view_ui *ui, const char *title, const char *name, question asked)
{
    const view_session *session = ui->session;
    GtkFileChooserNative *dialog = gtk_file_chooser_native_new(
        title, ui->window, name ? GTK_FILE_CHOOSER_ACTION_SAVE : GTK_FILE_CHOOSER_ACTION_OPEN, NULL,
        NULL);
    const char *input = session->subject.input;
    g_autofree char *path = input && g_file_test(input, G_FILE_TEST_IS_REGULAR)
                                ? g_path_get_dirname(input)
                                : g_strdup(session->steps.directory);
    g_autoptr(GFile) folder = g_file_new_for_path(path);
    gtk_file_chooser_set_current_folder(GTK_FILE_CHOOSER(dialog), folder, NULL);
    if (name)
        gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(dialog), name);
    g_signal_connect(dialog, "response", G_CALLBACK(on_answer), g_memdup2(&asked, sizeof asked));
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), TRUE);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(dialog));
}

void view_files_ask(view_ui *ui, const char *title, void (*chosen)(void *data, const char *path),
                    void *data, GDestroyNotify release)
{
    ask(ui, title, NULL, (question){chosen, data, release});
}

static void open_path(void *session, const char *path)
{
    view_session_open(session, path);
}

static void save_to_path(void *session, const char *path)
{
    view_saving_start(session, path, (view_encoding){0});
}

static void ask_to_open(void *data)
{
    view_ui *ui = data;
    view_files_ask(ui, "Open an image, video, kernel or shader", open_path, ui->session, NULL);
}

static void ask_to_save(void *data)
{
    view_ui *ui = data;
    g_autofree char *name = view_export_name(ui->session);
    ask(ui, "Save the result", name, (question){save_to_path, ui->session, NULL});
}

static gboolean on_drop(view_session *session, const GValue *value)
{
    for (const GSList *each = g_value_get_boxed(value); each; each = each->next) {
        g_autofree char *uri = g_file_get_uri(each->data);
        const char *path = g_file_peek_path(each->data);
        if (path)
            view_session_open(session, path);
        else
            view_session_notify(session, "%s is not a file on this machine", uri);
    }
    return TRUE;
}

void view_files_install(view_ui *ui)
{
    GtkEventController *target =
        GTK_EVENT_CONTROLLER(gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY));
    /* Or a text field would take the file's name for itself. */
    gtk_event_controller_set_propagation_phase(target, GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(target, "drop", G_CALLBACK(on_drop), ui->session);
    gtk_widget_add_controller(GTK_WIDGET(ui->window), target);
    view_ui_offer(ui, "open", ask_to_open, ui);
    view_ui_offer(ui, "save", ask_to_save, ui);
}
