#include "video/fitter.h"

#include "base/text.h"
#include "video/sink.h"

#include <math.h>

static pxf_status add_step(pxf_chain *chain, int32_t place, const char *step, pxf_error *error)
{
    return pxf_chain_insert(chain, place < 0 ? pxf_chain_length(chain) : place, step, NULL, error);
}

pxf_status pxf_chain_turn(pxf_chain *chain, const pxf_video_info *source, bool back,
                          pxf_error *error)
{
    static const char *const turns[] = {NULL, "rotate(90)", "rotate(180)", "rotate(270)"};
    int32_t quarters = source->rotation / 90;
    if (source->mirrored) {
        PXF_TRY(add_step(chain, 0, "flip", error));
        PXF_TRY(back ? add_step(chain, -1, "flip", error) : PXF_OK);
    }
    if (quarters) {
        PXF_TRY(add_step(chain, 0, turns[quarters], error));
        PXF_TRY(back ? add_step(chain, -1, turns[4 - quarters], error) : PXF_OK);
    }
    return PXF_OK;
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
static void add_framing(pxf_text *steps, const pxf_image *result, const pxf_image *picture,
                        double stretch)
{
    double shown_width = result->width * stretch;
    double scale = fmin(picture->width / shown_width, (double)picture->height / result->height);
    int32_t width = (int32_t)fmax(1, round(shown_width * scale));
    int32_t height = (int32_t)fmax(1, round(result->height * scale));
    int32_t spare_x = picture->width - width, spare_y = picture->height - height;
    pxf_text_printf(steps, " | resize(%d, %d)", width, height);
    if (spare_x || spare_y)
        pxf_text_printf(steps, " | pad(%d, %d, %d, %d)", spare_x / 2, spare_y / 2,
                        spare_x - spare_x / 2, spare_y - spare_y / 2);
}

static pxf_status extend(pxf_fitter *fitter, const pxf_image *result, pxf_error *error)
{
    const pxf_layout_info *has = pxf_layout_describe(result->layout);
    const pxf_layout_info *room = pxf_layout_describe(fitter->output.layout);
    pxf_text steps = {0};
    if (has->alpha && !room->alpha)
        pxf_text_add(&steps, " | flatten");
    if (has->colours > room->colours)
        pxf_text_add(&steps, " | gray");
    if (fitter->rescaled)
        add_framing(&steps, result, &fitter->output, stretch_of(fitter));
    pxf_status status = steps.failed ? pxf_fail_memory(error, "a chain") : PXF_OK;
    if (status == PXF_OK && steps.length) {
        status = pxf_chain_clone(fitter->chain, NULL, &fitter->extended, error);
        if (status == PXF_OK)
            status = add_step(fitter->extended, -1, steps.data + sizeof " |", error);
    }
    pxf_text_free(&steps);
    return status;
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
    fitter->output = writer->stills ? pxf_format_fit(writer->stills, &result) : writer->shape;
    if (writer->depth_asked)
        fitter->output.type = writer->shape.type;
    fitter->rescaled =
        result.width != fitter->output.width || result.height != fitter->output.height;
    PXF_TRY(extend(fitter, &result, error));
    fitter->input = input;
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
    *fitter = (pxf_fitter){0};
}
