#include "engine/plans.h"

#include <string.h>

static pxf_status lower(pxf_chain *chain, const pxf_image *input, bool blank, pxf_graph **graph,
                        pxf_picture *picture, pxf_error *error)
{
    *graph = pxf_graph_create();
    if (!*graph)
        return pxf_fail_memory(error, "the plan");
    *picture = pxf_graph_load(*graph, pxf_graph_source(*graph, 0, input));
    for (int32_t c = 0; blank && c < pxf_picture_channels(picture); c++)
        picture->channel[c] = pxf_graph_const(*graph, c == picture->colours);
    pxf_status status = pxf_recipe_lower(chain->recipe, *graph, input, picture, error);
    if (pxf_graph_failed(*graph))
        status = pxf_fail_memory(error, "the plan");
    if (status != PXF_OK)
        pxf_graph_destroy(*graph);
    return status;
}

static pxf_image shape_of(const pxf_picture *picture, const pxf_image *input)
{
    pxf_image shape = pxf_image_shape(input);
    shape.width = picture->width;
    shape.height = picture->height;
    if (pxf_layout_describe(input->layout)->yuv && !picture->alpha) {
        shape.matrix = pxf_image_matrix(input);
        return shape;
    }
    shape.layout = pxf_layout_for(picture->colours, picture->alpha, input->layout);
    if (pxf_layout_describe(input->layout)->yuv)
        shape.type = pxf_type_describe(input->type)->basic;
    return pxf_shape_arranged(&shape, false);
}

pxf_status pxf_chain_result_shape(pxf_chain *chain, const pxf_image *input, pxf_image *output,
                                  pxf_error *error)
{
    if (!pxf_shape_equal(&chain->described_input, input)) {
        pxf_graph *graph;
        pxf_picture picture;
        PXF_TRY(lower(chain, input, false, &graph, &picture, error));
        pxf_graph_destroy(graph);
        chain->described_input = pxf_image_shape(input);
        chain->described_output = shape_of(&picture, input);
    }
    *output = chain->described_output;
    return PXF_OK;
}

static pxf_status check_output(const pxf_picture *result, const pxf_image *output, pxf_error *error)
{
    const pxf_layout_info *layout = pxf_layout_describe(output->layout);
    if (output->width != result->width || output->height != result->height)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the output is %dx%d, but the result is %dx%d",
                        output->width, output->height, result->width, result->height);
    if (layout->colours < result->colours)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "the result has colour, but the output is %s: end the chain with gray",
                        layout->name);
    if (result->alpha && !layout->alpha)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "the result has alpha, but the output is %s: end the chain with flatten",
                        layout->name);
    return PXF_OK;
}

static pxf_status make_runner(pxf_chain *chain, const pxf_image *input, bool blank,
                              const pxf_image *output, pxf_gpu *gpu, pxf_runner **runner,
                              pxf_error *error)
{
    pxf_graph *graph;
    pxf_picture picture;
    PXF_TRY(lower(chain, input, blank, &graph, &picture, error));
    pxf_status status = check_output(&picture, output, error);
    if (status != PXF_OK) {
        pxf_graph_destroy(graph);
        return status;
    }
    pxf_plan *plan;
    PXF_TRY(pxf_plan_create(graph, &picture, output, gpu ? &pxf_gpu_policy : &pxf_cpu_policy, &plan,
                            error));
    PXF_TRY(pxf_runner_create(chain->device, plan, gpu, chain->lanes, runner, error));
    (*runner)->input = pxf_image_shape(input);
    (*runner)->output = pxf_image_shape(output);
    (*runner)->blank = blank;
    return PXF_OK;
}

pxf_status pxf_chain_add_rival(pxf_chain *chain, pxf_runner *runner, pxf_gpu *gpu, pxf_error *error)
{
    if (runner->rival)
        return PXF_OK;
    return make_runner(chain, &runner->input, runner->blank, &runner->output, gpu, &runner->rival,
                       error);
}

pxf_status pxf_chain_runner(pxf_chain *chain, const pxf_image *input, bool blank,
                            const pxf_image *output, pxf_runner **runner, pxf_error *error)
{
    pxf_runner **runners = chain->runners;
    int32_t at = 0;
    while (at < PXF_RUNNERS && runners[at] &&
           !(runners[at]->blank == blank && pxf_shape_equal(&runners[at]->input, input) &&
             pxf_shape_equal(&runners[at]->output, output)))
        at++;
    if (at < PXF_RUNNERS && runners[at]) {
        *runner = runners[at];
    } else {
        PXF_TRY(make_runner(chain, input, blank, output, pxf_device_named_gpu(chain->device),
                            runner, error));
        at = PXF_MIN(at, PXF_RUNNERS - 1);
        chain->latest = NULL;
        pxf_runner_destroy(runners[at]);
    }
    memmove(runners + 1, runners, (size_t)at * sizeof(pxf_runner *));
    runners[0] = *runner;
    return PXF_OK;
}

void pxf_chain_forget_plans(pxf_chain *chain)
{
    for (int32_t i = 0; i < PXF_RUNNERS; i++) {
        pxf_runner_destroy(chain->runners[i]);
        chain->runners[i] = NULL;
    }
    chain->latest = NULL;
    chain->described_input = (pxf_image){0};
}
