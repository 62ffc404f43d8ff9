/* Tells callers about a chain's passes. */
#include "engine/call.h"
#include "engine/choose.h"
#include "engine/plan_text.h"
#include "engine/plans.h"
#include "engine/run.h"

static const char *keep(pxf_runner *runner, pxf_text *text)
{
    const char *kept =
        text->failed ? NULL
                     : pxf_arena_string(&runner->report_texts, pxf_text_string(text), text->length);
    pxf_text_free(text);
    return kept;
}

static void forget_stale_reports(pxf_runner *runner)
{
    if (runner->reported)
        return;
    runner->reported = true;
    pxf_arena_reset(&runner->report_texts);
    for (int32_t p = 0; p < runner->plan->pass_count; p++)
        runner->reports[p].stages = runner->reports[p].source = NULL;
}

static bool list_passes_read(pxf_runner *runner, const pxf_pass *pass, pxf_pass_info *report)
{
    int32_t *passes = pxf_arena_alloc(&runner->report_texts, pass->input_count, sizeof *passes);
    report->passes_read = passes;
    report->passes_read_count = 0;
    for (int32_t i = 0; passes && i < pass->input_count; i++)
        if (pass->slots[pass->input_slots[i]].source < 0)
            passes[report->passes_read_count++] =
                pxf_plan_writer(runner->plan, pass->input_slots[i]);
    return passes || !pass->input_count;
}

static bool fill_report(const pxf_chain *chain, pxf_runner *runner, int32_t index)
{
    const pxf_pass *pass = &runner->plan->passes[index];
    const pxf_gpu *gpu = runner->pass_gpus[index];
    const pxf_image *written = &pass->slots[pxf_pass_sink(pass)->slot].shape;
    pxf_pass_info *report = &runner->reports[index];
    forget_stale_reports(runner);
    if (report->stages)
        return true;
    report->device = gpu ? pxf_gpu_describe(gpu) : &runner->device->cpu_info;
    report->steps = pass->steps;
    report->reason = pass->reason;
    report->width = written->width;
    report->height = written->height;
    report->bytes_written = pxf_image_bytes(written);
    report->bytes_read = 0;
    for (int32_t i = 0; i < pass->input_count; i++)
        report->bytes_read += pxf_image_bytes(&pass->slots[pass->input_slots[i]].shape);
    report->step_indices = pass->step_indices;
    report->step_count = pass->step_count;
    if (!list_passes_read(runner, pass, report))
        return false;
    pxf_text steps = {0}, stages = {0};
    if (pxf_recipe_is_straight(chain->recipe)) {
        pxf_pass_print(pass, false, &stages);
    } else {
        pxf_chain_write_steps(chain, pass, &steps);
        report->steps = keep(runner, &steps);
        if (!report->steps)
            return false;
        pxf_chain_write_stages(chain, runner->plan, index, &stages);
    }
    report->stages = keep(runner, &stages);
    return report->stages != NULL;
}

static bool add_source(pxf_runner *runner, int32_t index)
{
    const pxf_pass *pass = &runner->plan->passes[index];
    pxf_pass_info *report = &runner->reports[index];
    if (report->source)
        return true;
    pxf_text source = {0};
    if (runner->pass_gpus[index] && pxf_pass_sink(pass)->primitive.kind != PXF_STAGE_FOREIGN)
        pxf_gpu_source(runner->pass_gpus[index], pass, &source);
    else
        pxf_pass_print(pass, true, &source);
    report->source = keep(runner, &source);
    return report->source != NULL;
}

static pxf_status plan(pxf_chain *chain, const pxf_image *input, const pxf_image *output,
                       pxf_error *error)
{
    pxf_image shape, resolved;
    pxf_runner *runner;
    PXF_TRY(pxf_chain_describe_output(chain, input, &shape, error));
    PXF_TRY(pxf_image_resolve(input, "input", &resolved, error));
    if (output)
        PXF_TRY(pxf_image_resolve(output, "output", &shape, error));
    PXF_TRY(pxf_chain_runner_for(chain, &resolved, resolved.layout, &shape, &runner, error));
    pxf_gpu *gpu = pxf_chain_choose(chain, runner, (pxf_workload){1, 1});
    PXF_TRY(pxf_chain_runner(chain, gpu, &runner->input, &runner->output, &runner, error));
    for (int32_t p = 0; p < runner->plan->pass_count; p++)
        if (!fill_report(chain, runner, p) || !add_source(runner, p))
            return pxf_fail_memory(error, "the plan's text");
    chain->latest = runner;
    return PXF_OK;
}

pxf_status pxf_chain_plan_with(pxf_chain *chain, const pxf_image *input, const pxf_image *output,
                               const pxf_run_options *options, pxf_error *error)
{
    pxf_run_options chosen;
    if (!chain)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the chain is NULL");
    PXF_TRY(pxf_options_read(&chosen, sizeof chosen, options, error));
    pxf_status status = pxf_chain_begin_call(chain, &chosen, error);
    if (status == PXF_OK)
        status = plan(chain, input, output, error);
    pxf_chain_end_call(chain);
    return status;
}

pxf_status pxf_chain_plan(pxf_chain *chain, const pxf_image *input, const pxf_image *output,
                          pxf_error *error)
{
    return pxf_chain_plan_with(chain, input, output, NULL, error);
}

const pxf_pass_info *pxf_chain_pass(pxf_chain *chain, int32_t index)
{
    pxf_runner *runner = chain ? chain->latest : NULL;
    if (!runner || index < 0 || index >= runner->plan->pass_count ||
        !fill_report(chain, runner, index))
        return NULL;
    return &runner->reports[index];
}
