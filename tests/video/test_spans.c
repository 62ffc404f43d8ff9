/* Parts of a video, and other rates. */
#include "fixtures.h"

#include <math.h>
#include <pixfuse/video.h>
#include <stdlib.h>

/* Four seconds at 10 frames/s, with a key frame each second. Frame n has the luma 20 + 4 n. */
#define COUNTING "-f lavfi -i 'color=s=32x32:r=10:d=4,format=yuv420p,geq=20+4*N:128:128' "
#define CODED "-g 10 -bf 2 -crf 1 "
/* Silence, but for a tone from 1.8 s to 1.9 s. */
#define BEEP "-f lavfi -i 'aevalsrc=between(t\\,1.8\\,1.9)*sin(6000*t):d=4:s=48000' "

/* The numbers of the frames that a video shows. */
static const char *numbers_with(const char *path, pxf_video_options options)
{
    pxf_video *video;
    const pxf_frame *frame;
    const char *numbers = "";
    options.size = sizeof options;
    assert_ok(pxf_video_open(path, &options, &video, &test_error));
    for (;;) {
        assert_ok(pxf_video_read(video, &frame, &test_error));
        if (!frame)
            break;
        numbers = test_format("%s%s%ld", numbers, *numbers ? " " : "",
                              lround((test_sample(&frame->image, 9, 9, 0) - 20) / 4));
    }
    pxf_video_close(video);
    return numbers;
}

static const char *numbers_of(const char *path)
{
    return numbers_with(path, (pxf_video_options){0});
}

static double probed(const char *path, const char *stream, const char *entry)
{
    return strtod(probe(path, stream, entry), NULL);
}

static void a_span_is_exact_to_the_frame(void **state)
{
    (void)state;
    static const char *const names[] = {"in.mp4", "in.mkv", "in.ts", "in.y4m"};
    for (size_t i = 0; i < TEST_COUNT(names); i++) {
        ffmpeg(COUNTING "%s%s", i < 3 ? CODED : "", names[i]);
        run_ok("%s --start 1.3 --duration 0.4 -o cut.mp4", names[i]);
        assert_string_equal(numbers_of("cut.mp4"), "13 14 15 16");
        assert_near(probed("cut.mp4", "v", "stream=start_time"), 0, 0);
        run_ok("- --start 0:03.65 -o end.y4m < %s", names[i]);
        assert_string_equal(numbers_of("end.y4m"), "37 38 39");
    }
    shell_ok("cat in.mkv > copy.mkv");
    assert_string_equal(run_ok("in.mp4 --start 2 -o still.png").err, "");
    run_ok("in.mp4 --page 21 -o page.png");
    shell_ok("cmp still.png page.png");
    assert_contains(assert_exits(run("copy.mkv --start 1 --in-place -o copy.mkv"), 2).err,
                    "frames");
    shell_ok("cmp in.mkv copy.mkv");
}

/* Its frames are large enough to straddle packs. */
static void a_program_stream_is_exact_too(void **state)
{
    (void)state;
    ffmpeg("-f lavfi -i testsrc2=s=320x240:r=25:d=2.4 -c:v mpeg2video -q 3 -bf 2 in.mpg");
    run_ok("- -o all-%%d.pgm < in.mpg");
    for (int frame = 10; frame < 60; frame += 3) {
        run_ok("in.mpg --start %g --frames 1 -o one.pgm", frame / 25.0);
        shell_ok("cmp one.pgm all-%d.pgm", frame + 1);
    }
}

/* Sets when the tone starts and when the sound ends, as a player has them. */
static void listen_to(const char *path, double *beep, double *end)
{
    ffmpeg("-y -copyts -i %s -af aresample=8000:async=1:min_hard_comp=0.001:first_pts=0 -f s8 "
           "sound.raw",
           path);
    size_t size, at = 0;
    const int8_t *samples = (const int8_t *)test_read_file("sound.raw", &size);
    while (at < size && abs(samples[at]) < 50)
        at++;
    *beep = (double)at / 8000;
    *end = (double)size / 8000;
}

