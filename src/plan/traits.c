#include "plan/traits.h"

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
        return 16;
    default:
        return pxf_op_operands(op) > 0;
    }
}

bool pxf_primitive_window(const pxf_primitive *primitive, pxf_edge *edge, int32_t radius[2])
{
    for (int32_t axis = 0; axis < 2; axis++) {
        switch (primitive->kind) {
        case PXF_STAGE_SEPARABLE:
            *edge = primitive->separable.edge;
            radius[axis] = primitive->separable.radius[axis];
            break;
        case PXF_STAGE_CONVOLVE:
            *edge = primitive->convolve.edge;
            radius[axis] = primitive->convolve.radius[axis];
            break;
        case PXF_STAGE_MEDIAN:
            *edge = primitive->median.edge;
            radius[axis] = primitive->median.radius;
            break;
        case PXF_STAGE_BILATERAL:
            *edge = primitive->bilateral.edge;
            radius[axis] = primitive->bilateral.radius;
            break;
        default:
            return false;
        }
    }
    return true;
}

bool pxf_primitive_is_linear(const pxf_primitive *primitive)
{
    if (primitive->kind == PXF_STAGE_SEPARABLE)
        return primitive->separable.combine <= PXF_COMBINE_MEAN;
    return primitive->kind == PXF_STAGE_CONVOLVE || primitive->kind == PXF_STAGE_RESAMPLE;
}

bool pxf_primitive_selects(const pxf_primitive *primitive)
{
    if (primitive->kind == PXF_STAGE_SEPARABLE)
        return primitive->separable.combine >= PXF_COMBINE_MIN;
    return primitive->kind == PXF_STAGE_MEDIAN || primitive->kind == PXF_STAGE_REMAP;
}

const float *pxf_primitive_fill(const pxf_primitive *primitive)
{
    if (primitive->kind == PXF_STAGE_WARP)
        return primitive->warp.fill;
    return primitive->kind == PXF_STAGE_REMAP && primitive->remap.padded ? primitive->remap.fill
                                                                         : NULL;
}

bool pxf_primitive_keeps_flat(const pxf_primitive *primitive)
{
    pxf_edge edge;
    int32_t radius[2];
    if (!pxf_primitive_window(primitive, &edge, radius))
        return !pxf_primitive_fill(primitive);
    pxf_lobes lobes = pxf_primitive_lobes(primitive, 0, 0);
    return edge != PXF_EDGE_ZERO && fabs(lobes.positive - lobes.negative - 1) < 3e-7;
}

static pxf_lobes lobes_of(const float *weights, int32_t count)
{
    pxf_lobes lobes = {0, 0};
    for (int32_t i = 0; i < count; i++)
        *(weights[i] < 0 ? &lobes.negative : &lobes.positive) += fabs((double)weights[i]);
    return lobes;
}

static pxf_lobes axis_lobes(const pxf_primitive *primitive, int32_t axis, int32_t length)
{
    pxf_lobes most = {1, 0};
    if (primitive->kind == PXF_STAGE_RESAMPLE) {
        const pxf_resample_axis *along = &primitive->resample.axis[axis];
        for (int32_t i = 0; along->taps && i < length; i++) {
            pxf_lobes lobes = lobes_of(along->weights + (size_t)i * along->taps, along->taps);
            if (lobes.negative > most.negative)
                most = lobes;
        }
    } else if (primitive->kind == PXF_STAGE_SEPARABLE) {
        const pxf_separable *window = &primitive->separable;
        if (window->combine == PXF_COMBINE_WEIGHTS && window->radius[axis])
            most = lobes_of(window->weights[axis], 2 * window->radius[axis] + 1);
    }
    return most;
}

pxf_lobes pxf_primitive_lobes(const pxf_primitive *primitive, int32_t width, int32_t height)
{
    if (primitive->kind == PXF_STAGE_CONVOLVE) {
        const int32_t *radius = primitive->convolve.radius;
        return lobes_of(primitive->convolve.weights, (2 * radius[0] + 1) * (2 * radius[1] + 1));
    }
    pxf_lobes x = axis_lobes(primitive, 0, width), y = axis_lobes(primitive, 1, height);
    return (pxf_lobes){x.positive * y.positive + x.negative * y.negative,
                       x.positive * y.negative + x.negative * y.positive};
}

pxf_primitive pxf_primitive_for_channels(const pxf_primitive *primitive, uint32_t mask)
{
    pxf_primitive kept = *primitive;
    const float *fill = pxf_primitive_fill(primitive);
    float *kept_fill = kept.kind == PXF_STAGE_WARP ? kept.warp.fill : kept.remap.fill;
    for (int32_t channel = 0, count = 0; fill && channel < PXF_MAX_CHANNELS; channel++)
        if (mask >> channel & 1)
            kept_fill[count++] = fill[channel];
    return kept;
}
