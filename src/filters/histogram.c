/* Filters that can take their numbers from the whole image. */
#include "filters/maths.h"

/* A range below this part of the samples' size is only the rounding of earlier steps. */
static const double rounding_noise = 2e-6;

static int32_t bin_count(const pxf_lowering *l)
{
    return l->input->type == PXF_U8 ? 256 : 65536;
}

static int32_t summarise(const pxf_lowering *l, pxf_summary summary, pxf_value luma)
{
    pxf_picture gray = *l->picture;
    pxf_picture_to_gray(&gray, luma);
    return pxf_graph_reduce(l->graph, (pxf_reduce){summary, bin_count(l)}, &gray, 1);
}

static pxf_value entry(pxf_graph *g, int32_t table, int32_t index)
{
    return pxf_graph_fetch(g, table, pxf_graph_const(g, index));
}

static const pxf_param threshold_params[] = {
    PXF_PARAM("level", NUMBER, "What a sample must exceed.", .default_text = "0.5", .live = true,
              PXF_WIDE_RANGE, PXF_SLIDER(0, 1), PXF_CHOICES("otsu")),
};

static pxf_value otsu_level(const pxf_lowering *l)
{
    int32_t split = summarise(l, PXF_SUMMARY_SPLIT, pxf_picture_luma(l->graph, l->picture));
    double bin = 1.0 / (bin_count(l) - 1);
    return pxf_affine(l->graph, entry(l->graph, split, 0), bin, bin / 2);
}

static pxf_status lower_threshold(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_value level = pxf_step_choice(l->step, 0) < 0 ? pxf_live(l, 0) : otsu_level(l);
    for (int32_t c = 0; c < l->picture->colours; c++)
        l->picture->channel[c] = pxf_less(l->graph, level, l->picture->channel[c]);
    return PXF_OK;
}

const pxf_filter pxf_filter_threshold = {
    .info = {"threshold", "colour", "Makes each colour sample 0 or 1",
             "1 where v > level, else 0; put `gray` first for black and white. `otsu` takes the "
             "level that best splits the histogram of Y in two, and so needs the whole image.",
             "threshold(0.5)"},
    PXF_PARAMS(threshold_params),
    .lower = lower_threshold,
    .ignores_orientation = true,
};

static pxf_status lower_normalize(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_graph *g = l->graph;
    pxf_picture *picture = l->picture;
    int32_t extent =
        pxf_graph_reduce(g, (pxf_reduce){.summary = PXF_SUMMARY_EXTENT}, picture, picture->colours);
    pxf_value low = entry(g, extent, 0), span = pxf_sub(g, entry(g, extent, 1), low);
    pxf_value varies = pxf_less(g, pxf_times(g, pxf_abs(g, low), rounding_noise), span);
    low = pxf_select(g, varies, low, pxf_graph_const(g, 0));
    span = pxf_select(g, varies, span, pxf_graph_const(g, 1));
    for (int32_t c = 0; c < picture->colours; c++)
        picture->channel[c] = pxf_div(g, pxf_sub(g, picture->channel[c], low), span);
    return PXF_OK;
}

const pxf_filter pxf_filter_normalize = {
    .info = {"normalize", "histogram", "Stretches the image's range to 0..1",
             "The least colour sample of any channel becomes 0 and the greatest 1. An image whose "
             "colour samples are all alike is unchanged. It needs the whole image.",
             "normalize"},
    .lower = lower_normalize,
};

static pxf_status lower_equalize(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_graph *g = l->graph;
    pxf_value luma = pxf_picture_luma(g, l->picture), zero = pxf_graph_const(g, 0);
    int32_t ranks = summarise(l, PXF_SUMMARY_RANKS, luma);
    luma = pxf_clamp(g, luma, 0, 1);
    pxf_value rank = pxf_graph_fetch(g, ranks, pxf_affine(g, luma, bin_count(l) - 1, 0.5));
    pxf_value change = pxf_select(g, pxf_less(g, rank, zero), zero, pxf_sub(g, rank, luma));
    for (int32_t c = 0; c < l->picture->colours; c++)
        l->picture->channel[c] = pxf_add(g, l->picture->channel[c], change);
    return PXF_OK;
}

const pxf_filter pxf_filter_equalize = {
    .info =
        {"equalize", "histogram", "Spreads brightness evenly",
         "Y, limited to 0..1, is replaced by its rank in the image, and that change is added to "
         "each colour channel. The histogram has 256 bins for 8-bit input and 65,536 "
         "otherwise. It needs the whole image.",
         "equalize"},
    .lower = lower_equalize,
};
