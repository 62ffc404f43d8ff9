/* Values that are typed: on a line, in an area that grows, or cell by cell. */
#include "model/values.h"
#include "shared/text.h"
#include "ui/kinds.h"
#include "ui/widgets.h"

/* --- A line, with a button for a colour or a file --- */

typedef struct field {
    view_control base;
    pxf_param_kind kind;
    GtkWidget *text, *colour;
} field;

static bool is_file(const field *self)
{
    return self->kind == PXF_PARAM_FILE || self->kind == PXF_PARAM_IMAGE;
}

static void on_colour(view_control *self, GtkColorChooser *chooser)
{
    GdkRGBA rgba;
    gtk_color_chooser_get_rgba(chooser, &rgba);
    double numbers[] = {rgba.red, rgba.green, rgba.blue, rgba.alpha};
    g_autofree char *value = view_values_write_colour(numbers);
    view_control_send(self, value);
}

static void on_file(void *self, const char *path)
{
    g_autofree char *value = view_text_quote(path);
    view_control_send(self, value);
}

static void on_browse(view_control *self)
{
    view_files_ask(self->ui, "Choose a file", on_file, view_control_acquire(self),
                   view_control_release);
}

static char *read_text(view_control *control, G_GNUC_UNUSED GtkWidget *widget, const char *typed)
{
    return typed[0] ? view_values_from_text(((field *)control)->kind, typed) : NULL;
}

static void build_field(view_control *control, G_GNUC_UNUSED const view_step *step,
                        const view_param *param)
{
    field *self = (field *)control;
    self->kind = view_values_is_colour(param) ? PXF_PARAM_COLOR : (pxf_param_kind)param->kind;
    GtkWidget *row = view_control_row(control, param, NULL);
    self->text = view_pack(row, view_control_field(control, false));
    gtk_entry_set_placeholder_text(GTK_ENTRY(self->text),
                                   param->automatic ? param->automatic : "–");
    if (self->kind == PXF_PARAM_COLOR) {
        self->colour = view_pack(row, g_object_new(GTK_TYPE_COLOR_BUTTON, "use-alpha",
                                                   param->length != 3, "show-editor", TRUE, NULL));
        VIEW_HANDLE(self->colour, "color-set", on_colour, self);
    } else if (is_file(self)) {
        VIEW_HANDLE(view_pack(row, view_icon_button("document-open-symbolic", "Choose a file")),
                    "clicked", on_browse, self);
    }
    if (self->kind == PXF_PARAM_FILE)
        control->entrance = NULL;
}

static void show_field(view_control *control, G_GNUC_UNUSED const view_step *step,
                       const view_param *param)
{
    const field *self = (field *)control;
    if (!control->sent && g_strcmp0(control->shown, param->value) == 0)
        return;
    g_autofree char *text = view_values_to_text(param, control->ui->session->steps.directory);
    view_control_set_field(control, self->text, text);
    if (is_file(self))
        gtk_editable_set_position(GTK_EDITABLE(self->text), -1);
    if (self->colour) {
        const double *v = param->numbers;
        GdkRGBA rgba = {CLAMP(v[0], 0, 1), CLAMP(v[1], 0, 1), CLAMP(v[2], 0, 1),
                        param->count < 4 ? 1 : CLAMP(v[3], 0, 1)};
        gtk_color_chooser_set_rgba(GTK_COLOR_CHOOSER(self->colour), &rgba);
    }
}

const view_control_kind view_field = {sizeof(field), build_field, show_field, read_text};

/* --- An area, for a formula or a list of rows --- */

enum { LEAST_AREA_HEIGHT = 48, MOST_AREA_HEIGHT = 320, AREA_MARGIN = 6 };

static gboolean on_area_key(view_control *self, guint key, G_GNUC_UNUSED guint code,
                            GdkModifierType held)
{
    if ((key != GDK_KEY_Return && key != GDK_KEY_KP_Enter) || held & GDK_SHIFT_MASK)
        return FALSE;
    view_control_apply_typing(self);
    return TRUE;
}

