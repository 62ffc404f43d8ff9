#include "filters/scale.h"

#include "plan/byte_resample.h"

pxf_scaling pxf_step_scaling(const pxf_step *step, pxf_scaling_params params)
{
    return (pxf_scaling){.method = (pxf_resampling)pxf_step_choice(step, params.method),
                         .antialias = pxf_step_number(step, params.antialias) != 0,
                         .match = (pxf_match)pxf_step_choice(step, params.match)};
}

pxf_status pxf_check_scaling(pxf_step *step, pxf_scaling_params params, pxf_error *error)
{
    const pxf_scaling scaling = pxf_step_scaling(step, params);
    step->clamps = scaling.match != PXF_MATCH_NONE;
    if (scaling.match && !scaling.antialias && scaling.method != PXF_RESAMPLE_NEAREST)
        return pxf_step_fail(step, params.antialias, error,
                             "Pillow always antialiases: leave out match or antialias");
    return PXF_OK;
}

/* --- In real numbers --- */

static void lower_first_half(const pxf_lowering *l, pxf_primitive resample, int32_t width)
{
    pxf_resample_axis *axis = resample.resample.axis;
    l->step->down = axis[1];
    axis[1] = pxf_resample_axis_for(axis[1].method, axis[1].from, axis[1].from, axis[1].from, true);
    axis[1].taps = 0;
    pxf_picture_premultiply(l->graph, l->picture);
    if (!pxf_resample_is_identity(&axis[0]))
        pxf_graph_apply(l->graph, &resample, l->picture, pxf_picture_channels(l->picture), width,
                        l->picture->height);
}

static pxf_status lower_second_half(const pxf_lowering *l, pxf_error *error)
{
    pxf_resolver *resolver = l->step->resolver;
    int32_t source;
    pxf_image shape;
    PXF_TRY(resolver->open_image(resolver, PXF_SUMMED_ROWS, PXF_GIVEN, &source, &shape, error));
    *l->picture = pxf_graph_load(l->graph, pxf_graph_source(l->graph, source, &shape));
    pxf_picture_unpremultiply(l->graph, l->picture);
    return PXF_OK;
}

static void scale_reals(const pxf_lowering *l, pxf_scaling scaling, const int32_t size[2])
{
    pxf_picture *picture = l->picture;
    const int32_t from[2] = {picture->width, picture->height};
    pxf_primitive resample = {.kind = PXF_STAGE_RESAMPLE};
    for (int32_t i = 0; i < 2; i++) {
        pxf_resample_axis *axis = &resample.resample.axis[i];
        *axis = pxf_resample_axis_for(scaling.method, from[i], scaling.extent[i], size[i],
                                      scaling.antialias);
        if (!pxf_graph_keeps_idle_steps(l->graph) && pxf_resample_is_identity(axis))
            axis->taps = 0;
    }
    if (l->step->half == PXF_FIRST_HALF)
        lower_first_half(l, resample, size[0]);
    else if (scaling.method == PXF_RESAMPLE_NEAREST)
        pxf_graph_apply(l->graph, &resample, picture, pxf_picture_channels(picture), size[0],
                        size[1]);
    else
        pxf_picture_filter(l, &resample, size[0], size[1]);
}

/* --- In bytes, as Pillow does --- */

static void resample_bytes(const pxf_lowering *l, pxf_resampling method, int32_t width,
                           int32_t height)
{
    pxf_picture *picture = l->picture;
    const pxf_primitive resample = {
        .kind = PXF_STAGE_BYTE_RESAMPLE,
        .resample = {{pxf_byte_axis_for(method, picture->width, width),
                      pxf_byte_axis_for(method, picture->height, height)}}};
    pxf_graph_apply(l->graph, &resample, picture, pxf_picture_channels(picture), width, height);
}

static pxf_value to_code(pxf_graph *graph, pxf_value value)
{
    return pxf_floor(graph, pxf_affine(graph, pxf_clamp(graph, value, 0, 1), UINT8_MAX, 0.5));
}

