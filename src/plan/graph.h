/* The graph that filters build. A value is one channel: a real number at every pixel.
 *
 * Nothing here returns an error. After a failed allocation the calls give harmless values, and the
 * planner reports it. Equal expressions are shared, and constants folded, as they are made. */
#ifndef PXF_PLAN_GRAPH_H
#define PXF_PLAN_GRAPH_H

#include "base/arena.h"
#include "base/change.h"
#include "plan/primitive.h"

typedef struct pxf_graph pxf_graph;
typedef int32_t pxf_value;

/* An image on its way through a chain: 1 or 3 colours, then alpha if it has any. */
typedef struct pxf_picture {
    int32_t width, height;
    int32_t colours;
    bool alpha;
    pxf_value channel[PXF_MAX_CHANNELS];
} pxf_picture;

static inline int32_t pxf_picture_channels(const pxf_picture *picture)
{
    return picture->colours + picture->alpha;
}

struct pxf_policy;

/* The policy is that of the back end which is to run it. NULL when memory runs out. */
pxf_graph *pxf_graph_create(const struct pxf_policy *policy);

/* Empties it for another lowering, and keeps its memory. */
void pxf_graph_reset(pxf_graph *graph, const struct pxf_policy *policy);

/* Starts another lowering that is expected to make the same calls as the last, with other live
 * numbers: those then only write the numbers in, which is several times faster. If a call differs,
 * the rest give harmless values, pxf_graph_diverged says so, and the lowering must be done again
 * after a reset. */
void pxf_graph_rewind(pxf_graph *graph, const struct pxf_policy *policy);
bool pxf_graph_diverged(const pxf_graph *graph);

void pxf_graph_destroy(pxf_graph *graph);

/* Whether memory has run out. */
bool pxf_graph_failed(const pxf_graph *graph);

/* Whether a step whose live values happen to change nothing should still become a stage. That is
 * so where code is compiled, so that such an image shares the others' program. */
bool pxf_graph_keeps_idle_steps(const pxf_graph *graph);

/* Whether point code is compiled. A machine that steps through it is slower than a stage. */
bool pxf_graph_is_compiled(const pxf_graph *graph);

/* Whether a warp may weigh by alpha itself. */
bool pxf_graph_weighs_alpha(const pxf_graph *graph);

/* For the weights and tables that primitives point at. It passes to the plan. */
pxf_arena *pxf_graph_arena(pxf_graph *graph);

/* What follows belongs to this step, whose name is a static string. The numbers are its own and its
 * statement's in the chain, or -1, and serve only to tell users about the plan. */
void pxf_graph_begin_step(pxf_graph *graph, const char *name, int32_t index, int32_t statement);

/* Nothing will read what the step has made, so it is to leave no mark on the plan. */
void pxf_graph_drop_step(pxf_graph *graph);

/* A number that may shape the plan and be written into generated code. */
pxf_value pxf_graph_const(pxf_graph *graph, double number);

/* A live parameter or an image size. The chain is lowered again when one changes, and nothing is
 * planned so long as the graph keeps its shape: so never branch on such a number. Make it once
 * and use it for every channel, or the channels will not be seen to be alike. */
pxf_value pxf_graph_uniform(pxf_graph *graph, double number);

/* X, Y, TIME, FRAME; and ADD to HASH by their number of operands. */
pxf_value pxf_graph_op0(pxf_graph *graph, pxf_op op);
pxf_value pxf_graph_op1(pxf_graph *graph, pxf_op op, pxf_value a);
pxf_value pxf_graph_op2(pxf_graph *graph, pxf_op op, pxf_value a, pxf_value b);
pxf_value pxf_graph_op3(pxf_graph *graph, pxf_op op, pxf_value a, pxf_value b, pxf_value c);

/* A table for pxf_graph_fetch, of at most 2^24 entries. Its content is live, and not copied;
 * `version` must differ whenever that does. */
int32_t pxf_graph_table(pxf_graph *graph, const float *entries, int32_t count, uint64_t version);
pxf_value pxf_graph_fetch(pxf_graph *graph, int32_t table, pxf_value index);

