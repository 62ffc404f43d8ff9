#include "engine/frame.h"

#include "base/system.h"
#include "chain/sharing.h"
#include "engine/call.h"
#include "engine/plans.h"
#include "engine/run.h"

/* Storing a float and loading it again takes about as long as so many additions. */
static const double ADDITIONS_FOR_A_STORE = 48;

/* A shared picture only saves time, so may take no more than this part of the memory. */
enum { MEMORY_PARTS = 8 };

typedef struct frame_runs {
    pxf_chain *chain;
    const pxf_request *request;
    pxf_layout layout;
    pxf_sharing sharing;
} frame_runs;

static pxf_input_form form_of(const frame_runs *f)
{
    const pxf_image *input = &f->request->input;
    return pxf_input_form_of(input, f->layout, !pxf_image_has_pixels(input));
}

/* What a reader pays for a picture, as a share of making it in floats. On the CPU the weighted sums
 * of an 8-bit result run in words. */
static double share_of_cost(const pxf_runner *runner)
{
    const pxf_pass *pass = runner->plan->passes;
    for (int32_t i = 0; !runner->gpu && runner->input.shape.type == PXF_U8 && i < pass->stage_count;
         i++)
        if (pass->stages[i].primitive.kind == PXF_STAGE_SEPARABLE &&
            pass->stages[i].primitive.separable.combine == PXF_COMBINE_WEIGHTS)
            return 0.5;
    return 1;
}

static bool pays_to_store(void *context, const char *name, int32_t readers)
{
    const frame_runs *f = context;
    pxf_chain *chain = f->chain;
    const pxf_input_form form = form_of(f);
    pxf_image shape;
    pxf_runner *runner;
    bool is_input;
    pxf_chain_want(chain, name);
    if (chain->device->options.max_memory ||
        pxf_chain_stored_shape(chain, &form, &shape, &is_input, NULL) != PXF_OK || is_input ||
        pxf_chain_runner(chain, pxf_device_named_gpu(chain->device), &form, &shape, &runner,
                         NULL) != PXF_OK)
        return false;
    const uint64_t bytes = pxf_image_bytes(&shape) * (uint64_t)PXF_MAX(f->request->input.bands, 1);
    const uint64_t room = chain->budget ? pxf_budget_left(chain->budget) / 2 : UINT64_MAX;
    const double samples =
        (double)shape.width * shape.height * pxf_layout_describe(shape.layout)->channels;
    return bytes <= PXF_MIN(room, pxf_physical_memory() / MEMORY_PARTS) &&
           (runner->plan->pass_count > 1 || runner->has_foreign ||
            (readers * share_of_cost(runner) - 1) * pxf_plan_cost(runner->plan) >
                ADDITIONS_FOR_A_STORE * samples);
}

static pxf_status reserve(const pxf_chain *chain, const pxf_image *shape, pxf_image *image,
                          pxf_error *error)
{
    if (image->storage && pxf_shape_equal(image, shape))
        return PXF_OK;
    const bool on_gpu = pxf_device_named_gpu(chain->device) && !chain->device->options.max_memory;
    pxf_image_destroy(image);
    *image = *shape;
    return pxf_image_create(chain->device, on_gpu ? PXF_ON_DEVICE : PXF_ON_HOST, image, error);
}

/* The picture is left in its PXF_SHARED operand. */
static pxf_status keep(const frame_runs *f, const char *name, pxf_error *error)
{
    pxf_chain *chain = f->chain;
    const pxf_input_form form = form_of(f);
    pxf_request request = *f->request;
    pxf_image shape;
    bool is_input;
    int32_t index;
    pxf_chain_want(chain, name);
    PXF_TRY(pxf_chain_stored_shape(chain, &form, &shape, &is_input, error));
    if (request.input.layout == PXF_BANDS) {
        shape.layout = PXF_BANDS;
        shape.bands = request.input.bands;
    }
    PXF_TRY(pxf_chain_kept_operand(chain, name, PXF_SHARED, &index, error));
    PXF_TRY(reserve(chain, &shape, &chain->operands[index].owned, error));
    PXF_TRY(pxf_image_check(&chain->operands[index].owned, name, chain->device, &request.output,
                            error));
    PXF_TRY(pxf_chain_submit(chain, &request, f->layout, NULL, error));
    if (!is_input)
        pxf_chain_set_operand(chain, index, &request.output);
    return PXF_OK;
}

static pxf_status keep_all(frame_runs *f, pxf_error *error)
{
    pxf_chain *chain = f->chain;
    PXF_TRY(pxf_recipe_share(chain->recipe, &f->sharing, &chain->frame_arena, error));
    for (int32_t i = 0; i < f->sharing.kept_count; i++)
        PXF_TRY(keep(f, f->sharing.kept[i].name, error));
    return PXF_OK;
}

