/* A pass over the whole image, which a back end may take several rounds for. */
#include "plan/primitives/common.h"

static pxf_traits traits(const pxf_primitive *primitive)
{
    (void)primitive;
    return (pxf_traits){.global = true};
}

static double cost(const pxf_stage *stage)
{
    enum { REACH_COST = 10, DISTANCE_COST = 100 };
    return stage->primitive.propagation == PXF_PROPAGATE_REACH ? REACH_COST : DISTANCE_COST;
}

static void print(const pxf_pass *pass, const pxf_stage *stage, pxf_text *text)
{
    (void)pass;
    static const char *const names[] = {[PXF_PROPAGATE_REACH] = "propagate along paths",
                                        [PXF_PROPAGATE_DISTANCE] = "propagate distances"};
    pxf_text_add(text, names[stage->primitive.propagation]);
    pxf_print_channels(stage, text);
}

static void sign(const pxf_primitive *primitive, pxf_signature *signature)
{
    PXF_SIGN(signature, primitive->propagation);
}

const pxf_primitive_ops pxf_propagate_ops = {
    .traits = traits, .cost = cost, .print = print, .sign = sign};
