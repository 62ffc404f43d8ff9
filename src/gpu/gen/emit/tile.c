/* Tiles of shared memory, and the edge rules of windows. */
#include "gpu/gen/emit/emit.h"

#include <assert.h>

static int32_t tile_number(const pxf_generator *gen, const pxf_phase *tile)
{
    return (int32_t)(tile - gen->schedule.phases);
}

pxf_name pxf_emit_tile_origin(pxf_generator *gen, const pxf_phase *tile, int32_t axis)
{
    const pxf_emit_ops *ops = pxf_emit_ops_of(gen, tile->stage);
    pxf_name origin = ops->tile_origin ? ops->tile_origin(gen, axis) : NULL;
    if (origin)
        return origin;
    return LET_INT("%s + %d", axis ? gen->top : "x0", axis ? tile->region.y : tile->region.x);
}

/* The vector that holds the first float of `at`, less its offsets. */
static pxf_name base_vector(pxf_generator *gen, const pxf_phase *tile, pxf_at at)
{
    int32_t unit = pxf_phase_unit(gen->phase);
    pxf_name x = LET_INT("%s - %s * %d", at.base[0], pxf_emit_tile_origin(gen, tile, 0), unit);
    pxf_name y = LET_INT("%s - %s", at.base[1], pxf_emit_tile_origin(gen, tile, 1));
    return LET_INT("(%s >> %d) * %d + ((%s >> %d) * %d >> %d)", y, tile->shift[1], tile->pitch, x,
                   tile->shift[0], tile->step / unit, tile->vector / 2);
}

/* From the first float of the base vector. */
static int32_t float_offset(const pxf_generator *gen, const pxf_phase *tile, pxf_at at,
                            int32_t channel)
{
    int32_t row =
        at.offset[1] / (1 << tile->shift[1]) + (tile->planes > 1 ? channel * tile->rows : 0);
    int32_t x = at.offset[0] / (1 << tile->shift[0]);
    return row * tile->pitch * tile->vector +
           (gen->phase->flat ? x : x * tile->step + tile->place[channel]);
}

static pxf_pixel read_floats(pxf_generator *gen, const pxf_phase *tile, pxf_at at)
{
    pxf_pixel pixel = {{"0.0f", "0.0f", "0.0f", "0.0f"}};
    pxf_name x = LET_INT("%s - %s", at.base[0], pxf_emit_tile_origin(gen, tile, 0));
    pxf_name y = LET_INT("%s - %s", at.base[1], pxf_emit_tile_origin(gen, tile, 1));
    pxf_name base = LET_INT("%s * %d + %s * %d", y, tile->pitch * tile->vector, x, tile->step);
    for (int32_t c = 0; c < pxf_lanes(gen, tile->stage); c++)
        pixel.channel[c] = LET_REAL("PART(tile%d, %s + %d)", tile_number(gen, tile), base,
                                    float_offset(gen, tile, at, c));
    return pixel;
}

/* pxf_padded_place as code. */
static pxf_name padded_place(pxf_generator *gen, pxf_name vector)
{
    return LET_INT("%s + (%s >> %d)", vector, vector, PXF_PADDING_SHIFT);
}

/* A block as tall as the tile reads whole vectors. */
static pxf_pixel read_stacked(pxf_generator *gen, const pxf_phase *tile, pxf_at at)
{
    pxf_pixel pixel = {{"0.0f", "0.0f", "0.0f", "0.0f"}};
    const int32_t number = tile_number(gen, tile);
    pxf_name x = LET_INT("%s - %s", at.base[0], pxf_emit_tile_origin(gen, tile, 0));
    for (int32_t c = 0; c < pxf_lanes(gen, tile->stage); c++) {
        pxf_name place = padded_place(gen, LET_INT("%s * %d + %d", x, tile->step,
                                                   at.offset[0] * tile->step + tile->place[c]));
        const int32_t plane = tile->planes > 1 ? c * tile->pitch : 0;
        if (gen->phase->block[1] == tile->vector) {
            pxf_name rows =
                pxf_code_let(&gen->code, "float4", "tile%d[%s + %d]", number, place, plane);
            pixel.channel[c] = TEXT("%s.%c", rows, "xyzw"[at.offset[1]]);
        } else {
            pxf_name row = LET_INT("%s - %s", pxf_emit_coordinate(gen, at, 1), gen->top);
            pixel.channel[c] =
                LET_REAL("PART(tile%d, (%s + %d) * 4 + %s)", number, place, plane, row);
        }
    }
    return pixel;
}

