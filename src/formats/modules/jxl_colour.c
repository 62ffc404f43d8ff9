/* Between JPEG XL's colour encodings and our colour tags. */
#include "formats/modules/jxl.h"

#include <string.h>

/* These calls lost an unused argument in 0.9. */
#if JPEGXL_MAJOR_VERSION == 0 && JPEGXL_MINOR_VERSION < 9
#define GET_COLOUR(function, decoder, ...) function(decoder, NULL, __VA_ARGS__)
#else
#define GET_COLOUR(function, decoder, ...) function(decoder, __VA_ARGS__)
#endif

/* The primaries that both have names for. */
static const struct {
    uint8_t code;
    JxlPrimaries primaries;
    JxlWhitePoint white;
} NAMED[] = {{1, JXL_PRIMARIES_SRGB, JXL_WHITE_POINT_D65},
             {9, JXL_PRIMARIES_2100, JXL_WHITE_POINT_D65},
             {11, JXL_PRIMARIES_P3, JXL_WHITE_POINT_DCI},
             {12, JXL_PRIMARIES_P3, JXL_WHITE_POINT_D65}};

/* Zeroed if H.273 has no codes for it. JPEG XL's curves have H.273's numbers. */
static pxf_cicp codes_of(const JxlColorEncoding *encoding)
{
    JxlTransferFunction curve = encoding->transfer_function;
    JxlPrimaries primaries =
        encoding->color_space == JXL_COLOR_SPACE_GRAY ? JXL_PRIMARIES_SRGB : encoding->primaries;
    if (curve == JXL_TRANSFER_FUNCTION_GAMMA || curve == JXL_TRANSFER_FUNCTION_DCI)
        return (pxf_cicp){0};
    for (size_t i = 0; i < PXF_COUNT(NAMED); i++)
        if (primaries == NAMED[i].primaries && encoding->white_point == NAMED[i].white)
            return (pxf_cicp){NAMED[i].code, (uint8_t)curve};
    return (pxf_cicp){0};
}

static pxf_status get_profile(pxf_reader *reader, const JxlDecoder *decoder, pxf_blob *profile,
                              pxf_error *error)
{
    const JxlColorProfileTarget target = JXL_COLOR_PROFILE_TARGET_ORIGINAL;
    size_t size = 0;
    uint8_t *bytes;
    if (GET_COLOUR(JxlDecoderGetICCProfileSize, decoder, target, &size) != JXL_DEC_SUCCESS)
        return PXF_OK;
    if (size > PXF_MAX_METADATA)
        return pxf_fail(error, PXF_ERROR_LIMIT, "its colour profile is over the limit of %d MiB",
                        PXF_MAX_METADATA >> 20);
    PXF_TRY(pxf_reader_allocate(reader, size, "metadata", &bytes, error));
    if (GET_COLOUR(JxlDecoderGetColorAsICCProfile, decoder, target, bytes, size) == JXL_DEC_SUCCESS)
        *profile = (pxf_blob){bytes, size};
    return PXF_OK;
}

bool pxf_jxl_prefer_srgb(JxlDecoder *decoder, const pxf_image *shape, bool linear)
{
    JxlColorEncoding encoding;
    (linear ? JxlColorEncodingSetToLinearSRGB : JxlColorEncodingSetToSRGB)(
        &encoding, pxf_layout_describe(shape->layout)->colours == 1);
    return JxlDecoderSetPreferredColorProfile(decoder, &encoding) == JXL_DEC_SUCCESS;
}

static cmsUInt32Number lcms_format(const pxf_image *shape, pxf_type type)
{
    const pxf_layout_info *layout = pxf_layout_describe(shape->layout);
    int bytes = type == PXF_U8 ? 1 : type == PXF_U16 ? 2 : 4;
    return (cmsUInt32Number)(FLOAT_SH(type == PXF_F32) |
                             COLORSPACE_SH(layout->colours == 1 ? PT_GRAY : PT_RGB) |
                             EXTRA_SH(layout->alpha) | CHANNELS_SH(layout->colours) |
                             BYTES_SH(bytes));
}

