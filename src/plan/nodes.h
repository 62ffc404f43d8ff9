/* The inside of a graph. Rewrites add nodes and leave the old ones unused, so a node's operands,
 * and the inputs of the stage that it reads, always come before it. */
#ifndef PXF_PLAN_NODES_H
#define PXF_PLAN_NODES_H

#include "plan/operations.h"
#include "plan/trace.h"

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
    int32_t place; /* a hint for the emitter, as in the stages, slots, tables and steps */
    bool changed;  /* a live number, by the latest binding */
    bool stored;   /* its `grid` had a say in the format of a slot */
} pxf_node;

/* A width and a height, as places in the graph's `lengths`. Planning passes these around and never
 * sees the numbers, so that a plan holds for any size. */
typedef struct pxf_size_ref {
    int32_t length[2];
} pxf_size_ref;

typedef struct pxf_graph_stage {
    pxf_primitive primitive;
    int32_t step, channels;
    pxf_value input[PXF_MAX_CHANNELS], output[PXF_MAX_CHANNELS];
    pxf_size_ref input_size, size;
    int32_t origin; /* the lowered stage that its live members come from, or -1 */
    bool folded;    /* as lowered: it does the work of the two stages before it */
    /* Splitting passes redirects inputs and parts axes. Ranges are proved from how it began. */
    pxf_value first_input[PXF_MAX_CHANNELS];
    pxf_lobes first_lobes; /* zero until a proof needs them */
    int32_t slot;
    int32_t first_slot; /* of a GATHER, which splitting may point at another with the same values */
    const int32_t *foreign_inputs;
    int32_t foreign_input_count;
    int32_t rank; /* a stage reads only loads and stages of lower rank */
    /* For the end of a pass: why, and the steps with code in it when it was last written out. */
    const char *reason;
    const int32_t *steps;
    int32_t step_count;
    int32_t place;
} pxf_graph_stage;

/* Whether its results lie elsewhere than its input. One that only keeps values has no origin. */
static inline bool pxf_graph_stage_moves(const pxf_graph_stage *stage)
{
    return pxf_primitive_ops_of(&stage->primitive)->locate && stage->origin >= 0;
}

typedef struct pxf_graph_slot {
    int32_t writer, load; /* stages, or -1 */
    int32_t pass;         /* of the plan, that writes it; or -1 */
    pxf_size_ref size;
    pxf_picture picture; /* what loading it gave */
    bool held;           /* for gathers alone; it has no format until passes are split */
    bool spilled;        /* the planner made it, so it holds its values without loss */
    int32_t place;
} pxf_graph_slot;

typedef struct pxf_known_table {
    pxf_table table;
    bool live, proved;
    bool changed; /* by the latest binding */
    pxf_facts facts;
    /* If the planner computed it: the function of one 8-bit channel, and room for its values. */
    const struct pxf_table_step *steps;
    int32_t step_count;
    double *values;
    int32_t place;
} pxf_known_table;

typedef struct pxf_graph_step {
    const char *name;
    int32_t index, statement;
    bool dropped;
    int32_t place;
} pxf_graph_step;

struct pxf_graph {
    pxf_arena kept, work; /* `kept` has what primitives point at, and passes to a plan */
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
    int32_t *lengths;
    int32_t length_count;
    pxf_graph_step *steps; /* step 0 is none of the chain's */
    int32_t step_count, step;
    int32_t uniform_count, output_slot;
    uint32_t visit;
    bool failed;
    const pxf_policy *policy;
    pxf_signature signature; /* as it was lowered */
    pxf_trace trace;
};

/* Where each number of a pass comes from in the planned graph. */
typedef struct pxf_stage_origin {
    int32_t stage;
    uint32_t used;         /* the channels of it that the pass has */
    const pxf_value *code; /* the node of each instruction */
} pxf_stage_origin;

typedef struct pxf_pass_origin {
    const pxf_stage_origin *stages;
    const pxf_value *uniforms;
    const int32_t *tables;
} pxf_pass_origin;

/* What a plan keeps, to be bound again. */
typedef struct pxf_program {
    pxf_graph *graph; /* after its rewrites */
    pxf_arena bound;  /* what the latest binding points at */
    pxf_arena scratch;
    pxf_plan *opaque;   /* the plan that holds its pass's `opaque`, or NULL */
    uint32_t unwritten; /* PXF_CHANGED_ bits that are in the graph, and not yet in the passes */
} pxf_program;

