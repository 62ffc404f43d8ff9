#include "formats/bytes.h"
#include "formats/modules/tiff.h"

#include <math.h>

/* libtiff has put whole bytes in the machine's order. */
static uint32_t get_integer(const uint8_t *stored, size_t index, int bits)
{
    if (bits % 8 != 0)
        return pxf_get_field(stored, index, bits);
    return (uint32_t)pxf_get_number(stored + index * (size_t)bits / 8, bits / 8,
                                    PXF_HOST_BIG_ENDIAN);
}

static float get_real(const uint8_t *stored, size_t index, int bits)
{
    double wide;
    if (bits == 16)
        return pxf_half_to_float((uint16_t)pxf_get_sample(stored, index, PXF_U16));
    if (bits == 32)
        return pxf_get_float(stored, index);
    memcpy(&wide, stored + 8 * index, sizeof wide);
    return (float)wide;
}

/* Sample `from` of the file, the pixel's `sample`th, goes to the pixel at `to`. */
static void unpack_sample(const pxf_tiff_samples *samples, int32_t sample, const uint8_t *stored,
                          size_t from, uint8_t *row, size_t to)
{
    bool inverted = samples->photometric == PHOTOMETRIC_MINISWHITE && sample == 0;
    size_t place = to + (size_t)(samples->palette[0] && sample > 0 ? 3 : sample);
    if (samples->format == SAMPLEFORMAT_IEEEFP) {
        float value = get_real(stored, from, samples->bits);
        pxf_put_float(row, place, inverted ? 1 - value : value);
        return;
    }
    uint32_t value = get_integer(stored, from, samples->bits);
    uint32_t max = UINT32_MAX >> (32 - samples->bits);
    if (samples->palette[0] && sample == 0) {
        for (size_t c = 0; c < 3; c++)
            row[to + c] = (uint8_t)(samples->palette[c][value] >> samples->palette_shift);
        return;
    }
    if (samples->format == SAMPLEFORMAT_INT)
        value ^= max - max / 2;
    if (inverted)
        value = max - value;
    uint32_t to_max = samples->type == PXF_U8 ? UINT8_MAX : UINT16_MAX;
    if (samples->type == PXF_F32)
        pxf_put_float(row, place, (float)((double)value / max));
    else
        pxf_put_sample(row, place, samples->type,
                       max == to_max ? value : pxf_rescale(value, max, to_max));
}

void pxf_tiff_unpack(const pxf_tiff_samples *samples, int32_t plane, const uint8_t *stored,
                     uint8_t *row, size_t pixels)
{
    size_t size = (size_t)pxf_type_bytes(samples->type), channels = (size_t)samples->channels;
    bool as_stored = samples->bits == 8 * size && !samples->palette[0] &&
                     samples->photometric != PHOTOMETRIC_MINISWHITE &&
                     samples->format == (size == 4 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    if (as_stored && samples->step == channels) {
        memcpy(row, stored, pixels * channels * size);
        return;
    }
    int32_t count = PXF_MIN(samples->step, samples->used);
    for (int32_t i = 0; i < count; i++) {
        for (size_t x = 0; as_stored && size == 1 && x < pixels; x++)
            row[x * channels + (size_t)(plane + i)] = stored[x * samples->step + (size_t)i];
        for (size_t x = 0; !(as_stored && size == 1) && x < pixels; x++)
            unpack_sample(samples, plane + i, stored, x * samples->step + (size_t)i, row,
                          x * channels);
    }
}

static double from_lightness(double value)
{
    return value > 6.0 / 29 ? value * value * value : (value - 4.0 / 29) * 108 / 841;
}

void pxf_tiff_lab_to_srgb(uint8_t *row, const pxf_image *shape)
{
    /* From XYZ as shares of the white, adapted by Bradford's method. */
    static const double matrix[3][3] = {{3.021730, -1.616867, -0.404863},
                                        {-0.943748, 1.916142, 0.027606},
                                        {0.069371, -0.228991, 1.159620}};
    size_t channels = (size_t)pxf_layout_describe(shape->layout)->channels;
    double max = pxf_type_max(shape->type);
    for (size_t at = 0; at < channels * (size_t)shape->width; at += channels) {
        double lab[3];
        for (size_t c = 0; c < 3; c++) {
            double code = pxf_get_sample(row, at + c, shape->type);
            lab[c] = c == 0 ? 100 * code / max : 256 * (code / (max + 1) - (code > max / 2));
        }
        double y = (lab[0] + 16) / 116;
        double xyz[] = {from_lightness(y + lab[1] / 500), from_lightness(y),
                        from_lightness(y - lab[2] / 200)};
        for (size_t c = 0; c < 3; c++) {
            double light = matrix[c][0] * xyz[0] + matrix[c][1] * xyz[1] + matrix[c][2] * xyz[2];
            pxf_put_sample(row, at + c, shape->type, (uint32_t)lrint(max * pxf_srgb_encode(light)));
        }
    }
}
