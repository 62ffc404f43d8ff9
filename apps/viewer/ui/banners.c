/* What floats over the picture: the problem, the latest notice, and a long wait. */
#include "ui/ui.h"
#include "ui/widgets.h"

enum { NOTICE_SECONDS = 6, NOTICE_LINES = 4, PROBLEM_LINES = 10 };
static const double NOTABLE_WAIT = 0.6;

typedef struct banners {
    view_session *session;
    GtkWidget *problem, *notice, *wait, *wait_box;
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
    gtk_widget_set_visible(self->notice, FALSE);
    return G_SOURCE_REMOVE;
}

static void refresh_notice(void *data)
{
    banners *self = data;
    const char *notice = self->session->notice;
    gtk_widget_set_visible(self->notice, notice != NULL);
    view_label_set(self->notice, "%s", notice ? notice : "");
    g_clear_handle_id(&self->notice_timer, g_source_remove);
    self->notice_timer = g_timeout_add_seconds(NOTICE_SECONDS, hide_notice, self);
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

static GtkWidget *create_notice(banners *self)
{
    self->notice = wrapping_label("pill");
    g_object_set(self->notice, "halign", GTK_ALIGN_CENTER, "valign", GTK_ALIGN_START, "lines",
                 NOTICE_LINES, "ellipsize", PANGO_ELLIPSIZE_END, "can-target", FALSE, NULL);
    return self->notice;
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
    gtk_overlay_add_overlay(overlay, create_notice(self));
    gtk_overlay_add_overlay(overlay, create_wait(self));
    view_ui_listen(ui, VIEW_NEWS_STATE, refresh_state, self);
    view_ui_listen(ui, VIEW_NEWS_NOTICE, refresh_notice, self);
    return GTK_WIDGET(overlay);
}
