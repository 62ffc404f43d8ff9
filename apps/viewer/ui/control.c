#include "ui/control.h"

#include "model/fitting.h"
#include "shared/text.h"
#include "ui/widgets.h"

enum { LABEL_WIDTH = 72, MOST_LABEL_CHARS = 13, FIELD_CHARS = 6 };

static void clear(void *data)
{
    view_control *self = data;
    view_text_set(&self->name, NULL);
    view_text_set(&self->shown, NULL);
}

void *view_control_acquire(view_control *self)
{
    return g_rc_box_acquire(self);
}

void view_control_release(void *self)
{
    g_rc_box_release_full(self, clear);
}

static void release_handler(void *self, G_GNUC_UNUSED GClosure *closure)
{
    view_control_release(self);
}

void view_control_handle(view_control *self, void *object, const char *signal, GCallback handler)
{
    g_signal_connect_data(object, signal, handler, view_control_acquire(self), release_handler,
                          G_CONNECT_SWAPPED);
}

void view_control_send(view_control *self, const char *value)
{
    if (self->deaf)
        return;
    self->sent = true;
    view_fitting_set(self->ui->session, self->step, self->name, value);
}

void view_control_drag(view_control *self, bool on)
{
    if (on ? self->deaf : !self->dragging)
        return;
    self->dragging = on;
    (on ? view_session_begin_drag : view_session_end_drag)(self->ui->session);
}

/* --- Names --- */

static void on_label_press(view_control *self, int presses)
{
    const view_step *step = view_steps_find(&self->ui->session->steps, self->step, NULL);
    const view_param *param = step ? view_step_param(step, self->name) : NULL;
    if (presses == 2 && param)
        view_control_send(self, param->written);
}

static GtkWidget *make_name(view_control *self, const view_param *param, GtkWidget *label)
{
    g_autofree char *tooltip = g_strdup_printf("%s: %s\nDouble-click to reset.", param->name,
                                               param->help ? param->help : "");
    g_autofree char *valid = g_utf8_make_valid(tooltip, -1);
    gtk_widget_set_tooltip_text(label, valid);
    GtkGesture *click = gtk_gesture_click_new();
    VIEW_HANDLE(click, "pressed", on_label_press, self);
    gtk_widget_add_controller(label, GTK_EVENT_CONTROLLER(click));
    return view_style_as(label, "caption");
}

static const char *name_of(const view_param *param)
{
    return param->label ? param->label : param->name;
}

void view_control_heading(view_control *self, const view_param *param)
{
    view_pack(self->box, make_name(self, param, view_paragraph(name_of(param), "above")));
}

GtkWidget *view_control_row(view_control *self, const view_param *param, const char *member)
{
    g_autofree char *whole = g_strconcat(name_of(param), member ? "." : NULL, member, NULL);
    const bool above = g_utf8_strlen(whole, -1) > MOST_LABEL_CHARS;
    if (above && !gtk_widget_get_first_child(self->box))
        view_control_heading(self, param);
    GtkWidget *row = view_pack(self->box, view_row(6, "line"));
    if (above && !member)
        return row;
    GtkWidget *label =
        view_pack(row, make_name(self, param, view_label(above ? member : whole, NULL)));
    gtk_widget_set_size_request(label, LABEL_WIDTH, -1);
    gtk_size_group_add_widget(self->labels, label);
    return row;
}

/* --- Fields --- */

static char *text_of(GtkWidget *field)
{
    char *text;
    g_object_get(GTK_IS_TEXT_VIEW(field) ? (void *)gtk_text_view_get_buffer(GTK_TEXT_VIEW(field))
                                         : field,
                 "text", &text, NULL);
    return text;
}

void view_control_set_field(view_control *self, GtkWidget *field, const char *text)
{
    g_autofree char *old = text_of(field), *valid = g_utf8_make_valid(text, -1);
    if (g_str_equal(valid, old))
        return;
    const bool was_deaf = self->deaf;
    self->deaf = true;
    if (GTK_IS_TEXT_VIEW(field))
        gtk_text_buffer_set_text(gtk_text_view_get_buffer(GTK_TEXT_VIEW(field)), valid, -1);
    else
        gtk_editable_set_text(GTK_EDITABLE(field), valid);
    self->deaf = was_deaf;
}

void view_control_apply_typing(view_control *self)
{
    GtkWidget *field = g_steal_pointer(&self->typed_in);
    if (!field || self->deaf)
        return;
    g_autofree char *typed = g_strstrip(text_of(field));
    g_autofree char *value = self->kind->read(self, field, typed);
    view_control_send(self, value);
}

static void on_type(view_control *self, GObject *source)
{
    if (!self->deaf)
        self->typed_in = g_object_get_data(source, "field");
}

void view_control_watch_typing(view_control *self, GtkWidget *field)
{
    void *source =
        GTK_IS_TEXT_VIEW(field) ? (void *)gtk_text_view_get_buffer(GTK_TEXT_VIEW(field)) : field;
    g_object_set_data(source, "field", field);
    VIEW_HANDLE(source, "changed", on_type, self);
    GtkEventController *focus = gtk_event_controller_focus_new();
    VIEW_HANDLE(focus, "leave", view_control_apply_typing, self);
    gtk_widget_add_controller(field, focus);
    if (!self->entrance)
        self->entrance = field;
}

GtkWidget *view_control_field(view_control *self, bool number)
{
    GtkWidget *field = g_object_new(GTK_TYPE_ENTRY, "width-chars", FIELD_CHARS, "max-width-chars",
                                    FIELD_CHARS, "hexpand", !number, "xalign", number ? 1.0 : 0.0,
                                    "valign", GTK_ALIGN_CENTER, NULL);
    view_control_watch_typing(self, field);
    VIEW_HANDLE(field, "activate", view_control_apply_typing, self);
    return view_style_as(field, number ? "figures" : NULL);
}
