/* Numbers and samples as files store them. No address needs to be aligned. */
#ifndef PXF_FORMATS_BYTES_H
#define PXF_FORMATS_BYTES_H

#include "base/image.h"

#include <string.h>

enum { PXF_HOST_BIG_ENDIAN = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };

static inline uint64_t pxf_get_number(const uint8_t *bytes, int size, bool big_endian)
{
    uint64_t number = 0;
    for (int i = 0; i < size; i++)
        number |= (uint64_t)bytes[i] << 8 * (big_endian ? size - 1 - i : i);
    return number;
}

static inline void pxf_put_number(uint8_t *bytes, int size, bool big_endian, uint64_t number)
{
    for (int i = 0; i < size; i++)
        bytes[i] = (uint8_t)(number >> 8 * (big_endian ? size - 1 - i : i));
}

static inline uint32_t pxf_get_le(const uint8_t *bytes, int size)
{
    return (uint32_t)pxf_get_number(bytes, size, false);
}

static inline uint32_t pxf_get_be(const uint8_t *bytes, int size)
{
    return (uint32_t)pxf_get_number(bytes, size, true);
}

/* Field `index` of a row of `bits`-bit fields, up to 32, with the highest bit first. */
static inline uint32_t pxf_get_field(const uint8_t *row, size_t index, int bits)
{
    size_t first = index * (size_t)bits;
    int end = (int)(first % 8) + bits, size = (end + 7) / 8;
    return (uint32_t)(pxf_get_number(row + first / 8, size, true) >> (8 * size - end) &
                      ((UINT64_C(1) << bits) - 1));
}

/* From 0..`from_max` to 0..`to_max`, rounded. */
static inline uint32_t pxf_rescale(uint32_t value, uint32_t from_max, uint32_t to_max)
{
    return (uint32_t)(((uint64_t)value * to_max + from_max / 2) / from_max);
}

/* Sample `index` of a row of PXF_U8 or PXF_U16. */
static inline uint32_t pxf_get_sample(const uint8_t *row, size_t index, pxf_type type)
{
    uint16_t sample;
    if (type == PXF_U8)
        return row[index];
    memcpy(&sample, row + 2 * index, sizeof sample);
    return sample;
}

static inline void pxf_put_sample(uint8_t *row, size_t index, pxf_type type, uint32_t value)
{
    uint16_t sample = (uint16_t)value;
    if (type == PXF_U8)
        row[index] = (uint8_t)value;
    else
        memcpy(row + 2 * index, &sample, sizeof sample);
}

static inline float pxf_get_float(const uint8_t *row, size_t index)
{
    float sample;
    memcpy(&sample, row + 4 * index, sizeof sample);
    return sample;
}

static inline void pxf_put_float(uint8_t *row, size_t index, float sample)
{
    memcpy(row + 4 * index, &sample, sizeof sample);
}

/* From linear light, clamped to 0..1. */
double pxf_srgb_encode(double light);

float pxf_half_to_float(uint16_t half);
uint16_t pxf_float_to_half(float value);

/* Resolution as PNG and BMP store it, and back: 11811 becomes 300 again. */
uint32_t pxf_dots_per_metre(double dpi);
double pxf_dots_per_inch(uint32_t per_metre);

/* The layout of 1 to 4 channels, in RGB order. */
pxf_layout pxf_layout_of_channels(int32_t channels);

/* Copies between the machine's byte order and a file's, in units of 1, 2, 4 or 8 bytes. `to` may
 * be `from`. */
void pxf_copy_ordered(uint8_t *to, const uint8_t *from, size_t bytes, int32_t unit,
                      bool big_endian);

/* Makes a row's alpha straight. Colour where alpha is 0 stays as it is. */
void pxf_row_unpremultiply(uint8_t *row, const pxf_image *shape);

#endif
