/* What a shader does for a frame of one size: the passes that run, and the memory that they use. */
#ifndef PXF_SHADERS_SCHEDULE_H
#define PXF_SHADERS_SCHEDULE_H

#include "shaders/shader.h"

/* What the chain gives a value. */
typedef struct pxf_given_numbers {
    const double *numbers; /* NULL if nothing */
    int32_t count;
} pxf_given_numbers;

typedef struct pxf_shader_frame {
    int32_t size[2];
    bool is_asked; /* the user has given that size */
    bool is_deep;  /* the chain's input has more than 8 bits */
    const pxf_given_numbers *values;
    const int32_t (*pictures)[2]; /* for each texture, its picture's size; zeros without one */
    uint64_t most_bytes;
} pxf_shader_frame;

/* One content of a texture. Each pass makes a new one, so none reads what it writes. */
typedef struct pxf_shader_surface {
    enum {
        PXF_SURFACE_PICTURE,
        PXF_SURFACE_DATA,
        PXF_SURFACE_SCRATCH,
        PXF_SURFACE_LAST_FRAME, /* in scratch memory that is cleared, if there was none */
        PXF_SURFACE_THIS_FRAME, /* what the next frame gets as its last */
        PXF_SURFACE_RESULT,
    } place;
    int32_t texture;
    int32_t size[2], channels;
    int32_t sample_bytes;
    bool is_float;
    double offset[2];
    int32_t writer, last_reader; /* among the runs; -1 for none */
    int32_t scratch;             /* surfaces that are never alive together share one; or -1 */
} pxf_shader_surface;

typedef struct pxf_pass_run {
    int32_t pass, target;
    int32_t sources[PXF_MAX_SHADER_BINDINGS];
    int32_t under;    /* what shows where it discards a pixel; -1 for zeros */
    uint32_t aligned; /* its PXF_ALIGNED */
} pxf_pass_run;

typedef struct pxf_skipped_pass {
    int32_t pass;
    int32_t missing; /* the texture that it needs; -1 if its condition is false */
} pxf_skipped_pass;

typedef struct pxf_shader_schedule {
    pxf_shader_frame frame;
    pxf_shader_surface *surfaces;
    pxf_pass_run *runs;
    pxf_skipped_pass *skipped;
    int32_t surface_count, run_count, skipped_count, scratch_count;
    int32_t result;
} pxf_shader_schedule;

/* The schedule lives in the arena, and points at what the frame does. */
pxf_status pxf_shader_plan(const pxf_shader *shader, const pxf_shader_frame *frame,
                           pxf_arena *arena, pxf_shader_schedule *schedule, pxf_error *error);

/* One of a value's numbers as the chain gives it, or else its default. */
double pxf_shader_number(const pxf_shader *shader, const pxf_given_numbers *values, int32_t value,
                         int32_t index);

/* Devices have no textures of three channels to write. */
static inline int32_t pxf_surface_samples(const pxf_shader_surface *surface)
{
    return surface->channels == 3 ? 4 : surface->channels;
}

#endif
