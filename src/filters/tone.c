/* Filters that take each colour sample through a straight line. */
#include "filters/maths.h"

/* Each colour sample becomes (v - pivot) * gain + offset. */
static void stretch(const pxf_lowering *l, pxf_value pivot, pxf_value gain, pxf_value offset)
{
    for (int32_t c = 0; c < l->picture->colours; c++) {
        pxf_value *v = &l->picture->channel[c];
        *v = pxf_mad(l->graph, pxf_sub(l->graph, *v, pivot), gain, offset);
    }
}

static pxf_value inverse(pxf_graph *g, pxf_value v)
{
    return pxf_sub(g, pxf_graph_const(g, 1), v);
}

static pxf_status lower_invert(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_picture_map(l, inverse);
    return PXF_OK;
}

const pxf_filter pxf_filter_invert = {
    .info = {"invert", "colour", "Makes a negative", "1 − v.", "invert"},
    .lower = lower_invert,
    .ignores_orientation = true,
};

static const pxf_param exposure_params[] = {
    PXF_PARAM("stops", NUMBER, "Each stop doubles the samples.", .required = true, .live = true,
              PXF_RANGE(-100, 100), PXF_SLIDER(-4, 4)),
};

static pxf_status lower_exposure(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_picture_amplify(l, pxf_graph_uniform(l->graph, exp2(pxf_step_number(l->step, 0))));
    return PXF_OK;
}

const pxf_filter pxf_filter_exposure = {
    .info = {"exposure", "colour", "Multiplies by a power of two",
             "v · 2^stops. Between `linear` and `srgb` it acts as a camera's exposure does.",
             "exposure(0.7)"},
    PXF_PARAMS(exposure_params),
    .lower = lower_exposure,
    .ignores_orientation = true,
};

static const pxf_param brightness_params[] = {
    PXF_SAMPLE_PARAM("amount", NUMBER, 2, "What is added; 1 takes black to white.",
                     .required = true, .live = true, PXF_WIDE_RANGE, PXF_SLIDER(-1, 1)),
};

static pxf_status lower_brightness(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_value amount = pxf_live(l, 0);
    for (int32_t c = 0; c < l->picture->colours; c++)
        l->picture->channel[c] = pxf_add(l->graph, l->picture->channel[c], amount);
    return PXF_OK;
}

const pxf_filter pxf_filter_brightness = {
    .info = {"brightness", "colour", "Adds to every colour sample", "v + amount.",
             "brightness(0.2)"},
    PXF_PARAMS(brightness_params),
    .lower = lower_brightness,
    .ignores_orientation = true,
};

static const pxf_param contrast_params[] = {
    PXF_PARAM("amount", NUMBER, "1 changes nothing, and 0 gives middle gray.", .required = true,
              .live = true, PXF_WIDE_RANGE, PXF_SLIDER(0, 3)),
};

static pxf_status lower_contrast(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_value middle = pxf_graph_const(l->graph, 0.5);
    stretch(l, middle, pxf_live(l, 0), middle);
    return PXF_OK;
}

const pxf_filter pxf_filter_contrast = {
    .info = {"contrast", "colour", "Spreads samples away from middle gray",
             "0.5 + amount · (v − 0.5).", "contrast(1.8)"},
    PXF_PARAMS(contrast_params),
    .lower = lower_contrast,
    .ignores_orientation = true,
};

static const pxf_param saturation_params[] = {
    PXF_PARAM("amount", NUMBER, "1 changes nothing, and 0 takes all colour out.", .required = true,
              .live = true, PXF_WIDE_RANGE, PXF_SLIDER(0, 3)),
};

static pxf_status lower_saturation(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    if (l->picture->colours == 3) {
        pxf_value luma = pxf_picture_luma(l->graph, l->picture);
        stretch(l, luma, pxf_live(l, 0), luma);
    }
    return PXF_OK;
}

const pxf_filter pxf_filter_saturation = {
    .info = {"saturation", "colour", "Strengthens or weakens colours",
             "Y + amount · (v − Y). A gray image is unchanged.", "saturation(2)"},
    PXF_PARAMS(saturation_params),
    .lower = lower_saturation,
    .ignores_orientation = true,
};

enum { BLACK, WHITE };

#define LEVEL(name_, code_above_, help_, default_)                                                 \
    {                                                                                              \
        .info = {.name = (name_),                                                                  \
                 .kind = PXF_PARAM_NUMBER,                                                         \
                 .help = (help_),                                                                  \
                 .default_text = (default_),                                                       \
                 .live = true,                                                                     \
                 PXF_WIDE_RANGE,                                                                   \
                 PXF_SLIDER(0, 1)},                                                                \
        .several = true, .code_above = (code_above_)                                               \
    }

static const pxf_param levels_params[] = {
    [BLACK] =
        LEVEL("black", 4, "The sample that becomes 0, or a list of one for each channel.", "0"),
    [WHITE] = LEVEL("white", 8, "The sample that becomes 1, likewise.", "1"),
};

static pxf_status check_levels(pxf_step *step, pxf_error *error)
{
    const pxf_setting *black = &step->values[BLACK], *white = &step->values[WHITE];
    step->mixes_colours = pxf_step_is_by_channel(step, BLACK, WHITE);
    for (int32_t i = 0; i < PXF_MAX(black->count, white->count); i++)
        if (black->numbers[i % black->count] == white->numbers[i % white->count])
            return pxf_step_fail(step, white->given ? WHITE : BLACK, error,
                                 "black and white must differ; `threshold` makes a step");
    return PXF_OK;
}

static pxf_status lower_levels(const pxf_lowering *l, pxf_error *error)
{
    pxf_graph *g = l->graph;
    int32_t channels;
    PXF_TRY(pxf_match_channels(l, BLACK, WHITE, &channels, error));
    pxf_value pivot = 0, gain = 0;
    for (int32_t c = 0; c < channels; c++) {
        /* Channels that share their uniforms are seen to be alike. */
        if (c == 0 || l->step->mixes_colours) {
            const double black = pxf_channel_number(l, BLACK, c);
            pivot = pxf_graph_uniform(g, black);
            gain = pxf_graph_uniform(g, pxf_finite(1 / (pxf_channel_number(l, WHITE, c) - black)));
        }
        l->picture->channel[c] = pxf_mul(g, pxf_sub(g, l->picture->channel[c], pivot), gain);
    }
    return PXF_OK;
}

const pxf_filter pxf_filter_levels = {
    .info = {"levels", "colour", "Stretches a range of samples to 0..1",
             "(v − black) / (white − black). The two must differ. Three numbers make a gray image "
             "RGB. Alpha takes part only if it has a number of its own, and bands take one each.",
             "levels(0.2, 0.8)"},
    PXF_PARAMS(levels_params),
    .check = check_levels,
    .lower = lower_levels,
    .knows_bands = true,
    .ignores_orientation = true,
};
