/* The macros of portable.h as inline PTX, for the dialects that NVIDIA compiles from C. */
#ifndef PXF_GPU_GEN_DIALECT_PTX_H
#define PXF_GPU_GEN_DIALECT_PTX_H

#include "gpu/gen/dialect/dialect.h"

/* The dialect defines NEAR_SIN and NEAR_COS, and SHARED as what a pointer to shared memory says. */
void pxf_ptx_write_macros(const pxf_outline *outline, pxf_text *source);

#endif
