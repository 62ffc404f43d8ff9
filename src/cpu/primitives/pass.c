/* From a pass's stages to nodes, and the sizes of their rings. */
#include "cpu/lower/program.h"
#include "cpu/primitives/primitives.h"

#include "plan/traits.h"

#include <math.h>

enum { MOST_COST_WITH_ALPHA = 1000 };

/* Rounding may come before a stage that only chooses among samples. */
static bool selects(const pxf_stage *stage)
{
    return stage->primitive.kind != PXF_STAGE_LOAD && pxf_primitive_selects(&stage->primitive);
}

static int32_t stored_codes(const pxf_pass *pass)
{
    const pxf_stage *sink = pxf_pass_sink(pass);
    const pxf_image *shape = &pass->slots[sink->slot].shape;
    bool rounds = sink->primitive.kind == PXF_STAGE_STORE && shape->type != PXF_F32 &&
                  !pxf_store_reduces_chroma(pass);
    return rounds ? pxf_type_max(shape->type) : 0;
}

/* For each stage, the final rounding if nothing but selection lies between it and the store. */
static const int32_t *find_roundings(pxf_build *build)
{
    const pxf_pass *pass = build->pass;
    int32_t *codes = pxf_build_alloc(build, pass->stage_count, sizeof *codes);
    for (int32_t s = 0; s < pass->stage_count; s++)
        codes[s] = stored_codes(pass);
    for (int32_t s = pass->stage_count - 1; s >= 0; s--) {
        const pxf_stage *stage = &pass->stages[s];
        const pxf_instruction *code = stage->input.code;
        bool passes_on = codes[s] && (s == pass->stage_count - 1 || selects(stage));
        for (int32_t i = 0; i < stage->input.length; i++) {
            if (code[i].op == PXF_OP_READ && !passes_on)
                codes[code[i].index] = 0;
            for (int32_t k = 0; k < pxf_op_operands(code[i].op); k++)
                if (code[code[i].operand[k]].op == PXF_OP_READ)
                    codes[code[code[i].operand[k]].index] = 0;
        }
    }
    return codes;
}

static void lower_primitive(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                            pxf_precision precision)
{
    const pxf_primitive *primitive = &stage->primitive;
    if (primitive->kind == PXF_STAGE_SEPARABLE &&
        primitive->separable.combine == PXF_COMBINE_WEIGHTS)
        pxf_lower_weights(build, &primitive->separable, signals, precision);
    else if (primitive->kind == PXF_STAGE_SEPARABLE)
        pxf_lower_fold(build, &primitive->separable, signals, precision);
    else if (primitive->kind == PXF_STAGE_CONVOLVE)
        pxf_lower_convolve(build, &primitive->convolve, signals, precision);
    else if (primitive->kind == PXF_STAGE_MEDIAN)
        pxf_lower_median(build, &primitive->median, signals);
    else if (primitive->kind == PXF_STAGE_BILATERAL)
        pxf_lower_bilateral(build, &primitive->bilateral, signals, precision);
    else if (primitive->kind == PXF_STAGE_RESAMPLE)
        pxf_lower_resample(build, stage, signals, precision);
    else if (primitive->kind == PXF_STAGE_REMAP)
        pxf_lower_remap(build, stage, signals);
    else if (primitive->kind == PXF_STAGE_WARP)
        pxf_lower_warp(build, stage, signals, precision);
    else if (primitive->kind == PXF_STAGE_REDUCE)
        pxf_lower_reduce(build, stage, *signals);
    else
        pxf_lower_store(build, stage, *signals, precision.error_budget);
}

/* Stages with a fill are lowered by channel. Where they move whole pixels, the split and the join
 * cancel theirs. */
static void lower_flat_with_fill(pxf_build *build, const pxf_stage *stage, pxf_signal *pixels,
                                 pxf_precision precision)
{
    pxf_signals planes = pxf_build_split(build, *pixels);
    lower_primitive(build, stage, &planes, precision);
    const pxf_signal span = pxf_signals_span(&planes);
    *pixels = pxf_build_join(build, planes.channel, planes.count);
    pixels->low = span.low;
    pixels->high = span.high;
}

