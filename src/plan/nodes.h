/* The inside of a graph. Rewrites add nodes and leave the old ones unused, so a node's operands,
 * and the inputs of the stage that it reads, always come before it. */
#ifndef PXF_PLAN_NODES_H
#define PXF_PLAN_NODES_H

#include "plan/plan.h"
#include "plan/traits.h"

/* What a value depends on; each level includes those below. */
typedef enum pxf_dependence {
    PXF_DEPENDS_CONSTANT,
    PXF_DEPENDS_LIVE,
    PXF_DEPENDS_POSITION, /* coordinates, the clock or a reduction */
    PXF_DEPENDS_PIXEL,
} pxf_dependence;

typedef struct pxf_node {
    /* These identify it. `index` is READ's stage, a table, or UNIFORM's serial number. */
    pxf_op op;
    pxf_value operand[3];
    int32_t index, channel;
    double number; /* its value, up to PXF_DEPENDS_LIVE */

    pxf_dependence level;
    int32_t step;
    pxf_facts facts;       /* once pxf_graph_prove has come by */
    pxf_value replacement; /* what to use in its place, or 0 */
    uint32_t visit;        /* scratch for walks, valid when equal to the graph's */
    int32_t scratch;
} pxf_node;

typedef struct pxf_graph_stage {
    pxf_primitive primitive;
    int32_t step, channels;
    pxf_value input[PXF_MAX_CHANNELS], output[PXF_MAX_CHANNELS];
    int32_t input_width, input_height, width, height;
    int32_t slot;
    const int32_t *foreign_inputs;
    int32_t foreign_input_count;
    int32_t rank; /* a stage reads only loads and stages of lower rank */
    /* For the end of a pass: why, and the steps with code in it when it was last written out. */
    const char *reason;
    const int32_t *steps;
    int32_t step_count;
} pxf_graph_stage;

typedef struct pxf_graph_slot {
    int32_t writer, load; /* stages, or -1 */
    pxf_picture picture;  /* what loading it gave */
} pxf_graph_slot;

typedef struct pxf_known_table {
    pxf_table table;
    bool live, proved;
    pxf_facts facts;
} pxf_known_table;

struct pxf_graph {
    pxf_arena kept, work; /* `kept` passes to the plan */
    pxf_node *nodes;      /* node 0 is the constant 0 */
    int32_t node_count, node_capacity, proved_count;
    int32_t *index; /* open addressing over the nodes, twice their capacity */
    pxf_graph_stage *stages;
    int32_t stage_count;
    pxf_slot *slots;
    pxf_graph_slot *slot_states;
    int32_t slot_count;
    pxf_known_table *tables;
    int32_t table_count;
    const char **step_names;
    int32_t step_count, step;
    int32_t uniform_count, output_slot;
    uint32_t visit;
    bool failed;
    const pxf_policy *policy;
};

/* The same at every pixel and known now. */
static inline bool pxf_node_is_number(const pxf_node *node)
{
    return node->level <= PXF_DEPENDS_LIVE;
}

/* Finds or adds a node, by the members that identify it. */
pxf_value pxf_graph_intern(pxf_graph *graph, pxf_node node);

/* FETCH, from a table that has entries. */
double pxf_table_fetch(const pxf_table *table, double index);

/* The operation of `model` on other operands. */
pxf_value pxf_graph_remake(pxf_graph *graph, pxf_value model, const pxf_value operand[3]);

/* Adds a stage and the nodes that read it; -1 without memory. */
int32_t pxf_graph_add_stage(pxf_graph *graph, pxf_graph_stage stage);

/* Like it, but leaves out channels that are flat or repeated. Sets `output` for all of them. */
void pxf_graph_add_primitive(pxf_graph *graph, const pxf_graph_stage *stage, pxf_value *output);

/* A slot, its STORE, and the LOAD of its channels as they are; -1 without memory. */
int32_t pxf_graph_add_slot(pxf_graph *graph, const pxf_image *shape, int32_t source);
int32_t pxf_graph_add_store(pxf_graph *graph, const pxf_value *values, int32_t slot);
int32_t pxf_graph_add_load(pxf_graph *graph, int32_t slot);

/* pxf_graph_store, but always to a new slot. */
int32_t pxf_graph_store_anew(pxf_graph *graph, const pxf_picture *picture, const pxf_image *shape);

typedef struct pxf_values {
    pxf_value *items;
    int32_t count, capacity;
} pxf_values;

void pxf_values_push(pxf_graph *graph, pxf_values *values, pxf_value value);

/* Lists, in order, the nodes that make `roots`, as far back as READs and numbers. Each one's
 * `scratch` becomes its place in the list. For free(). */
pxf_values pxf_graph_collect(pxf_graph *graph, const pxf_value *roots, int32_t count);

/* The sum of pxf_op_cost over the code that makes `roots`. */
int32_t pxf_graph_cost(pxf_graph *graph, const pxf_value *roots, int32_t count);

/* Rebuilds `values` with each node's replacement, where that is of this size or of none. */
void pxf_graph_substitute(pxf_graph *graph, pxf_value *values, int32_t count, int32_t width,
                          int32_t height);

/* Works out the facts of the nodes that have none yet. */
void pxf_graph_prove(pxf_graph *graph);

/* Rewrites. pxf_graph_hoist says whether it changed anything. */
void pxf_graph_merge_affine(pxf_graph *graph);
bool pxf_graph_hoist(pxf_graph *graph);
void pxf_graph_tabulate(pxf_graph *graph);
void pxf_graph_share(pxf_graph *graph);

/* Adds stores and loads until the policy accepts every pass. */
void pxf_graph_split(pxf_graph *graph);

/* Writes out the pass that ends with a stage; NULL without memory. */
pxf_pass *pxf_graph_emit(pxf_graph *graph, int32_t sink, pxf_arena *arena);

bool pxf_pass_is_flat(const pxf_pass *pass, pxf_arena *scratch);
bool pxf_pass_is_flat_but_alpha(const pxf_pass *pass, pxf_arena *scratch);

/* The error that would carry a large share of a pass's 8-bit results across a rounding tie. */
double pxf_pass_tie_margin(const pxf_pass *pass, pxf_arena *scratch);

/* Sets each stage's `error_budget`, for the pass that writes the result. */
void pxf_pass_share_error_budget(pxf_pass *pass, pxf_arena *scratch);

#endif
