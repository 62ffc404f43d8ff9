/* Programs for the machine of rows.h. One is first a list of values, each made from earlier ones,
 * which floats.c or codes.c writes; machine.c then puts the steps in order around the accumulator.
 */
#ifndef PXF_CPU_LOWER_MACHINE_H
#define PXF_CPU_LOWER_MACHINE_H

#include "cpu/lower/build.h"

typedef enum pxf_value_kind {
    PXF_VALUE_INPUT,
    PXF_VALUE_CONSTANT, /* may come anywhere in the list */
    PXF_VALUE_SUM,
    PXF_VALUE_OPERATION,
} pxf_value_kind;

typedef struct pxf_machine_value {
    pxf_value_kind kind;
    int32_t uses; /* by other values and as results; 0 leaves it out */
    int32_t count, operand[PXF_MAX_TERMS];
    union {
        pxf_signal input;
        uint8_t pattern[PXF_PIECE_BYTES]; /* of a constant, repeated */
        struct {
            double weight[PXF_MAX_TERMS], bias;
            bool is_loose; /* the inputs' units may be rounded into the weights */
        } sum;
        struct {
            const pxf_step_function *steps; /* by the operand that is in the accumulator */
            pxf_point_step model;
        } operation;
    };
} pxf_machine_value;

typedef struct pxf_machine_code {
    pxf_machine_value *values;
    int32_t length;
    int32_t results[PXF_MAX_CHANNELS], result_count;
    bool on_codes; /* the accumulator holds the samples of `coding`, and not floats */
    pxf_coding coding;
    pxf_packing packing; /* of results that are not on codes */
    float cost;
} pxf_machine_code;

/* Appends a constant, which has `number` in each colour and `last` as the last of `step` samples.
 */
int32_t pxf_machine_add_constant(pxf_machine_code *code, double number, double last, int32_t step);

/* Makes a value an operation, and counts the uses of its operands. */
void pxf_machine_set_operation(pxf_machine_code *code, int32_t index,
                               const pxf_step_function *steps, const int32_t *operands,
                               int32_t count);

/* A node with a plane for each result. It has the size of its inputs, if there are any. */
pxf_cpu_node *pxf_build_machine(pxf_build *build, pxf_machine_code *code);

/* Whole pixels, with the colours of one signal. The last sample is that of `alpha`, or given NULL,
 * opaque. */
pxf_signal pxf_build_set_alpha(pxf_build *build, pxf_signal colours, const pxf_signal *alpha);

#endif
