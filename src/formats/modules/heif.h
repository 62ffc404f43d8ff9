/* HEIF, the container of both HEIC and AVIF. Their libraries decode pictures, but what else a file
 * holds they tell only in part, and differently in each version. So that is read here. */
#ifndef PXF_FORMATS_MODULES_HEIF_H
#define PXF_FORMATS_MODULES_HEIF_H

#include "formats/boxes.h"
#include "formats/codec.h"

/* What an item is to other items. */
enum {
    PXF_HEIF_THUMBNAIL = 1 << 0,
    PXF_HEIF_AUXILIARY = 1 << 1,
    PXF_HEIF_INPUT = 1 << 2, /* of a derived picture: a tile, a layer */
    PXF_HEIF_DESCRIBES = 1 << 3,
    PXF_HEIF_OF_PAGE = 1 << 4, /* it refers to the page that is read, or to a part of it */
};

typedef struct pxf_heif_item {
    uint32_t id;
    pxf_fourcc type;
    const char *content_type; /* of a 'mime' item that is not compressed; else "" */
    bool hidden;
    uint32_t roles;
    int32_t level; /* 1 for the page that is read, more for what that is made of, else 0 */

    pxf_box_fields associations; /* indices of properties, each of `index_bytes` */
    int index_bytes;

    pxf_box_fields extents; /* as the 'iloc' box has them */
    uint64_t base;
    int method; /* 0: in the file, 1: in its 'idat' box */
} pxf_heif_item;

typedef struct pxf_heif_reference {
    pxf_fourcc type;
    pxf_heif_item *from, *to;
} pxf_heif_reference;

typedef struct pxf_heif {
    uint8_t *bytes; /* the file, which the caller owns and some functions below change */
    size_t size;
    bool cut; /* it ends inside its media data */
    pxf_box_fields meta, movie;

    pxf_heif_item *items; /* by rising id */
    size_t item_count;
    pxf_heif_reference *references;
    size_t reference_count;
    pxf_file_box *properties;
    size_t property_count;
    int extent_index_bytes, extent_offset_bytes, extent_length_bytes;

    pxf_heif_item *primary, *page; /* NULL in a sequence without a still picture */
} pxf_heif;

/* A place in the file, to be changed. */
static inline uint8_t *pxf_heif_edit(const pxf_heif *file, const uint8_t *place)
{
    return file->bytes + (place - file->bytes);
}

/* --- heif_items.c --- */

/* Reads the tables of the file in `bytes` and `size`, which loses any bytes after the boxes. */
pxf_status pxf_heif_parse(pxf_reader *reader, pxf_heif *file, pxf_error *error);

/* Sets the reader's pages, which are the pictures that stand alone, and finds what the wanted one
 * is made of. The file then names that page as its primary item. If the rows come from a `track`,
 * the page is the primary item, which only lends its metadata. */
pxf_status pxf_heif_choose_page(pxf_reader *reader, pxf_heif *file, bool track, pxf_error *error);

bool pxf_heif_is_picture(const pxf_heif_item *item);
bool pxf_heif_is_page(const pxf_heif *file, const pxf_heif_item *item);
bool pxf_heif_is_alpha(const pxf_heif *file, const pxf_heif_item *item);

/* The URN that says what an auxiliary picture is, or "". */
const char *pxf_heif_auxiliary_type(const pxf_heif *file, const pxf_heif_item *item);

/* An item's properties from 0 on: false past the last. An empty place gives a zeroed box. */
bool pxf_heif_property_at(const pxf_heif *file, const pxf_heif_item *item, size_t index,
                          pxf_file_box *property);
pxf_file_box pxf_heif_property(const pxf_heif *file, const pxf_heif_item *item, const char *type);

/* The first picture that a derived one is made of, or NULL. */
const pxf_heif_item *pxf_heif_first_input(const pxf_heif *file, const pxf_heif_item *item);

/* The page itself, or its first tile. */
const pxf_heif_item *pxf_heif_coded_item(const pxf_heif *file);

/* Takes the next piece of an item's data from a copy of its `extents`. False after the last. A
 * piece that the file lacks is overrun. */
bool pxf_heif_next_extent(const pxf_heif *file, const pxf_heif_item *item, pxf_box_fields *extents,
                          pxf_box_fields *data);

/* --- heif_parts.c --- */

/* After the shape is set: keeps the page's EXIF and XMP, and lists all but the tracks. `track` says
 * that the rows come from the first track of pictures, and not from the page. */
pxf_status pxf_heif_list_parts(pxf_reader *reader, const pxf_heif *file, bool track,
                               pxf_error *error);

/* Codes count if they say more than sRGB, but beside a profile only if they say HDR. */
pxf_status pxf_heif_set_colour(pxf_reader *reader, pxf_blob profile, uint32_t primaries,
                               uint32_t transfer, pxf_error *error);

/* --- heif_tracks.c --- */

typedef struct pxf_heif_sequence {
    bool exists;
    pxf_timing timing;
    pxf_box_fields delays; /* runs of frames: a count and their ticks, in four bytes each */
    pxf_box_fields frames; /* the file from its first frame on */
} pxf_heif_sequence;

/* Of the first track of pictures. */
pxf_heif_sequence pxf_heif_find_sequence(const pxf_heif *file);

/* Lists the tracks, but for that sequence and its alpha if it is `read`. The listed ones become
 * free space, as libavif before 1.0 fails on sound, and takes any auxiliary track for alpha. */
void pxf_heif_set_tracks_aside(pxf_reader *reader, const pxf_heif *file, bool read);

/* Writes a file whose tracks say nothing of repeating as one that runs so many times. */
pxf_status pxf_heif_write_with_plays(pxf_output *output, pxf_blob file, int64_t plays,
                                     pxf_error *error);

/* --- heif_view.c --- */

/* The part of a stored picture that is shown, and how. Start with the whole picture in `crop`. */
typedef struct pxf_heif_view {
    pxf_rect crop;
    bool transposed;
    bool mirrored[2]; /* after that: left with right, and top with bottom */
    bool hides;       /* the crop takes more than a codec's padding */
} pxf_heif_view;

/* These follow the properties 'clap', with its eight numbers, 'irot' and 'imir'. */
void pxf_heif_view_crop(pxf_heif_view *view, const uint32_t aperture[8]);
void pxf_heif_view_rotate(pxf_heif_view *view, uint32_t angle);
void pxf_heif_view_mirror(pxf_heif_view *view, uint32_t axis);

/* Sets the reader's shape and orientation. */
pxf_status pxf_heif_view_apply(pxf_reader *reader, const pxf_heif_view *view, int32_t bits,
                               pxf_layout layout, pxf_error *error);

#endif