static pxf_input_format input_format_of(const pxf_pass *pass, const pxf_stage *stage)
{
    pxf_stage_kind kind = stage->primitive.kind;
    if (kind == PXF_STAGE_BILATERAL ||
        (kind == PXF_STAGE_STORE && pass->slots[stage->slot].shape.type == PXF_F32))
        return PXF_INPUT_FLOATS;
    return kind == PXF_STAGE_RESAMPLE || kind == PXF_STAGE_REDUCE ? PXF_INPUT_ANY
                                                                  : PXF_INPUT_NARROW;
}

static bool primitive_spends(const pxf_pass *pass, const pxf_stage *stage)
{
    if (stage->primitive.kind == PXF_STAGE_STORE)
        return pxf_store_reduces_chroma(pass);
    return stage->primitive.kind == PXF_STAGE_WARP ||
           (stage->primitive.kind != PXF_STAGE_LOAD && pxf_primitive_is_linear(&stage->primitive));
}

static bool spends(const pxf_pass *pass, const pxf_stage *stage)
{
    return stage->error_budget > 0 &&
           (primitive_spends(pass, stage) || (stage->input.length && stage->input.plain < 0));
}

/* The stages' error budgets are equal shares of one budget, so those that are exact leave more to
 * the others. */
static double shares_for_each(const pxf_pass *pass)
{
    int32_t spenders = 0;
    for (int32_t s = 0; s < pass->stage_count; s++)
        spenders += spends(pass, &pass->stages[s]);
    return (double)pass->stage_count / PXF_MAX(spenders, 1);
}

static pxf_signals lower_stage(pxf_build *build, const pxf_stage *stage, int32_t codes)
{
    const pxf_pass *pass = build->pass;
    if (stage->primitive.kind == PXF_STAGE_LOAD)
        return pxf_lower_load(build, stage);
    double gain = 1, budget = 0;
    if (spends(pass, stage)) {
        pxf_lobes lobes = pxf_primitive_lobes(&stage->primitive, stage->width, stage->height);
        gain = lobes.positive + lobes.negative;
        budget = stage->error_budget * (1 + gain) * shares_for_each(pass);
    }
    double offered = budget / fmax(gain, 1) / (primitive_spends(pass, stage) ? 2 : 1);
    pxf_precision before = {stage == pxf_pass_sink(pass) || selects(stage) ? codes : 0, offered};
    pxf_signals signals = pxf_lower_program(build, stage, &before, input_format_of(pass, stage));
    const pxf_precision after = {codes, budget - (offered - before.error_budget) * gain};
    if (pass->flat && pxf_primitive_fill(&stage->primitive))
        lower_flat_with_fill(build, stage, signals.channel, after);
    else
        lower_primitive(build, stage, &signals, after);
    for (int32_t c = 0; c < signals.count; c++) {
        pxf_signal *signal = &signals.channel[c];
        pxf_element element = signal->node->coding.element;
        if (element != PXF_ELEMENT_I16) {
            signal->low = element == PXF_ELEMENT_F32 ? stage->facts[c].low : 0;
            signal->high = element == PXF_ELEMENT_F32 ? stage->facts[c].high : 1;
        }
    }
    return signals;
}

