#include "job/video_display.h"

#include "job/sdr.h"

#include <stdio.h>

/* The height stays, as it does in players, so fields are not mixed. */
pxf_status pxf_chain_square_pixels(pxf_chain *chain, const pxf_video *video, pxf_error *error)
{
    if (!pxf_frames_are_anamorphic(video))
        return PXF_OK;
    char width[64];
    snprintf(width, sizeof width, "max(width*%d/%d,1)", video->info.aspect.numerator,
             video->info.aspect.denominator);
    const pxf_step_spec resize = {&pxf_filter_resize, {{.word = width}, {.word = "height"}}};
    return pxf_chain_add(chain, 0, &resize, error);
}

static pxf_status loses_hdr(const pxf_video_outlet *outlet, pxf_type type, bool *loses,
                            pxf_error *error)
{
    const pxf_io_options *options = outlet->options;
    const pxf_frame_writer *writer = &outlet->sink->writer;
    const pxf_image *input = &outlet->source->frame.image;
    *loses = options->srgb ||
             (writer->stills ? pxf_sdr_suits_still(options, writer->stills, input->type, type)
                             : options->depth == PXF_DEPTH_8);
    return *loses || writer->stills ? PXF_OK : pxf_writer_cuts_depth(writer, input, loses, error);
}

pxf_status pxf_outlet_suit_display(pxf_video_outlet *outlet, pxf_type type, pxf_error *error)
{
    const pxf_video *source = outlet->source;
    pxf_frame_writer *writer = &outlet->sink->writer;
    const pxf_sdr_request request = {outlet->options,        source->name,
                                     source->info.primaries, source->info.transfer,
                                     source->info.peak,      pxf_shape_packed(&source->frame.image),
                                     !writer->stills};
    bool loses = false;
    if (pxf_sdr_is_due(&request, outlet->chain))
        PXF_TRY(loses_hdr(outlet, type, &loses, error));
    if (loses)
        PXF_TRY(pxf_sdr_add(&request, outlet->chain, &outlet->sees_sdr, error));
    writer->squared = writer->stills && pxf_frames_are_anamorphic(source);
    return writer->squared ? pxf_chain_square_pixels(outlet->chain, source, error) : PXF_OK;
}
