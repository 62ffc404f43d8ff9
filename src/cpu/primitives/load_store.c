/* Loads and stores of packed pixels and of planes. */
#include "cpu/lower/machine.h"
#include "cpu/network/source.h"
#include "cpu/primitives/slots.h"

#include <assert.h>
#include <math.h>

static pxf_coding coding_of(pxf_type type)
{
    return pxf_coding_for(pxf_type_describe(type)->max);
}

/* NULL for a type whose samples are an element as they lie in memory. */
static const pxf_recoder *recoder_of(const pxf_rows *rows, pxf_type type)
{
    return type == PXF_F16    ? &rows->f16
           : type == PXF_BF16 ? &rows->bf16
           : type == PXF_I16  ? &rows->int16
                              : NULL;
}

/* The rows on memory's side of a recoding are only copied, so any element of their size will do. */
static const pxf_coding STORED_WORDS = {PXF_ELEMENT_U16, 1};

static void make_recoded(const pxf_cpu_node *node, const pxf_flow *flow, const pxf_pixel_span *span)
{
    (void)flow;
    pxf_recode_row *const *recode = node->params;
    (*recode)(span->out[0], span->in[0], span->pixels * node->step);
}

static const pxf_node_ops recode_type = {.make_span = make_recoded};

static pxf_signal recoded(pxf_build *build, pxf_signal signal, pxf_recode_row *const *recode,
                          pxf_coding coding)
{
    signal.node = pxf_build_node(build, &recode_type, &signal, 1, recode);
    signal.node->coding = coding;
    signal.plane = 0;
    return signal;
}

pxf_signal pxf_build_source(pxf_build *build, int32_t slot, int32_t plane, int32_t step,
                            int32_t shift_x, int32_t shift_y)
{
    const pxf_image *shape = &build->pass->slots[slot].shape;
    pxf_cpu_node *node = pxf_build_node(build, &pxf_source_type, NULL, 0, NULL);
    node->width = (shape->width + shift_x) >> shift_x;
    node->height = (shape->height + shift_y) >> shift_y;
    node->step = step;
    const pxf_recoder *recoder = recoder_of(build->rows, shape->type);
    node->coding = recoder ? STORED_WORDS : coding_of(shape->type);
    /* So many rows use up a cache line of each column. */
    if (pxf_view_is_transposed(&build->slots[slot]))
        node->batch = PXF_MAX(node->batch, pxf_node_pixel_bytes(node) > 2 ? 32 : 64);
    node->slot = slot;
    node->slot_plane = plane;
    node->shift[0] = shift_x;
    node->shift[1] = shift_y;
    const bool is_float = pxf_type_is_float(shape->type);
    const pxf_signal signal = {node, 0, is_float ? -INFINITY : 0, is_float ? INFINITY : 1};
    return recoder ? recoded(build, signal, &recoder->decode, coding_of(shape->type)) : signal;
}

static void lower_load(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                       pxf_precision precision)
{
    (void)precision;
    const pxf_image *shape = &build->pass->slots[stage->slot].shape;
    const pxf_layout_info *layout = pxf_layout_describe(shape->layout);
    if (layout->yuv) {
        *signals = pxf_lower_yuv_load(build, stage);
        return;
    }
    if (build->pass->flat) {
        *signals =
            (pxf_signals){1, {pxf_build_source(build, stage->slot, 0, layout->samples, 0, 0)}};
        return;
    }
    const pxf_planes *planes = pxf_planes_describe(shape);
    pxf_signals in_plane = {0};
    signals->count = layout->channels;
    for (int32_t c = 0; c < layout->channels; c++) {
        const pxf_channel_place place = planes->channel[c];
        if (c == 0 || planes->count > 1)
            in_plane = pxf_build_split(
                build, pxf_build_source(build, stage->slot, place.plane, place.step, 0, 0));
        signals->channel[c] = in_plane.channel[place.offset];
    }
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
    if (build->pass->flat && build->pass->flat_but_alpha) {
        const pxf_instruction *alpha = &stage->input.code[stage->input.result[layout->colours]];
        const bool is_read = layout->alpha && alpha->op == PXF_OP_READ;
        signals->channel[0] = pxf_build_set_alpha(
            build, signals->channel[0], is_read ? build->stages[alpha->index].channel : NULL);
    }
    if (build->pass->flat) {
        const pxf_signals loaded = pxf_build_split(build, signals->channel[0]);
        pxf_signal stored[PXF_MAX_CHANNELS];
        for (int32_t k = 0; k < loaded.count; k++)
            stored[k] = loaded.channel[build->pass->flat_order[k]];
        signals->channel[0] = pxf_build_join(build, stored, loaded.count);
    }
    if (!build->pass->flat && layout->samples > signals->count)
        signals->channel[signals->count++] =
            pxf_build_constant(build, 1, coding_of(shape->type), shape->width, shape->height);
    const pxf_planes *planes = pxf_planes_describe(shape);
    pxf_signal in_memory[PXF_MAX_CHANNELS];
    for (int32_t c = 0; c < signals->count; c++)
        in_memory[signals->count > 1 ? planes->channel[c].plane + planes->channel[c].offset : 0] =
            signals->channel[c];
    const pxf_recoder *recoder = recoder_of(build->rows, shape->type);
    build->network->outlet_count = planes->count;
    for (int32_t plane = 0; plane < planes->count; plane++) {
        const pxf_signal pixels =
            pxf_build_join(build, &in_memory[plane], signals->count / planes->count);
        assert(pixels.node->coding.element == coding_of(shape->type).element);
        build->network->outlets[plane].signal =
            recoder ? recoded(build, pixels, &recoder->encode, STORED_WORDS) : pixels;
    }
}

static pxf_stage_numerics load_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    /* An earlier pass may have left rounding noise in a slot of our own. */
    return (pxf_stage_numerics){.is_exact = pass->slots[stage->slot].source >= 0};
}

static pxf_stage_access load_access(const pxf_pass *pass, const pxf_stage *stage)
{
    const pxf_image *shape = &pass->slots[stage->slot].shape;
    /* Other samples are converted a row at a time, and so cannot be gathered where they lie. */
    return (pxf_stage_access){.is_memory = !pxf_layout_describe(shape->layout)->yuv &&
                                           pxf_type_describe(shape->type)->basic == shape->type};
}

const pxf_cpu_primitive pxf_cpu_load = {lower_load, load_numerics, load_access};

static pxf_stage_numerics store_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    const pxf_type type = pass->slots[stage->slot].shape.type;
    const bool averages = pxf_store_reduces_chroma(pass);
    return (pxf_stage_numerics){.input_format =
                                    pxf_type_is_float(type) ? PXF_INPUT_FLOATS : PXF_INPUT_NARROW,
                                .approximates = averages,
                                .selects = !averages,
                                .is_exact = !averages,
                                .codes = averages ? 0 : pxf_type_describe(type)->max};
}

const pxf_cpu_primitive pxf_cpu_store = {lower_store, store_numerics, NULL};
