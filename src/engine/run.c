/* Checks what a caller asks of a chain, and runs it. */
#include "engine/run.h"

#include "engine/call.h"
#include "engine/choose.h"
#include "engine/frame.h"
#include "engine/plans.h"
#include "engine/streams.h"
#include "engine/tiles.h"

static pxf_status check_chain(const pxf_chain *chain, const void *result, pxf_error *error)
{
    if (!chain || !result)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s is NULL",
                        chain ? "place for the result" : "chain");
    return PXF_OK;
}

pxf_status pxf_chain_describe_result(pxf_chain *chain, const pxf_image *input, pxf_layout layout,
                                     pxf_image *output, pxf_error *error)
{
    const pxf_input_form form = pxf_input_form_of(input, layout, false);
    if (input->layout == PXF_BANDS)
        PXF_TRY(pxf_chain_check_bands(chain, input, NULL, error));
    PXF_TRY(pxf_chain_result_shape(chain, &form, output, error));
    if (input->layout == PXF_BANDS) {
        output->layout = PXF_BANDS;
        output->bands = input->bands;
    }
    return PXF_OK;
}

pxf_status pxf_chain_describe_output(pxf_chain *chain, const pxf_image *input, pxf_image *output,
                                     pxf_error *error)
{
    pxf_image shape;
    PXF_TRY(pxf_image_resolve(input, "input", &shape, error));
    return pxf_chain_describe_result(chain, &shape, shape.layout, output, error);
}

pxf_status pxf_chain_output(pxf_chain *chain, const pxf_image *input, pxf_image *output,
                            pxf_error *error)
{
    return pxf_chain_output_with(chain, input, NULL, output, error);
}

pxf_status pxf_chain_output_with(pxf_chain *chain, const pxf_image *input,
                                 const pxf_run_options *options, pxf_image *output,
                                 pxf_error *error)
{
    pxf_run_options chosen;
    PXF_TRY(check_chain(chain, output, error));
    PXF_TRY(pxf_options_read(&chosen, sizeof chosen, options, error));
    pxf_status status = pxf_chain_begin_call(chain, &chosen, error);
    if (status == PXF_OK)
        status = pxf_chain_describe_output(chain, input, output, error);
    pxf_chain_end_call(chain);
    return status;
}

static pxf_status find_runner(pxf_chain *chain, const pxf_request *request, pxf_layout layout,
                              pxf_gpu *gpu, pxf_runner **runner, pxf_error *error)
{
    const pxf_run_options *options = &request->options;
    if (pxf_request_is_tile(request))
        return pxf_chain_tile_runner(chain, request, runner, error);
    if (options->input_x || options->input_y || options->output_x || options->output_y)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "a tile needs full_width and full_height");
    pxf_input_form form =
        pxf_input_form_of(&request->input, layout, !pxf_image_has_pixels(&request->input));
    form.orientation = request->orientation;
    return pxf_chain_runner(chain, gpu ? gpu : pxf_device_named_gpu(chain->device), &form,
                            &request->output, runner, error);
}

static pxf_status run_through_spare(pxf_chain *chain, pxf_runner *runner, pxf_request request,
                                    pxf_error *error)
{
    pxf_image output = request.output, *spare = &chain->spare_output;
    bool on_gpu = pxf_image_on_gpu(&output);
    if (!spare->storage || !pxf_shape_equal(spare, &output) || pxf_image_on_gpu(spare) != on_gpu) {
        pxf_image_destroy(spare);
        *spare = pxf_image_shape(&output);
        PXF_TRY(
            pxf_image_create(chain->device, on_gpu ? PXF_ON_DEVICE : PXF_ON_HOST, spare, error));
    }
    request.output = *spare;
    request.options.no_wait = false;
    PXF_TRY(pxf_chain_dispatch(chain, runner, &request, error));
    return pxf_image_copy(spare, &output, error);
}

/* Whether each sample of the output lies where that of the input does. */
static bool is_in_place(const pxf_request *request)
{
    const pxf_image *in = &request->input, *out = &request->output;
    return in->data == out->data && in->storage == out->storage && pxf_shape_equal(in, out) &&
           in->stride == out->stride && in->pixel_stride == out->pixel_stride &&
           in->channel_stride == out->channel_stride;
}

