/* Filters that can take their numbers from the whole image. */
#include "filters/maths.h"

#include <float.h>

/* A range below this part of the samples' size is only the rounding of earlier steps. */
static const double rounding_noise = 2e-6;

static int32_t bin_count(const pxf_lowering *l)
{
    return l->input->type == PXF_U8 ? 256 : 65536;
}

static int32_t summarise(const pxf_lowering *l, pxf_summary summary, pxf_value value)
{
    pxf_picture gray = *l->picture;
    pxf_picture_to_gray(&gray, value);
    const int32_t bins = summary == PXF_SUMMARY_EXTENT ? 0 : bin_count(l);
    return pxf_step_reduce(l, (pxf_reduce){.summary = summary, .bins = bins}, &gray, 1);
}

static pxf_value entry(pxf_graph *g, int32_t table, int32_t index)
{
    return pxf_graph_fetch(g, table, pxf_graph_const(g, index));
}

static pxf_value varies(pxf_graph *g, pxf_value low, pxf_value span)
{
    return pxf_less(g, pxf_times(g, pxf_abs(g, low), rounding_noise), span);
}

/* The values that a histogram's bins cover. */
typedef struct bin_range {
    pxf_value low, span;
    pxf_value is_own; /* 1 if it is the picture's own range, and 0 if it is 0..1 */
} bin_range;

/* Floats may be in any unit. They keep the bins of integers where those suit them. */
static bin_range range_within(const pxf_lowering *l, int32_t extent)
{
    const double margin = 1.0 / 256;
    pxf_graph *g = l->graph;
    const pxf_value low = entry(g, extent, 0), high = entry(g, extent, 1);
    const pxf_value span = pxf_sub(g, high, low), zero = pxf_graph_const(g, 0);
    const pxf_value outside = pxf_max(g, pxf_times(g, low, -1), pxf_plus(g, high, -1));
    const pxf_value unsuited = pxf_max(g, pxf_less(g, pxf_graph_const(g, margin), outside),
                                       pxf_less(g, span, pxf_graph_const(g, margin)));
    const pxf_value is_own = pxf_mul(g, unsuited, varies(g, low, span));
    return (bin_range){pxf_select(g, is_own, low, zero),
                       pxf_select(g, is_own, span, pxf_graph_const(g, 1)), is_own};
}

static bin_range range_of_floats(const pxf_lowering *l, pxf_value luma)
{
    return range_within(l, summarise(l, PXF_SUMMARY_EXTENT, luma));
}

static pxf_value place_in(pxf_graph *g, bin_range range, pxf_value value)
{
    return pxf_div(g, pxf_sub(g, value, range.low), range.span);
}

static const pxf_param threshold_params[] = {
    PXF_SAMPLE_PARAM("level", NUMBER, 1, "What a sample must exceed.", .default_text = "0.5",
                     .live = true, PXF_WIDE_RANGE, PXF_SLIDER(0, 1), PXF_CHOICES("otsu")),
};

/* The upper edge of the last bin below the split. */
static pxf_value split_of(const pxf_lowering *l, pxf_value place)
{
    double bin = 1.0 / (bin_count(l) - 1);
    return pxf_affine(l->graph, entry(l->graph, summarise(l, PXF_SUMMARY_SPLIT, place), 0), bin,
                      bin / 2);
}

static pxf_value otsu_level(const pxf_lowering *l)
{
    pxf_graph *g = l->graph;
    pxf_value luma = pxf_picture_luma(g, l->picture);
    if (!pxf_type_is_float(l->input->type))
        return split_of(l, luma);
    bin_range range = range_of_floats(l, luma);
    return pxf_mad(g, split_of(l, place_in(g, range, luma)), range.span, range.low);
}

/* A code that is exactly the level, as 204 is 0.8, must not pass by the rounding of its float. */
static pxf_value given_level(const pxf_lowering *l)
{
    const double level = pxf_step_number(l->step, 0);
    const double margin = pxf_type_is_float(l->input->type) ? 0 : 2 * FLT_EPSILON;
    return pxf_graph_uniform(l->graph, level + margin * fabs(level));
}

