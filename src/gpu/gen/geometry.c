/* Stages that fetch each pixel from elsewhere: flips, crops, pads, quarter turns and warps. */
#include "gpu/gen/emit.h"

#include <math.h>

static pxf_name inside(pxf_generator *gen, int32_t stage, pxf_at at, int32_t axis)
{
    return LET_BOOL("UINT(%s) < UINT(%s)", pxf_emit_coordinate(gen, at, axis),
                    pxf_emit_input_size(gen, stage, axis));
}

static pxf_name fill_value(pxf_generator *gen, int32_t stage, const float *fill, int32_t channel)
{
    return pxf_emit_live_real(gen, TEXT("fill%d_%d", stage, channel), fill[channel]);
}

static pxf_pixel program_or_fill(pxf_generator *gen, int32_t stage, pxf_at at, const float *fill)
{
    pxf_pixel pixel = pxf_emit_program(gen, stage, at);
    pxf_name within = LET_BOOL("%s && %s", inside(gen, stage, at, 0), inside(gen, stage, at, 1));
    for (int32_t c = 0; c < pxf_stage_at(gen, stage)->channels; c++)
        pixel.channel[c] =
            LET_REAL("%s ? %s : %s", within, pixel.channel[c], fill_value(gen, stage, fill, c));
    return pixel;
}

pxf_pixel pxf_emit_remap(pxf_generator *gen, int32_t stage, pxf_at at)
{
    const pxf_remap *remap = &pxf_stage_at(gen, stage)->primitive.remap;
    pxf_at source = {.align = 1};
    for (int32_t axis = 0; axis < 2; axis++) {
        int32_t from = remap->transpose ? !axis : axis;
        pxf_name offset =
            pxf_emit_live_int(gen, TEXT("offset%d_%d", stage, axis), remap->offset[axis]);
        source.base[axis] =
            LET_INT("%s %c %s", offset, remap->step[axis] < 0 ? '-' : '+', at.base[from]);
        source.offset[axis] = remap->step[axis] * at.offset[from];
    }
    if (remap->padded)
        return program_or_fill(gen, stage, source, remap->fill);
    return pxf_emit_program(gen, stage, source);
}

/* A source coordinate: the pixel before it, and how far past that it lies. */
typedef struct place {
    pxf_name whole, fraction;
} place;

/* Whether 32 bits each side of the point hold every coordinate, closely enough. */
static bool suits_fixed_point(const pxf_stage *stage)
{
    const pxf_warp *warp = &stage->primitive.warp;
    bool suits = !warp->projective && stage->width + stage->height < 1 << 17;
    for (int32_t axis = 0; axis < 2; axis++) {
        const double *row = warp->matrix[axis];
        suits &= fabs(row[0]) * stage->width + fabs(row[1]) * stage->height + fabs(row[2]) < 0x1p30;
    }
    return suits;
}

/* As a low and a high word. */
static void fixed_entry(pxf_generator *gen, int32_t stage, int32_t row, int32_t column,
                        pxf_name words[2])
{
    double entry = pxf_stage_at(gen, stage)->primitive.warp.matrix[row][column];
    uint64_t bits = (uint64_t)llround(entry * 0x1p32);
    for (int32_t i = 0; i < 2; i++) {
        pxf_name name = TEXT("matrix%d_%d%d_%d", stage, row, column, i);
        words[i] = LET_UINT("UINT(%s)", pxf_emit_live_int(gen, name, (int32_t)(bits >> 32 * i)));
    }
}

static void add_fixed_product(pxf_generator *gen, pxf_name sum[2], const pxf_name entry[2],
                              pxf_name factor)
{
    pxf_name low = LET_UINT("%s * %s + %s", entry[0], factor, sum[0]);
    pxf_name high = LET_UINT("%s * %s + HIGH_PRODUCT(%s, %s)", entry[1], factor, entry[0], factor);
    sum[1] = LET_UINT("%s + %s + UINT(%s < %s)", sum[1], high, low, sum[0]);
    sum[0] = low;
}

/* Whole numbers add exactly, so a pixel's place is the same from whichever base it is reached.
 * Those left of the image or above it come out wrong, but are never used. */
