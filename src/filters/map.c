/* Moves pixels as a picture of coordinates says. */
#include "filters/sampling.h"

enum { MAP, COLOR, EDGE, METHOD, RELATIVE, SCALE };

static const pxf_param params[] = {
    [MAP] = PXF_PARAM("map", IMAGE, "A picture whose first two channels are x and y, in pixels.",
                      .required = true),
    [COLOR] = PXF_FILL_PARAM,
    [EDGE] = PXF_OUTSIDE_PARAM,
    [METHOD] = PXF_METHOD_PARAM,
    [RELATIVE] =
        PXF_PARAM("relative", BOOL, "The map holds offsets from each pixel, as a flow does.",
                  .default_text = "false"),
    [SCALE] = PXF_PARAM("scale", NUMBER, "The pixels that 1 in the map stands for; 1 if not given.",
                        .live = true, PXF_WIDE_RANGE, PXF_SLIDER(-32, 32)),
};

static pxf_status check(pxf_step *step, pxf_error *error)
{
    return pxf_outside_check(step, EDGE, COLOR, error);
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    pxf_picture map;
    PXF_TRY(pxf_step_picture(l, MAP, -1, &map, error));
    if (pxf_picture_channels(&map) < 2)
        return pxf_step_fail(l->step, MAP, error,
                             "the map has one channel, and needs x and y: join two with merge");
    if (pxf_step_has(l->step, SCALE)) {
        const pxf_value scale = pxf_live(l, SCALE);
        for (int32_t axis = 0; axis < 2; axis++)
            map.channel[axis] = pxf_mul(l->graph, map.channel[axis], scale);
    }
    if (pxf_graph_is_loaded_code(l->graph, map.channel[0]))
        return pxf_step_fail(l->step, MAP, error,
                             "the map has integer samples, which stand for 0 to 1: give it as "
                             "floats, or give a scale, as 65535 for 16-bit codes that are pixels");
    for (int32_t axis = 0; axis < 2 && l->scale > 0; axis++)
        map.channel[axis] =
            pxf_mul(l->graph, map.channel[axis], pxf_graph_uniform(l->graph, l->scale));
    const pxf_gather gather = {.sampling = pxf_read_sampling(l, COLOR),
                               .relative = pxf_step_number(l->step, RELATIVE)};
    pxf_picture_gather(l, gather, map.channel[0], map.channel[1], map);
    return PXF_OK;
}

const pxf_filter pxf_filter_remap = {
    .info = {"remap", "geometry", "Takes each pixel from where a map says",
             "The result has the map's size, and each pixel is the image at the map's x and y, "
             "sampled as by `warp`. A place that is NaN gives the colour. The map is an array or a "
             "file of floats, or a picture that the chain computes, which is then never stored. "
             "Float32 holds a place near 2,000 to 1/8,000 of a pixel, and small offsets more "
             "finely. `augment` cannot follow it: run it on a mask with `method=nearest`.",
             "remap($input, edge=mirror, relative=true, scale=12)"},
    PXF_PARAMS(params),
    .check = check,
    .lower = lower,
    .scatters = true,
};
