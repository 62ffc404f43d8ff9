/* A resampling's taps and weights, as code: the arithmetic of plan/resample.h in 32 bits.
 *
 * Positions there are whole numbers of up to 60 bits. Here each is split at PXF_PIXEL_PARTS into a
 * `high` and a `low` part, and is taken relative to a nearby source pixel, so that both parts are
 * small and still exact. A weight is a product with the exact distance to the nearest zero of its
 * kernel. So zeros are exact, and small weights keep their precision on an axis of any length. */
#include "gpu/gen/primitives/resample.h"

enum { PART_BITS = 10 };
_Static_assert(1 << PART_BITS == PXF_PIXEL_PARTS, "positions are split by shifting");

/* The window of result r starts at start + r * stride. Each of those two is written as
 * (whole * pixel + high) * PXF_PIXEL_PARTS + low. */
typedef struct axis_words {
    int32_t from, last_first; /* the source's length, and the greatest first tap */
    uint32_t pixel;           /* the length of a source pixel, over PXF_PIXEL_PARTS */
    int32_t start_whole;
    uint32_t start_high, start_low;
    uint32_t stride_whole, stride_high, stride_low;
    uint32_t stride_ratio; /* stride_high / pixel, with 32 bits after the point */
    uint32_t reach_high, reach_low;
    /* The distance between the kernel's zeros; for `area`, to its only one. */
    int32_t unit_high;
    float unit_low;
    float scale; /* 1 / unit; for `area`, the weight of a whole pixel */
} axis_words;

/* The index is twice the stage, plus the axis. */
static void bind_axis(const pxf_gpu_binding *binding, int32_t index, void *words)
{
    const pxf_stage *stage = &binding->schedule->pass->stages[index / 2];
    const pxf_resample_axis *axis = &stage->primitive.resample.axis[index % 2];
    const int64_t half_pixel = (int64_t)axis->to * PXF_PIXEL_PARTS;
    const int64_t start = axis->extent - axis->reach + half_pixel, stride = 2 * axis->extent;
    const int32_t pixel = 2 * axis->to, start_high = (int32_t)(start >> PART_BITS);
    const int32_t start_whole = pxf_floor_divide(start_high, pixel);
    const uint32_t stride_high = (uint32_t)(stride >> PART_BITS),
                   rest = stride_high % (uint32_t)pixel;
    const bool area = axis->method == PXF_RESAMPLE_AREA;
    const int64_t unit =
        area ? axis->footprint + half_pixel : 2 * PXF_MAX(axis->footprint, half_pixel);
    *(axis_words *)words = (axis_words){
        .from = axis->from,
        .last_first = axis->from - axis->taps,
        .pixel = (uint32_t)pixel,
        .start_whole = start_whole,
        .start_high = (uint32_t)(start_high - start_whole * pixel),
        .start_low = (uint32_t)start % PXF_PIXEL_PARTS,
        .stride_whole = stride_high / (uint32_t)pixel,
        .stride_high = rest,
        .stride_low = (uint32_t)stride % PXF_PIXEL_PARTS,
        .stride_ratio = (uint32_t)(((uint64_t)rest << 32) / (uint32_t)pixel),
        .reach_high = (uint32_t)(axis->reach >> PART_BITS),
        .reach_low = (uint32_t)axis->reach % PXF_PIXEL_PARTS,
        .unit_high = (int32_t)(unit >> PART_BITS),
        .unit_low = (float)((uint32_t)unit % PXF_PIXEL_PARTS),
        .scale = area ? (float)(2 * PXF_MIN(axis->footprint, half_pixel)) : 1 / (float)unit};
}

PXF_SECTION(axis);

