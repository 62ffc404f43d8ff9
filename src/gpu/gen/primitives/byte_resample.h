/* What the files of the resampling in bytes share. */
#ifndef PXF_GPU_GEN_PRIMITIVES_BYTE_RESAMPLE_H
#define PXF_GPU_GEN_PRIMITIVES_BYTE_RESAMPLE_H

#include "gpu/gen/primitives/resample.h"

/* byte_weights.c. Taps come in quads, and the last is filled up with weights of 0. */

/* One result's weights along an axis. */
typedef struct pxf_byte_taps {
    int32_t id;
    pxf_name place;
    pxf_name first; /* tap, in the coordinates that the stage's program runs in */
    pxf_name count, quads;
} pxf_byte_taps;

/* For a column or a row of the kernel. */
pxf_byte_taps pxf_emit_byte_taps(pxf_generator *gen, int32_t stage, int32_t axis, pxf_name pixel);
pxf_name pxf_emit_byte_weight(pxf_generator *gen, const pxf_byte_taps *taps, pxf_name tap);

/* A new variable, for a sum of codes times weights. */
pxf_name pxf_emit_byte_sum(pxf_generator *gen);

/* Adds the taps of quad number `quad`, which are the bytes of `codes`. */
void pxf_emit_add_quad(pxf_generator *gen, pxf_name sum, const pxf_byte_taps *taps, pxf_name quad,
                       pxf_name codes);

/* The code that the sum comes to. */
pxf_name pxf_emit_byte_result(pxf_generator *gen, pxf_name sum);

/* byte_tiles.c: members of the table of operations, or parts of them. */
void pxf_byte_add_phases(pxf_schedule *schedule, int32_t stage, bool tiled);
bool pxf_byte_size_group(pxf_schedule *schedule);
bool pxf_byte_fit(const pxf_schedule *schedule, int32_t stage, pxf_fit *fit);
void pxf_byte_emit_phases(pxf_generator *gen);
void pxf_byte_count_blocks(pxf_generator *gen, pxf_name counts[2]);
void pxf_byte_emit_tiled(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block);

#endif
