#include "engine/plans.h"

#include "engine/steps.h"
#include "filters/maths.h"

#include <string.h>

static pxf_image planned_shape(const pxf_image *image)
{
    if (image->layout != PXF_BANDS)
        return pxf_image_shape(image);
    return (pxf_image){
        .width = image->width, .height = image->height, .type = image->type, .layout = PXF_GRAY};
}

pxf_input_form pxf_input_form_of(const pxf_image *image, pxf_layout layout, bool blank)
{
    return (pxf_input_form){planned_shape(image), layout == PXF_BANDS ? PXF_GRAY : layout, blank, 0,
                            image->layout == PXF_BANDS ? image->bands : 0};
}

static bool same_input(const pxf_input_form *a, const pxf_input_form *b)
{
    return a->blank == b->blank && a->layout == b->layout && a->orientation == b->orientation &&
           a->bands == b->bands && pxf_shape_equal(&a->shape, &b->shape);
}

static const pxf_policy *policy_for(const pxf_gpu *gpu)
{
    return gpu ? pxf_gpu_policy(gpu) : &pxf_cpu_policy;
}

static void turn_upright(pxf_graph *graph, pxf_picture *picture, int32_t orientation)
{
    /* By orientation, whether each axis of the stored picture runs backwards. */
    static const bool reversed[][2] = {
        [2] = {1, 0}, [3] = {1, 1}, [4] = {0, 1}, [6] = {0, 1}, [7] = {1, 1}, [8] = {1, 0}};
    const int32_t size[2] = {picture->width, picture->height};
    const bool transpose = orientation >= 5;
    pxf_primitive turn = {.kind = PXF_STAGE_REMAP,
                          .remap = {.transpose = transpose, .may_transpose = true}};
    for (int32_t axis = 0; axis < 2; axis++) {
        turn.remap.step[axis] = reversed[orientation][axis] ? -1 : 1;
        turn.remap.offset[axis] = reversed[orientation][axis] ? size[axis] - 1 : 0;
    }
    pxf_graph_apply(graph, &turn, picture, pxf_picture_channels(picture), size[transpose],
                    size[!transpose]);
}

static pxf_picture load_input(const pxf_chain *chain, const pxf_input_form *input)
{
    pxf_graph *graph = chain->lowered.graph;
    pxf_picture picture = pxf_graph_load(graph, pxf_graph_source(graph, 0, &input->shape));
    for (int32_t c = 0; input->blank && c < pxf_picture_channels(&picture); c++)
        picture.channel[c] = pxf_graph_const(graph, c == picture.colours);
    if (input->orientation > 1)
        turn_upright(graph, &picture, input->orientation);
    if (input->layout == input->shape.layout)
        return picture;
    /* A JPEG's planes can hold colours beyond RGB's, which every decoder clamps. */
    for (int32_t c = 0; pxf_layout_describe(input->shape.layout)->yuv && c < picture.colours; c++)
        picture.channel[c] = pxf_clamp(graph, picture.channel[c], 0, 1);
    const pxf_layout_info *layout = pxf_layout_describe(input->layout);
    if (layout->colours == 1)
        pxf_picture_to_gray(&picture, pxf_picture_luma(graph, &picture));
    else
        pxf_picture_to_rgb(&picture);
    if (layout->alpha)
        pxf_picture_add_alpha(graph, &picture);
    else if (picture.alpha)
        picture.alpha = pxf_chain_flattens_first(chain);
    return picture;
}

static pxf_status lower_steps(pxf_chain *chain, const pxf_input_form *input, bool as_first_frame,
                              pxf_error *error)
{
    pxf_lowered *lowered = &chain->lowered;
    chain->sees_memory = !as_first_frame && input->shape.width == chain->remembered_input.width &&
                         input->shape.height == chain->remembered_input.height;
    pxf_recipe_moment(chain->recipe)->band =
        input->bands ? (pxf_band_place){0, input->bands} : chain->band;
    lowered->picture = load_input(chain, input);
    const pxf_status status = pxf_recipe_lower(chain->recipe, chain->wanted, lowered->graph,
                                               &input->shape, &lowered->picture, error);
    return pxf_graph_failed(lowered->graph) ? pxf_fail_memory(error, "the plan") : status;
}

