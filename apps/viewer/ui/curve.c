/* The editor of `curves`: a graph whose points are dragged, with a tab for each colour. */
#include "model/curve.h"
#include "shared/text.h"
#include "ui/kinds.h"
#include "ui/widgets.h"

enum { CURVES = 4, HEIGHT = 200, INSET = 8, REACH = 10 };
static const double KEY_STEP = 0.01;

static const struct {
    const char *param, *label;
    GdkRGBA ink;
} tabs[CURVES] = {{"points", "All", {0.947F, 0.947F, 0.947F, 1}},
                  {"red", "Red", {1, 0.4F, 0.38F, 1}},
                  {"green", "Green", {0.4F, 0.85F, 0.45F, 1}},
                  {"blue", "Blue", {0.4F, 0.62F, 1, 1}}};

typedef struct curve_editor {
    view_control base;
    GtkWidget *area, *buttons[CURVES];
    view_table curves[CURVES];
    float traces[CURVES][VIEW_CURVE_SAMPLES];
    bool used[CURVES], straight;
    int32_t tab, point; /* the latter is -1 if none is chosen */
    double from_x, from_y;
} curve_editor;

static double graph_width(const curve_editor *self)
{
    return gtk_widget_get_width(self->area) - 2 * INSET;
}

static double left_of(const curve_editor *self, double x)
{
    return INSET + x * graph_width(self);
}

static double top_of(double y)
{
    return HEIGHT - INSET - y * (HEIGHT - 2 * INSET);
}

static double *point_at(curve_editor *self, int32_t index)
{
    return self->curves[self->tab].numbers + 2 * (ptrdiff_t)index;
}

/* --- Drawing --- */

static void draw_trace(const curve_editor *self, cairo_t *cr, int32_t tab)
{
    const GdkRGBA *ink = &tabs[tab].ink;
    for (int32_t i = 0; i < VIEW_CURVE_SAMPLES; i++)
        cairo_line_to(cr, left_of(self, i / (VIEW_CURVE_SAMPLES - 1.0)),
                      top_of(self->traces[tab][i]));
    cairo_set_source_rgba(cr, ink->red, ink->green, ink->blue, tab == self->tab ? 1 : 0.5);
    cairo_set_line_width(cr, tab == self->tab ? 2 : 1);
    cairo_stroke(cr);
}

static void draw(G_GNUC_UNUSED GtkDrawingArea *area, cairo_t *cr, G_GNUC_UNUSED int width,
                 G_GNUC_UNUSED int height, void *data)
{
    curve_editor *self = data;
    for (int32_t i = 0; i <= 4; i++) {
        const double x = floor(left_of(self, i / 4.0)) + 0.5, y = floor(top_of(i / 4.0)) + 0.5;
        cairo_move_to(cr, x, top_of(0));
        cairo_line_to(cr, x, top_of(1));
        cairo_move_to(cr, left_of(self, 0), y);
        cairo_line_to(cr, left_of(self, 1), y);
    }
    cairo_move_to(cr, left_of(self, 0), top_of(0));
    cairo_line_to(cr, left_of(self, 1), top_of(1));
    cairo_set_source_rgba(cr, 1, 1, 1, 0.1);
    cairo_set_line_width(cr, 1);
    cairo_stroke(cr);
    for (int32_t tab = 0; tab < CURVES; tab++)
        if (tab != self->tab && self->used[tab])
            draw_trace(self, cr, tab);
    draw_trace(self, cr, self->tab);
    for (int32_t i = 0; i < self->curves[self->tab].rows; i++) {
        const double *point = point_at(self, i);
        cairo_arc(cr, left_of(self, point[0]), top_of(point[1]), 4.5, 0, 2 * G_PI);
        gdk_cairo_set_source_rgba(cr, i == self->point ? &tabs[self->tab].ink
                                                       : &(GdkRGBA){0.1F, 0.1F, 0.1F, 1});
        cairo_fill_preserve(cr);
        gdk_cairo_set_source_rgba(cr, &tabs[self->tab].ink);
        cairo_stroke(cr);
    }
}

static void trace(curve_editor *self, int32_t tab)
{
    view_curve_trace(&self->curves[tab], self->straight ? "linear" : "pchip", self->traces[tab]);
    gtk_widget_queue_draw(self->area);
}

/* --- The pointer and the keys --- */

static void send(curve_editor *self)
{
    g_autofree char *value = view_values_write_table(&self->curves[self->tab], -1, NULL);
    self->used[self->tab] = true;
    trace(self, self->tab);
    view_control_send(&self->base, value);
}

static int32_t find_point(curve_editor *self, double left, double top)
{
    int32_t found = -1;
    double nearest = REACH;
    for (int32_t i = 0; i < self->curves[self->tab].rows; i++) {
        const double *point = point_at(self, i);
        const double distance = hypot(left_of(self, point[0]) - left, top_of(point[1]) - top);
        if (distance <= nearest) {
            nearest = distance;
            found = i;
        }
    }
    return found;
}

static void remove_point(curve_editor *self)
{
    if (self->point < 0)
        return;
    view_curve_remove(&self->curves[self->tab], self->point);
    self->point = -1;
    send(self);
}

