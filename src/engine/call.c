#include "engine/call.h"

#include "base/system.h"

#include <string.h>

uint64_t pxf_chain_own_seed(pxf_chain *chain)
{
    pxf_draws *draws = &chain->draws;
    if (draws->fixed)
        return draws->seed;
    /* The child of a fork must not repeat its parent's draws. */
    const int64_t process = pxf_process_id();
    if (draws->process != process)
        *draws = (pxf_draws){.seed = pxf_entropy(), .process = process};
    return draws->seed;
}

void pxf_chain_spend_seed(pxf_chain *chain)
{
    chain->draws.process = 0;
}

void pxf_chain_set_moment(pxf_chain *chain, const uint64_t *seed, uint64_t index, pxf_clock clock)
{
    const uint32_t uses = pxf_recipe_uses(chain->recipe);
    pxf_moment *moment = pxf_recipe_moment(chain->recipe);
    if (uses & PXF_USES_CLOCK) {
        chain->edit += clock.time != moment->clock.time || clock.frame != moment->clock.frame;
        moment->clock = clock;
    }
    if (uses & PXF_USES_DRAWS) {
        const uint64_t chosen = seed ? *seed : pxf_chain_own_seed(chain);
        index += chain->draws.index;
        chain->edit += chosen != moment->seed || index != moment->index;
        moment->seed = chosen;
        moment->index = index;
    }
}

void pxf_chain_set_band(pxf_chain *chain, pxf_band_place band)
{
    chain->edit += (pxf_recipe_uses(chain->recipe) & PXF_USES_BAND) != 0;
    chain->band = band;
}

const char *pxf_picture_name(const char *name, pxf_arena *arena)
{
    if (name[0] == '$')
        return name;
    const size_t size = strlen(name) + 1;
    char *whole = pxf_arena_alloc(arena, size + 1, 1);
    if (whole) {
        whole[0] = '$';
        memcpy(whole + 1, name, size);
    }
    return whole;
}

void pxf_chain_want(pxf_chain *chain, const char *name)
{
    chain->edit += name != chain->wanted;
    chain->wanted = name;
}

pxf_status pxf_chain_want_named(pxf_chain *chain, const char *name, pxf_error *error)
{
    if (!name)
        return PXF_OK;
    pxf_arena_reset(&chain->wanted_name);
    pxf_chain_want(chain, pxf_picture_name(name, &chain->wanted_name));
    return chain->wanted ? PXF_OK : pxf_fail_memory(error, name);
}

pxf_status pxf_chain_begin_call(pxf_chain *chain, const pxf_run_options *options, pxf_error *error)
{
    if (options->value_count) {
        PXF_TRY(pxf_overrides_begin(&chain->overrides, chain->recipe, options->values,
                                    options->value_count, 1, error));
        PXF_TRY(pxf_chain_apply_values(chain, 0, error));
    }
    pxf_chain_set_moment(chain, options->seed, options->index,
                         (pxf_clock){options->time, options->frame});
    return pxf_chain_want_named(chain, options->picture, error);
}

void pxf_chain_end_call(pxf_chain *chain)
{
    pxf_chain_want(chain, NULL);
    pxf_chain_restore_values(chain);
}
