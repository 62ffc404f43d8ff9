/* Pixels, sizes, tags and times through FFmpeg's codecs. */
#include "fixtures.h"

#include <string.h>

#define TAGS "stream=color_range,color_space,color_transfer,color_primaries,chroma_location"
#define FORMAT "stream=codec_name,width,height,pix_fmt"

static void tagged_bt709_red_is_full_red(void **state)
{
    (void)state;
    write_y4m("red.y4m", 16, 16, "C420mpeg2", 1, (int[]){63, 102, 240});
    ffmpeg("-i red.y4m -vf setparams=colorspace=bt709:range=tv -c:v ffv1 red.mkv");
    for (const char *const *device = every_device; *device; device++) {
        need_device(*device);
        run_ok("red.mkv --device %s -o red.ppm", *device);
        assert_near(sample_at("red.ppm", 8, 8, 0), 255, 0);
    }
    assert_contains(run_ok("red.mkv -o copy.y4m").err, "colour matrix");
    assert_near(sample_at("copy.y4m", 0, 0, 0), 63, 0);
    run_ok("copy.y4m -o red.ppm");
    assert_near(sample_at("red.ppm", 8, 8, 0), 255, 0);
}

static void tiny_frames_are_padded_for_h264(void **state)
{
    (void)state;
    write_y4m("tiny.y4m", 3, 3, "C420mpeg2", 4, (int[]){200, 128, 128});
    for (const char *const *device = every_device; *device; device++) {
        need_device(*device);
        assert_contains(run_ok("tiny.y4m --device %s -f invert -o out.mp4", *device).err, "3x3");
        assert_int_equal(count_frames("out.mp4"), 4);
        assert_near(sample_at("out.mp4", 3, 3, 0), 51, 2);
    }
    assert_string_equal(probe("out.mp4", "v", FORMAT), "h264 4 4 yuv420p");
    assert_string_equal(run_ok("tiny.y4m -o out.webm").err, "");
    assert_string_equal(probe("out.webm", "v", FORMAT), "vp9 3 3 yuv420p");
}

static void lossless_codecs_keep_every_plane(void **state)
{
    (void)state;
    static const char *const formats[] = {"yuv422p10le", "yuv444p", "gray16le", "bgra"};
    for (size_t i = 0; i < TEST_COUNT(formats); i++) {
        ffmpeg(MOVIE "-vf scale=33:17 -pix_fmt %s -c:v ffv1 in.mkv", formats[i]);
        run_ok("in.mkv --codec ffv1 -o out.mkv");
        assert_string_equal(frame_sums("out.mkv"), frame_sums("in.mkv"));
    }
}

static void other_pixel_formats_have_the_right_colour(void **state)
{
    (void)state;
    static const char *const formats[] = {"nv12",     "yuyv422",     "uyvy422",  "yuv411p",
                                          "gbrp10le", "yuv444p12le", "yuva420p", "argb"};
    const char *outputs = "";
    for (size_t i = 0; i < TEST_COUNT(formats); i++)
        outputs =
            test_format("%s -pix_fmt %s -c:v rawvideo %s.nut", outputs, formats[i], formats[i]);
    ffmpeg("-f lavfi -i color=0xc86432:s=18x10:d=0.04,format=rgb24 %s", outputs);
    for (size_t i = 0; i < TEST_COUNT(formats); i++) {
        run_ok("%s.nut --depth 8 -o out.ppm", formats[i]);
        for (int channel = 0; channel < 3; channel++)
            assert_near(sample_at("out.ppm", 17, 9, channel), 200 >> channel, 2);
    }
}

static void the_default_plays_widely(void **state)
{
    (void)state;
    ffmpeg(MOVIE "-pix_fmt yuv444p10le -c:v ffv1 in.mkv");
    assert_contains(run_ok("in.mkv -f gray -o out.mp4").err, "--depth 16");
    assert_string_equal(probe("out.mp4", "v", FORMAT), "h264 64 48 yuv420p");
    size_t size;
    const char *file = test_read_file("out.mp4", &size), *index = memmem(file, size, "moov", 4);
    assert_true(index && index < (const char *)memmem(file, size, "mdat", 4));

    run_ok("--size 32x32 --frames 2 -f 'fill(red)' -o red.mp4");
    assert_string_equal(probe("red.mp4", "v", "stream=pix_fmt,color_space"), "yuv420p smpte170m");
    assert_near(sample_at("red.mp4", 9, 9, 0), 81, 1);
}

static void alpha_is_kept_or_flattened(void **state)
{
    (void)state;
    const char *half_black = "--size 16x16 --frames 2 -f 'fill(\"#00000080\")'";
    assert_contains(run_ok("%s -o flat.mp4", half_black).err, "alpha");
    assert_near(sample_at("flat.mp4", 8, 8, 0), 125, 2);
    assert_string_equal(run_ok("%s -o clear.webm", half_black).err, "");
    assert_near(sample_at("clear.webm", 8, 8, 3), 128, 1);
}

