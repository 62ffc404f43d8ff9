/* Weighted sums along a line. */
#include "gpu/gen/primitives/line.h"

#include <string.h>

enum {
    MAX_UNROLLED_TAPS = 3200, /* for all of a block; more go in a loop */
    MIN_PAIRED_RADIUS = 8,    /* a shorter sum has too few products to save */
    MAX_DENORMAL_RADIUS = 24, /* a longer sum is not written out in full */
};

static const char nothing_yet[] = "0.0f";

/* Whether neighbouring results should share products, as weigh_in_pairs does. That costs a
 * difference for each sample, which loses no precision while neighbouring weights are alike. */
static bool weighs_in_pairs(const pxf_stage *stage, int32_t axis)
{
    const pxf_separable *window = &stage->primitive.separable;
    if (window->combine != PXF_COMBINE_WEIGHTS || window->has_bell)
        return false;
    const float *weights = window->weights[axis];
    bool suits = window->radius[axis] >= MIN_PAIRED_RADIUS && pxf_has_moderate_input(stage);
    for (int32_t tap = 0; suits && tap < 2 * window->radius[axis]; tap += 2)
        suits = weights[tap] < 4 * weights[tap + 1] && weights[tap + 1] < 4 * weights[tap];
    return suits;
}

/* GLSL flushes denormals to zero, and many other devices are slow with them. */
bool pxf_sums_denormal_codes(const pxf_schedule *schedule, int32_t stage)
{
    const pxf_stage *sum = &schedule->pass->stages[stage];
    const pxf_separable *window = &sum->primitive.separable;
    if (!schedule->target.converts_by_fma || !schedule->target.dialect->keeps_denormals ||
        !weighs_in_pairs(sum, 1))
        return false;
    bool suits = window->radius[1] <= MAX_DENORMAL_RADIUS && window->edge != PXF_EDGE_ZERO &&
                 pxf_takes_plain_load(schedule->pass, sum) && pxf_takes_codes(sum);
    /* Scaled up, each weight must stay finite and each product normal. */
    for (int32_t tap = 0; suits && tap <= 2 * window->radius[1]; tap++)
        suits = window->weights[1][tap] > 0x1p-30F && window->weights[1][tap] < 0x1p30F;
    return suits;
}

typedef struct bell_words {
    float space, scale, reach_squared;
} bell_words;

static void bind_bell(const pxf_gpu_binding *binding, int32_t stage, void *words)
{
    const pxf_bell *bell = &binding->schedule->pass->stages[stage].primitive.separable.bell;
    *(bell_words *)words =
        (bell_words){bell->space, bell->scale, (float)(bell->reach * bell->reach)};
}

PXF_SECTION(bell);

/* Adds a tap whose weight is worked out from the image's bell. */
static void add_bell_tap(const pxf_line *along, pxf_name counter, int32_t offset,
                         const pxf_name *values, pxf_name *sums)
{
    pxf_generator *gen = along->gen;
    pxf_name squared = NUMBER((float)(offset * offset));
    if (counter) {
        pxf_name apart = LET_REAL("FLOAT(%s) + %s", counter, NUMBER((float)offset));
        squared = LET_REAL("%s * %s", apart, apart);
    }
    pxf_name within = LET_BOOL("%s <= %s", squared, LIVE(bell, along->stage, reach_squared));
    pxf_name weight =
        CHOOSE(within,
               LET_REAL("EXP2(%s * %s) * %s", squared, LIVE(bell, along->stage, space),
                        LIVE(bell, along->stage, scale)),
               "0.0f");
    /* A weight of 0 would not keep out an infinity. */
    const bool finite = pxf_stage_takes_finite(pxf_stage_at(gen, along->stage));
    for (int32_t i = 0; i < pxf_line_lanes(along); i++) {
        pxf_name sum = LET_REAL("fma(%s, %s, %s)", values[i], weight, sums[i]);
        sums[i] = finite ? sum : CHOOSE(within, sum, sums[i]);
    }
}

/* Adds `taps` taps to every result, from tap counter + first on. */
static void add_taps(const pxf_line *along, pxf_name counter, int32_t first, int32_t taps,
                     pxf_name *sums)
{
    pxf_generator *gen = along->gen;
    int32_t radius = along->window->radius[along->axis], lanes = pxf_line_lanes(along);
    const float *weights = along->window->weights[along->axis];
    pxf_name start = NULL, values[PXF_LINE_VALUES];
    if (counter && !along->window->has_bell) {
        pxf_name name = TEXT("weights%d_%d", along->stage, along->axis);
        start = LET_UINT("%s + UINT(%s) * 4u",
                         pxf_emit_constants(gen, name, weights, 2 * radius + 1, 1), counter);
    }
    for (int32_t k = 0; k < along->results + taps - 1; k++) {
        pxf_line_read(along, counter, first + k - radius, values);
        for (int32_t result = PXF_MAX(k - taps + 1, 0); result <= k && result < along->results;
             result++) {
            int32_t tap = first + k - result;
            if (along->window->has_bell) {
                add_bell_tap(along, counter, tap - radius, values, &sums[result * lanes]);
                continue;
            }
            if (!counter && weights[tap] == 0)
                continue;
            float known = counter ? 0 : weights[tap] * along->gain;
            pxf_name weight = counter
                                  ? LET_REAL("REAL(%s)", pxf_emit_word(gen, PXF_BUFFER_DATA, start,
                                                                       tap, taps % 4 ? 1 : 4))
                                  : NUMBER(known);
            for (int32_t i = 0; i < lanes; i++) {
                pxf_name *sum = &sums[result * lanes + i];
                if (*sum != nothing_yet)
                    *sum = LET_REAL("fma(%s, %s, %s)", values[i], weight, *sum);
                else
                    *sum = known == 1 ? values[i] : LET_REAL("%s * %s", values[i], weight);
            }
        }
    }
}

