#include "ui/controls.h"

#include "model/curve.h"
#include "model/fitting.h"
#include "shared/text.h"
#include "ui/kinds.h"
#include "ui/widgets.h"

enum { MOST_GRID_SIDE = 5 };

static bool has_plain_curves(const view_step *step)
{
    view_table curve;
    for (int32_t i = 0; i < step->sketch->param_count; i++) {
        const view_param *param = &step->sketch->params[i];
        if (param->kind == PXF_PARAM_LIST && !view_curve_read(param->value, &curve))
            return false;
    }
    return true;
}

/* NULL if another parameter's control serves it. */
static const view_control_kind *kind_for_list(const view_step *step, const view_param *param)
{
    if (g_str_equal(step->name, "curves") && has_plain_curves(step))
        return g_str_equal(param->name, "points") ? &view_curve_editor : NULL;
    if (view_values_is_vector(param) || view_fitting_has_sliders(step, param))
        return &view_sliders;
    const bool matrix = g_str_equal(param->name, "rows") || param->declared;
    view_table table;
    if (matrix && view_values_read_table(param->value, &table) &&
        MAX(table.rows, table.columns) <= MOST_GRID_SIDE)
        return &view_grid;
    const bool has_rows = g_str_equal(param->name, "rows") || g_str_equal(param->name, "list") ||
                          (param->value && g_str_has_prefix(param->value, "[["));
    return has_rows ? &view_area : &view_field;
}

static const view_control_kind *kind_for(const view_step *step, const view_param *param)
{
    if (view_values_is_colour(param))
        return &view_field;
    switch (param->kind) {
    case PXF_PARAM_NUMBER:
    case PXF_PARAM_INTEGER:
        return param->choice_count ? &view_menu : &view_sliders;
    case PXF_PARAM_BOOL:
        return param->momentary ? &view_trigger : &view_switch;
    case PXF_PARAM_CHOICE:
        return &view_menu;
    case PXF_PARAM_LIST:
        return kind_for_list(step, param);
    case PXF_PARAM_TEXT:
        if (param->choices[0])
            return &view_menu;
        return !param->declared &&
                       g_strv_contains((const char *[]){"text", "string", NULL}, param->name)
                   ? &view_area
                   : &view_field;
    default:
        return &view_field;
    }
}

/* The card's title already names a kernel's file, and one of several entries is a first choice. */
static bool is_option(const view_step *step, const view_param *param)
{
    if (param->kind == PXF_PARAM_TEXT && param->choices[0])
        return !param->choices[1];
    return param->advanced || (param->kind == PXF_PARAM_FILE && !g_str_equal(step->name, "lut"));
}

char *view_controls_signature(const view_step *step)
{
    GString *text = g_string_new("");
    for (int32_t i = 0; i < step->sketch->param_count; i++) {
        const view_param *param = &step->sketch->params[i];
        const view_control_kind *kind = kind_for(step, param);
        view_table table = {0};
        if (kind == &view_grid)
            view_values_read_table(param->value, &table);
        g_autofree char *choices = g_strjoinv(",", (char **)param->choices);
        g_string_append_printf(text, "%s %s %d %p %d %dx%d %s;", param->name,
                               param->label ? param->label : "", param->kind, (const void *)kind,
                               kind == &view_sliders ? view_values_length(param) : param->length,
                               table.rows, table.columns, choices);
    }
    return g_string_free(text, FALSE);
}

static void retire(void *control)
{
    view_control *self = control;
    view_control_drag(self, false);
    self->deaf = true;
    view_control_release(self);
}

GPtrArray *view_controls_create(view_ui *ui, const view_step *step, GtkWidget *box)
{
    GPtrArray *controls = g_ptr_array_new_with_free_func(retire);
    g_autoptr(GtkSizeGroup) labels = gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL);
    g_autoptr(GtkSizeGroup) option_labels = gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL);
    GtkWidget *options = NULL;
    for (int32_t i = 0; i < step->sketch->param_count; i++) {
        const view_param *param = &step->sketch->params[i];
        const view_control_kind *kind = kind_for(step, param);
        const bool option = is_option(step, param);
        if (!kind)
            continue;
        if (option && !options)
            options = view_column(2, NULL);
        view_control *self = g_rc_box_alloc0(kind->size);
        *self = (view_control){.kind = kind,
                               .ui = ui,
                               .step = step->order.id,
                               .name = g_strdup(param->name),
                               .sent = true,
                               .box = view_pack(option ? options : box, view_column(2, "control")),
                               .labels = option ? option_labels : labels};
        kind->build(self, step, param);
        g_ptr_array_add(controls, self);
    }
    if (options)
        view_pack(box, g_object_new(GTK_TYPE_EXPANDER, "label", "Options", "child", options, NULL));
    return controls;
}

void view_controls_show(GPtrArray *controls, const view_step *step)
{
    for (guint i = 0; i < controls->len; i++) {
        view_control *self = controls->pdata[i];
        const view_param *param = view_step_param(step, self->name);
        view_style_if(self->box, "missing", param->unset);
        if (self->typed_in)
            continue;
        self->deaf = true;
        self->kind->show(self, step, param);
        self->deaf = self->sent = false;
        view_text_set(&self->shown, param->value);
    }
}

bool view_controls_focus(GPtrArray *controls)
{
    for (guint i = 0; i < controls->len; i++) {
        GtkWidget *widget = ((view_control *)controls->pdata[i])->entrance;
        if (widget && gtk_widget_get_mapped(widget) && gtk_widget_grab_focus(widget))
            return true;
    }
    return false;
}
