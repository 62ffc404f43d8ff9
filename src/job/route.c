#include "job/route.h"

#include "engine/chain.h"
#include "job/samples.h"
#include "job/sdr.h"

#include <assert.h>

/* A decoder leaves at least this many times the result's size for the exact filter. */
enum { SHRINK_MARGIN = 2 };

/* The caller's chain stays as it is, so steps go into a clone. */
static pxf_status own_chain(pxf_route *route, pxf_error *error)
{
    if (!route->clone)
        PXF_TRY(pxf_chain_clone(route->chain, NULL, &route->clone, error));
    route->chain = route->clone;
    return PXF_OK;
}

static pxf_status append(pxf_route *route, pxf_step_spec step, pxf_error *error)
{
    PXF_TRY(own_chain(route, error));
    return pxf_chain_append(route->chain, &step, error);
}

/* Lets the decoder shrink the picture if the chain's first step allows that. A resize in front of
 * that step then makes the size that the full picture would have given, which leaves the step
 * nothing to do. The resize works on the stored rows, where the partial pixels are the last ones.
 */
static pxf_status shrink_in_decoder(pxf_route *route, pxf_error *error)
{
    pxf_job_source *source = route->source;
    pxf_image full = source->image, target = pxf_orientation_shape(source->orientation, full);
    if (!source->reader || !pxf_chain_shrinks_first(route->chain, &target))
        return PXF_OK;
    target = pxf_orientation_shape(source->orientation, target);
    assert(target.width <= full.width && target.height <= full.height);
    pxf_reader_shrink(source->reader, SHRINK_MARGIN * target.width, SHRINK_MARGIN * target.height);
    const pxf_file_info *info = pxf_reader_info(source->reader);
    source->image = info->shape;
    double shrink = PXF_MAX(info->shrink, 1);
    /* Even at full size, resizing before turning spares holding the whole picture upright. */
    if (shrink == 1 && source->orientation == 1)
        return PXF_OK;
    pxf_step_spec resize = {
        &pxf_filter_resize,
        {PXF_NUMBER_SPEC(target.width),
         PXF_NUMBER_SPEC(target.height),
         {.key = "extent", .count = 2, .numbers = {full.width / shrink, full.height / shrink}}}};
    PXF_TRY(own_chain(route, error));
    return pxf_chain_add(route->chain, 0, &resize, error);
}

static pxf_status add_front(pxf_route *route, pxf_error *error)
{
    int32_t length = pxf_chain_length(route->chain);
    PXF_TRY(shrink_in_decoder(route, error));
    if (route->source->orientation == 1)
        return PXF_OK;
    PXF_TRY(own_chain(route, error));
    int32_t added = pxf_chain_length(route->chain) - length;
    return pxf_source_add_turn(route->source, route->chain, added, error);
}

static pxf_status add_tone_mapping(pxf_route *route, pxf_error *error)
{
    const pxf_job_source *source = route->source;
    if (!source->reader)
        return PXF_OK;
    const pxf_io_options *settings = route->settings;
    const pxf_cicp codes = pxf_reader_info(source->reader)->metadata.cicp;
    const pxf_sdr_request request = {settings, source->name, codes.primaries, codes.transfer,
                                     .shape = pxf_image_shape(&source->image)};
    pxf_image stored = request.shape;
    stored.type = pxf_settings_type(settings, pxf_type_describe(stored.type)->basic);
    if (!pxf_sdr_is_due(&request, route->chain) ||
        !pxf_sdr_suits_still(settings, route->format, source->image.type,
                             pxf_format_fit(route->format, &stored).type))
        return PXF_OK;
    bool first;
    route->sdr = pxf_settings_colours(settings, route->chain, PXF_SRGB_SPACE, (pxf_light){0});
    PXF_TRY(own_chain(route, error));
    PXF_TRY(pxf_sdr_add(&request, route->chain, &first, error));
    if (first)
        pxf_chain_set_colours(route->chain, &route->sdr);
    return PXF_OK;
}

