/* Damaged input, failed writes and interruptions. */
#include "fixtures.h"

#include <stdlib.h>
#include <string.h>

static void files_cut_in_half_are_errors(void **state)
{
    (void)state;
    static const char *const names[] = {"front.mp4", "back.mp4", "in.mkv", "in.avi"};
    ffmpeg("-f lavfi -i testsrc2=s=96x64:d=3 -movflags faststart front.mp4 back.mp4 in.mkv in.avi");
    test_write_text("out.mp4", "old");
    for (size_t i = 0; i < TEST_COUNT(names); i++) {
        size_t size;
        const char *bytes = test_read_file(names[i], &size);
        test_write_file(names[i], bytes, size / 2);
        const char *message = assert_exits(run("%s -o out.mp4", names[i]), 1).err;
        assert_contains(message, names[i]);
        assert_int_equal(strcspn(message, "\n") + 1, strlen(message));
    }
    assert_string_equal(test_read_file("out.mp4", NULL), "old");
    assert_int_equal(test_count_files("."), 5);
    run_ok("in.mkv --frames 5 -o out.mp4");
}

static void damage_within_a_file_is_counted(void **state)
{
    (void)state;
    size_t size;
    ffmpeg("-f lavfi -i testsrc2=s=96x64:d=2 -g 5 -c:v mpeg4 -q:v 2 in.mp4");
    char *bytes = test_read_file("in.mp4", &size);
    memset(bytes + size / 2, 0, size / 20);
    test_write_file("in.mp4", bytes, size);
    const char *notice = run_ok("in.mp4 -o out.y4m").err;
    assert_contains(notice, "frames are missing");
    assert_contains(notice, "damaged frame");
    assert_contains(notice, "patched up");
    assert_null(strstr(notice, "[mpeg4")); /* FFmpeg's own lines */
}

static void files_without_video_are_errors(void **state)
{
    (void)state;
    ffmpeg(TONE(440) "sound.mp4");
    assert_contains(assert_exits(run("sound.mp4 -o out.mp4"), 1).err, "no video track");
    assert_contains(assert_exits(run("%s -o out.mp4", test_write_text("no.mp4", "")), 1).err,
                    "empty");
    assert_exits(run("%s -o out.mp4", test_write_text("a.txt", "Some words\n")), 1);
}

static void a_piped_mp4_needs_its_index_first(void **state)
{
    (void)state;
    ffmpeg("-f lavfi -i testsrc2=s=320x240:r=10:d=1 -c:v rawvideo -pix_fmt rgb24 in.mov");
    assert_contains(assert_exits(test_shell("cat in.mov | \"$PIXFUSE\" run - -o out.y4m"), 1).err,
                    "index at the end");
    run_ok("- -o out.y4m < in.mov");
}

static void a_failed_write_leaves_the_old_file(void **state)
{
    (void)state;
    static const char *const outputs[] = {"out.mkv --codec ffv1", "out.y4m"};
    test_write_text("out.mkv", "old");
    test_write_text("out.y4m", "old");
    for (size_t i = 0; i < TEST_COUNT(outputs); i++)
        assert_contains(
            assert_exits(test_shell("trap '' XFSZ; ulimit -f 16; \"$PIXFUSE\" run --size "
                                    "128x128 --frames 100 -f testcard -o %s",
                                    outputs[i]),
                         1)
                .err,
            "too large");
    assert_string_equal(test_read_file("out.mkv", NULL), "old");
    assert_string_equal(test_read_file("out.y4m", NULL), "old");
    assert_int_equal(test_count_files("."), 2);
}

static bool until_five(void *user, const pxf_progress *progress)
{
    (void)user;
    return progress->done < 5;
}

static void stop_after_five(const char *input, const char *output)
{
    pxf_chain *chain;
    pxf_io_options options = {.size = sizeof options, .progress = until_five, .in_place = true};
    assert_ok(pxf_chain_create(NULL, "invert", NULL, &chain, &test_error));
    assert_fails(pxf_job_run(chain, input, output, &options, &test_error), PXF_ERROR_CANCELLED,
                 "5 frames");
    pxf_chain_destroy(chain);
}

