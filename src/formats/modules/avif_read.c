#include "base/system.h"
#include "formats/modules/av1.h"
#include "formats/modules/avif.h"
#include "formats/modules/errand.h"
#include "formats/modules/heif.h"
#include "formats/modules/whole.h"

#include <stdlib.h>

/* How many copies of the picture are held at most: the decoder's, a grid's and ours in RGB. A
 * sequence adds the eight frames that AV1 may refer to. */
enum { STILL_COPIES = 4, SEQUENCE_COPIES = 12 };

typedef struct avif_decoding {
    uint8_t *file;
    avifDecoder *decoder;
    uint32_t frame;
    bool gray, alpha;
    uint8_t *rgb;
    pxf_decoded picture;
} avif_decoding;

typedef struct avif_reader {
    void *work;
    uint64_t memory; /* that decoding takes, until it has been taken */
    int64_t decoded; /* the frame in the picture; -1 for none */
} avif_reader;

static void release_work(void *argument)
{
    avif_decoding *work = argument;
    if (work->decoder)
        avifDecoderDestroy(work->decoder);
    free(work->rgb);
    free(work->file);
    free(work);
}

static pxf_status check(const avifDecoder *decoder, avifResult result, pxf_error *error)
{
    const char *detail = *decoder->diag.error ? decoder->diag.error : avifResultToString(result);
    if (result == AVIF_RESULT_OK)
        return PXF_OK;
    if (result == AVIF_RESULT_OUT_OF_MEMORY)
        return pxf_fail_memory(error, "the AVIF decoder");
    if (result == AVIF_RESULT_NO_CODEC_AVAILABLE)
        return pxf_fail(error, PXF_ERROR_UNSUPPORTED, "libavif was built without an AV1 decoder");
    if (result == AVIF_RESULT_TRUNCATED_DATA)
        return pxf_fail_format(error, "the file is truncated");
    return pxf_fail_format(error, "damaged or unsupported AVIF: %s", detail);
}

/* libavif would take a picture that is too large for it to be damaged. */
static pxf_status check_size(pxf_reader *reader, const pxf_heif *file, pxf_error *error)
{
    pxf_box_fields size = pxf_heif_property(file, file->page, "ispe").body;
    pxf_box_version(&size, NULL);
    int64_t width = (int64_t)pxf_fields_number(&size, 4);
    int64_t height = (int64_t)pxf_fields_number(&size, 4);
    return size.overrun ? PXF_OK
                        : pxf_reader_set_shape(reader, width, height, PXF_U8, PXF_RGB, error);
}

/* Before 1.1, libavif lays out a grid's tiles in the order of their locations, whatever it says. */
static pxf_status check_tile_order(const pxf_heif *file, pxf_error *error)
{
    const pxf_heif_reference *last = NULL;
    for (size_t i = 0; AVIF_VERSION < 1010000 && i < file->reference_count; i++) {
        const pxf_heif_reference *link = &file->references[i];
        if (link->from->level == 0 || !pxf_fourcc_in(link->type, "dimg"))
            continue;
        if (last && last->from == link->from && last->to->extents.data >= link->to->extents.data)
            return pxf_fail(error, PXF_ERROR_UNSUPPORTED,
                            "a grid whose tiles are out of order needs libavif 1.1");
        last = link;
    }
    return PXF_OK;
}

static pxf_status parse(const pxf_reader *reader, avif_decoding *work, const pxf_heif *file,
                        bool track, pxf_error *error)
{
    avifDecoder *decoder = work->decoder = avifDecoderCreate();
    if (!decoder)
        return pxf_fail_memory(error, "the AVIF decoder");
    decoder->maxThreads = pxf_threads_of(reader->options.pool);
    decoder->strictFlags = AVIF_STRICT_DISABLED;
    decoder->imageDimensionLimit = 0;
    decoder->requestedSource =
        track ? AVIF_DECODER_SOURCE_TRACKS : AVIF_DECODER_SOURCE_PRIMARY_ITEM;
    decoder->ignoreExif = decoder->ignoreXMP = file->page != NULL;
    PXF_TRY(check(decoder, avifDecoderSetIOMemory(decoder, file->bytes, file->size), error));
    avifResult result = avifDecoderParse(decoder);
    return check(decoder, result && file->cut ? AVIF_RESULT_TRUNCATED_DATA : result, error);
}

