/* Planning a weighted sum: choosing its arithmetic, rounding its weights and bounding its error. */
#include "cpu/lower/sum.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

static const double Q15 = 32768;

/* Smaller whole numbers need a larger weight, so the heaviest quad has a choice only with room. */
static const double QUAD_ROOM = 1.5;

enum {
    MIN_QUAD_RADIUS = 3, /* in a shorter window, pairing bytes costs more than it saves */
    QUAD_PARTS = 64,     /* the most that the whole numbers of a pxf_tap_quad add up to */
    MAX_WHOLE_PARTS = 4, /* whole weights are sought in up to so many parts of the least one */
    MIN_FINE_TAPS = 7,   /* a shorter sum may round exactly, if its unit is a power of two */
    HEADROOM = 32,       /* units kept free at each end of 16 bits, for the sum's own error */
};

/* What one step of the term's element adds to the sum. */
static double per_code(const pxf_term *term)
{
    return term->weight * term->signal.node->coding.unit;
}

static bool is_mirrored(const pxf_formula *formula)
{
    bool mirrored = formula->count > 1 && formula->count % 2;
    for (int32_t k = 0; mirrored && k < formula->count / 2; k++)
        mirrored =
            per_code(&formula->terms[k]) == per_code(&formula->terms[formula->count - 1 - k]);
    return mirrored;
}

static pxf_sum *begin(pxf_build *build, const pxf_formula *formula)
{
    assert(formula->count > 0);
    pxf_sum *sum = pxf_build_alloc(build, 1, sizeof *sum);
    sum->formula = *formula;
    sum->formula.terms = pxf_build_copy(build, formula->terms, formula->count, sizeof(pxf_term));
    sum->element = formula->terms[0].signal.node->coding.element;
    sum->low = sum->high = formula->bias;
    for (const pxf_term *term = formula->terms; term < formula->terms + formula->count; term++) {
        assert(term->signal.node->coding.element == sum->element);
        sum->low += term->weight * (term->weight < 0 ? term->signal.high : term->signal.low);
        sum->high += term->weight * (term->weight < 0 ? term->signal.low : term->signal.high);
    }
    if (!isfinite(sum->low) || !isfinite(sum->high)) {
        sum->low = -INFINITY;
        sum->high = INFINITY;
    }
    return sum;
}

static double peak_of(const pxf_sum *sum)
{
    return fmax(-sum->low, sum->high);
}

static uint16_t wrapped(double number)
{
    return (uint16_t)llround(number);
}

/* The weight of a tap of a mirrored window, counted from the outside. Each side has half of the
 * centre. */
static double side_weight(const pxf_formula *formula, int32_t tap)
{
    const int32_t radius = formula->count / 2;
    return per_code(&formula->terms[tap]) / (tap == radius ? 2 : 1);
}

/* Finds the two whole numbers and the common weight that come nearest to two taps. The weights are
 * in Q15, for samples times 64. */
static pxf_tap_quad fit_quad(double outer, double inner)
{
    pxf_tap_quad best = {0};
    double least = INFINITY;
    /* A centre that is alone is taken once, by twice its number, which must fit a signed byte. */
    for (uint32_t parts = inner > 0 ? QUAD_PARTS : QUAD_PARTS - 1; parts > QUAD_PARTS / 2;
         parts--) {
        const uint32_t a = (uint32_t)lround(parts * outer / (outer + inner)), b = parts - a;
        const double weight = round((outer + inner) * 64 / parts);
        const double error = fabs(a * weight / 64 - outer) + fabs(b * weight / 64 - inner);
        if (weight <= INT16_MAX && error < least) {
            least = error;
            best = (pxf_tap_quad){(a | b << 8) * 0x10001U, (b | a << 8) * 0x10001U,
                                  wrapped(weight) * 0x10001U};
        }
    }
    return best;
}

/* The weight of the outer or the inner tap of a quad. A centre that is alone is the outer. */
static double quad_weight(const pxf_formula *formula, int32_t quad, bool inner)
{
    const int32_t apart = pxf_quad_count(formula->count);
    if (quad == apart)
        return inner ? 0 : side_weight(formula, formula->count / 2);
    return side_weight(formula, quad + inner * apart);
}