/* The stage rounds the products. Of whole codes, none lies near a tie. */
static void premultiply_bytes(pxf_graph *graph, pxf_picture *picture)
{
    for (int32_t c = 0; c < pxf_picture_channels(picture); c++)
        picture->channel[c] =
            pxf_times(graph, to_code(graph, picture->channel[c]), 1.0 / UINT8_MAX);
    pxf_picture_premultiply(graph, picture);
}

/* The quotient is truncated and clipped, and a clear pixel keeps its sums. */
static void unpremultiply_bytes(pxf_graph *graph, pxf_picture *picture)
{
    const pxf_value alpha = to_code(graph, picture->channel[picture->colours]);
    const pxf_value full = pxf_graph_const(graph, UINT8_MAX);
    const pxf_value divisor = pxf_select(graph, alpha, alpha, full);
    for (int32_t c = 0; c < picture->colours; c++) {
        /* The half keeps the quotient away from whole numbers, and changes no floor. */
        const pxf_value scaled =
            pxf_affine(graph, to_code(graph, picture->channel[c]), UINT8_MAX, 0.5);
        const pxf_value code = pxf_floor(graph, pxf_div(graph, scaled, divisor));
        picture->channel[c] = pxf_times(graph, pxf_min(graph, code, full), 1.0 / UINT8_MAX);
    }
}

static void scale_bytes(const pxf_lowering *l, pxf_scaling scaling, const int32_t size[2])
{
    pxf_picture *picture = l->picture;
    if (l->input->type != PXF_U8 && !l->labels && !l->step->has_advised) {
        l->step->has_advised = true;
        pxf_step_notify(l->step, -1, PXF_NOTICE_RESULT,
                        "%s: Pillow works in bytes, so match rounds this %s image to 8 bits",
                        l->step->filter->info.name, pxf_type_name(l->input->type));
    }
    const bool weighs = picture->alpha && scaling.method != PXF_RESAMPLE_NEAREST;
    if (weighs)
        premultiply_bytes(l->graph, picture);
    const int32_t rows_lost = picture->height - size[1], columns_lost = picture->width - size[0];
    if (scaling.match == PXF_MATCH_PILLOW_13 && rows_lost > PXF_MAX(2 * columns_lost, 0))
        resample_bytes(l, scaling.method, picture->width, size[1]);
    resample_bytes(l, scaling.method, size[0], size[1]);
    if (weighs)
        unpremultiply_bytes(l->graph, picture);
}

pxf_status pxf_picture_scale(const pxf_lowering *l, pxf_scaling scaling, double width,
                             double height, pxf_error *error)
{
    if (l->step->half == PXF_SECOND_HALF)
        return lower_second_half(l, error);
    const pxf_picture *picture = l->picture;
    const double whole[2] = {picture->width, picture->height};
    if (l->labels)
        scaling = (pxf_scaling){.method = PXF_RESAMPLE_NEAREST, .extent = scaling.extent};
    else if (l->only_moves)
        scaling = (pxf_scaling){.method = width >= whole[0] && height >= whole[1] && l->scale == 0
                                              ? PXF_RESAMPLE_NEAREST
                                              : PXF_RESAMPLE_AREA,
                                .antialias = true,
                                .extent = scaling.extent};
    scaling.extent = scaling.extent ? scaling.extent : whole;
    const bool unchanged = width == whole[0] && height == whole[1] && width == scaling.extent[0] &&
                           height == scaling.extent[1];
    /* Weighting by alpha would take the colour out of clear pixels, and bytes would round. */
    if (unchanged && (picture->alpha || scaling.match || !pxf_keeps_idle_step(l)))
        return PXF_OK;
    PXF_TRY(pxf_check_size(l->step, width, height, error));
    /* A job's sums are in floats, and a narrow kernel holds few rows anyway. */
    if (l->step->half == PXF_FIRST_HALF && (scaling.match || !scaling.antialias))
        return PXF_OK;
    (scaling.match ? scale_bytes : scale_reals)(l, scaling,
                                                (int32_t[]){(int32_t)width, (int32_t)height});
    return PXF_OK;
}
