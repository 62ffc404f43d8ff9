/* Folds into a pass's point code the numbers that its plan may not rest on: live values, the clock,
 * and what a reduction has found. So `blend` at full opacity is only its mode, and `normalize` a
 * plain scaling. */
#include "cpu/lower/program.h"

#include <math.h>

typedef struct folding {
    const pxf_table *tables;
    pxf_clock clock;
    pxf_instruction *code;
} folding;

static bool is(const folding *job, int32_t index, float number)
{
    return pxf_instruction_is_number(&job->code[index]) && job->code[index].number == number;
}

/* Of the operands of a product. Infinity times 0 would be NaN. */
static bool is_scaled_to_nothing(const folding *job, const int32_t *in)
{
    const pxf_facts *facts = &job->code[in[0]].facts;
    return is(job, in[1], 0) && isfinite(facts->low) && isfinite(facts->high);
}

static bool fold_number(const folding *job, pxf_instruction *instruction)
{
    const pxf_op op = instruction->op;
    double in[3] = {0};
    bool is_found = op == PXF_OP_FETCH && job->tables[instruction->index].slot >= 0;
    if (op < PXF_OP_TIME || op == PXF_OP_READ)
        return false;
    for (int32_t k = 0; k < pxf_op_operands(op); k++) {
        if (!pxf_instruction_is_number(&job->code[instruction->operand[k]]))
            return false;
        in[k] = job->code[instruction->operand[k]].number;
        is_found |= job->code[instruction->operand[k]].index == PXF_FOUND_NUMBER;
    }
    if (op >= PXF_OP_FETCH) {
        const pxf_table *table = &job->tables[instruction->index];
        instruction->number =
            (float)pxf_table_fetch(table, op == PXF_OP_TABLE ? in[0] * UINT8_MAX + 0.5 : in[0]);
    } else {
        instruction->number =
            (float)(op == PXF_OP_TIME    ? job->clock.time
                    : op == PXF_OP_FRAME ? (double)job->clock.frame
                                         : pxf_op_evaluate(op, in[0], in[1], in[2]));
    }
    instruction->op = PXF_OP_CONST;
    instruction->index = is_found ? PXF_FOUND_NUMBER : 0;
    return true;
}

/* Rewrites a product by 0 or 1, and returns an earlier instruction that is equal to this one, or
 * itself.
 */
static int32_t simplify(const folding *job, int32_t index)
{
    pxf_instruction *instruction = &job->code[index];
    int32_t *in = instruction->operand;
    if (fold_number(job, instruction))
        return index;
    if (instruction->op == PXF_OP_MAD && is(job, in[2], 0))
        instruction->op = PXF_OP_MUL;
    const int32_t one = is(job, in[1], 1) ? 1 : is(job, in[0], 1) ? 0 : -1;
    /* a * 1 + b * 0, which is a mix that goes all the way. */
    if (instruction->op == PXF_OP_MAD && one >= 0 && job->code[in[2]].op == PXF_OP_MUL &&
        is(job, job->code[in[2]].operand[1], 0))
        return in[!one];
    if (instruction->op == PXF_OP_MAD && one >= 0) {
        instruction->op = PXF_OP_ADD;
        in[0] = in[!one];
        in[1] = in[2];
    }

    if (instruction->op == PXF_OP_MUL && is_scaled_to_nothing(job, in))
        *instruction = (pxf_instruction){.op = PXF_OP_CONST};
    if (instruction->op == PXF_OP_MUL && one >= 0)
        return in[!one];
    if (instruction->op == PXF_OP_SELECT && pxf_instruction_is_number(&job->code[in[0]]))
        return is(job, in[0], 0) ? in[2] : in[1];
    /* The same as (a - b) + b. */
    for (int32_t k = 0; instruction->op == PXF_OP_ADD && k < 2; k++)
        if (job->code[in[k]].op == PXF_OP_SUB && job->code[in[k]].operand[1] == in[!k])
            return job->code[in[k]].operand[0];
    return index;
}

