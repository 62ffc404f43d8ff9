/* The tables of a HEIF file's items: what they are, where they lie and how they belong together. */
#include "formats/modules/heif.h"

#include <stdlib.h>

/* Pictures that are made of pictures, and so on. Anything deeper goes round in a circle. */
enum { MOST_LEVELS = 16, MOST_ITEMS = 1 << 17 };

static pxf_status fail_table(const char *type, pxf_error *error)
{
    return pxf_fail_format(error, "its box '%s' is damaged", type);
}

static size_t count_boxes(pxf_box_fields boxes)
{
    size_t count = 0;
    for (pxf_file_box box; pxf_box_next(&boxes, &box);)
        count++;
    return count;
}

static pxf_status allocate(pxf_reader *reader, size_t count, size_t size, void *table,
                           pxf_error *error)
{
    uint8_t *memory;
    PXF_TRY(pxf_reader_allocate(reader, (uint64_t)count * size, "its tables", &memory, error));
    memcpy(table, &memory, sizeof memory);
    return PXF_OK;
}

static int by_id(const void *a, const void *b)
{
    uint32_t first = ((const pxf_heif_item *)a)->id, second = ((const pxf_heif_item *)b)->id;
    return (first > second) - (first < second);
}

/* Takes an item's id. NULL if the file has no such item. */
static pxf_heif_item *take_item(const pxf_heif *file, pxf_box_fields *fields, bool wide)
{
    pxf_heif_item key = {.id = (uint32_t)pxf_fields_number(fields, wide ? 4 : 2)};
    return bsearch(&key, file->items, file->item_count, sizeof key, by_id);
}

static pxf_status read_items(pxf_reader *reader, pxf_heif *file, pxf_error *error)
{
    pxf_box_fields table = pxf_box_find(file->meta, "iinf").body;
    pxf_fields_take(&table, pxf_box_version(&table, NULL) == 0 ? 2 : 4);
    size_t count = count_boxes(table);
    if (count > MOST_ITEMS)
        return pxf_fail(error, PXF_ERROR_LIMIT, "it has over %d items", MOST_ITEMS);
    PXF_TRY(allocate(reader, count, sizeof *file->items, &file->items, error));
    for (pxf_file_box entry; pxf_box_next(&table, &entry);) {
        uint32_t flags;
        int version = pxf_box_version(&entry.body, &flags);
        pxf_heif_item *item = &file->items[file->item_count++];
        item->id = (uint32_t)pxf_fields_number(&entry.body, version > 2 ? 4 : 2);
        item->hidden = flags & 1;
        pxf_fields_take(&entry.body, 2);
        item->type = version < 2 ? (pxf_fourcc){"mime"} : pxf_fields_fourcc(&entry.body);
        pxf_fields_string(&entry.body);
        const char *content_type = pxf_fields_string(&entry.body);
        item->content_type = *pxf_fields_string(&entry.body) ? "" : content_type;
        if (entry.body.overrun)
            return fail_table("iinf", error);
    }
    qsort(file->items, file->item_count, sizeof *file->items, by_id);
    return PXF_OK;
}

static pxf_status read_locations(pxf_heif *file, pxf_error *error)
{
    pxf_file_box box = pxf_box_find(file->meta, "iloc");
    pxf_box_fields table = box.body;
    int version = pxf_box_version(&table, NULL), sizes = (int)pxf_fields_number(&table, 2);
    int base_bytes = sizes >> 4 & 15;
    file->extent_offset_bytes = sizes >> 12;
    file->extent_length_bytes = sizes >> 8 & 15;
    file->extent_index_bytes = version > 0 ? sizes & 15 : 0;
    if (PXF_MAX(base_bytes, PXF_MAX(file->extent_offset_bytes, file->extent_length_bytes)) > 8)
        return fail_table("iloc", error);
    uint64_t extent_bytes = (uint64_t)file->extent_index_bytes +
                            (uint64_t)file->extent_offset_bytes +
                            (uint64_t)file->extent_length_bytes;
    for (uint64_t left = pxf_fields_number(&table, version > 1 ? 4 : 2); left && !table.overrun;
         left--) {
        pxf_heif_item unlisted, *item = take_item(file, &table, version > 1);
        item = item ? item : &unlisted;
        item->method = version > 0 ? (int)pxf_fields_number(&table, 2) & 15 : 0;
        pxf_fields_take(&table, 2);
        item->base = pxf_fields_number(&table, base_bytes);
        item->extents = pxf_fields_take(&table, pxf_fields_number(&table, 2) * extent_bytes);
    }
    return box.start && table.overrun ? fail_table("iloc", error) : PXF_OK;
}

