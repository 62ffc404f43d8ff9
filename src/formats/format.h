/* Image files, read and written by rows from the top. Messages name the file.
 *
 * Colour management lies behind this interface: a reader converts to sRGB on request, and a writer
 * fits the profile to its pixels (gray from a colour source, or the reverse). Turning the picture
 * upright and the sRGB transfer curve are left to the caller. One thread at a time per object. */
#ifndef PXF_FORMATS_FORMAT_H
#define PXF_FORMATS_FORMAT_H

#include "base/budget.h"
#include "base/colour_space.h"
#include "base/image.h"
#include "base/pool.h"
#include "formats/animation.h"
#include "formats/coding.h"
#include "formats/input.h"
#include "formats/inventory.h"
#include "formats/output.h"

/* The default of `max_pixels`, and the most bytes in any one piece of metadata. */
#define PXF_DEFAULT_MAX_PIXELS (UINT64_C(1) << 34)
enum { PXF_MAX_METADATA = 64 << 20, PXF_DEFAULT_QUALITY = 90 };

/* The codings that a writer takes, beside those of the format's types and channels. */
typedef enum pxf_codings {
    PXF_CODINGS_NONE,
    PXF_CODINGS_BILEVEL, /* the words of one black-and-white sample */
    PXF_CODINGS_WHOLE,   /* bands, and numbers that fill their words or are of one bit */
    PXF_CODINGS_ALL,
} pxf_codings;

typedef struct pxf_format {
    char name[8];           /* "jpeg" */
    const char *extensions; /* "jpg jpeg jpe jfif": the usual one first */
    uint8_t types;          /* 1 << pxf_type, for each that it writes */
    bool gray, colour, alpha;
    bool bgr;         /* its writer takes that order */
    bool linear;      /* samples are linear light */
    bool profile;     /* holds an ICC profile */
    bool dpi_in_exif; /* has no other place for the resolution */
    bool lossy;
    bool animates; /* its encoder has an `animated` one */
    bool paged;    /* its pages can be read in turn, and written one after another */
    int32_t max_side;
    /* Of those that animate. Video goes whole into all but the first kind. The second kind takes
     * the place of a video container, and its options too. */
    bool usually_still, usually_moves;
    bool cover;         /* holds a still picture beside the frames */
    double least_delay; /* seconds below which browsers pause for 0.1 s; 0 if no delay may be 0 */
    pxf_codings codings;
    bool progressive, lossless, subsampling; /* its writer takes these options */

    /* What else its encoder writes. The writer translates what it can of the rest. */
    bool cicp;
    bool chromaticities; /* with the gamma, unless the format is linear */
    bool exif, xmp, iptc;
    bool extended_xmp;         /* XMP in JPEG's two parts */
    bool comments, keyed_text; /* parts of the kind TEXT, without and with a key */
} pxf_format;

/* The formats that are written; NULL past the last. Those whose library this build lacks are
 * listed, and fail when opened. */
const pxf_format *pxf_format_at(int32_t index);

/* By name or extension, without the dot, in any letter case; by a path's extension. Else NULL. */
const pxf_format *pxf_format_named(const char *name);
const pxf_format *pxf_format_of_path(const char *path);

/* Whether `name`, in any letter case, is among the words, which have spaces between them. */
bool pxf_extension_listed(const char *words, const char *name);

/* By content, taking no bytes from the input. `format` is NULL if it is no image that we know. */
pxf_status pxf_format_detect(pxf_input *input, const pxf_format **format, pxf_error *error);

/* For a format that `usually_moves`: `codec` may be NULL, or the format's own name. */
pxf_status pxf_format_check_codec(const pxf_format *format, const char *codec, const char *output,
                                  pxf_error *error);

/* Refuses a format that is only read, which has no `types`. `name` is the file's. */
pxf_status pxf_format_check_written(const pxf_format *format, const char *name, pxf_error *error);

/* The shape nearest to `shape` that the format's writer takes: its type, channels and channel
 * order may differ. If it has lost alpha or colour, the caller flattens or takes gray. */
pxf_image pxf_format_fit(const pxf_format *format, const pxf_image *shape);

/* Codes of ITU-T H.273. A code that is 0 or 2 says nothing. */
typedef struct pxf_cicp {
    uint8_t primaries, transfer;
} pxf_cicp;

static inline bool pxf_cicp_known(pxf_cicp cicp)
{
    return (cicp.primaries && cicp.primaries != 2) || (cicp.transfer && cicp.transfer != 2);
}

