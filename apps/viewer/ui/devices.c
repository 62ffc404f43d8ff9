/* The device's menu. Listing devices loads every driver, so another process does it, and only once
 * the menu is opened. */
#include "ui/ui.h"
#include "ui/widgets.h"

typedef struct devices {
    view_session *session;
    GtkMenuButton *button;
    GMenu *menu;
    GSimpleAction *choice;
    bool asked;
} devices;

static void add_item(const devices *self, const char *id, const char *about)
{
    g_autofree char *text = g_strdup_printf("%s — %s", id, about);
    g_autoptr(GString) label = g_string_new(text);
    g_string_replace(label, "_", "__", 0);
    g_autoptr(GMenuItem) item = g_menu_item_new(label->str, NULL);
    g_menu_item_set_action_and_target(item, "view.device", "s", id);
    g_menu_append_item(self->menu, item);
}

static void on_listed(GObject *process, GAsyncResult *result, void *data)
{
    const devices *self = data;
    g_autofree char *listing = NULL;
    g_subprocess_communicate_utf8_finish(G_SUBPROCESS(process), result, &listing, NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(listing ? listing : "", "\n", 0);
    g_menu_remove(self->menu, g_menu_model_get_n_items(G_MENU_MODEL(self->menu)) - 1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", 2);
        if (g_strv_length(fields) == 2 && !g_str_equal(fields[0], "cpu"))
            add_item(self, fields[0], fields[1]);
    }
}

static void before_opening(G_GNUC_UNUSED GtkMenuButton *button, void *data)
{
    devices *self = data;
    if (self->asked)
        return;
    g_autoptr(GSubprocess) process = g_subprocess_new(
        G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, self->session->link.program, VIEW_DEVICES_FLAG, NULL);
    if (!process)
        return;
    self->asked = true;
    g_menu_append(self->menu, "Looking for GPUs…", "view.none");
    g_subprocess_communicate_utf8_async(process, NULL, NULL, on_listed, self);
}

static void on_choice(view_session *session, GVariant *id)
{
    view_session_use_device(session, g_variant_get_string(id, NULL));
}

static void refresh(void *data)
{
    const devices *self = data;
    const char *id = self->session->subject.device;
    id = id ? id : g_getenv("PIXFUSE_DEVICE");
    g_autofree char *shown = g_utf8_make_valid(id && id[0] ? id : "auto", -1);
    if (g_strcmp0(shown, gtk_menu_button_get_label(self->button)) == 0)
        return;
    gtk_menu_button_set_label(self->button, shown);
    g_simple_action_set_state(self->choice, g_variant_new_string(shown));
}

static void open_menu(void *button)
{
    gtk_menu_button_popup(button);
}

GtkWidget *view_devices_create(view_ui *ui)
{
    g_autoptr(GMenu) menu = g_menu_new();
    g_autoptr(GSimpleAction) choice =
        g_simple_action_new_stateful("device", G_VARIANT_TYPE_STRING, g_variant_new_string(""));
    g_signal_connect_swapped(choice, "activate", G_CALLBACK(on_choice), ui->session);
    g_action_map_add_action(G_ACTION_MAP(ui->actions), G_ACTION(choice));
    devices *self = VIEW_UI_PART(ui, devices);
    *self = (devices){.session = ui->session, .menu = menu, .choice = choice};
    add_item(self, "auto", "the fastest for each picture");
    add_item(self, "cpu", "the processor");
    self->button = g_object_new(GTK_TYPE_MENU_BUTTON, "menu-model", menu, "direction", GTK_ARROW_UP,
                                "has-frame", FALSE, "tooltip-text", "The device (Ctrl+D)",
                                "focus-on-click", FALSE, NULL);
    gtk_menu_button_set_create_popup_func(self->button, before_opening, self, NULL);
    view_ui_offer(ui, "devices", open_menu, self->button);
    view_ui_listen(ui, VIEW_NEWS_STATE, refresh, self);
    return GTK_WIDGET(self->button);
}
