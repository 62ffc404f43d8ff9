#include "formats/photoshop.h"

#include "base/text.h"
#include "formats/bytes.h"

/* No format's name, since several hold these. A part's data is the whole record. */
static const char HOME[] = "photoshop";

/* A record is a signature, an ID, a counted name and counted data; the last two are made even. */
enum { NAME_AT = 6, SHORTEST_RECORD = 12, IPTC = 1028, IPTC_DIGEST = 1061 };

static const struct resource_kind {
    uint16_t first, last;
    pxf_part_kind kind;
    uint32_t false_by;
    const char *name;
} KINDS[] = {
    {1005, 1005, PXF_PART_TAG, PXF_CHANGE_AXES, "Photoshop's resolution"},
    {1032, 1032, PXF_PART_TAG, PXF_CHANGE_GEOMETRY, "Photoshop's guides"},
    {1033, 1033, PXF_PART_PREVIEW, PXF_CHANGE_ENCODING, "Photoshop's thumbnail"},
    {1036, 1036, PXF_PART_PREVIEW, PXF_CHANGE_ENCODING, "Photoshop's thumbnail"},
    {1038, 1038, PXF_PART_TAG, PXF_CHANGE_GEOMETRY, "Photoshop's samplers and scale"},
    {1039, 1039, PXF_PART_TAG, PXF_CHANGE_ENCODING, "Photoshop's copy of the profile"},
    {1050, 1050, PXF_PART_TAG, PXF_CHANGE_GEOMETRY, "Photoshop's slices"},
    {1058, 1060, PXF_PART_TAG, PXF_CHANGE_ENCODING, "Photoshop's copy of EXIF or XMP"},
    {1064, 1064, PXF_PART_TAG, PXF_CHANGE_AXES, "Photoshop's aspect ratio"},
    {1073, 1074, PXF_PART_TAG, PXF_CHANGE_GEOMETRY, "Photoshop's samplers and scale"},
    {1080, 1080, PXF_PART_TAG, PXF_CHANGE_GEOMETRY, "Photoshop's counts"},
    /* Their points are shares of the width and height, so they outlast a resize. */
    {1025, 1025, PXF_PART_TAG, PXF_CHANGE_FRAMING, "Photoshop's paths"},
    {2000, 3000, PXF_PART_TAG, PXF_CHANGE_FRAMING, "Photoshop's paths"},
    {0, UINT16_MAX, PXF_PART_TAG, 0, "Photoshop's settings"},
};

static void list_record(pxf_inventory *inventory, pxf_blob record, pxf_blob data, pxf_arena *arena)
{
    uint32_t id = pxf_get_be(record.data + 4, 2);
    /* The digest only tells whether IPTC has changed since XMP was made from it. Without it,
     * programs take the two to agree. */
    if (id == IPTC_DIGEST || (id == IPTC && data.size == 0))
        return;
    if (id == IPTC) {
        pxf_inventory_add(inventory, arena, (pxf_part){.kind = PXF_PART_IPTC, .data = data},
                          "IPTC");
        return;
    }
    const struct resource_kind *known = KINDS;
    while (id < known->first || id > known->last)
        known++;
    pxf_part part = {
        .kind = known->kind, .false_by = known->false_by, .home = HOME, .code = id, .data = record};
    pxf_inventory_add(inventory, arena, part, "%s", known->name);
}

void pxf_photoshop_list(pxf_metadata *metadata, pxf_blob resources, pxf_arena *arena)
{
    pxf_inventory *inventory = &metadata->inventory;
    size_t at = 0;
    while (at + SHORTEST_RECORD <= resources.size && resources.data[at] != 0) {
        const uint8_t *record = resources.data + at;
        size_t left = resources.size - at, head = NAME_AT + (record[NAME_AT] + 2U) / 2 * 2 + 4;
        if (head > left || pxf_get_be(record + head - 4, 4) > left - head) {
            pxf_inventory_add(inventory, arena, (pxf_part){.kind = PXF_PART_TAG},
                              "damaged Photoshop resources");
            return;
        }
        size_t size = pxf_get_be(record + head - 4, 4);
        list_record(inventory, (pxf_blob){record, head + size}, (pxf_blob){record + head, size},
                    arena);
        at += head + size + size % 2;
    }
}

static void print_part(pxf_part *part, pxf_text *resources)
{
    pxf_text_append(resources, (const char *)part->data.data, part->data.size);
    pxf_text_append(resources, "", part->data.size % 2);
    part->fate = PXF_PART_KEPT;
}

pxf_blob pxf_photoshop_gather(const pxf_metadata *metadata, bool with_iptc, pxf_arena *arena)
{
    const pxf_inventory *inventory = &metadata->inventory;
    pxf_text resources = {0};
    for (pxf_part *part = NULL; (part = pxf_inventory_next(inventory, NULL, part));) {
        if (part->kind != PXF_PART_IPTC || !with_iptc)
            continue;
        uint8_t head[SHORTEST_RECORD] = {'8', 'B', 'I', 'M', IPTC >> 8, IPTC & 0xff};
        pxf_put_number(head + sizeof head - 4, 4, true, part->data.size);
        pxf_text_append(&resources, (const char *)head, sizeof head);
        print_part(part, &resources);
    }
    for (pxf_part *part = NULL; (part = pxf_inventory_next(inventory, HOME, part));)
        print_part(part, &resources);
    return pxf_blob_of_text(&resources, arena);
}
