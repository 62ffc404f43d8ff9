/* What each of a TIFF's tags is, and what makes it false. */
#include "formats/bytes.h"
#include "formats/exif.h"
#include "formats/photoshop.h"
#include "formats/tiff/tiff.h"

#include <math.h>

enum { TAG_LAYERS = 37724, TAG_STK_PLANES = 33629, UNIT_NONE = 1 };

enum {
    BY_VALUES = PXF_CHANGE_VALUES | PXF_CHANGE_CHANNELS | PXF_CHANGE_TYPE,
    BY_ANYTHING = PXF_CHANGE_PIXELS | PXF_CHANGE_TYPE | PXF_CHANGE_PAGES,
    ALWAYS = PXF_CHANGE_ENCODING, /* it holds positions in the file, or we cannot tell */
};

/* How the pixels are stored, and what is read into the members of pxf_metadata. */
static const uint16_t ACCOUNTED[][2] = {
    {254, 266},     {273, 274},     {277, 279},     {282, 284},     {288, 289},     {292, 293},
    {296, 297},     {317, 320},     {322, 328},     {330, 330},     {332, 339},     {347, 347},
    {512, 521},     {529, 532},     {700, 700},     {32995, 32998}, {33723, 33723}, {34377, 34377},
    {34665, 34665}, {34675, 34675}, {34853, 34853}, {37439, 37439}, {50674, 50674}, {59932, 59932},
};

static const struct known_tags {
    uint16_t tags[5]; /* ending with 0 */
    pxf_part_kind kind;
    uint32_t false_by;
    const char *name;
} KNOWN[] = {
    {{280, 281, 340, 341}, PXF_PART_TAG, BY_ANYTHING, "the range of the samples"},
    {{285}, PXF_PART_TAG, 0, "the page's name"},
    {{286, 287}, PXF_PART_TAG, PXF_CHANGE_GEOMETRY, "the position on the page"},
    {{290, 291, 301, 342},
     PXF_PART_TAG,
     PXF_CHANGE_COLOUR_SPACE | PXF_CHANGE_CHANNELS | PXF_CHANGE_TYPE,
     "the transfer function"},
    {{321}, PXF_PART_TAG, BY_VALUES, "the halftone hints"},
    {{343, 344, 345}, PXF_PART_TAG, PXF_CHANGE_GEOMETRY, "the clipping path"},
    {{18249}, PXF_PART_TAG, 0, "the rating"},
    {{32932}, PXF_PART_PICTURE, PXF_CHANGE_GEOMETRY, "the annotations"},
    {{33300, 33301}, PXF_PART_TAG, PXF_CHANGE_GEOMETRY, "the size of the full frame"},
    {{33628, TAG_STK_PLANES, 33630, 33631}, PXF_PART_TAG, ALWAYS, "MetaMorph's metadata"},
    {{34412}, PXF_PART_TAG, ALWAYS, "Zeiss's LSM metadata"},
    {{37679, 37680, 37681}, PXF_PART_TAG, PXF_CHANGE_GEOMETRY, "the recognised text"},
    {{TAG_LAYERS}, PXF_PART_PICTURE, PXF_CHANGE_PIXELS | PXF_CHANGE_TYPE, "Photoshop's layers"},
    {{50255}, PXF_PART_TAG, PXF_CHANGE_GEOMETRY, "Photoshop's notes"},
    {{50341}, PXF_PART_TAG, 0, "the printing settings"},
    {{50838, 50839}, PXF_PART_TAG, BY_ANYTHING, "ImageJ's labels, regions and tables"},
    {{52545}, PXF_PART_TAG, ALWAYS, "the content credentials"},
};

static bool is_among(uint16_t tag, const uint16_t *tags)
{
    while (*tags && *tags != tag)
        tags++;
    return *tags != 0;
}

static bool is_known(uint16_t tag)
{
    for (size_t i = 0; i < PXF_COUNT(ACCOUNTED); i++)
        if (tag >= ACCOUNTED[i][0] && tag <= ACCOUNTED[i][1])
            return true;
    for (size_t i = 0; i < PXF_COUNT(KNOWN); i++)
        if (is_among(tag, KNOWN[i].tags))
            return true;
    return pxf_ifd_describes_photograph(tag) || pxf_geotiff_has_tag(tag);
}

/* Entries may share their bytes, so each copy counts against the memory allowed. */
static bool may_copy(const pxf_tiff_page *page, const pxf_ifd_entry *entry)
{
    pxf_budget *budget = page->reader->options.budget;
    return entry->size <= PXF_MAX_METADATA && entry->size <= pxf_budget_left(budget) / 16 &&
           pxf_budget_take(budget, 2 * entry->size, "metadata", NULL) == PXF_OK;
}

