/* Passes as text. */
#include "plan/operations.h"

static void print_summary(const pxf_point_code *program, const char *indent, pxf_text *text)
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
    pxf_text_printf(text, "%spoint:", indent);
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
            print_summary(&stage->input, "", text);
        }
        pxf_primitive_ops_of(&stage->primitive)->print(pass, stage, text);
        for (int32_t c = 0; code && stage->input.length && c < stage->channels; c++)
            pxf_text_printf(text, "%s v%d", c ? "" : ":", stage->input.result[c]);
        pxf_text_add(text, "\n");
    }
}

static const char *next_source(bool *any)
{
    const bool first = !*any;
    *any = true;
    return first ? ", from " : ", ";
}

static bool fetches(const pxf_point_code *program, int32_t table)
{
    for (int32_t i = 0; i < program->length; i++)
        if (program->code[i].op == PXF_OP_FETCH && program->code[i].index == table)
            return true;
    return false;
}

static void print_sources(const pxf_pass *pass, const pxf_stage *stage, const pxf_slot_names *names,
                          pxf_text *text)
{
    bool any = false;
    if (pxf_stage_reads_slot(stage->primitive.kind)) {
        pxf_text_add(text, next_source(&any));
        names->write(names, stage->slot, text);
    }
    for (int32_t i = 0; stage->primitive.kind == PXF_STAGE_FOREIGN && i < pass->input_count; i++) {
        pxf_text_add(text, next_source(&any));
        names->write(names, pass->input_slots[i], text);
    }
    /* The channels of one stage are read one after another. */
    for (int32_t i = 0, last = -1; i < stage->input.length; i++) {
        const pxf_instruction *read = &stage->input.code[i];
        if (read->op == PXF_OP_READ && read->index != last) {
            last = read->index;
            pxf_text_printf(text, "%ss%d", next_source(&any), last);
        }
    }
    for (int32_t i = 0; i < pass->table_count; i++) {
        if (pass->tables[i].slot >= 0 && fetches(&stage->input, i)) {
            pxf_text_printf(text, "%sthe summary of ", next_source(&any));
            names->write(names, pass->tables[i].slot, text);
        }
    }
}

static bool only_keeps(const pxf_stage *stage)
{
    const pxf_remap *remap = &stage->primitive.remap;
    return stage->primitive.kind == PXF_STAGE_REMAP && !remap->transpose && remap->step[0] > 0 &&
           remap->step[1] > 0 && !remap->offset[0] && !remap->offset[1] &&
           stage->width == stage->input_width && stage->height == stage->input_height;
}

void pxf_pass_print_reads(const pxf_pass *pass, const pxf_slot_names *names, pxf_text *text)
{
    for (int32_t s = 0; s < pass->stage_count; s++) {
        const pxf_stage *stage = &pass->stages[s];
        print_summary(&stage->input, s < 10 ? "     " : "      ", text);
        pxf_text_printf(text, "s%d = ", s);
        if (only_keeps(stage))
            pxf_text_printf(text, "keep %d channel%s", stage->channels,
                            stage->channels == 1 ? "" : "s");
        else
            pxf_primitive_ops_of(&stage->primitive)->print(pass, stage, text);
        print_sources(pass, stage, names, text);
        pxf_text_add(text, "\n");
    }
}
