/* Animations through the command and the C interface: frames, delays, loop counts, transparency. */
#include "formats/bytes.h"
#include "formats/format.h"
#include "video/fixtures.h"

#include <string.h>

enum { FRAMES = 5, WIDTH = 16, HEIGHT = 12, PLAYS = 3 };

static const char *const extensions[] = {
    "gif",  "png", "apng", "webp",
#ifdef TEST_AVIF
    "avif",
#endif
#ifdef TEST_JXL
    "jxl",
#endif
};
static const double delays[FRAMES] = {0.03, 0.5, 0.07, 0.07, 1.5};

/* A bar moves over nothing, but for frames 2 and 3, which are equal. */
static pxf_image frame_of(int32_t index, pxf_type type)
{
    int32_t step = index - (index >= 3);
    pxf_image image = TEST_SHAPE(WIDTH, HEIGHT, type, PXF_RGBA);
    image.data = test_keep(pxf_image_bytes(&image));
    assert_ok(pxf_image_resolve(&image, "frame", &image, &test_error));
    test_fill_flat(&image, (double[]){0, 0, 0, 0});
    for (int32_t y = 1; y < HEIGHT; y++)
        for (int32_t x = 3 * step; x < 3 * step + 5; x++)
            for (int c = 0; c < 4; c++)
                test_set_sample(&image, x, y, c,
                                c == 3 ? test_type_max(type) : 50 * step + 20 * c + y);
    return image;
}

static void write_with(const char *path, pxf_type type, const double *seconds,
                       pxf_writer_options options)
{
    pxf_image shape = frame_of(0, type);
    pxf_output *output;
    pxf_writer *writer;
    options.timing = &(pxf_timing){1000, PLAYS};
    options.quality = 100;
    assert_ok(pxf_output_open(path, &output, &test_error));
    assert_ok(
        pxf_writer_open(output, pxf_format_of_path(path), &shape, &options, &writer, &test_error));
    if (options.cover) {
        pxf_image cover = frame_of(FRAMES - 1, type);
        assert_ok(pxf_writer_add_frame(writer, &cover, 0, &test_error));
    }
    for (int32_t i = 0; i < FRAMES; i++) {
        pxf_image frame = frame_of(i, type);
        assert_ok(pxf_writer_add_frame(writer, &frame, seconds[i], &test_error));
    }
    assert_ok(pxf_writer_end_frames(writer, &test_error));
    assert_ok(pxf_output_commit(output, &test_error));
    pxf_writer_close(writer);
    pxf_output_close(output);
}

static const char *write_animation(const char *extension)
{
    const char *path = test_format("in.%s", extension);
    write_with(path, PXF_U8, delays, (pxf_writer_options){0});
    return path;
}

static pxf_file_summary summary_of(const char *path)
{
    pxf_file_summary summary;
    assert_ok(pxf_file_describe(path, NULL, &summary, &test_error));
    return summary;
}

/* With `pixels` they must be exact too. */
static void check_frames(const char *path, const double *seconds, bool pixels)
{
    pxf_video *video;
    const pxf_frame *frame;
    assert_ok(pxf_video_open(path, NULL, &video, &test_error));
    double time = 0;
    for (int32_t i = 0; i < FRAMES; time += seconds[i++]) {
        assert_ok(pxf_video_read(video, &frame, &test_error));
        test_require(frame);
        assert_near(frame->time, time, 1e-9);
        pxf_image wanted = frame_of(i, frame->image.type);
        if (pixels)
            assert_same_pixels(&frame->image, &wanted, path);
    }
    assert_near(pxf_video_describe(video)->duration, time, 1e-9);
    assert_ok(pxf_video_read(video, &frame, &test_error));
    assert_null(frame);
    pxf_video_close(video);
}

static void need_ffmpeg(void)
{
    if (!test_file_exists(test_beside_program("pixfuse-modules/pixfuse-video.so")))
        test_missing("the video module");
}

static void every_format_goes_to_every_other(void **state)
{
    (void)state;
    for (size_t from = 0; from < TEST_COUNT(extensions); from++) {
        const char *input = write_animation(extensions[from]);
        if (strcmp(extensions[from], "jxl") != 0)
            assert_int_equal(pxf_video_detect(input), PXF_VIDEO_FILE);
        for (size_t to = 0; to < TEST_COUNT(extensions); to++) {
            const char *output = test_format("out.%s", extensions[to]);
            assert_string_equal(run_ok("%s --quality 100 -o %s", input, output).err, "");
            check_frames(output, delays, true);
            assert_int_equal(summary_of(output).plays, PLAYS);
        }
    }
}

