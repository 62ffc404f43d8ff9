/* Loads and stores, as primitives. Their code is in emit/load.c and emit/store.c. */
#include "gpu/gen/primitives/primitives.h"

/* Instructions to unpack one sample, and to interpolate a pixel's chroma. */
enum { UNPACK_COST = 3, CHROMA_COST = 24 };

static const pxf_image *shape_of(const pxf_pass *pass, const pxf_stage *stage)
{
    return &pass->slots[stage->slot].shape;
}

static void add_load(const pxf_schedule *schedule, int32_t stage, pxf_stage_schedule *reader)
{
    const pxf_stage *load = &schedule->pass->stages[stage];
    bool subsampled = pxf_layout_describe(shape_of(schedule->pass, load)->layout)->shift_x;
    reader->input_cost += UNPACK_COST * load->channels + (subsampled ? CHROMA_COST : 0);
    reader->subsampled |= subsampled;
}

static const pxf_layout_info *flat_load(const pxf_schedule *schedule, int32_t stage)
{
    const pxf_image *shape = shape_of(schedule->pass, &schedule->pass->stages[stage]);
    const pxf_layout_info *layout = pxf_layout_describe(shape->layout);
    return layout->yuv || pxf_image_is_planar(shape) ? NULL : layout;
}

const pxf_emit_ops pxf_gpu_load = {
    .schedule = {.touches_image = true, .add_to_reader = add_load, .flat_layout = flat_load},
    .pixel = pxf_emit_load,
};

/* Subsampled chroma is a weighted sum of its neighbours. */
static pxf_window chroma_window(const pxf_pass *pass, const pxf_stage *stage)
{
    const pxf_layout_info *layout = pxf_layout_describe(shape_of(pass, stage)->layout);
    return (pxf_window){layout->shift_x, {layout->shift_x, layout->shift_y}, PXF_EDGE_CLAMP};
}

static bool chroma_is_light(const pxf_stage *stage)
{
    (void)stage;
    return true;
}

/* The spare sample of a layout such as RGBX is not computed, so its store cannot be flat. */
static const pxf_layout_info *flat_store(const pxf_schedule *schedule, int32_t stage)
{
    const pxf_layout_info *layout = flat_load(schedule, stage);
    return layout && layout->channels == layout->samples ? layout : NULL;
}

static pxf_name meets_output(pxf_generator *gen, pxf_at at)
{
    const pxf_phase *phase = gen->phase;
    pxf_name side[4];
    for (int32_t i = 0; i < 4; i++)
        side[i] = pxf_emit_field(gen, (pxf_field)(PXF_FIELD_LEFT + i), PXF_BUFFER_OUTPUT, 0);
    int32_t unit = pxf_phase_unit(phase);
    return TEXT("%s + %d > %s * %d && %s + %d > %s && %s < (%s + 1) * %d && %s <= %s", at.base[0],
                phase->block[0], side[0], unit, at.base[1], phase->block[1], side[1], at.base[0],
                side[2], unit, at.base[1], side[3]);
}

static void find_output(pxf_generator *gen)
{
    if (gen->access)
        STATEMENT("b0 += %s;", pxf_emit_origin(gen, PXF_BUFFER_OUTPUT));
}

const pxf_emit_ops pxf_gpu_store = {
    .schedule = {.touches_image = true,
                 .window = chroma_window,
                 .flat_layout = flat_store,
                 .is_light = chroma_is_light},
    .start = find_output,
    .wants_block = meets_output,
    .take_block = pxf_emit_store,
};
