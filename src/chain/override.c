#include "chain/override.h"

#include "base/nearest.h"
#include "base/scan.h"
#include "chain/link.h"

#include <stdlib.h>
#include <string.h>

/* So that no count of numbers overflows. Chain text could not hold a longer list. */
enum { MOST_NUMBERS = 1 << 24 };

typedef struct pxf_override_entry {
    const pxf_override *given;
    int32_t step, param;
    pxf_link *link; /* the recipe's own, for which another may stand in */
    pxf_setting before;
} pxf_override_entry;

static pxf_status find_step_by_name(const pxf_recipe *recipe, const char *name, size_t length,
                                    int32_t *step, pxf_error *error)
{
    int32_t found = 0;
    for (int32_t i = 0; i < pxf_recipe_length(recipe); i++) {
        const char *filter = pxf_recipe_filter(recipe, i)->name;
        if (strncmp(filter, name, length) == 0 && !filter[length]) {
            *step = i;
            found++;
        }
    }
    if (found == 1)
        return PXF_OK;
    if (found)
        return pxf_fail(error, PXF_ERROR_CHAIN,
                        "the chain has %d steps named %.*s: give one's index, as in \"%d%s\"",
                        found, (int)length, name, *step, name + length);
    pxf_nearest nearest = {.wanted = name, .length = length};
    for (int32_t i = 0; i < pxf_recipe_length(recipe); i++) {
        const char *filter = pxf_recipe_filter(recipe, i)->name;
        pxf_nearest_offer(&nearest, filter, strlen(filter));
    }
    pxf_text message = {0};
    pxf_text_add(&message, "the chain has no step named ");
    pxf_text_cite(&message, name, length);
    pxf_nearest_suggest(&nearest, &message);
    return pxf_fail_text(error, PXF_ERROR_CHAIN, &message);
}

static pxf_status find_step(const pxf_recipe *recipe, const char *key, const char *dot,
                            int32_t *step, pxf_error *error)
{
    if (dot == key)
        return pxf_fail(error, PXF_ERROR_CHAIN,
                        "a key is \"filter.parameter\", \"index.parameter\" or a variable");
    char *end = NULL;
    const bool numbered = key[0] == '-' || (key[0] >= '0' && key[0] <= '9');
    const long index = numbered ? strtol(key, &end, 10) : 0, length = pxf_recipe_length(recipe);
    if (end != dot)
        return find_step_by_name(recipe, key, (size_t)(dot - key), step, error);
    if (index < -length || index >= length)
        return pxf_fail(error, PXF_ERROR_CHAIN, "the chain has %ld steps, so no step %ld", length,
                        index);
    *step = (int32_t)(index < 0 ? index + length : index);
    return PXF_OK;
}

static pxf_status find_param(pxf_recipe *recipe, pxf_override_entry *entry, pxf_error *error)
{
    const char *key = entry->given->key, *dot = strchr(key, '.');
    entry->step = PXF_VARIABLES;
    if (dot || !pxf_recipe_param(recipe, PXF_VARIABLES, 0))
        PXF_TRY(find_step(recipe, key, dot ? dot : key, &entry->step, error));
    entry->link = *pxf_recipe_link(recipe, entry->step);
    entry->param = pxf_link_find(entry->link, dot ? dot + 1 : key, error);
    if (entry->param < 0)
        return PXF_ERROR_CHAIN;
    entry->before = entry->link->step.values[entry->param];
    return PXF_OK;
}

static pxf_status check_counts(const pxf_override *given, size_t items, pxf_error *error)
{
    if (given->count != 1 && given->count != items)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "there are %zu values for %zu image%s: give one, or one for each",
                        given->count, items, items == 1 ? "" : "s");
    if (given->count && !given->numbers == !given->texts)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "give either numbers or texts");
    if (given->length > MOST_NUMBERS)
        return pxf_fail(error, PXF_ERROR_LIMIT, "a list may have %d numbers", MOST_NUMBERS);
    if (given->rows && (!given->length || given->length % given->rows))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%zu numbers do not make %zu equal rows",
                        given->length, given->rows);
    return PXF_OK;
}

static pxf_status add_entry(pxf_overrides *overrides, const pxf_override *given, size_t items,
                            pxf_error *error)
{
    pxf_override_entry entry = {.given = given}, *entries = overrides->entries;
    PXF_TRY(find_param(overrides->recipe, &entry, error));
    PXF_TRY(check_counts(given, items, error));
    for (size_t i = 0; i < overrides->count; i++)
        if (entries[i].step == entry.step && entries[i].param == entry.param)
            return pxf_fail(error, PXF_ERROR_ARGUMENT, "\"%s\" names the same parameter",
                            entries[i].given->key);
    size_t at = overrides->count++;
    for (; at && entries[at - 1].step > entry.step; at--)
        entries[at] = entries[at - 1];
    entries[at] = entry;
    return PXF_OK;
}