pxf_tap_origin pxf_emit_tap_origin(pxf_generator *gen, int32_t stage, int32_t axis, pxf_name result)
{
    const int32_t id = 2 * stage + axis, mask = PXF_PIXEL_PARTS - 1;
    pxf_name pixel = LIVE(axis, id, pixel), stride_low = LIVE(axis, id, stride_low);
    pxf_name r = pxf_emit_result_index(gen, stage, axis, result);
    pxf_name low = LET_UINT("(%s * %s & %du) + %s", r, stride_low, mask, LIVE(axis, id, start_low));
    pxf_name carry = LET_UINT("HIGH_PRODUCT(%s, %s << %d) + (%s >> %d)", r, stride_low,
                              32 - PART_BITS, low, PART_BITS);
    /* r * stride_high may overflow. But the whole pixels in it are known to within one, and what
     * remains is small, so it comes out right modulo 2^32. */
    pxf_name most = LET_UINT("HIGH_PRODUCT(%s, %s)", r, LIVE(axis, id, stride_ratio));
    pxf_name high = LET_UINT("%s * %s - %s * %s + %s + %s", r, LIVE(axis, id, stride_high), most,
                             pixel, carry, LIVE(axis, id, start_high));
    pxf_name more = LET_UINT("%s / %s", high, pixel);
    pxf_name whole = LET_INT("%s + INT(%s * %s + %s + %s)", LIVE(axis, id, start_whole), r,
                             LIVE(axis, id, stride_whole), most, more);
    pxf_tap_origin origin = {
        .whole = whole, .first = LET_INT("min(max(%s, 0), %s)", whole, LIVE(axis, id, last_first))};
    if (pxf_method_of(pxf_stage_at(gen, stage)) == PXF_RESAMPLE_NEAREST)
        return origin;
    /* The centre of the source pixel `whole` lies `high` * PXF_PIXEL_PARTS - `low` past the
     * result's. */
    low = LET_UINT("(%s & %du) + %s", low, mask, LIVE(axis, id, reach_low));
    origin.high = LET_INT("INT((%s + 1u) * %s - %s - %s - (%s >> %d))", more, pixel, high,
                          LIVE(axis, id, reach_high), low, PART_BITS);
    origin.low = LET_REAL("FLOAT(%s & %du)", low, mask);
    return origin;
}

/* How far a source pixel's centre is from a result's: high * PXF_PIXEL_PARTS + low, at least 0. */
typedef struct tap_distance {
    int32_t id; /* of the axis's section */
    pxf_name high, low;
} tap_distance;

/* The distance less `units` of the kernel. Near zero both terms are exact, and so is their sum. */
static pxf_name beyond(pxf_generator *gen, const tap_distance *distance, pxf_name units)
{
    pxf_name high =
        LET_INT("%s - %s * %s", distance->high, units, LIVE(axis, distance->id, unit_high));
    pxf_name low = LET_REAL("fma(FLOAT(%s), -%s, %s)", units, LIVE(axis, distance->id, unit_low),
                            distance->low);
    return LET_REAL("fma(FLOAT(%s), %d.0f, %s)", high, PXF_PIXEL_PARTS, low);
}

static pxf_name units_beyond(pxf_generator *gen, const tap_distance *distance, pxf_name units)
{
    return LET_REAL("%s * %s", beyond(gen, distance, units), LIVE(axis, distance->id, scale));
}

static pxf_name linear_weight(pxf_generator *gen, const tap_distance *distance)
{
    return LET_REAL("max(-%s, 0.0f)", beyond(gen, distance, "1"));
}

static pxf_name area_weight(pxf_generator *gen, const tap_distance *distance)
{
    return LET_REAL("min(%s, %s)", linear_weight(gen, distance), LIVE(axis, distance->id, scale));
}

/* Catmull-Rom, factored at its zeros. With a = x - 1 and b = x - 2, it is a (1.5 a^2 + 2 a - 0.5)
 * up to 1, and -0.5 a b^2 up to 2. */
