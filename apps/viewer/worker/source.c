#include "worker/source.h"

#include <stdio.h>

/* Stills have frames too, for chains that use the time. */
static const double STILL_RATE = 60, UNKNOWN_RATE = 25;
/* Further ahead than this, seeking beats decoding every frame between. */
static const double LONGEST_WALK = 1;
static const double TIME_TOLERANCE = 1e-6;

void view_source_close(view_source *source)
{
    pxf_video_close(source->video);
    pxf_image_destroy(&source->owned);
    *source = (view_source){.changes = source->changes + 1};
}

static void open_video(view_source *source, const view_subject *subject, pxf_log log)
{
    pxf_video_options options = {.size = sizeof options,
                                 .width = subject->width,
                                 .height = subject->height,
                                 .log = log,
                                 .option_names = view_option_names};
    if (pxf_video_open(subject->input, &options, &source->video, &source->error) != PXF_OK)
        return;
    const pxf_video_info *info = pxf_video_describe(source->video);
    source->moment = (view_moment){.motion = info->kind == PXF_VIDEO_CAMERA ? VIEW_CAMERA
                                             : info->seekable               ? VIEW_SEEKABLE
                                                                            : VIEW_STREAM,
                                   .duration = info->duration};
    if (info->rotation || info->mirrored)
        snprintf(source->turn, sizeof source->turn, "rotate(%d)%s", info->rotation,
                 info->mirrored ? " | flip" : "");
}

/* Only its header tells whether an image file is an animation. */
static bool moves(const char *path)
{
    pxf_file_kind kind;
    pxf_file_summary summary;
    bool video = pxf_video_detect(path) != PXF_VIDEO_NONE;
    if (pxf_file_classify(path, &kind, NULL) != PXF_OK || kind != PXF_FILE_IMAGE ||
        pxf_file_describe(path, NULL, &summary, NULL) != PXF_OK)
        return video;
    /* Motion JPEG begins as a photograph does. */
    return summary.frames > 0 || (video && g_str_equal(summary.format, "jpeg"));
}

void view_source_open(view_source *source, const view_subject *subject, pxf_log log)
{
    view_source_close(source);
    pxf_io_options options = {
        .size = sizeof options, .log = log, .option_names = view_option_names};
    pxf_file_summary summary;
    if (!subject->input) {
        source->image = (pxf_image){.width = subject->width, .height = subject->height};
    } else if (moves(subject->input)) {
        open_video(source, subject, log);
    } else if (!pxf_image_read(subject->input, &options, &source->owned, &summary,
                               &source->error)) {
        source->image = source->owned;
        source->linear = summary.linear;
    }
}

/* A stream's last frame cannot be had again once the next read has found the end. */
static bool keep_copy(view_source *source)
{
    const pxf_image *from = &source->image;
    pxf_image *to = &source->owned;
    if (to->width != from->width || to->height != from->height || to->type != from->type ||
        to->layout != from->layout || to->matrix != from->matrix || to->range != from->range) {
        pxf_image_destroy(to);
        *to = (pxf_image){.width = from->width,
                          .height = from->height,
                          .type = from->type,
                          .layout = from->layout,
                          .matrix = from->matrix,
                          .range = from->range,
                          .site = from->site};
        if (pxf_image_create(NULL, PXF_ON_HOST, to, &source->error) != PXF_OK)
            return false;
    }
    if (pxf_image_copy(from, to, &source->error) != PXF_OK)
        return false;
    source->image = *to;
    return true;
}

static bool read_frame(view_source *source)
{
    view_moment *moment = &source->moment;
    const pxf_frame *frame;
    if (pxf_video_read(source->video, &frame, &source->error) != PXF_OK)
        return false;
    moment->ended = !frame;
    if (!frame)
        return false;
    pxf_ratio rate = pxf_video_describe(source->video)->rate;
    double usual =
        rate.numerator > 0 ? (double)rate.denominator / rate.numerator : 1 / UNKNOWN_RATE;
    source->since = MIN(moment->next_time, frame->time);
    source->image = frame->image;
    source->changes++;
    moment->frame = frame->index;
    moment->time = frame->time;
    moment->next_time = frame->time + (frame->duration > 0 ? frame->duration : usual);
    return moment->motion == VIEW_SEEKABLE || keep_copy(source);
}

static void seek(view_source *source, double time)
{
    source->image = (pxf_image){0};
    source->moment.next_time = time;
    if (pxf_video_seek(source->video, time, &source->error) == PXF_OK)
        read_frame(source);
}

static void walk(view_source *source, double time)
{
    view_moment *moment = &source->moment;
    while (!moment->ended && (!source->image.data || time + TIME_TOLERANCE >= moment->next_time)) {
        if (read_frame(source))
            continue;
        if (moment->ended && moment->motion == VIEW_SEEKABLE) {
            seek(source, time);
            moment->ended = true;
        }
        return;
    }
}

static void go_to_frame(view_source *source, double time, bool playing)
{
    const view_moment *moment = &source->moment;
    if (moment->motion == VIEW_CAMERA) {
        if (playing || !source->image.data)
            read_frame(source);
    } else if (moment->motion == VIEW_SEEKABLE &&
               (time + TIME_TOLERANCE < source->since || time > moment->next_time + LONGEST_WALK)) {
        seek(source, time);
    } else {
        /* A stream that was opened anew starts its times again. */
        walk(source, moment->motion == VIEW_STREAM && !source->image.data ? 0 : time);
    }
}

void view_source_go_to(view_source *source, double time, bool playing)
{
    if (!source->video) {
        source->moment = (view_moment){.frame = (int64_t)(time * STILL_RATE + TIME_TOLERANCE),
                                       .time = time,
                                       .next_time = time + 1 / STILL_RATE};
        return;
    }
    bool retry = source->error.status != PXF_OK && source->moment.motion == VIEW_SEEKABLE;
    source->error.status = PXF_OK;
    if (retry)
        seek(source, time);
    else
        go_to_frame(source, time, playing);
    if (source->error.status == PXF_OK && !source->image.data)
        source->error = (pxf_error){PXF_ERROR_FORMAT, "the video has no frames"};
}
