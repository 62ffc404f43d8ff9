#include "base/recoding.h"

#include "base/colour_space.h"

#include <stdlib.h>

static void join_ends(uint8_t ends[2], const uint8_t later[2])
{
    ends[0] = ends[0] ? ends[0] : later[0];
    ends[1] = later[1] ? later[1] : ends[1];
}

pxf_recoding pxf_recoding_join(pxf_recoding first, pxf_recoding second)
{
    first.encodings += second.encodings;
    first.tone_maps |= second.tone_maps;
    join_ends(first.transfer, second.transfer);
    join_ends(first.primaries, second.primaries);
    return first;
}

static pxf_curve curve_of(int32_t transfer)
{
    return pxf_colour_space_of_codes(PXF_H273_BT709, transfer).curve;
}

int32_t pxf_recoding_transfer(const pxf_recoding *recoding, int32_t input)
{
    if (!pxf_recoding_changes_curve(recoding))
        return input;
    const bool suits =
        input == PXF_H273_UNSPECIFIED || curve_of(input) == curve_of(recoding->transfer[0]);
    return recoding->encodings == 0 || (abs(recoding->encodings) == 1 && suits)
               ? recoding->transfer[1]
               : PXF_H273_UNSPECIFIED;
}
