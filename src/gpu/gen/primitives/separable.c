/* Windows along one axis at a time: weighted sums, means, minima and maxima. The usual kernel sums
 * down the columns into a tile, and then along the tile's rows. */
#include "gpu/gen/primitives/banded.h"
#include "gpu/gen/primitives/line.h"

#include <math.h>
#include <string.h>

enum {
    MAX_LIGHT_RADIUS = 9,   /* times its channels, of a window that another follows */
    MAX_JOINT_WEIGHTS = 18, /* the radius up to which a weighted sum takes both axes in one pass */
    /* Up to this radius, a tile of the input is worth more than summing down the columns first if
     * the input is costly or another window shares it. */
    SHORT_RADIUS = 3,
};

static pxf_window window_of(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    const pxf_separable *separable = &stage->primitive.separable;
    return (pxf_window){true, {separable->radius[0], separable->radius[1]}, separable->edge};
}

static int32_t radius_of(const pxf_separable *window)
{
    return PXF_MAX(window->radius[0], window->radius[1]);
}

static const pxf_layout_info *flat_layout(const pxf_schedule *schedule, int32_t stage)
{
    return schedule->stages[stage].window.radius[0] ? NULL : pxf_program_flat(schedule, stage);
}

static bool is_light(const pxf_stage *stage)
{
    return radius_of(&stage->primitive.separable) * PXF_MIN(stage->channels, 3) <= MAX_LIGHT_RADIUS;
}

/* Each block of columns computes the program again for its halo above and below. */
static int32_t repeats(const pxf_stage *stage)
{
    int32_t radius = stage->primitive.separable.radius[1];
    return radius <= SHORT_RADIUS ? 1 : 2 + PXF_MIN(radius / 6, 16);
}

static int32_t joint_radius(const pxf_separable *window)
{
    if (window->edge == PXF_EDGE_WRAP)
        return PXF_MAX_LATER_RADIUS;
    return window->combine == PXF_COMBINE_WEIGHTS ? MAX_JOINT_WEIGHTS : PXF_LONG_RADIUS;
}

static const char *refuse(const pxf_stage *stage)
{
    const pxf_separable *window = &stage->primitive.separable;
    if (window->radius[0] && window->radius[1] && radius_of(window) > joint_radius(window))
        return "so wide a window is faster one axis at a time";
    return NULL;
}

static int32_t register_radius(const pxf_schedule *schedule)
{
    (void)schedule;
    return 1;
}

static bool sums_columns_first(const pxf_schedule *schedule, int32_t stage)
{
    const pxf_stage_schedule *found = &schedule->stages[stage];
    if (found->depth > 1 || !found->window.radius[1] || found->window.edge == PXF_EDGE_WRAP)
        return false;
    return found->window.radius[1] > SHORT_RADIUS ||
           (pxf_has_cheap_input(schedule, stage) && pxf_find_same_input(schedule, stage) < 0);
}

static void add_phases(pxf_schedule *schedule, int32_t stage, bool tiled)
{
    pxf_stage_schedule *found = &schedule->stages[stage];
    const pxf_separable *window = &schedule->pass->stages[stage].primitive.separable;
    if (tiled && schedule->target.matrices && pxf_banded_suits(schedule, stage)) {
        found->ops = &pxf_gpu_banded.schedule;
        found->tile = pxf_schedule_add_phase(schedule, PXF_PHASE_BANDED, stage);
        return;
    }
    pxf_phase_kind kind = sums_columns_first(schedule, stage) ? PXF_PHASE_COLUMNS : PXF_PHASE_INPUT;
    if (tiled && (window->radius[0] || found->depth > 1))
        found->tile = pxf_schedule_add_phase(schedule, kind, stage);
    if (window->combine != PXF_COMBINE_WEIGHTS && radius_of(window) > PXF_LONG_RADIUS)
        found->sums = pxf_schedule_add_phase(schedule, PXF_PHASE_SUMS, stage);
}

static int32_t tap_cost(const pxf_stage *stage, int32_t radius_x, int32_t radius_y)
{
    if (stage->primitive.separable.combine == PXF_COMBINE_WEIGHTS)
        return 2 * (radius_x + radius_y + 1);
    return 6 + PXF_MIN(radius_x + radius_y, PXF_LONG_RADIUS) / 4;
}

