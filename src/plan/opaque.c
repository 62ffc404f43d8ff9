/* Most pixels with alpha are opaque, and weighting by alpha costs several times the filter itself.
 * So the graph is planned a second time with alpha as the constant 1, which folds the weighting
 * away. */
#include "plan/rewrite.h"

#include <stdlib.h>

/* A twin's rows are held beside the others. Beyond this sum of radii they would run into limits on
 * memory that the pass alone keeps to. */
enum { MOST_TWIN_REACH = 128 };

static bool has_integer_alpha(const pxf_slot *slot)
{
    const pxf_type_info *type = pxf_type_describe(slot->shape.type);
    return pxf_layout_describe(slot->shape.layout)->alpha && type->max &&
           type->basic == slot->shape.type && !pxf_image_is_planar(&slot->shape);
}

/* Item by item, so that the copy can grow as the original can. */
static void *copy_array(pxf_graph *graph, const void *items, int32_t count, size_t size)
{
    uint8_t *copy = NULL;
    for (int32_t i = 0; i < count && (copy = pxf_arena_grow(&graph->work, copy, i, size)); i++)
        memcpy(copy + i * size, (const uint8_t *)items + i * size, size);
    return copy;
}

static pxf_graph *copy_graph(const pxf_graph *graph)
{
    pxf_graph *copy = malloc(sizeof *copy);
    if (!copy)
        return NULL;
    *copy = *graph;
    copy->kept = copy->work = (pxf_arena){0};
    copy->signature = (pxf_signature){0};
    copy->trace = (pxf_trace){0};
    copy->nodes = malloc(graph->node_capacity * sizeof *copy->nodes);
    copy->index = malloc(2 * (size_t)graph->node_capacity * sizeof *copy->index);
#define COPY(items, count)                                                                         \
    copy->items = copy_array(copy, graph->items, graph->count, sizeof *graph->items)
    COPY(stages, stage_count);
    COPY(slots, slot_count);
    COPY(slot_states, slot_count);
    COPY(tables, table_count);
    copy->lengths = copy_array(copy, graph->lengths, graph->length_count / 2, 2 * sizeof(int32_t));
    COPY(steps, step_count);
    if (!copy->nodes || !copy->index || pxf_graph_failed(copy)) {
        pxf_graph_destroy(copy);
        return NULL;
    }
    memcpy(copy->nodes, graph->nodes, graph->node_count * sizeof *copy->nodes);
    memcpy(copy->index, graph->index, 2 * (size_t)graph->node_capacity * sizeof *copy->index);
    return copy;
}

static bool is_loaded_alpha(const pxf_graph *graph, const pxf_node *node)
{
    const pxf_graph_stage *stage = node->op == PXF_OP_READ ? &graph->stages[node->index] : NULL;
    return stage && stage->primitive.kind == PXF_STAGE_LOAD &&
           node->channel == stage->channels - 1 &&
           pxf_layout_describe(graph->slots[stage->slot].shape.layout)->alpha;
}

bool pxf_graph_loads_alpha(const pxf_graph *graph)
{
    bool has_alpha = false;
    for (int32_t i = 0; i < graph->slot_count; i++)
        has_alpha |= graph->slots[i].source >= 0 && has_integer_alpha(&graph->slots[i]);
    return has_alpha;
}

pxf_graph *pxf_graph_assume_opaque(const pxf_graph *graph)
{
    pxf_graph *copy = copy_graph(graph);
    pxf_rewrite rewrite;
    if (!copy || !pxf_rewrite_begin(&rewrite, copy))
        return copy;
    for (pxf_value old = 0; old < rewrite.count; old++) {
        if (rewrite.live[old])
            pxf_rewrite_copy(&rewrite, old);
        /* A load's channels come in order, so nothing has used this one yet. */
        if (is_loaded_alpha(copy, &copy->nodes[old]))
            rewrite.map[old] = pxf_graph_make_const(copy, 1);
    }
    pxf_rewrite_end(&rewrite);
    return copy;
}

static bool computes_with_alpha(const pxf_pass *pass, const pxf_point_code *program)
{
    for (const pxf_instruction *one = program->code; one < program->code + program->length; one++) {
        for (int32_t k = 0; k < pxf_op_operands(one->op); k++) {
            const pxf_instruction *read = &program->code[one->operand[k]];
            if (read->op == PXF_OP_READ && read->channel % 2 &&
                read->channel == pass->stages[read->index].channels - 1)
                return true;
        }
    }
    return false;
}

pxf_pass *pxf_plan_only_image_pass(const pxf_plan *plan)
{
    for (int32_t p = 0; p < plan->pass_count - 1; p++)
        if (pxf_pass_sink(&plan->passes[p])->primitive.kind != PXF_STAGE_REDUCE)
            return NULL;
    return plan->pass_count ? (pxf_pass *)&plan->passes[plan->pass_count - 1] : NULL;
}

bool pxf_plan_suits_opaque(const pxf_plan *plan)
{
    const pxf_image *output = &plan->slots[plan->output_slot].shape;
    const pxf_pass *pass = pxf_plan_only_image_pass(plan);
    if (!pass || pxf_planes_describe(output)->count > 1 || pxf_layout_describe(output->layout)->yuv)
        return false;
    bool gains = false;
    int32_t reach = 0;
    for (const pxf_stage *stage = pass->stages; stage <= pxf_pass_sink(pass); stage++) {
        const pxf_slot *slot =
            stage->primitive.kind == PXF_STAGE_LOAD ? &plan->slots[stage->slot] : NULL;
        /* What a band of the result reads must be a band, and its alpha easy to look at. */
        if (stage->primitive.kind == PXF_STAGE_WARP || stage->primitive.kind == PXF_STAGE_FOREIGN ||
            stage->primitive.kind == PXF_STAGE_BYTE_RESAMPLE ||
            stage->primitive.kind == PXF_STAGE_GATHER ||
            (slot && pxf_layout_describe(slot->shape.layout)->alpha && !has_integer_alpha(slot)))
            return false;
        reach += pxf_primitive_traits(&stage->primitive).radius[1];
        gains |= computes_with_alpha(pass, &stage->input);
    }
    return gains && reach <= MOST_TWIN_REACH;
}
