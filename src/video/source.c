#include "video/source.h"

#include "base/system.h"
#include "formats/colour.h"
#include "video/boxes.h"
#include "video/lookahead.h"
#include "video/parts.h"
#include "video/y4m.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

pxf_status pxf_video_module_load(const pxf_video_module **module, pxf_error *error)
{
    const pxf_video_module *(*entry)(void);
    PXF_TRY(pxf_module_open("video", "pxf_video_module_entry",
                            "video other than Y4M and numbered images needs a build with FFmpeg's "
                            "libavformat-dev and libswscale-dev",
                            (void *)&entry, error));
    *module = entry();
    if ((*module)->source_size != sizeof(pxf_video) ||
        (*module)->writer_size != sizeof(pxf_frame_writer))
        return pxf_fail(error, PXF_ERROR_UNSUPPORTED, "the video module is of another version");
    return PXF_OK;
}

pxf_ratio pxf_rate_from(double per_second)
{
    if (!(per_second >= 1e-6 && per_second <= 1e6))
        return (pxf_ratio){0};
    double whole = round(per_second * 1.001);
    if (whole >= 12 && fabs(per_second - whole / 1.001) < 0.0005 * whole / 30)
        return (pxf_ratio){(int32_t)whole * 1000, 1001};
    int32_t denominator = 1;
    while (denominator < 1000000 && per_second * denominator < 1e9 &&
           fabs(remainder(per_second * denominator, 1)) > 1e-7)
        denominator++;
    return (pxf_ratio){(int32_t)lround(per_second * denominator), denominator};
}

int64_t pxf_frames_index_at(const pxf_video *video, double seconds)
{
    double index = floor(seconds * pxf_ratio_value(video->info.rate) + 1e-6);
    return (int64_t)fmax(0, fmin(index, (double)(video->info.frames - 1)));
}

void pxf_frames_stamp(pxf_video *video, int64_t index)
{
    pxf_ratio rate = video->info.rate;
    video->frame.index = index;
    video->frame.time = (double)index * rate.denominator / rate.numerator;
    video->frame.duration = (double)rate.denominator / rate.numerator;
    video->frame.aspect = video->info.aspect;
}

void pxf_frames_set_rate(pxf_video *video, pxf_ratio rate)
{
    video->info.rate = rate;
    video->info.duration = (double)video->info.frames / pxf_ratio_value(rate);
    pxf_frames_stamp(video, video->frame.index);
}

pxf_colour_space pxf_frames_colour_space(const pxf_video *video)
{
    return video->file ? pxf_colour_space_of(&video->metadata, video->linear)
                       : pxf_colour_space_of_codes(video->info.primaries, video->info.transfer);
}

pxf_status pxf_frame_reserve(pxf_device *device, const pxf_image *shape, pxf_image *image,
                             pxf_error *error)
{
    if (image->data && pxf_shape_equal(image, shape))
        return PXF_OK;
    pxf_image_destroy(image);
    *image = pxf_image_shape(shape);
    PXF_TRY(pxf_image_create(device, PXF_ON_HOST, image, error));
    return pxf_image_resolve(image, "frame", image, error);
}

/* --- Black frames, for chains that make their own picture --- */

static pxf_status black_next(pxf_video *video, bool *ended, pxf_error *error)
{
    (void)error;
    *ended = false;
    pxf_frames_stamp(video, video->frame.index + 1);
    return PXF_OK;
}

static pxf_status black_seek(pxf_video *video, double seconds, pxf_error *error)
{
    (void)error;
    video->frame.index = (int64_t)(seconds * pxf_ratio_value(video->info.rate)) - 1;
    return PXF_OK;
}

static pxf_status open_black(pxf_video *video, pxf_error *error)
{
    static const pxf_frames_ops ops = {.next = black_next, .seek = black_seek};
    pxf_image shape = {.width = video->options.width, .height = video->options.height};
    if (!shape.width && !shape.height)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "a video without an input needs %s",
                        pxf_option_spelling(video->options.option_names, "width"));
    pxf_image resolved;
    PXF_TRY(pxf_image_resolve(&shape, "picture", &resolved, error));
    video->ops = &ops;
    video->info.seekable = true;
    video->frame.image = shape;
    return PXF_OK;
}

/* --- Opening --- */

