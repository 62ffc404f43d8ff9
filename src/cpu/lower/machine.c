#include "cpu/lower/machine.h"

#include "cpu/lower/sum.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* The rows that steps refer to follow those of the node's inputs. */
enum { ROW_REGISTERS = PXF_MAX_CHANNELS, ROW_CONSTANTS, ROW_POSITION, OTHER_ROWS };

/* Without optimisation, calls from step to step are not jumps, and take up stack. */
enum { STEPS_BETWEEN_PAUSES = 64 };

enum { NOWHERE = -1 };

typedef struct machine_program {
    pxf_program_runner *run;
    const pxf_point_step *steps;
    const pxf_point_step *row_steps; /* for what depends on y alone, or NULL */
    uint8_t *constants;
    int32_t registers, sample_bytes;
    pxf_machine_code code; /* that it was made from */
} machine_program;

static size_t register_bytes(const pxf_cpu_node *node, pxf_rect rect)
{
    (void)rect;
    return (size_t)((const machine_program *)node->params)->registers * PXF_BLOCK_BYTES;
}

static void run_program(const pxf_cpu_node *node, const pxf_flow *flow, const pxf_pixel_span *span)
{
    const machine_program *self = node->params;
    float position[] = {(float)span->x, (float)span->y};
    uint8_t **others = (uint8_t **)span->in + node->input_count;
    for (int32_t plane = 0; plane < node->planes; plane++)
        others[plane] = span->out[plane];
    others[ROW_REGISTERS] = span->scratch;
    others[ROW_CONSTANTS] = self->constants;
    others[ROW_POSITION] = (uint8_t *)position;
    if (self->row_steps)
        flow->rows->machine.run(self->row_steps, (uint8_t **)span->in, 1);
    *span->common_bits &= self->run(self->steps, (uint8_t **)span->in,
                                    span->pixels * node->step * self->sample_bytes);
}

static const pxf_node_ops machine_type = {.make_span = run_program,
                                          .scratch = register_bytes,
                                          .works_in_place = true,
                                          .finds_common_bits = true};
static const pxf_node_ops positional_type = {.make_span = run_program,
                                             .scratch = register_bytes,
                                             .works_in_place = true,
                                             .reads_position = true};

/* What is known of a value while the steps are written. */
typedef struct value_state {
    int32_t uses;            /* still to come */
    pxf_operand_place place; /* where it is as the accumulator would hold it; else row NOWHERE */
    int32_t input;
    bool is_by_row;
} value_state;

typedef struct assembler {
    pxf_build *build;
    const pxf_machine *machine;
    const pxf_machine_code *code;
    machine_program *program;
    value_state *states;
    pxf_point_step *steps;
    int32_t step_count, last_pause;
    int32_t input_count;
    int32_t held;                /* the value in the accumulator, or NOWHERE */
    int32_t *spare, spare_count; /* offsets of registers */
    bool reads_position;
} assembler;

static pxf_point_step *add_step(assembler *out, pxf_step_function run)
{
    pxf_point_step *step = &out->steps[out->step_count++];
    step->run = run;
    return step;
}

static bool is_in_memory(const assembler *out, int32_t index)
{
    return out->states[index].place.row != NOWHERE;
}

static void save_held(assembler *out)
{
    if (is_in_memory(out, out->held))
        return;
    const int32_t offset = out->spare_count ? out->spare[--out->spare_count]
                                            : out->program->registers++ * PXF_BLOCK_BYTES;
    out->states[out->held].place = (pxf_operand_place){out->input_count + ROW_REGISTERS, offset, 0};
    add_step(out, out->machine->save)->place[0] = out->states[out->held].place;
}

/* The next step overwrites the accumulator, and is `spent` of the uses of what it holds. */
static void give_up_held(assembler *out, int32_t spent)
{
    if (out->held != NOWHERE && out->states[out->held].uses > spent)
        save_held(out);
}

