/* A pass as the GLSL that a driver gets. */
#ifndef PXF_SHADERS_GLSL_H
#define PXF_SHADERS_GLSL_H

#include "shaders/schedule.h"

/* Before a name of the user's that is a keyword or a function in GLSL 4.30. */
#define PXF_RENAMED "pxf_own_"

/* The work group of a pass that has none of its own. */
enum { PXF_SHADER_GROUP_WIDTH = 16, PXF_SHADER_GROUP_HEIGHT = 8 };

typedef struct pxf_glsl_form {
    bool draws;      /* else it is a compute shader */
    bool is_lenient; /* see pxf_shader_pass */
    uint32_t aligned;
    const pxf_given_numbers *values; /* for those that are compiled in */
} pxf_glsl_form;

typedef struct pxf_pass_glsl {
    pxf_source source; /* both stages before mending, for explaining a log; it has the arena */
    const char *text, *vertex;
    bool needs_draw, discards;
} pxf_pass_glsl;

/* A pass that `needs_draw` is written for that, whatever the form says. Free the source. */
pxf_status pxf_pass_write(const pxf_shader *shader, const pxf_shader_pass *pass,
                          const pxf_glsl_form *form, pxf_pass_glsl *glsl, pxf_error *error);

/* --- mend.c: each keeps the lines' numbers, and gives NULL without memory --- */

/* Drivers differ on what a comment may hold. */
char *pxf_glsl_without_comments(pxf_arena *arena, const char *text);

/* Turns GLSL of any version into 4.30, and the fragment stage's names into ours. Extensions go into
 * `directives`, as they must come first. */
const char *pxf_glsl_modernise(pxf_arena *arena, const char *text, pxf_text *directives);

/* --- powers.c and zeros.c, likewise --- */

extern const char pxf_glsl_powers[]; /* defines what the next one calls */
const char *pxf_glsl_allow_negative_bases(pxf_arena *arena, const char *text);
const char *pxf_glsl_start_at_zero(pxf_arena *arena, const char *text);

#endif
