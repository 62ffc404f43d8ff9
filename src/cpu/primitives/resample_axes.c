#include "cpu/primitives/resample.h"

#include <stdlib.h>

enum { LARGE_RATIO = 4 }; /* beyond which the source of a small tile no longer fits the cache */

pxf_filter_bank pxf_build_bank(pxf_build *build, const pxf_resample_axis *axis, int32_t results,
                               float *heaviest)
{
    int32_t *first = pxf_build_alloc(build, results, sizeof *first);
    float *weights = pxf_build_alloc(build, (size_t)results * axis->taps, sizeof *weights);
    *heaviest = build->rows->resample_weights(weights, first, axis, results);
    return (pxf_filter_bank){axis->taps, first, weights};
}

void pxf_bank_cover(const pxf_filter_bank *bank, int32_t *start, int32_t *length)
{
    const int32_t one = bank->first[*start], other = bank->first[*start + *length - 1];
    *start = PXF_MIN(one, other);
    *length = abs(other - one) + bank->taps;
}

pxf_rect pxf_down_needs(const pxf_cpu_node *node, pxf_rect rect)
{
    pxf_bank_cover(node->params, &rect.y, &rect.height);
    return rect;
}

pxf_rect pxf_across_needs(const pxf_cpu_node *node, pxf_rect rect)
{
    pxf_bank_cover(node->params, &rect.x, &rect.width);
    return rect;
}

void pxf_list_lanes(pxf_row_lanes *restrict lanes, const pxf_cpu_node *node,
                    const pxf_row_request *request, int32_t input, void *spare_row)
{
    const int32_t rows = request->rect.height, planes = node->planes / node->input_count;
    for (int32_t i = 0; i < node->batch; i++) {
        lanes->in[i] = request->taps[input * rows + PXF_MIN(i, rows - 1)];
        for (int32_t plane = 0; plane < planes; plane++)
            lanes->out[plane * node->batch + i] =
                i < rows ? pxf_request_row(request, input + plane, i) : spare_row;
    }
}

void pxf_signals_across(pxf_signals *signals, pxf_cpu_node *node, bool splits)
{
    if (splits) {
        const pxf_signal pixels = signals->channel[0];
        *signals = (pxf_signals){node->step, {pixels, pixels, pixels, pixels}};
        node->planes = node->step;
        node->step = 1;
    }
    pxf_signals_from(signals, node);
}

void pxf_lower_axes(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                    pxf_precision precision, pxf_add_axes *add_axes)
{
    pxf_signals pixels = {.count = 1};
    int32_t samples[PXF_MAX_CHANNELS];
    if (!stage->primitive.resample.axis[0].taps ||
        !pxf_signals_packed(signals, pixels.channel, samples) ||
        2 * signals->count <= pixels.channel->node->step) {
        add_axes(build, stage, signals, precision, NULL);
        return;
    }
    add_axes(build, stage, &pixels, precision, samples);
    for (int32_t c = 0; c < signals->count; c++)
        signals->channel[c] = pixels.channel[samples[c]];
}

pxf_stage_access pxf_resample_access(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    const pxf_resample_axis *axis = stage->primitive.resample.axis;
    return (pxf_stage_access){.resamples = true,
                              .shrinks_much = axis[0].from > LARGE_RATIO * axis[0].to ||
                                              axis[1].from > LARGE_RATIO * axis[1].to,
                              .reverses_rows = axis[1].step < 0};
}