/* The output overlaps the input, and nothing else. */
static pxf_status run_onto_input(pxf_chain *chain, pxf_runner *runner, const pxf_request *request,
                                 pxf_error *error)
{
    /* A GPU that failed half way would leave no input to start again from. */
    if (!is_in_place(request) || pxf_request_is_tile(request) || runner->gpu ||
        runner->has_foreign || !pxf_cpu_runs_in_place(runner->plan) ||
        pxf_chain_choose(chain, runner, (pxf_workload){1, 1}))
        return run_through_spare(chain, runner, *request, error);
    chain->latest = runner;
    return pxf_runner_run(runner, request, error);
}

static pxf_status submit_picture(pxf_chain *chain, pxf_request *request, pxf_layout layout,
                                 pxf_gpu *launching, pxf_error *error)
{
    pxf_runner *runner;
    PXF_TRY(find_runner(chain, request, layout, launching, &runner, error));
    request->operands = chain->operands;
    request->budget = chain->budget;
    if (launching) {
        chain->latest = runner;
        return pxf_launcher_add(chain->launcher, runner, request, error);
    }
    bool overlaps_operand = false;
    bool uses_host = request->input.data || request->output.data;
    for (int32_t i = 0; i < chain->operand_count; i++) {
        const pxf_operand *operand = &chain->operands[i];
        overlaps_operand |= pxf_images_overlap(&operand->image, &request->output);
        uses_host |= operand->image.data && !operand->resident.storage;
    }
    request->options.no_wait &= !uses_host;
    if (overlaps_operand)
        return run_through_spare(chain, runner, *request, error);
    return pxf_images_overlap(&request->input, &request->output)
               ? run_onto_input(chain, runner, request, error)
               : pxf_chain_dispatch(chain, runner, request, error);
}

static pxf_status submit_each_band(pxf_chain *chain, const pxf_request *whole, pxf_gpu *launching,
                                   pxf_error *error)
{
    if (launching)
        pxf_launcher_expect_bands(chain->launcher, (size_t)whole->input.bands);
    for (int32_t band = 0; band < whole->input.bands; band++) {
        pxf_request request = *whole;
        request.input = pxf_image_has_pixels(&whole->input)
                            ? pxf_image_band(&whole->input, band)
                            : pxf_input_form_of(&whole->input, PXF_BANDS, true).shape;
        request.output = pxf_image_band(&whole->output, band);
        for (int32_t i = 0; i < chain->operand_count; i++)
            if (chain->operands[i].bound.bands > 1)
                chain->operands[i].image = pxf_image_band(&chain->operands[i].bound, band);
        pxf_chain_set_band(chain, (pxf_band_place){band, whole->input.bands});
        const pxf_status status = submit_picture(chain, &request, PXF_GRAY, launching, error);
        pxf_chain_set_band(chain, (pxf_band_place){0});
        PXF_TRY(status);
    }
    return PXF_OK;
}

/* Whether storing one band may spoil what a later one reads. In place, each spoils only itself. */
static bool bands_interfere(const pxf_chain *chain, const pxf_request *request)
{
    const pxf_image *in = &request->input, *out = &request->output;
    bool interfere = !is_in_place(request) && pxf_images_overlap(in, out);
    for (int32_t i = 0; i < chain->operand_count; i++)
        interfere |= pxf_images_overlap(&chain->operands[i].bound, out);
    return interfere;
}

static pxf_status submit_bands(pxf_chain *chain, const pxf_request *request, pxf_gpu *launching,
                               pxf_error *error)
{
    if (!bands_interfere(chain, request))
        return submit_each_band(chain, request, launching, error);
    pxf_request apart = *request;
    apart.output = pxf_image_shape(&request->output);
    PXF_TRY(pxf_image_create(NULL, PXF_ON_HOST, &apart.output, error));
    pxf_status status = submit_each_band(chain, &apart, launching, error);
    if (launching)
        status = pxf_chain_end_launch(chain, status, true, error);
    if (status == PXF_OK)
        status = pxf_image_copy(&apart.output, &request->output, error);
    pxf_image_destroy(&apart.output);
    return status;
}

pxf_status pxf_chain_submit(pxf_chain *chain, pxf_request *request, pxf_layout layout,
                            pxf_gpu *launching, pxf_error *error)
{
    for (int32_t i = 0; i < chain->operand_count; i++) {
        const pxf_operand *operand = &chain->operands[i];
        if (operand->bound.bands > 1 && operand->bound.bands != request->input.bands)
            return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s has %d bands, but the input has %d",
                            operand->name, operand->bound.bands, request->input.bands);
    }
    if (request->input.layout != PXF_BANDS && request->output.layout != PXF_BANDS)
        return submit_picture(chain, request, layout, launching, error);
    pxf_image whole = request->input;
    if (pxf_request_is_tile(request)) {
        whole = pxf_image_shape(&request->input);
        whole.width = request->options.full_width;
        whole.height = request->options.full_height;
        PXF_TRY(pxf_image_resolve(&whole, "input", &whole, error));
    }
    PXF_TRY(pxf_chain_check_bands(chain, &whole, &request->output, error));
    return submit_bands(chain, request, launching, error);
}

