/* Images in memory, and the conversions that loading and storing them take. */
#include "plan/nodes.h"

#include <string.h>

int32_t pxf_graph_add_slot(pxf_graph *graph, const pxf_image *format, pxf_size_ref size,
                           int32_t source)
{
    pxf_slot *slots = pxf_arena_grow(&graph->work, graph->slots, graph->slot_count, sizeof *slots);
    pxf_graph_slot *states =
        pxf_arena_grow(&graph->work, graph->slot_states, graph->slot_count, sizeof *states);
    if (pxf_graph_failed(graph))
        return -1;
    graph->slots = slots;
    graph->slot_states = states;
    pxf_slot *slot = &slots[graph->slot_count];
    *slot = (pxf_slot){.shape = pxf_image_shape(format), .source = source};
    /* A matrix that follows from the height must not change with it when the plan is bound. */
    if (pxf_layout_describe(format->layout)->yuv)
        slot->shape.matrix = pxf_image_matrix(format);
    slot->shape.width = pxf_graph_length(graph, size, 0);
    slot->shape.height = pxf_graph_length(graph, size, 1);
    states[graph->slot_count] =
        (pxf_graph_slot){.writer = -1, .load = -1, .pass = -1, .size = size};
    return graph->slot_count++;
}

static int32_t add_image(pxf_graph *graph, const pxf_image *shape, int32_t source)
{
    return pxf_graph_add_slot(graph, shape, pxf_graph_add_size(graph, shape->width, shape->height),
                              source);
}

int32_t pxf_graph_make_source(pxf_graph *graph, int32_t source, const pxf_image *shape)
{
    for (int32_t slot = 0; slot < graph->slot_count; slot++)
        if (graph->slots[slot].source == source)
            return slot;
    return add_image(graph, shape, source);
}

static pxf_graph_stage stage_at(const pxf_graph *graph, pxf_stage_kind kind, int32_t slot)
{
    const pxf_image *shape = &graph->slots[slot].shape;
    return (pxf_graph_stage){.primitive.kind = kind,
                             .step = graph->step,
                             .channels = pxf_layout_describe(shape->layout)->channels,
                             .input_size = graph->slot_states[slot].size,
                             .size = graph->slot_states[slot].size,
                             .origin = -1,
                             .slot = slot};
}

int32_t pxf_graph_add_store(pxf_graph *graph, const pxf_value *values, int32_t slot)
{
    if (pxf_graph_failed(graph))
        return -1;
    pxf_graph_stage stage = stage_at(graph, PXF_STAGE_STORE, slot);
    memcpy(stage.input, values, (size_t)stage.channels * sizeof *values);
    stage.reason = "a user's kernel reads the whole image";
    return pxf_graph_add_stage(graph, &stage);
}

int32_t pxf_graph_add_load(pxf_graph *graph, int32_t slot)
{
    if (pxf_graph_failed(graph))
        return -1;
    if (graph->slot_states[slot].load < 0) {
        const pxf_graph_stage load = stage_at(graph, PXF_STAGE_LOAD, slot);
        graph->slot_states[slot].load = pxf_graph_add_stage(graph, &load);
    }
    return graph->slot_states[slot].load;
}

int32_t pxf_graph_make_hold(pxf_graph *graph, const pxf_picture *picture)
{
    const pxf_image shape = {.width = picture->width,
                             .height = picture->height,
                             .layout = pxf_layout_for(picture->colours, picture->alpha, PXF_RGB)};
    const int32_t store =
        pxf_graph_add_store(graph, picture->channel, add_image(graph, &shape, -1));
    if (store >= 0) {
        graph->stages[store].reason = "a gather may read any of its pixels";
        graph->slot_states[graph->stages[store].slot].held = true;
    }
    return store;
}

bool pxf_graph_is_loaded_code(const pxf_graph *graph, pxf_value value)
{
    const pxf_node *node = &graph->nodes[value];
    const pxf_graph_stage *stage = node->op == PXF_OP_READ ? &graph->stages[node->index] : NULL;
    return stage && stage->primitive.kind == PXF_STAGE_LOAD &&
           !pxf_type_is_float(graph->slots[stage->slot].shape.type);
}