static pxf_heif_view view_of(const avifImage *image)
{
    pxf_heif_view view = {.crop = {0, 0, (int32_t)image->width, (int32_t)image->height}};
    const avifCleanApertureBox *clap = &image->clap;
    if (image->transformFlags & AVIF_TRANSFORM_CLAP)
        pxf_heif_view_crop(&view, (uint32_t[]){clap->widthN, clap->widthD, clap->heightN,
                                               clap->heightD, clap->horizOffN, clap->horizOffD,
                                               clap->vertOffN, clap->vertOffD});
    if (image->transformFlags & AVIF_TRANSFORM_IROT)
        pxf_heif_view_rotate(&view, image->irot.angle);
    /* Its one member has another name in each major version. */
    if (image->transformFlags & AVIF_TRANSFORM_IMIR)
        pxf_heif_view_mirror(&view, *(const uint8_t *)&image->imir);
    return view;
}

static bool is_lossless(const pxf_heif *file, pxf_heif_sequence sequence)
{
    pxf_box_fields data = sequence.frames;
    if (!sequence.exists && file->page) {
        const pxf_heif_item *item = pxf_heif_coded_item(file);
        pxf_box_fields extents = item->extents;
        pxf_heif_next_extent(file, item, &extents, &data);
    }
    return pxf_av1_is_lossless((pxf_blob){data.data, data.size});
}

/* libavif's own times cost a walk through all earlier frames for each. */
static pxf_status read_timing(pxf_reader *reader, int32_t frames, pxf_heif_sequence sequence,
                              pxf_error *error)
{
    if (frames < 2)
        return PXF_OK;
    int64_t *delays;
    PXF_TRY(pxf_reader_set_animation(
        reader, (pxf_animation){.frames = frames, .timing = sequence.timing}, &delays, error));
    uint64_t left = 0, delay = 1;
    for (int32_t i = 0; i < frames; i++) {
        while (left == 0 && sequence.delays.size >= 8) {
            left = pxf_fields_number(&sequence.delays, 4);
            delay = pxf_fields_number(&sequence.delays, 4);
        }
        delays[i] = (int64_t)delay;
        left -= left > 0;
    }
    return PXF_OK;
}

static pxf_status open_avif(pxf_reader *reader, pxf_error *error)
{
    avif_reader *state = reader->state;
    avif_decoding *work = state->work = calloc(1, sizeof *work);
    if (!work)
        return pxf_fail_memory(error, "the AVIF decoder");
    state->decoded = -1;
    reader->options.max_pixels = PXF_MIN(reader->options.max_pixels, AVIF_DEFAULT_IMAGE_SIZE_LIMIT);
    pxf_heif file = {0};
    PXF_TRY(pxf_whole_file(reader, &work->file, &file.size, error));
    file.bytes = work->file;
    PXF_TRY(pxf_heif_parse(reader, &file, error));
    pxf_heif_sequence sequence = pxf_heif_find_sequence(&file);
    PXF_TRY(pxf_heif_choose_page(reader, &file, sequence.exists, error));
    if (file.page && !sequence.exists)
        PXF_TRY(check_size(reader, &file, error));
    PXF_TRY(check_tile_order(&file, error));
    pxf_heif_set_tracks_aside(reader, &file, sequence.exists);
    PXF_TRY(parse(reader, work, &file, sequence.exists, error));

    const avifImage *image = work->decoder->image;
    PXF_TRY(pxf_reader_set_shape(reader, image->width, image->height, PXF_U8, PXF_RGB, error));
    pxf_heif_view view = view_of(image);
    work->gray = image->yuvFormat == AVIF_PIXEL_FORMAT_YUV400;
    work->alpha = work->decoder->alphaPresent;
    work->picture = (pxf_decoded){.left = view.crop.x, .top = view.crop.y};
    PXF_TRY(pxf_heif_view_apply(reader, &view, (int32_t)image->depth,
                                pxf_layout_for(work->gray ? 1 : 3, work->alpha, PXF_RGB), error));
    state->memory = (uint64_t)image->width * image->height * ((work->gray ? 1 : 3) + work->alpha) *
                    (image->depth > 8 ? 2 : 1) * (sequence.exists ? SEQUENCE_COPIES : STILL_COPIES);
    reader->info.lossless = is_lossless(&file, sequence);
    if (sequence.exists)
        PXF_TRY(read_timing(reader, work->decoder->imageCount, sequence, error));

    PXF_TRY(pxf_heif_set_colour(reader, (pxf_blob){image->icc.data, image->icc.size},
                                image->colorPrimaries, image->transferCharacteristics, error));
    pxf_metadata *metadata = &reader->info.metadata;
    PXF_TRY(pxf_reader_keep(reader, image->exif.data, image->exif.size, &metadata->exif, error));
    PXF_TRY(pxf_reader_keep(reader, image->xmp.data, image->xmp.size, &metadata->xmp, error));
    return pxf_heif_list_parts(reader, &file, sequence.exists, error);
}

