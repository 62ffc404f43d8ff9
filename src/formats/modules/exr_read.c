/* The data window of a part of an OpenEXR file, in scan lines or tiles, at full resolution. */
#include "formats/bytes.h"
#include "formats/modules/exr.h"

#include <math.h>

static float get_sample(const uint8_t *samples, size_t index, exr_pixel_type_t type)
{
    if (type == EXR_PIXEL_HALF)
        return pxf_half_to_float((uint16_t)pxf_get_le(samples + 2 * index, 2));
    uint32_t word = pxf_get_le(samples + 4 * index, 4);
    return type == EXR_PIXEL_UINT ? (float)word : pxf_get_float((const uint8_t *)&word, 0);
}

typedef struct band_rows {
    const pxf_exr_file *file;
    uint8_t *rows;
    int32_t first;
} band_rows;

static void unpack_line(void *user, const pxf_exr_line *line)
{
    const band_rows *band = user;
    const size_t step = (size_t)band->file->channels;
    size_t pixel = (size_t)(line->y - band->first) * (size_t)band->file->width + (size_t)line->x;
    const pxf_exr_line from = *line;
    for (size_t c = 0; c < step; c++) {
        uint8_t *row = band->rows + sizeof(float) * (pixel * step + c);
        if (band->file->sources[c] == from.channel)
            for (size_t x = 0; x < (size_t)from.count; x++)
                pxf_put_float(row, x * step, get_sample(from.samples, x, from.type));
    }
}

/* A subsampled channel has its samples on the pixels whose coordinates its steps divide. */
static float interpolate(const pxf_exr_file *file, int32_t channel, int32_t x, int32_t y)
{
    const exr_attr_chlist_entry_t *entry = &file->list->entries[channel];
    const pxf_exr_plane *plane = &file->planes[channel];
    float across = (float)(x % entry->x_sampling) / (float)entry->x_sampling;
    float down = (float)(y % entry->y_sampling) / (float)entry->y_sampling, sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        float weight = (corner & 1 ? across : 1 - across) * (corner & 2 ? down : 1 - down);
        size_t column = (size_t)PXF_MIN(x / entry->x_sampling + (corner & 1), plane->width - 1);
        size_t row = (size_t)PXF_MIN(y / entry->y_sampling + corner / 2, plane->height - 1);
        if (weight > 0)
            sum += weight * get_sample(plane->samples, row * (size_t)plane->width + column,
                                       entry->pixel_type);
    }
    return sum;
}

/* The shares of red, green and blue in luminance. */
static void find_luminances(const pxf_chromaticities *given, double shares[3])
{
    const pxf_chromaticities xy =
        pxf_chromaticities_known(given) ? *given : pxf_primaries_of_code(PXF_H273_BT709);
    const pxf_homography mix = {
        {{xy.red[0], xy.green[0], xy.blue[0]}, {xy.red[1], xy.green[1], xy.blue[1]}, {1, 1, 1}}};
    pxf_homography back = PXF_HOMOGRAPHY_IDENTITY;
    pxf_homography_invert(&mix, &back);
    for (int i = 0; i < 3; i++)
        shares[i] = mix.at[1][i] / xy.white[1] *
                    (back.at[i][0] * xy.white[0] + back.at[i][1] * xy.white[1] + back.at[i][2]);
}

static pxf_status fill_from_planes(pxf_reader *reader, uint8_t *rows, int32_t first, int32_t count,
                                   pxf_error *error)
{
    pxf_exr_file *file = reader->state;
    if (first == 0) {
        bool *wanted = pxf_arena_alloc(&reader->arena, (size_t)file->list->num_channels, 1);
        if (!wanted)
            return pxf_fail_memory(error, "a decoder");
        for (int32_t c = 0; c < file->channels; c++)
            wanted[file->sources[c]] = true;
        PXF_TRY(pxf_exr_load_planes(reader, wanted, error));
    }
    const double *shares = file->luminances;
    for (int32_t y = first; y < first + count; y++)
        for (int32_t x = 0; x < file->width; x++) {
            float v[PXF_MAX_CHANNELS] = {0};
            for (int32_t c = 0; c < file->channels; c++)
                v[c] = interpolate(file, file->sources[c], x, y);
            if (file->luminance_chroma) {
                v[0] = (v[0] + 1) * v[1];
                v[2] = (v[2] + 1) * v[1];
                v[1] = (float)((v[1] - v[0] * shares[0] - v[2] * shares[2]) / shares[1]);
            }
            memcpy(rows, v, sizeof *v * (size_t)file->channels);
            rows += sizeof *v * (size_t)file->channels;
        }
    return PXF_OK;
}

/* Fire and haze add light without hiding anything. Straight alpha takes such a pixel for an unused
 * one, so a writer has to be told which they are. */
static pxf_status note_glow(pxf_reader *reader, const uint8_t *row, int32_t y, pxf_error *error)
{
    pxf_exr_file *file = reader->state;
    size_t step = (size_t)file->channels, row_bytes = ((size_t)file->width + 7) / 8;
    uint8_t *bits = atomic_load(&file->glow);
    for (size_t x = 0; x < (size_t)file->width; x++) {
        bool glows = false;
        if (pxf_get_float(row, x * step + step - 1) > 0)
            continue;
        for (size_t c = 0; c + 1 < step; c++)
            glows |= pxf_get_float(row, x * step + c) != 0;
        if (glows && !bits) {
            PXF_TRY(pxf_reader_allocate(reader, (uint64_t)row_bytes * (uint64_t)file->height,
                                        "the map of light at alpha 0", &bits, error));
            atomic_store(&file->glow, bits);
            PXF_READER_LIST(
                reader,
                (pxf_part){.kind = PXF_PART_PRECISION, .home = PXF_EXR, .code = PXF_EXR_GLOW},
                "the light where alpha is 0");
        }
        if (glows)
            bits[(size_t)y * row_bytes + x / 8] |= (uint8_t)(1 << x % 8);
    }
    return PXF_OK;
}

