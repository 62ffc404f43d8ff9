#include "job/video_job.h"

#include "base/system.h"
#include "engine/chain.h"
#include "engine/steps.h"
#include "formats/colour.h"
#include "job/originals.h"
#include "job/settings.h"
#include "job/video_losses.h"
#include "job/video_pipeline.h"
#include "video/parts.h"
#include "video/pattern.h"

#include <math.h>
#include <string.h>

typedef struct job {
    const pxf_io_options *options;
    pxf_video_watch watch;
    pxf_video *source;
    pxf_video_sink *sink;
    pxf_chain *chain; /* the caller's steps, and ours around them */
    int64_t limit;
    bool replaces;           /* the output is to take the input's place */
    pxf_colour_goal colours; /* of the chain's second images */
} job;

static bool is_numbered(const char *output, const pxf_io_options *options)
{
    return !options->plain_output && pxf_pattern_numbered(output);
}

bool pxf_video_job_wanted(const char *input, const char *output, const pxf_io_options *options)
{
    return pxf_container_find(output, options->format) || is_numbered(output, options) ||
           (input && pxf_video_classify(input, NULL, 0) != PXF_VIDEO_NONE);
}

/* --- The source --- */

/* What tells which colours of an image file need no converting. */
static const pxf_format *destination(const job *self)
{
    static const pxf_format encoded = {.name = "video", .cicp = true};
    const pxf_frame_writer *writer = &self->sink->writer;
    if (self->options->strip || self->options->srgb)
        return NULL;
    return writer->stills ? writer->stills : writer->container->muxer ? &encoded : NULL;
}

static pxf_status check_options(const job *self, pxf_error *error)
{
    const pxf_io_options *options = self->options;
    const pxf_video *source = self->source;
    pxf_video_kind kind = source->info.kind;
    if (source->path && kind != PXF_VIDEO_CAMERA && (options->width || options->height))
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "%s: %s is for cameras and generated pictures; to scale, use "
                        "%s'resize(%d, %d)'",
                        source->name, pxf_option_spelling(options->option_names, "width"),
                        PXF_ADVICE(options->option_names, "{chain} "), options->width,
                        options->height);
    pxf_ratio asked = source->options.rate;
    if (pxf_ratio_known(asked) && kind != PXF_VIDEO_CAMERA &&
        pxf_ratio_value(asked) != pxf_ratio_value(source->info.rate))
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "%s: a video keeps its own timing; %s is for cameras, animations, "
                        "numbered images and generated pictures",
                        source->name, pxf_option_spelling(options->option_names, "fps"));
    /* Image files are converted as they are read, but decoded video is not. */
    if (options->srgb && source->stored.depth &&
        (source->metadata.icc.size ||
         !pxf_colours_are_ordinary(source->info.primaries, source->info.transfer)))
        return pxf_fail(error, PXF_ERROR_UNSUPPORTED,
                        "%s: %s cannot convert the colours of video; without it they keep their "
                        "tags",
                        source->name, pxf_option_spelling(options->option_names, "srgb"));
    return PXF_OK;
}

static pxf_status open_source(job *self, const char *input, pxf_input *opened, pxf_reader *reader,
                              pxf_error *error)
{
    const pxf_io_options *options = self->options;
    pxf_frames_request request = {
        .path = input,
        .opened = opened,
        .reader = reader,
        .max_memory = options->max_memory,
        .destination = destination(self),
        .options = {.width = options->width,
                    .height = options->height,
                    .rate = pxf_rate_from(options->fps),
                    .threads = options->threads,
                    .max_pixels = options->max_pixels,
                    .cancelled = pxf_video_watch_poll,
                    .user = &self->watch,
                    .log = options->log,
                    .option_names = options->option_names},
    };
    if (options->fps != 0 && !pxf_ratio_known(request.options.rate))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s must be above 0 and at most 1000000",
                        pxf_option_spelling(options->option_names, "fps"));
    PXF_TRY(pxf_frames_open(&request, &self->source, error));
    return check_options(self, error);
}

static pxf_status skip_to_page(job *self, pxf_error *error)
{
    for (int32_t page = 1; page <= self->options->page; page++) {
        bool ended;
        PXF_TRY(pxf_frames_next(self->source, &ended, error));
        if (ended)
            return pxf_fail(error, PXF_ERROR_FORMAT, "%s: it has %d frames, so no frame %d",
                            self->source->name, page - 1, self->options->page);
        if (pxf_video_watch_poll(&self->watch))
            return pxf_fail(error, PXF_ERROR_CANCELLED, "%s: stopped", self->source->name);
        self->source->held = page == self->options->page;
    }
    return PXF_OK;
}

