/* A run of a separable window's results along one axis. */
#ifndef PXF_GPU_GEN_PRIMITIVES_LINE_H
#define PXF_GPU_GEN_PRIMITIVES_LINE_H

#include "gpu/gen/primitives/primitives.h"

enum { PXF_LINE_VALUES = 2 * PXF_MAX_BLOCK * PXF_MAX_CHANNELS };

typedef struct pxf_line {
    pxf_generator *gen;
    int32_t stage, axis;
    const pxf_separable *window;
    int32_t results, across, channels; /* each result is `across` pixels wide */
    pxf_at at;                         /* of the first result */
    /* Sets the values of one place on the line. */
    void (*read)(const struct pxf_line *line, pxf_at at, pxf_name *values);
    bool from_memory;       /* it reads its stage's program, and no tile */
    float gain;             /* of weights that are written into the code */
    const pxf_pixel *ready; /* values that are in registers already, or NULL */
} pxf_line;

static inline int32_t pxf_line_lanes(const pxf_line *along)
{
    return along->across * along->channels;
}

static inline void pxf_line_read(const pxf_line *along, pxf_name counter, int32_t offset,
                                 pxf_name *values)
{
    pxf_at at = pxf_emit_moved(along->gen, along->at, along->axis, counter);
    at.offset[along->axis] += offset;
    along->read(along, at, values);
}

/* line.c: sets `results * across * channels` values. */
void pxf_line_slide(const pxf_line *along, pxf_name *results);

/* Adds the places from `from` up to `to` into a mean's sum, a minimum or a maximum. */
void pxf_line_combine(const pxf_line *along, int32_t from, int32_t to, pxf_name *into);

/* weighted_sum.c */
void pxf_line_weigh(const pxf_line *along, pxf_name *sums);

/* Whether a stage's sum down the columns may take 8-bit codes without converting them. */
bool pxf_sums_denormal_codes(const pxf_schedule *schedule, int32_t stage);

#endif
