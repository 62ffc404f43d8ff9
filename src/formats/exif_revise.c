/* EXIF is changed where it lies, since makers' notes hold positions that a rewrite would break. */
#include "formats/bytes.h"
#include "formats/exif.h"

#include <math.h>

enum { COUNT_BYTES = 2, ENTRY_BYTES = 12, LINK_BYTES = 4, MAX_ENTRIES = 4096 };

enum {
    TAG_INTEROP_INDEX = 1,
    TAG_TRANSFER_FUNCTION = 301,
    TAG_WHITE = 318,
    TAG_PRIMARY_COLOURS = 319,
    TAG_RELATED_WIDTH = 0x1001,
    TAG_RELATED_HEIGHT = 0x1002,
    TAG_IPTC_COPY = 33723,
    TAG_PHOTOSHOP_COPY = 34377,
    TAG_SUBJECT_AREA = 0x9214,
    TAG_MAKER_NOTE = 0x927c,
    TAG_COLOUR_SPACE = 0xa001,
    TAG_FOCAL_PLANE_X = 0xa20e,
    TAG_FOCAL_PLANE_Y = 0xa20f,
    TAG_FOCAL_PLANE_UNIT = 0xa210,
    TAG_SUBJECT_LOCATION = 0xa214,
    TAG_GAMMA = 0xa500,
};

enum { COLOUR_SRGB = 1, COLOUR_ADOBE_RGB = 2, COLOUR_UNCALIBRATED = 0xffff };

typedef struct editor {
    pxf_ifd_file file; /* of `bytes` */
    uint8_t *bytes;
    int64_t wipe_budget; /* values may overlap, so that a small file could ask for endless work */
} editor;

static uint64_t child_of(const pxf_ifd_file *file, uint64_t directory, pxf_tag tag)
{
    return (uint64_t)pxf_ifd_value(file, directory, tag);
}

static bool find(const editor *exif, uint64_t directory, int tag, pxf_ifd_entry *entry)
{
    return pxf_ifd_find(&exif->file, directory, (pxf_tag)tag, entry);
}

static void put(const editor *exif, uint64_t position, int size, uint64_t number)
{
    pxf_put_number(exif->bytes + position, size, exif->file.big_endian, number);
}

static void wipe(editor *exif, uint64_t position, uint64_t size)
{
    if (position >= exif->file.blob.size)
        return;
    size = PXF_MIN(size, exif->file.blob.size - position);
    exif->wipe_budget -= (int64_t)size;
    if (exif->wipe_budget >= 0)
        memset(exif->bytes + position, 0, (size_t)size);
}

static bool wipe_values(editor *exif, uint64_t directory, int tag)
{
    pxf_ifd_entry entry;
    if (!find(exif, directory, tag, &entry))
        return false;
    wipe(exif, entry.position, entry.size);
    return true;
}

/* The entries of a directory that lie within the bytes. */
static uint64_t entry_count(const editor *exif, uint64_t directory)
{
    uint64_t count = directory < PXF_IFD_HEADER ? 0 : pxf_ifd_number(&exif->file, directory, 2);
    if (count == 0 || count > MAX_ENTRIES)
        return 0;
    return PXF_MIN(count, (exif->file.blob.size - directory - COUNT_BYTES) / ENTRY_BYTES);
}

/* Removes the first entry with this tag, and wipes its values. False if there is none. */
static bool remove_tag(editor *exif, uint64_t directory, int tag)
{
    uint64_t count = entry_count(exif, directory), at = directory + COUNT_BYTES;
    uint64_t end = at + count * ENTRY_BYTES;
    while (at < end && pxf_ifd_number(&exif->file, at, 2) != (uint64_t)tag)
        at += ENTRY_BYTES;
    if (at == end)
        return false;
    wipe_values(exif, directory, tag);
    end = PXF_MIN(end + LINK_BYTES, exif->file.blob.size);
    memmove(exif->bytes + at, exif->bytes + at + ENTRY_BYTES, (size_t)(end - at - ENTRY_BYTES));
    memset(exif->bytes + end - ENTRY_BYTES, 0, ENTRY_BYTES);
    put(exif, directory, COUNT_BYTES, count - 1);
    return true;
}

