#include "engine/round.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Of the three zones together. A third holds 256 photographs, or 64 frames of 1080p. */
    MOST_BYTES = 1536 << 20,
    /* An image with a buffer to itself is worth a copy into a zone up to this size: the copy is one
     * command, where a launch of its own is several and leaves most of a GPU idle. */
    MOST_GATHERED_BYTES = 2 << 20,
    /* A zone is sized when only its first item is known, which may be the smallest of a ragged
     * batch. So allow each item this many times as much, and at least a small photograph's size. */
    ROOM_FACTOR = 3,
    ROOM_BYTES = 512 << 10,
    MOST_ROOM_BYTES = 64 << 20,
};

/* One attempt at placing an item. */
typedef struct attempt {
    pxf_round *round;
    const pxf_plan *plan;
    const pxf_request *request;
    const pxf_rect *needed;
    pxf_view *views;
    size_t demand[PXF_ZONES]; /* the item's bytes, which follow those that are `used` */
} attempt;

/* A pass wants memory to point at even where it reads nothing, as in the border of a pad. */
static size_t lay_out(pxf_view *view, const pxf_slot *slot, pxf_rect rect)
{
    return pxf_view_lay_out(view, &slot->shape,
                            pxf_rect_empty(rect) ? (pxf_rect){0, 0, 1, 1} : rect);
}

/* Sets a slot's view to the next bytes of a zone, be there room for them or not. */
static size_t carve(attempt *item, int32_t kind, int32_t slot, pxf_rect rect)
{
    const pxf_zone *zone = &item->round->zones[kind];
    pxf_view *view = &item->views[slot];
    size_t bytes = lay_out(view, &item->plan->slots[slot], rect);
    pxf_view_place(view, zone->memory, zone->used + item->demand[kind]);
    item->demand[kind] += bytes;
    return bytes;
}

static bool is_laid_out(const pxf_image *image)
{
    return pxf_image_on_gpu(image) && pxf_slab_is_own_buffer(image->storage->slab);
}

bool pxf_image_shares_buffer(const pxf_image *image)
{
    if (!pxf_image_on_gpu(image) || !image->storage->for_passes)
        return false;
    const pxf_slab *slab = image->storage->slab;
    return slab->storage_count > 1 || pxf_memory_is_address_space(slab->memory);
}

/* Whether the passes should work on a caller's image where it is. */
static bool stays(const pxf_round *round, const pxf_image *image)
{
    return pxf_image_shares_buffer(image) ||
           (is_laid_out(image) && (image->storage->bytes > MOST_GATHERED_BYTES ||
                                   (round->items == 0 && round->items_to_come == 1)));
}

/* Gives a slot room in a zone for `rect` of the caller's `outside`, and lists the move. */
static void add_parcel(attempt *item, int32_t kind, int32_t slot, const pxf_image *image,
                       const pxf_view *outside, pxf_rect rect)
{
    pxf_round *round = item->round;
    pxf_parcels *list = kind == PXF_ZONE_INPUTS ? &round->arrivals : &round->departures;
    assert(list->count < list->capacity);
    pxf_parcel *parcel = &list->at[list->count++];
    parcel->verbatim = is_laid_out(image);
    parcel->bytes = carve(item, kind, slot, parcel->verbatim ? outside->valid : rect);
    parcel->inside = item->views[slot];
    parcel->outside = *outside;
    assert(!parcel->verbatim || parcel->bytes == image->storage->bytes);
    /* Plain memory of our own, such as a decoded file's, is copied as its upload is queued. */
    const bool staged = kind == PXF_ZONE_INPUTS && image->storage && !image->storage->slab->memory;
    round->uses_host |= !outside->memory && !staged;
}

static bool same_pixels(const pxf_view *a, const pxf_view *b)
{
    for (int32_t p = 0; p < PXF_MAX_PLANES; p++)
        if (a->plane[p].data != b->plane[p].data || a->plane[p].offset != b->plane[p].offset ||
            a->plane[p].stride != b->plane[p].stride)
            return false;
    return a->memory == b->memory && a->pixel_stride == b->pixel_stride &&
           a->channel_stride == b->channel_stride && pxf_shape_equal(&a->shape, &b->shape);
}

