/* Ridges. The pixels of a block share their gradients, as equal expressions are written once. */
#include "gpu/gen/primitives/primitives.h"

enum { RADIUS = 2, PIXEL_COST = 60 /* instructions for each channel */ };

static pxf_window window_of(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    (void)stage;
    return (pxf_window){true, {RADIUS, RADIUS}, PXF_EDGE_CLAMP};
}

static int32_t tap_cost(const pxf_stage *stage, int32_t radius_x, int32_t radius_y)
{
    (void)stage;
    (void)radius_x;
    (void)radius_y;
    return PIXEL_COST;
}

static void choose_block(const pxf_schedule *schedule, pxf_phase *phase, const pxf_phase_work *work)
{
    (void)schedule;
    pxf_set_block(phase, 4, work->channels == 1 ? 4 : 2);
}

typedef struct ridge_words {
    float low, high;
} ridge_words;

static void bind_ridge(const pxf_gpu_binding *binding, int32_t stage, void *words)
{
    const pxf_ridge *ridge = &binding->schedule->pass->stages[stage].primitive.ridge;
    *(ridge_words *)words = (ridge_words){ridge->low, ridge->high};
}

PXF_SECTION(ridge);

typedef struct gradient {
    pxf_name x, y, size;
} gradient;

/* Adding 2^23 rounds a byte to a whole number, and drops out of each difference. */
static pxf_name sample_at(pxf_generator *gen, int32_t stage, pxf_at at, int32_t channel)
{
    const pxf_stage *ridge = pxf_stage_at(gen, stage);
    pxf_name value = pxf_emit_tap(gen, stage, at).channel[channel];
    if (!ridge->primitive.ridge.bytes)
        return value;
    return LET_REAL("fma(%s, 255.0f, 8388608.0f)",
                    pxf_takes_codes(ridge) ? value : LET_REAL("SATURATE(%s)", value));
}

static pxf_name slope_at(pxf_generator *gen, int32_t stage, pxf_at at, int32_t channel,
                         int32_t axis)
{
    pxf_name rises[3];
    for (int32_t i = 0; i < 3; i++) {
        const pxf_at middle = pxf_at_plus(at, axis ? i - 1 : 0, axis ? 0 : i - 1);
        pxf_name before = sample_at(gen, stage, pxf_at_plus(middle, -!axis, -axis), channel);
        pxf_name after = sample_at(gen, stage, pxf_at_plus(middle, !axis, axis), channel);
        rises[i] = LET_REAL("%s - %s", after, before);
    }
    return LET_REAL("fma(%s, 2.0f, %s)", rises[1], LET_REAL("%s + %s", rises[0], rises[2]));
}

static gradient gradient_at(pxf_generator *gen, int32_t stage, pxf_at at)
{
    const pxf_stage *ridge = pxf_stage_at(gen, stage);
    gradient best = {0};
    for (int32_t c = 0; c < ridge->channels; c++) {
        gradient own = {slope_at(gen, stage, at, c, 0), slope_at(gen, stage, at, c, 1), NULL};
        own.size = ridge->primitive.ridge.squares
                       ? LET_REAL("fma(%s, %s, %s * %s)", own.x, own.x, own.y, own.y)
                       : LET_REAL("fabs(%s) + fabs(%s)", own.x, own.y);
        if (!ridge->primitive.ridge.bytes)
            own.size = LET_REAL("MAX(%s, 0.0f)", own.size);
        pxf_name is_larger = c ? LET_BOOL("%s > %s", own.size, best.size) : NULL;
        best = c ? (gradient){CHOOSE(is_larger, own.x, best.x), CHOOSE(is_larger, own.y, best.y),
                              CHOOSE(is_larger, own.size, best.size)}
                 : own;
    }
    pxf_name within = LET_BOOL("%s && %s", pxf_emit_inside(gen, stage, at, 0),
                               pxf_emit_inside(gen, stage, at, 1));
    best.size = CHOOSE(within, best.size, "0.0f");
    return best;
}

static pxf_name is_crest(pxf_generator *gen, int32_t stage, pxf_at at)
{
    const gradient own = gradient_at(gen, stage, at);
    pxf_name sizes[3][3];
    for (int32_t i = 0; i < 9; i++)
        sizes[i / 3][i % 3] = gradient_at(gen, stage, pxf_at_plus(at, i % 3 - 1, i / 3 - 1)).size;
    pxf_name slope = LET_REAL("fabs(%s) * %s", own.x, NUMBER(PXF_AXIS_SLOPE * 0x1p-15F));
    pxf_name is_across = LET_BOOL("fabs(%s) < %s", own.y, slope);
    pxf_name is_down = LET_BOOL("fma(fabs(%s), -2.0f, fabs(%s)) > %s", own.x, own.y, slope);
    pxf_name is_rising = LET_BOOL("INT(BITS(%s) ^ BITS(%s)) < 0", own.x, own.y);
    pxf_name beside[2];
    for (int32_t i = 0; i < 2; i++) {
        const int32_t end = 2 * i;
        pxf_name diagonal = CHOOSE(is_rising, sizes[end][2 - end], sizes[end][end]);
        beside[i] = CHOOSE(is_across, sizes[1][end], CHOOSE(is_down, sizes[end][1], diagonal));
    }
    return LET_BOOL("%s > %s && (%s > %s || (%s == %s && (%s || %s)))", own.size, beside[0],
                    own.size, beside[1], own.size, beside[1], is_across, is_down);
}

static void emit_block(pxf_generator *gen, int32_t stage, pxf_at corner, pxf_block *block)
{
    const int32_t *size = gen->phase->block;
    for (int32_t i = 0; i < size[0] * size[1]; i++) {
        const pxf_at at = pxf_at_plus(corner, i % size[0], i / size[0]);
        pxf_name own = gradient_at(gen, stage, at).size;
        pxf_name mark = CHOOSE(LET_BOOL("%s > %s", own, LIVE(ridge, stage, high)), "1.0f",
                               NUMBER((float)PXF_WEAK_CODE / UINT8_MAX));
        pxf_name counts =
            LET_BOOL("%s > %s && %s", own, LIVE(ridge, stage, low), is_crest(gen, stage, at));
        pxf_fill_names(block->pixel[i].channel, PXF_MAX_CHANNELS, CHOOSE(counts, mark, "0.0f"));
    }
}

const pxf_emit_ops pxf_gpu_ridge = {
    .schedule = {.window = window_of, .tap_cost = tap_cost, .choose_block = choose_block},
    .block = emit_block,
};
