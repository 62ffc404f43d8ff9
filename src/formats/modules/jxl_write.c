#include "base/system.h"
#include "formats/modules/errand.h"
#include "formats/modules/jxl.h"
#include "formats/modules/whole.h"

#include <stdlib.h>
#include <string.h>

enum { LOSSLESS_QUALITY = 100, LOW_LEVEL = 5, HIGH_LEVEL = 10, PIECE_BYTES = 1 << 16 };

/* Of libjxl's 1 to 9. */
enum { EFFORT = 5 };

/* What libjxl 0.7 and we hold, in bytes for each sample, as measured on photographs. */
enum { LOSSY_BYTES = 22, LOSSLESS_BYTES = 34 };

typedef struct jxl_encoding {
    pxf_image rows; /* packed, and owned */
    JxlEncoder *encoder;
    JxlEncoderFrameSettings *settings;
    void *threads;
    pxf_text encoded; /* and not yet written */
} jxl_encoding;

typedef struct jxl_writer {
    void *work;
} jxl_writer;

static jxl_encoding *work_of(const pxf_writer *writer)
{
    return ((const jxl_writer *)writer->state)->work;
}

static void release_work(void *argument)
{
    jxl_encoding *work = argument;
    if (work->encoder)
        JxlEncoderDestroy(work->encoder);
    if (work->threads)
        JxlThreadParallelRunnerDestroy(work->threads);
    pxf_text_free(&work->encoded);
    free(work->rows.data);
    free(work);
}

static pxf_status check(JxlEncoderStatus status, const char *what, pxf_error *error)
{
    return status == JXL_ENC_SUCCESS
               ? PXF_OK
               : pxf_fail(error, PXF_ERROR_UNSUPPORTED, "libjxl cannot encode %s", what);
}

static bool is_lossless(const pxf_writer *writer)
{
    return writer->options.lossless || writer->options.quality == LOSSLESS_QUALITY;
}

/* The scale of libjxl's own tools, on which 90 is as good as the eye can tell. */
static float distance_of(int32_t quality)
{
    double q = quality;
    return (float)(q >= 30 ? 0.1 + (100 - q) * 0.09 : 53.0 / 3000 * q * q - 23.0 / 20 * q + 25);
}

static pxf_status write_header(pxf_writer *writer, JxlEncoder *encoder, pxf_error *error)
{
    const pxf_layout_info *layout = pxf_layout_describe(writer->shape.layout);
    pxf_type type = writer->shape.type;
    JxlBasicInfo info;
    JxlEncoderInitBasicInfo(&info);
    info.xsize = (uint32_t)writer->shape.width;
    info.ysize = (uint32_t)writer->shape.height;
    info.bits_per_sample = type == PXF_U8 ? 8 : type == PXF_U16 ? 16 : 32;
    info.exponent_bits_per_sample = type == PXF_F32 ? 8 : 0;
    info.num_color_channels = (uint32_t)layout->colours;
    info.num_extra_channels = layout->alpha;
    info.alpha_bits = layout->alpha ? info.bits_per_sample : 0;
    info.alpha_exponent_bits = layout->alpha ? info.exponent_bits_per_sample : 0;
    info.uses_original_profile = is_lossless(writer) || pxf_jxl_would_clip(writer);
    if (writer->options.timing) {
        pxf_whole_refine_ticks(writer);
        info.have_animation = JXL_TRUE;
        info.animation =
            (JxlAnimationHeader){.tps_numerator = (uint32_t)writer->timing.ticks_per_second,
                                 .tps_denominator = 1,
                                 .num_loops = (uint32_t)PXF_MIN(writer->timing.plays, INT32_MAX)};
    }
    pxf_part *peak = pxf_inventory_next(&writer->metadata.inventory, "jxl", NULL);
    if (peak && peak->code == PXF_JXL_INTENSITY_TARGET) {
        memcpy(&info.intensity_target, peak->data.data, sizeof info.intensity_target);
        peak->fate = PXF_PART_KEPT;
    }
    /* The lower level, which every decoder must read, has limits on depth and size. */
    PXF_TRY(check(JxlEncoderSetCodestreamLevel(encoder, HIGH_LEVEL), "its header", error));
    return check(JxlEncoderSetBasicInfo(encoder, &info), "its header", error);
}

