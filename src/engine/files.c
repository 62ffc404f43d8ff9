#include "engine/files.h"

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
    if (round->enough_jpegs && !(round->jpegs = calloc(round->most_files, sizeof *round->jpegs)))
        return pxf_fail_memory(error, "a batch");
    return PXF_OK;
}

pxf_status pxf_file_round_open(pxf_file_round *round, pxf_chain *chain, pxf_feed *feed,
                               pxf_gpu *gpu, pxf_error *error)
{
    const pxf_device_options *options = &chain->device->options;
    /* The CPU gains nothing from more files at once than it has threads. */
    const size_t most = PXF_MIN(feed->batch->count, gpu ? ROUND_FILES : (size_t)options->threads);
    *round = (pxf_file_round){.feed = feed,
                              .chain = chain,
                              .files = calloc(most, sizeof *round->files),
                              .gpu = gpu,
                              .most_files = most,
                              .most_bytes = options->max_memory
                                                ? PXF_MIN(options->max_memory, ROUND_BYTES)
                                                : ROUND_BYTES};
    return round->files ? find_decoder(round, error) : pxf_fail_memory(error, "a batch");
}

static bool is_full(const pxf_file_round *round)
{
    return round->bytes >= round->most_bytes ||
           (round->enough_jpegs && round->jpeg_count >= round->enough_jpegs);
}

static void read_files(void *context, int32_t task, int32_t worker)
{
    (void)task, (void)worker;
    pxf_file_round *round = context;
    size_t item;
    while (!is_full(round) && pxf_feed_take(round->feed, round->first + round->most_files, &item)) {
        pxf_round_file *file = &round->files[item - round->first];
        if (!pxf_item_is_file(&round->feed->batch->items[item]))
            continue;
        if (round->enough_jpegs && pxf_feed_check_jpeg(round->feed, item, &file->jpeg)) {
            const pxf_gpu_jpeg *jpeg = &file->jpeg.file;
            round->bytes += PXF_JPEG_CALLS_HELD * (jpeg->size + pxf_image_bytes(&jpeg->planes));
            round->jpeg_count++;
        } else if (pxf_feed_load(round->feed, item, true, &file->image)) {
            round->bytes += pxf_image_bytes(&file->image);
        }
    }
}

static void decode_on_cpu(void *context, int32_t index, int32_t worker)
{
    (void)worker;
    pxf_file_round *round = context;
    pxf_round_file *file = &round->files[index];
    if (!is_decoded_on_gpu(file))
        return;
    forget_jpeg(file);
    pxf_feed_load(round->feed, round->first + (size_t)index, true, &file->image);
}

static pxf_status decode_on_gpu(pxf_file_round *round, pxf_error *error)
{
    const pxf_round_file *end = round->files + (round->end - round->first);
    int32_t count = 0;
    for (const pxf_round_file *file = round->files; file < end; file++)
        if (is_decoded_on_gpu(file))
            round->jpegs[count++] = file->jpeg.file;
    if (!count)
        return PXF_OK;
    pxf_workspace *workspace = &round->chain->lanes[0];
    PXF_TRY(pxf_workspace_enter(workspace, round->gpu, error));
    pxf_queue *queue = pxf_workspace_queue(workspace, round->gpu);
    const pxf_status status = pxf_queue_decode_jpegs(queue, round->jpegs, count, error);
    pxf_queue_leave(queue);
    PXF_TRY(status);
    const pxf_gpu_jpeg *jpeg = round->jpegs;
    for (pxf_round_file *file = round->files; file < end; file++) {
        if (!is_decoded_on_gpu(file))
            continue;
        pxf_image planes;
        PXF_TRY(pxf_image_resolve(&jpeg++->planes, "input", &planes, error));
        PXF_TRY(pxf_storage_wrap_addresses(round->chain->device, &planes, &file->image, error));
    }
    return PXF_OK;
}

static void empty(pxf_file_round *round)
{
    for (size_t i = 0; i < round->end - round->first; i++) {
        pxf_image_destroy(&round->files[i].image);
        forget_jpeg(&round->files[i]);
    }
    round->first = round->end;
    round->bytes = 0;
    round->jpeg_count = 0;
}

bool pxf_file_round_next(pxf_file_round *round)
{
    const pxf_device *device = round->chain->device;
    empty(round);
    if (round->first >= round->feed->end)
        return false;
    const size_t tasks = PXF_MIN(round->most_files, (size_t)device->options.threads);
    pxf_pool_run(device->pool, (int32_t)tasks, read_files, round);
    round->end = round->feed->next;
    pxf_error error;
    const pxf_status status = decode_on_gpu(round, &error);
    if (status == PXF_ERROR_UNSUPPORTED) {
        pxf_log_write(round->feed->log, PXF_LOG_DETAIL, "%s, so the CPU decodes these files",
                      error.message);
        pxf_pool_run(device->pool, (int32_t)(round->end - round->first), decode_on_cpu, round);
    } else if (status != PXF_OK) {
        pxf_feed_fail(round->feed, round->first, &error);
    }
    return true;
}

void pxf_file_round_close(pxf_file_round *round)
{
    empty(round);
    free(round->files);
    free(round->jpegs);
}
