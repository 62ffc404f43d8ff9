/* Writes point programs: the arithmetic of one pixel, and its look-ups in tables. */
#include "gpu/gen/emit/emit.h"

#include "plan/hash.h"

#include <assert.h>

pxf_name pxf_emit_coordinate(pxf_generator *gen, pxf_at at, int32_t axis)
{
    return at.offset[axis] ? LET_INT("%s + %d", at.base[axis], at.offset[axis]) : at.base[axis];
}

pxf_at pxf_emit_moved(pxf_generator *gen, pxf_at at, int32_t axis, pxf_name distance)
{
    if (!distance)
        return at;
    at.base[axis] = LET_INT("%s + %s", at.base[axis], distance);
    if (axis == 0)
        at.align = 1;
    return at;
}

static pxf_name data_real(pxf_generator *gen, int32_t buffer, pxf_name start, pxf_name index)
{
    pxf_name byte = LET_UINT("%s + UINT(%s) * 4u", start, index);
    return LET_REAL("REAL(%s)", pxf_emit_word(gen, buffer, byte, 0, 1));
}

static pxf_name table_entry(pxf_generator *gen, int32_t index, pxf_name entry)
{
    const pxf_table *table = &gen->schedule.pass->tables[index];
    if (!table->entries) {
        int32_t buffer = pxf_emit_buffer(gen, table->slot);
        return data_real(gen, buffer, pxf_emit_field(gen, PXF_FIELD_BASE, buffer, 0), entry);
    }
    pxf_name start = pxf_emit_table(gen, index);
    return data_real(gen, PXF_BUFFER_DATA, start, entry);
}

void pxf_emit_shared_tables(pxf_generator *gen)
{
    const pxf_schedule *schedule = &gen->schedule;
    if (!schedule->shared_tables)
        return;
    int32_t copies = schedule->table_copies;
    pxf_name item = pxf_code_loop(&gen->code, "ITEM", "256", schedule->items);
    for (int32_t i = 0; i < schedule->shared_tables; i++) {
        pxf_emit_shared(gen, "Entry", 1, TEXT("table%d", schedule->tables[i]), 256);
        pxf_name entry = table_entry(gen, schedule->tables[i], item);
        /* Neighbours start at different copies, and so in different banks. */
        for (int32_t copy = 0; copy < copies; copy++)
            STATEMENT("table%d[%s].copies[(ITEM ^ %d) & %d] = %s;", schedule->tables[i], item, copy,
                      copies - 1, entry);
    }
    CLOSE();
    STATEMENT("BARRIER;");
}

static pxf_name look_up(pxf_generator *gen, int32_t table, pxf_name value)
{
    for (int32_t i = 0; i < gen->schedule.shared_tables; i++) {
        if (gen->schedule.tables[i] != table)
            continue;
        pxf_byte code = pxf_emit_byte(gen, value);
        return LET_REAL("ENTRY(table%d, %s, %d, %s)", table, code.word, code.index,
                        LET_INT("ITEM & %d", gen->schedule.table_copies - 1));
    }
    return table_entry(gen, table, pxf_emit_code(gen, value, 255));
}

static pxf_name fetch(pxf_generator *gen, int32_t table, pxf_name index)
{
    float last = (float)(gen->schedule.pass->tables[table].count - 1);
    pxf_name low = LET_REAL("MAX(%s, 0.0f)", index);
    pxf_name held = LET_REAL("MIN(%s, %s)", low, NUMBER(last));
    return table_entry(gen, table, LET_INT("INT(%s)", held));
}

/* Adding 1.5 * 2^23 leaves a float no bits for a fraction. */
static pxf_name nearest_whole(pxf_generator *gen, pxf_name value)
{
    return LET_REAL("%s - 12582912.0f", LET_REAL("%s + 12582912.0f", value));
}

/* A device's quotient may be a little off, so a whole one is recognised by multiplying back. */
static pxf_name divide(pxf_generator *gen, pxf_name a, pxf_name b)
{
    pxf_name quotient = LET_REAL("QUOTIENT(%s, %s)", a, b);
    if (gen->schedule.target.dialect->exact_division && gen->schedule.target.compact)
        return quotient;
    pxf_name whole = nearest_whole(gen, quotient);
    return CHOOSE(LET_BOOL("%s == %s", LET_REAL("%s * %s", whole, b), a), whole, quotient);
}

