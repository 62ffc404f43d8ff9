#include "formats/codec.h"

#include "base/text.h"
#include "formats/blob.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

pxf_status pxf_reader_set_shape(pxf_reader *reader, int64_t width, int64_t height, pxf_type type,
                                pxf_layout layout, pxf_error *error)
{
    if (width < 1 || height < 1)
        return pxf_fail_format(error, "its size of %" PRId64 "x%" PRId64 " is invalid", width,
                               height);
    if (width > PXF_MAX_SIDE || height > PXF_MAX_SIDE)
        return pxf_fail(error, PXF_ERROR_LIMIT,
                        "its size of %" PRId64 "x%" PRId64 " is over the limit of %d pixels a side",
                        width, height, PXF_MAX_SIDE);
    if ((uint64_t)(width * height) > reader->options.max_pixels)
        return pxf_fail(error, PXF_ERROR_LIMIT,
                        "its size of %" PRId64 "x%" PRId64 " is over the limit of %" PRIu64
                        " pixels",
                        width, height, reader->options.max_pixels);
    reader->info.shape = (pxf_image){
        .width = (int32_t)width, .height = (int32_t)height, .type = type, .layout = layout};
    return PXF_OK;
}

pxf_status pxf_reader_set_pages(pxf_reader *reader, int64_t pages, pxf_error *error)
{
    reader->info.pages = (int32_t)PXF_MIN(pages, INT32_MAX);
    if (reader->options.page < 0 || reader->options.page >= pages)
        return pxf_fail_format(error, "no such page: it has %" PRId64 " page%s", pages,
                               pages == 1 ? "" : "s");
    return PXF_OK;
}

pxf_status pxf_reader_set_animation(pxf_reader *reader, pxf_animation animation, int64_t **delays,
                                    pxf_error *error)
{
    uint8_t *memory;
    if (animation.timing.ticks_per_second < 1)
        return pxf_fail_format(error, "its animation has no unit of time");
    PXF_TRY(pxf_reader_set_pages(reader, (int64_t)animation.first_page + animation.frames, error));
    PXF_TRY(pxf_reader_allocate(reader, (uint64_t)animation.frames * sizeof **delays,
                                "the list of frames", &memory, error));
    animation.delays = *delays = (void *)memory;
    reader->info.animation = animation;
    return PXF_OK;
}

pxf_status pxf_reader_allocate(pxf_reader *reader, uint64_t bytes, const char *what,
                               uint8_t **memory, pxf_error *error)
{
    PXF_TRY(pxf_budget_take(reader->options.budget, bytes, what, error));
    *memory = pxf_arena_alloc(&reader->arena, PXF_MAX((size_t)bytes, 1), 1);
    return *memory ? PXF_OK : pxf_fail_memory(error, what);
}

static pxf_status allocate_metadata(pxf_reader *reader, size_t size, uint8_t **memory,
                                    pxf_error *error)
{
    if (size > PXF_MAX_METADATA)
        return pxf_fail(error, PXF_ERROR_LIMIT, "its metadata is over the limit of %d MiB",
                        PXF_MAX_METADATA >> 20);
    return pxf_reader_allocate(reader, size, "metadata", memory, error);
}

pxf_status pxf_reader_keep(pxf_reader *reader, const void *bytes, size_t size, pxf_blob *kept,
                           pxf_error *error)
{
    uint8_t *copy;
    PXF_TRY(allocate_metadata(reader, size, &copy, error));
    *kept = (pxf_blob){size ? memcpy(copy, bytes, size) : NULL, size};
    return PXF_OK;
}

pxf_status pxf_reader_keep_part(pxf_reader *reader, int64_t position, size_t size, pxf_blob *kept,
                                pxf_error *error)
{
    uint8_t *copy;
    if ((int64_t)size > pxf_input_size(reader->input) - position)
        return pxf_fail_format(error, "the file is truncated");
    PXF_TRY(allocate_metadata(reader, size, &copy, error));
    *kept = (pxf_blob){copy, size};
    return pxf_input_read_at(reader->input, position, copy, size, error);
}

pxf_status pxf_reader_list_rest(pxf_reader *reader, pxf_error *error)
{
    pxf_blob rest;
    if (!pxf_reader_looks_on(reader))
        return PXF_OK;
    PXF_TRY(pxf_input_peek(reader->input, PXF_INPUT_PEEK_MAX, &rest.data, &rest.size, error));
    if (rest.size >= PXF_INPUT_PEEK_MAX || !pxf_blob_is_padding(rest))
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_UNKNOWN}, "data after the picture");
    return PXF_OK;
}

