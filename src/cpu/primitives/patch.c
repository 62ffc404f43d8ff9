/* A rectangle of one colour: rows are copied as they are, and then painted over. */
#include "cpu/primitives/primitives.h"

#include <math.h>
#include <string.h>

typedef struct painter {
    pxf_rect rect;
    uint8_t fill[PXF_MAX_CHANNELS * sizeof(float)]; /* a pixel for each plane */
} painter;

static void make_patched(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const painter *self = node->params;
    if (!pxf_flow_write_through(flow, node, request->rect, 0, 0))
        pxf_flow_copy_inputs(flow, node, request->rect, request->out, request->stride);
    const pxf_rect part = pxf_rect_intersect(request->rect, self->rect);
    const size_t pixel = pxf_node_pixel_bytes(node), bytes = part.width * pixel;
    for (int32_t plane = 0; !pxf_rect_empty(part) && plane < node->planes; plane++) {
        uint8_t *out = pxf_request_row(request, plane, part.y - request->rect.y) +
                       (part.x - request->rect.x) * pixel;
        memcpy(out, self->fill + plane * pixel, pixel);
        for (size_t done = pixel; done < bytes; done *= 2)
            memcpy(out + done, out, PXF_MIN(done, bytes - done));
        if (part.height > 1)
            flow->rows->copy_rows(out + request->stride, request->stride, out, 0, bytes,
                                  part.height - 1);
    }
}

static const pxf_node_ops patch_type = {
    .make = make_patched, .has_any_height = true, .exact_width = 1};

static void lower_patch(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                        pxf_precision precision)
{
    (void)precision;
    const pxf_patch *patch = &stage->primitive.patch;
    if (pxf_rect_empty(patch->rect))
        return;
    painter *self = pxf_build_alloc(build, 1, sizeof *self);
    self->rect = patch->rect;
    pxf_signal packed;
    int32_t samples[PXF_MAX_CHANNELS];
    const bool is_packed = pxf_signals_packed(signals, &packed, samples);
    pxf_cpu_node *node = pxf_build_node(build, &patch_type, is_packed ? &packed : signals->channel,
                                        is_packed ? 1 : signals->count, self);
    if (node->inputs->node->type->interleaves_rows)
        node->batch = PXF_MAX(node->batch, node->inputs->node->batch);
    for (int32_t c = 0; c < signals->count; c++) {
        pxf_signal *signal = &signals->channel[c];
        pxf_encode_sample(node->coding, patch->fill[c],
                          self->fill + samples[c] * pxf_element_bytes(node->coding.element));
        signal->low = fmin(signal->low, patch->fill[c]);
        signal->high = fmax(signal->high, patch->fill[c]);
    }
    if (is_packed)
        pxf_signals_unpack(build, signals, node, samples);
    else
        pxf_signals_from(signals, node);
}

static pxf_stage_numerics patch_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    (void)stage;
    return (pxf_stage_numerics){
        .input_format = PXF_INPUT_WITH_FILL, .selects = true, .is_exact = true};
}

const pxf_cpu_primitive pxf_cpu_patch = {lower_patch, patch_numerics, NULL};