pxf_status pxf_chain_start_launch(pxf_chain *chain, size_t items, pxf_error *error)
{
    if (!chain->launcher)
        PXF_TRY(pxf_launcher_create(&chain->lanes[0], &chain->launcher, error));
    pxf_launcher_expect(chain->launcher, items);
    return PXF_OK;
}

pxf_status pxf_chain_end_launch(pxf_chain *chain, pxf_status status, bool wait, pxf_error *error)
{
    if (status == PXF_OK)
        status = pxf_launcher_finish(chain->launcher, wait, error);
    if (status != PXF_OK)
        pxf_launcher_discard(chain->launcher);
    return status;
}

pxf_status pxf_request_take_images(pxf_request *request, const pxf_chain *chain,
                                   const pxf_image *input, const pxf_image *output,
                                   pxf_error *error)
{
    request->orientation = 0;
    request->item = 0;
    PXF_TRY(pxf_image_check(input, "input", chain->device, &request->input, error));
    return pxf_request_take_output(request, chain, output, error);
}

pxf_status pxf_request_take_output(pxf_request *request, const pxf_chain *chain,
                                   const pxf_image *output, pxf_error *error)
{
    PXF_TRY(pxf_image_check(output, "output", chain->device, &request->output, error));
    if (!pxf_image_has_pixels(&request->output))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the output has no pixels to write to");
    return pxf_image_check_target(&request->output, "output", error);
}

static bool overwrites_a_source(const pxf_chain *chain, const pxf_request *request)
{
    bool overlaps = pxf_images_overlap(&request->input, &request->output);
    for (int32_t i = 0; i < chain->operand_count; i++)
        overlaps |= pxf_images_overlap(&chain->operands[i].bound, &request->output);
    return overlaps;
}

static pxf_status run_request(pxf_chain *chain, pxf_request *request, pxf_error *error)
{
    const pxf_run_options *options = &request->options;
    const pxf_layout layout = request->input.layout;
    PXF_TRY(pxf_chain_begin_call(chain, options, error));
    /* The bands of an image are a batch. A batch also has room for a result that overlaps an
     * input, and copies it from there without waiting. */
    const bool as_batch =
        layout == PXF_BANDS || (options->no_wait && pxf_image_on_gpu(&request->output) &&
                                overwrites_a_source(chain, request));
    if (!as_batch || !pxf_device_named_gpu(chain->device) || pxf_request_is_tile(request) ||
        options->time_passes || pxf_chain_remembers(chain))
        return pxf_chain_submit_frame(chain, request, layout, NULL, error);
    pxf_gpu *gpu = pxf_chain_choose(chain, NULL, (pxf_workload){0});
    PXF_TRY(pxf_chain_start_launch(chain, (size_t)PXF_MAX(request->input.bands, 1), error));
    return pxf_chain_end_launch(chain, pxf_chain_submit_frame(chain, request, layout, gpu, error),
                                !options->no_wait, error);
}

pxf_status pxf_chain_run_with(pxf_chain *chain, const pxf_image *input, const pxf_image *output,
                              const pxf_run_options *options, pxf_error *error)
{
    pxf_request request;
    PXF_TRY(check_chain(chain, chain, error));
    PXF_TRY(pxf_options_read(&request.options, sizeof request.options, options, error));
    PXF_TRY(pxf_request_take_images(&request, chain, input, output, error));
    pxf_stream_call call;
    PXF_TRY(pxf_stream_call_begin(&call, chain, request.options.stream, error));
    const pxf_status status = run_request(call.chain, &request, error);
    pxf_chain_end_call(call.chain);
    pxf_chain_spend_seed(chain);
    return pxf_stream_call_end(&call, status, error);
}

pxf_status pxf_chain_run(pxf_chain *chain, const pxf_image *input, const pxf_image *output,
                         pxf_error *error)
{
    return pxf_chain_run_with(chain, input, output, NULL, error);
}

pxf_status pxf_chain_wait(pxf_chain *chain, pxf_error *error)
{
    PXF_TRY(check_chain(chain, chain, error));
    return pxf_workspace_finish(&chain->lanes[0], error);
}
