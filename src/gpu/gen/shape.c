/* Chooses the block that an item makes in each phase, and the rectangle that a group makes. */
#include "gpu/gen/scheme.h"

#include <math.h>

enum {
    WARP = 32,
    UNIT_LOCAL_BYTES = 200 * 1024, /* what the groups on one compute unit are taken to share */
    BUSY_ITEMS = 1024,             /* and the items that keep it busy */
    BLOCK_COST = 30,               /* finding a block's place */
    LONGEST_BLOCK = 2400,          /* instructions, of those that are written out */
};

static int32_t round_up(int32_t value, int32_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

static const pxf_stage *stage_of(const pxf_scheme *scheme, const pxf_phase *phase)
{
    return &scheme->pass->stages[phase->stage];
}

static const pxf_image *output_shape(const pxf_scheme *scheme)
{
    return &scheme->pass->slots[pxf_pass_sink(scheme->pass)->slot].shape;
}

/* The work of a phase beyond its program. */
typedef struct work {
    int32_t radius[2];
    int32_t taps;     /* instructions for each sample */
    int32_t channels; /* that an item holds for each unit of x */
    bool square, resamples, in_registers, tiled;
    pxf_stage_kind kind;
} work;

static void add_work(const pxf_scheme *scheme, int32_t index, bool x, bool y, work *sum)
{
    const pxf_stage *stage = &scheme->pass->stages[index];
    pxf_window window = pxf_stage_window(scheme->pass, stage);
    int32_t rx = x ? window.radius[0] : 0, ry = y ? window.radius[1] : 0;
    sum->radius[0] = PXF_MAX(sum->radius[0], rx);
    sum->radius[1] = PXF_MAX(sum->radius[1], ry);
    sum->channels = PXF_MAX(sum->channels, stage->channels);
    sum->in_registers |= scheme->stages[index].in_registers;
    sum->tiled |= x && scheme->stages[index].tile >= 0;
    sum->kind = stage->primitive.kind;
    if (sum->kind == PXF_STAGE_RESAMPLE) {
        sum->resamples = true;
        sum->taps += 24;
    } else if (sum->kind != PXF_STAGE_SEPARABLE) {
        sum->square = true;
        sum->taps += (2 * rx + 1) * (2 * ry + 1) * (sum->kind == PXF_STAGE_CONVOLVE ? 1 : 4);
    } else if (stage->primitive.separable.combine == PXF_COMBINE_WEIGHTS) {
        sum->taps += 2 * (rx + ry + 1);
    } else {
        sum->taps += 6 + PXF_MIN(rx + ry, PXF_LONG_RADIUS) / 4;
    }
}

static work work_of(const pxf_scheme *scheme, const pxf_phase *phase)
{
    work sum = {.channels = stage_of(scheme, phase)->channels};
    if (phase->kind == PXF_PHASE_COLUMNS)
        add_work(scheme, phase->stage, false, true, &sum);
    for (int32_t i = 0; i < phase->stage; i++) {
        int32_t tile = scheme->stages[i].tile;
        pxf_phase_kind kind = tile < 0 ? PXF_PHASE_INPUT : scheme->phases[tile].kind;
        if (phase->windows >> i & 1 && kind != PXF_PHASE_MEDIANS)
            add_work(scheme, i, true, kind != PXF_PHASE_COLUMNS, &sum);
    }
    if (phase->flat)
        sum.channels = 1;
    return sum;
}

/* The bytes for a unit of x in the widest and the narrowest of the images that a phase may touch.
 */
static void unit_bytes(const pxf_scheme *scheme, const pxf_phase *phase, int32_t *widest,
                       int32_t *narrowest)
{
    *widest = 1;
    *narrowest = 16;
    for (int32_t i = 0; i <= phase->stage; i++) {
        const pxf_stage *stage = &scheme->pass->stages[i];
        if (stage->primitive.kind != PXF_STAGE_LOAD &&
            (stage->primitive.kind != PXF_STAGE_STORE || phase->kind != PXF_PHASE_SINK))
            continue;
        int32_t bytes =
            pxf_pixel_bytes(&scheme->pass->slots[stage->slot].shape) / pxf_phase_unit(phase);
        *widest = PXF_MAX(*widest, bytes);
        *narrowest = PXF_MIN(*narrowest, bytes % 4 ? 1 : bytes);
    }
}

static void set_block(pxf_phase *phase, int32_t width, int32_t height)
{
    phase->block[0] = width;
    phase->block[1] = height;
}

static void choose_point_block(const pxf_scheme *scheme, pxf_phase *phase)
{
    int32_t widest, narrowest;
    unit_bytes(scheme, phase, &widest, &narrowest);
    if (scheme->stages[phase->stage].gathers)
        set_block(phase, 4, scheme->stages[phase->stage].warps ? 1 : 2);
    else if (phase->kind != PXF_PHASE_SINK)
        set_block(phase, 4, widest > 4 ? 2 : 4);
    else if (widest % 3 == 0)
        set_block(phase, 4, widest > 3 ? 2 : 4);
    else
        set_block(phase, PXF_MAX(16 / widest, narrowest < 4 ? 4 : 1), 2);
}

static void choose_fast_block(const pxf_scheme *scheme, pxf_phase *phase, const work *sum)
{
    int32_t widest, narrowest;
    unit_bytes(scheme, phase, &widest, &narrowest);
    bool single = sum->channels == 1;
    if (!sum->taps) {
        choose_point_block(scheme, phase);
    } else if (sum->resamples) {
        bool columns = phase->kind == PXF_PHASE_COLUMNS || !sum->tiled;
        set_block(phase, columns && single && widest <= 2 ? 8 : 4, 1);
    } else if (sum->in_registers) {
        set_block(phase, single && widest <= 3 ? 8 : 4, single ? 8 : 4);
    } else if (sum->square) {
        bool rolled = sum->kind == PXF_STAGE_BILATERAL || sum->radius[1] > 3;
        set_block(phase, 4, rolled ? 1 : sum->kind == PXF_STAGE_MEDIAN ? 2 : 4);
    } else if (sum->radius[0] && sum->radius[1]) {
        set_block(phase, 4, 4);
    } else if (sum->radius[0]) {
        set_block(phase, sum->radius[0] <= 1 ? 4 : single && sum->radius[0] > 4 ? 16 : 8, 1);
    } else {
        bool pixels = sum->channels == 4 && narrowest >= 4;
        set_block(phase, pixels ? 1 : 4, (single || pixels) && sum->radius[1] > 2 ? 16 : 8);
    }
}

static int32_t block_cost(const pxf_scheme *scheme, const pxf_phase *phase, const work *sum)
{
    int32_t input = scheme->stages[phase->stage].input_cost / pxf_phase_unit(phase);
    int32_t width = phase->block[0], height = phase->block[1];
    int32_t taps = PXF_MIN(sum->taps, 1 << 16) + 3;
    int32_t rows = height + 2 * PXF_MIN(sum->radius[1], PXF_LONG_RADIUS);
    int32_t programs = phase->kind == PXF_PHASE_COLUMNS ? rows : height;
    return (BLOCK_COST + 5 * rows + width * (programs * input + height * taps * sum->channels))
           << (phase->shift[0] + phase->shift[1]);
}

static void choose_block(pxf_scheme *scheme, pxf_phase *phase)
{
    const pxf_stage *stage = stage_of(scheme, phase);
    pxf_window window = pxf_stage_window(scheme->pass, stage);
    work sum = work_of(scheme, phase);
    int32_t index = (int32_t)(phase - scheme->phases);
    set_block(phase, 4, 1);
    if (phase->kind == PXF_PHASE_SUMS) {
        int32_t axis = window.radius[1] > 0;
        phase->shift[axis] = window.radius[axis] > 256 ? 6 : 4;
        phase->block[0] = axis ? 4 : 1;
    } else if (phase->kind == PXF_PHASE_MEDIANS) {
        phase->block[0] = 1;
    } else if (phase->kind == PXF_PHASE_SINK && window.exists) {
        set_block(phase, 8, 1 + window.radius[1]);
    } else if (!scheme->target.compact) {
        choose_fast_block(scheme, phase, &sum);
        int32_t input = scheme->stages[phase->stage].input_cost / pxf_phase_unit(phase);
        while (phase->block[1] > 1 && phase->block[0] * phase->block[1] * input > LONGEST_BLOCK)
            phase->block[1] /= 2;
        set_block(phase, pxf_knob("w", index, phase->block[0]),
                  pxf_knob("h", index, phase->block[1]));
    } else if (phase->kind != PXF_PHASE_SINK && !phase->flat) {
        phase->block[0] = 1;
    } else if (phase->kind == PXF_PHASE_SINK && !phase->flat && !sum.taps) {
        bool words = stage->primitive.kind == PXF_STAGE_REDUCE ||
                     (pxf_pixel_bytes(output_shape(scheme)) % 4 == 0);
        phase->block[0] = words ? 1 : 4;
    }
    phase->cost = block_cost(scheme, phase, &sum);
}

static void choose_tile_layout(const pxf_scheme *scheme, pxf_phase *phase)
{
    int32_t channels = stage_of(scheme, phase)->channels;
    bool pixels = channels == 4 && phase->block[0] < 4 && phase->kind == PXF_PHASE_COLUMNS;
    phase->step = phase->flat ? pxf_phase_unit(phase) : pixels ? 4 : 1;
    phase->planes = phase->step > 1 ? 1 : channels;
    for (int32_t c = 0; c < channels; c++)
        phase->place[c] = phase->flat ? phase->flat->channel[c].offset : pixels ? c : 0;
    bool scalar = scheme->target.compact || scheme->resampling >= 0 ||
                  phase->kind == PXF_PHASE_SUMS || phase->kind == PXF_PHASE_MEDIANS;
    phase->vector = scalar ? 1 : 4;
}

/* Items side by side would meet in the banks of a tile if their blocks were an even number of
 * vectors apart. Rows are an odd number apart. */
static int32_t wanted_lanes_down(const pxf_scheme *scheme, const pxf_phase *phase)
{
    if (scheme->resampling >= 0)
        return phase->kind == PXF_PHASE_SINK ? WARP : 1;
    if (scheme->stages[phase->stage].gathers && phase->kind != PXF_PHASE_COLUMNS)
        return 4;
    int32_t lanes = 1;
    for (int32_t i = 0; i <= phase->stage && phase->block[1] == 1; i++) {
        if (!(phase->windows >> i & 1) || scheme->stages[i].tile < 0)
            continue;
        int32_t apart = phase->block[0] * scheme->phases[scheme->stages[i].tile].step / 4;
        lanes = PXF_MAX(lanes, PXF_MIN(apart & -apart, 8));
    }
    return lanes;
}

static void extend(pxf_phase *tile, pxf_rect region, pxf_window window)
{
    bool rows = tile->kind == PXF_PHASE_INPUT || tile->kind == PXF_PHASE_SUMS;
    int32_t x = tile->kind == PXF_PHASE_MEDIANS ? 0 : window.radius[0];
    int32_t y = rows ? window.radius[1] : 0;
    region = (pxf_rect){region.x - x, region.y - y, region.width + 2 * x, region.height + 2 * y};
    tile->region = pxf_rect_union(tile->region, region);
}

/* Rounds a phase's region out to whole blocks, and returns the bytes of its tile. */
static int32_t settle_region(pxf_phase *phase)
{
    pxf_rect *region = &phase->region;
    int32_t across = PXF_MAX(phase->block[0] << phase->shift[0], 4);
    int32_t left = round_up(-region->x, across), top = round_up(-region->y, 1 << phase->shift[1]);
    region->width = round_up(region->x + region->width + left, across);
    region->height = round_up(region->y + region->height + top, phase->block[1] << phase->shift[1]);
    region->x = -left;
    region->y = -top;
    if (phase->kind == PXF_PHASE_SINK)
        return 0;
    phase->rows = region->height >> phase->shift[1];
    phase->pitch = ((region->width >> phase->shift[0]) * phase->step / phase->vector) | 1;
    return phase->planes * phase->rows * phase->pitch * phase->vector * 4;
}

static bool wants_staging(const pxf_scheme *scheme)
{
    const pxf_phase *sink = &scheme->phases[scheme->phase_count - 1];
    const pxf_image *shape = output_shape(scheme);
    if (scheme->target.compact || stage_of(scheme, sink)->primitive.kind != PXF_STAGE_STORE ||
        pxf_layout_describe(shape->layout)->yuv)
        return false;
    int32_t bytes = sink->block[0] * pxf_pixel_bytes(shape) / pxf_phase_unit(sink);
    return pxf_knob("stage", -1, bytes % 16 != 0 && (bytes % 3 == 0 || scheme->resampling >= 0));
}

/* The local memory of a kernel, its tiles aside. */
static int32_t other_local_bytes(pxf_scheme *scheme)
{
    int32_t bytes = scheme->local_tables * scheme->table_copies * 1024;
    if (pxf_pass_sink(scheme->pass)->primitive.kind == PXF_STAGE_REDUCE)
        bytes += PXF_LOCAL_BINS * 4;
    if (wants_staging(scheme)) {
        const pxf_phase *sink = pxf_scheme_sink(scheme);
        int32_t pixel = pxf_pixel_bytes(output_shape(scheme));
        int32_t vector = pxf_vector_words(sink->block[0] * pixel / pxf_phase_unit(sink));
        scheme->staging_pitch = (scheme->size[0] * pixel / 4 / vector | 1) * vector;
        bytes += scheme->staging_pitch * scheme->size[1] * 4;
    }
    return bytes;
}

static void settle_lanes(pxf_scheme *scheme, pxf_phase *phase)
{
    int32_t rows = pxf_phase_blocks(phase, 1);
    int32_t wanted =
        pxf_knob("g", (int32_t)(phase - scheme->phases), wanted_lanes_down(scheme, phase));
    phase->lanes_down = scheme->target.compact ? 1 : PXF_MIN(wanted, rows & -rows);
}

/* Lays the phases out for a group of this size, and returns the local memory that it takes. */
static int32_t lay_out(pxf_scheme *scheme, int32_t width, int32_t height)
{
    scheme->size[0] = width;
    scheme->size[1] = height;
    for (int32_t i = 0; i < scheme->phase_count; i++)
        scheme->phases[i].region = (pxf_rect){0, 0, width, height};
    int32_t bytes = other_local_bytes(scheme);
    for (int32_t p = scheme->phase_count - 1; p >= 0; p--) {
        pxf_phase *phase = &scheme->phases[p];
        bytes += settle_region(phase);
        settle_lanes(scheme, phase);
        uint32_t windows = phase->windows;
        if (phase->kind == PXF_PHASE_SINK)
            windows |= 1U << phase->stage;
        for (int32_t i = 0; i <= phase->stage; i++) {
            const pxf_stage_scheme *read = &scheme->stages[i];
            pxf_window window = pxf_stage_window(scheme->pass, &scheme->pass->stages[i]);
            if (windows >> i & 1 && read->tile >= 0)
                extend(&scheme->phases[read->tile], phase->region, window);
            if (windows >> i & 1 && read->sums >= 0)
                extend(&scheme->phases[read->sums], phase->region, window);
        }
        int32_t tile = scheme->stages[phase->stage].tile;
        if (phase->kind == PXF_PHASE_SUMS && tile >= 0)
            extend(&scheme->phases[tile], phase->region, (pxf_window){0});
    }
    return bytes;
}

/* In proportion to the time for a pixel. */
static double estimate(const pxf_scheme *scheme, int32_t local_bytes, int32_t items)
{
    double cost = 40.0 * items * scheme->phase_count + 512.0 * scheme->local_tables;
    for (int32_t i = 0; i < scheme->phase_count; i++) {
        const pxf_phase *phase = &scheme->phases[i];
        int32_t blocks = pxf_phase_blocks(phase, 0) * pxf_phase_blocks(phase, 1);
        double conflicts = (double)wanted_lanes_down(scheme, phase) / phase->lanes_down;
        cost += phase->cost * (0.4 * round_up(blocks, WARP) + 0.6 * round_up(blocks, items)) *
                (0.8 + 0.2 * conflicts);
    }
    int32_t resident = UNIT_LOCAL_BYTES / (local_bytes + 1024) * items;
    double idle = sqrt(PXF_MAX(1.0, (double)BUSY_ITEMS / resident));
    /* Rows shorter than a few cache lines waste the memory's bandwidth. */
    double narrow = 1 + 8.0 / scheme->size[0];
    return cost * idle * narrow / scheme->size[0] / scheme->size[1];
}

static int32_t height_unit(const pxf_scheme *scheme)
{
    int32_t unit = scheme->phases[scheme->phase_count - 1].block[1];
    for (int32_t i = 0; i < scheme->phase_count; i++)
        unit = PXF_MAX(unit, 1 << scheme->phases[i].shift[1]);
    return unit;
}

static int32_t width_unit(const pxf_scheme *scheme)
{
    int32_t unit = 16;
    for (int32_t i = 0; i < scheme->phase_count; i++)
        unit = PXF_MAX(unit, scheme->phases[i].block[0] << scheme->phases[i].shift[0]);
    return unit;
}

static bool search_size(pxf_scheme *scheme)
{
    bool compact = scheme->target.compact;
    int32_t most_items = PXF_MIN(compact ? 64 : 256, scheme->target.group_items);
    int32_t across = width_unit(scheme), down = height_unit(scheme), best[3] = {0};
    double least = INFINITY;
    for (int32_t height = down; height <= (compact ? PXF_MAX(down, 16) : 512);
         height += height < 64 ? down : height) {
        for (int32_t width = across; width <= (compact ? 64 : 2048); width += width < 256   ? across
                                                                              : width < 512 ? 64
                                                                                            : 256) {
            int32_t bytes = lay_out(scheme, width, height);
            if (bytes > scheme->target.local_bytes)
                break;
            for (int32_t items = most_items; items >= PXF_MIN(most_items, 128); items -= WARP) {
                double time = estimate(scheme, bytes, items);
                if (time < least) {
                    least = time;
                    best[0] = width;
                    best[1] = height;
                    best[2] = items;
                }
            }
        }
    }
    scheme->items = pxf_knob("n", -1, best[2]);
    return best[0] && lay_out(scheme, pxf_knob("W", -1, best[0]), pxf_knob("H", -1, best[1])) <=
                          scheme->target.local_bytes;
}

/* Without tiles, a warp takes a run of blocks along a row. */
static bool size_plain(pxf_scheme *scheme)
{
    const pxf_phase *sink = pxf_scheme_sink(scheme);
    bool compact = scheme->target.compact;
    scheme->items = pxf_knob("n", -1, PXF_MIN(compact ? 64 : 256, scheme->target.group_items));
    int32_t lanes = compact || scheme->stages[sink->stage].gathers ? 16 : WARP;
    int32_t rounds = 1;
    if (!compact && pxf_pass_sink(scheme->pass)->primitive.kind == PXF_STAGE_REDUCE)
        rounds = 8;
    int32_t height = PXF_MAX(scheme->items / lanes, 1) * sink->block[1] * rounds;
    return lay_out(scheme, pxf_knob("W", -1, lanes * sink->block[0]), pxf_knob("H", -1, height)) <=
           scheme->target.local_bytes;
}

/* Each item has a column of one channel, and the counters for it. */
static bool size_medians(pxf_scheme *scheme)
{
    const pxf_stage *stage = stage_of(scheme, &scheme->phases[0]);
    int32_t radius = stage->primitive.median.radius;
    scheme->items = stage->channels == 3 ? 24 : WARP;
    int32_t counters = pxf_histogram_words(radius) * WARP * 4;
    int32_t height = scheme->target.compact || radius <= 7 ? 32 : 64;
    int32_t width = PXF_MAX(scheme->items / stage->channels, pxf_scheme_sink(scheme)->block[0]);
    return lay_out(scheme, width, height) + counters <= scheme->target.local_bytes;
}

/* The most source columns that a group of this width reads, counted from a multiple of `align`. */
static int32_t source_span(const pxf_stage *stage, int32_t width, int32_t align)
{
    const pxf_resample_axis *axis = &stage->primitive.resample.axis[0];
    int32_t span = 0;
    for (int32_t x = 0; x < stage->width; x += width) {
        int32_t last = PXF_MIN(x + width, stage->width) - 1;
        span = PXF_MAX(span, axis->first[last] + axis->taps - axis->first[x] / align * align);
    }
    return span;
}

/* The tile has one of a few shapes, and the width of a group is whatever then fits. */
static bool size_resampling(pxf_scheme *scheme)
{
    static const int32_t heights[] = {16, 4, 1};
    const pxf_stage *stage = &scheme->pass->stages[scheme->resampling];
    pxf_phase *tile = &scheme->phases[0];
    bool compact = scheme->target.compact;
    int32_t align = PXF_MAX(tile->block[0], 4), floats = tile->step * tile->planes;
    scheme->items = pxf_knob("n", -1, PXF_MIN(compact ? 64 : 256, scheme->target.group_items));
    for (size_t i = compact; i < PXF_COUNT(heights); i++) {
        int32_t height = i ? heights[i] : pxf_knob("H", -1, heights[i]);
        lay_out(scheme, pxf_knob("W", -1, 128), height);
        int32_t room = pxf_knob("room", -1, PXF_SMALLEST_LOCAL) - other_local_bytes(scheme);
        int32_t capacity = (room / 4 / height - tile->planes) / floats / align * align;
        tile->region = (pxf_rect){0, 0, capacity, height};
        settle_region(tile);
        for (int32_t width = scheme->size[0]; width >= (height > 1 ? 16 : 4); width -= 4) {
            scheme->live_width = width;
            scheme->live_span = source_span(stage, width, align);
            if (scheme->live_span <= capacity)
                return true;
        }
    }
    return false;
}

bool pxf_scheme_shape(pxf_scheme *scheme)
{
    for (int32_t i = 0; i < scheme->phase_count; i++) {
        choose_block(scheme, &scheme->phases[i]);
        choose_tile_layout(scheme, &scheme->phases[i]);
    }
    scheme->table_copies = pxf_knob("copies", -1, 1);
    if (scheme->resampling >= 0)
        return size_resampling(scheme);
    if (scheme->phases[0].kind == PXF_PHASE_MEDIANS)
        return size_medians(scheme);
    return scheme->phase_count == 1 ? size_plain(scheme) : search_size(scheme);
}
