#include "cpu/lower/gains.h"

#include "cpu/lower/program.h"
#include "plan/traits.h"

#include <math.h>

/* Within this, neither number overflows or vanishes when a coding's unit is folded into it. */
static const double MOST_GAIN = 1e20;

/* The one stage that reads this one; NULL if several do. */
static const pxf_stage *sole_reader(const pxf_pass *pass, const pxf_stage *stage)
{
    const pxf_stage *found = NULL;
    for (const pxf_stage *reader = stage + 1; reader <= pxf_pass_sink(pass); reader++) {
        for (int32_t i = 0; i < reader->input.length && found != reader; i++) {
            const pxf_instruction *one = &reader->input.code[i];
            if (one->op != PXF_OP_READ || one->index != stage - pass->stages)
                continue;
            if (found)
                return NULL;
            found = reader;
        }
    }
    return found;
}

/* Whether a stage only moves the channels of the one before it, each in its own place. */
static bool passes_on(const pxf_stage *stage)
{
    bool in_order = stage->primitive.kind == PXF_STAGE_REMAP && stage->input.plain >= 0;
    for (int32_t c = 0; in_order && c < stage->channels; c++)
        in_order = stage->input.code[stage->input.result[c]].channel == c;
    return in_order;
}

/* The READ that a result is a straight line of, or NULL. */
static const pxf_instruction *line_of(const pxf_point_code *program, int32_t result, pxf_gain *gain)
{
    pxf_linear linear = {.count = 1, .atom = {result}, .weight = {1}};
    pxf_linear_of(program, result, NULL, &linear);
    const pxf_instruction *atom = &program->code[linear.atom[0]];
    const double size = fabs(linear.weight[0]);
    if (linear.count != 1 || atom->op != PXF_OP_READ ||
        !(size < MOST_GAIN && size > 1 / MOST_GAIN && fabs(linear.bias) < MOST_GAIN))
        return NULL;
    *gain = (pxf_gain){(float)linear.weight[0], (float)linear.bias};
    return atom;
}

bool pxf_take_gains(pxf_build *build, const pxf_stage *stage, const int32_t *places,
                    pxf_gain gains[PXF_MAX_CHANNELS])
{
    const pxf_pass *pass = build->pass;
    const pxf_stage *sink = pxf_pass_sink(pass);
    const pxf_point_code *program = &sink->input;
    if (pass->flat || pass->opaque || sink->primitive.kind != PXF_STAGE_STORE ||
        !pxf_type_is_float(pass->slots[sink->slot].shape.type))
        return false;
    /* A border may lie between, whose colour then takes the gains too. */
    const pxf_stage *reader = sole_reader(pass, stage);
    const pxf_stage *last = reader && passes_on(reader) ? reader : stage;
    if (sole_reader(pass, last) != sink)
        return false;
    const int32_t index = (int32_t)(last - pass->stages);
    pxf_gain lines[PXF_MAX_CHANNELS];
    pxf_instruction reads[PXF_MAX_CHANNELS];
    for (uint32_t c = 0, taken = 0; c < (uint32_t)sink->channels; c++) {
        const pxf_instruction *read = line_of(program, program->result[c], &lines[c]);
        if (!read || read->index != index || taken >> read->channel & 1)
            return false;
        taken |= 1U << read->channel;
        reads[c] = *read;
    }
    for (int32_t c = 0; c < sink->channels; c++) {
        const int32_t channel = reads[c].channel;
        gains[places ? places[channel] : channel] = lines[c];
        /* The stages are lowering's own copy, and so is a program that computes. */
        pxf_instruction *result = (pxf_instruction *)&program->code[program->result[c]];
        reads[c].facts = (pxf_facts){result->facts.low, result->facts.high, 0};
        ((pxf_stage *)stage)->facts[channel] = ((pxf_stage *)last)->facts[channel] = reads[c].facts;
        float *fill = (float *)pxf_primitive_fill(&last->primitive);
        if (fill)
            fill[channel] = (float)((double)fill[channel] * lines[c].factor + lines[c].offset);
        if (result->op != PXF_OP_READ)
            *result = reads[c];
    }
    return true;
}
