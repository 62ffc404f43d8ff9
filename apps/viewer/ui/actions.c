/* The one table of what the keys, the menu and the buttons do. */
#include "model/export.h"
#include "model/pointer.h"
#include "ui/ui.h"
#include "ui/widgets.h"

typedef struct action {
    const char *name, *label;
    const char *keys; /* the first is the one shown */
    int section;      /* of the menu, from 1; 0 if it is not there */
} action;

static const action actions[] = {
    {"open", "Open…", "<Control>o", 1},
    {"save", "Save the result…", "<Control>s", 1},
    {"open-chain", "Open a chain…", "<Control><Shift>o", 1},
    {"save-chain", "Save the chain", "<Control><Shift>s", 1},
    {"save-chain-as", "Save the chain as…", "<Control><Alt>s", 1},
    {"copy", "Copy the command", "<Control>c|<Control><Shift>c", 1},
    {"reload", "Reload", "<Control>r|F5", 1},
    {"undo", "Undo", "<Control>z", 2},
    {"redo", "Redo", "<Control><Shift>z|<Control>y", 2},
    {"add", "Add a step…", "<Control>k|a", 2},
    {"edit", "Edit the chain's text", "<Control>l", 2},
    {"devices", "Choose the device…", "<Control>d", 2},
    {"compare", "Before and after", "b|<Control>b", 3},
    {"zoom-in", "Zoom in", "plus|equal|KP_Add|<Control>plus|<Control>equal", 3},
    {"zoom-out", "Zoom out", "minus|KP_Subtract|<Control>minus", 3},
    {"zoom-fit", "Fit the window", "0|KP_0|<Control>0", 3},
    {"zoom-actual", "Actual pixels", "1|KP_1|<Control>1", 3},
    {"fullscreen", "Full screen", "F11", 3},
    {"play", "Play or pause", "space", 4},
    {"next", "Next frame", "period", 4},
    {"previous", "Previous frame", "comma", 4},
    {"rewind", "Reset to the start", "Home", 4},
    {"quit", "Quit", "<Control>q|<Control>w", 5},
    {"cancel", "Cancel the save", "<Control>period", 0},
    {"leave", "Back to the picture", "Escape", 0},
};

static const action *const actions_end = actions + G_N_ELEMENTS(actions);

static char *detailed_name(const action *which)
{
    return g_strconcat("view.", which->name, NULL);
}

static char *first_key(const action *which)
{
    return g_strndup(which->keys, strcspn(which->keys, "|"));
}

GMenuModel *view_actions_menu(void)
{
    GMenu *menu = g_menu_new();
    for (const action *each = actions; each->section;) {
        g_autoptr(GMenu) section = g_menu_new();
        for (int number = each->section; each->section == number; each++) {
            g_autofree char *name = detailed_name(each), *key = first_key(each);
            g_autoptr(GMenuItem) item = g_menu_item_new(each->label, name);
            g_menu_item_set_attribute(item, "accel", "s", key);
            g_menu_append_item(section, item);
        }
        g_menu_append_section(menu, NULL, G_MENU_MODEL(section));
    }
    return G_MENU_MODEL(menu);
}

GtkWidget *view_actions_button(const char *name, const char *icon, const char *label)
{
    const action *which = actions;
    while (!g_str_equal(which->name, name))
        which++;
    g_autofree char *detailed = detailed_name(which), *key = first_key(which);
    guint symbol;
    GdkModifierType modifiers;
    gtk_accelerator_parse(key, &symbol, &modifiers);
    g_autofree char *shown = gtk_accelerator_get_label(symbol, modifiers);
    g_autofree char *tooltip = g_strdup_printf("%s (%s)", which->label, shown);
    GtkWidget *button = view_icon_button(icon, tooltip);
    if (label) {
        gtk_button_set_label(GTK_BUTTON(button), label);
        gtk_widget_remove_css_class(button, "flat");
    }
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), detailed);
    return button;
}

static void copy(void *data)
{
    const view_ui *ui = data;
    g_autofree char *command = view_export_command(ui->session);
    gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(ui->window)), command);
    const view_moment *moment = &ui->session->result.moment;
    view_session_notify(
        ui->session, "Copied%s%s: %s", moment->time > 0 ? " (it starts from time 0)" : "",
        view_session_follows_pointer(ui->session) ? " (without the mouse)" : "", command);
}

static void reload(void *session)
{
    view_session_reload(session);
}

static void undo(void *data)
{
    view_ui *ui = data;
    view_ui_commit(ui);
    view_history_undo(ui->session);
}

static void redo(void *data)
{
    view_ui *ui = data;
    view_ui_commit(ui);
    view_history_redo(ui->session);
}

static void compare(void *data)
{
    view_session *session = data;
    view_session_compare(session, !session->comparing);
}

static void fullscreen(void *window)
{
    (gtk_window_is_fullscreen(window) ? gtk_window_unfullscreen : gtk_window_fullscreen)(window);
}

static void quit(void *window)
{
    gtk_window_close(window);
}

static void leave(void *data)
{
    const view_ui *ui = data;
    if (gtk_widget_has_focus(ui->canvas) && !ui->session->selected)
        gtk_window_unfullscreen(ui->window);
    view_session_select(ui->session, 0);
    gtk_widget_grab_focus(ui->canvas);
}

void view_actions_install(view_ui *ui)
{
    /* It hears only what the focused widget leaves, so plain letters can still be typed. */
    GtkEventController *keys = gtk_shortcut_controller_new();
    /* But there is one history, so a field must not keep these for its own. */
    GtkEventController *first = gtk_shortcut_controller_new();
    gtk_event_controller_set_propagation_phase(first, GTK_PHASE_CAPTURE);
    for (const action *each = actions; each < actions_end; each++) {
        const bool is_history = g_str_equal(each->name, "undo") || g_str_equal(each->name, "redo");
        g_autofree char *name = detailed_name(each);
        g_auto(GStrv) triggers = g_strsplit(each->keys, "|", 0);
        for (char **trigger = triggers; *trigger; trigger++)
            gtk_shortcut_controller_add_shortcut(
                GTK_SHORTCUT_CONTROLLER(is_history ? first : keys),
                gtk_shortcut_new(gtk_shortcut_trigger_parse_string(*trigger),
                                 gtk_named_action_new(name)));
    }
    gtk_widget_add_controller(GTK_WIDGET(ui->window), keys);
    gtk_widget_add_controller(GTK_WIDGET(ui->window), first);
    gtk_widget_insert_action_group(GTK_WIDGET(ui->window), "view", G_ACTION_GROUP(ui->actions));
    view_ui_offer(ui, "copy", copy, ui);
    view_ui_offer(ui, "undo", undo, ui);
    view_ui_offer(ui, "redo", redo, ui);
    view_ui_offer(ui, "reload", reload, ui->session);
    view_ui_offer(ui, "compare", compare, ui->session);
    view_ui_offer(ui, "fullscreen", fullscreen, ui->window);
    view_ui_offer(ui, "quit", quit, ui->window);
    view_ui_offer(ui, "leave", leave, ui);
}
