#include "base/homography.h"

#include <math.h>

pxf_homography pxf_homography_product(const pxf_homography *second, const pxf_homography *first)
{
    pxf_homography product = {0};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            for (int k = 0; k < 3; k++)
                product.at[i][j] += second->at[i][k] * first->at[k][j];
    return product;
}

static double cofactor(const pxf_homography *map, int row, int column)
{
    const double *a = map->at[(row + 1) % 3], *b = map->at[(row + 2) % 3];
    return a[(column + 1) % 3] * b[(column + 2) % 3] - a[(column + 2) % 3] * b[(column + 1) % 3];
}

bool pxf_homography_invert(const pxf_homography *map, pxf_homography *inverse)
{
    double determinant = 0;
    for (int j = 0; j < 3; j++)
        determinant += map->at[0][j] * cofactor(map, 0, j);
    if (!isnormal(determinant))
        return false;
    pxf_homography result;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            result.at[i][j] = cofactor(map, j, i) / determinant + 0.0; /* never -0 */
    *inverse = result;
    return true;
}

bool pxf_homography_equal(const pxf_homography *a, const pxf_homography *b)
{
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            double allowed = j < 2 ? 1e-9 : 1e-6; /* the last column counts pixels */
            if (!(fabs(a->at[i][j] - b->at[i][j]) <= allowed))
                return false;
        }
    return true;
}