/* Little CMS lets negative light pass through it. */
static cmsHPROFILE create_linear_srgb(bool gray)
{
    pxf_chromaticities srgb = pxf_primaries_of_code(PXF_H273_BT709);
    cmsCIExyY white = {srgb.white[0], srgb.white[1], 1};
    cmsCIExyYTRIPLE primaries = {{srgb.red[0], srgb.red[1], 1},
                                 {srgb.green[0], srgb.green[1], 1},
                                 {srgb.blue[0], srgb.blue[1], 1}};
    cmsToneCurve *curve = cmsBuildGamma(NULL, 1);
    if (!curve)
        return NULL;
    cmsHPROFILE profile =
        gray ? cmsCreateGrayProfile(cmsD50_xyY(), curve)
             : cmsCreateRGBProfile(&white, &primaries, (cmsToneCurve *[]){curve, curve, curve});
    cmsFreeToneCurve(curve);
    return profile;
}

/* Unbounded floats keep the colours that lie outside sRGB. NULL if the profile takes none. */
static cmsHTRANSFORM open_transform(const pxf_image *shape, pxf_blob original)
{
    cmsHPROFILE from = create_linear_srgb(pxf_layout_describe(shape->layout)->colours == 1);
    cmsHPROFILE to = cmsOpenProfileFromMem(original.data, (cmsUInt32Number)original.size);
    cmsHTRANSFORM transform = NULL;
    if (from && to)
        transform = cmsCreateTransform(from, lcms_format(shape, PXF_F32), to,
                                       lcms_format(shape, shape->type),
                                       INTENT_RELATIVE_COLORIMETRIC, cmsFLAGS_COPY_ALPHA);
    if (from)
        cmsCloseProfile(from);
    if (to)
        cmsCloseProfile(to);
    return transform;
}

/* Lossy pixels are stored as XYB, which libjxl turns only into spaces that it has names for. */
static void return_to_profile(pxf_reader *reader, pxf_jxl_conversion *conversion)
{
    pxf_blob *profile = &reader->info.metadata.icc;
    conversion->from_srgb = true;
    if (profile->size > 0 &&
        (conversion->transform = open_transform(&reader->info.shape, *profile)))
        return;
    /* Such as a scanner's, which converts one way only. The rows then come as sRGB. */
    *profile = (pxf_blob){0};
    reader->info.converted = true;
    PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_TAG}, "its original colour profile");
}

pxf_status pxf_jxl_read_colour(pxf_reader *reader, JxlDecoder *decoder, const JxlBasicInfo *info,
                               pxf_jxl_conversion *conversion, pxf_error *error)
{
    pxf_metadata *metadata = &reader->info.metadata;
    JxlColorEncoding encoding;
    bool named = GET_COLOUR(JxlDecoderGetColorAsEncodedProfile, decoder,
                            JXL_COLOR_PROFILE_TARGET_ORIGINAL, &encoding) == JXL_DEC_SUCCESS;
    pxf_cicp cicp = named ? codes_of(&encoding) : (pxf_cicp){0};
    if (!pxf_cicp_known(cicp)) {
        PXF_TRY(get_profile(reader, decoder, &metadata->icc, error));
        if (!named && !info->uses_original_profile)
            return_to_profile(reader, conversion);
        return PXF_OK;
    }
    if (cicp.transfer == PXF_H273_LINEAR && reader->info.shape.type == PXF_F32) {
        /* The same as OpenEXR's. */
        reader->info.linear = true;
        if (cicp.primaries != PXF_H273_BT709)
            metadata->chromaticities = pxf_primaries_of_code(cicp.primaries);
    } else if (cicp.primaries != PXF_H273_BT709 || cicp.transfer != PXF_H273_SRGB) {
        metadata->cicp = cicp;
    }
    return PXF_OK;
}