static pxf_decoded_plane plane_of(const avifImage *image, const uint8_t *data, size_t stride)
{
    return (pxf_decoded_plane){.data = data,
                               .stride = stride,
                               .step = image->depth > 8 ? 2 : 1,
                               .width = (int32_t)image->width,
                               .height = (int32_t)image->height,
                               .bits = (int32_t)image->depth};
}

static void add_channel(pxf_decoded *picture, const avifImage *image, avifChannelIndex channel)
{
    pxf_decoded_plane *plane = &picture->planes[picture->count++];
    *plane = plane_of(image, image->yuvPlanes[channel], image->yuvRowBytes[channel]);
    plane->limited = image->yuvRange == AVIF_RANGE_LIMITED;
}

static pxf_status convert_to_rgb(avif_decoding *work, pxf_error *error)
{
    /* Without its alpha, which libavif would multiply in. */
    avifImage colours = *work->decoder->image;
    colours.alphaPlane = NULL;
    colours.alphaRowBytes = 0;
    colours.alphaPremultiplied = AVIF_FALSE;
    avifRGBImage rgb;
    avifRGBImageSetDefaults(&rgb, &colours);
    rgb.format = AVIF_RGB_FORMAT_RGB;
    rgb.depth = colours.depth > 8 ? 16 : 8;
    rgb.rowBytes = rgb.width * avifRGBImagePixelSize(&rgb);
    free(work->rgb);
    if (!(rgb.pixels = work->rgb = pxf_pixels_alloc((size_t)rgb.rowBytes * rgb.height)))
        return pxf_fail_memory(error, "the AVIF's pixels");
    if (avifImageYUVToRGB(&colours, &rgb) != AVIF_RESULT_OK)
        return pxf_fail_format(error, "libavif cannot convert from its matrix coefficients, %d",
                               colours.matrixCoefficients);
    pxf_decoded_plane first = plane_of(&colours, rgb.pixels, rgb.rowBytes);
    first.step *= 3;
    first.bits = (int32_t)rgb.depth;
    pxf_decoded_interleaved(&work->picture, first, 3);
    return PXF_OK;
}

static pxf_status decode(void *argument, pxf_error *error)
{
    avif_decoding *work = argument;
    PXF_TRY(check(work->decoder, avifDecoderNthImage(work->decoder, work->frame), error));
    const avifImage *image = work->decoder->image;
    pxf_decoded *picture = &work->picture;
    picture->count = 0;
    if (work->gray) {
        add_channel(picture, image, AVIF_CHAN_Y);
    } else if (image->matrixCoefficients == AVIF_MATRIX_COEFFICIENTS_IDENTITY &&
               image->yuvFormat == AVIF_PIXEL_FORMAT_YUV444) {
        add_channel(picture, image, AVIF_CHAN_V);
        add_channel(picture, image, AVIF_CHAN_Y);
        add_channel(picture, image, AVIF_CHAN_U);
    } else {
        PXF_TRY(convert_to_rgb(work, error));
    }
    if (work->alpha)
        picture->planes[picture->count++] =
            plane_of(image, image->alphaPlane, image->alphaRowBytes);
    picture->premultiplied = work->alpha && image->alphaPremultiplied;
    return PXF_OK;
}

static pxf_status read_avif(pxf_reader *reader, uint8_t *rows, ptrdiff_t stride, int32_t count,
                            pxf_error *error)
{
    avif_reader *state = reader->state;
    avif_decoding *work = state->work;
    int32_t frame = reader->info.animation.frames ? reader->options.page : 0;
    if (state->memory) {
        PXF_TRY(pxf_budget_take(reader->options.budget, state->memory,
                                "an AVIF is decoded whole, which", error));
        /* The AV1 data has a size of its own, which must not lead around the limits. */
        work->decoder->imageSizeLimit =
            (uint32_t)PXF_MIN(PXF_MAX(state->memory, 1 << 20), AVIF_DEFAULT_IMAGE_SIZE_LIMIT);
        state->memory = 0;
    }
    if (state->decoded != frame) {
        work->frame = (uint32_t)frame;
        PXF_TRY(pxf_errand_run((pxf_errand){decode, release_work}, &state->work,
                               pxf_whole_watch(reader), error));
        state->decoded = frame;
    }
    return pxf_decoded_read(reader, &work->picture, rows, stride, count, error);
}

static void close_avif(pxf_reader *reader)
{
    const avif_reader *state = reader->state;
    if (state->work)
        release_work(state->work);
}

const pxf_decoder pxf_avif_decoder = {sizeof(avif_reader), open_avif, read_avif,
                                      .close = close_avif};

pxf_codec pxf_module_codec(void)
{
    return (pxf_codec){&pxf_avif_decoder, &pxf_avif_encoder};
}
