/* Several outputs, second videos, draws, memory and changing sizes, over frames. */
#include "fixtures.h"

#include <string.h>

/* Frame n is gray of the value first + n. */
static void write_counter(const char *path, int rate, int frames, int first)
{
    write_y4m(path, 16, 8, test_format("F%d:1 C444 XCOLORRANGE=FULL", rate), frames,
              (int[]){first, 128, 128});
}

/* The first sample of each frame, as "0 1 2". */
static const char *values_of(const char *path)
{
    pxf_video *video;
    assert_ok(pxf_video_open(path, NULL, &video, &test_error));
    const char *text = "";
    for (const pxf_frame *frame;;) {
        assert_ok(pxf_video_read(video, &frame, &test_error));
        if (!frame)
            break;
        text = test_format("%s%s%g", text, *text ? " " : "", test_sample(&frame->image, 0, 0, 0));
    }
    pxf_video_close(video);
    return text;
}

static const char *shown(const char *arguments, const char *values)
{
    const char *told = run_ok("%s -f '$b' -o out.y4m", arguments).err;
    assert_string_equal(values_of("out.y4m"), values);
    return told;
}

static void a_second_video_is_matched_by_time(void **state)
{
    (void)state;
    write_counter("in.y4m", 30, 9, 0);
    write_counter("slow.y4m", 10, 3, 10);
    write_counter("fast.y4m", 75, 99, 10);
    write_counter("short.y4m", 30, 4, 10);
    assert_string_equal(shown("in.y4m --input b=slow.y4m", "10 10 10 11 11 11 12 12 12"), "");
    shown("in.y4m --input b=fast.y4m", "10 12 15 17 20 22 25 27 30");
    assert_contains(shown("in.y4m --input b=short.y4m", "10 11 12 13 13 13 13 13 13"),
                    "short.y4m: it ends first, at 0.133 s");
    shown("in.y4m --input b=- <slow.y4m", "10 10 10 11 11 11 12 12 12");
    /* Matroska rounds its times, and here they start late and have a gap. */
    ffmpeg("-i in.y4m -vf \"select='not(between(n,3,5))'\" -fps_mode passthrough "
           "-output_ts_offset 5 -c:v ffv1 gap.mkv");
    shown("in.y4m --input b=gap.mkv", "0 1 2 2 2 2 6 7 8");
    run_ok("short.y4m -o %%d.png");
    shown("slow.y4m --input b=%d.png", "10 11 12");
    run_ok("slow.y4m -o loop.apng");
    write_counter("long.y4m", 10, 7, 0);
    assert_null(strstr(shown("long.y4m --input b=loop.apng", "10 11 12 10 11 12 10"), "ends"));
    shell_ok("head -c -9 short.y4m >cut.y4m");
    shown("in.y4m --frames 3 --input b=cut.y4m", "10 11 12");
    assert_contains(assert_exits(run("in.y4m --input b=cut.y4m -f '$b' -o no.y4m"), 1).err, "cut");
    assert_false(test_file_exists("no.y4m"));
    assert_exits(run("in.y4m --input b=slow.y4m -f '$b' -o slow.y4m --in-place"), 2);
    assert_exits(run("in.y4m --input b=%%d.png -f '$b' -o %%d.png"), 2);
}

static void a_still_lasts_as_long_as_a_second_video(void **state)
{
    (void)state;
    write_counter("b.y4m", 10, 3, 10);
    run_ok("--size 16x8 -o still.png");
    run_ok("still.png --input b=b.y4m -f '$b' -o out.apng");
    assert_string_equal(values_of("out.apng"), "10 11 12");
    run_ok("--size 16x8 --input b=b.y4m -f '$b' -o out.mkv");
    assert_string_equal(probe("out.mkv", "v", "stream=r_frame_rate"), "10/1");
    assert_int_equal(count_frames("out.mkv"), 3);
    run_ok("still.png --input b=b.y4m --fps 20 --frames 4 -f '$b' -o %%d.png");
    assert_string_equal(values_of("%d.png"), "10 10 11 11");
    assert_contains(run_ok("still.png --input b=b.y4m -f '$b' -o one.png").err, "the first frame");
    assert_string_equal(values_of("one.png"), "10");
}

static void make_phone_video(void)
{
    ffmpeg(MOVIE "-c:v png flat.mov");
    ffmpeg("-i flat.mov -c copy -metadata:s:v rotate=90 phone.mov");
}

