#include "ui/card.h"

#include "shared/text.h"
#include "ui/controls.h"
#include "ui/widgets.h"

view_card *view_card_of(GtkWidget *frame)
{
    return g_object_get_data(G_OBJECT(frame), "card");
}

static void free_card(void *data)
{
    view_card *self = data;
    g_clear_pointer(&self->controls, g_ptr_array_unref);
    g_free(self->signature);
    g_free(self);
}

static void on_toggle(const view_card *self)
{
    view_session_switch(self->ui->session, self->id,
                        gtk_switch_get_active(GTK_SWITCH(self->toggle)));
}

static void on_move(GtkWidget *button, const view_card *self)
{
    view_session_move(self->ui->session, self->id, button == self->up ? -1 : 1);
}

static void on_remove(const view_card *self)
{
    view_session_remove(self->ui->session, self->id);
}

static void on_press(const view_card *self)
{
    view_session_select(self->ui->session, self->id);
}

/* The name of a head's picture; NULL if that is the result. */
static const char *picture_of(const view_steps *steps, guint index)
{
    for (guint i = index + 1; i < steps->list->len; i++)
        if (view_is_head(view_step_kind(view_steps_at(steps, i))))
            return view_steps_at(steps, index)->name;
    return NULL;
}

static void on_show(const view_card *self)
{
    view_session *session = self->ui->session;
    guint index;
    if (!view_steps_find(&session->steps, self->id, &index))
        return;
    const char *name = picture_of(&session->steps, index);
    view_session_select(session, 0);
    view_session_show(session, g_strcmp0(name, session->shown) == 0 ? NULL : name);
}

static void add_titles(view_card *self, GtkWidget *row)
{
    GtkWidget *titles = view_pack(row, view_column(0, "titles"));
    gtk_widget_set_valign(titles, GTK_ALIGN_CENTER);
    self->title = view_pack(titles, view_paragraph("", "name"));
    self->about = view_pack(titles, view_paragraph("", "about"));
}