static pxf_status read_properties(pxf_reader *reader, pxf_heif *file, pxf_error *error)
{
    pxf_box_fields boxes = pxf_box_find(file->meta, "iprp").body;
    pxf_box_fields list = pxf_box_find(boxes, "ipco").body;
    PXF_TRY(allocate(reader, count_boxes(list), sizeof(pxf_file_box), &file->properties, error));
    for (pxf_file_box property; pxf_box_next(&list, &property);)
        file->properties[file->property_count++] = property;
    for (pxf_file_box box; pxf_box_next(&boxes, &box);) {
        if (!pxf_fourcc_in(box.type, "ipma"))
            continue;
        uint32_t flags;
        int version = pxf_box_version(&box.body, &flags);
        for (uint64_t left = pxf_fields_number(&box.body, 4); left && !box.body.overrun; left--) {
            pxf_heif_item unlisted, *item = take_item(file, &box.body, version > 0);
            item = item ? item : &unlisted;
            item->index_bytes = flags & 1 ? 2 : 1;
            item->associations = pxf_fields_take(&box.body, pxf_fields_number(&box.body, 1) *
                                                                (uint64_t)item->index_bytes);
        }
        if (box.body.overrun)
            return fail_table("ipma", error);
    }
    return PXF_OK;
}

static void add_reference(pxf_heif *file, pxf_heif_reference reference)
{
    if (!reference.from || !reference.to)
        return;
    file->references[file->reference_count++] = reference;
    if (pxf_fourcc_in(reference.type, "thmb"))
        reference.from->roles |= PXF_HEIF_THUMBNAIL;
    else if (pxf_fourcc_in(reference.type, "auxl"))
        reference.from->roles |= PXF_HEIF_AUXILIARY;
    else if (pxf_fourcc_in(reference.type, "cdsc"))
        reference.from->roles |= PXF_HEIF_DESCRIBES;
    else if (pxf_fourcc_in(reference.type, "dimg"))
        reference.to->roles |= PXF_HEIF_INPUT;
}

static pxf_status read_references(pxf_reader *reader, pxf_heif *file, pxf_error *error)
{
    pxf_box_fields table = pxf_box_find(file->meta, "iref").body;
    bool wide = pxf_box_version(&table, NULL) > 0;
    PXF_TRY(allocate(reader, table.size / 2, sizeof *file->references, &file->references, error));
    for (pxf_file_box box; pxf_box_next(&table, &box);) {
        pxf_heif_item *from = take_item(file, &box.body, wide);
        for (uint64_t left = pxf_fields_number(&box.body, 2); left; left--) {
            pxf_heif_item *to = take_item(file, &box.body, wide);
            if (box.body.overrun)
                return fail_table("iref", error);
            add_reference(file, (pxf_heif_reference){box.type, from, to});
        }
    }
    return PXF_OK;
}