/* Zeroed means none. It owns nothing. */
typedef struct pxf_metadata {
    pxf_blob icc, xmp;
    pxf_blob exif;       /* from its TIFF header on */
    double dpi_x, dpi_y; /* of the stored rows and columns; 0 if unknown */
    int32_t orientation; /* EXIF's 1 to 8: what would turn the rows upright; 0 means 1 */
    /* Colour is told by the first of these that is set: cicp, icc, and the next two together. */
    pxf_cicp cicp;
    pxf_chromaticities chromaticities;
    double gamma;            /* the exponent from samples to light, such as 2.2; 0 if unknown */
    pxf_blob xmp_extension;  /* JPEG's Extended XMP, in one piece */
    char xmp_guid[33];       /* for a writer: the name that the XMP gives to that */
    pxf_inventory inventory; /* lists the members above too */
} pxf_metadata;

/* To show rows of this orientation, turn them clockwise by so many degrees, and then swap left and
 * right if they are mirrored. */
static inline int32_t pxf_orientation_degrees(int32_t orientation)
{
    static const int32_t degrees[] = {0, 0, 180, 180, 90, 90, 270, 270};
    return orientation >= 1 && orientation <= 8 ? degrees[orientation - 1] : 0;
}

static inline bool pxf_orientation_mirrored(int32_t orientation)
{
    return orientation == 2 || orientation == 4 || orientation == 5 || orientation == 7;
}

/* Carries a walk through a `paged` file from the reader of one page to that of the next. */
typedef struct pxf_page_walk {
    int32_t pages, next; /* the file's count, and the next one's number from 0 */
    uint64_t position;   /* of that one; 0 if this page is the last */
    bool complete;       /* no page is passed over, as a preview would be */
} pxf_page_walk;

typedef struct pxf_file_info {
    const pxf_format *format;
    pxf_image shape; /* of the rows that come: gray, RGB or BGR, with alpha or without */
    pxf_file_coding coding;
    pxf_metadata metadata;
    int32_t pages;
    pxf_page_walk walk; /* zeroed unless the option `all_pages` has begun one */
    pxf_animation animation;
    int32_t shrink; /* a pixel of `shape` covers this many of the file's, each way */
    bool linear;    /* samples are linear light */
    bool converted; /* the rows come in another colour space than the file's */
    bool tailored;  /* its writer needs the rows from this very reader */
    bool lossless;  /* stored so in a format that may be lossy */
    bool keyed;     /* the format has no partial transparency */
    int32_t bits;   /* of each stored sample, in formats that have 10 or 12; else 0 */
} pxf_file_info;

/* Zero means the default. What the pointers name must outlive the reader or writer. */
typedef struct pxf_reader_options {
    int32_t page; /* from 0 */
    /* The caller will read each page that the info's `walk` leads to, so those count as kept. */
    bool all_pages;
    pxf_page_walk walk; /* from the reader of the page before; it takes the place of `page` */
    uint64_t max_pixels;
    pxf_budget *budget; /* for what a decoder must hold at once */
    bool to_srgb;       /* convert the rows from their profile, and drop it; CMYK always is */
    /* Where the rows are to go, if that is known. They are converted as far as it has no tags. */
    const pxf_format *destination;
    pxf_pool *pool;
    const pxf_log *log;
} pxf_reader_options;

typedef struct pxf_reader pxf_reader;

/* Detects the format and reads the header: cheap, with no large allocation. The input stays the
 * caller's, to close after the reader. `options` may be NULL. */
pxf_status pxf_reader_open(pxf_input *input, const pxf_reader_options *options, pxf_reader **reader,
                           pxf_error *error);

/* Valid, with its metadata, until the reader is closed. */
const pxf_file_info *pxf_reader_info(const pxf_reader *reader);

/* Before the first read: completes the metadata and its inventory, which may take a walk through
 * the whole file. What a pipe holds after its pixels is listed when the last row is read. */
pxf_status pxf_reader_survey(pxf_reader *reader, pxf_error *error);

/* Before the first read: lets the decoder shrink the stored picture to no less than this size, if
 * that saves work. The info's `shape` and `shrink` follow; a last row or column may be partial. */
void pxf_reader_shrink(pxf_reader *reader, int32_t least_width, int32_t least_height);

/* Whether pxf_reader_restrict would save the decoder work. */
bool pxf_reader_reads_parts(const pxf_reader *reader);

/* Before the first read, and after any shrink: says that only these pixels will be looked at. All
 * rows are still to be read, at their whole width, but the other pixels may then be anything.
 * Damage is found as in a whole read. */
void pxf_reader_restrict(pxf_reader *reader, pxf_rect needed);

/* Before the first read of a file that has a coding, and is not `converted` if the form is not the
 * picture. The info's `shape` follows. What the rows then hold counts as kept, as does the type of
 * the numbers if the caller has a place for it. */
