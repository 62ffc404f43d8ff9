/* Applies the controls' edits to a build, and describes its steps to the window. */
#include "worker/build.h"

#include <string.h>

static bool has_param(const pxf_chain *chain, int32_t step, const char *name)
{
    const pxf_param_info *param;
    for (int32_t i = 0; (param = pxf_chain_param(chain, step, i)); i++)
        if (strcmp(param->name, name) == 0)
            return true;
    return false;
}

static bool is_built_in(const pxf_filter_info *filter, const char *name)
{
    const pxf_param_info *param;
    for (int32_t i = 0; filter && (param = pxf_filter_param(filter, i)); i++)
        if (strcmp(param->name, name) == 0)
            return true;
    return false;
}

/* False if the edit is refused, with the cause in `error` if the user should hear of it. */
static bool apply_edit(view_build *build, view_built_step *step, const view_edit *edit,
                       pxf_error *error)
{
    void *known;
    if (g_hash_table_lookup_extended(step->applied, edit->name, NULL, &known) &&
        g_strcmp0(known, edit->value) == 0)
        return true;
    /* The next save may bring the variable back, and its value then comes too. */
    if (!edit->insists && !has_param(build->chain, step->index, edit->name))
        return true;
    known = g_hash_table_lookup(step->written, edit->name);
    if ((edit->yields && g_strcmp0(known, edit->written) != 0) ||
        pxf_chain_set_text(build->chain, step->index, edit->name, edit->value, error) != PXF_OK)
        return false;
    g_hash_table_insert(step->applied, g_strdup(edit->name), g_strdup(edit->value));
    return true;
}

static const char *adopt(view_wire *wire, char *text)
{
    const char *copy = view_wire_own(wire, g_strdup(text));
    pxf_free(text);
    return copy;
}

static view_param describe_param(const pxf_chain *chain, const view_built_step *step, int32_t index,
                                 view_wire *wire)
{
    const pxf_filter_info *filter = pxf_chain_filter(chain, step->index);
    const pxf_param_info *info = view_built_param(chain, step, index);
    bool built_in = filter && pxf_filter_param(filter, index);
    bool host_option =
        built_in && (!strcmp(filter->name, "kernel") || !strcmp(filter->name, "shader"));
    const bool has_offers = info->suggestions && info->suggestions[0] && info->suggestions[1];
    view_param param = {
        .name = info->name,
        .help = info->help,
        .kind = (int32_t)info->kind,
        .label = info->label,
        .choices = info->choices ? info->choices : info->suggestions,
        .choice_numbers = (double *)info->choice_numbers,
        .choice_count = info->choice_numbers ? (int32_t)g_strv_length((GStrv)info->choices) : 0,
        .momentary = info->is_event,
        .unit = (int32_t)info->unit,
        .slider_min = info->slider_min,
        .slider_max = info->slider_max,
        .length = info->length,
        .automatic = info->automatic,
        .advanced = info->automatic || (host_option && !info->required && !has_offers),
        .declared = !built_in,
        .optional = !info->required && !info->default_text,
        .value = adopt(wire, pxf_chain_get_text(chain, step->index, info->name)),
        .written = g_hash_table_lookup(step->written, info->name),
    };
    param.count = pxf_chain_get(chain, step->index, info->name, param.numbers, 4);
    return param;
}

static const char *write_step(const pxf_chain *chain, const view_built_step *step, view_wire *wire)
{
    if (step->index != PXF_VARIABLES)
        return step->index < 0 ? step->text : adopt(wire, pxf_chain_text(chain, step->index));
    const char *name = view_built_param(chain, step, 0)->name;
    const char *value = adopt(wire, pxf_chain_get_text(chain, PXF_VARIABLES, name));
    return view_wire_own(wire, g_strconcat(name, " = ", value, NULL));
}

static view_sketch update_step(view_build *build, const view_order *order, view_wire *wire,
                               pxf_error *refusal)
{
    view_sketch sketch = {.id = order->id};
    view_built_step *step = g_hash_table_lookup(build->steps, &order->id);
    if (!step)
        return sketch;
    sketch.refused = view_wire_own(wire, g_new(view_edit, order->edit_count + 1));
    /* The filter's own parameters go first, as they decide which others there are. */
    const pxf_filter_info *filter = pxf_chain_filter(build->chain, step->index);
    for (int32_t round = 0; round < 2; round++)
        for (const view_edit *edit = order->edits; edit < order->edits + order->edit_count; edit++)
            if (is_built_in(filter, edit->name) == !round &&
                !apply_edit(build, step, edit, refusal))
                sketch.refused[sketch.refused_count++] = *edit;
    return sketch;
}

