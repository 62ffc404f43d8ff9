#include "video/fitter.h"

#include "engine/steps.h"
#include "video/fields.h"
#include "video/sink.h"

#include <assert.h>
#include <stdio.h>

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

pxf_status pxf_chain_packed_output(pxf_chain *chain, const pxf_image *input,
                                   const pxf_run_options *options, pxf_image *result,
                                   pxf_error *error)
{
    pxf_image packed = pxf_shape_packed(input);
    return pxf_chain_output_with(chain, &packed, options, result, error);
}

/* How much wider this frame's pixels are, in the result, than the first frame's: as a fraction. */
static void find_stretch(const pxf_fitter *fitter, long long stretch[2])
{
    const pxf_video *source = fitter->writer->options.source;
    stretch[0] = stretch[1] = 1;
    if (!source || !pxf_ratio_known(fitter->aspect) || !pxf_ratio_known(source->info.aspect))
        return;
    const bool turned = pxf_writer_turns_pixels(fitter->writer);
    stretch[turned] = (long long)fitter->aspect.numerator * source->info.aspect.denominator;
    stretch[!turned] = (long long)fitter->aspect.denominator * source->info.aspect.numerator;
}

/* Scales any result as far as it fits. The sides are arithmetic, as each frame's may differ. */
static pxf_status set_scaling(pxf_fitter *fitter, pxf_error *error)
{
    const int32_t width = fitter->output.width, height = fitter->output.height;
    long long stretch[2];
    find_stretch(fitter, stretch);
    char shown[128], text[256];
    snprintf(shown, sizeof shown, "(width == %d && height == %d ? 1 : %lld / %lld)", width, height,
             stretch[0], stretch[1]);
    snprintf(text, sizeof text, "clamp(width * %s * %d / height, 1, %d)", shown, height, width);
    PXF_TRY(pxf_chain_set_text(fitter->chain, fitter->framing - 1, "width", text, error));
    snprintf(text, sizeof text, "clamp(height * %d / (width * %s), 1, %d)", width, shown, height);
    return pxf_chain_set_text(fitter->chain, fitter->framing - 1, "height", text, error);
}

/* The scaled result is centred between bars. */
static pxf_status add_framing(pxf_fitter *fitter, pxf_error *error)
{
    const int32_t width = fitter->output.width, height = fitter->output.height;
    const int32_t length = pxf_chain_length(fitter->chain);
    char text[256];
    snprintf(
        text, sizeof text,
        "resize(1, 1) | pad(max(floor((%d - width) / 2), 0), max(floor((%d - height) / 2), 0), "
        "max(ceil((%d - width) / 2), 0), max(ceil((%d - height) / 2), 0))",
        width, height, width, height);
    PXF_TRY(pxf_chain_insert(fitter->chain, length, text, NULL, error));
    fitter->framing = length + 1;
    return set_scaling(fitter, error);
}

static pxf_status add_once(pxf_fitter *fitter, bool *added, const pxf_filter *filter,
                           pxf_error *error)
{
    if (*added)
        return PXF_OK;
    *added = true;
    return pxf_chain_append(fitter->chain, &(pxf_step_spec){.filter = filter}, error);
}

pxf_status pxf_fitter_prepare(pxf_fitter *fitter, const pxf_frame *frame,
                              const pxf_run_options *options, pxf_error *error)
{
    const pxf_frame_writer *writer = fitter->writer;
    const bool same_aspect = pxf_ratio_value(fitter->aspect) == pxf_ratio_value(frame->aspect);
    fitter->aspect = frame->aspect;
    if (fitter->framing && !same_aspect)
        PXF_TRY(set_scaling(fitter, error));
    pxf_image result;
    PXF_TRY(pxf_chain_packed_output(fitter->chain, &frame->image, options, &result, error));
    fitter->output = writer->stills && !writer->animated ? pxf_format_fit(writer->stills, &result)
                                                         : writer->shape;
    if (writer->depth_asked)
        fitter->output.type = writer->shape.type;
    const bool fits =
        result.width == fitter->output.width && result.height == fitter->output.height;
    fitter->misfit[0] = fits ? 0 : result.width;
    fitter->misfit[1] = fits ? 0 : result.height;

    const pxf_layout_info *has = pxf_layout_describe(result.layout);
    const pxf_layout_info *room = pxf_layout_describe(fitter->output.layout);
    /* Later alpha must not turn the bars white. */
    if (!room->alpha && (has->alpha || !fits))
        PXF_TRY(add_once(fitter, &fitter->flattens, &pxf_filter_flatten, error));
    if (has->colours > room->colours)
        PXF_TRY(add_once(fitter, &fitter->grays, &pxf_filter_gray, error));
    assert(fits || !fitter->framing);
    return fits ? PXF_OK : add_framing(fitter, error);
}

pxf_status pxf_fitter_run(pxf_fitter *fitter, const pxf_image *input, const pxf_image *output,
                          const pxf_run_options *options, pxf_error *error)
{
    pxf_chain *chain = fitter->chain;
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

void pxf_fitter_free(pxf_fitter *fitter)
{
    pxf_chain_destroy(fitter->chain);
    pxf_image_destroy(&fitter->field_chroma[0]);
    pxf_image_destroy(&fitter->field_chroma[1]);
    *fitter = (pxf_fitter){0};
}
