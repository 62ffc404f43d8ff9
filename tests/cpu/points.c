/* The operations of point programs. */
#include "trial.h"

#include "cpu/lower/power.h"

#include <math.h>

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

static void operate(trial *self, pxf_op op)
{
    const float *table = trial_exact_input(self, PXF_ELEMENT_F32, TABLE_SIZE);
    pxf_point_step step = {.out = 3, .table = &table, .table_size = TABLE_SIZE};
    void *rows[] = {NULL, NULL, NULL, trial_output(self, PXF_ELEMENT_F32, self->count, 2e-6)};
    for (int32_t k = 0; k < 3; k++) {
        float *row = operand(self, op, k);
        rows[k] = row;
        step.number[k] = row[0];
        step.in[k] = trial_int(self, 0, 3) || self->calls > 1 ? k : -1;
    }
    if (op == PXF_OP_TABLE)
        rows[step.in[0] = 0] = trial_input(self, PXF_ELEMENT_U8, self->count);
    if (op == PXF_OP_X)
        step.number[0] = *(float *)rows[0] = (float)trial_int(self, 0, 1 << 20);
    CALL(self, point[op], &step, rows, self->count);
}

static void operation(trial *self)
{
    operate(self, PXF_OP_MUL + self->variant);
}

static void ramp(trial *self)
{
    operate(self, (pxf_op[]){PXF_OP_CONST, PXF_OP_X, PXF_OP_Y}[self->variant]);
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
    const pxf_point_step step = {.out = 1, .power = &fitted};
    CALL(self, power, &step, (void *[]){in, out}, self->count);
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
    const pxf_element element = self->variant % PXF_ELEMENT_COUNT;
    double tolerance;
    pxf_point_step step = {.out = PXF_MAX_TERMS};
    step.sum = (pxf_real_sum){1 + self->variant / PXF_ELEMENT_COUNT, false, step.number, 0.1F,
                              trial_packing(self, &tolerance)};
    step.sum.packing.clamps = step.sum.packing.element == PXF_ELEMENT_F32 && trial_int(self, 0, 1);
    void *rows[PXF_MAX_TERMS + 1];
    for (int32_t k = 0; k < PXF_MAX_TERMS; k++) {
        rows[step.in[k] = k] = trial_input(self, element, self->count);
        step.number[k] = (float)test_random_real(&self->random, -0.5, 1) * trial_unit(element);
    }
    rows[step.out] = trial_output(self, step.sum.packing.element, self->count, tolerance);
    CALL(self, point_sum[element], &step, rows, self->count);
}

static void extent(trial *self)
{
    float *in = trial_floats(self, self->count, -5, 5);
    in[trial_int(self, 0, (int32_t)self->count - 1)] = -INFINITY;
    float *out = trial_output(self, PXF_ELEMENT_F32, 2, 0);
    out[0] = INFINITY;
    out[1] = -INFINITY;
    CALL(self, extent, in, self->count, &out[0], &out[1]);
}

const trial_check point_checks[] = {
    {"operation", operation, PXF_OP_COUNT - PXF_OP_MUL},
    {"power", power, 12},
    {"ramp", ramp, 3},
    {"point_sum", point_sum, PXF_MAX_TERMS *PXF_ELEMENT_COUNT},
    {"extent", extent, 1},
    {0},
};
