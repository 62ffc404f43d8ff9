/* What a video holds besides its pixels is kept or named, and an original does not lose it. */
#include "fixtures.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HDR10                                                                                      \
    MOVIE "-pix_fmt yuv420p10le -color_primaries bt2020 -color_trc smpte2084 -colorspace "         \
          "bt2020nc -c:v libx265 -x265-params 'log-level=none:max-cll=1000,400:master-display="    \
          "G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,1)' "
#define LIGHT "frame_side_data=red_x,max_luminance,max_content"
#define PLACE "com.apple.quicktime.location.ISO6709"

static void hdr10_metadata_is_kept_while_it_is_true(void **state)
{
    (void)state;
    ffmpeg(HDR10 "in.mp4");
    static const char *const outputs[] = {"out.mp4", "out.ts"};
    for (size_t i = 0; i < TEST_COUNT(outputs); i++) {
        assert_string_equal(run_ok("in.mp4 -f flip -o %s", outputs[i]).err, "");
        assert_contains(probe(outputs[i], "v", LIGHT), "34000/50000 10000000/10000 1000");
    }
    assert_string_equal(run_ok("in.mp4 -o out.h264").err, "");
    assert_contains(shell_ok("ffmpeg -i out.h264 -c copy -bsf:v trace_headers -f null -").err,
                    "max_display_mastering_luminance");
    assert_string_equal(run_ok("in.mp4 -o out.webm").err, "");
    assert_contains(probe("out.webm", "v", "stream_side_data=max_content"), "1000");
    assert_contains(run_ok("in.mp4 -f 'gamma(2)' -o lit.mp4").err,
                    "no longer true of the result: the content light level");
    assert_null(strstr(probe("lit.mp4", "v", LIGHT), "10000 1000"));
    const char *notice = run_ok("in.mp4 -o out.y4m").err;
    assert_contains(notice, "the mastering display");
    assert_contains(notice, "the colour tags");
    assert_contains(run_ok("in.mp4 --srgb -o srgb.mp4").err, "tone-mapped");
    run_ok("in.mp4 -f 'linear(pq) | tonemap(bt2390) | encode(bt1886)' -o wide.mp4");
    assert_contains(assert_exits(run("wide.mp4 --srgb -o srgb.mp4"), 1).err, "--srgb cannot");
}

static void colour_tags_pass_between_video_and_stills(void **state)
{
    (void)state;
    ffmpeg(HDR10 "in.mp4");
    for (int strip = 0; strip < 2; strip++) {
        run_ok("in.mp4 --page 1 %s -o still.png", strip ? "--strip" : "");
        size_t size;
        const char *bytes = test_read_file("still.png", &size);
        assert_non_null(memmem(bytes, size, "cICP\x09\x10", 6));
    }
    run_ok("still.png --frames 2 -o back.mkv");
    assert_string_equal(probe("back.mkv", "v", "stream=color_transfer,color_primaries"),
                        "smpte2084 bt2020");
}

static void tags_are_kept_or_named(void **state)
{
    (void)state;
    ffmpeg(MOVIE "-movflags use_metadata_tags -metadata " PLACE "=+10.0000+020.0000/ -metadata "
                 "com.apple.quicktime.make=Maker -metadata creation_time=2020-01-02T03:04:05Z "
                 "-timecode 01:02:03:04 in.mov");
    const char *entries = "format_tags=" PLACE ",com.apple.quicktime.make";
    static const char *const outputs[] = {"out.mov", "out.mp4", "out.mkv"};
    for (size_t i = 0; i < TEST_COUNT(outputs); i++) {
        assert_string_equal(run_ok("in.mov -f invert -o %s", outputs[i]).err, "");
        assert_contains(probe(outputs[i], "v", entries), "+10.0000+020.0000/");
        assert_contains(probe(outputs[i], "v", "format_tags=creation_time"), "2020-01-02T03:04:05");
    }
    assert_string_equal(shell_ok("\"$PIXFUSE\" run in.mov --format mkv -o - | cat > piped.mkv").err,
                        "");
    const char *notice = run_ok("in.mov -o out.ts").err;
    assert_contains(notice, "the place");
    assert_contains(notice, "the date");
    assert_contains(notice, "com.apple.quicktime.make");
    assert_string_equal(run_ok("in.mov --strip-gps -o private.mov").err, "");
    assert_string_equal(probe("private.mov", "v", entries), "Maker");
    assert_string_equal(run_ok("in.mov --strip -o bare.ts").err, "");
}

