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

/* The chain itself takes items whose tables are large, and ends its rounds in time. */
enum { MOST_TABLE_BYTES = 2 << 20 };

typedef struct recording {
    pxf_chain *chain;
    const pxf_runner *model; /* the chain's own, whose launches the items join */
    size_t first;            /* of the items to add */
    const pxf_item_range *items;
    const pxf_round *round;
    atomic_size_t next, used;
    pxf_runner *runners[MOST_THREADS]; /* each thread's with the model's program, once it has one */
} recording;

/* One thread's part. */
typedef struct item_recorder {
    recording *job;
    pxf_item_cursor cursor;
    pxf_runner *own;
    int32_t strangers; /* items of other programs since the last of its own */
} item_recorder;

static bool is_like(const pxf_input_form *a, const pxf_input_form *b)
{
    return a->shape.type == b->shape.type && a->shape.layout == b->shape.layout &&
           a->layout == b->layout && (a->orientation > 1) == (b->orientation > 1);
}

static pxf_status add_passes(recording *job, pxf_runner *runner, const pxf_request *request,
                             size_t item)
{
    const pxf_plan *plan = runner->plan;
    const pxf_lane *lane = &runner->lanes[0];
    const pxf_batch *batch = job->items->feed->batch;
    const size_t place = job->round->items + (item - job->first);
    lane->views[0] = request->input.storage->view;
    lane->views[plan->output_slot] = request->output.storage->view;
    lane->needed[plan->output_slot] = pxf_image_rect(&request->output);
    if (plan->pass_count > 1) {
        pxf_runner_needs(runner, pxf_image_rect(&request->output));
        if (!pxf_round_place_between(job->round, &job->used, runner))
            return PXF_ERROR_LIMIT;
    }
    for (int32_t p = 0; p < plan->pass_count; p++) {
        pxf_gpu_pass **recorder = &runner->recorders[p];
        if (!*recorder)
            PXF_TRY(pxf_gpu_prepare_recorder(runner->gpu, &plan->passes[p], recorder, NULL));
        if (plan->passes[p].table_count && pxf_gpu_table_bytes(*recorder) > MOST_TABLE_BYTES)
            return PXF_ERROR_LIMIT;
        PXF_TRY(pxf_gpu_record(*recorder, place, lane->views,
                               lane->needed[pxf_pass_sink(&plan->passes[p])->slot],
                               &(pxf_clock){batch->time, batch->frame}));
    }
    return PXF_OK;
}

/* A failure ends the thread's part, and is left for the chain to find again, in the items' order.
 */
static pxf_status record_item(item_recorder *self, size_t item)
{
    const pxf_item_range *items = self->job->items;
    const pxf_item *given = &items->feed->batch->items[item];
    const pxf_round_file *file =
        pxf_item_is_file(given) ? &items->files[item - items->first] : NULL;
    const pxf_image *image = file ? &file->image : &given->image;
    if (items->added[item - items->first] || !pxf_image_shares_buffer(image))
        return PXF_OK;
    pxf_chain *helper = self->cursor.chain;
    pxf_request request;
    PXF_TRY(pxf_request_take_images(&request, helper, image, &items->feed->outputs[item], NULL));
    const pxf_image *input = &request.input, *output = &request.output;
    pxf_input_form form = pxf_input_form_of(input, pxf_feed_layout(items->feed, item), false);
    form.orientation = file ? file->jpeg.orientation : 0;
    if (!pxf_image_shares_buffer(output) || input->bands || output->bands ||
        pxf_images_overlap(input, output) || !is_like(&form, &self->job->model->input))
        return PXF_OK;
    pxf_runner *runner;
    PXF_TRY(pxf_item_cursor_move(&self->cursor, item, NULL));
    PXF_TRY(pxf_chain_runner(helper, self->job->model->gpu, &form, output, &runner, NULL));
    /* After many more, the runner that holds the thread's records could make way for them. */
    if (runner != self->own && !pxf_plan_same_program(runner->plan, self->job->model->plan))
        return ++self->strangers < PXF_USUAL_RUNNERS - 1 ? PXF_OK : PXF_ERROR_LIMIT;
    if (self->own && runner != self->own)
        return PXF_ERROR_UNSUPPORTED;
    self->own = runner;
    self->strangers = 0;
    PXF_TRY(add_passes(self->job, runner, &request, item));
    items->added[item - items->first] = true;
    return PXF_OK;
}

