/* Profiles: kept, fitted and applied. lcms2 makes the fixtures, and formulas the expectations. */
#include "formats/pictures.h"

#include <lcms2.h>
#include <math.h>

static const double GAMMA = 1.8;

static pxf_blob take_profile(cmsHPROFILE profile)
{
    cmsUInt32Number size = 0;
    test_require(cmsSaveProfileToMem(profile, NULL, &size));
    uint8_t *bytes = test_keep(size);
    test_require(cmsSaveProfileToMem(profile, bytes, &size));
    cmsCloseProfile(profile);
    return (pxf_blob){bytes, size};
}

/* A plain gamma; in colour, with sRGB's primaries but red and green swapped. */
static pxf_blob odd_profile(bool gray)
{
    const cmsCIExyY white = {0.3127, 0.3290, 1};
    const cmsCIExyYTRIPLE primaries = {{0.30, 0.60, 1}, {0.64, 0.33, 1}, {0.15, 0.06, 1}};
    cmsToneCurve *curve = cmsBuildGamma(NULL, GAMMA), *curves[] = {curve, curve, curve};
    cmsHPROFILE profile = gray ? cmsCreateGrayProfile(cmsD50_xyY(), curve)
                               : cmsCreateRGBProfile(&white, &primaries, curves);
    cmsFreeToneCurve(curve);
    return take_profile(profile);
}

static pxf_blob save_with(const char *extension, const pxf_image *image, pxf_blob profile)
{
    return save(extension, image,
                (pxf_writer_options){.metadata = &(pxf_metadata){.icc = profile}});
}

static void check_converted(pxf_blob file, const pxf_image *scene, bool swapped)
{
    picture converted = load_as_srgb(file);
    assert_int_equal(converted.info.metadata.icc.size, 0);
    double max = test_type_max(scene->type);
    int channels = test_channels(scene->layout), colours = channels < 3 ? 1 : 3;
    for (int32_t x = 0; x < scene->width; x++)
        for (int c = 0; c < channels; c++) {
            double value = test_sample(scene, x, 0, swapped && c < 2 ? 1 - c : c) / max;
            if (c < colours)
                value = 1.055 * pow(value, GAMMA / 2.4) - 0.055;
            assert_near(test_sample(&converted.image, x, 0, c) / max, value,
                        c == colours            ? 0
                        : scene->type == PXF_U8 ? 1 / 255.0
                                                : 5e-4);
        }
}

static void a_profile_is_kept_byte_for_byte(void **state)
{
    (void)state;
    static const char *const extensions[] = {"jpg", "png", "tif", "webp"};
    pxf_image scene = make_scene(TEST_SHAPE(9, 9, PXF_U8, PXF_RGB));
    pxf_blob profile = odd_profile(false);
    for (size_t i = 0; i < TEST_COUNT(extensions); i++) {
        pxf_blob kept = load(save_with(extensions[i], &scene, profile)).info.metadata.icc;
        assert_int_equal(kept.size, profile.size);
        assert_memory_equal(kept.data, profile.data, profile.size);
    }
}

/* Where the profile is of the other kind, the writer makes one with the same curve. */
static void pixels_become_srgb_by_the_profile_or_by_its_curve(void **state)
{
    (void)state;
    static const pxf_layout layouts[] = {PXF_GRAY, PXF_GRAY_ALPHA, PXF_RGB, PXF_RGBA};
    for (pxf_type type = PXF_U8; type <= PXF_F32; type++)
        for (size_t i = 0; i < 2 * TEST_COUNT(layouts); i++) {
            bool gray_profile = i % 2, gray_pixels = i < 4;
            pxf_image scene = make_scene(TEST_SHAPE(400, 1, type, layouts[i / 2]));
            pxf_blob file =
                save_with(type == PXF_F32 ? "tif" : "png", &scene, odd_profile(gray_profile));
            picture kept = load(file);
            assert_same_pixels(&kept.image, &scene, "with a profile");
            assert_memory_equal(kept.info.metadata.icc.data + 16, gray_pixels ? "GRAY" : "RGB ", 4);
            check_converted(file, &scene, !gray_profile && !gray_pixels);
        }
}

static void srgb_changes_no_pixel(void **state)
{
    (void)state;
    pxf_image scene = make_scene(TEST_SHAPE(300, 20, PXF_U16, PXF_RGB));
    picture converted =
        load_as_srgb(save_with("png", &scene, take_profile(cmsCreate_sRGBProfile())));
    assert_same_pixels(&converted.image, &scene, "sRGB");
}

static void a_damaged_profile_gets_a_notice(void **state)
{
    (void)state;
    pxf_image scene = make_scene(TEST_SHAPE(9, 9, PXF_U8, PXF_RGB));
    pxf_blob profile = odd_profile(false);
    ((uint8_t *)profile.data)[131] = 0; /* the number of its tags */
    picture converted = load_as_srgb(save_with("tif", &scene, profile));
    assert_contains(last_notice, "profile is ignored");
    assert_same_pixels(&converted.image, &scene, "damaged profile");
    ((uint8_t *)profile.data)[128] = 1; /* more than it has room for */
    pxf_blob file = save_with("png", &scene, profile);
    last_notice[0] = '\0';
    assert_int_equal(load(file).info.metadata.icc.size, 0);
    assert_contains(last_notice, "profile is ignored");
    last_notice[0] = '\0';
    profile.size /= 2;
    save_with("png", &scene, profile);
    assert_contains(last_notice, "profile is ignored");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_profile_is_kept_byte_for_byte),
        cmocka_unit_test(pixels_become_srgb_by_the_profile_or_by_its_curve),
        cmocka_unit_test(srgb_changes_no_pixel),
        cmocka_unit_test(a_damaged_profile_gets_a_notice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