/* A camera or a live stream has no end, so it gives a snapshot unless frames are asked for. */
static bool animates(const job *self)
{
    const pxf_io_options *options = self->options;
    const pxf_frame_writer *writer = &self->sink->writer;
    if (!pxf_writer_animates(writer) || options->page)
        return false;
    return writer->stills->usually_moves || options->frames > 1 ||
           (!options->frames && !pxf_frames_are_live(self->source));
}

static pxf_status choose_frames(job *self, pxf_error *error)
{
    const pxf_io_options *options = self->options;
    pxf_frame_writer *writer = &self->sink->writer;
    pxf_video *source = self->source;
    writer->animated = animates(self);
    writer->cover = source->cover_due = writer->animated && writer->stills->cover &&
                                        source->animation && source->animation->first_page;
    bool piped = strcmp(writer->path, "-") == 0;
    bool single =
        writer->stills && !writer->numbered && !writer->animated && !(piped && options->frames > 1);
    bool endless = !source->path && !options->frames && !single;
    if (single && options->frames > 1)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "%s: an image holds one frame; number the files, as in frame_%%04d.%s",
                        writer->name, writer->stills->name);
    if (endless && !piped)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s: a generated video needs its length%s",
                        writer->name, PXF_ADVICE(options->option_names, ": give {frames}"));
    if (options->page && !single)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "%s: %s picks one frame, for an image as the output", writer->name,
                        pxf_option_spelling(options->option_names, "page"));
    self->limit = single            ? 1
                  : options->frames ? PXF_MIN(options->frames, INT64_MAX - 1) + writer->cover
                                    : INT64_MAX;
    if (source->path && source->info.kind == PXF_VIDEO_NONE && options->frames)
        source->info.frames = options->frames;
    if (single && !options->page && !options->frames && source->info.frames != 1 &&
        !source->animation && source->info.kind != PXF_VIDEO_CAMERA)
        pxf_frames_list(source, (pxf_part){.kind = PXF_PART_PAGES},
                        "the frames after the first (a name with %04d takes them all)");
    return skip_to_page(self, error);
}

/* --- The chain --- */

/* The samples that the writer will be given. Video holds coded integers. */
static pxf_light light_written(const job *self)
{
    const pxf_format *stills = self->sink->writer.stills;
    if (!stills)
        return (pxf_light){.linear = false, .type = PXF_U8};
    pxf_image shape = pxf_shape_packed(&self->source->frame.image);
    shape.type = pxf_settings_type(self->options, shape.type);
    return (pxf_light){stills->linear, pxf_format_fit(stills, &shape).type};
}

static pxf_status prepare_chain(job *self, const pxf_chain *given, pxf_error *error)
{
    pxf_frame_writer *writer = &self->sink->writer;
    const pxf_video *source = self->source;
    writer->chain_turns = fabs(remainder(pxf_chain_degrees_turned(given), 180)) > 45;
    PXF_TRY(pxf_chain_clone(given, NULL, &self->chain, error));
    bool tagged = pxf_writer_rotates(writer);
    if (!tagged || !pxf_chain_ignores_orientation(given))
        PXF_TRY(pxf_chain_turn(self->chain, &source->info, tagged, error));
    pxf_light read = {source->linear, source->frame.image.type};
    pxf_colour_space space =
        source->file ? pxf_colour_space_of(&source->metadata, source->linear)
                     : pxf_colour_space_of_codes(source->info.primaries, source->info.transfer);
    self->colours = pxf_settings_colours(self->options, given, space, read);
    pxf_chain_set_colours(self->chain, &self->colours);
    pxf_step_spec curve = {.filter =
                               pxf_settings_curve(self->options, given, read, light_written(self))};
    return curve.filter ? pxf_chain_append(self->chain, &curve, error) : PXF_OK;
}

/* --- The sink --- */

