#include "ui/canvas.h"

#include "model/viewport.h"

enum { SETTLE_MILLISECONDS = 200, GRIP_REACH = 10, MARGIN = 16, KEY_PAN = 60 };
static const double ZOOM_STEP = 1.25;

G_DECLARE_FINAL_TYPE(ViewCanvas, view_canvas, VIEW, CANVAS, GtkWidget)

struct _ViewCanvas { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    GtkWidget parent;
    view_session *session;
    view_viewport port;
    GdkTexture *texture; /* NULL once it is out of date */
    guint settling;      /* while things move, a quicker painting will do */
    guint announcing;
    double split; /* as a part of the width */
    bool hovering, moving_split, comparing;
    double pointer_x, pointer_y, dragged_x, dragged_y, pinched;
};

G_DEFINE_TYPE(ViewCanvas, view_canvas, GTK_TYPE_WIDGET) /* NOLINT(performance-no-int-to-ptr) */

/* The viewport counts the screen's own pixels, of which a widget's unit may be several. */
static double density(ViewCanvas *self)
{
    return gtk_widget_get_scale_factor(GTK_WIDGET(self));
}

static bool is_split(const ViewCanvas *self)
{
    return self->comparing && self->session->before.pixels;
}

static int32_t split_column(const ViewCanvas *self)
{
    return is_split(self) ? (int32_t)(self->split * self->port.width) : 0;
}

/* --- Drawing --- */

static void repaint(ViewCanvas *self)
{
    g_clear_object(&self->texture);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static gboolean on_settled(void *data)
{
    ViewCanvas *self = data;
    self->settling = 0;
    if (view_canvas_zoom(data) * VIEW_QUICK_TAPS < 1)
        repaint(self);
    return G_SOURCE_REMOVE;
}

static gboolean announce(void *data)
{
    ViewCanvas *self = data;
    self->announcing = 0;
    g_signal_emit_by_name(self, "moved");
    return G_SOURCE_REMOVE;
}

static void changed(ViewCanvas *self)
{
    g_clear_handle_id(&self->settling, g_source_remove);
    self->settling = g_timeout_add(SETTLE_MILLISECONDS, on_settled, self);
    /* Later, as no label may change while widgets are being laid out. */
    if (!self->announcing)
        self->announcing = g_idle_add_full(G_PRIORITY_DEFAULT, announce, self, NULL);
    repaint(self);
}

static GdkTexture *paint(const ViewCanvas *self)
{
    const view_session *session = self->session;
    const view_viewport *port = &self->port;
    size_t row_bytes = (size_t)port->width * 4, bytes = row_bytes * (size_t)port->height;
    view_screen screen = {g_malloc0(bytes), port->width, port->height,
                          self->settling ? VIEW_QUICK_TAPS : VIEW_FINE_TAPS};
    if (is_split(self))
        view_paint(&screen, &session->before, view_viewport_place(port, session->before.shape), 0,
                   split_column(self));
    view_paint(&screen, &session->after, view_viewport_place(port, session->after.shape),
               split_column(self), port->width);
    g_autoptr(GBytes) pixels = g_bytes_new_take(screen.pixels, bytes);
    return gdk_memory_texture_new(port->width, port->height, GDK_MEMORY_DEFAULT, pixels, row_bytes);
}

static void draw_tag(GtkWidget *widget, GtkSnapshot *snapshot, const char *text, float x, bool left)
{
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(widget, text);
    int width, height;
    pango_layout_get_pixel_size(layout, &width, &height);
    graphene_rect_t box = GRAPHENE_RECT_INIT(-10, -3, width + 20, height + 6);
    GskRoundedRect outline;
    gtk_snapshot_save(snapshot);
    gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT(left ? x - 18 - width : x + 18, 15));
    gtk_snapshot_push_rounded_clip(snapshot, gsk_rounded_rect_init_from_rect(&outline, &box, 8));
    gtk_snapshot_append_color(snapshot, &(GdkRGBA){0, 0, 0, 0.7F}, &box);
    gtk_snapshot_pop(snapshot);
    gtk_snapshot_append_layout(snapshot, layout, &(GdkRGBA){1, 1, 1, 1});
    gtk_snapshot_restore(snapshot);
}

