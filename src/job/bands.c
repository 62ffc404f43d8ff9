#include "job/bands.h"

#include "base/text.h"
#include "gpu/registry.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* Enough bands that filling and draining the pipeline is a small part of the time, */
    WANTED_BANDS = 24,
    /* each large enough to be worth a hand-over between threads, and small enough for the cache. */
    LEAST_BAND_BYTES = 256 << 10,
    MOST_BAND_BYTES = 2 << 20,
    /* A GPU pays more for each run, and has no use for the host's cache. */
    GPU_BAND_BYTES = 16 << 20,
    /* The rows that two bands both need are filtered twice: a band is this many times as high, */
    HALO_RATIO = 8,
    /* unless that takes more than this. */
    HALO_BAND_BYTES = 16 << 20,
};

typedef struct planner {
    const pxf_route *route;
    pxf_image input;
    uint64_t input_row, output_row; /* the bytes that each takes in our buffers */
    int32_t widest_span;            /* of the last cut, before any sharing */
    const char *whole_step;
    pxf_error *error;
} planner;

static pxf_status needs(planner *p, int32_t first, int32_t rows, pxf_rect *needed)
{
    const pxf_image *result = &p->route->result;
    pxf_rect wanted = {0, first, result->width, PXF_MIN(rows, result->height - first)};
    const pxf_run_options moment = pxf_source_moment(p->route->source);
    return pxf_chain_needs_with(p->route->chain, &p->input, &moment, wanted, needed, &p->whole_step,
                                p->error);
}

/* Each band keeps the rows that any later one needs, since a file is read only once. */
static pxf_status find_spans(planner *p, pxf_bands *bands)
{
    int32_t first = p->input.height, end = 0;
    for (int32_t i = bands->count - 1; i >= 0; i--) {
        pxf_rect needed;
        PXF_TRY(needs(p, i * bands->rows, bands->rows, &needed));
        bool empty = pxf_rect_empty(needed);
        first = empty ? first : PXF_MIN(first, needed.y);
        bands->spans[i] = (pxf_span){first, empty ? 0 : needed.y + needed.height};
    }
    for (pxf_span *span = bands->spans; span < bands->spans + bands->count; span++) {
        span->end = end = PXF_MAX(end, span->end);
        span->first = PXF_MIN(span->first, span->end);
        bands->held_rows = PXF_MAX(bands->held_rows, span->end - span->first);
    }
    p->widest_span = bands->held_rows;
    bands->shared = (int64_t)bands->held_rows * bands->slots >= end - first;
    if (bands->shared && bands->held_rows > 0) {
        bands->held_rows = end - first;
        for (int32_t i = 0; i < bands->count; i++)
            bands->spans[i] = (pxf_span){first, PXF_MAX(first, bands->spans[i].end)};
    }
    return PXF_OK;
}

static pxf_status cut(planner *p, int32_t rows, int32_t slots, pxf_bands *bands)
{
    int32_t height = p->route->result.height;
    free(bands->spans);
    *bands = (pxf_bands){.rows = PXF_MIN(rows, height)};
    bands->count = (height + bands->rows - 1) / bands->rows;
    bands->slots = PXF_MIN(slots, bands->count);
    bands->spans = calloc((size_t)bands->count, sizeof *bands->spans);
    if (!bands->spans)
        return pxf_fail_memory(p->error, "a list of bands");
    return p->route->source->reader ? find_spans(p, bands) : PXF_OK;
}

static uint64_t input_bytes(const planner *p, const pxf_bands *bands)
{
    return p->input_row * (uint64_t)bands->held_rows * (uint64_t)(bands->shared ? 1 : bands->slots);
}

static uint64_t total_bytes(const planner *p, const pxf_bands *bands)
{
    return input_bytes(p, bands) + p->output_row * (uint64_t)bands->rows * (uint64_t)bands->slots;
}

static double band_bytes(const planner *p, double image_bytes)
{
    const pxf_device_info *device = pxf_device_describe(pxf_chain_device(p->route->chain));
    if (pxf_api_is_gpu(device->api))
        return GPU_BAND_BYTES;
    return fmin(fmax(image_bytes / WANTED_BANDS, LEAST_BAND_BYTES), MOST_BAND_BYTES);
}

