/* The operations of point programs, on floats. */
#include "cpu/rows/maths.h"

INLINE vf32 truth(vi32 mask)
{
    return (vf32)(mask & (vi32)splat(1));
}

INLINE vf32 fetch(const float *table, vi32 index)
{
    return (vf32)gather(table, index * (int32_t)sizeof *table);
}

INLINE vf32 evaluate(pxf_op op, const pxf_point_step *step, vf32 a, vf32 b, vf32 c)
{
    switch (op) {
    case PXF_OP_MUL:
        return a * b;
    case PXF_OP_DIV:
        return a / b;
    case PXF_OP_MAD:
        return mad(a, b, c);
    case PXF_OP_MIN:
        return min_f32(a, b);
    case PXF_OP_MAX:
        return max_f32(a, b);
    case PXF_OP_ABS:
        return absolute(a);
    case PXF_OP_FLOOR:
        return round_down(a);
    case PXF_OP_SQRT:
        return square_root(a);
    case PXF_OP_POW:
        return pow_vector(a, b);
    case PXF_OP_EXP2:
        return exp2_vector(a);
    case PXF_OP_LOG2:
        return log2_vector(a);
    case PXF_OP_SIN:
        return sin_vector(a, 0);
    case PXF_OP_COS:
        return sin_vector(a, 0.25);
    case PXF_OP_ATAN2:
        return atan2_vector(a, b);
    case PXF_OP_LESS:
        return truth(a < b);
    case PXF_OP_LESS_EQUAL:
        return truth(a <= b);
    case PXF_OP_EQUAL:
        return truth(a == b);
    case PXF_OP_SELECT:
        return choose(a != 0, b, c);
    case PXF_OP_BIT_AND:
        return to_float(truncated(a) & truncated(b));
    case PXF_OP_BIT_OR:
        return to_float(truncated(a) | truncated(b));
    case PXF_OP_BIT_XOR:
        return to_float(truncated(a) ^ truncated(b));
    case PXF_OP_FETCH:
        return fetch(*step->table,
                     truncated(min_f32(max_f32(a, splat(0)), splat((float)step->table_size - 1))));
    default:
        return a;
    }
}

INLINE void operate(pxf_op op, int32_t operands, const pxf_point_step *given, void *const *rows,
                    size_t count)
{
    const pxf_point_step step = {.table = given->table, .table_size = given->table_size};
    void *out = rows[given->out];
    const void *in[3] = {0};
    vf32 number[3] = {0};
    EACH (k, operands) {
        in[k] = given->in[k] < 0 ? NULL : rows[given->in[k]];
        number[k] = splat(given->number[k]);
    }
    for (size_t i = 0; i < count * sizeof(float); i += (size_t)UNROLL * VECTOR_BYTES) {
        vf32 v[3][UNROLL];
        EACH (k, 3) {
            if (in[k]) {
                EACH (u, UNROLL)
                    v[k][u] = (vf32)load(in[k], i + u * VECTOR_BYTES);
            } else {
                EACH (u, UNROLL)
                    v[k][u] = number[k];
            }
        }
        EACH (u, UNROLL)
            store(out, i + u * VECTOR_BYTES, (vu8)evaluate(op, &step, v[0][u], v[1][u], v[2][u]));
    }
}

/* ADD and SUB are missing because they become sums. */
/* clang-format off */
#define OPERATIONS(X) \
    X(MUL, 2) X(DIV, 2) X(MAD, 3) X(MIN, 2) X(MAX, 2) X(ABS, 1) X(FLOOR, 1) X(SQRT, 1) \
    X(POW, 2) X(EXP2, 1) X(LOG2, 1) X(SIN, 1) X(COS, 1) X(ATAN2, 2) X(LESS, 2) \
    X(LESS_EQUAL, 2) X(EQUAL, 2) X(SELECT, 3) X(BIT_AND, 2) X(BIT_OR, 2) X(BIT_XOR, 2) \
    X(FETCH, 1)
/* clang-format on */

