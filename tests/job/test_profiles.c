/* A profile is kept where it can be, and elsewhere the pixels become sRGB. */
#include "job/jobs.h"

#include <lcms2.h>

/* Display P3 (200, 100, 50) is sRGB (215, 93, 31). */
static const double STORED[] = {200, 100, 50}, AS_SRGB[] = {215, 93, 31};

static size_t write_display_p3(const char *name)
{
    cmsToneCurve *curve = cmsBuildParametricToneCurve(
        NULL, 4, (double[]){2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045});
    cmsHPROFILE profile = cmsCreateRGBProfile(
        &(cmsCIExyY){0.3127, 0.3290, 1},
        &(cmsCIExyYTRIPLE){{0.680, 0.320, 1}, {0.265, 0.690, 1}, {0.150, 0.060, 1}},
        (cmsToneCurve *[]){curve, curve, curve});
    enum { HEAD = 14 };
    char segment[4096] = "ICC_PROFILE\0\1\1";
    cmsUInt32Number size = 0;
    assert_true(cmsSaveProfileToMem(profile, NULL, &size) && size <= sizeof segment - HEAD);
    assert_true(cmsSaveProfileToMem(profile, segment + HEAD, &size));
    cmsCloseProfile(profile);
    cmsFreeToneCurve(curve);
    pxf_image image = job_image(TEST_SHAPE(16, 16, PXF_U8, PXF_RGB));
    test_fill_flat(&image, STORED);
    job_write("plain.jpg", &image);
    job_add_segment("plain.jpg", name, 0xe2, segment, HEAD + size);
    job_random("noise.jpg", TEST_SHAPE(64, 64, PXF_U8, PXF_RGB));
    job_add_segment("noise.jpg", test_format("noisy-%s", name), 0xe2, segment, HEAD + size);
    return size;
}

static void check_colour(const char *name, const double *colour, size_t profile_bytes)
{
    pxf_image image = job_read(name);
    for (int c = 0; c < 3; c++)
        assert_near(test_sample(&image, 8, 8, c), colour[c], 3);
    assert_int_equal(job_describe(name).profile_bytes, profile_bytes);
}

static void a_profile_is_kept_or_applied(void **state)
{
    (void)state;
    size_t size = write_display_p3("p3.jpg");
    static const char *const holders[] = {"out.jpg", "out.png", "out.tif", "out.webp"};
    for (size_t i = 0; i < TEST_COUNT(holders); i++) {
        assert_ok(job_run("p3.jpg", "blur3", holders[i], NULL));
        check_colour(holders[i], STORED, size);
    }
    assert_ok(job_run("p3.jpg", "blur3", "out.ppm", NULL));
    check_colour("out.ppm", AS_SRGB, 0);
    assert_ok(job_run("p3.jpg", "blur3", "out.png", JOB_OPTIONS(.strip = true)));
    check_colour("out.png", AS_SRGB, 0);
}

static void a_gray_result_keeps_its_samples_and_gets_a_profile(void **state)
{
    (void)state;
    write_display_p3("p3.jpg");
    pxf_image stored = job_read("p3.jpg"), wanted = job_expected(&stored, "gray");
    assert_ok(job_run("p3.jpg", "gray", "out.png", NULL));
    pxf_image got = job_read("out.png");
    assert_same_pixels(&got, &wanted, "gray");
    assert_true(job_describe("out.png").profile_bytes > 0);
}

static void a_thumbnail_converts_before_it_shrinks(void **state)
{
    (void)state;
    write_display_p3("p3.jpg");
    assert_ok(job_run("noisy-p3.jpg", "", "full.ppm", NULL));
    assert_ok(job_run("noisy-p3.jpg", "thumbnail(8)", "small.ppm", NULL));
    pxf_image full = job_read("full.ppm"), got = job_read("small.ppm");
    pxf_image wanted = job_expected(&full, "thumbnail(8)");
    assert_same_pixels(&got, &wanted, "a thumbnail");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_profile_is_kept_or_applied),
        cmocka_unit_test(a_gray_result_keeps_its_samples_and_gets_a_profile),
        cmocka_unit_test(a_thumbnail_converts_before_it_shrinks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