/* Video keeps its own pixel format, unless the chain has given it alpha or, being gray, colour. */
static pxf_image wanted_shape(const job *self, const pxf_image *result)
{
    const pxf_video *source = self->source;
    const pxf_image *input = &source->frame.image;
    const pxf_layout_info *layout = pxf_layout_describe(result->layout);
    pxf_depth depth = self->options->depth;
    pxf_image shape = *result;
    shape.type = pxf_settings_type(self->options, result->type);
    if (self->sink->writer.stills)
        return shape;
    /* The next image of a sequence may have colour. */
    if (layout->colours == 1 && (input->layout != result->layout || source->numbers))
        shape.layout = layout->alpha ? PXF_RGBA : PXF_RGB;
    if (!pxf_layout_describe(input->layout)->yuv || layout->alpha)
        return shape;
    bool deep = self->sink->writer.depth_asked ? depth != PXF_DEPTH_8 : input->type != PXF_U8;
    shape = pxf_image_shape(input);
    shape.width = result->width;
    shape.height = result->height;
    shape.type = deep ? PXF_U10 : PXF_U8;
    /* The matrix of an untagged video follows from its height, but moved codes stay as they are. */
    if (self->sink->writer.only_moves && pxf_image_matrix(&shape) != pxf_image_matrix(input))
        shape.matrix = pxf_image_matrix(input);
    if (input->layout == PXF_NV12 || input->layout == PXF_YUYV)
        shape.layout = input->layout == PXF_NV12 ? PXF_YUV420P : PXF_YUV422P;
    if (source->info.kind == PXF_VIDEO_CAMERA && self->sink->writer.container->muxer &&
        !self->options->lossless)
        shape.range = PXF_RANGE_LIMITED; /* JPEG's full range is no choice of the user's */
    return shape;
}

static pxf_status create_sink(job *self, const char *input, const char *output, pxf_error *error)
{
    const pxf_io_options *options = self->options;
    pxf_video_sink_options chosen = {.format = options->format,
                                     .codec = options->codec,
                                     .quality = options->quality,
                                     .encoder_options = options->encoder_options,
                                     .strip = options->strip,
                                     .log = options->log,
                                     .listener = options->listener,
                                     .option_names = options->option_names};
    PXF_TRY(pxf_sink_create(output, &chosen, &self->sink, error));
    pxf_frame_writer *writer = &self->sink->writer;
    writer->numbered = writer->numbered && is_numbered(output, options);
    writer->max_memory = options->max_memory;
    if (writer->stills)
        PXF_TRY(pxf_settings_check_modes(options, writer->stills, output, error));
    writer->depth_asked = options->depth != PXF_DEPTH_AUTO;
    writer->threads = options->threads == pxf_core_count() ? 0 : options->threads;
    if (writer->numbered && input && !options->in_place && pxf_patterns_meet(input, output))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s: the output would replace the input%s",
                        output,
                        PXF_ADVICE(options->option_names, "; give {in_place} if that is meant"));
    return PXF_OK;
}

/* What the writer needs to know to tell which of the source's parts are still true. */
static pxf_status describe_change(job *self, pxf_type type, pxf_error *error)
{
    const pxf_video *source = self->source;
    pxf_frame_writer *writer = &self->sink->writer;
    pxf_image input = pxf_shape_packed(&source->frame.image);
    pxf_change *change = &writer->encoding.change;
    writer->encoding =
        pxf_settings_writer(self->options, writer->stills, writer->stills ? source->file : NULL);
    if (source->stored.depth > 8)
        writer->encoding.source_bits = source->stored.depth;
    writer->only_moves = pxf_chain_only_moves(self->chain, &input, &writer->moves);
    PXF_TRY(pxf_chain_change(self->chain, &input, change, error));
    if (source->file && source->file->converted)
        change->kinds |= PXF_CHANGE_COLOUR_SPACE;
    if (type != input.type)
        change->kinds |= PXF_CHANGE_TYPE;
    if (!writer->animated && source->file && source->file->pages > 1)
        change->kinds |= PXF_CHANGE_PAGES;
    pxf_change_complete(change, PXF_MAX(source->metadata.orientation, 1));
    return PXF_OK;
}

static pxf_status start_sink(job *self, pxf_error *error)
{
    pxf_image result;
    pxf_image input = self->source->frame.image;
    if (self->sink->writer.animated && self->source->numbers)
        PXF_TRY(pxf_sequence_widen(self->source, &input, error));
    PXF_TRY(pxf_chain_packed_output(self->chain, &input, &result, error));
    PXF_TRY(describe_change(self, pxf_settings_type(self->options, result.type), error));
    pxf_image wanted = wanted_shape(self, &result);
    PXF_TRY(pxf_sink_start(self->sink, &wanted, error));
    return self->replaces ? pxf_video_check_in_place(self->sink, self->options, error) : PXF_OK;
}

/* --- The run --- */

/* Settles what an animation holds by being one. To ask for fewer frames is to do without the rest,
 * unless they would be gone for good. */