static pxf_status open_in_module(pxf_video *video, pxf_error *error)
{
    const pxf_video_module *module;
    pxf_status status = pxf_video_module_load(&module, error);
    if (status != PXF_OK) {
        pxf_error_prefix(error, "%s", video->name);
        return status;
    }
    PXF_TRY(module->open_source(video, NULL, NULL, NULL, error));
    if (video->input && pxf_input_size(video->input) >= 0 &&
        pxf_word_listed("mp4 mov", video->info.container))
        pxf_boxes_list(video->input, &video->metadata.inventory, &video->arena);
    return PXF_OK;
}

static pxf_status open_by_content(pxf_video *video, pxf_reader *reader, pxf_error *error)
{
    if (!video->input) {
        PXF_TRY(pxf_input_open(video->path, &video->input, error));
        video->owns_input = true;
    }
    pxf_input_watch(video->input, video->options.cancelled, video->options.user);
    video->name = pxf_input_name(video->input);
    bool piped = pxf_input_size(video->input) < 0 || strcmp(video->path, "-") == 0;
    video->info.kind = piped ? PXF_VIDEO_PIPE : PXF_VIDEO_FILE;
    if (reader)
        return pxf_stills_source_open(video, reader, error);

    const uint8_t *head;
    size_t length;
    pxf_status status = pxf_input_peek(video->input, sizeof PXF_Y4M_MAGIC, &head, &length, error);
    if (status == PXF_OK && length == 0)
        status = pxf_fail(error, PXF_ERROR_FORMAT, "it is empty");
    if (status != PXF_OK) {
        pxf_error_prefix(error, "%s", video->name);
        return status;
    }
    if (pxf_y4m_signed(head, length)) {
        bool foreign = false;
        status = pxf_y4m_source_open(video, &foreign, error);
        return foreign ? open_in_module(video, error) : status;
    }
    const pxf_format *still;
    PXF_TRY(pxf_format_detect(video->input, &still, error));
    if (!still || pxf_video_named_mjpeg(video->path) || pxf_video_is_heif_sequence(video->input))
        return open_in_module(video, error);
    return pxf_stills_source_open(video, NULL, error);
}

static pxf_status open_reader(pxf_video *video, pxf_reader *reader, pxf_error *error)
{
    if (!video->path)
        return open_black(video, error);
    if (!video->input && strcmp(video->path, "-") != 0)
        video->info.kind = pxf_video_classify(video->path, NULL, 0);
    switch (video->info.kind) {
    case PXF_VIDEO_CAMERA:
        return pxf_camera_source_open(video, error);
    case PXF_VIDEO_URL:
        return open_in_module(video, error);
    case PXF_VIDEO_SEQUENCE:
        return pxf_stills_source_open(video, NULL, error);
    default:
        return open_by_content(video, reader, error);
    }
}

void pxf_frames_report_damage(pxf_video *video)
{
    long long missing = video->damage.missing, patched = video->damage.patched;
    if (video->damage.told)
        return;
    video->damage.told = missing || patched;
    if (missing)
        pxf_log_write(&video->options.log, PXF_LOG_NOTICE, "%s: it is damaged: %lld %s missing",
                      video->name, missing, missing == 1 ? "frame is" : "frames are");
    if (patched)
        pxf_log_write(&video->options.log, PXF_LOG_NOTICE, "%s: %lld damaged %s patched up",
                      video->name, patched, patched == 1 ? "frame was" : "frames were");
}

static const pxf_frames_ops *outer_ops(const pxf_video *video)
{
    return video->lookahead ? &pxf_lookahead_ops : video->ops;
}

/* Describes the next frame, and keeps it for the next call of pxf_frames_next. */
static pxf_status hold_next(pxf_video *video, bool *ended, pxf_error *error)
{
    PXF_TRY(outer_ops(video)->next(video, ended, error));
    const pxf_image *shape = &video->frame.image;
    if (!*ended)
        PXF_TRY(pxf_frames_check_size(video, shape->width, shape->height, error));
    else if (video->frame.index >= 0)
        pxf_frames_report_damage(video);
    if (video->arena.failed)
        return pxf_fail_memory(error, "a video's metadata");
    video->exhausted = *ended;
    video->held = !*ended;
    return PXF_OK;
}

static bool span_is_over(const pxf_video *video)
{
    const pxf_video_options *options = &video->options;
    return options->duration > 0 &&
           !pxf_frame_is_before(&video->frame, options->start + options->duration);
}

