#include "formats/jpeg/progressive.h"

#include "formats/jpeg/jpeg.h"
#include "formats/jpeg/markers.h"

struct pxf_jpeg_progressive {
    struct jpeg_compress_struct jpeg;
    pxf_jpeg_errors errors;
    struct jpeg_destination_mgr destination;
    pxf_writer *writer;
    size_t skipped; /* bytes at the buffer's start: libjpeg's start marker, at first */
    uint8_t buffer[1 << 16];
};

static void empty_buffer(j_compress_ptr jpeg)
{
    pxf_jpeg_progressive *encoder = (pxf_jpeg_progressive *)jpeg;
    encoder->destination.next_output_byte = encoder->buffer;
    encoder->destination.free_in_buffer = sizeof encoder->buffer;
}

static void write_buffer(pxf_jpeg_progressive *encoder, size_t size)
{
    pxf_jpeg_check(&encoder->errors,
                   pxf_output_write(encoder->writer->output, encoder->buffer + encoder->skipped,
                                    size - encoder->skipped, encoder->errors.error));
    encoder->skipped = 0;
    empty_buffer(&encoder->jpeg);
}

static boolean on_full(j_compress_ptr jpeg)
{
    pxf_jpeg_progressive *encoder = (pxf_jpeg_progressive *)jpeg;
    write_buffer(encoder, sizeof encoder->buffer);
    return TRUE;
}

static void on_end(j_compress_ptr jpeg)
{
    pxf_jpeg_progressive *encoder = (pxf_jpeg_progressive *)jpeg;
    write_buffer(encoder, sizeof encoder->buffer - encoder->destination.free_in_buffer);
}

static uint64_t coefficient_bytes(const pxf_writer *writer)
{
    pxf_rect unit = pxf_jpeg_unit(writer);
    uint64_t units = (uint64_t)((writer->shape.width - 1) / unit.width + 1) *
                     (uint64_t)((writer->shape.height - 1) / unit.height + 1);
    int32_t blocks =
        unit.width * unit.height / DCTSIZE2 + (writer->shape.layout == PXF_GRAY ? 0 : 2);
    return units * (uint64_t)blocks * sizeof(JBLOCK);
}

pxf_status pxf_jpeg_progressive_open(pxf_writer *writer, pxf_jpeg_progressive **opened,
                                     pxf_error *error)
{
    PXF_TRY(pxf_budget_take(writer->options.budget, coefficient_bytes(writer),
                            "a progressive JPEG is encoded whole, which", error));
    pxf_jpeg_progressive *encoder = *opened = pxf_arena_alloc(&writer->arena, 1, sizeof *encoder);
    if (!encoder)
        return pxf_fail_memory(error, "the JPEG codec");
    encoder->writer = writer;
    encoder->skipped = PXF_JPEG_MARKER_BYTES;
    encoder->destination = (struct jpeg_destination_mgr){.init_destination = empty_buffer,
                                                         .empty_output_buffer = on_full,
                                                         .term_destination = on_end};
    encoder->jpeg.err = pxf_jpeg_errors_init(&encoder->errors, error);
    return PXF_OK;
}

static void encode(pxf_jpeg_progressive *encoder, const pxf_strip *strip)
{
    j_compress_ptr jpeg = &encoder->jpeg;
    if (strip->first == 0) {
        jpeg_create_compress(jpeg);
        jpeg->dest = &encoder->destination;
        pxf_jpeg_configure(jpeg, encoder->writer, encoder->writer->shape.height);
        jpeg_simple_progression(jpeg);
        jpeg_start_compress(jpeg, TRUE);
    }
    pxf_jpeg_write_strip(jpeg, strip);
    if (jpeg->next_scanline == jpeg->image_height)
        jpeg_finish_compress(jpeg);
}

pxf_status pxf_jpeg_progressive_write(pxf_jpeg_progressive *encoder, const pxf_strip *strip,
                                      pxf_error *error)
{
    encoder->errors.error = error;
    if (setjmp(encoder->errors.escape))
        return encoder->errors.status;
    encode(encoder, strip);
    return PXF_OK;
}

void pxf_jpeg_progressive_close(pxf_jpeg_progressive *encoder)
{
    if (encoder)
        jpeg_destroy_compress(&encoder->jpeg);
}
