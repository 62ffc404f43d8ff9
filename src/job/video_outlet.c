#include "job/video_outlet.h"

#include "base/system.h"
#include "engine/chain.h"
#include "job/video_display.h"
#include "job/video_losses.h"
#include "video/pattern.h"

#include <math.h>
#include <string.h>

/* --- The frames --- */

/* A camera or a live stream has no end, so it gives a snapshot unless frames are asked for. */
static bool animates(const pxf_video_outlet *self)
{
    const pxf_io_options *options = self->options;
    const pxf_frame_writer *writer = &self->sink->writer;
    if (!pxf_writer_animates(writer) || options->page)
        return false;
    return writer->stills->usually_moves || options->frames > 1 ||
           (!options->frames && (options->duration > 0 || !pxf_frames_are_live(self->source)));
}

static pxf_status choose_frames(pxf_video_outlet *self, bool endless, pxf_error *error)
{
    const pxf_io_options *options = self->options;
    pxf_frame_writer *writer = &self->sink->writer;
    const pxf_video *source = self->source;
    writer->animated = animates(self);
    writer->cover = writer->animated && writer->stills->cover && source->animation &&
                    source->animation->first_page;
    bool piped = strcmp(writer->path, "-") == 0;
    bool single = self->single = writer->stills && !writer->numbered && !writer->animated &&
                                 !(piped && (options->frames > 1 || options->duration > 0));
    if (single && options->frames > 1 && !self->target->picture)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "%s: an image holds one frame; number the files, as in frame_%%04d.%s",
                        writer->name, writer->stills->name);
    if (endless && !single && !piped)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s: a generated video needs its length%s",
                        writer->name, PXF_ADVICE(options->option_names, ": give {frames}"));
    if (options->page && !single)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "%s: %s picks one frame, for an image as the output", writer->name,
                        pxf_option_spelling(options->option_names, "page"));
    self->end = single            ? 1
                : options->frames ? PXF_MIN(options->frames, INT64_MAX - 2) + writer->cover
                                  : INT64_MAX;
    return PXF_OK;
}

/* Whether it gets the first of several frames though nobody has asked for just that. */
static bool leaves_frames(const pxf_video_outlet *self)
{
    const pxf_video_info *info = &self->source->info;
    return self->single && !self->options->page && self->options->start == 0 &&
           self->options->frames != 1 && info->frames != 1 && info->kind != PXF_VIDEO_CAMERA &&
           info->kind != PXF_VIDEO_NONE;
}

/* --- The chain --- */

/* The samples that the writer will be given. Video holds coded integers. */
static pxf_light light_written(const pxf_video_outlet *self)
{
    const pxf_format *stills = self->sink->writer.stills;
    if (!stills)
        return (pxf_light){.linear = false, .type = PXF_U8};
    pxf_image shape = pxf_shape_packed(&self->source->frame.image);
    shape.type = pxf_settings_type(self->options, shape.type);
    return (pxf_light){stills->linear, pxf_format_fit(stills, &shape).type};
}

static pxf_status prepare_chain(pxf_video_outlet *self, pxf_error *error)
{
    pxf_frame_writer *writer = &self->sink->writer;
    const pxf_video *source = self->source;
    const pxf_chain *given = self->target->chain;
    PXF_TRY(pxf_chain_clone(given, NULL, &self->chain, error));
    pxf_chain_dedicate(self->chain, self->options->seed, 0, false);
    const double own_turn = pxf_chain_degrees_turned(self->chain);
    bool tagged = pxf_writer_rotates(writer);
    if (!tagged || !pxf_chain_ignores_orientation(given))
        PXF_TRY(pxf_chain_turn(self->chain, &source->info, tagged, error));
    self->our_turn = pxf_chain_degrees_turned(self->chain) - own_turn;
    pxf_light read = {source->linear, source->frame.image.type};
    PXF_TRY(pxf_outlet_suit_display(self, light_written(self).type, error));
    self->colours = pxf_settings_colours(
        self->options, given, self->sees_sdr ? PXF_SRGB_SPACE : pxf_frames_colour_space(source),
        read);
    pxf_chain_set_colours(self->chain, &self->colours);
    pxf_step_spec curve = {.filter =
                               pxf_settings_curve(self->options, given, read, light_written(self))};
    if (curve.filter == &pxf_filter_linear && pxf_transfer_is_hdr(source->info.transfer) &&
        !self->options->srgb)
        curve.values[0].word = source->info.transfer == PXF_H273_PQ ? "pq" : "hlg";
    return curve.filter ? pxf_chain_append(self->chain, &curve, error) : PXF_OK;
}

pxf_status pxf_outlet_plan(pxf_video_outlet *outlet, pxf_video *source, bool endless,
                           pxf_error *error)
{
    outlet->source = outlet->sink->writer.options.source = source;
    PXF_TRY(choose_frames(outlet, endless, error));
    return prepare_chain(outlet, error);
}

