/* What the two halves of the filter `shader` share: its parameters, and its lowering. */
#ifndef PXF_FILTERS_SHADER_H
#define PXF_FILTERS_SHADER_H

#include "filters/filter.h"
#include "shaders/runner.h"

#include <string.h>

enum {
    SHADER_FILE,
    SHADER_SIZE,
    SHADER_SCALE,
    SHADER_ALPHA,
    SHADER_DEFINE,
    SHADER_INCLUDE,
    SHADER_DRAW,
};

/* A shader of the step's list. Each gets the result of the one before. */
typedef struct pxf_step_shader {
    pxf_shader shader;
    pxf_shader_runner *runner;
    uint64_t most_bytes;
    int32_t *value_params, *texture_params; /* 0 where there is none */
    uint64_t advised;                       /* a hash of the latest notices */
} pxf_step_shader;

typedef struct pxf_shader_step {
    pxf_step_shader shaders[PXF_MAX_SHADER_FILES];
    int32_t count;
} pxf_shader_step;

/* What the step gives each of a shader's values, in the arena. NULL without memory. */
pxf_given_numbers *pxf_shader_step_values(const pxf_step *step, const pxf_step_shader *part,
                                          pxf_arena *arena);

/* Where it has this bare name, as in GLSL Sandbox, it runs from 0 to 1. */
static inline bool pxf_mouse_is_fraction(const pxf_shader_value *value)
{
    return strcmp(value->name, "mouse") == 0;
}

pxf_status pxf_shader_step_lower(const pxf_lowering *lowering, pxf_error *error);

/* Says what is skipped or left unset, unless that is what it last said. */
void pxf_shader_step_advise(pxf_step *step, pxf_step_shader *part,
                            const pxf_shader_schedule *schedule);

#endif
