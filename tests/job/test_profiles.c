/* A profile is kept where it can be, and elsewhere the pixels become sRGB. */
#include "formats/format.h"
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

static void a_run_in_memory_takes_a_second_image_as_it_is_stored(void **state)
{
    (void)state;
    write_display_p3("p3.jpg");
    pxf_image stored = job_read("p3.jpg");
    pxf_image got = job_expected(&stored, test_format("blend(\"%s\")", test_temp_path("p3.jpg")));
    assert_same_pixels(&got, &stored, "the picture over itself");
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

/* A flat picture with these tags, in the forms that the format of its name has. */
static void write_tagged(const char *name, const double *colour, pxf_metadata tags)
{
    pxf_image image = job_image(TEST_SHAPE(16, 16, PXF_U8, PXF_RGB));
    pxf_output *output;
    pxf_writer *writer;
    test_fill_flat(&image, colour);
    assert_ok(pxf_output_open(test_temp_path("%s", name), &output, &test_error));
    assert_ok(pxf_writer_open(output, pxf_format_of_path(name), &image,
                              &(pxf_writer_options){.metadata = &tags}, &writer, &test_error));
    assert_ok(pxf_writer_write(writer, image.data, (ptrdiff_t)pxf_image_row_bytes(&image),
                               image.height, &test_error));
    assert_ok(pxf_output_commit(output, &test_error));
    pxf_writer_close(writer);
    pxf_output_close(output);
}

static void check_as_srgb(const char *name, const double *colour)
{
    assert_ok(job_run(name, "", "shown.png", JOB_OPTIONS(.srgb = true, .depth = PXF_DEPTH_8)));
    check_colour("shown.png", colour, 0);
}

static void any_tag_reaches_any_format(void **state)
{
    (void)state;
    static const char *const outputs[] = {"out.jpg", "out.png", "out.webp", "out.exr", "out.ppm"};
    const pxf_metadata tags[] = {{.cicp = {12, 13}}, {.chromaticities = pxf_primaries_of_code(12)}};
    for (size_t i = 0; i < TEST_COUNT(tags) * TEST_COUNT(outputs); i++) {
        write_tagged("tagged.png", STORED, tags[i % 2]);
        assert_ok(job_run("tagged.png", "", outputs[i / 2], NULL));
        check_as_srgb(outputs[i / 2], AS_SRGB);
    }
}

static void exif_can_say_adobe_rgb(void **state)
{
    (void)state;
    static const char exif[] = "Exif\0\0MM\0*\0\0\0\x08"
                               "\0\1\x87\x69\0\4\0\0\0\1\0\0\0\x1a\0\0\0\0"
                               "\0\2\xa0\1\0\3\0\0\0\1\xff\xff\0\0"
                               "\xa0\5\0\4\0\0\0\1\0\0\0\x38\0\0\0\0"
                               "\0\1\0\1\0\2\0\0\0\4R03\0\0\0\0\0";
    const double shown[] = {227, 100, 42};
    write_display_p3("p3.jpg");
    job_add_segment("plain.jpg", "adobe.jpg", 0xe1, exif, sizeof exif - 1);
    assert_ok(job_run("adobe.jpg", "", "once.png", JOB_OPTIONS(.srgb = true)));
    check_colour("once.png", shown, 0);
    assert_true(job_describe("once.png").exif_bytes > 0);
    /* The EXIF must no longer say so. */
    check_as_srgb("once.png", shown);
}

static void tags_follow_a_chains_curve(void **state)
{
    (void)state;
    size_t size = write_display_p3("p3.jpg");
    assert_ok(job_run("p3.jpg", "linear | blur3 | srgb", "out.png", NULL));
    check_colour("out.png", STORED, size);
    assert_ok(job_run("p3.jpg", "linear", "out.png", JOB_OPTIONS(.depth = PXF_DEPTH_16)));
    assert_ok(job_run("out.png", "", "out.bmp", JOB_OPTIONS(.srgb = true)));
    check_colour("out.bmp", AS_SRGB, 0);
    assert_ok(job_run("p3.jpg", "srgb", "out.png", JOB_OPTIONS()));
    assert_contains(job_notices, "no longer true of the result: the colour profile");
    assert_int_equal(job_describe("out.png").profile_bytes, 0);
}

static void check_blend(pxf_chain *chain, const char *input, const double *colour)
{
    assert_ok(pxf_job_run(chain, test_temp_path("%s", input), test_temp_path("out.png"), NULL,
                          &test_error));
    pxf_image image = job_read("out.png");
    for (int c = 0; c < 3; c++)
        assert_near(test_sample(&image, 8, 8, c), colour[c], 1);
}

static void second_images_take_each_inputs_colours(void **state)
{
    (void)state;
    const double black[] = {0, 0, 0};
    write_tagged("srgb.png", black, (pxf_metadata){0});
    write_tagged("p3.png", black, (pxf_metadata){.cicp = {12, 13}});
    write_tagged("pq.png", black, (pxf_metadata){.cicp = {9, 16}});
    write_tagged("plain-logo.png", AS_SRGB, (pxf_metadata){0});
    write_tagged("p3-logo.png", STORED, (pxf_metadata){.cicp = {12, 13}});
    write_tagged("white.png", (const double[]){255, 255, 255}, (pxf_metadata){0});
    pxf_device *device = test_device_open(NULL);
    for (int i = 0; i < 4; i++) {
        const char *logo = test_temp_path(i % 2 ? "p3-logo.png" : "plain-logo.png");
        pxf_chain *chain;
        assert_ok(pxf_chain_create(device, i < 2 ? test_format("blend(\"%s\")", logo) : "blend($a)",
                                   NULL, &chain, &test_error));
        assert_ok(pxf_chain_bind_file(chain, "a", logo, NULL, &test_error));
        for (int round = 0; round < 2; round++) {
            check_blend(chain, "p3.png", STORED);
            check_blend(chain, "srgb.png", AS_SRGB);
        }
        /* More spaces than the chain keeps conversions for. */
        for (uint8_t primaries = 4; primaries <= 11; primaries++) {
            write_tagged("other.png", black, (pxf_metadata){.cicp = {primaries, 13}});
            assert_ok(pxf_job_run(chain, test_temp_path("other.png"), test_temp_path("out.png"),
                                  NULL, &test_error));
        }
        check_blend(chain, "p3.png", STORED);
        assert_ok(pxf_chain_bind_file(chain, "a", test_temp_path("white.png"), NULL, &test_error));
        if (i >= 2)
            check_blend(chain, "pq.png", (const double[]){148, 148, 148});
        pxf_chain_destroy(chain);
    }
    pxf_device_close(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_profile_is_kept_or_applied),
        cmocka_unit_test(any_tag_reaches_any_format),
        cmocka_unit_test(exif_can_say_adobe_rgb),
        cmocka_unit_test(tags_follow_a_chains_curve),
        cmocka_unit_test(second_images_take_each_inputs_colours),
        cmocka_unit_test(a_gray_result_keeps_its_samples_and_gets_a_profile),
        cmocka_unit_test(a_run_in_memory_takes_a_second_image_as_it_is_stored),
        cmocka_unit_test(a_thumbnail_converts_before_it_shrinks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
