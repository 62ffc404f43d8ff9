/* The bilateral filter. */
#include "gpu/gen/primitives/primitives.h"

#include <math.h>

enum { TAP_COST = 4 }; /* instructions for each channel of a tap */

static pxf_window window_of(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    const pxf_bilateral *bilateral = &stage->primitive.bilateral;
    return (pxf_window){true, {bilateral->radius, bilateral->radius}, bilateral->edge};
}

static int32_t repeats(const pxf_stage *stage)
{
    return stage->primitive.bilateral.radius <= PXF_MAX_TILED_RADIUS ? 1 : PXF_UNTILED_REPEATS;
}

static int32_t tap_cost(const pxf_stage *stage, int32_t radius_x, int32_t radius_y)
{
    (void)stage;
    return (2 * radius_x + 1) * (2 * radius_y + 1) * TAP_COST;
}

static void choose_block(const pxf_schedule *schedule, pxf_phase *phase, const pxf_phase_work *work)
{
    (void)schedule;
    pxf_set_block(phase, work->stored < 8 ? 8 : 4, 1);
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

typedef struct bilateral_words {
    float space;
    float scale, unscale; /* colours times `scale` have the exponent as their squared distance */
} bilateral_words;

static void bind_bilateral(const pxf_gpu_binding *binding, int32_t stage, void *words)
{
    const pxf_bilateral *bilateral = &binding->schedule->pass->stages[stage].primitive.bilateral;
    float scale = sqrtf(-bilateral->range);
    *(bilateral_words *)words = (bilateral_words){bilateral->space, scale, 1 / scale};
}

PXF_SECTION(bilateral);

/* The sums are of scaled differences from the centre, and then of the weights. */
static void bilateral_tap(pxf_generator *gen, const pxf_walk *walk, int32_t pixel,
                          const pxf_tap *tap, pxf_name *sums)
{
    const pxf_bilateral *bilateral = &pxf_stage_at(gen, walk->stage)->primitive.bilateral;
    const pxf_pixel *centre = &((const pxf_block *)walk->context)->pixel[pixel];
    int32_t channels = walk->per_pixel - 1;
    pxf_name space = LIVE(bilateral, walk->stage, space);
    pxf_name scale = LIVE(bilateral, walk->stage, scale);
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

static void emit_block(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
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
    pxf_name sums[PXF_MAX_BLOCK * (PXF_MAX_CHANNELS + 1)];
    pxf_fill_names(sums, PXF_COUNT(sums), "0.0f");
    pxf_emit_walk(gen, &walk, at, sums);
    pxf_name unscale = LIVE(bilateral, stage, unscale);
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

const pxf_emit_ops pxf_gpu_bilateral = {
    .schedule = {.window = window_of,
                 .repeats = repeats,
                 .tap_cost = tap_cost,
                 .choose_block = choose_block},
    .block = emit_block,
};