static void hear_presses(GtkWidget *widget, GCallback handler, void *data)
{
    GtkEventController *click = GTK_EVENT_CONTROLLER(gtk_gesture_click_new());
    gtk_event_controller_set_propagation_phase(click, GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(click, "pressed", handler, data);
    gtk_widget_add_controller(widget, click);
}

static void add_step_head(view_card *self, const view_step *step)
{
    GtkWidget *head = self->head = view_pack(self->frame, view_row(0, "head"));
    self->toggle = view_pack(head, g_object_new(GTK_TYPE_SWITCH, "active", !step->off, "valign",
                                                GTK_ALIGN_CENTER, "focus-on-click", FALSE,
                                                "tooltip-text", "Switch the step on or off", NULL));
    add_titles(self, head);
    const pxf_filter_info *filter = pxf_filter_find(step->name);
    gtk_widget_set_tooltip_text(self->title, filter ? filter->help : NULL);
    self->up = view_pack(head, view_icon_button("go-up-symbolic", "Move up"));
    self->down = view_pack(head, view_icon_button("go-down-symbolic", "Move down"));
    GtkWidget *remove = view_pack(head, view_icon_button("window-close-symbolic", "Remove"));
    g_signal_connect_swapped(self->toggle, "notify::active", G_CALLBACK(on_toggle), self);
    g_signal_connect(self->up, "clicked", G_CALLBACK(on_move), self);
    g_signal_connect(self->down, "clicked", G_CALLBACK(on_move), self);
    g_signal_connect_swapped(remove, "clicked", G_CALLBACK(on_remove), self);
    hear_presses(self->frame, G_CALLBACK(on_press), self);
    /* What was typed must reach the engine while the step is still there and on. */
    hear_presses(head, G_CALLBACK(view_ui_commit), self->ui);
}

static void add_heading(view_card *self)
{
    GtkWidget *row = view_row(8, NULL);
    self->head = view_pack(self->frame, view_icon_button(NULL, "Show this picture"));
    gtk_button_set_child(GTK_BUTTON(self->head), row);
    add_titles(self, row);
    self->eye = view_pack(row, gtk_image_new_from_icon_name("view-reveal-symbolic"));
    g_signal_connect_swapped(self->head, "clicked", G_CALLBACK(on_show), self);
}

view_card *view_card_create(view_ui *ui, const view_step *step)
{
    const int32_t kind = view_step_kind(step);
    const char *style = kind == VIEW_STEP ? "step" : kind == VIEW_VARIABLE ? "variable" : "picture";
    view_card *self = g_new(view_card, 1);
    *self = (view_card){.ui = ui, .id = step->order.id, .frame = view_column(0, style)};
    g_object_set_data_full(G_OBJECT(self->frame), "card", self, free_card);
    if (kind == VIEW_STEP)
        add_step_head(self, step);
    else if (kind == VIEW_VARIABLE)
        self->head = self->title = view_pack(self->frame, view_paragraph("", "code"));
    else
        add_heading(self);
    self->warnings = view_pack(self->frame, view_paragraph("", "warnings"));
    self->remarks = view_pack(self->frame, view_paragraph("", "remarks"));
    return self;
}

/* A menu that is removed while open keeps its grab, and the window hears nothing more. */
static void close_menus(GtkWidget *widget)
{
    if (GTK_IS_POPOVER(widget))
        gtk_popover_popdown(GTK_POPOVER(widget));
    for (GtkWidget *each = gtk_widget_get_first_child(widget); each;
         each = gtk_widget_get_next_sibling(each))
        close_menus(each);
}

static void take_keyboard_from(const view_ui *ui, GtkWidget *widget)
{
    GtkWidget *focus = gtk_window_get_focus(ui->window);
    const bool had_keyboard = focus && gtk_widget_is_ancestor(focus, widget);
    close_menus(widget);
    if (had_keyboard)
        gtk_widget_grab_focus(ui->canvas);
}

static void discard(const view_ui *ui, GtkWidget *widget)
{
    take_keyboard_from(ui, widget);
    gtk_box_remove(GTK_BOX(gtk_widget_get_parent(widget)), widget);
}

void view_card_discard(view_card *card)
{
    g_clear_pointer(&card->controls, g_ptr_array_unref);
    discard(card->ui, card->frame);
}

static void create_controls(view_card *self, const view_step *step)
{
    g_clear_pointer(&self->controls, g_ptr_array_unref);
    if (self->body)
        discard(self->ui, self->body);
    self->body = view_column(2, "values");
    gtk_box_insert_child_after(GTK_BOX(self->frame), self->body, self->head);
    gtk_widget_set_visible(self->body, step->sketch->param_count > 0);
    self->controls = view_controls_create(self->ui, step, self->body);
}

static void show_text(GtkWidget *label, const char *text)
{
    view_label_set(label, "%s", text);
    gtk_widget_set_visible(label, text[0] != 0);
}

static void refresh_step_head(const view_card *self, const view_step *step, guint index)
{
    gtk_widget_set_sensitive(self->up, index > 0);
    gtk_widget_set_sensitive(self->down, index + 1 < self->ui->session->steps.list->len);
    g_signal_handlers_block_by_func(self->toggle, G_CALLBACK(on_toggle), (void *)self);
    gtk_switch_set_active(GTK_SWITCH(self->toggle), !step->off);
    g_signal_handlers_unblock_by_func(self->toggle, G_CALLBACK(on_toggle), (void *)self);
    g_autofree char *file = view_step_file(step);
    g_autofree char *name = file ? g_filename_display_basename(file) : NULL;
    show_text(self->title, name ? name : step->name);
    show_text(self->about, step->failed && !step->off ? "does not load" : name ? step->name : "");
}

static void refresh_heading(const view_card *self, const view_step *step, guint index)
{
    const view_steps *steps = &self->ui->session->steps;
    const char *picture = picture_of(steps, index);
    const view_piece piece = {.text = step->current, .kind = view_step_kind(step)};
    g_autofree char *start = view_text_shorten(view_script_start(&piece), steps->directory);
    g_autofree char *from = g_strconcat(start[0] ? "from " : "", start, NULL);
    show_text(self->title, step->name[0] ? step->name : picture ? "Then" : "Result");
    show_text(self->about, from);
    gtk_widget_set_sensitive(self->head, !picture || picture[0]);
}

static void show_notices(GtkWidget *label, const view_step *step, bool remarks)
{
    g_autofree char *text = view_step_notices(step, remarks);
    show_text(label, text);
}

void view_card_refresh(view_card *card, guint index)
{
    const view_session *session = card->ui->session;
    const view_step *step = view_steps_at(&session->steps, index);
    if (card->toggle)
        refresh_step_head(card, step, index);
    else if (card->eye)
        refresh_heading(card, step, index);
    else
        show_text(card->title, step->sketch ? "" : step->current);
    view_style_if(card->frame, "off", step->off);
    view_style_if(card->frame, "failed", step->failed && !step->off);
    show_notices(card->warnings, step, false);
    show_notices(card->remarks, step, true);
    view_card_mark(card);
    if (!step->sketch)
        return;
    char *signature = view_controls_signature(step);
    bool renewed = g_strcmp0(signature, card->signature) != 0;
    g_free(card->signature);
    card->signature = signature;
    if (renewed)
        create_controls(card, step);
    if (step->off)
        take_keyboard_from(card->ui, card->body);
    gtk_widget_set_sensitive(card->body, !step->off);
    /* An answer that is already out of date would pull a slider from under the pointer. */
    if (renewed || (!session->edited && !step->failed))
        view_controls_show(card->controls, step);
}

void view_card_mark(const view_card *card)
{
    const view_session *session = card->ui->session;
    guint index;
    if (!view_steps_find(&session->steps, card->id, &index))
        return;
    view_style_if(card->frame, "selected", card->id == session->selected);
    if (card->eye)
        view_style_if(card->frame, "shown",
                      g_strcmp0(picture_of(&session->steps, index), session->shown) == 0);
}
