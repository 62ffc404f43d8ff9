/* Point programs on floats: each step is one vector operation over a chunk of the row. */
#include "cpu/approximate.h"
#include "cpu/program.h"

/* The rows that steps name: these numbers, the planes, the inputs, and then the registers. */
enum { ROW_X, ROW_Y, ROW_TIME, ROW_FRAME, ROW_PLANES, ROW_INPUTS = ROW_PLANES + PXF_MAX_CHANNELS };
enum { NO_ROW = -1, FIRST_CACHE_FLOATS = 6144, MIN_CHUNK = 128, MAX_CHUNK = 1024 };

typedef struct script {
    pxf_point_step *steps;
    int32_t step_count, registers, chunk;
} script;

typedef struct value {
    int32_t uses;  /* still to come */
    int32_t input; /* of a READ */
    int32_t row;   /* where it is as floats */
    int32_t plane; /* that a sum may be stored straight into; else NO_ROW */
    bool is_sum;
    pxf_linear linear;
    const pxf_power *power; /* of `base`, if it is one with a fixed exponent */
    int32_t base;
} value;

typedef struct writer {
    pxf_build *build;
    const pxf_program *program;
    script *script;
    value *values;
    pxf_signal *inputs;
    int32_t input_count, *spare, spare_count;
    pxf_coding coding;
    float cost;
} writer;

static size_t scratch_bytes(const pxf_node *node, pxf_rect rect)
{
    (void)rect;
    const script *self = node->detail;
    return self->registers * (self->chunk * sizeof(float) + 64);
}

static void run_step(const pxf_flow *flow, const pxf_point_step *step, void *const *rows,
                     size_t count)
{
    if (!step->table_size || step->table) {
        step->run(step, rows, count);
        return;
    }
    pxf_point_step bound = *step;
    const pxf_view *view = &flow->slots[step->table_slot];
    bound.table = (const float *)(view->plane[0].data + pxf_view_offset(view, 0, 0, 0));
    bound.run(&bound, rows, count);
}

static void interpret(const pxf_node *node, pxf_flow *flow, const pxf_order *order)
{
    const script *self = node->detail;
    float numbers[] = {0, (float)order->rect.y, (float)flow->clock.time, (float)flow->clock.frame};
    void **rows = (void **)order->taps, **inputs = rows + ROW_INPUTS;
    pxf_flow_inputs(flow, node, order->rect.x, order->rect.y, 1, order->taps + ROW_INPUTS);
    for (int32_t i = 0; i < ROW_PLANES; i++)
        rows[i] = &numbers[i];
    for (int32_t i = 0; i < self->registers; i++)
        inputs[node->input_count + i] = order->scratch + i * (self->chunk * sizeof(float) + 64);
    for (size_t done = 0; done < order->count; done += self->chunk) {
        numbers[ROW_X] = (float)(order->rect.x + (int64_t)done);
        for (int32_t i = 0; i < node->planes; i++)
            rows[ROW_PLANES + i] =
                (uint8_t *)order->out[i] + done * pxf_lane_bytes(node->coding.lane);
        for (int32_t i = 0; done && i < node->input_count; i++)
            inputs[i] = (uint8_t *)inputs[i] +
                        self->chunk * pxf_lane_bytes(node->inputs[i].node->coding.lane);
        size_t count = PXF_MIN((size_t)self->chunk, order->count - done);
        for (const pxf_point_step *step = self->steps; step < self->steps + self->step_count;
             step++)
            run_step(flow, step, rows, count);
    }
}

static const pxf_node_type interpreter_type = {.make = interpret, .scratch = scratch_bytes};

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

/* A power takes in the MAX that usually guards its base. */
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

/* Counts the uses that lead to the results, and lists the inputs. */
static void analyse(writer *out, const int32_t *results, int32_t count)
{
    const pxf_program *program = out->program;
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
        bool is_float = out->coding.lane == PXF_LANE_F32;
        if (self->plane == NO_ROW && (is_float || (self->is_sum && self->uses == 1)))
            self->plane = c;
    }
}

static int32_t take_register(writer *out)
{
    if (out->spare_count)
        return out->spare[--out->spare_count];
    return ROW_INPUTS + out->input_count + out->script->registers++;
}

