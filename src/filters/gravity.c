#include "filters/gravity.h"

#include <string.h>

pxf_anchor pxf_gravity_anchor(int32_t gravity, int32_t axis)
{
    const pxf_param_info all = {PXF_GRAVITIES};
    if (gravity < 0 || strstr(all.choices[gravity], axis ? "top" : "left"))
        return PXF_ANCHOR_START;
    return strstr(all.choices[gravity], axis ? "bottom" : "right") ? PXF_ANCHOR_END
                                                                   : PXF_ANCHOR_MIDDLE;
}

int32_t pxf_anchor_offset(pxf_anchor anchor, int32_t room, int32_t inset)
{
    if (anchor == PXF_ANCHOR_END)
        return room - inset;
    return anchor == PXF_ANCHOR_MIDDLE ? (int32_t)floor(room / 2.0) + inset : inset;
}

int32_t pxf_anchor_cut(pxf_anchor anchor, int32_t surplus)
{
    return pxf_anchor_offset(anchor, surplus, 0) +
           (anchor == PXF_ANCHOR_MIDDLE && surplus % 4 == 3);
}