static void on_drag_begin(curve_editor *self, double left, double top, GtkGestureSingle *gesture)
{
    if (self->base.deaf)
        return;
    gtk_widget_grab_focus(self->area);
    gtk_widget_queue_draw(self->area);
    self->point = find_point(self, left, top);
    if (gtk_gesture_single_get_current_button(gesture) == GDK_BUTTON_SECONDARY) {
        remove_point(self);
        return;
    }
    view_control_drag(&self->base, true);
    if (self->point < 0) {
        self->point =
            view_curve_insert(&self->curves[self->tab], (left - INSET) / graph_width(self),
                              (top_of(0) - top) / (top_of(0) - top_of(1)));
        if (self->point < 0)
            return;
        send(self);
    }
    self->from_x = point_at(self, self->point)[0];
    self->from_y = point_at(self, self->point)[1];
}

static void on_drag(curve_editor *self, double across, double down)
{
    if (!self->base.dragging || self->point < 0)
        return;
    view_curve_move(&self->curves[self->tab], self->point,
                    self->from_x + across / graph_width(self),
                    self->from_y - down / (top_of(0) - top_of(1)));
    send(self);
}

static void on_drag_end(view_control *self)
{
    view_control_drag(self, false);
}

static gboolean on_key(curve_editor *self, guint key)
{
    const int across = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
    const int up = (key == GDK_KEY_Up) - (key == GDK_KEY_Down);
    if (self->point < 0 || self->base.deaf)
        return FALSE;
    if (key == GDK_KEY_Delete || key == GDK_KEY_BackSpace) {
        remove_point(self);
        return TRUE;
    }
    if (!across && !up)
        return FALSE;
    const double *point = point_at(self, self->point);
    view_curve_move(&self->curves[self->tab], self->point, point[0] + across * KEY_STEP,
                    point[1] + up * KEY_STEP);
    send(self);
    return TRUE;
}

static void on_tab(curve_editor *self, GtkWidget *button)
{
    for (int32_t tab = 0; tab < CURVES; tab++) {
        view_style_if(self->buttons[tab], "chosen", self->buttons[tab] == button);
        self->tab = self->buttons[tab] == button ? tab : self->tab;
    }
    self->point = -1;
    view_text_set(&self->base.name, tabs[self->tab].param);
    gtk_widget_queue_draw(self->area);
}

static void on_reset(curve_editor *self)
{
    view_curve_read(NULL, &self->curves[self->tab]);
    self->point = -1;
    send(self);
}

/* --- The control --- */

static void build(view_control *control, G_GNUC_UNUSED const view_step *step,
                  G_GNUC_UNUSED const view_param *param)
{
    curve_editor *self = (curve_editor *)control;
    GtkWidget *row = view_pack(control->box, view_row(2, "tabs"));
    for (int32_t tab = 0; tab < CURVES; tab++) {
        self->buttons[tab] =
            view_pack(row, view_style_as(gtk_button_new_with_label(tabs[tab].label), "flat"));
        VIEW_HANDLE(self->buttons[tab], "clicked", on_tab, self);
    }
    view_pack(row, view_filler("", NULL));
    GtkWidget *reset = view_pack(row, view_icon_button(NULL, "Make this curve straight"));
    gtk_button_set_label(GTK_BUTTON(reset), "Reset");
    VIEW_HANDLE(reset, "clicked", on_reset, self);

    self->area = control->entrance =
        g_object_new(GTK_TYPE_DRAWING_AREA, "content-height", HEIGHT, "focusable", TRUE, NULL);
    view_pack(control->box, view_style_as(self->area, "curve"));
    view_pack(control->box,
              view_paragraph("A click adds a point, and a right click removes it.", "about"));
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->area), draw,
                                   view_control_acquire(control), view_control_release);
    GtkGesture *drag = gtk_gesture_drag_new();
    gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(drag), 0);
    VIEW_HANDLE(drag, "drag-begin", on_drag_begin, self);
    VIEW_HANDLE(drag, "drag-update", on_drag, self);
    VIEW_HANDLE(drag, "drag-end", on_drag_end, self);
    gtk_widget_add_controller(self->area, GTK_EVENT_CONTROLLER(drag));
    GtkEventController *keys = gtk_event_controller_key_new();
    VIEW_HANDLE(keys, "key-pressed", on_key, self);
    gtk_widget_add_controller(self->area, keys);
    on_tab(self, self->buttons[0]);
}

static void show(view_control *control, const view_step *step,
                 G_GNUC_UNUSED const view_param *param)
{
    curve_editor *self = (curve_editor *)control;
    if (control->dragging)
        return;
    const bool straight = g_strcmp0(view_step_param(step, "method")->value, "linear") == 0;
    const bool bent_anew = straight != self->straight;
    self->straight = straight;
    for (int32_t tab = 0; tab < CURVES; tab++) {
        const char *value = view_step_param(step, tabs[tab].param)->value;
        view_table curve, *old = &self->curves[tab];
        view_curve_read(value, &curve);
        bool differs = bent_anew || curve.rows != old->rows || self->used[tab] != (value != NULL);
        for (int32_t i = 0; !differs && i < 2 * curve.rows; i++)
            differs = curve.numbers[i] != old->numbers[i];
        if (tab == self->tab && curve.rows != old->rows)
            self->point = -1;
        *old = curve;
        self->used[tab] = value != NULL;
        if (differs)
            trace(self, tab);
    }
}

const view_control_kind view_curve_editor = {sizeof(curve_editor), build, show, NULL};
