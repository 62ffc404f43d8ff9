/* Point code as a program on 8-bit or 16-bit codes, where that gives exactly the rounded result:
 * comparisons, choices, extremes, sums and differences, and a last product. */
#include "cpu/lower/machine.h"
#include "cpu/lower/program.h"

#include <math.h>

/* How a value may differ from the real one, for all that uses it. */
typedef enum freedom {
    MAY_ROUND, /* and saturate */
    MAY_SATURATE,
    MAY_NOTHING,
} freedom;

typedef struct code_writer {
    pxf_build *build;
    const pxf_point_code *program;
    pxf_machine_code code;
    freedom *freedoms;
    double top; /* the greatest code */
} code_writer;

static float value_of(const code_writer *job, double code)
{
    return (float)(code / job->top);
}

static bool is_code(const code_writer *job, double number)
{
    return number >= 0 && number <= 1 && value_of(job, round(number * job->top)) == (float)number;
}

static int32_t ask(code_writer *job, int32_t index, freedom allowed)
{
    job->freedoms[index] = PXF_MAX(job->freedoms[index], allowed);
    return index;
}

static int32_t add_number(code_writer *job, double number)
{
    return pxf_machine_add_constant(&job->code, number, number, 1);
}

static bool set(code_writer *job, int32_t index, pxf_code_op op, int32_t a, int32_t b, int32_t c)
{
    pxf_machine_set_operation(&job->code, index,
                              job->build->rows->machine.on_codes[job->code.coding.element][op],
                              (int32_t[]){a, b, c}, op == PXF_CODE_SELECT ? 3 : 2);
    return true;
}

/* Sets value `index` to instruction `sum`, if that adds or subtracts two things. Given `size`, it
 * must subtract, and the sign is dropped. */
static bool translate_sum(code_writer *job, int32_t index, int32_t sum, bool size)
{
    pxf_linear linear;
    if (!pxf_linear_of(job->program, sum, NULL, &linear) ||
        linear.count + (linear.bias != 0) != 2 || !is_code(job, fabs(linear.bias)))
        return false;
    const double signs[] = {linear.weight[0],
                            linear.count == 2 ? linear.weight[1] : copysign(1, linear.bias)};
    if (fabs(signs[0]) != 1 || fabs(signs[1]) != 1 || signs[0] + signs[1] < 0 ||
        (size && signs[0] == signs[1]))
        return false;
    const int32_t terms[] = {ask(job, linear.atom[0], MAY_NOTHING),
                             linear.count == 2 ? ask(job, linear.atom[1], MAY_NOTHING)
                                               : add_number(job, fabs(linear.bias))};
    return set(job, index,
               size                   ? PXF_CODE_DISTANCE
               : signs[0] == signs[1] ? PXF_CODE_ADD
                                      : PXF_CODE_SUB,
               terms[signs[0] < 0], terms[signs[0] > 0], 0);
}

/* A number between two codes is replaced by the one that makes the comparison come out the same. */
static bool translate_comparison(code_writer *job, int32_t index)
{
    const pxf_instruction *instruction = &job->program->code[index];
    int32_t operands[2];
    for (int32_t k = 0; k < 2; k++) {
        const pxf_instruction *operand = &job->program->code[instruction->operand[k]];
        if (instruction->op == PXF_OP_EQUAL || !pxf_instruction_is_number(operand) ||
            is_code(job, operand->number)) {
            operands[k] = ask(job, instruction->operand[k], MAY_NOTHING);
            continue;
        }
        if (isnan(operand->number))
            return false;
        /* Beyond all codes, the outcome is that of comparing a sample with itself. */
        if (operand->number < 0 || operand->number > 1) {
            const int32_t sample = ask(job, instruction->operand[!k], MAY_NOTHING);
            const bool holds = (operand->number > 1) == k;
            return set(job, index, holds ? PXF_CODE_LESS_EQUAL : PXF_CODE_LESS, sample, sample, 0);
        }
        const double below = floor(operand->number * job->top);
        operands[k] =
            add_number(job, value_of(job, below + ((instruction->op == PXF_OP_LESS) == k)));
    }
    return set(job, index, PXF_CODE_LESS + (instruction->op - PXF_OP_LESS), operands[0],
               operands[1], 0);
}

