/* Saving the result: where, with what quality and codec, and how far it has got. */
#include "model/saving.h"
#include "shared/text.h"
#include "ui/ui.h"
#include "ui/widgets.h"

enum { USUAL_QUALITY = 90, LABEL_WIDTH = 72 };

typedef struct saves {
    view_ui *ui;
    GtkWidget *bar, *title, *progress, *count;
    const char *path; /* that was chosen last */
    view_offer offer;
    int32_t quality; /* likewise */
    GtkWidget *scale, *lossless, *codec;
} saves;

/* --- The options --- */

static void on_answer(saves *self, int response, GtkWindow *dialog)
{
    const guint codec = self->codec ? gtk_drop_down_get_selected(GTK_DROP_DOWN(self->codec)) : 0;
    const bool lossless = self->lossless && gtk_switch_get_active(GTK_SWITCH(self->lossless));
    const int32_t quality = (int32_t)gtk_range_get_value(GTK_RANGE(self->scale));
    gtk_window_destroy(dialog);
    if (response != GTK_RESPONSE_ACCEPT)
        return;
    self->quality = quality;
    /* The usual codec is left to the library, which has another if FFmpeg lacks it. */
    const char *name = codec || lossless ? self->offer.codecs[codec] : NULL;
    view_saving_start(self->ui->session, self->path,
                      (view_encoding){lossless ? 0 : quality, lossless, name});
}

static GtkWidget *add_option(GtkWidget *dialog, const char *name, GtkWidget *widget)
{
    GtkWidget *row =
        view_pack(gtk_dialog_get_content_area(GTK_DIALOG(dialog)), view_row(6, "line"));
    GtkWidget *label = view_pack(row, view_style_as(gtk_label_new_with_mnemonic(name), "caption"));
    g_object_set(label, "xalign", 0.0, "width-request", LABEL_WIDTH, "mnemonic-widget", widget,
                 NULL);
    gtk_widget_set_valign(widget, GTK_ALIGN_CENTER);
    return view_pack(row, widget);
}

static void ask_for_options(saves *self)
{
    g_autofree char *name = g_filename_display_basename(self->path);
    GtkWidget *dialog = view_dialog_create(self->ui, "Quality", name);
    self->codec = self->lossless = NULL;
    if (self->offer.codecs[0]) {
        self->codec =
            add_option(dialog, "C_odec", gtk_drop_down_new_from_strings(self->offer.codecs));
        gtk_widget_set_hexpand(self->codec, TRUE);
    }
    self->scale = add_option(dialog, "_Quality",
                             gtk_scale_new_with_range(GTK_ORIENTATION_HORIZONTAL, 1, 100, 1));
    g_object_set(self->scale, "hexpand", TRUE, "draw-value", TRUE, "value-pos", GTK_POS_RIGHT,
                 NULL);
    gtk_range_set_value(GTK_RANGE(self->scale), self->quality);
    if (self->offer.lossless) {
        self->lossless = add_option(dialog, "_Lossless", gtk_switch_new());
        g_object_bind_property(self->lossless, "active", self->scale, "sensitive",
                               G_BINDING_INVERT_BOOLEAN);
    }
    gtk_dialog_add_button(GTK_DIALOG(dialog), "_Cancel", GTK_RESPONSE_CANCEL);
    GtkWidget *accept = gtk_dialog_add_button(GTK_DIALOG(dialog), "_Save", GTK_RESPONSE_ACCEPT);
    gtk_dialog_set_default_response(GTK_DIALOG(dialog), GTK_RESPONSE_ACCEPT);
    gtk_widget_grab_focus(view_style_as(accept, "primary"));
    g_signal_connect_swapped(dialog, "response", G_CALLBACK(on_answer), self);
    gtk_window_present(GTK_WINDOW(dialog));
}

static void on_path(void *data, const char *path)
{
    saves *self = data;
    view_text_set(&self->path, path);
    self->offer = view_saving_offer(self->ui->session, path);
    if (self->offer.quality)
        ask_for_options(self);
    else
        view_saving_start(self->ui->session, path, (view_encoding){0});
}

static void ask_to_save(void *data)
{
    saves *self = data;
    view_ui_commit(self->ui);
    /* Or the frame would move on behind the dialog. */
    if (self->ui->session->player.playing)
        view_session_play(self->ui->session, false);
    g_autofree char *name = view_export_name(self->ui->session);
    view_files_ask_where(self->ui, "Save the result", name, on_path, self);
}

/* --- The progress --- */

static void cancel(void *data)
{
    const saves *self = data;
    if (self->ui->session->saves)
        view_saving_cancel(self->ui->session->saves->data);
}

/* Of several saves it shows the oldest. */
static void refresh(void *data)
{
    const saves *self = data;
    GList *all = self->ui->session->saves;
    gtk_widget_set_visible(self->bar, all != NULL);
    if (!all)
        return;
    const view_saving *save = all->data;
    g_autofree char *name = g_filename_display_basename(save->path);
    g_autofree char *others = g_strdup_printf(", and %u more", g_list_length(all->next));
    view_label_set(self->title, "Saving %s%s", name, all->next ? others : "");
    GtkProgressBar *bar = GTK_PROGRESS_BAR(self->progress);
    const double part = save->total > 0 ? MIN((double)save->done / save->total, 1) : 0;
    if (save->total > 0)
        gtk_progress_bar_set_fraction(bar, part);
    else
        gtk_progress_bar_pulse(bar);
    if (save->frames && save->total > 0)
        view_label_set(self->count, "%d of %d frames", save->done, save->total);
    else if (save->frames)
        view_label_set(self->count, "%d frames", save->done);
    else
        view_label_set(self->count, "%.0f%%", part * 100);
}

static void on_destroy(saves *self)
{
    view_text_set(&self->path, NULL);
}

GtkWidget *view_saves_create(view_ui *ui)
{
    saves *self = VIEW_UI_PART(ui, saves);
    *self = (saves){.ui = ui, .bar = view_row(12, "saves"), .quality = USUAL_QUALITY};
    self->title = view_pack(self->bar, view_label("", NULL));
    gtk_label_set_ellipsize(GTK_LABEL(self->title), PANGO_ELLIPSIZE_MIDDLE);
    self->progress =
        view_pack(self->bar, g_object_new(GTK_TYPE_PROGRESS_BAR, "hexpand", TRUE, "valign",
                                          GTK_ALIGN_CENTER, "pulse-step", 0.03, NULL));
    self->count = view_pack(self->bar, view_style_as(view_label("", "figures"), "quiet"));
    view_pack(self->bar, view_actions_button("cancel", NULL, "Cancel"));
    g_signal_connect_swapped(self->bar, "destroy", G_CALLBACK(on_destroy), self);
    view_ui_offer(ui, "save", ask_to_save, self);
    view_ui_offer(ui, "cancel", cancel, self);
    view_ui_listen(ui, VIEW_NEWS_STATE, refresh, self);
    return self->bar;
}
