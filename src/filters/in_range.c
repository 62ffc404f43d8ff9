#include "filters/maths.h"

#include <float.h>

enum { LOW, HIGH };

static const pxf_param params[] = {
    [LOW] = PXF_SAMPLE_PARAM("low", LIST, 2, "The least sample: one for all channels, or one each.",
                             .required = true, .live = true, PXF_WIDE_RANGE, PXF_SLIDER(0, 1)),
    [HIGH] = PXF_SAMPLE_PARAM("high", LIST, 2, "The greatest, likewise.", .required = true,
                              .live = true, PXF_WIDE_RANGE, PXF_SLIDER(0, 1)),
};

static pxf_status check(pxf_step *step, pxf_error *error)
{
    (void)error;
    step->mixes_colours = pxf_step_is_by_channel(step, LOW, HIGH);
    return PXF_OK;
}

/* A code that is exactly a bound, as 204 is 0.8, must not fail by the rounding of its float. */
static pxf_value passes(const pxf_lowering *l, int32_t channel)
{
    pxf_graph *g = l->graph;
    const double margin = pxf_type_is_float(l->input->type) ? 0 : 2 * FLT_EPSILON;
    const double low = pxf_channel_number(l, LOW, channel);
    const double high = pxf_channel_number(l, HIGH, channel);
    const pxf_value v = l->picture->channel[channel];
    const pxf_value above = pxf_at_most(g, pxf_graph_uniform(g, low - margin * fabs(low)), v);
    const pxf_value below = pxf_at_most(g, v, pxf_graph_uniform(g, high + margin * fabs(high)));
    return pxf_select(g, pxf_graph_uniform(g, low > high), pxf_max(g, above, below),
                      pxf_min(g, above, below));
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    int32_t channels;
    PXF_TRY(pxf_match_channels(l, LOW, HIGH, &channels, error));
    pxf_value inside = passes(l, 0);
    for (int32_t c = 1; c < channels; c++)
        inside = pxf_min(l->graph, inside, passes(l, c));
    pxf_picture_to_gray(l->picture, inside);
    l->picture->alpha = false;
    return PXF_OK;
}

const pxf_filter pxf_filter_in_range = {
    .info = {"in_range", "colour space", "Makes a mask of the colours within a range",
             "One gray channel: 1 where low ≤ v ≤ high in every channel, else 0. Where low is "
             "above high the range wraps, as the hues around red do: v ≥ low or v ≤ high. Alpha "
             "counts only if it has a number of its own. Bands each get a mask.",
             "in_range([330/360, 0.3, 0.3], [40/360, 1, 1])"},
    PXF_PARAMS(params),
    .check = check,
    .lower = lower,
    .bounds = true,
    .knows_bands = true,
    .ignores_orientation = true,
};
