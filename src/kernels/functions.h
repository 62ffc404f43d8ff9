/* The functions that a source defines, and which of them an entry reaches. */
#ifndef PXF_KERNELS_FUNCTIONS_H
#define PXF_KERNELS_FUNCTIONS_H

#include "kernels/scan.h"

/* The '{' of the function that is defined under this name here; else NULL. */
const pxf_token *pxf_function_body(const pxf_token *name);

/* The tokens without the functions that `root` does not call, be it through others or through
 * macros. They do not compile. Without memory it gives `all`. */
const pxf_token *pxf_functions_reached(pxf_arena *arena, const pxf_token *all, const char *root);

#endif
