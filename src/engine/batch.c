/* A batch goes one of two ways. On the CPU each thread has a clone of the chain and takes whole
 * items. For a GPU, or for a few large images, the threads decode a round of files, and the chain
 * itself then binds one item after another. */
#include "engine/batch.h"

#include "base/system.h"
#include "engine/call.h"
#include "engine/choose.h"
#include "engine/files.h"
#include "engine/frame.h"
#include "engine/item.h"
#include "engine/locate.h"
#include "engine/needs.h"
#include "engine/plans.h"
#include "engine/recorders.h"
#include "engine/round.h"
#include "engine/run.h"
#include "engine/steps.h"
#include "engine/streams.h"

#include <stdlib.h>
#include <string.h>

/* Below this size, threads that share one image spend much of their time waiting for each other. */
static const double SMALL_IMAGE_PIXELS = 1 << 20;

typedef struct batch_job {
    pxf_chain *chain;
    pxf_batch batch;
    pxf_feed feed;
    const pxf_image *outputs;
    pxf_geometry *geometries; /* if they are asked for, in place of the results' shapes */
    pxf_graph *graph;         /* in which they are found */
    uint64_t seed;            /* if the caller gives none */
    pxf_error failure;
} batch_job;

static int32_t tasks_for(const batch_job *job, size_t items)
{
    return (int32_t)PXF_MIN(items, (size_t)job->chain->device->options.threads);
}

static bool is_skipped(const batch_job *job, size_t item)
{
    return job->batch.skipped && job->batch.skipped[item];
}

static const pxf_image *input_of(const batch_job *job, size_t item, const pxf_image *loaded)
{
    const pxf_item *given = &job->batch.items[item];
    return pxf_item_is_file(given) ? loaded : &given->image;
}

static pxf_status submit_item(const batch_job *job, pxf_item_cursor *cursor, size_t item,
                              const pxf_round_file *file, pxf_gpu *gpu, pxf_error *error)
{
    pxf_request request;
    request.options = (pxf_run_options){.time = job->batch.time,
                                        .frame = job->batch.frame,
                                        .no_wait = job->batch.no_wait,
                                        .results = job->batch.results,
                                        .result_count = job->batch.result_count};
    PXF_TRY(pxf_request_take_images(&request, cursor->chain,
                                    input_of(job, item, file ? &file->image : NULL),
                                    &job->outputs[item], error));
    request.item = item;
    request.orientation = file ? file->jpeg.orientation : 0;
    PXF_TRY(pxf_item_cursor_move(cursor, item, error));
    return pxf_chain_submit_frame(cursor->chain, &request, pxf_feed_layout(&job->feed, item), gpu,
                                  error);
}

/* --- Whole items on each thread --- */

static void take_items(void *context, int32_t task, int32_t worker)
{
    (void)worker;
    batch_job *job = context;
    size_t item;
    if (!pxf_feed_take(&job->feed, SIZE_MAX, &item))
        return;
    pxf_error error;
    pxf_chain *helper;
    if (pxf_chain_helper(job->chain, task, &helper, &error) != PXF_OK) {
        pxf_feed_fail(&job->feed, item, &error);
        return;
    }
    pxf_item_cursor cursor;
    pxf_status status = pxf_item_cursor_begin(&cursor, helper, &job->batch, &error);
    for (bool more = true; more && status == PXF_OK;) {
        pxf_round_file file = {0};
        if (!pxf_item_is_file(&job->batch.items[item]) ||
            pxf_feed_load_needed(&job->feed, &cursor, item, &file.image))
            status = submit_item(job, &cursor, item, &file, NULL, &error);
        pxf_image_destroy(&file.image);
        more = status == PXF_OK && pxf_feed_take(&job->feed, SIZE_MAX, &item);
    }
    if (status != PXF_OK)
        pxf_feed_fail(&job->feed, item, &error);
    pxf_item_cursor_end(&cursor);
}

static void run_on_threads(batch_job *job)
{
    if (pxf_chain_start_helpers(job->chain, &job->failure) == PXF_OK)
        pxf_pool_run(job->chain->device->pool, tasks_for(job, job->batch.count), take_items, job);
}

/* --- In rounds, on the chain itself --- */

