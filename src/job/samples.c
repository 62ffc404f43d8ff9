#include "job/samples.h"

#include "engine/chain.h"

static bool holds_numbers(const pxf_format *format, const pxf_file_coding *coding)
{
    bool plain = !coding->palette && !coding->inverted && !coding->premultiplied;
    if (format->codings == PXF_CODINGS_WHOLE)
        return plain && (coding->bits == 1 || coding->bits == 8 * pxf_coding_word_bytes(coding));
    if (format->codings == PXF_CODINGS_BILEVEL)
        return plain && coding->bits == 1 && coding->samples == 1;
    return format->codings == PXF_CODINGS_ALL;
}

/* Whether a border of zeros among the words means what it does in the picture. */
static bool zero_is_black(const pxf_file_coding *coding)
{
    for (int32_t colour = 0; coding->palette && colour < 3; colour++)
        if (coding->palette[(size_t)colour << coding->bits])
            return false;
    return !coding->inverted && !coding->alpha &&
           (coding->kind != PXF_NUMBER_SIGNED || coding->bits > 16);
}

/* Words are slower to move than a picture, so they serve only where its values are not enough. */
static bool moves_words(const pxf_route *route, const pxf_file_info *info)
{
    const pxf_file_coding *coding = &info->coding;
    bool needed = pxf_coding_exceeds_float(coding) || coding->palette || coding->premultiplied ||
                  coding->bits < 8 || (coding->inverted && coding->kind == PXF_NUMBER_REAL);
    const pxf_change *change = &route->change;
    bool fills_fit = !change->fills || (!change->coloured_fills && zero_is_black(coding));
    return needed && change->copies && fills_fit && !info->converted &&
           route->result.layout == info->shape.layout &&
           pxf_coding_shape(coding, PXF_ROWS_WORDS, &info->shape).bands <= PXF_MAX_BANDS;
}

/* Bands beside colours skip the steps that are about colour. Where another step brings colour or
 * alpha in, as a red border does, they get its gray over black. */
static pxf_status plan_band_chain(pxf_route *route, pxf_error *error)
{
    PXF_TRY(pxf_chain_clone(route->chain, NULL, &route->band_chain, error));
    pxf_chain *chain = route->band_chain;
    pxf_chain_skip_colour(chain);
    pxf_step_spec flatten = {&pxf_filter_flatten, {{.word = "black"}}};
    PXF_TRY(pxf_chain_append(chain, &flatten, error));
    return pxf_chain_append(chain, &(pxf_step_spec){.filter = &pxf_filter_gray}, error);
}

static pxf_status plan_bands(pxf_route *route, const pxf_file_coding *stored, pxf_error *error)
{
    if (route->picture.layout != PXF_GRAY)
        PXF_TRY(plan_band_chain(route, error));
    else if (route->result.layout != PXF_GRAY)
        return pxf_fail(error, PXF_ERROR_CHAIN,
                        "%s: each of its %d bands is filtered as gray, but the chain makes %s of "
                        "it: end it with %sgray",
                        route->source->name, stored->samples, pxf_layout_name(route->result.layout),
                        route->coding.alpha ? "flatten | " : "");
    route->coding.form = PXF_ROWS_BANDS;
    route->coding.samples += pxf_coding_further_bands(stored);
    route->coding.planar = stored->planar;
    route->coding.band_kinds = stored->band_kinds;
    if (route->coding.samples > PXF_MAX_BANDS)
        return pxf_fail(error, PXF_ERROR_LIMIT, "%s: %d bands are over the limit of %d",
                        route->source->name, route->coding.samples, PXF_MAX_BANDS);
    return PXF_OK;
}

/* Computed values go back into the stored type. Indices cannot, and few bits only in a format whose
 * writer widens them as the values need. */
