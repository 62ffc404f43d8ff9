#include "cpu/lower/gains.h"

#include "cpu/lower/program.h"

#include <math.h>

/* Within this, neither number overflows or vanishes when a coding's unit is folded into it. */
static const double MOST_GAIN = 1e20;

static bool is_read_by(const pxf_stage *reader, int32_t index)
{
    for (int32_t i = 0; i < reader->input.length; i++)
        if (reader->input.code[i].op == PXF_OP_READ && reader->input.code[i].index == index)
            return true;
    return false;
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
    const int32_t index = (int32_t)(stage - pass->stages);
    for (const pxf_stage *reader = stage + 1; reader < sink; reader++)
        if (is_read_by(reader, index))
            return false;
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
        ((pxf_stage *)stage)->facts[channel] = reads[c].facts = result->facts;
        if (result->op != PXF_OP_READ)
            *result = reads[c];
    }
    return true;
}