static pxf_blob gather_entry(const pxf_tiff_page *page, const pxf_ifd_entry *entry)
{
    pxf_ifd ifd = {.arena = &page->reader->arena};
    if (may_copy(page, entry))
        pxf_ifd_add_entry(&ifd, &page->file, entry);
    return pxf_ifd_blob(&ifd);
}

pxf_blob pxf_tiff_gather(const pxf_tiff_page *page, const uint16_t *tags)
{
    pxf_ifd ifd = {.arena = &page->reader->arena};
    pxf_ifd_entry entry;
    for (; *tags; tags++) {
        if (!pxf_ifd_find(&page->file, page->directory, (pxf_tag)*tags, &entry))
            continue;
        if (!may_copy(page, &entry))
            return (pxf_blob){0};
        pxf_ifd_add_entry(&ifd, &page->file, &entry);
    }
    return pxf_ifd_blob(&ifd);
}

const char *pxf_tiff_text(const pxf_tiff_page *page, uint16_t tag)
{
    pxf_ifd_entry entry;
    if (!pxf_ifd_find(&page->file, page->directory, (pxf_tag)tag, &entry) ||
        entry.size != entry.count)
        return NULL;
    return pxf_ifd_values(&page->file, &entry, &page->reader->arena);
}

/* Bytes that some program reads in the file's order would be misread in a file of the other. */
static bool follows_byte_order(const pxf_tiff_page *page, const pxf_ifd_entry *entry)
{
    return (entry->type == PXF_IFD_BYTE || entry->type == PXF_IFD_UNDEFINED) &&
           page->file.big_endian != PXF_HOST_BIG_ENDIAN;
}

static void list_known(const pxf_tiff_page *page, const struct known_tags *known)
{
    bool held = false, portable = !(known->false_by & ALWAYS);
    pxf_ifd_entry entry;
    for (const uint16_t *tag = known->tags; *tag; tag++)
        if (pxf_ifd_find(&page->file, page->directory, (pxf_tag)*tag, &entry)) {
            held = true;
            portable &= !follows_byte_order(page, &entry);
        }
    if (!held)
        return;
    pxf_part part = {.kind = known->kind, .false_by = known->false_by, .code = PXF_TIFF_TAGS};
    if (portable && (part.data = pxf_tiff_gather(page, known->tags)).size)
        part.home = PXF_TIFF_HOME;
    PXF_READER_LIST(page->reader, part, "%s", known->name);
}

/* Text, fractions and short numbers hold no picture and point at none. Long ones may be positions
 * in the file, so they are never copied. Any of them may describe the pixels as they were. */
static void list_unknown(const pxf_tiff_page *page, const pxf_ifd_entry *entry)
{
    uint16_t type = entry->type;
    bool opaque = type == PXF_IFD_BYTE || type == PXF_IFD_UNDEFINED;
    bool may_point = type == PXF_IFD_LONG || type > PXF_IFD_DOUBLE;
    pxf_part part = {.kind = opaque || may_point ? PXF_PART_UNKNOWN : PXF_PART_TAG,
                     .false_by = BY_ANYTHING,
                     .code = PXF_TIFF_TAGS};
    if (!may_point && !follows_byte_order(page, entry) &&
        (part.data = gather_entry(page, entry)).size)
        part.home = PXF_TIFF_HOME;
    PXF_READER_LIST(page->reader, part, "the TIFF tag %d", entry->tag);
}

static pxf_blob read_bytes(const pxf_tiff_page *page, pxf_tag tag, const char *name)
{
    pxf_ifd_entry entry;
    pxf_blob bytes = {0};
    if (pxf_ifd_find(&page->file, page->directory, tag, &entry) &&
        pxf_reader_keep_part(page->reader, (int64_t)entry.position, entry.size, &bytes, NULL)) {
        PXF_READER_LIST(page->reader, (pxf_part){.kind = PXF_PART_TAG}, "%s", name);
        return (pxf_blob){0};
    }
    return bytes;
}

/* Photoshop writes IPTC twice: in its own tag and among the resources. */
static void list_iptc_and_resources(const pxf_tiff_page *page)
{
    const pxf_inventory *inventory = &page->reader->info.metadata.inventory;
    pxf_photoshop_list(&page->reader->info.metadata,
                       read_bytes(page, PXF_TAG_PHOTOSHOP, "Photoshop's resources"),
                       &page->reader->arena);
    for (int32_t i = 0; i < inventory->count; i++)
        if (inventory->parts[i].kind == PXF_PART_IPTC)
            return;
    pxf_part part = {.kind = PXF_PART_IPTC, .data = read_bytes(page, PXF_TAG_IPTC, "IPTC")};
    if (part.data.size)
        PXF_READER_LIST(page->reader, part, "IPTC");
}

