/* Computes a function of one 8-bit channel for every code, in double precision. A new live value
 * has this done again, so it goes an operation at a time over many codes. */
#include "plan/nodes.h"

#include <math.h>
#include <stdlib.h>

/* Each step holds its values for so many codes at once. Longer functions take fewer. */
enum { SHORT_FUNCTION = 64, FEW_CODES = 8 };

typedef struct pxf_table_step {
    pxf_value node;
    int32_t operand[3]; /* earlier steps */
} pxf_table_step;

static int32_t codes_at_once(const pxf_known_table *table)
{
    return table->step_count <= SHORT_FUNCTION ? PXF_CODE_COUNT : FEW_CODES;
}

/* A composite code has a factor of at most 13. A prime is listed as 1 times itself. */
#define LEAST_FACTOR(n)                                                                            \
    ((n) < 4         ? 1                                                                           \
     : (n) % 2 == 0  ? 2                                                                           \
     : (n) % 3 == 0  ? 3                                                                           \
     : (n) < 25      ? 1                                                                           \
     : (n) % 5 == 0  ? 5                                                                           \
     : (n) % 7 == 0  ? 7                                                                           \
     : (n) % 11 == 0 ? 11                                                                          \
     : (n) % 13 == 0 ? 13                                                                          \
                     : 1)
#define FACTORS_1(n)                                                                               \
    {                                                                                              \
        LEAST_FACTOR(n), (n) / LEAST_FACTOR(n)                                                     \
    }
#define FACTORS_4(n) FACTORS_1(n), FACTORS_1((n) + 1), FACTORS_1((n) + 2), FACTORS_1((n) + 3)
#define FACTORS_16(n) FACTORS_4(n), FACTORS_4((n) + 4), FACTORS_4((n) + 8), FACTORS_4((n) + 12)
#define FACTORS_64(n)                                                                              \
    FACTORS_16(n), FACTORS_16((n) + 16), FACTORS_16((n) + 32), FACTORS_16((n) + 48)

/* A power of a product is the product of the powers, so only the 54 primes need pow(). */
static void raise_codes(double *powers, double exponent)
{
    static const uint8_t factors[PXF_CODE_COUNT][2] = {FACTORS_64(0), FACTORS_64(64),
                                                       FACTORS_64(128), FACTORS_64(192)};
    for (int32_t code = 0; code < PXF_CODE_COUNT; code++) {
        const uint8_t *pair = factors[code];
        powers[code] = pair[0] == 1 ? pow(code, exponent) : powers[pair[0]] * powers[pair[1]];
    }
    const double white = powers[PXF_CODE_COUNT - 1];
    for (int32_t code = 0; code < PXF_CODE_COUNT; code++)
        powers[code] /= white;
}

static bool is_power_of_codes(const pxf_graph *graph, const pxf_node *node)
{
    /* 255 to a higher power than this comes near the end of a double's range. */
    enum { MOST_EXPONENT = 100 };
    const pxf_node *exponent = &graph->nodes[node->operand[1]];
    return node->op == PXF_OP_POW && graph->nodes[node->operand[0]].op == PXF_OP_READ &&
           pxf_node_is_number(exponent) && fabs(exponent->number) <= MOST_EXPONENT;
}

#define FOR_EACH_CODE(value)                                                                       \
    for (int32_t block = 0; block < count; block += FEW_CODES)                                     \
        for (int32_t i = block; i < block + FEW_CODES; i++)                                        \
    out[i] = (value)

/* The cheap operations have loops of their own, which the compiler turns into vectors. */
static void operate(pxf_op op, double *restrict out, const double *a, const double *b,
                    const double *c, int32_t count)
{
    switch (op) {
    case PXF_OP_ADD:
        FOR_EACH_CODE(a[i] + b[i]);
        break;
    case PXF_OP_SUB:
        FOR_EACH_CODE(a[i] - b[i]);
        break;
    case PXF_OP_MUL:
        FOR_EACH_CODE(a[i] * b[i]);
        break;
    case PXF_OP_MAD:
        FOR_EACH_CODE(a[i] * b[i] + c[i]);
        break;
    case PXF_OP_MIN:
        FOR_EACH_CODE(a[i] < b[i] ? a[i] : b[i]);
        break;
    case PXF_OP_MAX:
        FOR_EACH_CODE(a[i] > b[i] ? a[i] : b[i]);
        break;
    case PXF_OP_LESS:
        FOR_EACH_CODE(a[i] < b[i] ? 1.0 : 0.0);
        break;
    default:
        FOR_EACH_CODE(pxf_op_evaluate(op, a[i], b[i], c[i]));
    }
}