static view_notice describe_notice(const pxf_notice_info *info, view_sketch *sketch,
                                   view_wire *wire)
{
    view_notice notice = {info->message, info->param, info->kind == PXF_NOTICE_REMARK};
    for (int32_t i = 0; info->kind == PXF_NOTICE_UNSET && i < sketch->param_count; i++) {
        view_param *param = &sketch->params[i];
        if (strcmp(param->name, info->param) != 0)
            continue;
        param->unset = true;
        if (param->kind != PXF_PARAM_IMAGE)
            notice.text =
                view_wire_own(wire, g_strconcat(param->name, " is not set, and so 0", NULL));
    }
    return notice;
}

static void describe_step(const pxf_chain *chain, const view_built_step *step, view_sketch *sketch,
                          view_wire *wire)
{
    sketch->text = write_step(chain, step, wire);
    sketch->param_count = sketch->notice_count = 0;
    while (view_built_param(chain, step, sketch->param_count))
        sketch->param_count++;
    sketch->params = view_wire_own(wire, g_new(view_param, sketch->param_count + 1));
    for (int32_t i = 0; i < sketch->param_count; i++)
        sketch->params[i] = describe_param(chain, step, i, wire);
    while (pxf_chain_notice(chain, step->index, sketch->notice_count))
        sketch->notice_count++;
    sketch->notices = view_wire_own(wire, g_new(view_notice, sketch->notice_count + 1));
    for (int32_t i = 0; i < sketch->notice_count; i++)
        sketch->notices[i] = describe_notice(pxf_chain_notice(chain, step->index, i), sketch, wire);
    sketch->input_width = step->sizes.input_width;
    sketch->input_height = step->sizes.input_height;
    sketch->width = step->sizes.width;
    sketch->height = step->sizes.height;
}

static const char *const *list_files(const view_build *build, view_wire *wire)
{
    GPtrArray *files = g_ptr_array_new();
    g_ptr_array_extend(files, build->files, NULL, NULL);
    for (int32_t i = 0; pxf_chain_file(build->chain, i); i++)
        g_ptr_array_add(files, (void *)pxf_chain_file(build->chain, i));
    g_ptr_array_add(files, NULL);
    return view_wire_own(wire, g_ptr_array_free(files, FALSE));
}

view_outline view_build_update(view_build *build, const view_request *request, view_wire *wire)
{
    view_outline outline = {
        .chain_serial = request->chain_serial,
        .sketches = view_wire_own(wire, g_new(view_sketch, request->order_count + 1)),
        .sketch_count = request->order_count,
        .problem = build->problem,
    };
    pxf_error refusal = {0};
    for (int32_t i = 0; i < request->order_count; i++)
        outline.sketches[i] = update_step(build, &request->orders[i], wire, &refusal);
    if (refusal.status != PXF_OK)
        outline.refusal = view_wire_own(wire, g_strdup(refusal.message));
    return outline;
}

void view_build_describe(const view_build *build, view_outline *outline, view_wire *wire)
{
    for (int32_t i = 0; i < outline->sketch_count; i++) {
        view_sketch *sketch = &outline->sketches[i];
        const view_built_step *step = g_hash_table_lookup(build->steps, &sketch->id);
        if (step)
            describe_step(build->chain, step, sketch, wire);
    }
    outline->width = build->width;
    outline->height = build->height;
    outline->uses = pxf_chain_uses(build->chain);
    outline->files = list_files(build, wire);
}

bool view_build_tells(const view_build *build, const char *message)
{
    const pxf_notice_info *notice;
    for (int32_t step = 0; step < pxf_chain_length(build->chain); step++)
        for (int32_t i = 0; (notice = pxf_chain_notice(build->chain, step, i)); i++)
            if (strcmp(notice->message, message) == 0)
                return true;
    return false;
}