static pxf_status read_top_level(pxf_reader *reader, pxf_heif *file, pxf_error *error)
{
    pxf_box_fields rest = {file->bytes, file->size, false};
    bool described = false;
    pxf_file_box box;
    while (pxf_box_next(&rest, &box)) {
        /* Older libraries do not know that 0 means the rest of the file. */
        size_t size = PXF_BOX_HEAD + box.body.size;
        if (pxf_get_be(box.start, 4) == 0 && size <= UINT32_MAX)
            pxf_put_number(pxf_heif_edit(file, box.start), 4, true, size);
        described |= pxf_fourcc_in(box.type, "meta moov mini");
        if (pxf_fourcc_in(box.type, "meta") && !file->meta.data)
            file->meta = box.body;
        else if (pxf_fourcc_in(box.type, "moov") && !file->movie.data)
            file->movie = box.body;
        else if (pxf_fourcc_in(box.type, "mpvd"))
            PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_PICTURE}, "a motion clip");
        else if (!pxf_fourcc_in(box.type, "ftyp etyp mdat mini free skip"))
            PXF_READER_LIST(reader, (pxf_part){0}, "the box '%s'", box.type.text);
    }
    if (!described || (rest.size > 0 && pxf_fourcc_in(box.type, "meta moov")))
        return pxf_fail_format(error, "the file is truncated");
    pxf_box_version(&file->meta, NULL);
    file->cut = rest.size > 0 && pxf_fourcc_in(box.type, "mdat");
    if (rest.size > 0 && !file->cut) {
        PXF_READER_LIST(reader, (pxf_part){0}, "data after the picture");
        file->size -= rest.size;
    }
    return PXF_OK;
}

pxf_status pxf_heif_parse(pxf_reader *reader, pxf_heif *file, pxf_error *error)
{
    PXF_TRY(read_top_level(reader, file, error));
    PXF_TRY(read_items(reader, file, error));
    PXF_TRY(read_locations(file, error));
    PXF_TRY(read_properties(reader, file, error));
    PXF_TRY(read_references(reader, file, error));
    pxf_box_fields primary = pxf_box_find(file->meta, "pitm").body;
    pxf_heif_item *item = take_item(file, &primary, pxf_box_version(&primary, NULL) > 0);
    file->primary = primary.overrun ? NULL : item;
    /* A thumbnail as the primary item stands for its picture. */
    for (size_t i = 0; i < file->reference_count; i++)
        if (file->references[i].from == file->primary &&
            pxf_fourcc_in(file->references[i].type, "thmb"))
            file->primary = file->references[i].to;
    return PXF_OK;
}

bool pxf_heif_property_at(const pxf_heif *file, const pxf_heif_item *item, size_t index,
                          pxf_file_box *property)
{
    size_t at = index * (size_t)item->index_bytes;
    if (at >= item->associations.size)
        return false;
    /* The highest bit says whether the property is essential. */
    uint32_t number = pxf_get_be(item->associations.data + at, item->index_bytes) &
                      (item->index_bytes == 2 ? 0x7fff : 0x7f);
    *property =
        number && number <= file->property_count ? file->properties[number - 1] : (pxf_file_box){0};
    return true;
}

pxf_file_box pxf_heif_property(const pxf_heif *file, const pxf_heif_item *item, const char *type)
{
    pxf_file_box property;
    for (size_t i = 0; pxf_heif_property_at(file, item, i, &property); i++)
        if (pxf_fourcc_in(property.type, type))
            return property;
    return (pxf_file_box){0};
}

const char *pxf_heif_auxiliary_type(const pxf_heif *file, const pxf_heif_item *item)
{
    pxf_box_fields fields = pxf_heif_property(file, item, "auxC").body;
    pxf_box_version(&fields, NULL);
    return pxf_fields_string(&fields);
}

bool pxf_heif_is_alpha(const pxf_heif *file, const pxf_heif_item *item)
{
    const char *type = pxf_heif_auxiliary_type(file, item);
    return strcmp(type, "urn:mpeg:mpegB:cicp:systems:auxiliary:alpha") == 0 ||
           strcmp(type, "urn:mpeg:hevc:2015:auxid:1") == 0 ||
           strcmp(type, "urn:mpeg:avc:2015:auxid:1") == 0;
}

bool pxf_heif_is_picture(const pxf_heif_item *item)
{
    return pxf_fourcc_in(item->type, "av01 hvc1 lhv1 avc1 vvc1 jpeg j2k1 unci grid iden iovl");
}

bool pxf_heif_is_page(const pxf_heif *file, const pxf_heif_item *item)
{
    return item == file->primary ||
           (pxf_heif_is_picture(item) && !item->hidden &&
            !(item->roles & (PXF_HEIF_THUMBNAIL | PXF_HEIF_AUXILIARY | PXF_HEIF_INPUT)));
}

