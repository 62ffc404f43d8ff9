/* The tools with which a pass is lowered to nodes.
 *
 * Lowering hands signals from stage to stage, and each function here appends nodes and returns the
 * signals that they make. A node that ends up with no reader is never run, so it does no harm to
 * build one and then find a better way. Lowering is repeated for each new binding, so it must be
 * cheap, and takes memory only from the arena. When that runs out, pxf_build_alloc jumps back to
 * pxf_build_pass, and nothing in between checks for it. */
#ifndef PXF_CPU_LOWER_BUILD_H
#define PXF_CPU_LOWER_BUILD_H

#include "cpu/network/flow.h"

#include <setjmp.h>

/* The channels of a stage or of a program. A flat pass has one signal, of whole pixels. */
typedef struct pxf_signals {
    int32_t count;
    pxf_signal channel[PXF_MAX_CHANNELS];
} pxf_signals;

typedef struct pxf_build {
    const pxf_rows *rows;
    pxf_pass *pass;        /* a copy, with the run's numbers in it */
    const pxf_view *slots; /* of the run that it is for */
    pxf_arena *arena;
    pxf_network *network;
    pxf_signals *stages; /* the results of those that have been lowered */
    int32_t batch;       /* the rows that a node makes together, unless it has needs of its own */
    bool may_be_uneven;  /* rounding in this pass or an earlier one may have roughened flat areas */

    jmp_buf out_of_memory;
} pxf_build;

/* How exact the values that are made for a reader must be. */
typedef struct pxf_precision {
    int32_t codes;       /* the final rounding, to 0..codes; 0 for none */
    double error_budget; /* the error that may be added, that rounding aside */
} pxf_precision;

/* --- build.c --- */

void *pxf_build_alloc(pxf_build *build, size_t count, size_t size);
void *pxf_build_copy(pxf_build *build, const void *items, size_t count, size_t size);

/* A node of the size and coding of its first input, with a plane for each input. */
pxf_cpu_node *pxf_build_node(pxf_build *build, const pxf_node_ops *type, const pxf_signal *inputs,
                             int32_t input_count, const void *params);

/* The same for a node that reads around each pixel. */
pxf_cpu_node *pxf_build_window(pxf_build *build, const pxf_node_ops *type,
                               const pxf_signals *inputs, int32_t radius_x, int32_t radius_y,
                               pxf_edge edge, const void *params);

/* A plane that holds values with these facts, rounded to the node's coding. */
pxf_signal pxf_signal_of(pxf_cpu_node *node, int32_t plane, const pxf_facts *facts);

/* Replaces the signals by a node's planes, and keeps their bounds. */
void pxf_signals_from(pxf_signals *signals, pxf_cpu_node *node);
void pxf_signals_bound(pxf_signals *signals, double low, double high);

/* The first signal, with the bounds of all. */
pxf_signal pxf_signals_span(const pxf_signals *signals);

pxf_signal pxf_build_constant(pxf_build *build, double number, pxf_coding coding, int32_t width,
                              int32_t height);

/* From whole pixels to a plane for each of their samples, and back. Joining what was split reads
 * the original pixels, and in their own order runs no node. */
pxf_signals pxf_build_split(pxf_build *build, pxf_signal packed);
pxf_signal pxf_build_join(pxf_build *build, const pxf_signal *planes, int32_t count);

/* The pixels that a signal was split from, or NULL. */
const pxf_signal *pxf_signal_packed(const pxf_signal *signal);

/* Whether the signals are different samples of the same pixels. If so, `packed` gets those pixels
 * and `samples` says which; otherwise `samples` is 0, 1, 2 and so on. */
bool pxf_signals_packed(const pxf_signals *signals, pxf_signal *packed, int32_t *samples);

/* Replaces the signals by those samples of a node's pixels, and keeps their bounds. */
void pxf_signals_unpack(pxf_build *build, pxf_signals *signals, pxf_cpu_node *node,
                        const int32_t *samples);

/* --- finish.c --- */

/* Sizes the rings, and marks the nodes that no outlet needs, which are then never run. */
void pxf_build_finish(pxf_build *build);

/* --- coding.c --- */

/* Unsigned integers up to `codes`, or floats for 0. */
pxf_coding pxf_coding_for(int32_t codes);

/* The finest fixed point, in power-of-two parts of an 8-bit code, that holds the sum of two values
 * within these bounds. */
pxf_coding pxf_coding_fixed(double low, double high);

/* For results that are computed in floats: fixed point if its rounding is within the error budget.
 */
pxf_coding pxf_coding_within(pxf_precision precision, double low, double high);

bool pxf_coding_equal(pxf_coding a, pxf_coding b);
pxf_packing pxf_coding_packing(pxf_coding coding);

/* Writes the sample that is nearest to a value. */
void pxf_encode_sample(pxf_coding coding, float value, uint8_t *sample);

/* pxf_coding_packing rounds values just below a tie upwards, to keep flat areas flat. This does so
 * only as far as the pass needs. */
pxf_packing pxf_build_packing(const pxf_build *build, pxf_coding coding);

/* Changes the coding, with no error but the rounding to it. */
pxf_signal pxf_build_convert(pxf_build *build, pxf_signal signal, pxf_coding coding);

#endif
