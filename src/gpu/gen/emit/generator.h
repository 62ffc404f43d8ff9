/* Writes the kernel of a schedule, and says what to hand it. */
#ifndef PXF_GPU_GEN_EMIT_GENERATOR_H
#define PXF_GPU_GEN_EMIT_GENERATOR_H

#include "gpu/driver.h"
#include "gpu/gen/emit/code.h"
#include "gpu/gen/schedule/schedule.h"

/* What a word of the arguments holds. */
typedef enum pxf_field {
    PXF_FIELD_FIXED,
    PXF_FIELD_GRID_X, /* the corner of the first group */
    PXF_FIELD_GRID_Y,
    PXF_FIELD_TIME,
    PXF_FIELD_FRAME,
    PXF_FIELD_LOW, /* the halves of a buffer's address */
    PXF_FIELD_HIGH,
    PXF_FIELD_LEFT, /* the first and last pixels that a buffer holds */
    PXF_FIELD_TOP,
    PXF_FIELD_RIGHT,
    PXF_FIELD_BOTTOM,
    PXF_FIELD_BASE, /* where pixel (0, 0) of a plane would be, in bytes, modulo 2^32 */
    PXF_FIELD_STRIDE,
} pxf_field;

typedef struct pxf_word {
    pxf_field field;
    int32_t buffer, plane;
    uint32_t fixed;
} pxf_word;

/* The first buffer is written, the second has what `data` holds, and the rest are slots. A
 * reduction writes counters of its own, which a second kernel sums up. */
enum { PXF_BUFFER_OUTPUT, PXF_BUFFER_DATA };

typedef struct pxf_bindings {
    int32_t slots[PXF_MAX_BUFFERS], buffer_count;
    pxf_word words[PXF_MAX_WORDS];
    int32_t word_count;
} pxf_bindings;

typedef struct pxf_generator {
    pxf_code code;
    pxf_schedule schedule;
    pxf_bindings bindings;
    pxf_text data; /* tables and weights */
    pxf_text shared;
    pxf_name word_names[PXF_MAX_WORDS];
    const char *word_types[PXF_MAX_WORDS];
    uint32_t vectors[PXF_MAX_BUFFERS]; /* the sum of the widths that each is read or written in */

    bool overflowed; /* the words or buffers ran out */
    bool wide_reals; /* pairs of floats are used */
    bool pairs;      /* so are pairs of codes in one word */
    bool f16, bf16;  /* so are the conversions of those */
    const pxf_phase *phase;
    int32_t binning;           /* the side of the squares in the branch being written, or 0 */
    pxf_name top;              /* the first row of the group, or of its current round */
    struct pxf_block *windows; /* for each stage that the phase computes, its current block */
} pxf_generator;

/* Both zero the generator first. After either, pxf_generator_free. */
pxf_status pxf_generate_pass(pxf_generator *gen, const pxf_pass *pass,
                             pxf_schedule_registry registry, const pxf_target *target,
                             pxf_text *source, pxf_error *error);
pxf_status pxf_generate_summary(pxf_generator *gen, const pxf_pass *pass, const pxf_target *target,
                                pxf_text *source, pxf_error *error);
void pxf_generator_free(pxf_generator *gen);

/* The words that a reduction counts in. */
int32_t pxf_reduce_counters(pxf_reduce reduce);

#endif
