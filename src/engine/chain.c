/* A chain's life, and changes to its steps. */
#include "engine/chain.h"

#include "chain/preview.h"
#include "engine/streams.h"

#include <stdlib.h>

/* Takes over one reference to the device and one to the assets, which may be NULL. */
static pxf_status create(pxf_device *device, pxf_assets *assets, pxf_chain **chain,
                         pxf_error *error)
{
    pxf_chain *made = calloc(1, sizeof *made);
    if (!made) {
        pxf_assets_release(assets);
        pxf_device_close(device);
        return pxf_fail_memory(error, "a chain");
    }
    made->device = device;
    made->edit = 1;
    for (int32_t i = 0; i < PXF_LANES; i++)
        made->lanes[i].max_bytes = device->options.max_memory;
    made->resolver = pxf_chain_resolver(made);
    made->assets = assets;
    made->recipe = assets ? pxf_recipe_create(&made->resolver) : NULL;
    if (!made->recipe) {
        pxf_chain_destroy(made);
        return pxf_fail_memory(error, "a chain");
    }
    *chain = made;
    return PXF_OK;
}

static pxf_status hand_over(pxf_chain *made, pxf_status status, pxf_chain **chain)
{
    if (status == PXF_OK)
        *chain = made;
    else
        pxf_chain_destroy(made);
    return status;
}

pxf_status pxf_chain_open(pxf_device *device, const char *text, const pxf_chain_options *options,
                          const pxf_image_loader *loader, pxf_chain **chain, pxf_error *error)
{
    if (!chain)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the place for the chain is NULL");
    *chain = NULL;
    pxf_chain_options chosen;
    PXF_TRY(pxf_options_read(&chosen, sizeof chosen, options, error));
    if (device)
        pxf_device_retain(device);
    else
        PXF_TRY(pxf_device_open(NULL, NULL, &device, error));
    pxf_chain *made;
    PXF_TRY(create(device, pxf_assets_create(loader, chosen.root), &made, error));
    return hand_over(made, pxf_chain_insert(made, 0, text, chosen.directory, error), chain);
}

void pxf_chain_end_preview(pxf_chain *chain)
{
    pxf_preview_state *preview = pxf_recipe_preview(chain->recipe);
    if (preview->stage == PXF_PREVIEW_OFF)
        return;
    /* The caller may now free the overview. */
    for (int32_t i = 0; i < chain->operand_count; i++)
        if (chain->operands[i].keeping == PXF_REDUCED && !chain->operands[i].reduced_from)
            pxf_chain_set_operand(chain, i, &(pxf_image){0});
    preview->stage = PXF_PREVIEW_OFF;
    chain->edit++;
}

void pxf_chain_revise(pxf_chain *chain)
{
    pxf_chain_end_preview(chain);
    chain->edit++;
    chain->revision++;
    chain->latest = NULL;
}

pxf_status pxf_chain_copy_steps(pxf_chain *clone, const pxf_chain *original, pxf_error *error)
{
    pxf_recipe *recipe = pxf_recipe_create(&clone->resolver);
    const pxf_status status = recipe ? pxf_recipe_copy(recipe, original->recipe, error)
                                     : pxf_fail_memory(error, "a chain");
    if (status != PXF_OK) {
        pxf_recipe_destroy(recipe);
        return status;
    }
    pxf_chain_revise(clone);
    pxf_recipe_destroy(clone->recipe);
    clone->recipe = recipe;
    clone->is_still = original->is_still;
    if (original->draws.fixed)
        clone->draws = original->draws;
    return PXF_OK;
}

pxf_status pxf_chain_apply_values(pxf_chain *chain, size_t item, pxf_error *error)
{
    chain->edit++;
    return pxf_overrides_apply(&chain->overrides, item, error);
}

void pxf_chain_restore_values(pxf_chain *chain)
{
    if (!chain->overrides.entries)
        return;
    chain->edit++;
    if (pxf_overrides_end(&chain->overrides))
        chain->latest = NULL;
}

