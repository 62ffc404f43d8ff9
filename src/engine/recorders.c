#include "engine/recorders.h"

#include "engine/plans.h"
#include "engine/round.h"
#include "engine/run.h"

enum {
    /* Waking a thread takes about as long as binding so many items. */
    ITEMS_FOR_A_THREAD = 20,
    MOST_THREADS = 12,
    ITEMS_AT_ONCE = 4, /* that a thread takes */
};

/* Long enough for a loop of batches to come round. Waking the threads for each one adds half to
 * the time that they take. */
static const double AWAKE_SECONDS = 1e-3;

typedef struct recording {
    pxf_chain *chain;
    const pxf_runner *model; /* the chain's own, whose launch the items join */
    pxf_item_range items;
    bool *added;
    atomic_size_t next;
    pxf_runner *runners[MOST_THREADS]; /* each thread's with the model's program, once it has one */
} recording;

/* Any failure is left for the chain to find again, in the items' order. */
static pxf_status record_item(recording *job, pxf_item_cursor *cursor, size_t item,
                              pxf_runner **own)
{
    const pxf_batch *batch = job->items.batch;
    pxf_chain *helper = cursor->chain;
    pxf_request request;
    PXF_TRY(pxf_request_take_images(&request, helper, &batch->items[item].image,
                                    &job->items.outputs[item], NULL));
    const pxf_image *input = &request.input, *output = &request.output;
    if (!pxf_image_shares_buffer(input) || !pxf_image_shares_buffer(output) || input->bands ||
        output->bands || pxf_images_overlap(input, output))
        return PXF_ERROR_UNSUPPORTED;
    pxf_runner *runner;
    PXF_TRY(pxf_item_cursor_move(cursor, item, NULL));
    PXF_TRY(pxf_chain_runner_for(helper, input, input->layout, output, &runner, NULL));
    if (!(*own && runner == *own) && !pxf_plan_same_program(runner->plan, job->model->plan))
        return PXF_ERROR_UNSUPPORTED;
    if (!runner->recorder)
        PXF_TRY(
            pxf_gpu_prepare_recorder(runner->gpu, runner->plan->passes, &runner->recorder, NULL));
    *own = runner;
    pxf_view *views = runner->lanes[0].views;
    views[0] = input->storage->view;
    views[runner->plan->output_slot] = output->storage->view;
    return pxf_gpu_add(runner->recorder, views, pxf_image_rect(output),
                       &(pxf_clock){batch->time, batch->frame}, NULL);
}

/* A thread stops at the first item that it cannot add. Were it to go on to other programs, the
 * runner that holds its records could make way for them. */
static void record_items(void *context, int32_t task, int32_t worker)
{
    (void)worker;
    recording *job = context;
    const pxf_item_range *items = &job->items;
    pxf_chain *helper;
    if (job->next >= items->end || pxf_chain_helper(job->chain, task, &helper, NULL) != PXF_OK)
        return;
    pxf_item_cursor cursor;
    pxf_runner *own = NULL;
    bool going = pxf_item_cursor_begin(&cursor, helper, items->batch, NULL) == PXF_OK;
    while (going) {
        const size_t first = atomic_fetch_add(&job->next, ITEMS_AT_ONCE);
        const size_t end = PXF_MIN(first + ITEMS_AT_ONCE, items->end);
        going = first < end;
        for (size_t item = first; going && item < end; item++)
            going = job->added[item - items->first] =
                record_item(job, &cursor, item, &own) == PXF_OK;
    }
    pxf_item_cursor_end(&cursor);
    job->runners[task] = own;
}

/* One pass from the input to the output needs no memory of the round's. */
static bool can_be_joined(const pxf_chain *chain, const pxf_runner *runner)
{
    const pxf_plan *plan = runner->plan;
    return plan->pass_count == 1 && plan->passes->input_count == 1 &&
           plan->passes->input_slots[0] == 0 && !plan->passes->table_count &&
           pxf_launcher_holds(chain->launcher, runner);
}

pxf_status pxf_chain_record_items(pxf_item_cursor *cursor, pxf_item_range items, bool *added,
                                  pxf_error *error)
{
    pxf_chain *chain = cursor->chain;
    const size_t worth = PXF_MIN((items.end - items.first) / ITEMS_FOR_A_THREAD, MOST_THREADS);
    const int32_t threads = PXF_MIN((int32_t)worth, chain->device->options.threads);
    if (threads < 2 || !pxf_image_on_gpu(&items.outputs[items.first]) ||
        !can_be_joined(chain, chain->latest))
        return PXF_OK;
    PXF_TRY(pxf_chain_start_helpers(chain, error));
    recording job = {chain, chain->latest, items, added, items.first, {NULL}};
    /* The helpers copy the chain, which must have its own values for that. */
    pxf_item_cursor_end(cursor);
    pxf_pool_stay_awake(chain->device->pool, AWAKE_SECONDS);
    pxf_pool_run(chain->device->pool, threads, record_items, &job);
    pxf_status status = pxf_item_cursor_begin(cursor, chain, items.batch, error);
    for (int32_t i = 0; i < threads; i++) {
        if (!job.runners[i])
            continue;
        if (status == PXF_OK)
            status =
                pxf_gpu_merge(job.model->lanes[0].gpu_passes[0], job.runners[i]->recorder, error);
        pxf_gpu_discard(job.runners[i]->recorder);
    }
    return status;
}