static double steps_in_quads(const pxf_fixed_sum *fixed, int32_t tap)
{
    const int32_t side = PXF_MIN(tap, fixed->taps - 1 - tap), apart = pxf_quad_count(fixed->taps);
    const bool inner = side >= apart && side < 2 * apart;
    const pxf_tap_quad *quad = &fixed->quads[side >= apart ? side - apart : side];
    return (double)(uint8_t)(quad->left >> 8 * inner) * (uint16_t)quad->weight /
           (tap == fixed->taps / 2 ? 32 : 64);
}

/* Rounds the weights and the bias to multiples of `grain` and `unit`, and returns the error of
 * that. The bias takes up the error at the middle of each term's range. */
static double quantise(pxf_sum *sum, uint32_t *weights, double grain, double unit, double bias)
{
    double error = 0;
    for (int32_t k = 0; k < sum->formula.count; k++) {
        const pxf_term *term = &sum->formula.terms[k];
        double steps =
            sum->fixed.quads ? steps_in_quads(&sum->fixed, k) : round(per_code(term) / grain);
        double lost = term->weight - steps * grain / term->signal.node->coding.unit;
        weights[k] = wrapped(steps) * 0x10001U;
        bias += lost * (term->signal.low + term->signal.high) / 2;
        error += fabs(lost) * (term->signal.high - term->signal.low) / 2;
    }
    sum->fixed.bias = (int16_t)wrapped(bias / unit);
    return error + fabs(bias - round(bias / unit) * unit);
}

/* An error that float32 arithmetic would have too. */
static double negligible(const pxf_sum *sum)
{
    return 0x1p-22 * peak_of(sum);
}

/* Tries to make every weight a small whole multiple of one unit, so that no product is rounded.
 * `coding` is NULL if any will do. */
static bool plan_whole(pxf_sum *sum, uint32_t *weights, const pxf_coding *coding, double budget)
{
    double least = INFINITY;
    for (int32_t k = 0; k < sum->formula.count; k++)
        least = fmin(least, fabs(per_code(&sum->formula.terms[k])));
    for (int32_t parts = 1; parts <= MAX_WHOLE_PARTS; parts++) {
        double unit = least / parts;
        if (coding && unit > coding->unit * (1 - 1 / Q15))
            unit = coding->unit;
        if (!(peak_of(sum) < unit * INT16_MAX))
            return false;
        double error = quantise(sum, weights, unit, unit, sum->formula.bias);
        if (error > negligible(sum))
            continue;
        double scale = coding && unit != coding->unit ? unit / coding->unit * Q15 : 0;
        if (scale && (scale < 1 || scale > INT16_MAX))
            return false;
        sum->error = scale ? peak_of(sum) * fabs(round(scale) / scale - 1) : 0;
        sum->fixed.whole = true;
        sum->fixed.scale = (int16_t)round(scale);
        sum->coding = coding ? *coding : (pxf_coding){PXF_ELEMENT_I16, unit};
        /* An error in the scale shifts the mean, which the promise bounds more tightly than single
         * samples. */
        return sum->error <= budget / 4 + negligible(sum);
    }
    return false;
}

/* The bias, in units of the sum, that comes from Q15 products rounding their halves up. It is half
 * the spacing of the unrounded products, which matters where a weight is a power of two. */
static double rounding_excess(const pxf_sum *sum, double grain)
{
    const pxf_fixed_sum *fixed = &sum->fixed;
    double excess = fixed->scale ? 0.5 * (fixed->scale & -fixed->scale) / fixed->scale : 0;
    for (int32_t k = 0; k < (fixed->mirrored ? fixed->taps / 2 + 1 : fixed->taps); k++) {
        const long steps = lround(per_code(&sum->formula.terms[k]) / grain);
        const double spacing = ldexp((double)(steps & -steps), fixed->shift) / Q15;
        excess += spacing < 1 && !fixed->quads ? spacing / 2 : 0;
    }
    return excess;
}

/* Each product is rounded, so the sum runs as finely as 16 bits allow: around the middle of its
 * range, and from samples that are shifted up to fill their lanes. */