static void place_source(attempt *item, int32_t slot, const pxf_image *image)
{
    pxf_round *round = item->round;
    const pxf_slot *described = &item->plan->slots[slot];
    pxf_rect needed = item->needed[slot];
    if (stays(round, image)) {
        item->views[slot] = image->storage->view;
        return;
    }
    if (pxf_rect_empty(needed)) {
        carve(item, PXF_ZONE_INPUTS, slot, needed);
        return;
    }
    pxf_view outside = pxf_image_view(image, &described->shape, 0, 0);
    size_t *latest = &round->latest_arrival[described->source % PXF_REMEMBERED_SOURCES];
    const pxf_parcel *before =
        *latest < round->arrivals.count ? &round->arrivals.at[*latest] : NULL;
    bool repeated = before && same_pixels(&before->outside, &outside);
    if (repeated && pxf_rect_contains(before->inside.valid, needed)) {
        item->views[slot] = before->inside;
        return;
    }
    /* A second image is usually common to all items, so a modest one crosses whole, and once. */
    bool whole = described->source > 0 && pxf_image_bytes(image) <= MOST_ROOM_BYTES &&
                 (repeated || pxf_image_bytes(image) <= MOST_GATHERED_BYTES);
    *latest = round->arrivals.count;
    add_parcel(item, PXF_ZONE_INPUTS, slot, image, &outside, whole ? outside.valid : needed);
}

static void place_slots(attempt *item)
{
    const pxf_plan *plan = item->plan;
    const pxf_image *output = &item->request->output;
    bool direct = stays(item->round, output);
    for (int32_t slot = 0; slot < plan->slot_count; slot++) {
        if (plan->slots[slot].source >= 0) {
            const pxf_image *image = pxf_request_source(item->request, plan->slots[slot].source);
            place_source(item, slot, image);
            direct = direct && !pxf_images_overlap(image, output);
        } else if (slot != plan->output_slot) {
            carve(item, PXF_ZONE_BETWEEN, slot, item->needed[slot]);
        }
    }
    if (direct) {
        item->views[plan->output_slot] = output->storage->view;
        return;
    }
    pxf_view outside = pxf_image_view(output, &plan->slots[plan->output_slot].shape, 0, 0);
    add_parcel(item, PXF_ZONE_RESULTS, plan->output_slot, output, &outside, outside.valid);
}

static bool overflows(const attempt *item, int32_t kind)
{
    const pxf_zone *zone = &item->round->zones[kind];
    return item->demand[kind] > zone->capacity - zone->used;
}

/* Places the item if the zones have room for it. Else only its `demand` tells of the attempt. */
static bool try_to_place(attempt *item)
{
    pxf_round *round = item->round;
    size_t arrivals = round->arrivals.count, departures = round->departures.count;
    memset(item->demand, 0, sizeof item->demand);
    place_slots(item);
    for (int32_t kind = 0; kind < PXF_ZONES; kind++) {
        if (overflows(item, kind)) {
            round->arrivals.count = arrivals;
            round->departures.count = departures;
            return false;
        }
    }
    for (int32_t kind = 0; kind < PXF_ZONES; kind++)
        round->zones[kind].used += item->demand[kind];
    round->items++;
    return true;
}

/* Borrows a buffer for this item's `demand` and, within `limit`, for the items to come. */
static pxf_status open_zone(pxf_round *round, pxf_zone *zone, pxf_gpu *gpu, size_t demand,
                            size_t limit, pxf_error *error)
{
    uint64_t items = PXF_MIN(PXF_MAX(round->items_to_come, 1), PXF_ROUND_ITEMS);
    uint64_t least = PXF_MAX(items * demand, zone->least);
    uint64_t roomy =
        PXF_MAX(items * demand * ROOM_FACTOR, PXF_MIN(items * ROOM_BYTES, MOST_ROOM_BYTES));
    size_t bytes = PXF_MIN(items > 1 ? PXF_MAX(least, roomy) : least, limit);
    PXF_TRY(pxf_workspace_enter(round->workspace, gpu, error));
    pxf_queue *queue = pxf_workspace_queue(round->workspace, gpu);
    pxf_status status = pxf_workspace_take_buffer(round->workspace, queue, PXF_MIN(least, limit),
                                                  &bytes, &zone->memory, &zone->block, error);
    /* Less room only makes for more rounds. */
    while (status == PXF_ERROR_MEMORY && bytes > demand) {
        bytes = PXF_MAX(bytes / 4, demand);
        status = pxf_workspace_take_buffer(round->workspace, queue, bytes, &bytes, &zone->memory,
                                           &zone->block, error);
    }
    pxf_queue_leave(queue);
    /* Threads that overfill a zone leave it full, and a view must start at a multiple of 256. */
    zone->capacity = status == PXF_OK ? PXF_MIN(bytes, limit) / 256 * 256 : 0;
    return status;
}

