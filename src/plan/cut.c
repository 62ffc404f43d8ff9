/* Cuts a pass short where the policy refuses it, by storing values that later code then loads. */
#include "plan/cut.h"

#include <stdlib.h>
#include <string.h>

/* The stages that some point code reads, in order. */
typedef struct reads {
    pxf_values values; /* the READs of stages that are not loads */
    int32_t stages, latest, length;
} reads;

static reads find_reads(pxf_graph *graph, int32_t index)
{
    const pxf_graph_stage *stage = &graph->stages[index];
    pxf_values code = pxf_graph_collect(graph, stage->input, stage->channels);
    reads found = {.latest = -1, .length = code.count};
    for (int32_t i = 0, previous = -1; i < code.count; i++) {
        const pxf_node *node = &graph->nodes[code.items[i]];
        if (node->op != PXF_OP_READ)
            continue;
        found.stages += node->index != previous;
        previous = node->index;
        if (graph->stages[node->index].primitive.kind == PXF_STAGE_LOAD)
            continue;
        if (found.latest != node->index)
            found.values.count = 0;
        found.latest = node->index;
        pxf_values_push(graph, &found.values, code.items[i]);
    }
    free(code.items);
    return found;
}

static bool is_recoloured(const pxf_graph *graph, pxf_value value)
{
    const pxf_node *node = &graph->nodes[value];
    return node->op == PXF_OP_READ &&
           pxf_primitive_traits(&graph->stages[node->index].primitive).recolours;
}

/* The smallest format that loses nothing, in the input's channel order so that passes stay flat. */
static pxf_image format_for(pxf_graph *graph, const pxf_value *values, int32_t count)
{
    pxf_graph_prove(graph);
    pxf_image shape = {.width = 1, .height = 1, .type = PXF_U8};
    for (int32_t i = 0; i < count; i++) {
        graph->nodes[values[i]].stored = true;
        int32_t grid = graph->nodes[values[i]].facts.grid;
        pxf_type type = grid == 255 ? PXF_U8 : grid ? PXF_U16 : PXF_F32;
        shape.type = PXF_MAX(shape.type, type);
    }
    pxf_layout input = graph->slots[0].shape.layout;
    shape.layout = pxf_layout_for(count > 2 ? 3 : 1, count % 2 == 0,
                                  input == PXF_BGR || input == PXF_BGRA ? input : PXF_RGB);
    /* Colours are changed in planes, and mostly read so. */
    return pxf_shape_arranged(&shape, count == 3 && is_recoloured(graph, values[0]));
}

static int32_t store_values(pxf_graph *graph, const pxf_value *values, int32_t count,
                            pxf_size_ref size)
{
    pxf_image shape = format_for(graph, values, count);
    return pxf_graph_add_store(graph, values, pxf_graph_add_slot(graph, &shape, size, -1));
}

void pxf_cut_values(pxf_graph *graph, pxf_value *values, int32_t count, pxf_size_ref size,
                    const char *reason)
{
    int32_t store = store_values(graph, values, count, size);
    int32_t load = store < 0 ? -1 : pxf_graph_add_load(graph, graph->stages[store].slot);
    if (load < 0)
        return;
    pxf_graph_prove(graph);
    graph->stages[store].reason = reason;
    graph->slot_states[graph->stages[store].slot].spilled = true;
    pxf_cut_sink(graph, store);
    for (int32_t c = 0; c < count; c++) {
        pxf_node *node = &graph->nodes[values[c]];
        values[c] = graph->stages[load].output[c];
        bool loaded =
            node->op == PXF_OP_READ && graph->stages[node->index].primitive.kind == PXF_STAGE_LOAD;
        if (!loaded && !pxf_node_is_number(node) &&
            (node->op == PXF_OP_READ || pxf_op_operands(node->op)))
            node->replacement = values[c];
    }
}

/* The slot whose packed pixels are just these values, or -1. */
static int32_t find_packed_slot(const pxf_graph *graph, const pxf_value *values, int32_t count)
{
    const pxf_node *first = &graph->nodes[values[0]];
    const pxf_graph_stage *load = first->op == PXF_OP_READ ? &graph->stages[first->index] : NULL;
    if (!load || load->primitive.kind != PXF_STAGE_LOAD || load->channels != count ||
        memcmp(load->output, values, (size_t)count * sizeof *values) != 0)
        return -1;
    const pxf_image *shape = &graph->slots[load->slot].shape;
    const bool is_plain = !pxf_layout_describe(shape->layout)->yuv && !pxf_image_is_planar(shape) &&
                          pxf_type_describe(shape->type)->basic == shape->type;
    return is_plain ? load->slot : -1;
}

bool pxf_cut_hold(pxf_graph *graph, int32_t index)
{
    pxf_cut_refresh(graph, index);
    const pxf_graph_stage *store = &graph->stages[index];
    const int32_t found = find_packed_slot(graph, store->input, store->channels);
    if (found < 0)
        graph->slots[store->slot].shape.type =
            format_for(graph, store->input, store->channels).type;
    for (pxf_graph_stage *stage = graph->stages;
         found >= 0 && stage < graph->stages + graph->stage_count; stage++)
        if (stage->primitive.kind == PXF_STAGE_GATHER && stage->slot == store->slot)
            stage->slot = found;
    return found < 0;
}

