/* Files that change under the viewer, kernels that misbehave, and video. */
#include "kernels.h"
#include "sessions.h"

#include <stdio.h>

static void a_saved_kernel_or_include_reloads_and_values_survive(G_GNUC_UNUSED void **state)
{
    test_write_text("k.cl", RED_KERNEL);
    open_session(NULL, software_opencl(), "kernel('k.cl')");
    view_session_set(&session, step_id(0), "level", "0.2");
    AWAIT(shown_colour() == 0x330000);
    save_by_renaming("k.cl", BROKEN_KERNEL);
    AWAIT(problem_has("k.cl:4:"));
    settle();
    assert_int_equal(shown_colour(), 0x330000);
    test_write_text("k.cl", "#include \"paint.h\"\n");
    AWAIT(problem_has("paint.h"));
    test_write_text("paint.h", GREEN_KERNEL);
    AWAIT(shown_colour() == 0x003300);
    save_by_renaming("paint.h", RED_KERNEL);
    AWAIT(shown_colour() == 0x330000);
    assert_null(view_session_problem(&session));
}

#define ISF(colour)                                                                                \
    "/*{\"INPUTS\": [{\"NAME\": \"level\", \"TYPE\": \"float\", \"DEFAULT\": 1}]}*/\n"             \
    "void main() { gl_FragColor = vec4(" colour ", 1); }\n"

static void a_dropped_shader_becomes_a_step_and_reloads(G_GNUC_UNUSED void **state)
{
    open_session(NULL, "auto", "fill(black)");
    view_session_open(&session, test_write_text("paint.fs", ISF("level, 0, 0")));
    AWAIT(shown_colour() == 0xff0000);
    view_session_set(&session, step_id(1), "level", "0.2");
    AWAIT(shown_colour() == 0x330000);
    save_by_renaming("paint.fs", ISF("slip"));
    AWAIT(problem_has("paint.fs:2:"));
    save_by_renaming("paint.fs", ISF("0, level, 0"));
    AWAIT(shown_colour() == 0x003300);
}

static void a_crashing_kernel_keeps_the_picture(G_GNUC_UNUSED void **state)
{
    test_write_text("k.cl", RED_KERNEL);
    open_session(NULL, software_opencl(), "kernel('k.cl')");
    view_session_set(&session, step_id(0), "level", "0.2");
    AWAIT(shown_colour() == 0x330000);
    save_by_renaming("k.cl", CRASHING_KERNEL);
    AWAIT(problem_has("crashed"));
    assert_true(problem_has("k.cl"));
    assert_int_equal(shown_colour(), 0x330000);
    save_by_renaming("k.cl", GREEN_KERNEL);
    AWAIT(shown_colour() == 0x003300);
}

static void another_file_or_entry_brings_its_own_controls(G_GNUC_UNUSED void **state)
{
    test_write_text("old.cl", RED_KERNEL);
    test_write_text("new.cl", GREEN_KERNEL
                    "#define paint other\n#define level blue\n" FILLING_KERNEL("0.0f, 0.0f, blue"));
    open_session(NULL, software_opencl(), "kernel('old.cl')");
    test_require(remove("old.cl") == 0);
    AWAIT(problem_has("old.cl"));
    view_session_set(&session, step_id(0), "file", "new.cl");
    AWAIT(shown_colour() == 0x00ff00);
    view_session_set(&session, step_id(0), "entry", "other");
    settle();
    view_session_set(&session, step_id(0), "blue", "0.2");
    AWAIT(shown_colour() == 0x000033);
}

static bool kernel_is_running(void)
{
    return session.flight.kernel && g_str_has_prefix(session.flight.kernel, PXF_LOG_KERNEL_RUNNING);
}

static void an_endless_kernel_gives_way_or_times_out(G_GNUC_UNUSED void **state)
{
    test_write_text("k.cl", RED_KERNEL);
    open_session(NULL, software_opencl(), "kernel('k.cl')");
    save_by_renaming("k.cl", ENDLESS_KERNEL);
    AWAIT(kernel_is_running() && strstr(session.flight.kernel, "spin"));
    save_by_renaming("k.cl", GREEN_KERNEL);
    AWAIT(shown_colour() == 0x00ff00);
    save_by_renaming("k.cl", ENDLESS_KERNEL);
    AWAIT(kernel_is_running() && strstr(session.flight.kernel, "spin"));
    session.timeout = 0.2;
    AWAIT(problem_has("stopped after 0.2 s while running kernel"));
    assert_int_equal(shown_colour(), 0x00ff00);
}