static void release(writer *out, int32_t index)
{
    value *self = &out->values[index];
    if (--self->uses == 0 && self->row >= ROW_INPUTS + out->input_count)
        out->spare[out->spare_count++] = self->row;
}

static pxf_point_step *add_step(writer *out, pxf_point_row *run, float cost)
{
    pxf_point_step *step = &out->script->steps[out->script->step_count++];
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
    if (read && read->lane == PXF_LANE_F32)
        return self->row = ROW_INPUTS + self->input;
    pxf_point_step *step;
    if (read) {
        step = add_sum(out, &(pxf_linear){1, {index}, {1}, 0}, pxf_coding_for(0));
    } else {
        step = add_step(out, out->build->rows->point[PXF_OP_CONST], 1);
        step->in[0] = NO_ROW;
        step->number[0] = out->program->code[index].number;
    }
    return self->row = step->out = take_register(out);
}

/* Inputs that share a lane are summed as they are. The caller says where the result goes. */
static pxf_point_step *add_sum(writer *out, const pxf_linear *linear, pxf_coding coding)
{
    const pxf_coding *first = linear->count ? coding_read(out, linear->atom[0]) : NULL;
    bool raw = first != NULL;
    for (int32_t k = 1; raw && k < linear->count; k++) {
        const pxf_coding *other = coding_read(out, linear->atom[k]);
        raw = other && other->lane == first->lane;
    }
    /* A difference of equal values must be 0, which weights that include a unit would miss. */
    raw = raw && (linear->count == 1 ? linear->bias == 0 : coding.lane != PXF_LANE_F32);
    pxf_point_step made = {.sum = {.taps = linear->count,
                                   .bias = (float)linear->bias,
                                   .packing = pxf_coding_packing(coding)}};
    for (int32_t k = 0; k < linear->count; k++) {
        int32_t atom = linear->atom[k];
        made.in[k] = raw ? ROW_INPUTS + out->values[atom].input : float_row(out, atom);
        made.number[k] = (float)(linear->weight[k] * (raw ? coding_read(out, atom)->unit : 1));
    }
    made.run = out->build->rows->point_sum[raw ? first->lane : PXF_LANE_F32];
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
    if (op >= PXF_OP_X && op <= PXF_OP_FRAME) {
        made.in[0] = ROW_X + (int32_t)(op - PXF_OP_X);
        op = PXF_MIN(op, PXF_OP_Y);
    }
    if (op == PXF_OP_FETCH || op == PXF_OP_TABLE) {
        const pxf_table *table = &out->build->pass->tables[instruction->index];
        made.table = table->entries;
        made.table_size = table->count;
        made.table_slot = table->slot;
    }
    made.run = out->build->rows->point[op];
    bool is_dear = (op >= PXF_OP_POW && op <= PXF_OP_ATAN2) || op >= PXF_OP_FETCH;
    pxf_point_step *step = add_step(out, NULL, is_dear ? 20 : 2);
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
    self->row = step->out = self->plane == NO_ROW ? take_register(out) : ROW_PLANES + self->plane;
    const int32_t *operands;
    for (int32_t k = operands_of(out, index, &operands) - 1; k >= 0; k--)
        release(out, operands[k]);
}

pxf_node *pxf_build_interpreter(pxf_build *build, const pxf_stage *stage, const int32_t *results,
                                int32_t count, pxf_coding coding)
{
    const int32_t length = stage->input.length;
    script *self = pxf_build_alloc(build, 1, sizeof *self);
    self->steps = pxf_build_alloc(build, (size_t)length + count, sizeof *self->steps);
    writer out = {.build = build,
                  .program = &stage->input,
                  .script = self,
                  .values = pxf_build_alloc(build, length, sizeof(value)),
                  .inputs = pxf_build_alloc(build, length, sizeof(pxf_signal)),
                  .spare = pxf_build_alloc(build, length, sizeof(int32_t)),
                  .coding = coding};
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
    pxf_node *node = pxf_build_node(build, &interpreter_type, out.inputs, out.input_count, self);
    node->width = stage->input_width;
    node->height = stage->input_height;
    node->step = pxf_build_step(build, stage);
    node->planes = count;
    node->coding = coding;
    node->tap_count = ROW_INPUTS + out.input_count + self->registers;
    node->cost = out.cost / (float)count;
    return node;
}