void pxf_reader_flaw(pxf_reader *reader, const char *format, ...)
{
    pxf_text flaw = {0};
    va_list arguments;
    va_start(arguments, format);
    pxf_text_vprintf(&flaw, format, arguments);
    va_end(arguments);
    uint64_t hash = pxf_hash(PXF_HASH_SEED, flaw.data, flaw.length);
    for (size_t i = 0; i < PXF_MOST_FLAWS && reader->flaws[i] != hash; i++)
        if (reader->flaws[i] == 0) {
            reader->flaws[i] = hash;
            pxf_log_write(reader->options.log, PXF_LOG_NOTICE, "%s: damage outside the pixels: %s",
                          reader->name, pxf_text_string(&flaw));
            break;
        }
    pxf_text_free(&flaw);
}

pxf_status pxf_reader_expect(const pxf_reader *reader, uint64_t row_bytes, uint64_t rows,
                             pxf_error *error)
{
    int64_t size = pxf_input_size(reader->input);
    if (size >= 0 && (uint64_t)(size - pxf_input_position(reader->input)) / row_bytes < rows)
        return pxf_fail_format(error, "the file is truncated");
    return PXF_OK;
}

size_t pxf_reader_row_bytes(const pxf_reader *reader)
{
    size_t bytes = pxf_image_row_bytes(&reader->info.shape);
    return reader->cmyk ? bytes + bytes / (size_t)pxf_image_samples(&reader->info.shape) : bytes;
}

pxf_status pxf_band_read(pxf_reader *reader, pxf_band *band, uint8_t *rows, ptrdiff_t stride,
                         int32_t count, pxf_error *error)
{
    size_t size = pxf_reader_row_bytes(reader);
    for (int32_t y = 0, some; y < count; y += some) {
        int32_t inside = (reader->row + y) % band->height, first = reader->row + y - inside;
        int32_t height = PXF_MIN(band->height, reader->info.shape.height - first);
        some = PXF_MIN(height - inside, count - y);
        if (some == height && (height == 1 || stride == (ptrdiff_t)size)) {
            PXF_TRY(band->fill(reader, rows + y * stride, first, height, error));
            continue;
        }
        if (!band->rows)
            PXF_TRY(pxf_reader_allocate(reader, (uint64_t)size * (uint64_t)height,
                                        "what this file decodes in one piece", &band->rows, error));
        if (inside == 0)
            PXF_TRY(band->fill(reader, band->rows, first, height, error));
        for (int32_t i = 0; i < some; i++)
            memcpy(rows + (y + i) * stride, band->rows + size * (size_t)(inside + i), size);
    }
    return PXF_OK;
}

pxf_status pxf_strip_reserve(pxf_strip *strip, size_t capacity, pxf_error *error)
{
    if (capacity <= strip->capacity)
        return PXF_OK;
    uint8_t *bytes = realloc(strip->bytes, capacity);
    if (!bytes)
        return pxf_fail_memory(error, "encoded rows");
    strip->bytes = bytes;
    strip->capacity = capacity;
    return PXF_OK;
}

pxf_status pxf_emit_bottom_up(pxf_writer *writer, const pxf_strip *strip, pxf_error *error)
{
    int64_t row_bytes = (int64_t)strip->size / strip->count;
    /* The first strip finds the output at the header's end, and makes the file its full size. */
    int64_t end = strip->first == 0
                      ? pxf_output_position(writer->output) + writer->shape.height * row_bytes
                      : pxf_output_size(writer->output) - strip->first * row_bytes;
    PXF_TRY(pxf_output_seek(writer->output, end - (int64_t)strip->size, error));
    return pxf_output_write(writer->output, strip->bytes, strip->size, error);
}

pxf_status pxf_pack_rows(const pxf_writer *writer, pxf_strip *strip, size_t packed_bytes,
                         pxf_row_packer *convert, pxf_error *error)
{
    bool bottom_up = writer->encoder->emit == pxf_emit_bottom_up;
    strip->size = packed_bytes * (size_t)strip->count;
    PXF_TRY(pxf_strip_reserve(strip, strip->size, error));
    for (int32_t y = 0; y < strip->count; y++)
        convert(writer, strip->rows + y * strip->stride,
                strip->bytes + packed_bytes * (size_t)(bottom_up ? strip->count - 1 - y : y));
    return PXF_OK;
}
