/* The public calls of a sink, which convert the caller's frames and name what the output loses. */
#include "engine/steps.h"
#include "job/video_losses.h"
#include "video/source.h"

#include <math.h>

static pxf_image with_sides_swapped(pxf_image shape, bool swapped)
{
    int32_t width = shape.width;
    shape.width = swapped ? shape.height : width;
    shape.height = swapped ? width : shape.height;
    return shape;
}

/* The caller is taken to have filtered the source's frames, and to have scaled them at most. */
static pxf_status guess_change(pxf_video_sink *sink, const pxf_image *shape, pxf_error *error)
{
    const pxf_image stored = pxf_shape_packed(&sink->writer.options.source->info.shape);
    pxf_change *change = &sink->writer.encoding.change;
    PXF_TRY(pxf_chain_change(sink->fitter.chain, &stored, change, error));
    if (shape->width != stored.width || shape->height != stored.height) {
        const pxf_image turned =
            with_sides_swapped(*shape, pxf_writer_turns_sideways(&sink->writer));
        pxf_homography scaling = PXF_HOMOGRAPHY((double)turned.width / change->to[0], 0,
                                                (double)turned.height / change->to[1], 0);
        change->matrix = pxf_homography_product(&scaling, &change->matrix);
        change->to[0] = turned.width;
        change->to[1] = turned.height;
    }
    change->kinds |= PXF_CHANGE_VALUES;
    pxf_change_complete(change, PXF_MAX(sink->writer.options.source->metadata.orientation, 1));
    return PXF_OK;
}

static pxf_status start_with_converter(pxf_video_sink *sink, const pxf_image *shape,
                                       pxf_error *error)
{
    pxf_frame_writer *writer = &sink->writer;
    const pxf_video *source = writer->options.source;
    writer->animated = pxf_writer_animates(writer);
    PXF_TRY(pxf_chain_open_converter(0, &sink->fitter.chain, error));
    sink->fitter.writer = writer;
    if (source && !pxf_writer_rotates(writer))
        PXF_TRY(pxf_chain_turn(sink->fitter.chain, &source->info, false, error));
    if (source)
        PXF_TRY(guess_change(sink, shape, error));
    pxf_image wanted = with_sides_swapped(*shape, pxf_writer_turns_sideways(writer));
    PXF_TRY(pxf_sink_start(sink, &wanted, error));
    sink->shape = with_sides_swapped(writer->shape, pxf_writer_turns_sideways(writer));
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
    PXF_TRY(pxf_fitter_prepare(fitter, &ready, NULL, error));
    if (!pxf_chain_is_empty(fitter->chain) || !pxf_image_is_dense(&ready.image) ||
        !pxf_shape_equal(&ready.image, &fitter->output)) {
        PXF_TRY(pxf_frame_reserve(NULL, &fitter->output, &sink->converted, error));
        PXF_TRY(pxf_fitter_run(fitter, &ready.image, &sink->converted, NULL, error));
        ready.image = sink->converted;
    }
    return pxf_sink_put(sink, &ready, error);
}

pxf_status pxf_video_sink_finish(pxf_video_sink *sink, pxf_error *error)
{
    PXF_TRY(check_open(sink, error));
    const pxf_video_sink_options *options = &sink->writer.options;
    const pxf_io_options settings = {.log = options->log, .strip = options->strip};
    PXF_TRY(pxf_sink_complete(sink, true, error));
    return pxf_video_commit(sink, true, false, &settings, error);
}
