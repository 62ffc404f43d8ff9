/* The real capture code against the devices of stand_in_camera.c. */
#include "fixtures.h"
#include "video/camera.h"

#include <linux/videodev2.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WEBCAM "/dev/video0"
#define RAW " --size 160x120 "

static void cameras_are_listed_with_their_modes(void **state)
{
    (void)state;
    pxf_camera_info *cameras;
    int32_t count;
    assert_ok(pxf_camera_list(&cameras, &count, &test_error));
    assert_int_equal(count, 7);
    assert_string_equal(cameras[0].name, "Stand-in");
    assert_string_equal(cameras[1].id, "/dev/video2");
    assert_contains(cameras[2].problem, "permission");
    assert_int_equal(cameras[5].mode_count, 4);
    assert_string_equal(cameras[5].modes[1].format, "yuyv422");
    assert_int_equal(cameras[5].modes[1].height, 240);
    assert_int_equal(cameras[5].modes[1].rate.numerator, 5);
    assert_contains(cameras[6].problem, "multi-planar");
    assert_int_equal(cameras[6].mode_count, 4);
    pxf_free(cameras);
    const char *listing = assert_exits(test_pixfuse("devices"), 0).out;
    assert_contains(listing, WEBCAM);
    assert_contains(listing, "320x240");
}

static void the_best_mode_is_chosen(void **state)
{
    (void)state;
    static const pxf_camera camera = {
        .modes = {{3840, 2160, {30, 1}, .format = "mjpeg"},
                  {1920, 1080, {5, 1}, .format = "yuyv422"},
                  {1920, 1080, {30, 1}, .format = "h264"},
                  {1920, 1080, {30000, 1001}, .format = "mjpeg"},
                  {1280, 720, {60, 1}, .format = "mjpeg"},
                  {1280, 720, {30, 1}, .format = "gray"},
                  {1280, 720, {30, 1}, .format = "nv12"}},
        .mode_count = 7,
    };
    static const struct {
        int32_t width, height, rate;
        const char *mode;
    } cases[] = {{0, 0, 0, "1920 mjpeg 30000"},     {1920, 1080, 0, "1920 mjpeg 30000"},
                 {1920, 1080, 5, "1920 yuyv422 5"}, {1280, 720, 0, "1280 nv12 30"},
                 {0, 0, 60, "1280 mjpeg 60"},       {1300, 700, 0, "1920 mjpeg 30000"},
                 {9000, 9000, 0, "3840 mjpeg 30"}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        pxf_video_options options = {
            .width = cases[i].width, .height = cases[i].height, .rate = {cases[i].rate, 1}};
        pxf_camera_mode mode = pxf_camera_choose(&camera, &options);
        assert_string_equal(test_format("%d %s %d", mode.width, mode.format, mode.rate.numerator),
                            cases[i].mode);
    }
}

static void a_camera_serves_a_graph(void **state)
{
    (void)state;
    run_ok(WEBCAM RAW "--frames 4 -f '$n = previous($n, start=black) | brightness(1 / 255); gray' "
                      "-o out.mkv --save n=%%d.pam --save input=first.pam");
    assert_int_equal(count_frames("out.mkv"), 4);
    assert_int_equal(sample_at("4.pam", 0, 0, 0), 4);
    assert_true(test_file_exists("first.pam"));
}

static void mjpeg_at_30_beats_yuyv_at_5(void **state)
{
    (void)state;
    ffmpeg("-f lavfi -i color=red:s=320x240 -frames:v 1 -pix_fmt yuvj422p frame.jpg");
    setenv("STAND_IN_JPEG", "frame.jpg", 1);
    assert_contains(run_ok(WEBCAM " --size 320x240 --frames 8 -f invert -v -o out.mkv").err,
                    "320x240 mjpeg at 30 ");
    assert_int_equal(count_frames("out.mkv"), 8);
    assert_string_equal(probe("out.mkv", "v", "stream=pix_fmt,start_time"), "yuv420p 0.000000");
    run_ok("out.mkv -o cyan.ppm");
    for (int channel = 0; channel < 3; channel++)
        assert_near(sample_at("cyan.ppm", 9, 9, channel), channel ? 255 : 0, 4);
    assert_contains(run_ok(WEBCAM " --size 100x100 --fps 15 -o shot.ppm").err,
                    "using 160x120 yuyv422 at 15 ");
}

static void colours_are_as_the_camera_declares(void **state)
{
    (void)state;
    static const struct {
        int space, encoding, quantization, rgb[3];
    } cases[] = {
        {V4L2_COLORSPACE_SRGB, 0, 0, {37, 165, 37}},
        {V4L2_COLORSPACE_REC709, 0, 0, {28, 146, 33}},
        {V4L2_COLORSPACE_REC709, V4L2_YCBCR_ENC_601, 0, {37, 165, 37}},
        {V4L2_COLORSPACE_JPEG, 0, 0, {46, 158, 46}},
        {V4L2_COLORSPACE_SRGB, V4L2_YCBCR_ENC_709, V4L2_QUANTIZATION_FULL_RANGE, {38, 141, 43}},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        setenv("STAND_IN_COLOUR",
               test_format("%d %d %d 112 91 81", cases[i].space, cases[i].encoding,
                           cases[i].quantization),
               1);
        run_ok(WEBCAM RAW "-o shot.ppm");
        run_ok(WEBCAM RAW "--frames 1 -f 'resize(height=720)' -o tall.mkv");
        run_ok("tall.mkv -o tall.ppm");
        for (int c = 0; c < 3; c++) {
            assert_near(sample_at("shot.ppm", 9, 9, c), cases[i].rgb[c], 1);
            assert_near(sample_at("tall.ppm", 9, 9, c), cases[i].rgb[c], 3);
        }
    }
    unsetenv("STAND_IN_COLOUR");
}