/* A ring holds its readers' windows, and the rows by which one reader runs ahead of another. */
static void size_rings(pxf_build *build)
{
    const pxf_network *network = build->network;
    int32_t *lead = pxf_build_alloc(build, network->node_count, sizeof *lead);
    int32_t *trail = pxf_build_alloc(build, network->node_count, sizeof *trail);
    for (int32_t i = 0; i < network->node_count; i++)
        trail[i] = INT32_MAX;
    for (int32_t i = 0; i < network->outlet_count; i++)
        trail[network->outlets[i].signal.node->index] = 0;
    for (int32_t i = network->node_count - 1; i >= 0; i--) {
        pxf_cpu_node *node = network->nodes[i];
        if (trail[i] == INT32_MAX) {
            node->cost = 0;
            node->ring = 0;
            continue;
        }
        node->ring = PXF_MAX(node->ring, lead[i] - trail[i] + 1) + node->batch - 1;
        int32_t ahead = lead[i] + node->radius[1] + node->batch - 1;
        for (int32_t k = 0; k < node->input_count; k++) {
            pxf_cpu_node *input = node->inputs[k].node;
            int32_t held = node->window == PXF_WHOLE_TILE ? 1 : node->window;
            lead[input->index] = PXF_MAX(lead[input->index], ahead);
            trail[input->index] = PXF_MIN(trail[input->index], ahead - held + 1);
            if (node->window == PXF_WHOLE_TILE && !pxf_node_is_source(input))
                input->ring = PXF_WHOLE_TILE;
        }
    }
}

static bool is_private(const pxf_network *network, const pxf_cpu_node *node)
{
    int32_t readers = 0;
    for (int32_t i = 0; i < network->outlet_count; i++)
        readers += network->outlets[i].signal.node == node;
    for (int32_t i = node->index + 1; i < network->node_count; i++)
        for (int32_t k = 0; network->nodes[i]->ring && k < network->nodes[i]->input_count; k++)
            readers += network->nodes[i]->inputs[k].node == node;
    return readers == 1 && node->planes == 1 && node->batch == 1 && node->input_count;
}

/* Whether it costs less to treat alpha as a colour, and then put it back, than to split it off. */
static bool carries_alpha_along(const pxf_pass *pass)
{
    const pxf_point_code *program = &pxf_pass_sink(pass)->input;
    int32_t cost = 0;
    for (int32_t i = 0; i < program->length; i++)
        cost += pxf_op_cost(program->code[i].op);
    return pass->flat_but_alpha && cost <= MOST_COST_WITH_ALPHA;
}

/* Whether the rounding of a sum over neighbours may have made a flat image uneven. */
static bool may_be_uneven(const pxf_pass *pass)
{
    bool uneven =
        pxf_pass_sink(pass)->primitive.kind != PXF_STAGE_STORE || pxf_store_reduces_chroma(pass);
    for (const pxf_stage *stage = pass->stages; stage != pxf_pass_sink(pass); stage++)
        uneven |= stage->primitive.kind == PXF_STAGE_LOAD
                      ? pass->slots[stage->slot].source < 0
                      : !pxf_primitive_selects(&stage->primitive);
    return uneven;
}

static void lower(pxf_build *build)
{
    const bool restores_alpha = carries_alpha_along(build->pass);
    if (restores_alpha) {
        pxf_pass *flat = pxf_build_copy(build, build->pass, 1, sizeof *flat);
        flat->flat = true;
        build->pass = flat;
    }
    const pxf_pass *pass = build->pass;
    build->may_be_uneven = may_be_uneven(pass);
    const int32_t *codes = find_roundings(build);
    build->stages = pxf_build_alloc(build, pass->stage_count, sizeof *build->stages);
    for (int32_t s = 0; s < pass->stage_count; s++)
        build->stages[s] = lower_stage(build, &pass->stages[s], codes[s]);
    pxf_signal *result = &build->network->outlets->signal;
    if (restores_alpha)
        *result = pxf_build_merge_alpha(build, *result, build->stages[0].channel[0]);
    size_rings(build);
    for (int32_t i = 0; i < build->network->outlet_count; i++) {
        pxf_outlet *outlet = &build->network->outlets[i];
        outlet->is_private = is_private(build->network, outlet->signal.node);
    }
}

bool pxf_build_pass(const pxf_rows *rows, const pxf_pass *pass, pxf_arena *arena,
                    pxf_network *network)
{
    pxf_build build = {.rows = rows, .pass = pass, .arena = arena, .network = network};
    if (setjmp(build.out_of_memory))
        return false;
    lower(&build);
    return true;
}
