#include "video/lookahead.h"

#include "video/deinterlace.h"
#include "video/source.h"

#include <stdlib.h>

enum { BEFORE, NOW, AFTER, KEPT };

typedef struct kept_frame {
    pxf_frame frame;
    pxf_image pixels;
    pxf_fields fields;
    bool present;
} kept_frame;

typedef struct pxf_lookahead {
    kept_frame kept[KEPT];
    pxf_frame read;    /* the reader's latest, from which it counts on */
    bool drained;      /* it has no more */
    pxf_error failure; /* its own, which counts only once that frame is wanted */
    int64_t tick;      /* of the new rate, from the start */
    bool sought;       /* the next frame is the one that is showing at `target` */
    double target;
} pxf_lookahead;

static pxf_fields fields_of(const pxf_video *video)
{
    const pxf_deinterlace asked = video->options.deinterlace;
    return asked == PXF_DEINTERLACE_TAGGED   ? video->frame_fields
           : asked == PXF_DEINTERLACE_TOP    ? PXF_TOP_FIRST
           : asked == PXF_DEINTERLACE_BOTTOM ? PXF_BOTTOM_FIRST
                                             : PXF_PROGRESSIVE;
}

/* Takes the frame that the reader describes. */
static pxf_status keep(pxf_video *video, kept_frame *kept, pxf_error *error)
{
    const pxf_image *shape = &video->frame.image;
    PXF_TRY(pxf_frames_check_size(video, shape->width, shape->height, error));
    PXF_TRY(pxf_frame_reserve(NULL, shape, &kept->pixels, error));
    PXF_TRY(video->ops->fetch(video, &kept->pixels, error));
    kept->frame = video->frame;
    kept->fields = fields_of(video);
    kept->present = true;
    return PXF_OK;
}

/* Has the frame after at hand, if there is one. Only being cancelled is a failure here. */
static pxf_status look_ahead(pxf_video *video, pxf_error *error)
{
    pxf_lookahead *self = video->lookahead;
    if (self->kept[AFTER].present || self->drained)
        return PXF_OK;
    const pxf_frame shown = video->frame;
    video->frame = self->read;
    pxf_status status = video->ops->next(video, &self->drained, &self->failure);
    if (status == PXF_OK && !self->drained)
        status = keep(video, &self->kept[AFTER], &self->failure);
    self->read = video->frame;
    video->frame = shown;
    if (status == PXF_ERROR_CANCELLED) {
        self->failure.status = PXF_OK;
        return pxf_fail(error, status, "%s: stopped", video->name);
    }
    self->drained |= status != PXF_OK;
    self->failure.status = status;
    return PXF_OK;
}

static pxf_status advance(pxf_video *video, pxf_error *error)
{
    kept_frame *kept = video->lookahead->kept;
    const kept_frame spare = {.pixels = kept[BEFORE].pixels};
    kept[BEFORE] = kept[NOW];
    kept[NOW] = kept[AFTER];
    kept[AFTER] = spare;
    return look_ahead(video, error);
}

static bool has_come(const pxf_frame *frame, double moment, double time)
{
    return !pxf_frame_is_before(&(pxf_frame){.time = time, .duration = frame->duration}, moment);
}

static pxf_status advance_to(pxf_video *video, double time, pxf_error *error)
{
    const kept_frame *kept = video->lookahead->kept, *after = &kept[AFTER];
    while (after->present &&
           (!kept[NOW].present || has_come(&after->frame, after->frame.time, time)))
        PXF_TRY(advance(video, error));
    return PXF_OK;
}

static pxf_status next(pxf_video *video, bool *ended, pxf_error *error)
{
    pxf_lookahead *self = video->lookahead;
    const kept_frame *now = &self->kept[NOW];
    const double rate = pxf_ratio_value(video->new_rate), start = video->options.start;
    const double time = rate > 0 ? start + (double)self->tick / rate : self->target;
    PXF_TRY(look_ahead(video, error));
    PXF_TRY(rate > 0 || self->sought ? advance_to(video, time, error) : advance(video, error));
    self->sought = false;
    const double end = fmax(now->frame.time + now->frame.duration, video->end);
    *ended = !now->present ||
             (rate > 0 && !self->kept[AFTER].present && has_come(&now->frame, end, time));
    if (*ended && self->failure.status != PXF_OK)
        return pxf_fail(error, self->failure.status, "%.2000s", self->failure.message);
    if (*ended)
        return PXF_OK;
    video->frame = now->frame;
    if (rate > 0) {
        video->frame.time = time;
        video->frame.duration = 1 / rate;
        video->frame.index = llround(start * rate) + self->tick++;
    }
    return PXF_OK;
}

static const pxf_image *neighbour(const kept_frame *kept, int32_t side)
{
    const pxf_image *pixels = &kept[side].pixels;
    return kept[side].present && pxf_shape_equal(pixels, &kept[NOW].pixels) ? pixels : NULL;
}

static pxf_status fetch(pxf_video *video, const pxf_image *into, pxf_error *error)
{
    const kept_frame *kept = video->lookahead->kept;
    if (kept[NOW].fields == PXF_PROGRESSIVE)
        return pxf_image_copy(&kept[NOW].pixels, into, error);
    pxf_deinterlace_frame(neighbour(kept, BEFORE), &kept[NOW].pixels, neighbour(kept, AFTER),
                          kept[NOW].fields, into);
    return PXF_OK;
}

/* The reader goes a little further back, for the frame before. */
static pxf_status seek(pxf_video *video, double seconds, pxf_error *error)
{
    pxf_lookahead *self = video->lookahead;
    const double rate = pxf_ratio_value(video->new_rate), start = video->options.start;
    if (rate > 0) {
        const double last = ceil((video->info.duration - start) * rate - 1e-6) - 1;
        const double tick = floor((seconds - start) * rate + 1e-6);
        self->tick = (int64_t)fmax(fmin(tick, seconds > start ? last : 0), ceil(-start * rate));
        seconds = start + (double)self->tick / rate;
    }
    for (int32_t i = 0; i < KEPT; i++)
        self->kept[i].present = false;
    self->drained = false;
    self->failure.status = PXF_OK;
    self->sought = true;
    self->target = seconds;
    video->frame = self->read;
    const double lead = 1.5 / pxf_ratio_value(video->info.rate);
    PXF_TRY(video->ops->seek(video, fmax(seconds - lead, 0), error));
    self->read = video->frame;
    return PXF_OK;
}

static void close_lookahead(pxf_video *video)
{
    for (int32_t i = 0; i < KEPT; i++)
        pxf_image_destroy(&video->lookahead->kept[i].pixels);
    free(video->lookahead);
}

const pxf_frames_ops pxf_lookahead_ops = {
    .next = next, .fetch = fetch, .seek = seek, .close = close_lookahead};

pxf_status pxf_lookahead_open(pxf_video *video, pxf_error *error)
{
    pxf_lookahead *self = video->lookahead = calloc(1, sizeof *self);
    if (!self)
        return pxf_fail_memory(error, "a video");
    self->read = video->frame;
    return keep(video, &self->kept[AFTER], error);
}