/* A table of zeros and then ones is a comparison. */
static bool translate_step(code_writer *job, int32_t index)
{
    const pxf_instruction *instruction = &job->program->code[index];
    const float *entries = job->build->pass->tables[instruction->index].entries;
    int32_t zeros = 0, end;
    while (zeros <= UINT8_MAX && entries[zeros] == 0)
        zeros++;
    for (end = zeros; end <= UINT8_MAX && entries[end] == 1;)
        end++;
    return job->top == UINT8_MAX && zeros && end > UINT8_MAX &&
           set(job, index, PXF_CODE_LESS, add_number(job, value_of(job, zeros - 1)),
               ask(job, instruction->operand[0], MAY_NOTHING), 0);
}

static bool is_comparison(pxf_op op)
{
    return op >= PXF_OP_LESS && op <= PXF_OP_EQUAL;
}

static bool translate(code_writer *job, int32_t index)
{
    const pxf_instruction *instruction = &job->program->code[index];
    const int32_t *in = instruction->operand;
    pxf_machine_value *value = &job->code.values[index];
    freedom allowed = job->freedoms[index];
    if (instruction->facts.low >= 0 && instruction->facts.high <= 1)
        allowed = PXF_MIN(allowed, MAY_SATURATE);
    if (pxf_instruction_is_number(instruction)) {
        const double number =
            allowed == MAY_NOTHING ? instruction->number : fmin(fmax(instruction->number, 0), 1);
        const int32_t uses = value->uses;
        *value = job->code.values[add_number(job, number)];
        value->uses = uses;
        return !isnan(instruction->number) && (allowed == MAY_ROUND || is_code(job, number));
    }
    if (is_comparison(instruction->op))
        return translate_comparison(job, index);
    switch (instruction->op) {
    case PXF_OP_READ:
        value->input = pxf_build_read(job->build, instruction);
        return pxf_coding_equal(value->input.node->coding, job->code.coding);
    case PXF_OP_MIN:
    case PXF_OP_MAX:
        return set(job, index, instruction->op == PXF_OP_MIN ? PXF_CODE_MIN : PXF_CODE_MAX,
                   ask(job, in[0], allowed), ask(job, in[1], allowed), 0);
    case PXF_OP_SELECT:
        return is_comparison(job->program->code[in[0]].op) &&
               set(job, index, PXF_CODE_SELECT, in[0], ask(job, in[1], allowed),
                   ask(job, in[2], allowed));
    case PXF_OP_TABLE:
        return translate_step(job, index);
    case PXF_OP_ABS:
        return translate_sum(job, index, in[0], true);
    case PXF_OP_MUL:
        return allowed == MAY_ROUND && set(job, index, PXF_CODE_MUL, ask(job, in[0], MAY_NOTHING),
                                           ask(job, in[1], MAY_NOTHING), 0);
    default:
        return allowed != MAY_NOTHING && translate_sum(job, index, index, false);
    }
}

bool pxf_build_on_codes(pxf_build *build, const pxf_point_code *program, int32_t index,
                        pxf_coding coding, pxf_signal *result)
{
    if (coding.element != PXF_ELEMENT_U8 && coding.element != PXF_ELEMENT_U16)
        return false;
    /* Each instruction adds at most one constant, for it is not all numbers. */
    const int32_t length = index + 1;
    code_writer job = {
        build,
        program,
        {.values = pxf_build_alloc(build, 2 * (size_t)length, sizeof(pxf_machine_value)),
         .length = length,
         .results = {index},
         .result_count = 1,
         .on_codes = true,
         .coding = coding},
        pxf_build_alloc(build, length, sizeof(freedom)),
        round(1 / coding.unit)};
    job.code.values[index].uses = 1;
    for (int32_t i = index; i >= 0; i--)
        if (job.code.values[i].uses && !translate(&job, i))
            return false;
    *result = (pxf_signal){pxf_build_machine(build, &job.code), 0, 0, 1};
    return result->node->input_count > 0;
}
