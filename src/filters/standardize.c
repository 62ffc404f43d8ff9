#include "filters/maths.h"

enum { MEAN, STD };

#define STATISTICS PXF_CHOICES("imagenet", "clip")

/* By choice and parameter. */
static const double named[][2][3] = {
    {{0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}},
    {{0.48145466, 0.4578275, 0.40821073}, {0.26862954, 0.26130258, 0.27577711}},
};

static const pxf_param standardize_params[] = {
    [MEAN] = PXF_SAMPLE_PARAM("mean", LIST, 4, "One for all channels, or one for each.",
                              .required = true, .live = true, PXF_WIDE_RANGE, PXF_SLIDER(0, 1),
                              STATISTICS),
    [STD] = PXF_PARAM("std", LIST, "The deviations, likewise. A named mean brings its own.",
                      .live = true, PXF_RANGE(0, 1e9), .above_min = true, PXF_SLIDER(0.01, 1),
                      STATISTICS),
};

typedef struct statistic {
    const double *numbers;
    int32_t count;
} statistic;

static statistic statistic_of(const pxf_step *step, int32_t param)
{
    const pxf_setting *value = &step->values[pxf_step_has(step, param) ? param : MEAN];
    return value->choice >= 0 ? (statistic){named[value->choice][param], 3}
                              : (statistic){value->numbers, value->count};
}

static pxf_status check_standardize(pxf_step *step, pxf_error *error)
{
    (void)error;
    step->mixes_colours = statistic_of(step, MEAN).count > 1 || statistic_of(step, STD).count > 1;
    return PXF_OK;
}

/* This waits for a run, so that the two can be set one after the other. */
static pxf_status check_pair(pxf_step *step, pxf_error *error)
{
    if (!pxf_step_has(step, STD) && pxf_step_choice(step, MEAN) < 0)
        return pxf_step_fail(step, MEAN, error,
                             "std is missing: give it after the mean, or name both by imagenet or "
                             "clip");
    const int32_t means = statistic_of(step, MEAN).count, stds = statistic_of(step, STD).count;
    if (means != stds && means > 1 && stds > 1)
        return pxf_step_fail(step, STD, error, "there are %d means, but %d deviations", means,
                             stds);
    return PXF_OK;
}

static pxf_status lower_standardize(const pxf_lowering *l, pxf_error *error)
{
    PXF_TRY(check_pair(l->step, error));
    pxf_picture *picture = l->picture;
    const statistic mean = statistic_of(l->step, MEAN), std = statistic_of(l->step, STD);
    const int32_t count = PXF_MAX(mean.count, std.count), bands = l->band.count;
    if (count == 3 && !bands)
        pxf_picture_to_rgb(picture);
    const int32_t all = bands ? bands : pxf_picture_channels(picture);
    if (count != 1 && count != all && (bands || count != picture->colours))
        return pxf_step_fail(l->step, mean.count > 1 ? MEAN : STD, error,
                             "there are %d numbers, but the image has %d %s%s", count, all,
                             bands ? "band" : "channel", all == 1 ? "" : "s");
    const int32_t channels = bands || count == 1 ? picture->colours : count;
    pxf_value pivot = 0, gain = 0;
    for (int32_t c = 0; c < channels; c++) {
        const int32_t place = bands ? l->band.index : c;
        /* Channels that share their uniforms are seen to be alike. */
        if (c == 0 || (count > 1 && !bands)) {
            pivot = pxf_graph_uniform(l->graph, mean.numbers[place % mean.count]);
            gain = pxf_graph_uniform(l->graph, pxf_finite(1 / std.numbers[place % std.count]));
        }
        picture->channel[c] =
            pxf_mul(l->graph, pxf_sub(l->graph, picture->channel[c], pivot), gain);
    }
    return PXF_OK;
}

const pxf_filter pxf_filter_standardize = {
    .info = {"standardize", "colour", "Centres and scales each channel for a model",
             "(v − mean) / std, with v from 0 to 1 and colours in the order red, green, blue. "
             "Three numbers make a gray image RGB. Alpha takes part only if it has a number of its "
             "own, and bands take one each. The result leaves 0..1, so it needs floats.",
             "standardize(imagenet)"},
    PXF_PARAMS(standardize_params),
    .check = check_standardize,
    .lower = lower_standardize,
    .unbounded = {"standardised", "put standardize after it"},
    .knows_bands = true,
    .ignores_orientation = true,
};