static void record_items(void *context, int32_t task, int32_t worker)
{
    (void)worker;
    recording *job = context;
    const size_t last = job->items->end;
    pxf_chain *helper;
    if (job->next >= last || pxf_chain_helper(job->chain, task, &helper, NULL) != PXF_OK)
        return;
    item_recorder self = {.job = job};
    bool going =
        pxf_item_cursor_begin(&self.cursor, helper, job->items->feed->batch, NULL) == PXF_OK;
    while (going) {
        const size_t first = atomic_fetch_add(&job->next, ITEMS_AT_ONCE);
        const size_t end = PXF_MIN(first + ITEMS_AT_ONCE, last);
        going = first < end;
        for (size_t item = first; going && item < end; item++)
            going = record_item(&self, item) == PXF_OK;
    }
    pxf_item_cursor_end(&self.cursor);
    job->runners[task] = self.own;
}

/* Whether its passes read only the input and each other, and it has not been offered before. */
static bool offer(const pxf_chain *chain, const pxf_runner *runner, pxf_item_range *items)
{
    for (int32_t i = 0; i < items->serial_count; i++)
        if (items->serials[i] == runner->serial)
            return false;
    if (items->serial_count == (int32_t)PXF_COUNT(items->serials))
        return false;
    items->serials[items->serial_count++] = runner->serial;
    for (int32_t slot = 0; slot < runner->plan->slot_count; slot++)
        if (runner->plan->slots[slot].source > 0)
            return false;
    return pxf_launcher_holds(chain->launcher, runner);
}

static int32_t threads_for(const pxf_chain *chain, const pxf_item_range *items, size_t item)
{
    size_t left = 0;
    for (size_t later = item + 1; later < items->end; later++)
        left += !items->added[later - items->first];
    const size_t worth = PXF_MIN(left / ITEMS_FOR_A_THREAD, MOST_THREADS);
    return PXF_MIN((int32_t)worth, chain->device->options.threads);
}

static pxf_status merge(const recording *job, const pxf_runner *own, pxf_status status,
                        pxf_error *error)
{
    for (int32_t p = 0; own && p < own->plan->pass_count && own->recorders[p]; p++) {
        if (status == PXF_OK)
            status = pxf_gpu_merge(job->model->lanes[0].gpu_passes[p], own->recorders[p], error);
        pxf_gpu_discard(own->recorders[p]);
    }
    return status;
}

pxf_status pxf_chain_record_items(pxf_item_cursor *cursor, pxf_item_range *items, size_t item,
                                  pxf_error *error)
{
    pxf_chain *chain = cursor->chain;
    const pxf_runner *model = chain->latest;
    const pxf_batch *batch = items->feed->batch;
    const pxf_image *input = pxf_item_is_file(&batch->items[item])
                                 ? &items->files[item - items->first].image
                                 : &batch->items[item].image;
    if (batch->result_count || !model || !offer(chain, model, items) || input->bands ||
        !pxf_image_on_gpu(input) || !pxf_image_on_gpu(&items->feed->outputs[item]))
        return PXF_OK;
    const int32_t threads = threads_for(chain, items, item);
    if (threads < 2)
        return PXF_OK;
    PXF_TRY(pxf_chain_start_helpers(chain, error));
    pxf_round *round = pxf_launcher_round(chain->launcher);
    pxf_zone *between = &round->zones[PXF_ZONE_BETWEEN];
    recording job = {chain, model, item + 1, items, round, item + 1, between->used, {NULL}};
    /* The helpers copy the chain, which must have its own values for that. */
    pxf_item_cursor_end(cursor);
    pxf_pool_stay_awake(chain->device->pool, AWAKE_SECONDS);
    pxf_pool_run(chain->device->pool, threads, record_items, &job);
    between->used = PXF_MIN(job.used, between->capacity);
    pxf_status status = pxf_item_cursor_begin(cursor, chain, batch, error);
    for (int32_t i = 0; i < threads; i++)
        status = merge(&job, job.runners[i], status, error);
    return status;
}