static void tags_and_aspect_are_kept(void **state)
{
    (void)state;
    write_y4m("in.y4m", 32, 32, "A4:3 C420paldv XCOLORRANGE=FULL", 2, (int[]){100, 128, 128});
    ffmpeg("-i in.y4m -vf setparams=colorspace=bt470bg:color_primaries=bt470bg:color_trc=bt470bg "
           "in.mp4");
    run_ok("in.mp4 -f invert -o out.mkv");
    assert_string_equal(probe("out.mkv", "v", TAGS ",sample_aspect_ratio"),
                        "4:3 pc bt470bg bt470bg bt470bg topleft");
    run_ok("in.y4m -f 'rotate(-90)' -o turned.y4m");
    assert_contains(test_read_file("turned.y4m", NULL), " A3:4 ");
    run_ok("in.y4m -f 'rotate(90) | rotate(90)' -o turned.y4m");
    assert_contains(test_read_file("turned.y4m", NULL), " A4:3 ");
}

static void field_order_is_kept(void **state)
{
    (void)state;
    write_y4m("in.y4m", 32, 32, "Ib", 2, (int[]){100, 128, 128});
    run_ok("in.y4m -o out.mp4");
    assert_string_equal(probe("out.mp4", "v", "stream=field_order"), "bb");
    run_ok("out.mp4 -o out.y4m");
    assert_contains(test_read_file("out.y4m", NULL), " Ib ");
}

static void rare_y4m_formats_go_to_ffmpeg(void **state)
{
    (void)state;
    test_write_text("in.y4m", "YUV4MPEG2 W4 H1 F1:1 C411\nFRAME\nabcd\x80\x80");
    shell_ok("cat in.y4m | \"$PIXFUSE\" run - -o out.y4m");
    assert_near(sample_at("out.y4m", 3, 0, 0), 'd', 0);
}

static void hdr_keeps_its_tags_and_depth(void **state)
{
    (void)state;
    ffmpeg(MOVIE "-frames:v 2 -c:v ffv1 -vf scale=64:64,format=yuv420p10le,setparams="
                 "colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084 in.mkv");
    test_result result = run_ok("in.mkv -f invert -o out.mp4");
    assert_contains(result.err, "HDR (PQ)");
    assert_null(strstr(result.err, "x265"));
    assert_string_equal(probe("out.mp4", "v", TAGS ",pix_fmt"),
                        "yuv420p10le tv bt2020nc smpte2084 bt2020 left");
}

/* Overwrites the first two rows of an MP4's track matrix, whose numbers are -1, 0 or 1. */
static void set_matrix(const char *path, const int numbers[4])
{
    static const int places[] = {0, 1, 3, 4};
    size_t size;
    char *file = test_read_file(path, &size), *header = memmem(file, size, "tkhd", 4);
    test_require(header);
    for (int i = 0; i < 4; i++) {
        char *number = header + 44 + 4 * places[i];
        number[0] = (char)(numbers[i] < 0 ? -1 : 0);
        number[1] = (char)numbers[i];
    }
    test_write_file(path, file, size);
}

/* The brightness that ffmpeg shows at the four corners, as a digit each. */
static const char *corners_shown(const char *path)
{
    const uint8_t *gray =
        (const uint8_t *)ffmpeg("-i %s -frames:v 1 -vf scale=8:8 -pix_fmt gray -f rawvideo -", path)
            .out;
    return test_format("%d%d%d%d", (gray[9] + 42) / 85, (gray[14] + 42) / 85, (gray[49] + 42) / 85,
                       (gray[54] + 42) / 85);
}

static void rotation_is_kept_or_applied(void **state)
{
    (void)state;
    static const int matrices[][4] = {{0, 1, 1, 0}, {0, -1, 1, 0}, {1, 0, 0, -1}, {0, 1, -1, 0}};
    run_ok("--size 64x32 --frames 1 -f 'expr(\"r = ((x > 31) + 2 * (y > 15)) / 3; g = r; b = r\")' "
           "-o in.mp4");
    for (size_t i = 0; i < TEST_COUNT(matrices); i++) {
        set_matrix("in.mp4", matrices[i]);
        run_ok("in.mp4 -o upright.y4m");
        assert_string_equal(corners_shown("upright.y4m"), corners_shown("in.mp4"));
        run_ok("upright.y4m -f flip -o flipped.y4m");
        run_ok("in.mp4 -f flip -o flipped.mp4");
        assert_string_equal(corners_shown("flipped.mp4"), corners_shown("flipped.y4m"));
    }
    assert_string_equal(corners_shown("in.mp4"), "2031");
    run_ok("in.mp4 -f 'flip | resize(width=16)' -o tagged.mp4");
    assert_string_equal(probe("tagged.mp4", "v", "stream=width,height:stream_side_data=rotation"),
                        "32 16 -90");
    assert_string_equal(corners_shown("tagged.mp4"), "0213");
    run_ok("in.mp4 -f invert -o turned.mkv");
    assert_string_equal(corners_shown("turned.mkv"), "1302");
}

