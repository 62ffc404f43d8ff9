/* Writing the interpreter's steps for a point program. */
#include "cpu/lower/power.h"
#include "cpu/lower/program.h"
#include "cpu/network/interpreter.h"

#include <math.h>

enum { NO_ROW = -1 };

/* A chunk is as many samples as let all the registers fit in three quarters of a first cache of 32
 * KiB. It is a multiple of MIN_CHUNK, which is a whole block for every row function. */
enum { FIRST_CACHE_FLOATS = 6144, MIN_CHUNK = 128, MAX_CHUNK = 1024 };

typedef struct value {
    int32_t uses;   /* still to come */
    int32_t input;  /* of a READ */
    int32_t row;    /* where it is as floats */
    int32_t plane;  /* that a sum may be stored straight into; else NO_ROW */
    bool is_steady; /* made once for a tile, in a register of its own */
    bool is_sum, clamps;
    pxf_linear linear;
    float bottom, top;      /* that a sum is held within */
    const pxf_power *power; /* of `base`, if it is one with a fixed exponent */
    int32_t base;
} value;

typedef struct writer {
    pxf_build *build;
    const pxf_point_code *program;
    pxf_bytecode *bytecode;
    value *values;
    pxf_signal *inputs;
    int32_t input_count, *spare, spare_count;
    pxf_coding coding;
    float cost;
    bool reads_position;
} writer;

static int32_t operands_of(const writer *out, int32_t index, const int32_t **operands)
{
    const value *self = &out->values[index];
    if (self->power) {
        *operands = &self->base;
        return 1;
    }
    *operands = self->is_sum ? self->linear.atom : out->program->code[index].operand;
    return self->is_sum ? self->linear.count : pxf_op_operands(out->program->code[index].op);
}

/* A power with a fixed exponent becomes one step, together with the MAX that usually guards its
 * base. */
static void find_power(writer *out, int32_t index)
{
    const pxf_instruction *code = out->program->code, *base = &code[code[index].operand[0]];
    const pxf_instruction *exponent = &code[code[index].operand[1]];
    pxf_power power;
    if (!pxf_instruction_is_number(exponent) || !pxf_power_approximate(&power, exponent->number))
        return;
    const pxf_instruction *floor = &code[base->operand[1]];
    power.has_floor = base->op == PXF_OP_MAX && pxf_instruction_is_number(floor) &&
                      floor->number >= 0 && floor->number <= 1;
    power.floor = power.has_floor ? floor->number : 0;
    out->values[index].base = power.has_floor ? base->operand[0] : code[index].operand[0];
    out->values[index].power = pxf_build_copy(out->build, &power, 1, sizeof power);
}

static bool is_bound(const pxf_instruction *code, int32_t index, pxf_op op)
{
    return code[index].op == op && pxf_instruction_is_number(&code[code[index].operand[1]]);
}

/* A MAX with a number, and a MIN after that, become the clamp of the sum that they follow. */
static void find_clamp(writer *out, int32_t index, const int32_t *uses)
{
    const pxf_instruction *code = out->program->code;
    const bool has_top = is_bound(code, index, PXF_OP_MIN);
    const int32_t max = has_top ? code[index].operand[0] : index;
    if (!is_bound(code, max, PXF_OP_MAX))
        return;
    value *self = &out->values[index];
    const int32_t inner = code[max].operand[0];
    self->bottom = code[code[max].operand[1]].number;
    self->top = has_top ? code[code[index].operand[1]].number : INFINITY;
    self->is_sum = self->clamps = self->bottom <= self->top;
    if (uses[inner] > 1 || !pxf_linear_of(out->program, inner, uses, &self->linear))
        self->linear = (pxf_linear){1, {inner}, {1}, 0};
}

/* A value is steady if it is the same at every pixel. */
static void find_steady_values(writer *out)
{
    for (int32_t i = 0; i < out->program->length; i++) {
        const pxf_instruction *instruction = &out->program->code[i];
        const pxf_op op = instruction->op;
        bool is_steady = op != PXF_OP_X && op != PXF_OP_Y && op != PXF_OP_READ;
        for (int32_t k = 0; k < pxf_op_operands(op); k++)
            is_steady &= out->values[instruction->operand[k]].is_steady;
        out->values[i].is_steady = is_steady;
    }
}

