/* Conversions to and from HSV, on whole pixels where they come and go as such. */
#include "cpu/primitives/primitives.h"

enum { COLOURS = 3, HSV_COST = 8 };

static void make_converted(const pxf_cpu_node *node, const pxf_flow *flow,
                           const pxf_pixel_span *span)
{
    flow->rows->hsv(span->out, span->in, node->params, span->pixels);
}

static const pxf_node_ops hsv_type = {.make_span = make_converted};

/* Whether the stage's results are stored as they are, as pixels of three samples. If so, `samples`
 * says where each goes. */
static bool is_stored_whole(const pxf_pass *pass, const pxf_stage *stage, int32_t *samples)
{
    const pxf_stage *sink = pxf_pass_sink(pass);
    if (sink->primitive.kind != PXF_STAGE_STORE || sink->input.plain != stage - pass->stages)
        return false;
    const pxf_image *shape = &pass->slots[sink->slot].shape;
    const pxf_layout_info *layout = pxf_layout_describe(shape->layout);
    if (layout->yuv || layout->samples != COLOURS || pxf_planes_describe(shape)->count > 1)
        return false;
    for (int32_t c = 0; c < COLOURS; c++)
        samples[c] = pxf_layout_place(layout, c);
    return true;
}

static void lower_hsv(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                      pxf_precision precision)
{
    const pxf_hsv *hsv = &stage->primitive.hsv;
    const pxf_coding given = signals->channel->node->coding,
                     coding = pxf_coding_for(precision.codes);
    pxf_hsv_row *how = pxf_build_alloc(build, 1, sizeof *how);
    *how = (pxf_hsv_row){.way = hsv->way,
                         .element = given.element,
                         .unit = (float)given.unit,
                         .packing = pxf_build_packing(build, coding)};
    for (int32_t c = 0; c < COLOURS; c++)
        how->offsets[c] = (float)pxf_hue_offset(hsv->turns, c);
    pxf_signal pixels;
    int32_t from[PXF_MAX_CHANNELS], to[PXF_MAX_CHANNELS];
    how->packed[0] =
        pxf_signals_packed(signals, &pixels, from) && pixels.node->step == COLOURS && from[1] == 1;
    how->packed[1] = is_stored_whole(build->pass, stage, to);
    how->reversed[0] = how->packed[0] && from[0] != 0;
    how->reversed[1] = how->packed[1] && to[0] != 0;
    pxf_cpu_node *node = how->packed[0]
                             ? pxf_build_node(build, &hsv_type, &pixels, 1, how)
                             : pxf_build_node(build, &hsv_type, signals->channel, COLOURS, how);
    node->step = how->packed[1] ? COLOURS : 1;
    node->planes = COLOURS / node->step;
    node->coding = coding;
    node->cost = HSV_COST;
    if (how->packed[1])
        pxf_signals_unpack(build, signals, node, to);
    else
        pxf_signals_from(signals, node);
}

static pxf_stage_numerics hsv_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    (void)stage;
    return (pxf_stage_numerics){.input_format = PXF_INPUT_ANY};
}

const pxf_cpu_primitive pxf_cpu_hsv = {lower_hsv, hsv_numerics, NULL};
