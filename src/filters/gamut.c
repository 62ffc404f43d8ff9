#include "filters/gamut.h"

#include "base/colour_space.h"
#include "filters/maths.h"

enum { FROM, TO };

/* All have the white D65, so none needs adapting. */
#define GAMUTS PXF_CHOICES("bt709", "srgb", "bt2020", "p3", "bt601_525", "bt601_625")
static const uint8_t codes[] = {PXF_H273_BT709, PXF_H273_BT709, PXF_H273_BT2020, 12, 6, 5};

static const pxf_param params[] = {
    [FROM] = PXF_PARAM("from", CHOICE, "The input's primaries.", .required = true, GAMUTS),
    [TO] = PXF_PARAM("to", CHOICE, "The result's primaries.", .default_text = "bt709", GAMUTS),
};

static pxf_recoding recoding(const pxf_step *step)
{
    return (pxf_recoding){
        .primaries = {codes[pxf_step_choice(step, FROM)], codes[pxf_step_choice(step, TO)]}};
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    const pxf_recoding change = recoding(l->step);
    if (l->picture->colours == 1 || !pxf_recoding_changes_gamut(&change))
        return PXF_OK;
    const pxf_homography from = pxf_primaries_to_xyz(change.primaries[FROM]);
    const pxf_homography to = pxf_primaries_to_xyz(change.primaries[TO]);
    pxf_picture_unmix(l->graph, l->picture, &to, &from);
    return PXF_OK;
}

const pxf_filter pxf_filter_gamut = {
    .info = {"gamut", "colour space", "Converts linear light to other primaries",
             "A matrix that keeps each colour's XYZ, so put it between `linear` and `encode`. "
             "Colours that the new primaries cannot make get samples outside 0..1. `srgb` is "
             "`bt709`, and `p3` is Display P3. A gray image is unchanged. A file's colour tags "
             "follow.",
             "gamut(bt709, bt2020)"},
    PXF_PARAMS(params),
    .lower = lower,
    .recoding = recoding,
    .ignores_orientation = true,
};

const char *pxf_gamut_name(int32_t primaries)
{
    enum { SMPTE240 = 7, SMPTE170 = 6 };
    for (size_t i = 0; i < PXF_COUNT(codes); i++)
        if (codes[i] == (primaries == SMPTE240 ? SMPTE170 : primaries))
            return params[FROM].info.choices[i];
    return NULL;
}
