/* The list of steps: a card for each, which lasts as long as its step does. A variable's is
 * just its control, and a statement's head is a heading. */
#include "model/values.h"
#include "shared/text.h"
#include "ui/controls.h"
#include "ui/widgets.h"

typedef struct card {
    view_ui *ui;
    int32_t id;
    GtkWidget *frame, *head, *toggle, *about, *up, *down, *body;
    GPtrArray *controls;
    char *signature; /* of the parameters that the controls were made for */
} card;

typedef struct cards {
    view_ui *ui;
    GtkWidget *list, *hint;
    bool reveal_end;
    guint refresher;
} cards;

static card *card_of(GtkWidget *frame)
{
    return g_object_get_data(G_OBJECT(frame), "card");
}

static void free_card(void *data)
{
    card *self = data;
    g_ptr_array_unref(self->controls);
    g_free(self->signature);
    g_free(self);
}

static void on_toggle(const card *self)
{
    view_session_switch(self->ui->session, self->id,
                        gtk_switch_get_active(GTK_SWITCH(self->toggle)));
}

static void on_move(GtkWidget *button, const card *self)
{
    view_session_move(self->ui->session, self->id, button == self->up ? -1 : 1);
}

static void on_remove(const card *self)
{
    view_session_remove(self->ui->session, self->id);
}

static void add_step_head(card *self, const view_step *step)
{
    GtkWidget *head = self->head;
    self->toggle = view_pack(head, g_object_new(GTK_TYPE_SWITCH, "active", !step->off, "valign",
                                                GTK_ALIGN_CENTER, "focus-on-click", FALSE,
                                                "tooltip-text", "Switch the step on or off", NULL));
    GtkWidget *name = view_pack(head, view_label(step->name, "name"));
    const pxf_filter_info *filter = pxf_filter_find(step->name);
    g_object_set(name, "tooltip-text", filter ? filter->help : NULL, "ellipsize",
                 PANGO_ELLIPSIZE_END, NULL);
    self->about = view_pack(head, view_filler("", "quiet"));
    self->up = view_pack(head, view_icon_button("go-up-symbolic", "Move up"));
    self->down = view_pack(head, view_icon_button("go-down-symbolic", "Move down"));
    GtkWidget *remove = view_pack(head, view_icon_button("window-close-symbolic", "Remove"));
    g_signal_connect_swapped(self->toggle, "notify::active", G_CALLBACK(on_toggle), self);
    g_signal_connect(self->up, "clicked", G_CALLBACK(on_move), self);
    g_signal_connect(self->down, "clicked", G_CALLBACK(on_move), self);
    g_signal_connect_swapped(remove, "clicked", G_CALLBACK(on_remove), self);
}

static card *create_card(view_ui *ui, const view_step *step)
{
    const int32_t kind = view_step_kind(step);
    const char *style = kind == VIEW_STEP ? "step" : kind == VIEW_VARIABLE ? "variable" : "picture";
    card *self = g_new(card, 1);
    *self = (card){.ui = ui,
                   .id = step->order.id,
                   .frame = view_column(0, style),
                   .controls = g_ptr_array_new_with_free_func(view_control_retire)};
    g_object_set_data_full(G_OBJECT(self->frame), "card", self, free_card);
    self->head = view_pack(self->frame, view_row(0, "head"));
    if (kind == VIEW_STEP)
        add_step_head(self, step);
    else
        self->about = view_pack(self->head, view_filler("", "code"));
    return self;
}

