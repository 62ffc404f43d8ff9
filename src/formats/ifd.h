/* Image file directories: the tables of tags that TIFF and EXIF are made of. */
#ifndef PXF_FORMATS_IFD_H
#define PXF_FORMATS_IFD_H

#include "base/arena.h"
#include "base/text.h"
#include "formats/format.h"

/* The size of a header, except in BigTIFF. */
enum { PXF_IFD_HEADER = 8 };

typedef enum pxf_ifd_type {
    PXF_IFD_BYTE = 1,
    PXF_IFD_ASCII = 2,
    PXF_IFD_SHORT = 3,
    PXF_IFD_LONG = 4,
    PXF_IFD_RATIONAL = 5,
    PXF_IFD_UNDEFINED = 7,
    PXF_IFD_DOUBLE = 12,
    PXF_IFD_LONG8 = 16,
} pxf_ifd_type;

typedef enum pxf_tag {
    PXF_TAG_SUBFILE_TYPE = 254,
    PXF_TAG_WIDTH = 256,
    PXF_TAG_HEIGHT = 257,
    PXF_TAG_BITS = 258,
    PXF_TAG_COMPRESSION = 259,
    PXF_TAG_PHOTOMETRIC = 262,
    PXF_TAG_DESCRIPTION = 270,
    PXF_TAG_MAKE = 271,
    PXF_TAG_STRIP_OFFSETS = 273,
    PXF_TAG_ORIENTATION = 274,
    PXF_TAG_SAMPLES = 277,
    PXF_TAG_STRIP_ROWS = 278,
    PXF_TAG_STRIP_SIZES = 279,
    PXF_TAG_RESOLUTION_X = 282,
    PXF_TAG_RESOLUTION_Y = 283,
    PXF_TAG_PLANAR = 284,
    PXF_TAG_RESOLUTION_UNIT = 296,
    PXF_TAG_PREDICTOR = 317,
    PXF_TAG_WHITE_POINT = 318,
    PXF_TAG_PRIMARIES = 319,
    PXF_TAG_PALETTE = 320,
    PXF_TAG_TILE_WIDTH = 322,
    PXF_TAG_SUBDIRECTORIES = 330,
    PXF_TAG_EXTRA_SAMPLES = 338,
    PXF_TAG_SAMPLE_FORMAT = 339,
    PXF_TAG_THUMBNAIL = 513,
    PXF_TAG_THUMBNAIL_SIZE = 514,
    PXF_TAG_XMP = 700,
    PXF_TAG_IPTC = 33723,
    PXF_TAG_PHOTOSHOP = 34377,
    PXF_TAG_EXIF = 34665,
    PXF_TAG_ICC = 34675,
    PXF_TAG_GPS = 34853,
    PXF_TAG_EXIF_WIDTH = 40962,
    PXF_TAG_EXIF_HEIGHT = 40963,
    PXF_TAG_INTEROPERABILITY = 40965,
    PXF_TAG_GDAL_NODATA = 42113,
} pxf_tag;

/* Set `input` or `blob`, and open it. Whatever lies outside the file reads as missing. */
typedef struct pxf_ifd_file {
    const pxf_input *input;
    pxf_blob blob;
    bool big_endian, big_tiff;
    uint64_t first; /* directory */
} pxf_ifd_file;

typedef struct pxf_ifd_entry {
    uint16_t tag, type;
    uint32_t count;
    uint64_t position, size; /* of the values */
} pxf_ifd_entry;

bool pxf_ifd_open(pxf_ifd_file *file);

/* An unsigned number of `size` bytes; 0 if it is missing. */
uint64_t pxf_ifd_number(const pxf_ifd_file *file, uint64_t position, int size);

/* The entries of a directory. False for one that is empty, or whose values lie outside the file. */
uint64_t pxf_ifd_count(const pxf_ifd_file *file, uint64_t directory);
bool pxf_ifd_entry_at(const pxf_ifd_file *file, uint64_t directory, uint64_t index,
                      pxf_ifd_entry *entry);

