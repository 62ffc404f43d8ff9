/* What reading has in common for all formats: limits, metadata, colour and messages. */
#include "base/samples.h"
#include "formats/codec.h"
#include "formats/colour.h"
#include "formats/exif.h"
#include "formats/foreign.h"
#include "formats/xmp.h"

#include <assert.h>
#include <stdlib.h>

static pxf_status name_failure(const pxf_reader *reader, pxf_status status, pxf_error *error)
{
    if (status == PXF_OK && reader->arena.failed)
        status = pxf_fail_memory(error, "metadata");
    if (status != PXF_OK)
        pxf_error_prefix(error, "%s", reader->name);
    return status;
}

static pxf_status open_decoder(pxf_reader *reader, const pxf_decoder *decoder, pxf_error *error)
{
    reader->state = pxf_arena_alloc(&reader->arena, 1, decoder->state_size);
    if (!reader->state)
        return pxf_fail_memory(error, "a decoder");
    reader->decoder = decoder;
    return decoder->open(reader, error);
}

static pxf_status start_decoder(pxf_reader *reader, const pxf_format *format, pxf_error *error)
{
    const pxf_decoder *decoder;
    PXF_TRY(pxf_decoder_find(format, &decoder, error));
    return open_decoder(reader, decoder, error);
}

pxf_status pxf_reader_delegate_to_module(pxf_reader *reader, const char *format, pxf_error *error)
{
    pxf_codec codec;
    PXF_TRY(pxf_codec_load(pxf_format_named(format), &codec, error));
    return open_decoder(reader, codec.decoder, error);
}

pxf_status pxf_reader_delegate(pxf_reader *reader, const char *format, pxf_error *error)
{
    if (reader->decoder->close)
        reader->decoder->close(reader);
    reader->decoder = NULL;
    return start_decoder(reader, pxf_format_named(format), error);
}

static pxf_status refuse_unknown(const pxf_reader *reader, pxf_error *error)
{
    const uint8_t *head;
    size_t length;
    PXF_TRY(pxf_input_peek(reader->input, PXF_FOREIGN_HEAD_BYTES, &head, &length, error));
    if (length == 0)
        return pxf_fail_format(error, "the file is empty");
    const char *foreign = pxf_foreign_by_signature(head, length);
    if (!foreign && !(foreign = pxf_foreign_by_extension(reader->name)))
        return pxf_fail_format(error, "not an image of a known format");
    return pxf_foreign_refuse(foreign, error);
}

static bool is_listed(const pxf_inventory *inventory, pxf_part_kind kind)
{
    for (int32_t i = 0; i < inventory->count; i++)
        if (inventory->parts[i].kind == kind)
            return true;
    return false;
}

/* Lists what the decoder has put into the info so far, unless it has listed that itself. */
static void list_members(pxf_reader *reader)
{
    const pxf_metadata *metadata = &reader->info.metadata;
    const struct {
        pxf_part_kind kind;
        bool held;
        const char *name;
    } members[] = {
        {PXF_PART_PAGES, reader->info.pages > 1 && !reader->pages_listed,
         "the other pages or frames"},
        {PXF_PART_ICC, metadata->icc.size > 0, "the colour profile"},
        {PXF_PART_CICP, pxf_cicp_known(metadata->cicp), "the colour tags"},
        {PXF_PART_EXIF, metadata->exif.size > 0, "EXIF"},
        {PXF_PART_XMP, metadata->xmp.size > 0, "XMP"},
        {PXF_PART_RESOLUTION, metadata->dpi_x > 0 && metadata->dpi_y > 0, "the resolution"},
    };
    for (size_t i = 0; i < PXF_COUNT(members); i++)
        if (members[i].held && !is_listed(&metadata->inventory, members[i].kind))
            PXF_READER_LIST(reader, (pxf_part){.kind = members[i].kind}, "%s", members[i].name);
}

static pxf_status read_header(pxf_reader *reader, pxf_error *error)
{
    if (!reader->info.format)
        return refuse_unknown(reader, error);
    reader->info.linear = reader->info.format->linear;
    PXF_TRY(start_decoder(reader, reader->info.format, error));
    PXF_TRY(pxf_reader_set_pages(reader, reader->info.pages, error));
    pxf_exif_read(&reader->info.metadata);
    if (pxf_exif_has_thumbnail(reader->info.metadata.exif))
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_PREVIEW}, "EXIF's thumbnail");
    pxf_xmp_read(&reader->info.metadata, &reader->arena);
    PXF_TRY(pxf_colour_open(reader, error));
    reader->info.converted = reader->cmyk || reader->colour;
    if (reader->cmyk)
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_BAND}, "the CMYK inks (made RGB)");
    list_members(reader);
    return PXF_OK;
}

pxf_status pxf_reader_open(pxf_input *input, const pxf_reader_options *options, pxf_reader **opened,
                           pxf_error *error)
{
    const pxf_format *format;
    *opened = NULL;
    PXF_TRY(pxf_format_detect(input, &format, error));
    pxf_reader *reader = malloc(sizeof *reader);
    if (!reader)
        return pxf_fail_memory(error, pxf_input_name(input));
    *reader = (pxf_reader){.info = {.format = format, .pages = 1, .shrink = 1},
                           .options = options ? *options : (pxf_reader_options){0},
                           .name = pxf_input_name(input),
                           .input = input};
    if (reader->options.walk.position)
        reader->options.page = reader->options.walk.next;
    if (!reader->options.max_pixels)
        reader->options.max_pixels = PXF_DEFAULT_MAX_PIXELS;
    if (!reader->options.budget) {
        reader->own_budget.limit = pxf_budget_default();
        reader->options.budget = &reader->own_budget;
    }
    pxf_status status = name_failure(reader, read_header(reader, error), error);
    if (status == PXF_OK)
        *opened = reader;
    else
        pxf_reader_close(reader);
    return status;
}

