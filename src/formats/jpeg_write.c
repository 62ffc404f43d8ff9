/* Baseline JPEG, by libjpeg-turbo. Each strip is encoded as an image of its own with the standard
 * tables, and the scans are joined as the restart intervals of one image. */
#include "formats/bytes.h"
#include "formats/jpeg.h"

#include <math.h>

enum { FULL_CHROMA_QUALITY = 90, MAX_SEGMENT = 65533, MAX_ICC = 255 * (MAX_SEGMENT - 14) };
enum { MARKER_FRAME = 0xc0, MARKER_SCAN = 0xda, MARKER_BYTES = 2, ROW_ALIGN = 64 };

typedef struct strip_encoder {
    struct jpeg_compress_struct jpeg;
    pxf_jpeg_errors errors;
    struct jpeg_destination_mgr destination;
    pxf_strip *strip;
    size_t scratch_left;
    JSAMPARRAY (*allocate_rows)(j_common_ptr, int, JDIMENSION, JDIMENSION); /* libjpeg's own */
} strip_encoder;

/* The side of the square that is coded as one. */
static int32_t unit_side(const pxf_writer *writer)
{
    bool halved = writer->shape.layout != PXF_GRAY && writer->options.quality < FULL_CHROMA_QUALITY;
    return halved ? 2 * DCTSIZE : DCTSIZE;
}

static int32_t units_across(const pxf_writer *writer)
{
    return (writer->shape.width - 1) / unit_side(writer) + 1;
}

static void drop_if_larger(pxf_writer *writer, pxf_blob *blob, size_t room, const char *kind)
{
    if (blob->size <= room)
        return;
    pxf_log_write(writer->options.log, PXF_LOG_NOTICE, "%s: the %s is too large for JPEG: left out",
                  pxf_output_name(writer->output), kind);
    *blob = (pxf_blob){0};
}

static pxf_status open_jpeg(pxf_writer *writer, pxf_error *error)
{
    (void)error;
    int32_t side = unit_side(writer);
    int32_t unit_rows =
        PXF_MIN((writer->strip_rows - 1) / side + 1, UINT16_MAX / units_across(writer));
    writer->strip_rows = unit_rows * side;
    writer->scratch_bytes =
        (pxf_round_up(writer->row_bytes, ROW_ALIGN) + 1024) * (size_t)(side + 2);
    drop_if_larger(writer, &writer->metadata.exif, MAX_SEGMENT - sizeof PXF_JPEG_EXIF, "EXIF");
    drop_if_larger(writer, &writer->metadata.xmp, MAX_SEGMENT - sizeof PXF_JPEG_XMP, "XMP");
    drop_if_larger(writer, &writer->metadata.icc, MAX_ICC, "colour profile");
    return PXF_OK;
}

static void do_nothing(j_compress_ptr jpeg)
{
    (void)jpeg;
}

static void make_room(strip_encoder *encoder, size_t used, size_t capacity)
{
    pxf_strip *strip = encoder->strip;
    pxf_jpeg_check(&encoder->errors, pxf_strip_reserve(strip, capacity, encoder->errors.error));
    encoder->destination.next_output_byte = strip->bytes + used;
    encoder->destination.free_in_buffer = strip->capacity - used;
}

static boolean on_full(j_compress_ptr jpeg)
{
    strip_encoder *encoder = (strip_encoder *)jpeg;
    make_room(encoder, encoder->strip->capacity, 2 * encoder->strip->capacity);
    return TRUE;
}

/* From the scratch memory: what libjpeg frees after each strip goes back to the system, and costs
 * page faults in the next. Its vector code wants rows aligned and padded. */
static JSAMPARRAY allocate_rows(j_common_ptr jpeg, int pool, JDIMENSION width, JDIMENSION count)
{
    strip_encoder *encoder = (strip_encoder *)jpeg;
    size_t stride = pxf_round_up(width, ROW_ALIGN);
    if (stride * count > encoder->scratch_left)
        return encoder->allocate_rows(jpeg, pool, width, count);
    JSAMPARRAY rows = jpeg->mem->alloc_small(jpeg, pool, count * sizeof *rows);
    for (JDIMENSION y = 0; y < count; y++) {
        encoder->scratch_left -= stride;
        rows[y] = encoder->strip->scratch + encoder->scratch_left;
    }
    return rows;
}

static void write_segment(j_compress_ptr jpeg, const char *prefix, size_t length, pxf_blob data)
{
    if (data.size == 0)
        return;
    jpeg_write_m_header(jpeg, JPEG_APP0 + 1, (unsigned)(length + data.size));
    for (size_t i = 0; i < length + data.size; i++)
        jpeg_write_m_byte(jpeg, i < length ? prefix[i] : data.data[i - length]);
}

