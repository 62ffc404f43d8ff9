/* Lowers a pass stage by stage, and shares its error budget out among the stages. */
#include "cpu/primitives/opaque.h"

#include "plan/traits.h"

#include <assert.h>
#include <math.h>

/* Up to this cost, by pxf_op_cost, and this reach of its windows, a pass runs faster over whole
 * RGBA pixels than over three planes that must be split off and joined again. */
enum { MOST_COST_WITH_ALPHA = 1000, MOST_REACH_WITH_ALPHA = 12 };

/* A batch of this size shares the cost of a call well, and a few of them fit the first cache. */
enum { BATCH_BYTES = 6 << 10, NARROW_TILE_BATCH = 8, MAX_BATCH = 32 };

/* About the error that point code in fixed point adds. */
static const double APPETITE_ERROR = 0.025 / UINT8_MAX;

/* For each stage, the codes that it may round to: those of the store if only selection lies between
 * the two, since rounding early then changes nothing and makes the rows narrow; else 0. */
static const int32_t *find_roundings(pxf_build *build, const pxf_stage_numerics *numerics)
{
    const pxf_pass *pass = build->pass;
    int32_t *codes = pxf_build_alloc(build, pass->stage_count, sizeof *codes);
    for (int32_t s = 0; s < pass->stage_count; s++)
        codes[s] = numerics[pass->stage_count - 1].codes;
    for (int32_t s = pass->stage_count - 1; s >= 0; s--) {
        const pxf_stage *stage = &pass->stages[s];
        const pxf_instruction *code = stage->input.code;
        bool passes_on = codes[s] && numerics[s].selects;
        bool *is_live = pxf_build_alloc(build, stage->input.length, sizeof *is_live);
        for (int32_t c = 0; stage->input.length && c < stage->channels; c++)
            is_live[stage->input.result[c]] = true;
        for (int32_t i = stage->input.length - 1; i >= 0; i--) {
            if (is_live[i] && code[i].op == PXF_OP_READ && !passes_on)
                codes[code[i].index] = 0;
            for (int32_t k = 0; is_live[i] && k < pxf_op_operands(code[i].op); k++) {
                is_live[code[i].operand[k]] = true;
                if (code[code[i].operand[k]].op == PXF_OP_READ)
                    codes[code[code[i].operand[k]].index] = 0;
            }
        }
    }
    return codes;
}

/* Stages with a fill are lowered by channel. If the stage moves whole pixels, it sees through this
 * split and join, and neither node is ever run. */
static void lower_flat_with_fill(pxf_build *build, const pxf_stage *stage, pxf_signal *pixels,
                                 pxf_precision precision)
{
    pxf_signals planes = pxf_build_split(build, *pixels);
    pxf_cpu_primitive_of(stage)->lower(build, stage, &planes, precision);
    const pxf_signal span = pxf_signals_span(&planes);
    *pixels = pxf_build_join(build, planes.channel, planes.count);
    pixels->low = span.low;
    pixels->high = span.high;
}

/* Channels that were made as whole pixels stay so through a sum, which treats them all alike. */
static bool lower_whole(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                        pxf_precision precision)
{
    pxf_signals pixels = {.count = 1};
    int32_t samples[PXF_MAX_CHANNELS];
    if (!pxf_primitive_is_linear(&stage->primitive) || pxf_primitive_fill(&stage->primitive) ||
        signals->count != PXF_MAX_CHANNELS || !pxf_signals_packed(signals, pixels.channel, samples))
        return false;
    const pxf_signal span = pxf_signals_span(signals);
    pxf_signals_bound(&pixels, span.low, span.high);
    pxf_cpu_primitive_of(stage)->lower(build, stage, &pixels, precision);
    pxf_signals_bound(signals, pixels.channel->low, pixels.channel->high);
    pxf_signals_unpack(build, signals, pixels.channel->node, samples);
    return true;
}

static bool adds_error(const pxf_stage *stage, const pxf_stage_numerics *numerics)
{
    const bool computes = stage->input.length && stage->input.plain < 0;
    return stage->error_budget > 0 && (numerics->approximates || computes);
}

/* The error of a sum in fixed point grows with its terms. In units of that of point code, each axis
 * of a window has about 1, and as much again for each 24 taps. */
static double appetite_of(const pxf_stage *stage, const pxf_stage_numerics *numerics)
{
    const int32_t *radius = stage->primitive.separable.radius;
    const bool sums = stage->primitive.kind == PXF_STAGE_SEPARABLE &&
                      stage->primitive.separable.combine == PXF_COMBINE_WEIGHTS;
    return adds_error(stage, numerics) * (sums ? 2 + (radius[0] + radius[1]) / 12.0 : 1);
}