/* Loads a value times a weight, or adds that. An input of integers is converted on the way. */
static void add_term(assembler *out, int32_t index, double weight, double bias, bool adds,
                     bool is_loose)
{
    const value_state *state = &out->states[index];
    const pxf_coding coding =
        is_in_memory(out, index) ? pxf_coding_for(0) : out->code->values[index].input.node->coding;
    pxf_point_step *step =
        add_step(out, (adds ? out->machine->add_term : out->machine->load_term)[coding.element]);
    step->place[0] =
        is_in_memory(out, index) ? state->place : (pxf_operand_place){state->input, 0, SIZE_MAX};
    is_loose |= !adds && weight == 1 && bias == 0;
    step->unit = is_loose ? 1 : (float)coding.unit;
    step->weight = (float)(is_loose ? weight * coding.unit : weight);
    step->bias = (float)bias;
}

static void hold(assembler *out, int32_t index)
{
    if (out->held == index)
        return;
    give_up_held(out, 0);
    if (is_in_memory(out, index))
        add_step(out, out->machine->load)->place[0] = out->states[index].place;
    else
        add_term(out, index, 1, 0, false, false);
    out->held = index;
}

static void release(assembler *out, int32_t index)
{
    value_state *state = &out->states[index];
    if (--state->uses == 0 && state->place.row == out->input_count + ROW_REGISTERS)
        out->spare[out->spare_count++] = state->place.offset;
}

/* The first operand that is in the accumulator, or NOWHERE. */
static int32_t find_held(const assembler *out, const pxf_machine_value *value)
{
    for (int32_t k = 0; k < value->count; k++)
        if (value->operand[k] == out->held)
            return k;
    return NOWHERE;
}

static void write_sum(assembler *out, const pxf_machine_value *value)
{
    const int32_t held = find_held(out, value), first = PXF_MAX(held, 0);
    const double *weight = value->sum.weight, bias = value->sum.bias;
    give_up_held(out, held != NOWHERE);
    if (held == NOWHERE) {
        add_term(out, value->operand[0], weight[0], bias, false, value->sum.is_loose);
    } else if (weight[held] != 1 || bias != 0) {
        pxf_point_step *step = add_step(out, out->machine->scale);
        step->weight = (float)weight[held];
        step->bias = (float)bias;
    }
    for (int32_t k = 0; k < value->count; k++)
        if (k != first)
            add_term(out, value->operand[k], weight[k], 0, true, value->sum.is_loose);
}

static void write_operation(assembler *out, const pxf_machine_value *value)
{
    /* All operands but one must be in memory. */
    int32_t held = find_held(out, value);
    for (int32_t k = 0; k < value->count; k++) {
        if (k == held || is_in_memory(out, value->operand[k]))
            continue;
        if (held != NOWHERE)
            save_held(out);
        hold(out, value->operand[k]);
        held = k;
    }
    /* A choice by a fixed mask holds what it chooses from, as the loops for one operation expect.
     */
    if (held == NOWHERE)
        held = value->count == 3 && out->code->values[value->operand[0]].kind == PXF_VALUE_CONSTANT;
    if (value->count)
        hold(out, value->operand[held]);
    int32_t spent = 0;
    for (int32_t k = 0; k < value->count; k++)
        spent += value->operand[k] == out->held;
    give_up_held(out, spent);
    pxf_point_step *step = add_step(out, NULL);
    *step = value->operation.model;
    step->run = value->operation.steps[held];
    for (int32_t k = 0; k < value->count; k++)
        if (k != held)
            step->place[k - (k > held)] = out->states[value->operand[k]].place;
    if (!value->count)
        step->place[0].row = out->input_count + ROW_POSITION;
    out->reads_position |= !value->count;
}

static void write_results(assembler *out, int32_t index)
{
    const pxf_machine_code *code = out->code;
    for (int32_t plane = 0; plane < code->result_count; plane++) {
        if (code->results[plane] != index)
            continue;
        hold(out, index);
        pxf_point_step *step = add_step(
            out, code->on_codes ? out->machine->save : out->machine->pack[code->coding.element]);
        step->place[0] = (pxf_operand_place){out->input_count + plane, 0, SIZE_MAX};
        step->packing = code->packing;
        release(out, index);
    }
}