static pxf_status write_colour(pxf_writer *writer, JxlEncoder *encoder, pxf_error *error)
{
    const pxf_metadata *metadata = &writer->metadata;
    JxlColorEncoding encoding;
    bool coded = pxf_jxl_colour_encoding(writer, &encoding);
    if (pxf_whole_writes_profile(writer)) {
        pxf_writer_kept(writer, PXF_PART_ICC);
        return check(JxlEncoderSetICCProfile(encoder, metadata->icc.data, metadata->icc.size),
                     "its colour profile", error);
    }
    if (!coded)
        pxf_inventory_add(&writer->metadata.inventory, &writer->arena,
                          (pxf_part){.kind = PXF_PART_CICP}, "the colour tags");
    return check(JxlEncoderSetColorEncoding(encoder, &encoding), "its colour tags", error);
}

/* The boxes are not compressed, since few programs but libjxl could read them then. */
static pxf_status write_boxes(pxf_writer *writer, JxlEncoder *encoder, pxf_error *error)
{
    enum { DISTANCE_BYTES = 4 }; /* to the TIFF header, which follows at once */
    pxf_blob exif = writer->metadata.exif, xmp = writer->metadata.xmp;
    if (exif.size + xmp.size == 0)
        return PXF_OK;
    PXF_TRY(check(JxlEncoderUseBoxes(encoder), "metadata", error));
    if (exif.size > 0) {
        uint8_t *box = pxf_arena_alloc(&writer->arena, DISTANCE_BYTES + exif.size, 1);
        if (!box)
            return pxf_fail_memory(error, "metadata");
        memcpy(box + DISTANCE_BYTES, exif.data, exif.size);
        PXF_TRY(check(JxlEncoderAddBox(encoder, "Exif", box, DISTANCE_BYTES + exif.size, JXL_FALSE),
                      "its EXIF", error));
    }
    if (xmp.size > 0)
        PXF_TRY(check(JxlEncoderAddBox(encoder, "xml ", xmp.data, xmp.size, JXL_FALSE), "its XMP",
                      error));
    JxlEncoderCloseBoxes(encoder);
    pxf_whole_mark_metadata(writer);
    return PXF_OK;
}

static pxf_status choose_settings(const pxf_writer *writer, JxlEncoderFrameSettings *settings,
                                  pxf_error *error)
{
    bool lossless = is_lossless(writer), progressive = writer->options.progressive;
    bool floats = writer->shape.type == PXF_F32;
    const struct {
        bool applies;
        JxlEncoderFrameSettingId id;
        int value;
    } options[] = {
        {true, JXL_ENC_FRAME_SETTING_EFFORT, EFFORT},
        {lossless, JXL_ENC_FRAME_SETTING_KEEP_INVISIBLE, 1},
        /* With a predictor, libjxl 0.7 stores some floats wrongly, and 0.12 refuses them. */
        {floats && lossless, JXL_ENC_FRAME_SETTING_MODULAR_PREDICTOR, 0},
        {progressive, JXL_ENC_FRAME_SETTING_RESPONSIVE, 1},
        {progressive && !lossless, JXL_ENC_FRAME_SETTING_QPROGRESSIVE_AC, 1},
        {progressive && !lossless, JXL_ENC_FRAME_SETTING_PROGRESSIVE_DC, 1},
    };
    for (size_t i = 0; i < PXF_COUNT(options); i++)
        if (options[i].applies)
            PXF_TRY(
                check(JxlEncoderFrameSettingsSetOption(settings, options[i].id, options[i].value),
                      "with these options", error));
    return check(lossless
                     ? JxlEncoderSetFrameLossless(settings, JXL_TRUE)
                     : JxlEncoderSetFrameDistance(settings, distance_of(writer->options.quality)),
                 "at this quality", error);
}

static pxf_status open_jxl(pxf_writer *writer, pxf_error *error)
{
    /* Gray is held as three colours too. */
    uint64_t samples =
        pxf_pixels_of(&writer->shape) * (3U + pxf_layout_describe(writer->shape.layout)->alpha);
    PXF_TRY(pxf_budget_take(writer->options.budget,
                            samples * (is_lossless(writer) ? LOSSLESS_BYTES : LOSSY_BYTES),
                            "a JPEG XL is encoded whole, which", error));
    jxl_encoding *work = ((jxl_writer *)writer->state)->work = calloc(1, sizeof *work);
    if (!work)
        return pxf_fail_memory(error, "the JPEG XL encoder");
    work->rows = writer->shape;
    if (!(work->rows.data = pxf_pixels_alloc(pxf_image_bytes(&writer->shape))) ||
        !(work->threads = pxf_jxl_create_threads(pxf_threads_of(writer->options.pool))) ||
        !(work->encoder = JxlEncoderCreate(NULL)))
        return pxf_fail_memory(error, "the JPEG XL encoder");
    JxlEncoder *encoder = work->encoder;
    PXF_TRY(check(JxlEncoderSetParallelRunner(encoder, JxlThreadParallelRunner, work->threads),
                  "on threads", error));
    PXF_TRY(write_header(writer, encoder, error));
    PXF_TRY(write_colour(writer, encoder, error));
    if (JxlEncoderGetRequiredCodestreamLevel(encoder) == LOW_LEVEL)
        PXF_TRY(check(JxlEncoderSetCodestreamLevel(encoder, LOW_LEVEL), "its header", error));
    PXF_TRY(write_boxes(writer, encoder, error));
    work->settings = JxlEncoderFrameSettingsCreate(encoder, NULL);
    return choose_settings(writer, work->settings, error);
}