/* A change to the steps or the values may have given a remembered picture a size that no longer
 * fits. The memory stays until a frame replaces it, since this may only be a question. */
static bool memory_misfits(pxf_chain *chain, const pxf_gpu *gpu, const pxf_input_form *input)
{
    if (!pxf_chain_remembers(chain) ||
        (chain->remembered_revision == chain->revision &&
         chain->remembered_values == pxf_overrides_hash(&chain->overrides)))
        return false;
    pxf_graph_reset(chain->lowered.graph, policy_for(gpu));
    return lower_steps(chain, input, false, NULL) != PXF_OK;
}

/* Callers often ask for a result's shape and then run, so the graph serves both. */
static pxf_status lower(pxf_chain *chain, const pxf_gpu *gpu, const pxf_input_form *input,
                        pxf_error *error)
{
    pxf_lowered *lowered = &chain->lowered;
    if (lowered->edit == chain->edit && lowered->gpu == gpu && same_input(&lowered->input, input))
        return PXF_OK;
    lowered->edit = 0;
    if (!lowered->graph)
        lowered->graph = pxf_graph_create(policy_for(gpu));
    if (!lowered->graph)
        return pxf_fail_memory(error, "the plan");
    pxf_graph_rewind(lowered->graph, policy_for(gpu));
    /* A call that succeeds leaves the caller's error alone, so the first try has none. */
    if (lower_steps(chain, input, false, NULL) != PXF_OK || pxf_graph_diverged(lowered->graph)) {
        const bool misfits = memory_misfits(chain, gpu, input);
        pxf_graph_reset(lowered->graph, policy_for(gpu));
        PXF_TRY(lower_steps(chain, input, misfits, error));
    }
    lowered->edit = chain->edit;
    lowered->gpu = gpu;
    lowered->input = *input;
    return PXF_OK;
}

static pxf_image shape_of(const pxf_chain *chain, const pxf_input_form *input)
{
    const pxf_picture *picture = &chain->lowered.picture;
    const bool centred = pxf_recipe_unbounded(chain->recipe, chain->wanted) != NULL;
    pxf_image shape = input->shape;
    shape.width = picture->width;
    shape.height = picture->height;
    const bool yuv = pxf_layout_describe(input->layout)->yuv;
    if (yuv && !picture->alpha && !centred) {
        shape.matrix = pxf_image_matrix(&input->shape);
        return shape;
    }
    shape.layout = pxf_layout_for(picture->colours, picture->alpha, input->layout);
    if (yuv || centred)
        shape.type = centred ? PXF_F32 : pxf_type_describe(shape.type)->basic;
    return pxf_shape_arranged(&shape, false);
}

pxf_status pxf_chain_result_shape(pxf_chain *chain, const pxf_input_form *input, pxf_image *output,
                                  pxf_error *error)
{
    pxf_described *known = &chain->described;
    if (known->edit != chain->edit || !same_input(&known->input, input)) {
        PXF_TRY(lower(chain, pxf_device_named_gpu(chain->device), input, error));
        *known = (pxf_described){chain->edit, *input, shape_of(chain, input)};
    }
    *output = known->output;
    return PXF_OK;
}

pxf_status pxf_chain_stored_shape(pxf_chain *chain, const pxf_input_form *input, pxf_image *shape,
                                  bool *is_input, pxf_error *error)
{
    PXF_TRY(lower(chain, pxf_device_named_gpu(chain->device), input, error));
    const pxf_picture *picture = &chain->lowered.picture;
    const bool yuv = pxf_layout_describe(input->shape.layout)->yuv;
    pxf_remap remap;
    const bool moved = pxf_graph_only_moves(chain->lowered.graph, picture, &remap);
    *is_input = moved && !remap.transpose && remap.step[0] == 1 && remap.step[1] == 1 &&
                picture->width == input->shape.width && picture->height == input->shape.height;
    *shape = *is_input ? input->shape
                       : (pxf_image){.width = picture->width,
                                     .height = picture->height,
                                     .type = moved && !yuv ? input->shape.type : PXF_F32,
                                     .layout = pxf_layout_for(picture->colours, picture->alpha,
                                                              yuv ? PXF_RGB : input->layout)};
    return PXF_OK;
}

