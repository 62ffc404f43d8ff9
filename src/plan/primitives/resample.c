/* Scaling along either axis, or both: in real numbers, or in bytes. */
#include "plan/primitives/common.h"

/* Taps along a row must be gathered, while those down a column are whole vectors. */
enum { ACROSS_TAP_COST = 3 };

static pxf_traits traits(const pxf_primitive *primitive)
{
    const pxf_resample_axis *axis = primitive->resample.axis;
    return (pxf_traits){.linear = true,
                        .resamples = true,
                        .idle = !axis[0].taps && !axis[1].taps,
                        .two_axes = axis[0].taps && axis[1].taps,
                        .first_axis = (int64_t)axis[0].from * axis[1].to <
                                      (int64_t)axis[0].to * axis[1].from};
}

static pxf_lobes lobes(const pxf_primitive *primitive)
{
    pxf_lobes total = {1, 0};
    for (int32_t i = 0; i < 2; i++) {
        const pxf_resample_axis *axis = &primitive->resample.axis[i];
        const double below = axis->taps ? pxf_resample_undershoot(axis->method) : 0;
        total = pxf_lobes_product(total, (pxf_lobes){1 + below, below});
    }
    return total;
}

static void needs(const pxf_pass *pass, const pxf_stage *stage, const pxf_interval wanted[2],
                  pxf_interval needed[2])
{
    (void)pass;
    for (int32_t i = 0; i < 2; i++) {
        const pxf_resample_axis *axis = &stage->primitive.resample.axis[i];
        needed[i] = wanted[i];
        if (!axis->taps)
            continue;
        const int32_t one = pxf_resample_first(axis, (int32_t)wanted[i].first);
        const int32_t other = pxf_resample_first(axis, (int32_t)wanted[i].end - 1);
        needed[i] = (pxf_interval){PXF_MIN(one, other), PXF_MAX(one, other) + axis->taps};
    }
}

static double cost(const pxf_stage *stage)
{
    const pxf_resample_axis *axis = stage->primitive.resample.axis;
    const double columns = axis[0].taps ? (double)axis[0].from / axis[0].to : 1;
    return ACROSS_TAP_COST * axis[0].taps + axis[1].taps * PXF_MAX(columns, 1);
}

static void print(const pxf_pass *pass, const pxf_stage *stage, pxf_text *text)
{
    (void)pass;
    pxf_print_resized(stage, "resample", text);
}

static void sign(const pxf_primitive *primitive, pxf_signature *signature)
{
    const pxf_resample_axis *axis = primitive->resample.axis;
    PXF_SIGN(signature, axis[0].method, axis[0].taps > 0, axis[1].method, axis[1].taps > 0);
}

static uint32_t bind(pxf_primitive *primitive, const pxf_primitive *from)
{
    uint32_t changed = 0;
    /* An axis without taps may have been split off, into a stage of its own. */
    for (int32_t i = 0; i < 2; i++)
        if (primitive->resample.axis[i].taps)
            changed |= pxf_bind_bytes(&primitive->resample.axis[i], &from->resample.axis[i],
                                      sizeof(pxf_resample_axis), PXF_CHANGED_SIZES);
    return changed;
}

static bool weights(const pxf_stage *stage, pxf_arena *scratch, pxf_weights sums[2])
{
    for (int32_t i = 0; i < 2; i++) {
        const pxf_resample_axis *axis = &stage->primitive.resample.axis[i];
        float *values = pxf_arena_alloc(scratch, (size_t)axis->taps, sizeof *values);
        sums[i] = (pxf_weights){values, values ? axis->taps : 0};
        if (sums[i].count)
            pxf_resample_weights(axis, (i ? stage->height : stage->width) / 2, values);
    }
    return true;
}

static void drop_axis(pxf_primitive *primitive, int32_t axis)
{
    primitive->resample.axis[axis].taps = 0;
}

static bool locate(const pxf_primitive *primitive, pxf_homography *map)
{
    bool interpolates = false;
    *map = PXF_HOMOGRAPHY_IDENTITY;
    for (int32_t i = 0; i < 2; i++) {
        const pxf_resample_axis *axis = &primitive->resample.axis[i];
        if (!axis->taps)
            continue;
        const double scale = (double)axis->extent / PXF_PIXEL_PARTS / axis->to;
        map->at[i][i] = scale * axis->step;
        map->at[i][2] = scale * (axis->offset + (axis->step < 0));
        interpolates |= axis->taps > 1;
    }
    return interpolates;
}

const pxf_primitive_ops pxf_resample_ops = {
    .traits = traits,
    .lobes = lobes,
    .needs = needs,
    .cost = cost,
    .print = print,
    .sign = sign,
    .bind = bind,
    .locate = locate,
    .weights = weights,
    .drop_axis = drop_axis,
};

/* The order of the axes is part of its definition, and rounding makes it no plain sum. */
static pxf_traits byte_traits(const pxf_primitive *primitive)
{
    const pxf_resample_axis *axis = primitive->resample.axis;
    return (pxf_traits){
        .resamples = true, .makes_bytes = true, .two_axes = axis[0].taps && axis[1].taps};
}

static void print_bytes(const pxf_pass *pass, const pxf_stage *stage, pxf_text *text)
{
    (void)pass;
    pxf_print_resized(stage, "resample bytes", text);
}

const pxf_primitive_ops pxf_byte_resample_ops = {
    .traits = byte_traits,
    .needs = needs,
    .cost = cost,
    .print = print_bytes,
    .sign = sign,
    .bind = bind,
    .drop_axis = drop_axis,
    .locate = locate,
};
