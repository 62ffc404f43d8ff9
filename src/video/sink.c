#include "video/sink.h"

#include "engine/steps.h"
#include "video/pattern.h"
#include "video/source.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_encoded(const pxf_frame_writer *writer)
{
    return writer->container && writer->container->muxer;
}

static pxf_status choose_format(pxf_frame_writer *writer, pxf_error *error)
{
    const pxf_video_sink_options *options = &writer->options;
    writer->container = pxf_container_find(writer->path, options->format);
    if (!writer->container)
        writer->stills =
            options->format ? pxf_format_named(options->format) : pxf_format_of_path(writer->path);
    if (!writer->container && !writer->stills)
        return options->format
                   ? pxf_fail(error, PXF_ERROR_ARGUMENT,
                              "unknown format \"%s\": try mp4, mkv, webm, y4m or png",
                              options->format)
                   : pxf_fail(error, PXF_ERROR_ARGUMENT,
                              "%s: the name does not tell the format: use an extension such as "
                              ".mp4, .mkv or .y4m%s",
                              writer->name, PXF_ADVICE(options->option_names, ", or {format}"));
    writer->numbered = writer->stills && pxf_pattern_numbered(writer->path);
    if (options->quality < 0 || options->quality > 100)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the quality must be 1 to 100");
    if (writer->stills && writer->stills->usually_moves)
        return pxf_format_check_codec(writer->stills, options->codec, writer->name, error);
    if (!is_encoded(writer) &&
        (options->codec || (options->encoder_options && options->encoder_options[0])))
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "%s: %s and %s need a container such as mp4 or mkv", writer->name,
                        pxf_option_spelling(options->option_names, "codec"),
                        pxf_option_spelling(options->option_names, "encoder_options"));
    return PXF_OK;
}

pxf_status pxf_sink_create(const char *path, const pxf_video_sink_options *options,
                           pxf_video_sink **sink, pxf_error *error)
{
    size_t path_bytes = strlen(path) + 1;
    pxf_video_sink *made = calloc(1, sizeof *made + path_bytes);
    if (!made)
        return pxf_fail_memory(error, "a video");
    pxf_frame_writer *writer = &made->writer;
    writer->path = memcpy(made + 1, path, path_bytes);
    writer->name = strcmp(path, "-") == 0 ? "standard output" : writer->path;
    writer->options = *options;
    writer->max_memory = pxf_budget_default();
    writer->picture = (pxf_writer_options){
        .quality = options->quality, .strip = options->strip, .log = &writer->options.log};
    pxf_status status = choose_format(writer, error);
    if (status != PXF_OK) {
        free(made);
        return status;
    }
    *sink = made;
    return PXF_OK;
}

bool pxf_writer_rotates(const pxf_frame_writer *writer)
{
    /* A photograph's orientation is no tag of a video. */
    const pxf_video *source = writer->options.source;
    return writer->container && writer->container->rotates && source && !source->animation &&
           source->info.kind != PXF_VIDEO_NONE && source->info.kind != PXF_VIDEO_SEQUENCE;
}

bool pxf_writer_animates(const pxf_frame_writer *writer)
{
    const pxf_video *source = writer->options.source;
    return writer->stills && writer->stills->animates && !writer->numbered &&
           (!writer->stills->usually_still || (source && source->animation));
}

pxf_status pxf_writer_take_inventory(pxf_frame_writer *writer, const pxf_writer *file,
                                     pxf_error *error)
{
    const pxf_inventory *final = pxf_writer_inventory(file);
    writer->inventory = (pxf_inventory){.inherited = final->inherited};
    for (int32_t i = 0; i < final->count; i++) {
        const pxf_part *part = &final->parts[i];
        pxf_inventory_add(&writer->inventory, &writer->arena,
                          (pxf_part){.kind = part->kind, .fate = part->fate}, "%s", part->name);
    }
    return writer->arena.failed ? pxf_fail_memory(error, "metadata") : PXF_OK;
}

static bool turns_sideways(const pxf_frame_writer *writer)
{
    const pxf_video *source = writer->options.source;
    return source && source->info.rotation % 180 && !pxf_writer_rotates(writer);
}

bool pxf_writer_turns_pixels(const pxf_frame_writer *writer)
{
    return turns_sideways(writer) != writer->chain_turns;
}

static void take_tags(pxf_frame_writer *writer)
{
    const pxf_video *source = writer->options.source;
    if (!pxf_ratio_known(writer->options.rate))
        writer->options.rate = source ? source->info.rate : PXF_DEFAULT_RATE;
    writer->aspect = (pxf_ratio){1, 1};
    if (!source)
        return;
    pxf_ratio aspect = source->info.aspect;
    if (pxf_ratio_known(aspect))
        writer->aspect = pxf_writer_turns_pixels(writer)
                             ? (pxf_ratio){aspect.denominator, aspect.numerator}
                             : aspect;
    if (!source->info.rotation && !writer->chain_turns &&
        writer->shape.height == source->info.shape.height)
        writer->fields = source->fields;
}

