/* A short window across planes of floats. It writes exact rows, and so can make the result itself,
 * with any gains that follow. */
#include "cpu/lower/gains.h"
#include "cpu/network/window.h"
#include "cpu/primitives/separable.h"

#include <string.h>

static void make_glide(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const int32_t rows = pxf_flow_around(flow, node, request);
    for (int32_t plane = 0; plane < node->planes; plane++)
        flow->rows->glide(request->out[plane], request->stride, request->taps + plane * rows, rows,
                          (const pxf_glide *)node->params + plane, request->count);
}

static const pxf_node_ops glide_type = {
    .make = make_glide, .exact_width = PXF_MAX_LANES, .reads_padding = true};

static void stack_squares(const pxf_cpu_node *node, const pxf_flow *flow, const pxf_stack *rows)
{
    pxf_square_glide how = ((const pxf_square_glide *)node->params)[rows->plane];
    how.ahead = PXF_STACKED_ROWS * flow->rings[node->index].request.stride;
    flow->rows->glide_square(rows->out, rows->in, &how, rows->count);
}

static void make_squares(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    pxf_stack_make(node, flow, request, stack_squares);
}

static const pxf_node_ops square_type = {.make = make_squares,
                                         .scratch = pxf_stack_scratch,
                                         .interleaves_rows = true,
                                         .exact_width = 1,
                                         .reads_padding = true};

/* A weight of 0 must not carry a NaN along. */
static bool suits(const float *weights, int32_t radius, const pxf_signals *signals)
{
    bool all = radius > 0 && radius <= PXF_MAX_GLIDE_RADIUS;
    for (int32_t k = 0; all && k <= radius; k++)
        all = weights[k] != 0 && weights[k] == weights[2 * radius - k];
    const pxf_cpu_node *input = signals->channel->node;
    return all && input->step == 1 && input->coding.element == PXF_ELEMENT_F32;
}

static pxf_glide glide_for(const pxf_separable *separable, pxf_gain gain)
{
    pxf_glide glide = {.radius = separable->radius[0], .bias = gain.offset};
    for (int32_t k = 0; k <= glide.radius; k++)
        glide.weights[k] = separable->weights[0][k] * gain.factor;
    return glide;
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
    for (int32_t c = 0; c < signals->count; c++)
        planes[c] = glide_for(separable, gains[c]);
    pxf_cpu_node *node =
        pxf_build_window(build, &glide_type, signals, radius, 0, separable->edge, planes);
    node->cost = (float)(2 * radius + 1);
    pxf_signals_from(signals, node);
    return true;
}

/* Only a ring has room before its rows, and only in an image's first tile are they then aligned. */
static bool are_in_rings(const pxf_signals *signals)
{
    enum { ONE_TILE = 1024 };
    bool all = signals->channel->node->width <= ONE_TILE;
    for (int32_t c = 0; c < signals->count; c++)
        all &= !pxf_node_is_source(signals->channel[c].node);
    return all;
}

bool pxf_lower_square_glide(pxf_build *build, const pxf_stage *stage,
                            const pxf_separable *separable, pxf_signals *signals)
{
    const int32_t radius = separable->radius[0];
    if (!build->rows->glide_square || radius > PXF_MAX_SQUARE_GLIDE_RADIUS ||
        separable->radius[1] != radius || !are_in_rings(signals) ||
        !suits(separable->weights[0], radius, signals) ||
        !suits(separable->weights[1], radius, signals))
        return false;
    pxf_gain gains[PXF_MAX_CHANNELS] = {{1, 0}, {1, 0}, {1, 0}, {1, 0}};
    pxf_take_gains(build, stage, NULL, gains);
    pxf_square_glide *planes = pxf_build_alloc(build, signals->count, sizeof *planes);
    for (int32_t c = 0; c < signals->count; c++) {
        planes[c].across = glide_for(separable, gains[c]);
        memcpy(planes[c].down, separable->weights[1], ((size_t)radius + 1) * sizeof(float));
    }
    pxf_cpu_node *node =
        pxf_build_window(build, &square_type, signals, radius, radius, separable->edge, planes);
    pxf_stack_begin(node, &square_type);
    node->cost = (float)(4 * radius + 2);
    pxf_signals_from(signals, node);
    return true;
}
