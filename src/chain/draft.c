#include "chain/draft.h"

#include "filters/scale.h"

#include <stdlib.h>

pxf_status pxf_draft_conform(pxf_graph *graph, const pxf_image *input, pxf_picture *picture,
                             const int32_t size[2], double scale, pxf_error *error)
{
    const int32_t width = pxf_draft_side(size[0], scale), height = pxf_draft_side(size[1], scale);
    pxf_step none = {0};
    const pxf_lowering l = {
        .step = &none, .graph = graph, .picture = picture, .input = input, .only_moves = true};
    if (width == picture->width && height == picture->height)
        return PXF_OK;
    if (abs(width - picture->width) > 1 || abs(height - picture->height) > 1)
        return pxf_picture_scale(&l, (pxf_scaling){0}, width, height, error);
    /* Rounding has gained or lost a pixel, which is not worth a resampling. */
    const bool grows = width > picture->width || height > picture->height;
    pxf_picture_move(
        &l, (pxf_remap){.padded = grows, .extends = grows, .edge = PXF_EDGE_CLAMP, .step = {1, 1}},
        width, height);
    return PXF_OK;
}

static double scaled(const pxf_param_info *info, double number, double scale, double result_scale)
{
    switch (info->unit) {
    case PXF_UNIT_SIDE:
        return pxf_draft_side(number, result_scale);
    case PXF_UNIT_OFFSET:
        return floor(number * scale);
    case PXF_UNIT_FACTOR:
        return number * result_scale / scale;
    default:
        return fmax(info->kind == PXF_PARAM_INTEGER ? round(number * scale) : number * scale,
                    info->min < info->max ? info->min : -INFINITY);
    }
}

pxf_status pxf_draft_lower(const pxf_lowering *l, double result_scale, pxf_error *error)
{
    pxf_step *step = l->step;
    pxf_arena *arena = pxf_graph_arena(l->graph);
    const double scale = pxf_lowering_scale(l);
    pxf_setting *exact = step->values;
    pxf_setting *values = pxf_arena_alloc(arena, (size_t)step->param_count + 1, sizeof *values);
    for (int32_t i = 0; values && i < step->param_count; i++) {
        const pxf_param_info *info = &step->params[i].info;
        pxf_setting *value = &values[i];
        *value = exact[i];
        if (!info->unit || !value->count)
            continue;
        double *numbers = pxf_arena_alloc(arena, (size_t)value->count, sizeof *numbers);
        for (int32_t k = 0; numbers && k < value->count; k++)
            numbers[k] = scaled(info, value->numbers[k], scale, result_scale);
        value->numbers = numbers;
        for (int32_t end = 0; end < 2; end++)
            value->ends[end] *= scale;
    }
    if (arena->failed)
        return pxf_fail_memory(error, "a draft");
    step->values = values;
    const pxf_status status = step->filter->lower(l, error);
    step->values = exact;
    return status;
}
