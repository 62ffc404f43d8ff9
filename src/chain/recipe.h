/* A chain's checked statements, steps and values. Each call serves the pxf_chain_ call of its name.
 */
#ifndef PXF_CHAIN_RECIPE_H
#define PXF_CHAIN_RECIPE_H

#include "base/resolver.h"
#include "base/text.h"
#include "chain/arithmetic.h"
#include "chain/compose.h"

#define PXF_INPUT "$input"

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

/* Adds a step that is given as data: to the result for PXF_AT_END, and else at that place among the
 * first steps, which prepare the input for all statements and are no part of the chain's text. */
enum { PXF_AT_END = -1 };
pxf_status pxf_recipe_add(pxf_recipe *recipe, int32_t step, const pxf_step_spec *spec,
                          pxf_error *error);

pxf_status pxf_recipe_set_path(pxf_recipe *recipe, const char *path, pxf_error *error);

/* Into a new recipe. */
pxf_status pxf_recipe_copy(pxf_recipe *copy, const pxf_recipe *original, pxf_error *error);

/* Here and below, a picture's name has its "$". */
pxf_status pxf_recipe_select(pxf_recipe *recipe, const char *name, pxf_error *error);

const pxf_picture_info *pxf_recipe_picture(const pxf_recipe *recipe, int32_t index);
const pxf_read_info *pxf_recipe_read(const pxf_recipe *recipe, int32_t index);
pxf_status pxf_recipe_check_names(pxf_recipe *recipe, const char *const *promised,
                                  pxf_error *error);

/* Whether the resolver has the name in this way; and whether it stands for any picture at all. */
bool pxf_recipe_binds(const pxf_recipe *recipe, const char *name, pxf_keeping keeping);
bool pxf_recipe_has(const pxf_recipe *recipe, const char *name);

/* Those of pxf_use and pxf_setting. */
uint32_t pxf_recipe_uses(const pxf_recipe *recipe);
pxf_moment *pxf_recipe_moment(pxf_recipe *recipe);

/* After values that stood in for its own have gone. */
void pxf_recipe_restore(pxf_recipe *recipe, uint32_t uses);

/* The step that makes this one's input, or for PXF_AT_END the result; -1 for none. */
int32_t pxf_recipe_step_before(const pxf_recipe *recipe, int32_t step);

/* The filter that has taken a picture, or for NULL the result, out of 0..1, so that it needs
 * floats; or NULL. */
const pxf_filter *pxf_recipe_unbounded(const pxf_recipe *recipe, const char *wanted);

/* The same for what a step makes; NULL for -1. */
const pxf_filter *pxf_recipe_unbounded_after(const pxf_recipe *recipe, int32_t step);

/* Whether the input goes through one step after another, and nothing else looks at it. */
bool pxf_recipe_is_straight(const pxf_recipe *recipe);

/* From now on, leaves out the steps that mix colours. */
void pxf_recipe_skip_colour(pxf_recipe *recipe);

/* From now on, lowers as pxf_recipe_lower_geometry does. `fill` has samples of the input's type. */
void pxf_recipe_keep_geometry(pxf_recipe *recipe, const double fill[PXF_MAX_CHANNELS]);
bool pxf_recipe_keeps_geometry(const pxf_recipe *recipe);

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

/* Where the recipe holds a step that it has, or its variables. */
struct pxf_link **pxf_recipe_link(pxf_recipe *recipe, int32_t step);

/* Appends a value, given or default; false if there is none. */
bool pxf_recipe_get_text(const pxf_recipe *recipe, int32_t step, const char *name, pxf_text *text);
int32_t pxf_recipe_get(const pxf_recipe *recipe, int32_t step, const char *name, double *numbers,
                       int32_t capacity);

/* Appends one step, or all for -1, with file names as they were opened. */
void pxf_recipe_text(const pxf_recipe *recipe, int32_t step, pxf_text *text);

/* Replaces the input's `picture` by the one that is `wanted`, or by the result for NULL. `input` is
 * the shape of the chain's input. Several graphs of one recipe may be alive at once; none is used
 * after the recipe has changed. */
pxf_status pxf_recipe_lower(pxf_recipe *recipe, const char *wanted, pxf_graph *graph,
                            const pxf_image *input, pxf_picture *picture, pxf_error *error);

/* The same for a mask: only the steps that move pixels, on the way from the input to the picture.
 */
pxf_status pxf_recipe_lower_geometry(pxf_recipe *recipe, const char *wanted, pxf_graph *graph,
                                     const pxf_image *input, pxf_picture *picture,
                                     pxf_error *error);

#endif