/* Leaves the first frame of the span held, or the source exhausted. */
static pxf_status go_to_start(pxf_video *video, pxf_error *error)
{
    double seconds = video->options.start;
    bool ended = false;
    assert(video->held && !video->carried);
    if (video->info.seekable) {
        PXF_TRY(outer_ops(video)->seek(video, seconds, error));
        PXF_TRY(hold_next(video, &ended, error));
    }
    while (!ended && pxf_frame_is_before(&video->frame, seconds)) {
        if (pxf_frames_cancelled(video))
            return pxf_fail(error, PXF_ERROR_CANCELLED, "%s: stopped", video->name);
        PXF_TRY(hold_next(video, &ended, error));
    }
    /* A camera's times count from the frame with which a job starts. */
    if (video->info.kind != PXF_VIDEO_CAMERA)
        video->opening = video->frame;
    return PXF_OK;
}

static bool deinterlaces(const pxf_video *video)
{
    return video->options.deinterlace >= PXF_DEINTERLACE_TOP ||
           (video->options.deinterlace == PXF_DEINTERLACE_TAGGED && !video->file);
}

pxf_status pxf_frames_begin(pxf_video *video, pxf_error *error)
{
    const pxf_video_options *options = &video->options;
    const pxf_ratio rate = pxf_rate_from(options->fps);
    if (video->info.kind != PXF_VIDEO_CAMERA && video->stored.depth &&
        pxf_ratio_value(rate) != pxf_ratio_value(video->info.rate))
        video->new_rate = rate;
    if (options->deinterlace == PXF_DEINTERLACE_TAGGED && !video->info.interlaced)
        pxf_log_write(&options->log, PXF_LOG_NOTICE,
                      "%s: frames that are not tagged as interlaced stay as they are%s",
                      video->name,
                      PXF_ADVICE(options->option_names, "; {field_order=top} overrules the tags"));
    if (video->path && (pxf_ratio_known(video->new_rate) || deinterlaces(video))) {
        bool ended;
        PXF_TRY(pxf_lookahead_open(video, error));
        /* Its first tick is at the start, which a seek reaches sooner. */
        if (options->start == 0 || !video->info.seekable)
            PXF_TRY(hold_next(video, &ended, error));
    }
    return options->start > 0 && video->held ? go_to_start(video, error) : PXF_OK;
}

double pxf_frames_length(const pxf_video *video, double whole)
{
    const double rest = fmax(whole - video->options.start, 0), asked = video->options.duration;
    return asked > 0 && (whole == 0 || asked < rest) ? asked : rest;
}

static pxf_status start(pxf_video *video, pxf_reader *reader, pxf_error *error)
{
    bool ended;
    PXF_TRY(open_reader(video, reader, error));
    PXF_TRY(hold_next(video, &ended, error));
    if (ended)
        return pxf_fail(error, PXF_ERROR_FORMAT, "%s: it holds no frames", video->name);
    video->info.shape = video->frame.image;
    video->info.aspect = video->frame.aspect;
    video->info.interlaced = video->frame_fields != PXF_PROGRESSIVE;
    video->fields = video->options.deinterlace ? PXF_PROGRESSIVE : video->frame_fields;
    pxf_frames_list_picture(video);
    if (video->info.duration == 0)
        video->info.duration = (double)video->info.frames / pxf_ratio_value(video->info.rate);
    return PXF_OK;
}

static pxf_status check_options(const pxf_video_options *options, pxf_error *error)
{
    if (!(isfinite(options->start) && options->start >= 0 && options->duration >= 0))
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "a start and a duration are seconds from 0 up, not %g and %g",
                        options->start, options->duration);
    if (options->fps != 0 && !pxf_ratio_known(pxf_rate_from(options->fps)))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s must be above 0 and at most 1000000",
                        pxf_option_spelling(options->option_names, "fps"));
    if ((unsigned)options->deinterlace > PXF_DEINTERLACE_BOTTOM)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "deinterlace is %d, which is no pxf_deinterlace",
                        (int)options->deinterlace);
    return PXF_OK;
}

