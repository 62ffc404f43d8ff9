/* A kernel file as one text, with its includes in place, and the way back to the user's lines. */
#ifndef PXF_KERNELS_SOURCE_H
#define PXF_KERNELS_SOURCE_H

#include "base/resolver.h"
#include "kernels/scan.h"

typedef enum pxf_language { PXF_OPENCL_C, PXF_GLSL, PXF_HLSL, PXF_CUDA } pxf_language;

typedef struct pxf_source_line {
    const char *path;
    int32_t number;
} pxf_source_line;

typedef struct pxf_source {
    pxf_arena arena;
    const char *path;
    pxf_language language;
    const char *text; /* UTF-8 or another 8-bit code, with plain line ends and no #line */
    const pxf_token *tokens;
    const char *defines; /* the user's macros, as directives */
    pxf_source_line *lines;
    int32_t line_count;
} pxf_source;

/* Both lists end with NULL, and may be NULL. Free the source whatever the result. */
pxf_status pxf_source_load(pxf_source *source, pxf_resolver *resolver, const char *path,
                           const char *const *defines, const char *const *includes,
                           pxf_error *error);

/* The same for GLSL that need not be a kernel. Given `bytes`, they stand for the file's. */
pxf_status pxf_source_read(pxf_source *source, pxf_resolver *resolver, const char *path,
                           const char *bytes, size_t size, const char *const *includes,
                           pxf_error *error);
void pxf_source_free(pxf_source *source);

const char *pxf_language_name(pxf_language language);

/* The API that runs kernels in this language. */
pxf_api pxf_language_api(pxf_language language);

/* Whether a kernel is a function that is given its values and pointers as arguments. */
static inline bool pxf_language_has_arguments(pxf_language language)
{
    return language == PXF_OPENCL_C || language == PXF_CUDA;
}

/* How the #error begins that takes the place of an include that was not found. */
#define PXF_MISSING_INCLUDE "\"cannot find "

/* Appends "#define" for "NAME" or "NAME=VALUE". */
void pxf_define(pxf_text *text, const char *macro, size_t length);

/* Rewrites a compiler's log of `text`, which is the message, to name and quote the user's lines.
 * The compiler counted `lines_before` more ahead of it. */
void pxf_source_explain(const pxf_source *source, int32_t lines_before, pxf_error *error);

#endif
