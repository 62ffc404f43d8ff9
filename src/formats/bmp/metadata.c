/* What a BMP's header says of its resolution and its colours. */
#include "formats/bmp/bmp.h"
#include "formats/bytes.h"

#include <math.h>

/* The primaries are XYZ with 30 bits of fraction, and add up to white. Most programs store x, y and
 * z instead, each primary's adding up to 1, which leaves white to be daylight. */
static void read_calibration(const uint8_t *info, pxf_metadata *metadata)
{
    pxf_chromaticities all = pxf_primaries_of_code(PXF_H273_BT709);
    double *const primaries[] = {all.red, all.green, all.blue};
    double white[3] = {0};
    bool scaled_to_one = true;
    for (size_t p = 0; p < 3; p++) {
        double xyz[3], sum = 0;
        for (size_t i = 0; i < 3; i++) {
            xyz[i] = (int32_t)pxf_get_le(info + PXF_BMP_ENDPOINTS + 4 * (3 * p + i), 4) * 0x1p-30;
            white[i] += xyz[i];
            sum += xyz[i];
        }
        if (sum <= 0 || xyz[1] <= 0)
            return;
        primaries[p][0] = xyz[0] / sum;
        primaries[p][1] = xyz[1] / sum;
        scaled_to_one &= fabs(sum - 1) < 0.01;
    }
    for (size_t i = 0; i < 2 && !scaled_to_one; i++)
        all.white[i] = white[i] / (white[0] + white[1] + white[2]);
    metadata->chromaticities = all;
    /* Green's stands for the three. Some programs store the exponent, and others its inverse. */
    double gamma = pxf_get_le(info + PXF_BMP_GAMMAS + 4, 4) * 0x1p-16;
    metadata->gamma = gamma > 0 && gamma < 1 ? 1 / gamma : gamma;
}

static pxf_status read_profile(pxf_reader *reader, const uint8_t *info, pxf_error *error)
{
    int64_t start = PXF_BMP_FILE_HEADER + (int64_t)pxf_get_le(info + PXF_BMP_PROFILE, 4);
    uint32_t size = pxf_get_le(info + PXF_BMP_PROFILE + 4, 4);
    ((pxf_bmp *)reader->state)->profile_end = PXF_MIN(start + size, pxf_input_size(reader->input));
    if (start + size > pxf_input_size(reader->input)) {
        pxf_reader_flaw(reader, "its colour profile is cut short, and is left out");
        return PXF_OK;
    }
    if (memcmp(info + PXF_BMP_SPACE, "DEBM", 4) == 0)
        return pxf_reader_keep_part(reader, start, size, &reader->info.metadata.icc, error);
    /* It names a file on the author's machine, which is never opened. */
    PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_TAG}, "the link to a colour profile");
    return PXF_OK;
}

pxf_status pxf_bmp_read_metadata(pxf_reader *reader, const uint8_t *info, pxf_error *error)
{
    pxf_metadata *metadata = &reader->info.metadata;
    const uint8_t *space = info + PXF_BMP_SPACE;
    metadata->dpi_x = pxf_dots_per_inch(pxf_get_le(info + PXF_BMP_DENSITY, 4));
    metadata->dpi_y = pxf_dots_per_inch(pxf_get_le(info + PXF_BMP_DENSITY + 4, 4));
    if (memcmp(space, "DEBM", 4) == 0 || memcmp(space, "KNIL", 4) == 0)
        return read_profile(reader, info, error);
    if (pxf_get_le(space, 4) == 0)
        read_calibration(info, metadata);
    return PXF_OK;
}
