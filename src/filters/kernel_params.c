/* The parameters that a kernel step has beside its options: its objects, and their sizes. */
#include "filters/kernel.h"
#include "kernels/values.h"

static pxf_param describe_value(pxf_arena *arena, const pxf_variable *variable)
{
    const pxf_numbers *type = &variable->numbers;
    bool single = variable->info.length == 1;
    pxf_param_info info = {.kind = !single                     ? PXF_PARAM_LIST
                                   : type->kind == PXF_REAL    ? PXF_PARAM_NUMBER
                                   : type->kind == PXF_BOOLEAN ? PXF_PARAM_BOOL
                                                               : PXF_PARAM_INTEGER,
                           .help =
                               pxf_arena_printf(arena, "The kernel's %s%s%s.", variable->info.type,
                                                variable->automatic ? "; if not given, the " : "",
                                                variable->automatic ? variable->info.binding : ""),
                           .live = true,
                           .length = single || type->length > 1 ? 0 : variable->info.length,
                           .slider_min = variable->info.slider_min,
                           .slider_max = variable->info.slider_max};
    if (variable->automatic)
        info.automatic = variable->info.binding;
    if (!variable->automatic && (single || variable->initial))
        info.default_text = variable->info.binding;
    if (info.slider_min == info.slider_max) {
        double initial = variable->initial ? variable->initial[0] : 0;
        info.slider_min = type->kind == PXF_UNSIGNED ? 0 : fmin(2 * initial, 0);
        info.slider_max = fmax(2 * initial, type->kind == PXF_REAL ? 1 : 16);
    }
    return (pxf_param){.info = info, .whole = type->kind != PXF_REAL};
}

static pxf_param describe_resource(const pxf_kernel_step *kernel, const pxf_variable *variable)
{
    const bool buffer = variable->info.kind == PXF_VARIABLE_BUFFER;
    const bool has_role =
        kernel->call_count == 1 && !kernel->renames && strcmp(variable->info.binding, "zeros") != 0;
    return (pxf_param){
        .info = {.kind = PXF_PARAM_IMAGE,
                 .help = buffer ? "A second image, or a list of numbers, for the kernel's buffer."
                                : "A second image for the kernel.",
                 .automatic = has_role ? variable->info.binding : NULL},
        .anything = buffer};
}

/* The part of a key before its last dot, if this follows it; else NULL. */
static const char *owner_of(pxf_arena *arena, const char *key, const char *suffix)
{
    const char *dot = strrchr(key, '.');
    return dot && strcmp(dot + 1, suffix) == 0
               ? pxf_arena_printf(arena, "%.*s", (int)(dot - key), key)
               : NULL;
}

/* The image or buffer that a key gives the extent of; else -1. */
static int32_t measured_by(pxf_step *step, const char *key)
{
    const pxf_kernel_step *kernel = step->state;
    const char *owner = owner_of(&step->arena, key, "length");
    owner = owner ? owner : owner_of(&step->arena, key, "size");
    const int32_t object = owner ? pxf_kernel_find_object(kernel, owner) : -1;
    if (object >= 0 && pxf_kernel_is_tail(kernel, object))
        return pxf_kernel_holder_of(kernel, object);
    if (object < 0 || !pxf_variable_holds_pixels(pxf_kernel_variable_of(kernel, object)))
        return -1;
    /* A block may have a member of that name. */
    return kernel->objects[object].block && pxf_kernel_find_object(kernel, key) >= 0 ? -1 : object;
}

/* The entry that a key gives the grid or the group of; else -1. */
static int32_t dispatched_by(pxf_step *step, const char *key)
{
    const char *owner = owner_of(&step->arena, key, "grid");
    owner = owner ? owner : owner_of(&step->arena, key, "group");
    return owner ? pxf_kernel_find_entry(step->state, owner) : -1;
}

/* Under the name by which the chain sets it, since a member of a block has several. */
static pxf_status declare_object(pxf_step *step, int32_t index, pxf_error *error)
{
    pxf_kernel_step *kernel = step->state;
    const pxf_variable *variable = pxf_kernel_variable_of(kernel, index);
    pxf_param param;
    if (variable->info.kind == PXF_VARIABLE_VALUE)
        param = describe_value(&step->arena, variable);
    else if (pxf_variable_holds_pixels(variable) && !kernel->objects[index].block)
        param = describe_resource(kernel, variable);
    else if (variable->info.kind == PXF_VARIABLE_VOLUME)
        param = (pxf_param)PXF_PARAM("", FILE, "A .cube file for the kernel's 3-D texture.",
                                     .required = false);
    else
        return PXF_OK;
    param.info.name = kernel->objects[index].name;
    for (int32_t i = 0; i < step->other_key_count; i++) {
        const char *key = step->other_keys[i];
        if (pxf_kernel_find_object(kernel, key) != index || measured_by(step, key) >= 0 ||
            dispatched_by(step, key) >= 0)
            continue;
        if (param.anything && pxf_kernel_names_array(step, variable, &step->other_values[i]))
            param = (pxf_param)PXF_PARAM("", FILE, "A NumPy file of the buffer's elements.",
                                         .required = false);
        param.info.name = key;
    }
    kernel->objects[index].param = step->param_count;
    return pxf_step_declare(step, &param, error);
}

