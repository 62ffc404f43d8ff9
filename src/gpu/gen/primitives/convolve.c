/* Convolution with a rectangle of weights. */
#include "gpu/gen/primitives/primitives.h"

enum {
    MAX_LIGHT_RADIUS = 2,
    MAX_UNROLLED_RADIUS =
        3, /* up to it the weights are constants in the code, and there is no loop */
};

static pxf_window window_of(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    const pxf_convolve *convolve = &stage->primitive.convolve;
    return (pxf_window){true, {convolve->radius[0], convolve->radius[1]}, convolve->edge};
}

static int32_t radius_of(const pxf_stage *stage)
{
    return PXF_MAX(stage->primitive.convolve.radius[0], stage->primitive.convolve.radius[1]);
}

static bool is_light(const pxf_stage *stage)
{
    return radius_of(stage) <= MAX_LIGHT_RADIUS;
}

static int32_t repeats(const pxf_stage *stage)
{
    return radius_of(stage) <= PXF_MAX_TILED_RADIUS ? 1 : PXF_UNTILED_REPEATS;
}

static int32_t register_radius(const pxf_schedule *schedule)
{
    return pxf_shared_is_scarce(schedule) ? 2 : 1;
}

static int32_t tap_cost(const pxf_stage *stage, int32_t radius_x, int32_t radius_y)
{
    (void)stage;
    return (2 * radius_x + 1) * (2 * radius_y + 1);
}

static void choose_block(const pxf_schedule *schedule, pxf_phase *phase, const pxf_phase_work *work)
{
    bool unrolled = PXF_MAX(work->radius[0], work->radius[1]) <= MAX_UNROLLED_RADIUS;
    if (pxf_works_in_registers(work))
        pxf_choose_register_block(schedule, phase, work, 2);
    else
        pxf_set_block(phase, 4, unrolled ? 4 : 1);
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
    pxf_name weights = pxf_emit_constants(gen, TEXT("weights%d", walk->stage), convolve->weights,
                                          width, 2 * convolve->radius[1] + 1);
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

static void emit_block(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    bool compact = gen->schedule.target.compact;
    pxf_walk walk = {.stage = stage,
                     .run = compact ? 1 : 8,
                     .all_rows =
                         !compact && radius_of(pxf_stage_at(gen, stage)) <= MAX_UNROLLED_RADIUS,
                     .per_pixel = pxf_lanes(gen, stage),
                     .visit = convolve_tap};
    pxf_name sums[PXF_MAX_BLOCK * PXF_MAX_CHANNELS];
    pxf_fill_names(sums, PXF_COUNT(sums), "0.0f");
    pxf_emit_walk(gen, &walk, at, sums);
    for (int32_t i = 0; i < gen->phase->block[0] * gen->phase->block[1]; i++)
        for (int32_t c = 0; c < walk.per_pixel; c++)
            block->pixel[i].channel[c] = sums[i * walk.per_pixel + c];
}

const pxf_emit_ops pxf_gpu_convolve = {
    .schedule = {.window = window_of,
                 .is_light = is_light,
                 .repeats = repeats,
                 .register_radius = register_radius,
                 .tap_cost = tap_cost,
                 .choose_block = choose_block},
    .block = emit_block,
};
