#include "engine/files.h"

#include "engine/needs.h"
#include "engine/storage.h"

#include <stdlib.h>

/* A round ends at either limit, or with enough JPEG files for a GPU's decoder. */
enum { ROUND_FILES = PXF_JPEG_MOST_FILES };
static const uint64_t ROUND_BYTES = (uint64_t)512 << 20;

static bool is_decoded_on_gpu(const pxf_round_file *file)
{
    return file->jpeg.file.bytes != NULL;
}

static void forget_jpeg(pxf_round_file *file)
{
    free(file->jpeg.allocation);
    file->jpeg = (pxf_sound_jpeg){0};
}

/* Under "auto" the pixels would depend on the choice of a device, so only a named GPU decodes. */
static pxf_status find_decoder(pxf_file_round *round, pxf_error *error)
{
    pxf_workspace *workspace = &round->chain->lanes[0];
    if (!round->gpu || round->gpu != pxf_device_named_gpu(round->chain->device) ||
        round->feed->batch->decode == PXF_DECODE_CPU)
        return PXF_OK;
    PXF_TRY(pxf_workspace_enter(workspace, round->gpu, error));
    pxf_queue *queue = pxf_workspace_queue(workspace, round->gpu);
    round->enough_jpegs = pxf_queue_jpeg_appetite(queue);
    pxf_queue_leave(queue);
    if (!round->enough_jpegs)
        return PXF_OK;
    round->chain->keeps_many = true;
    round->most_bytes /= 2; /* for the round ahead */
    round->ahead->files = calloc(round->most_files, sizeof *round->ahead->files);
    round->jpegs = calloc(round->most_files, sizeof *round->jpegs);
    return round->ahead->files && round->jpegs ? PXF_OK : pxf_fail_memory(error, "a batch");
}

pxf_status pxf_file_round_open(pxf_file_round *round, pxf_chain *chain, pxf_feed *feed,
                               pxf_gpu *gpu, pxf_error *error)
{
    const pxf_device_options *options = &chain->device->options;
    /* The CPU gains nothing from more files at once than it has threads. */
    const size_t most = PXF_MIN(feed->batch->count, gpu ? ROUND_FILES : (size_t)options->threads);
    *round = (pxf_file_round){.feed = feed,
                              .chain = chain,
                              .now = &round->both[0],
                              .ahead = &round->both[1],
                              .gpu = gpu,
                              .most_files = most,
                              .most_bytes = options->max_memory
                                                ? PXF_MIN(options->max_memory, ROUND_BYTES)
                                                : ROUND_BYTES};
    round->asks_needs =
        pxf_chain_may_need_part(chain) && pxf_chain_start_helpers(chain, NULL) == PXF_OK;
    round->now->files = calloc(most, sizeof *round->now->files);
    return round->now->files ? find_decoder(round, error) : pxf_fail_memory(error, "a batch");
}

/* --- On the threads --- */

typedef struct round_reading {
    pxf_file_round *round;
    pxf_round_items *into;
    bool undecoded; /* the round's staged files are still to be decoded */
    pxf_error decoding;
} round_reading;

static bool is_full(const pxf_file_round *round, const pxf_round_items *items)
{
    return items->bytes >= round->most_bytes ||
           (round->enough_jpegs && items->jpeg_count >= round->enough_jpegs);
}

static void decode_staged(round_reading *job)
{
    if (job->undecoded)
        job->decoding.status = pxf_queue_decode_jpegs(job->round->decoder, &job->decoding);
    job->undecoded = false;
}

/* The chain itself would have to be asked in turns, and may be at work on a GPU. */
static bool load_file(const pxf_file_round *round, int32_t task, size_t item, pxf_image *image)
{
    pxf_chain *helper;
    if (!round->asks_needs || pxf_chain_helper(round->chain, task, &helper, NULL) != PXF_OK)
        return pxf_feed_load(round->feed, item, true, image);
    pxf_item_cursor cursor;
    const bool loaded = pxf_item_cursor_begin(&cursor, helper, round->feed->batch, NULL) == PXF_OK
                            ? pxf_feed_load_needed(round->feed, &cursor, item, image)
                            : pxf_feed_load(round->feed, item, true, image);
    pxf_item_cursor_end(&cursor);
    return loaded;
}