static void unbind(pxf_chain *chain, pxf_keeping keeping)
{
    for (int32_t i = 0; i < chain->operand_count; i++)
        if (chain->operands[i].keeping == keeping)
            pxf_chain_set_operand(chain, i, &(pxf_image){0});
}

void pxf_chain_unshare(pxf_chain *chain)
{
    unbind(chain, PXF_SHARED);
}

void pxf_chain_reset(pxf_chain *chain)
{
    if (!chain)
        return;
    unbind(chain, PXF_REMEMBERED);
    pxf_history_forget(&chain->history);
}

static pxf_status copy_remembered(pxf_chain *chain, const pxf_operand *from, pxf_error *error)
{
    const pxf_image shape = pxf_image_shape(&from->bound);
    int32_t index;
    PXF_TRY(pxf_chain_kept_operand(chain, from->name, PXF_REMEMBERED, &index, error));
    pxf_image *copy = &chain->operands[index].owned;
    PXF_TRY(reserve(chain, &shape, copy, error));
    PXF_TRY(pxf_image_copy(&from->bound, copy, error));
    return pxf_chain_bind_operand(chain, index, copy, error);
}

static pxf_gpu *find_gpu(void *context, pxf_api api)
{
    pxf_gpu *gpu;
    return pxf_device_gpu(context, api, &gpu, NULL) == PXF_OK ? gpu : NULL;
}

pxf_status pxf_chain_copy_memory(pxf_chain *chain, pxf_chain *other, pxf_error *error)
{
    if (!chain || !other)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the chain is NULL");
    if (chain == other)
        return PXF_OK;
    pxf_chain_reset(chain);
    PXF_TRY(pxf_chain_wait(chain, error));
    PXF_TRY(pxf_chain_wait(other, error));
    chain->resolver.runs++;
    chain->remembered_input = other->remembered_input;
    chain->remembered_revision = chain->revision - 1; /* other steps made it, so it may not fit */
    pxf_status status =
        pxf_history_copy(&chain->history, &other->history, find_gpu, chain->device, error);
    for (int32_t i = 0; status == PXF_OK && i < other->operand_count; i++)
        if (other->operands[i].keeping == PXF_REMEMBERED && other->operands[i].bound.width)
            status = copy_remembered(chain, &other->operands[i], error);
    if (status != PXF_OK)
        pxf_chain_reset(chain);
    return status;
}

/* What the frame has made changes places with what the last one left. */
static pxf_status remember(const frame_runs *f, pxf_error *error)
{
    pxf_chain *chain = f->chain;
    unbind(chain, PXF_REMEMBERED);
    pxf_history_advance(&chain->history);
    chain->remembered_revision = chain->revision;
    chain->remembered_values = pxf_overrides_hash(&chain->overrides);
    chain->remembered_input = pxf_image_shape(&f->request->input);
    for (int32_t i = 0; i < f->sharing.kept_count; i++) {
        const char *name = f->sharing.kept[i].name;
        int32_t now, last;
        if (!f->sharing.kept[i].remembered)
            continue;
        PXF_TRY(pxf_chain_kept_operand(chain, name, PXF_SHARED, &now, error));
        PXF_TRY(pxf_chain_kept_operand(chain, name, PXF_REMEMBERED, &last, error));
        const pxf_image made = chain->operands[now].owned;
        chain->operands[now].owned = chain->operands[last].owned;
        chain->operands[last].owned = made;
        PXF_TRY(pxf_chain_bind_operand(chain, last, &made, error));
    }
    return PXF_OK;
}

/* A result that came first would spoil what later runs read. */
static bool overlaps_another(const frame_runs *f, const pxf_image *image, size_t earlier)
{
    const pxf_request *request = f->request;
    bool overlaps =
        pxf_images_overlap(image, &request->input) || pxf_images_overlap(image, &request->output);
    for (int32_t i = 0; i < f->chain->operand_count; i++)
        overlaps |= pxf_images_overlap(image, &f->chain->operands[i].bound);
    for (size_t i = 0; i < earlier; i++) {
        pxf_image other;
        overlaps |= pxf_image_check(&request->options.results[i].images[request->item], "result",
                                    f->chain->device, &other, NULL) == PXF_OK &&
                    pxf_images_overlap(image, &other);
    }
    return overlaps;
}

