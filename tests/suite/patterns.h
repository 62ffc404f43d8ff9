/* Random steps, for chains.c. */
#ifndef SUITE_PATTERNS_H
#define SUITE_PATTERNS_H

#include "suite/suite.h"

/* What a step of a graph may read. */
typedef struct suite_names {
    const char *any[16],
        *same_size[16]; /* pictures; the second have the size of the step's input */
    int32_t any_count, same_size_count;
    bool remembers;        /* it may read them through `previous` */
    const char *variables; /* the statements that define them, to which it may add */
    int32_t variable_count;
} suite_names;

/* A step that reads no picture of the chain's. `names` is NULL in a straight chain. */
const char *suite_random_step(test_random *random, suite_names *names);

/* A step that reads at least one. */
const char *suite_random_join(test_random *random, suite_names *names);

/* Expands a pattern. */
const char *suite_random_text(test_random *random, const char *pattern);

#endif
