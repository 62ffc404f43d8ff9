/* The list of cards, in which each statement's steps hang from its heading. */
#include "ui/card.h"
#include "ui/controls.h"
#include "ui/widgets.h"

typedef struct cards {
    view_ui *ui;
    GtkWidget *list, *hint;
    GtkAdjustment *scroll;
    double top; /* of what is in sight */
    bool reveal_end;
    guint refresher;
} cards;

static view_card *find_card(GtkWidget *after, int32_t id)
{
    for (GtkWidget *each = after; (each = gtk_widget_get_next_sibling(each));)
        if (view_card_of(each)->id == id)
            return view_card_of(each);
    return NULL;
}

static bool is_variable(const view_steps *steps, guint index)
{
    return index < steps->list->len && view_step_kind(view_steps_at(steps, index)) == VIEW_VARIABLE;
}

static gboolean refresh(void *data)
{
    cards *self = data;
    self->refresher = 0;
    const view_steps *steps = &self->ui->session->steps;
    GtkWidget *previous = self->hint;
    gtk_widget_set_visible(self->hint, steps->list->len == 0);
    bool headed = false;
    for (guint i = 0; i < steps->list->len; i++) {
        const view_step *step = view_steps_at(steps, i);
        view_card *each = find_card(previous, step->order.id);
        if (!each) {
            each = view_card_create(self->ui, step);
            gtk_box_insert_child_after(GTK_BOX(self->list), each->frame, previous);
            self->reveal_end = step->order.id == self->ui->session->selected;
        } else if (gtk_widget_get_prev_sibling(each->frame) != previous) {
            gtk_box_reorder_child_after(GTK_BOX(self->list), each->frame, previous);
        }
        headed |= view_is_head(view_step_kind(step));
        view_style_if(each->frame, "grouped", headed && view_step_kind(step) == VIEW_STEP);
        /* Variables in a row look like one card. */
        view_style_if(each->frame, "continues", i > 0 && is_variable(steps, i - 1));
        view_style_if(each->frame, "continued", is_variable(steps, i + 1));
        view_card_refresh(each, i);
        previous = each->frame;
    }
    for (GtkWidget *gone; (gone = gtk_widget_get_next_sibling(previous));)
        view_card_discard(view_card_of(gone));
    return G_SOURCE_REMOVE;
}

static void mark(void *data)
{
    const cards *self = data;
    for (GtkWidget *each = self->hint; (each = gtk_widget_get_next_sibling(each));)
        view_card_mark(view_card_of(each));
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
    const view_card *last = view_card_of(gtk_widget_get_last_child(self->list));
    self->reveal_end &= last && !last->body;
}

static bool is_in_sight(const graphene_rect_t *place, double top, double height)
{
    return place->origin.y + place->size.height > top && place->origin.y < top + height;
}

/* A control that is scrolled away gives up the keyboard. It would change unseen, or open its menu
 * off the screen. */
static void on_scroll(GtkAdjustment *scroll, cards *self)
{
    const double was = self->top, height = gtk_adjustment_get_page_size(scroll);
    self->top = gtk_adjustment_get_value(scroll);
    GtkWidget *focus = gtk_window_get_focus(self->ui->window);
    if (!focus || !gtk_widget_is_ancestor(focus, self->list))
        return;
    GtkWidget *menu = gtk_widget_get_ancestor(focus, GTK_TYPE_DROP_DOWN);
    graphene_rect_t place;
    if (gtk_widget_compute_bounds(menu ? menu : focus, self->list, &place) &&
        is_in_sight(&place, was, height) && !is_in_sight(&place, self->top, height))
        gtk_widget_grab_focus(self->ui->canvas);
}

static gboolean focus_step(G_GNUC_UNUSED GtkWidget *window, GVariant *number, void *data)
{
    const cards *self = data;
    GtkWidget *frame = self->hint;
    for (int32_t i = 0; frame && i < g_variant_get_int32(number);) {
        frame = gtk_widget_get_next_sibling(frame);
        i += frame && !gtk_widget_has_css_class(frame, "picture");
    }
    const view_card *found = frame ? view_card_of(frame) : NULL;
    /* With its title, and at once, as the next key may open a menu. */
    graphene_rect_t place;
    if (found && gtk_widget_compute_bounds(frame, self->list, &place))
        gtk_adjustment_clamp_page(self->scroll, place.origin.y, place.origin.y + place.size.height);
    if (found && found->controls && view_controls_focus(found->controls))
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
    self->list = view_column(0, "steps");
    self->hint = view_pack(self->list, view_style_as(gtk_label_new(NULL), "hint"));
    g_object_set(self->hint, "label",
                 "No steps yet.\nAdd one, type a chain, or drop a shader here.", "justify",
                 GTK_JUSTIFY_CENTER, "wrap", TRUE, NULL);
    GtkWidget *scroller = view_scroller(
        g_object_new(GTK_TYPE_VIEWPORT, "child", self->list, "scroll-to-focus", TRUE, NULL), 0);
    self->scroll = gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(scroller));
    g_signal_connect(self->scroll, "changed", G_CALLBACK(on_resize), self);
    g_signal_connect(self->scroll, "value-changed", G_CALLBACK(on_scroll), self);
    install_keys(self);
    g_signal_connect_swapped(self->list, "destroy", G_CALLBACK(on_destroy), self);
    view_ui_listen(ui, VIEW_NEWS_STEPS, refresh_soon, self);
    view_ui_listen(ui, VIEW_NEWS_STATE, mark, self);
    return scroller;
}
