/* Lowering a pass to a network, stage by stage.
 *
 * Each kind of stage has one file here, which defines a pxf_cpu_primitive, and one line in table.c.
 * pass.c lowers a stage's point code, and hands the resulting signals to the primitive, which adds
 * its nodes and replaces the signals by theirs. Nothing else looks at the kind of a stage. */
#ifndef PXF_CPU_PRIMITIVES_PRIMITIVES_H
#define PXF_CPU_PRIMITIVES_PRIMITIVES_H

#include "cpu/lower/program.h"

/* How a stage treats numbers, which decides the formats of rows and where the result is rounded. */
typedef struct pxf_stage_numerics {
    pxf_input_format input_format;
    bool approximates; /* can turn an error budget into speed */
    /* It changes no samples, or few, so the final rounding may come before it. */
    bool selects;
    /* Equal samples come out equal, with no rounding noise between neighbours. */
    bool is_exact;
    int32_t input_codes; /* it rounds its input to 0..input_codes, whatever follows it; else 0 */
    int32_t codes;       /* of a store: it takes samples that are rounded to 0..codes; else 0 */
} pxf_stage_numerics;

/* How a stage reads its input beyond the radius of a window. The policy limits fusion by this. */
typedef struct pxf_stage_access {
    bool gathers;       /* reads across the rows, so it runs in small tiles */
    bool warps;         /* gathers at fractional positions, so the sources of tiles overlap */
    bool scatters;      /* a small tile may need a large part of the input */
    bool resamples;     /* reads rows at another rate than it makes them */
    bool shrinks_much;  /* a small tile needs a far larger one */
    bool reverses_rows; /* reads from the bottom up */
    bool wraps;         /* reads the far side of its input */
    bool is_memory; /* its results are a slot's samples as they lie, so a gather can read them */
} pxf_stage_access;

typedef struct pxf_cpu_primitive {
    /* Replaces `signals`, the results of the stage's point code, by the stage's own. A stage that
     * ends the pass sets the network's outlets instead. */
    void (*lower)(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                  pxf_precision precision);
    pxf_stage_numerics (*numerics)(const pxf_pass *pass, const pxf_stage *stage);
    /* NULL for a window, or for a stage that reads only the pixel that it makes. */
    pxf_stage_access (*access)(const pxf_pass *pass, const pxf_stage *stage);
} pxf_cpu_primitive;

extern const pxf_cpu_primitive pxf_cpu_load, pxf_cpu_separable, pxf_cpu_convolve, pxf_cpu_median,
    pxf_cpu_bilateral, pxf_cpu_resample, pxf_cpu_byte_resample, pxf_cpu_remap, pxf_cpu_warp,
    pxf_cpu_adjust, pxf_cpu_hsv, pxf_cpu_patch, pxf_cpu_reduce, pxf_cpu_store;
extern const pxf_cpu_primitive pxf_cpu_gather, pxf_cpu_ridge, pxf_cpu_propagate;
extern const pxf_cpu_primitive pxf_cpu_morph, pxf_cpu_lattice, pxf_cpu_paint;

/* NULL if the CPU cannot run this kind of stage. */
const pxf_cpu_primitive *pxf_cpu_primitive_of(const pxf_stage *stage);
pxf_stage_numerics pxf_stage_numerics_of(const pxf_pass *pass, const pxf_stage *stage);
pxf_stage_access pxf_stage_access_of(const pxf_pass *pass, const pxf_stage *stage);

/* Whether a stage gathers from rows that must be made first, so that the pass runs in small tiles.
 */
bool pxf_stage_holds_tile(const pxf_pass *pass, const pxf_stage *stage);

/* Builds in `arena` the network of a pass, for a run with these reductions and this clock. With
 * `only_opaque` it is that of the pass's `opaque` alone. False when memory runs out. */
bool pxf_build_pass(const pxf_rows *rows, const pxf_pass *pass, bool only_opaque,
                    const pxf_view *slots, pxf_clock clock, pxf_arena *arena, pxf_network *network);

#endif
