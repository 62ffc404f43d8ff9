#include "filters/maths.h"

/* Alpha up to this counts as 0: its products would lose their digits, and its inverse overflow. */
static const double least_alpha = 1e-30;
static const double most_pixels = 0x1p40;

pxf_value pxf_times(pxf_graph *graph, pxf_value a, double factor)
{
    return pxf_mul(graph, a, pxf_graph_const(graph, factor));
}

pxf_value pxf_plus(pxf_graph *graph, pxf_value a, double term)
{
    return pxf_add(graph, a, pxf_graph_const(graph, term));
}

pxf_value pxf_affine(pxf_graph *graph, pxf_value a, double factor, double term)
{
    return pxf_mad(graph, a, pxf_graph_const(graph, factor), pxf_graph_const(graph, term));
}

pxf_value pxf_raise(pxf_graph *graph, pxf_value a, double exponent)
{
    return pxf_pow(graph, a, pxf_graph_const(graph, exponent));
}

pxf_value pxf_clamp(pxf_graph *graph, pxf_value a, double low, double high)
{
    pxf_value raised = pxf_max(graph, a, pxf_graph_const(graph, low));
    return pxf_min(graph, raised, pxf_graph_const(graph, high));
}

pxf_value pxf_mix(pxf_graph *graph, pxf_value from, pxf_value to, pxf_value part)
{
    return pxf_mad(graph, pxf_sub(graph, to, from), part, from);
}

pxf_value pxf_with_sign(pxf_graph *graph, pxf_value magnitude, pxf_value sign)
{
    pxf_value negative = pxf_less(graph, sign, pxf_graph_const(graph, 0));
    return pxf_select(graph, negative, pxf_times(graph, magnitude, -1), magnitude);
}

double pxf_finite(double number)
{
    return fmin(fmax(number, -1e30), 1e30);
}

pxf_value pxf_live(const pxf_lowering *lowering, int32_t param)
{
    return pxf_graph_uniform(lowering->graph, pxf_step_number(lowering->step, param));
}

bool pxf_step_is_by_channel(const pxf_step *step, int32_t first, int32_t second)
{
    return step->values[first].count > 1 || step->values[second].count > 1;
}

pxf_status pxf_match_channels(const pxf_lowering *lowering, int32_t first, int32_t second,
                              int32_t *channels, pxf_error *error)
{
    pxf_step *step = lowering->step;
    pxf_picture *picture = lowering->picture;
    const int32_t one = step->values[first].count, other = step->values[second].count;
    const int32_t count = PXF_MAX(one, other), bands = lowering->band.count;
    if (one != other && one > 1 && other > 1)
        return pxf_step_fail(step, second, error, "%s has %d numbers, but %s has %d",
                             step->params[first].info.name, one, step->params[second].info.name,
                             other);
    if (count == 3 && !bands)
        pxf_picture_to_rgb(picture);
    const int32_t all = bands ? bands : pxf_picture_channels(picture);
    if (count != 1 && count != all && (bands || count != picture->colours))
        return pxf_step_fail(step, one > 1 ? first : second, error,
                             "there are %d numbers, but the image has %d %s%s", count, all,
                             bands ? "band" : "channel", all == 1 ? "" : "s");
    *channels = bands || count == 1 ? picture->colours : count;
    return PXF_OK;
}

double pxf_channel_number(const pxf_lowering *lowering, int32_t param, int32_t channel)
{
    const pxf_setting *value = &lowering->step->values[param];
    return value->numbers[(lowering->band.count ? lowering->band.index : channel) % value->count];
}

void pxf_picture_map(const pxf_lowering *lowering, pxf_sample_curve *curve)
{
    pxf_picture *picture = lowering->picture;
    for (int32_t c = 0; c < picture->colours; c++)
        picture->channel[c] = curve(lowering->graph, picture->channel[c]);
}

void pxf_picture_amplify(const pxf_lowering *lowering, pxf_value gain)
{
    pxf_picture *picture = lowering->picture;
    for (int32_t c = 0; c < picture->colours; c++)
        picture->channel[c] = pxf_mul(lowering->graph, picture->channel[c], gain);
}

void pxf_picture_mix(pxf_graph *graph, pxf_picture *picture, const pxf_homography *matrix)
{
    const pxf_picture source = *picture;
    for (int32_t c = 0; c < 3; c++)
        picture->channel[c] = pxf_picture_weigh(graph, &source, matrix->at[c]);
}

void pxf_picture_unmix(pxf_graph *graph, pxf_picture *picture, const pxf_homography *matrix,
                       const pxf_homography *first)
{
    pxf_homography inverse;
    pxf_homography_invert(matrix, &inverse);
    const pxf_homography both = pxf_homography_product(&inverse, first);
    pxf_picture_mix(graph, picture, &both);
}

pxf_value pxf_picture_weigh(pxf_graph *graph, const pxf_picture *picture, const double weights[3])
{
    if (picture->colours == 1)
        return picture->channel[0];
    pxf_value sum = pxf_times(graph, picture->channel[0], weights[0]);
    for (int32_t c = 1; c < 3; c++)
        sum = pxf_mad(graph, picture->channel[c], pxf_graph_const(graph, weights[c]), sum);
    return sum;
}

