#include "worker/source.h"

/* Stills have frames too, for chains that use the time. */
static const double STILL_RATE = 60, UNKNOWN_RATE = 25;
/* Further ahead than this, seeking beats decoding every frame between. */
static const double LONGEST_WALK = 1;
static const double TIME_TOLERANCE = 1e-6;

void view_source_close(view_source *source)
{
    pxf_video_close(source->video);
    pxf_chain_destroy(source->turn);
    pxf_image_destroy(&source->owned);
    pxf_free(source->colours);
    *source = (view_source){.aspect = 1, .changes = source->changes + 1};
}

static void open_video(view_source *source, const view_subject *subject, pxf_log log)
{
    pxf_video_options options = {.size = sizeof options,
                                 .width = subject->width,
                                 .height = subject->height,
                                 .log = log,
                                 .option_names = view_option_names};
    if (pxf_video_open(subject->input, &options, &source->video, &source->error) != PXF_OK ||
        pxf_video_colours(source->video, &source->colours, &source->error) != PXF_OK)
        return;
    const pxf_video_info *info = pxf_video_describe(source->video);
    source->moment = (view_moment){.motion = info->kind == PXF_VIDEO_CAMERA ? VIEW_CAMERA
                                             : info->seekable               ? VIEW_SEEKABLE
                                                                            : VIEW_STREAM,
                                   .duration = info->duration};
    if (!info->rotation && !info->mirrored)
        return;
    g_autofree char *turn =
        g_strdup_printf("rotate(%d)%s", info->rotation, info->mirrored ? " | flip" : "");
    pxf_device *cpu = NULL;
    if (pxf_device_open("cpu", NULL, &cpu, &source->error) == PXF_OK)
        pxf_chain_create(cpu, turn, NULL, &source->turn, &source->error);
    pxf_device_close(cpu);
}

/* Only its header tells whether an image file is an animation. */
bool view_source_moves(const char *path)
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
    if (!subject->input) {
        source->image = (pxf_image){.width = subject->width, .height = subject->height};
    } else if (view_source_moves(subject->input)) {
        open_video(source, subject, log);
    } else if (!pxf_image_read(subject->input, &options, &source->owned, NULL, &source->error)) {
        source->image = source->owned;
        options.log = (pxf_log){0};
        pxf_file_colours(subject->input, &options, &source->colours, &source->error);
    }
}

pxf_status view_image_reserve(pxf_image *room, const pxf_image *shape, pxf_error *error)
{
    if (room->data && room->width == shape->width && room->height == shape->height &&
        room->type == shape->type && room->layout == shape->layout &&
        room->matrix == shape->matrix && room->range == shape->range)
        return PXF_OK;
    pxf_image_destroy(room);
    *room = (pxf_image){.width = shape->width,
                        .height = shape->height,
                        .type = shape->type,
                        .layout = shape->layout,
                        .matrix = shape->matrix,
                        .range = shape->range,
                        .site = shape->site};
    return pxf_image_create(NULL, PXF_ON_HOST, room, error);
}

/* A stream's last frame cannot be had again once the next read has found the end. */
static bool keep_copy(view_source *source)
{
    if (view_image_reserve(&source->owned, &source->image, &source->error) != PXF_OK ||
        pxf_image_copy(&source->image, &source->owned, &source->error) != PXF_OK)
        return false;
    source->image = source->owned;
    return true;
}

/* Not as a part of the user's chain, whose `$input`, steps and draws it would disturb. */
static bool turn_upright(view_source *source)
{
    pxf_image shape;
    if (pxf_chain_output(source->turn, &source->image, &shape, &source->error) != PXF_OK)
        return false;
    if (shape.layout >= PXF_YUV420P && shape.layout <= PXF_YUYV)
        shape = (pxf_image){.width = shape.width,
                            .height = shape.height,
                            .type = shape.type == PXF_U8 ? PXF_U8 : PXF_U16,
                            .layout = PXF_RGB};
    if (view_image_reserve(&source->owned, &shape, &source->error) != PXF_OK ||
        pxf_chain_run(source->turn, &source->image, &source->owned, &source->error) != PXF_OK)
        return false;
    source->image = source->owned;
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
    const pxf_ratio aspect = frame->aspect;
    source->aspect = aspect.numerator > 0 && aspect.denominator > 0
                         ? CLAMP((double)aspect.numerator / aspect.denominator, 0.01, 100)
                         : 1;
    if (pxf_video_describe(source->video)->rotation % 180)
        source->aspect = 1 / source->aspect;
    source->changes++;
    moment->frame = frame->index;
    moment->time = frame->time;
    moment->next_time = frame->time + (frame->duration > 0 ? frame->duration : usual);
    if (source->turn)
        return turn_upright(source);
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
