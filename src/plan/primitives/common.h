/* What several primitives' operations share. */
#ifndef PXF_PLAN_PRIMITIVES_COMMON_H
#define PXF_PLAN_PRIMITIVES_COMMON_H

#include "plan/operations.h"

static inline pxf_traits pxf_window_traits(pxf_edge edge, int32_t radius_x, int32_t radius_y)
{
    return (pxf_traits){.window = true,
                        .edge = edge,
                        .radius = {radius_x, radius_y},
                        .global = edge == PXF_EDGE_WRAP};
}

/* The `needs` of any pointwise stage, and of any window. */
void pxf_point_needs(const pxf_pass *pass, const pxf_stage *stage, const pxf_interval wanted[2],
                     pxf_interval needed[2]);
void pxf_window_needs(const pxf_pass *pass, const pxf_stage *stage, const pxf_interval wanted[2],
                      pxf_interval needed[2]);

pxf_lobes pxf_lobes_of(const float *weights, int32_t count);

/* Of one sum after another. */
pxf_lobes pxf_lobes_product(pxf_lobes a, pxf_lobes b);

pxf_lobes pxf_sampling_lobes(pxf_warp_method method);

/* Which channels of a fill are equal, since that decides whether a pass is `flat`. */
int32_t pxf_fill_pattern(const float fill[PXF_MAX_CHANNELS]);

/* Copies bytes, and returns `change` if they differed. */
static inline uint32_t pxf_bind_bytes(void *to, const void *from, size_t size, uint32_t change)
{
    if (memcmp(to, from, size) == 0)
        return 0;
    memcpy(to, from, size);
    return change;
}

/* "NAME 3x3, edge clamp" and "NAME to 640x480", each followed by pxf_print_channels. */
void pxf_print_window(const pxf_stage *stage, const char *name, pxf_text *text);
void pxf_print_resized(const pxf_stage *stage, const char *name, pxf_text *text);
void pxf_print_channels(const pxf_stage *stage, pxf_text *text);
void pxf_print_slot(const pxf_pass *pass, const pxf_stage *stage, const char *verb, pxf_text *text);

#endif
