/* Dialogs. */
#include "ui/ui.h"
#include "ui/widgets.h"

enum { DIALOG_CHARS = 48 };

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
    g_autofree char *path = name && g_path_is_absolute(name) ? g_path_get_dirname(name)
                            : input && g_file_test(input, G_FILE_TEST_IS_REGULAR)
                                ? g_path_get_dirname(input)
                                : g_strdup(session->steps.directory);
    g_autoptr(GFile) folder = g_file_new_for_path(path);
    gtk_file_chooser_set_current_folder(GTK_FILE_CHOOSER(dialog), folder, NULL);
    g_autofree char *base = name ? g_filename_display_basename(name) : NULL;
    if (name)
        gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(dialog), base);
    g_signal_connect(dialog, "response", G_CALLBACK(on_answer), g_memdup2(&asked, sizeof asked));
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), TRUE);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(dialog));
}

void view_files_ask(view_ui *ui, const char *title, void (*chosen)(void *data, const char *path),
                    void *data, GDestroyNotify release)
{
    ask(ui, title, NULL, (question){chosen, data, release});
}

void view_files_ask_where(view_ui *ui, const char *title, const char *name,
                          void (*chosen)(void *data, const char *path), void *data)
{
    ask(ui, title, name, (question){chosen, data, NULL});
}

GtkWidget *view_dialog_create(view_ui *ui, const char *title, const char *detail)
{
    g_autofree char *heading = g_utf8_make_valid(title, -1), *text = g_utf8_make_valid(detail, -1);
    GtkWidget *dialog = g_object_new(GTK_TYPE_DIALOG, "title", heading, "transient-for", ui->window,
                                     "modal", TRUE, "resizable", FALSE, "destroy-with-parent", TRUE,
                                     "use-header-bar", FALSE, NULL);
    GtkWidget *bar = g_object_new(GTK_TYPE_HEADER_BAR, "show-title-buttons", FALSE, NULL);
    gtk_window_set_titlebar(GTK_WINDOW(dialog), bar);
    GtkWidget *body = view_style_as(gtk_dialog_get_content_area(GTK_DIALOG(dialog)), "question");
    gtk_box_set_spacing(GTK_BOX(body), 8);
    g_object_set(view_pack(body, view_paragraph(text, NULL)), "width-chars", DIALOG_CHARS,
                 "max-width-chars", DIALOG_CHARS, NULL);
    return view_style_as(dialog, "viewer");
}
