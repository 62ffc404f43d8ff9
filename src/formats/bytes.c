#include "formats/bytes.h"

#include <math.h>

static const double INCH = 0.0254;

double pxf_srgb_encode(double light)
{
    light = fmin(fmax(light, 0), 1);
    return light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
}

float pxf_half_to_float(uint16_t half)
{
    uint32_t bits = (uint32_t)(half & 0x7fff) << 13;
    if ((half & 0x7c00) == 0x7c00)
        bits |= 0x7f800000;
    else if (half & 0x7c00)
        bits += (127 - 15) << 23;
    float size =
        half & 0x7c00 ? pxf_get_float((const uint8_t *)&bits, 0) : (float)(half & 0x3ff) * 0x1p-24F;
    return half & 0x8000 ? -size : size;
}

uint16_t pxf_float_to_half(float value)
{
    uint16_t sign = signbit(value) ? 0x8000 : 0;
    float size = fabsf(value);
    if (!(size < 65520))
        return sign | (isnan(size) ? 0x7e00 : 0x7c00);
    if (size < 0x1p-14F)
        return sign | (uint16_t)lrintf(size * 0x1p24F);
    /* Ties go to even. Rounding up to the next power of two carries into the exponent by itself. */
    uint32_t bits;
    memcpy(&bits, &size, sizeof bits);
    return sign | (uint16_t)((bits - ((127 - 15) << 23) + 0xfff + (bits >> 13 & 1)) >> 13);
}

uint32_t pxf_dots_per_metre(double dpi)
{
    return dpi > 0 ? (uint32_t)fmin(round(dpi / INCH), INT32_MAX) : 0;
}

double pxf_dots_per_inch(uint32_t per_metre)
{
    double dpi = per_metre <= INT32_MAX ? per_metre * INCH : 0;
    return pxf_dots_per_metre(round(dpi)) == per_metre ? round(dpi) : dpi;
}

pxf_layout pxf_layout_of_channels(int32_t channels)
{
    return pxf_layout_for(channels < 3 ? 1 : 3, channels % 2 == 0, PXF_RGB);
}

static void swap_pairs(uint8_t *to, const uint8_t *from, size_t bytes)
{
    typedef uint16_t pairs __attribute__((vector_size(16)));
    for (size_t at = 0; at < bytes; at += sizeof(pairs)) {
        pairs some = {0};
        bool full = bytes - at >= sizeof some;
        if (full)
            memcpy(&some, from + at, sizeof some);
        else
            memcpy(&some, from + at, bytes - at);
        some = some << 8 | some >> 8;
        if (full)
            memcpy(to + at, &some, sizeof some);
        else
            memcpy(to + at, &some, bytes - at);
    }
}

void pxf_copy_ordered(uint8_t *to, const uint8_t *from, size_t bytes, int32_t unit, bool big_endian)
{
    if (unit == 1 || big_endian == PXF_HOST_BIG_ENDIAN) {
        if (to != from)
            memcpy(to, from, bytes);
    } else if (unit == 2) {
        swap_pairs(to, from, bytes);
    } else {
        for (size_t at = 0; at < bytes; at += (size_t)unit)
            pxf_put_number(to + at, unit, true, pxf_get_number(from + at, unit, false));
    }
}

void pxf_row_unpremultiply(uint8_t *row, const pxf_image *shape)
{
    size_t colours = (size_t)pxf_layout_describe(shape->layout)->colours;
    uint32_t max = (uint32_t)pxf_type_max(shape->type);
    for (size_t x = 0; x < (size_t)shape->width; x++) {
        size_t first = x * (colours + 1), last = first + colours;
        if (shape->type == PXF_F32) {
            float alpha = pxf_get_float(row, last);
            for (size_t i = first; i < last && alpha > 0; i++)
                pxf_put_float(row, i, pxf_get_float(row, i) / alpha);
            continue;
        }
        uint32_t alpha = pxf_get_sample(row, last, shape->type);
        for (size_t i = first; i < last && alpha > 0; i++) {
            uint32_t straight = pxf_rescale(pxf_get_sample(row, i, shape->type), alpha, max);
            pxf_put_sample(row, i, shape->type, PXF_MIN(straight, max));
        }
    }
}