static void uneven_timestamps_are_kept(void **state)
{
    (void)state;
    ffmpeg(MOVIE
           "-vf 'settb=1/1000,setpts=N*N*13' -fps_mode passthrough -enc_time_base 1/1000 in.mp4");
    const char *times = probe("in.mp4", "v", "frame=pts_time");
    assert_contains(times, "0.013000 0.052000 0.117000");
    run_ok("in.mp4 -f blur3 -o out.mp4");
    run_ok("in.mp4 -o out.webm");
    assert_string_equal(probe("out.mp4", "v", "frame=pts_time"), times);
    assert_string_equal(probe("out.webm", "v", "frame=pts_time"), times);
    assert_contains(run_ok("in.mp4 -o out.y4m").err, "no timestamps");
    assert_int_equal(count_frames("out.y4m"), count_frames("in.mp4"));
}

static void joined_streams_change_size_and_restart_the_clock(void **state)
{
    (void)state;
    ffmpeg(MOVIE "-c:v libx264 a.ts -vf 'scale=32:48,setsar=1,lutyuv=y=200' -c:v libx264 b.ts");
    shell_ok("cat a.ts b.ts > in.ts");
    assert_contains(run_ok("in.ts -o out.mp4").err, "size changes to 32x48");
    assert_string_equal(probe("out.mp4", "v", "stream=width,start_time,duration,nb_frames"),
                        "64 0.000000 2.000000 20");
    run_ok("out.mp4 --page 15 -f gray -o late.pgm");
    assert_near(sample_at("late.pgm", 4, 24, 0), 0, 4);
    assert_true(sample_at("late.pgm", 32, 24, 0) > 100);
}

static void every_container_plays(void **state)
{
    (void)state;
    static const char *const extensions[] = {"MOV", "avi", "ts",  "mpg", "flv",
                                             "ogv", "wmv", "gif", "h264"};
    ffmpeg(MOVIE TONE(440) "in.mp4");
    for (size_t i = 0; i < TEST_COUNT(extensions); i++) {
        const char *output = test_format("out.%s", extensions[i]);
        run_ok("in.mp4 -o %s", output);
        assert_int_equal(count_frames(output), 10);
    }
    assert_string_equal(probe("out.ogv", "v", "stream=r_frame_rate"), "10/1");
    shell_ok("cat out.ts | \"$PIXFUSE\" run - --format mp4 -o - | cat > piped.mp4");
    assert_int_equal(count_frames("piped.mp4"), 10);
}

static void the_encoder_can_be_chosen_and_tuned(void **state)
{
    (void)state;
    size_t low, high;
    ffmpeg(MOVIE "-pix_fmt yuv420p in.y4m");
    run_ok("in.y4m --quality 10 -o low.mkv");
    run_ok("in.y4m --quality 100 -o high.mkv");
    test_read_file("low.mkv", &low);
    test_read_file("high.mkv", &high);
    assert_true(low + low / 2 < high);
    run_ok("in.y4m --encoder-option qp=0 -o exact.mkv");
    assert_string_equal(frame_sums("exact.mkv"), frame_sums("in.y4m"));
    run_ok("in.y4m --codec h264 --encoder-option pix_fmt=yuv444p -o full.mp4");
    assert_string_equal(probe("full.mp4", "v", FORMAT), "h264 64 48 yuv444p");

    assert_contains(assert_exits(run("in.y4m --codec h246 -o no.mp4"), 2).err, "h246");
    assert_contains(assert_exits(run("in.y4m --codec h264 -o no.webm"), 2).err, "cannot hold");
    assert_contains(assert_exits(run("in.y4m --encoder-option crff=1 -o no.mp4"), 2).err, "crff");
    assert_contains(assert_exits(run("in.y4m --codec ffv1 -o no.y4m"), 2).err, "container");
    assert_int_equal(test_count_files("."), 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        VIDEO_TEST(tagged_bt709_red_is_full_red),
        VIDEO_TEST(tiny_frames_are_padded_for_h264),
        VIDEO_TEST(lossless_codecs_keep_every_plane),
        VIDEO_TEST(other_pixel_formats_have_the_right_colour),
        VIDEO_TEST(the_default_plays_widely),
        VIDEO_TEST(alpha_is_kept_or_flattened),
        VIDEO_TEST(tags_and_aspect_are_kept),
        VIDEO_TEST(field_order_is_kept),
        VIDEO_TEST(rare_y4m_formats_go_to_ffmpeg),
        VIDEO_TEST(hdr_keeps_its_tags_and_depth),
        VIDEO_TEST(rotation_is_kept_or_applied),
        VIDEO_TEST(uneven_timestamps_are_kept),
        VIDEO_TEST(joined_streams_change_size_and_restart_the_clock),
        VIDEO_TEST(every_container_plays),
        VIDEO_TEST(the_encoder_can_be_chosen_and_tuned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
