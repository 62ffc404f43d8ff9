#include "worker/build.h"

#include <string.h>

typedef struct built_step {
    int32_t index;       /* in the chain */
    GHashTable *written; /* each parameter's value before any edit */
    GHashTable *applied; /* the latest edit of each */
} built_step;

static void free_step(void *data)
{
    built_step *step = data;
    g_hash_table_unref(step->written);
    g_hash_table_unref(step->applied);
    g_free(step);
}

static void remember_step(view_build *build, int32_t id, int32_t index)
{
    built_step *step = g_new(built_step, 1);
    *step = (built_step){index, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, pxf_free),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    const pxf_param_info *param;
    for (int32_t i = 0; (param = pxf_chain_param(build->chain, index, i)); i++)
        g_hash_table_insert(step->written, g_strdup(param->name),
                            pxf_chain_get_text(build->chain, index, param->name));
    g_hash_table_insert(build->steps, g_memdup2(&id, sizeof id), step);
}

static void add_step(view_build *build, const view_order *order)
{
    /* Blank space puts the text where it was written, so that messages name that place. */
    g_autofree char *lines = g_strnfill((size_t)order->line, '\n');
    g_autofree char *text = g_strdup_printf("%s%*s%s", lines, order->column, "", order->text);
    int32_t index = pxf_chain_length(build->chain);
    pxf_error error;
    if (pxf_chain_insert(build->chain, index, text, order->directory, &error) == PXF_OK)
        remember_step(build, order->id, index);
    else if (!build->problem && order->file && error.status == PXF_ERROR_CHAIN)
        build->problem = g_strdup_printf("%s: %s", order->file, error.message);
    else if (!build->problem)
        build->problem = g_strdup(error.message);
}

static void bind_image(view_build *build, const char *binding)
{
    const char *file = strchr(binding, '=') + 1;
    g_autofree char *name = g_strndup(binding, (size_t)(file - 1 - binding));
    g_ptr_array_add(build->files, g_strdup(file));
    pxf_error error;
    pxf_io_options options = {.size = sizeof options, .option_names = view_option_names};
    pxf_status status = pxf_chain_bind_file(build->chain, name, file, &options, &error);
    /* A name is no mistake just because the step that uses it is switched off. */
    if (status != PXF_OK && status != PXF_ERROR_CHAIN && !build->problem)
        build->problem = g_strdup(error.message);
}

static char *find_opening(const view_build *build, const char *turn)
{
    const pxf_filter_info *first = pxf_chain_filter(build->chain, 0);
    if (!first || strcmp(first->group, "source") != 0)
        return g_strdup(turn);
    char *text = pxf_chain_text(build->chain, 0), *copy = g_strdup(text ? text : "");
    pxf_free(text);
    return copy;
}

view_build *view_build_create(pxf_device *device, const view_request *request, const char *turn,
                              pxf_error *error)
{
    pxf_chain *chain;
    if (pxf_chain_create(device, turn, NULL, &chain, error) != PXF_OK)
        return NULL;
    view_build *build = g_new(view_build, 1);
    *build =
        (view_build){.chain = chain,
                     .steps = g_hash_table_new_full(g_int_hash, g_int_equal, g_free, free_step),
                     .files = g_ptr_array_new_with_free_func(g_free)};
    for (int32_t i = 0; i < request->order_count; i++)
        add_step(build, &request->orders[i]);
    for (const char *const *binding = request->subject.bindings; *binding; binding++)
        bind_image(build, *binding);
    build->opening = find_opening(build, turn);
    return build;
}

void view_build_destroy(view_build *build)
{
    if (!build)
        return;
    pxf_chain_destroy(build->chain);
    g_hash_table_unref(build->steps);
    g_ptr_array_unref(build->files);
    g_free(build->problem);
    g_free(build->opening);
    g_free(build);
}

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
    for (int32_t i = 0; (param = pxf_filter_param(filter, i)); i++)
        if (strcmp(param->name, name) == 0)
            return true;
    return false;
}

/* False if the edit is refused, with the cause in `error` if the user should hear of it. */
static bool apply_edit(view_build *build, built_step *step, const view_edit *edit, pxf_error *error)
{
    void *known;
    if (g_hash_table_lookup_extended(step->applied, edit->name, NULL, &known) &&
        g_strcmp0(known, edit->value) == 0)
        return true;
    /* The next save may bring the variable back, and its value then comes too. */
    if (!has_param(build->chain, step->index, edit->name))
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

static view_param describe_param(const pxf_chain *chain, const built_step *step, int32_t index,
                                 view_wire *wire)
{
    const pxf_filter_info *filter = pxf_chain_filter(chain, step->index);
    const pxf_param_info *info = pxf_chain_param(chain, step->index, index);
    bool host_option = strcmp(filter->name, "kernel") == 0 && pxf_filter_param(filter, index);
    view_param param = {
        .name = info->name,
        .help = info->help,
        .kind = (int32_t)info->kind,
        .choices = info->choices,
        .slider_min = info->slider_min,
        .slider_max = info->slider_max,
        .length = info->length,
        .automatic = info->automatic,
        .advanced = info->automatic || (host_option && !info->required),
        .declared = !pxf_filter_param(filter, index),
        .optional = !info->required && !info->default_text,
        .value = adopt(wire, pxf_chain_get_text(chain, step->index, info->name)),
        .written = g_hash_table_lookup(step->written, info->name),
    };
    param.count = pxf_chain_get(chain, step->index, info->name, param.numbers, 4);
    return param;
}

static view_sketch update_step(view_build *build, const view_order *order, view_wire *wire,
                               pxf_error *refusal)
{
    view_sketch sketch = {.id = order->id};
    built_step *step = g_hash_table_lookup(build->steps, &order->id);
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
    sketch.text = adopt(wire, pxf_chain_text(build->chain, step->index));
    while (pxf_chain_param(build->chain, step->index, sketch.param_count))
        sketch.param_count++;
    sketch.params = view_wire_own(wire, g_new(view_param, sketch.param_count + 1));
    for (int32_t i = 0; i < sketch.param_count; i++)
        sketch.params[i] = describe_param(build->chain, step, i, wire);
    return sketch;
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
    outline.files = list_files(build, wire);
    return outline;
}

bool view_build_converts_light(const view_build *build)
{
    const pxf_filter_info *filter;
    for (int32_t i = 0; (filter = pxf_chain_filter(build->chain, i)); i++)
        if (strcmp(filter->name, "linear") == 0 || strcmp(filter->name, "srgb") == 0)
            return true;
    return false;
}
