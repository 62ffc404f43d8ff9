/* Opening a kernel, and looking up its names. */
#include "kernels/binding.h"
#include "kernels/values.h"

#include <stdlib.h>
#include <string.h>

void pxf_entry_add_name(pxf_entry *entry, const char *name, size_t length)
{
    for (int32_t i = 0; i < entry->name_count; i++)
        if (strlen(entry->names[i]) == length && memcmp(entry->names[i], name, length) == 0)
            return;
    const char **names =
        pxf_arena_grow(&entry->arena, entry->names, (size_t)entry->name_count, sizeof *names);
    if (!names)
        return;
    entry->names = names;
    names[entry->name_count++] = pxf_arena_printf(&entry->arena, "%.*s", (int)length, name);
}

void pxf_entry_add_variable(pxf_entry *entry, const pxf_variable *variable)
{
    pxf_variable *all =
        pxf_arena_grow(&entry->arena, entry->variables, (size_t)entry->variable_count, sizeof *all);
    if (!all)
        return;
    entry->variables = all;
    all[entry->variable_count++] = *variable;
}

int32_t pxf_entry_add_block(pxf_entry *entry, pxf_value_block block)
{
    block.data = pxf_arena_alloc(&entry->arena, block.bytes, 1);
    pxf_value_block *all =
        pxf_arena_grow(&entry->arena, entry->blocks, (size_t)entry->block_count, sizeof *all);
    if (!all)
        return -1;
    entry->blocks = all;
    all[entry->block_count] = block;
    return entry->block_count++;
}

pxf_status pxf_entry_choose(pxf_entry *entry, const char *name, pxf_error *error)
{
    const char *path = entry->source->path, *known = "";
    for (int32_t i = 0; i < entry->name_count; i++) {
        if (!name || strcmp(name, entry->names[i]) == 0) {
            entry->info.name = entry->names[i];
            if (entry->source->language != PXF_GLSL || strcmp(entry->info.name, "main") != 0)
                entry->label = pxf_arena_printf(&entry->arena, "%s (%s)", path, entry->info.name);
            return PXF_OK;
        }
        known = pxf_arena_printf(&entry->arena, "%s%s%s", known, i ? ", " : "", entry->names[i]);
    }
    if (entry->name_count == 0)
        return pxf_fail(error, PXF_ERROR_KERNEL, "%s: there is no kernel in the file", path);
    return pxf_fail(error, PXF_ERROR_CHAIN, "%s has no kernel '%s': it has %s", path, name, known);
}

/* Members of two blocks that share a name keep their blocks' names. */
static void separate_names(pxf_entry *entry)
{
    pxf_variable *all = entry->variables;
    for (int32_t i = 0; i < entry->variable_count; i++) {
        const char *name = all[i].info.name;
        for (int32_t k = i + 1; k < entry->variable_count; k++) {
            if (strcmp(name, all[k].info.name) != 0)
                continue;
            all[i].info.name = all[i].full_name ? all[i].full_name : name;
            all[k].info.name = all[k].full_name ? all[k].full_name : name;
        }
    }
}

static void describe_roles(pxf_entry *entry)
{
    pxf_roles roles = pxf_roles_choose(entry, NULL, (pxf_roles){-1, -1});
    for (int32_t i = 0; i < entry->variable_count; i++) {
        pxf_variable *variable = &entry->variables[i];
        if (variable->info.kind == PXF_VARIABLE_VOLUME)
            variable->info.binding = "needs a .cube file";
        else if (pxf_variable_holds_pixels(variable))
            variable->info.binding = i == roles.output
                                         ? (i == roles.input ? "input and output" : "output")
                                     : i == roles.input ? "input"
                                                        : "zeros";
    }
}

