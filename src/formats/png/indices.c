#include "formats/png/indices.h"

#include "formats/bytes.h"

#include <assert.h>

enum { SLOTS = 1 << PXF_PNG_SLOT_BITS };

/* The slot that has this colour, or the empty one that would. */
static size_t find_slot(const pxf_png_indexer *indexer, uint32_t colour)
{
    size_t slot = colour * UINT32_C(0x9e3779b1) >> (32 - PXF_PNG_SLOT_BITS);
    while (indexer->slots[slot] &&
           pxf_get_le(indexer->given[indexer->slots[slot] - 1], 4) != colour)
        slot = (slot + 1) % SLOTS;
    return slot;
}

static const uint32_t BLACK = UINT32_C(0xff000000);

/* Labels may share a colour. The source's reader then gives each but the first as a colour that no
 * other has, by which its index is found again. */
static void tell_equals_apart(pxf_reader *source, pxf_png_indexer *indexer)
{
    bool equals = false;
    for (int32_t i = 0; i < indexer->form.colours; i++) {
        uint32_t colour = (uint32_t)pxf_get_le(indexer->given[i], 4);
        if (indexer->slots[find_slot(indexer, colour)] == i + 1)
            continue;
        while (colour == BLACK || colour == 0 || indexer->slots[find_slot(indexer, colour)])
            colour = (colour & BLACK) | ((colour + 1) & ~BLACK);
        pxf_put_number(indexer->given[i], 4, false, colour);
        indexer->slots[find_slot(indexer, colour)] = (uint16_t)(i + 1);
        equals = true;
    }
    if (equals && source)
        pxf_reader_replace_palette(source, indexer->given[0]);
}

/* Whether the palette has the colour, or had room for it. */
static bool include_colour(pxf_png_indexer *indexer, uint32_t colour)
{
    pxf_png_form *form = &indexer->form;
    uint16_t *slot = &indexer->slots[find_slot(indexer, colour)];
    if (!*slot && form->colours < 1 << form->bits) {
        pxf_put_number(indexer->given[form->colours], 4, false, colour);
        pxf_put_number(form->palette[form->colours++], 4, false, colour);
        *slot = (uint16_t)form->colours;
    }
    return *slot != 0;
}

void pxf_png_indexer_open(const pxf_writer *writer, pxf_png_indexer *indexer)
{
    const pxf_inventory *inventory = &writer->metadata.inventory;
    const pxf_change *change = &writer->options.change;
    pxf_png_form *form = &indexer->form;
    if (writer->coding.bits == 1) {
        form->bits = 1;
        return;
    }
    if (!change->copies || change->coloured_fills ||
        change->kinds & (PXF_CHANGE_VALUES | PXF_CHANGE_CHANNELS | PXF_CHANGE_TYPE))
        return;
    for (pxf_part *part = NULL; (part = pxf_inventory_next_kept(inventory, "png", part));)
        if (part->code == PXF_PNG_TYPE("PLTE"))
            memcpy(form, part->data.data, sizeof *form);
    /* Gray with a colour key has become gray with alpha, which has no such form. */
    bool coloured = pxf_layout_describe(writer->shape.layout)->colours == 3;
    if (form->colours ? !coloured : writer->shape.layout != PXF_GRAY)
        form->bits = form->colours = 0;
    if (!form->colours)
        return;
    memcpy(indexer->given, form->palette, sizeof indexer->given);
    for (int32_t i = form->colours; i-- > 0;)
        indexer->slots[find_slot(indexer, pxf_get_le(form->palette[i], 4))] = (uint16_t)(i + 1);
    /* An index beyond the palette has been read as black. */
    include_colour(indexer, BLACK);
    bool alpha = pxf_layout_describe(writer->shape.layout)->alpha;
    if (change->fills && !include_colour(indexer, alpha ? 0 : BLACK))
        form->bits = form->colours = 0;
    tell_equals_apart(writer->options.source, indexer);
}

bool pxf_png_index_row(const pxf_png_indexer *indexer, const uint8_t *row, size_t width,
                       size_t channels, uint8_t *packed)
{
    uint32_t bits = (uint32_t)indexer->form.bits, gathered = 0, filled = 0;
    assert(bits > 0);
    for (const uint8_t *end = row + width * channels; row < end; row += channels) {
        /* A gray level repeats its few bits over the byte. */
        uint32_t index = row[0] & ((1U << bits) - 1);
        if (channels > 1) {
            uint32_t alpha = channels == 4 ? row[3] : UINT8_MAX;
            index = indexer->slots[find_slot(indexer, pxf_get_le(row, 3) | alpha << 24)];
            if (index-- == 0)
                return false;
        }
        gathered = gathered << bits | index;
        filled = (filled + bits) % 8;
        if (filled == 0)
            *packed++ = (uint8_t)gathered;
    }
    if (filled > 0)
        *packed = (uint8_t)(gathered << (8 - filled));
    return true;
}