/* After a failed attempt: opens the zones that the item lacks, unless it must wait or cannot fit.
 */
static pxf_status make_room(const attempt *item, const pxf_runner *runner, pxf_round_fit *fit,
                            pxf_error *error)
{
    pxf_round *round = item->round;
    pxf_gpu *gpu = runner->pass_gpus[0];
    size_t limit = PXF_MIN(pxf_device_cache_limit(runner->device, gpu, MOST_BYTES) / PXF_ZONES,
                           pxf_gpu_get_limits(gpu)->buffer_bytes);
    *fit = PXF_FITS;
    for (int32_t kind = 0; kind < PXF_ZONES && *fit != PXF_FITS_NO_ROUND; kind++) {
        pxf_zone *zone = &round->zones[kind];
        if (item->demand[kind] > limit) {
            *fit = PXF_FITS_NO_ROUND;
        } else if (overflows(item, kind) && zone->block) {
            *fit = PXF_FITS_NEXT_ROUND;
            zone->least = PXF_MIN(2 * zone->capacity, limit);
        }
    }
    for (int32_t kind = 0; kind < PXF_ZONES && *fit == PXF_FITS; kind++)
        if (overflows(item, kind))
            PXF_TRY(open_zone(round, &round->zones[kind], gpu, item->demand[kind], limit, error));
    return PXF_OK;
}

static bool reserve_parcels(pxf_parcels *list, size_t more)
{
    if (list->count + more <= list->capacity)
        return true;
    size_t capacity = 2 * (list->count + more);
    pxf_parcel *grown = realloc(list->at, capacity * sizeof *grown);
    if (grown)
        *list = (pxf_parcels){grown, list->count, capacity};
    return grown != NULL;
}

pxf_status pxf_round_place(pxf_round *round, pxf_runner *runner, const pxf_request *request,
                           pxf_round_fit *fit, pxf_error *error)
{
    const pxf_lane *lane = &runner->lanes[0];
    attempt item = {round, runner->plan, request, lane->needed, lane->views, {0}};
    if (!reserve_parcels(&round->arrivals, (size_t)runner->plan->slot_count) ||
        !reserve_parcels(&round->departures, 1))
        return pxf_fail_memory(error, "a batch");
    *fit = round->items < PXF_ROUND_ITEMS ? PXF_FITS : PXF_FITS_NEXT_ROUND;
    while (*fit == PXF_FITS && !try_to_place(&item))
        PXF_TRY(make_room(&item, runner, fit, error));
    return PXF_OK;
}

bool pxf_round_place_between(const pxf_round *round, atomic_size_t *used, const pxf_runner *runner)
{
    const pxf_plan *plan = runner->plan;
    const pxf_lane *lane = &runner->lanes[0];
    const pxf_zone *zone = &round->zones[PXF_ZONE_BETWEEN];
    for (int32_t slot = 0; slot < plan->slot_count; slot++) {
        if (plan->slots[slot].source >= 0 || slot == plan->output_slot)
            continue;
        const size_t bytes = lay_out(&lane->views[slot], &plan->slots[slot], lane->needed[slot]);
        const size_t start = atomic_fetch_add(used, bytes);
        if (start + bytes > zone->capacity)
            return false;
        pxf_view_place(&lane->views[slot], zone->memory, start);
    }
    return true;
}

void pxf_round_reset(pxf_round *round)
{
    for (pxf_zone *zone = round->zones; zone < round->zones + PXF_ZONES; zone++) {
        pxf_workspace_give_back(zone->block);
        *zone = (pxf_zone){.least = zone->least};
    }
    round->arrivals.count = round->departures.count = round->items = 0;
    round->uses_host = false;
}

void pxf_round_free(pxf_round *round)
{
    pxf_round_reset(round);
    free(round->arrivals.at);
    free(round->departures.at);
}
