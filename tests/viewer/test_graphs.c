/* Chains with variables, named pictures, draws and memory. */
#include "model/export.h"
#include "model/values.h"
#include "sessions.h"

#include <sys/stat.h>

#define GLOW "k = 0.5; $dark = exposure(-1) | gamma(1); blend($dark, add, opacity=k)"
#define SUM "$sum = blend(previous($sum, start=black), add) | gamma(1)"

static void make_gray(void)
{
    assert_exits(test_pixfuse("run --size 16x8 -f 'fill(\"#404040\")' -o in.png"), 0);
}

/* The picture is the gray `level`, and so is that of the copied command. */
static void assert_gives(uint32_t level, const char *text)
{
    settle();
    if (view_session_problem(&session))
        test_fail("%s: %s", chain_text(), view_session_problem(&session));
    if (text)
        assert_string_equal(chain_text(), text);
    assert_int_equal(shown_colour(), level * 0x010101);
    assert_command_gives_the_picture();
}

static void text_comes_back_from_its_pieces(G_GNUC_UNUSED void **state)
{
    static const char *const texts[] = {
        "a = 1; b = a > 0 || a < -1; gamma(b || a ? 1 : 2) | lut(a;b.cube)",
        "$a = \"x;y|z.png\" | blur; $b = previous($a, start=red); $b | blend($a)",
        "$a = gray; $b = $a;",
        "$a = gray; invert",
        "blur | $a",
        "blur; $a = gray;",
        "blur | a = 1",
    };
    for (size_t i = 0; i < TEST_COUNT(texts); i++) {
        view_steps steps;
        view_steps_init(&steps);
        view_steps_insert(&steps, 0, texts[i]);
        g_autofree char *text = view_steps_text(&steps);
        assert_string_equal(text, texts[i]);
        view_steps_clear(&steps);
    }
}

static void the_graph_lasts_through_every_edit(G_GNUC_UNUSED void **state)
{
    make_gray();
    open_session("in.png", "cpu", GLOW);
    assert_gives(0x50, GLOW);
    assert_true(view_session_override(&session, "k", "1"));
    assert_false(view_session_override(&session, "gamma", "1"));
    view_session_set(&session, step_id(2), "stops", "-2");
    assert_gives(0x50, "k = 1; $dark = exposure(-2) | gamma(1); blend($dark, add, opacity=k)");
    view_session_remove(&session, step_id(3));
    view_session_switch(&session, step_id(2), false);
    assert_gives(0x80, "k = 1; $dark = $input; blend($dark, add, opacity=k)");
    view_session_retype(&session, "j = 2; k = 1; $dark = $input; blend($dark, add, opacity=k)");
    view_session_switch(&session, step_id(3), true);
    view_session_switch(&session, step_id(5), false);
    assert_gives(0x40, "j = 2; k = 1; $dark = $input | exposure(-2); $input");
    view_session_switch(&session, step_id(5), true);
    view_session_move(&session, step_id(3), 1);
    view_session_append(&session, "invert");
    assert_gives(0xaf,
                 "j = 2; k = 1; $dark = $input; exposure(-2) | blend($dark, add, opacity=k) | "
                 "invert");
}

static void a_text_starts_from_the_one_before(G_GNUC_UNUSED void **state)
{
    make_gray();
    open_session("in.png", "cpu", "exposure(1)");
    view_session_append(&session, "$a = blend(previous($a), darken) | blend($input, add, 0.25)");
    view_session_append(&session, "invert");
    const char *whole = "$part1 = exposure(1); $a = $part1 | blend(previous($a, start=$part1), "
                        "darken) | blend($part1, add, 0.25); $a | invert";
    assert_gives(0x5f, whole);
    view_session_retype(&session, whole);
    assert_gives(0x5f, whole);
}

static void the_command_line_defines_and_sets(G_GNUC_UNUSED void **state)
{
    make_gray();
    open_session("in.png", "cpu", "");
    view_session_append_all(
        &session, (const char *[]){"$a = exposure(1); // twice", "blend($a, add) | invert", NULL});
    assert_gives(0x3f, "$a = exposure(1); blend($a, add) | invert");
    assert_true(view_session_override(&session, "-1.chance", "0"));
    assert_true(view_session_override(&session, "exposure.stops", "0"));
    assert_false(view_session_override(&session, "3.chance", "0"));
    assert_gives(0x80, "$a = exposure(0); blend($a, add) | invert(chance=0)");
    view_session_override(&session, "0.stop", "0");
    settle();
    assert_contains(session.notice, "did you mean 'stops'");
}

static void the_test_card_is_the_input_until_a_file_opens(G_GNUC_UNUSED void **state)
{
    make_gray();
    open_session(NULL, "cpu", "invert | blend($input, add)");
    view_session_add_stand_in(&session);
    assert_gives(0xff, "$part1 = testcard; $part1 | invert | blend($part1, add)");
    view_session_open(&session, "in.png");
    assert_gives(0xff, "invert | blend($input, add)");
}

