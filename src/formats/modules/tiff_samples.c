#include "formats/bytes.h"
#include "formats/modules/tiff.h"

#include <math.h>

static double from_lightness(double value)
{
    return value > 6.0 / 29 ? value * value * value : (value - 4.0 / 29) * 108 / 841;
}

static double lab_value(pxf_tiff_lab lab, const uint8_t *row, size_t at, size_t c, pxf_type type)
{
    if (type == PXF_F32)
        return pxf_get_float(row, at + c);
    double code = pxf_get_sample(row, at + c, type), max = pxf_type_max(type);
    if (c == 0)
        return 100 * code / (lab.offset ? (max + 1) * 255 / 256 : max);
    return 256 * (code / (max + 1) - (lab.offset ? 0.5 : code > max / 2));
}

void pxf_tiff_lab_to_srgb(pxf_tiff_lab lab, uint8_t *row, const pxf_image *shape)
{
    /* From XYZ as shares of the white: D65, and D50 adapted by Bradford's method. */
    static const double matrices[2][3][3] = {{{3.079955, -1.537139, -0.542816},
                                              {-0.921258, 1.876011, 0.045247},
                                              {0.052887, -0.204026, 1.151139}},
                                             {{3.021730, -1.616867, -0.404863},
                                              {-0.943748, 1.916142, 0.027606},
                                              {0.069371, -0.228991, 1.159620}}};
    size_t channels = (size_t)pxf_image_samples(shape);
    pxf_type type = shape->type;
    for (size_t at = 0; at < channels * (size_t)shape->width; at += channels) {
        double y = (lab_value(lab, row, at, 0, type) + 16) / 116;
        double xyz[] = {from_lightness(y + lab_value(lab, row, at, 1, type) / 500),
                        from_lightness(y),
                        from_lightness(y - lab_value(lab, row, at, 2, type) / 200)};
        for (size_t c = 0; c < 3; c++) {
            const double *shares = matrices[lab.d50][c];
            double coded =
                pxf_srgb_encode(shares[0] * xyz[0] + shares[1] * xyz[1] + shares[2] * xyz[2]);
            if (type == PXF_F32)
                pxf_put_float(row, at + c, (float)coded);
            else
                pxf_put_sample(row, at + c, type, (uint32_t)lrint(pxf_type_max(type) * coded));
        }
    }
}

static bool unpremultiply_floats(uint8_t *row, size_t first, size_t last)
{
    float alpha = pxf_get_float(row, last);
    bool glows = false;
    for (size_t i = first; i < last; i++) {
        if (alpha > 0)
            pxf_put_float(row, i, pxf_get_float(row, i) / alpha);
        else
            glows |= pxf_get_float(row, i) != 0;
    }
    return glows;
}

static bool unpremultiply_codes(uint8_t *row, size_t first, size_t last, pxf_type type)
{
    uint32_t alpha = pxf_get_sample(row, last, type), max = (uint32_t)pxf_type_max(type);
    bool glows = false;
    for (size_t i = first; i < last; i++) {
        uint32_t code = pxf_get_sample(row, i, type);
        /* One code above alpha is only the rounding of whatever wrote it. */
        glows |= code > alpha + 1;
        if (alpha > 0)
            pxf_put_sample(row, i, type, pxf_rescale(PXF_MIN(code, alpha), alpha, max));
    }
    return glows;
}

bool pxf_tiff_unpremultiply(uint8_t *row, const pxf_image *shape, size_t colours, size_t samples)
{
    bool glows = false;
    for (size_t first = 0; first < samples * (size_t)shape->width; first += samples)
        glows |= shape->type == PXF_F32
                     ? unpremultiply_floats(row, first, first + colours)
                     : unpremultiply_codes(row, first, first + colours, shape->type);
    return glows;
}