static bool needs_planes(const pxf_exr_file *file)
{
    bool subsampled = false;
    for (int32_t c = 0; c < file->channels; c++) {
        const exr_attr_chlist_entry_t *channel = &file->list->entries[file->sources[c]];
        subsampled |= channel->x_sampling != 1 || channel->y_sampling != 1;
    }
    return subsampled || file->luminance_chroma;
}

static pxf_status fill_band(pxf_reader *reader, uint8_t *rows, int32_t first, int32_t count,
                            pxf_error *error)
{
    pxf_exr_file *file = reader->state;
    PXF_TRY(needs_planes(file) ? fill_from_planes(reader, rows, first, count, error)
                               : pxf_exr_decode(file, first, reader->options.budget, unpack_line,
                                                &(band_rows){file, rows, first}, error));
    for (int32_t y = 0; file->channels % 2 == 0 && y < count; y++) {
        uint8_t *row = rows + (size_t)y * pxf_reader_row_bytes(reader);
        PXF_TRY(note_glow(reader, row, first + y, error));
        pxf_row_unpremultiply(row, &reader->info.shape);
    }
    return PXF_OK;
}

static pxf_status describe_chunks(pxf_reader *reader, bool tiled, pxf_error *error)
{
    pxf_exr_file *file = reader->state;
    int32_t levels[2] = {1, 1};
    file->band.fill = fill_band;
    PXF_TRY(pxf_exr_check(
        file,
        tiled ? exr_get_tile_sizes(file->context, file->part, 0, 0, &file->tile_width,
                                   &file->band.height)
              : exr_get_scanlines_per_chunk(file->context, file->part, &file->band.height),
        error));
    if (file->band.height < 1 || file->tile_width < 0)
        return pxf_fail_format(error, "damaged OpenEXR: its chunks have no size");
    if (tiled)
        PXF_TRY(pxf_exr_check(
            file, exr_get_tile_levels(file->context, file->part, &levels[0], &levels[1]), error));
    if (levels[0] > 1 || levels[1] > 1)
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_PREVIEW}, "the smaller mip levels");
    /* The file's table has eight bytes for each chunk. */
    return pxf_reader_expect(reader, 8, (uint64_t)(file->height / file->band.height), error);
}

static pxf_status describe_part(pxf_reader *reader, pxf_exr_file *file, pxf_error *error)
{
    exr_context_t context = file->context;
    exr_storage_t storage;
    PXF_TRY(pxf_exr_check(file, exr_get_storage(context, file->part, &storage), error));
    if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED)
        return pxf_fail_format(error, "unsupported OpenEXR: deep data");
    PXF_TRY(pxf_exr_check(file, exr_get_channels(context, file->part, &file->list), error));
    PXF_TRY(pxf_exr_check(file, exr_get_data_window(context, file->part, &file->window), error));
    PXF_TRY(
        pxf_exr_check(file, exr_get_display_window(context, file->part, &file->display), error));
    PXF_TRY(
        pxf_exr_check(file, exr_get_pixel_aspect_ratio(context, file->part, &file->aspect), error));
    if (file->list->num_channels < 1 || file->list->num_channels > PXF_MAX_PARTS)
        return pxf_fail(error, PXF_ERROR_LIMIT, "its %d channels are not from 1 to %d",
                        file->list->num_channels, PXF_MAX_PARTS);
    file->planes =
        pxf_arena_alloc(&reader->arena, (size_t)file->list->num_channels, sizeof *file->planes);
    if (!file->planes)
        return pxf_fail_memory(error, "a decoder");
    pxf_exr_choose_channels(reader);
    PXF_TRY(pxf_reader_set_shape(reader, (int64_t)file->window.max.x - file->window.min.x + 1,
                                 (int64_t)file->window.max.y - file->window.min.y + 1, PXF_F32,
                                 pxf_layout_of_channels(file->channels), error));
    file->width = reader->info.shape.width;
    file->height = reader->info.shape.height;
    PXF_TRY(describe_chunks(reader, storage == EXR_STORAGE_TILED, error));
    PXF_TRY(pxf_exr_list_attributes(reader, error));
    find_luminances(&reader->info.metadata.chromaticities, file->luminances);
    return PXF_OK;
}

static pxf_status open_exr(pxf_reader *reader, pxf_error *error)
{
    pxf_exr_file *file = reader->state;
    int parts = 0;
    PXF_TRY(pxf_exr_open(file, reader->input, error));
    PXF_TRY(pxf_exr_check(file, exr_get_count(file->context, &parts), error));
    PXF_TRY(pxf_reader_set_pages(reader, parts, error));
    file->part = reader->options.page;
    return describe_part(reader, file, error);
}

static pxf_status read_exr(pxf_reader *reader, uint8_t *rows, ptrdiff_t stride, int32_t count,
                           pxf_error *error)
{
    return pxf_band_read(reader, &((pxf_exr_file *)reader->state)->band, rows, stride, count,
                         error);
}

static void close_exr(pxf_reader *reader)
{
    pxf_exr_close(reader->state);
}

const pxf_decoder pxf_exr_decoder = {sizeof(pxf_exr_file), open_exr, read_exr, .close = close_exr};
