#include "video/sink.h"

#include "formats/place.h"
#include "video/parts.h"
#include "video/pattern.h"
#include "video/source.h"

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
    if (writer->stills)
        PXF_TRY(pxf_format_check_written(writer->stills, writer->name, error));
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
    writer->encoding = (pxf_writer_options){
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

bool pxf_writer_turns_sideways(const pxf_frame_writer *writer)
{
    const pxf_video *source = writer->options.source;
    return source && source->info.rotation % 180 && !pxf_writer_rotates(writer);
}

bool pxf_writer_turns_pixels(const pxf_frame_writer *writer)
{
    return pxf_writer_turns_sideways(writer) != writer->chain_turns;
}

static void waive_place(const pxf_inventory *inventory)
{
    for (int32_t i = 0; i < inventory->count; i++) {
        pxf_part *part = &inventory->parts[i];
        if (part->kind == PXF_PART_TAG && part->key && pxf_key_tells_place(part->key))
            part->fate = PXF_PART_WAIVED;
    }
}

static pxf_layout layout_subsampled(int32_t subsampling)
{
    return subsampling == 420 ? PXF_YUV420P : subsampling == 422 ? PXF_YUV422P : PXF_YUV444P;
}

/* The shape that the writer starts from. An encoder gives alpha 4:2:0 if it can keep it at all. */
static pxf_image shape_to_ask(const pxf_frame_writer *writer, const pxf_image *wanted)
{
    const pxf_layout_info *layout = pxf_layout_describe(wanted->layout);
    pxf_image shape = layout->yuv ? pxf_image_shape(wanted) : pxf_shape_packed(wanted);
    int32_t subsampling = writer->encoding.subsampling;
    if (writer->stills || !subsampling || (layout->alpha && subsampling == 420))
        return shape;
    shape.layout = layout_subsampled(subsampling);
    if (!layout->yuv)
        shape.type = writer->depth_asked && shape.type != PXF_U8 ? PXF_U10 : PXF_U8;
    return shape;
}

/* New primaries bring their own matrix, and HDR its 10 bits. Y4M has no tag for a matrix. */
static void follow_colours(pxf_frame_writer *writer)
{
    const pxf_recoding *recoding = &writer->encoding.change.recoding;
    pxf_image *shape = &writer->shape;
    const bool yuv = pxf_layout_describe(shape->layout)->yuv;
    if (writer->stills)
        return;
    if (pxf_recoding_changes_gamut(recoding))
        shape->matrix = !is_encoded(writer)                    ? PXF_MATRIX_AUTO
                        : writer->primaries == PXF_H273_BT2020 ? PXF_MATRIX_BT2020
                                                               : PXF_MATRIX_BT709;
    if (pxf_recoding_changes_curve(recoding) && pxf_transfer_is_hdr(writer->transfer) &&
        !writer->depth_asked && shape->type == PXF_U8)
        shape->type = yuv ? PXF_U10 : PXF_U16;
}

static bool keeps_samples(const pxf_frame_writer *writer, const pxf_image *wanted)
{
    const pxf_frame_format had = pxf_frame_format_of(wanted), *has = &writer->stored;
    bool same_chroma = had.shift[0] == has->shift[0] && had.shift[1] == has->shift[1] &&
                       wanted->range == writer->shape.range &&
                       (!had.shift[0] || wanted->site == writer->shape.site);
    bool alpha_kept = pxf_layout_describe(writer->shape.layout)->alpha ||
                      !pxf_layout_describe(wanted->layout)->alpha;
    return has->lossless &&
           (writer->verbatim || (has->yuv == had.yuv && (!had.yuv || same_chroma) &&
                                 has->depth >= had.depth && alpha_kept));
}

/* A container's writer comes as near to these wishes as it can, which may not be near enough. */
static pxf_status check_wishes(const pxf_frame_writer *writer, const pxf_image *wanted,
                               pxf_error *error)
{
    const pxf_writer_options *asked = &writer->encoding;
    const pxf_option_name *names = writer->options.option_names;
    if (asked->progressive)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s: %s is for still images, not for video",
                        writer->name, pxf_option_spelling(names, "progressive"));
    if (asked->lossless && !keeps_samples(writer, wanted))
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "%s: %s cannot be met, as this output has no exact coding for %s %s: "
                        "write FFV1 in Matroska (.mkv)",
                        writer->name, pxf_option_spelling(names, "lossless"),
                        pxf_layout_name(wanted->layout), pxf_type_name(wanted->type));
    const pxf_layout_info *sampling = pxf_layout_describe(layout_subsampled(asked->subsampling));
    if (asked->subsampling && (writer->stored.shift[0] != sampling->shift_x ||
                               writer->stored.shift[1] != sampling->shift_y))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s: its codec cannot be written with %s %d",
                        writer->name, pxf_option_spelling(names, "subsampling"),
                        asked->subsampling);
    return PXF_OK;
}