static void set_integer(const editor *exif, uint64_t directory, int tag, uint32_t value)
{
    pxf_ifd_entry entry;
    if (!find(exif, directory, tag, &entry) || entry.count != 1 ||
        (entry.type != PXF_IFD_SHORT && entry.type != PXF_IFD_LONG))
        return;
    if (value > UINT16_MAX) {
        /* The type lies six bytes before a value that fits in its entry. */
        put(exif, entry.position - 6, 2, PXF_IFD_LONG);
        entry.size = 4;
    }
    put(exif, entry.position, (int)entry.size, value);
}

/* Exchanges two fractions, which have this tag and the next. */
static void swap_fractions(const editor *exif, uint64_t directory, int tag)
{
    pxf_ifd_entry x, y;
    uint8_t kept[8];
    if (!find(exif, directory, tag, &x) || !find(exif, directory, tag + 1, &y) ||
        x.size != sizeof kept || y.size != sizeof kept)
        return;
    memcpy(kept, exif->bytes + x.position, sizeof kept);
    memmove(exif->bytes + x.position, exif->bytes + y.position, sizeof kept);
    memcpy(exif->bytes + y.position, kept, sizeof kept);
}

/* The focal-plane resolutions count pixels for each unit of the sensor's length. */
static bool scale_focal_plane(const editor *exif, uint64_t details, const pxf_change *change)
{
    double scales[2], values[2];
    pxf_ifd_entry entries[2];
    if (!pxf_change_scales(change, scales))
        return false;
    for (int axis = 0; axis < 2; axis++) {
        int tag = TAG_FOCAL_PLANE_X + axis;
        values[axis] = scales[axis] * pxf_ifd_value(&exif->file, details, (pxf_tag)tag);
        if (!find(exif, details, tag, &entries[axis]) || entries[axis].type != PXF_IFD_RATIONAL ||
            values[axis] > INT32_MAX)
            return false;
    }
    if (entries[0].position == entries[1].position && fabs(scales[0] / scales[1] - 1) > 0.01)
        return false;
    for (int axis = 0; axis < 2; axis++) {
        if (fabs(scales[axis] - 1) < 1e-9)
            continue;
        double denominator = floor(fmin(INT32_MAX / fmax(values[axis], 1), 10000));
        put(exif, entries[axis].position, 4, (uint64_t)round(values[axis] * denominator));
        put(exif, entries[axis].position + 4, 4, (uint64_t)denominator);
    }
    return true;
}

/* A point, a circle by its diameter, or a rectangle by its size. */
static bool move_subject(const editor *exif, uint64_t details, int tag, const pxf_change *change)
{
    pxf_ifd_entry entry;
    double v[4] = {0};
    if (!find(exif, details, tag, &entry) || entry.type != PXF_IFD_SHORT || entry.count < 2 ||
        entry.count > 4 || PXF_MAX(change->to[0], change->to[1]) > UINT16_MAX)
        return false;
    for (uint64_t i = 0; i < entry.count; i++)
        v[i] = (double)pxf_ifd_number(&exif->file, entry.position + 2 * i, 2);
    pxf_area area = {{v[0], v[1]}, {v[2], entry.count == 3 ? v[2] : v[3]}};
    if (!pxf_change_move_area(change, &area))
        return false;
    const double moved[] = {area.centre[0], area.centre[1], area.size[0], area.size[1]};
    for (uint64_t i = 0; i < entry.count; i++)
        put(exif, entry.position + 2 * i, 2, (uint64_t)round(moved[i]));
    return true;
}

static void revise_geometry(editor *exif, uint64_t details, const pxf_revision *revision)
{
    static const int subjects[] = {TAG_SUBJECT_AREA, TAG_SUBJECT_LOCATION};
    const pxf_change *change = revision->change;
    if (change->kinds & PXF_CHANGE_AXES) {
        swap_fractions(exif, exif->file.first, PXF_TAG_RESOLUTION_X);
        swap_fractions(exif, details, TAG_FOCAL_PLANE_X);
    }
    if (!scale_focal_plane(exif, details, change) && remove_tag(exif, details, TAG_FOCAL_PLANE_X)) {
        remove_tag(exif, details, TAG_FOCAL_PLANE_Y);
        remove_tag(exif, details, TAG_FOCAL_PLANE_UNIT);
        pxf_revision_strike(revision, "the focal-plane resolution");
    }
    for (size_t i = 0; i < PXF_COUNT(subjects); i++)
        if (!move_subject(exif, details, subjects[i], change) &&
            remove_tag(exif, details, subjects[i]))
            pxf_revision_strike(revision, "the subject area");
}