static char *signature_of(const view_sketch *sketch)
{
    GString *text = g_string_new("");
    for (int32_t i = 0; i < sketch->param_count; i++) {
        const view_param *param = &sketch->params[i];
        g_string_append_printf(text, "%s %d %d %d %a %a;", param->name, param->kind, param->length,
                               view_values_is_vector(param), param->slider_min, param->slider_max);
    }
    return g_string_free(text, FALSE);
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

static void discard(const view_ui *ui, GtkWidget *widget)
{
    GtkWidget *focus = gtk_window_get_focus(ui->window);
    bool had_keyboard = focus && gtk_widget_is_ancestor(focus, widget);
    close_menus(widget);
    if (had_keyboard)
        gtk_widget_grab_focus(ui->canvas);
    gtk_box_remove(GTK_BOX(gtk_widget_get_parent(widget)), widget);
}

static void create_controls(card *self, const view_sketch *sketch)
{
    g_ptr_array_set_size(self->controls, 0);
    if (self->body)
        discard(self->ui, self->body);
    self->body = view_pack(self->frame, view_column(2, "values"));
    gtk_widget_set_visible(self->body, sketch->param_count > 0);
    GtkWidget *options = NULL;
    for (int32_t i = 0; i < sketch->param_count; i++) {
        const view_param *param = &sketch->params[i];
        if (param->advanced && !options)
            options = view_column(2, NULL);
        g_ptr_array_add(
            self->controls,
            view_control_create(self->ui, self->id, param, param->advanced ? options : self->body));
    }
    if (options)
        view_pack(self->body,
                  g_object_new(GTK_TYPE_EXPANDER, "label", "Options", "child", options, NULL));
}

static void refresh_head(const card *self, const view_step *step, bool first, bool last)
{
    if (self->toggle) {
        gtk_widget_set_sensitive(self->up, !first);
        gtk_widget_set_sensitive(self->down, !last);
        view_label_set(self->about, "%s", step->failed && !step->off ? "does not load" : "");
        return;
    }
    g_autofree char *text = view_text_shorten(step->current, self->ui->session->steps.directory);
    view_label_set(self->about, "%s",
                   text[0]                             ? text
                   : view_step_kind(step) == VIEW_HEAD ? "the result"
                                                       : "then");
    gtk_widget_set_visible(self->head, view_step_kind(step) != VIEW_VARIABLE || !step->sketch);
}

static void refresh_card(card *self, const view_step *step, bool first, bool last)
{
    refresh_head(self, step, first, last);
    view_style_if(self->frame, "off", step->off);
    view_style_if(self->frame, "failed", step->failed && !step->off);
    if (!step->sketch)
        return;
    char *signature = signature_of(step->sketch);
    bool renewed = g_strcmp0(signature, self->signature) != 0;
    g_free(self->signature);
    self->signature = signature;
    if (renewed)
        create_controls(self, step->sketch);
    gtk_widget_set_sensitive(self->body, !step->off);
    /* An answer that is already out of date would pull a slider from under the pointer. */
    if (renewed || (!self->ui->session->edited && !step->failed))
        for (guint i = 0; i < self->controls->len; i++)
            view_control_show(self->controls->pdata[i], &step->sketch->params[i]);
}

static card *find_card(GtkWidget *after, int32_t id)
{
    for (GtkWidget *each = after; (each = gtk_widget_get_next_sibling(each));)
        if (card_of(each)->id == id)
            return card_of(each);
    return NULL;
}

static gboolean refresh(void *data)
{
    cards *self = data;
    self->refresher = 0;
    const view_steps *steps = &self->ui->session->steps;
    GtkWidget *previous = self->hint;
    gtk_widget_set_visible(self->hint, steps->list->len == 0);
    for (guint i = 0; i < steps->list->len; i++) {
        const view_step *step = view_steps_at(steps, i);
        bool last = i + 1 == steps->list->len;
        card *each = find_card(previous, step->order.id);
        if (!each) {
            each = create_card(self->ui, step);
            gtk_box_insert_child_after(GTK_BOX(self->list), each->frame, previous);
            self->reveal_end = last && gtk_widget_get_mapped(self->list);
        } else if (gtk_widget_get_prev_sibling(each->frame) != previous) {
            gtk_box_reorder_child_after(GTK_BOX(self->list), each->frame, previous);
        }
        refresh_card(each, step, i == 0, last);
        previous = each->frame;
    }
    for (GtkWidget *gone; (gone = gtk_widget_get_next_sibling(previous));) {
        g_ptr_array_set_size(card_of(gone)->controls, 0);
        discard(self->ui, gone);
    }
    return G_SOURCE_REMOVE;
}

/* News may come in the middle of an event, such as the keyboard's move into a card that is about to
 * go. GTK would then use widgets that were freed, so they change only between events. */
static void refresh_soon(void *data)
{
    cards *self = data;
    if (!self->refresher)
        self->refresher = g_idle_add_full(G_PRIORITY_HIGH, refresh, self, NULL);
}

static void on_destroy(cards *self)
{
    g_clear_handle_id(&self->refresher, g_source_remove);
}

/* A step that has just been added is kept in sight as it gains its controls. */
static void on_resize(GtkAdjustment *scroll, cards *self)
{
    if (self->reveal_end)
        gtk_adjustment_set_value(scroll, gtk_adjustment_get_upper(scroll));
    const card *last = card_of(gtk_widget_get_last_child(self->list));
    self->reveal_end &= last && !last->body;
}

static gboolean focus_step(G_GNUC_UNUSED GtkWidget *window, GVariant *number, void *data)
{
    const cards *self = data;
    GtkWidget *frame = self->hint;
    for (int32_t i = 0; frame && i < g_variant_get_int32(number);) {
        frame = gtk_widget_get_next_sibling(frame);
        i += frame && !gtk_widget_has_css_class(frame, "picture");
    }
    const card *found = frame ? card_of(frame) : NULL;
    for (guint i = 0; found && i < found->controls->len; i++)
        if (view_control_focus(found->controls->pdata[i]))
            return TRUE;
    return found && found->toggle && gtk_widget_grab_focus(found->toggle);
}

static void install_keys(cards *self)
{
    GtkEventController *keys = gtk_shortcut_controller_new();
    for (int32_t number = 1; number <= 9; number++)
        gtk_shortcut_controller_add_shortcut(
            GTK_SHORTCUT_CONTROLLER(keys),
            gtk_shortcut_new_with_arguments(
                gtk_keyval_trigger_new(GDK_KEY_0 + number, GDK_ALT_MASK),
                gtk_callback_action_new(focus_step, self, NULL), "i", number));
    gtk_widget_add_controller(GTK_WIDGET(self->ui->window), keys);
}

GtkWidget *view_cards_create(view_ui *ui)
{
    cards *self = VIEW_UI_PART(ui, cards);
    self->ui = ui;
    self->list = view_column(8, "steps");
    self->hint = view_pack(self->list, view_style_as(gtk_label_new(NULL), "hint"));
    g_object_set(self->hint, "label",
                 "No steps yet.\nAdd one, type a chain, or drop a kernel here.", "justify",
                 GTK_JUSTIFY_CENTER, "wrap", TRUE, NULL);
    GtkWidget *scroller = view_scroller(
        g_object_new(GTK_TYPE_VIEWPORT, "child", self->list, "scroll-to-focus", TRUE, NULL), 0);
    g_signal_connect(gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(scroller)), "changed",
                     G_CALLBACK(on_resize), self);
    install_keys(self);
    g_signal_connect_swapped(self->list, "destroy", G_CALLBACK(on_destroy), self);
    view_ui_listen(ui, VIEW_NEWS_STEPS, refresh_soon, self);
    return scroller;
}
