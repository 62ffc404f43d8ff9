/* Nodes: sharing, folding and walking. */
#include "plan/nodes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_NODES = 128, MOST_NODES = 1 << 24, IDENTITY_BYTES = offsetof(pxf_node, number) };

static uint64_t hash_of(const pxf_node *node)
{
    uint64_t words[IDENTITY_BYTES / sizeof(uint64_t)];
    memcpy(words, node, sizeof words);
    uint64_t hash = node->op == PXF_OP_CONST ? pxf_bits_of(node->number) : 0;
    for (size_t i = 0; i < PXF_COUNT(words); i++)
        hash = (hash ^ hash >> 32 ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return hash;
}

static int32_t *find(const pxf_graph *graph, const pxf_node *node)
{
    bool constant = node->op == PXF_OP_CONST;
    uint64_t hash = hash_of(node);
    uint32_t mask = 2 * (uint32_t)graph->node_capacity - 1;
    for (uint32_t at = (uint32_t)(hash >> 32);; at++) {
        int32_t *entry = &graph->index[at & mask];
        if (*entry < 0)
            return entry;
        const pxf_node *other = &graph->nodes[*entry];
        if (memcmp(other, node, IDENTITY_BYTES) == 0 &&
            (!constant || pxf_bits_of(other->number) == pxf_bits_of(node->number)))
            return entry;
    }
}

static bool grow(pxf_graph *graph)
{
    int32_t capacity = graph->node_capacity ? 2 * graph->node_capacity : FIRST_NODES;
    int32_t *index = capacity <= MOST_NODES ? malloc(2 * (size_t)capacity * sizeof *index) : NULL;
    pxf_node *nodes = index ? realloc(graph->nodes, (size_t)capacity * sizeof *nodes) : NULL;
    if (!nodes) {
        free(index);
        graph->failed = true;
        return false;
    }
    free(graph->index);
    memset(index, 0xff, 2 * (size_t)capacity * sizeof *index);
    graph->nodes = nodes;
    graph->index = index;
    graph->node_capacity = capacity;
    for (int32_t i = 0; i < graph->node_count; i++)
        *find(graph, &nodes[i]) = i;
    return true;
}

pxf_value pxf_graph_intern(pxf_graph *graph, pxf_node node)
{
    if (graph->node_count == graph->node_capacity && (graph->failed || !grow(graph)))
        return 0;
    int32_t *entry = find(graph, &node);
    if (*entry < 0) {
        node.step = graph->step;
        graph->nodes[graph->node_count] = node;
        *entry = graph->node_count++;
    }
    return *entry;
}

void pxf_graph_reset(pxf_graph *graph, const pxf_policy *policy)
{
    pxf_arena_reset(&graph->kept);
    pxf_arena_reset(&graph->work);
    if (graph->index)
        memset(graph->index, 0xff, 2 * (size_t)graph->node_capacity * sizeof *graph->index);
    graph->signature.failed = false;
    pxf_trace_clear(&graph->trace);
    *graph = (pxf_graph){.kept = graph->kept,
                         .work = graph->work,
                         .nodes = graph->nodes,
                         .node_capacity = graph->node_capacity,
                         .index = graph->index,
                         .policy = policy,
                         .signature = graph->signature,
                         .trace = graph->trace};
    pxf_graph_make_step(graph, "", -1, -1);
    pxf_graph_make_const(graph, 0);
}

pxf_graph *pxf_graph_create(const pxf_policy *policy)
{
    pxf_graph *graph = calloc(1, sizeof *graph);
    if (!graph)
        return NULL;
    pxf_graph_reset(graph, policy);
    if (!pxf_graph_failed(graph))
        return graph;
    pxf_graph_destroy(graph);
    return NULL;
}

void pxf_graph_destroy(pxf_graph *graph)
{
    if (!graph)
        return;
    pxf_arena_free(&graph->kept);
    pxf_arena_free(&graph->work);
    free(graph->nodes);
    free(graph->index);
    free(graph->signature.words);
    pxf_trace_free(&graph->trace);
    free(graph);
}

bool pxf_graph_failed(const pxf_graph *graph)
{
    return graph->failed || graph->kept.failed || graph->work.failed;
}

bool pxf_graph_keeps_idle_steps(const pxf_graph *graph)
{
    return graph->policy->compiles;
}

bool pxf_graph_is_compiled(const pxf_graph *graph)
{
    return graph->policy->compiles;
}

bool pxf_graph_weighs_alpha(const pxf_graph *graph)
{
    return graph->policy->weighs_alpha;
}

pxf_size_ref pxf_graph_add_size(pxf_graph *graph, int32_t width, int32_t height)
{
    const int32_t at = graph->length_count;
    int32_t *lengths = pxf_arena_grow(&graph->work, graph->lengths, at / 2, 2 * sizeof *lengths);
    if (!lengths)
        return (pxf_size_ref){{0, 0}};
    graph->lengths = lengths;
    graph->length_count += 2;
    lengths[at] = width;
    lengths[at + 1] = height;
    return (pxf_size_ref){{at, at + 1}};
}

pxf_arena *pxf_graph_arena(pxf_graph *graph)
{
    return &graph->kept;
}

void pxf_graph_make_step(pxf_graph *graph, const char *name, int32_t index, int32_t statement)
{
    pxf_graph_step *steps =
        pxf_arena_grow(&graph->work, graph->steps, graph->step_count, sizeof *steps);
    if (!steps)
        return;
    graph->steps = steps;
    graph->step = graph->step_count++;
    steps[graph->step] = (pxf_graph_step){.name = name, .index = index, .statement = statement};
}

pxf_value pxf_graph_make_const(pxf_graph *graph, double number)
{
    return pxf_graph_intern(graph, (pxf_node){.op = PXF_OP_CONST, .number = number + 0.0});
}

pxf_value pxf_graph_make_uniform(pxf_graph *graph, double number)
{
    return pxf_graph_intern(graph, (pxf_node){.op = PXF_OP_UNIFORM,
                                              .index = graph->uniform_count++,
                                              .number = number,
                                              .level = PXF_DEPENDS_LIVE});
}

static bool is_constant(const pxf_graph *graph, pxf_value value, double number)
{
    return graph->nodes[value].op == PXF_OP_CONST && graph->nodes[value].number == number;
}

/* An equal and cheaper value, or -1. */
static pxf_value simplify(pxf_graph *graph, pxf_op op, pxf_value a, pxf_value b, pxf_value c)
{
    switch (op) {
    case PXF_OP_ADD:
        return a == 0 ? b : b == 0 ? a : -1;
    case PXF_OP_SUB:
        return b == 0 ? a : -1;
    case PXF_OP_MUL:
        if (a == 0 || b == 0)
            return 0;
        return is_constant(graph, a, 1) ? b : is_constant(graph, b, 1) ? a : -1;
    case PXF_OP_DIV:
    case PXF_OP_POW:
        return is_constant(graph, b, 1) ? a : -1;
    case PXF_OP_MAD:
        if (a == 0 || b == 0 || c == 0 || is_constant(graph, a, 1) || is_constant(graph, b, 1) ||
            (pxf_node_is_number(&graph->nodes[a]) && pxf_node_is_number(&graph->nodes[b])))
            return pxf_graph_make_op2(graph, PXF_OP_ADD,
                                      pxf_graph_make_op2(graph, PXF_OP_MUL, a, b), c);
        return -1;
    case PXF_OP_MIN:
    case PXF_OP_MAX:
        return a == b ? a : -1;
    case PXF_OP_SELECT:
        if (graph->nodes[a].op == PXF_OP_CONST)
            return a == 0 ? c : b;
        return b == c ? b : -1;
    default:
        return -1;
    }
}

double pxf_graph_fold(const pxf_graph *graph, const pxf_node *node)
{
    const pxf_node *nodes = graph->nodes;
    const double a = nodes[node->operand[0]].number;
    if (node->op == PXF_OP_FETCH)
        return pxf_table_fetch(&graph->tables[node->index].table, a);
    return pxf_op_evaluate(node->op, a, nodes[node->operand[1]].number,
                           nodes[node->operand[2]].number);
}

pxf_value pxf_graph_make_op3(pxf_graph *graph, pxf_op op, pxf_value a, pxf_value b, pxf_value c)
{
    const pxf_node *nodes = graph->nodes;
    pxf_node node = {.op = op, .operand = {a, b, c}};
    node.level = PXF_MAX(nodes[a].level, PXF_MAX(nodes[b].level, nodes[c].level));
    if (pxf_node_is_number(&node))
        node.number = pxf_graph_fold(graph, &node);
    if (node.level == PXF_DEPENDS_CONSTANT)
        return pxf_graph_make_const(graph, node.number);
    pxf_value simpler = simplify(graph, op, a, b, c);
    return simpler >= 0 ? simpler : pxf_graph_intern(graph, node);
}

pxf_value pxf_graph_make_op2(pxf_graph *graph, pxf_op op, pxf_value a, pxf_value b)
{
    return pxf_graph_make_op3(graph, op, a, b, 0);
}

pxf_value pxf_graph_make_op0(pxf_graph *graph, pxf_op op)
{
    return pxf_graph_intern(graph, (pxf_node){.op = op, .level = PXF_DEPENDS_POSITION});
}

int32_t pxf_graph_make_table(pxf_graph *graph, const float *entries, int32_t count,
                             uint64_t version)
{
    pxf_known_table *tables =
        pxf_arena_grow(&graph->work, graph->tables, graph->table_count, sizeof *tables);
    if (!tables)
        return -1;
    graph->tables = tables;
    tables[graph->table_count] =
        (pxf_known_table){.table = {entries, count, -1, version}, .live = true};
    return graph->table_count++;
}

pxf_value pxf_graph_make_fetch(pxf_graph *graph, int32_t table, pxf_value index)
{
    if (pxf_graph_failed(graph))
        return 0;
    const pxf_table *entries = &graph->tables[table].table;
    pxf_node node = {.op = PXF_OP_FETCH, .operand = {index}, .index = table};
    node.level = PXF_MAX(graph->nodes[index].level,
                         entries->entries ? PXF_DEPENDS_LIVE : PXF_DEPENDS_POSITION);
    if (entries->entries && pxf_node_is_number(&node))
        node.number = pxf_graph_fold(graph, &node);
    return pxf_graph_intern(graph, node);
}

double pxf_table_fetch(const pxf_table *table, double index)
{
    return table->entries[(int32_t)fmin(fmax(index, 0), table->count - 1)];
}

pxf_value pxf_graph_remake(pxf_graph *graph, pxf_value model, const pxf_value operand[3])
{
    pxf_node node = graph->nodes[model];
    if (memcmp(node.operand, operand, sizeof node.operand) == 0)
        return model;
    graph->step = node.step;
    if (node.op == PXF_OP_FETCH)
        return pxf_graph_make_fetch(graph, node.index, operand[0]);
    if (node.op == PXF_OP_TABLE)
        return pxf_graph_intern(graph, (pxf_node){.op = node.op,
                                                  .operand = {operand[0]},
                                                  .index = node.index,
                                                  .level = node.level});
    return pxf_graph_make_op3(graph, node.op, operand[0], operand[1], operand[2]);
}