/* Of at most PXF_ROUND_ITEMS. `files` may be NULL if no item is one. */
static void submit_round(batch_job *job, pxf_item_cursor *cursor, size_t first, size_t end,
                         const pxf_round_file *files, pxf_gpu *gpu)
{
    if (gpu && pxf_chain_start_launch(job->chain, end - first, &job->failure) != PXF_OK)
        return;
    pxf_error error;
    bool added[PXF_ROUND_ITEMS];
    memset(added, 0, end - first);
    pxf_item_range items = {&job->feed, first, end, files, added, {0}, 0};
    for (size_t item = first; item < end && item < job->feed.end; item++) {
        if (added[item - first] || is_skipped(job, item))
            continue;
        if (submit_item(job, cursor, item, files ? &files[item - first] : NULL, gpu, &error) !=
                PXF_OK ||
            (gpu && job->failure.status == PXF_OK &&
             pxf_chain_record_items(cursor, &items, item, &error) != PXF_OK))
            pxf_feed_fail(&job->feed, item, &error);
    }
    const bool wait = !job->batch.no_wait && end == job->batch.count;
    if (gpu)
        pxf_chain_end_launch(job->chain, job->failure.status, wait, &job->failure);
}

static void submit_files(batch_job *job, pxf_item_cursor *cursor, pxf_gpu *gpu)
{
    pxf_file_round round;
    pxf_file_round_open(&round, job->chain, &job->feed, gpu, &job->failure);
    while (job->failure.status == PXF_OK) {
        /* The helpers copy the chain, which must have its own values for that. */
        pxf_item_cursor_end(cursor);
        const bool more = pxf_file_round_next(&round);
        if (pxf_item_cursor_begin(cursor, job->chain, &job->batch, &job->failure) != PXF_OK ||
            !more)
            break;
        submit_round(job, cursor, round.first, round.end, round.files, gpu);
    }
    pxf_file_round_close(&round);
}

static void run_in_rounds(batch_job *job, pxf_gpu *gpu)
{
    pxf_item_cursor cursor;
    if (pxf_item_cursor_begin(&cursor, job->chain, &job->batch, &job->failure) == PXF_OK) {
        const size_t count = job->batch.count;
        if (job->feed.has_files)
            submit_files(job, &cursor, gpu);
        else
            for (size_t at = 0; at < count && job->failure.status == PXF_OK; at += PXF_ROUND_ITEMS)
                submit_round(job, &cursor, at, PXF_MIN(at + PXF_ROUND_ITEMS, count), NULL, gpu);
    }
    pxf_item_cursor_end(&cursor);
}

/* --- Choosing the way --- */

/* The first item that can be read stands for all. */
static pxf_runner *plan_sample(batch_job *job, pxf_item_cursor *cursor)
{
    pxf_image header, input, output;
    size_t item = 0;
    while (item < job->feed.end && pxf_item_is_file(&job->batch.items[item]) &&
           !pxf_feed_load(&job->feed, item, false, &header))
        item++;
    if (item >= job->feed.end)
        return NULL;
    pxf_error error;
    pxf_runner *runner = NULL;
    pxf_status status = pxf_image_resolve(input_of(job, item, &header), "input", &input, &error);
    if (status == PXF_OK)
        status = pxf_image_resolve(&job->outputs[item], "output", &output, &error);
    if (status == PXF_OK)
        status = pxf_item_cursor_move(cursor, item, &error);
    if (status == PXF_OK)
        status = pxf_chain_runner_for(job->chain, &input, pxf_feed_layout(&job->feed, item),
                                      &output, &runner, &error);
    if (status != PXF_OK)
        pxf_feed_fail(&job->feed, item, &error);
    job->chain->latest = runner;
    return runner;
}

/* Work that a GPU fails at is done again on the CPU, which needs the inputs as they were. */
static bool overwrites_inputs(const batch_job *job)
{
    const pxf_batch *batch = &job->batch;
    for (size_t item = 0; item < batch->count; item++) {
        pxf_image input, output;
        if (pxf_image_resolve(&job->outputs[item], "output", &output, NULL) != PXF_OK)
            continue;
        for (size_t i = 0; i <= batch->input_count; i++) {
            const pxf_batch_input *second = i ? &batch->inputs[i - 1] : NULL;
            const pxf_image *read =
                second ? &second->images[second->count > 1 ? item : 0] : &batch->items[item].image;
            if (pxf_image_resolve(read, "input", &input, NULL) == PXF_OK &&
                pxf_images_overlap(&input, &output))
                return true;
        }
    }
    return false;
}

