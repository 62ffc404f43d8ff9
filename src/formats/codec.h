/* What a format supplies, and what it may use. A codec's messages do not name the file. */
#ifndef PXF_FORMATS_CODEC_H
#define PXF_FORMATS_CODEC_H

#include "base/arena.h"
#include "formats/format.h"

#define pxf_fail_format(error, ...) pxf_fail(error, PXF_ERROR_FORMAT, __VA_ARGS__)

/* The decoder of an animation calls pxf_reader_set_animation in `open`. Between reads,
 * `reader->options.page` may then change and `reader->row` return to 0: `read` gives that page in
 * the same shape, continues from the frame that it decoded last if it can, and takes its memory
 * from the budget only once. */
typedef struct pxf_decoder {
    size_t state_size;
    /* Reads the header, and calls pxf_reader_set_shape before it allocates by the image's size. */
    pxf_status (*open)(pxf_reader *reader, pxf_error *error);
    /* Rows from `reader->row` on. With the last it checks the rest of the file. */
    pxf_status (*read)(pxf_reader *reader, uint8_t *rows, ptrdiff_t stride, int32_t count,
                       pxf_error *error);
    void (*shrink)(pxf_reader *reader, int32_t least_width, int32_t least_height); /* optional */
    void (*close)(pxf_reader *reader); /* optional; also follows a failed open */
    /* Optional: see pxf_reader_survey. It leaves the input's position as it was. */
    pxf_status (*survey)(pxf_reader *reader, pxf_error *error);
    void (*replace_palette)(pxf_reader *reader, const uint8_t *colours); /* optional */
    bool reads_parts; /* `read` may leave out the pixels beyond pxf_reader_part */
} pxf_decoder;

enum { PXF_MOST_FLAWS = 4 };

struct pxf_reader {
    pxf_file_info info;
    pxf_reader_options options; /* with the defaults filled in */
    const char *name;
    pxf_budget own_budget; /* where the options bring none */
    pxf_input *input;
    pxf_input *own_input; /* closed with the reader */
    pxf_arena arena;
    const pxf_decoder *decoder;
    void *state; /* zeroed at first */
    int32_t row;
    pxf_rect needed;   /* see pxf_reader_restrict; zeroed for all */
    bool pages_listed; /* by the decoder, which knows that some are only previews or masks */
    bool playing;      /* frames are read in turn, so damage fails only the frame that it is in */
    bool cmyk; /* the decoder's rows hold four amounts of ink for each RGB pixel of the shape */
    struct pxf_colour *colour;
    uint8_t *inks;
    bool surveyed;
    uint64_t flaws[PXF_MOST_FLAWS]; /* hashes of those that have had their notice */
};

/* The pixels of these rows that the caller will look at. */
static inline pxf_rect pxf_reader_part(const pxf_reader *reader, int32_t first, int32_t count)
{
    const pxf_rect rows = {0, first, reader->info.shape.width, count};
    return pxf_rect_empty(reader->needed) ? rows : pxf_rect_intersect(rows, reader->needed);
}

/* Checks the size against the limits. */
pxf_status pxf_reader_set_shape(pxf_reader *reader, int64_t width, int64_t height, pxf_type type,
                                pxf_layout layout, pxf_error *error);

/* The same for the picture of a coding. Lists what its rows lack, until they get another form. */
pxf_status pxf_reader_set_coding(pxf_reader *reader, int64_t width, int64_t height,
                                 const pxf_file_coding *coding, pxf_error *error);
pxf_status pxf_reader_set_pages(pxf_reader *reader, int64_t pages, pxf_error *error);

/* Sets the pages too. `delays` becomes room for the ticks of each frame, which the decoder fills.
 */
pxf_status pxf_reader_set_animation(pxf_reader *reader, pxf_animation animation, int64_t **delays,
                                    pxf_error *error);

/* Zeroed memory within the limit, freed with the reader. */
pxf_status pxf_reader_allocate(pxf_reader *reader, uint64_t bytes, const char *what,
                               uint8_t **memory, pxf_error *error);

/* Copies a piece of metadata into the reader, from memory or from an input that has a size. */
pxf_status pxf_reader_keep(pxf_reader *reader, const void *bytes, size_t size, pxf_blob *kept,
                           pxf_error *error);
pxf_status pxf_reader_keep_part(pxf_reader *reader, int64_t position, size_t size, pxf_blob *kept,
                                pxf_error *error);

/* Lists a part of the file, as in PXF_READER_LIST(reader, part, "the chunk '%s'", type). A want of
 * memory fails the reader's call that is under way. */
#define PXF_READER_LIST(reader, ...)                                                               \
    pxf_inventory_add(&(reader)->info.metadata.inventory, &(reader)->arena, __VA_ARGS__)

/* Whether to look past a picture's end. A pipe may stay open, so only a survey waits for it. */
static inline bool pxf_reader_looks_on(const pxf_reader *reader)
{
    return reader->surveyed || pxf_input_size(reader->input) >= 0;
}

/* Lists what the input has left, if it looks on, unless that is padding. */
pxf_status pxf_reader_list_rest(pxf_reader *reader, pxf_error *error);

/* Gives notice of damage that leaves every pixel intact, as in "its end marker is missing". */
void pxf_reader_flaw(pxf_reader *reader, const char *format, ...) PXF_PRINTF(2, 3);

/* Refuses a file that is known to end before `rows` more rows of `row_bytes`. */
pxf_status pxf_reader_expect(const pxf_reader *reader, uint64_t row_bytes, uint64_t rows,
                             pxf_error *error);

