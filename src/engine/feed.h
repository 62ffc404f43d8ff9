/* Hands out the items of a batch to any number of threads, reads those that are files, and keeps
 * the failure of the first item that fails. */
#ifndef PXF_ENGINE_FEED_H
#define PXF_ENGINE_FEED_H

#include "gpu/jpeg.h"

#include <pixfuse/batch.h>
#include <pthread.h>
#include <stdatomic.h>

typedef struct pxf_sound_jpeg {
    pxf_gpu_jpeg file;
    int32_t orientation; /* EXIF's */
    void *allocation;    /* for free(): the bytes of a file that had a path */
} pxf_sound_jpeg;

/* Gives the part that will be looked at of an upright picture of some shape. */
typedef struct pxf_needs_query {
    pxf_rect (*ask)(void *context, const pxf_image *shape);
    void *context;
} pxf_needs_query;

/* None starts a thread, and all may be called from several. */
typedef struct pxf_item_loader {
    /* Reads a file upright, into memory from pxf_image_create; without `pixels`, just its shape. */
    pxf_status (*load)(const pxf_item *item, bool pixels, uint64_t max_pixels, const pxf_log *log,
                       pxf_image *image, pxf_error *error);
    /* Optional. Whether a GPU may decode the file: `load` would read it, and make up nothing. */
    bool (*check_jpeg)(const pxf_item *item, uint64_t max_pixels, const pxf_log *log,
                       pxf_sound_jpeg *jpeg);
    /* Optional. As `load` with pixels, but it may ask, and leave all others undefined. */
    pxf_status (*load_part)(const pxf_item *item, pxf_needs_query query, uint64_t max_pixels,
                            const pxf_log *log, pxf_image *image, pxf_error *error);
} pxf_item_loader;

typedef struct pxf_feed {
    const pxf_batch *batch;
    const pxf_image *outputs; /* NULL unless the batch is run */
    const pxf_item_loader *loader;
    const pxf_log *log;
    bool has_files;
    atomic_size_t next;
    atomic_size_t end;         /* the count, or else the first item that has failed */
    atomic_bool told_of_alpha; /* or there is no need to */
    pthread_mutex_t lock;
    pxf_error *failure; /* its status is PXF_OK until there is one */
} pxf_feed;

void pxf_feed_open(pxf_feed *feed, const pxf_batch *batch, const pxf_item_loader *loader,
                   const pxf_log *log, pxf_error *failure);
void pxf_feed_close(pxf_feed *feed);

/* Starts again from the first item, with no failure. */
void pxf_feed_rewind(pxf_feed *feed);

/* The next item before `limit`; false if there is none, or an earlier one has failed. */
bool pxf_feed_take(pxf_feed *feed, size_t limit, size_t *item);

/* Keeps the error, with the item's name before it, unless an earlier item has failed. */
void pxf_feed_fail(pxf_feed *feed, size_t item, const pxf_error *error);

static inline bool pxf_item_is_file(const pxf_item *item)
{
    return item->path || item->bytes;
}

/* Reads an item that is a file. False, with the image zeroed, if it has failed or is skipped. */
bool pxf_feed_load(pxf_feed *feed, size_t item, bool pixels, pxf_image *image);
bool pxf_feed_load_part(pxf_feed *feed, size_t item, pxf_needs_query query, pxf_image *image);

static inline bool pxf_feed_check_jpeg(const pxf_feed *feed, size_t item, pxf_sound_jpeg *jpeg)
{
    const pxf_batch *batch = feed->batch;
    return feed->loader->check_jpeg &&
           feed->loader->check_jpeg(&batch->items[item], batch->max_pixels, feed->log, jpeg);
}

/* The layout in which the steps see an item. */
static inline pxf_layout pxf_feed_layout(const pxf_feed *feed, size_t item)
{
    const pxf_item *given = &feed->batch->items[item];
    return pxf_item_is_file(given) ? feed->batch->file_layout : given->image.layout;
}

#endif
