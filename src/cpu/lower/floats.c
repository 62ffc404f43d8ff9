/* Point code as a program on floats, which can run any of it. */
#include "cpu/lower/machine.h"
#include "cpu/lower/power.h"
#include "cpu/lower/program.h"
#include "plan/traits.h"

#include <float.h>
#include <math.h>

/* In a sum whose terms are no larger than this in all, float32's rounding is far below a 16-bit
 * code, whatever their order. */
static const double MAX_LOOSE_SIZE = 8;

enum { POWER_COST = 12, COSTLY_COST = 20 };

typedef struct float_writer {
    pxf_build *build;
    const pxf_point_code *program;
    pxf_machine_code code;
    int32_t *uses; /* by the instructions, before any are joined */
} float_writer;

/* A power with a fixed exponent becomes one step, together with the MAX that usually guards its
 * base. */
static bool translate_power(float_writer *job, int32_t index)
{
    const pxf_instruction *code = job->program->code, *base = &code[code[index].operand[0]];
    const pxf_instruction *exponent = &code[code[index].operand[1]];
    pxf_power power;
    if (!pxf_instruction_is_number(exponent) || !pxf_power_approximate(&power, exponent->number))
        return false;
    const pxf_instruction *floor = &code[base->operand[1]];
    power.has_floor = base->op == PXF_OP_MAX && pxf_instruction_is_number(floor) &&
                      floor->number >= 0 && floor->number <= 1;
    power.floor = power.has_floor ? floor->number : 0;
    pxf_machine_set_operation(&job->code, index, &job->build->rows->machine.power,
                              power.has_floor ? base->operand : code[index].operand, 1);
    job->code.values[index].operation.model.power =
        pxf_build_copy(job->build, &power, 1, sizeof power);
    job->code.cost += POWER_COST;
    return true;
}

/* A sum that is only rounded to integers may be multiplied out, if nothing large cancels in it. */
static bool find_loose_sum(const float_writer *job, int32_t index, pxf_linear *linear)
{
    if (job->uses[index] || job->code.coding.element == PXF_ELEMENT_F32 ||
        !pxf_linear_of(job->program, index, NULL, linear))
        return false;
    double size = fabs(linear->bias);
    bool reads_only = true;
    for (int32_t k = 0; k < linear->count; k++) {
        const pxf_instruction *atom = &job->program->code[linear->atom[k]];
        size += fabs(linear->weight[k]) * fmaxf(-atom->facts.low, atom->facts.high);
        reads_only &= atom->op == PXF_OP_READ;
    }
    return reads_only && size <= MAX_LOOSE_SIZE;
}

/* What a reduction has found, such as the span that `normalize` divides by, has no whole multiples
 * to keep exact but itself. So a product will do, by an inverse in two parts. Both are positive,
 * so that an infinity stays one. */
static bool translate_scaling(float_writer *job, int32_t index)
{
    const pxf_instruction *division = &job->program->code[index],
                          *divisor = &job->program->code[division->operand[1]];
    if (division->op != PXF_OP_DIV || divisor->op != PXF_OP_CONST ||
        divisor->index != PXF_FOUND_NUMBER)
        return false;
    const double inverse = 1.0 / divisor->number;
    const float most = (float)inverse < inverse ? (float)inverse : nextafterf((float)inverse, 0),
                rest = (float)(inverse - most);
    if (!isnormal(most) || !(rest >= FLT_MIN) ||
        most * divisor->number + rest * divisor->number != 1)
        return false;
    pxf_machine_set_operation(&job->code, index, &job->build->rows->machine.fine_scale,
                              division->operand, 1);
    job->code.values[index].operation.model.weight = most;
    job->code.values[index].operation.model.bias = rest;
    return true;
}

static bool translate_sum(float_writer *job, int32_t index)
{
    pxf_machine_value *value = &job->code.values[index];
    pxf_linear linear;
    const bool is_loose = find_loose_sum(job, index, &linear);
    if (!is_loose && !pxf_linear_of(job->program, index, job->uses, &linear))
        return false;
    value->kind = PXF_VALUE_SUM;
    value->count = linear.count;
    value->sum.bias = linear.bias;
    value->sum.is_loose = is_loose;
    for (int32_t k = 0; k < linear.count; k++) {
        value->sum.weight[k] = linear.weight[k];
        job->code.values[value->operand[k] = linear.atom[k]].uses++;
    }
    return true;
}

