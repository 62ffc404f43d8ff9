#include "formats/inventory.h"

#include <string.h>

pxf_blob pxf_blob_of_text(pxf_text *text, pxf_arena *arena)
{
    arena->failed |= text->failed;
    const uint8_t *bytes = text->length ? pxf_arena_copy(arena, text->data, text->length, 1) : NULL;
    pxf_blob blob = {bytes, bytes ? text->length : 0};
    pxf_text_free(text);
    return blob;
}

void pxf_inventory_add(pxf_inventory *inventory, pxf_arena *arena, pxf_part part, const char *name,
                       ...)
{
    if (inventory->count > PXF_MAX_PARTS)
        return;
    pxf_text text = {0};
    if (inventory->count == PXF_MAX_PARTS) {
        part = (pxf_part){.kind = PXF_PART_UNKNOWN};
        pxf_text_printf(&text, "the parts after the first %d", PXF_MAX_PARTS);
    } else {
        va_list arguments;
        va_start(arguments, name);
        pxf_text_vprintf(&text, name, arguments);
        va_end(arguments);
    }
    part.name = pxf_arena_string(arena, pxf_text_string(&text), text.length);
    arena->failed |= text.failed;
    pxf_text_free(&text);
    pxf_part *parts =
        pxf_arena_grow(arena, inventory->parts, (size_t)inventory->count, sizeof *parts);
    if (!parts || !part.name)
        return;
    parts[inventory->count++] = part;
    inventory->parts = parts;
}

static void inherit_part(pxf_part *part, const pxf_change *change, bool strip, pxf_arena *arena)
{
    if (part->fate != PXF_PART_HELD)
        return;
    if (strip && !pxf_part_is_content(part->kind))
        part->fate = PXF_PART_WAIVED;
    else if (part->false_by & (change->kinds | PXF_CHANGE_ENCODING) &&
             !(part->update && part->update(part, change, arena)))
        part->fate = PXF_PART_FALSE;
    else if (strip && part->kind == PXF_PART_UNKNOWN)
        part->home = ""; /* which is no format's name */
}

pxf_inventory pxf_inventory_inherit(const pxf_inventory *held, const pxf_change *change, bool strip,
                                    pxf_arena *arena)
{
    pxf_inventory copy = {0};
    for (int32_t i = 0; i < held->count; i++) {
        pxf_part *parts = pxf_arena_grow(arena, copy.parts, (size_t)i, sizeof *parts);
        if (!parts)
            break;
        parts[i] = held->parts[i];
        inherit_part(&parts[i], change, strip, arena);
        copy = (pxf_inventory){parts, i + 1, i + 1};
    }
    return copy;
}

static pxf_part *next_of_fate(const pxf_inventory *inventory, const char *home, pxf_part_fate fate,
                              const pxf_part *previous)
{
    for (ptrdiff_t i = previous ? previous - inventory->parts + 1 : 0; i < inventory->count; i++) {
        pxf_part *part = &inventory->parts[i];
        bool at_home = home && part->home ? strcmp(home, part->home) == 0 : home == part->home;
        if (at_home && part->fate == fate)
            return part;
    }
    return NULL;
}

pxf_part *pxf_inventory_next(const pxf_inventory *inventory, const char *home,
                             const pxf_part *previous)
{
    return next_of_fate(inventory, home, PXF_PART_HELD, previous);
}

pxf_part *pxf_inventory_next_kept(const pxf_inventory *inventory, const char *home,
                                  const pxf_part *previous)
{
    return next_of_fate(inventory, home, PXF_PART_KEPT, previous);
}

void pxf_inventory_settle(const pxf_inventory *inventory, pxf_part_kind kind, pxf_part_fate fate)
{
    for (int32_t i = 0; i < inventory->count; i++)
        if (inventory->parts[i].kind == kind && inventory->parts[i].fate == PXF_PART_HELD)
            inventory->parts[i].fate = fate;
}
