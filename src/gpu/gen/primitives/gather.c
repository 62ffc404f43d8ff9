/* Gathers. Each item works out its pixels' places, and loads their taps from the slot. Neighbours'
 * places mostly lie side by side, so the cache serves as a tile would. */
#include "gpu/gen/primitives/warp.h"

#include <string.h>

enum { PLACE_COST = 20, TAP_COST = 12, SAMPLE_COST = 3 }; /* in instructions */

static const pxf_gather *gather_of(const pxf_generator *gen, int32_t stage)
{
    return &pxf_stage_at(gen, stage)->primitive.gather;
}

/* Its program runs at the reader's own pixel, and so may read the windows of the reader's block. */
static void add_to_reader(const pxf_schedule *schedule, int32_t stage, pxf_stage_schedule *reader)
{
    const pxf_stage *gather = &schedule->pass->stages[stage];
    const int32_t taps = pxf_warp_taps(&gather->primitive.gather.sampling);
    pxf_add_program(&schedule->stages[stage], reader);
    reader->windows |= schedule->stages[stage].windows;
    reader->input_cost += PLACE_COST + taps * taps * (TAP_COST + SAMPLE_COST * gather->channels);
    reader->gathers = reader->warps = true;
}

typedef struct gather_words {
    int32_t size[2], layer_width;
    float fill[PXF_MAX_CHANNELS];
} gather_words;

static void bind_gather(const pxf_gpu_binding *binding, int32_t index, void *words)
{
    const pxf_pass *pass = binding->schedule->pass;
    const pxf_gather *gather = &pass->stages[index].primitive.gather;
    const pxf_image *shape = &pass->slots[pass->stages[index].slot].shape;
    gather_words *bound = words;
    *bound = (gather_words){.size = {shape->width, shape->height},
                            .layer_width = shape->width / PXF_MAX(gather->layers, 1)};
    memcpy(bound->fill, gather->sampling.fill, sizeof bound->fill);
}

PXF_SECTION(gather);

static pxf_warp_place find_place(pxf_generator *gen, int32_t stage, pxf_at at, int32_t axis)
{
    const pxf_gather *gather = gather_of(gen, stage);
    const pxf_pixel given = pxf_emit_program(gen, stage, at);
    pxf_name raised = LET_REAL("MAX(%s, %s)", given.channel[axis], NUMBER(-PXF_FARTHEST_PLACE));
    pxf_name held = LET_REAL("MIN(%s, %s)", raised, NUMBER(PXF_FARTHEST_PLACE));
    pxf_name before = LET_REAL("floor(%s)", held);
    pxf_warp_place place = {LET_INT("INT(%s)", before), LET_REAL("%s - %s", held, before),
                            LET_BOOL("BITS(%s) << 1 > 0xff000000u", given.channel[axis])};
    if (gather->sampling.method == PXF_WARP_NEAREST)
        place.whole = LET_INT("%s + (%s >= 0.5f ? 1 : 0)", place.whole, place.fraction);
    if (gather->relative)
        place.whole = LET_INT("%s + %s", place.whole, pxf_emit_coordinate(gen, at, axis));
    if (gather->layers && axis == 0)
        place.whole = LET_INT("%s + INT(fma(%s, %d.0f, 0.5f)) * %s", place.whole,
                              LET_REAL("SATURATE(%s)", given.channel[2]), gather->layers - 1,
                              LIVE(gather, stage, layer_width));
    return place;
}

static pxf_pixel fill_where(pxf_generator *gen, int32_t stage, pxf_name condition, pxf_pixel pixel)
{
    for (int32_t c = 0; c < pxf_stage_at(gen, stage)->channels; c++)
        pixel.channel[c] = CHOOSE(condition, LIVE_AT(gather, stage, fill, c), pixel.channel[c]);
    return pixel;
}

static pxf_pixel scale_colours(pxf_generator *gen, int32_t stage, pxf_pixel pixel, pxf_name factor)
{
    for (int32_t c = 0; c < pxf_stage_at(gen, stage)->channels - 1; c++)
        pixel.channel[c] = LET_REAL("%s * %s", pixel.channel[c], factor);
    return pixel;
}

/* A load holds its address within the slot, which is all that a clamp needs. */
static pxf_pixel read_tap(pxf_generator *gen, int32_t stage, pxf_at at)
{
    const pxf_warp *sampling = &gather_of(gen, stage)->sampling;
    pxf_name is_outside[2];
    for (int32_t axis = 0; axis < 2; axis++) {
        pxf_name index = pxf_emit_coordinate(gen, at, axis);
        pxf_name length = LIVE_AT(gather, stage, size, axis);
        is_outside[axis] = LET_BOOL("UINT(%s) >= UINT(%s)", index, length);
        at.offset[axis] = 0;
        at.base[axis] = sampling->extends && sampling->edge != PXF_EDGE_CLAMP
                            ? pxf_emit_edge_index(gen, sampling->edge, index, length)
                            : index;
    }
    pxf_pixel tap = pxf_emit_load(gen, stage, at);
    if (sampling->weighs_alpha)
        tap = scale_colours(gen, stage, tap, tap.channel[pxf_stage_at(gen, stage)->channels - 1]);
    if (sampling->extends || gather_of(gen, stage)->layers)
        return tap;
    return fill_where(gen, stage, LET_BOOL("%s || %s", is_outside[0], is_outside[1]), tap);
}

static pxf_pixel emit_pixel(pxf_generator *gen, int32_t stage, pxf_at at)
{
    const pxf_warp *sampling = &gather_of(gen, stage)->sampling;
    const pxf_warp_place places[] = {find_place(gen, stage, at, 0), find_place(gen, stage, at, 1)};
    const int32_t count = pxf_warp_taps(sampling), before = (count - 1) / 2;
    const pxf_at corner = {{places[0].whole, places[1].whole}, {-before, -before}, 1};
    pxf_pixel rows[4] = {0}, taps[4] = {0};
    for (int32_t y = 0; y < count; y++) {
        for (int32_t x = 0; x < count; x++)
            taps[x] = read_tap(gen, stage, pxf_at_plus(corner, x, y));
        rows[y] = pxf_warp_weigh(gen, stage, sampling->method, taps, places[0].fraction);
    }
    pxf_pixel pixel = pxf_warp_weigh(gen, stage, sampling->method, rows, places[1].fraction);
    /* Without an edge rule such a place is far outside, and so has the fill already. */
    if (sampling->extends)
        pixel =
            fill_where(gen, stage, LET_BOOL("%s || %s", places[0].hidden, places[1].hidden), pixel);
    if (!sampling->weighs_alpha)
        return pixel;
    /* An alpha up to this counts as 0, as it does in the filters. */
    pxf_name alpha = pixel.channel[pxf_stage_at(gen, stage)->channels - 1];
    return scale_colours(
        gen, stage, pixel,
        CHOOSE(LET_BOOL("%s > 1e-30f", alpha), LET_REAL("QUOTIENT(1.0f, %s)", alpha), "0.0f"));
}

const pxf_emit_ops pxf_gpu_gather = {.schedule.add_to_reader = add_to_reader, .pixel = emit_pixel};
