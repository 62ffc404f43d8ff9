#include "formats/aspect.h"

#include <math.h>
#include <string.h>

/* No format's name, since several understand the part. Its data is one double. */
static const char HOME[] = "aspect";

/* A resize rounds its size to whole pixels, which is no reason to call them oblong. */
static const double SQUARE_TOLERANCE = 0.002;

static bool is_sensible(double ratio)
{
    return ratio >= 1.0 / UINT16_MAX && ratio <= UINT16_MAX;
}

static double ratio_of(const pxf_part *part)
{
    double ratio;
    memcpy(&ratio, part->data.data, sizeof ratio);
    return ratio;
}

static pxf_blob store(double ratio, pxf_arena *arena)
{
    return (pxf_blob){pxf_arena_copy(arena, &ratio, 1, sizeof ratio), sizeof ratio};
}

/* The picture keeps its proportions, if its rows are still rows or have become columns. */
static bool update_aspect(pxf_part *part, const pxf_change *change, pxf_arena *arena)
{
    const double(*m)[3] = change->matrix.at;
    bool straight = m[0][1] == 0 && m[1][0] == 0, turned = m[0][0] == 0 && m[1][1] == 0;
    if (!change->mapped || straight == turned || m[2][0] != 0 || m[2][1] != 0)
        return false;
    double ratio = straight ? ratio_of(part) * fabs(m[1][1] / m[0][0])
                            : fabs(m[1][0] / m[0][1]) / ratio_of(part);
    if (fabs(ratio - 1) < SQUARE_TOLERANCE)
        part->fate = PXF_PART_KEPT;
    part->data = store(ratio, arena);
    return part->data.data && is_sensible(ratio);
}

void pxf_aspect_list(pxf_reader *reader, double ratio)
{
    if (ratio == 1 || !is_sensible(ratio))
        return;
    pxf_part part = {.kind = PXF_PART_TAG,
                     .false_by = PXF_CHANGE_GEOMETRY,
                     .update = update_aspect,
                     .home = HOME,
                     .data = store(ratio, &reader->arena)};
    PXF_READER_LIST(reader, part, "the pixels' aspect ratio");
}

double pxf_aspect_take(const pxf_writer *writer)
{
    pxf_part *part = pxf_inventory_next(&writer->metadata.inventory, HOME, NULL);
    if (!part)
        return 1;
    part->fate = PXF_PART_KEPT;
    return ratio_of(part);
}

void pxf_aspect_densities(double ratio, uint16_t densities[2])
{
    double least_error = INFINITY;
    for (uint32_t across = 1; across <= UINT16_MAX && least_error > 1e-9; across++) {
        double down = fmin(fmax(round(across * ratio), 1), UINT16_MAX);
        double error = fabs(down / across / ratio - 1);
        if (error < least_error) {
            least_error = error;
            densities[0] = (uint16_t)across;
            densities[1] = (uint16_t)down;
        }
    }
}
