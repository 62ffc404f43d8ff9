/* One walk through a GIF's blocks, which finds its frames and its metadata. */
#include "formats/aspect.h"
#include "formats/blob.h"
#include "formats/bytes.h"
#include "formats/comments.h"
#include "formats/modules/gif.h"

enum { HEADER_BYTES = 13, DESCRIPTOR_BYTES = 9, CONTROL_BYTES = 4 };

/* A descriptor, a code size and one sub-block. */
enum { SMALLEST_FRAME = 1 + DESCRIPTOR_BYTES + 3 };

typedef struct gif_walk {
    pxf_reader *reader;
    pxf_gif_index *index;
    pxf_gif_frame coming; /* what a control extension has said of the next frame */
    bool announced;       /* there has been such an extension */
} gif_walk;

static const pxf_gif_frame PLAIN_FRAME = {.disposal = PXF_DISPOSE_KEEP,
                                          .transparent = PXF_GIF_OPAQUE};

static int64_t bytes_left(const pxf_input *input)
{
    return pxf_input_size(input) - pxf_input_position(input);
}

static pxf_status skip_palette(pxf_input *input, uint8_t flags, pxf_error *error)
{
    uint8_t palette[3 << 8];
    return flags & 0x80 ? pxf_input_read(input, palette, (size_t)6 << (flags & 7), error) : PXF_OK;
}

/* With `lenient`, the end of the file stands for the empty sub-block that ends a series. */
static pxf_status skip_sub_blocks(pxf_input *input, bool lenient, pxf_error *error)
{
    uint8_t size, bytes[UINT8_MAX];
    do {
        if (lenient && bytes_left(input) == 0)
            return PXF_OK;
        PXF_TRY(pxf_input_read(input, &size, 1, error));
        PXF_TRY(pxf_input_read(input, bytes, size, error));
    } while (size > 0);
    return PXF_OK;
}

/* Joins a whole series of sub-blocks where it lies. */
static pxf_blob join(uint8_t *series)
{
    size_t size = 0;
    for (size_t at = 0, length; (length = series[at]) > 0; at += 1 + length, size += length)
        memmove(series + size, series + at + 1, length);
    return (pxf_blob){series, size};
}

static void read_control(gif_walk *self, const uint8_t *fields)
{
    /* Some old writers put "restore" one bit too high. */
    static const pxf_disposal disposals[] = {
        PXF_DISPOSE_KEEP,    PXF_DISPOSE_KEEP, PXF_DISPOSE_CLEAR, PXF_DISPOSE_RESTORE,
        PXF_DISPOSE_RESTORE, PXF_DISPOSE_KEEP, PXF_DISPOSE_KEEP,  PXF_DISPOSE_KEEP};
    self->coming = (pxf_gif_frame){.disposal = disposals[fields[0] >> 2 & 7],
                                   .delay = (int32_t)pxf_get_le(fields + 1, 2),
                                   .transparent = fields[0] & 1 ? fields[3] : PXF_GIF_OPAQUE};
}

static void list_application(const gif_walk *self, const uint8_t *series, size_t size)
{
    char name[9] = {0};
    for (size_t i = 0; i + 1 < sizeof name; i++)
        name[i] = (char)(series[1 + i] >= ' ' && series[1 + i] <= '~' ? series[1 + i] : '?');
    /* ImageMagick notes a gamma in most files that it writes. */
    pxf_part part = {.kind = strcmp(name, "ImageMag") == 0 ? PXF_PART_TAG : PXF_PART_UNKNOWN,
                     .home = "gif",
                     .code = PXF_GIF_APPLICATION,
                     .data = {series, size}};
    PXF_READER_LIST(self->reader, part, "the extension '%s'", name);
}

/* `head` has the first bytes of the series, and zeros after a short one. */
static bool read_loop(const gif_walk *self, const uint8_t *head)
{
    const uint8_t *block = head + PXF_GIF_NAME_BYTES;
    if (memcmp(head, PXF_GIF_LOOP, PXF_GIF_NAME_BYTES) != 0 &&
        memcmp(head, "\013ANIMEXTS1.0", PXF_GIF_NAME_BYTES) != 0)
        return false;
    /* The number counts the plays after the first. Other sub-blocks are hints for buffering. */
    uint32_t repeats = pxf_get_le(block + 2, 2);
    if (block[0] >= 3 && (block[1] & 7) == 1)
        self->index->plays = repeats ? repeats + 1 : 0;
    return true;
}

static void keep_application(const gif_walk *self, uint8_t *series, size_t size)
{
    pxf_metadata *metadata = &self->reader->info.metadata;
    uint8_t *body = series + PXF_GIF_NAME_BYTES;
    if (memcmp(series, PXF_GIF_XMP, PXF_GIF_NAME_BYTES) == 0 && !metadata->xmp.size) {
        size_t length = size - PXF_GIF_NAME_BYTES;
        bool plain = length >= PXF_GIF_XMP_RAMP &&
                     memcmp(body + length - PXF_GIF_XMP_RAMP, "\x01\xff\xfe", 3) == 0;
        metadata->xmp = plain ? (pxf_blob){body, length - PXF_GIF_XMP_RAMP} : join(body);
    } else if (memcmp(series, "\013ICCRGBG1012", PXF_GIF_NAME_BYTES) == 0 && !metadata->icc.size) {
        metadata->icc = join(body);
    } else {
        list_application(self, series, size);
    }
}

