#include "ui/controls.h"

#include "model/values.h"
#include "shared/text.h"
#include "ui/widgets.h"

enum { LABEL_WIDTH = 78, MOST_SLIDERS = 4, FIELD_CHARS = 6, MOST_FIELD_CHARS = 12 };

/* Counts references: each signal handler holds one, as GTK may keep a widget that was removed. */
struct view_control {
    view_ui *ui;
    int32_t step;
    const char *name;
    pxf_param_kind kind;
    const char *shown; /* the value that the widgets have */
    bool sent;         /* they have been changed since */
    bool deaf;         /* the user is not the cause of what they emit */
    double numbers[MOST_SLIDERS];
    int32_t slider_count;
    double slider_min, slider_max;
    GtkWidget *sliders[MOST_SLIDERS], *fields[MOST_SLIDERS];
    GtkWidget *typed_in; /* a field whose text has yet to be applied */
    GtkWidget *text, *toggle, *menu, *colour;
};

static const char UNSET[] = "default";

static void clear(void *data)
{
    view_control *self = data;
    view_text_set(&self->name, NULL);
    view_text_set(&self->shown, NULL);
}

static void release(void *self)
{
    g_rc_box_release_full(self, clear);
}

static void release_handler(void *self, G_GNUC_UNUSED GClosure *closure)
{
    release(self);
}

#define HANDLE(object, signal, handler, self)                                                      \
    g_signal_connect_data(object, signal, G_CALLBACK(handler), g_rc_box_acquire(self),             \
                          release_handler, G_CONNECT_SWAPPED)

void view_control_retire(void *control)
{
    view_control *self = control;
    self->deaf = true;
    release(self);
}

/* --- From the widgets --- */

static void send(view_control *self, const char *value)
{
    if (self->deaf)
        return;
    self->sent = true;
    view_session_set(self->ui->session, self->step, self->name, value);
}

static void send_numbers(view_control *self)
{
    g_autofree char *value = view_values_write(self->numbers, self->slider_count);
    send(self, value);
}

static void set_field(view_control *self, GtkWidget *field, const char *text)
{
    bool was_deaf = self->deaf;
    self->deaf = true;
    if (!g_str_equal(text, gtk_editable_get_text(GTK_EDITABLE(field))))
        gtk_editable_set_text(GTK_EDITABLE(field), text);
    self->deaf = was_deaf;
}

static int32_t index_in(GtkWidget *const *widgets, const GtkWidget *widget)
{
    int32_t index = 0;
    while (index < MOST_SLIDERS - 1 && widgets[index] != widget)
        index++;
    return index;
}

static void on_slide(view_control *self, GtkWidget *slider)
{
    if (self->deaf)
        return;
    int32_t i = index_in(self->sliders, slider);
    self->numbers[i] = gtk_range_get_value(GTK_RANGE(slider));
    g_autofree char *text = view_values_write(&self->numbers[i], 1);
    set_field(self, self->fields[i], text);
    send_numbers(self);
}

static void on_type(view_control *self, GtkWidget *field)
{
    if (!self->deaf)
        self->typed_in = field;
}

static void apply_typing(view_control *self)
{
    GtkWidget *field = g_steal_pointer(&self->typed_in);
    if (!field || self->deaf)
        return;
    g_autofree char *typed = g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(field))));
    g_autofree char *value = field == self->text
                                 ? view_values_from_text(self->kind, typed)
                                 : view_values_from_field(self->numbers, self->slider_count,
                                                          index_in(self->fields, field), typed);
    send(self, typed[0] ? value : NULL);
}

static void on_toggle(view_control *self)
{
    if (!self->deaf)
        send(self, gtk_switch_get_active(GTK_SWITCH(self->toggle)) ? "true" : "false");
}

static void on_choose(view_control *self)
{
    if (self->deaf)
        return;
    GtkStringObject *item = gtk_drop_down_get_selected_item(GTK_DROP_DOWN(self->menu));
    const char *choice = item ? gtk_string_object_get_string(item) : UNSET;
    send(self, g_str_equal(choice, UNSET) ? NULL : choice);
}

static void on_word(view_control *self, GtkButton *button)
{
    if (g_strcmp0(self->shown, gtk_button_get_label(button)) == 0)
        send_numbers(self);
    else
        send(self, gtk_button_get_label(button));
}

static void on_colour(view_control *self, GtkColorChooser *chooser)
{
    GdkRGBA rgba;
    gtk_color_chooser_get_rgba(chooser, &rgba);
    double numbers[] = {rgba.red, rgba.green, rgba.blue, rgba.alpha};
    g_autofree char *value = view_values_write_colour(numbers);
    send(self, value);
}

static void on_file(void *self, const char *path)
{
    g_autofree char *value = view_text_quote(path);
    send(self, value);
}

static void on_browse(view_control *self)
{
    view_files_ask(self->ui, "Choose a file", on_file, g_rc_box_acquire(self), release);
}

static void on_label_press(view_control *self, int presses)
{
    const view_step *step = view_steps_find(&self->ui->session->steps, self->step, NULL);
    const view_param *param = step ? view_step_param(step, self->name) : NULL;
    if (presses == 2 && param)
        send(self, param->written);
}

