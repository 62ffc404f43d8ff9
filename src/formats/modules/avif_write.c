#include "base/system.h"
#include "formats/modules/avif.h"
#include "formats/modules/errand.h"
#include "formats/modules/heif.h"
#include "formats/modules/whole.h"

#include <stdlib.h>

#define LIBAVIF_1 (AVIF_VERSION_MAJOR >= 1)

enum { LOSSLESS_QUALITY = 100, FULL_CHROMA_QUALITY = 90, FIRST_LAYER_QUALITY = 10, DEEPEST = 12 };

/* Of libavif's 0 to 10. From 7 on a sequence gets libaom's mode for live video, which can crash on
 * lossless frames. */
enum { STILL_SPEED = 7, SEQUENCE_SPEED = 6 };

/* What libaom and we hold, in bytes for each pixel of 8 bits, as measured on photographs. */
enum { STILL_BYTES = 44, SEQUENCE_BYTES = 200 };

typedef struct avif_encoding {
    pxf_image rows; /* packed, and owned */
    avifEncoder *encoder;
    avifImage *image;
    avifRWData file;
    int32_t quality;
    bool progressive;
} avif_encoding;

typedef struct avif_writer {
    void *work;
} avif_writer;

static avif_encoding *work_of(const pxf_writer *writer)
{
    return ((const avif_writer *)writer->state)->work;
}

static void release_work(void *argument)
{
    avif_encoding *work = argument;
    if (work->encoder)
        avifEncoderDestroy(work->encoder);
    if (work->image)
        avifImageDestroy(work->image);
    avifRWDataFree(&work->file);
    free(work->rows.data);
    free(work);
}

static pxf_status check(const avif_encoding *work, avifResult result, pxf_error *error)
{
    if (result == AVIF_RESULT_OK)
        return PXF_OK;
    if (result == AVIF_RESULT_OUT_OF_MEMORY)
        return pxf_fail_memory(error, "the AVIF encoder");
    return pxf_fail(error, PXF_ERROR_UNSUPPORTED, "libavif cannot encode it: %s. %s",
                    avifResultToString(result), work->encoder->diag.error);
}

static bool is_lossless(const pxf_writer *writer)
{
    const pxf_writer_options *options = &writer->options;
    return options->lossless || (options->quality == LOSSLESS_QUALITY &&
                                 (!options->subsampling || options->subsampling == 444));
}

/* Alpha is always lossless. */
static void set_quality(avifEncoder *encoder, int32_t quality)
{
#if LIBAVIF_1
    encoder->quality = quality;
    encoder->qualityAlpha = AVIF_QUALITY_LOSSLESS;
#else
    /* The scale that libavif 1.0 brought. */
    encoder->minQuantizer = encoder->maxQuantizer =
        ((LOSSLESS_QUALITY - quality) * AVIF_QUANTIZER_WORST_QUALITY + 50) / LOSSLESS_QUALITY;
    encoder->minQuantizerAlpha = encoder->maxQuantizerAlpha = AVIF_QUANTIZER_LOSSLESS;
#endif
}

static void describe_pixels(const pxf_writer *writer, avifImage *image)
{
    const pxf_metadata *metadata = &writer->metadata;
    int32_t subsampling = writer->options.subsampling;
    if (!subsampling)
        subsampling = writer->options.quality >= FULL_CHROMA_QUALITY ? 444 : 420;
    bool gray = pxf_layout_describe(writer->shape.layout)->colours == 1;
    image->width = (uint32_t)writer->shape.width;
    image->height = (uint32_t)writer->shape.height;
    image->yuvFormat = gray                                        ? AVIF_PIXEL_FORMAT_YUV400
                       : is_lossless(writer) || subsampling == 444 ? AVIF_PIXEL_FORMAT_YUV444
                       : subsampling == 422                        ? AVIF_PIXEL_FORMAT_YUV422
                                                                   : AVIF_PIXEL_FORMAT_YUV420;
    pxf_cicp cicp = pxf_whole_writes_profile(writer)
                        ? (pxf_cicp){PXF_H273_UNSPECIFIED, PXF_H273_UNSPECIFIED}
                    : pxf_cicp_known(metadata->cicp) ? metadata->cicp
                                                     : (pxf_cicp){PXF_H273_BT709, PXF_H273_SRGB};
    image->colorPrimaries = cicp.primaries;
    image->transferCharacteristics = cicp.transfer;
    image->matrixCoefficients = is_lossless(writer) && !gray ? AVIF_MATRIX_COEFFICIENTS_IDENTITY
                                : image->colorPrimaries == AVIF_COLOR_PRIMARIES_BT2020
                                    ? AVIF_MATRIX_COEFFICIENTS_BT2020_NCL
                                    : AVIF_MATRIX_COEFFICIENTS_BT601;
}

