/* A step as data, for the steps that the library itself adds to a chain. */
#ifndef PXF_CHAIN_COMPOSE_H
#define PXF_CHAIN_COMPOSE_H

#include "chain/syntax.h"

enum { PXF_SPEC_VALUES = 4, PXF_SPEC_NUMBERS = 4 };

/* A word, one number or a list of several. With none of these it ends the step's values. */
typedef struct pxf_value_spec {
    const char *key; /* NULL if positional; those come first */
    const char *word;
    int32_t count;
    double numbers[PXF_SPEC_NUMBERS];
} pxf_value_spec;

typedef struct pxf_step_spec {
    const pxf_filter *filter;
    pxf_value_spec values[PXF_SPEC_VALUES];
} pxf_step_spec;

#define PXF_NUMBER_SPEC(number)                                                                    \
    {                                                                                              \
        .count = 1, .numbers = {(number) }                                                         \
    }

/* The call that the parser would make of the same step. It points into the arena and into `spec`.
 * False when memory runs out. */
bool pxf_compose_call(const pxf_step_spec *spec, pxf_arena *arena, pxf_call *call);

#endif