static void a_second_video_is_turned_upright(void **state)
{
    (void)state;
    make_phone_video();
    run_ok("phone.mov -o upright.apng");
    run_ok("flat.mov --input b=phone.mov -f '$b' -o second.apng");
    assert_string_equal(probe("second.apng", "v", "stream=width,height"), "48 64");
    assert_string_equal(frame_sums("second.apng"), frame_sums("upright.apng"));
}

static void a_second_video_gets_the_colours_of_the_input(void **state)
{
    (void)state;
    ffmpeg(MOVIE "-pix_fmt yuv444p -color_primaries smpte170m -color_trc smpte170m -c:v ffv1 "
                 "sd.mkv");
    run_ok("sd.mkv --strip -o first.ppm");
    run_ok("first.ppm --input b=sd.mkv -f '$b' -o still.ppm");
    assert_exits(test_pixfuse("compare still.ppm first.ppm --tolerance 1"), 0);
    run_ok("--size 16x8 -f 'fill([0.5, 0.5, 0.5])' --frames 2 -o %%d.hdr");
    write_counter("in.y4m", 10, 2, 0);
    run_ok("in.y4m --input b=%%d.hdr -f '$b' -o out.y4m");
    assert_near(sample_at("out.y4m", 0, 0, 0), 127.5, 1);
}

static void each_result_gets_the_frames_and_the_sound(void **state)
{
    (void)state;
    ffmpeg(MOVIE TONE(440) "-pix_fmt yuv420p12 -c:v ffv1 -c:a flac in.mkv");
    const char *graph =
        "$soft = blur(2) | median; $half = $soft | resize(scale=0.5); $same = flip;";
    test_result result = run_ok("in.mkv -f '%s $soft | invert' --codec ffv1 -o a.mkv --save "
                                "half=b.mkv --save same=c.mkv --save half=poster.png",
                                graph);
    assert_contains(result.err, "png output: track 1 (audio, flac), the frames after the first");
    run_ok("in.mkv -f flip --codec ffv1 -o flipped.mkv");
    assert_string_equal(frame_sums("c.mkv"), frame_sums("flipped.mkv"));
    for (const char *name = "abc"; *name; name++) {
        const char *path = test_format("%c.mkv", *name);
        assert_int_equal(count_frames(path), 10);
        assert_string_equal(packet_sums(path, "a"), packet_sums("in.mkv", "a"));
    }
    run_ok("in.mkv -f '%s $half' -o alone.png", graph);
    assert_exits(test_pixfuse("compare poster.png alone.png --tolerance 1"), 0);
    shell_ok("head -c -3000 in.mkv >cut.mkv");
    const int files = test_count_files(".");
    assert_exits(run("cut.mkv -f '%s' -o no.mkv --save half=no.y4m", graph), 1);
    assert_int_equal(test_count_files("."), files);
}

static void frame_n_draws_as_item_n(void **state)
{
    (void)state;
    for (int i = 1; i <= 4; i++)
        run_ok("--size 4x4 -o 'in/%d%%d.png' --frames 1", i);
    const char *chain = "-f 'fill(black) | brightness(random(0, 1))' --seed 5";
    run_ok("in %s -o stills/", chain);
    run_ok("in/%%d.png %s -o frames/%%d.png", chain);
    assert_string_equal(values_of("frames/%d.png"), values_of("stills/%d.png"));
    run_ok("in/%%d.png --fps 10 -f 'brightness(frame / 255)' -o in/a.apng");
    run_ok("in/a.apng %s --page 3 -o page.png", chain);
    assert_string_equal(values_of("page.png"), values_of("stills/31.png"));
    run_ok("in/a.apng -f 'resize(frame + 1, 10 * time)' --page 3 -o page.png");
    assert_string_equal(probe("page.png", "v", "stream=width,height"), "3 2");
    shell_ok("mkdir clips");
    write_counter("clips/a.y4m", 10, 4, 0);
    write_counter("clips/b.y4m", 10, 4, 0);
    run_ok("clips %s -o 'out/{name}.y4m'", chain);
    assert_string_not_equal(values_of("out/a.y4m") + 4, values_of("out/b.y4m") + 4);
}

#define SUM "-f '$sum = blend(previous($sum, start=black), add); $sum"

static void frames_are_remembered_in_order(void **state)
{
    (void)state;
    write_counter("in.y4m", 10, 9, 1);
    for (const char *const *device = every_device; *device; device++) {
        need_device(*device);
        run_ok("in.y4m --device %s " SUM "' -o out.y4m --save sum=also.y4m", *device);
        assert_string_equal(values_of("out.y4m"), "1 3 6 10 15 21 28 36 45");
        assert_string_equal(values_of("also.y4m"), values_of("out.y4m"));
        run_ok("in.y4m --device %s -f 'previous($input)' -o out.y4m", *device);
        assert_string_equal(values_of("out.y4m"), "1 1 2 3 4 5 6 7 8");
    }
}