/* The luma weights, and code / largest code = offset + scale * (Y, or Cb and Cr about 0). */
typedef struct yuv_coding {
    double red, green, blue;
    double luma_offset, luma_scale, chroma_offset, chroma_scale;
} yuv_coding;

static yuv_coding coding_of(const pxf_image *shape)
{
    static const double red_and_blue[][2] = {
        [PXF_MATRIX_BT601] = {0.299, 0.114},    [PXF_MATRIX_BT709] = {0.2126, 0.0722},
        [PXF_MATRIX_BT2020] = {0.2627, 0.0593}, [PXF_MATRIX_SMPTE240] = {0.212, 0.087},
        [PXF_MATRIX_FCC] = {0.30, 0.11},
    };
    const double *weights = red_and_blue[pxf_image_matrix(shape)];
    double largest = pxf_type_max(shape->type), unit = (largest + 1) / 256 / largest;
    bool full = shape->range == PXF_RANGE_FULL;
    return (yuv_coding){.red = weights[0],
                        .green = 1 - weights[0] - weights[1],
                        .blue = weights[1],
                        .luma_offset = full ? 0 : 16 * unit,
                        .luma_scale = full ? 1 : 219 * unit,
                        .chroma_offset = 128 * unit,
                        .chroma_scale = full ? 1 : 224 * unit};
}

static pxf_value scale_add(pxf_graph *graph, pxf_value value, double scale, pxf_value addend)
{
    return pxf_graph_make_op3(graph, PXF_OP_MAD, value, pxf_graph_make_const(graph, scale), addend);
}

static pxf_value scale_shift(pxf_graph *graph, pxf_value value, double scale, double shift)
{
    return scale_add(graph, value, scale, pxf_graph_make_const(graph, shift));
}

static pxf_value weigh(pxf_graph *graph, const pxf_value rgb[3], double red, double green,
                       double blue)
{
    pxf_value sum = scale_add(graph, rgb[0], red, 0);
    return scale_add(graph, rgb[2], blue, scale_add(graph, rgb[1], green, sum));
}

static void decode_yuv(pxf_graph *graph, const pxf_image *shape, pxf_value channel[3])
{
    yuv_coding k = coding_of(shape);
    double chroma_shift = -k.chroma_offset / k.chroma_scale;
    pxf_value y = scale_shift(graph, channel[0], 1 / k.luma_scale, -k.luma_offset / k.luma_scale);
    pxf_value cb = scale_shift(graph, channel[1], 1 / k.chroma_scale, chroma_shift);
    pxf_value cr = scale_shift(graph, channel[2], 1 / k.chroma_scale, chroma_shift);
    double red_gain = 2 * (1 - k.red), blue_gain = 2 * (1 - k.blue);
    channel[0] = scale_add(graph, cr, red_gain, y);
    pxf_value green = scale_add(graph, cb, -blue_gain * k.blue / k.green, y);
    channel[1] = scale_add(graph, cr, -red_gain * k.red / k.green, green);
    channel[2] = scale_add(graph, cb, blue_gain, y);
}

/* RGB is clamped first, so that a frame shows what the same chain gives as an image. */
static void encode_yuv(pxf_graph *graph, const pxf_image *shape, pxf_value channel[3])
{
    yuv_coding k = coding_of(shape);
    pxf_value rgb[3];
    for (int32_t i = 0; i < 3; i++) {
        pxf_value floored = pxf_graph_make_op2(graph, PXF_OP_MAX, channel[i], 0);
        rgb[i] = pxf_graph_make_op2(graph, PXF_OP_MIN, floored, pxf_graph_make_const(graph, 1));
    }
    bool gray = rgb[0] == rgb[1] && rgb[1] == rgb[2];
    pxf_value y = gray ? rgb[0] : weigh(graph, rgb, k.red, k.green, k.blue);
    pxf_value cb = gray ? 0 : pxf_graph_make_op2(graph, PXF_OP_SUB, rgb[2], y);
    pxf_value cr = gray ? 0 : pxf_graph_make_op2(graph, PXF_OP_SUB, rgb[0], y);
    channel[0] = scale_shift(graph, y, k.luma_scale, k.luma_offset);
    channel[1] = scale_shift(graph, cb, k.chroma_scale / (2 * (1 - k.blue)), k.chroma_offset);
    channel[2] = scale_shift(graph, cr, k.chroma_scale / (2 * (1 - k.red)), k.chroma_offset);
}

