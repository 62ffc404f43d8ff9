/* Decodes a TIFF's pixels, by libtiff. */
#include "formats/modules/tiff.h"

#include "formats/bytes.h"
#include "formats/ifd.h"

#include <stdio.h>
#include <tiffio.h>

typedef struct tiff_reader {
    TIFF *tiff;
    pxf_reader *reader;
    uint64_t position;
    char problem[1024]; /* the first that libtiff reported */
    bool truncated, decoding;
    uint16_t photometric;
    pxf_tiff_lab lab;
    bool glows;    /* light beyond alpha has been met */
    bool converts; /* libtiff makes 8-bit RGBA of a colour space that we do not know */
    TIFFRGBAImage converter;
    uint32_t block_width;
    uint8_t *block;  /* a tile, a strip or a row, as it is stored */
    uint8_t *words;  /* a row of the block, if its samples need unpacking */
    uint8_t *nodata; /* the words of a pixel that the file leaves out, once one has been met */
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
    /* libtiff says only in words that it met the limit of open_page. */
    if (!succeeded && strstr(state->problem, "limit defined in open options")) {
        const pxf_budget *budget = state->reader->options.budget;
        return pxf_budget_check(budget, pxf_budget_left(budget) + 1, "the TIFF decoder", error);
    }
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
    /* A walk goes straight to its page, or a stack would take the square of its length. */
    const pxf_page_walk *walk = &reader->options.walk;
    state->tiff = TIFFClientOpenExt("file", walk->position ? "rmh" : "rm", state, on_read, on_write,
                                    on_seek, on_close, on_size, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    PXF_TRY(check(state, state->tiff != NULL, error));
    if (walk->position) {
        PXF_TRY(pxf_reader_set_pages(reader, walk->pages, error));
        return check(state, TIFFSetSubDirectory(state->tiff, walk->position), error);
    }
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

static bool is_lab(uint16_t photometric)
{
    return photometric == PHOTOMETRIC_CIELAB || photometric == PHOTOMETRIC_ICCLAB;
}

/* How many samples give the colour; 0 if we leave that to libtiff. */
static int32_t find_colours(tiff_reader *state, const pxf_file_coding *coding)
{
    TIFF *tiff = state->tiff;
    if (!TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &state->photometric))
        state->photometric = coding->samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB;
    switch (state->photometric) {
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_PALETTE:
    case PHOTOMETRIC_MASK:
        return 1;
    case PHOTOMETRIC_RGB:
        return 3;
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
        return coding->kind == PXF_NUMBER_REAL || coding->bits == 8 || coding->bits == 16 ? 3 : 0;
    case PHOTOMETRIC_SEPARATED:
        return short_field(tiff, TIFFTAG_INKSET) == INKSET_CMYK ? 4 : 0;
    case PHOTOMETRIC_YCBCR:
        return short_field(tiff, TIFFTAG_COMPRESSION) == COMPRESSION_JPEG && !coding->planar &&
                       TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB)
                   ? 3
                   : 0;
    default:
        return 0;
    }
}

static bool find_palette(const tiff_reader *state, pxf_file_coding *coding)
{
    const uint16_t *stored[3];
    if (coding->bits > 16 || coding->kind != PXF_NUMBER_UNSIGNED ||
        !TIFFGetField(state->tiff, TIFFTAG_COLORMAP, &stored[0], &stored[1], &stored[2]))
        return false;
    size_t size = (size_t)1 << coding->bits;
    uint16_t *palette = pxf_arena_alloc(&state->reader->arena, 3 * size, sizeof *palette), all = 0;
    for (size_t i = 0; palette && i < 3 * size; i++)
        all |= palette[i] = stored[i / size][i % size];
    /* Old programs wrote 8-bit colours. */
    for (size_t i = 0; palette && all <= UINT8_MAX && i < 3 * size; i++)
        palette[i] *= 257;
    coding->palette = palette;
    return palette != NULL;
}

/* The first further sample is alpha if the file says so, or if it is the only one and the file
 * says nothing at all. */
