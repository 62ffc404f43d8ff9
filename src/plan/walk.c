/* Walking the point code that makes some values. It never recurses, as code may be very deep. */
#include "plan/nodes.h"

#include <stdlib.h>

void pxf_values_push(pxf_graph *graph, pxf_values *values, pxf_value value)
{
    if (values->count == values->capacity) {
        int32_t capacity = values->capacity ? 2 * values->capacity : 64;
        pxf_value *items = realloc(values->items, (size_t)capacity * sizeof *items);
        if (!items) {
            graph->failed = true;
            return;
        }
        values->items = items;
        values->capacity = capacity;
    }
    values->items[values->count++] = value;
}

static void visit(pxf_graph *graph, pxf_values *found, pxf_value value)
{
    if (graph->nodes[value].visit == graph->visit)
        return;
    graph->nodes[value].visit = graph->visit;
    pxf_values_push(graph, found, value);
}

static int compare_values(const void *a, const void *b)
{
    return *(const pxf_value *)a - *(const pxf_value *)b;
}

void pxf_values_sort(pxf_values *values, int32_t first)
{
    if (values->count > first)
        qsort(values->items + first, (size_t)(values->count - first), sizeof *values->items,
              compare_values);
}

/* Code of coordinates alone is shared between images of all sizes; a stored copy of it is not. */
static pxf_value replaced(const pxf_graph *graph, pxf_value value, pxf_size_ref size)
{
    const pxf_node *node = &graph->nodes[value];
    if (node->replacement && node->level < PXF_DEPENDS_PIXEL) {
        const pxf_graph_stage *load = &graph->stages[graph->nodes[node->replacement].index];
        if (memcmp(&load->size, &size, sizeof size) != 0)
            return value;
    }
    return node->replacement ? node->replacement : value;
}

/* Given a size, it also stops at what has a replacement. */
static pxf_values collect(pxf_graph *graph, const pxf_value *roots, int32_t count,
                          const pxf_size_ref *size)
{
    pxf_values found = {0};
    graph->visit++;
    for (int32_t i = 0; i < count; i++)
        visit(graph, &found, roots[i]);
    for (int32_t i = 0; i < found.count; i++) {
        const pxf_value value = found.items[i];
        const pxf_node *node = &graph->nodes[value];
        if (pxf_node_is_number(node) || (size && replaced(graph, value, *size) != value))
            continue;
        for (int32_t k = 0; k < pxf_op_operands(node->op); k++)
            visit(graph, &found, node->operand[k]);
    }
    if (graph->failed)
        found.count = 0;
    pxf_values_sort(&found, 0);
    for (int32_t i = 0; i < found.count; i++)
        graph->nodes[found.items[i]].scratch = i;
    return found;
}

pxf_values pxf_graph_collect(pxf_graph *graph, const pxf_value *roots, int32_t count)
{
    return collect(graph, roots, count, NULL);
}

void pxf_graph_move_code(pxf_graph *graph, pxf_values code, const pxf_value *reads)
{
    for (int32_t i = 0; i < code.count; i++) {
        pxf_node node = graph->nodes[code.items[i]];
        if (node.op == PXF_OP_READ) {
            code.items[i] = reads[node.channel];
        } else if (node.level == PXF_DEPENDS_PIXEL) {
            for (int32_t k = 0; k < pxf_op_operands(node.op); k++)
                node.operand[k] = code.items[graph->nodes[node.operand[k]].scratch];
            code.items[i] = pxf_graph_remake(graph, code.items[i], node.operand);
        }
    }
}

int32_t pxf_graph_cost(pxf_graph *graph, const pxf_value *roots, int32_t count)
{
    pxf_values code = pxf_graph_collect(graph, roots, count);
    int32_t cost = 0;
    for (int32_t i = 0; i < code.count; i++) {
        const pxf_node *node = &graph->nodes[code.items[i]];
        cost += pxf_node_is_number(node) ? 0 : pxf_op_cost(node->op);
    }
    free(code.items);
    return cost;
}

void pxf_graph_substitute(pxf_graph *graph, pxf_value *values, int32_t count, pxf_size_ref size)
{
    pxf_values code = collect(graph, values, count, &size);
    for (int32_t i = 0; i < code.count; i++) {
        pxf_value old = code.items[i];
        pxf_node node = graph->nodes[old];
        code.items[i] = replaced(graph, old, size);
        if (code.items[i] != old || pxf_node_is_number(&node))
            continue;
        for (int32_t k = 0; k < pxf_op_operands(node.op); k++)
            node.operand[k] = code.items[graph->nodes[node.operand[k]].scratch];
        pxf_value remade = pxf_graph_remake(graph, old, node.operand);
        code.items[i] = replaced(graph, remade, size);
        /* So that the next walk stops here, however long the code before it. */
        if (code.items[i] != remade && node.level == PXF_DEPENDS_PIXEL)
            graph->nodes[old].replacement = code.items[i];
    }
    for (int32_t i = 0; code.count && i < count; i++)
        values[i] = code.items[graph->nodes[values[i]].scratch];
    free(code.items);
}
