/* Checks of the row functions. A check draws its arguments from `random`, takes its rows from the
 * trial and makes one CALL. It runs once for each level with one seed, and the outputs must agree.
 */
#ifndef TEST_CPU_TRIAL_H
#define TEST_CPU_TRIAL_H

#include "cpu/lower/build.h"
#include "support/support.h"

enum { TRIAL_MAX_ROWS = 96 };

typedef struct trial_row {
    uint8_t *data;
    size_t bytes, padding;
    pxf_element element;
    double tolerance; /* in codes; for floats, absolute or relative */
    bool is_compared;
} trial_row;

typedef struct trial {
    const pxf_rows *rows;
    int32_t variant;
    size_t count; /* the length of the rows */
    test_random random;

    int32_t side; /* 0 or 1: two trials that are compared differ in their memory and its junk */
    trial_row row[TRIAL_MAX_ROWS];
    int32_t row_count;
    int32_t calls, made;
    double seconds;
} trial;

typedef struct trial_check {
    const char *name;
    void (*run)(trial *self);
    int32_t variants;
} trial_check;

/* Each list ends with an empty entry. */
extern const trial_check alpha_checks[], move_checks[], point_checks[], resampling_checks[],
    sum_checks[], window_checks[];

bool trial_again(trial *self);
#define CALL(self, function, ...)                                                                  \
    while (trial_again(self))                                                                      \
    (self)->rows->function(__VA_ARGS__)

/* Guard bytes precede each row, and an unreadable page follows its padding. Inputs are random over
 * every code, or over 0..1. */
void *trial_input(trial *self, pxf_element element, size_t count);
void *trial_output(trial *self, pxf_element element, size_t count, double tolerance);
void *trial_exact_input(trial *self, pxf_element element, size_t count);
void *trial_exact_output(trial *self, size_t bytes);
void *trial_scratch(trial *self, size_t bytes);

float *trial_floats(trial *self, size_t count, double low, double high);

static inline int32_t trial_int(trial *self, int32_t low, int32_t high)
{
    return test_random_int(&self->random, low, high);
}

/* What brings an element's codes to about 0..1. */
float trial_unit(pxf_element element);

/* Into any element; `tolerance` is then what float32's rounding may change. */
pxf_packing trial_packing(trial *self, double *tolerance);

/* Fails if a guard has changed or an output differs. */
void trial_compare(const trial *got, const trial *wanted, const char *what);

#endif