pxf_pixel pxf_emit_tile_read(pxf_generator *gen, const pxf_phase *tile, pxf_at at)
{
    if (tile->stacked)
        return read_stacked(gen, tile, at);
    if (tile->read_singly)
        return read_floats(gen, tile, at);
    pxf_pixel pixel = {{"0.0f", "0.0f", "0.0f", "0.0f"}};
    pxf_name base = base_vector(gen, tile, at);
    for (int32_t c = 0; c < pxf_lanes(gen, tile->stage); c++) {
        int32_t offset = float_offset(gen, tile, at, c);
        int32_t index = pxf_floor_divide(offset, tile->vector);
        const char *type = tile->codes ? "uint" : tile->vector == 1 ? "float" : "float4";
        pxf_name vector =
            pxf_code_let(&gen->code, type, "tile%d[%s + %d]", tile_number(gen, tile), base, index);
        int32_t part = offset - tile->vector * index;
        pixel.channel[c] = tile->codes         ? pxf_emit_sample(gen, PXF_U8, vector, part)
                           : tile->vector == 1 ? vector
                                               : TEXT("%s.%c", vector, "xyzw"[part]);
    }
    return pixel;
}

static pxf_name make_vector(pxf_generator *gen, pxf_name parts[4])
{
    if (!gen->phase->codes)
        return pxf_emit_vector(gen, "FLOAT", parts, gen->phase->vector);
    for (int32_t i = 0; i < 4; i++)
        parts[i] = pxf_emit_code(gen, parts[i], 255);
    return LET_UINT("JOIN_BYTES(%s, %s, %s, %s)", parts[0], parts[1], parts[2], parts[3]);
}

/* A block never has a spare vector inside it. */
static void write_stacked(pxf_generator *gen, pxf_at at, const pxf_block *block)
{
    const pxf_phase *tile = gen->phase;
    const int32_t width = tile->block[0];
    assert((1 << PXF_PADDING_SHIFT) % width == 0 && tile->step == pxf_phase_unit(tile));
    pxf_name first = padded_place(
        gen, LET_INT("%s - %s * %d", at.base[0], pxf_emit_tile_origin(gen, tile, 0), tile->step));
    for (int32_t i = 0; i < tile->planes * width; i++) {
        const int32_t plane = i / width, x = i % width;
        pxf_name rows[4];
        for (int32_t y = 0; y < 4; y++)
            rows[y] = block->pixel[y * width + x].channel[plane];
        STATEMENT("tile%d[%s + %d] = %s;", tile_number(gen, tile), first, plane * tile->pitch + x,
                  make_vector(gen, rows));
    }
}

void pxf_emit_tile_write(pxf_generator *gen, pxf_at at, const pxf_block *block)
{
    const pxf_phase *tile = gen->phase;
    if (tile->stacked) {
        write_stacked(gen, at, block);
        return;
    }
    pxf_name base = base_vector(gen, tile, at);
    int32_t together = tile->step / pxf_phase_unit(tile);
    for (int32_t y = 0; y < tile->block[1] / gen->schedule.rounds; y++) {
        const pxf_pixel *row = &block->pixel[y * tile->block[0]];
        for (int32_t plane = 0; plane < tile->planes; plane++) {
            int32_t first = float_offset(gen, tile, (pxf_at){.offset = {0, y}}, plane);
            first -= tile->flat ? 0 : tile->place[plane];
            for (int32_t i = 0; i < tile->block[0] * together; i += tile->vector) {
                pxf_name parts[4] = {0};
                for (int32_t k = 0; k < tile->vector; k++)
                    parts[k] = row[(i + k) / together].channel[plane + (i + k) % together];
                STATEMENT("tile%d[%s + %d] = %s;", tile_number(gen, tile), base,
                          (first + i) / tile->vector, make_vector(gen, parts));
            }
        }
    }
}

pxf_name pxf_emit_inside(pxf_generator *gen, int32_t stage, pxf_at at, int32_t axis)
{
    return LET_BOOL("UINT(%s) < UINT(%s)", pxf_emit_coordinate(gen, at, axis),
                    pxf_emit_input_size(gen, stage, axis));
}