static void a_stereo_layout_does_not_survive_a_crop(void **state)
{
    (void)state;
    ffmpeg(MOVIE "-metadata:s:v stereo_mode=left_right in.mkv");
    assert_string_equal(run_ok("in.mkv -f 'resize(32)' -o out.mp4").err, "");
    assert_contains(probe("out.mp4", "v", "stream_side_data=type"), "side by side");
    assert_contains(run_ok("in.mkv -f 'crop(0, 0, 32)' -o left.mkv").err,
                    "no longer true of the result: the stereo 3D layout");
    assert_string_equal(probe("left.mkv", "v", "stream_side_data=type:stream_tags=stereo_mode"),
                        "");
}

/* Puts two letters of CEA-608, as ATSC user data, before the first slice of each MPEG-2 picture
 * but the first. */
static void write_captioned(const char *path)
{
    static const char captions[] = "\0\0\1\xb2GA94\3\x41\xff\xfc\xc8\xe9\xff";
    test_result plain = ffmpeg(MOVIE "-c:v mpeg2video -r 25 -f mpeg2video -");
    FILE *file = fopen(path, "wb");
    test_require(file);
    int pictures = 0;
    for (size_t i = 0; i < plain.out_bytes; i++) {
        if (i + 4 <= plain.out_bytes && memcmp(plain.out + i, "\0\0\1\1", 4) == 0 && pictures++)
            fwrite(captions, 1, sizeof captions - 1, file);
        fputc(plain.out[i], file);
    }
    assert_int_equal(fclose(file), 0);
}

static int count_words(const char *text, const char *word)
{
    int count = 0;
    for (; (text = strstr(text, word)); text++)
        count++;
    return count;
}

static void closed_captions_go_with_their_frames(void **state)
{
    (void)state;
    write_captioned("in.mpg");
    const char *entries = "frame_side_data=side_data_type";
    int captioned = count_words(probe("in.mpg", "v", entries), "Closed Captions");
    assert_true(captioned > 20);
    assert_string_equal(run_ok("in.mpg -f invert -o out.mp4").err, "");
    assert_int_equal(count_words(probe("out.mp4", "v", entries), "Closed Captions"), captioned);
    assert_contains(run_ok("in.mpg -o out.webm").err, "closed captions");
}

static void a_cover_is_kept_or_named(void **state)
{
    (void)state;
    ffmpeg(MOVIE "-frames:v 1 cover.png");
    ffmpeg(MOVIE "-i cover.png -map 0 -map 1 -c:v:1 copy -disposition:v:1 attached_pic in.mp4");
    static const char *const outputs[] = {"out.mp4", "out.mkv"};
    for (size_t i = 0; i < TEST_COUNT(outputs); i++) {
        assert_string_equal(run_ok("in.mp4 -f invert -o %s", outputs[i]).err, "");
        assert_string_equal(probe(outputs[i], "v", "stream_disposition=attached_pic"), "0 1");
        assert_string_equal(packet_sums(outputs[i], "v:1"), packet_sums("in.mp4", "v:1"));
    }
    assert_contains(run_ok("in.mp4 -o out.webm").err, "(cover picture, png)");
}

