#include "engine/files.h"

#include "engine/needs.h"
#include "engine/storage.h"

#include <stdlib.h>

/* A round ends at either limit. */
enum { ROUND_FILES = 1024 };
static const uint64_t ROUND_BYTES = (uint64_t)512 << 20;

/* Under "auto" the pixels would depend on the choice of a device, so only a named GPU decodes. */
static pxf_status find_decoder(pxf_file_round *round, pxf_error *error)
{
    pxf_workspace *workspace = &round->chain->lanes[0];
    if (!round->gpu || round->gpu != pxf_device_named_gpu(round->chain->device) ||
        round->feed->batch->decode == PXF_DECODE_CPU)
        return PXF_OK;
    PXF_TRY(pxf_workspace_enter(workspace, round->gpu, error));
    pxf_queue *queue = pxf_workspace_queue(workspace, round->gpu);
    round->appetite = pxf_queue_jpeg_appetite(queue);
    pxf_queue_leave(queue);
    if (!round->appetite)
        return PXF_OK;
    round->chain->keeps_many = true;
    round->staged = calloc(round->most_files, sizeof(pxf_round_file *));
    return round->staged ? PXF_OK : pxf_fail_memory(error, "a batch");
}

pxf_status pxf_file_round_open(pxf_file_round *round, pxf_chain *chain, pxf_feed *feed,
                               pxf_gpu *gpu, pxf_error *error)
{
    const pxf_device_options *options = &chain->device->options;
    /* The CPU gains nothing from more files at once than it has threads. */
    const size_t most = PXF_MIN(feed->batch->count, gpu ? ROUND_FILES : (size_t)options->threads);
    *round = (pxf_file_round){
        .feed = feed,
        .chain = chain,
        .gpu = gpu,
        .most_files = most,
        .most_bytes = options->max_memory ? PXF_MIN(options->max_memory, ROUND_BYTES) : ROUND_BYTES,
        .lock = PTHREAD_MUTEX_INITIALIZER};
    round->asks_needs =
        pxf_chain_may_need_part(chain) && pxf_chain_start_helpers(chain, NULL) == PXF_OK;
    round->files = calloc(most, sizeof *round->files);
    return round->files ? find_decoder(round, error) : pxf_fail_memory(error, "a batch");
}

/* --- On the GPU --- */

static size_t item_of(const pxf_file_round *round, const pxf_round_file *file)
{
    return round->first + (size_t)(file - round->files);
}

static pxf_status begin_decoding(pxf_file_round *round, pxf_error *error)
{
    pxf_workspace *workspace = &round->chain->lanes[0];
    PXF_TRY(pxf_workspace_enter(workspace, round->gpu, error));
    pxf_queue *queue = pxf_workspace_queue(workspace, round->gpu);
    const pxf_status status = pxf_queue_begin_jpegs(queue, error);
    if (status == PXF_OK)
        round->decoder = queue;
    else
        pxf_queue_leave(queue);
    return status;
}

static void stage(pxf_file_round *round, pxf_round_file *file)
{
    pxf_gpu_jpeg *jpeg = &file->jpeg.file;
    round->bytes += PXF_JPEG_ROUNDS_HELD * (jpeg->size + pxf_image_bytes(&jpeg->planes));
    pxf_error error;
    pxf_status status = pxf_queue_stage_jpeg(round->decoder, jpeg, &error);
    free(file->jpeg.allocation);
    if (status == PXF_OK) {
        file->image = jpeg->planes;
        status = pxf_storage_wrap_addresses(round->chain->device, &file->image, 1, &error);
    }
    if (status != PXF_OK) {
        pxf_feed_fail(round->feed, item_of(round, file), &error);
        return;
    }
    pthread_mutex_lock(&round->lock);
    round->staged[round->staged_count++] = file;
    pthread_mutex_unlock(&round->lock);
}