static void a_slow_reader_gets_the_newest_frame(void **state)
{
    (void)state;
    pxf_video_options options = {.size = sizeof options, .width = 160, .height = 120};
    pxf_video *video;
    const pxf_frame *frame;
    assert_ok(pxf_video_open(WEBCAM, &options, &video, &test_error));
    assert_int_equal(pxf_video_describe(video)->shape.layout, PXF_YUYV);
    assert_fails(pxf_video_seek(video, 0, &test_error), PXF_ERROR_ARGUMENT, "seek");
    assert_ok(pxf_video_read(video, &frame, &test_error));
    double first = test_sample(&frame->image, 0, 0, 0);
    for (int patience = 1000; pxf_video_dropped(video) < 5 && patience > 0; patience--)
        usleep(10000);
    assert_ok(pxf_video_read(video, &frame, &test_error));
    double passed = test_sample(&frame->image, 0, 0, 0) - first;
    assert_true(passed > 5);
    assert_near(frame->time, passed / 30, 1e-5);
    pxf_video_close(video);
}

/* Frames larger than the pipe holds keep the job waiting until the reader wakes. */
static void a_slow_job_counts_what_it_drops(void **state)
{
    (void)state;
    test_result result = shell_ok("\"$PIXFUSE\" run " WEBCAM RAW "--frames 9 -f 'resize(scale=8)' "
                                  "--format y4m -o - | (head -c 1; sleep 0.7; cat) > out.y4m");
    assert_contains(result.err, "dropped to keep up");
    assert_int_equal(count_frames("out.y4m"), 9);
}

static void failures_say_what_is_wrong(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"/dev/video1", "does not capture"}, {"/dev/video2", "busy"},
        {"/dev/video3", "permission"},       {"/dev/video7", "multi-planar"},
        {"/dev/video9", "no such camera"},   {"dshow:Webcam", "no dshow"}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        const char *message = assert_exits(run("%s --frames 1 -o out.mkv", cases[i][0]), 1).err;
        assert_contains(message, cases[i][0]);
        assert_contains(message, cases[i][1]);
    }
    assert_int_equal(test_count_files("."), 0);
}

static void a_lost_camera_leaves_a_playable_file(void **state)
{
    (void)state;
    test_write_text("old.mp4", "old");
    test_result result = test_shell("for name in new old; do \"$PIXFUSE\" run /dev/video4" RAW
                                    "-o $name.mp4 || echo failed $? & done; wait");
    assert_string_equal(result.out, "failed 1\nfailed 1\n");
    assert_contains(result.err, "unplugged");
    assert_contains(result.err, "old.partial.mp4");
    assert_in_range(count_frames("new.mp4"), 1, 45);
    assert_in_range(count_frames("old.partial.mp4"), 1, 45);
    assert_string_equal(test_read_file("old.mp4", NULL), "old");
}

static void ctrl_c_is_how_a_recording_ends(void **state)
{
    (void)state;
    run_ok("/dev/video5" RAW "-o out.mp4");
    assert_true(count_frames("out.mp4") > 0);
}

static bool third_time(void *asked)
{
    return ++*(int *)asked >= 3;
}

static void waiting_for_a_silent_camera_can_be_cancelled(void **state)
{
    (void)state;
    int asked = 0;
    pxf_video_options options = {.size = sizeof options, .cancelled = third_time, .user = &asked};
    pxf_video *video;
    assert_fails(pxf_video_open("/dev/video6", &options, &video, &test_error), PXF_ERROR_CANCELLED,
                 "/dev/video6");
}

int main(int count, char **arguments)
{
    (void)count;
    const char *library = test_beside_program("stand_in_camera.so");
    if (!test_file_exists(library))
        return 1;
    if (strcmp(test_setting("LD_PRELOAD", ""), library) != 0) {
        setenv("LD_PRELOAD", library, 1);
        setenv("ASAN_OPTIONS",
               test_format("%s:verify_asan_link_order=0", test_setting("ASAN_OPTIONS", "")), 1);
        execv("/proc/self/exe", arguments);
        return 1;
    }
    signal(SIGINT, SIG_DFL);
    const struct CMUnitTest tests[] = {
        VIDEO_TEST(cameras_are_listed_with_their_modes),
        VIDEO_TEST(the_best_mode_is_chosen),
        VIDEO_TEST(a_camera_serves_a_graph),
        VIDEO_TEST(mjpeg_at_30_beats_yuyv_at_5),
        VIDEO_TEST(colours_are_as_the_camera_declares),
        VIDEO_TEST(a_slow_reader_gets_the_newest_frame),
        VIDEO_TEST(a_slow_job_counts_what_it_drops),
        VIDEO_TEST(failures_say_what_is_wrong),
        VIDEO_TEST(a_lost_camera_leaves_a_playable_file),
        VIDEO_TEST(ctrl_c_is_how_a_recording_ends),
        VIDEO_TEST(waiting_for_a_silent_camera_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