static bool suits_whole_items(const batch_job *job, const pxf_runner *sample)
{
    const pxf_device_options *options = &job->chain->device->options;
    const pxf_image *shape = &sample->input.shape;
    /* A limit on memory is for one image at a time. */
    if (sample->has_foreign || options->max_memory || tasks_for(job, job->batch.count) < 2)
        return false;
    return job->batch.count >= 2 * (size_t)options->threads ||
           (double)shape->width * shape->height < SMALL_IMAGE_PIXELS;
}

/* The runner that keeps the score may make way for others during the batch. */
static pxf_score *score_of(const pxf_chain *chain, uint64_t serial)
{
    for (int32_t i = 0; i < PXF_RUNNERS && chain->runners[i]; i++)
        if (chain->runners[i]->serial == serial)
            return &chain->runners[i]->score;
    return NULL;
}

static void run_as_chosen(batch_job *job, pxf_runner *sample)
{
    pxf_chain *chain = job->chain;
    const double count = (double)job->batch.count;
    const double pixels = count * sample->input.shape.width * sample->input.shape.height;
    const pxf_workload work = {count, 1 + (double)job->batch.pixels_to_come / pixels};
    const bool whole_items = suits_whole_items(job, sample), falls_back = !sample->has_foreign;
    const uint64_t serial = sample->serial;
    pxf_gpu *gpu = pxf_chain_choose(chain, sample, work);
    if (gpu && falls_back && overwrites_inputs(job))
        gpu = NULL;
    const double estimate = pxf_workload_estimate(sample, work, gpu), start = pxf_seconds();
    if (gpu) {
        run_in_rounds(job, gpu);
    } else if (whole_items) {
        run_on_threads(job);
    } else {
        run_in_rounds(job, NULL);
        return;
    }
    pxf_score *score = score_of(chain, serial);
    if (job->failure.status == PXF_OK) {
        /* Decoding takes the same time either way, and would hide the difference. */
        if (score && !job->feed.has_files)
            pxf_chain_keep_score(chain, score, gpu, (pxf_seconds() - start) / estimate);
        chain->has_used_gpu |= gpu != NULL;
    } else if (gpu && falls_back && pxf_chain_leave_gpu(chain, score, &job->failure)) {
        pxf_feed_rewind(&job->feed);
        if (whole_items)
            run_on_threads(job);
        else
            run_in_rounds(job, NULL);
    }
}

static void run_batch(batch_job *job)
{
    pxf_gpu *named = pxf_device_named_gpu(job->chain->device);
    if (pxf_chain_remembers(job->chain)) {
        run_in_rounds(job, NULL);
        return;
    }
    if (named) {
        pxf_chain_choose(job->chain, NULL, (pxf_workload){0});
        run_in_rounds(job, named);
        return;
    }
    pxf_item_cursor cursor;
    pxf_runner *sample = NULL;
    if (pxf_item_cursor_begin(&cursor, job->chain, &job->batch, &job->failure) == PXF_OK)
        sample = plan_sample(job, &cursor);
    pxf_item_cursor_end(&cursor);
    if (sample)
        run_as_chosen(job, sample);
    else if (job->failure.status == PXF_OK)
        run_in_rounds(job, NULL); /* to log that every item is skipped */
}

/* --- The shapes of results --- */

static pxf_status describe_item(batch_job *job, pxf_item_cursor *cursor, size_t item,
                                pxf_image *shape, pxf_error *error)
{
    pxf_image input;
    PXF_TRY(pxf_image_resolve(input_of(job, item, shape), "input", &input, error));
    PXF_TRY(pxf_item_cursor_move(cursor, item, error));
    if (job->geometries)
        return pxf_chain_locate_item(job->chain, &input, &job->graph, &job->geometries[item],
                                     error);
    return pxf_chain_describe_result(job->chain, &input, pxf_feed_layout(&job->feed, item), shape,
                                     error);
}

typedef struct header_reading {
    pxf_feed *feed;
    pxf_image *shapes;
} header_reading;

static void read_headers(void *context, int32_t task, int32_t worker)
{
    (void)task, (void)worker;
    const header_reading *reading = context;
    for (size_t item; pxf_feed_take(reading->feed, SIZE_MAX, &item);)
        if (pxf_item_is_file(&reading->feed->batch->items[item]))
            pxf_feed_load(reading->feed, item, false, &reading->shapes[item]);
}

