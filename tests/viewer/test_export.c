/* The copied command, saving, and the viewer's own command line. */
#include "model/document.h"
#include "model/saving.h"
#include "sessions.h"
#include "shared/text.h"

#include <fcntl.h>
#include <stdio.h>

static void make_card(const char *path)
{
    assert_exits(test_pixfuse("run --size 40x30 -f testcard -o card.png"), 0);
    test_require(rename("card.png", path) == 0);
}

static void the_command_gives_the_same_pixels_for_any_name(G_GNUC_UNUSED void **state)
{
    static const char *const names[] = {
        "it's \"a\" $HOME `id` !x.png", "-o.png",       "a|b,(c)=\\.png",   "{name} %04d 50%.png",
        "two\nlines\t\x1b.png",         "$mask *?.png", "caf\xe9 日本.png", "@look"};
    for (size_t i = 0; i < TEST_COUNT(names); i++) {
        const char *name = test_format("./%s", names[i]);
        make_card(name);
        g_autofree char *quoted = view_text_quote(name);
        open_session(name, "cpu",
                     test_format("flip | blend(%s, opacity=0.3) | invert | gamma", quoted));
        view_session_switch(&session, step_id(2), false);
        view_session_set(&session, step_id(3), "value", "1.2345678");
        settle();
        if (view_session_problem(&session))
            test_fail("%s", view_session_problem(&session));
        assert_command_gives_the_picture();
    }
}

static const char *save(const char *path)
{
    view_saving_start(&session, path, (view_encoding){0});
    settle();
    return session.notice;
}

static void saving_gives_the_picture_or_says_why_not(G_GNUC_UNUSED void **state)
{
    make_card("in.png");
    open_session("in.png", "cpu", "gamma | blur3");
    assert_contains(save("{name} %d.png"), "Saved");
    assert_file_is_the_picture("{name} %d.png");
    assert_contains(save("in.png"), "would replace the input");
    assert_contains(save("out.nothing"), "Not saved");
    assert_contains(save("nowhere/out.png"), "Not saved");
    view_session_set(&session, step_id(0), "value", "3");
    assert_contains(save("late.png"), "Saved");
    assert_file_is_the_picture("late.png");
    view_session_append(&session, "blurr");
    assert_contains(save("out.png"), "Not saved");
    assert_int_equal(test_count_files("."), 3);
}

static void a_video_is_saved_whole_or_as_its_frame(G_GNUC_UNUSED void **state)
{
    assert_exits(test_pixfuse("run --size 16x16 --frames 9 -f 'expr(\"r = frame / 9\")' -o in.y4m"),
                 0);
    open_session("in.y4m", "cpu", "invert");
    view_session_play(&session, false);
    view_session_seek(&session, 0.1);
    settle();
    assert_contains(save("frame.png"), "Saved");
    assert_file_is_the_picture("frame.png");
    assert_string_equal(save("all.y4m"), "Saved all.y4m");
    assert_exits(
        test_pixfuse("run in.y4m -f invert --device cpu -o - --format y4m | cmp - all.y4m"), 0);
}

static void save_as(const char *path, view_encoding encoding)
{
    view_saving_start(&session, path, encoding);
    settle();
    assert_contains(session.notice, "Saved");
}

static void quality_and_codec_reach_the_file(G_GNUC_UNUSED void **state)
{
    make_card("in.png");
    open_session("in.png", "cpu", "invert");
    assert_false(view_saving_offer(&session, "a.png").quality);
    assert_true(view_saving_offer(&session, "a.JPG").quality);
    save_as("a.jpg", (view_encoding){.quality = 20});
    assert_exits(
        test_pixfuse(
            "run in.png -f invert --quality 20 --device cpu -o - --format jpeg | cmp - a.jpg"),
        0);
    save_as("a.webp", (view_encoding){.lossless = true});
    assert_file_is_the_picture("a.webp");

    test_result made = test_pixfuse("run --size 64x64 --frames 2 -f testcard -o in.mkv");
    if (made.status != 0)
        test_missing(made.err);
    open_session("in.mkv", "cpu", "invert");
    view_session_play(&session, false);
    assert_true(g_strv_contains(view_saving_offer(&session, "a.mkv").codecs, "ffv1"));
    save_as("a.mkv", (view_encoding){.quality = 90, .codec = "ffv1"});
    assert_contains(test_pixfuse("info a.mkv").out, "ffv1");
    save_as("b.jpg", (view_encoding){.quality = 5});
    save_as("c.jpg", (view_encoding){.quality = 95});
    assert_exits(test_shell("test $(wc -c <b.jpg) -lt $(wc -c <c.jpg)"), 0);
}

