/* Windows that visit every tap of a rectangle: convolution and the bilateral filter. */
#include "gpu/gen/emit/emit.h"

#include <math.h>

enum { MAX_VALUES = PXF_MAX_BLOCK * (PXF_MAX_CHANNELS + 1) };

/* Reads each pixel under `taps` once, and shows it to all the results whose windows hold it. */
static void visit_taps(pxf_generator *gen, const pxf_walk *walk, pxf_at at, pxf_tap first,
                       const int32_t taps[2], pxf_name *values)
{
    pxf_window window = pxf_stage_window(gen->schedule.pass, pxf_stage_at(gen, walk->stage));
    const int32_t *block = gen->phase->block;
    for (int32_t axis = 0; axis < 2; axis++) {
        at = pxf_emit_moved(gen, at, axis, first.counter[axis]);
        at.offset[axis] += first.offset[axis] - window.radius[axis];
    }
    for (int32_t row = 0; row < block[1] + taps[1] - 1; row++) {
        for (int32_t column = 0; column < block[0] + taps[0] - 1; column++) {
            pxf_tap tap = first;
            tap.pixel = pxf_emit_tap(gen, walk->stage, pxf_at_plus(at, column, row));
            for (int32_t y = PXF_MAX(row - taps[1] + 1, 0); y <= row && y < block[1]; y++) {
                for (int32_t x = PXF_MAX(column - taps[0] + 1, 0); x <= column && x < block[0];
                     x++) {
                    tap.offset[0] = first.offset[0] + column - x;
                    tap.offset[1] = first.offset[1] + row - y;
                    int32_t pixel = y * block[0] + x;
                    walk->visit(gen, walk, pixel, &tap, &values[pixel * walk->per_pixel]);
                }
            }
        }
    }
}

void pxf_emit_walk(pxf_generator *gen, const pxf_walk *walk, pxf_at at, pxf_name *values)
{
    pxf_window window = pxf_stage_window(gen->schedule.pass, pxf_stage_at(gen, walk->stage));
    int32_t taps[2] = {2 * window.radius[0] + 1, 2 * window.radius[1] + 1};
    pxf_tap first = {0};
    if (walk->all_rows || gen->schedule.stages[walk->stage].in_registers) {
        visit_taps(gen, walk, at, first, taps, values);
        return;
    }
    int32_t count = gen->phase->block[0] * gen->phase->block[1] * walk->per_pixel;
    pxf_carry rows = pxf_code_carry(&gen->code, values, count);
    first.counter[1] = pxf_code_loop(&gen->code, "0", TEXT("%d", taps[1]), 1);
    int32_t looped = taps[0] < 2 * walk->run ? 0 : taps[0] / walk->run * walk->run;
    if (looped) {
        pxf_carry runs = pxf_code_carry(&gen->code, values, count);
        pxf_tap run = first;
        run.counter[0] = pxf_code_loop(&gen->code, "0", TEXT("%d", looped), walk->run);
        visit_taps(gen, walk, at, run, (int32_t[]){walk->run, 1}, values);
        pxf_code_close_carry(&gen->code, &runs);
    }
    first.offset[0] = looped;
    if (looped < taps[0])
        visit_taps(gen, walk, at, first, (int32_t[]){taps[0] - looped, 1}, values);
    pxf_code_close_carry(&gen->code, &rows);
}

/* NULL if it is known to be zero. */
static pxf_name convolve_weight(pxf_generator *gen, const pxf_walk *walk, const pxf_tap *tap)
{
    const pxf_convolve *convolve = &pxf_stage_at(gen, walk->stage)->primitive.convolve;
    int32_t width = 2 * convolve->radius[0] + 1;
    if (!tap->counter[1]) {
        float weight = convolve->weights[tap->offset[1] * width + tap->offset[0]];
        return weight == 0 ? NULL : NUMBER(weight);
    }
    pxf_name weights = pxf_emit_data(gen, TEXT("weights%d", walk->stage), convolve->weights, width,
                                     2 * convolve->radius[1] + 1);
    pxf_name start = LET_UINT("%s + UINT(%s * %d + %s) * 4u", weights, tap->counter[1],
                              (width + 3) / 4 * 4, tap->counter[0] ? tap->counter[0] : "0");
    return LET_REAL("REAL(%s)", pxf_emit_word(gen, PXF_BUFFER_DATA, start, tap->offset[0],
                                              walk->run % 4 ? 1 : 4));
}

static void convolve_tap(pxf_generator *gen, const pxf_walk *walk, int32_t pixel,
                         const pxf_tap *tap, pxf_name *sums)
{
    (void)pixel;
    pxf_name weight = convolve_weight(gen, walk, tap);
    for (int32_t c = 0; weight && c < walk->per_pixel; c++)
        sums[c] = LET_REAL("fma(%s, %s, %s)", tap->pixel.channel[c], weight, sums[c]);
}

