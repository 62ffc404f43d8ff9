/* Which stages the CPU fuses into one pass. Rows stream through the cache, so it is nearly all of
 * them. The limits are where the halo that each tile computes would cost more than an image in
 * memory. A reach is a sum of radii. */
#include "cpu/cpu.h"

#include "cpu/primitives/primitives.h"
#include "plan/traits.h"

enum {

    MAX_REACH = 160,       /* of the windows that come after another */
    MAX_GATHER_REACH = 32, /* of the windows beside a gather, whose tiles are small */
    MAX_WARP_REACH = 12,   /* before a warp, whose tiles' sources overlap as it is */
    MAX_RESTARTS = 4,
};

/* What the stages between the loads and a stage add up to. */
typedef struct history {
    int32_t reach, later_reach;
    /* Where paths meet, or rows wrap or turn back, a tile's first rows are made twice over.
     */
    int32_t restarts;
    bool wrapped, warped, gathered, resampled;
} history;

static history history_of(const pxf_stage *stage, const history *earlier)
{
    history all = {0};
    const history *last = NULL;
    bool paths_meet = false;
    for (int32_t i = 0; i < stage->input.length; i++) {
        if (stage->input.code[i].op != PXF_OP_READ)
            continue;
        const history *one = &earlier[stage->input.code[i].index];
        all.reach = PXF_MAX(all.reach, one->reach);
        all.later_reach = PXF_MAX(all.later_reach, one->later_reach);
        all.restarts = PXF_MAX(all.restarts, one->restarts);
        paths_meet |= last && last != one;
        last = one;
        all.wrapped |= one->wrapped;
        all.warped |= one->warped;
        all.resampled |= one->resampled;
        all.gathered |= one->gathered;
    }
    all.restarts += paths_meet && (all.reach || all.resampled);
    return all;
}

static const char *refuse_stage(const pxf_pass *pass, const pxf_stage *stage, history *so_far)
{
    const pxf_primitive *primitive = &stage->primitive;
    const pxf_stage_access access = pxf_stage_access_of(pass, stage);
    pxf_edge edge;
    int32_t radius[2];
    bool is_window = pxf_primitive_window(primitive, &edge, radius);
    bool wraps = access.wraps || (is_window && edge == PXF_EDGE_WRAP);
    int32_t reach = is_window ? PXF_MAX(radius[0], radius[1]) : 0;
    if (pxf_stage_holds_tile(pass, stage)) {
        if (so_far->reach > (access.warps ? MAX_WARP_REACH : MAX_GATHER_REACH) || so_far->wrapped ||
            so_far->warped)
            return "a turn reads small tiles, whose borders would be computed many times";
        if (access.scatters)
            return "this warp reads too much of its source for each tile";
    }
    if (so_far->gathered && (wraps || access.shrinks_much || reach > MAX_GATHER_REACH))
        return "a turn is made in small tiles, and what follows needs large ones";
    so_far->later_reach += so_far->reach ? reach : 0;
    so_far->reach += reach;
    bool turns_back = access.reverses_rows && (so_far->reach || so_far->resampled);
    so_far->restarts += 2 * wraps + turns_back;
    so_far->resampled |= access.resamples;
    if (!pxf_stage_ends_pass(primitive->kind) && so_far->restarts > MAX_RESTARTS)
        return "each tile would make its first rows many times over";
    so_far->wrapped |= wraps;
    so_far->warped |= access.warps;
    so_far->gathered |= pxf_stage_holds_tile(pass, stage);
    if (so_far->later_reach > MAX_REACH)
        return "the windows' borders would cost more than a trip through memory";
    return NULL;
}

static const char *refuse(const pxf_pass *pass)
{
    if (pass->stage_count > PXF_MAX_STAGES)
        return "the rows of more stages would not stay in the cache";
    history histories[PXF_MAX_STAGES];
    for (int32_t s = 0; s < pass->stage_count; s++) {
        histories[s] = history_of(&pass->stages[s], histories);
        const char *reason = refuse_stage(pass, &pass->stages[s], &histories[s]);
        if (reason)
            return reason;
    }
    return NULL;
}

static int32_t classify(const pxf_primitive *primitive)
{
    const pxf_stage_access access =
        pxf_stage_access_of(NULL, &(pxf_stage){.primitive = *primitive});
    return access.gathers | access.scatters << 1 | access.shrinks_much << 2 |
           access.reverses_rows << 3;
}

const pxf_policy pxf_cpu_policy = {.weighs_alpha = true,
                                   .folds_remaps = true,
                                   .table_cost = 2,
                                   .store_cost = 48,
                                   .refuse = refuse,
                                   .classify = classify};
