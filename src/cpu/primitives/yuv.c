/* Loads and stores of YUV, with the resampling of chroma. Their passes have batches of one row. */
#include "cpu/lower/program.h"
#include "cpu/lower/sum.h"
#include "cpu/primitives/slots.h"

/* The sums for the pixels that share a chroma sample, by row and column. */
typedef struct spreader {
    const pxf_sum *sum[2][2];
    int32_t shift_y;
} spreader;

static pxf_rect spread_needs(const pxf_cpu_node *node, pxf_rect rect)
{
    int32_t shift = ((const spreader *)node->params)->shift_y;
    int32_t x = rect.x / 2 - 1, y = (rect.y >> shift) - shift;
    return (pxf_rect){x, y, (rect.x + rect.width - 1) / 2 + 2 - x,
                      ((rect.y + rect.height - 1) >> shift) + shift + 1 - y};
}

static size_t spread_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    return 2 * pxf_row_pitch((rect.width / 2 + 2) * pxf_node_pixel_bytes(node));
}

static void make_spread(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const spreader *self = node->params;
    const pxf_rect source = spread_needs(node, request->rect);
    const int32_t bytes = pxf_element_bytes(node->coding.element);
    void *phases[] = {request->scratch, request->scratch + spread_scratch(node, request->rect) / 2};
    pxf_flow_inputs(flow, node, source.x, source.y, node->window, request->taps);
    for (int32_t plane = 0; plane < node->planes; plane++) {
        for (int32_t x = 0; x < 2; x++)
            pxf_sum_run_window(flow, self->sum[request->rect.y & self->shift_y][x], node,
                               request->taps + plane * node->window,
                               request->taps + node->planes * node->window, phases[x],
                               source.width - 2);
        flow->rows->join(request->out[plane] - (request->rect.x & 1) * bytes,
                         (const void *const *)phases, 2, bytes, source.width - 2);
    }
}

static const pxf_node_ops spread_type = {
    .make = make_spread, .needs = spread_needs, .scratch = spread_scratch};

/* Brings chroma to the size of the image. */
static void spread(pxf_build *build, const pxf_slot *slot, int32_t shift_y, pxf_signals *chroma)
{
    const pxf_image *shape = &slot->shape;
    spreader *self = pxf_build_alloc(build, 1, sizeof *self);
    self->shift_y = shift_y;
    /* The weights are sixteenths, so this is exact. */
    pxf_coding coding =
        shape->type == PXF_U8 ? (pxf_coding){PXF_ELEMENT_I16, 1.0 / (255 * 16)} : pxf_coding_for(0);
    for (int32_t y = 0; y <= shift_y; y++) {
        for (int32_t x = 0; x < 2; x++) {
            float weights[9], *weight = weights;
            for (int32_t j = -shift_y; j <= shift_y; j++)
                for (int32_t i = -1; i <= 1; i++)
                    *weight++ = (float)(pxf_chroma_weight(slot, 0, x - 2 * i) *
                                        pxf_chroma_weight(slot, 1, y - 2 * j));
            pxf_formula formula =
                pxf_formula_window(build, chroma, weights, 1, shift_y, PXF_EDGE_CLAMP);
            self->sum[y][x] = pxf_sum_into(build, &formula, coding, 0);
        }
    }
    pxf_cpu_node *node =
        pxf_build_window(build, &spread_type, chroma, 1, shift_y, PXF_EDGE_CLAMP, self);
    node->width = shape->width;
    node->height = shape->height;
    node->coding = coding;
    node->tap_count += 9;
    node->cost = 4;
    pxf_signals_from(chroma, node);
}

pxf_signals pxf_lower_yuv_load(pxf_build *build, const pxf_stage *stage)
{
    const pxf_image *shape = &build->pass->slots[stage->slot].shape;
    const pxf_layout_info *layout = pxf_layout_describe(shape->layout);
    const pxf_channel_place *places = pxf_planes_describe(shape)->channel;
    pxf_signals planes = {0}, all = {.count = 3};
    for (int32_t c = 0; c < 3; c++) {
        const pxf_channel_place *place = &places[c];
        if (c < 2 || place->plane != places[1].plane)
            planes = pxf_build_split(build, pxf_build_source(build, stage->slot, place->plane,
                                                             place->step, c ? layout->shift_x : 0,
                                                             c ? layout->shift_y : 0));
        all.channel[c] = planes.channel[place->offset];
    }
    if (layout->shift_x) {
        pxf_signals chroma = {2, {all.channel[1], all.channel[2]}};
        spread(build, &build->pass->slots[stage->slot], layout->shift_y, &chroma);
        all.channel[1] = chroma.channel[0];
        all.channel[2] = chroma.channel[1];
    }
    return all;
}

static pxf_rect halve_needs(const pxf_cpu_node *node, pxf_rect rect)
{
    (void)node;
    return (pxf_rect){rect.x, 2 * rect.y - 1, rect.width, 2 * rect.height + 2};
}

/* Its window is the four rows that a chroma sample can reach. */
static void make_halve(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    pxf_flow_inputs(flow, node, request->rect.x, 2 * request->rect.y - 1, node->window,
                    request->taps);
    for (int32_t plane = 0; plane < node->planes; plane++)
        pxf_sum_run_window(flow, node->params, node, request->taps + plane * node->window,
                           request->taps + node->planes * node->window, request->out[plane],
                           request->count);
}

static const pxf_node_ops halve_type = {.make = make_halve, .needs = halve_needs};

