/* Adding stages to a graph. */
#include "plan/nodes.h"

#include <string.h>

int32_t pxf_graph_add_stage(pxf_graph *graph, pxf_graph_stage stage)
{
    pxf_graph_stage *stages =
        pxf_arena_grow(&graph->work, graph->stages, graph->stage_count, sizeof *stages);
    if (!stages)
        return -1;
    graph->stages = stages;
    int32_t index = graph->stage_count++;
    stage.rank = 2 * index;
    bool sink = pxf_stage_ends_pass(stage.primitive.kind);
    for (int32_t channel = 0; !sink && channel < stage.channels; channel++)
        stage.output[channel] = pxf_graph_intern(graph, (pxf_node){.op = PXF_OP_READ,
                                                                   .index = index,
                                                                   .channel = channel,
                                                                   .level = PXF_DEPENDS_PIXEL});
    if (sink)
        graph->slot_states[stage.slot].writer = index;
    stages[index] = stage;
    return index;
}

static bool does_nothing(const pxf_graph_stage *stage)
{
    const pxf_primitive *primitive = &stage->primitive;
    if (primitive->kind == PXF_STAGE_SEPARABLE)
        return !primitive->separable.radius[0] && !primitive->separable.radius[1];
    if (primitive->kind == PXF_STAGE_RESAMPLE)
        return !primitive->resample.axis[0].taps && !primitive->resample.axis[1].taps;
    return primitive->kind == PXF_STAGE_MEDIAN && !primitive->median.radius;
}

void pxf_graph_add_primitive(pxf_graph *graph, const pxf_graph_stage *stage, pxf_value *output)
{
    bool separate =
        stage->primitive.kind != PXF_STAGE_BILATERAL && !pxf_primitive_fill(&stage->primitive);
    bool keeps_flat = separate && pxf_primitive_keeps_flat(&stage->primitive);
    pxf_graph_stage kept = *stage;
    int32_t place[PXF_MAX_CHANNELS];
    kept.channels = 0;
    for (int32_t channel = 0; channel < stage->channels; channel++) {
        pxf_value input = stage->input[channel];
        output[channel] = input;
        place[channel] = -1;
        if (does_nothing(stage) || (keeps_flat && pxf_node_is_number(&graph->nodes[input])))
            continue;
        int32_t at = separate ? 0 : kept.channels;
        while (at < kept.channels && kept.input[at] != input)
            at++;
        if (at == kept.channels)
            kept.input[kept.channels++] = input;
        place[channel] = at;
    }
    int32_t count = stage->channels;
    int32_t added = kept.channels ? pxf_graph_add_stage(graph, kept) : -1;
    for (int32_t channel = 0; added >= 0 && channel < count; channel++)
        if (place[channel] >= 0)
            output[channel] = graph->stages[added].output[place[channel]];
}

static pxf_graph_stage stage_over(const pxf_graph *graph, const pxf_picture *picture,
                                  int32_t channels)
{
    pxf_graph_stage stage = {.step = graph->step,
                             .channels = channels,
                             .input_width = picture->width,
                             .input_height = picture->height};
    memcpy(stage.input, picture->channel, sizeof stage.input);
    return stage;
}

void pxf_graph_apply(pxf_graph *graph, const pxf_primitive *primitive, pxf_picture *picture,
                     int32_t channels, int32_t width, int32_t height)
{
    pxf_graph_stage stage = stage_over(graph, picture, channels);
    stage.primitive = *primitive;
    stage.width = picture->width = width;
    stage.height = picture->height = height;
    if (!pxf_graph_failed(graph))
        pxf_graph_add_primitive(graph, &stage, picture->channel);
}

int32_t pxf_graph_reduce(pxf_graph *graph, pxf_reduce reduce, const pxf_picture *picture,
                         int32_t channels)
{
    pxf_graph_stage stage = stage_over(graph, picture, channels);
    stage.primitive = (pxf_primitive){.kind = PXF_STAGE_REDUCE, .reduce = reduce};
    stage.width = reduce.summary == PXF_SUMMARY_RANKS    ? reduce.bins
                  : reduce.summary == PXF_SUMMARY_EXTENT ? 2
                                                         : 1;
    stage.height = 1;
    stage.reason = "what follows needs a summary of the whole image";
    pxf_image shape = {.width = stage.width, .height = 1, .type = PXF_F32, .layout = PXF_GRAY};
    stage.slot = pxf_graph_add_slot(graph, &shape, -1);
    int32_t table = pxf_graph_table(graph, NULL, stage.width);
    if (pxf_graph_failed(graph))
        return -1;
    pxf_graph_add_stage(graph, stage);
    graph->tables[table].table.slot = stage.slot;
    return table;
}

int32_t pxf_graph_foreign(pxf_graph *graph, const pxf_foreign *foreign, const int32_t *inputs,
                          int32_t input_count, const pxf_image *output_shape)
{
    pxf_graph_stage stage = {
        .primitive = {.kind = PXF_STAGE_FOREIGN, .foreign = foreign},
        .step = graph->step,
        .width = output_shape->width,
        .height = output_shape->height,
        .slot = pxf_graph_add_slot(graph, output_shape, -1),
        .foreign_inputs = pxf_arena_copy(&graph->kept, inputs, input_count, sizeof *inputs),
        .foreign_input_count = input_count,
        .reason = "a user's kernel is a pass of its own",
    };
    if (!pxf_graph_failed(graph))
        pxf_graph_add_stage(graph, stage);
    return stage.slot;
}
