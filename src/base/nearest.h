/* Finds the known name that a mistyped one is most like. */
#ifndef PXF_BASE_NEAREST_H
#define PXF_BASE_NEAREST_H

#include "base/text.h"

/* Set `wanted` and `length`, and leave the rest at zero. */
typedef struct pxf_nearest {
    const char *wanted;
    size_t length;
    const char *best; /* NULL until a name is near enough */
    size_t best_length, distance;
} pxf_nearest;

void pxf_nearest_offer(pxf_nearest *nearest, const char *name, size_t length);

/* Appends "; did you mean 'name'?" if there is such a name. */
bool pxf_nearest_suggest(const pxf_nearest *nearest, pxf_text *text);

#endif