/* Counts the uses that lead to the results, and lists the inputs. */
static void analyse(writer *out, const int32_t *results, int32_t count)
{
    const pxf_point_code *program = out->program;
    int32_t *plain_uses = pxf_build_alloc(out->build, program->length, sizeof *plain_uses);
    for (int32_t i = 0; i < program->length; i++)
        for (int32_t k = 0; k < pxf_op_operands(program->code[i].op); k++)
            plain_uses[program->code[i].operand[k]]++;
    for (int32_t c = 0; c < count; c++) {
        plain_uses[results[c]]++;
        out->values[results[c]].uses++;
    }
    for (int32_t i = program->length - 1; i >= 0; i--) {
        value *self = &out->values[i];
        self->row = self->plane = NO_ROW;
        if (!self->uses)
            continue;
        self->is_sum = pxf_linear_of(program, i, plain_uses, &self->linear);
        if (program->code[i].op == PXF_OP_POW)
            find_power(out, i);
        find_clamp(out, i, plain_uses);
        const int32_t *operands;
        for (int32_t k = operands_of(out, i, &operands) - 1; k >= 0; k--)
            out->values[operands[k]].uses++;
        if (program->code[i].op == PXF_OP_READ) {
            self->input = out->input_count;
            out->inputs[out->input_count++] = pxf_build_read(out->build, &program->code[i]);
        }
    }
    for (int32_t c = 0; c < count; c++) {
        value *self = &out->values[results[c]];
        bool is_float = out->coding.element == PXF_ELEMENT_F32;
        if (self->plane == NO_ROW && !self->is_steady &&
            (is_float || (self->is_sum && self->uses == 1)))
            self->plane = c;
    }
}

static int32_t take_register(writer *out, const value *self)
{
    if (out->spare_count && !self->is_steady)
        return out->spare[--out->spare_count];
    return ROW_INPUTS + out->input_count + out->bytecode->registers++;
}

static void release(writer *out, int32_t index)
{
    value *self = &out->values[index];
    if (--self->uses == 0 && !self->is_steady && self->row >= ROW_INPUTS + out->input_count)
        out->spare[out->spare_count++] = self->row;
}

static pxf_point_step *add_step(writer *out, pxf_point_row *run, float cost)
{
    pxf_point_step *step = &out->bytecode->steps[out->bytecode->step_count++];
    step->run = run;
    out->cost += cost;
    return step;
}

static const pxf_coding *coding_read(const writer *out, int32_t index)
{
    bool is_read = out->program->code[index].op == PXF_OP_READ;
    return is_read ? &out->inputs[out->values[index].input].node->coding : NULL;
}

static pxf_point_step *add_sum(writer *out, const pxf_linear *linear, pxf_coding coding);

/* The row that has a value as floats. Numbers and integer inputs get one on first need. */
static int32_t float_row(writer *out, int32_t index)
{
    value *self = &out->values[index];
    const pxf_coding *read = coding_read(out, index);
    if (self->row != NO_ROW)
        return self->row;
    if (read && read->element == PXF_ELEMENT_F32)
        return self->row = ROW_INPUTS + self->input;
    pxf_point_step *step;
    if (read) {
        step = add_sum(out, &(pxf_linear){1, {index}, {1}, 0}, pxf_coding_for(0));
    } else {
        step = add_step(out, out->build->rows->point[PXF_OP_CONST], 1);
        step->is_steady = true;
        step->in[0] = NO_ROW;
        step->number[0] = out->program->code[index].number;
    }
    return self->row = step->out = take_register(out, self);
}

/* Inputs that share an element type are summed as they are. The caller says where the result goes.
 */
static pxf_point_step *add_sum(writer *out, const pxf_linear *linear, pxf_coding coding)
{
    const pxf_coding *first = linear->count ? coding_read(out, linear->atom[0]) : NULL;
    bool raw = first != NULL;
    for (int32_t k = 1; raw && k < linear->count; k++) {
        const pxf_coding *other = coding_read(out, linear->atom[k]);
        raw = other && other->element == first->element;
    }
    /* A difference of equal values must be 0, which weights that include a unit would miss. */
    raw = raw && (linear->count == 1 ? linear->bias == 0 : coding.element != PXF_ELEMENT_F32);
    pxf_point_step made = {.sum = {.taps = linear->count,
                                   .bias = (float)linear->bias,
                                   .packing = pxf_build_packing(out->build, coding)}};
    for (int32_t k = 0; k < linear->count; k++) {
        int32_t atom = linear->atom[k];
        made.in[k] = raw ? ROW_INPUTS + out->values[atom].input : float_row(out, atom);
        made.number[k] = (float)(linear->weight[k] * (raw ? coding_read(out, atom)->unit : 1));
    }
    made.run = out->build->rows->point_sum[raw ? first->element : PXF_ELEMENT_F32];
    pxf_point_step *step = add_step(out, NULL, (float)linear->count + 1);
    *step = made;
    step->sum.weights = step->number;
    return step;
}

