/* A short window across planes of floats. It writes exact rows, and so can make the result itself,
 * with any gains that follow. */
#include "cpu/lower/gains.h"
#include "cpu/primitives/separable.h"

static void make_glide(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const int32_t rows = pxf_flow_around(flow, node, request);
    for (int32_t plane = 0; plane < node->planes; plane++)
        flow->rows->glide(request->out[plane], request->stride, request->taps + plane * rows, rows,
                          (const pxf_glide *)node->params + plane, request->count);
}

static const pxf_node_ops glide_type = {
    .make = make_glide, .exact_width = PXF_MAX_LANES, .reads_padding = true};

/* A weight of 0 must not carry a NaN along. */
static bool suits(const float *weights, int32_t radius, const pxf_signals *signals)
{
    bool all = radius > 0 && radius <= PXF_MAX_GLIDE_RADIUS;
    for (int32_t k = 0; all && k <= radius; k++)
        all = weights[k] != 0 && weights[k] == weights[2 * radius - k];
    const pxf_cpu_node *input = signals->channel->node;
    return all && input->step == 1 && input->coding.element == PXF_ELEMENT_F32;
}

bool pxf_lower_glide(pxf_build *build, const pxf_stage *stage, const pxf_separable *separable,
                     pxf_signals *signals)
{
    const int32_t radius = separable->radius[0];
    if (!suits(separable->weights[0], radius, signals))
        return false;
    pxf_gain gains[PXF_MAX_CHANNELS] = {{1, 0}, {1, 0}, {1, 0}, {1, 0}};
    pxf_take_gains(build, stage, NULL, gains);
    pxf_glide *planes = pxf_build_alloc(build, signals->count, sizeof *planes);
    for (int32_t c = 0; c < signals->count; c++) {
        planes[c] = (pxf_glide){.radius = radius, .bias = gains[c].offset};
        for (int32_t k = 0; k <= radius; k++)
            planes[c].weights[k] = separable->weights[0][k] * gains[c].factor;
    }
    pxf_cpu_node *node =
        pxf_build_window(build, &glide_type, signals, radius, 0, separable->edge, planes);
    node->cost = (float)(2 * radius + 1);
    pxf_signals_from(signals, node);
    return true;
}
