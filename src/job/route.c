#include "job/route.h"

#include "base/text.h"

#include <string.h>

/* A decoder leaves at least this many times a thumbnail's size for the exact filter. */
enum { THUMBNAIL_MARGIN = 2 };

static pxf_status insert(pxf_route *route, int32_t step, const char *text, pxf_error *error)
{
    if (!route->clone) {
        PXF_TRY(pxf_chain_clone(route->chain, NULL, &route->clone, error));
        route->chain = route->clone;
    }
    return pxf_chain_insert(route->chain, step, text, NULL, error);
}

static pxf_status append(pxf_route *route, const char *text, pxf_error *error)
{
    return insert(route, pxf_chain_length(route->chain), text, error);
}

static bool step_is(const pxf_chain *chain, int32_t step, const char *name)
{
    const pxf_filter_info *filter = pxf_chain_filter(chain, step);
    return filter && strcmp(filter->name, name) == 0;
}

static pxf_status first_step_shape(const pxf_route *route, const pxf_image *input, pxf_image *shape,
                                   pxf_error *error)
{
    char *text = pxf_chain_text(route->chain, 0);
    if (!text)
        return pxf_fail_memory(error, "a chain's text");
    pxf_chain *step = NULL;
    pxf_status status = pxf_chain_create(pxf_chain_device(route->chain), text, NULL, &step, error);
    if (status == PXF_OK)
        status = pxf_chain_output(step, input, shape, error);
    pxf_chain_destroy(step);
    pxf_free(text);
    return status;
}

/* A resize then makes the size that the full picture would have given, which leaves the thumbnail
 * nothing to do. It works on the stored rows, where the partial pixels are the last ones. */
static pxf_status shrink_in_decoder(pxf_route *route, pxf_error *error)
{
    pxf_job_source *source = route->source;
    pxf_image full = source->image, target;
    pxf_image upright = pxf_orientation_shape(source->orientation, full);
    PXF_TRY(first_step_shape(route, &upright, &target, error));
    target = pxf_orientation_shape(source->orientation, target);
    pxf_reader_shrink(source->reader, THUMBNAIL_MARGIN * target.width,
                      THUMBNAIL_MARGIN * target.height);
    const pxf_file_info *info = pxf_reader_info(source->reader);
    source->image = info->shape;
    double shrink = PXF_MAX(info->shrink, 1);
    /* Even at full size, resizing before turning spares holding the whole picture upright. */
    if (shrink == 1 && source->orientation == 1)
        return PXF_OK;
    pxf_text text = {0};
    pxf_text_printf(&text, "resize(%d, %d, extent=[%.17g, %.17g])", target.width, target.height,
                    full.width / shrink, full.height / shrink);
    pxf_status status = text.failed ? pxf_fail_memory(error, "a chain's text")
                                    : insert(route, 0, pxf_text_string(&text), error);
    pxf_text_free(&text);
    return status;
}

static pxf_status add_front(pxf_route *route, pxf_error *error)
{
    int32_t length = pxf_chain_length(route->chain);
    if (route->source->reader && step_is(route->chain, 0, "thumbnail"))
        PXF_TRY(shrink_in_decoder(route, error));
    if (route->source->orientation == 1)
        return PXF_OK;
    return insert(route, pxf_chain_length(route->chain) - length,
                  pxf_orientation_steps(route->source->orientation), error);
}

/* The step that takes the samples from the source's light to the output's; or NULL. */
static const char *transfer_step(const pxf_route *route)
{
    if (route->settings->transfer == PXF_TRANSFER_KEEP)
        return NULL;
    for (int32_t i = 0; i < pxf_chain_length(route->chain); i++)
        if (step_is(route->chain, i, "linear") || step_is(route->chain, i, "srgb"))
            return NULL;
    if (route->source->linear)
        return !route->format->linear && !pxf_type_is_float(route->result.type) ? "srgb" : NULL;
    return route->format->linear && !pxf_type_is_float(route->source->image.type) ? "linear" : NULL;
}

/* Flattening and gray are done on encoded values, whichever end has those. */
static pxf_status add_back(pxf_route *route, const pxf_image *made, pxf_error *error)
{
    const pxf_layout_info *from = pxf_layout_describe(made->layout);
    const pxf_layout_info *to = pxf_layout_describe(route->result.layout);
    const char *transfer = transfer_step(route);
    if (transfer && route->source->linear)
        PXF_TRY(append(route, transfer, error));
    if (from->alpha && !to->alpha) {
        pxf_log_write(&route->settings->log, PXF_LOG_NOTICE,
                      "%s: %s has no alpha, so the picture is flattened over white", route->output,
                      route->format->name);
        PXF_TRY(append(route, "flatten(white)", error));
    }
    if (from->colours > to->colours) {
        pxf_log_write(&route->settings->log, PXF_LOG_NOTICE,
                      "%s: %s has no colour, so the picture becomes gray", route->output,
                      route->format->name);
        PXF_TRY(append(route, "gray", error));
    }
    return transfer && !route->source->linear ? append(route, transfer, error) : PXF_OK;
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

pxf_status pxf_route_plan(pxf_route *route, pxf_error *error)
{
    PXF_TRY(add_front(route, error));
    pxf_image input = pxf_image_shape(&route->source->image), made;
    pxf_status status = pxf_chain_output(route->chain, &input, &made, error);
    if (status != PXF_OK) {
        if (route->source->reader)
            pxf_error_prefix(error, "%s", route->source->name);
        return status;
    }
    if (pxf_layout_describe(made.layout)->yuv)
        made = (pxf_image){.width = made.width, .height = made.height, .layout = PXF_RGB};
    made.type = pxf_settings_type(route->settings, pxf_type_describe(input.type)->basic);
    PXF_TRY(check_pixels(route, &made, error));
    route->result = pxf_format_fit(route->format, &made);
    return add_back(route, &made, error);
}

void pxf_route_close(pxf_route *route)
{
    pxf_chain_destroy(route->clone);
}