static bool keep_numbers(pxf_route *route, const pxf_file_coding *stored)
{
    pxf_file_coding *coding = &route->coding;
    bool widens = route->format->codings == PXF_CODINGS_ALL && coding->samples == stored->samples;
    if (stored->palette || (stored->bits < 8 && !widens))
        return false;
    coding->kind = stored->kind;
    coding->bits = stored->bits;
    coding->inverted = stored->inverted && coding->colours == 1;
    return true;
}

pxf_status pxf_samples_plan(pxf_route *route, pxf_error *error)
{
    pxf_job_source *source = route->source;
    const pxf_file_info *info = source->reader ? pxf_reader_info(source->reader) : NULL;
    route->picture = pxf_image_shape(&source->image);
    route->coding = pxf_coding_of_shape(&route->result);
    if (!info || !info->coding.bits)
        return PXF_OK;
    const pxf_file_coding stored = info->coding;
    bool has_bands = pxf_coding_further_bands(&stored) > 0;
    bool same = route->settings->depth == PXF_DEPTH_AUTO && !stored.converted &&
                (!route->needs_floats || stored.kind == PXF_NUMBER_REAL) &&
                holds_numbers(route->format, &stored);
    if (same && moves_words(route, info)) {
        route->coding = stored;
        route->coding.form = PXF_ROWS_WORDS;
        route->coding.planar &= has_bands;
    } else {
        if (has_bands && !stored.converted && route->format->codings >= PXF_CODINGS_WHOLE)
            PXF_TRY(plan_bands(route, &stored, error));
        route->coding.channel_axis = stored.channel_axis;
        same = same && keep_numbers(route, &stored);
        uint32_t kinds =
            (same && stored.bits >= 8) || pxf_coding_is_plain(&stored) ? 0 : PXF_CHANGE_TYPE;
        kinds |= stored.palette || stored.converted ? PXF_CHANGE_CHANNELS : 0;
        route->change.kinds |= kinds;
        route->change.upright_kinds |= kinds;
    }
    pxf_reader_set_form(source->reader, route->coding.form, same);
    source->image = info->shape;
    if (route->coding.form != PXF_ROWS_PICTURE)
        route->result = pxf_coding_shape(&route->coding, route->coding.form, &route->result);
    return PXF_OK;
}

/* Some of the samples of each pixel of an interleaved image of bands. */
static pxf_image some_bands(const pxf_image *image, int32_t first, pxf_layout layout)
{
    ptrdiff_t size = pxf_type_bytes(image->type);
    return (pxf_image){.data = image->data ? (uint8_t *)image->data + first * size : NULL,
                       .width = image->width,
                       .height = image->height,
                       .stride = image->stride,
                       .type = image->type,
                       .layout = layout,
                       .bands = layout == PXF_BANDS ? image->bands - first : 0,
                       .pixel_stride = image->bands * size,
                       .channel_stride = size};
}

static pxf_status run_chain(const pxf_route *route, pxf_chain *chain, pxf_image input,
                            pxf_image output, const pxf_run_options *options, pxf_error *error)
{
    chain->budget = route->source->budget;
    pxf_status status = pxf_chain_run_with(chain, &input, &output, options, error);
    chain->budget = NULL;
    return status;
}

pxf_status pxf_samples_run(const pxf_route *route, const pxf_image *input, const pxf_image *output,
                           const pxf_run_options *options, pxf_error *error)
{
    if (!route->band_chain)
        return run_chain(route, route->chain, *input, *output, options, error);
    const pxf_file_coding *coding = &route->coding;
    pxf_layout made = pxf_layout_for(coding->colours, coding->alpha, PXF_RGB);
    PXF_TRY(run_chain(route, route->chain, some_bands(input, 0, route->picture.layout),
                      some_bands(output, 0, made), options, error));
    return run_chain(
        route, route->band_chain, some_bands(input, pxf_image_samples(&route->picture), PXF_BANDS),
        some_bands(output, coding->colours + coding->alpha, PXF_BANDS), options, error);
}