static void fold_program(pxf_build *build, folding *job, pxf_point_code *program)
{
    int32_t *equal = pxf_build_alloc(build, program->length, sizeof *equal);
    program->code = job->code =
        pxf_build_copy(build, program->code, program->length, sizeof *job->code);
    for (int32_t i = 0; i < program->length; i++) {
        for (int32_t k = 0; k < pxf_op_operands(job->code[i].op); k++)
            job->code[i].operand[k] = equal[job->code[i].operand[k]];
        equal[i] = simplify(job, i);
    }
    for (int32_t c = 0; c < PXF_MAX_CHANNELS; c++)
        program->result[c] = equal[program->result[c]];
}

/* A store of integers clamps by itself. */
static void drop_clamps(pxf_point_code *program)
{
    const folding job = {.code = (pxf_instruction *)program->code};
    for (int32_t *result = program->result; result < program->result + PXF_MAX_CHANNELS; result++) {
        const pxf_instruction *outer = &job.code[*result], *inner = &job.code[outer->operand[0]];
        if (outer->op == PXF_OP_MIN && is(&job, outer->operand[1], 1) && inner->op == PXF_OP_MAX &&
            is(&job, inner->operand[1], 0))
            *result = inner->operand[0];
    }
}

/* A program's radius serves every sigma that may be drawn, and its outer weights are then 0. */
static void trim_bell(pxf_separable *window)
{
    for (int32_t axis = 0; axis < 2; axis++) {
        const int32_t spare = PXF_MAX(window->radius[axis] - window->bell.reach, 0);
        window->radius[axis] -= spare;
        window->weights[axis] += spare;
    }
}

bool pxf_pass_varies_by_run(const pxf_pass *pass)
{
    for (int32_t i = 0; i < pass->table_count; i++)
        if (pass->tables[i].slot >= 0)
            return true;
    for (const pxf_stage *stage = pass->stages; stage < pass->stages + pass->stage_count; stage++)
        for (int32_t i = 0; i < stage->input.length; i++)
            if (stage->input.code[i].op == PXF_OP_TIME || stage->input.code[i].op == PXF_OP_FRAME)
                return true;
    return false;
}

pxf_pass *pxf_pass_specialise(pxf_build *build, const pxf_pass *given, const pxf_view *slots,
                              pxf_clock clock)
{
    pxf_pass *pass = pxf_build_copy(build, given, 1, sizeof *pass);
    pxf_table *tables = pxf_build_copy(build, pass->tables, pass->table_count, sizeof *tables);
    pxf_stage *stages = pxf_build_copy(build, pass->stages, pass->stage_count, sizeof *stages);
    pass->tables = tables;
    pass->stages = stages;
    for (int32_t i = 0; i < pass->table_count; i++) {
        const pxf_view *view = tables[i].slot < 0 ? NULL : &slots[tables[i].slot];
        if (view)
            tables[i].entries =
                (const float *)(view->plane[0].data + pxf_view_offset(view, 0, 0, 0));
    }
    folding job = {.tables = tables, .clock = clock};
    for (pxf_stage *stage = stages; stage < stages + pass->stage_count; stage++) {
        if (stage->input.length && stage->input.plain < 0)
            fold_program(build, &job, &stage->input);
        if (stage->primitive.kind == PXF_STAGE_SEPARABLE && stage->primitive.separable.has_bell)
            trim_bell(&stage->primitive.separable);
    }
    pxf_stage *sink = &stages[pass->stage_count - 1];
    const pxf_image *shape = &pass->slots[sink->slot].shape;
    if (sink->primitive.kind == PXF_STAGE_STORE && !pxf_type_is_float(shape->type) &&
        !pxf_layout_describe(shape->layout)->yuv)
        drop_clamps(&sink->input);
    return pass;
}