/* Sets `rows` to the height that runs fastest, and `divisible` unless each band would repeat the
 * work of the whole, as under a histogram or a user's kernel. */
static pxf_status choose_rows(planner *p, int32_t batch_rows, int32_t *rows, bool *divisible)
{
    int32_t height = p->route->result.height;
    pxf_rect all, one;
    PXF_TRY(needs(p, 0, height, &all));
    PXF_TRY(needs(p, height / 2, 1, &one));
    bool unread = pxf_rect_empty(all);
    *divisible = !p->whole_step || (!unread && !pxf_rect_contains(one, all));
    double step = unread ? 0 : (double)all.height / height; /* input rows to each output row */
    double row_bytes = fmax((double)p->output_row, (double)p->input_row * step);
    double wanted = band_bytes(p, row_bytes * height) / row_bytes;
    if (!unread && one.height < all.height) {
        double halo = fmax(one.height / step - 1, 0);
        wanted = fmax(wanted, fmax(halo, fmin(HALO_RATIO * halo, HALO_BAND_BYTES / row_bytes)));
    }
    /* When shrinking, a writer's batch may stand for far more input than a band should hold. */
    if (batch_rows <= 4 * wanted)
        wanted = ceil(wanted / batch_rows) * batch_rows;
    *rows = *divisible ? (int32_t)fmin(ceil(wanted), height) : height;
    return PXF_OK;
}

static pxf_status refuse(const planner *p, const pxf_bands *bands)
{
    const pxf_route *route = p->route;
    bool whole = bands->shared && bands->held_rows > 0;
    pxf_text what = {0};
    if (route->source->orientation >= 3 && whole) {
        pxf_text_printf(&what, "turning the whole image upright (EXIF orientation %d)",
                        route->source->orientation);
    } else if (p->whole_step) {
        pxf_text_printf(&what, "'%s' needs the whole image at once, which", p->whole_step);
    } else {
        char *chain = pxf_chain_text(route->chain, -1);
        pxf_text_printf(&what, "holding the rows that '%.300s' needs at once", chain ? chain : "");
        pxf_free(chain);
    }
    pxf_status status =
        pxf_source_hold(route->source, total_bytes(p, bands), pxf_text_string(&what), p->error);
    pxf_text_free(&what);
    return status;
}

pxf_status pxf_bands_plan(const pxf_route *route, int32_t batch_rows, pxf_bands *bands,
                          pxf_error *error)
{
    planner p = {.route = route, .input = route->picture, .error = error};
    p.input_row = route->source->reader ? pxf_image_row_bytes(&route->source->image) : 0;
    p.output_row = pxf_image_row_bytes(&route->result);
    uint64_t budget = pxf_budget_left(route->source->budget);
    int32_t rows, slots = route->settings->threads > 1 ? PXF_BAND_SLOTS : 1;
    bool divisible;
    PXF_TRY(choose_rows(&p, PXF_MAX(batch_rows, 1), &rows, &divisible));
    PXF_TRY(cut(&p, rows, slots, bands));
    /* Aim for half of this route's share, since the engine and the codecs need room too. */
    const uint64_t share = budget / (uint64_t)(route->peers + 1);
    while (divisible && total_bytes(&p, bands) > share / 2 && (rows > 1 || slots > 1)) {
        uint64_t before = input_bytes(&p, bands);
        int32_t span_before = p.widest_span;
        bool input_dominates = before > total_bytes(&p, bands) / 8 * 7;
        if (rows > 1)
            rows /= 2;
        else
            slots = 1;
        PXF_TRY(cut(&p, rows, slots, bands));
        if (!input_dominates || p.widest_span < span_before - span_before / 16)
            continue;
        /* Lower bands no longer help: what remains is the rows that every band needs. */
        if (total_bytes(&p, bands) <= (slots > 1 ? share : budget) ||
            (slots == 1 && before == input_bytes(&p, bands) && before > budget))
            break;
        /* At one row, the next turn gives up the second slot itself. */
        if (rows > 1)
            slots = 1;
    }
    if (total_bytes(&p, bands) > budget)
        return refuse(&p, bands);
    return pxf_source_hold(route->source, total_bytes(&p, bands), "the bands", error);
}
