/* What a convention fills in a shader's description with. Without memory, or past a limit, these do
 * nothing but record that, and pxf_shader_open then fails. */
#ifndef PXF_SHADERS_DESCRIBE_H
#define PXF_SHADERS_DESCRIBE_H

#include "shaders/shader.h"

#define pxf_shader_printf(shader, ...) pxf_arena_printf(&(shader)->arena, __VA_ARGS__)

/* Fails with the file's name before the message, and a line of it if that is given. */
#define pxf_shader_fail(line, error, ...)                                                          \
    (pxf_error_set(error, PXF_ERROR_KERNEL, __VA_ARGS__), pxf_shader_blame(line, error),           \
     PXF_ERROR_KERNEL)
void pxf_shader_blame(pxf_source_line line, pxf_error *error);

/* The line of the user's file at a place in a source's text. */
pxf_source_line pxf_source_line_at(const pxf_source *source, const char *at);

/* Reads another file, or text that stands for one. The shader frees it. */
pxf_status pxf_shader_add_source(pxf_shader *shader, const char *path, const char *text,
                                 const pxf_source **source, pxf_error *error);

/* Each returns the index, or -1. A name that is there already stays as it is. */
int32_t pxf_shader_add_value(pxf_shader *shader, const pxf_shader_value *value);
int32_t pxf_shader_add_texture(pxf_shader *shader, const pxf_shader_texture *texture);
void pxf_shader_add_pass(pxf_shader *shader, const pxf_shader_pass *pass);

/* A pass that stretches one texture over another, of the frame's size. */
void pxf_shader_add_copy(pxf_shader *shader, int32_t from, int32_t to);

/* Sets the type, and from it the kind and the length. False for a type that is no numbers. */
bool pxf_shader_value_type(pxf_shader_value *value, const char *type);

/* Sets a value's default, of which the rest is zeros. */
void pxf_shader_value_default(pxf_shader *shader, pxf_shader_value *value, const double *numbers,
                              int32_t count);

/* A value that a host gives. A table of them ends with a zeroed one. */
typedef struct pxf_host_value {
    const char *name, *type;
    pxf_value_origin origin;
    double initial[4];
} pxf_host_value;

/* Adds them, or gives their origins to the values that have those names. */
void pxf_shader_add_host_values(pxf_shader *shader, const pxf_host_value *table);

/* Adds a value for each uniform that the source declares, and a picture for each sampler. */
pxf_status pxf_shader_add_declared(pxf_shader *shader, const pxf_source *source, pxf_error *error);

/* Sets the type if the source has a sampler of that name. False unless it is sure to declare it,
 * whatever its macros say. */
bool pxf_source_declares_sampler(const pxf_source *source, const char *name,
                                 pxf_sampler_type *type);

/* What the user has chosen for a texture's samplers, over what the convention has. */
pxf_shader_sampler pxf_shader_choose_sampler(const pxf_shader *shader, const char *texture,
                                             pxf_shader_sampler usual);

/* Binds a texture, with the user's choice of sampler. Fails past the limit. */
pxf_status pxf_shader_bind(const pxf_shader *shader, pxf_shader_pass *pass,
                           pxf_shader_binding binding, pxf_error *error);

/* Binds, by their own names, all the textures that the pass's code mentions. `source` may declare
 * some. */
pxf_status pxf_shader_bind_mentioned(pxf_shader *shader, pxf_shader_pass *pass,
                                     const pxf_source *source, pxf_error *error);

void pxf_code_add_excerpt(pxf_shader *shader, pxf_pass_code *code, pxf_excerpt excerpt);
void pxf_code_add_source(pxf_shader *shader, pxf_pass_code *code, const pxf_source *source);

/* `text` ends with a new line, and outlives the shader. */
void pxf_code_add(pxf_shader *shader, pxf_pass_code *code, const char *text);

/* Whether the name occurs in it as a whole word, outside comments. */
bool pxf_code_mentions(const pxf_pass_code *code, const char *name);

/* Whether the source has the head of such a function. */
bool pxf_source_defines(const pxf_source *source, const char *function);

static inline bool pxf_token_is_precision(const pxf_token *t)
{
    return pxf_token_is(t, "highp") || pxf_token_is(t, "mediump") || pxf_token_is(t, "lowp");
}

/* 1 for the '#' of an #if and its like, -1 for that of an #endif, else 0. */
static inline int32_t pxf_token_opens_condition(const pxf_token *t)
{
    return t->directive && t->starts_line
               ? pxf_token_starts(t + 1, "if") - pxf_token_is(t + 1, "endif")
               : 0;
}

bool pxf_is_identifier(const char *name);

#endif
