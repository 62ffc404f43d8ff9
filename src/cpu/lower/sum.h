/* Weighted sums of rows, in the cheapest arithmetic that keeps within an error budget.
 *
 * A formula is the sum as real numbers. Planning tries 16-bit arithmetic with whole weights, which
 * is exact; then 16 bits with rounded Q15 weights, if its proved error fits the budget; and else
 * uses floats. */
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

/* Plans a sum. The first has its result in this coding, and the second in whichever suits it. */
const pxf_sum *pxf_sum_into(pxf_build *build, const pxf_formula *formula, pxf_coding coding,
                            double budget);
const pxf_sum *pxf_sum_for(pxf_build *build, const pxf_formula *formula, pxf_precision precision);

/* The absolute value of a fixed sum of two rows of words. */
const pxf_sum *pxf_sum_size(pxf_build *build, const pxf_sum *sum);

/* Roughly, in vector operations for each sample. */
float pxf_sum_cost(const pxf_sum *sum);

/* `in` has a row for each term.  */
static inline void pxf_sum_run(const pxf_rows *rows, const pxf_sum *sum, void *out,
                               const void *const *in, size_t count)
{
    if (!sum->is_fixed)
        rows->real_sum[sum->element](out, in, &sum->real, count);
    else if (sum->fixed.quads)
        rows->sum_along(out, in[0], (int32_t)((const uint8_t *)in[1] - (const uint8_t *)in[0]),
                        &sum->fixed, count);
    else
        rows->fixed_sum[sum->element](out, in, &sum->fixed, count);
}

/* Sums terms around each pixel of a row. `window` lists the rows of one of the node's inputs, from
 * the radius above and to the left. `taps` has room for the terms. */
static inline void pxf_sum_run_window(const pxf_flow *flow, const pxf_sum *sum,
                                      const pxf_cpu_node *node, const void *const *window,
                                      const void **taps, void *out, size_t count)
{
    const ptrdiff_t pixel = flow->rings[node->inputs->node->index].pixel;
    for (int32_t k = 0; k < sum->formula.count; k++) {
        const pxf_term *term = &sum->formula.terms[k];
        taps[k] = (const uint8_t *)window[node->radius[1] + term->y] +
                  (node->radius[0] + term->x) * pixel;
    }
    pxf_sum_run(flow->rows, sum, out, taps, count);
}

/* A node that sums the formula's signals at each pixel. */
pxf_signal pxf_build_mix(pxf_build *build, const pxf_formula *formula, const pxf_sum *sum);

/* Has the node that sums whole pixels of four samples keep the last as it is in `alpha`. False
 * unless that is its only input, of bytes. */
bool pxf_mix_keeps_alpha(pxf_signal colours, pxf_signal alpha);

/* The formula of a window, which serves each of the signals. Weights of zero are left out. */
pxf_formula pxf_formula_window(pxf_build *build, const pxf_signals *signals, const float *weights,
                               int32_t radius_x, int32_t radius_y, pxf_edge edge);

#endif