static pxf_name cubic_weight(pxf_generator *gen, const tap_distance *distance)
{
    pxf_name a = units_beyond(gen, distance, "1");
    pxf_name b = LET_REAL("min(%s, 0.0f)", units_beyond(gen, distance, "2"));
    pxf_name inner = LET_REAL("fma(fma(%s, 1.5f, 2.0f), %s, -0.5f)", a, a);
    pxf_name outer = LET_REAL("%s * %s * -0.5f", b, b);
    return LET_REAL("%s * %s", a, CHOOSE(LET_BOOL("%s < 0.0f", a), inner, outer));
}

/* sin(pi t) / (pi t) for |t| up to 0.5, within 4e-8 by its Taylor series. A device's own sine is
 * too coarse near its zeros. */
static pxf_name sinc(pxf_generator *gen, pxf_name t)
{
    static const float terms[] = {0.0261478478F, -0.190751824F, 0.811742425F, -1.64493407F, 1};
    pxf_name square = LET_REAL("%s * %s", t, t), sum = NUMBER(-0.00234608104F);
    for (size_t i = 0; i < PXF_COUNT(terms); i++)
        sum = LET_REAL("fma(%s, %s, %s)", sum, square, NUMBER(terms[i]));
    return sum;
}

/* sinc(x) sinc(x / 3). With k the whole number nearest x, f = x - k and m = min(x, 3 - x), that is
 * (-1)^k sinc(f) sinc(m / 3) f m / x^2. */
static pxf_name lanczos_weight(pxf_generator *gen, const tap_distance *distance)
{
    pxf_name x = units_beyond(gen, distance, "0");
    pxf_name k = LET_INT("INT(min(%s + 0.5f, 3.0f))", x), f = units_beyond(gen, distance, k);
    pxf_name last_lobe = LET_BOOL("%s == 3", k);
    pxf_name m =
        CHOOSE(last_lobe, LET_REAL("max(-%s, 0.0f)", f), LET_REAL("min(%s, 3.0f - %s)", x, x));
    pxf_name product = LET_REAL("REAL(BITS(%s) ^ UINT(%s) << 31) * %s", f, k, m);
    pxf_name ratio = LET_REAL("QUOTIENT(%s, %s)", product, LET_REAL("%s * %s", x, x));
    pxf_name sincs =
        LET_REAL("%s * %s", sinc(gen, f), sinc(gen, LET_REAL("%s * %s", m, NUMBER(1.0F / 3))));
    return LET_REAL("%s * %s", sincs, CHOOSE(LET_BOOL("%s == 0", k), "1.0f", ratio));
}

pxf_name pxf_emit_raw_weight(pxf_generator *gen, int32_t stage, int32_t axis,
                             const pxf_tap_origin *origin, pxf_name source)
{
    static pxf_name (*const kernels[])(pxf_generator *, const tap_distance *) = {
        [PXF_RESAMPLE_LANCZOS] = lanczos_weight,
        [PXF_RESAMPLE_CUBIC] = cubic_weight,
        [PXF_RESAMPLE_LINEAR] = linear_weight,
        [PXF_RESAMPLE_AREA] = area_weight};
    const int32_t id = 2 * stage + axis;
    pxf_name high = LET_INT("(%s - %s) * INT(%s) + %s", source, origin->whole,
                            LIVE(axis, id, pixel), origin->high);
    pxf_name before = LET_BOOL("%s <= 0", high);
    tap_distance distance = {id, LET_INT("max(%s, -%s)", high, high),
                             CHOOSE(before, origin->low, LET_REAL("-%s", origin->low))};
    pxf_name weight = kernels[pxf_method_of(pxf_stage_at(gen, stage))](gen, &distance);
    return CHOOSE(LET_BOOL("UINT(%s) < UINT(%s)", source, LIVE(axis, id, from)), weight, "0.0f");
}

void pxf_emit_compensated_add(pxf_generator *gen, pxf_name *sum, pxf_name *lost, pxf_name value)
{
    pxf_name term = LET_REAL("%s + %s", value, *lost), total = LET_REAL("%s + %s", *sum, term);
    *lost = LET_REAL("%s - %s", term, LET_REAL("%s - %s", total, *sum));
    *sum = total;
}
