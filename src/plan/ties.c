/* Small errors cancel out in rounding only while the values are spread out. Where many samples
 * have the same fraction of a code, an error that carries one across a tie carries them all. This
 * follows such samples through a pass, taking its input to be random. */
#include "plan/nodes.h"

#include <math.h>

/* Piles are values that many samples share. The first eight are the corners of the colour cube,
 * and each of the rest is a fill. */
enum { LOW_PILE = 0, HIGH_PILE = 7, CORNERS = 8, PILES = 12, ALL_PILES = (1 << PILES) - 1 };

/* With more fractions than this, each has too few of the samples to move their mean. */
enum { MOST_PARTS = 6 };

/* A table with no more values than this has few, and this many alike at its end are a pile. */
enum { FEW_ENTRIES = 32 };

/* In codes. Nearer than this is a tie but for float32's rounding, and may go either way. */
static const double TIE = 5e-5;

typedef enum variety {
    UNIFORM,   /* the same at every pixel */
    PILED,     /* every sample is in a pile */
    FEW,       /* there are few values, and not all are known */
    CONTINUOUS /* but for its piles */
} variety;

typedef struct spread {
    variety variety;
    uint32_t piles; /* a bit for each that it has */
    double pile[PILES];
    /* Unless `parts` is 0, its codes are within `drift` of `offset` plus a multiple of 1 / parts.
     */
    int32_t parts;
    double offset, drift;
} spread;

static spread uniform(double number)
{
    spread made = {UNIFORM, ALL_PILES, .parts = isfinite(number), .offset = number * 255};
    for (int32_t p = 0; p < PILES; p++)
        made.pile[p] = number;
    return made;
}

static void add_pile(spread *value, int32_t pile, double number)
{
    value->piles |= 1U << pile;
    value->pile[pile] = number;
}

/* Three values in turn get every combination of their levels. */
static void take_two_levels(spread *value, int32_t turn, double low, double high)
{
    for (int32_t p = 0; p < CORNERS; p++)
        add_pile(value, p, p >> turn % 3 & 1 ? high : low);
}

/* Like remainder(), which is exact and many times slower. */
static double offset_from_multiple(double number, double step)
{
    return number - step * rint(number / step);
}

/* For a sum of samples by these weights. */
static void weigh_fractions(spread *value, const float *weights, int32_t count)
{
    const int32_t given = value->parts;
    value->parts = 0;
    for (int32_t parts = 1; given && !value->parts && parts <= MOST_PARTS; parts++) {
        double total = 0, size = 0, excess = 0, drift = 0;
        for (int32_t i = 0; i < count && drift * parts < 0.25; i++) {
            double lost = offset_from_multiple(weights[i], (double)given / parts) * 127.5;
            total += weights[i];
            size += fabsf(weights[i]);
            excess += lost;
            drift += fabs(lost);
        }
        if (drift * parts < 0.25) {
            value->parts = parts;
            value->offset = value->offset * total + excess;
            value->drift = value->drift * size + drift;
        }
    }
}

static void add_fractions(spread *total, const spread *term, float weight)
{
    spread scaled = *term;
    if (term->variety == UNIFORM)
        scaled.offset *= weight;
    else
        weigh_fractions(&scaled, &weight, 1);
    int32_t parts = scaled.parts ? total->parts : 0;
    while (parts && parts % scaled.parts)
        parts += total->parts;
    total->parts = parts <= MOST_PARTS ? parts : 0;
    total->offset += scaled.offset;
    total->drift += scaled.drift;
}

static void follow_fractions(spread *made, pxf_op op, const spread *const in[3])
{
    const int32_t number = in[1]->variety == UNIFORM;
    const float factor = (float)in[number]->pile[0];
    const bool scales = in[number]->variety == UNIFORM;
    made->parts = 1;
    if (op == PXF_OP_ADD || op == PXF_OP_SUB) {
        add_fractions(made, in[0], 1);
        add_fractions(made, in[1], op == PXF_OP_ADD ? 1 : -1);
    } else if (scales && (op == PXF_OP_MUL || op == PXF_OP_MAD)) {
        add_fractions(made, in[!number], factor);
        if (op == PXF_OP_MAD)
            add_fractions(made, in[2], 1);
    } else if (number && (op == PXF_OP_DIV || op == PXF_OP_MIN || op == PXF_OP_MAX)) {
        add_fractions(made, in[0], op == PXF_OP_DIV ? 1 / factor : 1);
    } else {
        made->parts = 0;
    }
}

