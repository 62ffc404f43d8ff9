#include "engine/tiles.h"

#include "engine/call.h"
#include "engine/plans.h"
#include "engine/run.h"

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

static pxf_status find_needs(pxf_chain *chain, const pxf_image *input, pxf_rect wanted,
                             pxf_rect *needed, const char **whole_step, pxf_error *error)
{
    pxf_image resolved, output;
    pxf_runner *runner;
    PXF_TRY(pxf_chain_describe_output(chain, input, &output, error));
    PXF_TRY(pxf_image_resolve(input, "input", &resolved, error));
    if (!pxf_rect_contains(pxf_image_rect(&output), wanted))
        return check_tile(&output, wanted, "wanted part", error);
    PXF_TRY(pxf_chain_runner_for(chain, &resolved, resolved.layout, &output, &runner, error));
    *needed = pxf_runner_needs(runner, pxf_rect_empty(wanted) ? (pxf_rect){0} : wanted);
    if (whole_step)
        *whole_step = runner->plan->whole_step;
    return PXF_OK;
}

pxf_status pxf_chain_needs_with(pxf_chain *chain, const pxf_image *input,
                                const pxf_run_options *options, pxf_rect wanted, pxf_rect *needed,
                                const char **whole_step, pxf_error *error)
{
    pxf_run_options chosen;
    if (!chain || !needed)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s is NULL",
                        chain ? "place for the result" : "chain");
    PXF_TRY(pxf_options_read(&chosen, sizeof chosen, options, error));
    pxf_status status = pxf_chain_begin_call(chain, &chosen, error);
    if (status == PXF_OK)
        status = find_needs(chain, input, wanted, needed, whole_step, error);
    pxf_chain_end_call(chain);
    return status;
}

pxf_status pxf_chain_needs(pxf_chain *chain, const pxf_image *input, pxf_rect wanted,
                           pxf_rect *needed, const char **whole_step, pxf_error *error)
{
    return pxf_chain_needs_with(chain, input, NULL, wanted, needed, whole_step, error);
}

pxf_status pxf_chain_tile_runner(pxf_chain *chain, const pxf_request *request, pxf_runner **runner,
                                 pxf_error *error)
{
    const pxf_run_options *options = &request->options;
    pxf_image input = pxf_image_shape(&request->input), output = pxf_image_shape(&request->output),
              result;
    pxf_rect given = {options->input_x, options->input_y, input.width, input.height};
    input.width = options->full_width;
    input.height = options->full_height;
    PXF_TRY(pxf_chain_describe_output(chain, &input, &result, error));
    output.width = result.width;
    output.height = result.height;
    bool blank = !pxf_image_has_pixels(&request->input);
    if (!blank)
        PXF_TRY(check_tile(&input, given, "input", error));
    PXF_TRY(check_tile(&output, pxf_request_rect(request), "output", error));
    const pxf_input_form form = pxf_input_form_of(&input, input.layout, blank);
    PXF_TRY(pxf_chain_runner(chain, pxf_device_named_gpu(chain->device), &form, &output, runner,
                             error));
    pxf_rect needed = pxf_runner_needs(*runner, pxf_request_rect(request));
    if (!pxf_rect_contains(given, needed))
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "this tile needs %dx%d at (%d, %d) of the input, but has %dx%d at (%d, %d)",
                        needed.width, needed.height, needed.x, needed.y, given.width, given.height,
                        given.x, given.y);
    return PXF_OK;
}
