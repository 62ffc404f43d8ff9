/* Maps of the plane, as matrices that take the column (x, y, 1). */
#ifndef PXF_BASE_HOMOGRAPHY_H
#define PXF_BASE_HOMOGRAPHY_H

#include <stdbool.h>

typedef struct pxf_homography {
    double at[3][3];
} pxf_homography;

/* x becomes x * scale_x + shift_x, and y likewise. */
#define PXF_HOMOGRAPHY(scale_x, shift_x, scale_y, shift_y)                                         \
    ((pxf_homography){{{scale_x, 0, shift_x}, {0, scale_y, shift_y}, {0, 0, 1}}})
#define PXF_HOMOGRAPHY_IDENTITY PXF_HOMOGRAPHY(1, 0, 1, 0)

/* The x, for axis 0, or the y of the point that (x, y) goes to. */
static inline double pxf_homography_apply(const pxf_homography *map, int axis, double x, double y)
{
    return (map->at[axis][0] * x + map->at[axis][1] * y + map->at[axis][2]) /
           (map->at[2][0] * x + map->at[2][1] * y + map->at[2][2]);
}

/* The map that applies `first`, and then `second`. */
pxf_homography pxf_homography_product(const pxf_homography *second, const pxf_homography *first);

/* False if it has no inverse. */
bool pxf_homography_invert(const pxf_homography *map, pxf_homography *inverse);

/* But for rounding. */
bool pxf_homography_equal(const pxf_homography *a, const pxf_homography *b);

#endif