static void follow_table(spread *made, const float *entries, int32_t turn)
{
    int32_t values = 1;
    for (int32_t i = 1; i < 256 && values <= FEW_ENTRIES; i++)
        values += entries[i] != entries[i - 1];
    if (fabsf(entries[0] - entries[FEW_ENTRIES]) < 0.5F / 255)
        add_pile(made, LOW_PILE, entries[0]);
    if (fabsf(entries[255] - entries[255 - FEW_ENTRIES]) < 0.5F / 255)
        add_pile(made, HIGH_PILE, entries[255]);
    if (values <= 2)
        take_two_levels(made, turn, entries[0], entries[255]);
    if (values <= FEW_ENTRIES)
        made->variety = values <= 2 ? PILED : FEW;
}

static double evaluate(const pxf_pass *pass, const pxf_instruction *instruction,
                       const spread *const in[3], int32_t p)
{
    const double a = in[0]->pile[p];
    if (instruction->op != PXF_OP_TABLE && instruction->op != PXF_OP_FETCH)
        return pxf_op_evaluate(instruction->op, a, in[1]->pile[p], in[2]->pile[p]);
    const pxf_table *table = &pass->tables[instruction->index];
    if (!table->entries || isnan(a))
        return NAN;
    return pxf_table_fetch(table, instruction->op == PXF_OP_TABLE ? a * 255 + 0.5 : a);
}

/* `turn` counts the values that have been given two levels. */
static spread follow_operation(const pxf_pass *pass, const pxf_instruction *instruction,
                               const pxf_instruction *code, const spread *earlier, int32_t *turn)
{
    const pxf_op op = instruction->op;
    static const spread zero = {UNIFORM, ALL_PILES, .parts = 1};
    const spread *in[3] = {&zero, &zero, &zero};
    spread made = {.variety = UNIFORM, .piles = ALL_PILES};
    for (int32_t k = 0; k < pxf_op_operands(op); k++) {
        in[k] = &earlier[instruction->operand[k]];
        made.variety = PXF_MAX(made.variety, in[k]->variety);
        made.piles &= in[k]->piles;
    }
    for (uint32_t left = made.piles; left; left &= left - 1)
        made.pile[__builtin_ctz(left)] = evaluate(pass, instruction, in, __builtin_ctz(left));
    if (made.variety == UNIFORM)
        return uniform(made.pile[0]);
    follow_fractions(&made, op, in);
    const pxf_facts *range = &code[instruction->operand[0]].facts;
    const double limit = in[1]->variety == UNIFORM ? in[1]->pile[0] : NAN;
    if (op == PXF_OP_MAX && range->low < limit) {
        add_pile(&made, LOW_PILE, limit);
    } else if (op == PXF_OP_MIN && range->high > limit) {
        add_pile(&made, HIGH_PILE, limit);
    } else if (op >= PXF_OP_LESS && op <= PXF_OP_EQUAL) {
        made.variety = PILED;
        take_two_levels(&made, (*turn)++, 0, 1);
    } else if (op == PXF_OP_SELECT) {
        for (int32_t k = 1; k <= 2; k++)
            if (in[k]->variety == UNIFORM && made.variety == CONTINUOUS)
                add_pile(&made, k == 1 ? HIGH_PILE : LOW_PILE, in[k]->pile[0]);
    } else if (op == PXF_OP_FLOOR) {
        made.variety = FEW;
    } else if (op == PXF_OP_TABLE && pass->tables[instruction->index].entries) {
        follow_table(&made, pass->tables[instruction->index].entries, (*turn)++);
    }
    return made;
}

/* An earlier pass may have made anything. */
static spread follow_load(const pxf_pass *pass, const pxf_stage *stage, int32_t channel)
{
    const pxf_facts *facts = &stage->facts[channel];
    spread made = {CONTINUOUS, .parts = facts->grid == 255};
    if (pass->slots[stage->slot].source < 0) {
        made.variety = facts->grid == 255 ? PILED : FEW;
        take_two_levels(&made, channel, facts->low, facts->high);
    }
    return made;
}

/* Whether it has enough different weights to make many values of few. */
static bool is_wide_blur(const pxf_primitive *primitive)
{
    const pxf_separable *window = &primitive->separable;
    bool wide = primitive->kind == PXF_STAGE_SEPARABLE && window->combine == PXF_COMBINE_WEIGHTS;
    for (int32_t axis = 0; wide && axis < 2; axis++)
        wide = window->radius[axis] > 2 && window->weights[axis][window->radius[axis]] < 0.5F;
    return wide;
}

/* What a stage's sums do to every channel. */
typedef struct weighing {
    bool fixed; /* its weights are known */
    pxf_weights sums[2];
    double gain;
} weighing;