/* --- Making them --- */

static GtkWidget *add_row(view_control *self, GtkWidget *box, const char *name, const char *help)
{
    GtkWidget *row = view_pack(box, view_row(6, "control"));
    GtkWidget *label = view_pack(row, view_label(name, NULL));
    g_autofree char *tooltip = g_strdup_printf("%s: %s\nDouble-click to reset.", self->name, help);
    g_autofree char *valid = g_utf8_make_valid(tooltip, -1);
    g_object_set(label, "width-request", LABEL_WIDTH, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                 "max-width-chars", 14, "tooltip-text", valid, NULL);
    GtkGesture *click = gtk_gesture_click_new();
    HANDLE(click, "pressed", on_label_press, self);
    gtk_widget_add_controller(label, GTK_EVENT_CONTROLLER(click));
    return row;
}

static GtkWidget *add_field(view_control *self, GtkWidget *row, bool number)
{
    GtkWidget *field = g_object_new(GTK_TYPE_ENTRY, "width-chars", FIELD_CHARS, "max-width-chars",
                                    FIELD_CHARS, "hexpand", !number, "xalign", number ? 1.0 : 0.0,
                                    "valign", GTK_ALIGN_CENTER, NULL);
    GtkEventController *focus = gtk_event_controller_focus_new();
    HANDLE(field, "changed", on_type, self);
    HANDLE(field, "activate", apply_typing, self);
    HANDLE(focus, "leave", apply_typing, self);
    gtk_widget_add_controller(field, focus);
    return view_pack(row, view_style_as(field, number ? "figures" : NULL));
}

/* Or scrolling through the steps would change each value that passes under the pointer. */
static void ignore_wheel(GtkWidget *slider)
{
    g_autoptr(GListModel) controllers = gtk_widget_observe_controllers(slider);
    for (guint i = 0; i < g_list_model_get_n_items(controllers); i++) {
        g_autoptr(GObject) each = g_list_model_get_item(controllers, i);
        if (GTK_IS_EVENT_CONTROLLER_SCROLL(each))
            gtk_event_controller_set_propagation_phase(GTK_EVENT_CONTROLLER(each), GTK_PHASE_NONE);
    }
}

static void add_slider(view_control *self, GtkWidget *row)
{
    double span = self->slider_max - self->slider_min;
    int digits = self->kind == PXF_PARAM_INTEGER ? 0 : (int)CLAMP(ceil(2 - log10(span)), 0, 15);
    GtkWidget *slider = view_pack(row, gtk_scale_new(GTK_ORIENTATION_HORIZONTAL, NULL));
    g_object_set(slider, "hexpand", TRUE, "round-digits", digits, NULL);
    gtk_range_set_increments(GTK_RANGE(slider), pow(10, -digits), MAX(span / 20, pow(10, -digits)));
    ignore_wheel(slider);
    HANDLE(slider, "value-changed", on_slide, self);
    self->sliders[self->slider_count] = slider;
    self->fields[self->slider_count++] = add_field(self, row, true);
}

static void add_menu(view_control *self, GtkWidget *row, const view_param *param)
{
    GtkStringList *choices = gtk_string_list_new(param->choices);
    if (param->optional)
        gtk_string_list_splice(choices, 0, 0, (const char *[]){UNSET, NULL});
    self->menu = view_pack(row, gtk_drop_down_new(G_LIST_MODEL(choices), NULL));
    gtk_widget_set_hexpand(self->menu, TRUE);
    HANDLE(self->menu, "notify::selected", on_choose, self);
}

static void add_widgets(view_control *self, GtkWidget *row, const view_param *param)
{
    if (self->kind == PXF_PARAM_NUMBER || self->kind == PXF_PARAM_INTEGER) {
        add_slider(self, row);
        for (const char *const *word = param->choices; *word; word++)
            HANDLE(view_pack(row, gtk_button_new_with_label(*word)), "clicked", on_word, self);
    } else if (self->kind == PXF_PARAM_BOOL) {
        self->toggle = view_pack(row, gtk_switch_new());
        gtk_widget_set_valign(self->toggle, GTK_ALIGN_CENTER);
        HANDLE(self->toggle, "notify::active", on_toggle, self);
    } else if (self->kind == PXF_PARAM_CHOICE) {
        add_menu(self, row, param);
    } else {
        self->text = add_field(self, row, false);
    }
    if (self->text || self->slider_count)
        gtk_entry_set_placeholder_text(GTK_ENTRY(self->text ? self->text : self->fields[0]),
                                       param->automatic ? param->automatic : "–");
    if (self->kind == PXF_PARAM_COLOR) {
        self->colour = view_pack(row, g_object_new(GTK_TYPE_COLOR_BUTTON, "use-alpha",
                                                   param->length != 3, "show-editor", TRUE, NULL));
        HANDLE(self->colour, "color-set", on_colour, self);
    } else if (self->kind == PXF_PARAM_FILE || self->kind == PXF_PARAM_IMAGE) {
        HANDLE(view_pack(row, view_icon_button("document-open-symbolic", "Choose a file")),
               "clicked", on_browse, self);
    }
}

