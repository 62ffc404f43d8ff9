/* The steps of the machine that runs point code, and reductions. */
#include "trial.h"

#include "cpu/lower/power.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TABLE_SIZE = 256 };

static float *operand(trial *self, pxf_op op, int32_t index)
{
    const bool is_positive =
        op == PXF_OP_SQRT || op == PXF_OP_LOG2 || (op == PXF_OP_POW && index == 0);
    const bool is_whole = op >= PXF_OP_LESS && op <= PXF_OP_SELECT;
    const double most = op >= PXF_OP_BIT_AND ? 300 : 3;
    float *row = trial_floats(self, self->count, is_positive ? 0 : -most, most);
    for (size_t i = 0; is_whole && i < self->count; i++)
        row[i] = roundf(row[i]);
    return row;
}

/* Row `index` of a program, from its start. */
static pxf_operand_place row_at(int32_t index)
{
    return (pxf_operand_place){index, 0, SIZE_MAX};
}

/* Loads operand `held` of three, runs a step over the others, and saves to row 3. */
static void run_between(trial *self, pxf_program_runner *run, pxf_point_step step, int32_t held,
                        void *const *rows, size_t bytes)
{
    const pxf_machine *machine = &self->rows->machine;
    for (int32_t k = 0; k < 2; k++)
        step.place[k] = row_at(k + (k >= held));
    const pxf_point_step steps[] = {{.run = machine->load, .place = {row_at(held)}},
                                    step,
                                    {.run = machine->save, .place = {row_at(3)}},
                                    {.run = machine->end}};
    while (trial_again(self))
        run(steps, (uint8_t *const *)rows, bytes);
}

static void operation(trial *self)
{
    const pxf_op op = PXF_OP_MUL + self->variant;
    const int32_t held = trial_int(self, 0, pxf_op_operands(op) - 1);
    const pxf_point_step step = {
        .run = self->rows->machine.on_floats[op][held],
        .table = {trial_exact_input(self, PXF_ELEMENT_F32, TABLE_SIZE), TABLE_SIZE}};
    void *rows[] = {NULL, NULL, NULL, trial_output(self, PXF_ELEMENT_F32, self->count, 2e-6)};
    for (int32_t k = 0; k < 3; k++)
        rows[k] = operand(self, op, k);
    run_between(self, self->rows->machine.run, step, held, rows, self->count * sizeof(float));
}

static int64_t code_at(const void *row, pxf_element element, size_t i)
{
    return element == PXF_ELEMENT_U8 ? ((const uint8_t *)row)[i] : ((const uint16_t *)row)[i];
}

/* Each is also held to its definition. */
static void code_operation(trial *self)
{
    const pxf_element element = self->variant % 2;
    const pxf_code_op op = self->variant / 2;
    const pxf_machine *machine = &self->rows->machine;
    const int32_t held = trial_int(self, 0, op == PXF_CODE_SELECT ? 2 : 1);
    const bool is_alone = !held && op != PXF_CODE_SELECT && trial_int(self, 0, 1);
    const size_t bytes = self->count * pxf_element_bytes(element);
    void *rows[4];
    for (int32_t k = 0; k < 3; k++)
        rows[k] = trial_input(self, element, self->count);
    memcpy(rows[0], rows[1], bytes / 4);
    for (size_t i = 0; op == PXF_CODE_SELECT && i < self->count; i++)
        memset((uint8_t *)rows[0] + i * bytes / self->count, -trial_int(self, 0, 1),
               bytes / self->count);
    rows[3] = trial_output(self, element, self->count, 0);
    run_between(self, is_alone ? machine->run_one[element][op] : machine->run,
                (pxf_point_step){.run = machine->on_codes[element][op][held]}, held, rows, bytes);
    const int64_t top = element == PXF_ELEMENT_U8 ? UINT8_MAX : UINT16_MAX;
    for (size_t i = 0; i < self->count; i++) {
        const int64_t a = code_at(rows[0], element, i), b = code_at(rows[1], element, i);
        const int64_t wanted[] = {
            PXF_MIN(a, b),       PXF_MAX(a, b),
            PXF_MIN(a + b, top), PXF_MAX(a - b, 0),
            llabs(a - b),        (a * b + top / 2) / top,
            top * (a < b),       top * (a <= b),
            top * (a == b),      (a & b) | (~a & code_at(rows[2], element, i))};
        assert_int_equal(code_at(rows[3], element, i), wanted[op]);
    }
}

