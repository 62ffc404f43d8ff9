#include "cpu/primitives/opaque.h"

#include "cpu/lower/sum.h"
#include "cpu/primitives/slots.h"
#include "plan/traits.h"

#include <string.h>

/* The node's inputs. Each is made only for the rows that need it. */
enum { GENERAL, OPAQUE, CLEARNESS };

static void make_choice(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const pxf_rect rect = request->rect;
    const size_t pixel = pxf_node_pixel_bytes(node), width = rect.width;
    const pxf_element element = node->inputs[CLEARNESS].node->coding.element;
    for (int32_t i = 0; i < rect.height; i++) {
        const uint8_t *clearness = pxf_flow_input(flow, node, CLEARNESS, rect.x, rect.y + i),
                      *rows[2] = {0};
        for (size_t x = 0, run, which = OPAQUE; x < width; x += run, which = !which) {
            run = flow->rows->run_of_zeros(clearness + x * pxf_element_bytes(element), element,
                                           which == OPAQUE, width - x);
            if (run && !rows[which])
                rows[which] = pxf_flow_input(flow, node, (int32_t)which, rect.x, rect.y + i);
            if (run)
                memcpy(pxf_request_row(request, 0, i) + x * pixel, rows[which] + x * pixel,
                       run * pixel);
        }
    }
}

static void make_clearness(const pxf_cpu_node *node, const pxf_flow *flow,
                           const pxf_pixel_span *span)
{
    const pxf_pixel_format format = pxf_node_pixel_format(node->inputs->node);
    flow->rows->clearness(span->out[0], span->in[0], format.samples * format.sample_bytes,
                          format.sample_bytes, span->pixels);
}

static const pxf_node_ops clearness_type = {.make_span = make_clearness};
static const pxf_node_ops choice_type = {.make = make_choice, .exact_width = 1};

static pxf_signal clearness_of_load(pxf_build *build, const pxf_stage *stage)
{
    const pxf_layout_info *layout =
        pxf_layout_describe(build->pass->slots[stage->slot].shape.layout);
    if (!layout->alpha)
        return (pxf_signal){0};
    const pxf_signal pixels = pxf_build_source(build, stage->slot, 0, layout->samples, 0, 0);
    pxf_cpu_node *node = pxf_build_node(build, &clearness_type, &pixels, 1, NULL);
    node->step = 1;
    node->coding = pxf_coding_for(UINT8_MAX);
    return (pxf_signal){node, 0, 0, 1};
}

static pxf_signal add_up(pxf_build *build, pxf_signal a, pxf_signal b)
{
    if (!a.node || !b.node)
        return a.node ? a : b;
    const pxf_coding coding =
        pxf_coding_equal(a.node->coding, b.node->coding) ? a.node->coding : pxf_coding_for(0);
    const pxf_term terms[] = {{.weight = 1, .signal = pxf_build_convert(build, a, coding)},
                              {.weight = 1, .signal = pxf_build_convert(build, b, coding)}};
    const pxf_formula formula = {terms, 2, 0};
    return pxf_build_mix(build, &formula, pxf_sum_into(build, &formula, coding, 0));
}

/* A stage that reads the same pixels as the given one, and gives 0 only if they are all 0. */
static pxf_signal spread(pxf_build *build, const pxf_stage *given, pxf_signal clearness)
{
    pxf_stage *stage = pxf_build_copy(build, given, 1, sizeof *stage);
    pxf_primitive *primitive = &stage->primitive;
    const pxf_traits traits = pxf_primitive_traits(primitive);
    if (traits.pointwise)
        return clearness;
    if (traits.window)
        *primitive = (pxf_primitive){.kind = PXF_STAGE_SEPARABLE,
                                     .separable = {.combine = PXF_COMBINE_MAX,
                                                   .edge = traits.edge,
                                                   .radius = {traits.radius[0], traits.radius[1]}}};
    if (primitive->kind == PXF_STAGE_REMAP)
        primitive->remap.fill[0] = 0;
    for (int32_t i = 0; primitive->kind == PXF_STAGE_RESAMPLE && i < 2; i++)
        primitive->resample.axis[i].method = PXF_RESAMPLE_LINEAR;
    pxf_signals signals = {1, {clearness}};
    pxf_cpu_primitive_of(stage)->lower(build, stage, &signals, (pxf_precision){0});
    return signals.channel[0];
}

/* One sample for each pixel of the result, which is 0 if all that it reads is opaque. */
static pxf_signal build_clearness(pxf_build *build, const pxf_pass *pass)
{
    pxf_signal *made = pxf_build_alloc(build, pass->stage_count, sizeof *made);
    for (int32_t s = 0; s < pass->stage_count; s++) {
        const pxf_stage *stage = &pass->stages[s];
        if (stage->primitive.kind == PXF_STAGE_LOAD)
            made[s] = clearness_of_load(build, stage);
        for (int32_t i = 0, last = -1; i < stage->input.length; i++)
            if (stage->input.code[i].op == PXF_OP_READ && stage->input.code[i].index != last)
                made[s] = add_up(build, made[s], made[last = stage->input.code[i].index]);
        if (made[s].node && stage->input.length && stage != pxf_pass_sink(pass))
            made[s] = spread(build, stage, made[s]);
    }
    return made[pass->stage_count - 1];
}

pxf_signal pxf_build_choice(pxf_build *build, const pxf_pass *pass, pxf_signal general,
                            pxf_signal opaque)
{
    const pxf_signal inputs[] = {
        [GENERAL] = general, [OPAQUE] = opaque, [CLEARNESS] = build_clearness(build, pass)};
    if (!inputs[CLEARNESS].node)
        return opaque;
    pxf_cpu_node *node = pxf_build_node(build, &choice_type, inputs, PXF_COUNT(inputs), NULL);
    node->planes = 1;
    return (pxf_signal){node, 0, 0, 1};
}