static void ffmpeg_sees_the_same_frames(void **state)
{
    (void)state;
    for (size_t i = 0; i < 2; i++) {
        const char *input = write_animation(extensions[i]);
        ffmpeg("-y -i %s -vsync passthrough -pix_fmt rgba -vf 'geq=r=r(X\\,Y)*gt(alpha(X\\,Y)\\,0):"
               "g=g(X\\,Y)*gt(alpha(X\\,Y)\\,0):b=b(X\\,Y)*gt(alpha(X\\,Y)\\,0):a=alpha(X\\,Y):i=n'"
               " seen%%d.png",
               input);
        for (int32_t n = 0; n < FRAMES; n++) {
            pxf_image seen, wanted = frame_of(n, PXF_U8);
            assert_ok(
                pxf_image_read(test_format("seen%d.png", n + 1), NULL, &seen, NULL, &test_error));
            assert_same_pixels(&seen, &wanted, input);
            pxf_image_destroy(&seen);
        }
    }
}

static void uneven_delays_survive_video(void **state)
{
    (void)state;
    need_ffmpeg();
    static const char *const containers[] = {"mp4", "mkv", "webm"};
    write_animation("gif");
    for (size_t i = 0; i < TEST_COUNT(containers); i++) {
        assert_contains(run_ok("in.gif -o out.%s", containers[i]).err, "the loop count");
        check_frames(test_format("out.%s", containers[i]), delays, false);
        run_ok("out.%s -o back.webp", containers[i]);
        check_frames("back.webp", delays, false);
        assert_int_equal(summary_of("back.webp").plays, 0);
    }
}

static void rounded_delays_do_not_drift(void **state)
{
    (void)state;
    for (size_t i = 0; i < TEST_COUNT(extensions); i++) {
        const char *output = test_format("out.%s", i == 1 ? "apng" : extensions[i]);
        run_ok("--size 4x4 --frames 300 --fps 30 -o %s", output);
        assert_int_equal(summary_of(output).frames, 300);
        assert_near(summary_of(output).duration, 10, 1e-9);
    }
    assert_contains(run_ok("--size 4x4 --frames 3 --fps 60 -o fast.gif").err, "browsers");
}

static void delays_that_players_ignore_last_a_tenth(void **state)
{
    (void)state;
    write_with("in.gif", PXF_U8, (double[]){0, 0.01, 0.02, 0, 0}, (pxf_writer_options){0});
    check_frames("in.gif", (double[]){0.1, 0.1, 0.02, 0.1, 0.1}, true);
    assert_string_equal(run_ok("in.gif -o out.gif").err, "");
    shell_ok("cmp in.gif out.gif");
}

static void a_source_seeks_both_ways(void **state)
{
    (void)state;
    static const struct {
        double time;
        int32_t index;
    } stops[] = {{0.6, 3}, {0.029, 0}, {99, 4}, {0.03, 1}, {0.03, 1}};
    for (size_t i = 0; i < TEST_COUNT(extensions); i++) {
        pxf_video *video;
        assert_ok(pxf_video_open(write_animation(extensions[i]), NULL, &video, &test_error));
        for (size_t s = 0; s < TEST_COUNT(stops); s++) {
            const pxf_frame *frame;
            pxf_image wanted = frame_of(stops[s].index, PXF_U8);
            assert_ok(pxf_video_seek(video, stops[s].time, &test_error));
            assert_ok(pxf_video_read(video, &frame, &test_error));
            assert_int_equal(frame->index, stops[s].index);
            assert_same_pixels(&frame->image, &wanted, extensions[i]);
        }
        pxf_video_close(video);
    }
}

static void pipes_and_numbered_files_carry_every_frame(void **state)
{
    (void)state;
    const char *program = test_beside_program("pixfuse");
    for (size_t i = 0; i < TEST_COUNT(extensions); i++) {
        shell_ok("cat %s | '%s' run - --format %s --quality 100 -o - | cat >piped",
                 write_animation(extensions[i]), program, extensions[i]);
        check_frames("piped", delays, true);
    }
    assert_contains(run_ok("in.webp -o 'f_%%02d.png'").err, "the delays");
    run_ok("'f_%%02d.png' --fps 5 -o back.gif");
    check_frames("back.gif", (double[]){0.2, 0.2, 0.2, 0.2, 0.2}, true);
    run_ok("in.gif --fps 4 -o even.png");
    check_frames("even.png", (double[]){0.25, 0.25, 0.25, 0.25, 0.25}, true);
}