/* Flattening and gray are done on encoded values, whichever end has those. */
static pxf_status add_back(pxf_route *route, const pxf_image *made, pxf_error *error)
{
    const pxf_job_source *source = route->source;
    const pxf_layout_info *from = pxf_layout_describe(made->layout);
    const pxf_layout_info *to = pxf_layout_describe(route->result.layout);
    pxf_step_spec curve = {
        .filter = pxf_settings_curve(route->settings, route->chain,
                                     (pxf_light){source->linear, source->image.type},
                                     (pxf_light){route->format->linear, route->result.type})};
    if (curve.filter && source->linear)
        PXF_TRY(append(route, curve, error));
    if (from->alpha && !to->alpha)
        PXF_TRY(append(route, (pxf_step_spec){&pxf_filter_flatten, {{.word = "white"}}}, error));
    if (from->colours > to->colours)
        PXF_TRY(append(route, (pxf_step_spec){.filter = &pxf_filter_gray}, error));
    return curve.filter && !source->linear ? append(route, curve, error) : PXF_OK;
}

static pxf_status check_pixels(const pxf_route *route, const pxf_image *made, pxf_error *error)
{
    if ((uint64_t)made->width * (uint64_t)made->height <= route->settings->max_pixels)
        return PXF_OK;
    return pxf_fail(
        error, PXF_ERROR_LIMIT, "%s: the result would be %dx%d, above the limit of %llu pixels%s",
        route->output, made->width, made->height, (unsigned long long)route->settings->max_pixels,
        PXF_ADVICE(route->settings->option_names, " ({max_pixels})"));
}

/* `stored` is the source's shape before its decoder was asked to shrink it. */
static pxf_status find_change(pxf_route *route, const pxf_image *stored, pxf_error *error)
{
    const pxf_job_source *source = route->source;
    const pxf_file_info *info = pxf_reader_info(source->reader);
    pxf_change *change = &route->change;
    PXF_TRY(pxf_chain_change(route->chain, &source->image, change, error));
    double scale = 1.0 / PXF_MAX(info->shrink, 1);
    change->matrix = pxf_homography_product(&change->matrix, &PXF_HOMOGRAPHY(scale, 0, scale, 0));
    change->from[0] = stored->width;
    change->from[1] = stored->height;
    if (info->converted)
        change->kinds |= PXF_CHANGE_COLOUR_SPACE;
    if (route->result.type != stored->type)
        change->kinds |= PXF_CHANGE_TYPE;
    if (info->pages > 1 && !info->walk.complete)
        change->kinds |= PXF_CHANGE_PAGES;
    pxf_change_complete(change, source->orientation);
    return PXF_OK;
}

pxf_status pxf_route_plan(pxf_route *route, pxf_error *error)
{
    const pxf_image stored = route->source->image;
    if (pxf_chain_uses(route->chain) & (PXF_USES_DRAWS | PXF_USES_PREVIOUS)) {
        PXF_TRY(own_chain(route, error));
        pxf_source_dedicate(route->source, route->settings, route->chain);
    }
    PXF_TRY(add_front(route, error));
    PXF_TRY(add_tone_mapping(route, error));
    const pxf_run_options moment = pxf_source_moment(route->source);
    pxf_image input = pxf_image_shape(&route->source->image), made;
    pxf_status status = pxf_chain_output_with(route->chain, &input, &moment, &made, error);
    if (status != PXF_OK) {
        if (route->source->reader)
            pxf_error_prefix(error, "%s", route->source->name);
        return status;
    }
    if (pxf_layout_describe(made.layout)->yuv)
        made = (pxf_image){.width = made.width, .height = made.height, .layout = PXF_RGB};
    route->needs_floats = pxf_chain_is_centred(route->chain) && route->format->types & 1 << PXF_F32;
    made.type = pxf_settings_type(
        route->settings, route->needs_floats ? PXF_F32 : pxf_type_describe(input.type)->basic);
    PXF_TRY(check_pixels(route, &made, error));
    if (!route->source->lender)
        PXF_TRY(pxf_source_hold(route->source, pxf_chain_named_bytes(route->chain),
                                "holding the images and tables that the chain names", error));
    route->made = made;
    route->result = pxf_format_fit(route->format, &made);
    PXF_TRY(add_back(route, &made, error));
    if (route->source->reader)
        PXF_TRY(find_change(route, &stored, error));
    return pxf_samples_plan(route, error);
}

pxf_status pxf_route_add_needs(const pxf_route *route, pxf_rect *needed, pxf_error *error)
{
    const pxf_run_options moment = pxf_source_moment(route->source);
    pxf_rect own;
    PXF_TRY(pxf_chain_needs_with(route->chain, &route->picture, &moment,
                                 pxf_image_rect(&route->result), &own, NULL, error));
    *needed = pxf_rect_union(*needed, own);
    return PXF_OK;
}

void pxf_route_close(pxf_route *route)
{
    pxf_chain_destroy(route->clone);
    pxf_chain_destroy(route->band_chain);
}
