/* The module that turns HLSL and Vulkan's GLSL into OpenGL's, through SPIR-V. */
#ifndef PXF_KERNELS_TRANSLATOR_H
#define PXF_KERNELS_TRANSLATOR_H

#include "base/text.h"

/* Images, buffers, blocks and their members get names that are safe in GLSL, PXF_SAFE_NAME and a
 * number. The result ends with a comment for each: PXF_NAME_NOTE, that name, a space, and the
 * source's own name, followed for a sampled texture by a space and its sampler's. */
#define PXF_SAFE_NAME "pxf_n"
#define PXF_NAME_NOTE "\n//name "

/* `hlsl_entry` is NULL for GLSL. A source that is refused is PXF_ERROR_KERNEL, with the compiler's
 * log as the message. */
typedef pxf_status pxf_translate_fn(const char *source, const char *hlsl_entry, pxf_text *glsl,
                                    pxf_error *error);

/* The module's entry points. The second only runs the preprocessor, on OpenGL's GLSL. */
PXF_API pxf_translate_fn pxf_translate_1, pxf_preprocess_1;

/* The two steps of translation. The SPIR-V is whole words. */
pxf_status pxf_to_spirv(const char *source, const char *hlsl_entry, pxf_text *spirv,
                        pxf_error *error);
pxf_status pxf_from_spirv(const pxf_text *spirv, bool from_hlsl, pxf_text *glsl, pxf_error *error);

#endif