static void ramp(trial *self)
{
    const pxf_machine *machine = &self->rows->machine;
    float position[] = {(float)trial_int(self, 0, 1 << 20), 7};
    float *out = trial_output(self, PXF_ELEMENT_F32, self->count, 0);
    const pxf_point_step steps[] = {{.run = machine->on_floats[PXF_OP_X + self->variant][0]},
                                    {.run = machine->save, .place = {row_at(1)}},
                                    {.run = machine->pause},
                                    {.run = machine->end}};
    CALL(self, machine.run, steps, (uint8_t *[]){(uint8_t *)position, (uint8_t *)out},
         self->count * sizeof(float));
    for (size_t i = 0; i < self->count; i++)
        assert_near(out[i], self->variant ? position[1] : position[0] + (double)i, 0);
}

static void power(trial *self)
{
    static const float exponents[] = {0.25F, 1 / 2.2F, 0.9F, 2.4F, 4.5F, 5.5F};
    static const float odd_bases[] = {0, 1, 2, PXF_POWER_LIMIT, 0x1p-120F, INFINITY, -1, NAN};
    pxf_power fitted;
    test_require(pxf_power_approximate(&fitted, exponents[self->variant / 2]));
    fitted.has_floor = self->variant % 2;
    float *in = trial_floats(self, self->count, -20, self->calls > 1 ? 0 : 20);
    for (size_t i = 0; i < self->count; i++)
        in[i] = self->calls > 1 || trial_int(self, 0, 9)
                    ? exp2f(in[i])
                    : odd_bases[trial_int(self, 0, fitted.has_floor ? 7 : 5)];
    float *out = trial_output(self, PXF_ELEMENT_F32, self->count, 1e-5);
    const pxf_point_step step = {.run = self->rows->machine.power, .power = &fitted};
    run_between(self, self->rows->machine.run, step, 0, (void *[]){in, NULL, NULL, out},
                self->count * sizeof(float));
    for (size_t i = 0; i < self->count; i++) {
        /* A logarithm's rounding grows with its size. */
        const double wanted = pow((double)fmaxf(in[i], 0), fitted.exponent);
        if (out[i] != wanted)
            assert_near(out[i], wanted,
                        in[i] < 1e-30 ? 1e-7 : wanted * (7e-7 + 1e-7 * fabs(log2(wanted))));
    }
}

static void point_sum(trial *self)
{
    const pxf_machine *machine = &self->rows->machine;
    const pxf_element element = self->variant;
    double tolerance;
    const pxf_packing packing = trial_packing(self, &tolerance);
    uint8_t *rows[3];
    for (int32_t k = 0; k < 2; k++)
        rows[k] = trial_input(self, element, self->count);
    rows[2] = trial_output(self, packing.element, self->count, tolerance);
    const pxf_point_step steps[] = {
        {.run = machine->load_term[element],
         .place = {row_at(0)},
         .unit = trial_unit(element),
         .weight = 0.8F,
         .bias = 0.1F},
        {.run = machine->add_term[element],
         .place = {row_at(1)},
         .unit = 1,
         .weight = -0.3F * trial_unit(element)},
        {.run = machine->scale, .weight = 1.5F, .bias = -0.05F},
        {.run = machine->pack[packing.element], .place = {row_at(2)}, .packing = packing},
        {.run = machine->end}};
    CALL(self, machine.run, steps, rows, self->count * sizeof(float));
}

/* The loops that stand in for short programs give what their steps do. */
static void short_program(trial *self)
{
    const pxf_machine *machine = &self->rows->machine;
    const pxf_element element = self->variant ? PXF_ELEMENT_U16 : PXF_ELEMENT_F32;
    const float unit = trial_unit(element);
    uint8_t *rows[3];
    for (int32_t k = 0; k < 2; k++)
        rows[k] = trial_input(self, element, self->count);
    rows[2] = trial_output(self, element, self->count, self->variant ? 1 : 1e-6);
    pxf_point_step steps[] = {{.run = machine->load_term[element],
                               .place = {row_at(0)},
                               .unit = 1,
                               .weight = 1.7F * unit,
                               .bias = -0.1F},
                              {.run = self->variant ? machine->add_term[element] : machine->scale,
                               .place = {row_at(1)},
                               .unit = 1,
                               .weight = -0.3F * unit},
                              {.run = machine->pack[element],
                               .place = {row_at(2)},
                               .packing = pxf_coding_packing((pxf_coding){element, unit})},
                              {.run = machine->end}};
    const bool has_one_term = self->variant == 2;
    steps[1] = steps[!has_one_term];
    pxf_program_runner *run = !self->side     ? machine->run
                              : self->variant ? machine->weigh_words
                                              : machine->scale_floats;
    while (trial_again(self))
        run(steps + has_one_term, rows, self->count * sizeof(float));
}

static void extent(trial *self)
{
    const pxf_element element = self->variant % PXF_ELEMENT_COUNT;
    void *in = trial_exact_input(self, element, self->count);
    if (element == PXF_ELEMENT_F32)
        ((float *)in)[trial_int(self, 0, (int32_t)self->count - 1)] = -INFINITY;
    float *out = trial_output(self, PXF_ELEMENT_F32, 2, 0);
    out[0] = INFINITY;
    out[1] = -INFINITY;
    CALL(self, extent[element], in, self->count, self->variant < PXF_ELEMENT_COUNT ? 15 : 7,
         &out[0], &out[1]);
}