/* A wider block reads less of the tile for each result, but scatters the stores of a SIMD group
 * over more cache lines. So the block widens with the radius, and narrows with the stored pixel. */
static int32_t row_block_width(const pxf_schedule *schedule, const pxf_phase *phase,
                               const pxf_phase_work *work)
{
    bool short_window = work->radius[0] <= 4;
    bool reads_whole_pixels = phase == &schedule->phases[1] && schedule->phases[0].step == 4;
    if (work->stored >= 16 && short_window && reads_whole_pixels)
        return 2;
    if (work->radius[0] == 1 || work->stored >= (short_window ? 8 : 12))
        return 4;
    return work->channels == 1 && !short_window ? 16 : 8;
}

/* A block of columns is one vector wide, and as tall as registers allow, to share its halo. */
static void choose_column_block(const pxf_schedule *schedule, pxf_phase *phase,
                                const pxf_phase_work *work)
{
    bool vector_pixels = work->channels == 4 && work->whole_words;
    bool one_vector = work->channels == 1 || vector_pixels;
    int32_t height = one_vector && work->radius[1] > 2 ? 16 : 8;
    if (work->channels == 1 && schedule->phase_count == 1 &&
        pxf_sums_denormal_codes(schedule, work->stage))
        height = 32;
    pxf_set_block(phase, vector_pixels ? 1 : 4, height);
}

static void choose_block(const pxf_schedule *schedule, pxf_phase *phase, const pxf_phase_work *work)
{
    bool colour_codes = work->channels > 1 && work->widest <= 3, three_by_three = work->taps <= 6;
    if (pxf_works_in_registers(work) && colour_codes)
        pxf_set_block(phase, 8, three_by_three ? 4 : 2);
    else if (pxf_works_in_registers(work))
        pxf_choose_register_block(schedule, phase, work, 1);
    else if (work->radius[0] && work->radius[1])
        pxf_set_block(phase, 4, 4);
    else if (work->radius[0])
        pxf_set_block(phase, row_block_width(schedule, phase, work), 1);
    else
        choose_column_block(schedule, phase, work);
}

static void copy_out(const pxf_line *along, pxf_pixel pixel, pxf_name *values)
{
    memcpy(values, pixel.channel, along->channels * sizeof *values);
}

static void read_taps(const pxf_line *along, pxf_at at, pxf_name *values)
{
    for (int32_t x = 0; x < along->across; x++)
        copy_out(along, pxf_emit_tap(along->gen, along->stage, pxf_at_plus(at, x, 0)),
                 &values[x * along->channels]);
}

static void read_program(const pxf_line *along, pxf_at at, pxf_name *values)
{
    for (int32_t x = 0; x < along->across; x++)
        copy_out(along, pxf_emit_extended(along->gen, along->stage, pxf_at_plus(at, x, 0), 2),
                 &values[x * along->channels]);
}

static void read_ready(const pxf_line *along, pxf_at at, pxf_name *values)
{
    copy_out(along, along->ready[at.offset[0]], values);
}

static pxf_line line_along(pxf_generator *gen, int32_t stage, int32_t axis, pxf_at at)
{
    const int32_t *block = gen->phase->block;
    return (pxf_line){.gen = gen,
                      .stage = stage,
                      .axis = axis,
                      .window = &pxf_stage_at(gen, stage)->primitive.separable,
                      .results = block[axis],
                      .across = axis ? block[0] : 1,
                      .channels = pxf_lanes(gen, stage),
                      .at = at,
                      .gain = 1,
                      .read = read_taps};
}

static void read_rows(const pxf_line *along, pxf_at at, pxf_name *values)
{
    pxf_line row = line_along(along->gen, along->stage, 0, at);
    pxf_line_slide(&row, values);
}

static void slide_into(const pxf_line *along, pxf_pixel *pixels)
{
    pxf_name values[PXF_LINE_VALUES] = {0};
    pxf_line_slide(along, values);
    for (int32_t i = 0; i < along->results * along->across; i++)
        memcpy(pixels[i].channel, &values[i * along->channels], along->channels * sizeof *values);
}