/* Replaces the first `channels` channels of the picture by a primitive's results, SEPARABLE to
 * PATCH, which are `width` by `height`. A change of size must take all the channels. */
void pxf_graph_apply(pxf_graph *graph, const pxf_primitive *primitive, pxf_picture *picture,
                     int32_t channels, int32_t width, int32_t height);

/* A table made from the first `channels` channels of the whole picture. */
int32_t pxf_graph_reduce(pxf_graph *graph, pxf_reduce reduce, const pxf_picture *picture,
                         int32_t channels);

/* The same for a reduction by tiles, which makes a slot for pxf_graph_gather. */
int32_t pxf_graph_reduce_tiles(pxf_graph *graph, pxf_reduce reduce, const pxf_picture *picture);

/* Gives a slot for pxf_graph_gather. The planner stores the picture there without loss, unless it
 * lies in memory already. */
int32_t pxf_graph_hold(pxf_graph *graph, const pxf_picture *picture);

/* Sets the picture's channels, which are as many as the slot's, to its samples at `place`: x, y and
 * the layer, which have the picture's size. */
void pxf_graph_gather(pxf_graph *graph, const pxf_gather *gather, int32_t slot,
                      const pxf_value place[3], pxf_picture *picture);

/* Of the picture's first channel. */
pxf_value pxf_graph_propagate(pxf_graph *graph, pxf_propagation rule, const pxf_picture *picture);

/* Whether a value is a sample of an image of integers, just as it was loaded. */
bool pxf_graph_is_loaded_code(const pxf_graph *graph, pxf_value value);

/* A slot is a whole image in memory. Source 0 is the chain's input, and the resolver numbers the
 * others. Loading YUV gives RGB. Storing repeats gray, makes missing alpha 1, drops alpha that has
 * no place, and takes Y of colour that has none. Shapes give the size, type and layout. */
int32_t pxf_graph_source(pxf_graph *graph, int32_t source, const pxf_image *shape);
int32_t pxf_graph_store(pxf_graph *graph, const pxf_picture *picture, const pxf_image *shape);
pxf_picture pxf_graph_load(pxf_graph *graph, int32_t slot);

/* Runs a foreign pass over slots, and returns the slot that it writes. */
int32_t pxf_graph_foreign(pxf_graph *graph, const pxf_foreign *foreign, const int32_t *inputs,
                          int32_t input_count, const pxf_image *output_shape);

/* How `result` differs from source 0, short of pxf_change_complete. False without memory. */
bool pxf_graph_change(const pxf_graph *graph, const pxf_picture *result, pxf_change *change);

/* Whether the picture is source 0 after nothing but crops, flips and quarter turns. If so, `remap`
 * does them all at once. Not for a source of YUV. */
bool pxf_graph_only_moves(const pxf_graph *graph, const pxf_picture *picture, pxf_remap *remap);

/* How far from 0 the picture's colours can lie, as far as that can be proved; else 0. The graph
 * must not be planned afterwards. */
double pxf_graph_magnitude(pxf_graph *graph, const pxf_picture *picture);

/* One stage that moves pixels, with corners at whole numbers. */
typedef struct pxf_move {
    pxf_homography to_input;
    int32_t size[2];             /* of its result */
    const struct pxf_bend *bend; /* of a gather, which has no homography; else NULL */
} pxf_move;

/* For a picture that is a source after nothing but such stages: lists them in their order, in the
 * graph's arena, and returns their count. The graph has failed if that is negative. */
int32_t pxf_graph_moves(pxf_graph *graph, const pxf_picture *picture, const pxf_move **moves);

/* Turns a place in a gather's result into the place that it samples. The graph must not be planned
 * afterwards. */
void pxf_bend_to_input(const struct pxf_bend *bend, double place[2]);

/* Ends the lowering with the store of `result` as `output`. */
void pxf_graph_finish(pxf_graph *graph, const pxf_picture *result, const pxf_image *output);

#endif
