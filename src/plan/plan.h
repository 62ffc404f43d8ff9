/* A plan: the passes over memory that a back end runs, as plain data.
 *
 * Its program is what follows from the chain's structure and the formats: passes, stages and code.
 * Its bindings are one image's numbers: sizes, live values, tables and, for the CPU, the ranges and
 * error budgets that rest on them. pxf_plan_bind replaces the bindings in place. */
#ifndef PXF_PLAN_PLAN_H
#define PXF_PLAN_PLAN_H

#include "base/text.h"
#include "plan/facts.h"

#include <math.h>

typedef struct pxf_instruction {
    pxf_op op;
    int32_t operand[3]; /* earlier instructions */
    int32_t index;      /* READ: a stage; UNIFORM: in `uniforms`; FETCH, TABLE: in `tables` */
    int32_t channel;    /* READ */
    float number;       /* CONST, UNIFORM */
    pxf_facts facts;
} pxf_instruction;

/* Straight-line point code. Each stage that it reads has the size that it runs over. */
typedef struct pxf_point_code {
    const pxf_instruction *code;
    int32_t length;
    int32_t result[PXF_MAX_CHANNELS]; /* the instruction that gives each channel */
    int32_t plain; /* the stage that all results are READs of, in any order; else -1 */
} pxf_point_code;

/* A point program, then a primitive over its results. */
typedef struct pxf_stage {
    pxf_primitive primitive;
    const char *step;     /* the filter that it came from: for messages alone */
    int32_t channels;     /* in and out */
    pxf_point_code input; /* empty for LOAD and FOREIGN */
    int32_t input_width, input_height, width, height;
    int32_t slot;                      /* LOAD and GATHER read it; the end of a pass writes it */
    uint32_t used;                     /* a bit for each channel that is read; only LOAD has gaps */
    pxf_facts facts[PXF_MAX_CHANNELS]; /* of what comes out */
    int32_t flat_samples[PXF_MAX_CHANNELS]; /* in a flat pass: the loaded one of each channel */
    /* The error, of mean zero, that the stage may add to its program's results, and once more to
     * its own, with the accuracy promise kept. 0 asks for float32 or for exact integers. */
    float error_budget;
} pxf_stage;

/* Whether a stage's program is proved to give neither NaN nor an infinity. */
static inline bool pxf_stage_takes_finite(const pxf_stage *stage)
{
    bool finite = true;
    for (int32_t c = 0; c < stage->channels; c++) {
        const pxf_facts facts = stage->input.code[stage->input.result[c]].facts;
        finite &= isfinite(facts.low) && isfinite(facts.high);
    }
    return finite;
}

typedef struct pxf_table {
    const float *entries; /* live; NULL when a reduction makes them, as the one row of `slot` */
    int32_t count, slot;
    uint64_t version; /* differs whenever the entries do */
} pxf_table;

/* FETCH, from a table that has entries. */
double pxf_table_fetch(const pxf_table *table, double index);

typedef struct pxf_slot {
    pxf_image shape;
    int32_t source; /* 0 or more if it comes from outside; else -1 */
    /* Along this axis a subsampled chroma sample belongs to its two pixels alone: a load repeats it
     * and a store takes their mean, so that the one undoes the other. */
    bool paired[2];
} pxf_slot;

/* The share that a chroma sample has in the pixel `distance` past the first of its own. Along a
 * subsampled axis, that pixel's share in a stored sample is half of it. */
double pxf_chroma_weight(const pxf_slot *slot, int32_t axis, int32_t distance);

typedef struct pxf_pass {
    /* Each stage reads earlier ones. The last, and only it, is of a kind that ends a pass. Unless
     * the policy compiles, all of a stage's readers move its pixels alike, so a slot may have
     * several LOADs. */
    const pxf_stage *stages;
    int32_t stage_count;
    const pxf_slot *slots;      /* the plan's */
    const int32_t *input_slots; /* all that it reads; for FOREIGN, its inputs in order */
    int32_t input_count;
    const float *uniforms;
    int32_t uniform_count;
    const pxf_table *tables;
    int32_t table_count;
    /* Every channel goes through the same steps on its own, between packed slots without an X: so a
     * row may be treated as one channel with `channels` samples for each pixel. No stage is
     * BILATERAL or REDUCE, all have that many channels, a fill is the same in each, and each result
     * of a program comes from one sample of the loaded pixels alone, and not from X. */
    bool flat;
    /* The same holds for the colours of four samples, of which the last is an X, 1, or one that has
     * been through no point code. */
    bool flat_but_alpha;
    int32_t flat_order[PXF_MAX_CHANNELS]; /* for either: the loaded sample that each stored one is
                                             from */
    /* NULL, or a cheaper pass over the same slots. It gives the same, within the accuracy promise,
     * where all that this one reads has an alpha of 1. */
    const struct pxf_pass *opaque;
    const char *steps, *reason;
    /* For those steps, in the order of their lowering: what pxf_graph_begin_step was told. */
    const int32_t *step_indices, *step_statements;
    int32_t step_count;
    /* They count the bindings that changed any size or geometry, and those that changed any other
     * number. A back end compares them with those that it last saw. */
    uint64_t size_version, value_version;
    const struct pxf_pass_origin *origin;
} pxf_pass;