static pxf_status pack_jxl(const pxf_writer *writer, pxf_strip *strip, pxf_error *error)
{
    (void)error;
    pxf_whole_gather(writer, strip, work_of(writer)->rows.data);
    return PXF_OK;
}

static pxf_status queue_rows(const jxl_encoding *work, pxf_error *error)
{
    JxlPixelFormat format = pxf_jxl_pixel_format(&work->rows);
    return check(JxlEncoderAddImageFrame(work->settings, &format, work->rows.data,
                                         pxf_image_bytes(&work->rows)),
                 "its pixels", error);
}

static pxf_status encode_queued(jxl_encoding *work, pxf_error *error)
{
    uint8_t piece[PIECE_BYTES];
    JxlEncoderStatus status;
    do {
        uint8_t *next = piece;
        size_t room = sizeof piece;
        status = JxlEncoderProcessOutput(work->encoder, &next, &room);
        pxf_text_append(&work->encoded, (const char *)piece, (size_t)(next - piece));
    } while (status == JXL_ENC_NEED_MORE_OUTPUT);
    return work->encoded.failed ? pxf_fail_memory(error, "the JPEG XL file")
                                : check(status, "its pixels", error);
}

static pxf_status write_encoded(const pxf_writer *writer, pxf_error *error)
{
    pxf_text *encoded = &work_of(writer)->encoded;
    pxf_status status = pxf_output_write(writer->output, encoded->data, encoded->length, error);
    pxf_text_free(encoded);
    return status;
}

static pxf_status encode_still(void *argument, pxf_error *error)
{
    jxl_encoding *work = argument;
    PXF_TRY(queue_rows(work, error));
    JxlEncoderCloseInput(work->encoder);
    return encode_queued(work, error);
}

static pxf_status finish_still(pxf_writer *writer, pxf_error *error)
{
    jxl_writer *state = writer->state;
    PXF_TRY(pxf_errand_run((pxf_errand){encode_still, release_work}, &state->work, writer->watch,
                           error));
    return write_encoded(writer, error);
}

/* A frame says whether it is the last, so each is encoded only when the next one comes. */
static pxf_status add_frame(pxf_writer *writer, const pxf_image *frame, int64_t delay,
                            pxf_error *error)
{
    jxl_encoding *work = work_of(writer);
    if (writer->frames > 0) {
        PXF_TRY(encode_queued(work, error));
        PXF_TRY(write_encoded(writer, error));
    }
    JxlFrameHeader header;
    JxlEncoderInitFrameHeader(&header);
    header.duration = (uint32_t)PXF_MAX(delay, 1);
    PXF_TRY(check(JxlEncoderSetFrameHeader(work->settings, &header), "a frame's delay", error));
    pxf_strip all = {.rows = frame->data, .stride = frame->stride, .count = frame->height};
    pxf_whole_gather(writer, &all, work->rows.data);
    return queue_rows(work, error);
}

static pxf_status finish_animation(pxf_writer *writer, pxf_error *error)
{
    JxlEncoderCloseInput(work_of(writer)->encoder);
    PXF_TRY(encode_queued(work_of(writer), error));
    return write_encoded(writer, error);
}

static void close_jxl(pxf_writer *writer)
{
    if (work_of(writer))
        release_work(work_of(writer));
}

static const pxf_encoder ANIMATED = {sizeof(jxl_writer), open_jxl, .add_frame = add_frame,
                                     .finish = finish_animation, .close = close_jxl};

const pxf_encoder pxf_jxl_encoder = {sizeof(jxl_writer), open_jxl,
                                     pack_jxl,           .finish = finish_still,
                                     .close = close_jxl, .animated = &ANIMATED};
