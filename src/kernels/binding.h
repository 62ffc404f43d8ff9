/* Which of a kernel's images and buffers get a chain's input and give its result. */
#ifndef PXF_KERNELS_BINDING_H
#define PXF_KERNELS_BINDING_H

#include "kernels/entry.h"

/* Indices of variables. A generator has no input, and in place the two are equal. */
typedef struct pxf_roles {
    int32_t input, output; /* -1 for none */
} pxf_roles;

/* Fills in the roles that are -1. `given` marks the variables that the user has fed with something
 * else, and may be NULL. */
pxf_roles pxf_roles_choose(const pxf_entry *entry, const bool *given, pxf_roles fixed);

/* Sets the type and layout of `shape` to what a variable takes; `wanted` is the user's choice, and
 * may be NULL. */
pxf_status pxf_variable_texel(const pxf_variable *variable, const pxf_image *wanted,
                              pxf_image *shape, pxf_error *error);

/* Whether two are both images, or buffers of one type of number. */
bool pxf_variables_alike(const pxf_variable *a, const pxf_variable *b);

/* The shape of the zeros for an image or a buffer that gets no pixels. */
pxf_image pxf_variable_scratch(const pxf_variable *variable, const pxf_variable *output,
                               const pxf_image *output_shape);

#endif