static void memory_serves_every_source(void **state)
{
    (void)state;
    write_counter("in.y4m", 10, 5, 1);
    run_ok("in.y4m " SUM " | resize(16 * (1 + frame), 8 * (1 + frame))' -o out.y4m");
    assert_string_equal(values_of("out.y4m"), "1 3 6 10 15");
    run_ok("in.y4m " SUM "' --page 4 -o page.png");
    assert_string_equal(values_of("page.png"), "10");
    assert_contains(assert_exits(run("in.y4m " SUM "' --page 6 -o no.png"), 1).err, "has 5 frames");
    run_ok("in.y4m -o in.apng");
    run_ok("in.apng " SUM "' -o out.apng");
    assert_string_equal(values_of("out.apng"), "1 3 6 10 15");
    run_ok("page.png " SUM "' --frames 3 -o out.apng");
    assert_string_equal(values_of("out.apng"), "10 20 30");
    run_ok("--size 4x4 -f '$n = previous($n) | brightness(1 / 255)' --frames 3 -o out.apng");
    assert_string_equal(values_of("out.apng"), "1 2 3");
}

/* Each is compared with the input, one frame late. */
static void turned_and_interlaced_frames_are_remembered(void **state)
{
    (void)state;
    make_phone_video();
    ffmpeg(MOVIE "-vf setfield=tff -pix_fmt yuv420p fields.y4m");
    ffmpeg(MOVIE "-pix_fmt yuv420p12 -c:v ffv1 deep.mkv");
    static const char *const cases[][2] = {
        {"phone.mov", "--lossless"}, {"fields.y4m", ""}, {"deep.mkv", "--codec ffv1"}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        const char *in = cases[i][0], *extension = strchr(in, '.');
        run_ok("%s -f 'previous($input) | gray' %s -o late%s", in, cases[i][1], extension);
        run_ok("%s -f gray %s -o same%s", in, cases[i][1], extension);
        run_ok("late%s --page 6 -o late.png", extension);
        run_ok("same%s --page 5 -o same.png", extension);
        assert_exits(test_pixfuse("compare late.png same.png --tolerance 2"), 0);
    }
    run_ok("deep.mkv -f 'previous($input)' --codec ffv1 -o late.mkv");
    run_ok("deep.mkv -f 'crop(2 * frame, 0, 32, 32)' --codec ffv1 -o pan.mkv");
    run_ok("deep.mkv -f 'crop(0, 0, 32, 32)' --codec ffv1 -o fixed.mkv");
    assert_string_not_equal(frame_sums("late.mkv"), frame_sums("deep.mkv"));
    assert_string_not_equal(frame_sums("pan.mkv"), frame_sums("fixed.mkv"));
}

static void a_result_that_changes_size_is_fitted(void **state)
{
    (void)state;
    write_counter("in.y4m", 10, 3, 100);
    const char *told = run_ok("in.y4m -f 'crop(0, 0, frame == 1 ? 8 : 16, 8)' -o out.y4m").err;
    assert_string_equal(told, "pixfuse: out.y4m: the size of the chain's result follows the time, "
                              "and is 8x8 at 0.100 s; frames are scaled to fit 16x8\n");
    assert_string_equal(values_of("out.y4m"), "100 0 102");
    run_ok("out.y4m --page 2 -o second.png");
    for (int x = 0; x < 16; x++)
        assert_int_equal(sample_at("second.png", x, 0, 0), x >= 4 && x < 12 ? 101 : 0);
    assert_contains(run_ok("in.y4m -f 'resize(random(9, 999))' --seed 1 -o out.y4m").err,
                    "a random draw");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        VIDEO_TEST(a_second_video_is_matched_by_time),
        VIDEO_TEST(a_still_lasts_as_long_as_a_second_video),
        VIDEO_TEST(a_second_video_is_turned_upright),
        VIDEO_TEST(a_second_video_gets_the_colours_of_the_input),
        VIDEO_TEST(each_result_gets_the_frames_and_the_sound),
        VIDEO_TEST(frame_n_draws_as_item_n),
        VIDEO_TEST(frames_are_remembered_in_order),
        VIDEO_TEST(memory_serves_every_source),
        VIDEO_TEST(turned_and_interlaced_frames_are_remembered),
        VIDEO_TEST(a_result_that_changes_size_is_fitted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
