/* A chain's checked steps and their values. Each call serves the pxf_chain_ call of its name. */
#ifndef PXF_CHAIN_RECIPE_H
#define PXF_CHAIN_RECIPE_H

#include "base/resolver.h"
#include "base/text.h"
#include "chain/compose.h"
#include "plan/graph.h"

#include <pixfuse/describe.h>

typedef struct pxf_recipe pxf_recipe;

/* With no steps. The resolver outlives it. NULL when memory runs out. */
pxf_recipe *pxf_recipe_create(pxf_resolver *resolver);
void pxf_recipe_destroy(pxf_recipe *recipe);

/* Parses and checks steps, and opens the files that they name, put after `directory` if given. */
pxf_status pxf_recipe_insert(pxf_recipe *recipe, int32_t step, const char *text,
                             const char *directory, pxf_error *error);

/* The same for text that has no closing NUL. */
pxf_status pxf_recipe_insert_bytes(pxf_recipe *recipe, int32_t step, const char *bytes,
                                   size_t length, const char *directory, pxf_error *error);

/* The same for one step that is given as data. */
pxf_status pxf_recipe_add(pxf_recipe *recipe, int32_t step, const pxf_step_spec *spec,
                          pxf_error *error);

/* NULL past the end. */
const pxf_step *pxf_recipe_step(const pxf_recipe *recipe, int32_t step);

int32_t pxf_recipe_length(const pxf_recipe *recipe);
const pxf_filter_info *pxf_recipe_filter(const pxf_recipe *recipe, int32_t step);
const pxf_param_info *pxf_recipe_param(const pxf_recipe *recipe, int32_t step, int32_t index);

/* Any number of calls take no more memory than one. */
pxf_status pxf_recipe_set_text(pxf_recipe *recipe, int32_t step, const char *name,
                               const char *value, pxf_error *error);
pxf_status pxf_recipe_set(pxf_recipe *recipe, int32_t step, const char *name, double value,
                          pxf_error *error);

/* Before the recipe is first lowered. A copy of the step is whole again. */
void pxf_recipe_set_half(pxf_recipe *recipe, int32_t step, pxf_half half);

/* Where the recipe holds a step that it has. */
struct pxf_link **pxf_recipe_link(pxf_recipe *recipe, int32_t step);

/* Appends a value, given or default; false if there is none. */
bool pxf_recipe_get_text(const pxf_recipe *recipe, int32_t step, const char *name, pxf_text *text);
int32_t pxf_recipe_get(const pxf_recipe *recipe, int32_t step, const char *name, double *numbers,
                       int32_t capacity);

/* Appends one step, or all for -1, with file names as they were opened. */
void pxf_recipe_text(const pxf_recipe *recipe, int32_t step, pxf_text *text);

/* Takes `picture` through every step. `input` is the shape of the chain's input. Several graphs of
 * one recipe may be alive at once; none is used after the recipe has changed. */
pxf_status pxf_recipe_lower(pxf_recipe *recipe, pxf_graph *graph, const pxf_image *input,
                            pxf_picture *picture, pxf_error *error);

#endif
