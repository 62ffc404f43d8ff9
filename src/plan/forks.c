/* Going back from the result, each value gets the one reader that it is made for, and a value with
 * two becomes a fork, which is then the reader of all before it. Going forward again, forks that
 * are cheap to make from the last one are dropped. */
#include "plan/forks.h"

#include <stdlib.h>

/* A reader is a stage's index plus 1, a number beyond those, or a fork's index, negated, less 1. */
enum { NO_READER = 0, SEVERAL = INT32_MAX };

/* In additions for each sample. A warp also makes its input for each tap. */
enum { ROW_COST = 4, MOVE_COST = 8, WARP_COST = 16, WARP_TAPS = 4, ENDLESS = 1 << 20 };

typedef struct fork_search {
    pxf_rewrite *live;
    pxf_fork_scope scope;
    pxf_forks found;
    int32_t *source;       /* by node: like `latest`, but of the stages whose pixels it reads */
    int32_t *reader;       /* by node */
    int32_t *first_reader; /* by node: a stage */
    int32_t *place, *cost; /* by stage: in the order, and of making its results again */
    pxf_values pending;
} fork_search;

static void find_latest(fork_search *s)
{
    const pxf_graph *graph = s->live->graph;
    int32_t *latest = s->found.latest;
    for (int32_t at = 0; at < s->found.order.count; at++) {
        const int32_t item = s->found.order.items[at];
        if (item < 0) {
            s->place[~item] = at;
            continue;
        }
        const pxf_node *node = &graph->nodes[item];
        const int32_t table = node->op == PXF_OP_FETCH ? graph->tables[node->index].table.slot : -1;
        if (node->op == PXF_OP_READ)
            latest[item] = s->source[item] = s->place[node->index];
        else if (table >= 0)
            latest[item] = s->place[graph->slot_states[table].writer];
        for (int32_t k = 0; k < pxf_op_operands(node->op); k++) {
            latest[item] = PXF_MAX(latest[item], latest[node->operand[k]]);
            s->source[item] = PXF_MAX(s->source[item], s->source[node->operand[k]]);
        }
    }
}

static int32_t either_reader(int32_t a, int32_t b)
{
    return a == NO_READER ? b : b == NO_READER || a == b ? a : SEVERAL;
}

static void add_reader(fork_search *s, pxf_value value, int32_t reader, int32_t stage)
{
    if (s->reader[value] == NO_READER || s->place[stage] < s->place[s->first_reader[value]])
        s->first_reader[value] = stage;
    s->reader[value] = either_reader(s->reader[value], reader);
}

/* Whom a stage makes a channel's input for. What comes before a summary has rules of its own. */
static int32_t reader_through(const fork_search *s, int32_t index, int32_t channel)
{
    const pxf_graph *graph = s->live->graph;
    const pxf_graph_stage *stage = &graph->stages[index];
    if (pxf_stage_ends_pass(stage->primitive.kind)) {
        const bool counts = s->scope == PXF_FORKS_OF_PROGRAMS
                                ? stage->slot == graph->output_slot
                                : stage->primitive.kind != PXF_STAGE_REDUCE;
        return counts ? index + 1 : NO_READER;
    }
    const pxf_traits traits = pxf_primitive_traits(&stage->primitive);
    /* Generated windows over the same input share a tile of it. */
    if (s->scope == PXF_FORKS_OF_PLACES && graph->policy->compiles)
        return traits.window ? s->live->stage_count + 1 + stage->input[0] : index + 1;
    if (s->scope == PXF_FORKS_OF_PROGRAMS ||
        (s->scope == PXF_FORKS_OF_PLACES && pxf_graph_stage_moves(stage)))
        return index + 1;
    int32_t reader = NO_READER;
    for (int32_t c = 0; c < stage->channels; c++)
        if (c == channel || traits.couples)
            reader = either_reader(reader, s->reader[stage->output[c]]);
    return reader;
}

/* Values that wait for the same stage do not wait for each other's readers. */
static bool may_join(const fork_search *s, const pxf_fork *fork, pxf_value value)
{
    const pxf_node *nodes = s->live->graph->nodes;
    const pxf_value other = fork->values[0];
    return fork->count < PXF_MAX_CHANNELS && s->found.latest[value] == s->found.latest[other] &&
           s->source[value] == s->source[other] &&
           (nodes[value].op == PXF_OP_READ || nodes[value].step == nodes[other].step);
}

