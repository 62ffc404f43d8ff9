/* The title bar. */
#include "ui/ui.h"
#include "ui/widgets.h"

typedef struct header {
    view_ui *ui;
    GtkWidget *title, *shape, *compare, *undo, *redo;
} header;

static void refresh_title(void *data)
{
    const header *self = data;
    const char *input = self->ui->session->subject.input;
    g_autofree char *name = !input                    ? g_strdup("No input")
                            : g_str_equal(input, "-") ? g_strdup("Standard input")
                                                      : g_filename_display_basename(input);
    g_autofree char *title = g_strdup_printf("%s - pixfuse", name);
    view_label_set(self->title, "%s", input ? name : "pixfuse");
    gtk_window_set_title(self->ui->window, input ? title : "pixfuse");
}

static void refresh_state(void *data)
{
    static const char *const channels[] = {"", "gray", "gray and alpha", "RGB", "RGBA"};
    const header *self = data;
    const view_session *session = self->ui->session;
    view_shape shape = session->result.shapes[VIEW_AFTER];
    shape.width = session->port.picture.width;
    shape.height = session->port.picture.height;
    view_style_if(self->compare, "chosen", session->comparing);
    gtk_widget_set_visible(self->shape, shape.width > 0);
    view_label_set(self->shape, "%d × %d · %s %s", shape.width, shape.height,
                   shape.type == PXF_U8    ? "8-bit"
                   : shape.type == PXF_U16 ? "16-bit"
                                           : "float",
                   channels[shape.channels]);
}

/* The actions stay on, as a field may hold typing that is no change yet. */
static void refresh_history(void *data)
{
    const header *self = data;
    view_style_if(self->undo, "idle", !view_history_can_undo(self->ui->session));
    view_style_if(self->redo, "idle", !view_history_can_redo(self->ui->session));
}

static GtkWidget *centred_label(const char *style)
{
    return view_style_as(g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL),
                         style);
}

GtkWidget *view_header_create(view_ui *ui)
{
    header *self = VIEW_UI_PART(ui, header);
    GtkWidget *titles = view_column(0, NULL);
    gtk_widget_set_valign(titles, GTK_ALIGN_CENTER);
    self->ui = ui;
    self->title = view_pack(titles, centred_label("title"));
    self->shape = view_pack(titles, centred_label("subtitle"));
    self->compare = view_actions_button("compare", NULL, "Before | After");

    g_autoptr(GMenuModel) menu = view_actions_menu();
    GtkHeaderBar *bar = GTK_HEADER_BAR(gtk_header_bar_new());
    gtk_header_bar_set_title_widget(bar, titles);
    gtk_header_bar_pack_start(bar, view_actions_button("open", NULL, "Open"));
    self->undo = view_actions_button("undo", "edit-undo-symbolic", NULL);
    self->redo = view_actions_button("redo", "edit-redo-symbolic", NULL);
    gtk_header_bar_pack_start(bar, self->undo);
    gtk_header_bar_pack_start(bar, self->redo);
    gtk_header_bar_pack_start(bar, self->compare);
    gtk_header_bar_pack_end(bar, g_object_new(GTK_TYPE_MENU_BUTTON, "menu-model", menu, "icon-name",
                                              "open-menu-symbolic", "primary", TRUE, "tooltip-text",
                                              "Menu and shortcuts (F10)", "focus-on-click", FALSE,
                                              "valign", GTK_ALIGN_CENTER, NULL));
    gtk_header_bar_pack_end(bar, view_actions_button("save", NULL, "Save result"));
    gtk_header_bar_pack_end(bar, view_actions_button("copy", NULL, "Copy command"));
    view_ui_listen(ui, VIEW_NEWS_INPUT, refresh_title, self);
    view_ui_listen(ui, VIEW_NEWS_STEPS, refresh_history, self);
    view_ui_listen(ui, VIEW_NEWS_STATE, refresh_state, self);
    return GTK_WIDGET(bar);
}