/* Those of a HEIF source's properties that libavif can write. */
static void add_properties(const pxf_writer *writer, avifImage *image)
{
    for (pxf_part *part = NULL;
         (part = pxf_inventory_next(&writer->metadata.inventory, "avif", part));) {
        const uint8_t *data = part->data.data;
        if (strcmp(part->key, "pasp") == 0 && part->data.size == 8) {
            image->transformFlags |= AVIF_TRANSFORM_PASP;
            image->pasp = (avifPixelAspectRatioBox){pxf_get_be(data, 4), pxf_get_be(data + 4, 4)};
            part->fate = PXF_PART_KEPT;
        }
#if LIBAVIF_1
        if (strcmp(part->key, "clli") == 0 && part->data.size == 4) {
            image->clli.maxCLL = (uint16_t)pxf_get_be(data, 2);
            image->clli.maxPALL = (uint16_t)pxf_get_be(data + 2, 2);
            part->fate = PXF_PART_KEPT;
        }
#endif
    }
}

static pxf_status copy_blob(avifRWData *copy, pxf_blob blob, pxf_error *error)
{
    if (blob.size == 0)
        return PXF_OK;
    if (!(copy->data = avifAlloc(blob.size)))
        return pxf_fail_memory(error, "metadata");
    memcpy(copy->data, blob.data, copy->size = blob.size);
    return PXF_OK;
}

static pxf_status add_metadata(const pxf_writer *writer, avifImage *image, pxf_error *error)
{
    add_properties(writer, image);
    PXF_TRY(copy_blob(&image->exif, writer->metadata.exif, error));
    PXF_TRY(copy_blob(&image->xmp, writer->metadata.xmp, error));
    if (pxf_whole_writes_profile(writer)) {
        PXF_TRY(copy_blob(&image->icc, writer->metadata.icc, error));
        pxf_writer_kept(writer, PXF_PART_ICC);
    }
    pxf_whole_mark_metadata(writer);
    return PXF_OK;
}

static pxf_status check_request(const pxf_writer *writer, pxf_error *error)
{
    if (writer->options.progressive && (!LIBAVIF_1 || writer->options.timing))
        return pxf_fail(error, PXF_ERROR_UNSUPPORTED, "%s",
                        LIBAVIF_1 ? "an animated AVIF cannot be progressive"
                                  : "a progressive AVIF needs pixfuse built with libavif 1.0");
    uint64_t pixels = pxf_pixels_of(&writer->shape);
    if (pixels > AVIF_DEFAULT_IMAGE_SIZE_LIMIT)
        return pxf_fail(error, PXF_ERROR_LIMIT, "%dx%d is over avif's limit of %d pixels",
                        writer->shape.width, writer->shape.height, AVIF_DEFAULT_IMAGE_SIZE_LIMIT);
    uint64_t bytes = pixels * (writer->options.timing ? SEQUENCE_BYTES : STILL_BYTES);
    return pxf_budget_take(writer->options.budget, writer->shape.type == PXF_U8 ? bytes : 2 * bytes,
                           "an AVIF is encoded whole, which", error);
}