/* Pixels to a unit along each axis, which a resize changes and a quarter turn swaps. */
static bool update_pixel_size(pxf_part *part, const pxf_change *change, pxf_arena *arena)
{
    const double(*map)[3] = change->matrix.at;
    pxf_ifd_file file = {.blob = part->data};
    if (!change->mapped || map[2][0] != 0 || map[2][1] != 0 || !pxf_ifd_open(&file))
        return false;
    double x = pxf_ifd_value(&file, file.first, PXF_TAG_RESOLUTION_X);
    double y = pxf_ifd_value(&file, file.first, PXF_TAG_RESOLUTION_Y);
    pxf_ifd ifd = {.arena = arena};
    for (int axis = 0; axis < 2; axis++)
        pxf_ifd_add_fraction(&ifd, axis ? PXF_TAG_RESOLUTION_Y : PXF_TAG_RESOLUTION_X,
                             hypot(map[axis][0] * x, map[axis][1] * y) / fabs(map[2][2]));
    pxf_ifd_add_all(&ifd, part->data);
    part->data = pxf_ifd_blob(&ifd);
    return true;
}

/* Without a unit, the resolution is the shape of a pixel. Where a program has described the
 * picture it is a calibration, as of a microscope, and no wish for printing. */
static void list_pixel_size(const pxf_tiff_page *page, bool described)
{
    static const uint16_t tags[] = {PXF_TAG_RESOLUTION_X, PXF_TAG_RESOLUTION_Y,
                                    PXF_TAG_RESOLUTION_UNIT, 0};
    double x = pxf_ifd_value(&page->file, page->directory, PXF_TAG_RESOLUTION_X);
    double y = pxf_ifd_value(&page->file, page->directory, PXF_TAG_RESOLUTION_Y);
    bool unitless =
        pxf_ifd_value(&page->file, page->directory, PXF_TAG_RESOLUTION_UNIT) == UNIT_NONE;
    if (!(x > 0 && y > 0) || !(described || (unitless && x != y)))
        return;
    pxf_part part = {.kind = unitless ? PXF_PART_TAG : PXF_PART_RESOLUTION,
                     .false_by = PXF_CHANGE_GEOMETRY,
                     .update = update_pixel_size,
                     .home = PXF_TIFF_HOME,
                     .code = PXF_TIFF_TAGS,
                     .data = pxf_tiff_gather(page, tags)};
    PXF_READER_LIST(page->reader, part, "the size of a pixel");
}

static void read_chromaticities(const pxf_tiff_page *page, pxf_chromaticities *found)
{
    double *points[] = {found->white, found->red, found->green, found->blue};
    pxf_ifd_entry white, primaries;
    if (!pxf_ifd_find(&page->file, page->directory, PXF_TAG_WHITE_POINT, &white) ||
        !pxf_ifd_find(&page->file, page->directory, PXF_TAG_PRIMARIES, &primaries))
        return;
    for (uint32_t i = 0; i < 2 * PXF_COUNT(points); i++)
        points[i / 2][i % 2] = i < 2 ? pxf_ifd_fraction_at(&page->file, &white, i)
                                     : pxf_ifd_fraction_at(&page->file, &primaries, i - 2);
}

void pxf_tiff_list_tags(const pxf_tiff_page *page)
{
    const pxf_ifd_file *file = &page->file;
    pxf_reader *reader = page->reader;
    pxf_metadata *metadata = &reader->info.metadata;
    pxf_tiff_description description = pxf_tiff_list_description(page);
    pxf_exif_read_directory(file, page->directory, metadata);
    if (!reader->info.coding.converted)
        read_chromaticities(page, &metadata->chromaticities);
    pxf_ifd exif = {.arena = &reader->arena};
    pxf_ifd_add_description(&exif, file, page->directory);
    if (description != PXF_TIFF_FOR_PEOPLE)
        pxf_ifd_remove(&exif, PXF_TAG_DESCRIPTION);
    metadata->exif = pxf_ifd_blob(&exif);
    list_pixel_size(page, description == PXF_TIFF_CALIBRATED);
    list_iptc_and_resources(page);
    pxf_geotiff_list(page);
    for (size_t i = 0; i < PXF_COUNT(KNOWN); i++)
        list_known(page, &KNOWN[i]);
    pxf_ifd_entry entry;
    for (uint64_t i = 0, count = pxf_ifd_count(file, page->directory); i < count; i++)
        if (pxf_ifd_entry_at(file, page->directory, i, &entry) && !is_known(entry.tag))
            list_unknown(page, &entry);
    if (pxf_ifd_find(file, page->directory, (pxf_tag)TAG_STK_PLANES, &entry))
        pxf_tiff_list_stack(page, entry.count);
}