pxf_status pxf_chain_change(pxf_chain *chain, const pxf_image *input, pxf_change *change,
                            pxf_error *error)
{
    const pxf_input_form form = pxf_input_form_of(input, input->layout, false);
    PXF_TRY(lower(chain, pxf_device_named_gpu(chain->device), &form, error));
    if (!pxf_graph_change(chain->lowered.graph, &chain->lowered.picture, change))
        return pxf_fail_memory(error, "the plan");
    change->recoding = pxf_chain_recoding(chain);
    if (pxf_recoding_changes(&change->recoding))
        change->kinds |= PXF_CHANGE_COLOUR_SPACE;
    return PXF_OK;
}

bool pxf_chain_only_moves(pxf_chain *chain, const pxf_image *input, pxf_remap *remap)
{
    const pxf_input_form form = pxf_input_form_of(input, input->layout, false);
    return lower(chain, pxf_device_named_gpu(chain->device), &form, NULL) == PXF_OK &&
           pxf_graph_only_moves(chain->lowered.graph, &chain->lowered.picture, remap);
}

pxf_status pxf_chain_check_bands(pxf_chain *chain, const pxf_image *input, const pxf_image *output,
                                 pxf_error *error)
{
    if (input->layout != PXF_BANDS)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the output has bands, but the input is %s",
                        pxf_layout_name(input->layout));
    const pxf_input_form band = pxf_input_form_of(input, PXF_BANDS, false);
    pxf_image result;
    PXF_TRY(pxf_chain_result_shape(chain, &band, &result, error));
    if (result.layout != PXF_GRAY)
        return pxf_fail(
            error, PXF_ERROR_CHAIN,
            "each band is filtered as gray, but the chain makes %s of it: end it with %s",
            pxf_layout_name(result.layout),
            result.layout == PXF_RGB          ? "gray"
            : result.layout == PXF_GRAY_ALPHA ? "flatten"
                                              : "flatten | gray");
    if (output && output->layout != PXF_BANDS)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the input has %d bands, but the output is %s",
                        input->bands, pxf_layout_name(output->layout));
    if (output && output->bands != input->bands)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the input has %d bands, but the output has %d",
                        input->bands, output->bands);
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

/* A label is a code, so it keeps its number in a deeper image, where a sample would be scaled. */
static pxf_picture picture_to_store(const pxf_chain *chain, pxf_type from, pxf_type to)
{
    pxf_picture picture = chain->lowered.picture;
    const bool deepens =
        from == PXF_U8 && to == PXF_U16 && pxf_recipe_keeps_geometry(chain->recipe);
    for (int32_t c = 0; deepens && c < pxf_picture_channels(&picture); c++)
        picture.channel[c] =
            pxf_times(chain->lowered.graph, picture.channel[c], (double)UINT8_MAX / UINT16_MAX);
    return picture;
}

static pxf_status lower_whole(pxf_chain *chain, const pxf_gpu *gpu, const pxf_input_form *input,
                              const pxf_image *output, pxf_error *error)
{
    pxf_lowered *lowered = &chain->lowered;
    /* If the store differs from the last one, the second round starts from an empty graph. */
    do {
        PXF_TRY(lower(chain, gpu, input, error));
        PXF_TRY(check_output(&lowered->picture, output, error));
        lowered->edit = 0;
        const pxf_picture stored = picture_to_store(chain, input->shape.type, output->type);
        pxf_graph_finish(lowered->graph, &stored, output);
    } while (pxf_graph_diverged(lowered->graph));
    return pxf_graph_failed(lowered->graph) ? pxf_fail_memory(error, "the plan") : PXF_OK;
}

