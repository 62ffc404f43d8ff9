/* HDR, colour tags, fields and the shape of pixels. */
#include "fixtures.h"

#include <pixfuse/video.h>
#include <string.h>

#define TAGS "stream=pix_fmt,color_space,color_transfer,color_primaries"
#define TONE_MAP "linear(hlg) | gamut(bt2020, bt709) | tonemap(bt2390)"

/* One gray, as a 10-bit code. */
static void make_hdr(const char *path, const char *transfer, int code, const char *more)
{
    ffmpeg("-f lavfi -i 'color=s=64x48:r=10:d=0.2,format=yuv420p10,geq=%d:512:512' -c:v libx265 "
           "-x265-params 'lossless=1:log-level=error%s' -color_primaries bt2020 -color_trc %s "
           "-colorspace bt2020nc %s",
           code, more, transfer, path);
}

/* White at 203 cd/m² comes out at 159 by BT.2390's curve from 1,000, which is 229 in sRGB. */
static void hdr_is_tone_mapped_where_it_would_be_lost(void **state)
{
    (void)state;
    make_hdr("hlg.mov", "arib-std-b67", 721, "");
    static const char *const stills[] = {"a.jpg", "a.bmp", "a.gif", "a.png --depth 8",
                                         "b.png --srgb --depth 8"};
    for (size_t i = 0; i < TEST_COUNT(stills); i++) {
        const char *notices = run_ok("hlg.mov --frames 1 -o %s", stills[i]).err;
        assert_contains(notices, "tone-mapped");
        assert_null(strstr(notices, "colour tags"));
    }
    assert_near(sample_at("a.jpg", 9, 9, 1), 229, 1);
    assert_near(sample_at("a.gif", 9, 9, 1), 229, 1);
    assert_near(sample_at("a.png", 9, 9, 1), 229, 1);
    assert_contains(run_ok("hlg.mov --depth 8 -o sdr.mp4").err, "--transfer keep");
    assert_string_equal(probe("sdr.mp4", "v", TAGS), "yuv420p bt709 bt709 bt709");
    assert_near(sample_at("sdr.mp4", 9, 9, 0), 16 + 219 * 0.9036, 1);
    assert_contains(run_ok("hlg.mov --codec mpeg2video -o old.mkv").err, "tone-mapped");
    /* A still that holds HDR is mapped in its turn. */
    assert_null(strstr(run_ok("hlg.mov --frames 1 -o deep.png").err, "tone-mapped"));
    assert_contains(run_ok("deep.png -o b.jpg").err, "tone-mapped");
    assert_near(sample_at("b.jpg", 9, 9, 1), 229, 1);
    run_ok("hlg.mov --frames 1 -o light.pfm --depth float -f 'linear(hlg)'");
    run_ok("hlg.mov --frames 1 -o light.hdr");
    assert_near(sample_at("light.pfm", 9, 9, 1), 1, 0.01);
    assert_near(sample_at("light.hdr", 9, 9, 1), 1, 0.01);
}

static void the_user_may_see_to_hdr(void **state)
{
    (void)state;
    make_hdr("hlg.mov", "arib-std-b67", 721, "");
    assert_string_equal(run_ok("hlg.mov -o same.mp4").err, "");
    assert_null(strstr(run_ok("hlg.mov --transfer keep --depth 8 -o kept.mp4").err, "tone-mapped"));
    assert_string_equal(probe("kept.mp4", "v", TAGS), "yuv420p bt2020nc arib-std-b67 bt2020");
    assert_null(
        strstr(run_ok("hlg.mov -f '" TONE_MAP " | srgb' --frames 1 -o own.jpg").err, "HDR"));
    assert_near(sample_at("own.jpg", 9, 9, 1), 229, 1);
    assert_contains(run_ok("hlg.mov -f 'tonemap(bt2390)' -o raw.mp4").err, TONE_MAP);
    /* Filters see SDR, unless they are written for HDR. */
    run_ok("hlg.mov -f 'pad(16, 0, 0, 0, orange)' --depth 8 -o padded.png");
    assert_near(sample_at("padded.png", 2, 2, 1), 165, 0);
    run_ok("hlg.mov -f 'linear(hlg) | exposure(-2) | encode(pq)' --depth 8 -o dim.png");
    assert_near(sample_at("dim.png", 9, 9, 1), 137, 1);
    run_ok("hlg.mov -f '$small = resize(32); $input' --frames 1 --save small=small.jpg -o big.mp4");
    assert_near(sample_at("small.jpg", 9, 9, 1), 229, 1);
    assert_near(sample_at("big.mp4", 9, 9, 0), 721, 2);
}