/* Forks are found from the last to the first, and so are the values of each. */
static void add_to_fork(fork_search *s, int32_t at)
{
    pxf_forks *found = &s->found;
    const pxf_value value = found->order.items[at];
    if (!found->count || !may_join(s, &found->forks[found->count - 1], value)) {
        pxf_fork *forks =
            pxf_arena_grow(&s->live->arena, found->forks, found->count, sizeof *forks);
        s->live->graph->failed |= !forks;
        if (!forks)
            return;
        const int32_t source = ~found->order.items[s->source[value]];
        found->forks = forks;
        forks[found->count++] = (pxf_fork){.last = at, .size = s->live->graph->stages[source].size};
    }
    pxf_fork *fork = &found->forks[found->count - 1];
    memmove(fork->values + 1, fork->values, (size_t)fork->count++ * sizeof value);
    fork->values[0] = value;
    fork->first = at;
    fork->reader = s->first_reader[value];
    s->reader[value] = -found->count;
}

/* A stage that couples its channels makes them all for each reader of any. */
static void join_readers(fork_search *s, int32_t index)
{
    const pxf_graph_stage *stage = &s->live->graph->stages[index];
    int32_t all = NO_READER;
    if (s->scope == PXF_FORKS_OF_PROGRAMS || !pxf_primitive_traits(&stage->primitive).couples)
        return;
    for (int32_t c = 0; c < stage->channels; c++)
        all = either_reader(all, s->reader[stage->output[c]]);
    for (int32_t c = 0; all == SEVERAL && c < stage->channels; c++)
        if (s->reader[stage->output[c]] > NO_READER)
            s->reader[stage->output[c]] = SEVERAL;
}

static void find_readers(fork_search *s)
{
    const pxf_graph *graph = s->live->graph;
    for (int32_t at = s->found.order.count; at-- > 0;) {
        const int32_t item = s->found.order.items[at];
        if (item < 0) {
            for (int32_t c = 0; c < graph->stages[~item].channels; c++)
                if (pxf_rewrite_takes(s->live, ~item, c))
                    add_reader(s, graph->stages[~item].input[c], reader_through(s, ~item, c),
                               ~item);
            continue;
        }
        const pxf_node *node = &graph->nodes[item];
        if (node->op == PXF_OP_READ)
            join_readers(s, node->index);
        /* A stage's results are in rows already, and are kept again only to keep pixels whole. */
        const bool is_in_rows = s->scope == PXF_FORKS_OF_PROGRAMS && node->op == PXF_OP_READ &&
                                !s->live->feeds_stage[item];
        if (s->reader[item] == SEVERAL && node->level == PXF_DEPENDS_PIXEL && !is_in_rows)
            add_to_fork(s, at);
        for (int32_t k = 0; k < pxf_op_operands(node->op); k++)
            add_reader(s, node->operand[k], s->reader[item], s->first_reader[item]);
    }
}

static void reach(fork_search *s, pxf_value value)
{
    pxf_graph *graph = s->live->graph;
    pxf_node *node = &graph->nodes[value];
    if (node->visit == graph->visit || pxf_node_is_number(node) || s->found.is_kept[value])
        return;
    node->visit = graph->visit;
    pxf_values_push(graph, &s->pending, value);
}

/* Of making values from what is kept. It stops counting at `enough`, so takes a bounded time. */
static int32_t cost_of(fork_search *s, const pxf_value *values, int32_t count, int32_t enough)
{
    pxf_graph *graph = s->live->graph;
    int32_t cost = 0;
    graph->visit++;
    s->pending.count = 0;
    for (int32_t c = 0; c < count; c++)
        reach(s, values[c]);
    for (int32_t i = 0; i < s->pending.count && cost < enough; i++) {
        const pxf_node *node = &graph->nodes[s->pending.items[i]];
        cost += node->op == PXF_OP_READ ? s->cost[node->index] : pxf_op_cost(node->op);
        for (int32_t k = 0; k < pxf_op_operands(node->op); k++)
            reach(s, node->operand[k]);
    }
    return cost;
}