static void write_value(assembler *out, int32_t index)
{
    const pxf_machine_value *value = &out->code->values[index];
    if (out->step_count - out->last_pause > STEPS_BETWEEN_PAUSES) {
        give_up_held(out, 0);
        add_step(out, out->machine->pause);
        out->held = NOWHERE;
        out->last_pause = out->step_count;
    }
    if (value->kind == PXF_VALUE_SUM)
        write_sum(out, value);
    if (value->kind == PXF_VALUE_OPERATION)
        write_operation(out, value);
    if (value->kind >= PXF_VALUE_SUM)
        out->held = index;
    for (int32_t k = 0; k < value->count; k++)
        release(out, value->operand[k]);
}

static bool depends_on_y_alone(const assembler *out, const pxf_machine_value *value)
{
    if (value->kind < PXF_VALUE_SUM)
        return false;
    if (!value->count)
        return value->kind == PXF_VALUE_OPERATION &&
               value->operation.steps == out->machine->on_floats[PXF_OP_Y];
    int32_t by_row = 0, constant = 0;
    for (int32_t k = 0; k < value->count; k++) {
        by_row += out->states[value->operand[k]].is_by_row;
        constant += out->code->values[value->operand[k]].kind == PXF_VALUE_CONSTANT;
    }
    return by_row && by_row + constant == value->count;
}

/* These run once for a row, and leave their values in registers that no later step takes. */
static void write_row_steps(assembler *out)
{
    for (int32_t i = 0; i < out->code->length; i++) {
        const pxf_machine_value *value = &out->code->values[i];
        if ((out->states[i].is_by_row = value->uses && depends_on_y_alone(out, value)))
            write_value(out, i);
    }
    if (!out->step_count)
        return;
    give_up_held(out, 0);
    add_step(out, out->machine->end);
    for (int32_t i = 0; i < out->code->length; i++)
        out->states[i].uses += out->states[i].is_by_row;
    out->program->row_steps = out->steps;
    out->held = NOWHERE;
}

/* Lists the inputs, lays the constants out, and returns the most steps that there can be. */
static size_t place_values(assembler *out, pxf_signal *inputs)
{
    const pxf_machine_code *code = out->code;
    size_t constants = 0, steps = 3 + 3 * (size_t)code->result_count;
    for (int32_t i = 0; i < code->length; i++) {
        const pxf_machine_value *value = &code->values[i];
        out->states[i] = (value_state){value->uses, {.row = NOWHERE}, out->input_count, false};
        if (!value->uses)
            continue;
        steps += value->kind < PXF_VALUE_SUM ? 0 : 3 + 2 * value->count;
        constants += value->kind == PXF_VALUE_CONSTANT;
        if (value->kind != PXF_VALUE_INPUT)
            continue;
        if (code->on_codes || value->input.node->coding.element == PXF_ELEMENT_F32)
            out->states[i].place = (pxf_operand_place){out->input_count, 0, SIZE_MAX};
        inputs[out->input_count++] = value->input;
    }
    uint8_t *room = pxf_build_alloc(out->build, constants + 1, PXF_BLOCK_BYTES);
    out->program->constants = room + -(uintptr_t)room % 64;
    for (int32_t i = 0, offset = 0; i < code->length; i++) {
        if (!code->values[i].uses || code->values[i].kind != PXF_VALUE_CONSTANT)
            continue;
        out->states[i].place = (pxf_operand_place){out->input_count + ROW_CONSTANTS, offset, 0};
        for (const int32_t end = offset + PXF_BLOCK_BYTES; offset < end; offset += PXF_PIECE_BYTES)
            memcpy(out->program->constants + offset, code->values[i].pattern, PXF_PIECE_BYTES);
    }
    return steps + 2 * (steps / STEPS_BETWEEN_PAUSES + code->length / STEPS_BETWEEN_PAUSES);
}

