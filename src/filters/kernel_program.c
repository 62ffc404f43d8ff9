/* A step's entries in the order of their calls, and one object for each name that they have. */
#include "filters/kernel.h"
#include "kernels/values.h"

void pxf_kernel_step_axes(const pxf_step *step, int32_t own, int32_t param, int32_t axes[3])
{
    const pxf_setting *value = &step->values[pxf_kernel_given(step, own) ? own : param];
    for (int32_t axis = 0; axis < 3; axis++)
        axes[axis] = !value->given ? 0 : axis < value->count ? (int32_t)value->numbers[axis] : 1;
}

int32_t pxf_kernel_find_entry(const pxf_kernel_step *kernel, const char *name)
{
    for (int32_t i = 0; i < kernel->entry_count; i++) {
        const pxf_kernel_entry *entry = &kernel->entries[i];
        if (strcmp(name, entry->asked ? entry->asked : entry->compiled.info.name) == 0)
            return i;
    }
    return -1;
}

int32_t pxf_kernel_find_object(const pxf_kernel_step *kernel, const char *name)
{
    for (int32_t i = 0; i < kernel->object_count; i++)
        if (!kernel->objects[i].block && strcmp(kernel->objects[i].name, name) == 0)
            return i;
    for (int32_t i = 0; i < kernel->entry_count; i++) {
        const int32_t variable = pxf_entry_find(&kernel->entries[i].compiled, name);
        if (variable >= 0)
            return kernel->entries[i].uses[variable].object;
    }
    for (int32_t i = 0; i < kernel->object_count; i++)
        if (kernel->objects[i].block && strcmp(kernel->objects[i].name, name) == 0)
            return i;
    return -1;
}

bool pxf_kernel_leaves_unused(const pxf_kernel_step *kernel, const char *name)
{
    return pxf_kernel_find_object(kernel, name) < 0 &&
           pxf_entry_declares(&kernel->entries->compiled, name);
}

/* --- Entries --- */

static int32_t use_count(const pxf_kernel_entry *entry)
{
    return entry->compiled.variable_count + entry->compiled.block_count;
}

static pxf_status compile(pxf_step *step, pxf_kernel_entry *entry, pxf_error *error)
{
    const pxf_kernel_step *kernel = step->state;
    pxf_kernel_step_axes(step, entry->group_param, KERNEL_GROUP, entry->group);
    return pxf_entry_open(&entry->compiled, &kernel->source, step->resolver, entry->asked,
                          entry->group, error);
}

static pxf_status add_call(pxf_step *step, const char *name, pxf_error *error)
{
    pxf_kernel_step *kernel = step->state;
    const int32_t known = name ? pxf_kernel_find_entry(kernel, name) : -1;
    if (known < 0 && kernel->entry_count == PXF_MAX_KERNEL_ENTRIES)
        return pxf_fail(error, PXF_ERROR_CHAIN, "a step may run at most %d different entries",
                        PXF_MAX_KERNEL_ENTRIES);
    kernel->calls[kernel->call_count++] = known < 0 ? kernel->entry_count : known;
    if (known >= 0)
        return PXF_OK;
    pxf_kernel_entry *entry = &kernel->entries[kernel->entry_count++];
    entry->asked = name;
    return compile(step, entry, error);
}

static pxf_status add_calls(pxf_step *step, int32_t param, pxf_error *error)
{
    const pxf_setting *names = &step->values[param];
    const int32_t count = pxf_kernel_word_count(names);
    if (!count && param == KERNEL_ENTRY)
        return names->given ? pxf_step_fail(step, param, error, "entry lists no kernel")
                            : add_call(step, NULL, error);
    for (int32_t i = 0; i < count; i++) {
        const pxf_status status = add_call(step, pxf_kernel_word(names, i)->text, error);
        if (status == PXF_ERROR_CHAIN) {
            step->blamed = param;
            step->blamed_offset = names->text ? -1 : i;
        }
        PXF_TRY(status);
    }
    return PXF_OK;
}

/* The kernel may have a value of its own called "init", which the option has been given so far. */
static bool init_is_a_value(const pxf_step *step)
{
    const pxf_kernel_step *kernel = step->state;
    const pxf_entry *first = &kernel->entries->compiled;
    const pxf_setting *value = &step->values[KERNEL_INIT];
    bool owned = pxf_entry_declares(first, "init");
    for (int32_t i = 0; i < kernel->entry_count; i++)
        owned |= pxf_entry_find(&kernel->entries[i].compiled, "init") >= 0;
    for (int32_t i = 0; pxf_kernel_word_count(value) && i < first->name_count; i++)
        owned &= strcmp(first->names[i], pxf_kernel_word(value, 0)->text) != 0;
    return owned;
}

