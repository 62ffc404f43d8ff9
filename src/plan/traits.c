#include "plan/traits.h"

#include "plan/operations.h"

#include <math.h>

int32_t pxf_op_cost(pxf_op op)
{
    switch (op) {
    case PXF_OP_LESS:
    case PXF_OP_LESS_EQUAL:
    case PXF_OP_EQUAL:
        return 2;
    case PXF_OP_DIV:
    case PXF_OP_SQRT:
    case PXF_OP_TABLE:
        return 4;
    case PXF_OP_FETCH:
        return 8;
    case PXF_OP_POW:
    case PXF_OP_EXP2:
    case PXF_OP_LOG2:
    case PXF_OP_SIN:
    case PXF_OP_COS:
    case PXF_OP_ATAN2:
    case PXF_OP_HASH:
        return 16;
    default:
        return pxf_op_operands(op) > 0;
    }
}

pxf_traits pxf_primitive_traits(const pxf_primitive *primitive)
{
    const pxf_primitive_ops *ops = pxf_primitive_ops_of(primitive);
    return ops->traits ? ops->traits(primitive) : (pxf_traits){0};
}

bool pxf_primitive_window(const pxf_primitive *primitive, pxf_edge *edge, int32_t radius[2])
{
    const pxf_traits traits = pxf_primitive_traits(primitive);
    if (traits.window) {
        *edge = traits.edge;
        radius[0] = traits.radius[0];
        radius[1] = traits.radius[1];
    }
    return traits.window;
}

pxf_lobes pxf_primitive_lobes(const pxf_primitive *primitive)
{
    const pxf_primitive_ops *ops = pxf_primitive_ops_of(primitive);
    return ops->lobes ? ops->lobes(primitive) : (pxf_lobes){1, 0};
}

bool pxf_primitive_keeps_flat(const pxf_primitive *primitive)
{
    const pxf_traits traits = pxf_primitive_traits(primitive);
    if (!traits.window)
        return !traits.fill && !traits.makes_bytes && !traits.recolours && !traits.paints;
    /* Weights that were scaled to sum to 1 miss it by a few roundings of a float. */
    const pxf_lobes lobes = pxf_primitive_lobes(primitive);
    return traits.edge != PXF_EDGE_ZERO && fabs(lobes.positive - lobes.negative - 1) < 3e-7;
}

pxf_primitive pxf_primitive_for_channels(const pxf_primitive *primitive, uint32_t mask)
{
    pxf_primitive kept = *primitive;
    float *fill = (float *)pxf_primitive_fill(&kept);
    for (int32_t channel = 0, count = 0; fill && channel < PXF_MAX_CHANNELS; channel++)
        if (mask >> channel & 1)
            fill[count++] = fill[channel];
    return kept;
}
