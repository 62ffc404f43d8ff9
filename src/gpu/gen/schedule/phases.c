/* Chooses the phases of a kernel: where each window finds its neighbours. */
#include "gpu/gen/schedule/schedule.h"

#include <math.h>

enum { CHEAP_INPUT = 16 /* for each channel */ };

static int32_t add_phase(pxf_schedule *schedule, pxf_phase_kind kind, int32_t stage)
{
    if (schedule->phase_count == PXF_MAX_PHASES)
        return -1;
    schedule->phases[schedule->phase_count] =
        (pxf_phase){.kind = kind, .stage = stage, .windows = schedule->stages[stage].windows};
    return schedule->phase_count++;
}

/* The first other stage with a window over the same values, or -1. */
static int32_t find_same_input(const pxf_pass *pass, int32_t index)
{
    pxf_edge edge = pxf_stage_window(pass, &pass->stages[index]).edge;
    for (int32_t i = 0; i < pass->stage_count; i++) {
        pxf_window window = pxf_stage_window(pass, &pass->stages[i]);
        if (i != index && window.exists && window.edge == edge &&
            pxf_programs_equal(&pass->stages[i], &pass->stages[index]))
            return i;
    }
    return -1;
}

static bool cheap_input(const pxf_schedule *schedule, int32_t index)
{
    int32_t channels = schedule->pass->stages[index].channels;
    return schedule->stages[index].input_cost <= CHEAP_INPUT * PXF_MAX(channels, 2);
}

static bool suits_registers(const pxf_schedule *schedule, int32_t index, pxf_window window)
{
    const pxf_stage_schedule *found = &schedule->stages[index];
    pxf_stage_kind kind = schedule->pass->stages[index].primitive.kind;
    bool last = schedule->stages[schedule->pass->stage_count - 1].depth == 1;
    int32_t limit = kind == PXF_STAGE_CONVOLVE && pxf_shared_is_scarce(schedule) ? 2 : 1;
    return last && kind != PXF_STAGE_STORE && kind != PXF_STAGE_BILATERAL && !found->gathers &&
           cheap_input(schedule, index) && window.edge == PXF_EDGE_CLAMP &&
           window.radius[0] <= limit && window.radius[1] <= limit && !schedule->target.compact;
}

static void place_separable(pxf_schedule *schedule, int32_t index, pxf_window window, bool tiled)
{
    pxf_stage_schedule *found = &schedule->stages[index];
    const pxf_stage *stage = &schedule->pass->stages[index];
    bool first = found->depth == 1;
    bool columns = first && window.radius[1] && window.edge != PXF_EDGE_WRAP &&
                   (window.radius[1] > 3 || cheap_input(schedule, index)) &&
                   (window.radius[1] > 3 || find_same_input(schedule->pass, index) < 0);
    if (tiled && (window.radius[0] || !first))
        found->tile = add_phase(schedule, columns ? PXF_PHASE_COLUMNS : PXF_PHASE_INPUT, index);
    if (stage->primitive.separable.combine != PXF_COMBINE_WEIGHTS &&
        PXF_MAX(window.radius[0], window.radius[1]) > PXF_LONG_RADIUS)
        found->sums = add_phase(schedule, PXF_PHASE_SUMS, index);
}

static void place_window(pxf_schedule *schedule, int32_t index, bool tiled)
{
    const pxf_stage *stage = &schedule->pass->stages[index];
    pxf_stage_schedule *found = &schedule->stages[index];
    pxf_window window = pxf_stage_window(schedule->pass, stage);
    int32_t same = find_same_input(schedule->pass, index);
    int32_t shared = same >= 0 && same < index ? schedule->stages[same].tile : -1;
    if (suits_registers(schedule, index, window))
        found->in_registers = true;
    else if (shared >= 0 && schedule->phases[shared].kind == PXF_PHASE_INPUT)
        found->tile = shared;
    else if (stage->primitive.kind == PXF_STAGE_SEPARABLE)
        place_separable(schedule, index, window, tiled);
    else if (stage->primitive.kind == PXF_STAGE_MEDIAN && pxf_takes_codes(stage) &&
             window.radius[0] > pxf_network_radius(schedule))
        found->tile = add_phase(schedule, PXF_PHASE_MEDIANS, index);
    else if (tiled)
        found->tile = add_phase(schedule, PXF_PHASE_INPUT, index);
}

static void find_flat_phases(pxf_schedule *schedule)
{
    const pxf_pass *pass = schedule->pass;
    bool inputs = false;
    for (int32_t i = 0; i < schedule->phase_count - 1; i++) {
        pxf_phase *phase = &schedule->phases[i];
        const pxf_stage *stage = &pass->stages[phase->stage];
        inputs |= phase->kind != PXF_PHASE_SUMS || stage->primitive.separable.radius[0];
        pxf_window window = pxf_stage_window(pass, stage);
        bool along_x = phase->kind == PXF_PHASE_INPUT && !window.radius[1];
        if ((phase->kind == PXF_PHASE_COLUMNS || along_x) && !phase->windows &&
            window.edge != PXF_EDGE_WRAP)
            phase->flat = pxf_program_flat(pass, stage);
    }
    const pxf_stage *sink = pxf_pass_sink(pass);
    const pxf_layout_info *flat = inputs ? NULL : pxf_program_flat(pass, sink);
    if (flat && sink->primitive.kind == PXF_STAGE_STORE &&
        flat->channels == flat->channel[0].step &&
        flat == pxf_layout_describe(pass->slots[sink->slot].shape.layout))
        for (int32_t i = 0; i < schedule->phase_count; i++)
            schedule->phases[i].flat = flat;
}