static void a_later_file_may_bring_colour_and_alpha(void **state)
{
    (void)state;
    run_ok("--size 2x2 -f gray -o f1.png");
    run_ok("%s --page 1 -f 'crop(0, 0, 2, 2)' -o f2.png", write_animation("png"));
    run_ok("'f%%d.png' -o out.apng");
    assert_int_equal(summary_of("out.apng").shape.layout, PXF_RGBA);
}

static void a_page_is_a_still_with_its_own_time(void **state)
{
    (void)state;
    write_animation("gif");
    assert_contains(run_ok("in.gif -o first.bmp").err, "other pages or frames");
    assert_string_equal(
        run_ok("in.gif --page 3 -f 'expr(\"r = time; g = frame / 255; a = 1\")' -o third.png").err,
        "");
    assert_int_equal(summary_of("third.png").frames, 0);
    assert_near(sample_at("third.png", 0, 0, 0), 0.53 * 255, 0.5);
    assert_near(sample_at("third.png", 0, 0, 1), 2, 0);
    assert_string_equal(run_ok("in.gif --frames 2 -o two.webp").err, "");
    assert_int_equal(summary_of("two.webp").frames, 2);
}

static void in_place_keeps_every_frame_or_refuses(void **state)
{
    (void)state;
    shell_ok("mkdir all");
    for (size_t i = 0; i < TEST_COUNT(extensions); i++)
        shell_ok("mv %s all", write_animation(extensions[i]));
    run_ok("all -f 'flip | flip' --in-place -o 'all/{name}.{ext}'");
    for (size_t i = 0; i < TEST_COUNT(extensions); i++) {
        const char *path = test_format("all/in.%s", extensions[i]);
        assert_contains(run("%s --frames 2 --in-place -o %s", path, path).err, "frames");
        assert_contains(run("%s --frames 1 --in-place -o %s", path, path).err, "frames");
        check_frames(path, delays, true);
    }
    assert_int_equal(test_count_files("all"), TEST_COUNT(extensions));
}

static void a_png_keeps_its_still_picture_and_its_depth(void **state)
{
    (void)state;
    write_with("in.png", PXF_U16, delays, (pxf_writer_options){.cover = true});
    assert_string_equal(run_ok("in.png --in-place -o in.png").err, "");
    check_frames("in.png", delays, true);
    pxf_image still, wanted = frame_of(FRAMES - 1, PXF_U16);
    pxf_file_summary summary;
    assert_ok(pxf_image_read("in.png", NULL, &still, &summary, &test_error));
    assert_same_pixels(&still, &wanted, "the still picture");
    assert_int_equal(summary.pages, FRAMES + 1);
    pxf_image_destroy(&still);
    assert_contains(run_ok("in.png -o out.gif").err, "the still picture");
    check_frames("out.gif", delays, false);
}

static void metadata_goes_with_the_frames(void **state)
{
    (void)state;
    static const char xmp[] = "<x:xmpmeta xmlns:x='adobe:ns:meta/'>mine</x:xmpmeta>";
    pxf_metadata metadata = {.xmp = {(const uint8_t *)xmp, sizeof xmp - 1}};
    write_with("in.webp", PXF_U8, delays, (pxf_writer_options){.metadata = &metadata});
    assert_string_equal(run_ok("in.webp -o a.gif").err, "");
    assert_string_equal(run_ok("a.gif -o b.png").err, "");
    assert_string_equal(run_ok("b.png -o c.webp").err, "");
    assert_int_equal(summary_of("c.webp").xmp_bytes, sizeof xmp - 1);
    run_ok("c.webp --strip -o d.gif");
    assert_int_equal(summary_of("d.gif").xmp_bytes, 0);
    assert_int_equal(summary_of("d.gif").plays, PLAYS);
}