void pxf_cut_refresh(pxf_graph *graph, int32_t index)
{
    pxf_graph_stage *stage = &graph->stages[index];
    pxf_graph_substitute(graph, stage->input, stage->channels, stage->input_size);
}

static const char *ask_policy(pxf_graph *graph, int32_t sink)
{
    pxf_arena arena = {0};
    const pxf_pass *pass = sink < 0 ? NULL : pxf_graph_emit(graph, sink, &arena);
    const char *reason = pass ? graph->policy->refuse(pass) : NULL;
    pxf_arena_free(&arena);
    return reason;
}

/* The policy's word on a pass that would end right after a stage. */
static const char *try_stage(pxf_graph *graph, int32_t index)
{
    pxf_graph_stage stage = graph->stages[index];
    int32_t slots = graph->slot_count, stages = graph->stage_count;
    const char *reason =
        ask_policy(graph, store_values(graph, stage.output, stage.channels, stage.size));
    graph->slot_count = slots;
    graph->stage_count = stages;
    return reason;
}

/* An operation of a program that is to be halved. */
typedef struct operation {
    pxf_value value;
    int32_t distance;         /* the most operations that lie between it and a result */
    int32_t last_use, deaths; /* the place of its last reader; how many are last read here */
} operation;

static bool is_operation(const pxf_node *node)
{
    return !pxf_node_is_number(node) && pxf_op_operands(node->op);
}

static int compare_operations(const void *a, const void *b)
{
    const operation *one = a, *other = b;
    return one->distance != other->distance ? other->distance - one->distance
                                            : one->value - other->value;
}

/* Each as late as it can be, which keeps the channels abreast and few values alive. Returns their
 * count, and sets each node's `scratch` to its place. */
static int32_t schedule(pxf_graph *graph, pxf_values code, operation *list)
{
    int32_t count = 0;
    for (int32_t i = code.count; i-- > 0;) {
        const pxf_node *node = &graph->nodes[list[i].value = code.items[i]];
        for (int32_t k = 0; is_operation(node) && k < pxf_op_operands(node->op); k++) {
            operation *operand = &list[graph->nodes[node->operand[k]].scratch];
            operand->distance = PXF_MAX(operand->distance, list[i].distance + 1);
        }
    }
    for (int32_t i = 0; i < code.count; i++)
        if (is_operation(&graph->nodes[list[i].value]))
            list[count++] = list[i];
    qsort(list, (size_t)count, sizeof *list, compare_operations);
    for (int32_t i = 0; i < count; i++)
        graph->nodes[list[i].value].scratch = i;
    return count;
}

static void note_use(const pxf_graph *graph, operation *list, pxf_value value, int32_t place)
{
    if (is_operation(&graph->nodes[value]))
        list[graph->nodes[value].scratch].last_use = place;
}

/* The last operation before the cut, or -1. */
static int32_t find_cut(operation *list, int32_t count, bool at_any_cost)
{
    for (int32_t i = 0; i < count; i++)
        if (list[i].last_use < count)
            list[list[i].last_use].deaths++;
    int32_t cut = -1, best = INT32_MAX;
    for (int32_t done = 1, alive = 0; 4 * done <= 3 * count; done++) {
        alive += 1 - list[done - 1].deaths;
        /* Between two channels, it would leave part of a stage on either side. */
        const int32_t width = 2 * alive + (list[done - 1].distance == list[done].distance);
        if (4 * done >= count && (alive < done || at_any_cost) && width <= best) {
            best = width;
            cut = done - 1;
        }
    }
    return cut;
}

bool pxf_cut_program(pxf_graph *graph, int32_t index, bool at_any_cost, const char *reason)
{
    const pxf_graph_stage stage = graph->stages[index];
    const pxf_values code = pxf_graph_collect(graph, stage.input, stage.channels);
    operation *list = calloc((size_t)code.count + 1, sizeof *list);
    graph->failed |= !list;
    const int32_t count = list ? schedule(graph, code, list) : 0;
    for (int32_t i = 0; i < count; i++) {
        const pxf_node *node = &graph->nodes[list[i].value];
        for (int32_t k = 0; k < pxf_op_operands(node->op); k++)
            note_use(graph, list, node->operand[k], i);
    }
    for (int32_t c = 0; count && c < stage.channels; c++)
        note_use(graph, list, stage.input[c], count);
    const int32_t cut = find_cut(list, count, at_any_cost);
    pxf_value group[PXF_MAX_CHANNELS];
    for (int32_t i = 0, grouped = 0; list && i <= cut; i++) {
        if (list[i].last_use > cut)
            group[grouped++] = list[i].value;
        if (grouped == PXF_MAX_CHANNELS || (grouped && i == cut)) {
            pxf_cut_values(graph, group, grouped, stage.input_size, reason);
            grouped = 0;
        }
    }
    free(list);
    free(code.items);
    return cut >= 0;
}