view_control *view_control_create(view_ui *ui, int32_t step, const view_param *param,
                                  GtkWidget *box)
{
    bool ranged = param->slider_max > param->slider_min;
    view_control *self = g_rc_box_new(view_control);
    *self = (view_control){.ui = ui,
                           .step = step,
                           .name = g_strdup(param->name),
                           .kind = view_values_is_colour(param) ? PXF_PARAM_COLOR
                                                                : (pxf_param_kind)param->kind,
                           .sent = true,
                           .slider_min = ranged ? param->slider_min : 0,
                           .slider_max = ranged ? param->slider_max : 1};
    const char *help = param->help ? param->help : "";
    if (self->kind == PXF_PARAM_COLOR || !view_values_is_vector(param)) {
        add_widgets(self, add_row(self, box, param->name, help), param);
        return self;
    }
    for (int32_t i = 0; i < param->length; i++) {
        g_autofree char *name = g_strdup_printf("%s.%c", param->name, "xyzw"[i]);
        add_slider(self, add_row(self, box, name, help));
    }
    return self;
}

/* --- To the widgets --- */

/* A number that is cut short reads as another. Narrowing again would make the slider jump. */
static void widen_to_fit(GtkWidget *field)
{
    int chars = MIN(gtk_entry_get_text_length(GTK_ENTRY(field)), MOST_FIELD_CHARS);
    if (chars > gtk_editable_get_width_chars(GTK_EDITABLE(field)))
        g_object_set(field, "width-chars", chars, "max-width-chars", chars, NULL);
}

static void show_number(view_control *self, int32_t i, const view_param *param)
{
    GtkRange *slider = GTK_RANGE(self->sliders[i]);
    bool known = i < param->count && isfinite(param->numbers[i]);
    double number = known                    ? param->numbers[i]
                    : self->slider_count > 1 ? 0
                                             : (self->slider_min + self->slider_max) / 2;
    self->numbers[i] = number;
    /* A typed number may lie beyond the slider, which then grows for good. */
    self->slider_min = MIN(self->slider_min, number);
    self->slider_max = MAX(self->slider_max, number);
    gtk_range_set_range(slider, self->slider_min, self->slider_max);
    gtk_range_set_value(slider, number);
    view_style_if(self->sliders[i], "unset", !known);
    g_autofree char *text = view_values_write(&number, 1);
    const bool computed = self->slider_count == 1 && view_values_is_computed(param);
    gtk_widget_set_visible(self->sliders[i], !computed);
    g_object_set(self->fields[i], "hexpand", computed, "xalign", computed ? 0.0 : 1.0, NULL);
    set_field(self, self->fields[i],
              param->value && (computed || !param->count) ? param->value
              : known                                     ? text
                                                          : "");
    widen_to_fit(self->fields[i]);
}

static void show_choice(const view_control *self, const char *value)
{
    GListModel *choices = gtk_drop_down_get_model(GTK_DROP_DOWN(self->menu));
    const char *wanted = value ? value : UNSET, *each;
    guint index = 0;
    while ((each = gtk_string_list_get_string(GTK_STRING_LIST(choices), index)) &&
           !g_str_equal(each, wanted))
        index++;
    if (!each) /* a list of choices, as the chain's text has it */
        gtk_string_list_append(GTK_STRING_LIST(choices), wanted);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(self->menu), index);
}

static void show_colour(const view_control *self, const view_param *param)
{
    const double *v = param->numbers;
    GdkRGBA rgba = {CLAMP(v[0], 0, 1), CLAMP(v[1], 0, 1), CLAMP(v[2], 0, 1),
                    param->count < 4 ? 1 : CLAMP(v[3], 0, 1)};
    gtk_color_chooser_set_rgba(GTK_COLOR_CHOOSER(self->colour), &rgba);
}

void view_control_show(view_control *self, const view_param *param)
{
    if (self->typed_in || (!self->sent && g_strcmp0(self->shown, param->value) == 0))
        return;
    view_text_set(&self->shown, param->value);
    self->sent = false;
    self->deaf = true;
    for (int32_t i = 0; i < self->slider_count; i++)
        show_number(self, i, param);
    if (self->toggle)
        gtk_switch_set_active(GTK_SWITCH(self->toggle), g_strcmp0(param->value, "true") == 0);
    if (self->menu)
        show_choice(self, param->value);
    if (self->colour)
        show_colour(self, param);
    if (self->text) {
        g_autofree char *text = view_values_to_text(param, self->ui->session->steps.directory);
        set_field(self, self->text, text);
        if (self->kind == PXF_PARAM_FILE || self->kind == PXF_PARAM_IMAGE)
            gtk_editable_set_position(GTK_EDITABLE(self->text), -1);
    }
    self->deaf = false;
}

bool view_control_focus(view_control *self)
{
    GtkWidget *widget = self->slider_count ? self->fields[0]
                        : self->text       ? self->text
                        : self->menu       ? self->menu
                                           : self->toggle;
    return self->kind != PXF_PARAM_FILE && gtk_widget_get_mapped(widget) &&
           gtk_widget_grab_focus(widget);
}
