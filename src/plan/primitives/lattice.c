/* Three channels from samples that lie on a lattice each. */
#include "plan/primitives/common.h"

enum { COST = 4 };

static pxf_traits traits(const pxf_primitive *primitive)
{
    (void)primitive;
    pxf_traits made = pxf_window_traits(PXF_EDGE_CLAMP, PXF_LATTICE_RADIUS, PXF_LATTICE_RADIUS);
    made.couples = true;
    return made;
}

static double cost(const pxf_stage *stage)
{
    (void)stage;
    return COST;
}

static void print(const pxf_pass *pass, const pxf_stage *stage, pxf_text *text)
{
    (void)pass;
    pxf_text_add(text, "interpolate a 2x2 lattice");
    pxf_print_channels(stage, text);
}

static void sign(const pxf_primitive *primitive, pxf_signature *signature)
{
    (void)primitive;
    (void)signature;
}

static uint32_t bind(pxf_primitive *primitive, const pxf_primitive *from)
{
    return pxf_bind_bytes(&primitive->lattice, &from->lattice, sizeof from->lattice,
                          PXF_CHANGED_SIZES);
}

const pxf_primitive_ops pxf_lattice_ops = {.traits = traits,
                                           .needs = pxf_window_needs,
                                           .cost = cost,
                                           .print = print,
                                           .sign = sign,
                                           .bind = bind};
