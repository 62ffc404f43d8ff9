/* The minimum or the maximum of a window that is not a rectangle. */
#include "plan/primitives/common.h"

static pxf_traits traits(const pxf_primitive *primitive)
{
    const pxf_morph *window = &primitive->morph;
    pxf_traits made = pxf_window_traits(window->edge, window->radius, window->radius);
    made.selects = true;
    return made;
}

/* Two samples for each row, and two for each column. */
static double cost(const pxf_stage *stage)
{
    return 4 * stage->primitive.morph.radius + 1;
}

static void print(const pxf_pass *pass, const pxf_stage *stage, pxf_text *text)
{
    (void)pass;
    const bool is_least = stage->primitive.morph.combine == PXF_COMBINE_MIN;
    pxf_print_window(stage, is_least ? "shaped minimum" : "shaped maximum", text);
}

static void sign(const pxf_primitive *primitive, pxf_signature *signature)
{
    const pxf_morph *window = &primitive->morph;
    PXF_SIGN(signature, window->combine, window->edge, window->radius);
    pxf_signature_add(signature, window->reach, ((size_t)window->radius + 1) * sizeof(int32_t));
}

const pxf_primitive_ops pxf_morph_ops = {
    .traits = traits, .needs = pxf_window_needs, .cost = cost, .print = print, .sign = sign};