static pxf_status list_calls(pxf_step *step, pxf_error *error)
{
    pxf_kernel_step *kernel = step->state;
    const int32_t most = PXF_MAX(pxf_kernel_word_count(&step->values[KERNEL_ENTRY]), 1);
    const int32_t inits = pxf_kernel_word_count(&step->values[KERNEL_INIT]);
    const bool too_many = most + inits > PXF_MAX_KERNEL_CALLS;
    kernel->entries =
        pxf_arena_alloc(&step->arena, (size_t)PXF_MIN(most + inits, PXF_MAX_KERNEL_ENTRIES),
                        sizeof(pxf_kernel_entry));
    if (!kernel->entries)
        return pxf_fail_memory(error, "a kernel");
    if (most <= PXF_MAX_KERNEL_CALLS)
        PXF_TRY(add_calls(step, KERNEL_ENTRY, error));
    if (kernel->call_count && init_is_a_value(step))
        return PXF_OK;
    if (too_many)
        return pxf_step_fail(step, most > inits ? KERNEL_ENTRY : KERNEL_INIT, error,
                             "entry and init may list %d kernels in all; repeat= runs them again",
                             PXF_MAX_KERNEL_CALLS);
    PXF_TRY(add_calls(step, KERNEL_INIT, error));
    int32_t listed[PXF_MAX_KERNEL_CALLS];
    memcpy(listed, kernel->calls, sizeof listed);
    for (int32_t i = 0; i < kernel->call_count; i++)
        kernel->calls[i] = listed[(i + most) % kernel->call_count];
    kernel->init_count = inits;
    return PXF_OK;
}

pxf_status pxf_kernel_program_regroup(pxf_step *step, pxf_error *error)
{
    pxf_kernel_step *kernel = step->state;
    for (int32_t i = 0; i < kernel->entry_count; i++) {
        pxf_kernel_entry *entry = &kernel->entries[i];
        int32_t group[3], count = use_count(entry);
        pxf_kernel_step_axes(step, entry->group_param, KERNEL_GROUP, group);
        if (memcmp(group, entry->group, sizeof group) == 0)
            continue;
        pxf_entry_close(&entry->compiled);
        PXF_TRY(compile(step, entry, error));
        if (use_count(entry) != count)
            return pxf_step_fail(step, -1, error, "give host.group beside the kernel's own group");
    }
    return PXF_OK;
}

/* --- Objects --- */

int32_t pxf_kernel_renamed_by(const pxf_kernel_entry *entry, const char *key)
{
    const char *name = entry->asked ? entry->asked : entry->compiled.info.name;
    const size_t length = strlen(name);
    const int32_t index = strncmp(key, name, length) == 0 && key[length] == '.'
                              ? pxf_entry_find(&entry->compiled, key + length + 1)
                              : -1;
    return index >= 0 && pxf_variable_holds_pixels(&entry->compiled.variables[index]) ? index : -1;
}

/* Sets `name` to that of the object which a variable stands for, if the chain gives it another. */
static pxf_status find_other_name(pxf_step *step, const pxf_kernel_entry *entry, int32_t index,
                                  const char **name, pxf_error *error)
{
    for (int32_t i = 0; i < step->other_key_count; i++) {
        const pxf_setting *value = &step->other_values[i];
        if (pxf_kernel_renamed_by(entry, step->other_keys[i]) != index)
            continue;
        if (!pxf_setting_is_picture(value) || value->item_count || !value->text[0] ||
            strpbrk(value->text, "$./"))
            return pxf_step_fail(step, -1, error,
                                 "%s takes a name, by which the entries then know that object",
                                 step->other_keys[i]);
        *name = value->text;
    }
    return PXF_OK;
}

static pxf_status join(pxf_step *step, int32_t entry, int32_t index, pxf_error *error)
{
    pxf_kernel_step *kernel = step->state;
    const pxf_entry *compiled = &kernel->entries[entry].compiled;
    const pxf_variable *variable = &compiled->variables[index];
    pxf_kernel_use *use = &kernel->entries[entry].uses[index];
    const char *name = variable->info.name;
    PXF_TRY(find_other_name(step, &kernel->entries[entry], index, &name, error));
    kernel->renames |= name != variable->info.name;
    for (use->object = 0; use->object < kernel->object_count; use->object++) {
        pxf_kernel_object *object = &kernel->objects[use->object];
        if ((object->entry == entry && !kernel->renames) || object->block ||
            strcmp(object->name, name) != 0)
            continue;
        const pxf_variable *first = pxf_kernel_variable_of(kernel, use->object);
        if (first->info.kind != variable->info.kind || first->integer != variable->integer)
            return pxf_step_fail(
                step, KERNEL_ENTRY, error,
                "%s is one object in all entries, but is %s%s in %s and %s%s in %s", object->name,
                first->integer ? "an integer " : "", first->info.type,
                kernel->entries[object->entry].compiled.info.name,
                variable->integer ? "an integer " : "", variable->info.type, compiled->info.name);
        if ((variable->initial && !first->initial) || (first->table && !variable->table)) {
            object->entry = entry;
            object->variable = index;
        }
        return PXF_OK;
    }
    kernel->objects[kernel->object_count++] = (pxf_kernel_object){
        .name = pxf_arena_printf(&step->arena, "%s", name), .entry = entry, .variable = index};
    return PXF_OK;
}