static void emit_columns(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    pxf_line columns = line_along(gen, stage, 1, at);
    columns.read = read_program;
    columns.from_memory = true;
    slide_into(&columns, block->pixel);
}

/* The factor that makes the first weight down a column 1, which saves a product. The weights along
 * the row are divided by it. It is 1 if that could round or overflow. */
static float column_gain(const pxf_line *columns)
{
    const pxf_separable *window = columns->window;
    if (window->combine != PXF_COMBINE_WEIGHTS || window->has_bell || !window->radius[0] ||
        !window->radius[1])
        return 1;
    float first = window->weights[1][0];
    bool safe = fabsf(first) >= 0x1p-8F && fabsf(first) <= 1 &&
                pxf_has_moderate_input(pxf_stage_at(columns->gen, columns->stage));
    return safe && first * (1 / first) == 1 ? 1 / first : 1;
}

/* Without a tile: sums down the block's columns and those of its halo, then along each row. */
static void in_registers(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    pxf_pixel wide[2 * PXF_MAX_BLOCK] = {0};
    pxf_line columns = line_along(gen, stage, 1, at);
    int32_t radius = columns.window->radius[0], width = columns.across;
    columns.read = read_program;
    columns.gain = column_gain(&columns);
    columns.across += 2 * radius;
    columns.at.offset[0] -= radius;
    slide_into(&columns, wide);
    for (int32_t y = 0; y < columns.results; y++) {
        pxf_pixel *ready = &wide[y * columns.across + radius];
        for (int32_t x = 1; x < width + radius && radius; x++)
            ready[x] = pxf_emit_clamped(gen, stage, pxf_at_plus(at, x, 0), ready[x], ready[x - 1]);
        for (int32_t x = -1; x >= -radius; x--)
            ready[x] = pxf_emit_clamped(gen, stage, pxf_at_plus(at, x, 0), ready[x], ready[x + 1]);
        pxf_line row = line_along(gen, stage, 0, at);
        row.read = read_ready;
        row.ready = ready;
        row.gain = 1 / columns.gain;
        slide_into(&row, &block->pixel[y * width]);
    }
}

static void emit_block(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    const pxf_stage_schedule *found = &gen->schedule.stages[stage];
    if (found->in_registers) {
        in_registers(gen, stage, at, block);
        return;
    }
    pxf_line columns = line_along(gen, stage, 1, at);
    bool done = found->tile >= 0 && gen->schedule.phases[found->tile].kind == PXF_PHASE_COLUMNS;
    if (columns.window->radius[1] && !done) {
        columns.read = columns.window->radius[0] ? read_rows : read_taps;
        columns.from_memory = !columns.window->radius[0] && found->tile < 0;
        slide_into(&columns, block->pixel);
        return;
    }
    for (int32_t y = 0; y < columns.results; y++) {
        pxf_line row = line_along(gen, stage, 0, pxf_at_plus(at, 0, y));
        slide_into(&row, &block->pixel[y * row.results]);
    }
}

static void emit_sums(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    int32_t axis = gen->phase->shift[1] > 0;
    pxf_line along = line_along(gen, stage, axis, at);
    pxf_name values[PXF_LINE_VALUES] = {0};
    pxf_line_combine(&along, 0, 1 << gen->phase->shift[axis], values);
    for (int32_t x = 0; x < along.across; x++)
        memcpy(block->pixel[x].channel, &values[x * along.channels],
               along.channels * sizeof *values);
}

static void emit_tile_block(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    (gen->phase->kind == PXF_PHASE_SUMS ? emit_sums : emit_columns)(gen, stage, at, block);
}

const pxf_emit_ops pxf_gpu_separable = {
    .schedule = {.window = window_of,
                 .flat_layout = flat_layout,
                 .is_light = is_light,
                 .repeats = repeats,
                 .refuse = refuse,
                 .register_radius = register_radius,
                 .add_phases = add_phases,
                 .tap_cost = tap_cost,
                 .choose_block = choose_block},
    .block = emit_block,
    .tile_block = emit_tile_block,
};