static void draw_split(GtkWidget *widget, GtkSnapshot *snapshot, float x, float height)
{
    const GdkRGBA white = {1, 1, 1, 1}, shade = {0, 0, 0, 0.4F};
    graphene_rect_t grip = GRAPHENE_RECT_INIT(x - 5, height / 2 - 22, 10, 44);
    GskRoundedRect outline;
    gsk_rounded_rect_init_from_rect(&outline, &grip, 5);
    gtk_snapshot_append_color(snapshot, &shade, &GRAPHENE_RECT_INIT(x - 2, 0, 4, height));
    gtk_snapshot_append_outset_shadow(snapshot, &outline, &shade, 0, 0, 1, 0);
    gtk_snapshot_append_color(snapshot, &white, &GRAPHENE_RECT_INIT(x - 1, 0, 2, height));
    gtk_snapshot_push_rounded_clip(snapshot, &outline);
    gtk_snapshot_append_color(snapshot, &white, &grip);
    gtk_snapshot_pop(snapshot);
    draw_tag(widget, snapshot, "Before", x, true);
    draw_tag(widget, snapshot, "After", x, false);
}

static void draw(GtkWidget *widget, GtkSnapshot *snapshot)
{
    ViewCanvas *self = VIEW_CANVAS(widget);
    float width = gtk_widget_get_width(widget), height = gtk_widget_get_height(widget);
    if (!self->session->after.pixels || self->port.width < 1 || self->port.height < 1)
        return;
    if (!self->texture)
        self->texture = paint(self);
    gtk_snapshot_append_texture(snapshot, self->texture, &GRAPHENE_RECT_INIT(0, 0, width, height));
    if (is_split(self))
        draw_split(widget, snapshot, split_column(self) / density(self), height);
}

static void allocate(GtkWidget *widget, int width, int height, G_GNUC_UNUSED int baseline)
{
    ViewCanvas *self = VIEW_CANVAS(widget);
    int scale = gtk_widget_get_scale_factor(widget);
    if (self->port.width == width * scale && self->port.height == height * scale)
        return;
    self->port.width = width * scale;
    self->port.height = height * scale;
    self->port.margin = MARGIN * scale;
    changed(self);
}

/* --- The pointer and the keys --- */

static void zoom_by(ViewCanvas *self, double factor, bool at_pointer)
{
    view_viewport *port = &self->port;
    at_pointer &= self->hovering;
    view_viewport_zoom(port, view_canvas_zoom(GTK_WIDGET(self)) * factor,
                       at_pointer ? self->pointer_x : port->width / 2.0,
                       at_pointer ? self->pointer_y : port->height / 2.0);
    changed(self);
}

static void zoom_in(void *self)
{
    zoom_by(self, view_viewport_step(view_canvas_zoom(self), true), false);
}

static void zoom_out(void *self)
{
    zoom_by(self, view_viewport_step(view_canvas_zoom(self), false), false);
}

static void zoom_to_actual(void *self)
{
    zoom_by(self, 1 / view_canvas_zoom(self), true);
}

static void zoom_to_fit(void *data)
{
    ViewCanvas *self = data;
    self->port.zoom = 0;
    changed(self);
}

static bool is_on_split(ViewCanvas *self, double x)
{
    return is_split(self) && fabs(x - split_column(self) / density(self)) <= GRIP_REACH;
}

static void on_motion(ViewCanvas *self, double x, double y)
{
    self->hovering = true;
    self->pointer_x = x * density(self);
    self->pointer_y = y * density(self);
    const char *name = is_on_split(self, x) ? "col-resize" : "crosshair";
    GdkCursor *cursor = gtk_widget_get_cursor(GTK_WIDGET(self));
    if (!cursor || !g_str_equal(gdk_cursor_get_name(cursor), name))
        gtk_widget_set_cursor_from_name(GTK_WIDGET(self), name);
    g_signal_emit_by_name(self, "moved");
}

static void on_leave(ViewCanvas *self)
{
    self->hovering = false;
    g_signal_emit_by_name(self, "moved");
}

static gboolean on_scroll(ViewCanvas *self, G_GNUC_UNUSED double across, double down)
{
    zoom_by(self, pow(ZOOM_STEP, -CLAMP(down, -2, 2)), true);
    return TRUE;
}

static void on_pinch_begin(ViewCanvas *self)
{
    self->pinched = 1;
}

static void on_pinch(ViewCanvas *self, double scale)
{
    zoom_by(self, scale / self->pinched, true);
    self->pinched = scale;
}

static void on_drag_begin(ViewCanvas *self, double x)
{
    gtk_widget_grab_focus(GTK_WIDGET(self));
    self->moving_split = is_on_split(self, x);
    self->dragged_x = self->dragged_y = 0;
}

static void on_drag(ViewCanvas *self, double x, double y)
{
    double across = (x - self->dragged_x) * density(self);
    if (self->moving_split)
        self->split = CLAMP(self->split + across / self->port.width, 0, 1);
    else
        view_viewport_pan(&self->port, across, (y - self->dragged_y) * density(self));
    self->dragged_x = x;
    self->dragged_y = y;
    changed(self);
}

