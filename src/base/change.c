#include "base/change.h"

#include <math.h>

/* A decoder that shrinks by itself places the picture's edge only so well, in pixels. */
#define EDGE_TOLERANCE 0.01

static uint32_t geometry(const pxf_change *change)
{
    uint32_t kinds = 0;
    if (change->from[0] != change->to[0] || change->from[1] != change->to[1])
        kinds |= PXF_CHANGE_SIZE;
    if (!change->mapped)
        return kinds | PXF_CHANGE_FRAMING;
    const pxf_homography *map = &change->matrix;
    if (fabs(map->at[0][1] * map->at[1][0]) > fabs(map->at[0][0] * map->at[1][1]))
        kinds |= PXF_CHANGE_AXES;
    for (int corner = 0; corner < 4; corner++) {
        const int side[2] = {corner & 1, corner >> 1};
        double moved[3];
        for (int i = 0; i < 3; i++)
            moved[i] = map->at[i][0] * side[0] * change->from[0] +
                       map->at[i][1] * side[1] * change->from[1] + map->at[i][2];
        for (int i = 0; i < 2; i++)
            if (!(fabs(moved[i] / moved[2] - side[i] * change->to[i]) <= EDGE_TOLERANCE))
                kinds |= PXF_CHANGE_FRAMING;
    }
    return kinds;
}

/* From a picture as it is shown, to its stored rows of this size. */
static pxf_homography to_stored(int32_t orientation, const int32_t size[2])
{
    bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
    bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    pxf_homography map = {.at[2][2] = 1};
    map.at[0][orientation >= 5] = from_right ? -1 : 1;
    map.at[0][2] = from_right ? size[0] : 0;
    map.at[1][orientation < 5] = from_bottom ? -1 : 1;
    map.at[1][2] = from_bottom ? size[1] : 0;
    return map;
}

void pxf_change_complete(pxf_change *change, int32_t orientation)
{
    uint32_t others = (change->kinds & ~(uint32_t)PXF_CHANGE_GEOMETRY) | PXF_CHANGE_ENCODING;
    if (others & PXF_CHANGE_COLOUR_SPACE)
        others |= PXF_CHANGE_VALUES;
    change->copies &= !(others & PXF_CHANGE_VALUES);
    pxf_change shown = *change;
    pxf_homography stored = to_stored(orientation, change->from);
    shown.matrix = pxf_homography_product(&change->matrix, &stored);
    shown.from[0] = change->from[orientation >= 5];
    shown.from[1] = change->from[orientation < 5];
    change->kinds = others | geometry(change);
    change->upright_kinds = others | geometry(&shown);
    /* Where the chain cannot be followed, the turning upright is still known. */
    if (!change->mapped && orientation >= 5)
        change->kinds |= PXF_CHANGE_AXES;
}