static pxf_status read_extension(gif_walk *self, pxf_error *error)
{
    pxf_reader *reader = self->reader;
    uint8_t label, head[PXF_GIF_NAME_BYTES + 4] = {0};
    PXF_TRY(pxf_input_read(reader->input, &label, 1, error));
    self->announced |= label == PXF_GIF_CONTROL;
    int64_t start = pxf_input_position(reader->input);
    PXF_TRY(skip_sub_blocks(reader->input, false, error));
    size_t size = (size_t)(pxf_input_position(reader->input) - start);
    PXF_TRY(pxf_input_read_at(reader->input, start, head, PXF_MIN(size, sizeof head), error));
    if (label == PXF_GIF_CONTROL) {
        if (head[0] >= CONTROL_BYTES)
            read_control(self, head + 1);
        return PXF_OK;
    }
    bool named = label == PXF_GIF_APPLICATION && head[0] == PXF_GIF_NAME_BYTES - 1;
    if (named && read_loop(self, head))
        return PXF_OK;
    if (!named && label != PXF_GIF_COMMENT) {
        bool text = label == 1; /* no player draws it, but it uses up the control extension */
        self->coming = text ? PLAIN_FRAME : self->coming;
        self->announced &= !text;
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_UNKNOWN},
                        text ? "text to be drawn on the picture" : "an unknown extension");
        return PXF_OK;
    }
    pxf_blob kept;
    PXF_TRY(pxf_reader_keep_part(reader, start, size, &kept, error));
    uint8_t *series = (uint8_t *)kept.data;
    if (!named)
        return pxf_comment_list(reader, NULL, join(series), "gif", error);
    keep_application(self, series, size);
    return PXF_OK;
}

static pxf_status read_image(gif_walk *self, pxf_error *error)
{
    pxf_input *input = self->reader->input;
    pxf_gif_index *index = self->index;
    pxf_gif_frame frame = self->coming;
    uint8_t fields[DESCRIPTOR_BYTES], code_size;
    self->announced = true;
    frame.position = pxf_input_position(input);
    PXF_TRY(pxf_input_read(input, fields, sizeof fields, error));
    frame.place =
        (pxf_rect){(int32_t)pxf_get_le(fields, 2), (int32_t)pxf_get_le(fields + 2, 2),
                   (int32_t)pxf_get_le(fields + 4, 2), (int32_t)pxf_get_le(fields + 6, 2)};
    PXF_TRY(skip_palette(input, fields[8], error));
    PXF_TRY(pxf_input_read(input, &code_size, 1, error));
    PXF_TRY(skip_sub_blocks(input, true, error));
    index->frames =
        pxf_frame_list_grow(self->reader, index->frames, index->count, sizeof frame, error);
    if (!index->frames)
        return error->status;
    index->frames[index->count++] = frame;
    self->coming = PLAIN_FRAME;
    self->announced = false;
    return PXF_OK;
}

static pxf_status read_blocks(gif_walk *self, pxf_error *error)
{
    pxf_input *input = self->reader->input;
    for (uint8_t kind = 0; kind != PXF_GIF_TRAILER;) {
        PXF_TRY(pxf_input_read(input, &kind, 1, error));
        if (kind == PXF_GIF_EXTENSION) {
            PXF_TRY(read_extension(self, error));
        } else if (kind == PXF_GIF_IMAGE) {
            PXF_TRY(read_image(self, error));
        } else if (kind != 0 && kind != PXF_GIF_TRAILER) { /* stray zeros are common */
            self->announced |= bytes_left(input) >= SMALLEST_FRAME;
            return pxf_fail_format(error, "damaged GIF: a block of no known kind");
        }
    }
    pxf_blob rest;
    PXF_TRY(pxf_input_peek(input, PXF_INPUT_PEEK_MAX, &rest.data, &rest.size, error));
    if (rest.size >= PXF_INPUT_PEEK_MAX || !pxf_blob_is_padding(rest))
        PXF_READER_LIST(self->reader, (pxf_part){.kind = PXF_PART_UNKNOWN},
                        "data after the picture");
    return PXF_OK;
}

pxf_status pxf_gif_index_read(pxf_reader *reader, pxf_gif_index *index, pxf_error *error)
{
    gif_walk self = {.reader = reader, .index = index, .coming = PLAIN_FRAME};
    uint8_t header[HEADER_BYTES];
    PXF_TRY(pxf_input_read(reader->input, header, sizeof header, error));
    PXF_TRY(skip_palette(reader->input, header[10], error));
    *index = (pxf_gif_index){.width = (int32_t)pxf_get_le(header + 6, 2),
                             .height = (int32_t)pxf_get_le(header + 8, 2),
                             .plays = 1};
    if (header[12] != 0)
        pxf_aspect_list(reader, (header[12] + PXF_GIF_ASPECT_BIAS) / (double)PXF_GIF_ASPECT_UNIT);
    pxf_status status = read_blocks(&self, &index->damage);
    if (status != PXF_OK && (status != PXF_ERROR_FORMAT || index->count == 0))
        return pxf_fail(error, status, "%s", index->damage.message);
    if (index->count == 0)
        return pxf_fail_format(error, "damaged GIF: it holds no picture");
    /* Unless a further frame had begun, no pixel is known to be missing. */
    index->unended = status != PXF_OK && !self.announced;
    if (status == PXF_OK || index->unended)
        index->damage.status = PXF_OK;
    return PXF_OK;
}
