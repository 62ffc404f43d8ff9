/* Propagations. The main kernel stores its bytes in the counters. A fixed number of iterations then
 * work there, whatever the image holds, so the host never asks whether they have finished. The
 * summary writes the slot. */
#include "gpu/gen/primitives/propagate.h"

#include "gpu/gen/primitives/primitives.h"

#include <assert.h>

/* A software driver may limit the turns of an item's loops, so it gets more items. */
enum { SIDE = PXF_PROPAGATION_SIDE, ITEMS = 256, COMPACT_ITEMS = 1024, PIXEL_COST = 200 };

/* The rows of a square's width that a group of the heavy kernel stands for. */
enum { HEAVY_ROWS = 4096 };

static const pxf_propagation_code *code_of(const pxf_stage *stage)
{
    return stage->primitive.propagation == PXF_PROPAGATE_REACH ? &pxf_reach_code
                                                               : &pxf_distance_code;
}

static int32_t items_for(const pxf_target *target)
{
    return PXF_MIN(target->compact ? COMPACT_ITEMS : ITEMS, target->group_items);
}

static int32_t tap_cost(const pxf_stage *stage, int32_t radius_x, int32_t radius_y)
{
    (void)stage;
    (void)radius_x;
    (void)radius_y;
    return PIXEL_COST;
}

static bool fit_image(const pxf_schedule *schedule, int32_t index, pxf_fit *fit)
{
    const pxf_stage *stage = &schedule->pass->stages[index];
    const size_t pitch = pxf_round_up((size_t)stage->width, SIDE), height = (size_t)stage->height;
    fit->counter_bytes =
        pitch * height + code_of(stage)->spare_words(pitch, height) * sizeof(uint32_t);
    fit->whole_groups[0] = (int32_t)(pitch / SIDE);
    fit->whole_groups[1] = (stage->height + SIDE - 1) / SIDE;
    fit->heavy_groups[0] = fit->whole_groups[0];
    fit->heavy_groups[1] = (stage->height + HEAVY_ROWS - 1) / HEAVY_ROWS;
    fit->turns = (int64_t)code_of(stage)->row_turns * stage->height * SIDE * SIDE /
                 items_for(&schedule->target);
    return true;
}

static void declare_sizes(pxf_generator *gen, int32_t stage)
{
    STATEMENT("int width = %s, height = %s, pitch = (width + %d) & -%d;",
              pxf_emit_input_size(gen, stage, 0), pxf_emit_input_size(gen, stage, 1), SIDE - 1,
              SIDE);
    STATEMENT("#define CODES(x, y) WORD(((y) * pitch + (x)) >> 2)");
}

static void start(pxf_generator *gen)
{
    gen->vectors[PXF_BUFFER_OUTPUT] |= 1;
    STATEMENT("#define WORD(i) OUT1(%s, i)", pxf_emit_counters(gen));
    declare_sizes(gen, gen->schedule.pass->stage_count - 1);
}

static void store_codes(pxf_generator *gen, pxf_at corner, const pxf_block *block)
{
    const int32_t *size = gen->phase->block;
    assert(size[0] % 4 == 0);
    for (int32_t i = 0; i < size[0] * size[1]; i += 4) {
        const pxf_at at = pxf_at_plus(corner, i % size[0], i / size[0]);
        pxf_name x = pxf_emit_coordinate(gen, at, 0), y = pxf_emit_coordinate(gen, at, 1),
                 values[4];
        for (int32_t k = 0; k < 4; k++)
            values[k] = block->pixel[i + k].channel[0];
        STATEMENT("if (%s < width && %s < height) CODES(%s, %s) = %s;", x, y, x, y,
                  pxf_emit_packed_bytes(gen, values));
    }
}

static void emit_common(pxf_generator *gen, int32_t stage, int32_t rows)
{
    gen->schedule.items = items_for(&gen->schedule.target);
    gen->vectors[PXF_BUFFER_OUTPUT] = 1;
    declare_sizes(gen, stage);
    STATEMENT("const int SIDE = %d, ITEMS = %d;", SIDE, gen->schedule.items);
    /* A software driver takes seconds to compile unrolled loops, and gains nothing by them. */
    STATEMENT("#define IN_REGISTERS %s", gen->schedule.target.compact ? "ROLLED" : "UNROLLED");
    STATEMENT("int left = group_x * SIDE, top = group_y * SIDE, spare = pitch / 4 * height;");
    STATEMENT("int place = (group_y * (pitch / SIDE) + group_x) * ITEMS + ITEM;");
    STATEMENT("int places = pitch / SIDE * ((height + %d) / %d) * ITEMS;", rows - 1, rows);
    STATEMENT("%s", code_of(pxf_stage_at(gen, stage))->common);
}

static bool emit_steps(pxf_generator *gen, int32_t stage, const pxf_propagation_step *steps,
                       int32_t rows)
{
    if (!steps->code)
        return false;
    STATEMENT("#define WORD(i) OUT1(%s, i)", pxf_emit_counters(gen));
    emit_common(gen, stage, rows);
    for (int32_t i = 0; i < PXF_PROPAGATION_STEPS && steps[i].code; i++) {
        STATEMENT("if (args.iteration - %du < %du) {\n  %s\n  }", gen->iterations,
                  steps[i].launches, steps[i].code);
        gen->iterations += steps[i].launches;
    }
    return true;
}

static bool emit_early(pxf_generator *gen, int32_t stage)
{
    return emit_steps(gen, stage, code_of(pxf_stage_at(gen, stage))->early, SIDE);
}

static bool emit_heavy(pxf_generator *gen, int32_t stage)
{
    return emit_steps(gen, stage, code_of(pxf_stage_at(gen, stage))->heavy, HEAVY_ROWS);
}

static bool emit_late(pxf_generator *gen, int32_t stage)
{
    return emit_steps(gen, stage, code_of(pxf_stage_at(gen, stage))->late, SIDE);
}

static bool emit_summary(pxf_generator *gen, int32_t stage)
{
    gen->vectors[PXF_FIRST_INPUT] = 1;
    STATEMENT("#define WORD(i) IN1(b%d, %s, i)", PXF_FIRST_INPUT, pxf_emit_counters(gen));
    STATEMENT("#define RESULT(y, i) OUT1(%s + UINT(y) * %s, i)",
              pxf_emit_field(gen, PXF_FIELD_BASE, PXF_BUFFER_OUTPUT, 0),
              pxf_emit_field(gen, PXF_FIELD_STRIDE, PXF_BUFFER_OUTPUT, 0));
    emit_common(gen, stage, SIDE);
    STATEMENT("%s", code_of(pxf_stage_at(gen, stage))->summary);
    return true;
}

const pxf_emit_ops pxf_gpu_propagate = {
    .schedule = {.touches_image = true,
                 .packs_bytes = true,
                 .tap_cost = tap_cost,
                 .fit = fit_image},
    .wants_block = pxf_emit_meets_input,
    .take_block = store_codes,
    .start = start,
    .helpers = {[PXF_KERNEL_EARLY] = emit_early,
                [PXF_KERNEL_HEAVY] = emit_heavy,
                [PXF_KERNEL_LATE] = emit_late,
                [PXF_KERNEL_SUMMARY] = emit_summary},
};
