/* Adding stages to a graph. */
#include "plan/nodes.h"

#include <string.h>

int32_t pxf_graph_add_stage(pxf_graph *graph, const pxf_graph_stage *model)
{
    pxf_graph_stage *stages =
        pxf_arena_grow(&graph->work, graph->stages, graph->stage_count, sizeof *stages);
    if (!stages)
        return -1;
    graph->stages = stages;
    int32_t index = graph->stage_count++;
    pxf_graph_stage *stage = &stages[index];
    *stage = *model;
    stage->rank = 2 * index;
    memcpy(stage->first_input, stage->input, sizeof stage->input);
    stage->first_lobes = (pxf_lobes){0, 0};
    bool sink = pxf_stage_ends_pass(stage->primitive.kind);
    for (int32_t channel = 0; !sink && channel < stage->channels; channel++)
        stage->output[channel] = pxf_graph_intern(graph, (pxf_node){.op = PXF_OP_READ,
                                                                    .index = index,
                                                                    .channel = channel,
                                                                    .level = PXF_DEPENDS_PIXEL});
    if (sink)
        graph->slot_states[stage->slot].writer = index;
    return index;
}

void pxf_graph_add_primitive(pxf_graph *graph, const pxf_graph_stage *stage, pxf_value *output)
{
    const pxf_traits traits = pxf_primitive_traits(&stage->primitive);
    bool separate = !traits.couples && !traits.fill;
    pxf_graph_stage kept = *stage;
    int32_t place[PXF_MAX_CHANNELS];
    kept.channels = 0;
    for (int32_t channel = 0; channel < stage->channels; channel++) {
        pxf_value input = stage->input[channel];
        output[channel] = input;
        place[channel] = -1;
        if (traits.idle || (separate && pxf_node_is_number(&graph->nodes[input]) &&
                            pxf_primitive_keeps_flat(&stage->primitive)))
            continue;
        int32_t at = separate ? 0 : kept.channels;
        while (at < kept.channels && kept.input[at] != input)
            at++;
        if (at == kept.channels)
            kept.input[kept.channels++] = input;
        place[channel] = at;
    }
    int32_t count = stage->channels;
    int32_t added = kept.channels ? pxf_graph_add_stage(graph, &kept) : -1;
    for (int32_t channel = 0; added >= 0 && channel < count; channel++)
        if (place[channel] >= 0)
            output[channel] = graph->stages[added].output[place[channel]];
}

static pxf_graph_stage stage_over(pxf_graph *graph, const pxf_picture *picture, int32_t channels)
{
    pxf_graph_stage stage = {.step = graph->step,
                             .channels = channels,
                             .input_size =
                                 pxf_graph_add_size(graph, picture->width, picture->height),
                             .origin = graph->stage_count};
    memcpy(stage.input, picture->channel, sizeof stage.input);
    return stage;
}

void pxf_graph_make_stage(pxf_graph *graph, const pxf_primitive *primitive, pxf_picture *picture,
                          int32_t channels, int32_t width, int32_t height)
{
    pxf_graph_stage stage = stage_over(graph, picture, channels);
    stage.primitive = *primitive;
    stage.size = pxf_graph_add_size(graph, width, height);
    picture->width = width;
    picture->height = height;
    if (!pxf_graph_failed(graph))
        pxf_graph_add_primitive(graph, &stage, picture->channel);
}

int32_t pxf_graph_make_gather(pxf_graph *graph, const pxf_primitive *gather, int32_t slot,
                              const pxf_picture *places, int32_t channels)
{
    pxf_graph_stage stage = stage_over(graph, places, channels);
    stage.primitive = *gather;
    stage.size = stage.input_size;
    stage.slot = stage.first_slot = slot;
    return pxf_graph_failed(graph) ? -1 : pxf_graph_add_stage(graph, &stage);
}

pxf_image pxf_sink_shape(const pxf_primitive *sink, const pxf_picture *input)
{
    pxf_image shape = {
        .width = input->width, .height = input->height, .type = PXF_F32, .layout = PXF_GRAY};
    if (sink->kind == PXF_STAGE_PROPAGATE) {
        shape.type = sink->propagation == PXF_PROPAGATE_REACH ? PXF_U8 : PXF_F32;
        return shape;
    }
    const pxf_reduce *reduce = &sink->reduce;
    const bool is_by_bin = reduce->bins && reduce->summary != PXF_SUMMARY_SPLIT;
    shape.width = is_by_bin ? reduce->bins * PXF_MAX(reduce->tiles[0], 1)
                  : reduce->summary == PXF_SUMMARY_EXTENT ? 2
                                                          : 1;
    shape.height = PXF_MAX(reduce->tiles[1], 1);
    return shape;
}

int32_t pxf_graph_make_sink(pxf_graph *graph, const pxf_primitive *sink, const pxf_picture *picture,
                            int32_t channels)
{
    const pxf_image shape = pxf_sink_shape(sink, picture);
    pxf_graph_stage stage = stage_over(graph, picture, channels);
    stage.primitive = *sink;
    stage.size = pxf_graph_add_size(graph, shape.width, shape.height);
    stage.reason = sink->kind == PXF_STAGE_REDUCE
                       ? "what follows needs a summary of the whole image"
                       : "any of its results may depend on any pixel";
    stage.slot = pxf_graph_failed(graph) ? -1 : pxf_graph_add_slot(graph, &shape, stage.size, -1);
    return pxf_graph_failed(graph) ? -1 : pxf_graph_add_stage(graph, &stage);
}

int32_t pxf_graph_make_foreign(pxf_graph *graph, const pxf_foreign *foreign, const int32_t *inputs,
                               int32_t input_count, const pxf_image *output_shape)
{
    const pxf_size_ref size = pxf_graph_add_size(graph, output_shape->width, output_shape->height);
    pxf_graph_stage stage = {
        .primitive = {.kind = PXF_STAGE_FOREIGN, .foreign = foreign},
        .step = graph->step,
        .input_size = pxf_graph_add_size(graph, 0, 0),
        .size = size,
        .origin = graph->stage_count,
        .slot = pxf_graph_add_slot(graph, output_shape, size, -1),
        .foreign_inputs = pxf_arena_copy(&graph->kept, inputs, input_count, sizeof *inputs),
        .foreign_input_count = input_count,
        .reason = "a user's kernel is a pass of its own",
    };
    if (!pxf_graph_failed(graph))
        pxf_graph_add_stage(graph, &stage);
    return stage.slot;
}
