/* Lowering a stage's point code. Each result takes the cheapest way that is exact enough: a table
 * (program.c), a program on codes (codes.c), a sum in integers (linear.c finds it; sum.h and
 * pixel_sum.c run it), or else a program on floats (floats.c). */
#ifndef PXF_CPU_LOWER_PROGRAM_H
#define PXF_CPU_LOWER_PROGRAM_H

#include "cpu/lower/build.h"

/* The rows that a primitive prefers as its input. */
typedef enum pxf_input_format {
    PXF_INPUT_FLOATS,    /* it reads nothing else */
    PXF_INPUT_ANY,       /* whatever is cheapest to make */
    PXF_INPUT_NARROW,    /* it gains enough from 8 or 16 bits to pay for a conversion */
    PXF_INPUT_WITH_FILL, /* it copies them beside a fill colour, which the coding must hold too */
} pxf_input_format;

/* Lowers a stage's point code. The results all have one coding. The error that this adds is taken
 * from `precision->error_budget`. */
pxf_signals pxf_lower_program(pxf_build *build, const pxf_stage *stage, pxf_precision *precision,
                              pxf_input_format format);

/* An instruction as a weighted sum of others, its atoms, which are not sums themselves. */
typedef struct pxf_linear {
    int32_t count;
    int32_t atom[PXF_MAX_TERMS];
    double weight[PXF_MAX_TERMS], bias;
} pxf_linear;

bool pxf_instruction_is_number(const pxf_instruction *instruction);

/* False if the instruction is no sum. Given the `uses` of each instruction, it only joins additions
 * whose results have no other use; given NULL it also multiplies out, which is right for integers
 * but could lose precision in floats. */
bool pxf_linear_of(const pxf_point_code *program, int32_t index, const int32_t *uses,
                   pxf_linear *linear);

/* The same with every addition joined, and nothing multiplied out. */
bool pxf_linear_as_written(pxf_build *build, const pxf_point_code *program, int32_t index,
                           pxf_linear *linear);

/* What a READ reads. */
pxf_signal pxf_build_read(const pxf_build *build, const pxf_instruction *read);

/* A node that looks up a TABLE. In fixed point it may be off by up to `*error`, which then becomes
 * what it is off by. */
pxf_signal pxf_build_table(pxf_build *build, const pxf_point_code *program, int32_t index,
                           pxf_coding coding, double *error);

/* False unless integer operations on the codes of `coding` give the instruction, rounded. */
bool pxf_build_on_codes(pxf_build *build, const pxf_point_code *program, int32_t index,
                        pxf_coding coding, pxf_signal *result);

/* False unless the instruction compares bytes with fixed point, either of them perhaps offset, and
 * `coding` is bytes. */
bool pxf_build_comparison(pxf_build *build, const pxf_point_code *program, int32_t index,
                          pxf_coding coding, pxf_signal *result);

/* A node that works these instructions out in floats, one for each plane. */
pxf_cpu_node *pxf_build_on_floats(pxf_build *build, const pxf_stage *stage, const int32_t *results,
                                  int32_t count, pxf_coding coding);

/* The same, rounded otherwise than the coding has it. */
pxf_cpu_node *pxf_build_packed_floats(pxf_build *build, const pxf_stage *stage,
                                      const int32_t *results, int32_t count, pxf_coding coding,
                                      pxf_packing packing);

/* For a sum of narrow atoms: false unless they are the colours of packed pixels, and the error is
 * within `budget`, from which it is then taken. */
bool pxf_build_pixel_sum(pxf_build *build, const pxf_point_code *program, int32_t index,
                         const pxf_linear *linear, pxf_coding coding, double *budget,
                         pxf_signal *result);

/* The same in floats, for any element; NULL unless the pixels have three samples. */
pxf_cpu_node *pxf_build_pixel_mix(pxf_build *build, const pxf_point_code *program, int32_t index,
                                  pxf_coding coding);

/* Makes whole pixels for a store, if each of its colours is such a sum and any alpha is kept. */
bool pxf_build_colour_matrix(pxf_build *build, const pxf_stage *store, pxf_coding coding,
                             double *budget, pxf_signals *made);

/* Makes whole pixels of four samples, if a program only weights colours by alpha or undoes that. If
 * `is_narrow`, products of bytes are words in place of `coding`. */
bool pxf_build_weighing(pxf_build *build, const pxf_point_code *program, pxf_coding coding,
                        bool is_narrow, pxf_signals *made);

/* A copy of a pass, with all numbers that one run knows folded into its point code. */
pxf_pass *pxf_pass_specialise(pxf_build *build, const pxf_pass *pass, const pxf_view *slots,
                              pxf_clock clock);

/* Tightens the bounds in a stage of that copy, and makes tables of its first `count` results where
 * that has become possible. The stages that it reads must have been lowered. */
void pxf_refine_program(pxf_build *build, const pxf_stage *stage, int32_t count);

/* In that copy, the `index` of a CONST that follows from a reduction. */
enum { PXF_FOUND_NUMBER = -2 };

/* Whether that copy may differ between runs with the same binding. */
bool pxf_pass_varies_by_run(const pxf_pass *pass);

/* The samples for each pixel in the rows of the pass's stages. */
static inline int32_t pxf_build_step(const pxf_build *build)
{
    const pxf_pass *pass = build->pass;
    return pass->flat
               ? pxf_layout_describe(pass->slots[pxf_pass_sink(pass)->slot].shape.layout)->samples
               : 1;
}

#endif