static void build_area(view_control *control, G_GNUC_UNUSED const view_step *step,
                       const view_param *param)
{
    field *self = (field *)control;
    self->kind = (pxf_param_kind)param->kind;
    view_control_heading(control, param);
    GtkWidget *scroller =
        view_text_area(&self->text, LEAST_AREA_HEIGHT, MOST_AREA_HEIGHT, AREA_MARGIN);
    view_pack(control->box, view_style_as(scroller, "area"));
    g_object_set(self->text, "left-margin", AREA_MARGIN, "right-margin", AREA_MARGIN,
                 "tooltip-text", "Enter applies it, and Shift+Enter starts a new line.", NULL);
    view_control_watch_typing(control, self->text);
    GtkEventController *keys = gtk_event_controller_key_new();
    VIEW_HANDLE(keys, "key-pressed", on_area_key, self);
    gtk_widget_add_controller(self->text, keys);
}

static void show_area(view_control *control, G_GNUC_UNUSED const view_step *step,
                      const view_param *param)
{
    g_autofree char *plain = view_values_to_text(param, control->ui->session->steps.directory);
    g_autoptr(GString) text = g_string_new(plain);
    if (param->kind == PXF_PARAM_LIST)
        g_string_replace(text, "], [", "],\n [", 0);
    view_control_set_field(control, ((field *)control)->text, text->str);
}

/* A caption may begin with a bracket, and is no list for that. */
static char *read_area(view_control *control, GtkWidget *widget, const char *typed)
{
    return ((field *)control)->kind == PXF_PARAM_TEXT ? view_text_quote(typed)
                                                      : read_text(control, widget, typed);
}

const view_control_kind view_area = {sizeof(field), build_area, show_area, read_area};

/* --- Cells, for a small matrix --- */

typedef struct grid {
    view_control base;
    view_table table;
    GtkWidget *cells[VIEW_MOST_CELLS];
} grid;

static char *read_cell(view_control *control, GtkWidget *cell, const char *typed)
{
    grid *self = (grid *)control;
    int32_t index = 0;
    while (self->cells[index] != cell)
        index++;
    /* The other cells may have been typed in since the last answer. */
    for (int32_t i = 0; i < self->table.rows * self->table.columns; i++)
        view_values_read_number(gtk_editable_get_text(GTK_EDITABLE(self->cells[i])),
                                &self->table.numbers[i]);
    return view_values_write_table(&self->table, index, typed[0] ? typed : "0");
}

static void build_grid(view_control *control, G_GNUC_UNUSED const view_step *step,
                       const view_param *param)
{
    grid *self = (grid *)control;
    view_values_read_table(param->value, &self->table);
    view_control_heading(control, param);
    GtkWidget *cells =
        view_pack(control->box, g_object_new(GTK_TYPE_GRID, "column-spacing", 4, "row-spacing", 2,
                                             "column-homogeneous", TRUE, NULL));
    const int32_t columns = self->table.columns;
    for (int32_t i = 0; i < self->table.rows * columns; i++) {
        self->cells[i] = view_control_field(control, true);
        g_object_set(self->cells[i], "hexpand", TRUE, "width-chars", 3, "xalign", 0.5, NULL);
        gtk_grid_attach(GTK_GRID(cells), self->cells[i], i % columns, i / columns, 1, 1);
    }
}

static void show_grid(view_control *control, G_GNUC_UNUSED const view_step *step,
                      const view_param *param)
{
    grid *self = (grid *)control;
    view_values_read_table(param->value, &self->table);
    for (int32_t i = 0; i < self->table.rows * self->table.columns; i++) {
        g_autofree char *text = view_values_write(&self->table.numbers[i], 1);
        view_control_set_field(control, self->cells[i], text);
    }
}

const view_control_kind view_grid = {sizeof(grid), build_grid, show_grid, read_cell};
