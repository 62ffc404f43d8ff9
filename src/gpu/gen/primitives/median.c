/* Medians: by sorting networks for small windows, by sliding histograms for larger ones of 8-bit
 * codes, and by bisection for the rest. */
#include "gpu/gen/primitives/median.h"

enum {
    MAX_VALUES = PXF_MAX_BLOCK * PXF_MAX_CHANNELS,
    TAP_COST = 4,
    NETWORK_SWEEPS = 3, /* a sorting network takes about as long as so many sweeps of its window */
    KEY_BITS = 32,      /* bisection takes a sweep for each */
    MAX_FUSED_RADIUS = 3, /* beyond it, a median may compute its input for each tap */
};

static pxf_window window_of(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    const pxf_median *median = &stage->primitive.median;
    return (pxf_window){true, {median->radius, median->radius}, median->edge};
}

/* The widest median that a sorting network finds. Its code grows faster than the window's area. */
static int32_t network_radius(const pxf_schedule *schedule)
{
    return schedule->target.compact ? 2 : 5;
}

static bool is_light(const pxf_stage *stage)
{
    return stage->primitive.median.radius <= 1;
}

static int32_t repeats(const pxf_stage *stage)
{
    return stage->primitive.median.radius <= MAX_FUSED_RADIUS ? 1 : PXF_UNTILED_REPEATS;
}

static int32_t register_radius(const pxf_schedule *schedule)
{
    (void)schedule;
    return 1;
}

static void add_phases(pxf_schedule *schedule, int32_t stage, bool tiled)
{
    const pxf_stage *median = &schedule->pass->stages[stage];
    bool slides =
        pxf_takes_codes(median) && median->primitive.median.radius > network_radius(schedule);
    if (tiled)
        schedule->stages[stage].tile =
            pxf_schedule_add_phase(schedule, slides ? PXF_PHASE_MEDIANS : PXF_PHASE_INPUT, stage);
}

static int32_t tap_cost(const pxf_stage *stage, int32_t radius_x, int32_t radius_y)
{
    (void)stage;
    return (2 * radius_x + 1) * (2 * radius_y + 1) * TAP_COST;
}

static int32_t sweeps(const pxf_schedule *schedule, int32_t stage)
{
    const pxf_stage *median = &schedule->pass->stages[stage];
    if (median->primitive.median.radius <= network_radius(schedule))
        return NETWORK_SWEEPS;
    const int32_t tile = schedule->stages[stage].tile;
    return tile >= 0 && schedule->phases[tile].kind == PXF_PHASE_MEDIANS ? 1 : KEY_BITS;
}

/* A network over pairs of codes makes two rows for the price of one, so its blocks are taller. */
static void choose_block(const pxf_schedule *schedule, pxf_phase *phase, const pxf_phase_work *work)
{
    bool pairs = schedule->target.pairs && pxf_takes_codes(&schedule->pass->stages[work->stage]);
    if (!pxf_works_in_registers(work)) {
        bool network = work->radius[0] <= network_radius(schedule);
        pxf_set_block(phase, 4, network ? 2 << pairs : 1);
    } else if (pairs && work->channels > 1 && work->widest <= 3) {
        pxf_set_block(phase, 8, 4);
    } else {
        pxf_choose_register_block(schedule, phase, work, 2);
    }
}

static bool tile_holds_codes(const pxf_stage *stage, const pxf_phase *tile)
{
    (void)stage;
    return tile->kind == PXF_PHASE_INPUT;
}

/* With histograms, each item has a column of one channel, and the counters for it. A taller column
 * spreads the cost of counting its first window. */
static bool size_group(pxf_schedule *schedule)
{
    if (schedule->phases[0].kind != PXF_PHASE_MEDIANS)
        return pxf_schedule_search_size(schedule);
    const pxf_stage *stage = pxf_phase_stage(schedule, &schedule->phases[0]);
    int32_t radius = stage->primitive.median.radius;
    int32_t columns = stage->channels == 3 ? 24 : PXF_SIMD_WIDTH;
    schedule->items = PXF_MIN(columns, schedule->target.group_items);
    int32_t counters = pxf_histogram_words(radius) * PXF_SIMD_WIDTH * 4;
    int32_t height = schedule->target.compact || pxf_counts_in_bytes(radius) ? 32 : 64;
    int32_t width = PXF_MAX(columns / stage->channels, pxf_schedule_sink(schedule)->block[0]);
    return pxf_schedule_lay_out(schedule, width, height) + counters <=
           schedule->target.shared_bytes;
}