pxf_picture pxf_graph_make_load(pxf_graph *graph, int32_t slot)
{
    int32_t load = pxf_graph_add_load(graph, slot);
    if (load < 0)
        return (pxf_picture){.width = 1, .height = 1, .colours = 3};
    const pxf_image *shape = &graph->slots[slot].shape;
    const pxf_layout_info *layout = pxf_layout_describe(shape->layout);
    pxf_picture picture = {shape->width, shape->height, layout->colours, layout->alpha, {0}};
    memcpy(picture.channel, graph->stages[load].output, sizeof picture.channel);
    if (layout->yuv)
        decode_yuv(graph, shape, picture.channel);
    graph->slot_states[slot].picture = picture;
    return picture;
}

static int32_t store_anew(pxf_graph *graph, const pxf_picture *picture, const pxf_image *shape)
{
    const pxf_layout_info *layout = pxf_layout_describe(shape->layout);
    pxf_value values[PXF_MAX_CHANNELS] = {0};
    for (int32_t i = 0; i < 3; i++)
        values[i] = picture->channel[picture->colours == 3 ? i : 0];
    if (layout->colours < picture->colours)
        values[0] = weigh(graph, picture->channel, 0.299, 0.587, 0.114);
    values[layout->colours] =
        picture->alpha ? picture->channel[picture->colours] : pxf_graph_make_const(graph, 1);
    if (layout->yuv && !pxf_graph_move_codes(graph, picture, shape, values))
        encode_yuv(graph, shape, values);
    /* Several kernels may read one picture. */
    for (int32_t slot = 0; graph->step && slot < graph->slot_count; slot++) {
        const int32_t writer = graph->slot_states[slot].writer;
        if (writer >= 0 && graph->stages[writer].primitive.kind == PXF_STAGE_STORE &&
            !graph->slot_states[slot].held && pxf_shape_equal(shape, &graph->slots[slot].shape) &&
            memcmp(graph->stages[writer].input, values, layout->channels * sizeof *values) == 0)
            return slot;
    }
    int32_t slot = add_image(graph, shape, -1);
    pxf_graph_add_store(graph, values, slot);
    return slot;
}

static bool same_picture(const pxf_picture *a, const pxf_picture *b)
{
    return a->colours == b->colours && a->alpha == b->alpha &&
           memcmp(a->channel, b->channel, (size_t)pxf_picture_channels(a) * sizeof(pxf_value)) == 0;
}

int32_t pxf_graph_make_store(pxf_graph *graph, const pxf_picture *picture, const pxf_image *shape)
{
    for (int32_t slot = 0; slot < graph->slot_count; slot++)
        if (same_picture(picture, &graph->slot_states[slot].picture) &&
            pxf_shape_equal(shape, &graph->slots[slot].shape))
            return slot;
    return store_anew(graph, picture, shape);
}

void pxf_graph_make_finish(pxf_graph *graph, const pxf_picture *result, const pxf_image *output)
{
    graph->step = 0;
    int32_t slot = pxf_graph_make_store(graph, result, output);
    /* Chroma would suffer from a trip through RGB, so a YUV input is its own result. */
    bool copied = slot >= 0 && graph->slots[slot].source >= 0;
    if (copied && !(graph->slots[slot].source == 0 && pxf_layout_describe(output->layout)->yuv))
        slot = store_anew(graph, result, output);
    graph->output_slot = slot;
    pxf_graph_pair_chroma(graph, slot);
    if (!pxf_graph_failed(graph))
        pxf_graph_sign(graph);
}