static void a_chain_file_overrules_only_what_it_changes(G_GNUC_UNUSED void **state)
{
    test_write_text("look.txt", "fill(black)\n| brightness(0.25)\n| gamma(1)\n");
    open_session(NULL, "cpu", "@look.txt");
    view_session_set(&session, step_id(2), "value", "0.5");
    AWAIT(shown_colour() == 0x101010);
    save_by_renaming("look.txt", "fill(black)\n| brightness(0.75)\n| gamma(1)\n");
    AWAIT(shown_colour() == 0x8f8f8f);
    save_by_renaming("look.txt", "fill(black)\n| brightness(0.75)\n| gamm(1)\n");
    AWAIT(problem_has("look.txt: line 3"));
    save_by_renaming("look.txt", "fill(black)\n| brightness(0.25)\n| gamma(1)\n");
    AWAIT(shown_colour() == 0x101010);
    save_by_renaming("look.txt", "fill(black)\n| brightness(0.25)\n| gamma(4)\n");
    AWAIT(shown_colour() == 0xb4b4b4);
}

static void a_saved_image_reloads_and_a_damaged_one_does_not_blank(G_GNUC_UNUSED void **state)
{
    assert_exits(test_pixfuse("run --size 4x4 -f 'fill(red)' -o in.png"), 0);
    open_session("in.png", "cpu", "invert");
    test_write_text("in.png", "\x89PNG\r\n\x1a\n");
    AWAIT(problem_has("in.png"));
    assert_int_equal(shown_colour(), 0x00ffff);
    assert_exits(test_pixfuse("run --size 9x5 -f 'fill(blue)' -o in.png"), 0);
    AWAIT(shown_colour() == 0xffff00);
    assert_int_equal(session.after.shape.width, 9);
}

static void opening_a_file_replaces_the_test_card(G_GNUC_UNUSED void **state)
{
    assert_exits(test_pixfuse("run --size 4x4 -f 'fill(red)' -o in.png"), 0);
    open_session(NULL, "cpu", "invert");
    view_session_add_stand_in(&session);
    assert_string_equal(chain_text(), "testcard | invert");
    view_session_open(&session, "in.png");
    view_session_compare(&session, true);
    settle();
    assert_int_equal(shown_colour(), 0x00ffff);
    assert_memory_equal(session.before.pixels, "\xff\0\0", 3);
}

static void assert_shows_frame(int64_t frame)
{
    settle();
    assert_int_equal(session.result.moment.frame, frame);
    assert_near(shown_colour() & 0xff, frame * 5.0, 2);
}

static void a_video_plays_seeks_steps_and_loops(G_GNUC_UNUSED void **state)
{
    assert_exits(test_pixfuse("run --size 16x16 --frames 50 --fps 25 "
                              "-f 'expr(\"r = g = b = frame / 51\")' -o clip.y4m"),
                 0);
    open_session("clip.y4m", "cpu", "");
    AWAIT(session.result.moment.frame > 0);
    view_session_play(&session, false);
    view_session_seek(&session, 1.21);
    assert_shows_frame(30);
    view_session_step_frame(&session, false);
    assert_shows_frame(29);
    view_session_step_frame(&session, true);
    view_session_step_frame(&session, true);
    assert_shows_frame(31);
    view_session_seek(&session, 99);
    assert_shows_frame(49);
    view_session_play(&session, true);
    AWAIT(session.result.moment.frame < 49);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(a_saved_kernel_or_include_reloads_and_values_survive),
        SESSION_TEST(a_dropped_shader_becomes_a_step_and_reloads),
        SESSION_TEST(a_crashing_kernel_keeps_the_picture),
        SESSION_TEST(another_file_or_entry_brings_its_own_controls),
        SESSION_TEST(an_endless_kernel_gives_way_or_times_out),
        SESSION_TEST(a_chain_file_overrules_only_what_it_changes),
        SESSION_TEST(a_saved_image_reloads_and_a_damaged_one_does_not_blank),
        SESSION_TEST(opening_a_file_replaces_the_test_card),
        SESSION_TEST(a_video_plays_seeks_steps_and_loops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
