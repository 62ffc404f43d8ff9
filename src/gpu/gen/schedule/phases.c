/* Chooses the phases of a kernel: where each window finds its neighbours. */
#include "gpu/gen/schedule/schedule.h"

#include <assert.h>

int32_t pxf_schedule_add_phase(pxf_schedule *schedule, pxf_phase_kind kind, int32_t stage)
{
    if (schedule->phase_count == PXF_MAX_PHASES)
        return -1;
    schedule->phases[schedule->phase_count] =
        (pxf_phase){.kind = kind, .stage = stage, .windows = schedule->stages[stage].windows};
    return schedule->phase_count++;
}

/* Without a tile, neighbouring items load and compute the same halo pixels. That pays only for a
 * small window over a cheap input, whose results no other window needs. */
static bool suits_registers(const pxf_schedule *schedule, int32_t stage)
{
    const pxf_stage_schedule *found = &schedule->stages[stage];
    if (!found->ops->register_radius || schedule->target.compact)
        return false;
    bool last = schedule->stages[schedule->pass->stage_count - 1].depth == 1;
    int32_t radius = PXF_MAX(found->window.radius[0], found->window.radius[1]);
    return last && !found->gathers && pxf_has_cheap_input(schedule, stage) &&
           found->window.edge == PXF_EDGE_CLAMP && radius <= found->ops->register_radius(schedule);
}

/* The tile of an earlier window that already holds this stage's input, or -1. */
static int32_t find_input_tile(const pxf_schedule *schedule, int32_t stage)
{
    int32_t same = pxf_find_same_input(schedule, stage);
    int32_t tile = same >= 0 && same < stage ? schedule->stages[same].tile : -1;
    return tile >= 0 && schedule->phases[tile].kind == PXF_PHASE_INPUT ? tile : -1;
}

static void place_stage(pxf_schedule *schedule, int32_t stage, bool tiled)
{
    pxf_stage_schedule *found = &schedule->stages[stage];
    if (found->window.exists) {
        found->in_registers = suits_registers(schedule, stage);
        found->tile = found->in_registers ? -1 : find_input_tile(schedule, stage);
        if (found->in_registers || found->tile >= 0)
            return;
    }
    if (found->ops->add_phases)
        found->ops->add_phases(schedule, stage, tiled);
    else if (found->window.exists && tiled)
        found->tile = pxf_schedule_add_phase(schedule, PXF_PHASE_INPUT, stage);
}

/* A tile is filled flat if nothing in its phase works along x. */
static void find_flat_tiles(pxf_schedule *schedule)
{
    for (int32_t i = 0; i < schedule->phase_count - 1; i++) {
        pxf_phase *phase = &schedule->phases[i];
        pxf_window window = schedule->stages[phase->stage].window;
        bool read_along_x = phase->kind == PXF_PHASE_INPUT && !window.radius[1];
        if ((phase->kind == PXF_PHASE_COLUMNS || read_along_x) && !phase->windows &&
            window.edge != PXF_EDGE_WRAP)
            phase->flat = pxf_program_flat(schedule, phase->stage);
    }
}

/* The layout in which the whole kernel may be flat, or NULL: nothing in it may work along x. */
static const pxf_layout_info *find_flat_kernel(const pxf_schedule *schedule)
{
    const pxf_pass *pass = schedule->pass;
    for (int32_t i = 0; i < schedule->phase_count - 1; i++) {
        const pxf_phase *phase = &schedule->phases[i];
        if (phase->kind != PXF_PHASE_SUMS || schedule->stages[phase->stage].window.radius[0])
            return NULL;
    }
    int32_t sink = pass->stage_count - 1;
    const pxf_schedule_ops *ops = schedule->stages[sink].ops;
    const pxf_layout_info *stored = ops->flat_layout ? ops->flat_layout(schedule, sink) : NULL;
    return stored && stored == pxf_program_flat(schedule, sink) ? stored : NULL;
}

static void find_flat_phases(pxf_schedule *schedule)
{
    find_flat_tiles(schedule);
    const pxf_layout_info *flat = find_flat_kernel(schedule);
    for (int32_t i = 0; flat && i < schedule->phase_count; i++)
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

static bool choose(pxf_schedule *schedule, const pxf_pass *pass, pxf_schedule_registry registry,
                   const pxf_target *target, pxf_variant variant, bool tiled)
{
    if (!pxf_schedule_analyse(schedule, pass, registry))
        return false;
    schedule->target = *target;
    schedule->variant = variant;
    for (int32_t i = 0; i < pass->stage_count; i++) {
        /* A window over another window's results can only find them in a tile. */
        if (!tiled && schedule->stages[i].depth > 1)
            return false;
        place_stage(schedule, i, tiled);
    }
    int32_t last = pass->stage_count - 1;
    if (pxf_schedule_add_phase(schedule, PXF_PHASE_SINK, last) < 0)
        return false;
    if (schedule->stages[last].tile >= 0)
        pxf_schedule_sink(schedule)->windows = 0;
    find_flat_phases(schedule);
    if (!target->compact)
        find_shared_tables(schedule);
    if (!pxf_schedule_size_group(schedule))
        return false;
    assert(schedule->items > 0 && schedule->items <= target->group_items);
    pxf_schedule_estimate_work(schedule);
    return true;
}

bool pxf_schedule_choose(pxf_schedule *schedule, const pxf_pass *pass,
                         pxf_schedule_registry registry, const pxf_target *target,
                         pxf_variant variant)
{
    /* A window too large for a tile reads each tap from memory. */
    return choose(schedule, pass, registry, target, variant, true) ||
           choose(schedule, pass, registry, target, variant, false);
}

bool pxf_schedule_fit(const pxf_schedule *schedule, bool crowded, pxf_fit *fit)
{
    *fit = (pxf_fit){.crowded = crowded, .size = {schedule->size[0], schedule->size[1]}};
    for (int32_t i = 0; i < schedule->pass->stage_count; i++) {
        const pxf_schedule_ops *ops = schedule->stages[i].ops;
        if (ops->fit && !ops->fit(schedule, i, fit))
            return false;
    }
    return true;
}