static pxf_name power(pxf_generator *gen, pxf_name a, pxf_name b)
{
    pxf_name exponent = LET_REAL("%s * %s", LET_REAL("LOG2(%s)", a), b);
    pxf_name result = LET_REAL("EXP2(%s)", exponent);
    if (!gen->schedule.target.nvidia)
        result = CHOOSE(LET_BOOL("%s == 0.0f && %s > 0.0f", a, b), "0.0f", result);
    return CHOOSE(LET_BOOL("%s == 0.0f", b), "1.0f", result);
}

/* Reduces an angle to within half a turn, where the hardware's sine is accurate. 2 pi is split into
 * three floats with few bits each, so that their products with the turns are exact. */
static pxf_name near_angle(pxf_generator *gen, pxf_name angle)
{
    static const float turn[] = {6.28125F, 0.0019350051879882812F, 3.0199159819567529e-7F};
    pxf_name turns = nearest_whole(gen, LET_REAL("%s * 0.159154943f", angle));
    for (size_t i = 0; i < PXF_COUNT(turn); i++)
        angle = LET_REAL("fma(%s, %s, %s)", turns, NUMBER(-turn[i]), angle);
    return angle;
}

static pxf_name mix_bits(pxf_generator *gen, pxf_name word)
{
    word = LET_UINT("(%s ^ %s >> 16) * %uu", word, word, PXF_MIX_FIRST);
    word = LET_UINT("(%s ^ %s >> 13) * %uu", word, word, PXF_MIX_SECOND);
    return LET_UINT("%s ^ %s >> 16", word, word);
}

/* As PXF_HASH_PLACE. The pixels of a block share the parts for their columns and rows. */
static pxf_name hash(pxf_generator *gen, pxf_name x, pxf_name y, pxf_name key)
{
    pxf_name bits = LET_UINT("BITS(%s)", key);
    pxf_name column = mix_bits(gen, LET_UINT("UINT(INT(%s)) + %s", x, bits));
    pxf_name row = LET_UINT("UINT(INT(%s)) * %uu + %s * %uu", y, PXF_HASH_ROW, bits, PXF_HASH_KEY);
    pxf_name word = mix_bits(gen, LET_UINT("%s ^ %s", column, row));
    return LET_REAL("FLOAT(INT(%s | 1u)) * %s", word, NUMBER(0x1p-31F));
}

static pxf_name operation(pxf_generator *gen, pxf_op op, pxf_name a, pxf_name b, pxf_name c)
{
    static const char *const infix[PXF_OP_COUNT] = {
        [PXF_OP_ADD] = "+",     [PXF_OP_SUB] = "-",         [PXF_OP_MUL] = "*",
        [PXF_OP_LESS] = "<",    [PXF_OP_LESS_EQUAL] = "<=", [PXF_OP_EQUAL] = "==",
        [PXF_OP_BIT_AND] = "&", [PXF_OP_BIT_OR] = "|",      [PXF_OP_BIT_XOR] = "^"};
    static const char *const function[PXF_OP_COUNT] = {
        [PXF_OP_MIN] = "MIN",     [PXF_OP_MAX] = "MAX",    [PXF_OP_ABS] = "fabs",
        [PXF_OP_FLOOR] = "floor", [PXF_OP_SQRT] = "SQRT",  [PXF_OP_EXP2] = "EXP2",
        [PXF_OP_LOG2] = "LOG2",   [PXF_OP_ATAN2] = "ATAN2"};
    switch (op) {
    case PXF_OP_ADD:
    case PXF_OP_SUB:
    case PXF_OP_MUL:
        return LET_REAL("%s %s %s", a, infix[op], b);
    case PXF_OP_LESS:
    case PXF_OP_LESS_EQUAL:
    case PXF_OP_EQUAL:
        return CHOOSE(LET_BOOL("%s %s %s", a, infix[op], b), "1.0f", "0.0f");
    case PXF_OP_BIT_AND:
    case PXF_OP_BIT_OR:
    case PXF_OP_BIT_XOR:
        return LET_REAL("FLOAT(INT(%s) %s INT(%s))", a, infix[op], b);
    case PXF_OP_HASH:
        return hash(gen, a, b, c);
    case PXF_OP_DIV:
        return divide(gen, a, b);
    case PXF_OP_MAD:
        return LET_REAL("fma(%s, %s, %s)", a, b, c);
    case PXF_OP_POW:
        return power(gen, a, b);
    case PXF_OP_SIN:
    case PXF_OP_COS:
        return LET_REAL("NEAR_%s(%s)", op == PXF_OP_SIN ? "SIN" : "COS", near_angle(gen, a));
    case PXF_OP_SELECT:
        return CHOOSE(LET_BOOL("%s != 0.0f", a), b, c);
    default:
        return pxf_op_operands(op) == 1 ? LET_REAL("%s(%s)", function[op], a)
                                        : LET_REAL("%s(%s, %s)", function[op], a, b);
    }
}

