#include "cpu/primitives/sampler.h"

#include "plan/traits.h"

#include <math.h>

pxf_sampler *pxf_build_sampling(pxf_build *build, pxf_cpu_node *node, const pxf_warp *warp,
                                const pxf_cpu_node *source, const int32_t *samples,
                                pxf_signals *signals, pxf_precision precision)
{
    const pxf_signal span = pxf_signals_span(signals);
    const int32_t last = signals->count - 1;
    pxf_sampler *sampler = pxf_build_alloc(build, 1, sizeof *sampler);
    *sampler = (pxf_sampler){.warp = warp,
                             .step = source->step,
                             .size = {source->width, source->height},
                             .element = source->coding.element,
                             .unit = (float)source->coding.unit};
    double low = span.low, high = span.high;
    for (int32_t c = 0; c <= last; c++) {
        sampler->fill[samples[c]] = warp->fill[c];
        low = fmin(low, warp->fill[c]);
        high = fmax(high, warp->fill[c]);
    }
    if (warp->method == PXF_WARP_CUBIC) {
        const double overshoot =
            pxf_primitive_lobes(&(pxf_primitive){.kind = PXF_STAGE_WARP, .warp = *warp}).negative *
            (high - low);
        low -= overshoot;
        high += overshoot;
    }
    const bool picks = warp->method == PXF_WARP_NEAREST;
    for (int32_t c = 0; picks && c <= last; c++)
        pxf_encode_sample(source->coding, warp->fill[c],
                          sampler->beyond + samples[c] * pxf_element_bytes(sampler->element));
    node->params = sampler;
    node->planes = 1;
    node->step = source->step;
    node->coding = picks                ? source->coding
                   : warp->weighs_alpha ? pxf_coding_for(precision.codes)
                                        : pxf_coding_within(precision, low, high);
    node->cost = 5.0F * (float)pxf_warp_taps(warp);
    sampler->packing = pxf_coding_packing(node->coding);
    sampler->packs = picks || (source->step >= 3 && node->coding.element == PXF_ELEMENT_U8);
    /* The planner cannot bound what a division by alpha does to an error, and so grants no budget.
     * But the shares of the alpha are no coarser than the weights are. */
    sampler->is_coarse =
        sampler->element == PXF_ELEMENT_U8 && precision.codes == UINT8_MAX && source->step != 2 &&
        low >= 0 && high <= 1 &&
        (warp->weighs_alpha || precision.error_budget >= PXF_COARSE_WARP_ERROR / UINT8_MAX);
    if (sampler->packs && source->step > 1) {
        pxf_signals_unpack(build, signals, node, samples);
    } else {
        node->planes = source->step;
        node->step = 1;
        for (int32_t c = 0; c <= last; c++)
            signals->channel[c] = (pxf_signal){.node = node, .plane = samples[c]};
    }
    pxf_signals_bound(signals, low - node->coding.unit, high + node->coding.unit);
    return sampler;
}
