#include "job/clip.h"

#include "formats/colour.h"
#include "job/recolour.h"
#include "job/video_display.h"
#include "video/fields.h"

#include <math.h>

pxf_status pxf_clip_open(pxf_clip *clip, pxf_video_watch *watch, pxf_error *error)
{
    static const pxf_format any_colours = {.profile = true};
    const pxf_io_options *settings = &clip->settings;
    const pxf_frames_request request = {
        .path = clip->file.path,
        .opened = clip->source.input,
        .reader = clip->source.reader,
        .max_memory = settings->max_memory,
        .destination = &any_colours,
        .options = {.threads = settings->threads,
                    .max_pixels = settings->max_pixels,
                    .cancelled = pxf_video_watch_poll,
                    .user = watch,
                    .log = settings->log,
                    .option_names = settings->option_names},
    };
    clip->kept = 1;
    PXF_TRY(pxf_frames_open(&request, &clip->video, error));
    if (settings->deinterlace && clip->video->info.interlaced) {
        clip->video->options.deinterlace = PXF_DEINTERLACE_TAGGED;
        clip->video->fields = PXF_PROGRESSIVE;
        PXF_TRY(pxf_frames_begin(clip->video, error));
    }
    return pxf_frames_next(clip->video, &clip->ended, error);
}

/* Editors mix the primaries of standard and high definition as they are, and many files have no
 * tag that would tell them apart. */
static bool is_ordinary_video(const pxf_colour_space *space)
{
    enum { BT470BG = 5, SMPTE240 = 7 };
    const int32_t code = pxf_code_of_primaries(&space->primaries);
    return !space->icc_size && space->curve == PXF_CURVE_SRGB &&
           (code == PXF_H273_BT709 || (code >= BT470BG && code <= SMPTE240));
}

pxf_colour_space pxf_clip_colour_space(const pxf_clip *clip)
{
    const pxf_colour_space own = pxf_frames_colour_space(clip->video);
    if (clip->video->file || !is_ordinary_video(&own))
        return own;
    return clip->goal && is_ordinary_video(&clip->goal->space) ? clip->goal->space : PXF_SRGB_SPACE;
}

static bool changes_colours(const pxf_clip *clip)
{
    const pxf_colour_space own = pxf_clip_colour_space(clip);
    return clip->goal && !pxf_colour_space_equal(&own, &clip->goal->space);
}

static bool needs_converting(const pxf_clip *clip)
{
    const pxf_video *video = clip->video;
    return clip->packed || clip->squared || video->info.rotation || video->info.mirrored ||
           video->fields != PXF_PROGRESSIVE || changes_colours(clip);
}

static pxf_status turn_upright(pxf_clip *clip, pxf_image *picture, pxf_error *error)
{
    const pxf_video *video = clip->video;
    if (!clip->turner) {
        PXF_TRY(pxf_chain_open_converter(clip->settings.threads, &clip->turner, error));
        PXF_TRY(
            pxf_chain_add_turn(clip->turner, 0, video->info.rotation, video->info.mirrored, error));
        if (clip->squared)
            PXF_TRY(pxf_chain_square_pixels(clip->turner, video, error));
    }
    pxf_image from = clip->stored, packed = pxf_shape_packed(&from), upright;
    if (pxf_layout_describe(from.layout)->yuv)
        packed.type = PXF_U16;
    if (video->fields != PXF_PROGRESSIVE && pxf_fields_share_chroma(&from)) {
        PXF_TRY(pxf_fields_view(&clip->stored, &clip->field_chroma, &from, error));
        pxf_fields_spread(&clip->stored, &from);
    }
    PXF_TRY(pxf_chain_output(clip->turner, &packed, &upright, error));
    PXF_TRY(pxf_frame_reserve(NULL, &upright, picture, error));
    return pxf_chain_run(clip->turner, &from, picture, error);
}