#define DEFINE(name, operands)                                                                     \
    static void run_##name(const pxf_point_step *step, void *const *rows, size_t count)            \
    {                                                                                              \
        operate(PXF_OP_##name, operands, step, rows, count);                                       \
    }
OPERATIONS(DEFINE)

INLINE vf32 raise_slowly(const pxf_power *power, vf32 base)
{
    return pow_vector(power->has_floor ? max_f32(base, splat(power->floor)) : base,
                      splat(power->exponent));
}

#if VECTOR_BYTES > 16

static void raise_row(const pxf_point_step *step, void *const *rows, size_t count)
{
    const pxf_power power = *step->power;
    const void *in = rows[step->in[0]];
    void *out = rows[step->out];
    const vf32 least = splat(PXF_MAX(power.floor, 0x1p-111F));
    for (size_t i = 0; i < count; i += (size_t)UNROLL * LANES) {
        vf32 t[UNROLL], factor[UNROLL], sum[UNROLL];
        vi32 fits = ~(vi32){0};
        EACH (u, UNROLL) {
            vf32 base = load_codes(PXF_ELEMENT_F32, in, i + u * LANES);
            vu32 bits = (vu32)max_f32(base, least);
            fits &= base < PXF_POWER_LIMIT;
            t[u] = (vf32)((bits & 0x7fffff) | (vu32)splat(1)) - 1;
            factor[u] = (vf32)permute((vi32)load(power.factors[0], 0), (vi32)(bits >> 27));
            EACH (k, 2)
                factor[u] *= X86(permutevar_ps)((vf32)load(power.factors[k + 1], 0),
                                                (native)(bits >> (25 - 2 * k)));
            sum[u] = splat(power.terms[0]);
        }
        EACH (k, (int32_t)PXF_COUNT(power.terms) - 1) {
            EACH (u, UNROLL)
                sum[u] = mad(sum[u], t[u], splat(power.terms[k + 1]));
        }
        EACH (u, UNROLL)
            store(out, (i + u * LANES) * sizeof(float), (vu8)(sum[u] * factor[u]));
        for (size_t k = i; any(~fits) && k < i + (size_t)UNROLL * LANES; k += LANES) {
            vf32 base = load_codes(PXF_ELEMENT_F32, in, k);
            store(out, k * sizeof(float),
                  (vu8)choose(base < PXF_POWER_LIMIT, load_codes(PXF_ELEMENT_F32, out, k),
                              raise_slowly(&power, base)));
        }
    }
}

#else

static void raise_row(const pxf_point_step *step, void *const *rows, size_t count)
{
    const pxf_power power = *step->power;
    const void *in = rows[step->in[0]];
    void *out = rows[step->out];
    for (size_t i = 0; i < count; i += (size_t)UNROLL * LANES) {
        EACH (u, UNROLL)
            store(out, (i + u * LANES) * sizeof(float),
                  (vu8)raise_slowly(&power, load_codes(PXF_ELEMENT_F32, in, i + u * LANES)));
    }
}

#endif

INLINE void ramp(const pxf_point_step *step, void *const *rows, size_t count, float slope)
{
    void *out = rows[step->out];
    float first = step->in[0] < 0 ? step->number[0] : *(const float *)rows[step->in[0]];
    vf32 v = first + to_float(lane_numbers()) * slope;
    for (size_t i = 0; i < count; i += LANES, v += slope * LANES)
        store(out, i * sizeof(float), (vu8)v);
}

static void count_up(const pxf_point_step *step, void *const *rows, size_t count)
{
    ramp(step, rows, count, 1);
}

static void repeat(const pxf_point_step *step, void *const *rows, size_t count)
{
    ramp(step, rows, count, 0);
}

/* Its operand is a row of bytes. */
static void look_up(const pxf_point_step *step, void *const *rows, size_t count)
{
    void *out = rows[step->out];
    const void *in = rows[step->in[0]];
    const float *table = *step->table;
    for (size_t i = 0; i < count; i += LANES)
        store(out, i * sizeof(float), (vu8)fetch(table, load_integers(PXF_ELEMENT_U8, at(in, i))));
}

void AT_LEVEL(pxf_rows_point)(pxf_rows *rows)
{
#define SET(name, operands) rows->point[PXF_OP_##name] = run_##name;
    OPERATIONS(SET)
    rows->point[PXF_OP_CONST] = rows->point[PXF_OP_Y] = repeat;
    rows->power = raise_row;
    rows->point[PXF_OP_X] = count_up;
    rows->point[PXF_OP_TABLE] = look_up;
}