static weighing weighing_of(const pxf_stage *stage, pxf_arena *scratch)
{
    const pxf_primitive_ops *ops = pxf_primitive_ops_of(&stage->primitive);
    const pxf_lobes lobes = pxf_primitive_lobes(&stage->primitive);
    weighing made = {.gain = lobes.positive - lobes.negative};
    made.fixed = ops->weights && ops->weights(stage, scratch, made.sums);
    return made;
}

static void weigh_window(spread *value, const weighing *window)
{
    for (int32_t p = 0; p < PILES; p++)
        value->pile[p] *= window->gain;
    if (!window->fixed)
        value->parts = 0;
    for (int32_t i = 0; window->fixed && i < 2; i++)
        if (window->sums[i].count)
            weigh_fractions(value, window->sums[i].values, window->sums[i].count);
}

static spread follow_stage(const pxf_stage *stage, const weighing *window, int32_t channel,
                           spread value, int32_t fills)
{
    const pxf_primitive *primitive = &stage->primitive;
    const pxf_facts *range = &stage->input.code[stage->input.result[channel]].facts;
    if (pxf_stage_ends_pass(primitive->kind) || pxf_primitive_traits(primitive).paints)
        return value;
    if (pxf_primitive_traits(primitive).recolours)
        return (spread){.variety = FEW};
    if (!pxf_primitive_selects(primitive)) {
        weigh_window(&value, window);
        if (value.variety == PILED && is_wide_blur(primitive))
            value.variety = CONTINUOUS;
        else if (value.variety == PILED)
            value.variety = FEW;
    } else if (primitive->kind == PXF_STAGE_SEPARABLE && value.variety == CONTINUOUS) {
        const bool least = primitive->separable.combine == PXF_COMBINE_MIN;
        add_pile(&value, least ? LOW_PILE : HIGH_PILE, least ? range->low : range->high);
    }
    const float *fill = pxf_primitive_fill(primitive);
    if (fill) {
        value.variety = PXF_MAX(value.variety, PILED);
        add_pile(&value, CORNERS + fills % (PILES - CORNERS), fill[channel]);
    }
    return value;
}

/* From `code` and the multiples of `step` about it. */
static double distance_to_tie(double code, double step, double drift)
{
    const double distance = fabs(offset_from_multiple(code - 0.5, step));
    return distance + drift < TIE ? step : fmax(distance - drift, 0);
}

static double margin_of(const spread *value)
{
    double margin = value->variety == FEW ? 0 : 1;
    for (int32_t p = 0; value->piles >> p; p++)
        if (value->piles >> p & 1 && !(value->pile[p] <= 0 || value->pile[p] >= 1))
            margin = fmin(margin, distance_to_tie(value->pile[p] * 255, 1, 0));
    if (value->parts)
        margin = fmin(margin, distance_to_tie(value->offset, 1.0 / value->parts, value->drift));
    return margin;
}

double pxf_pass_tie_margin(const pxf_pass *pass, pxf_arena *scratch)
{
    int32_t longest = 0, turn = 0, fills = 0;
    for (int32_t s = 0; s < pass->stage_count; s++)
        longest = PXF_MAX(longest, pass->stages[s].input.length);
    spread *values = pxf_arena_alloc(scratch, longest, sizeof *values);
    spread(*made)[PXF_MAX_CHANNELS] = pxf_arena_alloc(scratch, pass->stage_count, sizeof *made);
    if (!values || !made)
        return 0;
    for (int32_t s = 0; s < pass->stage_count; s++) {
        const pxf_stage *stage = &pass->stages[s];
        const pxf_instruction *code = stage->input.code;
        for (int32_t i = 0; i < stage->input.length; i++) {
            const pxf_op op = code[i].op;
            if (op == PXF_OP_READ)
                values[i] = made[code[i].index][code[i].channel];
            else if (op == PXF_OP_X || op == PXF_OP_Y)
                values[i] = (spread){.variety = CONTINUOUS};
            else if (!pxf_op_operands(op))
                values[i] = uniform(op <= PXF_OP_UNIFORM ? code[i].number : NAN);
            else
                values[i] = follow_operation(pass, &code[i], code, values, &turn);
        }
        const weighing window = weighing_of(stage, scratch);
        for (int32_t c = 0; c < stage->channels; c++)
            made[s][c] = pxf_stage_reads_slot(stage->primitive.kind)
                             ? follow_load(pass, stage, c)
                             : values[stage->input.result[c]];
        for (int32_t c = 0; stage->input.length && c < stage->channels; c++)
            made[s][c] = follow_stage(stage, &window, c, made[s][c], fills);
        fills += pxf_primitive_fill(&stage->primitive) != NULL;
    }
    double margin = 1;
    for (int32_t c = 0; c < pxf_pass_sink(pass)->channels; c++)
        margin = fmin(margin, margin_of(&made[pass->stage_count - 1][c]));
    return margin / 255;
}