/* --- The sink --- */

/* Video keeps its own pixel format, unless the chain has given it alpha or, being gray, colour. */
static pxf_image wanted_shape(const pxf_video_outlet *self, const pxf_image *result)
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

pxf_status pxf_outlet_create(pxf_video_outlet *outlet, const pxf_job *job,
                             const pxf_job_target *target, pxf_error *error)
{
    const pxf_io_options *options = &target->settings;
    const char *input = job->input, *output = target->path;
    const bool meets =
        input && pxf_settings_numbered(options, output) && pxf_patterns_meet(input, output);
    *outlet = (pxf_video_outlet){
        .target = target, .options = options, .replaces = target->replaces || meets};
    pxf_video_sink_options chosen = {.format = options->format,
                                     .codec = options->codec,
                                     .quality = options->quality,
                                     .encoder_options = options->encoder_options,
                                     .strip = options->strip,
                                     .log = options->log,
                                     .listener = options->listener,
                                     .option_names = options->option_names};
    /* Y4M takes any number of frames, and has nothing to encode. */
    if (target->discards)
        chosen = (pxf_video_sink_options){.format = options->page ? "npy" : "y4m"};
    PXF_TRY(pxf_sink_create(output, &chosen, &outlet->sink, error));
    pxf_frame_writer *writer = &outlet->sink->writer;
    writer->encoding.lossless = options->lossless;
    writer->numbered = writer->numbered && pxf_settings_numbered(options, output);
    writer->max_memory = options->max_memory;
    if (writer->stills)
        PXF_TRY(pxf_settings_check_modes(options, writer->stills, output, error));
    writer->depth_asked = options->depth != PXF_DEPTH_AUTO;
    writer->threads = options->threads == pxf_core_count() ? 0 : options->threads;
    if (meets && writer->numbered && !options->in_place)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s: the output would replace the input%s",
                        output,
                        PXF_ADVICE(options->option_names, "; give {in_place} if that is meant"));
    return PXF_OK;
}

/* Whether some later frames, which stand for all, have their pixels moved as the first has. */
static bool moves_alike(pxf_video_outlet *self, const pxf_image *input, const pxf_change *first)
{
    static const int64_t later[] = {1, 2, 7, 61, 997};
    for (size_t i = 0; i < PXF_COUNT(later); i++) {
        const pxf_frame frame = {
            .index = later[i], .time = (double)later[i] / pxf_ratio_value(self->source->info.rate)};
        const pxf_run_options moment = pxf_frame_moment(self->options, &frame);
        pxf_image result;
        pxf_change change;
        if (pxf_chain_output_with(self->chain, input, &moment, &result, NULL) == PXF_OK &&
            pxf_chain_change(self->chain, input, &change, NULL) == PXF_OK &&
            (!change.mapped || !pxf_homography_equal(&change.matrix, &first->matrix)))
            return false;
    }
    return true;
}

/* What the writer needs to know to tell which of the source's parts are still true. */
static pxf_status describe_change(pxf_video_outlet *self, pxf_type type, pxf_error *error)
{
    const pxf_video *source = self->source;
    pxf_frame_writer *writer = &self->sink->writer;
    pxf_image input = pxf_shape_packed(&source->frame.image);
    pxf_change *change = &writer->encoding.change;
    writer->encoding =
        pxf_settings_writer(self->options, writer->stills, writer->stills ? source->file : NULL);
    if (source->stored.depth > 8)
        writer->encoding.source_bits = source->stored.depth;
    /* What such a chain does to the first frame, it need not do to the others. */
    const bool varies = !self->single && pxf_chain_uses(self->chain);
    writer->only_moves = !varies && pxf_chain_only_moves(self->chain, &input, &writer->moves);
    PXF_TRY(pxf_chain_change(self->chain, &input, change, error));
    if (varies) {
        change->kinds |= PXF_CHANGE_VALUES;
        change->copies = false;
        change->mapped = change->mapped && moves_alike(self, &input, change);
    }
    if (source->file && source->file->converted)
        change->kinds |= PXF_CHANGE_COLOUR_SPACE;
    if (type != input.type)
        change->kinds |= PXF_CHANGE_TYPE;
    if (!writer->animated && source->file && source->file->pages > 1)
        change->kinds |= PXF_CHANGE_PAGES;
    pxf_change_complete(change, PXF_MAX(source->metadata.orientation, 1));
    return PXF_OK;
}

