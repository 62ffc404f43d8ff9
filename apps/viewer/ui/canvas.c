#include "ui/canvas.h"

#include "model/crop.h"
#include "model/display.h"
#include "model/paint.h"
#include "model/pointer.h"
#include "model/session.h"
#include "ui/overlays.h"

enum {
    SETTLE_MILLISECONDS = 200,
    GRIP_REACH = 10,
    MARGIN = 16,
    KEY_PAN = 60,
    TAG_RISE = 40,
    TAG_GAP = 12
};
static const double ZOOM_STEP = 1.25;

typedef enum drag_kind { DRAG_NONE, DRAG_PAN, DRAG_SPLIT, DRAG_CROP, DRAG_MOUSE } drag_kind;

G_DECLARE_FINAL_TYPE(ViewCanvas, view_canvas, VIEW, CANVAS, GtkWidget)

struct _ViewCanvas { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    GtkWidget parent;
    view_session *session;
    GdkTexture *texture; /* NULL once it is out of date */
    guint settling;      /* while things move, a quicker painting will do */
    guint announcing;
    double split; /* as a part of the width */
    bool hovering, comparing, cropping;
    double pointer_x, pointer_y, dragged_x, dragged_y, pinched;
    drag_kind drag;
    pxf_point began; /* where the drag did */
    int32_t grip;
    pxf_box first_crop, crop; /* when it did, and now */
    uint32_t painted_slots;
};

G_DEFINE_TYPE(ViewCanvas, view_canvas, GTK_TYPE_WIDGET) /* NOLINT(performance-no-int-to-ptr) */

/* The viewport counts the screen's own pixels, of which a widget's unit may be several. */
static double density(ViewCanvas *self)
{
    return gtk_widget_get_scale_factor(GTK_WIDGET(self));
}

static bool is_split(const ViewCanvas *self)
{
    return self->comparing &&
           (self->session->before.pixels || self->session->drafts[VIEW_BEFORE].picture.pixels);
}

static int32_t split_column(const ViewCanvas *self)
{
    return is_split(self) ? (int32_t)(self->split * self->session->port.width) : 0;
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
    const view_viewport *port = &self->session->port;
    size_t row_bytes = (size_t)port->width * 4, bytes = row_bytes * (size_t)port->height;
    view_screen screen = {g_malloc0(bytes), port->width, port->height,
                          self->settling ? VIEW_QUICK_TAPS : VIEW_FINE_TAPS};
    if (is_split(self))
        view_paint_side(&screen, session, VIEW_BEFORE, 0, split_column(self));
    view_paint_side(&screen, session, VIEW_AFTER, split_column(self), port->width);
    g_autoptr(GBytes) pixels = g_bytes_new_take(screen.pixels, bytes);
    return gdk_memory_texture_new(port->width, port->height, GDK_MEMORY_DEFAULT, pixels, row_bytes);
}

static graphene_rect_t on_widget(ViewCanvas *self, pxf_box box)
{
    const view_place place = view_viewport_place(&self->session->port);
    /* Far outside the widget, floats would lose its pixels. */
    const double far = 1 << 15;
    double edges[] = {place.left + box.x0 * place.across, place.top + box.y0 * place.down,
                      place.left + box.x1 * place.across, place.top + box.y1 * place.down};
    for (size_t i = 0; i < G_N_ELEMENTS(edges); i++)
        edges[i] = round(CLAMP(edges[i], -far, far)) / density(self);
    return GRAPHENE_RECT_INIT(edges[0], edges[1], edges[2] - edges[0], edges[3] - edges[1]);
}

static void draw_crop(ViewCanvas *self, GtkSnapshot *snapshot, pxf_box box)
{
    GtkWidget *widget = GTK_WIDGET(self);
    const view_extent *extent = &self->session->port.picture;
    const graphene_rect_t picture = on_widget(self, (pxf_box){0, 0, extent->width, extent->height});
    const graphene_rect_t kept = on_widget(self, box);
    g_autofree char *text = g_strdup_printf("%.0f × %.0f  ·  %s", box.x1 - box.x0, box.y1 - box.y0,
                                            self->drag == DRAG_CROP ? "Shift keeps the shape"
                                                                    : "Enter shows the result");
    view_overlay_crop(snapshot, &picture, &kept, self->drag == DRAG_CROP);
    /* Under the lowest handle if there is room, and else above it. */
    const float height = gtk_widget_get_height(widget), bottom = kept.origin.y + kept.size.height;
    const float y = bottom + TAG_RISE <= height ? bottom + TAG_GAP : MIN(bottom, height) - TAG_RISE;
    view_overlay_tag(widget, snapshot, text, gtk_widget_get_width(widget) / 2.0F, MAX(y, 0), 0.5F);
}

