/* Folds a crop or a flip into the resampling before it, which then makes just those results, in
 * their new order. This happens while lowering, so that it holds for any size and direction.
 * The remap stays in the graph unread, in case a later branch reads the resampling too. */
#include "plan/rewrite.h"

enum { UNMOVABLE = -1 };

/* Each fold writes the code after the resampling anew, so long code is left alone. */
enum { MOST_NODES = 512 };

/* Whether a value is a number, or comes from the newest stage by code that has no position in it.
 * `first` is that stage's first READ. */
static bool is_movable(const pxf_graph *graph, pxf_value first, pxf_value value)
{
    const pxf_node *node = &graph->nodes[value];
    return pxf_node_is_number(node) || (value >= first && node->scratch != UNMOVABLE);
}

static bool mark_movable(pxf_graph *graph, pxf_value first, const pxf_picture *picture)
{
    for (pxf_value value = first; value < graph->node_count; value++) {
        pxf_node *node = &graph->nodes[value];
        bool movable = node->op == PXF_OP_READ || pxf_op_operands(node->op);
        for (int32_t k = 0; k < pxf_op_operands(node->op); k++)
            movable &= is_movable(graph, first, node->operand[k]);
        node->scratch = movable ? 0 : UNMOVABLE;
    }
    for (int32_t c = 0; c < pxf_picture_channels(picture); c++)
        if (!is_movable(graph, first, picture->channel[c]))
            return false;
    return true;
}

static pxf_value moved(const pxf_graph *graph, pxf_value value)
{
    return pxf_node_is_number(&graph->nodes[value]) ? value : graph->nodes[value].scratch;
}

/* Writes the code after the old stage again, on the results of the new one. */
static void move_code(pxf_graph *graph, pxf_value first, pxf_value end, const pxf_value *results)
{
    const int32_t step = graph->step;
    for (pxf_value value = first; value < end; value++) {
        const pxf_node *node = &graph->nodes[value];
        if (pxf_node_is_number(node) || node->scratch == UNMOVABLE)
            continue;
        pxf_value operand[3] = {0};
        for (int32_t k = 0; k < pxf_op_operands(node->op); k++)
            operand[k] = moved(graph, node->operand[k]);
        const pxf_value made = node->op == PXF_OP_READ ? results[node->channel]
                                                       : pxf_graph_remake(graph, value, operand);
        graph->nodes[value].scratch = made;
    }
    graph->step = step;
}

void pxf_resample_fold(pxf_resample *resample, const pxf_remap *remap)
{
    for (int32_t i = 0; i < 2; i++) {
        pxf_resample_axis *axis = &resample->axis[i];
        axis->offset += axis->step * remap->offset[i];
        axis->step *= remap->step[i];
    }
}

bool pxf_graph_fold_remap(pxf_graph *graph, const pxf_remap *remap, pxf_picture *picture,
                          int32_t width, int32_t height)
{
    const pxf_graph_stage *newest = &graph->stages[graph->stage_count - 1];
    if (!graph->policy->folds_remaps || remap->padded || remap->may_transpose ||
        !pxf_primitive_traits(&newest->primitive).resamples ||
        !newest->primitive.resample.axis[0].taps || !newest->primitive.resample.axis[1].taps)
        return false;
    const pxf_value first = newest->output[0], end = graph->node_count;
    if (end - first > MOST_NODES || !mark_movable(graph, first, picture))
        return false;
    pxf_graph_stage stage = *newest;
    pxf_graph_stage move = {.primitive = {.kind = PXF_STAGE_REMAP, .remap = *remap},
                            .step = graph->step,
                            .channels = stage.channels,
                            .input_size = stage.size,
                            .size = pxf_graph_add_size(graph, width, height),
                            .origin = graph->stage_count};
    memcpy(move.input, stage.output, sizeof move.input);
    pxf_resample_fold(&stage.primitive.resample, remap);
    stage.size = move.size;
    stage.origin = move.origin + 1;
    stage.folded = true;
    const int32_t added =
        pxf_graph_add_stage(graph, &move) < 0 ? -1 : pxf_graph_add_stage(graph, &stage);
    if (added >= 0)
        move_code(graph, first, end, graph->stages[added].output);
    for (int32_t c = 0; added >= 0 && c < pxf_picture_channels(picture); c++)
        picture->channel[c] = moved(graph, picture->channel[c]);
    picture->width = width;
    picture->height = height;
    return true;
}

void pxf_graph_unfold(pxf_graph *graph)
{
    bool has_folds = false;
    for (int32_t i = 0; i < graph->stage_count; i++)
        has_folds |= graph->stages[i].folded;
    pxf_rewrite live;
    if (!has_folds || !pxf_rewrite_begin(&live, graph))
        return;
    for (int32_t i = 0; i < graph->stage_count; i++) {
        pxf_graph_stage *stage = &graph->stages[i];
        if (!stage->folded || !live.used[i - 2])
            continue;
        /* The stage keeps its READs, and later folds of it now move a remap. */
        pxf_graph_stage move = stage[-1];
        memcpy(move.output, stage->output, sizeof move.output);
        move.rank = stage->rank;
        *stage = move;
        live.used[i] = live.used[i - 2];
    }
    pxf_arena_free(&live.arena);
}
