/* Checks what a caller asks of a chain, and runs it. */
#include "engine/plans.h"
#include "engine/storage.h"

static pxf_status check_chain(const pxf_chain *chain, const void *result, pxf_error *error)
{
    if (!chain || !result)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s is NULL",
                        chain ? "place for the result" : "chain");
    return PXF_OK;
}

pxf_status pxf_chain_output(pxf_chain *chain, const pxf_image *input, pxf_image *output,
                            pxf_error *error)
{
    pxf_image shape;
    PXF_TRY(check_chain(chain, output, error));
    PXF_TRY(pxf_image_resolve(input, "input", &shape, error));
    return pxf_chain_result_shape(chain, &shape, output, error);
}

/* Subsampled chroma is shared by pairs of pixels, which a tile must not part. */
static pxf_status check_tile(const pxf_image *whole, pxf_rect tile, const char *role,
                             pxf_error *error)
{
    if (pxf_rect_empty(tile) || !pxf_rect_contains(pxf_image_rect(whole), tile))
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "the %s, %dx%d at (%d, %d), does not lie within the whole %dx%d", role,
                        tile.width, tile.height, tile.x, tile.y, whole->width, whole->height);
    const pxf_layout_info *layout = pxf_layout_describe(whole->layout);
    int32_t right = tile.x + tile.width, bottom = tile.y + tile.height;
    if (((tile.x | (right < whole->width ? right : 0)) & layout->shift_x) ||
        ((tile.y | (bottom < whole->height ? bottom : 0)) & layout->shift_y))
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "the %s is a tile of %s, so its edges must be even", role, layout->name);
    return PXF_OK;
}

static pxf_rect input_needed(const pxf_runner *runner, pxf_rect wanted)
{
    const pxf_lane *lane = &runner->lanes[0];
    pxf_plan_needs(runner->plan, wanted, lane->needed, lane->scratch);
    return lane->needed[0];
}

pxf_status pxf_chain_needs(pxf_chain *chain, const pxf_image *input, pxf_rect wanted,
                           pxf_rect *needed, const char **whole_step, pxf_error *error)
{
    pxf_image output;
    pxf_runner *runner;
    PXF_TRY(check_chain(chain, needed, error));
    PXF_TRY(pxf_chain_output(chain, input, &output, error));
    if (!pxf_rect_contains(pxf_image_rect(&output), wanted))
        return check_tile(&output, wanted, "wanted part", error);
    PXF_TRY(pxf_chain_runner(chain, input, false, &output, &runner, error));
    *needed = input_needed(runner, pxf_rect_empty(wanted) ? (pxf_rect){0} : wanted);
    if (whole_step)
        *whole_step = runner->plan->whole_step;
    return PXF_OK;
}

static pxf_status find_tile_runner(pxf_chain *chain, const pxf_request *request,
                                   pxf_runner **runner, pxf_error *error)
{
    const pxf_run_options *options = &request->options;
    pxf_image input = pxf_image_shape(&request->input), output = pxf_image_shape(&request->output),
              result;
    pxf_rect given = {options->input_x, options->input_y, input.width, input.height};
    input.width = options->full_width;
    input.height = options->full_height;
    PXF_TRY(pxf_chain_output(chain, &input, &result, error));
    output.width = result.width;
    output.height = result.height;
    bool blank = !pxf_image_has_pixels(&request->input);
    if (!blank)
        PXF_TRY(check_tile(&input, given, "input", error));
    PXF_TRY(check_tile(&output, pxf_request_rect(request), "output", error));
    PXF_TRY(pxf_chain_runner(chain, &input, blank, &output, runner, error));
    pxf_rect needed = input_needed(*runner, pxf_request_rect(request));
    if (!pxf_rect_contains(given, needed))
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "this tile needs %dx%d at (%d, %d) of the input, but has %dx%d at (%d, %d)",
                        needed.width, needed.height, needed.x, needed.y, given.width, given.height,
                        given.x, given.y);
    return PXF_OK;
}

static pxf_status find_runner(pxf_chain *chain, const pxf_request *request, pxf_runner **runner,
                              pxf_error *error)
{
    const pxf_run_options *options = &request->options;
    if (options->full_width || options->full_height)
        return find_tile_runner(chain, request, runner, error);
    if (options->input_x || options->input_y || options->output_x || options->output_y)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "a tile needs full_width and full_height");
    return pxf_chain_runner(chain, &request->input, !pxf_image_has_pixels(&request->input),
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

pxf_status pxf_chain_run_with(pxf_chain *chain, const pxf_image *input, const pxf_image *output,
                              const pxf_run_options *options, pxf_error *error)
{
    pxf_request request;
    pxf_runner *runner;
    PXF_TRY(check_chain(chain, chain, error));
    PXF_TRY(pxf_options_read(&request.options, sizeof request.options, options, error));
    PXF_TRY(pxf_image_check(input, "input", chain->device, &request.input, error));
    PXF_TRY(pxf_image_check(output, "output", chain->device, &request.output, error));
    if (!pxf_image_has_pixels(&request.output))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the output has no pixels to write to");
    PXF_TRY(pxf_image_check_writable(&request.output, "output", error));
    PXF_TRY(find_runner(chain, &request, &runner, error));
    request.operands = chain->operands;
    request.budget = chain->budget;
    bool overlaps = pxf_images_overlap(&request.input, &request.output);
    bool uses_host = request.input.data || request.output.data;
    for (int32_t i = 0; i < chain->operand_count; i++) {
        const pxf_operand *operand = &chain->operands[i];
        overlaps |= pxf_images_overlap(&operand->image, &request.output);
        uses_host |= operand->image.data && !operand->resident.storage;
    }
    request.options.no_wait &= !uses_host;
    return overlaps ? run_through_spare(chain, runner, request, error)
                    : pxf_chain_dispatch(chain, runner, &request, error);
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