static void find_bins(trial *self)
{
    float *in = trial_input(self, PXF_ELEMENT_F32, self->count);
    size_t left_out = 0;
    for (size_t i = 0; i < self->count; i++) {
        const int32_t kind = trial_int(self, 0, 9);
        in[i] = kind < 3 ? (float[]){NAN, INFINITY, -INFINITY}[kind] : in[i] * 3 - 1;
        left_out += kind < 3;
    }
    uint16_t *out = trial_output(self, PXF_ELEMENT_U16, self->count, 1);
    while (trial_again(self))
        assert_int_equal(self->rows->find_bins(out, in, 65536, self->count), left_out);
    for (size_t i = 0; i < self->count; i++)
        assert_near(out[i], isfinite(in[i]) ? fmin(fmax(in[i], 0), 1) * 65535 : 0, 0.51);
}

static void add_parts(trial *self)
{
    float *in = trial_exact_input(self, PXF_ELEMENT_F32, self->count);
    int64_t total = 0;
    for (size_t i = 0; i < self->count; i++) {
        const int32_t kind = trial_int(self, self->variant ? 3 : 0, 19);
        in[i] = kind < 3 ? (float[]){NAN, INFINITY, -INFINITY}[kind]
                         : in[i] * (self->variant ? 450.0F : 600.0F) - 200;
        total += kind ? (int64_t)(fmin(fmax(in[i], -255), 255) * PXF_MEAN_PARTS) : 0;
    }
    while (trial_again(self))
        assert_true(self->rows->add_parts(in, self->variant, self->count) == total);
}

static void adjust(trial *self)
{
    pxf_colour_change changes[PXF_ADJUSTMENTS];
    for (int32_t i = 0; i < PXF_ADJUSTMENTS; i++) {
        changes[i].kind = (self->variant + i) % PXF_ADJUSTMENTS;
        changes[i].top = 0.9F;
        changes[i].amount = (float)test_random_real(&self->random, 0.5, 1.5);
        for (int32_t c = 0; c < 3; c++)
            changes[i].numbers[c] = (float)test_random_real(&self->random, -0.5, 0.5);
    }
    const int32_t count = trial_int(self, 1, PXF_ADJUSTMENTS);
    const void *in[4];
    void *out[3];
    for (int32_t c = 0; c < 4; c++)
        in[c] = trial_floats(self, self->count, -0.2, 1.2);
    for (int32_t c = 0; c < 3; c++)
        out[c] = trial_output(self, PXF_ELEMENT_F32, self->count, 4e-6);
    CALL(self, adjust, out, in, changes, count, self->count);
}

static void hsv(trial *self)
{
    const pxf_element element =
        (pxf_element[]){PXF_ELEMENT_U8, PXF_ELEMENT_U16, PXF_ELEMENT_F32}[self->variant / 3 % 3];
    const pxf_element result = self->variant < 18 ? element : PXF_ELEMENT_F32;
    const pxf_hsv_row how = {.way = self->variant % 3,
                             .offsets = {0.7F, -1.3F, 2.7F},
                             .packed = {self->variant / 9 % 2 == 0, self->variant < 9},
                             .reversed = {trial_int(self, 0, 1), trial_int(self, 0, 1)},
                             .element = element,
                             .unit = trial_unit(element),
                             .packing =
                                 pxf_coding_packing((pxf_coding){result, trial_unit(result)})};
    const void *in[3] = {0};
    void *out[3] = {0};
    for (int32_t c = 0; c < (how.packed[0] ? 1 : 3); c++)
        in[c] = trial_input(self, element, self->count * (how.packed[0] ? 3 : 1));
    for (int32_t c = 0; c < (how.packed[1] ? 1 : 3); c++)
        out[c] = trial_output(self, result, self->count * (how.packed[1] ? 3 : 1),
                              result == PXF_ELEMENT_F32 ? 2e-5 : 1);
    CALL(self, hsv, out, in, &how, self->count);
}

const trial_check point_checks[] = {
    {"operation", operation, PXF_OP_TABLE - PXF_OP_MUL},
    {"code_operation", code_operation, 2 * PXF_CODE_OP_COUNT},
    {"power", power, 12},
    {"ramp", ramp, 2},
    {"point_sum", point_sum, PXF_ELEMENT_COUNT},
    {"short_program", short_program, 3},
    {"extent", extent, 2 * PXF_ELEMENT_COUNT},
    {"find_bins", find_bins, 1},
    {"add_parts", add_parts, 2},
    {"adjust", adjust, PXF_ADJUSTMENTS},
    {"hsv", hsv, 27},
    {0},
};