static void find_shared_tables(pxf_schedule *schedule)
{
    const pxf_pass *pass = schedule->pass;
    for (int32_t s = 0; s < pass->stage_count; s++) {
        const pxf_point_code *program = &pass->stages[s].input;
        for (int32_t i = 0; i < program->length; i++) {
            bool wanted = program->code[i].op == PXF_OP_TABLE;
            for (int32_t t = 0; t < schedule->shared_tables; t++)
                wanted &= schedule->tables[t] != program->code[i].index;
            if (wanted && schedule->shared_tables < PXF_MAX_SHARED_TABLES)
                schedule->tables[schedule->shared_tables++] = program->code[i].index;
        }
    }
}

/* The warp whose source may go through a tile, or -1: the only one, read by the last stage alone.
 */
static int32_t find_tiled_warp(const pxf_schedule *schedule)
{
    const pxf_pass *pass = schedule->pass;
    int32_t last = pass->stage_count - 1, warp = -1;
    for (int32_t i = 0; i < last; i++) {
        if (schedule->stages[i].warps)
            return -1;
        if (pass->stages[i].primitive.kind == PXF_STAGE_WARP)
            warp = warp == -1 && pxf_warp_is_fixed(&pass->stages[i]) ? i : -2;
    }
    return schedule->stages[last].depth || schedule->target.compact ? -1 : PXF_MAX(warp, -1);
}

/* Neighbours that mostly overlap read their taps together, each with zero weights for those that
 * are not its own: which only finite values allow. */
static void choose_bundles(pxf_schedule *schedule, const pxf_stage *stage)
{
    const pxf_pass *pass = schedule->pass;
    bool finite = !schedule->target.compact;
    for (int32_t i = 0; i < pass->input_count; i++)
        finite &= pass->slots[pass->input_slots[i]].shape.type != PXF_F32;
    for (int32_t c = 0; c < stage->channels; c++) {
        pxf_facts facts = stage->input.code[stage->input.result[c]].facts;
        finite &= isfinite(facts.low) && isfinite(facts.high);
    }
    for (int32_t axis = 0; axis < 2; axis++) {
        const pxf_resample_axis *along = &stage->primitive.resample.axis[axis];
        int32_t length = axis ? stage->height : stage->width;
        bool overlap = along->taps && pxf_bundle_taps(along, length, 4) <= 2 * along->taps;
        schedule->overlaps |= overlap && axis == 0;
        schedule->bundle[axis] = finite && overlap ? 4 : 1;
    }
}

static bool choose(pxf_schedule *schedule, const pxf_pass *pass, const pxf_target *target,
                   bool tiled)
{
    if (!pxf_schedule_analyse(schedule, pass))
        return false;
    schedule->target = *target;
    for (int32_t i = 0; i < pass->stage_count; i++) {
        const pxf_stage *stage = &pass->stages[i];
        if (!tiled && schedule->stages[i].depth > 1)
            return false;
        if (pxf_stage_window(pass, stage).exists) {
            place_window(schedule, i, tiled);
        } else if (stage->primitive.kind == PXF_STAGE_RESAMPLE && tiled &&
                   stage->primitive.resample.axis[0].taps) {
            schedule->stages[i].tile = add_phase(schedule, PXF_PHASE_COLUMNS, i);
            schedule->resampling = i;
            choose_bundles(schedule, stage);
        }
    }
    int32_t last = pass->stage_count - 1, warp = tiled ? find_tiled_warp(schedule) : -1;
    if (warp >= 0) {
        schedule->stages[warp].tile = add_phase(schedule, PXF_PHASE_SOURCE, warp);
        schedule->stages[last].windows |= 1U << warp;
    }
    if (add_phase(schedule, PXF_PHASE_SINK, last) < 0)
        return false;
    if (schedule->stages[last].tile >= 0)
        pxf_schedule_sink(schedule)->windows = 0;
    find_flat_phases(schedule);
    if (!target->compact)
        find_shared_tables(schedule);
    if (!pxf_schedule_size_group(schedule))
        return false;
    if (schedule->resampling >= 0)
        pxf_schedule_choose_binning(schedule);
    return true;
}

bool pxf_schedule_choose(pxf_schedule *schedule, const pxf_pass *pass, const pxf_target *target)
{
    /* A window too large for a tile reads each tap from memory. */
    return choose(schedule, pass, target, true) || choose(schedule, pass, target, false);
}
