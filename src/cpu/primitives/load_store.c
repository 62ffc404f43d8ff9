/* Loads and stores of packed layouts. */
#include "cpu/network/source.h"
#include "cpu/primitives/slots.h"

#include <math.h>

static pxf_coding coding_of(pxf_type type)
{
    return pxf_coding_for(type == PXF_F32 ? 0 : pxf_type_max(type));
}

pxf_signal pxf_build_source(pxf_build *build, int32_t slot, int32_t plane, int32_t step,
                            int32_t shift_x, int32_t shift_y)
{
    const pxf_image *shape = &build->pass->slots[slot].shape;
    pxf_cpu_node *node = pxf_build_node(build, &pxf_source_type, NULL, 0, NULL);
    node->width = (shape->width + shift_x) >> shift_x;
    node->height = (shape->height + shift_y) >> shift_y;
    node->step = step;
    node->coding = coding_of(shape->type);
    node->slot = slot;
    node->slot_plane = plane;
    node->shift[0] = shift_x;
    node->shift[1] = shift_y;
    bool is_float = shape->type == PXF_F32;
    return (pxf_signal){node, 0, is_float ? -INFINITY : 0, is_float ? INFINITY : 1};
}

static void lower_load(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                       pxf_precision precision)
{
    (void)precision;
    const pxf_layout_info *layout =
        pxf_layout_describe(build->pass->slots[stage->slot].shape.layout);
    if (layout->yuv) {
        *signals = pxf_lower_yuv_load(build, stage);
        return;
    }
    pxf_signal packed = pxf_build_source(build, stage->slot, 0, layout->channel[0].step, 0, 0);
    if (build->pass->flat) {
        *signals = (pxf_signals){1, {packed}};
        return;
    }
    pxf_signals in_memory = pxf_build_split(build, packed);
    signals->count = layout->channels;
    for (int32_t c = 0; c < layout->channels; c++)
        signals->channel[c] = in_memory.channel[layout->channel[c].offset];
}

static void lower_store(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                        pxf_precision precision)
{
    const pxf_image *shape = &build->pass->slots[stage->slot].shape;
    const pxf_layout_info *layout = pxf_layout_describe(shape->layout);
    if (layout->yuv) {
        pxf_lower_yuv_store(build, stage, *signals, precision.error_budget);
        return;
    }
    pxf_signal in_memory[PXF_MAX_CHANNELS];
    int32_t count = signals->count;
    for (int32_t c = 0; c < count; c++)
        in_memory[count > 1 ? layout->channel[c].offset : 0] = signals->channel[c];
    if (!build->pass->flat && layout->channel[0].step > count)
        in_memory[count++] =
            pxf_build_constant(build, 1, coding_of(shape->type), shape->width, shape->height);
    build->network->outlets[0].signal = pxf_build_join(build, in_memory, count);
    build->network->outlet_count = 1;
}

static pxf_stage_numerics load_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    /* An earlier pass may have left rounding noise in a slot of our own. */
    return (pxf_stage_numerics){.is_exact = pass->slots[stage->slot].source >= 0};
}

static pxf_stage_access load_access(const pxf_pass *pass, const pxf_stage *stage)
{
    return (pxf_stage_access){.is_memory =
                                  !pxf_layout_describe(pass->slots[stage->slot].shape.layout)->yuv};
}

const pxf_cpu_primitive pxf_cpu_load = {lower_load, load_numerics, load_access};

static pxf_stage_numerics store_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    const pxf_type type = pass->slots[stage->slot].shape.type;
    const bool averages = pxf_store_reduces_chroma(pass);
    return (pxf_stage_numerics){.input_format =
                                    type == PXF_F32 ? PXF_INPUT_FLOATS : PXF_INPUT_NARROW,
                                .approximates = averages,
                                .selects = !averages,
                                .is_exact = !averages,
                                .codes = type == PXF_F32 || averages ? 0 : pxf_type_max(type)};
}

const pxf_cpu_primitive pxf_cpu_store = {lower_store, store_numerics, NULL};