static void read_files(void *context, int32_t task, int32_t worker)
{
    round_reading *job = context;
    const pxf_file_round *round = job->round;
    pxf_round_items *items = job->into;
    /* The queue is entered on the calling thread. */
    if (worker == 0)
        decode_staged(job);
    size_t item;
    while (!is_full(round, items) &&
           pxf_feed_take(round->feed, items->first + round->most_files, &item)) {
        pxf_round_file *file = &items->files[item - items->first];
        if (!pxf_item_is_file(&round->feed->batch->items[item]))
            continue;
        if (round->enough_jpegs && pxf_feed_check_jpeg(round->feed, item, &file->jpeg)) {
            const pxf_gpu_jpeg *jpeg = &file->jpeg.file;
            /* The calls that are held are those of both rounds. */
            items->bytes += PXF_JPEG_CALLS_HELD / 2 * (jpeg->size + pxf_image_bytes(&jpeg->planes));
            items->jpeg_count++;
        } else if (load_file(round, task, item, &file->image)) {
            items->bytes += pxf_image_bytes(&file->image);
        }
    }
}

static void read_round(round_reading *job)
{
    const pxf_file_round *round = job->round;
    const pxf_device *device = round->chain->device;
    job->into->first = round->feed->next;
    const size_t tasks = PXF_MIN(round->most_files, (size_t)device->options.threads);
    pxf_pool_run(device->pool, (int32_t)tasks, read_files, job);
    job->into->end = round->feed->next;
    decode_staged(job); /* if the other threads took every task */
}

static void decode_on_cpu(void *context, int32_t index, int32_t worker)
{
    (void)worker;
    const pxf_file_round *round = context;
    pxf_round_file *file = &round->now->files[index];
    if (!is_decoded_on_gpu(file))
        return;
    forget_jpeg(file);
    pxf_feed_load(round->feed, round->now->first + (size_t)index, true, &file->image);
}

/* --- On the GPU --- */

static pxf_status stage_jpegs(pxf_file_round *round, pxf_error *error)
{
    const pxf_round_items *items = round->now;
    int32_t count = 0;
    for (size_t i = 0; i < items->end - items->first; i++)
        if (is_decoded_on_gpu(&items->files[i]))
            round->jpegs[count++] = items->files[i].jpeg.file;
    pxf_workspace *workspace = &round->chain->lanes[0];
    PXF_TRY(pxf_workspace_enter(workspace, round->gpu, error));
    round->decoder = pxf_workspace_queue(workspace, round->gpu);
    return pxf_queue_stage_jpegs(round->decoder, round->jpegs, count, error);
}

static pxf_status decode_on_gpu(pxf_file_round *round, pxf_error *error)
{
    PXF_TRY(stage_jpegs(round, error));
    round_reading job = {.round = round, .into = round->ahead, .undecoded = true};
    read_round(&job);
    if (job.decoding.status != PXF_OK)
        return pxf_fail(error, job.decoding.status, "%s", job.decoding.message);
    const pxf_gpu_jpeg *jpeg = round->jpegs;
    for (size_t i = 0; i < round->now->end - round->now->first; i++) {
        pxf_round_file *file = &round->now->files[i];
        if (!is_decoded_on_gpu(file))
            continue;
        file->image = jpeg++->planes;
        PXF_TRY(pxf_storage_wrap_addresses(round->chain->device, &file->image, 1, error));
    }
    return PXF_OK;
}

/* --- From round to round --- */

static void empty(pxf_round_items *items)
{
    for (size_t i = 0; i < items->end - items->first; i++) {
        pxf_image_destroy(&items->files[i].image);
        forget_jpeg(&items->files[i]);
    }
    items->first = items->end;
    items->bytes = 0;
    items->jpeg_count = 0;
}

static void finish(pxf_file_round *round)
{
    if (round->decoder) {
        pxf_queue_release_jpegs(round->decoder);
        pxf_queue_leave(round->decoder);
        round->decoder = NULL;
    }
    empty(round->now);
}

bool pxf_file_round_next(pxf_file_round *round)
{
    finish(round);
    pxf_round_items *items = round->now;
    if (items->end >= round->feed->end)
        return false;
    if (round->ahead->end > round->ahead->first) {
        round->now = round->ahead;
        round->ahead = items;
        items = round->now;
    } else {
        read_round(&(round_reading){.round = round, .into = items});
    }
    pxf_error error;
    const pxf_status status = items->jpeg_count ? decode_on_gpu(round, &error) : PXF_OK;
    if (status == PXF_ERROR_UNSUPPORTED) {
        pxf_log_write(round->feed->log, PXF_LOG_DETAIL, "%s, so the CPU decodes these files",
                      error.message);
        pxf_pool_run(round->chain->device->pool, (int32_t)(items->end - items->first),
                     decode_on_cpu, round);
    } else if (status != PXF_OK) {
        pxf_feed_fail(round->feed, items->first, &error);
    }
    return true;
}

void pxf_file_round_close(pxf_file_round *round)
{
    finish(round);
    empty(round->ahead);
    free(round->now->files);
    free(round->ahead->files);
    free(round->jpegs);
}
