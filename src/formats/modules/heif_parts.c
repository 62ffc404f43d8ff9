/* The metadata and the inventory of a HEIF file. */
#include "formats/modules/heif.h"
#include "formats/modules/whole.h"

static void list(pxf_reader *reader, pxf_part_kind kind, const char *name)
{
    PXF_READER_LIST(reader, (pxf_part){.kind = kind}, "%s", name);
}

/* Empty, with a notice, if the file lacks some of it. */
static pxf_status join_data(pxf_reader *reader, const pxf_heif *file, const pxf_heif_item *item,
                            pxf_blob *joined, pxf_error *error)
{
    pxf_box_fields extents = item->extents, data;
    uint64_t size = 0;
    *joined = (pxf_blob){0};
    while (pxf_heif_next_extent(file, item, &extents, &data)) {
        size += data.size;
        if (data.overrun) {
            PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_TAG}, "metadata that is cut short");
            return PXF_OK;
        }
    }
    if (size > PXF_MAX_METADATA)
        return pxf_fail(error, PXF_ERROR_LIMIT, "its metadata is over the limit of %d MiB",
                        PXF_MAX_METADATA >> 20);
    uint8_t *bytes;
    PXF_TRY(pxf_reader_allocate(reader, size, "metadata", &bytes, error));
    joined->data = bytes;
    for (extents = item->extents; pxf_heif_next_extent(file, item, &extents, &data);) {
        if (data.size > 0)
            memcpy(bytes + joined->size, data.data, data.size);
        joined->size += data.size;
    }
    return PXF_OK;
}

static pxf_status take_metadata(pxf_reader *reader, const pxf_heif *file, const pxf_heif_item *item,
                                pxf_error *error)
{
    pxf_metadata *metadata = &reader->info.metadata;
    bool mime = pxf_fourcc_in(item->type, "mime");
    bool xmp = mime && strcmp(item->content_type, "application/rdf+xml") == 0;
    bool exif = pxf_fourcc_in(item->type, "Exif");
    pxf_blob data;
    if (xmp && !metadata->xmp.size)
        return join_data(reader, file, item, &metadata->xmp, error);
    if (exif && !metadata->exif.size) {
        PXF_TRY(join_data(reader, file, item, &data, error));
        return data.size ? pxf_whole_keep_exif(reader, data, error) : PXF_OK;
    }
    if (pxf_fourcc_in(item->type, "iptc")) {
        PXF_TRY(join_data(reader, file, item, &data, error));
        if (data.size)
            PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_IPTC, .data = data}, "IPTC");
    } else if (xmp || exif) {
        list(reader, PXF_PART_TAG, xmp ? "further XMP" : "further EXIF");
    } else if (pxf_fourcc_in(item->type, "rgan")) {
        list(reader, PXF_PART_TAG, "regions");
    } else {
        PXF_READER_LIST(reader, (pxf_part){0}, "the item '%s'", item->type.text);
    }
    return PXF_OK;
}

static void list_auxiliary(pxf_reader *reader, const char *type)
{
    if (strstr(type, ":depth") || strstr(type, ":auxid:2"))
        list(reader, PXF_PART_BAND, "a depth map");
    else if (strstr(type, "gainmap"))
        list(reader, PXF_PART_PICTURE, "a gain map");
    else
        list(reader, PXF_PART_PICTURE, strstr(type, "matte") ? "a matte" : "an auxiliary picture");
}

/* What belongs to a listed picture, such as its tiles, its alpha and its EXIF, goes with that. */
static pxf_status list_item(pxf_reader *reader, const pxf_heif *file, const pxf_heif_item *item,
                            pxf_error *error)
{
    bool alpha = pxf_heif_is_alpha(file, item);
    bool has_alpha = pxf_layout_describe(reader->info.shape.layout)->alpha;
    bool refers = item->roles & (PXF_HEIF_THUMBNAIL | PXF_HEIF_AUXILIARY | PXF_HEIF_DESCRIBES);
    if (item->level > 0) {
        if (alpha && !has_alpha)
            list(reader, PXF_PART_BAND, "alpha");
        if (pxf_fourcc_in(item->type, "iovl"))
            list(reader, PXF_PART_PICTURE, "separate layers");
        /* An edit such as a crop, whose original is a picture to be seen too. */
        const pxf_heif_item *input =
            pxf_fourcc_in(item->type, "iden") ? pxf_heif_first_input(file, item) : NULL;
        if (input && !input->hidden)
            list(reader, PXF_PART_PICTURE, "the picture before its edits");
    } else if (pxf_fourcc_in(item->type, "tmap")) {
        list(reader, PXF_PART_PICTURE, "a gain map");
    } else if (pxf_fourcc_in(item->type, "sato")) {
        list(reader, PXF_PART_PRECISION, "further bits of its samples");
    } else if (pxf_heif_is_page(file, item) || (refers && !(item->roles & PXF_HEIF_OF_PAGE)) ||
               (!refers && item->roles & PXF_HEIF_INPUT)) {
        return PXF_OK;
    } else if (item->roles & PXF_HEIF_THUMBNAIL) {
        list(reader, PXF_PART_PREVIEW, "a thumbnail");
    } else if (item->roles & PXF_HEIF_AUXILIARY) {
        list_auxiliary(reader, pxf_heif_auxiliary_type(file, item));
    } else if (pxf_heif_is_picture(item)) {
        list(reader, PXF_PART_PICTURE, "a hidden picture");
    } else {
        return take_metadata(reader, file, item, error);
    }
    return PXF_OK;
}

