#include "filters/maths.h"

static const pxf_param params[] = {
    PXF_PARAM("color", COLOR, "The background, which must be opaque.", .default_text = "white",
              .live = true),
};

static pxf_status check(pxf_step *step, pxf_error *error)
{
    if (step->values[0].numbers[3] == 1)
        return PXF_OK;
    return pxf_step_fail(step, 0, error, "color must be opaque, since the result has no alpha");
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_picture *picture = l->picture;
    float background[PXF_MAX_CHANNELS];
    pxf_picture_admit(l, 0, background);
    for (int32_t c = 0; picture->alpha && c < picture->colours; c++)
        picture->channel[c] = pxf_mix(l->graph, pxf_graph_uniform(l->graph, background[c]),
                                      picture->channel[c], picture->channel[picture->colours]);
    picture->alpha = false;
    return PXF_OK;
}

const pxf_filter pxf_filter_flatten = {
    .info = {"flatten", "compose", "Lays the image over a colour and drops alpha",
             "alpha · v + (1 − alpha) · color.", "flatten(gold)"},
    PXF_PARAMS(params),
    .check = check,
    .lower = lower,
    .removes_alpha = true,
};