static pxf_status lower_threshold(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_value level = pxf_step_choice(l->step, 0) < 0 ? given_level(l) : otsu_level(l);
    for (int32_t c = 0; c < l->picture->colours; c++)
        l->picture->channel[c] = pxf_less(l->graph, level, l->picture->channel[c]);
    return PXF_OK;
}

const pxf_filter pxf_filter_threshold = {
    .info = {"threshold", "colour", "Makes each colour sample 0 or 1",
             "1 where v > level, else 0; put `gray` first for black and white. `otsu` takes the "
             "level that best splits the histogram of Y in two, and so needs the whole image. "
             "The histogram is that of `equalize`, with even bins.",
             "threshold(0.5)"},
    PXF_PARAMS(threshold_params),
    .lower = lower_threshold,
    .bounds = true,
    .ignores_orientation = true,
};

/* Ranks do not depend on the bins' widths. Narrow ones at the dark end keep a scene apart from a
 * sun that is a million times as bright. What is not finite stays so. */
static pxf_value fourth_root(pxf_graph *g, pxf_value place)
{
    return pxf_sqrt(g, pxf_sqrt(g, pxf_abs(g, place)));
}

static const pxf_param normalize_params[] = {
    PXF_PARAM("clip", NUMBER, "The percentage of samples to give up at each end.",
              .default_text = "0", PXF_RANGE(0, 49), PXF_SLIDER(0, 10)),
};

static int32_t summarise_colours(const pxf_lowering *l, pxf_reduce reduce,
                                 const pxf_picture *picture)
{
    return pxf_step_reduce(l, reduce, picture, picture->colours);
}

/* The place of the first bin whose total exceeds `count`, or if `reaches`, is at least that. */
static pxf_value find_bin(const pxf_lowering *l, int32_t totals, pxf_value count, bool reaches)
{
    pxf_graph *g = l->graph;
    pxf_value bin = pxf_graph_const(g, 0);
    for (int32_t stride = bin_count(l) / 2; stride > 0; stride /= 2) {
        const pxf_value total = pxf_graph_fetch(g, totals, pxf_plus(g, bin, stride - 1));
        const pxf_value beyond = reaches ? pxf_less(g, total, count) : pxf_at_most(g, total, count);
        bin = pxf_select(g, beyond, pxf_plus(g, bin, stride), bin);
    }
    return pxf_div(g, bin, pxf_graph_const(g, bin_count(l) - 1));
}

static void find_percentiles(const pxf_lowering *l, pxf_value ends[2])
{
    pxf_graph *g = l->graph;
    const bool floats = pxf_type_is_float(l->input->type);
    pxf_picture places = *l->picture;
    bin_range range = {0};
    if (floats)
        range = range_within(
            l, summarise_colours(l, (pxf_reduce){.summary = PXF_SUMMARY_EXTENT}, &places));
    for (pxf_value *v = places.channel; floats && v < places.channel + places.colours; v++)
        *v = pxf_select(g, range.is_own, fourth_root(g, place_in(g, range, *v)), *v);
    const int32_t totals = summarise_colours(
        l, (pxf_reduce){.summary = PXF_SUMMARY_TOTALS, .bins = bin_count(l)}, &places);
    /* A share that is a whole number of samples must not be rounded to just below that. */
    const double share = pxf_step_number(l->step, 0) / 100 * (1 + 2 * FLT_EPSILON);
    const pxf_value all = entry(g, totals, bin_count(l) - 1);
    const pxf_value cut = pxf_floor(g, pxf_mul(g, all, pxf_graph_uniform(g, share)));
    ends[0] = find_bin(l, totals, cut, false);
    ends[1] = find_bin(l, totals, pxf_sub(g, all, cut), true);
    for (int32_t i = 0; floats && i < 2; i++) {
        const pxf_value square = pxf_mul(g, ends[i], ends[i]);
        const pxf_value own = pxf_mad(g, pxf_mul(g, square, square), range.span, range.low);
        ends[i] = pxf_select(g, range.is_own, own, ends[i]);
    }
}

