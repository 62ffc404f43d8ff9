/* Flips, crops, pads and quarter turns: each pixel is fetched from another place. The direction is
 * live, as a matrix of -1, 0 and 1. */
#include "gpu/gen/primitives/primitives.h"

#include <assert.h>
#include <string.h>

enum { ADDRESS_COST = 8 }; /* instructions to find one pixel */

static void add_to_reader(const pxf_schedule *schedule, int32_t stage, pxf_stage_schedule *reader)
{
    pxf_add_program(&schedule->stages[stage], reader);
    reader->input_cost += ADDRESS_COST;
    reader->gathers = true;
    reader->turns |= schedule->pass->stages[stage].primitive.remap.may_transpose;
}

typedef struct remap_words {
    int32_t offset[2];
    int32_t step[2], cross[2]; /* for each axis of the source: along the same axis, and the other */
    float fill[PXF_MAX_CHANNELS];
} remap_words;

static void bind_remap(const pxf_gpu_binding *binding, int32_t stage, void *words)
{
    const pxf_remap *remap = &binding->schedule->pass->stages[stage].primitive.remap;
    assert(remap->may_transpose || !remap->transpose);
    remap_words *bound = words;
    for (int32_t axis = 0; axis < 2; axis++) {
        bound->offset[axis] = remap->offset[axis];
        bound->step[axis] = remap->transpose ? 0 : remap->step[axis];
        bound->cross[axis] = remap->transpose ? remap->step[axis] : 0;
    }
    memcpy(bound->fill, remap->fill, sizeof bound->fill);
}

PXF_SECTION(remap);

pxf_pixel pxf_emit_fill_outside(pxf_generator *gen, int32_t stage, pxf_at at, pxf_pixel pixel,
                                pxf_pixel fill)
{
    pxf_name within = LET_BOOL("%s && %s", pxf_emit_inside(gen, stage, at, 0),
                               pxf_emit_inside(gen, stage, at, 1));
    for (int32_t c = 0; c < pxf_stage_at(gen, stage)->channels; c++)
        pixel.channel[c] = CHOOSE(within, pixel.channel[c], fill.channel[c]);
    return pixel;
}

pxf_at pxf_emit_brought_inside(pxf_generator *gen, int32_t stage, pxf_edge edge, pxf_at at)
{
    pxf_at inside = {.align = 1};
    for (int32_t axis = 0; axis < 2; axis++)
        inside.base[axis] = pxf_emit_edge_index(gen, edge, pxf_emit_coordinate(gen, at, axis),
                                                pxf_emit_input_size(gen, stage, axis));
    return inside;
}

static pxf_name source_coordinate(pxf_generator *gen, int32_t stage, pxf_at at, int32_t axis)
{
    pxf_name along = LET_INT("%s + %s * %s", LIVE_AT(remap, stage, offset, axis),
                             LIVE_AT(remap, stage, step, axis), pxf_emit_coordinate(gen, at, axis));
    if (!pxf_stage_at(gen, stage)->primitive.remap.may_transpose)
        return along;
    return LET_INT("%s + %s * %s", along, LIVE_AT(remap, stage, cross, axis),
                   pxf_emit_coordinate(gen, at, !axis));
}

static pxf_pixel emit_pixel(pxf_generator *gen, int32_t stage, pxf_at at)
{
    pxf_at source = {.align = 1};
    for (int32_t axis = 0; axis < 2; axis++)
        source.base[axis] = source_coordinate(gen, stage, at, axis);
    const pxf_remap *remap = &pxf_stage_at(gen, stage)->primitive.remap;
    if (remap->extends)
        source = pxf_emit_brought_inside(gen, stage, remap->edge, source);
    const bool placed = gen->schedule.stages[stage].placed;
    pxf_pixel pixel = pxf_emit_program(gen, stage, placed ? at : source), fill = {0};
    if (!remap->padded || remap->extends)
        return pixel;
    for (int32_t c = 0; c < pxf_stage_at(gen, stage)->channels; c++)
        fill.channel[c] = LIVE_AT(remap, stage, fill, c);
    return pxf_emit_fill_outside(gen, stage, source, pixel, fill);
}

const pxf_emit_ops pxf_gpu_remap = {
    .schedule = {.moves_pixels = true, .add_to_reader = add_to_reader},
    .pixel = emit_pixel,
};