const pxf_heif_item *pxf_heif_first_input(const pxf_heif *file, const pxf_heif_item *item)
{
    for (size_t i = 0; i < file->reference_count; i++)
        if (file->references[i].from == item && pxf_fourcc_in(file->references[i].type, "dimg"))
            return file->references[i].to;
    return NULL;
}

const pxf_heif_item *pxf_heif_coded_item(const pxf_heif *file)
{
    const pxf_heif_item *item = file->page;
    for (const pxf_heif_item *input; (input = pxf_heif_first_input(file, item));)
        item = input;
    return item;
}

bool pxf_heif_next_extent(const pxf_heif *file, const pxf_heif_item *item, pxf_box_fields *extents,
                          pxf_box_fields *data)
{
    if (extents->size == 0 || item->method > 1)
        return false;
    pxf_box_fields rest = item->method == 1 ? pxf_box_find(file->meta, "idat").body
                                            : (pxf_box_fields){file->bytes, file->size, false};
    pxf_fields_take(extents, (uint64_t)file->extent_index_bytes);
    pxf_fields_take(&rest, item->base);
    pxf_fields_take(&rest, pxf_fields_number(extents, file->extent_offset_bytes));
    uint64_t length = pxf_fields_number(extents, file->extent_length_bytes);
    *data = length == 0 ? rest : pxf_fields_take(&rest, length);
    return true;
}

/* Gives the next level to the inputs and the alpha of this level's items. False if it has none. */
static bool descend(const pxf_heif *file, int32_t level)
{
    bool found = false;
    for (size_t i = 0; i < file->reference_count; i++) {
        const pxf_heif_reference *link = &file->references[i];
        pxf_heif_item *part = NULL;
        if (link->from->level == level && pxf_fourcc_in(link->type, "dimg"))
            part = link->to;
        else if (link->to->level == level && pxf_fourcc_in(link->type, "auxl") &&
                 pxf_heif_is_alpha(file, link->from))
            part = link->from;
        if (part)
            part->level = level + 1;
        found |= part != NULL;
    }
    return found;
}

static pxf_status find_parts_of_page(const pxf_heif *file, pxf_error *error)
{
    file->page->level = 1;
    for (int32_t level = 1; descend(file, level); level++)
        if (level == MOST_LEVELS)
            return pxf_fail_format(error, "its picture is made of itself");
    for (size_t i = 0; i < file->reference_count; i++) {
        const pxf_heif_reference *link = &file->references[i];
        if (link->to->level > 0)
            link->from->roles |= PXF_HEIF_OF_PAGE;
        /* The libraries would decode it without the other, to wrong pixels. */
        if (link->from->level > 0 && pxf_fourcc_in(link->type, "pred"))
            return pxf_fail_format(error,
                                   "a picture that is predicted from another cannot be read");
    }
    for (size_t i = 0; i < file->item_count; i++) {
        const pxf_heif_item *item = &file->items[i];
        pxf_box_fields extents = item->extents, data;
        while (item->level > 0 && pxf_heif_next_extent(file, item, &extents, &data))
            if (data.overrun)
                return pxf_fail_format(error, "the file is truncated");
    }
    return PXF_OK;
}

pxf_status pxf_heif_choose_page(pxf_reader *reader, pxf_heif *file, bool track, pxf_error *error)
{
    int32_t pages = 1;
    file->page = file->primary;
    if (!file->primary)
        return PXF_OK;
    if (track)
        return find_parts_of_page(file, error);
    for (size_t i = 0; i < file->item_count; i++) {
        pxf_heif_item *item = &file->items[i];
        if (item != file->primary && pxf_heif_is_page(file, item) &&
            pages++ == reader->options.page)
            file->page = item;
    }
    PXF_TRY(pxf_reader_set_pages(reader, pages, error));
    /* libavif decodes no item but the primary one. */
    pxf_box_fields id = pxf_box_find(file->meta, "pitm").body;
    int id_bytes = pxf_box_version(&id, NULL) > 0 ? 4 : 2;
    if (id_bytes == 2 && file->page->id > UINT16_MAX)
        return fail_table("pitm", error);
    pxf_put_number(pxf_heif_edit(file, id.data), id_bytes, true, file->page->id);
    return find_parts_of_page(file, error);
}