/* Gives the decoder one call's files, if at least so many are waiting. */
static bool decode_staged(pxf_file_round *round, int32_t least)
{
    pthread_mutex_lock(&round->lock);
    const int32_t count =
        (int32_t)PXF_MIN(round->staged_count - round->decoded_count, (size_t)round->appetite);
    pthread_mutex_unlock(&round->lock);
    if (count < least)
        return false;
    pxf_round_file *const *files = round->staged + round->decoded_count;
    const pxf_gpu_jpeg *jpegs[PXF_JPEG_MOST_FILES];
    for (int32_t i = 0; i < count; i++)
        jpegs[i] = &files[i]->jpeg.file;
    round->decoded_count += (size_t)count;
    pxf_error error;
    const pxf_status status = pxf_queue_decode_jpegs(round->decoder, jpegs, count, &error);
    for (int32_t i = 0; status != PXF_OK && i < count; i++) {
        if (status == PXF_ERROR_UNSUPPORTED)
            pxf_image_destroy(&files[i]->image);
        else
            pxf_feed_fail(round->feed, item_of(round, files[i]), &error);
    }
    if (status == PXF_ERROR_UNSUPPORTED && !round->any_refused)
        pxf_log_write(round->feed->log, PXF_LOG_DETAIL, "%s, so the CPU decodes those files",
                      error.message);
    round->any_refused |= status == PXF_ERROR_UNSUPPORTED;
    return true;
}

/* --- On the threads --- */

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
    pxf_file_round *round = context;
    for (;;) {
        /* The queue is entered on the calling thread. */
        while (worker == 0 && round->decoder && decode_staged(round, round->appetite))
            continue;
        size_t item;
        if (round->bytes >= round->most_bytes ||
            !pxf_feed_take(round->feed, round->first + round->most_files, &item))
            return;
        pxf_round_file *file = &round->files[item - round->first];
        if (!pxf_item_is_file(&round->feed->batch->items[item]))
            continue;
        if (round->decoder && pxf_feed_check_jpeg(round->feed, item, &file->jpeg))
            stage(round, file);
        else if (load_file(round, task, item, &file->image))
            round->bytes += pxf_image_bytes(&file->image);
    }
}

static void decode_refused(void *context, int32_t index, int32_t worker)
{
    (void)worker;
    const pxf_file_round *round = context;
    pxf_round_file *file = round->staged[index];
    if (file->image.storage)
        return;
    file->jpeg = (pxf_sound_jpeg){0};
    pxf_feed_load(round->feed, item_of(round, file), true, &file->image);
}

/* --- From round to round --- */

static void finish(pxf_file_round *round)
{
    if (round->decoder) {
        pxf_queue_release_jpegs(round->decoder);
        pxf_queue_leave(round->decoder);
        round->decoder = NULL;
    }
    for (size_t i = 0; i < round->end - round->first; i++) {
        pxf_image_destroy(&round->files[i].image);
        round->files[i].jpeg = (pxf_sound_jpeg){0};
    }
    round->first = round->end;
    round->bytes = round->staged_count = round->decoded_count = 0;
    round->any_refused = false;
}

bool pxf_file_round_next(pxf_file_round *round)
{
    finish(round);
    if (round->end >= round->feed->end)
        return false;
    pxf_error error;
    if (round->appetite && begin_decoding(round, &error) != PXF_OK) {
        pxf_feed_fail(round->feed, round->first, &error);
        return false;
    }
    const pxf_device *device = round->chain->device;
    const size_t tasks = PXF_MIN(round->most_files, (size_t)device->options.threads);
    pxf_pool_run(device->pool, (int32_t)tasks, read_files, round);
    round->end = round->feed->next;
    while (round->decoder && decode_staged(round, 1))
        continue;
    if (round->any_refused)
        pxf_pool_run(device->pool, (int32_t)round->staged_count, decode_refused, round);
    return true;
}

void pxf_file_round_close(pxf_file_round *round)
{
    finish(round);
    pthread_mutex_destroy(&round->lock);
    free(round->files);
    free(round->staged);
}
