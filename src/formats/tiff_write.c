/* TIFF in strips, each predicted and deflated on its own, which libtiff does on one thread only.
 * The directory comes last, and makes the file a BigTIFF only if it has outgrown 4 GiB. */
#include "formats/bytes.h"
#include "formats/codec.h"
#include "formats/deflate.h"
#include "formats/ifd.h"

enum { HEADER_ROOM = 16, DEFLATE = 8, GRAY = 1, RGB = 2, STRAIGHT_ALPHA = 2 };
enum { INTEGERS = 1, FLOATS = 3, PREDICT_INTEGERS = 2, PREDICT_FLOATS = 3 };

typedef struct tiff_writer {
    uint64_t *offsets, *sizes;
    size_t strips;
} tiff_writer;

static pxf_status open_tiff(pxf_writer *writer, pxf_error *error)
{
    static const uint8_t room[HEADER_ROOM] = {0};
    tiff_writer *tiff = writer->state;
    size_t strips = (size_t)(writer->shape.height - 1) / (size_t)writer->strip_rows + 1;
    tiff->offsets = pxf_arena_alloc(&writer->arena, strips, sizeof(uint64_t));
    tiff->sizes = pxf_arena_alloc(&writer->arena, strips, sizeof(uint64_t));
    if (writer->arena.failed)
        return pxf_fail_memory(error, "the list of strips");
    writer->scratch_bytes = PXF_DEFLATE_WORK + writer->row_bytes * (size_t)(writer->strip_rows + 1);
    PXF_TRY(pxf_output_make_seekable(writer->output, error));
    return pxf_output_write(writer->output, room, sizeof room, error);
}

static inline void subtract_left(uint8_t *restrict out, const uint8_t *restrict row, size_t count,
                                 size_t channels, pxf_type type)
{
    for (size_t i = 0; i < channels; i++)
        pxf_put_sample(out, i, type, pxf_get_sample(row, i, type));
    for (size_t i = channels; i < count; i++)
        pxf_put_sample(out, i, type,
                       pxf_get_sample(row, i, type) - pxf_get_sample(row, i - channels, type));
}

static void predict(const pxf_writer *writer, const uint8_t *row, uint8_t *out, uint8_t *spare)
{
    size_t channels = (size_t)pxf_layout_describe(writer->shape.layout)->channels;
    size_t count = channels * (size_t)writer->shape.width;
    if (writer->shape.type == PXF_U16) {
        subtract_left(out, row, count, channels, PXF_U16);
        return;
    }
    if (writer->shape.type == PXF_F32) {
        /* Floats are predicted as four planes of bytes, the highest first. */
        for (size_t plane = 0; plane < 4; plane++)
            for (size_t i = 0; i < count; i++)
                spare[plane * count + i] = row[4 * i + (PXF_HOST_BIG_ENDIAN ? plane : 3 - plane)];
        row = spare;
    }
    subtract_left(out, row, writer->row_bytes, channels, PXF_U8);
}

static pxf_status pack_tiff(const pxf_writer *writer, pxf_strip *strip, pxf_error *error)
{
    uint8_t *predicted = strip->scratch + PXF_DEFLATE_WORK;
    size_t size = writer->row_bytes * (size_t)strip->count;
    for (int32_t y = 0; y < strip->count; y++)
        predict(writer, strip->rows + y * strip->stride, predicted + writer->row_bytes * (size_t)y,
                predicted + size);
    PXF_TRY(pxf_strip_reserve(strip, pxf_deflate_bound(size), error));
    strip->size = pxf_deflate_stream(strip->scratch, predicted, size, strip->bytes);
    return strip->size ? PXF_OK : pxf_fail_memory(error, "deflate");
}

static pxf_status emit_tiff(pxf_writer *writer, const pxf_strip *strip, pxf_error *error)
{
    tiff_writer *tiff = writer->state;
    tiff->offsets[tiff->strips] = (uint64_t)pxf_output_position(writer->output);
    tiff->sizes[tiff->strips++] = strip->size;
    return pxf_output_write(writer->output, strip->bytes, strip->size, error);
}

static void add_list(pxf_ifd *ifd, pxf_tag tag, const uint64_t *values, size_t count, bool big_tiff)
{
    if (big_tiff) {
        pxf_ifd_add(ifd, tag, PXF_IFD_LONG8, count, values);
        return;
    }
    uint32_t *narrow = pxf_arena_alloc(ifd->arena, count, sizeof *narrow);
    for (size_t i = 0; narrow && i < count; i++)
        narrow[i] = (uint32_t)values[i];
    pxf_ifd_add(ifd, tag, PXF_IFD_LONG, count, narrow);
}