static void draw(GtkWidget *widget, GtkSnapshot *snapshot)
{
    ViewCanvas *self = VIEW_CANVAS(widget);
    const view_session *session = self->session;
    float width = gtk_widget_get_width(widget), height = gtk_widget_get_height(widget);
    if (!session->port.picture.width || session->port.width < 1 || session->port.height < 1)
        return;
    if (!self->texture)
        self->texture = paint(self);
    gtk_snapshot_append_texture(snapshot, self->texture, &GRAPHENE_RECT_INIT(0, 0, width, height));
    pxf_box box;
    if (view_crop_box(session, &box))
        draw_crop(self, snapshot, self->drag == DRAG_CROP ? self->crop : box);
    else if (session->shown && !session->shows_result)
        view_overlay_tag(widget, snapshot, session->shown, width / 2, height - TAG_RISE, 0.5F);
    if (is_split(self))
        view_overlay_split(widget, snapshot, split_column(self) / density(self));
}

static void allocate(GtkWidget *widget, int width, int height, G_GNUC_UNUSED int baseline)
{
    ViewCanvas *self = VIEW_CANVAS(widget);
    int scale = gtk_widget_get_scale_factor(widget);
    if (self->session->port.width == width * scale && self->session->port.height == height * scale)
        return;
    const bool is_first = !self->session->port.width;
    self->session->port.width = width * scale;
    self->session->port.height = height * scale;
    self->session->port.margin = MARGIN * scale;
    /* Only now can a slow first picture be drafted. */
    if (is_first && self->session->flight.active)
        view_session_request(self->session);
    changed(self);
}

/* --- The pointer and the keys --- */

static void zoom_by(ViewCanvas *self, double factor, bool at_pointer)
{
    view_viewport *port = &self->session->port;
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
    self->session->port.zoom = 0;
    changed(self);
}

static bool is_on_split(ViewCanvas *self, double x)
{
    return is_split(self) && fabs(x - split_column(self) / density(self)) <= GRIP_REACH;
}

static pxf_point point_at(ViewCanvas *self, double x, double y)
{
    return view_viewport_point(&self->session->port, x * density(self), y * density(self));
}

static int32_t grip_at(ViewCanvas *self, double x, double y)
{
    pxf_box box;
    return view_crop_box(self->session, &box)
               ? view_crop_grip(&self->session->port, box, x * density(self), y * density(self),
                                GRIP_REACH * density(self))
               : 0;
}

/* What a drag from here would be. */
static drag_kind drag_at(ViewCanvas *self, double x, double y)
{
    const int32_t grip = grip_at(self, x, y);
    if (is_on_split(self, x) && (!grip || grip == VIEW_GRIP_ALL))
        return DRAG_SPLIT;
    if (view_session_cropping(self->session))
        return grip ? DRAG_CROP : DRAG_PAN;
    return view_session_has_mouse(self->session) ? DRAG_MOUSE : DRAG_PAN;
}

static void show_cursor(ViewCanvas *self, double x, double y)
{
    static const char *const by_grip[VIEW_GRIP_ALL + 1] = {
        "crosshair",
        [VIEW_GRIP_LEFT] = "w-resize",
        [VIEW_GRIP_TOP] = "n-resize",
        [VIEW_GRIP_RIGHT] = "e-resize",
        [VIEW_GRIP_BOTTOM] = "s-resize",
        [VIEW_GRIP_LEFT | VIEW_GRIP_TOP] = "nw-resize",
        [VIEW_GRIP_RIGHT | VIEW_GRIP_TOP] = "ne-resize",
        [VIEW_GRIP_LEFT | VIEW_GRIP_BOTTOM] = "sw-resize",
        [VIEW_GRIP_RIGHT | VIEW_GRIP_BOTTOM] = "se-resize",
        [VIEW_GRIP_ALL] = "move"};
    const drag_kind kind = drag_at(self, x, y);
    const char *name = kind == DRAG_SPLIT  ? "col-resize"
                       : kind == DRAG_CROP ? by_grip[grip_at(self, x, y)]
                                           : by_grip[0];
    GdkCursor *cursor = gtk_widget_get_cursor(GTK_WIDGET(self));
    if (!cursor || g_strcmp0(gdk_cursor_get_name(cursor), name) != 0)
        gtk_widget_set_cursor_from_name(GTK_WIDGET(self), name);
}