static void walk_from_zero(pxf_generator *gen, const pxf_walk *walk, pxf_at at, pxf_name *sums)
{
    for (int32_t i = 0; i < MAX_VALUES; i++)
        sums[i] = "0.0f";
    pxf_emit_walk(gen, walk, at, sums);
}

void pxf_emit_convolve(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    const int32_t *radius = pxf_stage_at(gen, stage)->primitive.convolve.radius;
    bool compact = gen->schedule.target.compact;
    pxf_walk walk = {.stage = stage,
                     .run = compact ? 1 : 8,
                     .all_rows = !compact && radius[0] <= 3 && radius[1] <= 3,
                     .per_pixel = pxf_lanes(gen, stage),
                     .visit = convolve_tap};
    pxf_name sums[MAX_VALUES];
    walk_from_zero(gen, &walk, at, sums);
    for (int32_t i = 0; i < gen->phase->block[0] * gen->phase->block[1]; i++)
        for (int32_t c = 0; c < walk.per_pixel; c++)
            block->pixel[i].channel[c] = sums[i * walk.per_pixel + c];
}

static pxf_name squared_distance(pxf_generator *gen, const pxf_tap *tap, int32_t radius,
                                 int32_t axis)
{
    int32_t distance = tap->offset[axis] - radius;
    if (!tap->counter[axis])
        return NUMBER((float)(distance * distance));
    pxf_name apart = LET_REAL("FLOAT(%s) + %s", tap->counter[axis], NUMBER((float)distance));
    return LET_REAL("%s * %s", apart, apart);
}

/* Turns a squared distance of colours into an exponent, if it multiplies each colour first. */
static float colour_scale(const pxf_generator *gen, int32_t stage)
{
    return sqrtf(-pxf_stage_at(gen, stage)->primitive.bilateral.range);
}

/* The sums are of scaled differences from the centre, and then of the weights. */
static void bilateral_tap(pxf_generator *gen, const pxf_walk *walk, int32_t pixel,
                          const pxf_tap *tap, pxf_name *sums)
{
    const pxf_bilateral *bilateral = &pxf_stage_at(gen, walk->stage)->primitive.bilateral;
    const pxf_pixel *centre = &((const pxf_block *)walk->context)->pixel[pixel];
    int32_t channels = walk->per_pixel - 1;
    pxf_name space = pxf_emit_live_real(gen, TEXT("space%d", walk->stage), bilateral->space);
    pxf_name scale =
        pxf_emit_live_real(gen, TEXT("scale%d", walk->stage), colour_scale(gen, walk->stage));
    pxf_name down = LET_REAL("%s * %s", squared_distance(gen, tap, bilateral->radius, 1), space);
    pxf_name exponent =
        LET_REAL("fma(%s, %s, %s)", squared_distance(gen, tap, bilateral->radius, 0), space, down);
    pxf_name difference[PXF_MAX_CHANNELS];
    for (int32_t c = 0; c < channels; c++) {
        difference[c] = LET_REAL("fma(%s, %s, -%s)", tap->pixel.channel[c], scale,
                                 LET_REAL("%s * %s", centre->channel[c], scale));
        exponent = LET_REAL("fma(-%s, %s, %s)", difference[c], difference[c], exponent);
    }
    pxf_name weight = LET_REAL("EXP2(%s)", exponent);
    for (int32_t c = 0; c < channels; c++)
        sums[c] = LET_REAL("fma(%s, %s, %s)", difference[c], weight, sums[c]);
    sums[channels] = LET_REAL("%s + %s", sums[channels], weight);
}

void pxf_emit_bilateral(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    const int32_t *size = gen->phase->block;
    int32_t channels = pxf_lanes(gen, stage);
    for (int32_t i = 0; i < size[0] * size[1]; i++)
        block->pixel[i] = pxf_emit_tap(gen, stage, pxf_at_plus(at, i % size[0], i / size[0]));
    pxf_walk walk = {.stage = stage,
                     .run = gen->schedule.target.compact ? 1 : 8,
                     .per_pixel = channels + 1,
                     .visit = bilateral_tap,
                     .context = block};
    pxf_name sums[MAX_VALUES];
    walk_from_zero(gen, &walk, at, sums);
    pxf_name unscale =
        pxf_emit_live_real(gen, TEXT("unscale%d", stage), 1 / colour_scale(gen, stage));
    for (int32_t i = 0; i < size[0] * size[1]; i++) {
        const pxf_name *sum = &sums[i * walk.per_pixel];
        pxf_name share = LET_REAL("QUOTIENT(1.0f, %s)", sum[channels]);
        /* Under a range finer than its rounding, even the centre has no weight. */
        pxf_name alone = LET_BOOL("%s < 1e-20f", sum[channels]);
        for (int32_t c = 0; c < channels; c++) {
            pxf_name *value = &block->pixel[i].channel[c];
            pxf_name mean = LET_REAL("%s * %s", sum[c], share);
            *value = CHOOSE(alone, *value, LET_REAL("fma(%s, %s, %s)", mean, unscale, *value));
        }
    }
}