pxf_status pxf_outlet_start(pxf_video_outlet *outlet, pxf_error *error)
{
    pxf_frame_writer *writer = &outlet->sink->writer;
    const pxf_run_options moment = pxf_frame_moment(outlet->options, &outlet->source->frame);
    pxf_image input = outlet->source->frame.image, result;
    if (writer->animated && outlet->source->numbers)
        PXF_TRY(pxf_sequence_widen(outlet->source, &input, error));
    PXF_TRY(pxf_chain_packed_output(outlet->chain, &input, &moment, &result, error));
    /* An angle that is arithmetic is known only now. */
    const double turn = pxf_chain_degrees_turned(outlet->chain) - outlet->our_turn;
    writer->chain_turns = fabs(remainder(turn, 180)) > 45;
    PXF_TRY(describe_change(outlet, pxf_settings_type(outlet->options, result.type), error));
    pxf_image wanted = wanted_shape(outlet, &result);
    PXF_TRY(pxf_sink_start(outlet->sink, &wanted, error));
    if (leaves_frames(outlet) && !outlet->source->animation)
        pxf_inventory_add(&writer->inventory, &writer->arena, (pxf_part){.kind = PXF_PART_PAGES},
                          "the frames after the first (a name with %%04d takes them all)");
    return outlet->replaces ? pxf_video_check_in_place(outlet->sink, outlet->options, error)
                            : PXF_OK;
}

void pxf_outlet_mention_misfit(pxf_video_outlet *outlet, const pxf_frame *frame,
                               const int32_t size[2])
{
    const pxf_frame_writer *writer = &outlet->sink->writer;
    const pxf_image *first = &outlet->source->info.shape, *shape = &writer->shape;
    if (outlet->told_of_misfit)
        return;
    outlet->told_of_misfit = true;
    if (frame->image.width != first->width || frame->image.height != first->height) {
        pxf_log_write(&outlet->options->log, PXF_LOG_NOTICE,
                      "%s: the size changes to %dx%d at %.3f s; frames are scaled to fit %dx%d",
                      outlet->source->name, frame->image.width, frame->image.height, frame->time,
                      shape->width, shape->height);
        return;
    }
    const uint32_t uses = pxf_chain_uses(outlet->chain);
    const char *cause = uses & PXF_USES_CLOCK && uses & PXF_USES_DRAWS ? "the time or a random draw"
                        : uses & PXF_USES_CLOCK                        ? "the time"
                        : uses & PXF_USES_DRAWS                        ? "a random draw"
                        : uses & PXF_USES_PREVIOUS                     ? "the frame before"
                                                                       : "a second input";
    pxf_log_write(&outlet->options->log, PXF_LOG_NOTICE,
                  "%s: the size of the chain's result follows %s, and is %dx%d at %.3f s; frames "
                  "are scaled to fit %dx%d",
                  writer->name, cause, size[0], size[1], frame->time, shape->width, shape->height);
}

/* --- The end --- */

/* Settles what an animation holds by being one. To ask for fewer frames is to do without the rest,
 * unless they would be gone for good. */
static void account_for_animation(pxf_video_outlet *self)
{
    const pxf_video *source = self->source;
    pxf_frame_writer *writer = &self->sink->writer;
    const pxf_animation *animation = source->animation;
    pxf_inventory *inventory = &writer->inventory;
    if (self->sink->frames - writer->cover == animation->frames ||
        (!self->replaces && !leaves_frames(self)))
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

/* The same for a video, which may not know its length. A sequence's later files stay. */
void pxf_outlet_account_for_limit(pxf_video_outlet *outlet)
{
    pxf_frame_writer *writer = &outlet->sink->writer;
    pxf_video *source = outlet->source;
    const int64_t limit = outlet->end - outlet->first;
    if (!outlet->replaces || source->animation || source->numbers)
        return;
    const bool cut_short = source->options.duration > 0 && !source->exhausted;
    const bool thinned =
        pxf_ratio_value(pxf_frames_rate(source)) < pxf_ratio_value(source->info.rate);
    const bool halved = source->options.deinterlace > PXF_DEINTERLACE_TAGGED ||
                        (source->options.deinterlace && source->info.interlaced);
    if (source->opening.time > 0 || cut_short || thinned || halved)
        pxf_inventory_add(&writer->inventory, &writer->arena, (pxf_part){.kind = PXF_PART_PICTURE},
                          "the %s that are left out", halved ? "fields" : "frames");
    if (outlet->sink->frames < limit)
        return;
    bool ended = false;
    /* Another output may have taken more. */
    if (source->frame.index >= PXF_MAX(outlet->end, outlet->options->page) ||
        pxf_frames_next(source, &ended, NULL) != PXF_OK || !ended)
        pxf_inventory_add(&writer->inventory, &writer->arena, (pxf_part){.kind = PXF_PART_PICTURE},
                          "the frames after the first %lld", (long long)limit);
}

pxf_status pxf_outlet_complete(pxf_video_outlet *outlet, bool whole, pxf_error *error)
{
    PXF_TRY(pxf_sink_complete(outlet->sink, whole, error));
    if (outlet->source->animation)
        account_for_animation(outlet);
    return outlet->replaces ? pxf_video_check_replacing(outlet->sink, outlet->options, error)
                            : PXF_OK;
}

void pxf_outlet_close(pxf_video_outlet *outlet)
{
    pxf_video_sink_close(outlet->sink);
    pxf_chain_destroy(outlet->chain);
}
