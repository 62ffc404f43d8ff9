#include "filters/window.h"

enum { MAX_MEDIAN_RADIUS = 50 };

static const pxf_param median_params[] = {
    PXF_PARAM("radius", INTEGER, "Pixels on each side of the centre.", .default_text = "1",
              PXF_RANGE(0, MAX_MEDIAN_RADIUS), PXF_SLIDER(0, 10), .unit = PXF_UNIT_LENGTH),
    PXF_EDGE_PARAM,
};

static pxf_status lower_median(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    const pxf_primitive window = {.kind = PXF_STAGE_MEDIAN,
                                  .median = {pxf_window_edge(l), pxf_step_integer(l->step, 0)}};
    if (window.median.radius > 0)
        *l->picture = pxf_window_over(l, &window, pxf_picture_channels(l->picture));
    return PXF_OK;
}

const pxf_filter pxf_filter_median = {
    .info = {"median", "window", "Removes specks and keeps edges",
             "The median of the square of side 2 · radius + 1, in each channel and in alpha.",
             "median(3)"},
    PXF_PARAMS(median_params),
    .lower = lower_median,
};