static void write_metadata(j_compress_ptr jpeg, const pxf_metadata *metadata)
{
    write_segment(jpeg, PXF_JPEG_EXIF, sizeof PXF_JPEG_EXIF, metadata->exif);
    write_segment(jpeg, PXF_JPEG_XMP, sizeof PXF_JPEG_XMP, metadata->xmp);
    if (metadata->icc.size)
        jpeg_write_icc_profile(jpeg, metadata->icc.data, (unsigned)metadata->icc.size);
}

static void configure(j_compress_ptr jpeg, const pxf_writer *writer, const pxf_strip *strip)
{
    bool gray = writer->shape.layout == PXF_GRAY;
    int32_t side = unit_side(writer);
    jpeg->image_width = (JDIMENSION)writer->shape.width;
    jpeg->image_height = (JDIMENSION)strip->count;
    jpeg->input_components = gray ? 1 : 3;
    jpeg->in_color_space = gray ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, writer->options.quality, TRUE);
    jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = side / DCTSIZE;
    if (strip->count == writer->shape.height)
        jpeg->optimize_coding = TRUE;
    else if (strip->first == 0)
        jpeg->restart_interval = (unsigned)(writer->strip_rows / side * units_across(writer));
    if (writer->metadata.dpi_x >= 1 && writer->metadata.dpi_y >= 1) {
        jpeg->density_unit = 1;
        jpeg->X_density = (UINT16)fmin(round(writer->metadata.dpi_x), UINT16_MAX);
        jpeg->Y_density = (UINT16)fmin(round(writer->metadata.dpi_y), UINT16_MAX);
    }
}

static void encode(strip_encoder *encoder, const pxf_writer *writer)
{
    j_compress_ptr jpeg = &encoder->jpeg;
    pxf_strip *strip = encoder->strip;
    jpeg_create_compress(jpeg);
    encoder->scratch_left = writer->scratch_bytes;
    encoder->allocate_rows = jpeg->mem->alloc_sarray;
    jpeg->mem->alloc_sarray = allocate_rows;
    jpeg->dest = &encoder->destination;
    make_room(encoder, 0, 1 << 16);
    configure(jpeg, writer, strip);
    jpeg_start_compress(jpeg, TRUE);
    if (strip->first == 0)
        write_metadata(jpeg, &writer->metadata);
    while (jpeg->next_scanline < jpeg->image_height) {
        JSAMPROW pointers[2 * DCTSIZE];
        int32_t y = (int32_t)jpeg->next_scanline, some = PXF_MIN(2 * DCTSIZE, strip->count - y);
        for (int32_t i = 0; i < some; i++)
            pointers[i] = (JSAMPROW)(strip->rows + (y + i) * strip->stride);
        jpeg_write_scanlines(jpeg, pointers, (JDIMENSION)some);
    }
    jpeg_finish_compress(jpeg);
    strip->size = strip->capacity - encoder->destination.free_in_buffer;
}

static pxf_status encode_guarded(strip_encoder *encoder, const pxf_writer *writer)
{
    if (setjmp(encoder->errors.escape))
        return encoder->errors.status;
    encode(encoder, writer);
    return PXF_OK;
}

static pxf_status pack_jpeg(const pxf_writer *writer, pxf_strip *strip, pxf_error *error)
{
    strip_encoder encoder = {.destination = {.init_destination = do_nothing,
                                             .empty_output_buffer = on_full,
                                             .term_destination = do_nothing},
                             .strip = strip};
    encoder.jpeg.err = pxf_jpeg_errors_init(&encoder.errors, error);
    pxf_status status = encode_guarded(&encoder, writer);
    jpeg_destroy_compress(&encoder.jpeg);
    return status;
}

static uint8_t *segment_end(uint8_t *segment)
{
    return segment + MARKER_BYTES + pxf_get_be(segment + MARKER_BYTES, 2);
}

static uint8_t *find_segment(const pxf_strip *strip, uint8_t marker)
{
    uint8_t *segment = strip->bytes + MARKER_BYTES;
    while (segment[1] != marker)
        segment = segment_end(segment);
    return segment;
}

/* The first strip gives the header, and each but the last ends in a restart marker. */
static pxf_status emit_jpeg(pxf_writer *writer, const pxf_strip *strip, pxf_error *error)
{
    uint8_t *start = strip->bytes, *end = strip->bytes + strip->size;
    if (strip->first == 0)
        pxf_put_number(find_segment(strip, MARKER_FRAME) + 5, 2, true,
                       (uint64_t)writer->shape.height);
    else
        start = segment_end(find_segment(strip, MARKER_SCAN));
    if (strip->first + strip->count < writer->shape.height)
        end[-1] = (uint8_t)(JPEG_RST0 + strip->first / writer->strip_rows % 8);
    return pxf_output_write(writer->output, start, (size_t)(end - start), error);
}

const pxf_encoder pxf_jpeg_encoder = {.open = open_jpeg, .pack = pack_jpeg, .emit = emit_jpeg};