static pxf_status list_property(pxf_reader *reader, pxf_file_box property, pxf_error *error)
{
    static const struct {
        const char *type, *name;
        uint32_t false_by;
    } tags[] = {
        {"clli", "its light levels", PXF_CHANGE_VALUES},
        {"mdcv", "its mastering display", PXF_CHANGE_COLOUR_SPACE},
        {"cclv", "its colour volume", PXF_CHANGE_VALUES},
        {"amve", "its viewing environment", PXF_CHANGE_COLOUR_SPACE},
        {"pasp", "the shape of its pixels", PXF_CHANGE_SIZE | PXF_CHANGE_AXES},
        {"udes", "its description", 0},
        {"altt", "its alternative text", 0},
        {"crtt", "its time of creation", 0},
        {"mdft", "its time of change", PXF_CHANGE_ENCODING},
        {"cmin", "its camera's intrinsics", PXF_CHANGE_GEOMETRY},
        {"cmex", "its camera's extrinsics", PXF_CHANGE_GEOMETRY},
    };
    const pxf_box_fields *body = &property.body;
    bool square = pxf_fourcc_in(property.type, "pasp") && body->size == 8 &&
                  memcmp(body->data, body->data + 4, 4) == 0;
    if (!property.start || square ||
        pxf_fourcc_in(property.type, "ispe pixi colr clap irot imir auxC av1C a1op a1lx lsel hvcC "
                                     "lhvC oinf tols avcC vvcC jpgC j2kH uncC cmpd cmpC icef free"))
        return PXF_OK;
    for (size_t i = 0; i < PXF_COUNT(tags); i++)
        if (pxf_fourcc_in(property.type, tags[i].type)) {
            pxf_part part = {.kind = PXF_PART_TAG,
                             .false_by = tags[i].false_by,
                             .home = "avif",
                             .key = tags[i].type};
            PXF_TRY(pxf_reader_keep(reader, body->data, body->size, &part.data, error));
            /* The names and keys lie in the module, which stays loaded. */
            PXF_READER_LIST(reader, part, "%s", tags[i].name);
            return PXF_OK;
        }
    PXF_READER_LIST(reader, (pxf_part){0}, "the property '%s'", property.type.text);
    return PXF_OK;
}

/* The still picture beside a sequence is usually its first frame. */
static bool has_own_cover(const pxf_heif *file)
{
    pxf_box_fields extents = file->page->extents, data;
    pxf_box_fields frames = pxf_heif_find_sequence(file).frames;
    return !pxf_heif_next_extent(file, file->page, &extents, &data) || data.size == 0 ||
           data.size > frames.size || memcmp(data.data, frames.data, data.size) != 0;
}

pxf_status pxf_heif_list_parts(pxf_reader *reader, const pxf_heif *file, bool track,
                               pxf_error *error)
{
    if (file->cut)
        pxf_reader_flaw(reader, "it is cut short");
    for (size_t i = 0; i < file->item_count; i++) {
        const pxf_heif_item *item = &file->items[i];
        if (track && item != file->page && pxf_heif_is_page(file, item))
            list(reader, PXF_PART_PICTURE, "a still picture");
        PXF_TRY(list_item(reader, file, item, error));
    }
    pxf_file_box box;
    for (size_t i = 0; file->page && pxf_heif_property_at(file, file->page, i, &box); i++)
        PXF_TRY(list_property(reader, box, error));
    for (pxf_box_fields boxes = file->meta; pxf_box_next(&boxes, &box);)
        if (!pxf_fourcc_in(box.type, "hdlr dinf pitm iinf iloc iprp iref idat grpl free skip"))
            PXF_READER_LIST(reader, (pxf_part){0}, "the box '%s'", box.type.text);
    if (track && file->page && has_own_cover(file))
        list(reader, PXF_PART_PICTURE, "a still picture");
    return PXF_OK;
}

pxf_status pxf_heif_set_colour(pxf_reader *reader, pxf_blob profile, uint32_t primaries,
                               uint32_t transfer, pxf_error *error)
{
    pxf_metadata *metadata = &reader->info.metadata;
    bool srgb = primaries <= PXF_H273_UNSPECIFIED &&
                (!transfer || transfer == PXF_H273_UNSPECIFIED || transfer == PXF_H273_SRGB);
    bool counts = profile.size > 0 ? pxf_transfer_is_hdr(transfer) : !srgb;
    if (counts && primaries <= UINT8_MAX && transfer <= UINT8_MAX)
        metadata->cicp = (pxf_cicp){(uint8_t)primaries, (uint8_t)transfer};
    return pxf_reader_keep(reader, profile.data, profile.size, &metadata->icc, error);
}
