/* The machine that runs point code. Each step ends by calling the next with the accumulator as its
 * arguments, which compilers turn into a jump with all of it in registers. */
#include "cpu/rows/maths.h"

#include "plan/hash.h"

#if VECTOR_BYTES == 64
enum { HELD = 4 };
#define HELD_VECTORS(X) X(0), X(1), X(2), X(3)
#else
enum { HELD = 8 };
#define HELD_VECTORS(X) X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7)
#endif

#define PARAMETER(u) vf32 v##u
#define ARGUMENT(u) v##u
#define RESULT(u) v[u]
#define NOTHING(u) splat(0)
#define UNUSED(u) __attribute__((unused)) vf32 v##u

/* `i` is the place in the row, in bytes of the accumulator's samples. Returns the step to go on
 * with, or NULL at the end. */
typedef const pxf_point_step *step_function(const pxf_point_step *step, uint8_t *const *rows,
                                            size_t i, HELD_VECTORS(PARAMETER));

/* Defines a step that runs a statement on the accumulator `v`. */
#define STEP(name, ...)                                                                            \
    static const pxf_point_step *name(const pxf_point_step *step, uint8_t *const *rows, size_t i,  \
                                      HELD_VECTORS(PARAMETER))                                     \
    {                                                                                              \
        vf32 v[] = {HELD_VECTORS(ARGUMENT)};                                                       \
        __VA_ARGS__;                                                                               \
        return ((step_function *)step[1].run)(step + 1, rows, i, HELD_VECTORS(RESULT));            \
    }

#define LAST_STEP(name, next)                                                                      \
    static const pxf_point_step *name(__attribute__((unused)) const pxf_point_step *step,          \
                                      __attribute__((unused)) uint8_t *const *rows,                \
                                      __attribute__((unused)) size_t i, HELD_VECTORS(UNUSED))      \
    {                                                                                              \
        return next;                                                                               \
    }

LAST_STEP(end_step, NULL)
LAST_STEP(pause_step, step + 1)

static uint64_t run(const pxf_point_step *steps, uint8_t *const *rows, size_t bytes)
{
    for (size_t i = 0; i < bytes; i += (size_t)HELD * VECTOR_BYTES)
        for (const pxf_point_step *step = steps; step;)
            step = ((step_function *)step->run)(step, rows, i, HELD_VECTORS(NOTHING));
#if VECTOR_BYTES > 16
    /* A compiler leaves this to the steps, which cannot. Intel's SSE code is slow until it is done.
     */
    _mm256_zeroupper();
#endif
    return 0;
}

INLINE uint8_t *block_at(const pxf_operand_place *place, uint8_t *const *rows, size_t bytes)
{
    return rows[place->row] + place->offset + (bytes & place->moves);
}

/* --- Loads, stores and sums --- */

INLINE void load_block(vf32 *v, const uint8_t *block)
{
    EACH (u, HELD)
        v[u] = (vf32)load(block, u * VECTOR_BYTES);
}

INLINE void save_block(const vf32 *v, uint8_t *block)
{
    EACH (u, HELD)
        store(block, u * VECTOR_BYTES, (vu8)v[u]);
}

INLINE void scale_block(vf32 *v, float weight, float bias)
{
    EACH (u, HELD)
        v[u] = mad(v[u], splat(weight), splat(bias));
}

STEP(load_step, load_block(v, block_at(step->place, rows, i)))
STEP(save_step, save_block(v, block_at(step->place, rows, i)))
STEP(scale_step, scale_block(v, step->weight, step->bias))

INLINE vf32 scale_finely(vf32 v, float weight, float rest)
{
    return mad(v, splat(weight), v * rest);
}

STEP(fine_scale_step, {
    EACH (u, HELD)
        v[u] = scale_finely(v[u], step->weight, step->bias);
})