static pxf_status declare_extent(pxf_step *step, int32_t index, const char *key, pxf_error *error)
{
    pxf_kernel_step *kernel = step->state;
    pxf_kernel_object *object = &kernel->objects[index];
    const bool buffer = pxf_kernel_object_is(kernel, index, PXF_VARIABLE_BUFFER);
    if (buffer != (strcmp(pxf_member_name(key), "length") == 0))
        return pxf_step_fail(step, -1, error,
                             buffer ? "%s is a buffer: give its elements, as %s.length=N"
                                    : "%s is an image: give %s.size=[w, h]",
                             object->name, object->name);
    const pxf_param length = PXF_PARAM(key, INTEGER, "The buffer's elements.", .live = true,
                                       PXF_RANGE(1, INT32_MAX), PXF_SLIDER(1, 1 << 20));
    pxf_param size = PXF_PARAM(key, LIST, "The image's width and height.", .length = 2,
                               .live = true, PXF_RANGE(1, PXF_MAX_SIDE));
    size.whole = true;
    if (object->extent)
        return PXF_OK;
    object->extent = step->param_count;
    return pxf_step_declare(step, buffer ? &length : &size, error);
}

static pxf_status declare_axes(pxf_step *step, int32_t index, const char *key, pxf_error *error)
{
    pxf_kernel_entry *entry = &((pxf_kernel_step *)step->state)->entries[index];
    const bool grid = strcmp(pxf_member_name(key), "grid") == 0;
    pxf_param param = step->filter->params[grid ? KERNEL_GRID : KERNEL_GROUP];
    int32_t *own = grid ? &entry->grid_param : &entry->group_param;
    if (*own)
        return PXF_OK;
    param.info.name = key;
    *own = step->param_count;
    return pxf_step_declare(step, &param, error);
}

static pxf_status declare_idle(pxf_step *step, const char *key, pxf_error *error)
{
    const pxf_param param = {.info = {.name = key,
                                      .kind = PXF_PARAM_TEXT,
                                      .live = true,
                                      .help = "The kernel does not use this."},
                             .anything = true};
    return pxf_step_declare(step, &param, error);
}

/* Compilers drop what is not used, and setting that is no mistake. */
static pxf_status declare_unused(pxf_step *step, const char *key, const char *name,
                                 pxf_error *error)
{
    pxf_step_notify(step, -1, PXF_NOTICE_REMARK, "%s declares %s, but does not use it",
                    pxf_kernel_label(step->state), name);
    return declare_idle(step, key, error);
}

/* Of a key such as Clear.grid: the file's entry that it names, or NULL. */
static const char *idle_entry(pxf_step *step, const char *key)
{
    const pxf_entry *first = &((const pxf_kernel_step *)step->state)->entries->compiled;
    const char *owner = owner_of(&step->arena, key, "grid");
    owner = owner ? owner : owner_of(&step->arena, key, "group");
    for (int32_t i = 0; owner && i < first->name_count; i++)
        if (strcmp(first->names[i], owner) == 0)
            return owner;
    return NULL;
}

static pxf_status declare_key(pxf_step *step, const char *key, pxf_error *error)
{
    const pxf_kernel_step *kernel = step->state;
    const pxf_param other_name =
        PXF_PARAM(key, TEXT, "The object that it stands for in this entry.", .required = false);
    for (int32_t i = 0; i < kernel->entry_count; i++)
        if (pxf_kernel_renamed_by(&kernel->entries[i], key) >= 0)
            return pxf_step_declare(step, &other_name, error);
    if (measured_by(step, key) >= 0)
        return declare_extent(step, measured_by(step, key), key, error);
    if (dispatched_by(step, key) >= 0)
        return declare_axes(step, dispatched_by(step, key), key, error);
    if (pxf_kernel_find_object(kernel, key) >= 0)
        return PXF_OK;
    if (idle_entry(step, key)) {
        pxf_step_notify(step, -1, PXF_NOTICE_REMARK,
                        "%s has no effect, as neither entry nor init lists %s", key,
                        idle_entry(step, key));
        return declare_idle(step, key, error);
    }
    if (pxf_kernel_leaves_unused(kernel, key))
        return declare_unused(step, key, key, error);
    const char *owner = owner_of(&step->arena, key, "length");
    owner = owner ? owner : owner_of(&step->arena, key, "size");
    return owner && pxf_kernel_leaves_unused(kernel, owner)
               ? declare_unused(step, key, owner, error)
               : PXF_OK;
}

pxf_status pxf_kernel_declare(pxf_step *step, pxf_error *error)
{
    const pxf_kernel_step *kernel = step->state;
    for (int32_t i = 0; i < kernel->object_count; i++)
        PXF_TRY(declare_object(step, i, error));
    for (int32_t i = 0; i < step->other_key_count; i++)
        PXF_TRY(declare_key(step, step->other_keys[i], error));
    /* A file's name hides a program's option whether these entries use it or not. */
    for (int32_t option = KERNEL_INIT; option <= KERNEL_OVER; option++) {
        const char *name = step->filter->params[option].info.name;
        if (pxf_kernel_leaves_unused(kernel, name))
            PXF_TRY(step->values[option].given ? declare_unused(step, name, name, error)
                                               : declare_idle(step, name, error));
    }
    return PXF_OK;
}