static inline const pxf_stage *pxf_pass_sink(const pxf_pass *pass)
{
    return &pass->stages[pass->stage_count - 1];
}

/* What a back end asks of its passes. */
typedef struct pxf_policy {
    bool compiles;     /* so the shape of a plan must not depend on live numbers */
    bool weighs_alpha; /* a warp may, and a pass may have an `opaque` one */
    bool folds_remaps; /* a resampling may have any `step` and `offset` */
    /* A function of one 8-bit channel becomes a TABLE from this cost up. An addition costs 1, a
     * division or root 4, a FETCH 8, and a power, logarithm or sine 16. */
    int32_t table_cost;
    int32_t store_cost; /* likewise, of storing a sample and loading it again */
    /* NULL if the back end would run this as one pass; else why not, as a static string that
     * completes "the pass ends because ...". The planner then cuts before the newest stage; then
     * puts that stage's program in a pass of its own; then splits a SEPARABLE or RESAMPLE by axis.
     * So accept at least any one such stage, with a plain program, between a LOAD and a plain STORE
     * of a packed layout; and any short program from up to 4 LOADs to the end of a pass or a
     * GATHER. `error_budget` is not yet set. Never asked about FOREIGN. */
    const char *(*refuse)(const pxf_pass *pass);
    /* Optional. A number for all that `refuse` looks at among a primitive's live members, and for
     * whatever else the back end cannot bind anew. Each class has a program of its own. */
    int32_t (*classify)(const pxf_primitive *primitive);
} pxf_policy;

typedef struct pxf_plan {
    const pxf_pass *passes; /* none if the result is a copy of a YUV input */
    int32_t pass_count;
    const pxf_slot *slots;
    int32_t slot_count, output_slot;
    const char *whole_step; /* a step that needs the whole image at once, or NULL */
    struct pxf_program *program;
} pxf_plan;

/* Plans a finished graph, and is bound to its numbers. It takes the graph over, even if it fails.
 */
pxf_status pxf_plan_create(pxf_graph *graph, pxf_plan **plan, pxf_error *error);
void pxf_plan_destroy(pxf_plan *plan);

/* Whether a finished graph has the structure and the policy that the plan was made for. */
bool pxf_plan_matches(const pxf_plan *plan, const pxf_graph *lowered);

/* For a policy that compiles: whether two plans differ in their bindings alone. */
bool pxf_plan_same_program(const pxf_plan *a, const pxf_plan *b);

/* Binds the plan to the numbers of a graph that it matches, which must then be reset or rewound.
 * The plan becomes what pxf_plan_create would have made. If that would be another program, as when
 * a value no longer keeps samples on whole codes, it returns false and leaves the graph as it was;
 * the plan must then be bound to another before it runs. */
bool pxf_plan_bind(pxf_plan *plan, pxf_graph *lowered);

/* The last pass, if all the others are reductions; else NULL. */
pxf_pass *pxf_plan_only_image_pass(const pxf_plan *plan);

/* The pass that writes a slot, or -1. */
int32_t pxf_plan_writer(const pxf_plan *plan, int32_t slot);

/* Roughly the additions that the whole result takes. */
double pxf_plan_cost(const pxf_plan *plan);

/* The part of its program's results that a stage needs to make `wanted`; for LOAD, of its slot. */
pxf_rect pxf_stage_needs(const pxf_pass *pass, const pxf_stage *stage, pxf_rect wanted);

/* Sets `made[i]` to the part of each stage that is needed for `wanted` of the last one. */
void pxf_pass_needs(const pxf_pass *pass, pxf_rect wanted, pxf_rect *made);

/* Sets `needed[i]` to the part of each slot that `wanted` of the output takes. `scratch` has room
 * for the stages of the longest pass. */
void pxf_plan_needs(const pxf_plan *plan, pxf_rect wanted, pxf_rect *needed, pxf_rect *scratch);

/* One line for each stage; with `code`, also the instructions. */
void pxf_pass_print(const pxf_pass *pass, bool code, pxf_text *text);

typedef struct pxf_slot_names {
    void (*write)(const struct pxf_slot_names *names, int32_t slot, pxf_text *text);
} pxf_slot_names;

/* The same without the instructions, but with the stages and slots that each stage reads. */
void pxf_pass_print_reads(const pxf_pass *pass, const pxf_slot_names *names, pxf_text *text);

#endif