static void add_product(const pxf_line *along, pxf_name *sums, const pxf_name *values, float weight)
{
    pxf_generator *gen = along->gen;
    weight *= along->gain;
    for (int32_t i = 0; i < pxf_line_lanes(along); i++)
        sums[i] = sums[i] ? LET_REAL("fma(%s, %s, %s)", values[i], NUMBER(weight), sums[i])
                          : LET_REAL("%s * %s", values[i], NUMBER(weight));
}

/* Two taps u, v of two neighbouring results take three products, not four (Winograd's F(2, 2)):
 * over samples a, b, c, both have (u + v) b, the first adds u (a - b), and the second v (c - b). */
static void weigh_in_pairs(const pxf_line *along, bool denormal, pxf_name *sums)
{
    pxf_generator *gen = along->gen;
    int32_t radius = along->window->radius[along->axis], lanes = pxf_line_lanes(along);
    const float *weights = along->window->weights[along->axis];
    pxf_name both[PXF_LINE_VALUES] = {0}, values[PXF_LINE_VALUES] = {0}, before[PXF_LINE_VALUES],
             steps[PXF_LINE_VALUES] = {0};
    memset(sums, 0, (size_t)(along->results * lanes) * sizeof *sums);
    for (int32_t k = 0; k < along->results + 2 * radius; k++) {
        pxf_line_read(along, NULL, k - radius, values);
        for (int32_t i = 0; denormal && i < lanes; i++)
            values[i] = LET_REAL("REAL(%s)", pxf_emit_code(gen, values[i], 255));
        for (int32_t i = 0; k && i < lanes; i++)
            steps[i] = LET_REAL("%s - %s", values[i], before[i]);
        memcpy(before, values, (size_t)lanes * sizeof *before);
        for (int32_t first = 0; first < along->results; first += 2) {
            int32_t tap = k - first;
            if (tap > 0 && tap <= 2 * radius)
                add_product(along, &sums[(first + !(tap % 2)) * lanes], steps,
                            tap % 2 ? -weights[tap - 1] : weights[tap - 1]);
            if (tap > 0 && tap < 2 * radius && tap % 2)
                add_product(along, &both[first * lanes], values, weights[tap - 1] + weights[tap]);
            /* The last tap has no partner. */
            if (tap == 2 * radius || tap == 2 * radius + 1)
                add_product(along, &sums[(first + tap % 2) * lanes], values, weights[2 * radius]);
        }
    }
    for (int32_t i = 0; i < along->results * lanes; i++)
        sums[i] = LET_REAL("%s + %s", sums[i], both[i / lanes / 2 * 2 * lanes + i % lanes]);
}

/* A code's bits are a denormal float, 2^-149 times its value, so it needs no conversion: the
 * weights and one last factor make up for the scale. */
static void weigh_denormals(const pxf_line *along, pxf_name *sums)
{
    pxf_generator *gen = along->gen;
    pxf_line scaled = *along;
    scaled.gain *= 0x1p90F;
    weigh_in_pairs(&scaled, true, sums);
    for (int32_t i = 0; i < along->results * pxf_line_lanes(along); i++)
        sums[i] = LET_REAL("%s * %s", sums[i], NUMBER(0x1p59F / 255));
}

static void weigh_in_loop(const pxf_line *along, int32_t taps, pxf_name *sums)
{
    pxf_generator *gen = along->gen;
    int32_t step = gen->schedule.target.compact ? 1 : 16, looped = taps / step * step;
    pxf_carry carry = pxf_code_carry(&gen->code, sums, along->results * pxf_line_lanes(along));
    add_taps(along, pxf_code_loop(&gen->code, "0", TEXT("%d", looped), step), 0, step, sums);
    pxf_code_close_carry(&gen->code, &carry);
    if (looped < taps)
        add_taps(along, NULL, looped, taps - looped, sums);
}

void pxf_line_weigh(const pxf_line *along, pxf_name *sums)
{
    const pxf_schedule *schedule = &along->gen->schedule;
    int32_t taps = 2 * along->window->radius[along->axis] + 1;
    int32_t count = along->results * pxf_line_lanes(along);
    for (int32_t i = 0; i < count; i++)
        sums[i] = nothing_yet;
    bool loops =
        schedule->target.compact ? taps > 3 : taps > 16 && taps * count > MAX_UNROLLED_TAPS;
    bool pairs = along->results >= 8 && along->results % 2 == 0 &&
                 weighs_in_pairs(&schedule->pass->stages[along->stage], along->axis);
    if (pairs && along->from_memory && pxf_sums_denormal_codes(schedule, along->stage))
        weigh_denormals(along, sums);
    else if (loops && !along->ready)
        weigh_in_loop(along, taps, sums);
    else if (pairs)
        weigh_in_pairs(along, false, sums);
    else
        add_taps(along, NULL, 0, taps, sums);
}