static bool find_option_index(const pxf_ifd_file *file, uint64_t details, pxf_ifd_entry *index)
{
    return pxf_ifd_find(file, child_of(file, details, PXF_TAG_INTEROPERABILITY),
                        (pxf_tag)TAG_INTEROP_INDEX, index) &&
           index->size >= 3 && memcmp(file->blob.data + index->position, "R03", 3) == 0;
}

bool pxf_exif_says_adobe_rgb(pxf_blob exif)
{
    pxf_ifd_file file = {.blob = exif};
    pxf_ifd_entry index;
    if (!pxf_ifd_open(&file))
        return false;
    uint64_t details = child_of(&file, file.first, PXF_TAG_EXIF);
    double space = pxf_ifd_value(&file, details, (pxf_tag)TAG_COLOUR_SPACE);
    return space == COLOUR_ADOBE_RGB ||
           (space == COLOUR_UNCALIBRATED && find_option_index(&file, details, &index));
}

static void revise_colours(editor *exif, uint64_t details, pxf_recolouring colours)
{
    static const int stale[] = {TAG_TRANSFER_FUNCTION, TAG_WHITE, TAG_PRIMARY_COLOURS, PXF_TAG_ICC};
    pxf_ifd_entry index;
    set_integer(exif, details, TAG_COLOUR_SPACE,
                colours == PXF_NOW_SRGB ? COLOUR_SRGB : COLOUR_UNCALIBRATED);
    if (colours == PXF_NOW_OTHER)
        remove_tag(exif, child_of(&exif->file, details, PXF_TAG_INTEROPERABILITY),
                   TAG_INTEROP_INDEX);
    else if (find_option_index(&exif->file, details, &index))
        memcpy(exif->bytes + index.position, (const uint8_t[]){'R', '9', '8'}, 3);
    remove_tag(exif, details, TAG_GAMMA);
    for (size_t i = 0; i < PXF_COUNT(stale); i++)
        remove_tag(exif, exif->file.first, stale[i]);
}

static void remove_gps(editor *exif, uint64_t directory)
{
    for (bool more = true; more && exif->wipe_budget >= 0;) {
        uint64_t gps = child_of(&exif->file, directory, PXF_TAG_GPS);
        for (uint64_t left = entry_count(exif, gps); left > 0; left--)
            remove_tag(exif, gps, (int)pxf_ifd_number(&exif->file, gps + COUNT_BYTES, 2));
        more = remove_tag(exif, directory, PXF_TAG_GPS);
        /* Only a hostile file has more than a few. */
        exif->wipe_budget -= (int64_t)exif->file.blob.size / 4;
    }
}

/* Panasonic's cameras write the names of places into their note, and so do Nikon's. */
static void wipe_makers_places(editor *exif, uint64_t details)
{
    enum { PANASONIC_HEAD = 12, NIKON_HEAD = 10, NIKON_LOCATION = 0x39 };
    static const int panasonic_places[] = {0x67, 0x69, 0x6b, 0x6d, 0x6f, 0x80};
    pxf_ifd_entry note;
    if (!find(exif, details, TAG_MAKER_NOTE, &note) || note.size < PANASONIC_HEAD)
        return;
    uint8_t *bytes = exif->bytes + note.position;
    if (memcmp(bytes, "Panasonic\0\0", PANASONIC_HEAD) == 0)
        for (size_t i = 0; i < PXF_COUNT(panasonic_places); i++)
            wipe_values(exif, note.position + PANASONIC_HEAD, panasonic_places[i]);
    editor nikon = {.file.blob = {bytes + NIKON_HEAD, (size_t)note.size - NIKON_HEAD},
                    .bytes = bytes + NIKON_HEAD,
                    .wipe_budget = (int64_t)note.size};
    if (memcmp(bytes, "Nikon", 6) == 0 && pxf_ifd_open(&nikon.file))
        wipe_values(&nikon, nikon.file.first, NIKON_LOCATION);
}

static void strip_place(editor *exif, uint64_t details, uint64_t thumbnail,
                        const pxf_revision *revision)
{
    static const int copies[] = {PXF_TAG_XMP, TAG_IPTC_COPY, TAG_PHOTOSHOP_COPY};
    remove_gps(exif, exif->file.first);
    remove_gps(exif, details);
    remove_gps(exif, thumbnail);
    wipe_makers_places(exif, details);
    for (size_t i = 0; i < PXF_COUNT(copies); i++)
        if (remove_tag(exif, exif->file.first, copies[i]))
            pxf_inventory_add(revision->inventory, revision->arena,
                              (pxf_part){.kind = PXF_PART_TAG}, "XMP or IPTC inside EXIF");
}

