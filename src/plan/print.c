/* Passes as text. */
#include "plan/operations.h"

static void print_summary(const pxf_point_code *program, pxf_text *text)
{
    int32_t lookups = 0, operations = 0;
    for (int32_t i = 0; i < program->length; i++) {
        pxf_op op = program->code[i].op;
        bool lookup = op == PXF_OP_TABLE || op == PXF_OP_FETCH;
        lookups += lookup;
        operations += !lookup && pxf_op_operands(op);
    }
    if (!lookups && !operations)
        return;
    pxf_text_add(text, "point:");
    if (lookups)
        pxf_text_printf(text, " %d look-up%s%s", lookups, lookups == 1 ? "" : "s",
                        operations ? "," : "");
    if (operations)
        pxf_text_printf(text, " %d operation%s", operations, operations == 1 ? "" : "s");
    pxf_text_add(text, "\n");
}

static void print_code(const pxf_stage *stage, pxf_text *text)
{
    const pxf_point_code *program = &stage->input;
    for (int32_t i = 0; i < program->length; i++) {
        const pxf_instruction *instruction = &program->code[i];
        pxf_text_printf(text, "    v%d = %s", i, pxf_op_name(instruction->op));
        if (instruction->op == PXF_OP_READ)
            pxf_text_printf(text, " s%d.%d", instruction->index, instruction->channel);
        else if (instruction->op == PXF_OP_TABLE || instruction->op == PXF_OP_FETCH)
            pxf_text_printf(text, " t%d", instruction->index);
        else if (instruction->op <= PXF_OP_UNIFORM)
            pxf_text_printf(text, " %.9g", instruction->number);
        for (int32_t k = 0; k < pxf_op_operands(instruction->op); k++)
            pxf_text_printf(text, " v%d", instruction->operand[k]);
        pxf_text_add(text, "\n");
    }
}

void pxf_pass_print(const pxf_pass *pass, bool code, pxf_text *text)
{
    for (int32_t s = 0; s < pass->stage_count; s++) {
        const pxf_stage *stage = &pass->stages[s];
        if (code) {
            print_code(stage, text);
            pxf_text_printf(text, "s%d = ", s);
        } else {
            print_summary(&stage->input, text);
        }
        pxf_primitive_ops_of(&stage->primitive)->print(pass, stage, text);
        for (int32_t c = 0; code && stage->input.length && c < stage->channels; c++)
            pxf_text_printf(text, "%s v%d", c ? "" : ":", stage->input.result[c]);
        pxf_text_add(text, "\n");
    }
}