pxf_status pxf_writer_cuts_depth(const pxf_frame_writer *writer, const pxf_image *frames,
                                 bool *cuts, pxf_error *error)
{
    const pxf_video_module *module;
    *cuts = false;
    /* A module that is missing is reported when the output opens. */
    if (!is_encoded(writer) || frames->type == PXF_U8 ||
        pxf_video_module_load(&module, NULL) != PXF_OK)
        return PXF_OK;
    pxf_frame_writer trial = *writer;
    trial.shape = shape_to_ask(writer, frames);
    trial.transfer = writer->options.source->info.transfer;
    int32_t depth;
    PXF_TRY(module->find_depth(&trial, &depth, error));
    *cuts = depth <= 8;
    return PXF_OK;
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
    const pxf_video *source = writer->options.source;
    if (!pxf_ratio_known(writer->options.rate))
        writer->options.rate = source ? pxf_frames_rate(source) : PXF_DEFAULT_RATE;
    writer->shape = shape_to_ask(writer, wanted);
    pxf_writer_inherit(writer);
    follow_colours(writer);
    if (writer->encoding.strip_gps)
        waive_place(&writer->inventory);
    PXF_TRY(open_writer(writer, error));
    pxf_writer_list_samples(writer, wanted);
    if (writer->container)
        PXF_TRY(check_wishes(writer, wanted, error));
    pxf_writer_advise(writer);
    return writer->arena.failed ? pxf_fail_memory(error, "a video's metadata") : PXF_OK;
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
    sink->closed = true;
    if (sink->frames == 0)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s: no frame was written", writer->name);
    if (writer->output && writer->ops->finish)
        PXF_TRY(writer->ops->finish(writer, whole, error));
    return writer->arena.failed ? pxf_fail_memory(error, "a video's metadata") : PXF_OK;
}

pxf_status pxf_sink_commit(pxf_video_sink *sink, bool whole, pxf_error *error)
{
    pxf_frame_writer *writer = &sink->writer;
    if (!writer->output)
        return writer->ops->finish(writer, whole, error);
    if (whole || !pxf_output_seekable(writer->output) || strcmp(writer->path, "-") == 0)
        return pxf_output_commit(writer->output, error);
    /* What cannot be read again has no whole result for this one to be mistaken for. */
    const pxf_video *source = writer->options.source;
    bool older = pxf_path_exists(writer->path);
    if (!older && (pxf_frames_are_live(source) || source->info.kind == PXF_VIDEO_PIPE))
        return pxf_output_commit(writer->output, error);
    char beside[PXF_PATH_BYTES];
    PXF_TRY(pxf_path_partial(writer->path, beside, error));
    PXF_TRY(pxf_output_commit_as(writer->output, beside, error));
    pxf_log_write(&writer->options.log, PXF_LOG_NOTICE, "%s is %s; the frames so far are in %s",
                  writer->name, older ? "kept as it was" : "not written", beside);
    return PXF_OK;
}

void pxf_video_sink_close(pxf_video_sink *sink)
{
    if (!sink)
        return;
    if (sink->writer.ops)
        sink->writer.ops->close(&sink->writer);
    pxf_output_close(sink->writer.output);
    pxf_fitter_free(&sink->fitter);
    pxf_image_destroy(&sink->converted);
    pxf_arena_free(&sink->writer.arena);
    free(sink);
}
