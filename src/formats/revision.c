#include "formats/revision.h"

#include <math.h>

void pxf_revision_strike(const pxf_revision *revision, const char *name)
{
    pxf_inventory_add(revision->inventory, revision->arena,
                      (pxf_part){.kind = PXF_PART_TAG, .fate = PXF_PART_FALSE}, "%s", name);
}

bool pxf_change_move_area(const pxf_change *change, pxf_area *area)
{
    const pxf_area from = *area;
    if (!change->mapped || !(from.size[0] >= 0 && from.size[1] >= 0))
        return false;
    for (int axis = 0; axis < 2; axis++) {
        double low = pxf_homography_apply(&change->matrix, axis, from.centre[0], from.centre[1]),
               high = low;
        if (!(low >= 0 && low <= change->to[axis]))
            return false;
        for (int corner = 0; corner < 4; corner++) {
            double at = pxf_homography_apply(
                &change->matrix, axis, from.centre[0] + (corner & 1 ? 0.5 : -0.5) * from.size[0],
                from.centre[1] + (corner & 2 ? 0.5 : -0.5) * from.size[1]);
            low = fmax(fmin(low, at), 0);
            high = fmin(fmax(high, at), change->to[axis]);
        }
        area->centre[axis] = (low + high) / 2;
        area->size[axis] = high - low;
    }
    return true;
}

bool pxf_change_scales(const pxf_change *change, double scales[2])
{
    const pxf_homography *map = &change->matrix;
    if (!change->mapped || map->at[2][0] != 0 || map->at[2][1] != 0)
        return false;
    for (int axis = 0; axis < 2; axis++)
        scales[axis] = hypot(map->at[axis][0], map->at[axis][1]) / fabs(map->at[2][2]);
    return isfinite(scales[0]) && isfinite(scales[1]);
}