/* One value of an entry of unsigned integers or positions; else 0. */
uint64_t pxf_ifd_integer_at(const pxf_ifd_file *file, const pxf_ifd_entry *entry, uint32_t index);

/* One value of an entry of unsigned fractions; else 0. */
double pxf_ifd_fraction_at(const pxf_ifd_file *file, const pxf_ifd_entry *entry, uint32_t index);

/* A copy of an entry's values in the machine's byte order, with a zero byte after them; or NULL. */
void *pxf_ifd_values(const pxf_ifd_file *file, const pxf_ifd_entry *entry, pxf_arena *arena);

/* Finds a tag whose values lie inside the file. */
bool pxf_ifd_find(const pxf_ifd_file *file, uint64_t directory, pxf_tag tag, pxf_ifd_entry *entry);

/* The value of a tag that holds one unsigned integer or fraction; else 0. */
double pxf_ifd_value(const pxf_ifd_file *file, uint64_t directory, pxf_tag tag);

/* Where the position of the next directory is stored. */
uint64_t pxf_ifd_link(const pxf_ifd_file *file, uint64_t directory);

/* The position of the next directory; 0 after the last. */
uint64_t pxf_ifd_next(const pxf_ifd_file *file, uint64_t directory);

/* A directory under construction, in the machine's byte order. Check the arena for failure. */
typedef struct pxf_ifd {
    pxf_arena *arena;
    struct pxf_ifd_field *fields; /* in order of their tags */
    size_t count;
} pxf_ifd;

/* The values are not copied. A tag that is there already stays as it is. */
void pxf_ifd_add(pxf_ifd *ifd, pxf_tag tag, pxf_ifd_type type, size_t count, const void *values);

/* Adds `count` times the same SHORT, or one LONG. */
void pxf_ifd_add_shorts(pxf_ifd *ifd, pxf_tag tag, size_t count, uint16_t value);
void pxf_ifd_add_long(pxf_ifd *ifd, pxf_tag tag, uint32_t value);
void pxf_ifd_add_fraction(pxf_ifd *ifd, pxf_tag tag, double value);
void pxf_ifd_add_resolution(pxf_ifd *ifd, const pxf_metadata *metadata);

/* Adds a copy of another directory's entry. */
void pxf_ifd_add_entry(pxf_ifd *ifd, const pxf_ifd_file *file, const pxf_ifd_entry *entry);

/* Adds every entry of the first directory of a TIFF in memory, which has no children. */
void pxf_ifd_add_all(pxf_ifd *ifd, pxf_blob tiff);

void pxf_ifd_remove(pxf_ifd *ifd, pxf_tag tag);

bool pxf_ifd_describes_photograph(uint16_t tag);

/* Adds what a directory says of the photograph rather than of its storage, with EXIF and GPS. */
void pxf_ifd_add_description(pxf_ifd *ifd, const pxf_ifd_file *file, uint64_t directory);

/* A maker's note may hold positions in its file, so it is appended at the one that it came from if
 * that is near. `out` begins the file, and holds the header so far. */
void pxf_ifd_place_note(const pxf_ifd *ifd, pxf_text *out);

/* Append a header, and a directory with its values. `out` begins at the even position `origin`. */
void pxf_ifd_write_header(pxf_text *out, bool big_tiff, uint64_t directory);
void pxf_ifd_write(const pxf_ifd *ifd, pxf_text *out, bool big_tiff, uint64_t origin);

/* Where, from its start, a written directory has room for the position of the next. */
uint64_t pxf_ifd_link_offset(const pxf_ifd *ifd, bool big_tiff);

/* A whole TIFF with this one directory, in its arena; nothing if it is empty. */
pxf_blob pxf_ifd_blob(const pxf_ifd *ifd);

#endif