/* All of the pass's budget, as an error in this stage's results. The planner has given each stage
 * an equal share, less the gain that follows it. */
static double whole_budget(const pxf_pass *pass, const pxf_stage *stage)
{
    const pxf_lobes lobes = pxf_primitive_lobes(&stage->primitive);
    return stage->error_budget * (1 + lobes.positive + lobes.negative) * pass->stage_count;
}

/* Each stage's part of the budget. If there is enough for all to run in fixed point, a stage whose
 * error is magnified gets more. Otherwise that stage would only starve the others. */
static const double *share_budget(pxf_build *build, const pxf_stage_numerics *numerics)
{
    const pxf_pass *pass = build->pass;
    double *parts = pxf_build_alloc(build, pass->stage_count, sizeof *parts);
    double appetites = 0, needs = 0;
    for (int32_t s = 0; s < pass->stage_count; s++) {
        const pxf_stage *stage = &pass->stages[s];
        parts[s] = appetite_of(stage, &numerics[s]);
        appetites += parts[s];
        needs += parts[s] ? parts[s] * APPETITE_ERROR / whole_budget(pass, stage) : 0;
    }
    for (int32_t s = 0; s < pass->stage_count; s++)
        if (parts[s])
            parts[s] *= needs <= 1 ? APPETITE_ERROR / needs
                                   : whole_budget(pass, &pass->stages[s]) / appetites;
    return parts;
}

/* The point code is offered up to half of the stage's budget, less if the primitive amplifies its
 * error. The primitive gets what is left. */