void pxf_cut_sink(pxf_graph *graph, int32_t index)
{
    for (bool changed = true; changed && !pxf_graph_failed(graph);) {
        pxf_cut_refresh(graph, index);
        const char *reason = ask_policy(graph, index);
        if (!reason)
            return;
        reads found = find_reads(graph, index);
        bool broad = found.latest < 0 || found.stages > PXF_MAX_CHANNELS;
        changed = broad && pxf_cut_program(graph, index, found.latest < 0, reason);
        const pxf_graph_stage *sink = &graph->stages[index];
        /* A store of one stage's results as they are is as small as a pass gets. */
        bool smallest = found.length == found.values.count && sink->slot != graph->output_slot &&
                        graph->slot_states[sink->slot].load >= 0;
        if (!changed && found.latest >= 0 && !smallest) {
            pxf_cut_values(graph, found.values.items, found.values.count, sink->input_size, reason);
            changed = true;
        }
        free(found.values.items);
    }
}

/* Whether the stage is too much for a pass even when it has one to itself. */
static bool refused_alone(pxf_graph *graph, int32_t index)
{
    pxf_graph_stage stage = graph->stages[index];
    pxf_image format = format_for(graph, stage.input, stage.channels);
    int32_t load =
        pxf_graph_add_load(graph, pxf_graph_add_slot(graph, &format, stage.input_size, -1));
    if (load < 0)
        return false;
    memcpy(graph->stages[index].input, graph->stages[load].output, sizeof stage.input);
    bool refused = try_stage(graph, index) != NULL;
    memcpy(graph->stages[index].input, stage.input, sizeof stage.input);
    return refused;
}

/* A GPU's sum down the columns reads each sample several times, so is best given the bytes. */
static bool starts_with_columns(const pxf_graph *graph, const pxf_graph_stage *stage)
{
    bool bytes = graph->policy->compiles && stage->primitive.kind == PXF_STAGE_SEPARABLE &&
                 stage->primitive.separable.combine == PXF_COMBINE_WEIGHTS;
    for (int32_t c = 0; c < stage->channels; c++) {
        const pxf_node *node = &graph->nodes[stage->input[c]];
        bytes &= node->op == PXF_OP_READ && node->facts.grid == 255 &&
                 graph->stages[node->index].primitive.kind == PXF_STAGE_LOAD;
    }
    return bytes;
}

/* Returns a new stage for the axis that leaves the fewer pixels; the old one keeps the other. */
static int32_t split_axes(pxf_graph *graph, int32_t index)
{
    pxf_graph_stage first = graph->stages[index], second = first;
    const int32_t axis =
        starts_with_columns(graph, &first) ? 1 : pxf_primitive_traits(&first.primitive).first_axis;
    const pxf_primitive_ops *ops = pxf_primitive_ops_of(&first.primitive);
    ops->drop_axis(&first.primitive, !axis);
    ops->drop_axis(&second.primitive, axis);
    first.size.length[!axis] = first.input_size.length[!axis];
    second.input_size = first.size;
    int32_t added = pxf_graph_add_stage(graph, &first);
    if (added < 0)
        return -1;
    graph->stages[added].rank = second.rank - 1;
    memcpy(second.input, graph->stages[added].output, sizeof second.input);
    graph->stages[index] = second;
    return added;
}

size_t pxf_cut_bytes(pxf_graph *graph, const pxf_value *values, int32_t count)
{
    pxf_image pixel = format_for(graph, values, count);
    return pxf_image_bytes(&pixel);
}

void pxf_cut_stage(pxf_graph *graph, int32_t index)
{
    pxf_cut_refresh(graph, index);
    const char *reason = try_stage(graph, index);
    if (reason && pxf_primitive_traits(&graph->stages[index].primitive).two_axes &&
        refused_alone(graph, index)) {
        int32_t first = split_axes(graph, index);
        if (first >= 0) {
            pxf_cut_stage(graph, first);
            pxf_cut_stage(graph, index);
        }
        return;
    }
    if (!reason)
        return;
    pxf_graph_stage stage = graph->stages[index];
    reads found = find_reads(graph, index);
    /* The point code in between goes to whichever side leaves less to store. */
    if (found.values.count && found.stages <= PXF_MAX_CHANNELS &&
        pxf_cut_bytes(graph, found.values.items, found.values.count) <
            pxf_cut_bytes(graph, stage.input, stage.channels)) {
        pxf_cut_values(graph, found.values.items, found.values.count, stage.input_size, reason);
        pxf_cut_stage(graph, index);
    } else if (found.latest >= 0 || found.stages != 1 || found.length > stage.channels) {
        pxf_cut_values(graph, stage.input, stage.channels, stage.input_size, reason);
        memcpy(graph->stages[index].input, stage.input, sizeof stage.input);
    }
    free(found.values.items);
}
