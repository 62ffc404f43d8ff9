/* Weighted sums of rows, in the cheapest arithmetic that keeps within the error allowed. */
#ifndef PXF_CPU_LOWER_SUM_H
#define PXF_CPU_LOWER_SUM_H

#include "cpu/lower/build.h"

/* The sample at (x, y) from the pixel, times a weight. */
typedef struct pxf_term {
    double weight;
    pxf_signal signal;
    int32_t x, y;
} pxf_term;

/* All terms have one element type. */
typedef struct pxf_formula {
    const pxf_term *terms;
    int32_t count;
    double bias;
} pxf_formula;

typedef struct pxf_sum {
    pxf_formula formula;
    pxf_element element; /* of the terms */
    pxf_coding coding;
    double low, high;
    double error; /* leaving out the rounding to a coding that was asked for */
    bool is_fixed;
    pxf_fixed_sum fixed;
    pxf_real_sum real;
} pxf_sum;

/* With a result in this coding, or in whichever suits it. */
const pxf_sum *pxf_sum_into(pxf_build *build, const pxf_formula *formula, pxf_coding coding,
                            double budget);
const pxf_sum *pxf_sum_for(pxf_build *build, const pxf_formula *formula, pxf_precision precision);

/* Roughly, in vector operations for each sample. */
float pxf_sum_cost(const pxf_sum *sum);

/* `in` has a row for each term. */
void pxf_sum_run(const pxf_rows *rows, const pxf_sum *sum, void *out, const void *const *in,
                 size_t count);

/* Sums terms around each pixel. `window` has the rows of one input of the node, from its radius
 * above and to the left; `taps` has room for the terms. */
void pxf_sum_run_window(const pxf_rows *rows, const pxf_sum *sum, const pxf_cpu_node *node,
                        void *out, const void *const *window, const void **taps, size_t count);

/* A node that sums the formula's signals at each pixel. */
pxf_signal pxf_build_mix(pxf_build *build, const pxf_formula *formula, const pxf_sum *sum);

/* A formula over a window of any of the signals, less the weights of zero. */
pxf_formula pxf_formula_window(pxf_build *build, const pxf_signals *signals, const float *weights,
                               int32_t radius_x, int32_t radius_y, pxf_edge edge);

#endif
