/* Bounds how an error grows on its way to the result, and shares out what the result can bear. */
#include "plan/nodes.h"

#include <math.h>

/* Below half a code, so that a flat image comes back unchanged. */
static const double BUDGET = 0.4 / 255;

/* Tracing every stage through every later one costs too much beyond this. */
enum { MOST_STAGES = 32 };

static double size_of(const pxf_instruction *instruction)
{
    return fmaxf(-instruction->facts.low, instruction->facts.high);
}

static double scaled(double error, double gain)
{
    return error > 0 ? error * gain : 0;
}

static bool is_square(const pxf_instruction *instruction, pxf_op op)
{
    return instruction->op == op && instruction->operand[0] == instruction->operand[1];
}

/* A root is steep near zero, but the length of a vector moves no further than its end. */
static double root_error(const pxf_point_code *program, const pxf_instruction *sum,
                         const double *errors)
{
    const pxf_instruction *rest = &program->code[sum->operand[2]];
    return is_square(sum, PXF_OP_MAD) && is_square(rest, PXF_OP_MUL)
               ? hypot(errors[sum->operand[0]], errors[rest->operand[0]])
               : INFINITY;
}

static double instruction_error(const pxf_point_code *program, const pxf_instruction *instruction,
                                const double *errors)
{
    double error[3] = {0};
    for (int32_t k = 0; k < pxf_op_operands(instruction->op); k++)
        error[k] = errors[instruction->operand[k]];
    if (error[0] + error[1] + error[2] == 0)
        return 0;
    const pxf_instruction *a = &program->code[instruction->operand[0]];
    const pxf_instruction *b = &program->code[instruction->operand[1]];
    switch (instruction->op) {
    case PXF_OP_ADD:
    case PXF_OP_SUB:
        return error[0] + error[1];
    case PXF_OP_MUL:
    case PXF_OP_MAD:
        return scaled(error[0], size_of(b)) + scaled(error[1], size_of(a)) + error[2];
    case PXF_OP_DIV:
        return error[1] == 0 && b->facts.low > 0 ? error[0] / b->facts.low : INFINITY;
    case PXF_OP_MIN:
    case PXF_OP_MAX:
    case PXF_OP_ABS:
        return fmax(error[0], error[1]);
    case PXF_OP_SQRT:
        return root_error(program, a, errors);
    case PXF_OP_SELECT:
        return error[0] == 0 ? fmax(error[1], error[2]) : INFINITY;
    default:
        return INFINITY;
    }
}

static double stage_gain(const pxf_stage *stage)
{
    const pxf_traits traits = pxf_primitive_traits(&stage->primitive);
    if (traits.paints && stage->channels % 2)
        return 1;
    if (traits.couples || traits.makes_bytes)
        return INFINITY;
    pxf_lobes lobes = pxf_primitive_lobes(&stage->primitive);
    return lobes.positive + lobes.negative;
}

/* The error of the result for an error of 1 in every channel that stage `from` makes. */
static double gain_after(const pxf_pass *pass, int32_t from, const double *gains, double *errors)
{
    double made[MOST_STAGES][PXF_MAX_CHANNELS];
    memset(made, 0, (size_t)pass->stage_count * sizeof *made);
    for (int32_t c = 0; c < PXF_MAX_CHANNELS; c++)
        made[from][c] = 1;
    double worst = 1;
    for (int32_t s = from + 1; s < pass->stage_count; s++) {
        const pxf_point_code *program = &pass->stages[s].input;
        for (int32_t i = 0; i < program->length; i++) {
            const pxf_instruction *instruction = &program->code[i];
            errors[i] = instruction->op == PXF_OP_READ
                            ? made[instruction->index][instruction->channel]
                            : instruction_error(program, instruction, errors);
            if (isnan(errors[i]))
                errors[i] = INFINITY;
        }
        worst = 0;
        for (int32_t c = 0; program->length && c < pass->stages[s].channels; c++) {
            made[s][c] = scaled(errors[program->result[c]], gains[s]);
            worst = fmax(worst, made[s][c]);
        }
        /* Without a bound, any channel's error may reach all the others. */
        for (int32_t c = 0; isinf(gains[s]) && c < pass->stages[s].channels; c++)
            made[s][c] = worst;
    }
    return worst;
}

bool pxf_pass_share_error_budget(pxf_pass *pass, pxf_arena *scratch)
{
    const pxf_stage *sink = pxf_pass_sink(pass);
    if (sink->primitive.kind != PXF_STAGE_STORE || pass->slots[sink->slot].shape.type != PXF_U8 ||
        pass->stage_count > MOST_STAGES)
        return false;
    double gains[MOST_STAGES] = {0};
    int32_t longest = 0;
    for (int32_t s = 0; s < pass->stage_count; s++) {
        gains[s] = stage_gain(&pass->stages[s]);
        longest = PXF_MAX(longest, pass->stages[s].input.length);
    }
    const double budget = fmin(BUDGET, pxf_pass_tie_margin(pass, scratch));
    double *errors = pxf_arena_alloc(scratch, longest, sizeof *errors);
    bool changed = false;
    for (int32_t s = 0; errors && s < pass->stage_count; s++) {
        const double gain = fmax(gain_after(pass, s, gains, errors), 1) * (1 + gains[s]);
        const float share = (float)(budget / pass->stage_count / gain);
        changed |= share != pass->stages[s].error_budget;
        ((pxf_stage *)pass->stages)[s].error_budget = share;
    }
    return changed;
}
