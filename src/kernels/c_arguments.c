/* Turns a kernel's arguments into the entry's variables and blocks. */
#include "kernels/c_types.h"

#include <string.h>

/* A struct of like numbers, such as three bytes, is a vector. */
static pxf_numbers as_vector(const pxf_c_struct *record)
{
    pxf_numbers first = record->members[0];
    for (int32_t i = 1; i < record->count; i++)
        if (record->members[i].kind != first.kind || record->members[i].bytes != first.bytes)
            return (pxf_numbers){0};
    first.rows = record->bytes / first.bytes;
    first.length = 1;
    first.array_stride = record->bytes;
    return first;
}

static void add_struct(pxf_entry *entry, const pxf_variable *whole, const pxf_c_struct *record,
                       bool by_value)
{
    pxf_value_block block = {.kind = by_value ? PXF_BY_VALUE : PXF_CONSTANT_BLOCK,
                             .place = whole->place,
                             .bytes = (size_t)record->bytes};
    int32_t index = pxf_entry_add_block(entry, block);
    for (int32_t i = 0; i < record->count; i++) {
        const char *name = pxf_arena_printf(&entry->arena, "%.*s", record->names[i]->length,
                                            record->names[i]->text);
        pxf_variable member = {.info.name = name,
                               .full_name =
                                   pxf_arena_printf(&entry->arena, "%s.%s", whole->info.name, name),
                               .numbers = record->members[i],
                               .block = index};
        pxf_entry_add_variable(entry, &member);
    }
}

pxf_status pxf_entry_add_argument(pxf_entry *entry, pxf_variable variable, pxf_passing passing,
                                  const pxf_c_struct *record, pxf_error *error)
{
    const bool by_value = passing == PXF_PASS_VALUE;
    variable.table = passing == PXF_PASS_TABLE;
    bool indexed = false;
    for (const pxf_token *t = entry->tokens; (t = pxf_token_find(t, variable.info.name)); t++)
        indexed |= pxf_token_is(t + 1, "[") && !pxf_token_is(t + 2, "0");
    if (record && (by_value || (!indexed && passing != PXF_PASS_POINTER))) {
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
