#include "formats/modules/whole.h"

#include "formats/bytes.h"

#include <stdlib.h>

pxf_status pxf_whole_file(pxf_reader *reader, uint8_t **bytes, size_t *size, pxf_error *error)
{
    PXF_TRY(pxf_input_make_seekable(reader->input, error));
    uint64_t left = (uint64_t)(pxf_input_size(reader->input) - pxf_input_position(reader->input));
    PXF_TRY(pxf_budget_take(reader->options.budget, left, "the file is read whole, which", error));
    *size = (size_t)left;
    if (!(*bytes = malloc(PXF_MAX(*size, 1))))
        return pxf_fail_memory(error, "the file");
    return pxf_input_read(reader->input, *bytes, *size, error);
}

pxf_watch pxf_whole_watch(const pxf_reader *reader)
{
    return reader->playing ? (pxf_watch){0} : pxf_input_watcher(reader->input);
}

pxf_status pxf_whole_keep_exif(pxf_reader *reader, pxf_blob payload, pxf_error *error)
{
    uint64_t start = payload.size < 4 ? UINT64_MAX : 4 + (uint64_t)pxf_get_be(payload.data, 4);
    /* Some writers leave the distance out, and what is then no EXIF is found out later. */
    if (start >= payload.size)
        start = 0;
    return pxf_reader_keep(reader, payload.data + start, payload.size - (size_t)start,
                           &reader->info.metadata.exif, error);
}

void pxf_decoded_interleaved(pxf_decoded *picture, pxf_decoded_plane first, int32_t count)
{
    size_t sample_bytes = first.step / (size_t)count;
    for (picture->count = 0; picture->count < count; first.data += sample_bytes)
        picture->planes[picture->count++] = first;
}

/* Whether its rows are the reader's as they lie. */
static bool is_packed(const pxf_decoded *picture, size_t sample_bytes)
{
    const pxf_decoded_plane *first = picture->planes;
    for (int32_t i = 0; i < picture->count; i++) {
        const pxf_decoded_plane *plane = first + i;
        if (plane->data != first->data + (size_t)i * sample_bytes ||
            plane->step != (size_t)picture->count * sample_bytes ||
            (size_t)plane->bits != 8 * sample_bytes || plane->limited || plane->inverted)
            return false;
    }
    return true;
}

static void copy_channel(const pxf_image *shape, const pxf_decoded *picture, int32_t channel,
                         int32_t y, uint8_t *row)
{
    const pxf_decoded_plane plane = picture->planes[channel], *full = picture->planes;
    const uint8_t *from =
        plane.data + (size_t)((int64_t)y * plane.height / full->height) * plane.stride;
    const size_t channels = (size_t)picture->count, width = (size_t)shape->width;
    const pxf_type type = shape->type, stored = plane.bits > 8 ? PXF_U16 : PXF_U8;
    const uint32_t top = type == PXF_U8 ? UINT8_MAX : UINT16_MAX;
    const uint32_t black = plane.limited ? 16U << (plane.bits - 8) : 0;
    const uint32_t white = plane.limited ? 235U << (plane.bits - 8) : (1U << plane.bits) - 1;
    const bool stretched = plane.width != full->width;
    if (white == UINT8_MAX && type == PXF_U8 && !stretched && !plane.inverted) {
        from += (size_t)picture->left * plane.step;
        for (size_t x = 0; x < width; x++)
            row[x * channels + (size_t)channel] = from[x * plane.step];
        return;
    }
    const double scale = (double)top / (white - black);
    for (size_t x = 0; x < width; x++) {
        size_t column = x + (size_t)picture->left;
        if (stretched)
            column = (size_t)((uint64_t)column * (uint64_t)plane.width / (uint64_t)full->width);
        uint32_t value = pxf_get_sample(from + column * plane.step, 0, stored);
        value = (uint32_t)((PXF_MIN(PXF_MAX(value, black), white) - black) * scale + 0.5);
        pxf_put_sample(row, x * channels + (size_t)channel, type,
                       plane.inverted ? top - value : value);
    }
}

static bool covers(const pxf_decoded *picture, const pxf_image *shape, bool packed)
{
    for (int32_t i = 0; i < picture->count; i++) {
        const pxf_decoded_plane *plane = &picture->planes[i];
        if (!plane->data || plane->width < 1 || plane->height < 1 || plane->bits < 1 ||
            (plane->bits > 16 && !packed))
            return false;
    }
    return picture->planes[0].width - picture->left >= shape->width &&
           picture->planes[0].height - picture->top >= shape->height;
}

pxf_status pxf_decoded_read(const pxf_reader *reader, const pxf_decoded *picture, uint8_t *rows,
                            ptrdiff_t stride, int32_t count, pxf_error *error)
{
    const pxf_image *shape = &reader->info.shape;
    const pxf_decoded_plane *first = picture->planes;
    size_t row_bytes = pxf_reader_row_bytes(reader);
    bool packed = is_packed(picture, row_bytes / (size_t)shape->width / (size_t)picture->count);
    if (!covers(picture, shape, packed))
        return pxf_fail_format(error, "its pixels are not those that its header describes");
    for (int32_t i = 0; i < count; i++) {
        uint8_t *row = rows + i * stride;
        int32_t y = picture->top + reader->row + i;
        if (packed)
            memcpy(row,
                   first->data + (size_t)y * first->stride + (size_t)picture->left * first->step,
                   row_bytes);
        for (int32_t channel = 0; !packed && channel < picture->count; channel++)
            copy_channel(shape, picture, channel, y, row);
        if (picture->premultiplied)
            pxf_row_unpremultiply(row, shape);
    }
    return PXF_OK;
}

void pxf_whole_gather(const pxf_writer *writer, const pxf_strip *strip, uint8_t *picture)
{
    for (int32_t y = 0; y < strip->count; y++)
        memcpy(picture + (size_t)(strip->first + y) * writer->row_bytes,
               strip->rows + y * strip->stride, writer->row_bytes);
}

void pxf_whole_mark_metadata(const pxf_writer *writer)
{
    if (writer->metadata.exif.size > 0) {
        pxf_writer_kept(writer, PXF_PART_EXIF);
        pxf_writer_kept(writer, PXF_PART_RESOLUTION);
    }
    if (writer->metadata.xmp.size > 0)
        pxf_writer_kept(writer, PXF_PART_XMP);
}

void pxf_whole_refine_ticks(pxf_writer *writer)
{
    enum { FINE = 1000, FINEST = 1 << 30 };
    int64_t *rate = &writer->timing.ticks_per_second;
    *rate = *rate < FINE ? *rate * ((FINE + *rate - 1) / *rate) : PXF_MIN(*rate, FINEST);
}