static bool plan_rounded(pxf_sum *sum, uint32_t *weights, pxf_tap_quad *quads,
                         const pxf_coding *coding, double budget)
{
    pxf_fixed_sum *fixed = &sum->fixed;
    double codes = sum->element == PXF_ELEMENT_U8 ? UINT8_MAX : 1, heaviest = 0;
    for (int32_t k = 0; k < sum->formula.count; k++) {
        const pxf_signal *signal = &sum->formula.terms[k].signal;
        codes = fmax(codes, fmax(-signal->low, signal->high) / signal->node->coding.unit + 1e-6);
        heaviest = fmax(heaviest, fabs(per_code(&sum->formula.terms[k])));
    }
    fixed->mirrored &= 2 * codes <= INT16_MAX;
    codes *= fixed->mirrored ? 2 : 1;
    while (ldexp(codes, fixed->shift + 1) <= INT16_MAX)
        fixed->shift++;

    int32_t products = fixed->mirrored ? fixed->taps / (quads ? 4 : 2) + 1 : fixed->taps;
    for (int32_t q = 0; quads && q < products; q++)
        heaviest = fmax(heaviest, QUAD_ROOM * (quad_weight(&sum->formula, q, false) +
                                               quad_weight(&sum->formula, q, true)));
    double finest = fmax((sum->high - sum->low) / 2 / (INT16_MAX - HEADROOM - fixed->taps),
                         ldexp(heaviest, -fixed->shift) * Q15 / (INT16_MAX - 1));
    sum->coding = coding ? *coding : pxf_coding_fixed(sum->low, sum->high);
    while (!coding && sum->coding.unit < finest)
        sum->coding.unit *= 2;
    double unit = sum->coding.unit;
    if (unit < finest || peak_of(sum) > unit * (INT16_MAX - HEADROOM - fixed->taps))
        return false;
    /* The sum runs with `extra` more bits of fraction than its result has. */
    int32_t extra = 0;
    while (extra < 14 && ldexp(unit, -extra - 1) >= finest)
        extra++;
    double fine = ldexp(unit, -extra);
    double middle = extra ? round((sum->low + sum->high) / 2 / unit) : 0;
    if (extra && fmax(sum->high - middle * unit, middle * unit - sum->low) >
                     fine * (INT16_MAX - fixed->taps))
        fine = ldexp(unit, -(--extra));
    middle = extra ? middle : 0;
    fixed->scale = (int16_t)(extra ? 1 << (15 - extra) : 0);
    fixed->offset = (int16_t)middle;
    /* Any whole scale will do, and the least one can halve the error of each product. */
    const double farthest = fmax(sum->high - middle * unit, middle * unit - sum->low);
    const double least =
        ceil(fmax(finest, farthest / (INT16_MAX - HEADROOM - fixed->taps)) / unit * Q15);
    if (fixed->taps >= MIN_FINE_TAPS && least < 0.75 * fixed->scale) {
        fixed->scale = (int16_t)least;
        fine = unit * least / Q15;
    }
    const double grain = ldexp(fine, fixed->shift) / Q15;
    for (int32_t q = 0; quads && q < products; q++)
        quads[q] = fit_quad(quad_weight(&sum->formula, q, false) / grain,
                            quad_weight(&sum->formula, q, true) / grain);
    fixed->quads = quads;
    const double excess = rounding_excess(sum, grain);
    /* Less its excess, each product is still within a half. The scaling's adds one more half. */
    sum->error =
        quantise(sum, weights, grain, fine, sum->formula.bias - middle * unit - excess * fine) +
        (products + (extra > 0)) * fine / 2 + (!coding && extra ? unit / 2 : 0);
    /* The sum must not wrap where its error takes it past its bounds. */
    return sum->error <= budget && sum->error <= (HEADROOM + fixed->taps) * fine;
}

/* The `byte_weights` of a fixed sum; NULL if a weight is too large for them. */
static const uint32_t *pair_bytes(pxf_build *build, const uint32_t *weights, int32_t taps)
{
    uint32_t *pairs = pxf_build_alloc(build, (taps + 1) / 2, sizeof *pairs);
    for (int32_t k = 0; k < taps; k++) {
        /* Two products must not saturate a word. */
        if (abs((int16_t)weights[k]) > 64)
            return NULL;
        int32_t mirror = taps - 1 - k;
        pairs[PXF_MIN(k, mirror)] |= (weights[k] & 0xff) * (k <= mirror ? 0x10001U : 0x1000100U);
    }
    return pairs;
}

