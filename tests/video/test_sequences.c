/* Numbered images in and out, video to an image, and an image to video; without the module. */
#include "fixtures.h"

#include <stdlib.h>

#define COUNTER "-f 'expr(\"r = frame / 255; g = time / 255\")'"

static void frames_are_numbered_from_one(void **state)
{
    (void)state;
    run_ok("--size 5x3 --frames 12 --fps 0.5 " COUNTER " -o '100%%%%_%%03d.ppm'");
    assert_int_equal(test_count_files("."), 12);
    assert_near(sample_at("100%_001.ppm", 0, 0, 0), 0, 0);
    assert_near(sample_at("100%_012.ppm", 0, 0, 0), 11, 0);
    assert_near(sample_at("100%_012.ppm", 0, 0, 1), 22, 0);
}

static void a_sequence_keeps_its_numbers_and_sizes(void **state)
{
    (void)state;
    run_ok("--size 4x4 -f 'fill(red)' -o in8.ppm");
    run_ok("--size 6x2 -f 'fill(lime)' -o in10.ppm");
    run_ok("--size 6x2 -f 'fill(blue)' -o in011.ppm");
    assert_contains(run_ok("'in%%d.ppm' -f invert -o 'out%%02d.bmp'").err, "number 9 is missing");
    assert_int_equal(test_count_files("."), 5);
    assert_near(sample_at("out08.bmp", 3, 3, 0), 0, 0);
    assert_near(sample_at("out10.bmp", 5, 1, 0), 255, 0);
}

static void frames_of_another_size_are_fitted(void **state)
{
    (void)state;
    run_ok("--size 16x16 -f 'fill(white) | gray' -o 0.pnm");
    run_ok("--size 4x8 -f 'fill(red)' -o 1.pnm");
    assert_contains(run_ok("'%%d.pnm' --fps 12 -o out.y4m").err, "size changes to 4x8");
    assert_contains(test_read_file("out.y4m", NULL), "W16 H16 F12:1");
    run_ok("out.y4m --page 2 -o second.ppm");
    assert_near(sample_at("second.ppm", 8, 8, 0), 255, 1);
    assert_near(sample_at("second.ppm", 8, 8, 1), 0, 1);
    assert_near(sample_at("second.ppm", 1, 8, 0), 0, 1);
}

static void an_existing_name_is_no_pattern(void **state)
{
    (void)state;
    run_ok("--size 2x2 -f 'fill(red)' -o red.ppm");
    shell_ok("cp red.ppm '%%d.ppm'");
    assert_int_equal(pxf_video_detect("%d.ppm"), PXF_VIDEO_NONE);
    assert_int_equal(pxf_video_detect("%d.png"), PXF_VIDEO_SEQUENCE);
    run_ok("red.ppm -f invert -o '%%d.ppm'");
    assert_near(sample_at("%d.ppm", 0, 0, 0), 0, 0);
    assert_contains(assert_exits(run("'none%%d.ppm' -o out.y4m"), 1).err, "none%d.ppm");
}

static void a_failure_leaves_older_frames_alone(void **state)
{
    (void)state;
    run_ok("--size 4x4 --frames 9 " COUNTER " -o 'in%%d.ppm'");
    test_write_text("in9.ppm", "P6 4 4 255\nshort");
    test_write_text("out1.ppm", "old");
    assert_contains(assert_exits(run("'in%%d.ppm' -o 'out%%d.ppm'"), 1).err, "in9.ppm");
    assert_string_equal(test_read_file("out1.ppm", NULL), "old");
    assert_int_equal(test_count_files("."), 10);

    run_ok("'in%%d.ppm' --frames 2 -o 'out%%d.ppm'");
    assert_near(sample_at("out1.ppm", 0, 0, 0), 0, 0);
    assert_int_equal(test_count_files("."), 11);
}

static void replacing_the_input_must_be_asked_for(void **state)
{
    (void)state;
    run_ok("--size 4x4 --frames 3 " COUNTER " -o '%%d.ppm'");
    assert_contains(assert_exits(run("'%%d.ppm' -f invert -o './%%01d.ppm'"), 2).err, "--in-place");
    run_ok("'%%d.ppm' -f invert --in-place -o '%%d.ppm'");
    assert_near(sample_at("3.ppm", 0, 0, 0), 253, 0);
}

static void video_gives_one_image(void **state)
{
    (void)state;
    write_y4m("in.y4m", 4, 4, "XCOLORRANGE=FULL", 5, (int[]){100, 128, 128});
    assert_contains(run_ok("in.y4m -o first.ppm").err, "the frames after the first");
    assert_near(sample_at("first.ppm", 0, 0, 0), 100, 0);
    assert_string_equal(run_ok("in.y4m --page 5 --depth 16 -o last.ppm").err, "");
    assert_near(sample_at("last.ppm", 0, 0, 0), 104 * 257, 1);
    run_ok("in.y4m -f gray --frames 1 -o 'new/%%d.pnm'");
    assert_memory_equal(test_read_file("new/1.pnm", NULL), "P5", 2);
    assert_contains(assert_exits(run("in.y4m --page 6 -o none.ppm"), 1).err, "5 frames");
    assert_contains(assert_exits(run("in.y4m --frames 2 -o none.ppm"), 2).err, "%04d");
}

static void an_image_gives_video(void **state)
{
    (void)state;
    run_ok("--size 4x4 -f 'fill(\"#00000080\")' -o half.bmp");
    assert_contains(run_ok("half.bmp --frames 9 -o out.y4m").err, "alpha");
    run_ok("out.y4m --page 9 -o last.ppm");
    assert_near(sample_at("last.ppm", 0, 0, 0), 127, 1);
    assert_exits(run("out.y4m --page 10 -o none.ppm"), 1);
}

static void linear_frames_get_the_srgb_curve(void **state)
{
    (void)state;
    run_ok("--size 2x2 -f 'fill([0.5, 0.5, 0.5])' --transfer keep -o 1.hdr");
    run_ok("'%%d.hdr' --depth 8 -o 'curved%%d.ppm'");
    run_ok("'%%d.hdr' --transfer keep --depth 8 -o 'kept%%d.ppm'");
    assert_near(sample_at("curved1.ppm", 0, 0, 0), 188, 1);
    assert_near(sample_at("kept1.ppm", 0, 0, 0), 128, 1);
    /* As for one image, floats get no curve in either direction. */
    run_ok("'%%d.hdr' -o 'float%%d.pfm'");
    run_ok("'float%%d.pfm' -o 'back%%d.hdr'");
    run_ok("'curved%%d.ppm' -o 'decoded%%d.hdr'");
    assert_near(sample_at("float1.pfm", 0, 0, 0), 0.5, 0.005);
    assert_near(sample_at("back1.hdr", 0, 0, 0), 0.5, 0.005);
    assert_near(sample_at("decoded1.hdr", 0, 0, 0), 0.5, 0.01);
}

int main(void)
{
    setenv("PIXFUSE_MODULES", test_temp_folder(), 1);
    const struct CMUnitTest tests[] = {
        VIDEO_TEST(frames_are_numbered_from_one),
        VIDEO_TEST(a_sequence_keeps_its_numbers_and_sizes),
        VIDEO_TEST(frames_of_another_size_are_fitted),
        VIDEO_TEST(an_existing_name_is_no_pattern),
        VIDEO_TEST(a_failure_leaves_older_frames_alone),
        VIDEO_TEST(replacing_the_input_must_be_asked_for),
        VIDEO_TEST(video_gives_one_image),
        VIDEO_TEST(an_image_gives_video),
        VIDEO_TEST(linear_frames_get_the_srgb_curve),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