static void mention_clipping(const pxf_chain *chain, const pxf_image *output)
{
    const pxf_filter *cause = pxf_recipe_unbounded(chain->recipe, chain->wanted);
    if (cause && !pxf_type_is_float(output->type))
        pxf_log_write(&chain->resolver.log, PXF_LOG_NOTICE,
                      "the %s result is clipped, as %s samples hold only 0 to 1: store "
                      "it as floats, which .tif and .npy files can hold, or end with clamp",
                      cause->unbounded.adjective, pxf_type_name(output->type));
}

static pxf_runner *move_to_front(pxf_chain *chain, int32_t at)
{
    pxf_runner *runner = chain->runners[at];
    memmove(chain->runners + 1, chain->runners, (size_t)at * sizeof(pxf_runner *));
    return chain->runners[0] = runner;
}

static pxf_runner *find_bound(pxf_chain *chain, const pxf_gpu *gpu, const pxf_input_form *input,
                              const pxf_image *output)
{
    for (int32_t at = 0; at < PXF_RUNNERS && chain->runners[at]; at++) {
        const pxf_runner *runner = chain->runners[at];
        if (runner->edit == chain->edit && runner->gpu == gpu &&
            same_input(&runner->input, input) && pxf_shape_equal(&runner->output, output))
            return move_to_front(chain, at);
    }
    return NULL;
}

static pxf_runner *bind_known(pxf_chain *chain, const pxf_gpu *gpu)
{
    for (int32_t at = 0; at < PXF_RUNNERS && chain->runners[at]; at++) {
        pxf_runner *runner = chain->runners[at];
        if (runner->gpu == gpu && pxf_plan_matches(runner->plan, chain->lowered.graph) &&
            pxf_runner_bind(runner, chain->lowered.graph))
            return move_to_front(chain, at);
    }
    return NULL;
}

static pxf_status plan_anew(pxf_chain *chain, pxf_gpu *gpu, pxf_runner **runner, pxf_error *error)
{
    chain->keeps_many |= pxf_recipe_uses(chain->recipe) & PXF_USES_DRAWS;
    const int32_t last = (chain->keeps_many ? PXF_RUNNERS : PXF_USUAL_RUNNERS) - 1;
    pxf_runner **oldest = &chain->runners[last];
    /* Items of a batch may be waiting in the runner that makes way. */
    if (*oldest && chain->launcher)
        PXF_TRY(pxf_launcher_finish(chain->launcher, true, error));
    pxf_graph *graph = chain->lowered.graph;
    chain->lowered.graph = NULL;
    pxf_plan *plan;
    PXF_TRY(pxf_plan_create(graph, &plan, error));
    PXF_TRY(pxf_runner_create(chain->device, plan, gpu, chain->lanes, runner, error));
    (*runner)->serial = ++chain->runners_made;
    pxf_runner_destroy(*oldest);
    *oldest = *runner;
    move_to_front(chain, last);
    return PXF_OK;
}

pxf_status pxf_chain_runner(pxf_chain *chain, pxf_gpu *gpu, const pxf_input_form *input,
                            const pxf_image *output, pxf_runner **runner, pxf_error *error)
{
    *runner = find_bound(chain, gpu, input, output);
    if (*runner)
        return PXF_OK;
    PXF_TRY(lower_whole(chain, gpu, input, output, error));
    chain->latest = NULL;
    *runner = bind_known(chain, gpu);
    if (!*runner) {
        mention_clipping(chain, output);
        PXF_TRY(plan_anew(chain, gpu, runner, error));
    }
    (*runner)->edit = chain->edit;
    (*runner)->input = *input;
    (*runner)->output = pxf_image_shape(output);
    return PXF_OK;
}

pxf_status pxf_chain_runner_for(pxf_chain *chain, const pxf_image *input, pxf_layout layout,
                                const pxf_image *output, pxf_runner **runner, pxf_error *error)
{
    if (input->layout == PXF_BANDS || output->layout == PXF_BANDS)
        PXF_TRY(pxf_chain_check_bands(chain, input, output, error));
    const pxf_input_form form = pxf_input_form_of(input, layout, false);
    const pxf_image shape = planned_shape(output);
    return pxf_chain_runner(chain, pxf_device_named_gpu(chain->device), &form, &shape, runner,
                            error);
}