INLINE void weigh_term(pxf_element element, bool adds, vf32 *v, const pxf_point_step *step,
                       uint8_t *const *rows, size_t i)
{
    const uint8_t *block =
        block_at(step->place, rows, i / (sizeof(float) / pxf_element_bytes(element)));
    const vf32 weight = splat(step->weight), bias = splat(step->bias);
    if (element == PXF_ELEMENT_F32 || step->unit == 1) {
        EACH (u, HELD)
            v[u] = mad(load_codes(element, block, u * LANES), weight, adds ? v[u] : bias);
    } else {
        EACH (u, HELD)
            v[u] =
                mad(load_codes(element, block, u * LANES) * step->unit, weight, adds ? v[u] : bias);
    }
}

INLINE void pack_block(pxf_element element, const vf32 *v, const pxf_point_step *step,
                       uint8_t *const *rows, size_t i)
{
    uint8_t *block = block_at(step->place, rows, i / (sizeof(float) / pxf_element_bytes(element)));
    pxf_packing packing = step->packing;
    packing.element = element;
    EACH (part, HELD / UNROLL)
        store_packed_block(&packing, block, part * UNROLL * LANES, v + part * UNROLL);
}

#define DEFINE(name, element)                                                                      \
    STEP(load_##name, weigh_term(element, false, v, step, rows, i))                                \
    STEP(add_##name, weigh_term(element, true, v, step, rows, i))                                  \
    STEP(pack_##name, pack_block(element, v, step, rows, i))
FOR_ELEMENTS(DEFINE, term)

/* --- Operations --- */

INLINE vf32 truth(vi32 mask)
{
    return (vf32)(mask & (vi32)splat(1));
}

INLINE vf32 hash(vf32 x, vf32 y, vf32 key)
{
    vu32 word;
    PXF_HASH_PLACE(word, (vu32)truncated(x), (vu32)truncated(y), (vu32)key);
    return to_float((vi32)word) * 0x1p-31F;
}

INLINE vf32 evaluate(int32_t op, const pxf_point_step *step, vf32 a, vf32 b, vf32 c)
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
    case PXF_OP_DISTANCE:
        return absolute(a - b);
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
    case PXF_OP_HASH:
        return hash(a, b, c);
    case PXF_OP_FETCH:
        return (vf32)gather(
            step->table.entries,
            4 * truncated(min_f32(max_f32(a, splat(0)), splat((float)step->table.count - 1))));
    default:
        return a;
    }
}

/* a * b over the greatest code, rounded. Lanes of twice the size take the even samples, and the
 * odd.
 */
#define PRODUCT(type, bits, a, b)                                                                  \
    type even =                                                                                    \
        ((type)(a) & ((1 << (bits)) - 1)) * ((type)(b) & ((1 << (bits)) - 1)) + (1 << ((bits)-1)); \
    type odd = ((type)(a) >> (bits)) * ((type)(b) >> (bits)) + (1 << ((bits)-1));                  \
    return (vu8)((even + (even >> (bits))) >> (bits) | (odd + (odd >> (bits))) >> (bits) << (bits))

INLINE vu8 multiply_codes(pxf_element element, vu8 a, vu8 b)
{
    if (element == PXF_ELEMENT_U8) {
        PRODUCT(vu16, 8, a, b);
    }
    PRODUCT(vu32, 16, a, b);
}

INLINE vu8 are_equal(pxf_element element, vu8 a, vu8 b)
{
    return element == PXF_ELEMENT_U8 ? (vu8)(a == b) : (vu8)((vu16)a == (vu16)b);
}

INLINE vu8 evaluate_codes(pxf_element element, pxf_code_op op, vu8 a, vu8 b, vu8 c)
{
    switch (op) {
    case PXF_CODE_MIN:
        return lesser(element, a, b);
    case PXF_CODE_MAX:
        return greater(element, a, b);
    case PXF_CODE_ADD:
        return ~subtract_saturated(element, ~a, b);
    case PXF_CODE_SUB:
        return subtract_saturated(element, a, b);
    case PXF_CODE_DISTANCE:
        return subtract_saturated(element, a, b) | subtract_saturated(element, b, a);
    case PXF_CODE_MUL:
        return multiply_codes(element, a, b);
    case PXF_CODE_LESS:
        return ~are_equal(element, lesser(element, a, b), b);
    case PXF_CODE_LESS_EQUAL:
        return are_equal(element, lesser(element, a, b), a);
    case PXF_CODE_EQUAL:
        return are_equal(element, a, b);
    default:
        return choose_bytes(a, b, c);
    }
}

/* The accumulator is operand `held`, and the step's places have the others in order. */
INLINE void operate(pxf_element element, int32_t op, int32_t operands, int32_t held, vf32 *v,
                    const pxf_point_step *step, uint8_t *const *rows, size_t i)
{
    const uint8_t *blocks[2] = {0};
    EACH (k, operands - 1)
        blocks[k] = block_at(&step->place[k], rows, i);
    EACH (u, HELD) {
        vf32 in[3] = {v[u], v[u], v[u]};
        EACH (k, operands - 1)
            in[k + (k >= held)] = (vf32)load_once(blocks[k], u * VECTOR_BYTES);
        v[u] = element == PXF_ELEMENT_F32
                   ? evaluate(op, step, in[0], in[1], in[2])
                   : (vf32)evaluate_codes(element, op, (vu8)in[0], (vu8)in[1], (vu8)in[2]);
    }
}

/* Operand `fixed` is a constant, unless that is -1. Without `operates` or `selects`, the program
 * has no such step. */
INLINE uint64_t run_one_as(pxf_element element, int32_t op, int32_t fixed, bool operates,
                           bool selects, const pxf_point_step *steps, uint8_t *const *rows,
                           size_t bytes)
{
    const pxf_point_step *select = &steps[1 + operates];
    const uint8_t *in[] = {block_at(steps[0].place, rows, 0), block_at(steps[1].place, rows, 0)};
    const uint8_t *other = block_at(&select->place[selects], rows, 0);
    const size_t other_moves = select->place[selects].moves;
    const vu8 mask = selects ? load(block_at(select->place, rows, 0), 0) : (vu8){0};
    const vu8 constant = fixed < 0 ? mask : load(in[fixed], 0);
    uint8_t *out = block_at(select[selects].place, rows, 0);
    vu8 common = fixed < 0 && element != PXF_ELEMENT_F32 ? ~(vu8){0} : (vu8){0};
    for (size_t i = 0; i < bytes; i += (size_t)UNROLL * VECTOR_BYTES) {
        EACH (u, UNROLL) {
            const vu8 a = fixed == 0 ? constant : load_once(in[0] + i, u * VECTOR_BYTES);
            const vu8 b = fixed == 1 ? constant : load_once(in[1] + i, u * VECTOR_BYTES);
            vu8 result = !operates ? a
                         : element == PXF_ELEMENT_F32
                             ? (vu8)evaluate(op, steps, (vf32)a, (vf32)b, (vf32)b)
                             : evaluate_codes(element, op, a, b, b);
            common &= a & b;
            if (selects)
                result =
                    choose_bytes(mask, result, load(other + (i & other_moves), u * VECTOR_BYTES));
            store(out + i, u * VECTOR_BYTES, result);
        }
    }
    uint64_t bits = UINT64_MAX;
    EACH (k, VECTOR_BYTES / 8)
        bits &= ((VECTOR(uint64_t, VECTOR_BYTES / 8)) common)[k];
    return bits;
}

INLINE uint64_t run_one(pxf_element element, int32_t op, bool selects, const pxf_point_step *steps,
                        uint8_t *const *rows, size_t bytes)
{
    if (!steps[0].place->moves)
        return run_one_as(element, op, 0, true, selects, steps, rows, bytes);
    if (!steps[1].place->moves)
        return run_one_as(element, op, 1, true, selects, steps, rows, bytes);
    return run_one_as(element, op, -1, true, selects, steps, rows, bytes);
}

#define RUN_ONE(element, name)                                                                     \
    static uint64_t element##_##name##_alone(const pxf_point_step *steps, uint8_t *const *rows,    \
                                             size_t bytes)                                         \
    {                                                                                              \
        return steps[2].run == (pxf_step_function)save_step                                        \
                   ? run_one(PXF_ELEMENT_##element, PXF_CODE_##name, false, steps, rows, bytes)    \
                   : run_one(PXF_ELEMENT_##element, PXF_CODE_##name, true, steps, rows, bytes);    \
    }

static uint64_t select_alone(const pxf_point_step *steps, uint8_t *const *rows, size_t bytes)
{
    return run_one_as(PXF_ELEMENT_U8, PXF_CODE_SELECT, 1, false, true, steps, rows, bytes);
}

INLINE uint64_t scale_term(bool finely, const pxf_point_step *steps, uint8_t *const *rows,
                           size_t bytes)
{
    const uint8_t *in = block_at(steps[0].place, rows, 0);
    uint8_t *out = block_at(steps[2].place, rows, 0);
    const float weights[] = {steps[0].weight, steps[1].weight},
                biases[] = {steps[0].bias, steps[1].bias};
    for (size_t i = 0; i < bytes; i += (size_t)UNROLL * VECTOR_BYTES) {
        EACH (u, UNROLL) {
            const vf32 v =
                mad((vf32)load(in + i, u * VECTOR_BYTES), splat(weights[0]), splat(biases[0]));
            store(out + i, u * VECTOR_BYTES,
                  (vu8)(finely ? scale_finely(v, weights[1], biases[1])
                               : mad(v, splat(weights[1]), splat(biases[1]))));
        }
    }
    return 0;
}

static uint64_t scale_floats(const pxf_point_step *steps, uint8_t *const *rows, size_t bytes)
{
    return steps[1].run == (pxf_step_function)scale_step ? scale_term(false, steps, rows, bytes)
                                                         : scale_term(true, steps, rows, bytes);
}

/* Words are widened and narrowed within their pieces, which needs no shuffle across them. */
INLINE uint64_t sum_words(int32_t terms, const pxf_point_step *steps, uint8_t *const *rows,
                          size_t bytes)
{
    const pxf_packing *packing = &steps[terms].packing;
    const vf32 bias = splat(steps->bias * packing->scale + packing->bias);
    const uint8_t *in[2];
    vf32 weights[2];
    EACH (k, terms) {
        in[k] = block_at(steps[k].place, rows, 0);
        weights[k] = splat(steps[k].weight * packing->scale);
    }
    uint8_t *out = block_at(steps[terms].place, rows, 0);
#pragma GCC unroll 2
    for (size_t i = 0; i < bytes / 2; i += VECTOR_BYTES) {
        vf32 total[] = {bias, bias};
        EACH (k, terms) {
            const vu8 words = load_once(in[k], i);
            EACH (half, 2)
                total[half] = mad(to_float((vi32)zip_pieces(2, words, (vu8){0}, half)), weights[k],
                                  total[half]);
        }
        store(out, i, (vu8)saturate_pieces(truncated(total[0]), truncated(total[1])));
    }
    return 0;
}

static uint64_t weigh_words(const pxf_point_step *steps, uint8_t *const *rows, size_t bytes)
{
    return steps[2].run == (pxf_step_function)end_step ? sum_words(1, steps, rows, bytes)
                                                       : sum_words(2, steps, rows, bytes);
}

/* On floats, ADD and SUB are missing because they become sums. */
/* clang-format off */
#define ON_FLOATS(X) \
    X(MUL, 2) X(DIV, 2) X(MAD, 3) X(MIN, 2) X(MAX, 2) X(ABS, 1) X(FLOOR, 1) X(SQRT, 1) \
    X(POW, 2) X(EXP2, 1) X(LOG2, 1) X(SIN, 1) X(COS, 1) X(ATAN2, 2) X(LESS, 2) \
    X(LESS_EQUAL, 2) X(EQUAL, 2) X(SELECT, 3) X(BIT_AND, 2) X(BIT_OR, 2) X(BIT_XOR, 2) \
    X(HASH, 3) X(FETCH, 1) X(DISTANCE, 2)
#define CHEAP_ON_FLOATS(X) X(MUL) X(MIN) X(MAX) X(LESS) X(LESS_EQUAL) X(DISTANCE)
#define ON_TWO_CODES(X) \
    X(MIN, 2) X(MAX, 2) X(ADD, 2) X(SUB, 2) X(DISTANCE, 2) X(MUL, 2) X(LESS, 2) \
    X(LESS_EQUAL, 2) X(EQUAL, 2)
#define ON_CODES(X) ON_TWO_CODES(X) X(SELECT, 3)
#define HOLDING_1(X, ...) X(0, __VA_ARGS__)
#define HOLDING_2(X, ...) X(0, __VA_ARGS__) X(1, __VA_ARGS__)
#define HOLDING_3(X, ...) X(0, __VA_ARGS__) X(1, __VA_ARGS__) X(2, __VA_ARGS__)

#define OPERATION(held, element, name, op, operands) \
    STEP(element##_##name##_##held, operate(PXF_ELEMENT_##element, op, operands, held, v, step, rows, i))
#define DEFINE_ON_FLOATS(name, operands) HOLDING_##operands(OPERATION, F32, name, PXF_OP_##name, operands)
#define DEFINE_ON_CODES(name, operands) \
    HOLDING_##operands(OPERATION, U8, name, PXF_CODE_##name, operands) \
    HOLDING_##operands(OPERATION, U16, name, PXF_CODE_##name, operands)
ON_FLOATS(DEFINE_ON_FLOATS)
ON_CODES(DEFINE_ON_CODES)
#define DEFINE_ALONE(name, operands) RUN_ONE(U8, name) RUN_ONE(U16, name)
ON_TWO_CODES(DEFINE_ALONE)
#define DEFINE_ALONE_ON_FLOATS(name) \
    static uint64_t F32_##name##_alone(const pxf_point_step *steps, uint8_t *const *rows, size_t bytes) \
    { \
        return run_one(PXF_ELEMENT_F32, PXF_OP_##name, false, steps, rows, bytes); \
    }
CHEAP_ON_FLOATS(DEFINE_ALONE_ON_FLOATS)
/* clang-format on */

INLINE void ramp(vf32 *v, float first, float slope)
{
    EACH (u, HELD)
        v[u] = first + to_float(lane_numbers() + u * LANES) * slope;
}

STEP(x_step, ramp(v, ((const float *)rows[step->place->row])[0] + (float)(i >> 2), 1))
STEP(y_step, ramp(v, ((const float *)rows[step->place->row])[1], 0))

/* --- Powers with a fixed exponent --- */

INLINE vf32 raise_slowly(const pxf_power *power, vf32 base)
{
    return pow_vector(power->has_floor ? max_f32(base, splat(power->floor)) : base,
                      splat(power->exponent));
}

#if VECTOR_BYTES > 16

INLINE void raise_vectors(const pxf_power *power, vf32 v[UNROLL])
{
    const vf32 least = splat(PXF_MAX(power->floor, 0x1p-111F));
    vf32 t[UNROLL], factor[UNROLL];
    EACH (u, UNROLL) {
        const vu32 bits = (vu32)max_f32(v[u], least);
        t[u] = (vf32)((bits & 0x7fffff) | (vu32)splat(1)) - 1;
        factor[u] = (vf32)permute((vi32)load(power->factors[0], 0), (vi32)(bits >> 27));
        EACH (k, 2)
            factor[u] *= X86(permutevar_ps)((vf32)load(power->factors[k + 1], 0),
                                            (native)(bits >> (25 - 2 * k)));
        v[u] = splat(power->terms[0]);
    }
    EACH (k, (int32_t)PXF_COUNT(power->terms) - 1) {
        EACH (u, UNROLL)
            v[u] = mad(v[u], t[u], splat(power->terms[k + 1]));
    }
    EACH (u, UNROLL)
        v[u] *= factor[u];
}

INLINE void raise_any(const pxf_power *power, vf32 *v)
{
    vf32 bases[HELD];
    memcpy(bases, v, sizeof bases);
    EACH (part, HELD / UNROLL)
        raise_vectors(power, v + part * UNROLL);
    EACH (u, HELD)
        v[u] = choose(bases[u] < PXF_POWER_LIMIT, v[u], raise_slowly(power, bases[u]));
}

/* A step of its own, so that the usual one keeps its registers. */
__attribute__((noinline)) STEP(large_power_step, raise_any(step->power, v))

    INLINE bool are_small(const vf32 *v)
{
    vi32 small = ~(vi32){0};
    EACH (u, HELD)
        small &= v[u] < PXF_POWER_LIMIT;
    return !any(~small);
}

STEP(power_step, {
    if (!are_small(v))
        return large_power_step(step, rows, i, HELD_VECTORS(RESULT));
    EACH (part, HELD / UNROLL)
        raise_vectors(step->power, v + part * UNROLL);
})

#else

STEP(power_step, {
    EACH (u, HELD)
        v[u] = raise_slowly(step->power, v[u]);
})

#endif

void AT_LEVEL(pxf_rows_point)(pxf_rows *rows)
{
    pxf_machine *machine = &rows->machine;
    machine->run = run;
    machine->run_one[PXF_ELEMENT_U8][PXF_CODE_SELECT] = select_alone;
    machine->run_one[PXF_ELEMENT_U16][PXF_CODE_SELECT] = select_alone;
    machine->scale_floats = scale_floats;
    machine->weigh_words = weigh_words;
    machine->end = (pxf_step_function)end_step;
    machine->pause = (pxf_step_function)pause_step;
    machine->load = (pxf_step_function)load_step;
    machine->save = (pxf_step_function)save_step;
    machine->scale = (pxf_step_function)scale_step;
    machine->fine_scale = (pxf_step_function)fine_scale_step;
    machine->power = (pxf_step_function)power_step;
    machine->on_floats[PXF_OP_X][0] = (pxf_step_function)x_step;
    machine->on_floats[PXF_OP_Y][0] = (pxf_step_function)y_step;
    SET_ELEMENTS(machine->load_term, (pxf_step_function)load_term);
    SET_ELEMENTS(machine->add_term, (pxf_step_function)add_term);
    SET_ELEMENTS(machine->pack, (pxf_step_function)pack_term);
    /* clang-format off */
#define SET(held, table, name) (table)[held] = (pxf_step_function)name##_##held;
#define SET_ON_FLOATS(name, operands) HOLDING_##operands(SET, machine->on_floats[PXF_OP_##name], F32_##name)
#define SET_ON_CODES(name, operands) \
    HOLDING_##operands(SET, machine->on_codes[PXF_ELEMENT_U8][PXF_CODE_##name], U8_##name) \
    HOLDING_##operands(SET, machine->on_codes[PXF_ELEMENT_U16][PXF_CODE_##name], U16_##name)
    ON_FLOATS(SET_ON_FLOATS)
    ON_CODES(SET_ON_CODES)
#define SET_ALONE(name, operands) \
    machine->run_one[PXF_ELEMENT_U8][PXF_CODE_##name] = U8_##name##_alone; \
    machine->run_one[PXF_ELEMENT_U16][PXF_CODE_##name] = U16_##name##_alone;
    ON_TWO_CODES(SET_ALONE)
#define SET_ALONE_ON_FLOATS(name) machine->run_one_on_floats[PXF_OP_##name] = F32_##name##_alone;
    CHEAP_ON_FLOATS(SET_ALONE_ON_FLOATS)
    /* clang-format on */
}
