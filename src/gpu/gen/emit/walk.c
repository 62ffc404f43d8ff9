/* Visits every tap of a rectangular window, for all the pixels of a block. */
#include "gpu/gen/emit/emit.h"

/* Reads each pixel under `taps` once, and shows it to all the results whose windows hold it. */
static void visit_taps(pxf_generator *gen, const pxf_walk *walk, pxf_at at, pxf_tap first,
                       const int32_t taps[2], pxf_name *values)
{
    pxf_window window = gen->schedule.stages[walk->stage].window;
    const int32_t *block = gen->phase->block;
    for (int32_t axis = 0; axis < 2; axis++) {
        at = pxf_emit_moved(gen, at, axis, first.counter[axis]);
        at.offset[axis] += first.offset[axis] - window.radius[axis];
    }
    for (int32_t row = 0; row < block[1] + taps[1] - 1; row++) {
        for (int32_t column = 0; column < block[0] + taps[0] - 1; column++) {
            pxf_tap tap = first;
            tap.pixel = pxf_emit_tap(gen, walk->stage, pxf_at_plus(at, column, row));
            for (int32_t y = PXF_MAX(row - taps[1] + 1, 0); y <= row && y < block[1]; y++) {
                for (int32_t x = PXF_MAX(column - taps[0] + 1, 0); x <= column && x < block[0];
                     x++) {
                    tap.offset[0] = first.offset[0] + column - x;
                    tap.offset[1] = first.offset[1] + row - y;
                    int32_t pixel = y * block[0] + x;
                    walk->visit(gen, walk, pixel, &tap, &values[pixel * walk->per_pixel]);
                }
            }
        }
    }
}

void pxf_emit_walk(pxf_generator *gen, const pxf_walk *walk, pxf_at at, pxf_name *values)
{
    pxf_window window = gen->schedule.stages[walk->stage].window;
    int32_t taps[2] = {2 * window.radius[0] + 1, 2 * window.radius[1] + 1};
    pxf_tap first = {0};
    if (walk->all_rows || gen->schedule.stages[walk->stage].in_registers) {
        visit_taps(gen, walk, at, first, taps, values);
        return;
    }
    int32_t count = gen->phase->block[0] * gen->phase->block[1] * walk->per_pixel;
    pxf_carry rows = pxf_code_carry(&gen->code, values, count);
    first.counter[1] = pxf_code_loop(&gen->code, "0", TEXT("%d", taps[1]), 1);
    int32_t looped = taps[0] < 2 * walk->run ? 0 : taps[0] / walk->run * walk->run;
    if (looped) {
        pxf_carry runs = pxf_code_carry(&gen->code, values, count);
        pxf_tap run = first;
        run.counter[0] = pxf_code_loop(&gen->code, "0", TEXT("%d", looped), walk->run);
        visit_taps(gen, walk, at, run, (int32_t[]){walk->run, 1}, values);
        pxf_code_close_carry(&gen->code, &runs);
    }
    first.offset[0] = looped;
    if (looped < taps[0])
        visit_taps(gen, walk, at, first, (int32_t[]){taps[0] - looped, 1}, values);
    pxf_code_close_carry(&gen->code, &rows);
}
