/* Y4M files and pipes, all without the FFmpeg module. */
#include "fixtures.h"
#include "video/y4m.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const int gray[3] = {100, 128, 128};

static pxf_status parse(const char *line, pxf_y4m_header *header)
{
    return pxf_y4m_parse((const uint8_t *)line, strlen(line), header, &test_error);
}

static void headers_are_understood(void **state)
{
    (void)state;
    pxf_y4m_header header;
    assert_ok(parse("YUV4MPEG2 W7 H5 F30000:1001 It A4:3 C422p10 XOTHER=1 XCOLORRANGE=FULL\nFRAME",
                    &header));
    pxf_image wanted = TEST_SHAPE(7, 5, PXF_U10, PXF_YUV422P);
    wanted.range = PXF_RANGE_FULL;
    assert_true(pxf_shape_equal(&header.shape, &wanted));
    assert_int_equal(header.rate.denominator, 1001);
    assert_int_equal(header.aspect.numerator, 4);
    assert_int_equal(header.fields, PXF_TOP_FIRST);
    assert_int_equal(header.length, 70);
    assert_ok(parse("YUV4MPEG2 W2 H2\n", &header));
    assert_int_equal(header.shape.site, PXF_SITE_CENTER);
    assert_ok(parse("YUV4MPEG2 W2 H2 C420paldv\n", &header));
    assert_int_equal(header.shape.site, PXF_SITE_TOP_LEFT);
}

static void bad_headers_name_the_fault(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"YUV4MPEG2 W0 H2\n", "W0"},
        {"YUV4MPEG2 W-4 H2\n", "W-4"},
        {"YUV4MPEG2 W2 H99999999999999999999\n", "H9999"},
        {"YUV4MPEG2 W2 H2 F30\n", "F30"},
        {"YUV4MPEG2 W2\n", "height"},
        {"YUV4MPEG2 W2 H2 Crgb\n", "Crgb"},
        {"YUV4MPEG2 W2 H2", "cut short"},
        {"YUV", "not a Y4M"},
    };
    pxf_y4m_header header;
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        assert_fails(parse(cases[i][0], &header), PXF_ERROR_FORMAT, cases[i][1]);
    assert_fails(parse("YUV4MPEG2 W2 H2 C411\n", &header), PXF_ERROR_UNSUPPORTED, "C411");
}

static void the_empty_chain_copies_planes(void **state)
{
    (void)state;
    static const struct {
        const char *tags;
        size_t bytes;
    } cases[] = {
        {"C420jpeg XCOLORRANGE=FULL", 35 + 24},  {"C420mpeg2 XCOLORRANGE=LIMITED", 35 + 24},
        {"C422 XCOLORRANGE=LIMITED", 35 + 40},   {"C444 XCOLORRANGE=LIMITED", 105},
        {"C420p10 XCOLORRANGE=LIMITED", 2 * 59}, {"C444p10 XCOLORRANGE=FULL", 210},
        {"Cmono XCOLORRANGE=FULL", 35},          {"Cmono16 XCOLORRANGE=FULL", 70}};
    test_random random = {1};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        char *file = test_keep(512);
        size_t length = (size_t)snprintf(
            file, 128, "YUV4MPEG2 W7 H5 F24000:1001 Ib A4:3 %s\nFRAME\n", cases[i].tags);
        for (size_t at = 0; at < cases[i].bytes; at++)
            file[length++] =
                (char)test_random_int(&random, 0, strstr(cases[i].tags, "p10") && at % 2 ? 3 : 255);
        test_write_file("in.y4m", file, length);
        shell_ok("cat in.y4m | \"$PIXFUSE\" run - --format y4m -o - | cmp - in.y4m");
    }
}

static void limited_bt709_red_is_full_red(void **state)
{
    (void)state;
    write_y4m("hd.y4m", 8, 720, "C420mpeg2", 1, (int[]){63, 102, 240});
    write_y4m("sd.y4m", 8, 718, "C420mpeg2", 1, (int[]){63, 102, 240});
    for (const char *const *device = every_device; *device; device++) {
        need_device(*device);
        run_ok("hd.y4m --device %s -o hd.ppm", *device);
        assert_near(sample_at("hd.ppm", 3, 3, 0), 255, 0);
        assert_near(sample_at("hd.ppm", 3, 3, 1), 0.5, 0.5);
    }
    run_ok("sd.y4m -o sd.ppm");
    assert_near(sample_at("sd.ppm", 3, 3, 0), 233.5, 0.5);
}

