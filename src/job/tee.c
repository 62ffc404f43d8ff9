#include "job/tee.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* A decoder fills a piece with all its threads, while the sources take the pieces before it. */
enum { PIECE_BYTES = 2 << 20, PIECES = 4, BUDGET_PARTS = 8 };

typedef struct outlet {
    pxf_job_source *source;
    int32_t next; /* row; INT32_MAX once it has left */
} outlet;

struct pxf_tee {
    pxf_image ring; /* row y is at y % height, which is a multiple of `piece` or has every row */
    int32_t piece, height;
    int32_t known_parts; /* in the decoding reader's inventory at the start */

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    int32_t decoded;
    bool decoding;
    pxf_error failure;
    int32_t count;
    outlet outlets[];
};

bool pxf_sources_read_alike(const pxf_job_source *a, const pxf_job_source *b)
{
    if (!a->reader || !b->reader)
        return false;
    const pxf_file_info *one = pxf_reader_info(a->reader), *other = pxf_reader_info(b->reader);
    const pxf_colour_space spaces[] = {pxf_source_colour_space(a), pxf_source_colour_space(b)};
    return pxf_shape_equal(&one->shape, &other->shape) && one->shrink == other->shrink &&
           one->coding.form == other->coding.form && !one->tailored && !other->tailored &&
           one->converted == other->converted &&
           (!one->converted || pxf_colour_space_equal(&spaces[0], &spaces[1]));
}

pxf_status pxf_tee_open(pxf_job_source *const *sources, int32_t count, bool whole, pxf_error *error)
{
    pxf_job_source *first = sources[0];
    pxf_tee *tee = calloc(1, sizeof *tee + (size_t)count * sizeof *tee->outlets);
    if (!tee)
        return pxf_fail_memory(error, first->name);
    pthread_mutex_init(&tee->lock, NULL);
    pthread_cond_init(&tee->changed, NULL);
    for (; tee->count < count; tee->count++) {
        tee->outlets[tee->count].source = sources[tee->count];
        sources[tee->count]->tee = tee;
    }
    const uint64_t bytes =
        PXF_MIN(PIECE_BYTES, pxf_budget_left(first->budget) / BUDGET_PARTS / PIECES);
    tee->ring = pxf_image_shape(&first->image);
    tee->height = first->image.height;
    tee->piece = (int32_t)PXF_MAX(bytes / pxf_image_row_bytes(&first->image), 1);
    tee->ring.height = whole ? tee->height : PXF_MIN(PIECES * tee->piece, tee->height);
    tee->known_parts = pxf_reader_info(first->reader)->metadata.inventory.count;
    PXF_TRY(
        pxf_source_hold(first, pxf_image_bytes(&tee->ring), "the rows that results share", error));
    return pxf_image_create(NULL, PXF_ON_HOST, &tee->ring, error);
}

static uint8_t *row_at(const pxf_tee *tee, int32_t y)
{
    return (uint8_t *)tee->ring.data + tee->ring.stride * (y % tee->ring.height);
}

static int32_t next_piece(const pxf_tee *tee)
{
    return PXF_MIN(tee->piece, tee->height - tee->decoded);
}

static pxf_status decode_piece(pxf_tee *tee, pxf_error *error)
{
    pxf_reader *reader = tee->outlets[0].source->reader;
    const int32_t rows = next_piece(tee);
    PXF_TRY(pxf_reader_read(reader, row_at(tee, tee->decoded), tee->ring.stride, rows, error));
    for (int32_t i = 1; tee->decoded + rows == tee->height && i < tee->count; i++)
        PXF_TRY(
            pxf_reader_catch_up(tee->outlets[i].source->reader, reader, tee->known_parts, error));
    return PXF_OK;
}

pxf_status pxf_tee_fill(pxf_tee *tee, pxf_watch watch, pxf_image *image, pxf_error *error)
{
    for (; tee->decoded < tee->height; tee->decoded += next_piece(tee)) {
        if (watch.cancelled(watch.user))
            return pxf_fail(error, PXF_ERROR_CANCELLED, "%s: stopped, and nothing is written",
                            tee->outlets[0].source->name);
        PXF_TRY(decode_piece(tee, error));
    }
    *image = tee->ring;
    return PXF_OK;
}

static outlet *outlet_of(const pxf_job_source *source)
{
    outlet *found = source->tee->outlets;
    while (found->source != source)
        found++;
    return found;
}

static bool has_room(const pxf_tee *tee)
{
    for (int32_t i = 0; i < tee->count; i++)
        if (tee->decoded + next_piece(tee) - tee->outlets[i].next > tee->ring.height)
            return false;
    return true;
}

/* With the lock held, which it lets go meanwhile. */
static void decode_or_wait(pxf_tee *tee)
{
    if (tee->decoding || !has_room(tee)) {
        pthread_cond_wait(&tee->changed, &tee->lock);
        return;
    }
    pxf_error error;
    tee->decoding = true;
    pthread_mutex_unlock(&tee->lock);
    const pxf_status status = decode_piece(tee, &error);
    pthread_mutex_lock(&tee->lock);
    tee->decoding = false;
    if (status == PXF_OK)
        tee->decoded += next_piece(tee);
    else
        tee->failure = error;
    pthread_cond_broadcast(&tee->changed);
}

pxf_status pxf_tee_read(const pxf_job_source *source, void *rows, ptrdiff_t stride, int32_t count,
                        pxf_error *error)
{
    pxf_tee *tee = source->tee;
    outlet *self = outlet_of(source);
    const size_t bytes = pxf_image_row_bytes(&tee->ring);
    pthread_mutex_lock(&tee->lock);
    while (count > 0 && tee->failure.status == PXF_OK) {
        const int32_t ready = PXF_MIN(count, tee->decoded - self->next);
        if (ready == 0) {
            decode_or_wait(tee);
            continue;
        }
        pthread_mutex_unlock(&tee->lock);
        for (int32_t y = 0; y < ready; y++, rows = (uint8_t *)rows + stride)
            memcpy(rows, row_at(tee, self->next + y), bytes);
        pthread_mutex_lock(&tee->lock);
        self->next += ready;
        count -= ready;
        pthread_cond_broadcast(&tee->changed);
    }
    const pxf_status status = tee->failure.status;
    if (status != PXF_OK && error)
        *error = tee->failure;
    pthread_mutex_unlock(&tee->lock);
    return status;
}

void pxf_tee_leave(const pxf_job_source *source)
{
    pxf_tee *tee = source->tee;
    pthread_mutex_lock(&tee->lock);
    outlet_of(source)->next = INT32_MAX;
    pthread_cond_broadcast(&tee->changed);
    pthread_mutex_unlock(&tee->lock);
}

void pxf_tee_close(pxf_tee *tee)
{
    if (!tee)
        return;
    for (int32_t i = 0; i < tee->count; i++)
        tee->outlets[i].source->tee = NULL;
    pxf_image_destroy(&tee->ring);
    pthread_cond_destroy(&tee->changed);
    pthread_mutex_destroy(&tee->lock);
    free(tee);
}
