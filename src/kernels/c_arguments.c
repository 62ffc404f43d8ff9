/* Turns a kernel's arguments into the entry's variables and blocks. */
#include "kernels/c_arguments.h"

#include <string.h>

pxf_types pxf_entry_types(pxf_entry *entry)
{
    const pxf_source *source = entry->source;
    pxf_arena *arena = &entry->arena;
    const pxf_token *all =
        source->defines[0]
            ? pxf_scan(arena, pxf_arena_printf(arena, "%s%s", source->defines, source->text))
            : NULL;
    return (pxf_types){arena, all ? all : source->tokens,
                       source->language == PXF_CUDA ? PXF_PACK_CUDA : PXF_PACK_OPENCL, false};
}

/* As pixels, a struct of like numbers, such as three bytes, is a vector. */
static pxf_numbers as_vector(const pxf_struct *record)
{
    const pxf_numbers *first = &record->members[0].numbers;
    for (int32_t i = 1; i < record->count; i++)
        if (record->members[i].numbers.kind != first->kind ||
            record->members[i].numbers.bytes != first->bytes)
            return (pxf_numbers){.array_stride = record->bytes};
    return (pxf_numbers){.kind = first->kind,
                         .bytes = first->bytes,
                         .rows = record->bytes / first->bytes,
                         .columns = 1,
                         .length = 1,
                         .row_stride = first->bytes,
                         .array_stride = record->bytes};
}

/* Whether a pointer of this name reaches beyond its first element. */
static bool is_indexed(const pxf_token *t, const pxf_token *name)
{
    for (; t->length; t++)
        if (pxf_token_equal(t, name) &&
            ((pxf_token_is(t + 1, "[") && !pxf_token_is(t + 2, "0")) || pxf_token_is(t + 1, "+")))
            return true;
    return false;
}

/* Whether an argument points at a list of structs, and not at one that holds settings. A function
 * that it is handed to may call it something else. */
static bool points_at_list(const pxf_entry *entry, const char *argument, const pxf_token *type)
{
    const pxf_token *all = entry->tokens;
    const pxf_token name = {.text = argument, .length = (int32_t)strlen(argument)};
    if (is_indexed(all, &name))
        return true;
    for (const pxf_token *t = all; t->length; t++)
        if (pxf_token_equal(t, &name) && t->depth > 0 &&
            (pxf_token_is(t + 1, "-") || pxf_token_is(t + 1, "[") || pxf_token_is(t - 1, "*")))
            return false;
    for (const pxf_token *t = all; t->length; t++) {
        if (!pxf_token_equal(t, type) || !pxf_token_is(t + 1, "*"))
            continue;
        const pxf_token *other = t + 2;
        while (pxf_token_is_word(other + 1))
            other++;
        if (other->depth == 0 && pxf_token_is_word(other) && is_indexed(all, other))
            return true;
    }
    return false;
}

static void add_struct(pxf_entry *entry, const pxf_variable *whole, const pxf_struct *record,
                       bool by_value)
{
    pxf_value_block block = {.kind = by_value ? PXF_BY_VALUE : PXF_CONSTANT_BLOCK,
                             .place = whole->place,
                             .bytes = (size_t)record->bytes};
    int32_t index = pxf_entry_add_block(entry, block);
    for (int32_t i = 0; i < record->count; i++) {
        const char *name = record->members[i].name;
        pxf_variable member = {.info.name = name,
                               .full_name =
                                   pxf_arena_printf(&entry->arena, "%s.%s", whole->info.name, name),
                               .numbers = record->members[i].numbers,
                               .block = index};
        pxf_entry_add_variable(entry, &member);
    }
}

pxf_status pxf_entry_add_argument(pxf_entry *entry, pxf_variable variable, pxf_passing passing,
                                  const pxf_struct *record, pxf_error *error)
{
    const bool by_value = passing == PXF_PASS_VALUE;
    variable.table = passing == PXF_PASS_TABLE;
    if (record && (by_value || (passing != PXF_PASS_POINTER &&
                                !points_at_list(entry, variable.info.name, record->name)))) {
        add_struct(entry, &variable, record, by_value);
        return PXF_OK;
    }
    if (by_value && !variable.numbers.bytes)
        return pxf_fail(error, PXF_ERROR_KERNEL, "%s: the argument %s is a %s, which cannot be set",
                        entry->label, variable.info.name, variable.info.type);
    if (by_value) {
        pxf_value_block block = {.place = variable.place,
                                 .bytes = (size_t)variable.numbers.array_stride};
        variable.block = pxf_entry_add_block(entry, block);
    } else {
        variable.numbers = record ? as_vector(record) : variable.numbers;
        variable.members = record ? record->members : NULL;
        variable.member_count = record ? record->count : 0;
        variable.info.kind = PXF_VARIABLE_BUFFER;
        variable.info.read = true;
        variable.info.written = passing == PXF_PASS_POINTER;
    }
    pxf_entry_add_variable(entry, &variable);
    return PXF_OK;
}

void pxf_entry_drop_other_kernels(pxf_entry *entry)
{
    pxf_source_edit rewrite = {.copied = entry->tokens->text};
    for (const pxf_token *t = entry->tokens; t->length; t++)
        for (int32_t i = 0; t->global && i < entry->name_count; i++) {
            if (entry->names[i] == entry->info.name || !pxf_token_is(t, entry->names[i]))
                continue;
            const pxf_token *body = pxf_token_skip(t + 1);
            if (pxf_token_is(body, "{"))
                pxf_rewrite_drop(&rewrite, t->text, pxf_token_end(pxf_token_skip(body) - 1));
        }
    const pxf_token *tokens = pxf_scan(&entry->arena, pxf_rewrite_finish(&rewrite, &entry->arena));
    entry->tokens = tokens ? tokens : entry->tokens;
}
