#include "plan/primitives/common.h"

#include <math.h>

void pxf_point_needs(const pxf_pass *pass, const pxf_stage *stage, const pxf_interval wanted[2],
                     pxf_interval needed[2])
{
    (void)pass;
    (void)stage;
    memcpy(needed, wanted, 2 * sizeof *needed);
}

void pxf_window_needs(const pxf_pass *pass, const pxf_stage *stage, const pxf_interval wanted[2],
                      pxf_interval needed[2])
{
    (void)pass;
    const pxf_traits window = pxf_primitive_traits(&stage->primitive);
    for (int32_t axis = 0; axis < 2; axis++) {
        const int32_t length = axis ? stage->input_height : stage->input_width;
        needed[axis] = (pxf_interval){wanted[axis].first - window.radius[axis],
                                      wanted[axis].end + window.radius[axis]};
        if (window.edge == PXF_EDGE_WRAP && (needed[axis].first < 0 || needed[axis].end > length))
            needed[axis] = (pxf_interval){0, length};
    }
}

pxf_lobes pxf_lobes_of(const float *weights, int32_t count)
{
    pxf_lobes lobes = {0, 0};
    for (int32_t i = 0; i < count; i++)
        *(weights[i] < 0 ? &lobes.negative : &lobes.positive) += fabs((double)weights[i]);
    return lobes;
}

pxf_lobes pxf_lobes_product(pxf_lobes a, pxf_lobes b)
{
    return (pxf_lobes){a.positive * b.positive + a.negative * b.negative,
                       a.positive * b.negative + a.negative * b.positive};
}

/* Catmull-Rom's are greatest midway between two pixels. */
pxf_lobes pxf_sampling_lobes(pxf_warp_method method)
{
    const pxf_lobes cubic = {1.125, 0.125};
    return method == PXF_WARP_CUBIC ? pxf_lobes_product(cubic, cubic) : (pxf_lobes){1, 0};
}

int32_t pxf_fill_pattern(const float fill[PXF_MAX_CHANNELS])
{
    int32_t pattern = 0;
    for (int32_t c = 1; c < PXF_MAX_CHANNELS; c++)
        for (int32_t other = 0; other < c; other++)
            pattern = 2 * pattern + (fill[c] == fill[other]);
    return pattern;
}

void pxf_print_channels(const pxf_stage *stage, pxf_text *text)
{
    pxf_text_printf(text, ", %d channel%s (%s)", stage->channels, stage->channels == 1 ? "" : "s",
                    stage->step);
}

void pxf_print_window(const pxf_stage *stage, const char *name, pxf_text *text)
{
    static const char *const edges[] = {"clamp", "mirror", "wrap", "zero"};
    const pxf_traits window = pxf_primitive_traits(&stage->primitive);
    pxf_text_printf(text, "%s %dx%d, edge %s", name, 2 * window.radius[0] + 1,
                    2 * window.radius[1] + 1, edges[window.edge]);
    pxf_print_channels(stage, text);
}

void pxf_print_resized(const pxf_stage *stage, const char *name, pxf_text *text)
{
    pxf_text_printf(text, "%s to %dx%d", name, stage->width, stage->height);
    pxf_print_channels(stage, text);
}

void pxf_print_slot(const pxf_pass *pass, const pxf_stage *stage, const char *verb, pxf_text *text)
{
    const pxf_image *shape = &pass->slots[stage->slot].shape;
    pxf_text_printf(text, "%s %dx%d %s%s %s", verb, shape->width, shape->height,
                    pxf_image_is_planar(shape) ? "planar " : "", pxf_layout_name(shape->layout),
                    pxf_type_name(shape->type));
}
