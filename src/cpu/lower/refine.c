/* Improves a stage's point code with what only lowering knows: the sizes, the results of
 * reductions, and how the rows that it reads are held. */
#include "cpu/lower/program.h"

#include <math.h>

enum { CODES = UINT8_MAX + 1, NO_BYTE = -1, MANY_SAMPLES = -2 };

/* Within this size, tighter bounds would hardly make fixed point any finer. */
static const float TIGHT_SIZE = 4;

static pxf_facts facts_now(const pxf_build *build, const pxf_stage *stage,
                           const pxf_instruction *instruction)
{
    const pxf_instruction *code = stage->input.code;
    const int32_t *in = instruction->operand;
    if (pxf_instruction_is_number(instruction))
        return pxf_facts_between(instruction->number, instruction->number);
    if (instruction->op == PXF_OP_X || instruction->op == PXF_OP_Y)
        return pxf_facts_between(0, instruction->op == PXF_OP_X ? stage->input_width
                                                                : stage->input_height);
    if (instruction->op != PXF_OP_READ)
        return pxf_op_facts(instruction->op, code[in[0]].facts, code[in[1]].facts,
                            code[in[2]].facts);
    const pxf_signal signal = pxf_build_read(build, instruction);
    return pxf_facts_between(signal.low, signal.high);
}

static void tighten_bounds(const pxf_build *build, const pxf_stage *stage, pxf_instruction *code)
{
    for (int32_t i = 0; i < stage->input.length; i++) {
        pxf_facts *facts = &code[i].facts;
        if (facts->low >= -TIGHT_SIZE && facts->high <= TIGHT_SIZE &&
            !pxf_instruction_is_number(&code[i]))
            continue;
        const pxf_facts now = facts_now(build, stage, &code[i]);
        facts->low = fmaxf(facts->low, now.low);
        facts->high = fminf(facts->high, now.high);
    }
}

/* What an instruction depends on, but for numbers. */
typedef struct dependence {
    int32_t byte; /* the READ of bytes that is all of it, NO_BYTE or MANY_SAMPLES */
    bool looks_up;
} dependence;

static dependence dependence_of(const pxf_build *build, const pxf_instruction *code, int32_t index,
                                const dependence *earlier)
{
    const pxf_op op = code[index].op;
    if (op == PXF_OP_READ) {
        const pxf_element element = pxf_build_read(build, &code[index]).node->coding.element;
        return (dependence){element == PXF_ELEMENT_U8 ? index : MANY_SAMPLES, false};
    }
    dependence all = {op == PXF_OP_X || op == PXF_OP_Y ? MANY_SAMPLES : NO_BYTE,
                      op == PXF_OP_FETCH || op == PXF_OP_TABLE};
    for (int32_t k = 0; k < pxf_op_operands(op); k++) {
        const dependence part = earlier[code[index].operand[k]];
        if (part.byte != NO_BYTE)
            all.byte = all.byte == NO_BYTE || all.byte == part.byte ? part.byte : MANY_SAMPLES;
        all.looks_up |= part.looks_up;
    }
    return all;
}

/* Runs the instruction over all codes. */
static const float *evaluate(pxf_build *build, const pxf_stage *stage, int32_t index)
{
    pxf_cpu_node *node = pxf_build_on_floats(build, stage, &index, 1, pxf_coding_for(0));
    uint8_t codes[CODES];
    for (int32_t i = 0; i < CODES; i++)
        codes[i] = (uint8_t)i;
    node->step = 1;
    const pxf_pixel_span span = {
        .out = {pxf_build_alloc(build, CODES, sizeof(float))},
        .in = pxf_build_alloc(build, (size_t)node->input_count + node->tap_count, sizeof(void *)),
        .pixels = CODES,
        .scratch = pxf_build_alloc(build, node->type->scratch(node, (pxf_rect){0}), 1),
        .common_bits = &(uint64_t){0}};
    /* An input of floats is a lookup, whose parameters are its entries. */
    for (int32_t i = 0; i < node->input_count; i++) {
        const pxf_cpu_node *input = node->inputs[i].node;
        span.in[i] = input->coding.element == PXF_ELEMENT_F32 ? input->params : codes;
    }
    node->type->make_span(node, &(pxf_flow){.rows = build->rows}, &span);
    return span.out[0];
}

static int32_t add_table(pxf_build *build, const float *entries)
{
    pxf_pass *pass = build->pass;
    pxf_table *tables = pxf_build_alloc(build, (size_t)pass->table_count + 1, sizeof *tables);
    for (int32_t i = 0; i < pass->table_count; i++)
        tables[i] = pass->tables[i];
    tables[pass->table_count] = (pxf_table){entries, CODES, -1, 0};
    pass->tables = tables;
    return pass->table_count++;
}

static bool compares_computed(const pxf_instruction *code, int32_t index)
{
    const int32_t *in = code[index].operand;
    return code[index].op == PXF_OP_LESS && code[in[0]].op != PXF_OP_READ &&
           code[in[1]].op != PXF_OP_READ;
}

/* The planner makes tables of costly functions of one byte, but cannot if they read a reduction. */
static void tabulate_results(pxf_build *build, const pxf_stage *stage, pxf_instruction *code,
                             int32_t count)
{
    dependence *all = pxf_build_alloc(build, stage->input.length, sizeof *all);
    for (int32_t i = 0; i < stage->input.length; i++)
        all[i] = dependence_of(build, code, i, all);
    for (int32_t c = 0; c < count; c++) {
        const int32_t index = stage->input.result[c];
        if (all[index].byte < 0 || code[index].op == PXF_OP_TABLE ||
            !(all[index].looks_up || compares_computed(code, index)))
            continue;
        const float *entries = evaluate(build, stage, index);
        code[index] = (pxf_instruction){.op = PXF_OP_TABLE,
                                        .operand = {all[index].byte},
                                        .index = add_table(build, entries),
                                        .facts = pxf_facts_of_entries(entries, CODES)};
    }
}

void pxf_refine_program(pxf_build *build, const pxf_stage *stage, int32_t count)
{
    if (stage->input.plain >= 0)
        return;
    /* The pass is lowering's own copy. */
    pxf_instruction *code = (pxf_instruction *)stage->input.code;
    tighten_bounds(build, stage, code);
    if (pxf_pass_varies_by_run(build->pass))
        tabulate_results(build, stage, code, count);
}