static void set_primaries(JxlColorEncoding *encoding, const pxf_chromaticities *primaries)
{
    uint8_t code = pxf_code_of_primaries(primaries);
    encoding->primaries = JXL_PRIMARIES_CUSTOM;
    encoding->white_point = JXL_WHITE_POINT_CUSTOM;
    for (size_t i = 0; i < PXF_COUNT(NAMED); i++)
        if (code == NAMED[i].code) {
            encoding->primaries = NAMED[i].primaries;
            encoding->white_point = NAMED[i].white;
        }
    memcpy(encoding->primaries_red_xy, primaries->red, sizeof primaries->red);
    memcpy(encoding->primaries_green_xy, primaries->green, sizeof primaries->green);
    memcpy(encoding->primaries_blue_xy, primaries->blue, sizeof primaries->blue);
    memcpy(encoding->white_point_xy, primaries->white, sizeof primaries->white);
}

bool pxf_jxl_colour_encoding(const pxf_writer *writer, JxlColorEncoding *encoding)
{
    static const JxlTransferFunction curves[] = {[PXF_CURVE_SRGB] = JXL_TRANSFER_FUNCTION_SRGB,
                                                 [PXF_CURVE_LINEAR] = JXL_TRANSFER_FUNCTION_LINEAR,
                                                 [PXF_CURVE_POWER] = JXL_TRANSFER_FUNCTION_GAMMA,
                                                 [PXF_CURVE_PQ] = JXL_TRANSFER_FUNCTION_PQ,
                                                 [PXF_CURVE_HLG] = JXL_TRANSFER_FUNCTION_HLG};
    const pxf_writer_options *options = &writer->options;
    pxf_cicp cicp = writer->metadata.cicp;
    JxlColorEncodingSetToSRGB(encoding, pxf_layout_describe(writer->shape.layout)->colours == 1);
    /* A job gives linear light a curve only on its way to integers. */
    if (writer->shape.type == PXF_F32 &&
        options->change.recoding.encodings == (options->source_linear ? 0 : -1))
        cicp.transfer = PXF_H273_LINEAR;
    pxf_colour_space space = pxf_colour_space_of_codes(cicp.primaries, cicp.transfer);
    if (!pxf_colour_space_known(&space))
        return false;
    if (encoding->color_space == JXL_COLOR_SPACE_RGB)
        set_primaries(encoding, &space.primaries);
    encoding->transfer_function =
        cicp.transfer == PXF_H273_BT709 ? JXL_TRANSFER_FUNCTION_709 : curves[space.curve];
    encoding->gamma = space.curve == PXF_CURVE_POWER ? 1 / space.gamma : 0;
    return true;
}

bool pxf_jxl_would_clip(const pxf_writer *writer)
{
    enum { FIRST_THAT_DOES_NOT = 9000 };
    const pxf_metadata *metadata = &writer->metadata;
    if (JxlEncoderVersion() >= FIRST_THAT_DOES_NOT ||
        pxf_layout_describe(writer->shape.layout)->colours == 1)
        return false;
    if (metadata->icc.size == 0)
        return metadata->cicp.primaries > PXF_H273_UNSPECIFIED;
    /* sRGB's primaries stay pure in a profile of the same gamut, and not in a wider one. */
    float colours[] = {1, 0, 0, 0, 1, 0, 0, 0, 1}, sum = 0;
    pxf_image shape = {.type = PXF_F32, .layout = PXF_RGB};
    cmsHTRANSFORM transform = open_transform(&shape, metadata->icc);
    if (!transform)
        return true;
    cmsDoTransform(transform, colours, colours, 3);
    cmsDeleteTransform(transform);
    for (size_t i = 0; i < PXF_COUNT(colours); i++)
        sum += i % 4 == 0 ? 0 : colours[i];
    return sum > 0.1F;
}