static void write_directory(pxf_writer *writer, pxf_text *out, bool big_tiff, uint64_t origin)
{
    const tiff_writer *tiff = writer->state;
    const pxf_metadata *metadata = &writer->metadata;
    const pxf_layout_info *layout = pxf_layout_describe(writer->shape.layout);
    size_t channels = (size_t)layout->channels;
    bool floats = writer->shape.type == PXF_F32;
    pxf_ifd ifd = {.arena = &writer->arena};
    pxf_ifd_add_long(&ifd, PXF_TAG_WIDTH, (uint32_t)writer->shape.width);
    pxf_ifd_add_long(&ifd, PXF_TAG_HEIGHT, (uint32_t)writer->shape.height);
    pxf_ifd_add_shorts(&ifd, PXF_TAG_BITS, channels, 8 * pxf_type_bytes(writer->shape.type));
    pxf_ifd_add_shorts(&ifd, PXF_TAG_COMPRESSION, 1, DEFLATE);
    pxf_ifd_add_shorts(&ifd, PXF_TAG_PHOTOMETRIC, 1, layout->colours == 1 ? GRAY : RGB);
    pxf_ifd_add_shorts(&ifd, PXF_TAG_ORIENTATION, 1, 1);
    pxf_ifd_add_shorts(&ifd, PXF_TAG_SAMPLES, 1, (uint16_t)channels);
    pxf_ifd_add_long(&ifd, PXF_TAG_STRIP_ROWS, (uint32_t)writer->strip_rows);
    pxf_ifd_add_shorts(&ifd, PXF_TAG_PLANAR, 1, 1);
    pxf_ifd_add_shorts(&ifd, PXF_TAG_PREDICTOR, 1, floats ? PREDICT_FLOATS : PREDICT_INTEGERS);
    pxf_ifd_add_shorts(&ifd, PXF_TAG_SAMPLE_FORMAT, channels, floats ? FLOATS : INTEGERS);
    if (layout->alpha)
        pxf_ifd_add_shorts(&ifd, PXF_TAG_EXTRA_SAMPLES, 1, STRAIGHT_ALPHA);
    add_list(&ifd, PXF_TAG_STRIP_OFFSETS, tiff->offsets, tiff->strips, big_tiff);
    add_list(&ifd, PXF_TAG_STRIP_SIZES, tiff->sizes, tiff->strips, big_tiff);
    pxf_ifd_add_resolution(&ifd, metadata);
    pxf_ifd_add(&ifd, PXF_TAG_ICC, PXF_IFD_UNDEFINED, metadata->icc.size, metadata->icc.data);
    pxf_ifd_add(&ifd, PXF_TAG_XMP, PXF_IFD_BYTE, metadata->xmp.size, metadata->xmp.data);
    pxf_ifd_file exif = {.blob = metadata->exif};
    if (pxf_ifd_open(&exif))
        pxf_ifd_add_description(&ifd, &exif, exif.first);
    pxf_ifd_write(&ifd, out, big_tiff, origin);
}

static pxf_status write_text(pxf_writer *writer, uint64_t position, pxf_text *text,
                             pxf_error *error)
{
    pxf_status status = text->failed || writer->arena.failed
                            ? pxf_fail_memory(error, "the TIFF directory")
                            : pxf_output_seek(writer->output, (int64_t)position, error);
    if (status == PXF_OK)
        status = pxf_output_write(writer->output, text->data, text->length, error);
    pxf_text_free(text);
    return status;
}

static pxf_status finish_tiff(pxf_writer *writer, pxf_error *error)
{
    uint64_t origin = ((uint64_t)pxf_output_position(writer->output) + 1) / 2 * 2;
    pxf_text directory = {0}, header = {0};
    write_directory(writer, &directory, false, origin);
    bool big_tiff = origin + directory.length > UINT32_MAX;
    if (big_tiff) {
        pxf_text_free(&directory);
        write_directory(writer, &directory, true, origin);
    }
    PXF_TRY(write_text(writer, origin, &directory, error));
    pxf_ifd_write_header(&header, big_tiff, origin);
    return write_text(writer, 0, &header, error);
}

const pxf_encoder pxf_tiff_encoder = {sizeof(tiff_writer), open_tiff, pack_tiff, emit_tiff,
                                      .finish = finish_tiff};
