/* A window's weights as half floats, in the registers' order of the instruction mma.m16n8k16. */
#include "gpu/gen/primitives/banded.h"

#include <math.h>

enum { HALF_BITS = 11, HALF_LEAST_EXPONENT = -13 };

/* The bits of the nearest half float, whose value is taken off `rest`. */
static uint16_t take_half(double *rest)
{
    int exponent;
    frexp(*rest, &exponent);
    exponent = *rest == 0 ? HALF_LEAST_EXPONENT : PXF_MAX(exponent, HALF_LEAST_EXPONENT);
    const double units = rint(ldexp(*rest, HALF_BITS - exponent));
    *rest -= ldexp(units, exponent - HALF_BITS);
    /* The leading bit of `units` counts the exponent up by one. */
    const int32_t size =
        ((exponent - HALF_LEAST_EXPONENT) << (HALF_BITS - 1)) + (int32_t)fabs(units);
    return (uint16_t)(size | (units < 0 ? 0x8000 : 0));
}

/* With one part, each weight's error goes to the next one outwards, so that the sum stays right. */
static void round_weights(const float *weights, int32_t radius, int32_t parts, uint16_t *halves)
{
    double rest = 0;
    for (int32_t i = 0; i <= 2 * radius; i++) {
        const int32_t tap = radius + (i % 2 ? -(i + 1) / 2 : i / 2);
        rest = (parts == 1 ? rest : 0) + ldexp(weights[tap], PXF_WEIGHT_SHIFT);
        for (int32_t part = 0; part < parts; part++)
            halves[tap * parts + part] = take_half(&rest);
    }
}

/* The tap in the lower half of one of an item's words; the upper half has the next.
 *
 * Down the columns, item 4g + t has the weights of rows 4t to 4t + 3 in results 2g and 2g + 1.
 * Along the rows it has those of pixels 8t + 2i and the next, in result 8(g / 2) + 2j + g % 2. They
 * depend on i - j alone, which is the word's number less 3. */
static int32_t first_tap(const pxf_separable *window, int32_t axis, int32_t step, int32_t item,
                         int32_t word)
{
    const int32_t g = item / 4, t = item % 4;
    if (axis)
        return step * PXF_PATCH_HEIGHT + 4 * t + word / 2 * 2 - (2 * g + word % 2);
    return step * PXF_PATCH_WIDTH - pxf_banded_lead(window) + window->radius[0] + 8 * t +
           2 * (word - 3) - (8 * (g / 2) + g % 2);
}

pxf_name pxf_emit_banded_weights(pxf_generator *gen, int32_t stage, int32_t axis, int32_t parts)
{
    const pxf_separable *window = &pxf_stage_at(gen, stage)->primitive.separable;
    const int32_t taps = 2 * window->radius[axis] + 1, vectors = axis ? 1 : 2;
    const int32_t rows = (pxf_banded_steps(window, axis) + 2) * parts * vectors;
    const int32_t count = rows * PXF_SIMD_WIDTH * 4;
    uint16_t *halves = pxf_arena_alloc(&gen->code.arena, (size_t)taps * parts, sizeof *halves);
    uint32_t *words = pxf_arena_alloc(&gen->code.arena, (size_t)count, sizeof *words);
    if (!halves || !words)
        return "0u";
    round_weights(window->weights[axis], window->radius[axis], parts, halves);
    for (int32_t i = 0; i < count; i++) {
        const int32_t row = i / 4 / PXF_SIMD_WIDTH, part = row / vectors % parts;
        const int32_t first = first_tap(window, axis, row / vectors / parts - 1,
                                        i / 4 % PXF_SIMD_WIDTH, row % vectors * 4 + i % 4);
        words[i] = 0;
        for (int32_t tap = PXF_MAX(first, 0); tap < PXF_MIN(first + 2, taps); tap++)
            words[i] |= (uint32_t)halves[tap * parts + part] << 16 * (tap - first);
    }
    return pxf_emit_constants(gen, TEXT("banded%d_%d", stage, axis), words, count, 1);
}
