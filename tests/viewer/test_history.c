/* Undo and redo, and the chain as a file. */
#include "model/document.h"
#include "model/kinds.h"
#include "sessions.h"

#include <glib/gstdio.h>

static void make_gray(const char *path)
{
    assert_exits(test_pixfuse("run --size 16x8 -f 'fill(\"#404040\")' -o %s", path), 0);
}

static const char *state_text(void)
{
    settle();
    return test_format("%s on %s: %06x", chain_text(), session.subject.input, shown_colour());
}

static const char *save_chain(const char *path)
{
    AWAIT(view_document_is_ready(&session));
    assert_true(view_document_save(&session, path));
    assert_false(view_history_is_unsaved(&session));
    return test_read_file(path, NULL);
}

static void change(int which)
{
    if (which == 0) {
        view_session_set(&session, step_id(0), "value", "2");
    } else if (which == 1) {
        view_session_append(&session, "invert");
    } else if (which == 2) {
        view_session_move(&session, step_id(1), -1);
    } else if (which == 3) {
        view_session_switch(&session, step_id(1), false);
    } else if (which == 4) {
        view_session_retype(&session, "k = 1; exposure(k)");
    } else if (which == 5) {
        view_session_begin_drag(&session);
        for (int tenths = 9; tenths >= 5; tenths--)
            view_session_override(&session, "k", test_format("0.%d", tenths));
        view_session_end_drag(&session);
    } else if (which == 6) {
        view_session_open(&session, "red.png");
    } else if (which == 7) {
        view_session_open(&session, test_write_text("look.txt", "gray | invert"));
    } else if (which == 8) {
        save_by_renaming("look.txt", "gray | exposure(1)");
        AWAIT(strstr(chain_text(), "exposure"));
    } else {
        view_session_remove(&session, step_id(0));
    }
}

static void every_change_is_undone_and_redone(G_GNUC_UNUSED void **state)
{
    enum { CHANGES = 10 };
    make_gray("in.png");
    assert_exits(test_pixfuse("run --size 4x4 -f 'fill(red)' -o red.png"), 0);
    open_session("in.png", "cpu", "gamma(1)");
    const char *states[CHANGES + 1] = {state_text()};
    for (int i = 0; i < CHANGES; i++) {
        change(i);
        states[i + 1] = state_text();
        assert_string_not_equal(states[i + 1], states[i]);
    }
    for (int i = CHANGES; i-- > 0;) {
        view_history_undo(&session);
        assert_string_equal(state_text(), states[i]);
    }
    assert_false(view_history_can_undo(&session) || view_history_is_unsaved(&session));
    for (int i = 1; i <= CHANGES; i++) {
        view_history_redo(&session);
        assert_string_equal(state_text(), states[i]);
    }
    view_history_undo(&session);
    view_session_append(&session, "flip");
    assert_false(view_history_can_redo(&session));
}

static void what_comes_to_nothing_is_no_change(G_GNUC_UNUSED void **state)
{
    open_session(NULL, "cpu", "fill(red) | gamma(2)");
    view_session_set(&session, step_id(1), "value", "-1");
    settle();
    view_session_begin_drag(&session);
    view_session_set(&session, step_id(1), "value", "3");
    view_session_set(&session, step_id(1), "value", "2");
    view_session_end_drag(&session);
    view_session_move(&session, step_id(1), 1);
    assert_false(view_history_can_undo(&session) || view_history_is_unsaved(&session));
}

static void a_file_is_written_as_it_was_read(G_GNUC_UNUSED void **state)
{
    static const char *const texts[] = {
        "// A glow.\n\nk = 0.8;      // how much\n\n// The bright parts\n"
        "$glow = threshold( .8 ) | blur(2);\nblend($glow, add, opacity=k) // last\n\n// End\n",
        "exposure(0.3)\n  | blur(1,   // a | b;\n         edge=mirror)\n  // off: invert // why\n"
        "  | gray\n",
        "// off: invert\ngray\n// off: expr(\"r = 1;\n// off:   g = 0\")\n// off: at night\n",
        "$a = gray;\n// off: invert\nk = 2;\n$input\n// off: flip\n| blend($a)\n",
        "$a = $input;\n// off: gray\n$a\n",
        "// Nothing yet\n",
    };
    make_gray("in.png");
    open_session("in.png", "cpu", "");
    for (size_t i = 0; i < TEST_COUNT(texts); i++) {
        view_session_open(&session, test_write_text("look.txt", texts[i]));
        assert_string_equal(save_chain("look.txt"), texts[i]);
        assert_string_equal(save_chain("copy.txt"), texts[i]);
        settle();
        assert_null(view_session_problem(&session));
    }
}