pxf_value pxf_picture_luma(pxf_graph *graph, const pxf_picture *picture)
{
    return pxf_picture_weigh(graph, picture, (const double[]){0.299, 0.587, 0.114});
}

pxf_value pxf_picture_alpha(pxf_graph *graph, const pxf_picture *picture)
{
    return picture->alpha ? picture->channel[picture->colours] : pxf_graph_const(graph, 1);
}

void pxf_picture_to_gray(pxf_picture *picture, pxf_value gray)
{
    picture->channel[0] = gray;
    picture->channel[1] = picture->channel[picture->colours];
    picture->colours = 1;
}

void pxf_picture_to_rgb(pxf_picture *picture)
{
    if (picture->colours == 3)
        return;
    picture->channel[3] = picture->channel[1];
    picture->channel[1] = picture->channel[2] = picture->channel[0];
    picture->colours = 3;
}

void pxf_picture_add_alpha(pxf_graph *graph, pxf_picture *picture)
{
    picture->channel[picture->colours] = pxf_picture_alpha(graph, picture);
    picture->alpha = true;
}

void pxf_picture_share_channels(pxf_graph *graph, pxf_picture *one, pxf_picture *other)
{
    if (one->colours != other->colours) {
        pxf_picture_to_rgb(one);
        pxf_picture_to_rgb(other);
    }
    if (one->alpha != other->alpha) {
        pxf_picture_add_alpha(graph, one);
        pxf_picture_add_alpha(graph, other);
    }
}

void pxf_picture_make_room(pxf_graph *graph, pxf_picture *picture, const double rgba[4])
{
    if (rgba[0] != rgba[1] || rgba[0] != rgba[2])
        pxf_picture_to_rgb(picture);
    if (rgba[3] != 1)
        pxf_picture_add_alpha(graph, picture);
}

static float value_of_sample(pxf_type type, double sample)
{
    const pxf_type_info *info = pxf_type_describe(type);
    if (info->is_float)
        return (float)sample;
    return (float)((sample + (info->is_signed ? (info->max + 1) / 2.0 : 0)) / info->max);
}

void pxf_picture_admit(const pxf_lowering *lowering, int32_t param,
                       float channels[PXF_MAX_CHANNELS])
{
    pxf_picture *picture = lowering->picture;
    for (int32_t c = 0; c < PXF_MAX_CHANNELS; c++)
        channels[c] = lowering->labels && c < pxf_picture_channels(picture)
                          ? value_of_sample(lowering->input->type, lowering->label_fill[c])
                          : 0;
    if (lowering->labels || !pxf_step_has(lowering->step, param))
        return;
    const double *rgba = lowering->step->values[param].numbers;
    pxf_picture_make_room(lowering->graph, picture, rgba);
    for (int32_t c = 0; c < pxf_picture_channels(picture); c++)
        channels[c] = (float)rgba[c < picture->colours ? c : 3];
}

void pxf_picture_premultiply(pxf_graph *graph, pxf_picture *picture)
{
    pxf_value *channel = picture->channel;
    for (int32_t c = 0; picture->alpha && c < picture->colours; c++)
        channel[c] = pxf_mul(graph, channel[c], channel[picture->colours]);
}

void pxf_picture_unpremultiply(pxf_graph *graph, pxf_picture *picture)
{
    pxf_value *channel = picture->channel;
    if (!picture->alpha)
        return;
    /* Ringing can take alpha below 0, where the pixel is as clear as at 0. */
    pxf_value alpha = channel[picture->colours];
    pxf_value visible = pxf_less(graph, pxf_graph_const(graph, least_alpha), alpha);
    pxf_value inverse = pxf_select(graph, visible, pxf_div(graph, pxf_graph_const(graph, 1), alpha),
                                   pxf_graph_const(graph, 0));
    for (int32_t c = 0; c < picture->colours; c++)
        channel[c] = pxf_mul(graph, channel[c], inverse);
}

void pxf_picture_move(const pxf_lowering *lowering, pxf_remap remap, int32_t width, int32_t height)
{
    pxf_graph_apply(lowering->graph, &(pxf_primitive){.kind = PXF_STAGE_REMAP, .remap = remap},
                    lowering->picture, pxf_picture_channels(lowering->picture), width, height);
}

void pxf_picture_filter(const pxf_lowering *lowering, const pxf_primitive *primitive, int32_t width,
                        int32_t height)
{
    pxf_picture *picture = lowering->picture;
    pxf_picture_premultiply(lowering->graph, picture);
    pxf_graph_apply(lowering->graph, primitive, picture, pxf_picture_channels(picture), width,
                    height);
    pxf_picture_unpremultiply(lowering->graph, picture);
}

bool pxf_keeps_idle_step(const pxf_lowering *lowering)
{
    return pxf_graph_keeps_idle_steps(lowering->graph) &&
           !pxf_layout_describe(lowering->input->layout)->yuv;
}

pxf_status pxf_check_size(pxf_step *step, double width, double height, pxf_error *error)
{
    if (width <= PXF_MAX_SIDE && height <= PXF_MAX_SIDE && width * height <= most_pixels)
        return PXF_OK;
    return pxf_step_fail(step, -1, error,
                         "the result would be %.0fx%.0f; the limits are %d a side and 2^40 pixels",
                         width, height, PXF_MAX_SIDE);
}
