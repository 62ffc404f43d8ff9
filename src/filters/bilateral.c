#include "filters/window.h"

enum { SIGMA, RANGE };

static const pxf_param params[] = {
    [SIGMA] =
        PXF_PARAM("sigma", NUMBER, "The reach in pixels; 0 changes nothing.", .default_text = "2",
                  PXF_RANGE(0, 16), PXF_SLIDER(0.5, 8), .unit = PXF_UNIT_LENGTH),
    [RANGE] =
        PXF_SAMPLE_PARAM("range", NUMBER, 4, "The difference in colour that is still smoothed.",
                         .default_text = "0.1", .live = true, PXF_RANGE(0, 1e9), .above_min = true,
                         PXF_SLIDER(0.01, 1)),
    PXF_EDGE_PARAM,
};

/* exp2 of this times a squared distance is a Gaussian's weight. */
static float falloff(double deviation)
{
    return (float)pxf_finite(-M_LOG2E / (2 * deviation * deviation));
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    double sigma = pxf_step_number(l->step, SIGMA);
    if (sigma == 0)
        return PXF_OK;
    pxf_primitive window = {.kind = PXF_STAGE_BILATERAL,
                            .bilateral = {pxf_window_edge(l), (int32_t)ceil(2 * sigma),
                                          falloff(sigma),
                                          falloff(pxf_step_number(l->step, RANGE))}};
    *l->picture = pxf_window_over(l, &window, l->picture->colours);
    return PXF_OK;
}

const pxf_filter pxf_filter_bilateral = {
    .info =
        {"bilateral", "window", "Smooths surfaces and keeps edges",
         "The mean over ceil(2σ) pixels each way, weighted by exp(−(i² + j²) / 2σ² − d² / "
         "2 range²), where d is the Euclidean distance from the centre's colour. The cost grows "
         "with σ². Alpha is kept.",
         "bilateral(3, 0.5)"},
    PXF_PARAMS(params),
    .lower = lower,
};