static void on_press(ViewCanvas *self, int presses)
{
    if (presses == 2)
        (self->port.zoom > 0 ? zoom_to_fit : zoom_to_actual)(self);
}

static gboolean on_key(ViewCanvas *self, guint key)
{
    int across = (key == GDK_KEY_Left) - (key == GDK_KEY_Right);
    int down = (key == GDK_KEY_Up) - (key == GDK_KEY_Down);
    if (!across && !down)
        return FALSE;
    view_viewport_pan(&self->port, across * KEY_PAN, down * KEY_PAN);
    changed(self);
    return TRUE;
}

static void *attach(ViewCanvas *self, void *controller)
{
    gtk_widget_add_controller(GTK_WIDGET(self), controller);
    return controller;
}

static void view_canvas_init(ViewCanvas *self)
{
    g_object_connect(attach(self, gtk_event_controller_motion_new()), "swapped-signal::motion",
                     on_motion, self, "swapped-signal::leave", on_leave, self, NULL);
    g_object_connect(attach(self, gtk_gesture_drag_new()), "swapped-signal::drag-begin",
                     on_drag_begin, self, "swapped-signal::drag-update", on_drag, self, NULL);
    g_object_connect(attach(self, gtk_gesture_zoom_new()), "swapped-signal::begin", on_pinch_begin,
                     self, "swapped-signal::scale-changed", on_pinch, self, NULL);
    g_signal_connect_swapped(
        attach(self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL)),
        "scroll", G_CALLBACK(on_scroll), self);
    g_signal_connect_swapped(attach(self, gtk_gesture_click_new()), "pressed", G_CALLBACK(on_press),
                             self);
    g_signal_connect_swapped(attach(self, gtk_event_controller_key_new()), "key-pressed",
                             G_CALLBACK(on_key), self);
    self->split = 0.5;
}

/* --- The widget --- */

static void dispose(GObject *object)
{
    ViewCanvas *self = VIEW_CANVAS(object);
    g_clear_handle_id(&self->settling, g_source_remove);
    g_clear_handle_id(&self->announcing, g_source_remove);
    g_clear_object(&self->texture);
    G_OBJECT_CLASS(view_canvas_parent_class)->dispose(object);
}

static void view_canvas_class_init(ViewCanvasClass *class)
{
    G_OBJECT_CLASS(class)->dispose = dispose;
    GTK_WIDGET_CLASS(class)->snapshot = draw;
    GTK_WIDGET_CLASS(class)->size_allocate = allocate;
    gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "canvas");
    g_signal_new("moved", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}

static void refresh_picture(void *data)
{
    ViewCanvas *self = data;
    self->port.shape = self->session->after.shape;
    changed(self);
}

static void refresh_state(void *data)
{
    ViewCanvas *self = data;
    if (self->comparing == self->session->comparing)
        return;
    self->comparing = self->session->comparing;
    changed(self);
}

GtkWidget *view_canvas_create(view_ui *ui)
{
    ViewCanvas *self = g_object_new(view_canvas_get_type(), "hexpand", TRUE, "vexpand", TRUE,
                                    "focusable", TRUE, "overflow", GTK_OVERFLOW_HIDDEN,
                                    "width-request", 240, "height-request", 160, NULL);
    self->session = ui->session;
    view_ui_offer(ui, "zoom-in", zoom_in, self);
    view_ui_offer(ui, "zoom-out", zoom_out, self);
    view_ui_offer(ui, "zoom-actual", zoom_to_actual, self);
    view_ui_offer(ui, "zoom-fit", zoom_to_fit, self);
    view_ui_listen(ui, VIEW_NEWS_PICTURE, refresh_picture, self);
    view_ui_listen(ui, VIEW_NEWS_STATE, refresh_state, self);
    view_ui_listen(ui, VIEW_NEWS_INPUT, zoom_to_fit, self);
    return GTK_WIDGET(self);
}

double view_canvas_zoom(GtkWidget *canvas)
{
    const view_viewport *port = &VIEW_CANVAS(canvas)->port;
    return view_viewport_place(port, port->shape).zoom;
}

char *view_canvas_describe_pixel(GtkWidget *canvas)
{
    const ViewCanvas *self = VIEW_CANVAS(canvas);
    const view_picture *picture =
        self->pointer_x < split_column(self) ? &self->session->before : &self->session->after;
    return self->hovering
               ? view_viewport_describe(&self->port, picture, self->pointer_x, self->pointer_y)
               : g_strdup("");
}