static void a_cut_file_fails_unless_its_frames_suffice(void **state)
{
    (void)state;
    for (size_t i = 0; i < 2; i++) {
        shell_ok("head -c -30 %s >cut", write_animation(extensions[i]));
        assert_contains(assert_exits(run("cut -o out.webp"), 1).err, "truncated");
        assert_false(test_file_exists("out.webp"));
        run_ok("cut --frames 3 -o part.webp");
        assert_int_equal(summary_of("part.webp").frames, 3);
    }
}

static void video_goes_whole_into_formats_that_are_not_usually_still(void **state)
{
    (void)state;
    write_y4m("in.y4m", 8, 8, "F10:1", 4, (int[]){50, 128, 128});
    run_ok("in.y4m -o one.png");
    assert_int_equal(summary_of("one.png").frames, 0);
    run_ok("in.y4m -o all.webp");
    assert_int_equal(summary_of("all.webp").frames, 4);
    run_ok("in.y4m --codec gif --quality 50 --depth 16 -o all.gif");
    assert_int_equal(summary_of("all.gif").frames, 4);
    run_ok("in.y4m --codec apng --format apng -o all.png");
    assert_int_equal(summary_of("all.png").frames, 4);
    assert_contains(run("in.y4m --codec h264 -o no.gif").err, "cannot hold h264");
}

static void info_gives_an_animation_the_members_of_a_video(void **state)
{
    (void)state;
    static const char *const members[] = {
        "\"kind\": \"video\"", "\"codec\": \"gif\"",  "\"fps\": 2.3",          "\"duration\": 2.17",
        "\"frames\": 5",       "\"plays\": 3",        "\"pixel_aspect\": 0",   "\"rotation\": 0",
        "\"mirrored\": false", "\"audio_tracks\": 0", "\"subtitle_tracks\": 0"};
    const char *json = test_pixfuse("info %s --json", write_animation("gif")).out;
    for (size_t i = 0; i < TEST_COUNT(members); i++)
        assert_contains(json, members[i]);
    assert_contains(test_pixfuse("info %s --json", write_animation("png")).out,
                    "\"kind\": \"image\"");
    run_ok("--size 2x2 -o still.gif");
    assert_contains(test_pixfuse("info still.gif --json").out, "\"frames\": 1");
}

static void a_transparent_gif_is_resized_in_place(void **state)
{
    (void)state;
    write_animation("gif");
    assert_contains(run_ok("in.gif -f 'resize(7, 5)' --in-place -o in.gif").err,
                    "partial transparency");
    assert_int_equal(summary_of("in.gif").shape.width, 7);
    assert_int_equal(summary_of("in.gif").frames, FRAMES);
    run_ok("%s -f 'blur(1)' --format apng -o misnamed.gif", write_animation("png"));
    assert_contains(assert_exits(run("misnamed.gif --in-place -o misnamed.gif"), 2).err,
                    "partial transparency");
}

/* Makes joined.webp of two plain still files, with the flags for animation and alpha. */
static void join_webp(const char *const stills[2], bool blends)
{
    enum { RIFF_HEAD = 12, FRAME_HEAD = 16, NO_BLEND = 2 };
    uint8_t file[4096] = "RIFF....WEBPVP8X\x0a\0\0\0\x12\0\0\0\x0f\0\0\x0b\0\0ANIM\x06";
    size_t size = 44;
    for (int i = 0; i < 2; i++) {
        size_t bytes;
        const char *still = test_read_file(stills[i], &bytes);
        uint8_t head[8 + FRAME_HEAD] = {'A',
                                        'N',
                                        'M',
                                        'F',
                                        [14] = WIDTH - 1,
                                        [17] = HEIGHT - 1,
                                        [20] = 100,
                                        [23] = blends ? 0 : NO_BLEND};
        bytes -= RIFF_HEAD;
        test_require(size + sizeof head + bytes <= sizeof file);
        pxf_put_number(head + 4, 4, false, (uint32_t)(FRAME_HEAD + bytes));
        memcpy(file + size, head, sizeof head);
        memcpy(file + size + sizeof head, still + RIFF_HEAD, bytes);
        size += sizeof head + bytes;
    }
    pxf_put_number(file + 4, 4, false, (uint32_t)size - 8);
    test_write_file("joined.webp", file, size);
}