void pxf_reader_set_form(pxf_reader *reader, pxf_row_form form, bool type_kept);

/* If the reader is of a still PNG and has read no row, its indices will give these colours, of 4
 * bytes each. Their alpha stays. */
void pxf_reader_replace_palette(pxf_reader *reader, const uint8_t *colours);

/* Makes the next read start at the top of this frame, from 0, of an animation that was opened at
 * page 0. The shape stays. Frames in rising order cost one decoding each; going back starts over.
 */
void pxf_reader_go_to_frame(pxf_reader *reader, int32_t frame);

/* The next `count` rows. The call that reads the last row also checks the rest of the file.
 * After a failure only closing is allowed. */
pxf_status pxf_reader_read(pxf_reader *reader, void *rows, ptrdiff_t stride, int32_t count,
                           pxf_error *error);

/* For a reader whose rows come from `other`, on the same page of the same file, once that has read
 * its last: lists the parts that the reading has brought to light, from its part `first` on. */
pxf_status pxf_reader_catch_up(pxf_reader *reader, const pxf_reader *other, int32_t first,
                               pxf_error *error);
void pxf_reader_close(pxf_reader *reader);

/* What the writers of a `paged` file's pages share. Set the first member, and zero the rest. */
typedef struct pxf_page_links {
    int32_t most_pages;
    uint64_t last; /* where the latest page has room for the position of the next */
    bool wide;     /* positions have 64 bits */
} pxf_page_links;

typedef struct pxf_writer_options {
    int32_t quality; /* 1 to 100 */
    bool progressive, lossless;
    int32_t subsampling; /* 444, 422 or 420; 0: by the quality */
    bool strip, strip_gps;
    pxf_file_coding coding; /* one of the format's `codings`; zeroed for that of the shape */
    int32_t source_bits;    /* these three are as in the source's pxf_file_info */
    bool source_linear, source_keyed;
    pxf_change change; /* from the picture that the metadata is of */
    pxf_budget *budget;
    /* NULL for none. The rows are taken to be upright: EXIF and XMP get orientation 1 and the new
     * size, and the resolutions swap if the change swaps the axes. It must outlive the writer. */
    const pxf_metadata *metadata;
    pxf_pool *pool; /* never changes the bytes written */
    const pxf_log *log;
    const pxf_timing *timing; /* makes it an animation, in a format that `animates`; copied */
    bool cover;               /* its first frame is the still picture, in a format with a `cover` */
    /* The reader of the same picture, if it is at hand. An encoder of its format may take from it
     * what the rows do not carry, and unless a depth was asked for, how samples were stored. */
    pxf_reader *source;
    bool depth_asked;
    pxf_page_links *links; /* makes the picture the next page of its output; NULL for an only one */
} pxf_writer_options;

typedef struct pxf_writer pxf_writer;

/* `shape` comes from pxf_format_fit or pxf_coding_shape. The output stays the caller's, to commit
 * after the last row and to close after the writer. `options` may be NULL. */
pxf_status pxf_writer_open(pxf_output *output, const pxf_format *format, const pxf_image *shape,
                           const pxf_writer_options *options, pxf_writer **writer,
                           pxf_error *error);

/* An encoder that takes long over one write asks this often, and fails with PXF_ERROR_CANCELLED. */
void pxf_writer_watch(pxf_writer *writer, pxf_watch watch);

/* Writes of a multiple of this many rows are compressed where they lie, on all of the pool's
 * threads. Any other count works too, at the price of a copy. */
int32_t pxf_writer_batch_rows(const pxf_writer *writer);

/* The next `count` rows. The call that brings the last row also ends the file. */
pxf_status pxf_writer_write(pxf_writer *writer, const void *rows, ptrdiff_t stride, int32_t count,
                            pxf_error *error);

/* An animation takes two or more whole frames instead of rows, and is then ended. Each is a
 * resolved host image of the writer's shape, shown for `seconds`. The times at which frames end are
 * rounded to the format's ticks, so errors do not add up. */
pxf_status pxf_writer_add_frame(pxf_writer *writer, const pxf_image *frame, double seconds,
                                pxf_error *error);
pxf_status pxf_writer_end_frames(pxf_writer *writer, pxf_error *error);

/* Adds to its inventory something that the caller has taken from the rows for the format's sake. */
pxf_status pxf_writer_lacks(pxf_writer *writer, pxf_part_kind kind, const char *name,
                            pxf_error *error);

/* The fate of each part of the metadata, final after the last row. Valid while the writer is. */
const pxf_inventory *pxf_writer_inventory(const pxf_writer *writer);
void pxf_writer_close(pxf_writer *writer);

#endif