static pxf_status join_block(pxf_step *step, int32_t entry, int32_t index, pxf_error *error)
{
    pxf_kernel_step *kernel = step->state;
    const pxf_entry *compiled = &kernel->entries[entry].compiled;
    const pxf_value_block *block = &compiled->blocks[index];
    pxf_kernel_use *use = &kernel->entries[entry].block_uses[index];
    *use = (pxf_kernel_use){.object = -1, .read = true, .written = block->written};
    for (int32_t i = 0; block->name && i < kernel->object_count; i++)
        if (kernel->objects[i].block && strcmp(kernel->objects[i].name, block->name) == 0)
            use->object = i;
    if (!block->name || use->object >= 0)
        return PXF_OK;
    pxf_variable *buffer = pxf_kernel_block_as_buffer(&step->arena, compiled, index);
    if (!buffer)
        return pxf_fail_memory(error, "a kernel");
    use->object = kernel->object_count++;
    kernel->objects[use->object] =
        (pxf_kernel_object){.name = buffer->info.name, .entry = entry, .block = buffer};
    return PXF_OK;
}

static pxf_status gather_objects(pxf_step *step, pxf_error *error)
{
    pxf_kernel_step *kernel = step->state;
    size_t most = 1;
    for (int32_t i = 0; i < kernel->entry_count; i++)
        most += (size_t)use_count(&kernel->entries[i]);
    kernel->objects = pxf_arena_alloc(&step->arena, most, sizeof *kernel->objects);
    pxf_kernel_use *uses = pxf_arena_alloc(&step->arena, most, sizeof *uses);
    if (!kernel->objects || !uses)
        return pxf_fail_memory(error, "a kernel");
    for (int32_t i = 0; i < kernel->entry_count; i++) {
        pxf_kernel_entry *entry = &kernel->entries[i];
        entry->uses = uses;
        entry->block_uses = uses + entry->compiled.variable_count;
        uses += use_count(entry);
        pxf_kernel_read_uses(&entry->compiled, entry->uses);
        for (int32_t k = 0; k < entry->compiled.variable_count; k++)
            PXF_TRY(join(step, i, k, error));
        for (int32_t k = 0; k < entry->compiled.block_count; k++)
            PXF_TRY(join_block(step, i, k, error));
    }
    for (int32_t i = 0; i < kernel->object_count; i++)
        if (kernel->objects[i].block && !pxf_kernel_list_members(&step->arena, kernel, i))
            return pxf_fail_memory(error, "a kernel");
    return PXF_OK;
}

/* Until the calls of a frame begin, `kept` says that `init` has written an object, and `written`
 * that the frame has. */
static void follow_calls(pxf_kernel_step *kernel)
{
    for (int32_t call = 0; call < kernel->call_count; call++) {
        const pxf_kernel_entry *entry = &kernel->entries[kernel->calls[call]];
        const bool is_init = call < kernel->init_count;
        for (int32_t i = 0; i < use_count(entry); i++) {
            const pxf_kernel_use *use = &entry->uses[i];
            if (use->object < 0)
                continue;
            pxf_kernel_object *object = &kernel->objects[use->object];
            object->calls++;
            object->read |= use->read;
            object->read_first |= use->read && !object->written && !object->kept;
            object->carried |= use->read && !object->written && !is_init;
            *(is_init ? &object->kept : &object->written) |= use->written;
        }
    }
    for (int32_t i = 0; i < kernel->object_count; i++)
        kernel->objects[i].written |= kernel->objects[i].kept;
}

/* A name that is wrong is refused later, once it is known that the option is meant. */
static void mark_kept(pxf_step *step)
{
    pxf_kernel_step *kernel = step->state;
    const pxf_setting *names = &step->values[KERNEL_KEEP];
    for (int32_t i = 0; i < pxf_kernel_word_count(names); i++) {
        const int32_t named = pxf_kernel_find_object(kernel, pxf_kernel_word(names, i)->text);
        const int32_t object = named < 0 ? -1 : pxf_kernel_holder_of(kernel, named);
        if (object >= 0)
            kernel->objects[object].kept = kernel->objects[object].asked_to_keep = true;
    }
    for (int32_t i = 0; i < kernel->object_count; i++)
        step->remembers |= kernel->objects[i].kept;
}

pxf_status pxf_kernel_program_open(pxf_step *step, pxf_error *error)
{
    PXF_TRY(list_calls(step, error));
    PXF_TRY(gather_objects(step, error));
    follow_calls(step->state);
    mark_kept(step);
    return PXF_OK;
}

void pxf_kernel_program_close(pxf_kernel_step *kernel)
{
    for (int32_t i = 0; i < kernel->object_count; i++)
        pxf_memory_destroy(kernel->entries->compiled.queue, kernel->objects[i].memory);
    for (int32_t i = 0; i < kernel->entry_count; i++)
        pxf_entry_close(&kernel->entries[i].compiled);
}
