/* Play, pause, step, seek and reset. */
#include "ui/ui.h"
#include "ui/widgets.h"

typedef struct transport {
    view_session *session;
    GtkWidget *bar, *previous, *play, *slider, *clock;
} transport;

static void play(void *data)
{
    view_session *session = data;
    view_session_play(session, !session->player.playing);
}

static void next_frame(void *session)
{
    view_session_step_frame(session, true);
}

static void previous_frame(void *session)
{
    view_session_step_frame(session, false);
}

static void go_to_start(void *session)
{
    view_session_reset(session);
}

static gboolean on_slide(view_session *session, G_GNUC_UNUSED GtkScrollType how, double time)
{
    view_session_seek(session, time);
    return TRUE;
}

static char *clock_text(double seconds)
{
    int64_t hundredths = (int64_t)(MAX(seconds, 0) * 100 + 0.5);
    return g_strdup_printf("%d:%02d.%02d", (int)(hundredths / 6000), (int)(hundredths / 100 % 60),
                           (int)(hundredths % 100));
}

static void refresh(void *data)
{
    const transport *self = data;
    const view_session *session = self->session;
    const view_moment *moment = &session->result.moment;
    bool seekable = moment->motion == VIEW_SEEKABLE && moment->duration > 0;
    gtk_widget_set_visible(self->bar, view_session_has_time(session));
    const char *icon =
        session->player.playing ? "media-playback-pause-symbolic" : "media-playback-start-symbolic";
    if (g_strcmp0(icon, gtk_button_get_icon_name(GTK_BUTTON(self->play))) != 0)
        gtk_button_set_icon_name(GTK_BUTTON(self->play), icon);
    /* Memory has no way back, and neither has a stream. */
    gtk_widget_set_visible(
        self->previous, moment->motion == VIEW_SEEKABLE ||
                            (moment->motion == VIEW_STILL && !(session->uses & PXF_USES_PREVIOUS)));
    gtk_widget_set_visible(self->slider, seekable);
    if (seekable) {
        gtk_range_set_range(GTK_RANGE(self->slider), 0, moment->duration);
        gtk_range_set_value(GTK_RANGE(self->slider), session->player.time);
    }
    g_autofree char *now = clock_text(moment->time), *length = clock_text(moment->duration);
    view_label_set(self->clock, "%s%s%s · frame %" G_GINT64_FORMAT, now, seekable ? " / " : "",
                   seekable ? length : "", moment->frame);
}

GtkWidget *view_transport_create(view_ui *ui)
{
    transport *self = VIEW_UI_PART(ui, transport);
    self->session = ui->session;
    self->bar = view_row(2, "transport");
    view_pack(self->bar, view_actions_button("rewind", "media-skip-backward-symbolic", NULL));
    self->previous =
        view_pack(self->bar, view_actions_button("previous", "go-previous-symbolic", NULL));
    self->play =
        view_pack(self->bar, view_actions_button("play", "media-playback-start-symbolic", NULL));
    view_pack(self->bar, view_actions_button("next", "go-next-symbolic", NULL));
    self->slider = view_pack(self->bar, gtk_scale_new(GTK_ORIENTATION_HORIZONTAL, NULL));
    g_object_set(self->slider, "hexpand", TRUE, "focus-on-click", FALSE, NULL);
    gtk_range_set_increments(GTK_RANGE(self->slider), 1, 10);
    g_signal_connect_swapped(self->slider, "change-value", G_CALLBACK(on_slide), ui->session);
    self->clock = view_pack(self->bar, view_label("", "figures"));
    gtk_label_set_width_chars(GTK_LABEL(self->clock), 28);
    view_ui_offer(ui, "play", play, ui->session);
    view_ui_offer(ui, "next", next_frame, ui->session);
    view_ui_offer(ui, "previous", previous_frame, ui->session);
    view_ui_offer(ui, "rewind", go_to_start, ui->session);
    view_ui_listen(ui, VIEW_NEWS_STATE, refresh, self);
    return self->bar;
}