static pxf_status make_result(const frame_runs *f, size_t index, pxf_gpu *launching,
                              pxf_error *error)
{
    const pxf_request *whole = f->request;
    pxf_request request = *whole;
    PXF_TRY(pxf_request_take_output(&request, f->chain,
                                    &whole->options.results[index].images[whole->item], error));
    if (overlaps_another(f, &request.output, index))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "its image overlaps another of the run");
    pxf_chain_want(f->chain, f->sharing.wanted[index + 1]);
    return pxf_chain_submit(f->chain, &request, f->layout, launching, error);
}

static pxf_status list_wanted(frame_runs *f, pxf_error *error)
{
    const pxf_run_options *options = &f->request->options;
    pxf_arena *arena = &f->chain->frame_arena;
    if (options->result_count > PXF_MAX_NAMES)
        return pxf_fail(error, PXF_ERROR_LIMIT, "a run may have %d further results", PXF_MAX_NAMES);
    const char **wanted = pxf_arena_alloc(arena, options->result_count + 1, sizeof *wanted);
    for (size_t i = 0; wanted && i < options->result_count; i++) {
        if (!options->results || !options->results[i].name || !options->results[i].images)
            return pxf_fail(error, PXF_ERROR_ARGUMENT, "result %zu has no name or no image", i);
        wanted[i + 1] = pxf_picture_name(options->results[i].name, arena);
    }
    if (!wanted || arena->failed)
        return pxf_fail_memory(error, "the results");
    wanted[0] = f->chain->wanted;
    f->sharing.wanted = wanted;
    f->sharing.wanted_count = options->result_count + 1;
    return PXF_OK;
}

static pxf_status run_frame(frame_runs *f, pxf_request *request, pxf_gpu *launching,
                            pxf_error *error)
{
    pxf_chain *chain = f->chain;
    PXF_TRY(list_wanted(f, error));
    PXF_TRY(keep_all(f, error));
    for (size_t i = 0; i < request->options.result_count; i++) {
        const pxf_status status = make_result(f, i, launching, error);
        if (status != PXF_OK) {
            pxf_error_prefix(error, "the result %s", f->sharing.wanted[i + 1]);
            return status;
        }
    }
    pxf_chain_want(chain, f->sharing.wanted[0]);
    PXF_TRY(pxf_chain_submit(chain, request, f->layout, launching, error));
    return f->sharing.remembers ? remember(f, error) : PXF_OK;
}

pxf_status pxf_chain_submit_frame(pxf_chain *chain, pxf_request *request, pxf_layout layout,
                                  pxf_gpu *launching, pxf_error *error)
{
    const bool tile = pxf_request_is_tile(request);
    const bool remembers = !tile && pxf_chain_remembers(chain);
    chain->resolver.runs++;
    chain->history.recalls = remembers && request->input.width == chain->remembered_input.width &&
                             request->input.height == chain->remembered_input.height;
    if (!remembers && !request->options.result_count)
        return pxf_chain_submit(chain, request, layout, launching, error);
    if (tile)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "a tile has no further results");
    if (chain->remembered_input.bands != request->input.bands)
        pxf_chain_reset(chain);
    /* Items that wait for one launch could not take turns with the same memory. */
    frame_runs f = {
        chain,
        request,
        layout,
        {.remembers = remembers, .pays = launching ? NULL : pays_to_store, .context = &f}};
    const char *wanted = chain->wanted;
    pxf_arena_reset(&chain->frame_arena);
    chain->keeps_many = true;
    const pxf_status status = run_frame(&f, request, launching, error);
    pxf_chain_unshare(chain);
    pxf_chain_want(chain, wanted);
    return status;
}

pxf_status pxf_chain_share(pxf_chain *chain, const pxf_image *input, const pxf_run_options *options,
                           const char *const *names, size_t count, pxf_error *error)
{
    pxf_request request = {.options = *options};
    PXF_TRY(pxf_image_check(input, "input", chain->device, &request.input, error));
    pxf_arena_reset(&chain->frame_arena);
    const char **wanted = pxf_arena_alloc(&chain->frame_arena, count, sizeof *wanted);
    for (size_t i = 0; wanted && i < count; i++)
        wanted[i] = names[i] ? pxf_picture_name(names[i], &chain->frame_arena) : NULL;
    if (chain->frame_arena.failed)
        return pxf_fail_memory(error, "the results");
    frame_runs f = {
        chain,
        &request,
        request.input.layout,
        {.wanted = wanted, .wanted_count = count, .pays = pays_to_store, .context = &f}};
    pxf_chain_set_moment(chain, NULL, options->index, (pxf_clock){options->time, options->frame});
    const pxf_status status = keep_all(&f, error);
    pxf_chain_want(chain, NULL);
    return status;
}
