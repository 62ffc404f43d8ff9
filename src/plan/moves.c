#include "plan/moves.h"

static int64_t floor_quotient(int64_t value, int64_t divisor)
{
    return (value < 0 ? value - divisor + 1 : value) / divisor;
}

void pxf_edge_span(pxf_edge edge, int32_t length, int64_t span[2])
{
    const int64_t last = length - 1;
    int64_t ends[2] = {span[0], span[1] - 1};
    if (edge != PXF_EDGE_CLAMP && last > 0) {
        /* Copies of the image lie side by side, and a mirror turns every other one round. */
        const int64_t side = edge == PXF_EDGE_WRAP ? length : last;
        const int64_t copy = floor_quotient(ends[0], side);
        const int64_t from = ends[0] - copy * side, to = ends[1] - copy * side;
        ends[0] = edge == PXF_EDGE_WRAP && to > last ? 0 : PXF_MIN(from, 2 * last - to);
        ends[0] = PXF_MAX(ends[0], 0);
        ends[1] = PXF_MIN(to, last);
        if (edge == PXF_EDGE_MIRROR && copy % 2) {
            const int64_t first = last - ends[1];
            ends[1] = last - ends[0];
            ends[0] = first;
        }
    }
    for (int32_t i = 0; i < 2; i++)
        span[i] = PXF_MIN(PXF_MAX(ends[i], 0), last) + i;
}