static void on_motion(ViewCanvas *self, double x, double y)
{
    /* GTK repeats the last motion after each layout. */
    const bool has_moved =
        self->pointer_x != x * density(self) || self->pointer_y != y * density(self);
    self->hovering = true;
    self->pointer_x = x * density(self);
    self->pointer_y = y * density(self);
    if (self->drag == DRAG_NONE)
        show_cursor(self, x, y);
    if (self->drag == DRAG_NONE && has_moved && view_session_has_mouse(self->session))
        view_pointer_move(self->session, point_at(self, x, y));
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

static GdkModifierType keys_held(void *gesture)
{
    return gtk_event_controller_get_current_event_state(gesture);
}

/* The middle button and Ctrl pan wherever the first button is put to another use. */
static void on_drag_begin(ViewCanvas *self, double x, double y, GtkGestureSingle *gesture)
{
    const bool pans = gtk_gesture_single_get_current_button(gesture) != GDK_BUTTON_PRIMARY ||
                      keys_held(gesture) & GDK_CONTROL_MASK;
    gtk_widget_grab_focus(GTK_WIDGET(self));
    self->drag = pans ? DRAG_PAN : drag_at(self, x, y);
    self->began = (pxf_point){x, y};
    self->dragged_x = self->dragged_y = 0;
    if (self->drag == DRAG_MOUSE)
        view_pointer_press(self->session, point_at(self, x, y));
    if (self->drag != DRAG_CROP)
        return;
    self->grip = grip_at(self, x, y);
    view_crop_box(self->session, &self->first_crop);
    self->crop = self->first_crop;
    view_session_begin_drag(self->session);
}

static void drag_crop(ViewCanvas *self, double x, double y, bool keeps_shape)
{
    const view_viewport *port = &self->session->port;
    const view_place place = view_viewport_place(port);
    const pxf_point by = {x * density(self) / place.across, y * density(self) / place.down};
    const pxf_box was = self->crop;
    const pxf_box box =
        view_crop_drag(self->first_crop, self->grip, by, port->picture, keeps_shape);
    self->crop = box;
    if (box.x0 != was.x0 || box.y0 != was.y0 || box.x1 != was.x1 || box.y1 != was.y1)
        view_crop_set(self->session, box);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_drag(ViewCanvas *self, double x, double y, GtkGestureDrag *gesture)
{
    view_viewport *port = &self->session->port;
    const double across = (x - self->dragged_x) * density(self);
    if (self->drag == DRAG_CROP)
        drag_crop(self, x, y, keys_held(gesture) & GDK_SHIFT_MASK);
    else if (self->drag == DRAG_MOUSE)
        view_pointer_move(self->session, point_at(self, self->began.x + x, self->began.y + y));
    else if (self->drag == DRAG_SPLIT)
        self->split = CLAMP(self->split + across / port->width, 0, 1);
    else
        view_viewport_pan(port, across, (y - self->dragged_y) * density(self));
    self->dragged_x = x;
    self->dragged_y = y;
    if (self->drag == DRAG_SPLIT || self->drag == DRAG_PAN)
        changed(self);
}

static void on_drag_end(ViewCanvas *self)
{
    if (self->drag == DRAG_CROP)
        view_session_end_drag(self->session);
    else if (self->drag == DRAG_MOUSE)
        view_pointer_release(self->session);
    self->drag = DRAG_NONE;
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_press(ViewCanvas *self, int presses, double x, double y)
{
    const drag_kind kind = drag_at(self, x, y);
    if (presses == 2 && kind == DRAG_CROP)
        view_session_select(self->session, 0);
    else if (presses == 2 && kind != DRAG_MOUSE)
        (self->session->port.zoom > 0 ? zoom_to_fit : zoom_to_actual)(self);
}

static gboolean on_key(ViewCanvas *self, guint key)
{
    if ((key == GDK_KEY_Return || key == GDK_KEY_KP_Enter) &&
        view_session_cropping(self->session)) {
        view_session_select(self->session, 0);
        return TRUE;
    }
    int across = (key == GDK_KEY_Left) - (key == GDK_KEY_Right);
    int down = (key == GDK_KEY_Up) - (key == GDK_KEY_Down);
    if (!across && !down)
        return FALSE;
    view_viewport_pan(&self->session->port, across * KEY_PAN, down * KEY_PAN);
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
    GtkGestureSingle *drag = attach(self, gtk_gesture_drag_new());
    gtk_gesture_single_set_button(drag, 0);
    g_object_connect(drag, "swapped-signal::drag-begin", on_drag_begin, self,
                     "swapped-signal::drag-update", on_drag, self, "swapped-signal::drag-end",
                     on_drag_end, self, NULL);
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
    if (self->painted_slots != self->session->shown_slots || self->texture == NULL)
        changed(self);
    self->painted_slots = self->session->shown_slots;
}

static void refresh_state(void *data)
{
    ViewCanvas *self = data;
    pxf_box box;
    const bool cropping = view_crop_box(self->session, &box);
    if (cropping || self->cropping)
        gtk_widget_queue_draw(GTK_WIDGET(self));
    self->cropping = cropping;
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
    return view_viewport_place(&VIEW_CANVAS(canvas)->session->port).down;
}

char *view_canvas_describe_pixel(GtkWidget *canvas)
{
    const ViewCanvas *self = VIEW_CANVAS(canvas);
    const int32_t side = self->pointer_x < split_column(self) ? VIEW_BEFORE : VIEW_AFTER;
    return self->hovering
               ? view_display_describe(self->session, side, self->pointer_x, self->pointer_y)
               : g_strdup("");
}