pxf_name pxf_emit_edge_index(pxf_generator *gen, pxf_edge edge, pxf_name index, pxf_name length)
{
    if (edge == PXF_EDGE_CLAMP || edge == PXF_EDGE_ZERO)
        return LET_INT("min(max(%s, 0), %s - 1)", index, length);
    if (edge == PXF_EDGE_MIRROR) {
        pxf_name period = LET_INT("max(2 * %s - 2, 1)", length);
        pxf_name folded = LET_INT("INT(UINT(abs(%s)) %% UINT(%s))", index, period);
        return LET_INT("min(%s, %s - %s)", folded, period, folded);
    }
    pxf_name rest =
        LET_INT("INT(UINT(%s < 0 ? ~%s : %s) %% UINT(%s))", index, index, index, length);
    return LET_INT("%s < 0 ? %s - 1 - %s : %s", index, length, rest, rest);
}

pxf_pixel pxf_emit_extended(pxf_generator *gen, int32_t stage, pxf_at at, uint32_t axes)
{
    pxf_window window = gen->schedule.stages[stage].window;
    /* Loads clamp their addresses, so a clamped index is needed only if something else uses it. */
    bool free = window.edge == PXF_EDGE_CLAMP || window.edge == PXF_EDGE_ZERO;
    const pxf_point_code *program = &pxf_stage_at(gen, stage)->input;
    for (int32_t i = 0; i < program->length; i++) {
        const pxf_instruction *code = &program->code[i];
        free &= code->op != PXF_OP_X && code->op != PXF_OP_Y;
    }
    free &= !gen->schedule.stages[stage].gathers && !gen->schedule.stages[stage].subsampled;
    free &= !gen->schedule.stages[stage].paints;
    pxf_name within = NULL;
    for (int32_t axis = 0; axis < 2; axis++) {
        if (!(axes >> axis & 1) || (!window.radius[axis] && gen->phase->kind != PXF_PHASE_INPUT))
            continue;
        pxf_name index = pxf_emit_coordinate(gen, at, axis);
        pxf_name length = pxf_emit_input_size(gen, stage, axis);
        pxf_name here = LET_BOOL("UINT(%s) < UINT(%s)", index, length);
        within = within ? LET_BOOL("%s && %s", within, here) : here;
        at.base[axis] = free ? index : pxf_emit_edge_index(gen, window.edge, index, length);
        at.offset[axis] = 0;
        at.align = axis ? at.align : 1;
    }
    pxf_pixel pixel = pxf_emit_program(gen, stage, at);
    for (int32_t c = 0; within && window.edge == PXF_EDGE_ZERO && c < pxf_lanes(gen, stage); c++)
        pixel.channel[c] = CHOOSE(within, pixel.channel[c], "0.0f");
    return pixel;
}

pxf_pixel pxf_emit_clamped(pxf_generator *gen, int32_t stage, pxf_at at, pxf_pixel pixel,
                           pxf_pixel nearer)
{
    pxf_name within = pxf_emit_inside(gen, stage, at, 0);
    for (int32_t c = 0; c < pxf_lanes(gen, stage); c++)
        pixel.channel[c] = CHOOSE(within, pixel.channel[c], nearer.channel[c]);
    return pixel;
}

pxf_pixel pxf_emit_tap(pxf_generator *gen, int32_t stage, pxf_at at)
{
    const pxf_stage_schedule *found = &gen->schedule.stages[stage];
    if (found->tile >= 0 && gen->schedule.phases[found->tile].kind != PXF_PHASE_MEDIANS)
        return pxf_emit_tile_read(gen, &gen->schedule.phases[found->tile], at);
    if (!found->in_registers)
        return pxf_emit_extended(gen, stage, at, 3);
    pxf_pixel pixel = pxf_emit_extended(gen, stage, at, 2);
    if (at.offset[0] == 0)
        return pixel;
    pxf_pixel nearer = pxf_emit_tap(gen, stage, pxf_at_plus(at, at.offset[0] < 0 ? 1 : -1, 0));
    return pxf_emit_clamped(gen, stage, at, pixel, nearer);
}

