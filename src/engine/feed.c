#include "engine/feed.h"

#include "base/image.h"

void pxf_feed_open(pxf_feed *feed, const pxf_batch *batch, const pxf_item_loader *loader,
                   const pxf_log *log, pxf_error *failure)
{
    *feed = (pxf_feed){.batch = batch, .loader = loader, .log = log, .failure = failure};
    pthread_mutex_init(&feed->lock, NULL);
    for (size_t i = 0; i < batch->count; i++) {
        feed->has_files |= pxf_item_is_file(&batch->items[i]);
        if (batch->skipped)
            batch->skipped[i] = false;
    }
    pxf_feed_rewind(feed);
}

void pxf_feed_close(pxf_feed *feed)
{
    pthread_mutex_destroy(&feed->lock);
}

void pxf_feed_rewind(pxf_feed *feed)
{
    feed->next = 0;
    feed->end = feed->batch->count;
    feed->failure->status = PXF_OK;
}

bool pxf_feed_take(pxf_feed *feed, size_t limit, size_t *item)
{
    *item = feed->next;
    while (*item < limit && *item < feed->end)
        if (atomic_compare_exchange_weak(&feed->next, item, *item + 1))
            return true;
    return false;
}

/* Items are handed out in order, so every one before a failure is done or under way. */
static void keep_failure(pxf_feed *feed, size_t item, const char *path, const pxf_error *error)
{
    const size_t number = feed->batch->first_index + item;
    pthread_mutex_lock(&feed->lock);
    if (item < feed->end) {
        feed->end = item;
        pxf_error_set_lines(feed->failure, error->status, "%s", error->message);
        if (path)
            pxf_error_prefix(feed->failure, "item %zu (%s)", number, path);
        else
            pxf_error_prefix(feed->failure, "item %zu", number);
    }
    pthread_mutex_unlock(&feed->lock);
}

void pxf_feed_fail(pxf_feed *feed, size_t item, const pxf_error *error)
{
    keep_failure(feed, item, feed->batch->items[item].path, error);
}

/* Running out of memory says nothing about a file. */
static bool blames_the_file(pxf_status status)
{
    return status != PXF_ERROR_MEMORY && status != PXF_ERROR_CANCELLED;
}

static bool load(pxf_feed *feed, size_t item, bool pixels, pxf_needs_query query, pxf_image *image)
{
    const pxf_batch *batch = feed->batch;
    const size_t number = batch->first_index + item;
    pxf_error error;
    *image = (pxf_image){0};
    const pxf_item *given = &batch->items[item];
    const pxf_log *log = pixels ? feed->log : NULL;
    const pxf_status status =
        query.ask && feed->loader->load_part
            ? feed->loader->load_part(given, query, batch->max_pixels, log, image, &error)
            : feed->loader->load(given, pixels, batch->max_pixels, log, image, &error);
    const bool skipped = status != PXF_OK && batch->skipped && blames_the_file(status);
    if (batch->skipped)
        batch->skipped[item] = skipped;
    if (skipped) {
        if (pixels)
            pxf_log_write(feed->log, PXF_LOG_NOTICE, "item %zu is skipped: %s", number,
                          error.message);
    } else if (status != PXF_OK) {
        /* The loader's message has the path. */
        keep_failure(feed, item, NULL, &error);
    } else if (pixels && pxf_layout_describe(image->layout)->alpha &&
               !pxf_layout_describe(batch->file_layout)->alpha &&
               !atomic_exchange(&feed->told_of_alpha, true)) {
        pxf_log_write(feed->log, PXF_LOG_NOTICE,
                      "item %zu has alpha, which is dropped as files are read as %s: to keep it, "
                      "ask for a layout with alpha",
                      number, pxf_layout_name(batch->file_layout));
    }
    return status == PXF_OK;
}

bool pxf_feed_load(pxf_feed *feed, size_t item, bool pixels, pxf_image *image)
{
    return load(feed, item, pixels, (pxf_needs_query){0}, image);
}

bool pxf_feed_load_part(pxf_feed *feed, size_t item, pxf_needs_query query, pxf_image *image)
{
    return load(feed, item, true, query, image);
}