static void a_second_input_is_tone_mapped_to_suit_the_first(void **state)
{
    (void)state;
    make_hdr("hlg.mov", "arib-std-b67", 721, "");
    run_ok("hlg.mov --frames 1 -o deep.png");
    run_ok("--size 64x48 -f 'fill(red)' -o plain.png");
    assert_contains(run_ok("plain.png -f 'blend(\"deep.png\")' -o a.png").err, "tone-mapped");
    assert_near(sample_at("a.png", 9, 9, 1), 229, 1);
    assert_contains(run_ok("plain.png --input top=hlg.mov -f 'blend($top)' -o b.mp4").err,
                    "tone-mapped");
    assert_near(sample_at("b.mp4", 9, 9, 0), 16 + 219 * 229 / 255.0, 1.5);
}

static void the_peak_is_the_files_own(void **state)
{
    (void)state;
    make_hdr("dim.mp4", "smpte2084", 636, ":max-cll=400,100");
    assert_contains(run_ok("dim.mp4 --depth 8 -o dim.png").err, "400 cd/m²");
    assert_near(sample_at("dim.png", 9, 9, 1), 255, 0);
}

static void tags_follow_the_chain(void **state)
{
    (void)state;
    make_hdr("hlg.mov", "arib-std-b67", 721, "");
    run_ok("hlg.mov -f '" TONE_MAP " | encode(bt1886)' -o sdr.mp4");
    assert_string_equal(probe("sdr.mp4", "v", TAGS), "yuv420p bt709 bt709 bt709");
    run_ok("hlg.mov -f '" TONE_MAP " | srgb' -o srgb.mkv");
    assert_string_equal(probe("srgb.mkv", "v", TAGS), "yuv420p bt709 iec61966-2-1 bt709");
    assert_string_equal(run_ok("hlg.mov -f 'linear(hlg) | encode(pq)' -o pq.mp4").err, "");
    assert_string_equal(probe("pq.mp4", "v", TAGS), "yuv420p10le bt2020nc smpte2084 bt2020");
    run_ok("--size 64x48 -f 'fill(gray)' -o plain.png");
    static const char *const inputs[] = {"sdr.mp4", "plain.png"};
    for (size_t i = 0; i < TEST_COUNT(inputs); i++) {
        run_ok("%s -f 'linear | gamut(bt709, bt2020) | encode(hlg)' -o up.mp4", inputs[i]);
        assert_string_equal(probe("up.mp4", "v", TAGS), "yuv420p10le bt2020nc arib-std-b67 bt2020");
    }
    run_ok("plain.png -f 'linear | gamut(bt709, bt2020) | encode(pq)' --depth 16 -o pq.png");
    run_ok("pq.png -o again.mp4");
    assert_string_equal(probe("again.mp4", "v", "stream=color_transfer,color_primaries"),
                        "smpte2084 bt2020");
    run_ok("plain.png -f 'fill([0.8, 0.3, 0.2]) | linear | gamut(srgb, p3) | srgb' -o p3.png");
    run_ok("p3.png --srgb -o back.png");
    assert_near(sample_at("back.png", 1, 1, 0), 204, 1);
    assert_near(sample_at("back.png", 1, 1, 2), 51, 2);
}

/* Fine rows that stand still on the left, and on the right a bar that moves 4 pixels a field. */
#define FIELDS(order)                                                                              \
    "-f lavfi -i "                                                                                 \
    "\"color=s=96x32:r=20:d=0.4,format=yuv420p,geq='if(lt(X,24),60+90*mod(Y,2),if(between(X-4*N,"  \
    "32,47),200,40))':128:128,tinterlace=interleave_" order "\" -r 10 "

