/* Turns costly functions of one 8-bit channel into tables, computed in double precision. A function
 * of one comparison needs no table, but a choice between two numbers. */
#include "plan/rewrite.h"

#include <stdlib.h>

enum { CHOICE_COST = 2, MOST_COST = 1 << 20 };

/* Functions may share their code, and each goes through all of its own. Once that has come to so
 * many nodes more than the graph has, the rest stay code. */
enum { SPARE_WORK = 4096 };

typedef struct function {
    pxf_value channel; /* the one 8-bit READ or comparison that it depends on, or 0 */
    int32_t cost;
    uint64_t signature; /* equal for the same function of another channel */
    bool live, outside, wanted;
    bool only_compares; /* the channel with numbers, and then picks among the outcomes */
    int32_t table;
} function;

static bool is_comparison(const pxf_node *node)
{
    return node->op >= PXF_OP_LESS && node->op <= PXF_OP_EQUAL;
}

static bool only_compares(const pxf_graph *graph, const function *functions, const pxf_node *node)
{
    const pxf_value *in = node->operand;
    if (is_comparison(node))
        return functions[in[0]].cost + functions[in[1]].cost == 0;
    if (node->op == PXF_OP_SELECT)
        return pxf_node_is_number(&graph->nodes[in[0]]) && functions[in[1]].only_compares &&
               functions[in[2]].only_compares;
    return (node->op == PXF_OP_MIN || node->op == PXF_OP_MAX) && functions[in[0]].only_compares &&
           functions[in[1]].only_compares;
}

static function function_of(const pxf_graph *graph, const function *functions, pxf_value value)
{
    const pxf_node *node = &graph->nodes[value];
    if (pxf_node_is_number(node))
        return (function){.signature = pxf_hash(PXF_HASH_SEED, &value, sizeof value),
                          .live = node->level == PXF_DEPENDS_LIVE};
    if (node->op == PXF_OP_READ)
        return (function){.channel = node->facts.grid == 255 ? value : 0};
    if (node->op == PXF_OP_FETCH && !graph->tables[node->index].table.entries)
        return (function){0};
    const int32_t kind[2] = {node->op, node->index};
    function whole = {.cost = pxf_op_cost(node->op),
                      .signature = pxf_hash(PXF_HASH_SEED, kind, sizeof kind),
                      .live = node->op == PXF_OP_FETCH,
                      .only_compares = only_compares(graph, functions, node)};
    for (int32_t k = 0; k < pxf_op_operands(node->op); k++) {
        const function *part = &functions[node->operand[k]];
        if (!pxf_node_is_number(&graph->nodes[node->operand[k]])) {
            if (!part->channel || (whole.channel && whole.channel != part->channel))
                return (function){.channel = is_comparison(node) ? value : 0};
            whole.channel = part->channel;
        }
        whole.cost = PXF_MIN(whole.cost + part->cost, MOST_COST);
        whole.signature = pxf_hash(whole.signature, &part->signature, sizeof part->signature);
        whole.live |= part->live;
    }
    return whole;
}

/* A scaling on the way into a mix of channels stays outside, so that they can share one table. */
static void choose_tables(const pxf_rewrite *rewrite, function *functions)
{
    const pxf_graph *graph = rewrite->graph;
    int32_t least_cost = PXF_MAX(graph->policy->table_cost, 1);
    for (pxf_value value = rewrite->count - 1; value > 0; value--) {
        const pxf_node *node = &graph->nodes[value];
        function *f = &functions[value];
        if (!rewrite->live[value] || pxf_node_is_number(node))
            continue;
        bool used_whole =
            rewrite->feeds_stage[value] || (f->outside && !pxf_node_is_affine(graph, value));
        int32_t cost = f->cost - (is_comparison(&graph->nodes[f->channel]) ? CHOICE_COST : 0);
        /* A processor compares bytes faster than it looks them up. */
        const bool is_plain = !graph->policy->compiles && f->only_compares;
        f->wanted = f->channel && used_whole && cost >= least_cost && !is_plain;
        if (!f->wanted && (!f->channel || f->channel == value || f->outside || used_whole))
            for (int32_t k = 0; k < pxf_op_operands(node->op); k++)
                functions[node->operand[k]].outside = true;
    }
}

static int32_t make_table(pxf_graph *graph, pxf_value value, bool live)
{
    float *entries = pxf_arena_alloc(&graph->kept, PXF_CODE_COUNT, sizeof *entries);
    int32_t table = entries ? pxf_graph_make_table(graph, entries, PXF_CODE_COUNT, 0) : -1;
    if (table >= 0) {
        graph->tables[table].live = live;
        pxf_graph_compute_table(graph, table, value);
    }
    return table;
}