static void describe_batch(batch_job *job, pxf_image *outputs)
{
    pxf_item_cursor cursor;
    if (pxf_item_cursor_begin(&cursor, job->chain, &job->batch, &job->failure) == PXF_OK) {
        if (job->feed.has_files)
            pxf_pool_run(job->chain->device->pool, tasks_for(job, job->batch.count), read_headers,
                         &(header_reading){&job->feed, outputs});
        pxf_error error;
        for (size_t item = 0; item < job->feed.end; item++)
            if (!is_skipped(job, item) &&
                describe_item(job, &cursor, item, &outputs[item], &error) != PXF_OK)
                pxf_feed_fail(&job->feed, item, &error);
    }
    pxf_item_cursor_end(&cursor);
}

static pxf_status open_job(batch_job *job, pxf_chain *chain, const pxf_batch *batch,
                           const pxf_item_loader *loader, const void *outputs, pxf_error *error)
{
    if (!chain || !batch)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s is NULL", chain ? "batch" : "chain");
    PXF_TRY(pxf_options_read(&job->batch, sizeof job->batch, batch, error));
    if (job->batch.count && (!job->batch.items || !outputs))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the batch's %s are NULL",
                        outputs ? "items" : "outputs");
    const pxf_layout layout = job->batch.file_layout;
    const pxf_layout_info *info = pxf_layout_name(layout) ? pxf_layout_describe(layout) : NULL;
    if (!info || info->yuv || info->samples != info->channels || layout == PXF_BANDS)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "files are read as rgb, bgr, rgba, bgra, gray or gray_alpha");
    if (job->batch.decode != PXF_DECODE_AUTO && job->batch.decode != PXF_DECODE_CPU)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the batch's `decode` is %d, which names nobody",
                        (int)job->batch.decode);
    /* All threads must draw by one seed. A value, too, may bring in a draw. */
    if (!job->batch.seed && (pxf_chain_uses(chain) & PXF_USES_DRAWS || job->batch.value_count)) {
        job->seed = pxf_chain_own_seed(chain);
        job->batch.seed = &job->seed;
    }
    job->chain = chain;
    job->outputs = outputs;
    job->geometries = NULL;
    job->graph = NULL;
    pxf_feed_open(&job->feed, &job->batch, loader, &chain->device->options.log, &job->failure);
    job->feed.told_of_alpha = pxf_chain_flattens_first(chain);
    return PXF_OK;
}

static pxf_status close_job(batch_job *job, pxf_error *error)
{
    pxf_feed_close(&job->feed);
    const pxf_status status = job->failure.status;
    return status == PXF_OK ? PXF_OK : pxf_fail_lines(error, status, "%s", job->failure.message);
}

pxf_status pxf_batch_describe(pxf_chain *chain, const pxf_batch *batch,
                              const pxf_item_loader *loader, pxf_image *outputs, pxf_error *error)
{
    batch_job job;
    PXF_TRY(open_job(&job, chain, batch, loader, outputs, error));
    describe_batch(&job, outputs);
    return close_job(&job, error);
}

pxf_status pxf_batch_locate(pxf_chain *chain, const pxf_batch *batch, const pxf_item_loader *loader,
                            pxf_geometry *geometries, pxf_error *error)
{
    batch_job job;
    PXF_TRY(open_job(&job, chain, batch, loader, geometries, error));
    job.geometries = geometries;
    for (pxf_geometry *one = geometries; one != geometries + job.batch.count; one++) {
        memset(one->matrix, 0, sizeof one->matrix);
        one->source_width = one->source_height = one->width = one->height = 0;
    }
    pxf_image *headers = calloc(job.batch.count + 1, sizeof *headers);
    if (headers)
        describe_batch(&job, headers);
    else
        job.failure.status = pxf_fail_memory(&job.failure, "a batch");
    free(headers);
    pxf_graph_destroy(job.graph);
    return close_job(&job, error);
}

pxf_status pxf_batch_run(pxf_chain *chain, const pxf_batch *batch, const pxf_item_loader *loader,
                         const pxf_image *outputs, pxf_error *error)
{
    batch_job job;
    PXF_TRY(open_job(&job, chain, batch, loader, outputs, error));
    job.feed.outputs = outputs;
    pxf_stream_call call;
    if (job.batch.count &&
        pxf_stream_call_begin(&call, chain, job.batch.stream, &job.failure) == PXF_OK) {
        job.chain = call.chain;
        run_batch(&job);
        pxf_stream_call_end(&call, job.failure.status, &job.failure);
    }
    pxf_chain_spend_seed(chain);
    return close_job(&job, error);
}