static uint64_t second_directory(const pxf_ifd_file *file)
{
    return pxf_ifd_number(file, pxf_ifd_link(file, file->first), file->big_tiff ? 8 : 4);
}

bool pxf_exif_has_thumbnail(pxf_blob exif)
{
    pxf_ifd_file file = {.blob = exif};
    pxf_ifd_entry entry;
    return pxf_ifd_open(&file) &&
           (pxf_ifd_value(&file, second_directory(&file), PXF_TAG_THUMBNAIL_SIZE) > 0 ||
            pxf_ifd_find(&file, second_directory(&file), PXF_TAG_STRIP_SIZES, &entry));
}

static void wipe_strips(editor *exif, uint64_t directory)
{
    pxf_ifd_entry starts, sizes;
    if (!find(exif, directory, PXF_TAG_STRIP_OFFSETS, &starts) ||
        !find(exif, directory, PXF_TAG_STRIP_SIZES, &sizes))
        return;
    uint64_t start_bytes = starts.size / starts.count, size_bytes = sizes.size / sizes.count;
    for (uint64_t i = 0; i < PXF_MIN(starts.count, sizes.count); i++) {
        uint64_t start =
            pxf_ifd_number(&exif->file, starts.position + i * start_bytes, (int)start_bytes);
        if (start > directory)
            wipe(exif, start,
                 pxf_ifd_number(&exif->file, sizes.position + i * size_bytes, (int)size_bytes));
    }
}

/* Returns the size that is left. */
static size_t drop_thumbnail(editor *exif, uint64_t directory)
{
    size_t size = exif->file.blob.size;
    if (second_directory(&exif->file) == 0)
        return size;
    put(exif, pxf_ifd_link(&exif->file, exif->file.first), LINK_BYTES, 0);
    if (directory == exif->file.first)
        return size;
    uint64_t start = (uint64_t)pxf_ifd_value(&exif->file, directory, PXF_TAG_THUMBNAIL);
    uint64_t length = (uint64_t)pxf_ifd_value(&exif->file, directory, PXF_TAG_THUMBNAIL_SIZE);
    wipe_strips(exif, directory);
    if (pxf_ifd_number(&exif->file, start, 2) != (exif->file.big_endian ? 0xffd8 : 0xd8ff))
        return size;
    wipe(exif, start, length);
    return length >= size - start ? (size_t)start : size;
}

pxf_blob pxf_exif_revise(pxf_blob given, const pxf_revision *revision)
{
    editor exif = {0};
    exif.bytes = given.size ? pxf_arena_copy(revision->arena, given.data, given.size, 1) : NULL;
    exif.file.blob = (pxf_blob){exif.bytes, given.size};
    exif.wipe_budget = 8 * (int64_t)given.size;
    if (!exif.bytes || !pxf_ifd_open(&exif.file) || exif.file.big_tiff)
        return (pxf_blob){0};
    uint64_t first = exif.file.first, thumbnail = second_directory(&exif.file);
    uint64_t details = child_of(&exif.file, first, PXF_TAG_EXIF);
    uint64_t interop = child_of(&exif.file, details, PXF_TAG_INTEROPERABILITY);
    uint32_t width = (uint32_t)revision->shape->width, height = (uint32_t)revision->shape->height;
    set_integer(&exif, first, PXF_TAG_ORIENTATION, 1);
    set_integer(&exif, first, PXF_TAG_WIDTH, width);
    set_integer(&exif, first, PXF_TAG_HEIGHT, height);
    set_integer(&exif, details, PXF_TAG_EXIF_WIDTH, width);
    set_integer(&exif, details, PXF_TAG_EXIF_HEIGHT, height);
    set_integer(&exif, interop, TAG_RELATED_WIDTH, width);
    set_integer(&exif, interop, TAG_RELATED_HEIGHT, height);
    if (revision->change->kinds & PXF_CHANGE_GEOMETRY)
        revise_geometry(&exif, details, revision);
    if (revision->colours != PXF_SAME_COLOURS)
        revise_colours(&exif, details, revision->colours);
    if (revision->strip_gps)
        strip_place(&exif, details, thumbnail, revision);
    size_t size = drop_thumbnail(&exif, thumbnail);
    return exif.wipe_budget < 0 ? (pxf_blob){0} : (pxf_blob){exif.bytes, size};
}
