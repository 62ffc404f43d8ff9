/* What an entry does with its images and buffers, which decides their order in a program and its
 * grid. A compiler reports only that a pointer is not const, so the source is read too. */
#include "filters/kernel.h"

#include <strings.h>

enum { MOST_ITEM_NAMES = 16 };

/* The names in an entry's body that hold the number of its work item. */
typedef struct item_names {
    const pxf_token *body, *end;
    const pxf_token *names[MOST_ITEM_NAMES];
    int32_t count;
} item_names;

static bool names_item(const item_names *known, const pxf_token *t)
{
    bool found = pxf_token_is(t, "get_global_id") || pxf_token_is(t, "gl_GlobalInvocationID") ||
                 pxf_token_is(t, "blockIdx");
    for (int32_t i = 0; i < known->count; i++)
        found |= pxf_token_equal(t, known->names[i]) && !pxf_token_is(t - 1, ".");
    return found;
}

/* Whether an expression is made from that number, and not from something that it has looked up. */
static bool follows_item(const item_names *known, const pxf_token *t)
{
    bool follows = false;
    for (; t < known->end && !strchr(";,]", t->text[0]); t++) {
        if (pxf_token_is(t, "[") || pxf_token_is(t, "%") || pxf_token_is(t, "&"))
            return false;
        follows |= names_item(known, t);
    }
    return follows;
}

static void add_name(item_names *known, const pxf_token *name)
{
    if (known->count < MOST_ITEM_NAMES && pxf_token_is_word(name) && !pxf_token_is(name - 1, "."))
        known->names[known->count++] = name;
}

static item_names find_item_names(const pxf_entry *entry)
{
    item_names known = {0};
    const pxf_token name = {.text = entry->info.name,
                            .length = (int32_t)strcspn(entry->info.name, "<")};
    for (const pxf_token *t = entry->tokens; t->length && !known.body; t++) {
        if (!t->global || !pxf_token_equal(t, &name) || !pxf_token_is(t + 1, "(") ||
            !pxf_token_is(pxf_token_skip(t + 1), "{"))
            continue;
        known.body = pxf_token_skip(t + 1);
        known.end = pxf_token_skip(known.body);
        for (const pxf_token *parameter = t; parameter < known.body; parameter++)
            if (parameter->length == (int32_t)strlen("SV_DispatchThreadID") &&
                strncasecmp(parameter->text, "SV_DispatchThreadID", (size_t)parameter->length) == 0)
                add_name(&known, parameter - 2);
    }
    for (const pxf_token *t = known.body; t != known.end; t++)
        if (pxf_token_is(t, "=") && !pxf_token_is(t + 1, "=") && follows_item(&known, t + 1))
            add_name(&known, t - 1);
    return known;
}

static bool is_indexed_by_item(const item_names *known, const char *name)
{
    for (const pxf_token *t = known->body; t != known->end; t++)
        if (pxf_token_is(t, name) && (pxf_token_is(t + 1, "[") || pxf_token_is(t + 1, "+")) &&
            follows_item(known, t + 2))
            return true;
    return false;
}

/* The body alone, between empty tokens; NULL if it was not found. Beyond it, the parameter itself
 * would look like a use. */
static const pxf_token *copy_body(pxf_arena *arena, const item_names *known)
{
    const size_t count = known->body ? (size_t)(known->end - known->body) : 0;
    const size_t all = count + (size_t)2 * PXF_TOKEN_MARGIN;
    pxf_token *copy = count ? pxf_arena_alloc(arena, all, sizeof *copy) : NULL;
    if (!copy)
        return NULL;
    for (size_t i = 0; i < all; i++)
        copy[i].text = "";
    return memcpy(copy + PXF_TOKEN_MARGIN, known->body, count * sizeof *copy);
}

/* Where the source does not show it, the roles that the entry would have alone decide. */
static void refine_pointer(const pxf_entry *entry, const pxf_token *body, int32_t index,
                           pxf_kernel_use *use)
{
    const pxf_variable_info *info = &entry->variables[index].info;
    pxf_access access = pxf_scan_access(body ? body : entry->tokens, info->name);
    /* A macro may name it. */
    if (!access.read && !access.written && !access.passed)
        access = pxf_scan_access(entry->tokens, info->name);
    use->read = access.read || (access.passed && strcmp(info->binding, "output") != 0);
    use->written = access.written || (access.passed && strcmp(info->binding, "input") != 0);
}

void pxf_kernel_read_uses(const pxf_entry *entry, pxf_kernel_use *uses)
{
    const item_names known = find_item_names(entry);
    pxf_arena scratch = {0};
    const pxf_token *body = copy_body(&scratch, &known);
    for (int32_t i = 0; i < entry->variable_count; i++) {
        const pxf_variable_info *info = &entry->variables[i].info;
        if (!pxf_variable_holds_pixels(&entry->variables[i]))
            continue;
        uses[i] = (pxf_kernel_use){.read = info->read, .written = info->written};
        if (info->kind != PXF_VARIABLE_BUFFER)
            continue;
        uses[i].by_item = is_indexed_by_item(&known, info->name);
        if (info->written && pxf_language_has_arguments(entry->source->language))
            refine_pointer(entry, body, i, &uses[i]);
    }
    pxf_arena_free(&scratch);
}