static void assert_progressive(const char *path)
{
    pxf_video *video;
    const pxf_frame *frame;
    assert_ok(pxf_video_open(path, NULL, &video, &test_error));
    assert_false(pxf_video_describe(video)->interlaced);
    for (int n = 0; n < 4; n++) {
        assert_ok(pxf_video_read(video, &frame, &test_error));
        assert_non_null(frame);
        for (int i = 0; i < 96 * 32; i++) {
            const int x = i % 96, y = i / 96, bar = x - 8 * n >= 32 && x - 8 * n <= 47;
            assert_near(test_sample(&frame->image, x, y, 0),
                        x < 24 ? 60 + 90 * (y % 2)
                        : bar  ? 200
                               : 40,
                        0);
        }
    }
    pxf_video_close(video);
}

static void deinterlacing_leaves_no_combs_and_all_still_detail(void **state)
{
    (void)state;
    ffmpeg(FIELDS("top") "-field_order tt top.y4m");
    ffmpeg(FIELDS("bottom") "-c:v ffv1 -field_order bb bottom.mkv");
    assert_string_equal(run_ok("top.y4m --deinterlace -o a.y4m").err, "");
    assert_progressive("a.y4m");
    run_ok("bottom.mkv --deinterlace --lossless -o b.mkv");
    assert_progressive("b.mkv");
    run_ok("top.y4m --deinterlace --start 0.2 -o late.png");
    run_ok("a.y4m --page 3 -o third.png");
    shell_ok("cmp late.png third.png && sed '1s/ It/ Ip/' top.y4m > untagged.y4m");
    assert_contains(run_ok("untagged.y4m --deinterlace -o c.y4m").err, "--field-order top");
    assert_string_equal(frame_sums("c.y4m"), frame_sums("untagged.y4m"));
    run_ok("untagged.y4m --field-order top -o d.y4m");
    assert_progressive("d.y4m");
}

static void mixing_fields_gets_a_notice(void **state)
{
    (void)state;
    ffmpeg(FIELDS("top") "-field_order tt in.y4m");
    static const char *const apart[] = {"hue(30)", "flip(both)", "crop(2, 4, 20, 8)",
                                        "resize(48, 32)", "convolve([[1, 2, 1]])"};
    static const char *const mixing[] = {"blur3", "median", "resize(96, 16)", "rotate(5)",
                                         "undistort([99, 99, 48, 16], [0.5, 0, 0, 0])"};
    for (size_t i = 0; i < TEST_COUNT(apart); i++)
        assert_string_equal(run_ok("in.y4m -f '%s' -o out.y4m", apart[i]).err, "");
    for (size_t i = 0; i < TEST_COUNT(mixing); i++) {
        assert_contains(run_ok("in.y4m -f '%s' -o out.y4m", mixing[i]).err, "--deinterlace");
        assert_string_equal(run_ok("in.y4m -f '%s' --deinterlace -o out.y4m", mixing[i]).err, "");
    }
}

static void a_still_has_square_pixels(void **state)
{
    (void)state;
    ffmpeg(MOVIE "-vf setsar=3/2 wide.mp4");
    ffmpeg("-i wide.mp4 -c copy -metadata:s:v rotate=90 turned.mp4");
    static const char *const cases[][2] = {{"wide.mp4", "96 48"},
                                           {"wide.mp4 -f 'thumbnail(48)'", "48 24"},
                                           {"wide.mp4 -f 'resize(30, 30)'", "30 30"},
                                           {"wide.mp4 --input b=wide.mp4 -f 'stack($b)'", "192 48"},
                                           {"turned.mp4", "48 96"}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        assert_string_equal(run_ok("%s --frames 1 -o still.png", cases[i][0]).err, "");
        assert_string_equal(probe("still.png", "v", "stream=width,height"), cases[i][1]);
    }
    run_ok("wide.mp4 -o out.gif");
    assert_string_equal(probe("out.gif", "v", "stream=width,height"), "96 48");
    run_ok("wide.mp4 -o out.mp4");
    assert_string_equal(probe("out.mp4", "v", "stream=width,sample_aspect_ratio"), "64 3:2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        VIDEO_TEST(hdr_is_tone_mapped_where_it_would_be_lost),
        VIDEO_TEST(the_user_may_see_to_hdr),
        VIDEO_TEST(the_peak_is_the_files_own),
        VIDEO_TEST(a_second_input_is_tone_mapped_to_suit_the_first),
        VIDEO_TEST(tags_follow_the_chain),
        VIDEO_TEST(deinterlacing_leaves_no_combs_and_all_still_detail),
        VIDEO_TEST(mixing_fields_gets_a_notice),
        VIDEO_TEST(a_still_has_square_pixels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
