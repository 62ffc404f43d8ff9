/* Means of windows of integers. Their sums are exact, so it does not matter where they began. */
#include "cpu/network/window.h"
#include "cpu/primitives/separable.h"

#include <math.h>

static size_t sums_pitch(const pxf_cpu_node *node, int32_t width)
{
    return pxf_row_pitch(((width + (size_t)2 * node->radius[0]) * node->step + PXF_MAX_LANES) *
                         sizeof(uint32_t));
}

/* The sums down the columns of each plane, and then those along a row. */
static size_t box_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    return (node->planes + 1) * sums_pitch(node, rect.width);
}

static void slide(const pxf_cpu_node *node, const pxf_flow *flow, void *totals,
                  const void *entering, const void *leaving, size_t count)
{
    flow->rows->slide[node->inputs->node->coding.element](totals, entering, leaving, count);
}

static void make_box(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const size_t pitch = sums_pitch(node, request->rect.width);
    pxf_box_window box = *(const pxf_box_window *)node->params;
    box.sums = (uint32_t *)(request->scratch + node->planes * pitch);
    for (int32_t i = 0, last = flow->rings[node->index].state; i < request->rect.height; i++) {
        const int32_t y = pxf_window_turn(request, last, i);
        pxf_window_slide(flow, node, request, request->rect.y + y, pitch, slide);
        for (int32_t plane = 0; plane < node->planes; plane++)
            flow->rows->box_means(pxf_request_row(request, plane, y),
                                  (uint32_t *)(request->scratch + plane * pitch), &box,
                                  request->count);
    }
}

static const pxf_node_ops box_type = {.make = make_box, .scratch = box_scratch};

bool pxf_lower_box(pxf_build *build, const pxf_separable *separable, pxf_signals *signals,
                   pxf_precision precision)
{
    const pxf_signal span = pxf_signals_span(signals);
    const pxf_coding coding = span.node->coding;
    const int32_t *radius = separable->radius;
    const double area = (2.0 * radius[0] + 1) * (2.0 * radius[1] + 1);
    if (coding.element == PXF_ELEMENT_F32 ||
        fmax(-span.low, span.high) / coding.unit * area > INT32_MAX)
        return false;
    pxf_box_window *box = pxf_build_alloc(build, 1, sizeof *box);
    pxf_cpu_node *node =
        pxf_build_window(build, &box_type, signals, radius[0], radius[1], separable->edge, box);
    node->coding = pxf_coding_within(precision, span.low, span.high);
    node->window++;
    node->cost = 12;
    *box = (pxf_box_window){2 * radius[0] + 1, node->step, (float)(coding.unit / area),
                            pxf_coding_packing(node->coding), NULL};
    pxf_signals_from(signals, node);
    pxf_signals_bound(signals, fmin(span.low, 0) - node->coding.unit,
                      fmax(span.high, 0) + node->coding.unit);
    return true;
}
