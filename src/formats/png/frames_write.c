/* Animated PNG. What differs from the frame before is written as a PNG of its own, whose chunks of
 * pixels are then taken over. */
#include "formats/bytes.h"
#include "formats/canvas.h"
#include "formats/png/frames.h"
#include "formats/png/write.h"

#include <math.h>
#include <stdlib.h>

enum { SIGNATURE = 8, HEAD = 8, CRC = 4 };

typedef struct apng_writer {
    uint8_t *last;
    int64_t control_position; /* of acTL, which is written again once the frames are counted */
    uint32_t sequence;
    double owed; /* the seconds by which the delays so far fall short */
} apng_writer;

static pxf_status write_control(pxf_writer *writer, pxf_error *error)
{
    uint8_t fields[8];
    pxf_put_number(fields, 4, true, (uint64_t)PXF_MAX(writer->frames - writer->options.cover, 0));
    pxf_put_number(fields + 4, 4, true, (uint64_t)writer->timing.plays);
    return pxf_png_write_chunk(writer, "acTL", (pxf_blob){0}, (pxf_blob){fields, sizeof fields},
                               error);
}

static pxf_status open_apng(pxf_writer *writer, pxf_error *error)
{
    static const pxf_png_form plain;
    apng_writer *self = writer->state;
    writer->timing.plays = PXF_MIN(writer->timing.plays, INT32_MAX);
    writer->longest_delay = UINT16_MAX * writer->timing.ticks_per_second;
    PXF_TRY(pxf_output_make_seekable(writer->output, error));
    PXF_TRY(pxf_png_write_header(writer, &plain, error));
    self->control_position = pxf_output_position(writer->output);
    PXF_TRY(write_control(writer, error));
    return pxf_png_write_metadata(writer, &plain, error);
}

/* A fraction of two 16-bit numbers: exact if there is one, and else making up for earlier errors.
 */
static void put_delay(const pxf_writer *writer, int64_t delay, uint8_t *fields)
{
    apng_writer *self = writer->state;
    int64_t rate = writer->timing.ticks_per_second, divisor = pxf_common_divisor(delay, rate);
    int64_t numerator = delay / divisor, denominator = rate / divisor;
    if (numerator > UINT16_MAX || denominator > UINT16_MAX) {
        double seconds = (double)delay / (double)rate + self->owed;
        denominator = (int64_t)fmax(UINT16_MAX / fmax(seconds, 1), 1);
        numerator = llround(fmin(fmax(seconds, 0) * (double)denominator, UINT16_MAX));
        self->owed = seconds - (double)numerator / (double)denominator;
    }
    pxf_put_number(fields, 2, true, (uint64_t)numerator);
    pxf_put_number(fields + 2, 2, true, (uint64_t)denominator);
}

static pxf_status write_numbered(pxf_writer *writer, const char *type, pxf_blob data,
                                 pxf_error *error)
{
    uint8_t number[4];
    pxf_put_number(number, 4, true, ((apng_writer *)writer->state)->sequence++);
    return pxf_png_write_chunk(writer, type, (pxf_blob){number, sizeof number}, data, error);
}

/* Each frame replaces its rectangle and stays, for which both fields are 0. */
static pxf_status write_frame(pxf_writer *writer, pxf_rect place, int64_t delay, pxf_blob png,
                              pxf_error *error)
{
    uint8_t fields[PXF_FCTL_BYTES] = {0};
    const int32_t box[] = {place.width, place.height, place.x, place.y};
    for (size_t i = 0; i < PXF_COUNT(box); i++)
        pxf_put_number(fields + PXF_FCTL_BOX + 4 * i, 4, true, (uint64_t)box[i]);
    put_delay(writer, delay, fields + PXF_FCTL_DELAY);
    if (writer->frames > 0 || !writer->options.cover)
        PXF_TRY(write_numbered(writer, "fcTL",
                               (pxf_blob){fields + PXF_FCTL_BOX, sizeof fields - PXF_FCTL_BOX},
                               error));
    for (const uint8_t *chunk = png.data + SIGNATURE; chunk < png.data + png.size;) {
        pxf_blob data = {chunk + HEAD, pxf_get_be(chunk, 4)};
        if (memcmp(chunk + 4, "IDAT", 4) == 0)
            PXF_TRY(writer->frames
                        ? write_numbered(writer, "fdAT", data, error)
                        : pxf_output_write(writer->output, chunk, HEAD + data.size + CRC, error));
        chunk += HEAD + data.size + CRC;
    }
    return PXF_OK;
}

static pxf_status add_frame(pxf_writer *writer, const pxf_image *frame, int64_t delay,
                            pxf_error *error)
{
    pxf_rect place;
    PXF_TRY(pxf_canvas_update(writer, &((apng_writer *)writer->state)->last, frame, &place, error));
    if (writer->frames == 1 && writer->options.cover)
        place = (pxf_rect){0, 0, frame->width, frame->height};
    else if (place.width == 0)
        place = (pxf_rect){0, 0, 1, 1};
    pxf_image part = pxf_canvas_part(frame, place);
    pxf_budget budget = {.limit = pxf_budget_left(writer->options.budget)};
    pxf_writer_options options = {.progressive = writer->options.progressive,
                                  .budget = &budget,
                                  .pool = writer->options.pool};
    pxf_output *memory;
    pxf_writer *still = NULL;
    PXF_TRY(pxf_output_open_memory("a frame", &memory, error));
    pxf_status status = pxf_writer_open(memory, writer->format, &part, &options, &still, error);
    if (status == PXF_OK)
        status = pxf_writer_write(still, part.data, part.stride, part.height, error);
    pxf_writer_close(still);
    if (status == PXF_OK)
        status = pxf_output_commit(memory, error);
    if (status == PXF_OK) {
        size_t size = (size_t)pxf_output_size(memory);
        uint8_t *png = pxf_output_take_memory(memory);
        status = write_frame(writer, place, delay, (pxf_blob){png, size}, error);
        free(png);
    }
    pxf_output_close(memory);
    return status;
}

static pxf_status finish_apng(pxf_writer *writer, pxf_error *error)
{
    PXF_TRY(pxf_png_write_end(writer, error));
    PXF_TRY(
        pxf_output_seek(writer->output, ((apng_writer *)writer->state)->control_position, error));
    return write_control(writer, error);
}

const pxf_encoder pxf_png_frames_encoder = {sizeof(apng_writer), open_apng, .add_frame = add_frame,
                                            .finish = finish_apng};
