/* A number, or a short list of them: a slider and a field for each. */
#include "model/fitting.h"
#include "model/values.h"
#include "ui/kinds.h"
#include "ui/widgets.h"

enum { MOST_SLIDERS = 4, MOST_FIELD_CHARS = 12, WHOLE_SPAN = 30 };

typedef struct sliders {
    view_control base;
    int32_t count;
    bool whole;
    double numbers[MOST_SLIDERS];
    view_range fitted;
    double min, max; /* those of `fitted`, and further if a number has gone beyond */
    GtkWidget *scales[MOST_SLIDERS], *fields[MOST_SLIDERS];
} sliders;

static int32_t index_in(GtkWidget *const *widgets, const GtkWidget *widget)
{
    int32_t index = 0;
    while (index < MOST_SLIDERS - 1 && widgets[index] != widget)
        index++;
    return index;
}

static void send_numbers(sliders *self)
{
    g_autofree char *value = view_values_write(self->numbers, self->count);
    view_control_send(&self->base, value);
}

static void on_slide(sliders *self, GtkWidget *scale)
{
    if (self->base.deaf)
        return;
    int32_t i = index_in(self->scales, scale);
    self->numbers[i] = gtk_range_get_value(GTK_RANGE(scale));
    g_autofree char *text = view_values_write(&self->numbers[i], 1);
    view_control_set_field(&self->base, self->fields[i], text);
    send_numbers(self);
}

/* GtkRange does not tell when a drag begins or ends. A key that is held is a drag too. */
static gboolean on_event(view_control *self, GdkEvent *event)
{
    const GdkEventType type = gdk_event_get_event_type(event);
    const guint key = type == GDK_KEY_PRESS ? gdk_key_event_get_keyval(event) : 0;
    if (type == GDK_BUTTON_PRESS || type == GDK_TOUCH_BEGIN ||
        (key >= GDK_KEY_Home && key <= GDK_KEY_End))
        view_control_drag(self, true);
    else if (type == GDK_BUTTON_RELEASE || type == GDK_TOUCH_END || type == GDK_TOUCH_CANCEL ||
             type == GDK_KEY_RELEASE || type == GDK_GRAB_BROKEN)
        view_control_drag(self, false);
    return FALSE;
}

static void on_leave(view_control *self)
{
    view_control_drag(self, false);
}

static void on_word(sliders *self, GtkButton *button)
{
    if (g_strcmp0(self->base.shown, gtk_button_get_label(button)) == 0)
        send_numbers(self);
    else
        view_control_send(&self->base, gtk_button_get_label(button));
}

static char *read_field(view_control *control, GtkWidget *field, const char *typed)
{
    const sliders *self = (sliders *)control;
    return typed[0] ? view_values_from_field(self->numbers, self->count,
                                             index_in(self->fields, field), typed)
                    : NULL;
}

/* Or scrolling through the steps would change each value that passes under the pointer. */
static void ignore_wheel(GtkWidget *scale)
{
    g_autoptr(GListModel) controllers = gtk_widget_observe_controllers(scale);
    for (guint i = 0; i < g_list_model_get_n_items(controllers); i++) {
        g_autoptr(GObject) each = g_list_model_get_item(controllers, i);
        if (GTK_IS_EVENT_CONTROLLER_SCROLL(each))
            gtk_event_controller_set_propagation_phase(GTK_EVENT_CONTROLLER(each), GTK_PHASE_NONE);
    }
}

static void add_slider(sliders *self, GtkWidget *row)
{
    GtkWidget *scale = view_pack(row, gtk_scale_new(GTK_ORIENTATION_HORIZONTAL, NULL));
    gtk_widget_set_hexpand(scale, TRUE);
    ignore_wheel(scale);
    VIEW_HANDLE(scale, "value-changed", on_slide, self);
    GtkEventController *events = gtk_event_controller_legacy_new();
    gtk_event_controller_set_propagation_phase(events, GTK_PHASE_CAPTURE);
    VIEW_HANDLE(events, "event", on_event, self);
    gtk_widget_add_controller(scale, events);
    GtkEventController *focus = gtk_event_controller_focus_new();
    VIEW_HANDLE(focus, "leave", on_leave, self);
    gtk_widget_add_controller(scale, focus);
    self->scales[self->count] = scale;
    self->fields[self->count++] = view_pack(row, view_control_field(&self->base, true));
}