/* Gives -1 if it would take a new table, and there is no `work` left for one. */
static pxf_value look_up(pxf_rewrite *rewrite, function *functions, pxf_values *made, pxf_value old,
                         int32_t *work)
{
    pxf_graph *graph = rewrite->graph;
    function *f = &functions[old];
    int32_t twin = 0;
    while (twin < made->count && functions[made->items[twin]].signature != f->signature)
        twin++;
    if (twin < made->count) {
        f->table = functions[made->items[twin]].table;
    } else if (*work > 0 && (f->table = make_table(graph, old, f->live)) >= 0) {
        *work -= graph->tables[f->table].step_count;
        pxf_values_push(graph, made, old);
    } else {
        return -1;
    }
    graph->step = graph->nodes[old].step;
    return pxf_graph_intern(graph, (pxf_node){.op = PXF_OP_TABLE,
                                              .operand = {rewrite->map[f->channel]},
                                              .index = f->table,
                                              .level = PXF_DEPENDS_PIXEL});
}

/* The number that a function of a comparison gives for one outcome. */
static pxf_value outcome_of(pxf_rewrite *rewrite, const function *functions, pxf_value old,
                            bool holds, int32_t *work)
{
    pxf_graph *graph = rewrite->graph;
    const pxf_value comparison = functions[old].channel;
    pxf_values code = pxf_graph_collect(graph, &old, 1);
    *work -= code.count;
    /* Each value in the list gives way to what it becomes. */
    for (int32_t i = 0; i < code.count; i++) {
        const pxf_value value = code.items[i];
        pxf_node node = graph->nodes[value];
        if (value == comparison) {
            code.items[i] = pxf_graph_make_const(graph, holds);
        } else if (functions[value].channel == comparison) {
            for (int32_t k = 0; k < pxf_op_operands(node.op); k++)
                node.operand[k] = code.items[graph->nodes[node.operand[k]].scratch];
            code.items[i] = pxf_graph_remake(graph, value, node.operand);
        } else {
            code.items[i] = rewrite->map[value];
        }
    }
    const pxf_value number = code.count ? code.items[code.count - 1] : 0;
    free(code.items);
    return number;
}

static pxf_value choose(pxf_rewrite *rewrite, const function *functions, pxf_value old,
                        int32_t *work)
{
    if (*work <= 0)
        return -1;
    const pxf_value yes = outcome_of(rewrite, functions, old, true, work);
    const pxf_value no = outcome_of(rewrite, functions, old, false, work);
    rewrite->graph->step = rewrite->graph->nodes[old].step;
    return pxf_graph_make_op3(rewrite->graph, PXF_OP_SELECT, rewrite->map[functions[old].channel],
                              yes, no);
}

/* A clamp to 0..1 of what is a whole code anyway. */
static bool is_idle_clamp(const pxf_graph *graph, const pxf_node *node)
{
    const pxf_node *limit = &graph->nodes[node->operand[1]];
    return graph->nodes[node->operand[0]].facts.grid && limit->op == PXF_OP_CONST &&
           ((node->op == PXF_OP_MAX && limit->number <= 0) ||
            (node->op == PXF_OP_MIN && limit->number >= 1));
}

static void drop_idle_clamps(pxf_graph *graph)
{
    pxf_rewrite rewrite;
    pxf_graph_prove(graph);
    if (!pxf_rewrite_begin(&rewrite, graph))
        return;
    for (pxf_value old = 0; old < rewrite.count; old++) {
        const pxf_node *node = &graph->nodes[old];
        if (rewrite.live[old] && !pxf_node_is_number(node) && is_idle_clamp(graph, node))
            rewrite.map[old] = rewrite.map[node->operand[0]];
        else if (rewrite.live[old])
            pxf_rewrite_copy(&rewrite, old);
    }
    pxf_rewrite_end(&rewrite);
}

void pxf_graph_tabulate(pxf_graph *graph)
{
    drop_idle_clamps(graph);
    pxf_rewrite rewrite;
    pxf_graph_prove(graph);
    if (!pxf_rewrite_begin(&rewrite, graph))
        return;
    function *functions = pxf_rewrite_array(&rewrite, rewrite.count, sizeof *functions);
    pxf_values made = {0};
    int32_t work = rewrite.count + SPARE_WORK;
    if (functions) {
        for (pxf_value old = 0; old < rewrite.count; old++)
            if (rewrite.live[old])
                functions[old] = function_of(graph, functions, old);
        choose_tables(&rewrite, functions);
    }
    for (pxf_value old = 0; functions && old < rewrite.count && !graph->failed; old++) {
        if (functions[old].wanted && is_comparison(&graph->nodes[functions[old].channel]))
            rewrite.map[old] = choose(&rewrite, functions, old, &work);
        else if (functions[old].wanted)
            rewrite.map[old] = look_up(&rewrite, functions, &made, old, &work);
        if (rewrite.live[old])
            pxf_rewrite_copy(&rewrite, old);
    }
    free(made.items);
    pxf_rewrite_end(&rewrite);
}