static void check_spared(const char *path, const char *options, const char *loss)
{
    const char *before = shell_ok("cksum < %s", path).out;
    test_result result = run("%s -f flip --in-place %s -o %s", path, options, path);
    assert_int_not_equal(result.status, 0);
    assert_contains(result.err, loss);
    assert_string_equal(shell_ok("cksum < %s", path).out, before);
    assert_contains(run_ok("%s -f flip --in-place --discard %s -o %s", path, options, path).err,
                    loss);
    assert_string_not_equal(shell_ok("cksum < %s", path).out, before);
}

static void in_place_loses_no_content(void **state)
{
    (void)state;
    ffmpeg(MOVIE MOVIE "-map 0 -map 1 two.mkv");
    check_spared("two.mkv", "", "track 1 (video, h264)");
    check_spared("two.mkv", "--frames 9", "the frames after the first 9");
    run_ok("two.mkv --in-place --frames 9 -o two.mkv");
    ffmpeg(MOVIE "-pix_fmt yuv420p10le deep.mp4");
    check_spared("deep.mp4", "", "the bits beyond 8");
    ffmpeg(MOVIE "-pix_fmt yuv444p fine.mp4");
    check_spared("fine.mp4", "", "resolution of its chroma");
    ffmpeg(MOVIE "-c:v png -pix_fmt rgba clear.mov");
    check_spared("clear.mov", "", "alpha");
    ffmpeg(MOVIE "-metadata title=Film maker.mov");
    shell_ok("printf '\\0\\0\\0\\14instgyro' >> maker.mov");
    check_spared("maker.mov", "", "the box 'inst'");
    assert_string_equal(run_ok("maker.mov --in-place -o maker.mov").err, "");
    ffmpeg(MOVIE "-c:v ffv1 exact.mkv");
    run_ok("exact.mkv --in-place --lossless -o exact.mkv");
    check_spared("exact.mkv", "", "lossless coding");
}

static void zero_the_middle(const char *path)
{
    size_t size;
    test_read_file(path, &size);
    shell_ok("dd if=/dev/zero of=%s bs=1 seek=%zu count=40000 conv=notrunc", path, size / 2);
}

static void vanished_frames_are_counted(void **state)
{
    (void)state;
    static const char *const inputs[] = {"in.mkv", "in.avi"};
    for (size_t i = 0; i < TEST_COUNT(inputs); i++) {
        ffmpeg("-f lavfi -i testsrc2=s=64x48:r=25:d=8 -c:v mjpeg %s", inputs[i]);
        zero_the_middle(inputs[i]);
        const char *notice = run_ok("%s -o out.y4m", inputs[i]).err;
        int missing = 200 - count_frames("out.y4m");
        assert_true(missing > 10);
        assert_contains(notice, test_format(" %d frames are missing", missing));
        check_spared(inputs[i], "", "damaged frames");
    }
}

static void damaged_sound_is_patched(void **state)
{
    (void)state;
    static const char *const codecs[] = {"aac", "ac3", "eac3", "mp2"};
    for (size_t i = 0; i < TEST_COUNT(codecs); i++) {
        ffmpeg("-f lavfi -i testsrc2=s=64x48:r=10:d=8 -f lavfi -i anoisesrc=d=8:seed=1 -c:a %s "
               "-b:a 192k in.ts",
               codecs[i]);
        zero_the_middle("in.ts");
        assert_contains(run_ok("in.ts -o out.mp4").err, "damaged packets of sound");
        assert_near(strtod(probe("out.mp4", "a", "stream=duration"), NULL), 8, 0.2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        VIDEO_TEST(hdr10_metadata_is_kept_while_it_is_true),
        VIDEO_TEST(colour_tags_pass_between_video_and_stills),
        VIDEO_TEST(tags_are_kept_or_named),
        VIDEO_TEST(a_stereo_layout_does_not_survive_a_crop),
        VIDEO_TEST(closed_captions_go_with_their_frames),
        VIDEO_TEST(a_cover_is_kept_or_named),
        VIDEO_TEST(in_place_loses_no_content),
        VIDEO_TEST(vanished_frames_are_counted),
        VIDEO_TEST(damaged_sound_is_patched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