static void translate_operation(float_writer *job, int32_t index)
{
    const pxf_instruction *instruction = &job->program->code[index];
    const pxf_op op = instruction->op;
    const pxf_instruction *inner = &job->program->code[instruction->operand[0]];
    if (op == PXF_OP_ABS && inner->op == PXF_OP_SUB) {
        pxf_machine_set_operation(&job->code, index,
                                  job->build->rows->machine.on_floats[PXF_OP_DISTANCE],
                                  inner->operand, 2);
        return;
    }
    pxf_machine_set_operation(&job->code, index, job->build->rows->machine.on_floats[op],
                              instruction->operand, pxf_op_operands(op));
    if (op == PXF_OP_FETCH) {
        const pxf_table *table = &job->build->pass->tables[instruction->index];
        job->code.values[index].operation.model.table.entries = table->entries;
        job->code.values[index].operation.model.table.count = table->count;
    }
    job->code.cost += pxf_op_cost(op) >= pxf_op_cost(PXF_OP_FETCH) ? COSTLY_COST : 0;
}

static void translate(float_writer *job, int32_t index)
{
    const pxf_instruction *instruction = &job->program->code[index];
    pxf_machine_value *value = &job->code.values[index];
    if (instruction->op == PXF_OP_READ) {
        value->input = pxf_build_read(job->build, instruction);
    } else if (instruction->op == PXF_OP_TABLE) {
        value->input =
            pxf_build_table(job->build, job->program, index, pxf_coding_for(0), &(double){0});
    } else if (pxf_instruction_is_number(instruction)) {
        value->kind = PXF_VALUE_CONSTANT;
        for (size_t i = 0; i < sizeof value->pattern; i += sizeof(float))
            pxf_encode_sample(pxf_coding_for(0), instruction->number, value->pattern + i);
    } else if (!(instruction->op == PXF_OP_POW && translate_power(job, index)) &&
               !translate_sum(job, index) && !translate_scaling(job, index)) {
        translate_operation(job, index);
    }
}

pxf_cpu_node *pxf_build_on_floats(pxf_build *build, const pxf_stage *stage, const int32_t *results,
                                  int32_t count, pxf_coding coding)
{
    return pxf_build_packed_floats(build, stage, results, count, coding,
                                   pxf_build_packing(build, coding));
}

pxf_cpu_node *pxf_build_packed_floats(pxf_build *build, const pxf_stage *stage,
                                      const int32_t *results, int32_t count, pxf_coding coding,
                                      pxf_packing packing)
{
    const pxf_point_code *program = &stage->input;
    float_writer job = {
        build,
        program,
        {.values = pxf_build_alloc(build, program->length, sizeof(pxf_machine_value)),
         .length = program->length,
         .result_count = count,
         .coding = coding,
         .packing = packing},
        pxf_build_alloc(build, program->length, sizeof(int32_t))};
    for (int32_t c = 0; c < count; c++)
        job.code.values[job.code.results[c] = results[c]].uses++;
    for (int32_t i = program->length - 1; i >= 0; i--)
        for (int32_t k = 0;
             (job.uses[i] || job.code.values[i].uses) && k < pxf_op_operands(program->code[i].op);
             k++)
            job.uses[program->code[i].operand[k]]++;
    /* A result that later code uses too is no part of that code's sum. */
    for (int32_t c = 0; c < count; c++)
        job.uses[results[c]] += job.uses[results[c]] > 0;
    for (int32_t i = program->length - 1; i >= 0; i--)
        if (job.code.values[i].uses)
            translate(&job, i);
    pxf_cpu_node *node = pxf_build_machine(build, &job.code);
    node->width = stage->input_width;
    node->height = stage->input_height;
    node->step = pxf_build_step(build);
    return node;
}