static bool suits_quads(const pxf_build *build, const pxf_sum *sum)
{
    const int32_t radius = sum->formula.count / 2;
    bool suits = build->rows->sum_along && sum->element == PXF_ELEMENT_U8 && sum->fixed.mirrored &&
                 radius >= MIN_QUAD_RADIUS && radius <= PXF_MAX_QUAD_RADIUS;
    for (int32_t k = 0; suits && k < sum->formula.count; k++) {
        const pxf_term *term = &sum->formula.terms[k];
        suits = term->weight > 0 && term->x == k - radius && term->y == 0;
    }
    return suits;
}

static bool plan_fixed(pxf_build *build, pxf_sum *sum, const pxf_coding *coding, double budget)
{
    if ((sum->element != PXF_ELEMENT_U8 && sum->element != PXF_ELEMENT_I16) ||
        !isfinite(peak_of(sum)) ||
        (coding && coding->element != PXF_ELEMENT_U8 && coding->element != PXF_ELEMENT_I16))
        return false;
    uint32_t *weights = pxf_build_alloc(build, sum->formula.count, sizeof *weights);
    const pxf_fixed_sum blank = {.taps = sum->formula.count,
                                 .mirrored = is_mirrored(&sum->formula),
                                 .narrow = coding && coding->element == PXF_ELEMENT_U8,
                                 .weights = weights};
    sum->fixed = blank;
    if (plan_whole(sum, weights, coding, budget)) {
        sum->fixed.byte_weights = pair_bytes(build, weights, sum->formula.count);
        sum->fixed.is_plain = true;
        for (int32_t k = 0; k < sum->formula.count; k++)
            sum->fixed.is_plain &= weights[k] == 0x10001U;
        return true;
    }
    sum->fixed = blank;
    if (budget > 0 && suits_quads(build, sum) &&
        plan_rounded(sum, weights, pxf_build_alloc(build, blank.taps / 4 + 1, sizeof(pxf_tap_quad)),
                     coding, budget))
        return true;
    sum->fixed = blank;
    return budget > 0 && plan_rounded(sum, weights, NULL, coding, budget);
}

static void plan_real(pxf_build *build, pxf_sum *sum, pxf_coding coding)
{
    float *weights = pxf_build_alloc(build, sum->formula.count, sizeof *weights);
    for (int32_t k = 0; k < sum->formula.count; k++)
        weights[k] = (float)per_code(&sum->formula.terms[k]);
    sum->coding = coding;
    sum->error = 0;
    sum->real = (pxf_real_sum){.taps = sum->formula.count,
                               .mirrored = is_mirrored(&sum->formula),
                               .weights = weights,
                               .bias = (float)sum->formula.bias,
                               .packing = pxf_build_packing(build, coding)};
}

static const pxf_sum *plan(pxf_build *build, const pxf_formula *formula, const pxf_coding *coding,
                           double budget)
{
    pxf_sum *sum = begin(build, formula);
    sum->is_fixed = plan_fixed(build, sum, coding, budget);
    if (!sum->is_fixed)
        plan_real(build, sum, coding ? *coding : pxf_coding_for(0));
    double margin =
        sum->error + (coding && coding->element == PXF_ELEMENT_I16 ? coding->unit / 2 : 0);
    bool is_unsigned =
        sum->coding.element == PXF_ELEMENT_U8 || sum->coding.element == PXF_ELEMENT_U16;
    sum->low = is_unsigned ? 0 : sum->low - margin;
    sum->high = is_unsigned ? 1 : sum->high + margin;
    return sum;
}

const pxf_sum *pxf_sum_into(pxf_build *build, const pxf_formula *formula, pxf_coding coding,
                            double budget)
{
    return plan(build, formula, &coding, budget);
}

const pxf_sum *pxf_sum_for(pxf_build *build, const pxf_formula *formula, pxf_precision precision)
{
    pxf_coding coding = pxf_coding_for(precision.codes);
    return plan(build, formula, precision.codes ? &coding : NULL, precision.error_budget);
}

const pxf_sum *pxf_sum_size(pxf_build *build, const pxf_sum *sum)
{
    assert(sum->is_fixed && sum->element == PXF_ELEMENT_I16 && sum->formula.count == 2);
    pxf_sum *size = pxf_build_copy(build, sum, 1, sizeof *size);
    size->fixed.drops_sign = true;
    size->low = 0;
    size->high = peak_of(sum);
    return size;
}