static void tell_of_losses(const pxf_frame_writer *writer, const pxf_image *wanted)
{
    const pxf_log *log = &writer->options.log;
    const pxf_video *source = writer->options.source;
    if (pxf_layout_describe(wanted->layout)->alpha &&
        !pxf_layout_describe(writer->shape.layout)->alpha)
        pxf_log_write(log, PXF_LOG_NOTICE, "%s: it holds no alpha, so frames are laid over white",
                      writer->name);
    if (!source)
        return;
    const pxf_video_info *info = &source->info;
    if (pxf_transfer_is_hdr(info->transfer))
        pxf_log_write(log, PXF_LOG_NOTICE,
                      "%s: this is HDR (%s) video: filters work on its stored values, and %s",
                      source->name, info->transfer == PXF_TRANSFER_PQ ? "PQ" : "HLG",
                      is_encoded(writer) ? "its tags are kept" : "the output cannot hold its tags");
    bool single = writer->stills && !writer->numbered && !writer->animated;
    if (!source->carried && !single && info->audio_tracks + info->subtitle_tracks > 0)
        pxf_log_write(log, PXF_LOG_NOTICE,
                      "%s: %s, so %d audio and %d subtitle tracks are left out", writer->name,
                      is_encoded(writer) ? "its source is past its first frame"
                                         : "it holds pictures only",
                      info->audio_tracks, info->subtitle_tracks);
    if (writer->stills && writer->aspect.numerator != writer->aspect.denominator)
        pxf_log_write(log, PXF_LOG_NOTICE,
                      "%s: the video's pixels are %d:%d, but an image shows them square",
                      writer->name, writer->aspect.numerator, writer->aspect.denominator);
}

static pxf_status open_writer(pxf_frame_writer *writer, pxf_error *error)
{
    if (writer->stills && !writer->animated)
        return pxf_stills_writer_open(writer, error);
    const pxf_video_module *module = NULL;
    pxf_status status = is_encoded(writer) ? pxf_video_module_load(&module, error) : PXF_OK;
    if (status != PXF_OK) {
        pxf_error_prefix(error, "%s", writer->name);
        return status;
    }
    PXF_TRY(pxf_output_open(writer->path, &writer->output, error));
    if (writer->animated)
        return pxf_animation_writer_open(writer, error);
    return module ? module->open_writer(writer, error) : pxf_y4m_writer_open(writer, error);
}

pxf_status pxf_sink_start(pxf_video_sink *sink, const pxf_image *wanted, pxf_error *error)
{
    pxf_frame_writer *writer = &sink->writer;
    writer->shape = pxf_layout_describe(wanted->layout)->yuv ? pxf_image_shape(wanted)
                                                             : pxf_shape_packed(wanted);
    take_tags(writer);
    if (writer->options.source) {
        writer->picture.metadata = &writer->options.source->metadata;
        writer->inventory =
            pxf_inventory_inherit(&writer->picture.metadata->inventory, &writer->picture.change,
                                  writer->picture.strip, &writer->arena);
    }
    if (writer->arena.failed)
        return pxf_fail_memory(error, "metadata");
    PXF_TRY(open_writer(writer, error));
    tell_of_losses(writer, wanted);
    return PXF_OK;
}

pxf_status pxf_sink_put(pxf_video_sink *sink, const pxf_frame *frame, pxf_error *error)
{
    pxf_status status = sink->writer.ops->write(&sink->writer, frame, error);
    sink->closed = status != PXF_OK;
    sink->frames += status == PXF_OK;
    return status;
}

pxf_status pxf_sink_complete(pxf_video_sink *sink, bool whole, pxf_error *error)
{
    pxf_frame_writer *writer = &sink->writer;
    if (!writer->output || !writer->ops->finish || sink->completed)
        return PXF_OK;
    sink->completed = true;
    return writer->ops->finish(writer, whole, error);
}

pxf_status pxf_sink_end(pxf_video_sink *sink, bool whole, pxf_error *error)
{
    pxf_frame_writer *writer = &sink->writer;
    sink->closed = true;
    if (sink->frames == 0)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s: no frame was written", writer->name);
    if (!writer->output)
        return writer->ops->finish(writer, whole, error);
    PXF_TRY(pxf_sink_complete(sink, whole, error));
    if (whole || !pxf_output_seekable(writer->output) || strcmp(writer->path, "-") == 0 ||
        !pxf_path_exists(writer->path))
        return pxf_output_commit(writer->output, error);
    char beside[PXF_PATH_BYTES];
    PXF_TRY(pxf_path_partial(writer->path, beside, error));
    PXF_TRY(pxf_output_commit_as(writer->output, beside, error));
    pxf_log_write(&writer->options.log, PXF_LOG_NOTICE,
                  "%s is kept as it was; the frames so far are in %s", writer->name, beside);
    return PXF_OK;
}