const pxf_file_info *pxf_reader_info(const pxf_reader *reader)
{
    return &reader->info;
}

pxf_status pxf_reader_survey(pxf_reader *reader, pxf_error *error)
{
    reader->surveyed = true;
    pxf_status status = reader->decoder->survey ? reader->decoder->survey(reader, error) : PXF_OK;
    list_members(reader);
    return name_failure(reader, status, error);
}

void pxf_reader_shrink(pxf_reader *reader, int32_t least_width, int32_t least_height)
{
    /* Conversions are not linear, so the mean of stored colours would give another colour. */
    if (reader->row == 0 && reader->decoder->shrink && !reader->info.converted)
        reader->decoder->shrink(reader, least_width, least_height);
}

bool pxf_reader_reads_parts(const pxf_reader *reader)
{
    return reader->row == 0 && reader->decoder->reads_parts;
}

void pxf_reader_restrict(pxf_reader *reader, pxf_rect needed)
{
    assert(pxf_rect_contains(pxf_image_rect(&reader->info.shape), needed));
    if (pxf_reader_reads_parts(reader))
        reader->needed = pxf_rect_empty(needed) ? (pxf_rect){0, 0, 1, 1} : needed;
}

void pxf_reader_go_to_frame(pxf_reader *reader, int32_t frame)
{
    assert(frame >= 0 && frame < reader->info.animation.frames);
    reader->options.page = reader->info.animation.first_page + frame;
    reader->row = 0;
    reader->playing = true;
}

static pxf_status read_rows(pxf_reader *reader, uint8_t *rows, ptrdiff_t stride, int32_t count,
                            pxf_error *error)
{
    PXF_TRY(reader->decoder->read(reader, rows, stride, count, error));
    reader->row += count;
    if (reader->row == reader->info.shape.height)
        list_members(reader);
    return PXF_OK;
}

static pxf_status read_inks(pxf_reader *reader, uint8_t *rows, ptrdiff_t stride, int32_t count,
                            pxf_error *error)
{
    size_t ink_bytes = pxf_reader_row_bytes(reader);
    int32_t band = (int32_t)PXF_MAX((1 << 20) / ink_bytes, 1);
    if (!reader->inks && !(reader->inks = malloc(ink_bytes * (size_t)band)))
        return pxf_fail_memory(error, "CMYK rows");
    for (int32_t y = 0; y < count; y += band) {
        int32_t some = PXF_MIN(band, count - y);
        PXF_TRY(read_rows(reader, reader->inks, (ptrdiff_t)ink_bytes, some, error));
        pxf_colour_convert(reader, reader->inks, (ptrdiff_t)ink_bytes, rows + y * stride, stride,
                           some);
    }
    return PXF_OK;
}

/* The transform takes the picture alone, so its samples are copied out and back. */
static pxf_status convert_among_bands(pxf_reader *reader, uint8_t *rows, ptrdiff_t stride,
                                      int32_t count, pxf_error *error)
{
    const pxf_image *shape = &reader->info.shape;
    pxf_image picture = pxf_coding_shape(&reader->info.coding, PXF_ROWS_PICTURE, shape);
    pxf_pixel_format format = {pxf_image_samples(&picture), pxf_type_bytes(shape->type)};
    if (!reader->inks && !(reader->inks = malloc(pxf_image_row_bytes(&picture))))
        return pxf_fail_memory(error, "a row");
    pxf_strided apart = {.data = reader->inks};
    pxf_strided among = {NULL, stride, (ptrdiff_t)shape->bands * format.sample_bytes,
                         format.sample_bytes};
    for (int32_t y = 0; y < count; y++) {
        among.data = rows + y * stride;
        pxf_samples_copy(among, apart, format, shape->width, 1);
        pxf_colour_convert(reader, apart.data, 0, apart.data, 0, 1);
        pxf_samples_copy(apart, among, format, shape->width, 1);
    }
    return PXF_OK;
}

pxf_status pxf_reader_read(pxf_reader *reader, void *rows, ptrdiff_t stride, int32_t count,
                           pxf_error *error)
{
    if (count < 0 || count > reader->info.shape.height - reader->row)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s: a read past the last row", reader->name);
    if (count == 0)
        return PXF_OK;
    if (reader->cmyk)
        return name_failure(reader, read_inks(reader, rows, stride, count, error), error);
    PXF_TRY(name_failure(reader, read_rows(reader, rows, stride, count, error), error));
    if (reader->colour && reader->info.coding.form == PXF_ROWS_BANDS)
        return name_failure(reader, convert_among_bands(reader, rows, stride, count, error), error);
    if (reader->colour)
        pxf_colour_convert(reader, rows, stride, rows, stride, count);
    return PXF_OK;
}

pxf_status pxf_reader_catch_up(pxf_reader *reader, const pxf_reader *other, int32_t first,
                               pxf_error *error)
{
    const pxf_inventory *found = &other->info.metadata.inventory;
    for (int32_t i = first; i < found->count; i++)
        PXF_READER_LIST(reader, found->parts[i], "%s", found->parts[i].name);
    return name_failure(reader, PXF_OK, error);
}

void pxf_reader_close(pxf_reader *reader)
{
    if (!reader)
        return;
    if (reader->decoder && reader->decoder->close)
        reader->decoder->close(reader);
    pxf_colour_close(reader);
    pxf_input_close(reader->own_input);
    pxf_arena_free(&reader->arena);
    free(reader->inks);
    free(reader);
}