pxf_status pxf_chain_clone(const pxf_chain *chain, pxf_device *device, pxf_chain **clone,
                           pxf_error *error)
{
    if (!chain || !clone)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s is NULL",
                        chain ? "place for the clone" : "chain");
    *clone = NULL;
    pxf_chain *made;
    PXF_TRY(create(pxf_device_retain(device ? device : chain->device),
                   pxf_assets_retain(chain->assets), &made, error));
    pxf_status status = pxf_chain_copy_steps(made, chain, error);
    if (status == PXF_OK)
        status = pxf_chain_copy_bindings(made, chain, error);
    return hand_over(made, status, clone);
}

void pxf_chain_destroy(pxf_chain *chain)
{
    if (!chain)
        return;
    pxf_release_captured_chains();
    pxf_workspace_finish(&chain->lanes[0], NULL);
    pxf_chain_stop_helpers(chain);
    pxf_history_free(&chain->history);
    if (chain->launcher)
        pxf_launcher_destroy(chain->launcher);
    for (int32_t i = 0; i < PXF_RUNNERS; i++)
        pxf_runner_destroy(chain->runners[i]);
    pxf_graph_destroy(chain->lowered.graph);
    pxf_overrides_free(&chain->overrides);
    pxf_recipe_destroy(chain->recipe);
    pxf_arena_free(&chain->wanted_name);
    pxf_arena_free(&chain->frame_arena);
    for (int32_t i = 0; i < PXF_LANES; i++)
        pxf_workspace_free(&chain->lanes[i]);
    for (int32_t i = 0; i < chain->operand_count; i++) {
        free(chain->operands[i].name);
        pxf_image_destroy(&chain->operands[i].resident);
        pxf_image_destroy(&chain->operands[i].owned);
        pxf_assets_hold(chain->assets, &chain->operands[i].rendition, NULL);
    }
    free(chain->operands);
    pxf_image_destroy(&chain->spare_output);
    pxf_assets_release(chain->assets);
    pxf_device_close(chain->device);
    free(chain);
}

pxf_device *pxf_chain_device(const pxf_chain *chain)
{
    return chain ? chain->device : NULL;
}

int32_t pxf_chain_length(const pxf_chain *chain)
{
    return chain ? pxf_recipe_length(chain->recipe) : 0;
}

const pxf_filter_info *pxf_chain_filter(const pxf_chain *chain, int32_t step)
{
    return chain ? pxf_recipe_filter(chain->recipe, step) : NULL;
}

const pxf_param_info *pxf_chain_param(const pxf_chain *chain, int32_t step, int32_t index)
{
    return chain ? pxf_recipe_param(chain->recipe, step, index) : NULL;
}

pxf_status pxf_chain_insert(pxf_chain *chain, int32_t step, const char *text, const char *directory,
                            pxf_error *error)
{
    if (!chain || !text)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s is NULL",
                        chain ? "chain's text" : "chain");
    pxf_chain_revise(chain);
    return pxf_recipe_insert(chain->recipe, step, text, directory, error);
}

pxf_status pxf_chain_set_text(pxf_chain *chain, int32_t step, const char *name, const char *value,
                              pxf_error *error)
{
    if (!chain || !name)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s is NULL", chain ? "name" : "chain");
    pxf_chain_revise(chain);
    return pxf_recipe_set_text(chain->recipe, step, name, value, error);
}

pxf_status pxf_chain_set(pxf_chain *chain, int32_t step, const char *name, double value,
                         pxf_error *error)
{
    if (!chain || !name)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s is NULL", chain ? "name" : "chain");
    pxf_chain_revise(chain);
    return pxf_recipe_set(chain->recipe, step, name, value, error);
}

char *pxf_chain_get_text(const pxf_chain *chain, int32_t step, const char *name)
{
    pxf_text text = {0};
    if (chain && name && pxf_recipe_get_text(chain->recipe, step, name, &text))
        return pxf_text_take(&text);
    pxf_text_free(&text);
    return NULL;
}

int32_t pxf_chain_get(const pxf_chain *chain, int32_t step, const char *name, double *numbers,
                      int32_t capacity)
{
    return chain && name
               ? pxf_recipe_get(chain->recipe, step, name, numbers, numbers ? capacity : 0)
               : 0;
}

char *pxf_chain_text(const pxf_chain *chain, int32_t step)
{
    if (step < -1 || step >= pxf_chain_length(chain) || !chain)
        return NULL;
    pxf_text text = {0};
    pxf_recipe_text(chain->recipe, step, &text);
    return pxf_text_take(&text);
}