/* --- The public calls --- */

static pxf_image with_sides_swapped(pxf_image shape, bool swapped)
{
    int32_t width = shape.width;
    shape.width = swapped ? shape.height : width;
    shape.height = swapped ? width : shape.height;
    return shape;
}

static pxf_status start_with_converter(pxf_video_sink *sink, const pxf_image *shape,
                                       pxf_error *error)
{
    pxf_frame_writer *writer = &sink->writer;
    const pxf_video *source = writer->options.source;
    writer->animated = pxf_writer_animates(writer);
    /* The caller's frames may have been through any chain. */
    writer->picture.change.kinds = PXF_CHANGE_VALUES | PXF_CHANGE_SIZE | PXF_CHANGE_FRAMING |
                                   (turns_sideways(writer) ? PXF_CHANGE_AXES : 0);
    writer->picture.change.upright_kinds =
        writer->picture.change.kinds & ~(uint32_t)PXF_CHANGE_AXES;
    PXF_TRY(pxf_chain_open_converter(0, &sink->fitter.chain, error));
    sink->fitter.writer = writer;
    if (source && !pxf_writer_rotates(writer))
        PXF_TRY(pxf_chain_turn(sink->fitter.chain, &source->info, false, error));
    pxf_image wanted = with_sides_swapped(*shape, turns_sideways(writer));
    PXF_TRY(pxf_sink_start(sink, &wanted, error));
    sink->shape = with_sides_swapped(writer->shape, turns_sideways(writer));
    return PXF_OK;
}

pxf_status pxf_video_sink_open(const char *output, const pxf_image *shape,
                               const pxf_video_sink_options *options, pxf_video_sink **sink,
                               pxf_error *error)
{
    if (!output || !sink)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "pxf_video_sink_open needs an output and a result");
    *sink = NULL;
    pxf_image resolved;
    pxf_video_sink_options chosen = {0};
    pxf_video_sink *made;
    PXF_TRY(pxf_image_resolve(shape, "shape", &resolved, error));
    PXF_TRY(pxf_image_refuse_bands(&resolved, "a video", error));
    PXF_TRY(pxf_options_read(&chosen, sizeof chosen, options, error));
    static const pxf_option_name members[] = {{"format", NULL}, {NULL, NULL}};
    if (!chosen.option_names)
        chosen.option_names = members;
    PXF_TRY(pxf_sink_create(output, &chosen, &made, error));
    pxf_status status = start_with_converter(made, shape, error);
    if (status != PXF_OK) {
        pxf_video_sink_close(made);
        return status;
    }
    *sink = made;
    return PXF_OK;
}

const pxf_image *pxf_video_sink_shape(const pxf_video_sink *sink)
{
    return sink ? &sink->shape : NULL;
}

static pxf_status check_open(const pxf_video_sink *sink, pxf_error *error)
{
    if (!sink)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the sink is NULL");
    if (sink->closed)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s: it is finished, or has failed",
                        sink->writer.name);
    return PXF_OK;
}

pxf_status pxf_video_sink_write(pxf_video_sink *sink, const pxf_frame *frame, pxf_error *error)
{
    PXF_TRY(check_open(sink, error));
    if (!frame || !frame->image.data || !(fabs(frame->time) < 1e9))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "a frame needs pixels on the host and a time");
    pxf_frame ready = *frame;
    pxf_fitter *fitter = &sink->fitter;
    PXF_TRY(pxf_image_resolve(&frame->image, "frame", &ready.image, error));
    PXF_TRY(pxf_image_refuse_bands(&ready.image, "a video", error));
    PXF_TRY(pxf_fitter_prepare(fitter, &ready, error));
    pxf_chain *chain = pxf_fitter_chain(fitter);
    if (pxf_chain_length(chain) > 0 || !pxf_image_is_dense(&ready.image) ||
        !pxf_shape_equal(&ready.image, &fitter->output)) {
        PXF_TRY(pxf_frame_reserve(NULL, &fitter->output, &sink->converted, error));
        PXF_TRY(pxf_chain_run(chain, &ready.image, &sink->converted, error));
        ready.image = sink->converted;
    }
    return pxf_sink_put(sink, &ready, error);
}

pxf_status pxf_video_sink_finish(pxf_video_sink *sink, pxf_error *error)
{
    PXF_TRY(check_open(sink, error));
    return pxf_sink_end(sink, true, error);
}

void pxf_video_sink_close(pxf_video_sink *sink)
{
    if (!sink)
        return;
    if (sink->writer.ops)
        sink->writer.ops->close(&sink->writer);
    pxf_output_close(sink->writer.output);
    pxf_arena_free(&sink->writer.arena);
    pxf_fitter_free(&sink->fitter);
    pxf_image_destroy(&sink->converted);
    free(sink);
}