static void the_sound_is_cut_with_the_frames(void **state)
{
    (void)state;
    static const struct {
        const char *input, *codec, *output;
        double spare; /* what a packet may add at the end */
    } cases[] = {{"a.mp4", "aac", "copied.mp4", 0.022},
                 {"b.mkv", "aac", "copied.mkv", 0.022},
                 {"c.mov", "pcm_s16le", "plain.mov", 0.001},
                 {"d.mkv", "wavpack", "converted.mp4", 0.022},
                 {"e.ts", "aac", "broadcast.mp4", 0.022}};
    double before, beep, end;
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        ffmpeg(COUNTING BEEP CODED "-c:a %s %s", cases[i].codec, cases[i].input);
        listen_to(cases[i].input, &before, &end);
        before -= probed(cases[i].input, "v", "stream=start_time");
        run_ok("%s --start 1.25 --duration 1 -o %s", cases[i].input, cases[i].output);
        listen_to(cases[i].output, &beep, &end);
        assert_int_equal(count_frames(cases[i].output), 10);
        assert_near(probed(cases[i].output, "v", "stream=start_time"), 0, 0);
        assert_near(beep, before - 1.3, 0.003);
        assert_near(end, 1, cases[i].spare);
    }
    run_ok("d.mkv --start 1.3 -o seconds.mkv");
    listen_to("seconds.mkv", &beep, &end);
    assert_near(beep - probed("seconds.mkv", "v", "stream=start_time"), 0.5, 0.003);
    assert_near(probed("copied.mp4", "a", "stream=duration"), 1, 0.001);
    shell_ok("cat b.mkv | %s run - --start 1.3 --duration 1 -o piped.mkv",
             test_beside_program("pixfuse"));
    assert_string_equal(packet_sums("piped.mkv", "a"), packet_sums("copied.mkv", "a"));
}

static void subtitles_and_chapters_follow(void **state)
{
    (void)state;
    test_write_text("words.srt", "1\n00:00:00,200 --> 00:00:00,500\nGone\n\n"
                                 "2\n00:00:01,200 --> 00:00:01,700\nBegun\n\n"
                                 "3\n00:00:02,000 --> 00:00:03,900\nLong\n");
    test_write_text("tags.txt", ";FFMETADATA1\ntimecode=01:00:00:00\n"
                                "[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=10\ntitle=One\n"
                                "[CHAPTER]\nTIMEBASE=1/10\nSTART=10\nEND=40\ntitle=Two\n");
    ffmpeg(COUNTING "-i words.srt -i tags.txt -map 0 -map 1 -map_metadata 2 " CODED
                    "-c:s srt in.mkv");
    assert_contains(run_ok("in.mkv --start 1.5 --duration 1 -o out.mkv").err, "TIMECODE");
    assert_string_equal(probe("out.mkv", "s", "packet=pts,duration"), "0 200 500 500");
    assert_string_equal(probe("out.mkv", "", "chapter=start_time,end_time:chapter_tags=title"),
                        "0.000000 1.000000 Two");
}

static void another_rate_drops_or_repeats_frames(void **state)
{
    (void)state;
    ffmpeg(COUNTING BEEP CODED "in.mp4");
    assert_string_equal(run_ok("in.mp4 --fps 2.5 -o slow.mp4").err, "");
    assert_string_equal(numbers_of("slow.mp4"), "0 4 8 12 16 20 24 28 32 36");
    assert_string_equal(probe("slow.mp4", "v", "stream=avg_frame_rate,duration"), "5/2 4.000000");
    assert_string_equal(packet_sums("slow.mp4", "a"), packet_sums("in.mp4", "a"));
    run_ok("in.mp4 --fps 25 --start 3.65 -o fast.mkv");
    assert_string_equal(numbers_of("fast.mkv"), "36 36 37 37 38 38 38 39 39");
    assert_string_equal(
        numbers_with("in.mp4", (pxf_video_options){.start = 1, .duration = 1, .fps = 4}),
        "10 12 15 17");
    /* A frame stays for as long as the next is missing. */
    ffmpeg("-i in.mp4 -an -t 1 -vf \"select='not(between(n,3,6))'\" -fps_mode passthrough " CODED
           "gaps.mkv");
    run_ok("gaps.mkv --fps 5 -o even.y4m");
    assert_string_equal(numbers_of("even.y4m"), "0 2 2 2 8");
}

