/* The status line: device, passes, frame rate, the value under the pointer, and the zoom. */
#include "ui/canvas.h"
#include "ui/widgets.h"

/* Seconds. Figures that changed with every frame could not be read. */
static const double RATE_PERIOD = 0.5;

typedef struct status {
    view_ui *ui;
    GtkWidget *passes, *rate, *draft, *pixel, *zoom;
    bool counting;
    double counting_since;
    int32_t pictures;
} status;

static void show_passes(const status *self, const view_result *result)
{
    g_autoptr(GString) text = g_string_new("");
    for (int32_t i = 0; i < result->pass_count; i++) {
        const view_pass *pass = &result->passes[i];
        g_string_append_printf(text, "%s%s: %.1f ms on %s", i ? "  ·  " : "",
                               pass->steps[0] ? pass->steps : "copy", pass->milliseconds,
                               pass->device);
    }
    view_label_set(self->passes, "%s", text->str);
}

static gboolean on_tooltip(GtkLabel *label, G_GNUC_UNUSED int x, G_GNUC_UNUSED int y,
                           G_GNUC_UNUSED gboolean by_key, GtkTooltip *tooltip)
{
    g_autoptr(GString) lines = g_string_new(gtk_label_get_text(label));
    g_string_replace(lines, "  ·  ", "\n", 0);
    gtk_tooltip_set_text(tooltip, lines->str);
    return lines->len > 0;
}

/* A picture that stands still has no rate, but its passes set a limit. */
static void show_limit(const status *self, const view_result *result)
{
    double milliseconds = 0;
    for (int32_t i = 0; i < result->pass_count; i++)
        milliseconds += result->passes[i].milliseconds;
    double rate = 1e3 / MAX(milliseconds, 1);
    view_label_set(self->rate, "%s %.*f fps", milliseconds < 1 ? "over" : "up to", rate < 10, rate);
}

static void refresh_picture(void *data)
{
    status *self = data;
    const view_session *session = self->ui->session;
    double now = (double)g_get_monotonic_time() / G_USEC_PER_SEC;
    double elapsed = now - self->counting_since;
    self->pictures++;
    if (!session->port.picture.width || (self->counting && elapsed < RATE_PERIOD))
        return;
    gtk_widget_set_visible(self->draft, session->result.is_draft);
    gtk_widget_set_visible(self->rate, self->counting || !session->result.is_draft);
    show_passes(self, &session->result);
    if (self->counting)
        view_label_set(self->rate, "%.1f fps", self->pictures / elapsed);
    else
        show_limit(self, &session->result);
    self->counting = session->player.playing;
    self->counting_since = now;
    self->pictures = 0;
}

static void refresh_state(void *data)
{
    status *self = data;
    self->counting &= self->ui->session->player.playing;
}

static void refresh_view(void *data)
{
    const status *self = data;
    g_autofree char *pixel = view_canvas_describe_pixel(self->ui->canvas);
    view_label_set(self->pixel, "%s", pixel);
    double percent = view_canvas_zoom(self->ui->canvas) * 100;
    view_label_set(self->zoom, "%.*f%%", percent < 1 ? 2 : 0, percent);
}

GtkWidget *view_status_create(view_ui *ui)
{
    status *self = VIEW_UI_PART(ui, status);
    self->ui = ui;
    GtkWidget *line = view_row(14, "status");
    view_pack(line, view_devices_create(ui));
    self->rate = view_pack(line, view_label("", "figures"));
    self->draft = view_pack(line, view_label("Draft", "draft"));
    g_object_set(self->draft, "visible", FALSE, "valign", GTK_ALIGN_CENTER, "tooltip-text",
                 "Made at the screen's resolution. The exact picture follows after a pause.", NULL);
    self->passes = view_pack(line, view_filler("", "figures"));
    gtk_widget_set_has_tooltip(self->passes, TRUE);
    g_signal_connect(self->passes, "query-tooltip", G_CALLBACK(on_tooltip), NULL);
    self->pixel = view_pack(line, view_label("", "code"));
    gtk_label_set_ellipsize(GTK_LABEL(self->pixel), PANGO_ELLIPSIZE_END);

    GtkWidget *zoom = view_pack(line, view_row(0, NULL));
    view_pack(zoom, view_actions_button("zoom-out", "list-remove-symbolic", NULL));
    GtkWidget *actual = view_pack(zoom, view_actions_button("zoom-actual", NULL, "100%"));
    self->zoom = view_style_as(gtk_button_get_child(GTK_BUTTON(actual)), "figures");
    gtk_label_set_width_chars(GTK_LABEL(self->zoom), 5);
    view_pack(zoom, view_actions_button("zoom-in", "list-add-symbolic", NULL));
    view_pack(zoom, view_actions_button("zoom-fit", NULL, "Fit"));
    g_signal_connect_swapped(ui->canvas, "moved", G_CALLBACK(refresh_view), self);
    view_ui_listen(ui, VIEW_NEWS_STATE, refresh_state, self);
    view_ui_listen(ui, VIEW_NEWS_PICTURE, refresh_picture, self);
    view_ui_listen(ui, VIEW_NEWS_PICTURE, refresh_view, self);
    return line;
}
