/* The operators and functions of `expr`. */
#ifndef REFERENCE_FUNCTIONS_H
#define REFERENCE_FUNCTIONS_H

#include "reference/real.h"

/* `name` is a function's, or an operator as it is written. */
ref_real ref_call(const char *name, const ref_real *operands, int count);

typedef struct ref_vector {
    ref_real part[4];
    int size; /* 1 for a number */
} ref_vector;

ref_vector ref_call_on_vectors(const char *name, const ref_vector *operands, int count);

#endif
