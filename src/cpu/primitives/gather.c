/* Gathers. The node reads rows of places, and samples its slot where that lies. */
#include "cpu/network/source.h"
#include "cpu/primitives/sampler.h"
#include "cpu/primitives/slots.h"

#include <math.h>

typedef struct gather_params {
    const pxf_sampler *sampler;
    const pxf_cpu_node *source; /* it only describes the slot, and makes no rows */
} gather_params;

static size_t gather_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    (void)node;
    (void)rect;
    return sizeof(pxf_sampler);
}

static void begin_gather(const pxf_cpu_node *node, pxf_flow *flow)
{
    const gather_params *params = node->params;
    pxf_sampler *sampler = (pxf_sampler *)flow->rings[node->index].request.scratch;
    *sampler = *params->sampler;
    sampler->surface = pxf_source_surface(flow, params->source);
    assert(sampler->surface.data && sampler->surface.rect.width == sampler->size[0] &&
           sampler->surface.rect.height == sampler->size[1]);
}

static void make_gather(const pxf_cpu_node *node, const pxf_flow *flow, const pxf_pixel_span *span)
{
    (void)node;
    flow->rows->gather(span->out, (pxf_sampler *)span->scratch, span->in, span->x, span->y,
                       span->pixels);
}

static const pxf_node_ops gather_type = {.make_span = make_gather,
                                         .begin = begin_gather,
                                         .scratch = gather_scratch,
                                         .reads_position = true};

/* Whether pixels can be copied as they are, with the fill in their own format beside them. */
static bool holds_fill(pxf_coding coding, const float *fill, int32_t channels)
{
    bool holds = true;
    for (int32_t c = 0; coding.element != PXF_ELEMENT_F32 && c < channels; c++)
        holds &= fill[c] >= 0 && fill[c] <= 1 &&
                 (float)(round(fill[c] / coding.unit) * coding.unit) == fill[c];
    return holds;
}

/* The pixels of a map that holds just x and y, which then need no splitting; or NULL. */
static const pxf_signal *find_pairs(const pxf_signal places[2])
{
    const pxf_signal *whole = pxf_signal_packed(places);
    return whole && whole->node->step == 2 && places[1].node == places[0].node &&
                   places[0].plane == 0 && places[1].plane == 1
               ? whole
               : NULL;
}

static void lower_gather(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                         pxf_precision precision)
{
    const pxf_gather *gather = &stage->primitive.gather;
    const pxf_layout_info *layout =
        pxf_layout_describe(build->pass->slots[stage->slot].shape.layout);
    const pxf_signal source = pxf_build_source(build, stage->slot, 0, layout->samples, 0, 0);
    pxf_warp *sampling = pxf_build_copy(build, &gather->sampling, 1, sizeof *sampling);
    const bool snaps = sampling->method == PXF_WARP_NEAREST;
    if (snaps && !holds_fill(source.node->coding, sampling->fill, layout->channels))
        sampling->method = PXF_WARP_LINEAR;
    /* The planner grants no budget to a stage whose input is a place. But where nothing follows
     * except the rounding to bytes, the coarse sampling of bytes is well within it. */
    if (precision.codes == UINT8_MAX)
        precision.error_budget = PXF_COARSE_WARP_ERROR / UINT8_MAX;
    const pxf_signal *pairs = gather->layers ? NULL : find_pairs(signals->channel);
    pxf_cpu_node *node =
        pairs ? pxf_build_node(build, &gather_type, pairs, 1, NULL)
              : pxf_build_node(build, &gather_type, signals->channel, gather->layers ? 3 : 2, NULL);
    pxf_signals made = {.count = layout->channels};
    int32_t samples[PXF_MAX_CHANNELS];
    for (int32_t c = 0; c < made.count; c++) {
        samples[c] = pxf_layout_place(layout, c);
        made.channel[c] = source;
    }
    pxf_sampler *sampler =
        pxf_build_sampling(build, node, sampling, source.node, samples, &made, precision);
    sampler->gather = gather;
    sampler->snaps = snaps;
    sampler->has_pairs = pairs != NULL;
    /* A map seldom turns the picture, so later rows mostly sample lower ones. */
    if (!gather->layers && pxf_source_outgrows_cache(source.node))
        sampler->ahead[1] = PXF_ROWS_AHEAD;
    node->params =
        pxf_build_copy(build, &(gather_params){sampler, source.node}, 1, sizeof(gather_params));
    for (int32_t c = 0; c < signals->count; c++)
        signals->channel[c] = made.channel[PXF_MIN(c, made.count - 1)];
}

static pxf_stage_numerics gather_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    (void)stage;
    return (pxf_stage_numerics){.input_format = PXF_INPUT_FLOATS};
}

const pxf_cpu_primitive pxf_cpu_gather = {lower_gather, gather_numerics, NULL};
