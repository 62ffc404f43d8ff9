/* Finding the weighted sums in a point program. */
#include "cpu/lower/program.h"

#include <math.h>

/* Bounds the search, which would otherwise be exponential in a deep expression. */
enum { MAX_DEPTH = 6 };

typedef struct search {
    const pxf_instruction *code;
    const int32_t *uses;
    pxf_linear *linear;
} search;

bool pxf_instruction_is_number(const pxf_instruction *instruction)
{
    return instruction->op == PXF_OP_CONST || instruction->op == PXF_OP_UNIFORM;
}

/* Whether one factor of a product is a number. If so, gives that number and the other factor. */
static bool is_scaling(const search *in, const pxf_instruction *product, double *factor,
                       int32_t *other)
{
    for (int32_t side = 1; side >= (product->op == PXF_OP_DIV); side--) {
        const pxf_instruction *operand = &in->code[product->operand[side]];
        if (pxf_instruction_is_number(operand)) {
            *factor = product->op == PXF_OP_DIV ? 1.0 / operand->number : operand->number;
            *other = product->operand[!side];
            return isfinite(*factor);
        }
    }
    return false;
}

static bool is_sum(const search *in, const pxf_instruction *instruction, double *factor,
                   int32_t *other)
{
    pxf_op op = instruction->op;
    return op == PXF_OP_ADD || op == PXF_OP_SUB ||
           ((op == PXF_OP_MUL || op == PXF_OP_MAD || (op == PXF_OP_DIV && !in->uses)) &&
            is_scaling(in, instruction, factor, other));
}

static bool add_atom(pxf_linear *linear, int32_t index, double weight)
{
    int32_t k = 0;
    while (k < linear->count && linear->atom[k] != index)
        k++;
    if (k == PXF_MAX_TERMS)
        return false;
    linear->count = PXF_MAX(linear->count, k + 1);
    linear->atom[k] = index;
    linear->weight[k] += weight;
    return true;
}

static bool add(const search *in, int32_t index, double weight, int32_t depth, bool is_root)
{
    const pxf_instruction *instruction = &in->code[index];
    const int32_t *operand = instruction->operand;
    if (pxf_instruction_is_number(instruction)) {
        in->linear->bias += weight * instruction->number;
        return true;
    }
    double factor = 1;
    int32_t other = 0;
    bool joins = is_root || !in->uses || (in->uses[index] == 1 && fabs(weight) == 1);
    if (!depth || !joins || !is_sum(in, instruction, &factor, &other))
        return add_atom(in->linear, index, weight);
    if (instruction->op == PXF_OP_ADD || instruction->op == PXF_OP_SUB)
        return add(in, operand[0], weight, depth - 1, false) &&
               add(in, operand[1], instruction->op == PXF_OP_SUB ? -weight : weight, depth - 1,
                   false);
    return (instruction->op != PXF_OP_MAD || add(in, operand[2], weight, depth - 1, false)) &&
           add(in, other, weight * factor, depth - 1, false);
}

bool pxf_linear_of(const pxf_point_code *program, int32_t index, const int32_t *uses,
                   pxf_linear *linear)
{
    const search in = {program->code, uses, linear};
    double factor;
    int32_t other;
    if (!is_sum(&in, &program->code[index], &factor, &other))
        return false;
    /* Looking less deep gives fewer atoms, and at depth 1 they always fit. */
    int32_t depth = MAX_DEPTH;
    do
        *linear = (pxf_linear){0};
    while (!add(&in, index, 1, depth--, true));
    return true;
}

bool pxf_linear_as_written(pxf_build *build, const pxf_point_code *program, int32_t index,
                           pxf_linear *linear)
{
    int32_t *uses = pxf_build_alloc(build, (size_t)index + 1, sizeof *uses);
    for (int32_t i = 0; i <= index; i++)
        uses[i] = 1;
    return pxf_linear_of(program, index, uses, linear);
}