/* Sets one part of the vector `to` to the tile's float `from`, or to zero for NULL. */
static void move_part(pxf_generator *gen, pxf_name from, pxf_name to, int32_t part)
{
    const pxf_phase *phase = gen->phase;
    pxf_name tile = TEXT("tile%d", tile_number(gen, phase));
    if (phase->codes) {
        /* Other items read the bytes of this word that stay, so every access is atomic. */
        pxf_name word = from ? pxf_code_variable(&gen->code, "uint",
                                                 TEXT("ATOMIC_ADD(%s[%s >> 2], 0u)", tile, from))
                             : NULL;
        STATEMENT("ATOMIC_AND(%s[%s], %uu);", tile, to, ~(255U << 8 * part));
        if (word)
            STATEMENT("ATOMIC_ADD(%s[%s], (%s >> (%s & 3) * 8 & 255u) << %d);", tile, to, word,
                      from, 8 * part);
        return;
    }
    pxf_name value =
        !from ? "0.0f" : TEXT(phase->vector == 1 ? "%s[%s]" : "PART(%s, %s)", tile, from);
    if (phase->vector == 1)
        STATEMENT("%s[%s] = %s;", tile, to, value);
    else if (!gen->schedule.target.dialect->aliases_shared)
        STATEMENT("%s[%s].%c = %s;", tile, to, "xyzw"[part], value);
    else
        STATEMENT("PART(%s, %s * 4 + %d) = %s;", tile, to, part, value);
}

/* Replaces one float of each plane, if it lies outside the image, by the one that stands in. */
static void fix_halo_float(pxf_generator *gen, pxf_edge edge, pxf_name row, pxf_name vector,
                           int32_t part)
{
    const pxf_phase *tile = gen->phase;
    pxf_name column = LET_INT("%s * %d + %d", vector, tile->vector, part);
    pxf_name cell[2] = {LET_INT("INT(UINT(%s) / %du)", column, tile->step), row}, source[2];
    for (int32_t axis = 0; axis < 2; axis++) {
        pxf_name origin = pxf_emit_tile_origin(gen, tile, axis);
        pxf_name index = pxf_emit_edge_index(gen, edge, LET_INT("%s + %s", origin, cell[axis]),
                                             pxf_emit_input_size(gen, tile->stage, axis));
        source[axis] = LET_INT("%s - %s", index, origin);
    }
    /* What stands in for a pixel that anything needs is in the tile. */
    OPEN("if ((%s != %s || %s != %s) && UINT(%s) < %du && UINT(%s) < %du)", source[0], cell[0],
         source[1], cell[1], source[0], tile->region.width, source[1], tile->rows);
    int32_t floats = tile->pitch * tile->vector;
    for (int32_t plane = 0; plane < tile->planes; plane++) {
        pxf_name from = LET_INT("(%s + %d) * %d + %s + (%s - %s) * %d", source[1],
                                plane * tile->rows, floats, column, source[0], cell[0], tile->step);
        pxf_name to = LET_INT("(%s + %d) * %d + %s", row, plane * tile->rows, tile->pitch, vector);
        move_part(gen, edge == PXF_EDGE_ZERO ? NULL : from, to, part);
    }
    CLOSE();
}

/* A tile at the image's edge was filled with clamped loads in whole words. This puts the values of
 * the edge rule into the part of its halo that lies outside. */
void pxf_emit_halo_edges(pxf_generator *gen)
{
    const pxf_phase *tile = gen->phase;
    pxf_window window = gen->schedule.stages[tile->stage].window;
    pxf_name origin[2], size[2];
    for (int32_t axis = 0; axis < 2; axis++) {
        origin[axis] = pxf_emit_tile_origin(gen, tile, axis);
        size[axis] = pxf_emit_input_size(gen, tile->stage, axis);
    }
    int32_t vectors = tile->region.width * tile->step / tile->vector;
    OPEN("if (%s < 0 || %s < 0 || %s + %d > %s || %s + %d > %s)", origin[0], origin[1], origin[0],
         tile->region.width, size[0], origin[1], tile->rows, size[1]);
    pxf_name item =
        pxf_code_loop(&gen->code, "ITEM", TEXT("%d", vectors * tile->rows), gen->schedule.items);
    pxf_name row = LET_INT("INT(UINT(%s) / %du)", item, vectors);
    pxf_name vector = LET_INT("%s - %s * %d", item, row, vectors);
    pxf_name first = LET_INT("%s * %d + %s * %d", origin[0], tile->step, vector, tile->vector);
    OPEN("if (%s < 0 || %s + %d > %s * %d || UINT(%s + %s) >= UINT(%s))", first, first,
         tile->vector, size[0], tile->step, origin[1], row, size[1]);
    for (int32_t part = 0; part < tile->vector; part++)
        fix_halo_float(gen, window.edge, row, vector, part);
    CLOSE();
    CLOSE();
    CLOSE();
    STATEMENT("BARRIER;");
}