static void count_smaller(pxf_generator *gen, const pxf_walk *walk, int32_t pixel,
                          const pxf_tap *tap, pxf_name *counts)
{
    const pxf_name *pivots = (const pxf_name *)walk->context + pixel * walk->per_pixel;
    for (int32_t c = 0; c < walk->per_pixel; c++)
        counts[c] = LET_REAL("%s + FLOAT(%s < %s)", counts[c], tap->pixel.channel[c], pivots[c]);
}

/* Keys are in the order of their values: codes, or the bits of floats with the negative turned. */
static pxf_name value_of_key(pxf_generator *gen, pxf_name key, int32_t grid, float less)
{
    if (grid)
        return LET_REAL("(FLOAT(%s) - %s) * %s", key, NUMBER(less), NUMBER(1.0F / (float)grid));
    return LET_REAL("REAL(%s >= 0x80000000u ? %s ^ 0x80000000u : ~%s)", key, key, key);
}

/* The median is the greatest key that at most half the window is below. Each turn finds one bit. */
static void by_bisection(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    const pxf_stage *median = pxf_stage_at(gen, stage);
    int32_t channels = median->channels, side = 2 * median->primitive.median.radius + 1;
    int32_t count = gen->phase->block[0] * gen->phase->block[1] * channels;
    int32_t grid = 65535;
    for (int32_t c = 0; c < channels; c++)
        grid = median->input.code[median->input.result[c]].facts.grid ? grid : 0;
    pxf_name keys[MAX_VALUES], trials[MAX_VALUES], pivots[MAX_VALUES], counts[MAX_VALUES];
    for (int32_t i = 0; i < count; i++)
        keys[i] = pxf_code_variable(&gen->code, "uint", "0u");
    pxf_name turn = pxf_code_loop(&gen->code, grid ? "16" : "0", "32", 1);
    for (int32_t i = 0; i < count; i++) {
        trials[i] = LET_UINT("%s | 0x80000000u >> %s", keys[i], turn);
        pivots[i] = value_of_key(gen, trials[i], grid, 0.5F);
        counts[i] = "0.0f";
    }
    /* Long runs keep llvmpipe within its limit on the turns of all loops. */
    bool short_runs = gen->schedule.target.compact && side < 21;
    pxf_walk walk = {stage, short_runs ? 1 : 8, false, channels, count_smaller, pivots};
    pxf_emit_walk(gen, &walk, at, counts);
    for (int32_t i = 0; i < count; i++)
        STATEMENT("%s = %s <= %d.0f ? %s : %s;", keys[i], counts[i], side * side / 2, trials[i],
                  keys[i]);
    CLOSE();
    for (int32_t i = 0; i < count; i++)
        block->pixel[i / channels].channel[i % channels] = value_of_key(gen, keys[i], grid, 0);
}

static void emit_block(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    const int32_t *size = gen->phase->block;
    int32_t tile = gen->schedule.stages[stage].tile, pixels = size[0] * size[1];
    if (tile >= 0 && gen->schedule.phases[tile].kind == PXF_PHASE_MEDIANS) {
        for (int32_t i = 0; i < pixels; i++)
            block->pixel[i] = pxf_emit_tile_read(gen, &gen->schedule.phases[tile],
                                                 pxf_at_plus(at, i % size[0], i / size[0]));
    } else if (pxf_stage_at(gen, stage)->primitive.median.radius > network_radius(&gen->schedule)) {
        by_bisection(gen, stage, at, block);
    } else {
        pxf_name values[MAX_VALUES] = {0};
        pxf_emit_median_network(gen, stage, at, values);
        for (int32_t i = 0; i < pixels * pxf_lanes(gen, stage); i++)
            block->pixel[i % pixels].channel[i / pixels] = values[i];
    }
}

const pxf_emit_ops pxf_gpu_median = {
    .schedule = {.window = window_of,
                 .is_light = is_light,
                 .repeats = repeats,
                 .register_radius = register_radius,
                 .add_phases = add_phases,
                 .tap_cost = tap_cost,
                 .sweeps = sweeps,
                 .choose_block = choose_block,
                 .tile_holds_codes = tile_holds_codes,
                 .size_group = size_group},
    .block = emit_block,
    .whole_tile = pxf_emit_sliding_medians,
};