static pxf_point_step *add_operation(writer *out, const pxf_instruction *instruction)
{
    pxf_op op = instruction->op;
    pxf_point_step made = {0};
    for (int32_t k = 0; k < pxf_op_operands(op); k++) {
        const pxf_instruction *operand = &out->program->code[instruction->operand[k]];
        made.number[k] = operand->number;
        made.in[k] = pxf_instruction_is_number(operand) ? NO_ROW
                     : op == PXF_OP_TABLE ? ROW_INPUTS + out->values[instruction->operand[k]].input
                                          : float_row(out, instruction->operand[k]);
    }
    out->reads_position |= op == PXF_OP_X || op == PXF_OP_Y;
    if (op >= PXF_OP_X && op <= PXF_OP_FRAME) {
        made.in[0] = ROW_X + (int32_t)(op - PXF_OP_X);
        op = PXF_MIN(op, PXF_OP_Y);
    }
    if (op == PXF_OP_FETCH || op == PXF_OP_TABLE) {
        const pxf_table *table = &out->build->pass->tables[instruction->index];
        made.table = &table->entries;
        made.table_size = table->count;
        made.table_slot = table->slot;
    }
    made.run = out->build->rows->point[op];
    bool is_costly = (op >= PXF_OP_POW && op <= PXF_OP_ATAN2) || op >= PXF_OP_FETCH;
    pxf_point_step *step = add_step(out, NULL, is_costly ? 20 : 2);
    *step = made;
    return step;
}

static pxf_point_step *add_power(writer *out, const value *self)
{
    const int32_t base = float_row(out, self->base);
    pxf_point_step *step = add_step(out, out->build->rows->power, 12);
    step->in[0] = base;
    step->power = self->power;
    return step;
}

static void hold_within(pxf_packing *packing, float bottom, float top)
{
    packing->clamps = packing->element == PXF_ELEMENT_F32;
    if (!packing->clamps) {
        bottom =
            fminf(fmaxf(bottom * packing->scale + packing->bias, packing->bottom), packing->top);
        top = fminf(fmaxf(top * packing->scale + packing->bias, packing->bottom), packing->top);
    }
    packing->bottom = bottom;
    packing->top = top;
}

static void write_instruction(writer *out, int32_t index)
{
    const pxf_instruction *instruction = &out->program->code[index];
    value *self = &out->values[index];
    if (!self->uses || instruction->op == PXF_OP_READ || pxf_instruction_is_number(instruction))
        return;
    pxf_point_step *step =
        self->is_sum
            ? add_sum(out, &self->linear, self->plane == NO_ROW ? pxf_coding_for(0) : out->coding)
        : self->power ? add_power(out, self)
                      : add_operation(out, instruction);
    if (self->clamps)
        hold_within(&step->sum.packing, self->bottom, self->top);
    step->is_steady = self->is_steady;
    self->row = step->out =
        self->plane == NO_ROW ? take_register(out, self) : ROW_PLANES + self->plane;
    const int32_t *operands;
    for (int32_t k = operands_of(out, index, &operands) - 1; k >= 0; k--)
        release(out, operands[k]);
}

pxf_cpu_node *pxf_build_interpreter(pxf_build *build, const pxf_stage *stage,
                                    const int32_t *results, int32_t count, pxf_coding coding)
{
    const int32_t length = stage->input.length;
    pxf_bytecode *self = pxf_build_alloc(build, 1, sizeof *self);
    self->steps = pxf_build_alloc(build, (size_t)length + count, sizeof *self->steps);
    writer out = {.build = build,
                  .program = &stage->input,
                  .bytecode = self,
                  .values = pxf_build_alloc(build, length, sizeof(value)),
                  .inputs = pxf_build_alloc(build, length, sizeof(pxf_signal)),
                  .spare = pxf_build_alloc(build, length, sizeof(int32_t)),
                  .coding = coding};
    find_steady_values(&out);
    analyse(&out, results, count);
    /* A table is indexed by bytes. */
    for (int32_t i = 0; i < length; i++) {
        if (out.values[i].uses && stage->input.code[i].op == PXF_OP_TABLE) {
            pxf_signal *index = &out.inputs[out.values[stage->input.code[i].operand[0]].input];
            *index = pxf_build_convert(build, *index, pxf_coding_for(UINT8_MAX));
        }
    }
    for (int32_t i = 0; i < length; i++)
        write_instruction(&out, i);
    for (int32_t c = 0; c < count; c++)
        if (out.values[results[c]].row != ROW_PLANES + c)
            add_sum(&out, &(pxf_linear){1, {results[c]}, {1}, 0}, coding)->out = ROW_PLANES + c;

    int32_t chunk = FIRST_CACHE_FLOATS / (self->registers + count + out.input_count);
    self->chunk = PXF_MIN(PXF_MAX(chunk / MIN_CHUNK, 1) * MIN_CHUNK, MAX_CHUNK);
    pxf_cpu_node *node = pxf_build_node(
        build, out.reads_position ? &pxf_positional_interpreter_type : &pxf_interpreter_type,
        out.inputs, out.input_count, self);
    node->width = stage->input_width;
    node->height = stage->input_height;
    node->step = pxf_build_step(build, stage);
    node->planes = count;
    node->coding = coding;
    node->tap_count = ROW_INPUTS + out.input_count + self->registers;
    node->cost = out.cost / (float)count;
    return node;
}