static pxf_status convert(pxf_clip *clip, pxf_image *picture, pxf_error *error)
{
    PXF_TRY(turn_upright(clip, picture, error));
    if (!changes_colours(clip))
        return PXF_OK;
    const pxf_colour_space own = pxf_clip_colour_space(clip);
    const pxf_log *log = clip->told_of_colours ? NULL : &clip->settings.log;
    clip->told_of_colours = true;
    pxf_image converted = {0};
    const pxf_status status =
        pxf_image_recolour(picture, &own, clip->goal, clip->video->name, log, &converted, error);
    if (converted.data) {
        pxf_image_destroy(picture);
        *picture = converted;
    }
    return status;
}

static pxf_status describe_next(pxf_clip *clip, pxf_error *error)
{
    pxf_video *video = clip->video;
    PXF_TRY(pxf_frames_next(video, &clip->ended, error));
    if (!clip->ended)
        return PXF_OK;
    clip->end = fmax(clip->end, video->end);
    if (clip->plays++ == 0)
        clip->length = clip->end;
    const pxf_animation *animation = video->animation;
    if (!animation || clip->plays == animation->timing.plays || clip->end <= clip->start)
        return PXF_OK;
    clip->start = clip->end;
    PXF_TRY(pxf_video_seek(video, 0, error));
    return pxf_frames_next(video, &clip->ended, error);
}

static bool has_come(const pxf_clip *clip, double moment, double time)
{
    const pxf_frame now = {.time = time, .duration = clip->video->frame.duration};
    return !pxf_frame_is_before(&now, moment);
}

pxf_status pxf_clip_show(pxf_clip *clip, double time, pxf_image *picture, pxf_error *error)
{
    const pxf_frame *next = &clip->video->frame;
    const bool converts = needs_converting(clip);
    pxf_image *fresh = NULL;
    while (!clip->ended && has_come(clip, clip->start + next->time, time)) {
        if (pxf_frames_cancelled(clip->video))
            return pxf_fail(error, PXF_ERROR_CANCELLED, "%s: stopped", clip->video->name);
        if (!fresh) {
            clip->showing = (clip->showing + 1) % clip->kept;
            fresh = &clip->pictures[clip->showing];
        }
        PXF_TRY(pxf_frames_fetch(clip->video, NULL, converts ? &clip->stored : fresh, error));
        clip->end = clip->start + next->time + next->duration;
        /* Damage further on counts only once its frame is wanted. */
        if (describe_next(clip, &clip->failure) != PXF_OK)
            clip->ended = true;
    }
    if (clip->failure.status != PXF_OK && has_come(clip, clip->end, time))
        return pxf_fail(error, clip->failure.status, "%.2000s", clip->failure.message);
    if (fresh && converts)
        PXF_TRY(convert(clip, fresh, error));
    *picture = clip->pictures[clip->showing];
    return PXF_OK;
}

bool pxf_clip_is_over(const pxf_clip *clip, double time)
{
    return clip->plays > 0 && has_come(clip, clip->length, time);
}

void pxf_clip_mention_end(pxf_clip *clip, double time)
{
    if (clip->told_of_end || !clip->ended || !has_come(clip, clip->end, time) ||
        clip->video->info.kind == PXF_VIDEO_NONE)
        return;
    clip->told_of_end = true;
    pxf_log_write(&clip->settings.log, PXF_LOG_NOTICE,
                  "%s: it ends first, at %.3f s; its last frame is held", clip->video->name,
                  clip->end);
}

void pxf_clip_close(pxf_clip *clip)
{
    pxf_video_close(clip->video);
    pxf_source_close(&clip->source);
    pxf_chain_destroy(clip->turner);
    pxf_image_destroy(&clip->stored);
    pxf_image_destroy(&clip->field_chroma);
    for (size_t i = 0; i < PXF_COUNT(clip->pictures); i++)
        pxf_image_destroy(&clip->pictures[i]);
}