static void a_changed_graph_opens_as_it_was_saved(G_GNUC_UNUSED void **state)
{
    make_gray("in.png");
    test_write_text("look.txt", "// Title\nk = 1; // one\n$a = invert | gamma(1); // two\n"
                                "exposure(1) | blend($a, // three\n add, k)");
    open_session("in.png", "cpu", "@look.txt");
    view_session_override(&session, "k", "0.25");
    view_session_override(&session, "blend.mode", "screen");
    view_session_switch(&session, step_id(3), false);
    view_session_switch(&session, step_id(5), false);
    view_session_append(&session, "flip");
    assert_true(view_history_is_unsaved(&session));
    assert_string_equal(
        save_chain("look.txt"),
        "// Title\nk = 0.25; // one\n$a = invert;\n// off: gamma(1) // two\n$input\n"
        "// off: exposure(1)\n// three\n| blend($a, screen, k)\n| flip\n");
    const char *saved = state_text();
    assert_exits(test_pixfuse("run in.png -f @look.txt -o out.png"), 0);
    assert_file_is_the_picture("out.png");
    open_session("in.png", "cpu", "@look.txt");
    assert_string_equal(state_text(), saved);
    view_session_switch(&session, step_id(3), true);
    view_session_switch(&session, step_id(5), true);
    assert_string_equal(chain_text(), "k = 0.25; $a = invert | gamma(1); $input | exposure(1) | "
                                      "blend($a, screen, k) | flip");
}

static void files_are_named_from_the_chain_s_folder(G_GNUC_UNUSED void **state)
{
    test_require(g_mkdir_with_parents("looks/art", 0700) == 0 && g_mkdir("other", 0700) == 0);
    make_gray("in.png");
    make_gray("looks/art/a.png");
    test_write_text("looks/look.txt", "$a = \"art/a.png\";\nblend(art/a.png) | blend($a)\n"
                                      "// off: blend('../in.png')\n");
    open_session("in.png", "cpu", "@looks/look.txt");
    view_session_set(&session, step_id(2), "opacity", "0.5");
    view_session_append(&session, "blend(\"looks/art/a.png\", add) | text(\"in.png\", 4)");
    assert_string_equal(save_chain("other/look.txt"),
                        "$a = \"../looks/art/a.png\";\n"
                        "blend(\"../looks/art/a.png\", opacity=0.5) | blend($a)\n"
                        "// off: blend(\"../in.png\")\n"
                        "| blend(\"../looks/art/a.png\", add)\n| text(\"in.png\", 4)\n");
    assert_contains(save_chain("looks/look.txt"), "$a = \"art/a.png\";\nblend(\"art/a.png\", ");
    assert_exits(test_pixfuse("run in.png -f @looks/look.txt -o out.png"), 0);
    settle();
    assert_file_is_the_picture("out.png");
}

static void a_saved_chain_is_the_file_s_from_then_on(G_GNUC_UNUSED void **state)
{
    open_session(NULL, "cpu", "invert | blend($input, add)");
    view_session_add_stand_in(&session);
    view_session_remove(&session, step_id(0));
    view_history_undo(&session);
    view_session_append(&session, "gamma(3)");
    assert_string_equal(save_chain("look.txt"), "invert\n| blend($input, add)\n| gamma(3)\n");
    settle();
    assert_int_equal(shown_colour(), 0xffffff);
    view_history_undo(&session);
    assert_true(view_history_is_unsaved(&session));
    view_history_redo(&session);
    assert_false(view_history_is_unsaved(&session));
    view_history_undo(&session);
    save_by_renaming("look.txt", "gray");
    AWAIT(g_str_equal(chain_text(), "testcard | gray"));
    assert_false(view_history_is_unsaved(&session));
}