static void a_save_shows_its_progress_and_is_cancelled(G_GNUC_UNUSED void **state)
{
    assert_exits(test_pixfuse("run --size 8x8 --frames 3000 -f 'fill(red)' -o in.y4m"), 0);
    test_write_text("out.y4m", "old");
    open_session("in.y4m", "cpu", "resize(1024) | median(3) | resize(8)");
    view_session_play(&session, false);
    view_saving_start(&session, "out.y4m", (view_encoding){0});
    view_saving *saving = session.saves->data;
    AWAIT(saving->done > 0);
    assert_true(saving->frames);
    assert_int_equal(saving->total, 3000);
    view_saving_cancel(saving);
    settle();
    assert_contains(session.notice, "Cancelled");
    assert_string_equal(test_read_file("out.y4m", NULL), "old");
}

static void an_animation_plays_and_is_saved_whole(G_GNUC_UNUSED void **state)
{
    static const char *const names[] = {"a.gif", "a.apng", "a.webp", "a.avif", "a.jxl"};
    for (size_t i = 0; i < TEST_COUNT(names); i++) {
        test_result made = test_pixfuse(
            "run --size 16x16 --frames 4 --fps 10 -f 'expr(\"r = frame / 4\")' -o %s", names[i]);
        if (made.status != 0)
            test_missing(made.err);
    }
    open_session(names[0], "cpu", "invert");
    view_session_play(&session, false);
    for (size_t i = 0; i < TEST_COUNT(names); i++) {
        view_session_open(&session, names[i]);
        view_session_play(&session, false);
        settle();
        view_session_seek(&session, 0.25);
        settle();
        assert_int_equal(session.result.moment.frame, 2);
        assert_contains(save("frame.png"), "Saved");
        assert_file_is_the_picture("frame.png");
        const char *saved = test_format("saved-%s", names[i]);
        assert_contains(save(saved), "Saved");
        assert_contains(test_pixfuse("info %s --json", saved).out, "\"frames\": 4");
    }
    assert_contains(save("once.y4m"), "the loop count");
}

static void a_moving_linear_picture_is_saved_with_its_curve(G_GNUC_UNUSED void **state)
{
    assert_exits(test_pixfuse("run --size 40x30 -f testcard -o in.hdr"), 0);
    open_session("in.hdr", "cpu", "expr('r = r + min(time, 0)')");
    view_session_play(&session, false);
    view_session_seek(&session, 1);
    settle();
    assert_contains(save("out.png"), "Saved");
    assert_contains(save("out.hdr"), "Saved");
    assert_exits(test_pixfuse("run in.hdr -o wanted.png"), 0);
    assert_exits(test_pixfuse("compare out.png wanted.png --tolerance 1"), 0);
    assert_exits(test_pixfuse("compare out.hdr in.hdr --tolerance 1"), 0);
}

static void a_descriptor_of_the_shell_is_shown_and_saved(G_GNUC_UNUSED void **state)
{
    assert_exits(test_pixfuse("run --size 16x16 --frames 2 -f testcard -o in.y4m"), 0);
    size_t bytes;
    const char *video = test_read_file("in.y4m", &bytes);
    int ends[2];
    test_require(pipe2(ends, O_CLOEXEC) == 0 && write(ends[1], video, bytes) == (ssize_t)bytes);
    int inherited = fcntl(ends[0], F_DUPFD, 63);
    close(ends[0]);
    close(ends[1]);
    open_session(test_format("/dev/fd/%d", inherited), "cpu", "invert");
    AWAIT(session.result.moment.ended || view_session_problem(&session));
    view_session_reload(&session);
    settle();
    close(inherited);
    assert_null(view_session_problem(&session));
    g_autofree char *name = view_export_name(&session), *command = view_export_command(&session);
    assert_contains(command, ".mp4");
    assert_contains(save(name), "Saved");
    assert_file_is_the_picture(name);
}