pxf_status pxf_frames_open(const pxf_frames_request *request, pxf_video **video, pxf_error *error)
{
    PXF_TRY(check_options(&request->options, error));
    size_t path_bytes = request->path ? strlen(request->path) + 1 : 0;
    pxf_video *made = calloc(1, sizeof *made + path_bytes);
    if (!made)
        return pxf_fail_memory(error, "a video");
    made->path = request->path ? memcpy(made + 1, request->path, path_bytes) : NULL;
    made->name = made->path ? made->path : "the generated video";
    made->input = request->opened;
    made->destination = request->destination;
    made->max_memory = request->max_memory ? request->max_memory : pxf_budget_default();
    made->options = request->options;
    if (!pxf_ratio_known(made->options.rate))
        made->options.rate = pxf_rate_from(made->options.fps);
    if (!made->options.max_pixels)
        made->options.max_pixels = PXF_VIDEO_MAX_PIXELS;
    if (made->options.threads <= 0)
        made->options.threads = pxf_core_count();
    made->info.rate = pxf_ratio_known(made->options.rate) ? made->options.rate : PXF_DEFAULT_RATE;
    made->info.primaries = made->info.transfer = PXF_UNTAGGED;
    made->frame.index = -1;
    pxf_status status = start(made, request->reader, error);
    if (status != PXF_OK) {
        pxf_video_close(made);
        return status;
    }
    *video = made;
    return PXF_OK;
}

/* --- Reading --- */

pxf_status pxf_frames_next(pxf_video *video, bool *ended, pxf_error *error)
{
    video->begun = true;
    *ended = false;
    if (!video->held)
        PXF_TRY(hold_next(video, ended, error));
    /* The first frame past the span stays held, so that every later call ends here too. */
    video->held = !*ended && span_is_over(video);
    *ended = *ended || video->held;
    return PXF_OK;
}

pxf_status pxf_frames_fetch(pxf_video *video, pxf_device *device, pxf_image *pixels,
                            pxf_error *error)
{
    if (!video->ops->fetch) { /* chains take a shape without pixels for black */
        *pixels = video->frame.image;
        return PXF_OK;
    }
    PXF_TRY(pxf_frame_reserve(device, &video->frame.image, pixels, error));
    return outer_ops(video)->fetch(video, pixels, error);
}

/* --- The public calls --- */

pxf_status pxf_video_open(const char *input, const pxf_video_options *options, pxf_video **video,
                          pxf_error *error)
{
    if (!input || !video)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "pxf_video_open needs an input and a result");
    *video = NULL;
    pxf_frames_request request = {.path = input};
    PXF_TRY(pxf_options_read(&request.options, sizeof request.options, options, error));
    static const pxf_option_name members[] = {
        {"max_pixels", NULL}, {"width", "width/height"}, {NULL, NULL}};
    if (!request.options.option_names)
        request.options.option_names = members;
    PXF_TRY(pxf_frames_open(&request, video, error));
    const pxf_status status = pxf_frames_begin(*video, error);
    if (status != PXF_OK) {
        pxf_video_close(*video);
        *video = NULL;
    }
    return status;
}

void pxf_video_close(pxf_video *video)
{
    if (!video)
        return;
    if (video->lookahead)
        pxf_lookahead_ops.close(video);
    if (video->ops && video->ops->close)
        video->ops->close(video);
    if (video->owns_input)
        pxf_input_close(video->input);
    else if (video->input)
        pxf_input_watch(video->input, NULL, NULL);
    pxf_image_destroy(&video->pixels);
    pxf_arena_free(&video->arena);
    free(video);
}

const pxf_video_info *pxf_video_describe(const pxf_video *video)
{
    return video ? &video->info : NULL;
}

pxf_status pxf_video_read(pxf_video *video, const pxf_frame **frame, pxf_error *error)
{
    if (!video || !frame)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "pxf_video_read needs a video and a result");
    *frame = NULL;
    bool ended;
    PXF_TRY(pxf_frames_next(video, &ended, error));
    if (ended)
        return PXF_OK;
    PXF_TRY(pxf_frames_fetch(video, NULL, &video->pixels, error));
    video->lent = video->frame;
    video->lent.image = video->pixels;
    *frame = &video->lent;
    return PXF_OK;
}

pxf_status pxf_video_seek(pxf_video *video, double seconds, pxf_error *error)
{
    if (!video || isnan(seconds))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "pxf_video_seek needs a video and a time");
    if (!video->info.seekable)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s: it cannot seek", video->name);
    if (video->carried)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "%s: it cannot seek while a sink carries its other tracks", video->name);
    video->begun = true;
    video->held = false;
    return outer_ops(video)->seek(video, fmax(seconds, 0), error);
}

int64_t pxf_video_dropped(const pxf_video *video)
{
    return video ? video->dropped : 0;
}
