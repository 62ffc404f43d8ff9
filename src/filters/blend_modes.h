/* How two colours combine, before alpha has its say. */
#ifndef PXF_FILTERS_BLEND_MODES_H
#define PXF_FILTERS_BLEND_MODES_H

#include "filters/filter.h"

#define PXF_BLEND_MODES                                                                            \
    PXF_CHOICES("normal", "multiply", "screen", "overlay", "difference", "add", "darken",          \
                "lighten", "color_dodge", "color_burn", "hard_light", "soft_light", "exclusion",   \
                "hue", "saturation", "color", "luminosity", "subtract", "divide")

/* Whether the mode adds or subtracts. */
bool pxf_blend_is_sum(int32_t mode);

/* `mode` is one of those choices. The pictures have the same number of colours. */
void pxf_blend_colours(pxf_graph *graph, int32_t mode, const pxf_picture *below,
                       const pxf_picture *above, pxf_value mixed[3]);

#endif
