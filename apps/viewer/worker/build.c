/* Each piece is first tried alone, in its own folder, so that a mistake spoils one card and is
 * reported where it was written. If they are a graph, they are then loaded as one text. */
#include "worker/build.h"

#include <string.h>

typedef struct builder {
    view_build *build;
    pxf_device *device;
    const view_request *request;
    GArray *pieces; /* one for each order */
} builder;

static void free_step(void *data)
{
    view_built_step *step = data;
    g_hash_table_unref(step->written);
    g_hash_table_unref(step->applied);
    g_free(step->text);
    g_free(step);
}

static view_built_step *add_step(view_build *build, int32_t id, int32_t index)
{
    view_built_step *step = g_new(view_built_step, 1);
    *step = (view_built_step){
        .index = index,
        .written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, pxf_free),
        .applied = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    g_hash_table_insert(build->steps, g_memdup2(&id, sizeof id), step);
    return step;
}

static void note_problem(view_build *build, const char *file, const pxf_error *error)
{
    if (!build->problem)
        build->problem = file && error->status == PXF_ERROR_CHAIN
                             ? g_strdup_printf("%s: %s", file, error->message)
                             : g_strdup(error->message);
}

static pxf_status append(pxf_chain *chain, const char *text, const char *directory,
                         pxf_error *error)
{
    return pxf_chain_insert(chain, pxf_chain_length(chain), text, directory, error);
}

/* The chain file of all the variables, or of all other pieces; NULL if they have no one file. */
static const char *common_file(const view_request *request, bool variables)
{
    const char *file = NULL;
    for (int32_t i = 0; i < request->order_count; i++) {
        const view_order *order = &request->orders[i];
        if (!order->file || (order->piece.kind == VIEW_VARIABLE) != variables)
            continue;
        if (file && strcmp(file, order->file) != 0)
            return NULL;
        file = order->file;
    }
    return file;
}

/* They may read each other in any order, so go in together if they can. */
static void try_variables(const builder *self)
{
    view_build *build = self->build;
    g_autofree char *all = view_script_variables(self->pieces, true);
    pxf_error error;
    const bool loaded = append(build->chain, all, NULL, &error) == PXF_OK;
    if (!loaded)
        note_problem(build, common_file(self->request, true), &error);
    for (int32_t i = 0, count = 0; i < self->request->order_count; i++) {
        const view_order *order = &self->request->orders[i];
        if (order->piece.kind == VIEW_VARIABLE &&
            (loaded || append(build->chain, order->piece.text, NULL, NULL) == PXF_OK))
            add_step(build, order->id, PXF_VARIABLES)->variable = count++;
    }
}

static void try_step(view_build *build, const view_order *order)
{
    g_autofree char *text = view_script_place(&order->piece);
    const int32_t index = pxf_chain_length(build->chain);
    pxf_error error;
    if (append(build->chain, text, order->directory, &error) != PXF_OK) {
        note_problem(build, order->file, &error);
        return;
    }
    char *whole = pxf_chain_text(build->chain, index);
    add_step(build, order->id, index)->text = g_strdup(whole ? whole : order->piece.text);
    pxf_free(whole);
}

static void try_head(const builder *self, const view_order *order)
{
    const view_piece *head = &order->piece;
    const char *start = view_script_start(head);
    g_autofree char *text = view_script_place(head);
    pxf_chain_options options = {.size = sizeof options, .directory = order->directory};
    pxf_chain *alone = NULL;
    pxf_error error;
    if (start[0] && pxf_chain_create(self->device, text, &options, &alone, &error) != PXF_OK) {
        note_problem(self->build, order->file, &error);
        return;
    }
    g_autofree char *name = view_script_name(head);
    const char *whole = alone ? pxf_chain_picture(alone, 0)->start : NULL;
    add_step(self->build, order->id, -1)->text = g_strconcat(name,
                                                             !name[0] ? ""
                                                             : whole  ? " = "
                                                                      : " =",
                                                             whole, NULL);
    pxf_chain_destroy(alone);
}

