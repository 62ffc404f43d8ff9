/* Resampling: down the columns into a tile, then along its rows. Taps and weights are live. */
#include "gpu/gen/emit/emit.h"

#include <stdlib.h>

enum { MAX_VALUES = PXF_MAX_BLOCK * PXF_MAX_CHANNELS };

/* A block's sums along one axis. Its results take their taps in step. */
typedef struct sums {
    int32_t stage, axis;
    int32_t size[2];
    int32_t bundle; /* neighbouring results that read the same taps */
    int32_t vector; /* those whose weights are read together */
    pxf_at first[PXF_MAX_BLOCK_SIDE];
    pxf_name weights[PXF_MAX_BLOCK_SIDE], weight_stride;
    pxf_name values[MAX_VALUES];
} sums;

static void resample_block(pxf_generator *gen, int32_t stage, int32_t axis, pxf_at at,
                           const int32_t size[2], pxf_pixel *pixels);

static const pxf_resample_axis *axis_of(const pxf_generator *gen, int32_t stage, int32_t axis)
{
    return &pxf_stage_at(gen, stage)->primitive.resample.axis[axis];
}

static int32_t result_length(const pxf_generator *gen, int32_t stage, int32_t axis)
{
    return axis ? pxf_stage_at(gen, stage)->height : pxf_stage_at(gen, stage)->width;
}

/* Puts an axis in the data buffer as rows with a word for each result: its first tap, and then the
 * weights tap by tap. Returns the byte where they start. */
static pxf_name add_table(pxf_generator *gen, int32_t stage, int32_t axis)
{
    pxf_name name = TEXT("axis%d_%d", stage, axis);
    pxf_name known = pxf_emit_known(gen, name);
    if (known)
        return known;
    const pxf_resample_axis *along = axis_of(gen, stage, axis);
    int32_t length = result_length(gen, stage, axis), bundle = gen->schedule.bundle[axis];
    int32_t rows = 1 + pxf_bundle_taps(along, length, bundle);
    size_t padded = pxf_round_up((size_t)length, 4);
    union {
        int32_t first;
        float weight;
    } *table = calloc(padded * (size_t)rows, sizeof *table);
    gen->data.failed |= !table;
    for (int32_t i = 0; table && i < (int32_t)padded; i++) {
        int32_t result = PXF_MIN(i, length - 1);
        table[i].first = along->first[result / bundle * bundle];
        size_t row = 1 + (size_t)(along->first[result] - table[i].first);
        for (size_t tap = 0; tap < (size_t)along->taps; tap++)
            table[(row + tap) * padded + (size_t)i].weight =
                along->weights[(size_t)result * (size_t)along->taps + tap];
    }
    pxf_name start = pxf_emit_data(gen, name, table, (int32_t)padded, table ? rows : 0);
    free(table);
    return start;
}

/* The byte in the first row of the table, for a multiple of `vector` that may be past the end. */
static pxf_name table_column(pxf_generator *gen, int32_t stage, int32_t axis, pxf_name index,
                             int32_t vector)
{
    pxf_name last =
        pxf_emit_live_int(gen, TEXT("last%d_%d", stage, axis), result_length(gen, stage, axis) - 1);
    return LET_UINT("%s + UINT(min(%s, %s) & %d) * 4u", add_table(gen, stage, axis), index, last,
                    -vector);
}

pxf_name pxf_emit_resample_origin(pxf_generator *gen)
{
    pxf_name column = table_column(gen, gen->schedule.resampling, 0, "x0", 1);
    return LET_INT("INT(%s) & %d", pxf_emit_word(gen, PXF_BUFFER_DATA, column, 0, 1),
                   -PXF_MAX(gen->schedule.phases[0].block[0], 4));
}

static pxf_pixel read_tap(pxf_generator *gen, const sums *block, pxf_at at)
{
    int32_t tile = gen->schedule.stages[block->stage].tile;
    if (block->axis == 1)
        return pxf_emit_program(gen, block->stage, at);
    if (tile >= 0)
        return pxf_emit_tile_read(gen, &gen->schedule.phases[tile], at);
    pxf_pixel pixel;
    resample_block(gen, block->stage, 1, at, (int32_t[]){1, 1}, &pixel);
    return pixel;
}

