#include "video/fitter.h"

#include "engine/steps.h"
#include "video/fields.h"
#include "video/sink.h"

#include <assert.h>
#include <math.h>

pxf_status pxf_chain_turn(pxf_chain *chain, const pxf_video_info *source, bool back,
                          pxf_error *error)
{
    PXF_TRY(pxf_chain_add_turn(chain, 0, source->rotation, source->mirrored, error));
    if (!back)
        return PXF_OK;
    /* A turn with a mirror is a reflection, and so undoes itself. */
    int32_t undoing = source->mirrored ? source->rotation : (360 - source->rotation) % 360;
    return pxf_chain_add_turn(chain, PXF_AT_END, undoing, source->mirrored, error);
}

pxf_status pxf_chain_packed_output(pxf_chain *chain, const pxf_image *input, pxf_image *result,
                                   pxf_error *error)
{
    pxf_image packed = pxf_shape_packed(input);
    return pxf_chain_output(chain, &packed, result, error);
}

/* How much wider this frame's pixels are, in the result, than the first frame's. */
static double stretch_of(const pxf_fitter *fitter)
{
    const pxf_video *source = fitter->writer->options.source;
    if (!source || !pxf_ratio_known(fitter->aspect) || !pxf_ratio_known(source->info.aspect))
        return 1;
    double stretch = pxf_ratio_value(fitter->aspect) / pxf_ratio_value(source->info.aspect);
    return pxf_writer_turns_pixels(fitter->writer) ? 1 / stretch : stretch;
}

/* Scales the result as far as it fits, and centres it between bars. */
static pxf_status add_framing(pxf_chain *chain, const pxf_image *result, const pxf_image *picture,
                              double stretch, pxf_error *error)
{
    double shown_width = result->width * stretch;
    double scale = fmin(picture->width / shown_width, (double)picture->height / result->height);
    int32_t width = (int32_t)fmax(1, round(shown_width * scale));
    int32_t height = (int32_t)fmax(1, round(result->height * scale));
    int32_t spare_x = picture->width - width, spare_y = picture->height - height;
    assert(spare_x >= 0 && spare_y >= 0);
    int32_t left = spare_x / 2, top = spare_y / 2;
    pxf_step_spec resize = {&pxf_filter_resize, {PXF_NUMBER_SPEC(width), PXF_NUMBER_SPEC(height)}};
    pxf_step_spec pad = {&pxf_filter_pad,
                         {PXF_NUMBER_SPEC(left), PXF_NUMBER_SPEC(top),
                          PXF_NUMBER_SPEC(spare_x - left), PXF_NUMBER_SPEC(spare_y - top)}};
    PXF_TRY(pxf_chain_append(chain, &resize, error));
    return spare_x || spare_y ? pxf_chain_append(chain, &pad, error) : PXF_OK;
}

/* Makes `extended`, unless the chain's own result suits the writer. */
static pxf_status extend(pxf_fitter *fitter, const pxf_image *result, pxf_error *error)
{
    const pxf_layout_info *has = pxf_layout_describe(result->layout);
    const pxf_layout_info *room = pxf_layout_describe(fitter->output.layout);
    bool loses_alpha = has->alpha && !room->alpha, loses_colour = has->colours > room->colours;
    if (!loses_alpha && !loses_colour && !fitter->rescaled)
        return PXF_OK;
    PXF_TRY(pxf_chain_clone(fitter->chain, NULL, &fitter->extended, error));
    pxf_chain *chain = fitter->extended;
    if (loses_alpha)
        PXF_TRY(pxf_chain_append(chain, &(pxf_step_spec){.filter = &pxf_filter_flatten}, error));
    if (loses_colour)
        PXF_TRY(pxf_chain_append(chain, &(pxf_step_spec){.filter = &pxf_filter_gray}, error));
    return fitter->rescaled ? add_framing(chain, result, &fitter->output, stretch_of(fitter), error)
                            : PXF_OK;
}

pxf_status pxf_fitter_prepare(pxf_fitter *fitter, const pxf_frame *frame, pxf_error *error)
{
    if (pxf_shape_equal(&fitter->input, &frame->image) &&
        pxf_ratio_value(fitter->aspect) == pxf_ratio_value(frame->aspect))
        return PXF_OK;
    pxf_chain_destroy(fitter->extended);
    fitter->extended = NULL;
    fitter->input = (pxf_image){0};
    fitter->aspect = frame->aspect;

    const pxf_frame_writer *writer = fitter->writer;
    pxf_image input = pxf_image_shape(&frame->image), result;
    PXF_TRY(pxf_chain_packed_output(fitter->chain, &input, &result, error));
    fitter->output = writer->stills && !writer->animated ? pxf_format_fit(writer->stills, &result)
                                                         : writer->shape;
    if (writer->depth_asked)
        fitter->output.type = writer->shape.type;
    fitter->rescaled =
        result.width != fitter->output.width || result.height != fitter->output.height;
    PXF_TRY(extend(fitter, &result, error));
    fitter->input = input;
    return PXF_OK;
}

pxf_status pxf_fitter_run(pxf_fitter *fitter, const pxf_image *input, const pxf_image *output,
                          const pxf_run_options *options, pxf_error *error)
{
    pxf_chain *chain = pxf_fitter_chain(fitter);
    const pxf_video *source = fitter->writer->options.source;
    bool copies = pxf_chain_is_empty(chain) && pxf_shape_equal(input, output);
    bool spreads =
        !copies && source && source->fields != PXF_PROGRESSIVE && pxf_fields_share_chroma(input);
    bool gathers =
        !copies && fitter->writer->fields != PXF_PROGRESSIVE && pxf_fields_share_chroma(output);
    pxf_image from = *input, to = *output;
    if (spreads)
        PXF_TRY(pxf_fields_view(input, &fitter->field_chroma[0], &from, error));
    if (gathers)
        PXF_TRY(pxf_fields_view(output, &fitter->field_chroma[1], &to, error));
    if (spreads && input->data)
        pxf_fields_spread(input, &from);
    PXF_TRY(pxf_chain_run_with(chain, &from, &to, options, error));
    if (gathers)
        pxf_fields_gather(&to, output);
    return PXF_OK;
}

pxf_chain *pxf_fitter_chain(const pxf_fitter *fitter)
{
    return fitter->extended ? fitter->extended : fitter->chain;
}

void pxf_fitter_free(pxf_fitter *fitter)
{
    pxf_chain_destroy(fitter->extended);
    pxf_chain_destroy(fitter->chain);
    pxf_image_destroy(&fitter->field_chroma[0]);
    pxf_image_destroy(&fitter->field_chroma[1]);
    *fitter = (pxf_fitter){0};
}