/* For each channel. A ladder of moves doubles it at each rung, and so is soon stored. */
static int32_t stage_cost(fork_search *s, int32_t index)
{
    const pxf_graph *graph = s->live->graph;
    const pxf_graph_stage *stage = &graph->stages[index];
    const pxf_stage_kind kind = stage->primitive.kind;
    const bool in_kernel = s->scope == PXF_FORKS_OF_PLACES && graph->policy->compiles;
    if (s->scope == PXF_FORKS_OF_PROGRAMS || kind == PXF_STAGE_LOAD || pxf_stage_ends_pass(kind))
        return 0;
    if (kind != PXF_STAGE_REMAP && !(kind == PXF_STAGE_WARP && in_kernel))
        return in_kernel ? 0 : ENDLESS;
    pxf_value inputs[PXF_MAX_CHANNELS];
    int32_t count = 0;
    for (int32_t c = 0; c < stage->channels; c++)
        if (pxf_rewrite_takes(s->live, index, c))
            inputs[count++] = stage->input[c];
    const int32_t enough = PXF_MAX_CHANNELS * count * graph->policy->store_cost;
    const int32_t input = cost_of(s, inputs, count, enough) / PXF_MAX(count, 1);
    return PXF_MIN(kind == PXF_STAGE_WARP ? WARP_TAPS * input + WARP_COST
                                          : input + MOVE_COST * pxf_graph_stage_moves(stage),
                   ENDLESS);
}

static bool pays(fork_search *s, const pxf_fork *fork)
{
    int32_t enough = fork->count * s->live->graph->policy->store_cost;
    if (s->scope == PXF_FORKS_OF_PROGRAMS) {
        /* The input of a stage is written to rows in any case. */
        enough = fork->count * ROW_COST;
        for (int32_t c = 0; c < fork->count; c++)
            enough = s->live->feeds_stage[fork->values[c]] ? 1 : enough;
    }
    enough = PXF_MAX(enough, 1);
    return cost_of(s, fork->values, fork->count, enough) >= enough;
}

/* Among computed colours, a value that is only read is alpha, and belongs last. */
static void put_reads_last(const pxf_graph *graph, pxf_fork *fork)
{
    const pxf_fork given = *fork;
    int32_t reads = 0;
    while (reads < given.count && graph->nodes[given.values[reads]].op == PXF_OP_READ)
        reads++;
    for (int32_t c = 0; c < given.count; c++)
        fork->values[c] = given.values[(c + reads) % given.count];
}

static void keep_costly(fork_search *s)
{
    pxf_forks *found = &s->found;
    const pxf_fork *all = found->forks;
    int32_t left = found->count;
    found->count = 0;
    found->forks = left ? pxf_rewrite_array(s->live, left, sizeof *all) : NULL;
    for (int32_t at = 0; found->forks && left && at < found->order.count; at++) {
        if (found->order.items[at] < 0)
            s->cost[~found->order.items[at]] = stage_cost(s, ~found->order.items[at]);
        if (all[left - 1].first != at || !pays(s, &all[--left]))
            continue;
        pxf_fork *fork = &found->forks[found->count++];
        *fork = all[left];
        put_reads_last(s->live->graph, fork);
        for (int32_t c = 0; c < fork->count; c++)
            found->is_kept[fork->values[c]] = true;
    }
}

pxf_forks pxf_graph_find_forks(pxf_rewrite *live, pxf_fork_scope scope)
{
    fork_search s = {.live = live, .scope = scope};
    s.found.is_kept = pxf_rewrite_array(live, live->count, sizeof(bool));
    s.found.latest = pxf_rewrite_array(live, live->count, sizeof(int32_t));
    s.source = pxf_rewrite_array(live, live->count, sizeof(int32_t));
    s.reader = pxf_rewrite_array(live, live->count, sizeof(int32_t));
    s.first_reader = pxf_rewrite_array(live, live->count, sizeof(int32_t));
    s.place = pxf_rewrite_array(live, live->stage_count, sizeof(int32_t));
    s.cost = pxf_rewrite_array(live, live->stage_count, sizeof(int32_t));
    if (live->graph->failed)
        return s.found;
    s.found.order = pxf_graph_order(live);
    find_latest(&s);
    find_readers(&s);
    keep_costly(&s);
    free(s.pending.items);
    if (live->graph->failed)
        s.found.order.count = s.found.count = 0;
    return s.found;
}