static pxf_pixel stage_result(pxf_generator *gen, int32_t stage, pxf_at at)
{
    if (!(gen->phase->windows >> stage & 1))
        return pxf_emit_ops_of(gen, stage)->pixel(gen, stage, at);
    /* A window's results exist only for the block. */
    assert(at.offset[0] >= 0 && at.offset[0] < gen->phase->block[0]);
    assert(at.offset[1] >= 0 && at.offset[1] < gen->phase->block[1]);
    return gen->windows[stage].pixel[at.offset[1] * gen->phase->block[0] + at.offset[0]];
}

typedef struct evaluation {
    pxf_at at;
    int32_t through;
    pxf_name *values;
    pxf_pixel stages[PXF_MAX_STAGES];
} evaluation;

static pxf_name evaluate(pxf_generator *gen, const pxf_instruction *instruction, evaluation *state)
{
    pxf_name operand[3] = {"0.0f", "0.0f", "0.0f"};
    for (int32_t i = 0; i < pxf_op_operands(instruction->op); i++)
        operand[i] = state->values[instruction->operand[i]];
    switch (instruction->op) {
    case PXF_OP_CONST:
        return NUMBER(instruction->number);
    case PXF_OP_UNIFORM:
        return pxf_emit_uniform(gen, instruction->index);
    case PXF_OP_X:
    case PXF_OP_Y:
        return LET_REAL("FLOAT(%s)",
                        pxf_emit_coordinate(gen, state->at, instruction->op == PXF_OP_Y));
    case PXF_OP_TIME:
    case PXF_OP_FRAME:
        return pxf_emit_clock(gen, instruction->op);
    case PXF_OP_READ: {
        pxf_pixel *read = &state->stages[instruction->index];
        if (!read->channel[0])
            *read = (instruction->index == state->through ? pxf_emit_program : stage_result)(
                gen, instruction->index, state->at);
        return read->channel[gen->phase->flat ? 0 : instruction->channel];
    }
    case PXF_OP_FETCH:
        return fetch(gen, instruction->index, operand[0]);
    case PXF_OP_TABLE:
        return look_up(gen, instruction->index, operand[0]);
    default:
        return operation(gen, instruction->op, operand[0], operand[1], operand[2]);
    }
}

static pxf_pixel evaluate_all(pxf_generator *gen, int32_t stage, evaluation *state)
{
    pxf_pixel pixel = {{"0.0f", "0.0f", "0.0f", "0.0f"}};
    const pxf_point_code *program = &pxf_stage_at(gen, stage)->input;
    state->values = pxf_arena_alloc(&gen->code.arena, (size_t)program->length, sizeof(pxf_name));
    if (!state->values)
        return pixel;
    for (int32_t i = 0; i < program->length; i++)
        state->values[i] = evaluate(gen, &program->code[i], state);
    for (int32_t c = 0; c < pxf_lanes(gen, stage); c++)
        pixel.channel[c] = state->values[program->result[c]];
    return pixel;
}

pxf_pixel pxf_emit_program(pxf_generator *gen, int32_t stage, pxf_at at)
{
    pxf_pixel pixel;
    pxf_name key = TEXT("program %d at %s %d, %s %d", stage, at.base[0], at.offset[0], at.base[1],
                        at.offset[1]);
    if (pxf_code_recall(&gen->code, key, &pixel, sizeof pixel))
        return pixel;
    evaluation state = {.at = at, .through = gen->schedule.stages[stage].through};
    pixel = evaluate_all(gen, stage, &state);
    pxf_code_remember(&gen->code, key, &pixel, sizeof pixel);
    return pixel;
}

pxf_pixel pxf_emit_program_of(pxf_generator *gen, int32_t stage, int32_t read, pxf_pixel pixel)
{
    evaluation state = {.through = -1};
    state.stages[read] = pixel;
    return evaluate_all(gen, stage, &state);
}