static void a_wrong_start_is_explained(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *arguments, *words;
        int status;
    } cases[] = {{"", "cannot open a display", 1},      {"missing.png", "missing.png", 1},
                 {"-f @missing.txt", "missing.txt", 1}, {"--size 12", "WxH", 2},
                 {"in.png --size 4x4", "resize", 2},    {"in.png in.png", "one input", 2},
                 {"--input mask", "NAME=FILE", 2},      {"--what", "--what", 2}};
    make_card("in.png");
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        test_result result = test_shell(
            "env -u DISPLAY GDK_BACKEND=x11 LSAN_OPTIONS=detect_leaks=0 \"$PIXFUSE\" view %s",
            cases[i].arguments);
        assert_contains(assert_exits(result, cases[i].status).err, cases[i].words);
    }
}

static void a_frame_has_the_colours_and_the_shape_that_are_shown(G_GNUC_UNUSED void **state)
{
    assert_exits(test_pixfuse("run --size 16x8 -f 'fill(\"#c0603080\")' -o in.png"), 0);
    open_session("in.png", "cpu",
                 "linear | gamut(bt709, bt2020) | srgb | expr('r = r + min(time, 0)')");
    view_session_play(&session, false);
    view_session_seek(&session, 1);
    settle();
    assert_int_not_equal(shown_colour(), 0xc06030);
    assert_contains(save("out.png"), "sRGB");
    assert_exits(test_pixfuse("compare out.png in.png --tolerance 2"), 0);

    assert_exits(test_shell("{ echo 'YUV4MPEG2 W8 H8 F25:1 Ip A2:1 Cmono'; for i in 1 2; do "
                            "echo FRAME; head -c 64 /dev/zero; done; } >in.y4m"),
                 0);
    open_session("in.y4m", "cpu", "invert");
    assert_contains(save("frame.png"), "Saved");
    assert_contains(test_pixfuse("info frame.png").out, "16x8");
}

static void no_save_replaces_a_file_that_the_chain_reads(G_GNUC_UNUSED void **state)
{
    make_card("a.png");
    make_card("b.png");
    assert_exits(test_pixfuse("run --size 40x30 --frames 2 -f testcard -o in.y4m"), 0);
    test_require(symlink("a.png", "link.png") == 0);
    const char *const bindings[] = {"b=b.png", NULL};
    open_subject(&(view_subject){.input = "in.y4m", .device = "cpu", .bindings = bindings},
                 "blend(a.png) | blend($b)");
    view_session_play(&session, false);
    assert_contains(save("link.png"), "a file that the chain reads");
    assert_contains(save("b.png"), "a file that the chain reads");
    assert_false(view_document_save(&session, "a.png"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(the_command_gives_the_same_pixels_for_any_name),
        SESSION_TEST(saving_gives_the_picture_or_says_why_not),
        SESSION_TEST(a_video_is_saved_whole_or_as_its_frame),
        SESSION_TEST(quality_and_codec_reach_the_file),
        SESSION_TEST(a_save_shows_its_progress_and_is_cancelled),
        SESSION_TEST(an_animation_plays_and_is_saved_whole),
        SESSION_TEST(a_moving_linear_picture_is_saved_with_its_curve),
        SESSION_TEST(a_descriptor_of_the_shell_is_shown_and_saved),
        SESSION_TEST(a_wrong_start_is_explained),
        SESSION_TEST(a_frame_has_the_colours_and_the_shape_that_are_shown),
        SESSION_TEST(no_save_replaces_a_file_that_the_chain_reads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
