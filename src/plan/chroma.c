/* Keeps subsampled chroma sharp on its way from a YUV input to a YUV result. Interpolating it for
 * every pixel and averaging it again would blur it, even under a chain that changes nothing. */
#include "plan/nodes.h"

#include <math.h>
#include <string.h>

double pxf_chroma_weight(const pxf_slot *slot, int32_t axis, int32_t distance)
{
    const pxf_layout_info *layout = pxf_layout_describe(slot->shape.layout);
    if (!(axis ? layout->shift_y : layout->shift_x))
        return distance == 0;
    if (slot->paired[axis])
        return distance == 0 || distance == 1;
    return fmax(0, 1 - fabs(distance - pxf_chroma_position(&slot->shape, axis)) / 2);
}

/* The slot of the chain's input, if it has been loaded; else -1. */
static int32_t input_slot(const pxf_graph *graph)
{
    for (int32_t slot = 0; slot < graph->slot_count; slot++)
        if (graph->slots[slot].source == 0 && graph->slot_states[slot].load >= 0)
            return slot;
    return -1;
}

static bool interpolates(const pxf_graph *graph)
{
    for (int32_t i = 0; i < graph->stage_count; i++) {
        const pxf_primitive *primitive = &graph->stages[i].primitive;
        if ((pxf_primitive_traits(primitive).resamples || primitive->kind == PXF_STAGE_WARP ||
             (primitive->kind == PXF_STAGE_GATHER && !primitive->gather.layers)) &&
            !graph->steps[graph->stages[i].step].dropped)
            return true;
    }
    return false;
}

/* Whether both are subsampled alike along an axis, or neither is. */
static bool same_sampling(const pxf_image *a, const pxf_image *b, int32_t axis)
{
    const pxf_layout_info *of_a = pxf_layout_describe(a->layout);
    const pxf_layout_info *of_b = pxf_layout_describe(b->layout);
    return of_a->yuv && of_b->yuv &&
           (axis ? of_a->shift_y == of_b->shift_y : of_a->shift_x == of_b->shift_x) &&
           pxf_chroma_position(a, axis) == pxf_chroma_position(b, axis);
}

void pxf_graph_pair_chroma(pxf_graph *graph, int32_t output)
{
    const int32_t input = input_slot(graph);
    if (input < 0 || output < 0 || interpolates(graph))
        return;
    const pxf_image *to = &graph->slots[output].shape;
    for (int32_t axis = 0; axis < 2; axis++) {
        if (!same_sampling(&graph->slots[input].shape, to, axis))
            continue;
        for (int32_t slot = 0; slot < graph->slot_count; slot++)
            if (slot == output || graph->slots[slot].source >= 0)
                graph->slots[slot].paired[axis] =
                    same_sampling(&graph->slots[slot].shape, to, axis);
    }
}

/* Makes `whole` the remap that gives its results from the input of `earlier`. */
static void prepend(pxf_remap *whole, const pxf_remap *earlier)
{
    const pxf_remap later = *whole;
    for (int32_t axis = 0; axis < 2; axis++) {
        const int32_t between = earlier->transpose ? !axis : axis;
        whole->step[axis] = earlier->step[axis] * later.step[between];
        whole->offset[axis] = earlier->step[axis] * later.offset[between] + earlier->offset[axis];
    }
    whole->transpose = later.transpose != earlier->transpose;
}

/* Follows a picture back through unpadded remaps. If that leads to the input as it was loaded,
 * `first` is the earliest of them, or -1 for none. */
static bool follow_moves(const pxf_graph *graph, const pxf_picture *picture, int32_t *first,
                         pxf_remap *whole)
{
    const int32_t input = pxf_graph_failed(graph) ? -1 : input_slot(graph);
    if (input < 0)
        return false;
    const pxf_picture *loaded = &graph->slot_states[input].picture;
    if (picture->colours != loaded->colours || picture->alpha != loaded->alpha)
        return false;
    const size_t bytes = (size_t)pxf_picture_channels(picture) * sizeof(pxf_value);
    *first = -1;
    *whole = (pxf_remap){.step = {1, 1}};
    for (const pxf_value *values = picture->channel; memcmp(values, loaded->channel, bytes) != 0;) {
        const pxf_node *node = &graph->nodes[values[0]];
        const pxf_graph_stage *stage = node->op == PXF_OP_READ ? &graph->stages[node->index] : NULL;
        if (!stage || stage->primitive.kind != PXF_STAGE_REMAP || stage->primitive.remap.padded ||
            memcmp(values, stage->output, bytes) != 0)
            return false;
        prepend(whole, &stage->primitive.remap);
        *first = node->index;
        values = stage->input;
    }
    return true;
}

bool pxf_graph_only_moves(const pxf_graph *graph, const pxf_picture *picture, pxf_remap *remap)
{
    int32_t first;
    return follow_moves(graph, picture, &first, remap);
}

bool pxf_graph_move_codes(pxf_graph *graph, const pxf_picture *result, const pxf_image *output,
                          pxf_value codes[3])
{
    int32_t first;
    pxf_remap whole;
    if (!follow_moves(graph, result, &first, &whole))
        return false;
    const int32_t input = input_slot(graph);
    const pxf_image *from = &graph->slots[input].shape;
    if (!same_sampling(from, output, 0) || !same_sampling(from, output, 1) ||
        from->type != output->type || from->range != output->range ||
        pxf_image_matrix(from) != pxf_image_matrix(output))
        return false;
    const pxf_value *loaded = graph->stages[graph->slot_states[input].load].output;
    memcpy(codes, first < 0 ? loaded : result->channel, 3 * sizeof *codes);
    for (int32_t c = 0; first >= 0 && c < 3; c++)
        graph->stages[first].input[c] = graph->stages[first].first_input[c] = loaded[c];
    return true;
}