pxf_status pxf_entry_open(pxf_entry *entry, const pxf_source *source, pxf_resolver *resolver,
                          const char *name, const int32_t group[3], pxf_error *error)
{
    pxf_api api = pxf_language_api(source->language);
    *entry = (pxf_entry){.source = source,
                         .tokens = source->tokens,
                         .dialect = pxf_kernel_dialects[api],
                         .info.language = pxf_language_name(source->language),
                         .label = source->path,
                         .log = resolver->log,
                         .listener = resolver->listener};
    entry->asked = name ? pxf_arena_printf(&entry->arena, "%s", name) : NULL;
    pxf_gpu *gpu;
    /* This fails for an API that the build lacks. */
    pxf_status status = resolver->open_gpu(resolver, api, &gpu, error);
    if (status != PXF_OK) {
        pxf_error_prefix(error, "%s is %s", source->path, entry->info.language);
        return status;
    }
    entry->info.device = pxf_gpu_describe(gpu);
    pxf_event event = {
        .kind = PXF_EVENT_KERNEL_LOADING, .name = source->path, .device = entry->info.device};
    pxf_event_send(&entry->listener, &entry->log, event, PXF_LOG_KERNEL_LOADING "%s", event.name);
    PXF_TRY(pxf_queue_create(gpu, &entry->queue, error));
    PXF_TRY(pxf_queue_enter(entry->queue, error));
    /* A build may be refused and then succeed in another way, which must leave no error. */
    pxf_error refusal;
    status = entry->dialect->build(entry, name, group, &refusal);
    if (status != PXF_OK && error)
        *error = refusal;
    pxf_queue_leave(entry->queue);
    if (status == PXF_OK && !entry->arena.failed) {
        separate_names(entry);
        pxf_values_complete(entry);
        describe_roles(entry);
        entry->bound = (pxf_memory **)pxf_arena_alloc(
            &entry->arena, (size_t)entry->variable_count + 1, sizeof(pxf_memory *));
    }
    return entry->arena.failed ? pxf_fail_memory(error, source->path) : status;
}

void pxf_entry_close(pxf_entry *entry)
{
    if (entry->queue && pxf_queue_enter(entry->queue, NULL) == PXF_OK) {
        entry->dialect->release(entry);
        pxf_queue_leave(entry->queue);
    }
    for (int32_t i = 0; i < entry->variable_count; i++) {
        pxf_memory_destroy(entry->queue, entry->variables[i].memory);
        free(entry->variables[i].list);
    }
    for (int32_t i = 0; i < entry->block_count; i++)
        pxf_memory_destroy(entry->queue, entry->blocks[i].memory);
    pxf_program_release(entry->program);
    pxf_queue_destroy(entry->queue);
    pxf_arena_free(&entry->arena);
    *entry = (pxf_entry){0};
}

static bool is_global(const pxf_entry *entry, const char *name, size_t length)
{
    const pxf_token word = {.text = name, .length = (int32_t)length};
    for (const pxf_token *t = entry->tokens; t->length; t++)
        if (t->global && pxf_token_equal(t, &word))
            return true;
    return false;
}

int32_t pxf_entry_find(const pxf_entry *entry, const char *name)
{
    const pxf_variable *all = entry->variables;
    for (int32_t i = 0; i < entry->variable_count; i++)
        if (!strcmp(name, all[i].info.name) ||
            (all[i].full_name && !strcmp(name, all[i].full_name)))
            return i;
    /* A block has a name for its type, and another for its instance. */
    const char *dot = strchr(name, '.');
    for (int32_t i = 0; dot && i < entry->variable_count; i++)
        if (all[i].full_name && !strcmp(dot + 1, all[i].info.name) &&
            is_global(entry, name, (size_t)(dot - name)))
            return i;
    return -1;
}

/* Whether a global declaration is one of something that a host sets. */
static bool is_settable(const pxf_entry *entry, const pxf_token *name)
{
    bool settable = entry->source->language == PXF_HLSL;
    for (const pxf_token *t = name; t->length && !(t->depth == 0 && pxf_token_is(t, ";")); t--) {
        if (pxf_token_is(t, "static") || pxf_token_is(t, "groupshared") ||
            pxf_token_is(t, "struct"))
            return false;
        settable |= pxf_token_is(t, "uniform") || pxf_token_is(t, "buffer");
    }
    return settable;
}

bool pxf_entry_declares(const pxf_entry *entry, const char *name)
{
    for (const pxf_token *t = entry->tokens; (t = pxf_token_find(t, pxf_member_name(name))); t++)
        if (t->global && t[1].length && strchr(";,=[:", t[1].text[0]) && is_settable(entry, t))
            return true;
    return false;
}