static void a_seek_lands_on_the_new_rate(void **state)
{
    (void)state;
    ffmpeg(COUNTING CODED "in.mp4");
    pxf_video *video;
    const pxf_frame *frame;
    const pxf_video_options options = {.size = sizeof options, .fps = 4};
    assert_ok(pxf_video_open("in.mp4", &options, &video, &test_error));
    static const double places[][3] = {{2.6, 2.5, 25}, {0, 0, 0}, {99, 3.75, 37}};
    for (size_t i = 0; i < TEST_COUNT(places); i++) {
        assert_ok(pxf_video_seek(video, places[i][0], &test_error));
        assert_ok(pxf_video_read(video, &frame, &test_error));
        assert_non_null(frame);
        assert_near(frame->time, places[i][1], 0);
        assert_near(test_sample(&frame->image, 9, 9, 0), 20 + 4 * places[i][2], 1);
    }
    pxf_video_close(video);
}

static void other_sources_have_spans_too(void **state)
{
    (void)state;
    run_ok("--size 16x16 --fps 10 --duration 1 -f 'brightness(time / 2)' -o %%d.png");
    shell_ok("test -e 10.png && test ! -e 11.png");
    run_ok("--size 16x16 --fps 10 --start 0.5 -f 'brightness(time / 2)' -o half.png");
    shell_ok("cmp half.png 6.png");
    run_ok("%%d.png --fps 10 --start 0.7 -o late%%d.png");
    shell_ok("cmp late8.png 8.png && test ! -e late7.png");
    run_ok("half.png --duration 0.2 -o held.mp4");
    assert_int_equal(count_frames("held.mp4"), 5);
    run_ok("%%d.png --fps 10 -o all.apng");
    run_ok("all.apng --start 0.2 --duration 0.3 -o some.apng");
    assert_int_equal(count_frames("some.apng"), 3);
    ffmpeg(COUNTING CODED "in.mp4");
    run_ok("in.mp4 --input other=in.mp4 --start 2.2 --duration 0.2 -f '$other' -o second.y4m");
    assert_string_equal(numbers_of("second.y4m"), "22 23");
}

static void wrong_times_are_refused(void **state)
{
    (void)state;
    ffmpeg(COUNTING "in.y4m");
    assert_contains(assert_exits(run("in.y4m --start 4 -o out.y4m"), 2).err, "lasts 4.000 s");
    assert_contains(assert_exits(run("in.y4m --start 9 --fps 3 -o out.y4m"), 2).err,
                    "no frame from 9 s");
    assert_contains(assert_exits(run("in.y4m --start 1.01 --duration 0.05 -o out.y4m"), 2).err,
                    "next is at 1.100");
    static const char *const times[] = {"-1",  "1:75", "1:2:3:4", "1.5:00", "nan",
                                        "1e3", "5s",   "1:",      "''"};
    for (size_t i = 0; i < TEST_COUNT(times); i++)
        assert_contains(assert_exits(run("in.y4m --start %s -o out.y4m", times[i]), 2).err,
                        "mm:ss.s");
    assert_exits(run("in.y4m --duration 0 -o out.y4m"), 2);
    shell_ok("test ! -e out.y4m");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        VIDEO_TEST(a_span_is_exact_to_the_frame),         VIDEO_TEST(a_program_stream_is_exact_too),
        VIDEO_TEST(the_sound_is_cut_with_the_frames),     VIDEO_TEST(subtitles_and_chapters_follow),
        VIDEO_TEST(another_rate_drops_or_repeats_frames), VIDEO_TEST(a_seek_lands_on_the_new_rate),
        VIDEO_TEST(other_sources_have_spans_too),         VIDEO_TEST(wrong_times_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