static void a_chain_that_is_not_written_stays_unsaved(G_GNUC_UNUSED void **state)
{
    make_gray("in.png");
    open_session("in.png", "cpu", "");
    view_session_append(&session, "invert");
    settle();
    assert_false(view_document_save(&session, "nowhere/look.txt"));
    assert_false(view_document_save(&session, "in.png"));
    assert_contains(session.notice, "would replace the input");
    assert_true(view_history_is_unsaved(&session));
}

static void a_chain_is_known_by_its_text(G_GNUC_UNUSED void **state)
{
    assert_true(view_file_is_chain(test_write_text("a.look", "// void main()\nkernel('k.cl')")));
    assert_true(view_file_is_chain(test_write_text("b", "k = 1; $a = gray; $a")));
    assert_true(view_file_is_chain(test_write_text("c.txt", "gamm(2)")));
    assert_false(view_file_is_chain(test_write_text("d.cl", "kernel void k(int a) {}")));
    assert_false(view_file_is_chain(test_write_text("e.ppm", "P3 1 1 255 1 2 3")));
    assert_false(view_file_is_chain(
        test_write_text("f.txt", "void mainImage(out vec4 c, in vec2 p) { c = vec4(1); }")));
}

static void a_slip_in_typing_loses_nothing(G_GNUC_UNUSED void **state)
{
    test_write_text("look.txt", "blur(2) // a\n// b\n| invert\n| gamma(1) // c\n");
    open_session(NULL, "cpu", "@look.txt");
    view_session_add_stand_in(&session);
    view_session_retype(&session, "testcar | blur(2 | invert | gamma(1)");
    settle();
    view_session_retype(&session, "testcard | blur(3) | invert | gamma(2)");
    assert_string_equal(save_chain("look.txt"), "blur(3) // a\n// b\n| invert\n| gamma(2) // c\n");
}

static void a_file_that_says_the_same_leaves_changes_alone(G_GNUC_UNUSED void **state)
{
    open_session(NULL, "cpu", "");
    view_session_open(&session, test_write_text("look.txt", "gamma(1) | blur(1)"));
    view_session_retype(&session, "gamma(2) | invert");
    view_session_reload(&session);
    settle();
    assert_string_equal(chain_text(), "gamma(2) | invert");
    save_by_renaming("look.txt", "gamma(3)");
    AWAIT(strstr(chain_text(), "gamma(3)"));
    assert_contains(session.notice, "look.txt has changed");
}

static void a_file_is_followed_when_it_goes_or_comes_back(G_GNUC_UNUSED void **state)
{
    make_gray("in.png");
    open_session("in.png", "cpu", "");
    view_session_open(&session, test_write_text("look.txt", "invert"));
    test_require(g_rename("look.txt", "away.txt") == 0);
    AWAIT(view_history_is_unsaved(&session));
    test_require(g_rename("away.txt", "look.txt") == 0);
    AWAIT(!view_history_is_unsaved(&session));

    view_session_open(&session, test_write_text("other.txt", "gray"));
    settle();
    view_session_reload(&session);
    settle();
    save_by_renaming("look.txt", "// New\ninvert");
    view_history_undo(&session);
    AWAIT(session.steps.opening[0]);
    assert_string_equal(save_chain("look.txt"), "// New\ninvert\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(every_change_is_undone_and_redone),
        SESSION_TEST(what_comes_to_nothing_is_no_change),
        SESSION_TEST(a_file_is_written_as_it_was_read),
        SESSION_TEST(a_changed_graph_opens_as_it_was_saved),
        SESSION_TEST(files_are_named_from_the_chain_s_folder),
        SESSION_TEST(a_saved_chain_is_the_file_s_from_then_on),
        SESSION_TEST(a_chain_that_is_not_written_stays_unsaved),
        SESSION_TEST(a_chain_is_known_by_its_text),
        SESSION_TEST(a_slip_in_typing_loses_nothing),
        SESSION_TEST(a_file_that_says_the_same_leaves_changes_alone),
        SESSION_TEST(a_file_is_followed_when_it_goes_or_comes_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
