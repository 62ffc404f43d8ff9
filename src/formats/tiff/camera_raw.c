#include "formats/tiff/camera_raw.h"

#include "formats/foreign.h"
#include "formats/ifd.h"

#include <string.h>

/* Cameras put their sensor's data within the first few directories, or straight below them. */
enum { MOST_DIRECTORIES = 8 };

enum {
    PHOTOMETRIC_CFA = 32803,
    PHOTOMETRIC_LINEAR_RAW = 34892,
    TAG_CFA_PATTERN = 33422,
    TAG_DNG_VERSION = 50706,
    TAG_DNG_PRIVATE = 50740,
};

/* What only raw files have. A camera's make and a maker's note are in its ordinary TIFFs too. */
static bool is_raw_entry(const pxf_ifd_file *file, const pxf_ifd_entry *entry)
{
    /* Kodak, Sony, Epson and Samsung, Panasonic, Nikon, Kodak again, and Pentax. */
    static const uint16_t compressions[] = {262,   32767, 32769, 32770, 32772,
                                            34316, 34713, 65000, 65535};
    /* Leaf's data, Sony's raw file type, and Canon's slices. */
    static const uint16_t tags[] = {34310, 28672, 50752};
    uint64_t value = 0;
    if (entry->tag == PXF_TAG_PHOTOMETRIC || entry->tag == PXF_TAG_COMPRESSION)
        value = pxf_ifd_integer_at(file, entry, 0);
    for (size_t i = 0; entry->tag == PXF_TAG_COMPRESSION && i < PXF_COUNT(compressions); i++)
        if (value == compressions[i])
            return true;
    for (size_t i = 0; i < PXF_COUNT(tags); i++)
        if (entry->tag == tags[i])
            return true;
    /* Sony's first models point at their data with DNG's private tag. */
    return (entry->tag == TAG_DNG_PRIVATE && entry->size == 4) ||
           (entry->tag == PXF_TAG_PHOTOMETRIC &&
            (value == PHOTOMETRIC_CFA || value == PHOTOMETRIC_LINEAR_RAW));
}

static bool is_raw_directory(const pxf_ifd_file *file, uint64_t directory, bool top)
{
    bool has_pattern = false, has_colour = false;
    pxf_ifd_entry entry;
    for (uint64_t i = 0, count = pxf_ifd_count(file, directory); i < count; i++) {
        if (!pxf_ifd_entry_at(file, directory, i, &entry))
            continue;
        if (is_raw_entry(file, &entry))
            return true;
        has_pattern |= entry.tag == TAG_CFA_PATTERN;
        has_colour |= entry.tag == PXF_TAG_SAMPLES && pxf_ifd_integer_at(file, &entry, 0) > 1;
    }
    /* A developed picture may still name the colour filter that it came through. */
    if (has_pattern && !has_colour)
        return true;
    if (!top || !pxf_ifd_find(file, directory, PXF_TAG_SUBDIRECTORIES, &entry))
        return false;
    for (uint32_t i = 0; i < PXF_MIN(entry.count, MOST_DIRECTORIES); i++)
        if (is_raw_directory(file, pxf_ifd_integer_at(file, &entry, i), false))
            return true;
    return false;
}

static bool holds_sensor_data(const pxf_ifd_file *file)
{
    uint64_t directory = file->first;
    for (int i = 0; i < MOST_DIRECTORIES && directory; i++) {
        if (is_raw_directory(file, directory, true))
            return true;
        directory = pxf_ifd_next(file, directory);
    }
    return false;
}

static const char *if_raw(const char *name)
{
    return name && strstr(name, "camera raw") ? name : NULL;
}

pxf_status pxf_camera_raw_refuse(pxf_input *input, pxf_error *error)
{
    const uint8_t *head;
    size_t length;
    PXF_TRY(pxf_input_make_seekable(input, error));
    PXF_TRY(pxf_input_peek(input, PXF_FOREIGN_HEAD_BYTES, &head, &length, error));
    const char *name = if_raw(pxf_foreign_by_signature(head, length));
    pxf_ifd_file file = {.input = input};
    pxf_ifd_entry entry;
    pxf_ifd_open(&file);
    if (!name && pxf_ifd_find(&file, file.first, (pxf_tag)TAG_DNG_VERSION, &entry))
        name = pxf_foreign_by_extension(".dng");
    if (!name)
        name = if_raw(pxf_foreign_by_extension(pxf_input_name(input)));
    if (!name && holds_sensor_data(&file))
        name = "camera raw";
    return name ? pxf_foreign_refuse(name, error) : PXF_OK;
}
