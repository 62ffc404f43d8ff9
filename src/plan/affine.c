/* Merges runs of scalings, offsets and matrices into one sum for each value that is needed. */
#include "plan/rewrite.h"

enum { MOST_TERMS = 8 };

typedef struct term {
    pxf_value base, factor;
} term;

/* Factors and the offset are numbers. There is room to add two sums before checking the count. */
typedef struct sum {
    term terms[2 * MOST_TERMS];
    int32_t count;
    pxf_value offset;
} sum;

typedef struct merger {
    pxf_rewrite rewrite;
    bool *needed; /* by something other than an affine node */
    sum **sums;
} merger;

static void add_term(pxf_graph *graph, sum *total, pxf_value base, pxf_value factor)
{
    if (pxf_node_is_number(&graph->nodes[base])) {
        total->offset = pxf_graph_make_op3(graph, PXF_OP_MAD, base, factor, total->offset);
        return;
    }
    int32_t at = 0;
    while (at < total->count && total->terms[at].base != base)
        at++;
    if (at == total->count)
        total->terms[total->count++] = (term){base, 0};
    total->terms[at].factor =
        pxf_graph_make_op2(graph, PXF_OP_ADD, total->terms[at].factor, factor);
}

/* The terms of the latest stage come first, so that they form a node that can be hoisted. */
static int32_t latest_stage(const pxf_graph *graph, const sum *total)
{
    int32_t latest = -1;
    for (int32_t i = 0; i < total->count; i++) {
        const pxf_node *base = &graph->nodes[total->terms[i].base];
        if (base->op == PXF_OP_READ && graph->stages[base->index].primitive.kind != PXF_STAGE_LOAD)
            latest = PXF_MAX(latest, base->index);
    }
    return latest;
}

static pxf_value emit(pxf_graph *graph, const sum *total)
{
    int32_t latest = latest_stage(graph, total);
    pxf_value result = total->offset;
    for (int32_t round = 0; round < 2; round++) {
        for (int32_t i = 0; i < total->count; i++) {
            term next = total->terms[i];
            const pxf_node *base = &graph->nodes[next.base], *factor = &graph->nodes[next.factor];
            if ((base->op == PXF_OP_READ && base->index == latest) != (round == 0))
                continue;
            result = factor->op == PXF_OP_CONST && factor->number == -1
                         ? pxf_graph_make_op2(graph, PXF_OP_SUB, result, next.base)
                         : pxf_graph_make_op3(graph, PXF_OP_MAD, next.base, next.factor, result);
        }
    }
    return result;
}

/* The other operand of a product that has `factor` as one; else -1. */
static pxf_value cofactor(const pxf_graph *graph, pxf_value product, pxf_value factor)
{
    const pxf_node *node = &graph->nodes[product];
    if (node->op != PXF_OP_MUL || (node->operand[0] != factor && node->operand[1] != factor))
        return -1;
    return node->operand[node->operand[0] == factor];
}

/* A sum of colours that are all weighted by alpha is weighted once, and can then be hoisted. */
static pxf_value emit_factored(pxf_graph *graph, const sum *total)
{
    for (int32_t k = 0; k < 2 && total->count > 1; k++) {
        const pxf_value common = graph->nodes[total->terms[0].base].operand[k];
        sum rest = {0};
        for (pxf_value other; rest.count < total->count &&
                              (other = cofactor(graph, total->terms[rest.count].base, common)) >= 0;
             rest.count++)
            rest.terms[rest.count] = (term){other, total->terms[rest.count].factor};
        if (rest.count == total->count)
            return pxf_graph_make_op3(graph, PXF_OP_MAD, emit(graph, &rest), common, total->offset);
    }
    return emit(graph, total);
}

static pxf_value value_of(merger *merge, pxf_value old)
{
    pxf_value *mapped = &merge->rewrite.map[old];
    if (*mapped < 0)
        *mapped = emit_factored(merge->rewrite.graph, merge->sums[old]);
    return *mapped;
}

static void add_operand(merger *merge, sum *total, pxf_value old, pxf_value factor, bool expand)
{
    pxf_graph *graph = merge->rewrite.graph;
    const sum *part = expand && !merge->needed[old] ? merge->sums[old] : NULL;
    if (!part) {
        add_term(graph, total, value_of(merge, old), factor);
        return;
    }
    add_term(graph, total, part->offset, factor);
    for (int32_t i = 0; i < part->count; i++)
        add_term(graph, total, part->terms[i].base,
                 pxf_graph_make_op2(graph, PXF_OP_MUL, part->terms[i].factor, factor));
}

static sum sum_of(merger *merge, pxf_value old, bool expand)
{
    pxf_graph *graph = merge->rewrite.graph;
    pxf_node node = graph->nodes[old];
    pxf_value one = pxf_graph_make_const(graph, 1);
    sum total = {0};
    if (node.op == PXF_OP_ADD || node.op == PXF_OP_SUB) {
        add_operand(merge, &total, node.operand[0], one, expand);
        add_operand(merge, &total, node.operand[1],
                    node.op == PXF_OP_ADD ? one : pxf_graph_make_const(graph, -1), expand);
    } else {
        int32_t factor = pxf_node_is_number(&graph->nodes[node.operand[1]]);
        add_operand(merge, &total, node.operand[2], one, expand);
        add_operand(merge, &total, node.operand[!factor], node.operand[factor], expand);
    }
    return total;
}

static void merge_node(merger *merge, pxf_value old)
{
    pxf_graph *graph = merge->rewrite.graph;
    graph->step = graph->nodes[old].step;
    sum total = sum_of(merge, old, true);
    if (total.count > MOST_TERMS)
        total = sum_of(merge, old, false);
    merge->sums[old] = pxf_arena_copy(&merge->rewrite.arena, &total, 1, sizeof total);
    if (!merge->sums[old] || merge->needed[old])
        merge->rewrite.map[old] = emit_factored(graph, &total);
}

void pxf_graph_merge_affine(pxf_graph *graph)
{
    merger merge;
    pxf_rewrite *rewrite = &merge.rewrite;
    if (!pxf_rewrite_begin(rewrite, graph))
        return;
    merge.needed = rewrite->feeds_stage;
    merge.sums = pxf_rewrite_array(rewrite, rewrite->count, sizeof(sum *));
    for (pxf_value old = 0; old < rewrite->count; old++) {
        const pxf_node *node = &graph->nodes[old];
        if (rewrite->live[old] && !pxf_node_is_affine(graph, old))
            for (int32_t k = 0; k < pxf_op_operands(node->op); k++)
                merge.needed[node->operand[k]] = true;
    }
    for (pxf_value old = 0; merge.sums && old < rewrite->count; old++) {
        if (rewrite->live[old] && pxf_node_is_affine(graph, old))
            merge_node(&merge, old);
        else if (rewrite->live[old])
            pxf_rewrite_copy(rewrite, old);
    }
    graph->failed |= rewrite->arena.failed;
    pxf_rewrite_end(rewrite);
}