static void frames_stay_in_order_and_know_their_time(void **state)
{
    (void)state;
    write_y4m("in.y4m", 13, 7, "F8:1 C420mpeg2 XCOLORRANGE=FULL", 40, gray);
    for (const char *const *device = every_device; *device; device++) {
        need_device(*device);
        run_ok("in.y4m --device %s -f 'expr(\"k = r + (frame + 8 * time) / 255; r = k; g = k; b = "
               "k\")' -o out.y4m",
               *device);
        pxf_video *video;
        const pxf_frame *frame;
        assert_ok(pxf_video_open("out.y4m", NULL, &video, &test_error));
        assert_int_equal(pxf_video_describe(video)->frames, 40);
        for (int i = 0; i < 40; i++) {
            assert_ok(pxf_video_read(video, &frame, &test_error));
            assert_near(test_sample(&frame->image, 12, 6, 0), 100 + 3 * i, 0);
        }
        pxf_video_close(video);
    }
}

static void kernels_know_the_time(void **state)
{
    (void)state;
    need_device("opengl");
    write_y4m("in.y4m", 8, 8, "F8:1 XCOLORRANGE=FULL", 6, gray);
    test_write_text("clock.comp", "#version 430\n"
                                  "layout(local_size_x = 8, local_size_y = 8) in;\n"
                                  "layout(rgba32f) writeonly uniform image2D result;\n"
                                  "uniform float time;\n"
                                  "uniform int frame;\n"
                                  "void main() {\n"
                                  "    vec3 level = vec3(80 * time + frame) / 255;\n"
                                  "    imageStore(result, ivec2(gl_GlobalInvocationID), "
                                  "vec4(level, 1));\n"
                                  "}\n");
    run_ok("in.y4m -f 'kernel(\"clock.comp\")' -o out.y4m");
    run_ok("out.y4m --page 6 -o last.ppm");
    assert_near(sample_at("last.ppm", 7, 7, 1), 55, 0);
}

static void gray_results_keep_the_format(void **state)
{
    (void)state;
    write_y4m("in.y4m", 6, 4, "C444", 1, (int[]){81, 90, 240});
    run_ok("in.y4m -f gray -o out.y4m");
    assert_contains(test_read_file("out.y4m", NULL), "C444");
    assert_near(sample_at("out.y4m", 0, 0, 0), 81, 1);
    assert_near(sample_at("out.y4m", 0, 0, 2), 128, 0);

    test_write_text("mono.y4m", "YUV4MPEG2 W1 H1 Cmono XCOLORRANGE=LIMITED\nFRAME\n\xeb");
    run_ok("mono.y4m -o white.ppm");
    assert_near(sample_at("white.ppm", 0, 0, 1), 255, 0);
}

static void a_change_of_size_keeps_the_colours(void **state)
{
    (void)state;
    write_y4m("hd.y4m", 8, 720, "C420mpeg2", 1, (int[]){63, 102, 240});
    run_ok("hd.y4m -f 'resize(scale=0.5)' -o sd.y4m");
    assert_near(sample_at("sd.y4m", 1, 1, 0), 81.5, 0.5);
}

static void generators_need_a_length(void **state)
{
    (void)state;
    run_ok("--size 4x2 --frames 3 --fps 29.97 -f 'fill(white)' -o out.y4m");
    size_t size;
    const char *header = "YUV4MPEG2 W4 H2 F30000:1001 Ip A1:1 C420mpeg2 XCOLORRANGE=LIMITED\n";
    assert_contains(test_read_file("out.y4m", &size), header);
    assert_int_equal(size, strlen(header) + (size_t)3 * (6 + 12));
    assert_near(sample_at("out.y4m", 3, 1, 0), 235, 0);
    assert_contains(assert_exits(run("--size 4x2 -f testcard -o more.y4m"), 2).err, "--frames");
}