static inline int32_t pxf_graph_length(const pxf_graph *graph, pxf_size_ref size, int32_t axis)
{
    return graph->lengths[size.length[axis]];
}

pxf_size_ref pxf_graph_add_size(pxf_graph *graph, int32_t width, int32_t height);

static inline uint64_t pxf_bits_of(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

/* The same at every pixel and known now. */
static inline bool pxf_node_is_number(const pxf_node *node)
{
    return node->level <= PXF_DEPENDS_LIVE;
}

/* What the calls of graph.h do when they are not a repetition. The planner uses them directly. */
void pxf_graph_make_step(pxf_graph *graph, const char *name, int32_t index, int32_t statement);
pxf_value pxf_graph_make_const(pxf_graph *graph, double number);
pxf_value pxf_graph_make_uniform(pxf_graph *graph, double number);
pxf_value pxf_graph_make_op0(pxf_graph *graph, pxf_op op);
pxf_value pxf_graph_make_op2(pxf_graph *graph, pxf_op op, pxf_value a, pxf_value b);
pxf_value pxf_graph_make_op3(pxf_graph *graph, pxf_op op, pxf_value a, pxf_value b, pxf_value c);
int32_t pxf_graph_make_table(pxf_graph *graph, const float *entries, int32_t count,
                             uint64_t version);
pxf_value pxf_graph_make_fetch(pxf_graph *graph, int32_t table, pxf_value index);
void pxf_graph_make_stage(pxf_graph *graph, const pxf_primitive *primitive, pxf_picture *picture,
                          int32_t channels, int32_t width, int32_t height);
/* These three return the stage that they add, or -1. */
int32_t pxf_graph_make_hold(pxf_graph *graph, const pxf_picture *picture);
int32_t pxf_graph_make_gather(pxf_graph *graph, const pxf_primitive *gather, int32_t slot,
                              const pxf_picture *places, int32_t channels);
int32_t pxf_graph_make_sink(pxf_graph *graph, const pxf_primitive *sink, const pxf_picture *picture,
                            int32_t channels);
int32_t pxf_graph_make_source(pxf_graph *graph, int32_t source, const pxf_image *shape);
int32_t pxf_graph_make_store(pxf_graph *graph, const pxf_picture *picture, const pxf_image *shape);
pxf_picture pxf_graph_make_load(pxf_graph *graph, int32_t slot);
int32_t pxf_graph_make_foreign(pxf_graph *graph, const pxf_foreign *foreign, const int32_t *inputs,
                               int32_t input_count, const pxf_image *output_shape);
void pxf_graph_make_finish(pxf_graph *graph, const pxf_picture *result, const pxf_image *output);

/* What a REDUCE or a PROPAGATE writes for this input. */
pxf_image pxf_sink_shape(const pxf_primitive *sink, const pxf_picture *input);

/* Finds or adds a node, by the members that identify it. */
pxf_value pxf_graph_intern(pxf_graph *graph, pxf_node node);

/* The number that an operation gives for its operands' numbers. */
double pxf_graph_fold(const pxf_graph *graph, const pxf_node *node);

/* The operation of `model` on other operands. */
pxf_value pxf_graph_remake(pxf_graph *graph, pxf_value model, const pxf_value operand[3]);

/* Adds a stage and the nodes that read it; -1 without memory. */
int32_t pxf_graph_add_stage(pxf_graph *graph, const pxf_graph_stage *stage);

/* Like it, but leaves out channels that are flat or repeated. Sets `output` for all of them. */
void pxf_graph_add_primitive(pxf_graph *graph, const pxf_graph_stage *stage, pxf_value *output);

/* Makes a resampling give its results as an unpadded, untransposed remap would move them. */
void pxf_resample_fold(pxf_resample *resample, const pxf_remap *remap);

/* Moves the picture by changing the resampling that made it; false if it comes from none. */
bool pxf_graph_fold_remap(pxf_graph *graph, const pxf_remap *remap, pxf_picture *picture,
                          int32_t width, int32_t height);

/* Undoes the folds whose resampling is needed unmoved as well. It comes before any other rewrite.
 */
void pxf_graph_unfold(pxf_graph *graph);

/* A slot, its STORE, and the LOAD of its channels as they are; -1 without memory. */
int32_t pxf_graph_add_slot(pxf_graph *graph, const pxf_image *format, pxf_size_ref size,
                           int32_t source);
int32_t pxf_graph_add_store(pxf_graph *graph, const pxf_value *values, int32_t slot);
int32_t pxf_graph_add_load(pxf_graph *graph, int32_t slot);

/* Pairs the chroma of the input and of this slot along each axis where they have it in the same
 * places, unless some stage interpolates between pixels. Other sources that match follow. */
void pxf_graph_pair_chroma(pxf_graph *graph, int32_t output);

/* If the result is a YUV input that was only moved, and `output` is coded alike, makes the moves
 * work on Y, U and V themselves, and gives those. RGB could not hold every such colour. */
bool pxf_graph_move_codes(pxf_graph *graph, const pxf_picture *result, const pxf_image *output,
                          pxf_value codes[3]);

/* Sets the graph's `signature`. */
void pxf_graph_sign(pxf_graph *graph);

typedef struct pxf_values {
    pxf_value *items;
    int32_t count, capacity;
} pxf_values;

void pxf_values_push(pxf_graph *graph, pxf_values *values, pxf_value value);

/* Sorts those from `first` on. */
void pxf_values_sort(pxf_values *values, int32_t first);

/* Lists, in order, the nodes that make `roots`, as far back as READs and numbers. Each one's
 * `scratch` becomes its place in the list. For free(). */
pxf_values pxf_graph_collect(pxf_graph *graph, const pxf_value *roots, int32_t count);

/* For such a list that reads one stage: each value gives way to the same code on `reads`, which
 * has a value for each channel that is read. */
void pxf_graph_move_code(pxf_graph *graph, pxf_values code, const pxf_value *reads);

/* The sum of pxf_op_cost over the code that makes `roots`. */
int32_t pxf_graph_cost(pxf_graph *graph, const pxf_value *roots, int32_t count);

/* Rebuilds `values` with each node's replacement, where that is of this size or of none. */
void pxf_graph_substitute(pxf_graph *graph, pxf_value *values, int32_t count, pxf_size_ref size);

/* Works out the facts of the nodes that have none yet. */
void pxf_graph_prove(pxf_graph *graph);

/* Works out all of them for new numbers. False if a `grid` would change: programs rest on those. */
bool pxf_graph_prove_again(pxf_graph *graph);

/* Fills a table of PXF_CODE_COUNT entries with a function of one 8-bit channel. */
enum { PXF_CODE_COUNT = 256 };
void pxf_graph_compute_table(pxf_graph *graph, int32_t table, pxf_value function);

/* Computes such a table again, if the latest binding changed its function. */
void pxf_graph_refresh_table(pxf_graph *graph, int32_t table);

/* A copy of a finished graph in which every source is opaque. It points into the original, and can
 * be bound as that can. NULL if memory runs out. */
pxf_graph *pxf_graph_assume_opaque(const pxf_graph *graph);
bool pxf_graph_loads_alpha(const pxf_graph *graph);

/* Whether a plan's colours depend on alpha, in a way that an `opaque` pass can stand in for. */
bool pxf_plan_suits_opaque(const pxf_plan *plan);

/* Rewrites. pxf_graph_hoist says whether it changed anything. */
void pxf_graph_merge_affine(pxf_graph *graph);
bool pxf_graph_hoist(pxf_graph *graph);
void pxf_graph_postpone(pxf_graph *graph);
void pxf_graph_tabulate(pxf_graph *graph);
void pxf_graph_share(pxf_graph *graph);

/* Adds stores and loads until the policy accepts every pass. */
void pxf_graph_split(pxf_graph *graph);

/* Writes out the pass that ends with a stage; NULL without memory. */
pxf_pass *pxf_graph_emit(pxf_graph *graph, int32_t sink, pxf_arena *arena);

/* Copies the numbers that have `changed` from the graph into a pass that was emitted from it. */
void pxf_pass_write_numbers(const pxf_graph *graph, pxf_pass *pass, uint32_t changed);

/* Sets each pass's `steps`, `step_indices` and `step_statements`. */
void pxf_plan_name_steps(pxf_plan *plan);

/* Works out what follows from the passes' numbers: `whole_step`, and the error budgets. */
void pxf_plan_derive(pxf_plan *plan);

/* Sets `flat`, `flat_but_alpha` and `flat_order`. */
void pxf_pass_find_flatness(pxf_pass *pass, pxf_arena *scratch);

/* The error that would carry a large share of a pass's 8-bit results across a rounding tie. */
double pxf_pass_tie_margin(const pxf_pass *pass, pxf_arena *scratch);

/* Sets each stage's `error_budget`, for the pass that writes the result. Says if any changed. */
bool pxf_pass_share_error_budget(pxf_pass *pass, pxf_arena *scratch);

#endif
