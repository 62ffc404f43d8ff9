/* Frames as one animated image file. A frame waits for the next, whose time gives its delay. One
 * frame alone becomes a still picture. */
#include "base/system.h"
#include "video/parts.h"
#include "video/sink.h"
#include "video/source.h"

#include <math.h>
#include <stdlib.h>

/* MPEG's clock, in which the times of most video are whole. */
enum { USUAL_TICKS = 90000, MOST_TICKS = 1000000 };

/* The seconds by which a container may have rounded its length. */
static const double END_ROUNDING = 0.001;

typedef struct animation_writer {
    pxf_pool *pool;
    pxf_budget budget;
    pxf_writer *file;
    pxf_frame waiting;
    int64_t taken;
    bool told_of_speed;
} animation_writer;

/* Whatever has no loop count of its own runs for ever, as animations usually do. */
static pxf_timing choose_timing(const pxf_frame_writer *writer)
{
    const pxf_video *source = writer->options.source;
    int64_t ticks = pxf_common_multiple(writer->options.rate.numerator, USUAL_TICKS);
    pxf_timing timing = {.ticks_per_second = ticks <= MOST_TICKS ? ticks : USUAL_TICKS};
    if (source && source->animation)
        timing.plays = source->animation->timing.plays;
    /* A delay that is too short to be obeyed is 0.1 s, which must be whole too. */
    if (source && source->animation && source->times) {
        ticks = source->animation->timing.ticks_per_second;
        timing.ticks_per_second = ticks <= MOST_TICKS ? pxf_common_multiple(ticks, 10) : ticks;
    }
    return timing;
}

static pxf_status open_file(pxf_frame_writer *writer, bool moves, pxf_error *error)
{
    animation_writer *self = writer->state;
    pxf_timing timing = choose_timing(writer);
    pxf_writer_options options = writer->encoding;
    options.timing = moves ? &timing : NULL;
    options.cover = moves && writer->cover;
    options.budget = &self->budget;
    options.pool = self->pool;
    return pxf_writer_open(writer->output, writer->stills, &writer->shape, &options, &self->file,
                           error);
}

/* A delay that players do not obey goes on as it is stored, to a format whose players do the same.
 */
static double delay_to_store(pxf_frame_writer *writer, double shown)
{
    animation_writer *self = writer->state;
    const pxf_video *source = writer->options.source;
    double least = writer->stills->least_delay;
    int64_t index = self->taken - 1 - writer->cover;
    if (index < 0)
        return 0;
    index += source ? source->opening.index : 0;
    if (source && source->times && least > 0 && index < source->animation->frames &&
        fabs(shown - pxf_animation_seconds(source->animation, (int32_t)index)) < 1e-7)
        shown = (double)source->animation->delays[index] /
                (double)source->animation->timing.ticks_per_second;
    bool as_in_source = source && source->times && shown < source->file->format->least_delay;
    if (shown > 0 && shown < least - 1e-7 && !as_in_source && !self->told_of_speed) {
        self->told_of_speed = true;
        pxf_log_write(&writer->options.log, PXF_LOG_NOTICE,
                      "%s: frames last less than %g ms, and browsers slow such frames to 100 ms",
                      writer->name, least * 1000);
    }
    return shown;
}

static pxf_status write_waiting(pxf_frame_writer *writer, double shown, pxf_error *error)
{
    animation_writer *self = writer->state;
    if (!self->file)
        PXF_TRY(open_file(writer, true, error));
    return pxf_writer_add_frame(self->file, &self->waiting.image, delay_to_store(writer, shown),
                                error);
}

static pxf_status write_frame(pxf_frame_writer *writer, const pxf_frame *frame, pxf_error *error)
{
    animation_writer *self = writer->state;
    pxf_frame *waiting = &self->waiting;
    double shown = frame->time - waiting->time;
    if (self->taken > 0)
        PXF_TRY(write_waiting(writer, fmax(shown, 0), error));
    waiting->time = self->taken > 0 ? fmax(frame->time, waiting->time) : frame->time;
    waiting->duration = frame->duration;
    self->taken++;
    return pxf_image_copy(&frame->image, &waiting->image, error);
}

static double last_duration(const pxf_frame_writer *writer, const pxf_frame *last)
{
    const pxf_video *source = writer->options.source;
    if (source && source->exhausted && source->frame.time == last->time &&
        source->end > last->time && fabs(source->end - last->time - last->duration) > END_ROUNDING)
        return source->end - last->time;
    bool known = last->duration > 0 && last->duration < 1e9;
    return known ? last->duration : 1 / pxf_ratio_value(writer->options.rate);
}

static pxf_status finish(pxf_frame_writer *writer, bool whole, pxf_error *error)
{
    (void)whole;
    animation_writer *self = writer->state;
    const pxf_image *last = &self->waiting.image;
    if (self->taken == 1) {
        PXF_TRY(open_file(writer, false, error));
        PXF_TRY(pxf_writer_write(self->file, last->data, last->stride, last->height, error));
    } else {
        PXF_TRY(write_waiting(writer, last_duration(writer, &self->waiting), error));
        PXF_TRY(pxf_writer_end_frames(self->file, error));
    }
    pxf_frame_writer_adopt(writer, self->file);
    return PXF_OK;
}

static void close_writer(pxf_frame_writer *writer)
{
    animation_writer *self = writer->state;
    pxf_writer_close(self->file);
    pxf_pool_destroy(self->pool);
    pxf_image_destroy(&self->waiting.image);
    free(self);
}

pxf_status pxf_animation_writer_open(pxf_frame_writer *writer, pxf_error *error)
{
    static const pxf_writer_ops ops = {write_frame, finish, close_writer};
    animation_writer *self = calloc(1, sizeof *self);
    if (!self)
        return pxf_fail_memory(error, "an animation");
    writer->state = self;
    writer->ops = &ops;
    pxf_image packed = pxf_shape_packed(&writer->shape);
    writer->shape = pxf_format_fit(writer->stills, &packed);
    pxf_event event = {.kind = PXF_EVENT_ENCODER_CHOSEN, .name = writer->stills->name};
    pxf_event_send(&writer->options.listener, &writer->options.log, event,
                   "%s: encoding %s with %s", writer->name, pxf_layout_name(writer->shape.layout),
                   event.name);
    if (writer->options.encoder_options && writer->options.encoder_options[0])
        pxf_log_write(&writer->options.log, PXF_LOG_NOTICE,
                      "%s: FFmpeg does not write %s, so %s has no effect", writer->name, event.name,
                      pxf_option_spelling(writer->options.option_names, "encoder_options"));
    self->budget.limit = writer->max_memory;
    self->budget.option_names = writer->options.option_names;
    PXF_TRY(pxf_budget_take(&self->budget, pxf_image_bytes(&writer->shape), "a frame", error));
    PXF_TRY(pxf_frame_reserve(NULL, &writer->shape, &self->waiting.image, error));
    self->pool = pxf_pool_create(writer->threads > 0 ? writer->threads : pxf_core_count());
    return self->pool ? PXF_OK : pxf_fail_memory(error, "threads");
}