static void build(view_control *control, G_GNUC_UNUSED const view_step *step,
                  const view_param *param)
{
    sliders *self = (sliders *)control;
    const int32_t count = view_values_length(param);
    self->whole = param->kind == PXF_PARAM_INTEGER;
    for (int32_t i = 0; i < count; i++) {
        const char member[] = {(param->declared ? "xyzw" : "1234")[i], 0};
        GtkWidget *row = view_control_row(control, param, count > 1 ? member : NULL);
        add_slider(self, row);
        for (const char *const *word = param->choices; param->kind != PXF_PARAM_LIST && *word;
             word++)
            VIEW_HANDLE(view_pack(row, gtk_button_new_with_label(*word)), "clicked", on_word, self);
    }
    const char *hint = count == 1 && param->automatic ? param->automatic : "–";
    for (int32_t i = 0; i < count; i++)
        gtk_entry_set_placeholder_text(GTK_ENTRY(self->fields[i]), hint);
}

/* A number that is cut short reads as another. Narrowing again would make the slider jump. */
static void widen_to_fit(GtkWidget *field)
{
    int chars = MIN(gtk_entry_get_text_length(GTK_ENTRY(field)), MOST_FIELD_CHARS);
    if (chars > gtk_editable_get_width_chars(GTK_EDITABLE(field)))
        g_object_set(field, "width-chars", chars, "max-width-chars", chars, NULL);
}

static void fit_scale(const sliders *self, GtkRange *scale, const view_param *param)
{
    const double span = self->max - self->min;
    /* A filter's long lists count pixels or tiles. */
    const bool whole =
        self->whole || (param->kind == PXF_PARAM_LIST && !param->declared && span > WHOLE_SPAN);
    const int digits = whole ? 0 : (int)CLAMP(ceil(2 - log10(span)), 0, 15);
    gtk_range_set_round_digits(scale, digits);
    gtk_range_set_increments(scale, pow(10, -digits), MAX(span / 20, pow(10, -digits)));
    gtk_range_set_range(scale, self->min, self->max);
}

static void show_number(sliders *self, int32_t i, const view_param *param)
{
    const bool known = i < param->count && isfinite(param->numbers[i]);
    fit_scale(self, GTK_RANGE(self->scales[i]), param);
    gtk_range_set_value(GTK_RANGE(self->scales[i]), self->numbers[i]);
    view_style_if(self->scales[i], "unset", !known);
    g_autofree char *text = view_values_write(&self->numbers[i], 1);
    const bool computed = self->count == 1 && view_values_is_computed(param);
    gtk_widget_set_visible(self->scales[i], !computed);
    g_object_set(self->fields[i], "hexpand", computed, "xalign", computed ? 0.0 : 1.0, NULL);
    view_control_set_field(&self->base, self->fields[i],
                           param->value && (computed || !param->count) ? param->value
                           : known                                     ? text
                                                                       : "");
    widen_to_fit(self->fields[i]);
}

static void show(view_control *control, const view_step *step, const view_param *param)
{
    sliders *self = (sliders *)control;
    if (control->dragging)
        return;
    const view_range range = view_fitting_range(step, param);
    /* A variable's ends follow its number, and would move after each drag. */
    const bool fixed = view_step_kind(step) == VIEW_VARIABLE && self->max > self->min;
    const bool refits = !fixed && (range.min != self->fitted.min || range.max != self->fitted.max);
    if (!refits && !control->sent && g_strcmp0(control->shown, param->value) == 0)
        return;
    if (refits) {
        self->fitted = range;
        self->min = range.min;
        self->max = range.max;
    }
    for (int32_t i = 0; i < self->count; i++) {
        const bool known = i < param->count && isfinite(param->numbers[i]);
        self->numbers[i] = known ? param->numbers[i] : self->count > 1 ? 0 : self->fitted.rest;
        self->min = MIN(self->min, self->numbers[i]);
        self->max = MAX(self->max, self->numbers[i]);
    }
    for (int32_t i = 0; i < self->count; i++)
        show_number(self, i, param);
}

const view_control_kind view_sliders = {sizeof(sliders), build, show, read_field};