/* A piece that names files is taken as its trial wrote it, which needs no folder. */
static void load_graph(const builder *self)
{
    view_build *build = self->build;
    for (int32_t i = 0; i < self->request->order_count; i++) {
        const view_built_step *step =
            g_hash_table_lookup(build->steps, &self->request->orders[i].id);
        if (step->text && strchr(step->text, '"'))
            g_array_index(self->pieces, view_piece, i).text = step->text;
    }
    g_autofree char *variables = view_script_variables(self->pieces, false);
    g_autofree char *statements = view_script_statements(self->pieces, true);
    pxf_chain *whole = NULL;
    pxf_error error;
    if (pxf_chain_create(self->device, variables, NULL, &whole, &error) != PXF_OK ||
        append(whole, statements, NULL, &error) != PXF_OK) {
        note_problem(build, common_file(self->request, false), &error);
        pxf_chain_destroy(whole);
        return;
    }
    pxf_chain_destroy(build->chain);
    build->chain = whole;
    build->drawable = true;
}

static void load(const builder *self)
{
    view_build *build = self->build;
    try_variables(self);
    for (int32_t i = 0; i < self->request->order_count; i++) {
        const view_order *order = &self->request->orders[i];
        build->drawable &= !view_is_head(order->piece.kind);
        if (view_is_head(order->piece.kind))
            try_head(self, order);
        else if (order->piece.kind == VIEW_STEP)
            try_step(build, order);
    }
    if (!build->drawable && !build->problem)
        load_graph(self);
}

static void bind_seconds(view_build *build, const view_seconds *seconds)
{
    pxf_error error;
    for (int32_t i = 0; i < seconds->count; i++) {
        const view_second *second = &seconds->each[i];
        g_ptr_array_add(build->files, g_strdup(second->path));
        if (view_second_bind(second, build->chain, &error) != PXF_OK)
            note_problem(build, NULL, &error);
    }
}

/* The order that holds the first name that nothing stands for. */
static const view_order *find_unknown(const builder *self, const view_seconds *seconds)
{
    const pxf_read_info *read;
    for (int32_t i = 0; (read = pxf_chain_read(self->build->chain, i)); i++) {
        if (!read->unknown || view_seconds_have(seconds, read->name))
            continue;
        for (int32_t k = 0; k < self->request->order_count; k++) {
            const view_order *order = &self->request->orders[k];
            const view_built_step *step = g_hash_table_lookup(self->build->steps, &order->id);
            if (step->index == read->step && strstr(order->piece.text, read->name))
                return order;
        }
    }
    return NULL;
}

static void check_names(const builder *self, const view_seconds *seconds)
{
    pxf_error error;
    if (self->build->problem || pxf_chain_check_names(self->build->chain, NULL, &error) == PXF_OK)
        return;
    const view_order *order = find_unknown(self, seconds);
    self->build->problem =
        order && order->file
            ? g_strdup_printf("%s: line %d: %s", order->file, order->piece.line + 1, error.message)
            : g_strdup(error.message);
}

static void note_written(view_build *build)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, build->steps);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        const view_built_step *step = value;
        const pxf_param_info *param;
        for (int32_t i = 0; (param = view_built_param(build->chain, step, i)); i++)
            g_hash_table_insert(step->written, g_strdup(param->name),
                                pxf_chain_get_text(build->chain, step->index, param->name));
    }
}

view_build *view_build_create(pxf_device *device, const view_request *request,
                              const view_seconds *seconds, pxf_error *error)
{
    pxf_chain *chain;
    if (pxf_chain_create(device, "", NULL, &chain, error) != PXF_OK)
        return NULL;
    pxf_chain_set_path(chain, request->subject.input, NULL);
    view_build *build = g_new(view_build, 1);
    *build =
        (view_build){.chain = chain,
                     .drawable = true,
                     .serial = request->chain_serial,
                     .steps = g_hash_table_new_full(g_int_hash, g_int_equal, g_free, free_step),
                     .files = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(view_piece));
    for (int32_t i = 0; i < request->order_count; i++)
        g_array_append_val(pieces, request->orders[i].piece);
    const builder self = {build, device, request, pieces};
    load(&self);
    bind_seconds(build, seconds);
    check_names(&self, seconds);
    note_written(build);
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
    g_free(build);
}

const pxf_param_info *view_built_param(const pxf_chain *chain, const view_built_step *step,
                                       int32_t index)
{
    if (step->index != PXF_VARIABLES)
        return pxf_chain_param(chain, step->index, index);
    return index ? NULL : pxf_chain_param(chain, PXF_VARIABLES, step->variable);
}
