/* Samples that must come through unchanged: lossless codecs, moves, and the fields of a frame. */
#include "fixtures.h"

#include <string.h>

#define SHORT_MOVIE "-f lavfi -i testsrc2=s=64x48:r=10:d=0.2 "

/* Noise fills every bit of a deep format, and leaves the colours of RGB. */
static void make_noise(const char *format, const char *options)
{
    shell_ok("ffmpeg -v error -f lavfi -i anoisesrc=d=1:seed=1 -f s32le - | head -c 60000 > noise");
    ffmpeg("-f rawvideo -s 64x48 -pix_fmt gbrap16le -i noise -frames:v 2 -pix_fmt %s %s", format,
           options);
}

static const char *sums_as(const char *path, const char *filter, const char *format)
{
    return ffmpeg("-i %s -vf %s -pix_fmt %s -f md5 -", path, filter, format).out;
}

static void ffv1_keeps_any_pixel_format(void **state)
{
    (void)state;
    static const char *const formats[] = {"yuv420p", "yuv420p12le", "yuva420p",     "gbrp10le",
                                          "yuv411p", "gray12le",    "yuva444p16le", "gbrap12le",
                                          "rgb24",   "rgb48le",     "uyvy422",      "nv21"};
    static const char *const moves[][2] = {
        {"", "null"}, {"crop(8, 4, 40, 32) | flip(both)", "crop=40:32:8:4,hflip,vflip"}};
    for (size_t i = 0; i < TEST_COUNT(formats); i++) {
        make_noise(formats[i], "-c:v rawvideo in.nut");
        for (size_t m = 0; m < TEST_COUNT(moves); m++) {
            assert_string_equal(run_ok("in.nut -f '%s' --codec ffv1 -o out.mkv", moves[m][0]).err,
                                "");
            if (strcmp(sums_as("out.mkv", "null", formats[i]),
                       sums_as("in.nut", moves[m][1], formats[i])) != 0)
                test_fail("%s changes under '%s'", formats[i], moves[m][0]);
        }
    }
    make_noise("yuva420p", "-c:v ffv1 in.mkv");
    run_ok("in.mkv -f 'rotate(90)' --lossless -o out.mkv");
    assert_string_equal(frame_sums("out.mkv"), sums_as("in.mkv", "transpose=clock", "yuva420p"));
}

static void lossless_is_met_or_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"yuv420p", "out.mp4"},  {"yuv422p10le", "out.mov"},
                                           {"yuv444p", "out.webm"}, {"rgb24", "out.mp4"},
                                           {"rgba", "out.mov"},     {"yuv420p12le", "out.mp4"}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        make_noise(cases[i][0], "-c:v rawvideo in.nut");
        assert_string_equal(run_ok("in.nut --lossless -o %s", cases[i][1]).err, "");
        assert_string_equal(sums_as(cases[i][1], "null", cases[i][0]), frame_sums("in.nut"));
    }
    make_noise("rgba", "-c:v rawvideo in.nut");
    static const char *const refused[] = {"no.mp4", "no.y4m", "no.mpg", "no.mov --codec prores"};
    for (size_t i = 0; i < TEST_COUNT(refused); i++)
        assert_contains(run("in.nut --lossless -o %s", refused[i]).err, "--lossless cannot be met");
    assert_false(test_file_exists("no.mp4"));
}

static void subsampling_is_met_or_refused(void **state)
{
    (void)state;
    ffmpeg(SHORT_MOVIE "in.y4m");
    run_ok("in.y4m --subsampling 444 -o out.mp4");
    assert_string_equal(probe("out.mp4", "v", "stream=pix_fmt"), "yuv444p");
    assert_string_equal(run_ok("out.mp4 --subsampling 422 -o out.y4m").err, "");
    assert_string_equal(probe("out.y4m", "v", "stream=pix_fmt"), "yuv422p");
    assert_contains(run("in.y4m --subsampling 444 -o no.wmv").err, "--subsampling 444");
    assert_contains(run("in.y4m --progressive -o no.mp4").err, "--progressive is for still");
}

static void fields_stay_apart_and_their_order_is_true(void **state)
{
    (void)state;
    ffmpeg("-f lavfi -i 'color=s=16x16:d=0.04,format=yuv420p,geq=126:110+40*mod(Y\\,2):128,"
           "setfield=tff' -field_order tt in.y4m");
    static const struct {
        const char *chain, *order;
        double top;
    } cases[] = {{"brightness(0.001)", "tt", 110},
                 {"flip | crop(2, 2, 8, 12)", "tt", 110},
                 {"flip(vertical)", "bb", 150},
                 {"crop(0, 1, 16, 12)", "bb", 150},
                 {"pad(0, 4) | crop(0, 4)", "tt", 110}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        assert_string_equal(run_ok("in.y4m -f '%s' -o out.y4m", cases[i].chain).err, "");
        assert_string_equal(probe("out.y4m", "v", "stream=field_order"), cases[i].order);
        for (int32_t y = 0; y < 6; y++)
            assert_near(sample_at("out.y4m", 1, y, 1), y % 2 ? 260 - cases[i].top : cases[i].top,
                        0);
    }
    assert_contains(run_ok("in.y4m -f 'resize(8)' -o out.y4m").err,
                    "true of the result: the field order");
    assert_string_equal(probe("out.y4m", "v", "stream=field_order"), "progressive");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        VIDEO_TEST(ffv1_keeps_any_pixel_format),
        VIDEO_TEST(lossless_is_met_or_refused),
        VIDEO_TEST(subsampling_is_met_or_refused),
        VIDEO_TEST(fields_stay_apart_and_their_order_is_true),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