static bool is_sum_of_words(const assembler *out)
{
    const pxf_machine *machine = out->machine;
    const pxf_machine_value *result = &out->code->values[out->code->results[0]];
    return result->kind == PXF_VALUE_SUM && result->sum.is_loose && result->count <= 2 &&
           out->step_count == result->count + 2 && out->code->coding.element == PXF_ELEMENT_U16 &&
           out->steps[0].run == machine->load_term[PXF_ELEMENT_U16] &&
           (result->count == 1 || out->steps[1].run == machine->add_term[PXF_ELEMENT_U16]);
}

/* For a single operation, going from step to step would take as long as the steps. */
static pxf_program_runner *choose_runner(const assembler *out)
{
    const pxf_machine *machine = out->machine;
    const pxf_point_step *steps = out->steps;
    const pxf_element element = out->code->coding.element;
    if (is_sum_of_words(out))
        return machine->weigh_words;
    if (out->step_count == 4 && steps[0].run == machine->load_term[PXF_ELEMENT_F32] &&
        steps[0].place->moves &&
        (steps[1].run == machine->scale || steps[1].run == machine->fine_scale) &&
        steps[2].run == machine->pack[PXF_ELEMENT_F32])
        return machine->scale_floats;
    if (out->step_count < 4 || steps[0].run != machine->load ||
        !(steps[0].place->moves | steps[1].place->moves))
        return machine->run;
    for (int32_t op = 0;
         out->step_count == 4 && element == PXF_ELEMENT_F32 && op < PXF_FLOAT_OP_COUNT; op++)
        if (steps[1].run == machine->on_floats[op][0] && machine->run_one_on_floats[op])
            return machine->run_one_on_floats[op];
    if (!out->code->on_codes)
        return machine->run;
    const pxf_point_step *last = &steps[out->step_count - 3];
    const bool selects = last->run == machine->on_codes[element][PXF_CODE_SELECT][1] &&
                         last->place[0].row == out->input_count + ROW_CONSTANTS;
    if (selects && out->step_count == 4)
        return machine->run_one[element][PXF_CODE_SELECT];
    for (int32_t op = 0; out->step_count == 4 + selects && op < PXF_CODE_SELECT; op++)
        if (steps[1].run == machine->on_codes[element][op][0])
            return machine->run_one[element][op];
    return machine->run;
}

pxf_cpu_node *pxf_build_machine(pxf_build *build, pxf_machine_code *code)
{
    machine_program *self = pxf_build_alloc(build, 1, sizeof *self);
    assembler out = {.build = build,
                     .machine = &build->rows->machine,
                     .code = code,
                     .program = self,
                     .states = pxf_build_alloc(build, code->length, sizeof(value_state)),
                     .held = NOWHERE,
                     .spare = pxf_build_alloc(build, code->length, sizeof(int32_t))};
    pxf_signal *inputs = pxf_build_alloc(build, code->length, sizeof *inputs);
    const size_t most_steps = place_values(&out, inputs);
    out.steps = pxf_build_alloc(build, most_steps, sizeof *out.steps);
    write_row_steps(&out);
    self->steps = out.steps + out.step_count;
    for (int32_t i = 0; i < code->length; i++) {
        if (code->values[i].uses && !out.states[i].is_by_row)
            write_value(&out, i);
        write_results(&out, i);
    }
    add_step(&out, out.machine->end);
    assert((size_t)out.step_count <= most_steps);
    self->sample_bytes = pxf_element_bytes(code->on_codes ? code->coding.element : PXF_ELEMENT_F32);
    self->code = *code;
    self->run = self->row_steps ? out.machine->run : choose_runner(&out);

    pxf_cpu_node *node =
        pxf_build_node(build, out.reads_position ? &positional_type : &machine_type, inputs,
                       out.input_count, self);
    node->planes = code->result_count;
    node->coding = code->coding;
    node->tap_count = OTHER_ROWS;
    node->cost =
        (code->cost + (float)(out.step_count * self->sample_bytes) / 4) / (float)node->planes;
    return node;
}

