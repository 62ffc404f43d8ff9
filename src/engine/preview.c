/* The calls of preview.h that concern a chain's steps. */
#include "chain/preview.h"
#include "cpu/cpu.h"
#include "engine/call.h"
#include "engine/run.h"

static pxf_status bind_overview(pxf_chain *chain, const pxf_image *overview, pxf_error *error)
{
    int32_t index;
    PXF_TRY(pxf_chain_kept_operand(chain, PXF_OVERVIEW, PXF_REDUCED, &index, error));
    return pxf_chain_bind_operand(chain, index, overview, error);
}

static pxf_status check_preview(const pxf_chain *chain, const pxf_preview *preview,
                                pxf_error *error)
{
    if (!(preview->scale >= 0))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "a preview's scale must be 0 or more, not %g",
                        preview->scale);
    if (preview->before_step < 0 || preview->before_step > pxf_chain_length(chain) ||
        preview->geometry_from < 0)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the preview names a step that the chain lacks");
    return PXF_OK;
}

static pxf_status survey(pxf_chain *chain, const pxf_image *input, const pxf_run_options *options,
                         const pxf_preview *preview, pxf_error *error)
{
    pxf_preview_state *state = pxf_recipe_preview(chain->recipe);
    *state = (pxf_preview_state){.stage = PXF_PREVIEW_SURVEY,
                                 .scale = preview->scale > 0 ? preview->scale : INFINITY,
                                 .before_step = preview->before_step - 1,
                                 .geometry_from = preview->geometry_from - 1};
    pxf_image result;
    PXF_TRY(pxf_chain_begin_call(chain, options, error));
    PXF_TRY(pxf_chain_describe_output(chain, input, &result, error));
    PXF_TRY(pxf_recipe_conclude_survey(chain->recipe, &pxf_cpu_policy, preview->pointer, error));
    if (preview->scale > 0 && !state->info.can_draft)
        return pxf_fail(error, PXF_ERROR_UNSUPPORTED,
                        "the chain has no drafts, as it remembers frames or a step needs the "
                        "true pixels");
    if (!preview->overview || !state->info.uses_overview || preview->scale == 0)
        return PXF_OK;
    /* A little less, as sides round up. */
    state->overview_scale = (preview->overview->width - 1e-3) / input->width;
    return bind_overview(chain, preview->overview, error);
}

pxf_status pxf_chain_preview(pxf_chain *chain, const pxf_image *input,
                             const pxf_run_options *options, const pxf_preview *preview,
                             const pxf_preview_info **info, pxf_error *error)
{
    if (!chain)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the chain is NULL");
    pxf_chain_end_preview(chain);
    if (!preview)
        return PXF_OK;
    pxf_run_options moment;
    pxf_preview chosen;
    PXF_TRY(pxf_options_read(&moment, sizeof moment, options, error));
    PXF_TRY(pxf_options_read(&chosen, sizeof chosen, preview, error));
    PXF_TRY(check_preview(chain, &chosen, error));
    chain->edit++;
    const pxf_status status = survey(chain, input, &moment, &chosen, error);
    pxf_chain_end_call(chain);
    pxf_preview_state *state = pxf_recipe_preview(chain->recipe);
    state->stage = status == PXF_OK ? PXF_PREVIEW_ON : PXF_PREVIEW_OFF;
    chain->edit++;
    if (info && status == PXF_OK)
        *info = &state->info;
    return status;
}

const pxf_step_sizes *pxf_chain_step_sizes(const pxf_chain *chain, int32_t step)
{
    return chain ? pxf_recipe_step_sizes(chain->recipe, step) : NULL;
}

const pxf_notice_info *pxf_chain_notice(const pxf_chain *chain, int32_t step, int32_t index)
{
    const pxf_step *found = chain && step >= 0 ? pxf_recipe_step(chain->recipe, step) : NULL;
    return found ? pxf_step_notice_at(found, index) : NULL;
}