static pxf_status open_avif(pxf_writer *writer, pxf_error *error)
{
    PXF_TRY(check_request(writer, error));
    avif_encoding *work = ((avif_writer *)writer->state)->work = calloc(1, sizeof *work);
    if (!work)
        return pxf_fail_memory(error, "the AVIF encoder");
    work->rows = writer->shape;
    work->rows.stride = (ptrdiff_t)writer->row_bytes;
    if (!(work->rows.data = pxf_pixels_alloc(pxf_image_bytes(&writer->shape))) ||
        !(work->encoder = avifEncoderCreate()) || !(work->image = avifImageCreateEmpty()))
        return pxf_fail_memory(error, "the AVIF encoder");
    work->quality = is_lossless(writer) ? LOSSLESS_QUALITY : writer->options.quality;
    work->progressive = writer->options.progressive;
    work->encoder->speed = writer->options.timing ? SEQUENCE_SPEED : STILL_SPEED;
    work->encoder->maxThreads = pxf_threads_of(writer->options.pool);
    work->encoder->autoTiling = AVIF_TRUE;
    /* Threads share the tiles. Sharing rows too would make the bytes depend on their number. */
    const char *codec = avifCodecName(AVIF_CODEC_CHOICE_AUTO, AVIF_CODEC_FLAG_CAN_ENCODE);
    if (codec && strcmp(codec, "aom") == 0)
        (void)avifEncoderSetCodecSpecificOption(work->encoder, "row-mt", "0");
    if (writer->options.timing) {
        pxf_whole_refine_ticks(writer);
        work->encoder->timescale = (uint64_t)writer->timing.ticks_per_second;
    }
    describe_pixels(writer, work->image);
    return add_metadata(writer, work->image, error);
}

static pxf_status pack_avif(const pxf_writer *writer, pxf_strip *strip, pxf_error *error)
{
    (void)error;
    pxf_whole_gather(writer, strip, work_of(writer)->rows.data);
    return PXF_OK;
}

/* Whether the 16-bit samples come back unchanged from so many bits. */
static bool fits(const pxf_image *rows, uint32_t bits)
{
    const uint16_t *samples = rows->data;
    uint32_t top = (1U << bits) - 1;
    for (size_t i = 0, count = pxf_image_bytes(rows) / 2; i < count; i++)
        if (pxf_rescale(pxf_rescale(samples[i], UINT16_MAX, top), top, UINT16_MAX) != samples[i])
            return false;
    return true;
}

/* AV1 has 8, 10 or 12 bits. The first frame of a sequence sets them for all. */
static pxf_status choose_depth(pxf_writer *writer, pxf_error *error)
{
    avif_encoding *work = work_of(writer);
    int32_t source = writer->options.source_bits;
    bool deeper = source == 0 || source > DEEPEST;
    if (writer->frames == 0) {
        bool ten = source > 8 && source <= 10 &&
                   (!is_lossless(writer) || (!writer->options.timing && fits(&work->rows, 10)));
        work->image->depth = writer->shape.type == PXF_U8 ? 8 : ten ? 10 : DEEPEST;
    }
    if (writer->shape.type == PXF_U8 || !deeper || fits(&work->rows, DEEPEST))
        return PXF_OK;
    if (writer->options.lossless)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "AVIF has 12 bits at most, so these 16 cannot be written without loss; "
                        "JPEG XL, PNG and TIFF hold them");
    if (writer->frames == 0)
        pxf_inventory_add(&writer->metadata.inventory, &writer->arena,
                          (pxf_part){.kind = PXF_PART_PRECISION}, "the bits beyond 12");
    return PXF_OK;
}

static void copy_channel(const avif_encoding *work, size_t channel, uint8_t *plane, size_t stride)
{
    const pxf_image *rows = &work->rows;
    const pxf_layout_info *layout = pxf_layout_describe(rows->layout);
    size_t channels = (size_t)layout->colours + layout->alpha;
    uint32_t top = (1U << work->image->depth) - 1;
    for (int32_t y = 0; y < rows->height; y++, plane += stride) {
        const uint8_t *row = (const uint8_t *)rows->data + y * rows->stride;
        for (size_t x = 0; x < (size_t)rows->width; x++) {
            uint32_t value = pxf_get_sample(row, x * channels + channel, rows->type);
            pxf_put_sample(plane, x, rows->type,
                           rows->type == PXF_U8 ? value : pxf_rescale(value, UINT16_MAX, top));
        }
    }
}

/* Planes that are channels of the rows are copied, which is exact, and libavif computes the rest.
 */
