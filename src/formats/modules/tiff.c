/* Reading TIFF, by libtiff. */
#include "formats/modules/tiff.h"

#include "formats/bytes.h"
#include "formats/exif.h"

#include <stdio.h>

typedef struct tiff_reader {
    TIFF *tiff;
    pxf_reader *reader;
    uint64_t position;
    char problem[1024]; /* the first that libtiff reported */
    bool truncated, decoding;
    pxf_tiff_samples samples;
    bool premultiplied, separate;
    bool converts; /* libtiff makes 8-bit RGBA of a colour space that we do not know */
    TIFFRGBAImage converter;
    uint32_t block_width;
    uint8_t *block; /* a tile, a strip or a row, as it is stored */
    pxf_band band;
} tiff_reader;

static tmsize_t on_read(thandle_t handle, void *bytes, tmsize_t size)
{
    tiff_reader *state = handle;
    pxf_error error;
    pxf_status status = pxf_input_read_at(state->reader->input, (int64_t)state->position, bytes,
                                          (size_t)size, &error);
    state->truncated |= status == PXF_ERROR_FORMAT;
    if (status == PXF_ERROR_IO)
        snprintf(state->problem, sizeof state->problem, "%.200s", error.message);
    state->position += (uint64_t)size;
    return status == PXF_OK ? size : 0;
}

static tmsize_t on_write(thandle_t handle, void *bytes, tmsize_t size)
{
    (void)handle, (void)bytes, (void)size;
    return -1;
}

static toff_t on_size(thandle_t handle)
{
    return (toff_t)pxf_input_size(((tiff_reader *)handle)->reader->input);
}

static toff_t on_seek(thandle_t handle, toff_t offset, int whence)
{
    tiff_reader *state = handle;
    return state->position = offset + (whence == SEEK_CUR   ? state->position
                                       : whence == SEEK_END ? on_size(handle)
                                                            : 0);
}

static int on_close(thandle_t handle)
{
    (void)handle;
    return 0;
}

static int on_error(TIFF *tiff, void *user, const char *module, const char *format, va_list list)
{
    (void)tiff, (void)module;
    tiff_reader *state = user;
    if (!state->problem[0])
        vsnprintf(state->problem, sizeof state->problem, format, list);
    return 1;
}

/* These codecs only warn where they make pixels up. */
static int on_warning(TIFF *tiff, void *user, const char *module, const char *format, va_list list)
{
    static const char *const codecs[] = {"Fax", "JPEGLib", "LibJpeg", "PackBits"};
    for (size_t i = 0; i < PXF_COUNT(codecs) && module && ((tiff_reader *)user)->decoding; i++)
        if (strncmp(module, codecs[i], strlen(codecs[i])) == 0)
            on_error(tiff, user, module, format, list);
    return 1;
}

static pxf_status check(const tiff_reader *state, bool succeeded, pxf_error *error)
{
    if (state->truncated)
        return pxf_fail_format(error, "the file is truncated");
    if (!succeeded || (state->decoding && state->problem[0]))
        return pxf_fail_format(error, "damaged or unsupported TIFF: %s",
                               state->problem[0] ? state->problem : "its pixels are incomplete");
    return PXF_OK;
}

static pxf_status open_page(pxf_reader *reader, tiff_reader *state, pxf_error *error)
{
    PXF_TRY(pxf_input_make_seekable(reader->input, error));
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return pxf_fail_memory(error, "the TIFF decoder");
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, state);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, state);
    TIFFOpenOptionsSetMaxSingleMemAlloc(
        options, (tmsize_t)PXF_MAX(pxf_budget_left(reader->options.budget), 1));
    state->reader = reader;
    state->tiff = TIFFClientOpenExt("file", "rm", state, on_read, on_write, on_seek, on_close,
                                    on_size, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    PXF_TRY(check(state, state->tiff != NULL, error));
    PXF_TRY(pxf_reader_set_pages(reader, PXF_MAX(TIFFNumberOfDirectories(state->tiff), 1), error));
    state->problem[0] = '\0';
    int32_t page = reader->options.page;
    return check(state, page == 0 || TIFFSetDirectory(state->tiff, (tdir_t)page), error);
}

