/* What floats over the picture: the problem, what explains the picture, the latest notice, and a
 * long wait. */
#include "shared/text.h"
#include "ui/ui.h"
#include "ui/widgets.h"

enum { NOTICE_SECONDS = 6, NOTICE_LINES = 4, ADVICE_LINES = 3, PROBLEM_LINES = 10 };
static const double NOTABLE_WAIT = 0.6;

typedef struct pill {
    GtkWidget *box, *label, *close;
} pill;

typedef struct banners {
    view_session *session;
    GtkWidget *problem, *wait, *wait_box;
    pill advice, notice;
    const char *dismissed; /* the advice that the user has closed */
    guint notice_timer;
} banners;

/* A compiler's later errors mostly follow from its first, and would cover the picture. */
static void show_problem(GtkWidget *label, const char *problem)
{
    const char *end = problem;
    for (int line = 0; end && line < PROBLEM_LINES; line++)
        end = strchr(end + (*end != 0), '\n');
    if (end)
        view_label_set(label, "%.*s\n… the rest is on standard error", (int)(end - problem),
                       problem);
    else
        view_label_set(label, "%s", problem);
}

static void refresh_state(void *data)
{
    const banners *self = data;
    const char *problem = view_session_problem(self->session);
    double wait = view_session_wait(self->session);
    gtk_widget_set_visible(self->problem, problem != NULL);
    if (problem)
        show_problem(self->problem, problem);
    gtk_widget_set_visible(self->wait_box, wait > NOTABLE_WAIT);
    if (wait > NOTABLE_WAIT)
        view_label_set(self->wait, "Working for %.0f s", wait);
}

static gboolean hide_notice(void *data)
{
    banners *self = data;
    self->notice_timer = 0;
    gtk_widget_set_visible(self->notice.box, FALSE);
    return G_SOURCE_REMOVE;
}

static void refresh_notice(void *data)
{
    banners *self = data;
    const char *notice = self->session->notice;
    const bool stays = self->session->notice_stays;
    gtk_widget_set_visible(self->notice.box, notice != NULL);
    gtk_widget_set_visible(self->notice.close, stays);
    view_label_set(self->notice.label, "%s", notice ? notice : "");
    g_clear_handle_id(&self->notice_timer, g_source_remove);
    if (!stays)
        self->notice_timer = g_timeout_add_seconds(NOTICE_SECONDS, hide_notice, self);
}

/* It stays for as long as it is true. The cards have the remarks that do not explain the picture.
 */
static void refresh_advice(void *data)
{
    const banners *self = data;
    const view_steps *steps = &self->session->steps;
    g_autoptr(GString) text = g_string_new("");
    int count = 0;
    for (guint i = 0; i < steps->list->len; i++) {
        const view_step *step = view_steps_at(steps, i);
        g_autofree char *notices = view_step_notices(step, false);
        g_autofree char *file = notices[0] ? view_step_file(step) : NULL;
        g_autofree char *name = g_path_get_basename(file ? file : step->name);
        g_auto(GStrv) lines = g_strsplit(notices, "\n", 0);
        for (char **line = lines; *line; line++) {
            const bool named = strstr(*line, name);
            if (count++ < ADVICE_LINES)
                g_string_append_printf(text, "%s%s%s%s", text->len ? "\n" : "", named ? "" : name,
                                       named ? "" : ": ", *line);
        }
    }
    if (count > ADVICE_LINES)
        g_string_append_printf(text, "\n… and %d more, on the cards", count - ADVICE_LINES);
    view_label_set(self->advice.label, "%s", text->str);
    const char *shown = gtk_label_get_text(GTK_LABEL(self->advice.label));
    gtk_widget_set_visible(self->advice.box,
                           text->len && !(self->dismissed && strstr(self->dismissed, shown)));
}

static void dismiss_advice(banners *self)
{
    view_text_set(&self->dismissed, gtk_label_get_text(GTK_LABEL(self->advice.label)));
    refresh_advice(self);
}

static GtkWidget *wrapping_label(const char *style)
{
    GtkWidget *label = view_label("", style);
    g_object_set(label, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);
    return label;
}

static GtkWidget *create_problem(banners *self)
{
    self->problem = wrapping_label("code");
    g_object_set(self->problem, "selectable", TRUE, "focusable", FALSE, "valign", GTK_ALIGN_END,
                 NULL);
    return view_style_as(self->problem, "problem");
}

static GtkWidget *create_pill(banners *self, pill *made, GCallback close)
{
    made->box = view_row(8, "pill");
    gtk_widget_set_halign(made->box, GTK_ALIGN_CENTER);
    made->label = view_pack(made->box, wrapping_label(NULL));
    g_object_set(made->label, "lines", NOTICE_LINES, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    made->close = view_pack(made->box, view_icon_button("window-close-symbolic", "Dismiss"));
    g_signal_connect_swapped(made->close, "clicked", close, self);
    return made->box;
}

static void on_destroy(banners *self)
{
    view_text_set(&self->dismissed, NULL);
}

static GtkWidget *create_notices(banners *self)
{
    GtkWidget *column = view_column(0, "notices");
    g_object_set(column, "halign", GTK_ALIGN_CENTER, "valign", GTK_ALIGN_START, NULL);
    view_pack(column, view_style_as(create_pill(self, &self->advice, G_CALLBACK(dismiss_advice)),
                                    "advice"));
    view_pack(column, create_pill(self, &self->notice, G_CALLBACK(hide_notice)));
    g_signal_connect_swapped(column, "destroy", G_CALLBACK(on_destroy), self);
    return column;
}

static GtkWidget *create_wait(banners *self)
{
    self->wait_box = view_row(12, "pill");
    g_object_set(self->wait_box, "halign", GTK_ALIGN_END, "valign", GTK_ALIGN_START, NULL);
    self->wait = view_pack(self->wait_box, view_label("", "figures"));
    GtkWidget *stop = view_pack(self->wait_box, gtk_button_new_with_label("Stop"));
    g_signal_connect_swapped(stop, "clicked", G_CALLBACK(view_session_interrupt), self->session);
    return self->wait_box;
}

GtkWidget *view_banners_create(view_ui *ui, GtkWidget *under)
{
    banners *self = VIEW_UI_PART(ui, banners);
    self->session = ui->session;
    GtkOverlay *overlay = GTK_OVERLAY(gtk_overlay_new());
    gtk_overlay_set_child(overlay, under);
    gtk_overlay_add_overlay(overlay, create_problem(self));
    gtk_overlay_add_overlay(overlay, create_notices(self));
    gtk_overlay_add_overlay(overlay, create_wait(self));
    view_ui_listen(ui, VIEW_NEWS_STATE, refresh_state, self);
    view_ui_listen(ui, VIEW_NEWS_STEPS, refresh_advice, self);
    view_ui_listen(ui, VIEW_NEWS_NOTICE, refresh_notice, self);
    return GTK_WIDGET(overlay);
}