static pxf_status fill_planes(const avif_encoding *work, pxf_error *error)
{
    avifImage *image = work->image;
    const pxf_layout_info *layout = pxf_layout_describe(work->rows.layout);
    PXF_TRY(check(work,
                  avifImageAllocatePlanes(image, layout->alpha ? AVIF_PLANES_ALL : AVIF_PLANES_YUV),
                  error));
    if (layout->colours == 1 || image->matrixCoefficients == AVIF_MATRIX_COEFFICIENTS_IDENTITY) {
        for (size_t i = 0, count = (size_t)layout->colours; i < count; i++)
            copy_channel(work, (i + 1) % count, image->yuvPlanes[i], image->yuvRowBytes[i]);
    } else {
        avifRGBImage rgb;
        avifRGBImageSetDefaults(&rgb, image);
        rgb.format = layout->alpha ? AVIF_RGB_FORMAT_RGBA : AVIF_RGB_FORMAT_RGB;
        rgb.depth = work->rows.type == PXF_U8 ? 8 : 16;
        rgb.pixels = work->rows.data;
        rgb.rowBytes = (uint32_t)work->rows.stride;
        PXF_TRY(check(work, avifImageRGBToYUV(image, &rgb), error));
    }
    if (layout->alpha)
        copy_channel(work, (size_t)layout->colours, image->alphaPlane, image->alphaRowBytes);
    return PXF_OK;
}

static pxf_status add_image(avif_encoding *work, int32_t quality, int64_t delay,
                            avifAddImageFlags flags, pxf_error *error)
{
    set_quality(work->encoder, quality);
    return check(work, avifEncoderAddImage(work->encoder, work->image, (uint64_t)delay, flags),
                 error);
}

static pxf_status encode_still(void *argument, pxf_error *error)
{
    avif_encoding *work = argument;
    PXF_TRY(fill_planes(work, error));
#if LIBAVIF_1
    if (work->progressive) {
        work->encoder->extraLayerCount = 1;
        PXF_TRY(add_image(work, PXF_MIN(work->quality, FIRST_LAYER_QUALITY), 1,
                          AVIF_ADD_IMAGE_FLAG_NONE, error));
    }
#endif
    PXF_TRY(add_image(work, work->quality, 1,
                      work->progressive ? AVIF_ADD_IMAGE_FLAG_NONE : AVIF_ADD_IMAGE_FLAG_SINGLE,
                      error));
    return check(work, avifEncoderFinish(work->encoder, &work->file), error);
}

static pxf_status finish_still(pxf_writer *writer, pxf_error *error)
{
    avif_writer *state = writer->state;
    PXF_TRY(choose_depth(writer, error));
    PXF_TRY(pxf_errand_run((pxf_errand){encode_still, release_work}, &state->work, writer->watch,
                           error));
    const avifRWData *file = &work_of(writer)->file;
    return pxf_output_write(writer->output, file->data, file->size, error);
}

static pxf_status add_frame(pxf_writer *writer, const pxf_image *frame, int64_t delay,
                            pxf_error *error)
{
    avif_encoding *work = work_of(writer);
    pxf_strip all = {.rows = frame->data, .stride = frame->stride, .count = frame->height};
    pxf_whole_gather(writer, &all, work->rows.data);
    PXF_TRY(choose_depth(writer, error));
    PXF_TRY(fill_planes(work, error));
    return add_image(work, work->quality, PXF_MAX(delay, 1), AVIF_ADD_IMAGE_FLAG_NONE, error);
}

static pxf_status finish_sequence(pxf_writer *writer, pxf_error *error)
{
    avif_encoding *work = work_of(writer);
    int64_t plays = writer->timing.plays;
#if LIBAVIF_1
    work->encoder->repetitionCount =
        plays ? (int)PXF_MIN(plays - 1, INT32_MAX) : AVIF_REPETITION_COUNT_INFINITE;
#endif
    PXF_TRY(check(work, avifEncoderFinish(work->encoder, &work->file), error));
    pxf_blob file = {work->file.data, work->file.size};
    return LIBAVIF_1 || plays == 0 ? pxf_output_write(writer->output, file.data, file.size, error)
                                   : pxf_heif_write_with_plays(writer->output, file, plays, error);
}

static void close_avif(pxf_writer *writer)
{
    if (work_of(writer))
        release_work(work_of(writer));
}

static const pxf_encoder ANIMATED = {sizeof(avif_writer), open_avif, .add_frame = add_frame,
                                     .finish = finish_sequence, .close = close_avif};

const pxf_encoder pxf_avif_encoder = {sizeof(avif_writer), open_avif,
                                      pack_avif,           .finish = finish_still,
                                      .close = close_avif, .animated = &ANIMATED};
