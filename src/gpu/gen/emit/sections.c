/* The sections of a record that any kernel may use: views, sizes, uniforms, the clock and the grid.
 */
#include "gpu/gen/emit/emit.h"

#include <string.h>

/* Uniforms beyond these are read from the data buffer. */
enum { RECORD_UNIFORMS = 48 };

typedef struct view_words {
    int32_t side[4]; /* left, top, right and bottom */
    uint32_t base[PXF_MAX_PLANES], stride[PXF_MAX_PLANES];
} view_words;

static void bind_view(const pxf_gpu_binding *binding, int32_t slot, void *words)
{
    const pxf_view *view = &binding->slots[slot];
    const pxf_rect valid = view->valid;
    view_words *bound = words;
    /* Zeros hold all loads at the start of whichever buffer stands in. */
    *bound = (view_words){0};
    if (!view->memory || pxf_rect_empty(valid))
        return;
    *bound = (view_words){
        .side = {valid.x, valid.y, valid.x + valid.width - 1, valid.y + valid.height - 1}};
    for (int32_t i = 0, planes = (uint8_t)pxf_planes_describe(&view->shape)->count; i < planes;
         i++) {
        size_t stride = (size_t)view->plane[i].stride, before = 0;
        if (view->origin_x || view->origin_y)
            before = (size_t)pxf_plane_rows(&view->shape, i, view->origin_y) * stride +
                     pxf_plane_row_bytes(&view->shape, i, view->origin_x);
        bound->base[i] = (uint32_t)(view->plane[i].offset - before);
        bound->stride[i] = (uint32_t)stride;
    }
}

PXF_SECTION(view);

pxf_name pxf_emit_field(pxf_generator *gen, pxf_field field, int32_t buffer, int32_t plane)
{
    int32_t slot = gen->layout->slots[buffer];
    if (field == PXF_FIELD_BASE)
        return LIVE_AT(view, slot, base, plane);
    if (field == PXF_FIELD_STRIDE)
        return LIVE_AT(view, slot, stride, plane);
    return LIVE_AT(view, slot, side, (int32_t)field);
}

typedef struct input_words {
    int32_t width, height;
} input_words;

static void bind_input(const pxf_gpu_binding *binding, int32_t stage, void *words)
{
    const pxf_stage *bound = &binding->schedule->pass->stages[stage];
    *(input_words *)words = (input_words){bound->input_width, bound->input_height};
}

PXF_SECTION(input);

pxf_name pxf_emit_input_size(pxf_generator *gen, int32_t stage, int32_t axis)
{
    return axis ? LIVE(input, stage, height) : LIVE(input, stage, width);
}

typedef struct clock_words {
    float time, frame;
} clock_words;

static void bind_clock(const pxf_gpu_binding *binding, int32_t index, void *words)
{
    (void)index;
    *(clock_words *)words =
        (clock_words){(float)binding->clock->time, (float)binding->clock->frame};
}

PXF_SECTION(clock);

pxf_name pxf_emit_clock(pxf_generator *gen, pxf_op op)
{
    return op == PXF_OP_TIME ? LIVE(clock, 0, time) : LIVE(clock, 0, frame);
}

typedef struct uniforms_words {
    float value[RECORD_UNIFORMS];
} uniforms_words;

static void bind_uniforms(const pxf_gpu_binding *binding, int32_t index, void *words)
{
    (void)index;
    const pxf_pass *pass = binding->schedule->pass;
    memcpy(words, pass->uniforms,
           (size_t)PXF_MIN(pass->uniform_count, RECORD_UNIFORMS) * sizeof(float));
}

PXF_SECTION(uniforms);

pxf_name pxf_emit_uniform(pxf_generator *gen, int32_t index)
{
    if (index < RECORD_UNIFORMS)
        return LIVE_AT(uniforms, 0, value, index);
    return LET_REAL("REAL(%s)",
                    pxf_emit_word(gen, PXF_BUFFER_DATA, pxf_emit_table(gen, -1), index, 1));
}

typedef struct grid_words {
    int32_t corner[2], group[2], first_row, last_row;
} grid_words;

static void bind_grid(const pxf_gpu_binding *binding, int32_t index, void *words)
{
    (void)index;
    *(grid_words *)words = (grid_words){{binding->corner[0], binding->corner[1]},
                                        {binding->fit->size[0], binding->fit->size[1]},
                                        binding->rect.y,
                                        binding->rect.y + binding->rect.height - 1};
}

PXF_SECTION(grid);

pxf_name pxf_emit_grid_corner(pxf_generator *gen, int32_t axis)
{
    return LIVE_AT(grid, 0, corner, axis);
}

pxf_name pxf_emit_group_size(pxf_generator *gen, int32_t axis)
{
    const pxf_resampling_schedule *resampling = &gen->schedule.resampling;
    bool live = resampling->stage >= 0 && (axis == 0 || resampling->strips > 1);
    return live ? LIVE_AT(grid, 0, group, axis) : TEXT("%d", gen->schedule.size[axis]);
}

pxf_name pxf_emit_covered_row(pxf_generator *gen, bool last)
{
    return last ? LIVE(grid, 0, last_row) : LIVE(grid, 0, first_row);
}
