/* Filters that pick one sample of a square by its rank. */
#include "filters/window.h"

enum { MAX_MEDIAN_RADIUS = 50 };

static void pick(const pxf_lowering *l, pxf_primitive window)
{
    if (pxf_step_integer(l->step, 0) > 0)
        *l->picture = pxf_window_over(l, &window, pxf_picture_channels(l->picture));
}

static const pxf_param median_params[] = {
    PXF_PARAM("radius", INTEGER, "Pixels on each side of the centre.", .default_text = "1",
              PXF_RANGE(0, MAX_MEDIAN_RADIUS), PXF_SLIDER(0, 10)),
    PXF_EDGE_PARAM,
};

static pxf_status lower_median(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pick(l, (pxf_primitive){.kind = PXF_STAGE_MEDIAN,
                            .median = {pxf_window_edge(l), pxf_step_integer(l->step, 0)}});
    return PXF_OK;
}

const pxf_filter pxf_filter_median = {
    .info = {"median", "window", "Removes specks and keeps edges",
             "The median of the square of side 2 · radius + 1, in each channel and in alpha.",
             "median(3)"},
    PXF_PARAMS(median_params),
    .lower = lower_median,
};

static const pxf_param extreme_params[] = {
    PXF_PARAM("radius", INTEGER, "Pixels on each side of the centre.", .default_text = "1",
              PXF_RANGE(0, PXF_MAX_SQUARE_RADIUS), PXF_SLIDER(0, 20)),
    PXF_EDGE_PARAM,
};

static pxf_status lower_erode(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pick(l, pxf_window_square(l, PXF_COMBINE_MIN, pxf_step_integer(l->step, 0), NULL));
    return PXF_OK;
}

const pxf_filter pxf_filter_erode = {
    .info = {"erode", "window", "Grows dark areas",
             "The least sample of the square of side 2 · radius + 1, in each channel and in alpha. "
             "`erode | dilate` is an opening.",
             "erode(2)"},
    PXF_PARAMS(extreme_params),
    .lower = lower_erode,
};

static pxf_status lower_dilate(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pick(l, pxf_window_square(l, PXF_COMBINE_MAX, pxf_step_integer(l->step, 0), NULL));
    return PXF_OK;
}

const pxf_filter pxf_filter_dilate = {
    .info = {"dilate", "window", "Grows light areas",
             "The greatest sample of the square of side 2 · radius + 1, in each channel and in "
             "alpha. `dilate | erode` is a closing.",
             "dilate(2)"},
    PXF_PARAMS(extreme_params),
    .lower = lower_dilate,
};
