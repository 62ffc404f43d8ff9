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

/* The offset at which pixel (0, 0) of a plane would be. */
static inline size_t plane_base(const pxf_view *view, int32_t plane)
{
    size_t before = 0;
    if (view->origin_x || view->origin_y)
        before = (size_t)pxf_plane_rows(&view->shape, plane, view->origin_y) *
                     (size_t)view->plane[plane].stride +
                 pxf_plane_row_bytes(&view->shape, plane, view->origin_x);
    return view->plane[plane].offset - before;
}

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
        bound->base[i] = (uint32_t)plane_base(view, i);
        bound->stride[i] = (uint32_t)view->plane[i].stride;
    }
}

PXF_SECTION(view);

/* Kernels work out offsets in 32 bits. So in the address space they count from a view's `origin`,
 * which is aligned as vectors need. These words are bound only for kernels that may meet one. */
typedef struct address_words {
    uint32_t origin[2], base[PXF_MAX_PLANES], row_end[PXF_MAX_PLANES], last_byte;
} address_words;

static void bind_address(const pxf_gpu_binding *binding, int32_t slot, void *words)
{
    const pxf_view *view = &binding->slots[slot];
    address_words *bound = words;
    *bound = (address_words){.last_byte = INT32_MAX};
    if (!view->memory || pxf_rect_empty(view->valid))
        return;
    uint64_t origin = 0;
    if (pxf_memory_is_address_space(view->memory)) {
        const pxf_byte_range range = pxf_view_range(view);
        origin = range.first / sizeof(uint32_t[4]) * sizeof(uint32_t[4]);
        bound->last_byte = (uint32_t)(range.end - 1 - origin);
    }
    bound->origin[0] = (uint32_t)origin;
    bound->origin[1] = (uint32_t)(origin >> 32);
    for (int32_t i = 0, planes = (uint8_t)pxf_planes_describe(&view->shape)->count; i < planes;
         i++) {
        bound->base[i] = (uint32_t)(plane_base(view, i) - origin);
        bound->row_end[i] =
            (uint32_t)pxf_plane_row_bytes(&view->shape, i, view->valid.x + view->valid.width);
    }
}

PXF_SECTION(address);

pxf_name pxf_emit_origin(pxf_generator *gen, int32_t buffer)
{
    int32_t slot = gen->layout->slots[buffer];
    pxf_name low = LIVE_AT(address, slot, origin, 0);
    return TEXT("ORIGIN(%s, %s)", low, LIVE_AT(address, slot, origin, 1));
}

pxf_name pxf_emit_field(pxf_generator *gen, pxf_field field, int32_t buffer, int32_t plane)
{
    int32_t slot = gen->layout->slots[buffer];
    if (field == PXF_FIELD_BASE)
        return gen->access ? LIVE_AT(address, slot, base, plane) : LIVE_AT(view, slot, base, plane);
    if (field == PXF_FIELD_ROW_END)
        return LIVE_AT(address, slot, row_end, plane);
    if (field == PXF_FIELD_LAST_BYTE)
        return LIVE(address, slot, last_byte);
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
    bool live = resampling->stage >= 0 && (axis == 0 || resampling->has_live_height);
    return live ? LIVE_AT(grid, 0, group, axis) : TEXT("%d", gen->schedule.size[axis]);
}

pxf_name pxf_emit_covered_row(pxf_generator *gen, bool last)
{
    return last ? LIVE(grid, 0, last_row) : LIVE(grid, 0, first_row);
}
