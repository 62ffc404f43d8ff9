#include "chain/codes.h"

/* Light that is a few times white is a likely colour, and a code is not. */
static const double BRIGHTEST_COLOUR = 8;

/* The largest of a parameter's numbers if that is a code beside samples up to `white`; else 0. */
static double code_in(const pxf_step *step, int32_t param, double white)
{
    const pxf_param *described = &step->params[param];
    const double limit =
        described->info.kind == PXF_PARAM_COLOR ? BRIGHTEST_COLOUR : described->code_above;
    const pxf_setting *value = &step->values[param];
    double largest = 0;
    for (int32_t i = 0; limit > 0 && value->choice < 0 && i < value->count; i++)
        if (fabs(value->numbers[i]) > fabs(largest))
            largest = value->numbers[i];
    return fabs(largest) > limit * white ? largest : 0;
}

bool pxf_step_may_have_codes(const pxf_lowering *lowering)
{
    /* Floats may be in any unit. */
    if (lowering->labels || pxf_type_is_float(lowering->input->type))
        return false;
    for (int32_t i = 0; i < lowering->step->param_count; i++)
        if (code_in(lowering->step, i, 1) != 0)
            return true;
    return false;
}

void pxf_step_mention_codes(const pxf_lowering *lowering)
{
    pxf_step *step = lowering->step;
    const pxf_type_info *type = pxf_type_describe(lowering->input->type);
    const double white = fmax(1, pxf_graph_magnitude(lowering->graph, lowering->picture));
    for (int32_t i = 0; i < step->param_count; i++) {
        const double code = code_in(step, i, white);
        if (code != 0)
            pxf_step_notify(step, i, PXF_NOTICE_RESULT,
                            "%s: %s has %g, but samples run from 0 to 1 whatever their type: for "
                            "that code of %s, write %g/%d",
                            step->filter->info.name, step->params[i].info.name, code, type->name,
                            code, type->max);
    }
}
