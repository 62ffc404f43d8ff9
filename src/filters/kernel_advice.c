/* Notices about what a kernel step would otherwise get wrong without a word. */
#include "filters/kernel.h"

static void add_name(pxf_text *list, const char *name)
{
    pxf_text_printf(list, "%s%s", list->length ? ", " : "", name);
}

/* An array in a block is set by a list or member by member, and goes by the list's name. */
static bool is_set_otherwise(const pxf_step *step, int32_t index)
{
    const pxf_kernel_step *kernel = step->state;
    const pxf_variable *variable = pxf_kernel_variable_of(kernel, index);
    for (int32_t i = 0; i < kernel->object_count; i++) {
        const pxf_variable *other = pxf_kernel_variable_of(kernel, i);
        if (pxf_kernel_lies_in_list(variable, other) ||
            (pxf_kernel_lies_in_list(other, variable) &&
             pxf_kernel_given(step, kernel->objects[i].param)))
            return true;
    }
    return false;
}

static void mention_unset(pxf_step *step, pxf_roles roles)
{
    const pxf_kernel_step *kernel = step->state;
    int32_t *params =
        pxf_arena_alloc(&step->arena, (size_t)kernel->object_count + 1, sizeof *params);
    int32_t count = 0;
    for (int32_t i = 0; params && i < kernel->object_count; i++) {
        const pxf_kernel_object *object = &kernel->objects[i];
        const pxf_variable *variable = pxf_kernel_variable_of(kernel, i);
        const int32_t holder = pxf_kernel_holder_of(kernel, i);
        const bool written = holder >= 0 && kernel->objects[holder].written;
        if (object->param && !variable->initial && !variable->automatic && !written &&
            i != roles.input && i != roles.output && !is_set_otherwise(step, i))
            params[count++] = object->param;
    }
    pxf_step_notify_unset(step, pxf_kernel_label(kernel), params, count);
}

static void mention_other_entries(pxf_step *step)
{
    const pxf_kernel_step *kernel = step->state;
    const pxf_entry *first = &kernel->entries->compiled;
    pxf_text others = {0};
    for (int32_t i = 0; !step->values[KERNEL_ENTRY].given && i < first->name_count; i++)
        if (pxf_kernel_find_entry(kernel, first->names[i]) < 0)
            add_name(&others, first->names[i]);
    if (others.length)
        pxf_step_notify(
            step, KERNEL_ENTRY, PXF_NOTICE_RESULT,
            "%s: only %s runs, and the file also has %s. Choose with entry=NAME, or run "
            "several in order with entry=[...]",
            kernel->source.path, first->info.name, pxf_text_string(&others));
    pxf_text_free(&others);
}

/* Whether an entry makes the result of the input and of nothing else that is written. */
static bool maps_input(const pxf_kernel_step *kernel, int32_t call, pxf_roles roles)
{
    const pxf_kernel_entry *entry = &kernel->entries[kernel->calls[call]];
    int32_t ends = 0;
    for (int32_t i = 0; i < entry->compiled.variable_count; i++) {
        const pxf_kernel_use *use = &entry->uses[i];
        if (use->object == roles.input ? !use->written : use->object == roles.output && !use->read)
            ends++;
        else if (kernel->objects[use->object].written)
            return false;
    }
    return ends == 2;
}

/* Kernels that each call their ends "src" and "dst" were meant to follow each other. */
static void mention_overwriting(pxf_step *step, pxf_roles roles)
{
    const pxf_kernel_step *kernel = step->state;
    for (int32_t call = kernel->init_count + 1; call < kernel->call_count; call++)
        if (maps_input(kernel, call - 1, roles) && maps_input(kernel, call, roles)) {
            pxf_step_notify(
                step, -1, PXF_NOTICE_RESULT,
                "%s reads %s, and not what %s has written to %s. For one to filter the "
                "other's result, rename what lies between them, as in ENTRY.NAME=between",
                kernel->entries[kernel->calls[call]].compiled.label,
                kernel->objects[roles.input].name,
                kernel->entries[kernel->calls[call - 1]].compiled.info.name,
                kernel->objects[roles.output].name);
            return;
        }
}

static void mention_numbers(pxf_step *step)
{
    const pxf_kernel_step *kernel = step->state;
    pxf_text written = {0};
    for (int32_t i = 0; pxf_kernel_array_name(step, i); i++)
        add_name(&written, pxf_kernel_array_name(step, i));
    pxf_step_notify(step, -1, PXF_NOTICE_RESULT,
                    "%s makes numbers (%s), and leaves the picture as it is",
                    pxf_kernel_label(kernel), pxf_text_string(&written));
    pxf_text_free(&written);
}

void pxf_kernel_advise(pxf_step *step, pxf_roles roles)
{
    const pxf_kernel_step *kernel = step->state;
    if (step->has_advised)
        return;
    step->has_advised = true;
    mention_other_entries(step);
    mention_unset(step, roles);
    mention_overwriting(step, roles);
    if (roles.output < 0)
        mention_numbers(step);
    for (int32_t i = 0; i < kernel->entry_count; i++) {
        const pxf_entry *entry = &kernel->entries[i].compiled;
        const int32_t *group = entry->info.group, *grid_param = &kernel->entries[i].grid_param;
        if (group[0] * group[1] * group[2] == 1 && !pxf_kernel_given(step, *grid_param))
            pxf_step_notify(
                step, KERNEL_GROUP, PXF_NOTICE_REMARK,
                "%s has groups of 1x1, which leave most of a GPU idle. If it checks its "
                "bounds or writes only images, try %s%sgroup=[16, 16]",
                entry->label, kernel->entry_count > 1 ? entry->info.name : "",
                kernel->entry_count > 1 ? "." : "");
    }
}

void pxf_kernel_advise_keeping(pxf_step *step, pxf_roles roles)
{
    const pxf_kernel_step *kernel = step->state;
    pxf_text lost = {0};
    for (int32_t i = 0; roles.output >= 0 && i < kernel->object_count; i++) {
        const pxf_kernel_object *object = &kernel->objects[i];
        const bool in_place = i == roles.output && (i == roles.input || roles.input < 0);
        if (object->carried && object->written && !object->kept && !in_place)
            add_name(&lost, object->name);
    }
    if (lost.length)
        pxf_step_notify(
            step, KERNEL_KEEP, PXF_NOTICE_RESULT,
            "%s reads and writes %s, but starts afresh in each frame. To go on from the "
            "frame before, give keep=[%s]",
            pxf_kernel_label(kernel), pxf_text_string(&lost), pxf_text_string(&lost));
    pxf_text_free(&lost);
}