static uint16_t short_field(TIFF *tiff, uint32_t tag)
{
    uint16_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static uint32_t long_field(TIFF *tiff, uint32_t tag)
{
    uint32_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

/* How many samples give the colour; 0 if we leave that to libtiff. */
static int32_t find_colours(tiff_reader *state)
{
    TIFF *tiff = state->tiff;
    pxf_tiff_samples *samples = &state->samples;
    if (!TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &samples->photometric))
        samples->photometric = samples->step < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB;
    switch (samples->photometric) {
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_PALETTE:
        return 1;
    case PHOTOMETRIC_RGB:
        return 3;
    case PHOTOMETRIC_CIELAB:
        return samples->step >= 3 && samples->format == SAMPLEFORMAT_UINT &&
                       (samples->bits == 8 || samples->bits == 16)
                   ? 3
                   : 0;
    case PHOTOMETRIC_SEPARATED:
        return short_field(tiff, TIFFTAG_INKSET) == INKSET_CMYK ? 4 : 0;
    case PHOTOMETRIC_YCBCR:
        return short_field(tiff, TIFFTAG_COMPRESSION) == COMPRESSION_JPEG && !state->separate &&
                       TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB)
                   ? 3
                   : 0;
    default:
        return 0;
    }
}

static bool find_palette(TIFF *tiff, pxf_tiff_samples *samples)
{
    const uint16_t **palette = samples->palette;
    if (samples->bits > 16 || samples->format != SAMPLEFORMAT_UINT ||
        !TIFFGetField(tiff, TIFFTAG_COLORMAP, &palette[0], &palette[1], &palette[2]))
        return false;
    /* Old programs wrote 8-bit colours. */
    for (size_t i = 0; i < (size_t)1 << samples->bits; i++)
        if ((palette[0][i] | palette[1][i] | palette[2][i]) > UINT8_MAX)
            samples->palette_shift = 8;
    return true;
}