static void damage_is_an_error_and_harms_nothing(void **state)
{
    (void)state;
    write_y4m("in.y4m", 16, 16, "F25:1", 3, gray);
    test_write_text("out.y4m", "old");
    shell_ok(
        "head -c 1000 in.y4m > cut.y4m; cat in.y4m in.y4m > twice.y4m; head -1 in.y4m > no.y4m");
    assert_contains(assert_exits(run("cut.y4m -o out.y4m"), 1).err, "cut.y4m: frame 3");
    assert_contains(assert_exits(test_shell("cat cut.y4m | \"$PIXFUSE\" run - -o out.y4m"), 1).err,
                    "standard input: frame 3");
    assert_contains(assert_exits(run("twice.y4m -o out.y4m"), 1).err, "FRAME");
    assert_contains(assert_exits(run("no.y4m -o out.y4m"), 1).err, "no frames");
    assert_contains(assert_exits(run("in.y4m --max-pixels 255 -o out.y4m"), 1).err, "16x16");
    assert_contains(assert_exits(run("in.y4m --size 8x8 -o out.y4m"), 2).err, "resize");
    assert_string_equal(test_read_file("out.y4m", NULL), "old");
    assert_int_equal(test_count_files("."), 5);
}

static void seeking_passes_over_tagged_frames(void **state)
{
    (void)state;
    test_write_text("in.y4m", "YUV4MPEG2 W1 H1 F1:1 Cmono\nFRAME Ip\naFRAME Ip\nbFRAME Ip\nc");
    pxf_video *video;
    const pxf_frame *frame;
    assert_ok(pxf_video_open("in.y4m", NULL, &video, &test_error));
    static const double seeks[][2] = {{2.5, 'c'}, {1, 'b'}, {99, 'c'}, {-1, 'a'}};
    for (size_t i = 0; i < TEST_COUNT(seeks); i++) {
        assert_ok(pxf_video_seek(video, seeks[i][0], &test_error));
        assert_ok(pxf_video_read(video, &frame, &test_error));
        assert_near(test_sample(&frame->image, 0, 0, 0), seeks[i][1], 0);
        assert_near(frame->time, seeks[i][1] - 'a', 0);
    }
    pxf_video_close(video);
}

static void other_video_asks_for_the_module(void **state)
{
    (void)state;
    write_y4m("in.y4m", 2, 2, "", 1, gray);
    assert_contains(assert_exits(run("in.y4m -o out.mp4"), 1).err, "FFmpeg");
    assert_false(test_file_exists("out.mp4"));
}

static void several_threads_read_large_frames(void **state)
{
    (void)state;
    enum { FRAME_BYTES = 1301 * 901, FRAMES = 3 };
    char *file = test_keep(FRAMES * (FRAME_BYTES + 128));
    size_t length =
        (size_t)sprintf(file, "YUV4MPEG2 W1301 H901 F25:1 Ip A1:1 Cmono XCOLORRANGE=FULL\n");
    test_random random = {1};
    for (int frame = 0; frame < FRAMES; frame++) {
        length += (size_t)sprintf(file + length, "FRAME\n");
        for (int at = 0; at < FRAME_BYTES; at++)
            file[length++] = (char)test_random_int(&random, 0, 255);
    }
    test_write_file("in.y4m", file, length);
    shell_ok("\"$PIXFUSE\" run in.y4m --threads 8 --format y4m -o - | cmp - in.y4m");
    test_write_file("cut.y4m", file, length - 1);
    assert_contains(assert_exits(run("cut.y4m --threads 8 -o out.y4m"), 1).err, "cut.y4m: frame 3");
}

int main(void)
{
    setenv("PIXFUSE_MODULES", test_temp_folder(), 1);
    const struct CMUnitTest tests[] = {
        VIDEO_TEST(headers_are_understood),
        VIDEO_TEST(bad_headers_name_the_fault),
        VIDEO_TEST(the_empty_chain_copies_planes),
        VIDEO_TEST(several_threads_read_large_frames),
        VIDEO_TEST(limited_bt709_red_is_full_red),
        VIDEO_TEST(frames_stay_in_order_and_know_their_time),
        VIDEO_TEST(kernels_know_the_time),
        VIDEO_TEST(gray_results_keep_the_format),
        VIDEO_TEST(a_change_of_size_keeps_the_colours),
        VIDEO_TEST(generators_need_a_length),
        VIDEO_TEST(damage_is_an_error_and_harms_nothing),
        VIDEO_TEST(seeking_passes_over_tagged_frames),
        VIDEO_TEST(other_video_asks_for_the_module),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