static pxf_status lower_normalize(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_graph *g = l->graph;
    pxf_picture *picture = l->picture;
    const bool clips = pxf_step_number(l->step, 0) > 0;
    pxf_value ends[2];
    if (clips) {
        find_percentiles(l, ends);
    } else {
        const int32_t extent =
            summarise_colours(l, (pxf_reduce){.summary = PXF_SUMMARY_EXTENT}, picture);
        ends[0] = entry(g, extent, 0);
        ends[1] = entry(g, extent, 1);
    }
    pxf_value span = pxf_sub(g, ends[1], ends[0]);
    const pxf_value stretches = varies(g, ends[0], span);
    const pxf_value low = pxf_select(g, stretches, ends[0], pxf_graph_const(g, 0));
    span = pxf_select(g, stretches, span, pxf_graph_const(g, 1));
    for (pxf_value *v = picture->channel; v < picture->channel + picture->colours; v++) {
        *v = pxf_div(g, pxf_sub(g, *v, low), span);
        *v = clips ? pxf_clamp(g, *v, 0, 1) : *v;
    }
    return PXF_OK;
}

const pxf_filter pxf_filter_normalize = {
    .info = {"normalize", "histogram", "Stretches the image's range to 0..1",
             "The least finite colour sample of any channel becomes 0 and the greatest 1. With "
             "`clip` the two are percentiles of all colour samples, to the nearest of the bins of "
             "`equalize`, and the result is limited to 0..1. If the two are alike, nothing is "
             "stretched. It needs the whole image.",
             "normalize"},
    PXF_PARAMS(normalize_params),
    .lower = lower_normalize,
    .bounds = true,
};

static pxf_status lower_equalize(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_graph *g = l->graph;
    pxf_value luma = pxf_picture_luma(g, l->picture), zero = pxf_graph_const(g, 0);
    pxf_value place = luma, held = pxf_clamp(g, luma, 0, 1);
    if (pxf_type_is_float(l->input->type)) {
        bin_range range = range_of_floats(l, luma);
        place = pxf_select(g, range.is_own, fourth_root(g, place_in(g, range, luma)), luma);
        held = pxf_select(g, range.is_own, pxf_clamp(g, luma, -FLT_MAX, FLT_MAX), held);
    }
    int32_t ranks = summarise(l, PXF_SUMMARY_RANKS, place);
    pxf_value bin = pxf_affine(g, pxf_clamp(g, place, 0, 1), bin_count(l) - 1, 0.5);
    pxf_value rank = pxf_graph_fetch(g, ranks, bin), flat = pxf_less(g, rank, zero);
    /* Y is taken off by itself, so that a large sample keeps all the digits of its rank. */
    for (int32_t c = 0; c < l->picture->colours; c++) {
        pxf_value *channel = &l->picture->channel[c];
        pxf_value rest = pxf_select(g, flat, *channel, pxf_sub(g, *channel, held));
        *channel = pxf_add(g, rest, pxf_max(g, rank, zero));
    }
    return PXF_OK;
}

const pxf_filter pxf_filter_equalize = {
    .info =
        {"equalize", "histogram", "Spreads brightness evenly",
         "Y is replaced by its rank in the image, and that change is added to each colour channel. "
         "The histogram has 256 bins for 8-bit input and 65,536 otherwise, and leaves out NaN and "
         "infinities. It covers 0..1, to which Y is limited; but for float input whose Y strays "
         "more than 1/256 from that, or spans less than 1/256, it covers Y's own range, in bins "
         "that narrow towards its low end. It needs the whole image.",
         "equalize"},
    .lower = lower_equalize,
    .bounds = true,
};
