#include "filters/maths.h"

#include <string.h>

static const char letters[] = "rgba01";

static const pxf_param params[] = {
    PXF_PARAM("order", TEXT, "One to four of r, g, b, a, 0 and 1.", .required = true),
};

static pxf_status check(pxf_step *step, pxf_error *error)
{
    const char *order = step->values[0].text;
    size_t known = strspn(order, letters);
    if (known >= 1 && known <= PXF_MAX_CHANNELS && !order[known])
        return PXF_OK;
    return pxf_step_fail_at(step, 0, (ptrdiff_t)PXF_MIN(known, PXF_MAX_CHANNELS), error,
                            "order must be one to four of r, g, b, a, 0 and 1");
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_picture *picture = l->picture;
    pxf_picture_to_rgb(picture);
    pxf_picture_add_alpha(l->graph, picture);
    pxf_value named[sizeof letters - 1];
    memcpy(named, picture->channel, sizeof picture->channel);
    named[4] = pxf_graph_const(l->graph, 0);
    named[5] = pxf_graph_const(l->graph, 1);
    const char *order = l->step->values[0].text;
    size_t count = strlen(order);
    picture->colours = count < 3 ? 1 : 3;
    picture->alpha = count % 2 == 0;
    for (size_t c = 0; c < count; c++)
        picture->channel[c] = named[strchr(letters, order[c]) - letters];
    return PXF_OK;
}

const pxf_filter pxf_filter_channels = {
    .info = {"channels", "colour", "Picks, reorders, drops or adds channels",
             "One letter gives gray, two give gray and alpha, three RGB and four RGBA. In a gray "
             "image r, g and b are alike, and a missing alpha reads 1: so `rgb` drops alpha, "
             "`rgb1` makes it opaque, and `a` shows it.",
             "channels(bgr)"},
    PXF_PARAMS(params),
    .check = check,
    .lower = lower,
    .ignores_orientation = true,
    .mixes_colours = true,
};