pxf_status pxf_overrides_begin(pxf_overrides *overrides, pxf_recipe *recipe,
                               const pxf_override *given, size_t count, size_t items,
                               pxf_error *error)
{
    overrides->recipe = recipe;
    overrides->uses = pxf_recipe_uses(recipe);
    if (!count)
        return PXF_OK;
    pxf_arena_reset(&overrides->shared);
    overrides->entries = pxf_arena_alloc(&overrides->shared, count, sizeof *overrides->entries);
    if (!overrides->entries)
        return pxf_fail_memory(error, "the values");
    for (size_t i = 0; i < count; i++) {
        if (!given || !given[i].key)
            return pxf_fail(error, PXF_ERROR_ARGUMENT, "value %zu has no key", i);
        const pxf_status status = add_entry(overrides, &given[i], items, error);
        if (status != PXF_OK) {
            pxf_error_prefix(error, "the value \"%s\"", given[i].key);
            return status;
        }
    }
    return PXF_OK;
}

static pxf_status put_value(pxf_overrides *overrides, const pxf_override_entry *entry, size_t item,
                            pxf_error *error)
{
    const pxf_override *given = entry->given;
    const size_t index = given->count == 1 ? 0 : item;
    pxf_link_value value = {0};
    if (given->texts)
        value.text = given->texts[index];
    else
        value = (pxf_link_value){.numbers = given->numbers + index * PXF_MAX(given->length, 1),
                                 .length = (int32_t)given->length,
                                 .rows = (int32_t)given->rows,
                                 .lasts = true,
                                 .indexes_choices = true};
    return pxf_link_put(entry->link, entry->param, &value,
                        given->count == 1 ? &overrides->shared : &overrides->item, error);
}

/* Returns whether another link stood in for the recipe's own. */
static bool restore_link(pxf_overrides *overrides, const pxf_override_entry *entry)
{
    pxf_link **current = pxf_recipe_link(overrides->recipe, entry->step);
    if (*current == entry->link)
        return false;
    pxf_link_close(*current);
    *current = entry->link;
    return true;
}

/* A step's values are checked together, since one may be wrong only until the next is in place. */
static pxf_status apply_step(pxf_overrides *overrides, const pxf_override_entry *entries,
                             size_t count, size_t item, pxf_error *error)
{
    pxf_link *link = entries->link;
    bool changed = false, reopens = false;
    for (size_t i = 0; i < count; i++) {
        reopens |= link->opened && !link->step.params[entries[i].param].info.live;
        if (overrides->applied && entries[i].given->count == 1)
            continue;
        PXF_TRY(put_value(overrides, &entries[i], item, error));
        changed = true;
    }
    if (!changed)
        return PXF_OK;
    if (!reopens)
        return pxf_link_check(link, error);
    restore_link(overrides, entries);
    return pxf_link_reopen(link, pxf_recipe_link(overrides->recipe, entries->step), error);
}

pxf_status pxf_overrides_apply(pxf_overrides *overrides, size_t item, pxf_error *error)
{
    const pxf_override_entry *entries = overrides->entries;
    pxf_arena_reset(&overrides->item);
    for (size_t first = 0, end = 0; first < overrides->count; first = end) {
        while (end < overrides->count && entries[end].step == entries[first].step)
            end++;
        PXF_TRY(apply_step(overrides, entries + first, end - first, item, error));
    }
    overrides->applied = true;
    return PXF_OK;
}

uint64_t pxf_overrides_hash(const pxf_overrides *overrides)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < overrides->count; i++) {
        const pxf_override_entry *entry = &overrides->entries[i];
        const pxf_setting *value = &entry->link->step.values[entry->param];
        hash = pxf_hash(hash, entry->given->key, strlen(entry->given->key));
        hash = value->text && value->text[0]
                   ? pxf_hash(hash, value->text, strlen(value->text))
                   : pxf_hash(hash, value->numbers, (size_t)value->count * sizeof(double));
    }
    return hash;
}

bool pxf_overrides_end(pxf_overrides *overrides)
{
    bool closed = false;
    for (size_t i = 0; i < overrides->count; i++) {
        const pxf_override_entry *entry = &overrides->entries[i];
        closed |= restore_link(overrides, entry);
        entry->link->step.values[entry->param] = entry->before;
    }
    if (overrides->count)
        pxf_recipe_restore(overrides->recipe, overrides->uses);
    overrides->entries = NULL;
    overrides->count = 0;
    overrides->applied = false;
    return closed;
}

void pxf_overrides_free(pxf_overrides *overrides)
{
    pxf_arena_free(&overrides->shared);
    pxf_arena_free(&overrides->item);
}