static void find_extras(const tiff_reader *state, const pxf_ifd_file *file, pxf_file_coding *coding)
{
    int32_t extras = coding->samples - coding->colours;
    uint16_t count = 0, *kinds = NULL;
    pxf_ifd_entry entry;
    if (!pxf_ifd_find(file, TIFFCurrentDirOffset(state->tiff), PXF_TAG_EXTRA_SAMPLES, &entry)) {
        coding->alpha = extras == 1;
        return;
    }
    TIFFGetField(state->tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    coding->alpha = extras > 0 && count > 0 && kinds[0] != EXTRASAMPLE_UNSPECIFIED;
    coding->premultiplied = coding->alpha && kinds[0] == EXTRASAMPLE_ASSOCALPHA;
    if (count >= extras && count > 0)
        coding->band_kinds = kinds + coding->alpha;
}

/* Photoshop and ICC profiles count from D50, and libvips and ImageMagick from D65. */
static pxf_tiff_lab find_lab(const tiff_reader *state, const pxf_ifd_file *file)
{
    const double between_whites = 0.33; /* their x is 0.3457 and 0.3127 */
    uint64_t directory = TIFFCurrentDirOffset(state->tiff);
    pxf_tiff_lab lab = {.offset = state->photometric == PHOTOMETRIC_ICCLAB};
    pxf_ifd_entry entry;
    if (pxf_ifd_find(file, directory, PXF_TAG_WHITE_POINT, &entry))
        lab.d50 = pxf_ifd_fraction_at(file, &entry, 0) > between_whites;
    else
        lab.d50 = pxf_ifd_find(file, directory, PXF_TAG_PHOTOSHOP, &entry);
    return lab;
}

static pxf_status start_converter(tiff_reader *state, pxf_file_coding *coding, pxf_error *error)
{
    state->converts = TIFFRGBAImageBegin(&state->converter, state->tiff, 1, state->problem);
    PXF_TRY(check(state, state->converts, error));
    state->converter.req_orientation = state->converter.orientation;
    bool alpha = state->converter.alpha != 0;
    if (coding->bits > 8)
        PXF_READER_LIST(state->reader, (pxf_part){.kind = PXF_PART_PRECISION},
                        "the range of its %d-bit samples", coding->bits);
    if (coding->samples > 3 + alpha)
        PXF_READER_LIST(state->reader, (pxf_part){.kind = PXF_PART_BAND}, "its further bands");
    *coding = (pxf_file_coding){
        .bits = 8, .samples = 3 + alpha, .colours = 3, .alpha = alpha, .premultiplied = alpha};
    return PXF_OK;
}

static pxf_status find_coding(tiff_reader *state, const pxf_ifd_file *file, pxf_file_coding *coding,
                              pxf_error *error)
{
    uint16_t format = short_field(state->tiff, TIFFTAG_SAMPLEFORMAT);
    int32_t bits = short_field(state->tiff, TIFFTAG_BITSPERSAMPLE);
    *coding = (pxf_file_coding){.kind = format == SAMPLEFORMAT_IEEEFP ? PXF_NUMBER_REAL
                                        : format == SAMPLEFORMAT_INT  ? PXF_NUMBER_SIGNED
                                                                      : PXF_NUMBER_UNSIGNED,
                                .bits = bits,
                                .samples = short_field(state->tiff, TIFFTAG_SAMPLESPERPIXEL)};
    coding->planar = coding->samples > 1 &&
                     short_field(state->tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    coding->colours = find_colours(state, coding);
    if (coding->colours == 0)
        return start_converter(state, coding, error);
    bool real = coding->kind == PXF_NUMBER_REAL;
    bool known = bits == 64 || (real ? bits == 16 || bits == 32 : bits >= 1 && bits <= 32);
    if (!known || format > SAMPLEFORMAT_VOID || coding->samples < coding->colours ||
        (state->photometric == PHOTOMETRIC_PALETTE && !find_palette(state, coding)))
        return pxf_fail_format(
            error, "unsupported TIFF: %d samples of %d bits in format %d, photometric %d",
            coding->samples, bits, format, state->photometric);
    if (coding->colours == 4 && (real || bits > 16))
        return pxf_fail_format(error, "unsupported TIFF: CMYK in floats or more than 16 bits");
    find_extras(state, file, coding);
    coding->inverted = state->photometric == PHOTOMETRIC_MINISWHITE;
    coding->converted = coding->colours == 4 || is_lab(state->photometric);
    state->reader->cmyk = coding->colours == 4;
    if (is_lab(state->photometric)) {
        /* L* is unsigned, and a* and b* are signed, whichever the file says of them all. */
        coding->kind = real ? PXF_NUMBER_REAL : PXF_NUMBER_UNSIGNED;
        state->lab = find_lab(state, file);
        PXF_READER_LIST(state->reader, (pxf_part){.kind = PXF_PART_PRECISION},
                        "the Lab colours beyond sRGB");
    }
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

static pxf_status fill_by_converter(tiff_reader *state, uint8_t *rows, int32_t first, int32_t count,
                                    pxf_error *error)
{
    size_t width = state->converter.width, channels = (size_t)state->reader->info.coding.samples;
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
    if (!TIFFIsTiled(tiff) && !state->reader->info.coding.planar)
        return TIFFReadScanline(tiff, state->block, y, 0) == 1;
    tmsize_t size = TIFFIsTiled(tiff) ? TIFFReadTile(tiff, state->block, x, y, 0, plane)
                                      : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, plane),
                                                             state->block, -1);
    return size > 0 && (uint64_t)size >= needed;
}

static pxf_status allocate_block(tiff_reader *state, uint64_t row_bytes, int32_t rows,
                                 pxf_error *error)
{
    TIFF *tiff = state->tiff;
    const pxf_file_coding *coding = &state->reader->info.coding;
    uint64_t size = TIFFIsTiled(tiff) ? TIFFTileSize64(tiff)
                    : coding->planar  ? TIFFStripSize64(tiff)
                                      : TIFFScanlineSize64(tiff);
    PXF_TRY(check(state, size / row_bytes >= (uint64_t)rows, error));
    uint64_t word = (uint64_t)pxf_coding_word_bytes(coding);
    if ((uint64_t)coding->bits != 8 * word)
        PXF_TRY(pxf_reader_allocate(state->reader, row_bytes * 8 / (uint64_t)coding->bits * word,
                                    "a row of this TIFF", &state->words, error));
    return pxf_reader_allocate(state->reader, size, "a tile or strip of this TIFF", &state->block,
                               error);
}

static void decode_row(const tiff_reader *state, pxf_word_run run, const uint8_t *stored,
                       uint8_t *row)
{
    const pxf_file_coding *coding = &state->reader->info.coding;
    if (state->words)
        pxf_coding_unpack_bits(coding, stored, run.pixels * (size_t)run.count, state->words);
    pxf_coding_decode(coding, run, state->words ? state->words : stored, row);
}

/* GDAL gives a tile or strip that holds only nodata neither a place nor a size. */
static bool is_sparse(TIFF *tiff, uint32_t x, uint32_t y, uint16_t plane)
{
    uint32_t block = TIFFIsTiled(tiff) ? TIFFComputeTile(tiff, x, y, 0, plane)
                                       : TIFFComputeStrip(tiff, y, plane);
    int no_place = 0, no_size = 0;
    return TIFFGetStrileOffsetWithErr(tiff, block, &no_place) == 0 &&
           TIFFGetStrileByteCountWithErr(tiff, block, &no_size) == 0 && !no_place && !no_size;
}

/* A writer that was stopped leaves such blocks too, so they get a notice. */
static pxf_status find_nodata(tiff_reader *state, pxf_error *error)
{
    pxf_reader *reader = state->reader;
    const pxf_file_coding *coding = &reader->info.coding;
    pxf_ifd_file file = {.input = reader->input};
    pxf_ifd_entry entry;
    double number = 0;
    pxf_ifd_open(&file);
    if (pxf_ifd_find(&file, TIFFCurrentDirOffset(state->tiff), PXF_TAG_GDAL_NODATA, &entry)) {
        const char *text = pxf_ifd_values(&file, &entry, &reader->arena), *end;
        if (!text)
            return pxf_fail_memory(error, "metadata");
        number = pxf_number_parse(text, &end);
    }
    size_t word = (size_t)pxf_coding_word_bytes(coding), samples = (size_t)coding->samples;
    PXF_TRY(pxf_reader_allocate(reader, samples * word, "a pixel", &state->nodata, error));
    for (size_t i = 0; i < samples; i++)
        pxf_coding_put_number(coding, number, state->nodata + i * word);
    pxf_log_write(reader->options.log, PXF_LOG_NOTICE,
                  "%s: it is sparse: the tiles or strips that it leaves out are read as %g",
                  reader->name, number);
    return PXF_OK;
}

static pxf_status fill_with_nodata(tiff_reader *state, pxf_word_run run, uint8_t *rows,
                                   int32_t count, pxf_error *error)
{
    if (!state->nodata)
        PXF_TRY(find_nodata(state, error));
    run.step = 0;
    for (size_t y = 0; y < (size_t)count; y++)
        pxf_coding_decode(&state->reader->info.coding, run, state->nodata,
                          rows + y * pxf_reader_row_bytes(state->reader));
    return PXF_OK;
}

static pxf_status fill_by_blocks(tiff_reader *state, uint8_t *rows, int32_t first, int32_t count,
                                 pxf_error *error)
{
    const pxf_file_coding *coding = &state->reader->info.coding;
    uint32_t width = (uint32_t)state->reader->info.shape.width;
    size_t row_bytes = pxf_reader_row_bytes(state->reader);
    pxf_word_run run = {.count = coding->planar ? 1 : coding->samples};
    run.step = (size_t)run.count * (size_t)pxf_coding_word_bytes(coding);
    uint64_t stored = ((uint64_t)state->block_width * run.count * coding->bits + 7) / 8;
    if (!state->block)
        PXF_TRY(allocate_block(state, stored, count, error));
    for (; run.first < pxf_coding_samples_given(coding); run.first += run.count)
        for (uint64_t x = 0; x < width; x += state->block_width) {
            uint8_t *corner = rows + x * (row_bytes / width);
            run.pixels = PXF_MIN(state->block_width, width - x);
            if (is_sparse(state->tiff, (uint32_t)x, (uint32_t)first, (uint16_t)run.first)) {
                PXF_TRY(fill_with_nodata(state, run, corner, count, error));
                continue;
            }
            PXF_TRY(check(state,
                          read_block(state, (uint32_t)x, (uint32_t)first, (uint16_t)run.first,
                                     stored * (uint64_t)count),
                          error));
            for (size_t y = 0; y < (size_t)count; y++)
                decode_row(state, run, state->block + y * stored, corner + y * row_bytes);
        }
    return PXF_OK;
}

static void straighten_alpha(tiff_reader *state, uint8_t *row)
{
    pxf_reader *reader = state->reader;
    const pxf_file_coding *coding = &reader->info.coding;
    size_t added = coding->palette ? 2 : 0;
    if (pxf_tiff_unpremultiply(row, &reader->info.shape, (size_t)coding->colours + added,
                               (size_t)pxf_coding_samples_given(coding) + added) &&
        !state->glows) {
        state->glows = true;
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_PRECISION},
                        "the light of transparent pixels");
    }
}