/* Term k is for the pixel at 2 * i + k - 1; those of weight zero are left out. */
static pxf_formula halving_formula(const pxf_slot *slot, int32_t axis, const pxf_signal *signals,
                                   int32_t advance, pxf_term terms[4])
{
    int32_t count = 0;
    for (int32_t k = 0; k < 4; k++) {
        double weight = pxf_chroma_weight(slot, axis, k - 1) / 2;
        if (weight > 0)
            terms[count++] = (pxf_term){weight, signals[k * advance], 0, k - 2};
    }
    return (pxf_formula){.terms = terms, .count = count};
}

static void halve_rows(pxf_build *build, const pxf_slot *slot, pxf_signals *chroma, double budget)
{
    pxf_term terms[4];
    pxf_signal span = pxf_signals_span(chroma);
    pxf_formula formula = halving_formula(slot, 1, &span, 0, terms);
    const pxf_sum *sum = pxf_sum_for(build, &formula, (pxf_precision){.error_budget = budget});
    pxf_cpu_node *node = pxf_build_window(build, &halve_type, chroma, 0, 2, PXF_EDGE_CLAMP, sum);
    node->height = (node->height + 1) / 2;
    node->coding = sum->coding;
    node->window = 4;
    node->tap_count += 4;
    node->cost = 3;
    pxf_signals_from(chroma, node);
    pxf_signals_bound(chroma, sum->low, sum->high);
}

static pxf_rect phases_needs(const pxf_cpu_node *node, pxf_rect rect)
{
    (void)node;
    return (pxf_rect){2 * rect.x - 1, rect.y, 2 * rect.width + 2, rect.height};
}

static void make_phases(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const uint8_t *in = pxf_flow_input(flow, node, 0, 2 * request->rect.x - 1, request->rect.y);
    const int32_t bytes = pxf_element_bytes(node->coding.element);
    flow->rows->split((void *[]){request->out[0], request->out[1]}, in, 2, bytes, request->count);
    flow->rows->split((void *[]){request->out[2], request->out[3]}, in + 2 * bytes, 2, bytes,
                      request->count);
}

static const pxf_node_ops phases_type = {.make = make_phases, .needs = phases_needs};

/* Plane k has the pixels at 2 * i + k - 1. */
static pxf_signals phases_of(pxf_build *build, pxf_signal signal)
{
    pxf_signals phases = {1, {signal, signal, signal, signal}};
    pxf_cpu_node *node = pxf_build_window(build, &phases_type, &phases, 2, 0, PXF_EDGE_CLAMP, NULL);
    node->width = (node->width + 1) / 2;
    node->planes = phases.count = 4;
    pxf_signals_from(&phases, node);
    return phases;
}

/* As it is for a gray picture. */
static bool has_flat_chroma(const pxf_stage *stage)
{
    const pxf_point_code *program = &stage->input;
    return pxf_instruction_is_number(&program->code[program->result[1]]) &&
           pxf_instruction_is_number(&program->code[program->result[2]]);
}

bool pxf_store_reduces_chroma(const pxf_pass *pass)
{
    const pxf_stage *sink = pxf_pass_sink(pass);
    return pxf_layout_describe(pass->slots[sink->slot].shape.layout)->shift_x &&
           !has_flat_chroma(sink);
}

void pxf_lower_yuv_store(pxf_build *build, const pxf_stage *stage, pxf_signals signals,
                         double budget)
{
    const pxf_slot *slot = &build->pass->slots[stage->slot];
    const pxf_image *shape = &slot->shape;
    const pxf_layout_info *layout = pxf_layout_describe(shape->layout);
    const pxf_coding coding = pxf_coding_for(pxf_type_max(shape->type));
    pxf_signal luma = pxf_build_convert(build, signals.channel[0], coding);
    pxf_signals chroma = {2, {signals.channel[1], signals.channel[2]}};
    bool reduces = pxf_store_reduces_chroma(build->pass);
    for (int32_t c = 0; layout->shift_x && !reduces && c < 2; c++)
        chroma.channel[c] = pxf_build_constant(
            build, stage->input.code[stage->input.result[c + 1]].number, coding,
            (shape->width + 1) / 2, (shape->height + layout->shift_y) >> layout->shift_y);
    if (reduces && layout->shift_y)
        halve_rows(build, slot, &chroma, budget / 2);
    for (int32_t c = 0; reduces && c < 2; c++) {
        pxf_term terms[4];
        pxf_signals phases = phases_of(build, chroma.channel[c]);
        pxf_formula formula = halving_formula(slot, 0, phases.channel, 1, terms);
        chroma.channel[c] =
            pxf_build_mix(build, &formula, pxf_sum_into(build, &formula, coding, budget / 2));
    }

    const pxf_planes *planes = pxf_planes_describe(shape);
    pxf_outlet *outlets = build->network->outlets;
    build->network->outlet_count = planes->count;
    outlets[0].signal = luma;
    if (planes->count == 1) {
        pxf_signals pairs = phases_of(build, luma);
        pxf_signal yuyv[] = {pairs.channel[1], chroma.channel[0], pairs.channel[2],
                             chroma.channel[1]};
        outlets[0] = (pxf_outlet){pxf_build_join(build, yuyv, 4), {1, 0}, false};
    }
    for (int32_t plane = 1; plane < planes->count; plane++)
        outlets[plane] =
            (pxf_outlet){pxf_build_join(build, chroma.channel + plane - 1, planes->channel[1].step),
                         {layout->shift_x, layout->shift_y},
                         false};
}
