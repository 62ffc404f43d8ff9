/* The blocks of an mpv user shader: some lines that begin with "//!", and the text after them. */
#ifndef PXF_SHADERS_CONVENTIONS_HOOK_BLOCKS_H
#define PXF_SHADERS_CONVENTIONS_HOOK_BLOCKS_H

#include "shaders/describe.h"

enum { PXF_MAX_DIRECTIVES = 64 };

typedef struct pxf_directive {
    const char *name, *value;
    pxf_source_line line;
} pxf_directive;

typedef struct pxf_hook_block {
    const pxf_source *source;
    const pxf_directive *directives;
    int32_t count;
    pxf_excerpt body;
} pxf_hook_block;

/* The start of the first directive, or NULL. */
const char *pxf_hook_first_directive(const char *text);

/* Those of all the shader's files, in its arena. */
pxf_status pxf_hook_read_blocks(pxf_shader *shader, pxf_hook_block **blocks, int32_t *count,
                                pxf_error *error);

/* The block's last directive of this name, with this value unless that is NULL; or NULL. */
const pxf_directive *pxf_hook_find(const pxf_hook_block *block, const char *name,
                                   const char *value);

/* Fails for a directive that is not among `known`, which has a space at each side of each. */
pxf_status pxf_hook_check_directives(const pxf_hook_block *block, const char *known,
                                     pxf_error *error);

/* Reads from `least` to `most` numbers. */
pxf_status pxf_directive_numbers(const pxf_directive *directive, int32_t least, int32_t most,
                                 double *numbers, pxf_error *error);

/* Fails unless its value is a name in GLSL. */
pxf_status pxf_directive_check_name(const pxf_directive *directive, pxf_error *error);

/* --- hook_data.c --- */

pxf_status pxf_hook_add_param(pxf_shader *shader, const pxf_hook_block *block, pxf_error *error);
pxf_status pxf_hook_add_texture(pxf_shader *shader, const pxf_hook_block *block, pxf_error *error);

/* --- hook_stages.c --- */

/* Adds the passes of the blocks that hook a point, whose texture is `hooked`. */
typedef pxf_status pxf_hook_adder(void *context, const char *point, int32_t hooked,
                                  pxf_error *error);

/* Which of a player's stages the hooks need. */
typedef struct pxf_hook_stages {
    bool planes, linear, sigmoid;
    bool always_scales; /* to the frame, even if no size was asked for */
    pxf_hook_adder *add_hooks;
    void *context;
} pxf_hook_stages;

/* Adds a player's own passes from the input to the result, with the hooks' between them. */
pxf_status pxf_hook_add_stages(pxf_shader *shader, const pxf_hook_stages *stages, pxf_error *error);

/* Finds or adds a texture that passes save. */
int32_t pxf_hook_texture(pxf_shader *shader, const char *name);

/* Defines `linearize` and `delinearize`. */
extern const char pxf_hook_transfer_functions[];

#endif