static pxf_status fill_band(pxf_reader *reader, uint8_t *rows, int32_t first, int32_t count,
                            pxf_error *error)
{
    tiff_reader *state = reader->state;
    const pxf_file_coding *coding = &reader->info.coding;
    PXF_TRY(
        (state->converts ? fill_by_converter : fill_by_blocks)(state, rows, first, count, error));
    for (size_t y = 0; y < (size_t)count && coding->form != PXF_ROWS_WORDS; y++) {
        uint8_t *row = rows + y * pxf_reader_row_bytes(reader);
        if (coding->converted && !reader->cmyk)
            pxf_tiff_lab_to_srgb(state->lab, row, &reader->info.shape);
        else if (coding->premultiplied)
            straighten_alpha(state, row);
    }
    return PXF_OK;
}

static pxf_status open_tiff(pxf_reader *reader, pxf_error *error)
{
    tiff_reader *state = reader->state;
    pxf_ifd_file file = {.input = reader->input};
    pxf_file_coding coding;
    PXF_TRY(open_page(reader, state, error));
    TIFF *tiff = state->tiff;
    pxf_ifd_open(&file);
    PXF_TRY(find_coding(state, &file, &coding, error));
    uint32_t width = long_field(tiff, TIFFTAG_IMAGEWIDTH),
             height = long_field(tiff, TIFFTAG_IMAGELENGTH);
    PXF_TRY(pxf_reader_set_coding(reader, width, height, &coding, error));
    uint32_t block_height = TIFFIsTiled(tiff) ? long_field(tiff, TIFFTAG_TILELENGTH)
                            : coding.planar || state->converts
                                ? long_field(tiff, TIFFTAG_ROWSPERSTRIP)
                                : 1;
    state->block_width = TIFFIsTiled(tiff) ? long_field(tiff, TIFFTAG_TILEWIDTH) : width;
    PXF_TRY(check(state, block_height > 0 && state->block_width > 0, error));
    state->band = (pxf_band){.fill = fill_band, .height = (int32_t)PXF_MIN(block_height, height)};
    if (!is_lab(state->photometric))
        PXF_TRY(keep_field(reader, tiff, TIFFTAG_ICCPROFILE, &reader->info.metadata.icc, error));
    PXF_TRY(keep_field(reader, tiff, TIFFTAG_XMLPACKET, &reader->info.metadata.xmp, error));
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