/* For a decoder that makes `height` rows at a time: set that and `fill`, which gets packed rows. */
typedef struct pxf_band {
    pxf_status (*fill)(pxf_reader *reader, uint8_t *rows, int32_t first, int32_t count,
                       pxf_error *error);
    int32_t height;
    uint8_t *rows;
} pxf_band;

/* The body of such a decoder's read. */
pxf_status pxf_band_read(pxf_reader *reader, pxf_band *band, uint8_t *rows, ptrdiff_t stride,
                         int32_t count, pxf_error *error);

/* Of a row as the decoder gives it. */
size_t pxf_reader_row_bytes(const pxf_reader *reader);

/* Hands the rest of `reader->input` to the decoder of an embedded format. Not for modules. */
pxf_status pxf_reader_delegate(pxf_reader *reader, const char *format, pxf_error *error);

/* The same for the decoder in the module of a format that has one in the core too. */
pxf_status pxf_reader_delegate_to_module(pxf_reader *reader, const char *format, pxf_error *error);

/* Rows that are packed into bytes on their own, beside other strips. */
typedef struct pxf_strip {
    const uint8_t *rows;
    const uint8_t *above; /* the row before them; zeros at the top */
    ptrdiff_t stride;
    int32_t first, count;
    uint8_t *scratch; /* the writer's `scratch_bytes`, aligned to 64, for this call alone */
    uint8_t *bytes;   /* the result */
    size_t size, capacity;
    uint32_t checksum; /* from pack to emit */
    pxf_status status;
    pxf_error error;
} pxf_strip;

/* Makes room for `capacity` bytes in all, keeping those that are there. */
pxf_status pxf_strip_reserve(pxf_strip *strip, size_t capacity, pxf_error *error);

typedef struct pxf_encoder {
    size_t state_size;
    pxf_status (*open)(pxf_writer *writer, pxf_error *error);
    /* On any thread. */
    pxf_status (*pack)(const pxf_writer *writer, pxf_strip *strip, pxf_error *error);
    /* For each strip in order. Without it the bytes are written as they are. */
    pxf_status (*emit)(pxf_writer *writer, const pxf_strip *strip, pxf_error *error);
    pxf_status (*finish)(pxf_writer *writer, pxf_error *error); /* optional */
    void (*close)(pxf_writer *writer); /* optional; also follows a failed open */

    /* The encoder of the format's animations, if it has any. That one has `add_frame` in place of
     * `pack` and `emit`, and its `open` fits `writer->timing` to what the format can hold. */
    const struct pxf_encoder *animated;
    /* Every frame is kept, even one that equals the last. `delay` is from 0 to `longest_delay`. */
    pxf_status (*add_frame)(pxf_writer *writer, const pxf_image *frame, int64_t delay,
                            pxf_error *error);
} pxf_encoder;

struct pxf_writer {
    const pxf_format *format;
    pxf_image shape; /* of the picture, which is that of the rows unless the coding differs */
    pxf_file_coding coding;
    size_t row_bytes;
    pxf_writer_options options; /* with the defaults filled in */
    pxf_metadata metadata;      /* as it is to be written */
    pxf_budget own_budget;
    pxf_output *output;
    pxf_watch watch;
    pxf_arena arena;
    const pxf_encoder *encoder;
    void *state; /* zeroed at first */
    /* The encoder's open may change these two. They must not depend on the pool. */
    int32_t strip_rows;
    size_t scratch_bytes;
    struct pxf_strip_batch *batch;

    /* Of an animation. The encoder's open may change these two. */
    pxf_timing timing;
    int64_t longest_delay; /* in ticks; UINT32_MAX at first */
    int64_t frames, ticks; /* of those before the one under way */
    double seconds;
};

/* For an encoder that has written the ICC profile, EXIF or another member of the metadata. */
static inline void pxf_writer_kept(const pxf_writer *writer, pxf_part_kind kind)
{
    pxf_inventory_settle(&writer->metadata.inventory, kind, PXF_PART_KEPT);
}

/* An emit for rows of one size that lie bottom first, after a header. */
pxf_status pxf_emit_bottom_up(pxf_writer *writer, const pxf_strip *strip, pxf_error *error);

/* The body of a pack for uncompressed rows: `convert` turns each into `packed_bytes`. */
typedef void pxf_row_packer(const pxf_writer *writer, const uint8_t *row, uint8_t *packed);
pxf_status pxf_pack_rows(const pxf_writer *writer, pxf_strip *strip, size_t packed_bytes,
                         pxf_row_packer *convert, pxf_error *error);

typedef struct pxf_codec {
    const pxf_decoder *decoder;
    const pxf_encoder *encoder;
} pxf_codec;

/* These load the format's module if they need it. */
pxf_status pxf_decoder_find(const pxf_format *format, const pxf_decoder **decoder,
                            pxf_error *error);
pxf_status pxf_encoder_find(const pxf_format *format, const pxf_encoder **encoder,
                            pxf_error *error);

pxf_status pxf_codec_load(const pxf_format *format, pxf_codec *codec, pxf_error *error);

/* The entry of a format's module. */
__attribute__((visibility("default"))) pxf_codec pxf_module_codec(void);

extern const pxf_decoder pxf_bmp_decoder, pxf_jpeg_decoder, pxf_pfm_decoder, pxf_png_decoder,
    pxf_npy_decoder, pxf_tiff_decoder, pxf_pnm_decoder, pxf_radiance_decoder;
extern const pxf_encoder pxf_bmp_encoder, pxf_jpeg_encoder, pxf_pfm_encoder, pxf_png_encoder,
    pxf_npy_encoder, pxf_pnm_encoder, pxf_radiance_encoder, pxf_tiff_encoder;

#endif
