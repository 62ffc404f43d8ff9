/* Three channels from samples on a lattice. */
#include "gpu/gen/primitives/primitives.h"

#include <string.h>

enum { CHANNELS = 3, TAP_COST = 5 };

static pxf_window window_of(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    (void)stage;
    return (pxf_window){true, {PXF_LATTICE_RADIUS, PXF_LATTICE_RADIUS}, PXF_EDGE_CLAMP};
}

static bool is_light(const pxf_stage *stage)
{
    (void)stage;
    return true;
}

static int32_t register_radius(const pxf_schedule *schedule)
{
    (void)schedule;
    return PXF_LATTICE_RADIUS;
}

static int32_t tap_cost(const pxf_stage *stage, int32_t radius_x, int32_t radius_y)
{
    (void)stage;
    (void)radius_x;
    (void)radius_y;
    return TAP_COST;
}

static void choose_block(const pxf_schedule *schedule, pxf_phase *phase, const pxf_phase_work *work)
{
    (void)schedule;
    pxf_set_block(phase, 4, work->stored > 4 ? 2 : 4);
}

typedef struct lattice_words {
    int32_t first[2];
} lattice_words;

static void bind_lattice(const pxf_gpu_binding *binding, int32_t stage, void *words)
{
    memcpy(words, binding->schedule->pass->stages[stage].primitive.lattice.first,
           sizeof(lattice_words));
}

PXF_SECTION(lattice);

static pxf_name tap(pxf_generator *gen, int32_t stage, pxf_at at, int32_t x, int32_t y)
{
    return pxf_emit_tap(gen, stage, pxf_at_plus(at, x, y)).channel[0];
}

static pxf_name beside(pxf_generator *gen, int32_t stage, pxf_at at, int32_t y)
{
    pxf_name left = tap(gen, stage, at, -1, y);
    return LET_REAL("%s + %s", left, tap(gen, stage, at, 1, y));
}

static pxf_pixel interpolate(pxf_generator *gen, int32_t stage, pxf_at at)
{
    pxf_name own[2];
    for (int32_t axis = 0; axis < 2; axis++)
        own[axis] = LET_BOOL("((%s ^ %s) & 1) == %d", at.base[axis],
                             LIVE_AT(lattice, stage, first, axis), at.offset[axis] & 1);
    pxf_name centre = tap(gen, stage, at, 0, 0), up = tap(gen, stage, at, 0, -1);
    pxf_name across = LET_REAL("%s * 0.5f", beside(gen, stage, at, 0));
    pxf_name down = LET_REAL("(%s + %s) * 0.5f", up, tap(gen, stage, at, 0, 1));
    pxf_name above = beside(gen, stage, at, -1);
    pxf_name corners = LET_REAL("(%s + %s) * 0.25f", above, beside(gen, stage, at, 1));
    /* The two outer channels, in the rows where each is known and in the others. */
    pxf_name first[] = {CHOOSE(own[0], centre, across), CHOOSE(own[0], down, corners)};
    pxf_name third[] = {CHOOSE(own[0], across, centre), CHOOSE(own[0], corners, down)};
    pxf_name sides = LET_REAL("(%s + %s) * 0.5f", across, down);
    pxf_pixel pixel = {0};
    pixel.channel[0] = CHOOSE(own[1], first[0], first[1]);
    pixel.channel[1] = CHOOSE(LET_BOOL("%s == %s", own[0], own[1]), sides, centre);
    pixel.channel[2] = CHOOSE(own[1], third[1], third[0]);
    return pixel;
}

/* The result at pxf_lattice_inside along the axes up to this one. */
static pxf_pixel from_inside(pxf_generator *gen, int32_t stage, pxf_at at, int32_t axis)
{
    if (axis < 0)
        return interpolate(gen, stage, at);
    pxf_name length = pxf_emit_input_size(gen, stage, axis),
             place = pxf_emit_coordinate(gen, at, axis);
    pxf_pixel pixel = from_inside(gen, stage, at, axis - 1);
    for (int32_t way = -1; way <= 1; way += 2) {
        pxf_at next = at;
        next.offset[axis] += way;
        const pxf_pixel other = from_inside(gen, stage, next, axis - 1);
        pxf_name repeats =
            LET_BOOL("%s > 2 && %s == %s", length, place, way > 0 ? "0" : TEXT("%s - 1", length));
        for (int32_t c = 0; c < CHANNELS; c++)
            pixel.channel[c] = CHOOSE(repeats, other.channel[c], pixel.channel[c]);
    }
    return pixel;
}

static void emit_block(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    const int32_t *size = gen->phase->block, count = size[0] * size[1];
    pxf_name values[PXF_MAX_BLOCK * CHANNELS], inner[2];
    for (int32_t axis = 0; axis < 2; axis++) {
        pxf_name first = pxf_emit_coordinate(gen, at, axis);
        inner[axis] = LET_BOOL("%s > 0 && %s + %d < %s", first, first, size[axis],
                               pxf_emit_input_size(gen, stage, axis));
    }
    pxf_fill_names(values, PXF_COUNT(values), "0.0f");
    const pxf_carry carry = pxf_code_carry(&gen->code, values, count * CHANNELS);
    for (int32_t at_edge = 0; at_edge < 2; at_edge++) {
        OPEN("%s", at_edge ? "else" : TEXT("if (%s && %s)", inner[0], inner[1]));
        for (int32_t i = 0; i < count; i++) {
            const pxf_pixel pixel = from_inside(
                gen, stage, pxf_at_plus(at, i % size[0], i / size[0]), at_edge ? 1 : -1);
            memcpy(&values[i * CHANNELS], pixel.channel, CHANNELS * sizeof *values);
        }
        pxf_code_close_carry(&gen->code, &carry);
    }
    for (int32_t i = 0; i < count; i++)
        memcpy(block->pixel[i].channel, &values[i * CHANNELS], CHANNELS * sizeof *values);
}

const pxf_emit_ops pxf_gpu_lattice = {
    .schedule = {.window = window_of,
                 .is_light = is_light,
                 .register_radius = register_radius,
                 .tap_cost = tap_cost,
                 .choose_block = choose_block},
    .block = emit_block,
};