/* A further sample is alpha if the file says so, or says nothing at all. */
static bool find_alpha(tiff_reader *state, const pxf_ifd_file *file)
{
    uint16_t count = 0, *kinds = NULL;
    pxf_ifd_entry entry;
    if (!pxf_ifd_find(file, TIFFCurrentDirOffset(state->tiff), PXF_TAG_EXTRA_SAMPLES, &entry))
        return true;
    TIFFGetField(state->tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    state->premultiplied = count > 0 && kinds[0] == EXTRASAMPLE_ASSOCALPHA;
    return count > 0 && kinds[0] != EXTRASAMPLE_UNSPECIFIED;
}

static pxf_status describe_samples(tiff_reader *state, const pxf_ifd_file *file, pxf_error *error)
{
    pxf_tiff_samples *samples = &state->samples;
    samples->bits = short_field(state->tiff, TIFFTAG_BITSPERSAMPLE);
    samples->format = short_field(state->tiff, TIFFTAG_SAMPLEFORMAT);
    samples->step = short_field(state->tiff, TIFFTAG_SAMPLESPERPIXEL);
    state->separate = samples->step > 1 &&
                      short_field(state->tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    int32_t colours = find_colours(state);
    if (colours == 0) {
        state->converts = TIFFRGBAImageBegin(&state->converter, state->tiff, 1, state->problem);
        state->converter.req_orientation = state->converter.orientation;
        state->premultiplied = state->converter.alpha != 0;
        samples->channels = state->premultiplied ? 4 : 3;
        return check(state, state->converts, error);
    }
    if (samples->format == SAMPLEFORMAT_VOID)
        samples->format = SAMPLEFORMAT_UINT;
    bool real = samples->format == SAMPLEFORMAT_IEEEFP,
         alpha = samples->step > colours && find_alpha(state, file);
    bool indexed = samples->photometric == PHOTOMETRIC_PALETTE;
    samples->type = real || samples->bits > 16      ? PXF_F32
                    : samples->bits > 8 && !indexed ? PXF_U16
                                                    : PXF_U8;
    bool known =
        real ? samples->bits == 16 || samples->bits == 32 || samples->bits == 64
             : samples->format <= SAMPLEFORMAT_INT && samples->bits >= 1 && samples->bits <= 32;
    if (!known || samples->step < colours || (indexed && !find_palette(state->tiff, samples)))
        return pxf_fail_format(
            error, "unsupported TIFF: %d samples of %d bits in format %d, photometric %d",
            samples->step, samples->bits, samples->format, samples->photometric);
    if (colours == 4 && (alpha || samples->type == PXF_F32))
        return pxf_fail_format(error, "unsupported TIFF: CMYK with alpha or more than 16 bits");
    state->reader->cmyk = colours == 4;
    samples->used = colours + alpha;
    samples->channels = samples->used + (indexed ? 2 : 0);
    if (state->separate)
        samples->step = 1;
    return PXF_OK;
}

/* libtiff keeps a field's size even where it had no memory for the bytes. */
static pxf_status keep_field(pxf_reader *reader, TIFF *tiff, uint32_t tag, pxf_blob *kept,
                             pxf_error *error)
{
    uint32_t size;
    void *bytes;
    if (!TIFFGetField(tiff, tag, &size, &bytes) || size == 0)
        return PXF_OK;
    return bytes ? pxf_reader_keep(reader, bytes, size, kept, error)
                 : pxf_fail_memory(error, "metadata");
}

static pxf_status keep_metadata(pxf_reader *reader, TIFF *tiff, const pxf_ifd_file *file,
                                pxf_error *error)
{
    pxf_metadata *metadata = &reader->info.metadata;
    uint64_t directory = TIFFCurrentDirOffset(tiff);
    bool lab = short_field(tiff, TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_CIELAB;
    if (!lab)
        PXF_TRY(keep_field(reader, tiff, TIFFTAG_ICCPROFILE, &metadata->icc, error));
    PXF_TRY(keep_field(reader, tiff, TIFFTAG_XMLPACKET, &metadata->xmp, error));
    pxf_exif_read_directory(file, directory, metadata);
    metadata->exif = pxf_exif_of_directory(file, directory, &reader->arena);
    return reader->arena.failed ? pxf_fail_memory(error, "metadata") : PXF_OK;
}

static pxf_status fill_by_converter(tiff_reader *state, uint8_t *rows, int32_t first, int32_t count,
                                    pxf_error *error)
{
    size_t width = state->converter.width, channels = (size_t)state->samples.channels;
    if (!state->block)
        PXF_TRY(pxf_reader_allocate(state->reader, 4 * (uint64_t)width * (uint64_t)count,
                                    "a strip of this TIFF", &state->block, error));
    uint32_t *pixels = (void *)state->block;
    state->converter.row_offset = first;
    PXF_TRY(check(state,
                  TIFFRGBAImageGet(&state->converter, pixels, (uint32_t)width, (uint32_t)count),
                  error));
    for (size_t i = 0; i < width * (size_t)count; i++)
        pxf_put_number(rows + i * channels, (int)channels, false, pixels[i]);
    return PXF_OK;
}

/* Whether it holds at least `needed` bytes. */
static bool read_block(tiff_reader *state, uint32_t x, uint32_t y, uint16_t plane, uint64_t needed)
{
    TIFF *tiff = state->tiff;
    if (!TIFFIsTiled(tiff) && !state->separate)
        return TIFFReadScanline(tiff, state->block, y, 0) == 1;
    tmsize_t size = TIFFIsTiled(tiff) ? TIFFReadTile(tiff, state->block, x, y, 0, plane)
                                      : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, plane),
                                                             state->block, -1);
    return size > 0 && (uint64_t)size >= needed;
}

static pxf_status fill_by_blocks(tiff_reader *state, uint8_t *rows, int32_t first, int32_t count,
                                 pxf_error *error)
{
    TIFF *tiff = state->tiff;
    const pxf_tiff_samples *samples = &state->samples;
    uint32_t width = (uint32_t)state->reader->info.shape.width;
    size_t row_bytes = pxf_reader_row_bytes(state->reader);
    uint64_t stored = ((uint64_t)state->block_width * samples->step * samples->bits + 7) / 8;
    if (!state->block) {
        uint64_t size = TIFFIsTiled(tiff) ? TIFFTileSize64(tiff)
                        : state->separate ? TIFFStripSize64(tiff)
                                          : TIFFScanlineSize64(tiff);
        PXF_TRY(check(state, size / stored >= (uint64_t)count, error));
        PXF_TRY(pxf_reader_allocate(state->reader, size, "a tile or strip of this TIFF",
                                    &state->block, error));
    }
    for (int32_t plane = 0; plane < (state->separate ? samples->used : 1); plane++)
        for (uint64_t x = 0; x < width; x += state->block_width) {
            PXF_TRY(check(state,
                          read_block(state, (uint32_t)x, (uint32_t)first, (uint16_t)plane,
                                     stored * (uint64_t)count),
                          error));
            for (size_t y = 0; y < (size_t)count; y++)
                pxf_tiff_unpack(samples, plane, state->block + y * stored,
                                rows + y * row_bytes + x * (row_bytes / width),
                                PXF_MIN(state->block_width, width - x));
        }
    return PXF_OK;
}

static pxf_status fill_band(pxf_reader *reader, uint8_t *rows, int32_t first, int32_t count,
                            pxf_error *error)
{
    tiff_reader *state = reader->state;
    PXF_TRY(
        (state->converts ? fill_by_converter : fill_by_blocks)(state, rows, first, count, error));
    bool lab = !state->converts && state->samples.photometric == PHOTOMETRIC_CIELAB;
    for (size_t y = 0; lab && y < (size_t)count; y++)
        pxf_tiff_lab_to_srgb(rows + y * pxf_reader_row_bytes(reader), &reader->info.shape);
    for (size_t y = 0; state->premultiplied && y < (size_t)count; y++)
        pxf_row_unpremultiply(rows + y * pxf_reader_row_bytes(reader), &reader->info.shape);
    return PXF_OK;
}

static pxf_status open_tiff(pxf_reader *reader, pxf_error *error)
{
    tiff_reader *state = reader->state;
    pxf_ifd_file file = {.input = reader->input};
    PXF_TRY(open_page(reader, state, error));
    TIFF *tiff = state->tiff;
    pxf_ifd_open(&file);
    PXF_TRY(describe_samples(state, &file, error));
    uint32_t width = long_field(tiff, TIFFTAG_IMAGEWIDTH),
             height = long_field(tiff, TIFFTAG_IMAGELENGTH);
    PXF_TRY(pxf_reader_set_shape(reader, width, height, state->samples.type,
                                 pxf_layout_of_channels(reader->cmyk ? 3 : state->samples.channels),
                                 error));
    uint32_t block_height = TIFFIsTiled(tiff) ? long_field(tiff, TIFFTAG_TILELENGTH)
                            : state->separate || state->converts
                                ? long_field(tiff, TIFFTAG_ROWSPERSTRIP)
                                : 1;
    state->block_width = TIFFIsTiled(tiff) ? long_field(tiff, TIFFTAG_TILEWIDTH) : width;
    PXF_TRY(check(state, block_height > 0 && state->block_width > 0, error));
    state->band = (pxf_band){.fill = fill_band, .height = (int32_t)PXF_MIN(block_height, height)};
    PXF_TRY(keep_metadata(reader, tiff, &file, error));
    state->problem[0] = '\0';
    state->decoding = true;
    return PXF_OK;
}

static pxf_status read_tiff(pxf_reader *reader, uint8_t *rows, ptrdiff_t stride, int32_t count,
                            pxf_error *error)
{
    return pxf_band_read(reader, &((tiff_reader *)reader->state)->band, rows, stride, count, error);
}

static void close_tiff(pxf_reader *reader)
{
    tiff_reader *state = reader->state;
    if (state->converts)
        TIFFRGBAImageEnd(&state->converter);
    if (state->tiff)
        TIFFClose(state->tiff);
}

pxf_codec pxf_module_codec(void)
{
    static const pxf_decoder decoder = {sizeof(tiff_reader), open_tiff, read_tiff,
                                        .close = close_tiff};
    return (pxf_codec){.decoder = &decoder};
}