static void a_file_has_its_own_folder_and_lines(G_GNUC_UNUSED void **state)
{
    make_gray();
    test_require(mkdir("looks", 0700) == 0);
    assert_exits(test_pixfuse("run in.png -f 'exposure(-1)' -o looks/paper.png"), 0);
    const char *look =
        "k = 1; // | ;\n$paper = \"paper.png\"\n  | %s;\nblend(%s, add, opacity=k)\n";
    test_write_text("looks/look.txt", test_format(look, "gamma(1)", "$paper"));
    open_session("in.png", "cpu", "@looks/look.txt");
    view_session_override(&session, "k", "0.5");
    view_session_append(&session, "blend(\"in.png\", add)");
    assert_gives(0x90, NULL);
    static const char *const mistakes[][3] = {
        {"gamma(kk)", "$paper", "look.txt: line 3, column 11: "},
        {"gamma(1)", "$papr", "look.txt: line 4: "},
        {"blend($paper)", "$paper", "look.txt: line 3, column 11: "},
    };
    for (size_t i = 0; i < TEST_COUNT(mistakes); i++) {
        save_by_renaming("looks/look.txt", test_format(look, mistakes[i][0], mistakes[i][1]));
        view_session_reload(&session);
        settle();
        assert_contains(view_session_problem(&session), mistakes[i][2]);
        assert_int_equal(shown_colour(), 0x909090);
    }
    save_by_renaming("looks/look.txt", test_format(look, "exposure(1)", "$paper"));
    view_session_reload(&session);
    assert_gives(0xa0, NULL);
}

static void arithmetic_is_told_from_numbers(G_GNUC_UNUSED void **state)
{
    static const char *const values[] = {"2", "-1.5e-3", "[1, -2]", "1/3", "1-2", "k", "[1, k]"};
    for (size_t i = 0; i < TEST_COUNT(values); i++)
        assert_int_equal(view_values_is_computed(&(view_param){.value = values[i], .count = 1}),
                         i >= 3);
    g_autofree char *typed = view_values_from_field((double[]){0}, 1, 0, "random(0, 1)");
    assert_string_equal(typed, "random(0, 1)");
}

static void draws_hold_still(G_GNUC_UNUSED void **state)
{
    make_gray();
    open_session("in.png", "cpu", "k = 0; exposure(random(-1, 1)) | blur(k)");
    const uint32_t level = shown_colour() & 0xff;
    view_session_override(&session, "k", "1");
    assert_gives(level, NULL);
    view_session_append(&session, "flip");
    assert_gives(level, NULL);
}

static void arithmetic_on_the_time_plays(G_GNUC_UNUSED void **state)
{
    open_session(NULL, "cpu", "fill(red) | crop(width=min(16, 1 + frame))");
    AWAIT(session.after.shape.width > 2);
}

static void assert_shows(uint32_t level)
{
    settle();
    assert_null(view_session_problem(&session));
    assert_int_equal(shown_colour(), level * 0x010101);
}

static void make_clip(const char *level, const char *path)
{
    assert_exits(test_pixfuse("run --size 16x16 --frames 20 --fps 500 -f 'expr(\"r = g = b = (%s) "
                              "/ 255\")' -o %s",
                              level, path),
                 0);
}

static void frames_are_remembered_once_and_in_order(G_GNUC_UNUSED void **state)
{
    make_clip("10", "clip.apng");
    open_session("clip.apng", "cpu", SUM);
    /* Each frame is late at this rate, and the loop must start afresh. */
    for (int seen = pictures_made = 0; seen < 50; seen = pictures_made) {
        AWAIT(pictures_made > seen);
        assert_int_equal(shown_colour() & 0xff, 10 * (session.result.moment.frame + 1));
    }
    view_session_play(&session, false);
    view_session_seek(&session, 0);
    assert_shows(10);
    view_session_seek(&session, session.result.moment.duration / 2);
    assert_shows(10);
    view_session_step_frame(&session, true);
    assert_shows(20);
    view_session_set(&session, step_id(1), "opacity", "0");
    assert_shows(10);
    view_session_set(&session, step_id(1), "opacity", "1");
    view_session_append(&session, "flip");
    assert_shows(20);
    view_session_step_frame(&session, true);
    assert_shows(30);
    view_session_retype(&session, "$sum = crop(width=4) | "
                                  "expr('v = v + old.v', old=previous($sum, start=black))");
    assert_shows(10);
}

static void a_second_video_keeps_time(G_GNUC_UNUSED void **state)
{
    make_clip("100", "main.apng");
    make_clip("frame", "main-top.apng");
    open_subject(&(view_subject){.input = "main.apng",
                                 .device = "cpu",
                                 .bindings = (const char *[]){"top={name}-top.apng", NULL}},
                 "blend($top, add)");
    view_session_play(&session, false);
    view_session_seek(&session, session.result.moment.duration * 0.76);
    assert_shows(115);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_comes_back_from_its_pieces),
        cmocka_unit_test(arithmetic_is_told_from_numbers),
        SESSION_TEST(the_graph_lasts_through_every_edit),
        SESSION_TEST(a_text_starts_from_the_one_before),
        SESSION_TEST(the_command_line_defines_and_sets),
        SESSION_TEST(the_test_card_is_the_input_until_a_file_opens),
        SESSION_TEST(a_file_has_its_own_folder_and_lines),
        SESSION_TEST(draws_hold_still),
        SESSION_TEST(arithmetic_on_the_time_plays),
        SESSION_TEST(frames_are_remembered_once_and_in_order),
        SESSION_TEST(a_second_video_keeps_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