int32_t pxf_machine_add_constant(pxf_machine_code *code, double number, double last, int32_t step)
{
    const pxf_coding coding = code->on_codes ? code->coding : pxf_coding_for(0);
    const int32_t bytes = pxf_element_bytes(coding.element);
    pxf_machine_value *value = &code->values[code->length];
    *value = (pxf_machine_value){.kind = PXF_VALUE_CONSTANT};
    uint8_t samples[2][sizeof(float)];
    pxf_encode_sample(coding, (float)number, samples[0]);
    pxf_encode_sample(coding, (float)last, samples[1]);
    for (int32_t i = 0; i < PXF_PIECE_BYTES; i++)
        value->pattern[i] =
            samples[(i & (step * bytes - 1)) >= (step - 1) * bytes][i & (bytes - 1)];
    return code->length++;
}

void pxf_machine_set_operation(pxf_machine_code *code, int32_t index,
                               const pxf_step_function *steps, const int32_t *operands,
                               int32_t count)
{
    pxf_machine_value *value = &code->values[index];
    value->kind = PXF_VALUE_OPERATION;
    value->operation.steps = steps;
    value->count = count;
    for (int32_t k = 0; k < count; k++)
        code->values[value->operand[k] = operands[k]].uses++;
}

static int32_t add_input(pxf_machine_code *code, pxf_signal signal)
{
    for (int32_t i = 0; i < code->length; i++) {
        const pxf_machine_value *value = &code->values[i];
        if (value->uses && value->kind == PXF_VALUE_INPUT && value->input.node == signal.node &&
            value->input.plane == signal.plane)
            return i;
    }
    code->values[code->length] = (pxf_machine_value){.kind = PXF_VALUE_INPUT, .input = signal};
    return code->length++;
}

pxf_signal pxf_build_set_alpha(pxf_build *build, pxf_signal colours, const pxf_signal *alpha)
{
    enum { MORE_VALUES = 4 };
    if (alpha && pxf_mix_keeps_alpha(colours, *alpha))
        return colours;
    const pxf_cpu_node *given = colours.node;
    const pxf_element element = given->coding.element;
    const pxf_signal converted = alpha ? pxf_build_convert(build, *alpha, given->coding) : colours;
    pxf_machine_code code = {.result_count = 1,
                             .on_codes = element != PXF_ELEMENT_F32,
                             .coding = given->coding,
                             .packing = pxf_build_packing(build, given->coding)};
    /* If the colours come from a program whose accumulator has their coding, that one goes on. */
    const pxf_machine_code *earlier =
        given->type == &machine_type ? &((const machine_program *)given->params)->code : NULL;
    if (earlier && earlier->on_codes == code.on_codes)
        code = *earlier;
    pxf_machine_value *values =
        pxf_build_alloc(build, (size_t)code.length + MORE_VALUES, sizeof *values);
    code.values = code.length ? memcpy(values, code.values, code.length * sizeof *values) : values;
    const int32_t made = code.length ? code.results[0] : add_input(&code, colours);
    values[made].uses -= values[made].uses > 0;
    const int32_t operands[] = {pxf_machine_add_constant(&code, 1, 0, given->step), made,
                                alpha ? add_input(&code, converted)
                                      : pxf_machine_add_constant(&code, 1, 1, 1)};
    const pxf_machine *machine = &build->rows->machine;
    code.results[0] = code.length++;
    pxf_machine_set_operation(&code, code.results[0],
                              code.on_codes ? machine->on_codes[element][PXF_CODE_SELECT]
                                            : machine->on_floats[PXF_OP_SELECT],
                              operands, 3);
    values[code.results[0]].uses = 1;
    /* Colours that have folded to a number leave the program no input to take its size from. */
    pxf_cpu_node *node = pxf_build_machine(build, &code);
    node->width = given->width;
    node->height = given->height;
    node->step = given->step;
    return (pxf_signal){node, 0, fmin(colours.low, 0), fmax(colours.high, 1)};
}
