/* Resampling: down the columns into a tile, then along its rows. Taps and weights are live. */
#include "gpu/gen/emit.h"

#include <string.h>

enum { MAX_VALUES = PXF_MAX_BLOCK_SIDE * PXF_MAX_CHANNELS };

/* The sums for a row of results, which take their taps in step. */
typedef struct sums {
    int32_t stage, axis;
    int32_t results; /* each with its own taps; along y, the whole row has the same */
    int32_t across;
    pxf_at first[PXF_MAX_BLOCK_SIDE];
    pxf_name weights[PXF_MAX_BLOCK_SIDE];
    pxf_name values[MAX_VALUES];
} sums;

static void resample_row(pxf_generator *gen, int32_t stage, int32_t axis, pxf_at at, int32_t width,
                         pxf_pixel *row);

static const pxf_resample_axis *axis_of(const pxf_generator *gen, int32_t stage, int32_t axis)
{
    return &pxf_stage_at(gen, stage)->primitive.resample.axis[axis];
}

static int32_t result_length(const pxf_generator *gen, int32_t stage, int32_t axis)
{
    return axis ? pxf_stage_at(gen, stage)->height : pxf_stage_at(gen, stage)->width;
}

static pxf_name held_index(pxf_generator *gen, int32_t stage, int32_t axis, pxf_name index)
{
    pxf_name last =
        pxf_emit_live_int(gen, TEXT("end%d_%d", stage, axis), result_length(gen, stage, axis) - 1);
    return LET_UINT("UINT(min(%s, %s))", index, last);
}

static pxf_name first_tap(pxf_generator *gen, int32_t stage, int32_t axis, pxf_name held)
{
    pxf_name firsts =
        pxf_emit_data(gen, TEXT("first%d_%d", stage, axis), axis_of(gen, stage, axis)->first,
                      result_length(gen, stage, axis), 1);
    pxf_name start = LET_UINT("%s + %s * 4u", firsts, held);
    return LET_INT("INT(%s)", pxf_emit_word(gen, PXF_BUFFER_DATA, start, 0, 1));
}

pxf_name pxf_emit_resample_origin(pxf_generator *gen)
{
    int32_t stage = gen->scheme.resampling, align = PXF_MAX(gen->scheme.phases[0].block[0], 4);
    return LET_INT("%s & %d", first_tap(gen, stage, 0, held_index(gen, stage, 0, "x0")), -align);
}

static void read_tap(pxf_generator *gen, const sums *row, pxf_at at, pxf_pixel *pixels)
{
    int32_t tile = gen->scheme.stages[row->stage].tile;
    if (row->axis == 1)
        for (int32_t x = 0; x < row->across; x++)
            pixels[x] = pxf_emit_program(gen, row->stage, pxf_at_plus(at, x, 0));
    else if (tile >= 0)
        *pixels = pxf_emit_tile_read(gen, &gen->scheme.phases[tile], at);
    else
        resample_row(gen, row->stage, 1, at, 1, pixels);
}

static void add_taps(pxf_generator *gen, sums *row, pxf_name from, int32_t count)
{
    int32_t channels = pxf_lanes(gen, row->stage);
    for (int32_t i = 0; i < row->results; i++) {
        pxf_at at = pxf_emit_moved(gen, row->first[i], row->axis, from);
        pxf_name start = LET_UINT("%s + UINT(%s) * 4u", row->weights[i], from);
        for (int32_t tap = 0; tap < count; tap++, at.offset[row->axis]++) {
            pxf_pixel pixels[PXF_MAX_BLOCK_SIDE];
            read_tap(gen, row, at, pixels);
            pxf_name weight = pxf_emit_word(gen, PXF_BUFFER_DATA, start, tap, count);
            pxf_name *values = &row->values[i * channels];
            for (int32_t k = 0; k < row->across * channels; k++)
                values[k] = LET_REAL("fma(%s, REAL(%s), %s)",
                                     pixels[k / channels].channel[k % channels], weight, values[k]);
        }
    }
}

static void add_all_taps(pxf_generator *gen, sums *row, pxf_name taps)
{
    int32_t count = row->results * row->across * pxf_lanes(gen, row->stage);
    /* Many taps at a time also keep llvmpipe within its limit on the turns of all loops. */
    bool few = axis_of(gen, row->stage, row->axis)->taps < 4096;
    int32_t step = gen->scheme.target.compact && few ? 1 : 4;
    for (int32_t i = 0; i < count; i++)
        row->values[i] = "0.0f";
    pxf_carry carry = pxf_code_carry(&gen->code, row->values, count);
    add_taps(gen, row, pxf_code_loop(&gen->code, "0", LET_INT("%s & %d", taps, -step), step), step);
    pxf_code_close_carry(&gen->code, &carry);
    for (step /= 2; step > 0; step /= 2) {
        carry = pxf_code_carry(&gen->code, row->values, count);
        OPEN("if ((%s & %d) != 0)", taps, step);
        add_taps(gen, row, LET_INT("%s & %d", taps, -2 * step), step);
        pxf_code_close_carry(&gen->code, &carry);
    }
}

static void resample_row(pxf_generator *gen, int32_t stage, int32_t axis, pxf_at at, int32_t width,
                         pxf_pixel *row)
{
    const pxf_resample_axis *along = axis_of(gen, stage, axis);
    if (!along->taps) {
        for (int32_t x = 0; x < width; x++)
            row[x] = pxf_emit_program(gen, stage, pxf_at_plus(at, x, 0));
        return;
    }
    pxf_name taps = pxf_emit_live_int(gen, TEXT("taps%d_%d", stage, axis), along->taps);
    pxf_name weights = pxf_emit_data(gen, TEXT("weights%d_%d", stage, axis), along->weights,
                                     along->taps, result_length(gen, stage, axis));
    sums line = {
        .stage = stage, .axis = axis, .results = axis ? 1 : width, .across = axis ? width : 1};
    for (int32_t i = 0; i < line.results; i++) {
        pxf_name held =
            held_index(gen, stage, axis, pxf_emit_coordinate(gen, pxf_at_plus(at, i, 0), axis));
        line.first[i] = at;
        line.first[i].base[axis] = first_tap(gen, stage, axis, held);
        line.first[i].offset[axis] = 0;
        line.weights[i] = LET_UINT("%s + %s * UINT((%s + 3 & -4) * 4)", weights, held, taps);
    }
    add_all_taps(gen, &line, taps);
    int32_t channels = pxf_lanes(gen, stage);
    for (int32_t x = 0; x < width; x++)
        memcpy(row[x].channel, &line.values[x * channels], channels * sizeof(pxf_name));
}

static void resample_block(pxf_generator *gen, int32_t stage, int32_t axis, pxf_at at,
                           pxf_block *block)
{
    const int32_t *size = gen->phase->block;
    for (int32_t y = 0; y < size[1]; y++)
        resample_row(gen, stage, axis, pxf_at_plus(at, 0, y), size[0], &block->pixel[y * size[0]]);
}

void pxf_emit_resample_columns(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    resample_block(gen, stage, 1, at, block);
}

void pxf_emit_resample(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    resample_block(gen, stage, !axis_of(gen, stage, 0)->taps, at, block);
}
