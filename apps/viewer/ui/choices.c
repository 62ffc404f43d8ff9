/* Values that are picked: by a switch, a button or a list. */
#include "shared/text.h"
#include "ui/kinds.h"
#include "ui/widgets.h"

/* --- A switch --- */

static void on_toggle(view_control *self)
{
    if (!self->deaf)
        view_control_send(self,
                          gtk_switch_get_active(GTK_SWITCH(self->entrance)) ? "true" : "false");
}

static void build_switch(view_control *self, G_GNUC_UNUSED const view_step *step,
                         const view_param *param)
{
    self->entrance = view_pack(view_control_row(self, param, NULL), gtk_switch_new());
    gtk_widget_set_valign(self->entrance, GTK_ALIGN_CENTER);
    VIEW_HANDLE(self->entrance, "notify::active", on_toggle, self);
}

static void show_switch(view_control *self, G_GNUC_UNUSED const view_step *step,
                        const view_param *param)
{
    gtk_switch_set_active(GTK_SWITCH(self->entrance), g_strcmp0(param->value, "true") == 0);
}

const view_control_kind view_switch = {sizeof(view_control), build_switch, show_switch, NULL};

/* --- A button, for an event --- */

enum { POLL_MILLISECONDS = 10, MOST_POLLS = 200 };

typedef struct trigger {
    view_control base;
    int64_t frame; /* the first that had the event; -1 until it is shown */
    int32_t polls;
} trigger;

/* A changed value draws the shown frame again, so the event must last until a later one shows. */
static gboolean end_event(void *data)
{
    trigger *self = data;
    const view_session *session = self->base.ui->session;
    const int64_t frame = session->result.moment.frame;
    if (self->frame < 0 && view_session_is_answered(session))
        self->frame = frame;
    const bool over = self->frame >= 0 && (!session->player.playing || frame != self->frame);
    if (!over && self->base.dragging && ++self->polls < MOST_POLLS)
        return G_SOURCE_CONTINUE;
    view_control_send(&self->base, "false");
    view_control_drag(&self->base, false);
    return G_SOURCE_REMOVE;
}

static void on_trigger(trigger *self)
{
    if (self->base.dragging)
        return;
    self->frame = -1;
    self->polls = 0;
    view_control_drag(&self->base, true);
    view_control_send(&self->base, "true");
    g_timeout_add_full(G_PRIORITY_DEFAULT, POLL_MILLISECONDS, end_event,
                       view_control_acquire(&self->base), view_control_release);
}

static void build_trigger(view_control *self, G_GNUC_UNUSED const view_step *step,
                          const view_param *param)
{
    self->entrance =
        view_pack(view_control_row(self, param, NULL), gtk_button_new_with_label("Trigger"));
    VIEW_HANDLE(self->entrance, "clicked", on_trigger, self);
}

static void show_trigger(view_control *self, G_GNUC_UNUSED const view_step *step,
                         const view_param *param)
{
    view_style_if(self->entrance, "chosen", g_strcmp0(param->value, "true") == 0);
}

const view_control_kind view_trigger = {sizeof(trigger), build_trigger, show_trigger, NULL};

/* --- A list --- */

typedef struct menu {
    view_control base;
    guint first, end; /* of the parameter's own choices among the items */
    bool quotes;      /* they are not words of the language */
} menu;

static void on_choose(menu *self)
{
    if (self->base.deaf)
        return;
    GtkDropDown *list = GTK_DROP_DOWN(self->base.entrance);
    const guint index = gtk_drop_down_get_selected(list);
    GtkStringObject *item = gtk_drop_down_get_selected_item(list);
    const char *choice = item && index >= self->first ? gtk_string_object_get_string(item) : NULL;
    g_autofree char *quoted =
        choice && self->quotes && index < self->end ? view_text_quote(choice) : NULL;
    view_control_send(&self->base, quoted ? quoted : choice);
}

static void add_item(GtkStringList *items, const char *text)
{
    gtk_string_list_take(items, g_utf8_make_valid(text, -1));
}

static void build_menu(view_control *control, G_GNUC_UNUSED const view_step *step,
                       const view_param *param)
{
    menu *self = (menu *)control;
    GtkStringList *items = gtk_string_list_new(NULL);
    self->quotes = param->kind != PXF_PARAM_CHOICE;
    self->first = param->optional && !self->quotes;
    if (self->first)
        add_item(items, "default");
    for (const char *const *choice = param->choices; *choice; choice++)
        add_item(items, *choice);
    self->end = g_list_model_get_n_items(G_LIST_MODEL(items));
    control->entrance = view_pack(view_control_row(control, param, NULL),
                                  gtk_drop_down_new(G_LIST_MODEL(items), NULL));
    gtk_widget_set_hexpand(control->entrance, TRUE);
    VIEW_HANDLE(control->entrance, "notify::selected", on_choose, self);
}

static void show_menu(view_control *control, G_GNUC_UNUSED const view_step *step,
                      const view_param *param)
{
    const menu *self = (menu *)control;
    GtkDropDown *list = GTK_DROP_DOWN(control->entrance);
    GtkStringList *items = GTK_STRING_LIST(gtk_drop_down_get_model(list));
    g_autofree char *wanted = !param->value            ? NULL
                              : param->value[0] == '"' ? view_text_unquote(param->value)
                                                       : g_strdup(param->value);
    guint index = wanted ? self->first : 0;
    const char *each = "";
    for (; wanted && (each = gtk_string_list_get_string(items, index)); index++)
        if (index < (guint)param->choice_count && param->count == 1
                ? param->choice_numbers[index] == param->numbers[0]
                : g_str_equal(each, wanted))
            break;
    if (!each) /* a list of choices, or arithmetic, as the chain's text has it */
        add_item(items, wanted);
    gtk_drop_down_set_selected(list, index);
}

const view_control_kind view_menu = {sizeof(menu), build_menu, show_menu, NULL};