static void a_webp_whose_holes_show_earlier_frames_is_opaque(void **state)
{
    (void)state;
    run_ok("--size 16x12 -f 'expr(\"g = 1\")' --lossless -o ground.webp");
    run_ok("%s --page 2 --lossless -o bar.webp", write_animation("png"));
    for (int blends = 0; blends < 2; blends++) {
        join_webp((const char *[]){"ground.webp", "bar.webp"}, blends);
        assert_int_equal(summary_of("joined.webp").shape.layout, blends ? PXF_RGB : PXF_RGBA);
        run_ok("joined.webp --page 2 -o second.png");
        assert_near(sample_at("second.png", 0, 0, blends ? 1 : 3), blends ? 255 : 0, 0);
    }
    join_webp((const char *[]){"bar.webp", "ground.webp"}, true);
    assert_int_equal(summary_of("joined.webp").shape.layout, PXF_RGBA);
}

static void ten_bits_of_video_lose_nothing_in_avif(void **state)
{
    (void)state;
#ifndef TEST_AVIF
    test_missing("the AVIF module");
#endif
    need_ffmpeg();
    ffmpeg(MOVIE "-frames:v 2 -pix_fmt yuv420p10le -c:v ffv1 in.mkv");
    assert_string_equal(run_ok("in.mkv -o out.avif").err, "");
    assert_int_equal(summary_of("out.avif").frames, 2);
    assert_contains(probe("out.avif", "v:0", "stream=pix_fmt"), "p10");
}

static void gif_in_a_movie_gets_a_palette_that_fits(void **state)
{
    (void)state;
    need_ffmpeg();
    /* The first frame's palette comes back in the third. */
    run_ok("--size 16x12 --frames 3 -f 'expr(\"r = x / 50; g = y / 40; b = 0.3 + fract(frame / "
           "2)\")' -o in.apng");
    run_ok("in.apng --codec gif -o out.mov");
    for (int page = 1; page <= 3; page++) {
        run_ok("in.apng --page %d -o wanted.png", page);
        run_ok("out.mov --page %d -o got.png", page);
        assert_exits(test_pixfuse("compare wanted.png got.png"), 0);
    }
    assert_contains(assert_exits(run("in.apng --codec gif --lossless -o no.mov"), 2).err,
                    "--lossless");
}

static void a_lossless_gif_is_exact_or_refused(void **state)
{
    (void)state;
    assert_string_equal(run_ok("%s --lossless -o out.gif", write_animation("webp")).err, "");
    check_frames("out.gif", delays, true);
    run_ok("--size 32x32 -f 'expr(\"r = x / 32; g = y / 32\")' --lossless -o many.webp");
    assert_contains(assert_exits(run("many.webp --lossless -o no.gif"), 2).err, "256 colours");
    assert_contains(assert_exits(run("in.webp -f 'blur(1)' --lossless -o no.gif"), 2).err,
                    "partial");
    assert_false(test_file_exists("no.gif"));
    run_ok("many.webp -o fitted.gif");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        VIDEO_TEST(every_format_goes_to_every_other),
        VIDEO_TEST(ffmpeg_sees_the_same_frames),
        VIDEO_TEST(uneven_delays_survive_video),
        VIDEO_TEST(rounded_delays_do_not_drift),
        VIDEO_TEST(delays_that_players_ignore_last_a_tenth),
        VIDEO_TEST(a_source_seeks_both_ways),
        VIDEO_TEST(pipes_and_numbered_files_carry_every_frame),
        VIDEO_TEST(a_later_file_may_bring_colour_and_alpha),
        VIDEO_TEST(a_page_is_a_still_with_its_own_time),
        VIDEO_TEST(in_place_keeps_every_frame_or_refuses),
        VIDEO_TEST(a_png_keeps_its_still_picture_and_its_depth),
        VIDEO_TEST(metadata_goes_with_the_frames),
        VIDEO_TEST(a_cut_file_fails_unless_its_frames_suffice),
        VIDEO_TEST(video_goes_whole_into_formats_that_are_not_usually_still),
        VIDEO_TEST(info_gives_an_animation_the_members_of_a_video),
        VIDEO_TEST(a_transparent_gif_is_resized_in_place),
        VIDEO_TEST(a_webp_whose_holes_show_earlier_frames_is_opaque),
        VIDEO_TEST(ten_bits_of_video_lose_nothing_in_avif),
        VIDEO_TEST(gif_in_a_movie_gets_a_palette_that_fits),
        VIDEO_TEST(a_lossless_gif_is_exact_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