static void account_for_animation(job *self)
{
    const pxf_video *source = self->source;
    pxf_frame_writer *writer = &self->sink->writer;
    const pxf_animation *animation = source->animation;
    pxf_inventory *inventory = &writer->inventory;
    if (self->sink->frames - writer->cover == animation->frames || !self->replaces)
        pxf_inventory_settle(inventory, PXF_PART_PAGES, PXF_PART_KEPT);
    if (animation->first_page && !writer->cover)
        pxf_inventory_add(inventory, &writer->arena, (pxf_part){.kind = PXF_PART_PICTURE},
                          "the still picture beside the frames");
    if (writer->numbered && source->times)
        pxf_inventory_add(inventory, &writer->arena, (pxf_part){.kind = PXF_PART_TAG},
                          "the delays");
    if (!writer->animated && animation->timing.plays != 1)
        pxf_inventory_add(inventory, &writer->arena, (pxf_part){.kind = PXF_PART_TAG},
                          "the loop count");
}

/* The same for a video, which may not know its length. */
static void account_for_limit(job *self)
{
    pxf_frame_writer *writer = &self->sink->writer;
    bool ended = !self->replaces || self->sink->frames < self->limit;
    if (!ended && (pxf_frames_next(self->source, &ended, NULL) != PXF_OK || !ended))
        pxf_inventory_add(&writer->inventory, &writer->arena, (pxf_part){.kind = PXF_PART_PICTURE},
                          "the frames after the first %lld", (long long)self->limit);
}

/* The output takes its place only once it is known what that would cost. */
static pxf_status end_sink(job *self, bool whole, pxf_error *error)
{
    self->replaces = self->replaces && whole;
    if (!self->source->animation && !self->source->numbers) /* whose later files stay */
        account_for_limit(self);
    pxf_frames_report_damage(self->source);
    PXF_TRY(pxf_sink_complete(self->sink, whole, error));
    if (self->source->animation)
        account_for_animation(self);
    return pxf_video_commit(self->sink, whole, self->replaces, self->options, error);
}

/* What was recorded cannot be had again, so it is kept, and the loss is still reported. */
static pxf_status keep_recording(job *self, const pxf_error *loss, pxf_error *error)
{
    PXF_TRY(end_sink(self, false, error));
    return pxf_fail(error, loss->status, "%.2000s; the %lld frames before that are saved",
                    loss->message, (long long)self->sink->frames);
}

static pxf_status conclude(job *self, pxf_error *error)
{
    const pxf_video *source = self->source;
    long long frames = self->sink->frames, dropped = self->watch.progress.dropped;
    if (dropped)
        pxf_log_write(&self->options->log, PXF_LOG_NOTICE,
                      "%s: %lld frames were dropped to keep up with the camera", source->name,
                      dropped);
    bool stopped_early =
        self->watch.stopped && frames < self->limit &&
        !(source->exhausted && frames - self->sink->writer.cover == source->frame.index + 1 &&
          source->info.kind != PXF_VIDEO_PIPE);
    if (frames == 0)
        return pxf_fail(error, PXF_ERROR_CANCELLED, "%s: stopped before the first frame",
                        source->name);
    bool whole = !stopped_early || source->info.kind == PXF_VIDEO_CAMERA;
    self->source->exhausted = source->exhausted && whole;
    PXF_TRY(end_sink(self, whole, error));
    return whole ? PXF_OK
                 : pxf_fail(error, PXF_ERROR_CANCELLED,
                            "%s: stopped; the first %lld frames are saved", source->name, frames);
}

static pxf_status run(job *self, const pxf_chain *chain, pxf_error *error)
{
    self->sink->writer.options.source = self->source;
    PXF_TRY(choose_frames(self, error));
    PXF_TRY(prepare_chain(self, chain, error));
    PXF_TRY(start_sink(self, error));
    pxf_pipeline_request request = {self->source, self->chain, self->sink, self->limit,
                                    &self->watch};
    pxf_error failure;
    bool source_failed;
    pxf_status status = pxf_pipeline_run(&request, &source_failed, &failure);
    if (status == PXF_OK)
        return conclude(self, error);
    if (source_failed && pxf_frames_are_live(self->source) && self->sink->frames > 0)
        return keep_recording(self, &failure, error);
    if (error)
        *error = failure;
    return status;
}

pxf_status pxf_video_job_run(pxf_chain *chain, const char *input, pxf_input *opened,
                             pxf_reader *reader, const char *output, const pxf_io_options *options,
                             pxf_error *error)
{
    job self = {
        .options = options,
        .replaces = input && (pxf_output_replaces(output, input) ||
                              (is_numbered(output, options) && pxf_patterns_meet(input, output))),
        .watch = {.options = options, .thread = pthread_self(), .progress = {.frames = true}}};
    pxf_status status = create_sink(&self, input, output, error);
    if (status == PXF_OK)
        status = open_source(&self, input, opened, reader, error);
    if (status == PXF_OK)
        status = run(&self, chain, error);
    pxf_video_sink_close(self.sink);
    pxf_video_close(self.source);
    pxf_chain_destroy(self.chain);
    return status;
}