static pxf_signals lower_stage(pxf_build *build, const pxf_stage *stage,
                               const pxf_stage_numerics *numerics, int32_t codes, double budget)
{
    const pxf_pass *pass = build->pass;
    pxf_signals signals = {0};
    if (!stage->input.length) {
        pxf_cpu_primitive_of(stage)->lower(build, stage, &signals, (pxf_precision){0});
        return signals;
    }
    double gain = 1;
    if (adds_error(stage, numerics)) {
        pxf_lobes lobes = pxf_primitive_lobes(&stage->primitive);
        gain = lobes.positive + lobes.negative;
    }
    double offered = budget / fmax(gain, 1) / (numerics->approximates ? 2 : 1);
    pxf_precision before = {numerics->selects ? codes : numerics->input_codes, offered};
    signals = pxf_lower_program(build, stage, &before, numerics->input_format);
    const pxf_precision after = {codes, budget - (offered - before.error_budget) * gain};
    if (pass->flat && pxf_primitive_fill(&stage->primitive))
        lower_flat_with_fill(build, stage, signals.channel, after);
    else if (!lower_whole(build, stage, &signals, after))
        pxf_cpu_primitive_of(stage)->lower(build, stage, &signals, after);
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

/* Whether it costs less to treat alpha as a colour, and then put it back, than to split it off. */
static bool carries_alpha_along(const pxf_pass *pass)
{
    int32_t cost = 0, reach = 0;
    for (const pxf_stage *stage = pass->stages;
         pass->flat_but_alpha && stage <= pxf_pass_sink(pass); stage++) {
        for (int32_t i = 0; i < stage->input.length; i++)
            cost += pxf_op_cost(stage->input.code[i].op);
        const pxf_traits traits = pxf_primitive_traits(&stage->primitive);
        const int32_t *radius = traits.radius;
        reach += stage->primitive.kind == PXF_STAGE_SEPARABLE ? radius[0]
                                                              : radius[0] * (2 * radius[1] + 1);
    }
    return pass->flat_but_alpha && cost <= MOST_COST_WITH_ALPHA && reach <= MOST_REACH_WITH_ALPHA;
}

/* What a flat program gives if all that it reads is 1; NaN if that is hard to tell. */
static double result_for_white(pxf_build *build, const pxf_pass *pass,
                               const pxf_point_code *program)
{
    double *values = pxf_build_alloc(build, program->length, sizeof *values);
    for (int32_t i = 0; i <= program->result[0]; i++) {
        const pxf_instruction *one = &program->code[i];
        const int32_t *in = one->operand;
        if (one->op == PXF_OP_READ || pxf_instruction_is_number(one))
            values[i] = one->op == PXF_OP_READ ? 1 : one->number;
        else if (one->op == PXF_OP_TABLE)
            values[i] = pass->tables[one->index].entries[UINT8_MAX];
        else if (one->op >= PXF_OP_ADD && one->op <= PXF_OP_ABS)
            values[i] = pxf_op_evaluate(one->op, values[in[0]], values[in[1]], values[in[2]]);
        else
            return NAN;
    }
    return values[program->result[0]];
}

/* Whether a sample that is 1 in all its inputs is 1 in its result, if it is treated as a colour. */
static bool keeps_white(pxf_build *build, const pxf_pass *pass)
{
    const pxf_stage *sink = pxf_pass_sink(pass);
    /* Rounding to integers makes up for that of the arithmetic. */
    const double slack = pxf_type_is_float(pass->slots[sink->slot].shape.type) ? -1 : 1e-7;
    for (const pxf_stage *stage = pass->stages; stage <= sink; stage++) {
        const pxf_point_code *program = &stage->input;
        if (!program->length)
            continue;
        if ((program->code[program->result[0]].op != PXF_OP_READ &&
             !(fabs(result_for_white(build, pass, program) - 1) <= slack)) ||
            (stage != sink && (pxf_primitive_fill(&stage->primitive) ||
                               !pxf_primitive_keeps_flat(&stage->primitive))))
            return false;
    }
    return true;
}

/* As many rows as make about BATCH_BYTES of the widest part of an image that is used, as a power of
 * two. */
static int32_t choose_batch(const pxf_pass *pass)
{
    int64_t widest = 1;
    int32_t least = 1;
    const pxf_stage *sink = pxf_pass_sink(pass);
    pxf_rect made[PXF_MAX_STAGES];
    assert(pass->stage_count <= PXF_MAX_STAGES);
    pxf_pass_needs(pass, (pxf_rect){0, 0, sink->width, sink->height}, made);
    for (const pxf_stage *stage = pass->stages; stage < pass->stages + pass->stage_count; stage++) {
        least = pxf_stage_holds_tile(pass, stage) ? NARROW_TILE_BATCH : least;
        if (stage->primitive.kind != PXF_STAGE_LOAD && stage->primitive.kind != PXF_STAGE_STORE)
            continue;
        const pxf_image *shape = &pass->slots[stage->slot].shape;
        if (pxf_layout_describe(shape->layout)->yuv)
            return 1;
        /* Planes take a call each, which a taller batch makes up for. */
        const int64_t row = (int64_t)made[stage - pass->stages].width * pxf_type_bytes(shape->type);
        widest = PXF_MAX(widest, pxf_image_is_planar(shape) ? row / 3 : row * stage->channels);
    }
    int32_t batch = MAX_BATCH;
    while (batch > least && batch * widest > BATCH_BYTES)
        batch /= 2;
    return batch;
}

static void lower(pxf_build *build, pxf_pass *pass, bool is_opaque)
{
    pass->flat |= carries_alpha_along(pass);
    if (pass->flat && is_opaque && keeps_white(build, pass) &&
        pxf_layout_describe(pass->slots[pxf_pass_sink(pass)->slot].shape.layout)->alpha)
        pass->flat_but_alpha = false; /* alpha then needs no putting back */
    build->pass = pass;
    build->may_be_uneven = false;
    pxf_stage_numerics *numerics = pxf_build_alloc(build, pass->stage_count, sizeof *numerics);
    for (int32_t s = 0; s < pass->stage_count; s++) {
        numerics[s] = pxf_stage_numerics_of(pass, &pass->stages[s]);
        build->may_be_uneven |= !numerics[s].is_exact;
    }
    const int32_t *codes = find_roundings(build, numerics);
    const double *budgets = share_budget(build, numerics);
    build->stages = pxf_build_alloc(build, pass->stage_count, sizeof *build->stages);
    for (int32_t s = 0; s < pass->stage_count; s++)
        build->stages[s] = lower_stage(build, &pass->stages[s], &numerics[s], codes[s], budgets[s]);
    assert(build->network->outlet_count > 0);
}

bool pxf_build_pass(const pxf_rows *rows, const pxf_pass *pass, bool only_opaque,
                    const pxf_view *slots, pxf_clock clock, pxf_arena *arena, pxf_network *network)
{
    pxf_build build = {.rows = rows,
                       .slots = slots,
                       .arena = arena,
                       .batch = choose_batch(pass),
                       .network = network};
    if (setjmp(build.out_of_memory))
        return false;
    if (pass->opaque)
        lower(&build, pxf_pass_specialise(&build, pass->opaque, slots, clock), true);
    const pxf_signal opaque = network->outlets->signal;
    network->spare_count = only_opaque ? 0 : network->node_count;
    if (!only_opaque)
        lower(&build, pxf_pass_specialise(&build, pass, slots, clock), false);
    if (!only_opaque && pass->opaque)
        network->outlets->signal = pxf_build_choice(&build, pass, network->outlets->signal, opaque);
    pxf_build_finish(&build);
    return true;
}