static place fixed_place(pxf_generator *gen, int32_t stage, pxf_at at, int32_t row)
{
    pxf_name sum[2], entry[2];
    fixed_entry(gen, stage, row, 2, sum);
    fixed_entry(gen, stage, row, 1, entry);
    add_fixed_product(gen, sum, entry, LET_UINT("UINT(%s)", pxf_emit_coordinate(gen, at, 1)));
    fixed_entry(gen, stage, row, 0, entry);
    add_fixed_product(gen, sum, entry, LET_UINT("UINT(%s)", pxf_emit_coordinate(gen, at, 0)));
    return (place){LET_INT("INT(%s)", sum[1]),
                   LET_REAL("REAL(%s >> 9 | 0x3f800000u) - 1.0f", sum[0])};
}

#define LET_WIDE(...) pxf_code_let(&gen->code, "float2", __VA_ARGS__)

static pxf_name wide_row(pxf_generator *gen, int32_t stage, pxf_at at, int32_t row)
{
    pxf_name sum = NULL;
    for (int32_t column = 2; column >= 0; column--) {
        double entry = pxf_stage_at(gen, stage)->primitive.warp.matrix[row][column];
        pxf_name high =
            pxf_emit_live_real(gen, TEXT("high%d_%d%d", stage, row, column), (float)entry);
        pxf_name low = pxf_emit_live_real(gen, TEXT("low%d_%d%d", stage, row, column),
                                          (float)(entry - (float)entry));
        pxf_name term = LET_WIDE("FLOAT2(%s, %s)", high, low);
        sum = column == 2 ? term
                          : LET_WIDE("wide_add(%s, wide_multiply(%s, FLOAT2(FLOAT(%s), 0.0f)))",
                                     sum, term, pxf_emit_coordinate(gen, at, column));
    }
    return sum;
}

static place wide_place(pxf_generator *gen, int32_t stage, pxf_at at, int32_t row)
{
    gen->wide_reals = true;
    pxf_name third = wide_row(gen, stage, at, 2);
    pxf_name exact = LET_WIDE("wide_divide(%s, %s)", wide_row(gen, stage, at, row), third);
    pxf_name seen = LET_BOOL("%s.x > 0.0f && fabs(%s.x) < 1e8f", third, exact);
    pxf_name rough = LET_REAL("floor(%s.x)", exact);
    pxf_name rest = LET_REAL("(%s.x - %s) + %s.y", exact, rough, exact);
    pxf_name carry = LET_REAL("floor(%s)", rest);
    return (place){LET_INT("%s ? INT(%s) + INT(%s) : -2", seen, rough, carry),
                   LET_REAL("%s ? %s - %s : 0.0f", seen, rest, carry)};
}

static pxf_pixel between(pxf_generator *gen, int32_t stage, pxf_pixel a, pxf_pixel b, pxf_name part)
{
    for (int32_t c = 0; c < pxf_stage_at(gen, stage)->channels; c++)
        a.channel[c] = LET_REAL("fma(%s, %s, %s)", LET_REAL("%s - %s", b.channel[c], a.channel[c]),
                                part, a.channel[c]);
    return a;
}

pxf_pixel pxf_emit_warp(pxf_generator *gen, int32_t stage, pxf_at at)
{
    const pxf_stage *warp = pxf_stage_at(gen, stage);
    const float *fill = warp->primitive.warp.fill;
    place places[2];
    for (int32_t axis = 0; axis < 2; axis++)
        places[axis] = (suits_fixed_point(warp) ? fixed_place : wide_place)(gen, stage, at, axis);
    pxf_at corner = {{places[0].whole, places[1].whole}, {0, 0}, 1};
    pxf_pixel rows[2];
    for (int32_t y = 0; y < 2; y++) {
        pxf_pixel left = program_or_fill(gen, stage, pxf_at_plus(corner, 0, y), fill);
        pxf_pixel right = program_or_fill(gen, stage, pxf_at_plus(corner, 1, y), fill);
        rows[y] = between(gen, stage, left, right, places[0].fraction);
    }
    return between(gen, stage, rows[0], rows[1], places[1].fraction);
}
