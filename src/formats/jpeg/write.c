/* Writes JPEG, by libjpeg-turbo. For a baseline file each strip is encoded as an image of its own
 * with the standard tables, and the scans are joined as the restart intervals of one image. */
#include "formats/bytes.h"
#include "formats/jpeg/jpeg.h"
#include "formats/jpeg/markers.h"
#include "formats/jpeg/metadata.h"
#include "formats/jpeg/progressive.h"

enum { ROW_ALIGN = 64 };

typedef struct jpeg_writer {
    int64_t index_at;
    pxf_jpeg_progressive *progressive; /* which takes the rows in turn, on one thread */
} jpeg_writer;

typedef struct strip_encoder {
    struct jpeg_compress_struct jpeg;
    pxf_jpeg_errors errors;
    struct jpeg_destination_mgr destination;
    pxf_strip *strip;
    size_t scratch_left;
    JSAMPARRAY (*allocate_rows)(j_common_ptr, int, JDIMENSION, JDIMENSION); /* libjpeg's own */
} strip_encoder;

static int32_t units_across(const pxf_writer *writer)
{
    return (writer->shape.width - 1) / pxf_jpeg_unit(writer).width + 1;
}

static pxf_status open_jpeg(pxf_writer *writer, pxf_error *error)
{
    jpeg_writer *state = writer->state;
    int32_t height = pxf_jpeg_unit(writer).height;
    int32_t unit_rows =
        PXF_MIN((writer->strip_rows - 1) / height + 1, UINT16_MAX / units_across(writer));
    writer->strip_rows = unit_rows * height;
    if (writer->options.progressive)
        PXF_TRY(pxf_jpeg_progressive_open(writer, &state->progressive, error));
    else
        writer->scratch_bytes =
            (pxf_round_up(writer->row_bytes, ROW_ALIGN) + 1024) * (size_t)(height + 2);
    return pxf_jpeg_write_head(writer, &state->index_at, error);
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
    pxf_jpeg_configure(jpeg, writer, strip->count);
    if (strip->count == writer->shape.height)
        jpeg->optimize_coding = TRUE;
    else if (strip->first == 0)
        jpeg->restart_interval =
            (unsigned)(writer->strip_rows / pxf_jpeg_unit(writer).height * units_across(writer));
    jpeg_start_compress(jpeg, TRUE);
    pxf_jpeg_write_strip(jpeg, strip);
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
    if (writer->options.progressive)
        return PXF_OK;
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
    return segment + PXF_JPEG_MARKER_BYTES + pxf_get_be(segment + PXF_JPEG_MARKER_BYTES, 2);
}

static uint8_t *find_segment(const pxf_strip *strip, uint8_t marker)
{
    uint8_t *segment = strip->bytes + PXF_JPEG_MARKER_BYTES;
    while (segment[1] != marker)
        segment = segment_end(segment);
    return segment;
}

/* The first strip gives the tables, and each but the last ends in a restart marker. */
static pxf_status emit_jpeg(pxf_writer *writer, const pxf_strip *strip, pxf_error *error)
{
    const jpeg_writer *state = writer->state;
    if (state->progressive)
        return pxf_jpeg_progressive_write(state->progressive, strip, error);
    uint8_t *start = strip->bytes + PXF_JPEG_MARKER_BYTES, *end = strip->bytes + strip->size;
    if (strip->first == 0)
        pxf_put_number(find_segment(strip, PXF_JPEG_FRAME) + 5, 2, true,
                       (uint64_t)writer->shape.height);
    else
        start = segment_end(find_segment(strip, PXF_JPEG_SCAN));
    if (strip->first + strip->count < writer->shape.height)
        end[-1] = (uint8_t)(JPEG_RST0 + strip->first / writer->strip_rows % 8);
    return pxf_output_write(writer->output, start, (size_t)(end - start), error);
}

static pxf_status finish_jpeg(pxf_writer *writer, pxf_error *error)
{
    return pxf_jpeg_write_trailer(writer, ((const jpeg_writer *)writer->state)->index_at, error);
}

static void close_jpeg(pxf_writer *writer)
{
    pxf_jpeg_progressive_close(((jpeg_writer *)writer->state)->progressive);
}

const pxf_encoder pxf_jpeg_encoder = {
    sizeof(jpeg_writer),   open_jpeg,          pack_jpeg, emit_jpeg,
    .finish = finish_jpeg, .close = close_jpeg};