static void add_tap(pxf_generator *gen, sums *block, pxf_name from, int32_t tap, int32_t result)
{
    int32_t channels = pxf_lanes(gen, block->stage), axis = block->axis;
    pxf_name row = LET_UINT("UINT(%s + %d) * UINT(%s)", from, tap + 1, block->weight_stride);
    pxf_name weight =
        pxf_emit_word(gen, PXF_BUFFER_DATA, LET_UINT("%s + %s", block->weights[result], row),
                      result % block->vector, block->vector);
    pxf_at at =
        pxf_emit_moved(gen, block->first[result / block->bundle * block->bundle], axis, from);
    at.offset[axis] += tap;
    for (int32_t across = 0; across < block->size[!axis]; across++, at.offset[!axis]++) {
        pxf_pixel pixel = read_tap(gen, block, at);
        int32_t index = axis ? result * block->size[0] + across : across * block->size[0] + result;
        pxf_name *values = &block->values[index * channels];
        for (int32_t c = 0; c < channels; c++)
            values[c] = LET_REAL("fma(%s, REAL(%s), %s)", pixel.channel[c], weight, values[c]);
    }
}

static void add_taps(pxf_generator *gen, sums *block, pxf_name from, int32_t count)
{
    for (int32_t tap = 0; tap < count; tap++)
        for (int32_t result = 0; result < block->size[block->axis]; result++)
            add_tap(gen, block, from, tap, result);
}

static void add_all_taps(pxf_generator *gen, sums *block, pxf_name taps)
{
    int32_t count = block->size[0] * block->size[1] * pxf_lanes(gen, block->stage);
    int32_t step = gen->schedule.target.compact ? 1 : 4;
    for (int32_t i = 0; i < count; i++)
        block->values[i] = "0.0f";
    pxf_carry carry = pxf_code_carry(&gen->code, block->values, count);
    pxf_name from = pxf_code_loop(&gen->code, "0", LET_INT("%s & %d", taps, -step), step);
    add_taps(gen, block, from, step);
    pxf_code_close_carry(&gen->code, &carry);
    for (step /= 2; step > 0; step /= 2) {
        carry = pxf_code_carry(&gen->code, block->values, count);
        OPEN("if ((%s & %d) != 0)", taps, step);
        add_taps(gen, block, LET_INT("%s & %d", taps, -2 * step), step);
        pxf_code_close_carry(&gen->code, &carry);
    }
}

static void resample_block(pxf_generator *gen, int32_t stage, int32_t axis, pxf_at at,
                           const int32_t size[2], pxf_pixel *pixels)
{
    const pxf_resample_axis *along = axis_of(gen, stage, axis);
    int32_t length = result_length(gen, stage, axis), channels = pxf_lanes(gen, stage);
    if (!along->taps) {
        for (int32_t i = 0; i < size[0] * size[1]; i++)
            pixels[i] = pxf_emit_program(gen, stage, pxf_at_plus(at, i % size[0], i / size[0]));
        return;
    }
    sums block = {stage,
                  axis,
                  {size[0], size[1]},
                  gen->schedule.bundle[axis],
                  size[axis] % 4 ? 1 : 4,
                  .weight_stride = pxf_emit_live_int(gen, TEXT("row%d_%d", stage, axis),
                                                     (int32_t)pxf_round_up((size_t)length, 4) * 4)};
    for (int32_t i = 0; i < size[axis]; i++) {
        pxf_at lead = at;
        lead.offset[axis] += i / block.vector * block.vector;
        block.weights[i] =
            table_column(gen, stage, axis, pxf_emit_coordinate(gen, lead, axis), block.vector);
        block.first[i] = at;
        block.first[i].base[axis] = LET_INT(
            "INT(%s)", pxf_emit_word(gen, PXF_BUFFER_DATA, block.weights[i], i % block.vector,
                                     block.bundle > 1 ? 1 : block.vector));
        block.first[i].offset[axis] = 0;
    }
    add_all_taps(gen, &block,
                 pxf_emit_live_int(gen, TEXT("taps%d_%d", stage, axis),
                                   pxf_bundle_taps(along, length, block.bundle)));
    for (int32_t i = 0; i < size[0] * size[1] * channels; i++)
        pixels[i / channels].channel[i % channels] = block.values[i];
}

void pxf_emit_resample_columns(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    resample_block(gen, stage, 1, at, gen->phase->block, block->pixel);
}

void pxf_emit_resample(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    if (gen->binning)
        pxf_emit_binned(gen, stage, at, block);
    else
        resample_block(gen, stage, !axis_of(gen, stage, 0)->taps, at, gen->phase->block,
                       block->pixel);
}