static void run_step(const pxf_graph *graph, const pxf_known_table *table, int32_t index,
                     int32_t first_code)
{
    const pxf_table_step *step = &table->steps[index];
    const pxf_node *node = &graph->nodes[step->node];
    const int32_t count = codes_at_once(table);
    double *out = table->values + (size_t)index * count;
    const double *in[3];
    for (int32_t k = 0; k < 3; k++)
        in[k] = table->values + (size_t)step->operand[k] * count;
    if (pxf_node_is_number(node)) {
        const double number = node->number;
        FOR_EACH_CODE(number);
    } else if (node->op == PXF_OP_READ) {
        FOR_EACH_CODE((first_code + i) / 255.0);
    } else if (node->op == PXF_OP_FETCH) {
        FOR_EACH_CODE(pxf_table_fetch(&graph->tables[node->index].table, in[0][i]));
    } else if (count == PXF_CODE_COUNT && is_power_of_codes(graph, node)) {
        raise_codes(out, in[1][0]);
    } else {
        operate(node->op, out, in[0], in[1], in[2], count);
    }
}

/* Marks the nodes whose values the latest binding has changed; the result is the last of them. */
static bool mark_changes(pxf_graph *graph, const pxf_known_table *table)
{
    bool changed = false;
    for (int32_t s = 0; s < table->step_count; s++) {
        pxf_node *node = &graph->nodes[table->steps[s].node];
        if (!pxf_node_is_number(node)) {
            node->changed = node->op == PXF_OP_FETCH && graph->tables[node->index].changed;
            for (int32_t k = 0; k < pxf_op_operands(node->op); k++)
                node->changed |= graph->nodes[node->operand[k]].changed;
        }
        changed = node->changed;
    }
    return changed;
}

static void fill_entries(const pxf_graph *graph, pxf_known_table *table, bool only_changed)
{
    const int32_t count = codes_at_once(table);
    const double *results = table->values + (size_t)(table->step_count - 1) * count;
    for (int32_t first = 0; first < PXF_CODE_COUNT; first += count) {
        for (int32_t s = 0; s < table->step_count; s++)
            if (!only_changed || graph->nodes[table->steps[s].node].changed)
                run_step(graph, table, s, first);
        float *out = (float *)table->table.entries + first;
        FOR_EACH_CODE((float)results[i]);
    }
    table->table.version++;
    table->proved = false;
}

void pxf_graph_compute_table(pxf_graph *graph, int32_t index, pxf_value function)
{
    pxf_known_table *table = &graph->tables[index];
    pxf_values code = pxf_graph_collect(graph, &function, 1);
    pxf_table_step *steps = pxf_arena_alloc(&graph->work, code.count, sizeof *steps);
    table->steps = steps;
    table->step_count = code.count;
    table->values =
        pxf_arena_alloc(&graph->work, code.count, codes_at_once(table) * sizeof(double));
    for (int32_t s = 0; steps && s < code.count; s++) {
        const pxf_node *node = &graph->nodes[code.items[s]];
        steps[s].node = code.items[s];
        for (int32_t k = 0; !pxf_node_is_number(node) && k < pxf_op_operands(node->op); k++)
            steps[s].operand[k] = graph->nodes[node->operand[k]].scratch;
    }
    free(code.items);
    if (!pxf_graph_failed(graph))
        fill_entries(graph, table, false);
}

void pxf_graph_refresh_table(pxf_graph *graph, int32_t index)
{
    pxf_known_table *table = &graph->tables[index];
    /* A short function still has every value of its other steps. */
    if (mark_changes(graph, table))
        fill_entries(graph, table, codes_at_once(table) == PXF_CODE_COUNT);
}