static void stopping_leaves_a_playable_file_and_the_old_one(void **state)
{
    (void)state;
    ffmpeg(MOVIE TONE(440) "in.mp4");
    stop_after_five("in.mp4", "out.mp4");
    assert_false(test_file_exists("out.mp4"));
    assert_int_equal(count_frames("out.partial.mp4"), 5);
    assert_near(strtod(probe("out.partial.mp4", "a", "stream=duration"), NULL), 0.51, 0.015);
    stop_after_five("in.mp4", "in.mp4");
    assert_int_equal(count_frames("in.mp4"), 10);
    assert_int_equal(count_frames("in.partial.mp4"), 5);
}

static void stopping_shortens_every_result_that_is_not_whole(void **state)
{
    (void)state;
    ffmpeg(MOVIE "in.mp4");
    const pxf_named_file results[] = {{"a", "a.mkv"}, {"a", "poster.ppm"}, {"input", "b.y4m"}};
    pxf_io_options options = {
        .size = sizeof options, .progress = until_five, .results = results, .result_count = 3};
    pxf_chain *chain;
    assert_ok(pxf_chain_create(NULL, "$a = invert;", NULL, &chain, &test_error));
    assert_fails(pxf_job_run(chain, "in.mp4", NULL, &options, &test_error), PXF_ERROR_CANCELLED,
                 "5 frames");
    pxf_chain_destroy(chain);
    assert_int_equal(count_frames("a.partial.mkv"), 5);
    assert_int_equal(count_frames("b.partial.y4m"), 5);
    assert_true(test_file_exists("poster.ppm"));
    assert_int_equal(test_count_files("."), 4);
}

/* The pipe holds less than is sent, so frames have been read by the time of the signal. */
static void ctrl_c_ends_the_wait_for_a_stalled_pipe(void **state)
{
    (void)state;
    write_y4m("in.y4m", 256, 256, "", 40, (int[]){50, 128, 128});
    test_result result =
        test_shell("mkfifo pipe; exec 3<> pipe; (cat in.y4m > pipe; kill -INT $$) & "
                   "exec env --default-signal=INT \"$PIXFUSE\" run pipe -o out.mp4");
    assert_contains(result.err, "stopped");
    assert_int_not_equal(result.status, 0);
    assert_in_range(count_frames("out.mp4"), 20, 40);
}

static void names_are_never_protocols(void **state)
{
    (void)state;
    ffmpeg(MOVIE "file:concat:a.mp4");
    run_ok("concat:a.mp4 -o 'pipe:100%%.mp4'");
    assert_int_equal(count_frames("pipe:100%.mp4"), 10);
}

static void image_jobs_load_no_ffmpeg(void **state)
{
    (void)state;
    const char *line =
        "LD_DEBUG=files \"$PIXFUSE\" run --size 8x8 -o out.%s 2>&1 | grep -q libavcodec";
    assert_exits(test_shell(line, "ppm"), 1);
    assert_exits(test_shell(line, "mkv --frames 1"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        VIDEO_TEST(files_cut_in_half_are_errors),
        VIDEO_TEST(damage_within_a_file_is_counted),
        VIDEO_TEST(files_without_video_are_errors),
        VIDEO_TEST(a_piped_mp4_needs_its_index_first),
        VIDEO_TEST(a_failed_write_leaves_the_old_file),
        VIDEO_TEST(stopping_leaves_a_playable_file_and_the_old_one),
        VIDEO_TEST(stopping_shortens_every_result_that_is_not_whole),
        VIDEO_TEST(ctrl_c_ends_the_wait_for_a_stalled_pipe),
        VIDEO_TEST(names_are_never_protocols),
        VIDEO_TEST(image_jobs_load_no_ffmpeg),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
