/* Work in the real window: undoing, saving, graphs, shaders and the special controls. */
#include "windows.h"

#include <signal.h>
#include <string.h>

#define GRAY "fill(\"#404040\")"

enum { PROGRESS = 0x58a6ff }; /* of style.css */

static void open_gray(const char *arguments)
{
    make_image(GRAY, "in.png");
    open_viewer(test_format("in.png %s", arguments));
    AWAIT(desktop_find(SWITCH).count > 0);
}

static void click_beside_switch(int across, int down, int button)
{
    patch first = desktop_find(SWITCH);
    xdotool("mousemove %d %d click %d", first.left + across, first.top + down, button);
}

static bool file_holds(const char *path, const char *text)
{
    return test_file_exists(path) && strcmp(test_read_file(path, NULL), text) == 0;
}

static void a_drag_is_one_change_and_typing_another(void **state)
{
    (void)state;
    open_gray("-f 'gamma(1)'");
    AWAIT(shown_gray() == 0x40 && desktop_find(SLIDER).count > 0);
    patch filled = desktop_find(SLIDER);
    xdotool("mousemove %d %d mousedown 1 mousemove_relative 15 0", filled.right + 4,
            filled.top + 1);
    AWAIT(shown_gray() > 0x50);
    xdotool("mousemove_relative 200 0 mouseup 1");
    AWAIT(shown_gray() == 0xc1);
    enter("alt+1", "2");
    AWAIT(shown_gray() == 0x80);
    xdotool("key ctrl+z");
    AWAIT(shown_gray() == 0xc1);
    xdotool("key ctrl+z");
    AWAIT(shown_gray() == 0x40 && desktop_find(SLIDER).right == filled.right);
    xdotool("key ctrl+shift+z ctrl+y");
    AWAIT(shown_gray() == 0x80);
    click_beside_switch(6, 8, 1);
    AWAIT(shown_gray() == 0x40 && desktop_find(SWITCH).count == 0);
    xdotool("key ctrl+z");
    AWAIT(shown_gray() == 0x80 && desktop_find(SWITCH).count > 0);
    /* With all undone there is nothing to ask about. */
    xdotool("key ctrl+z ctrl+z ctrl+q");
    await_clean_exit();
}

static void unsaved_steps_are_asked_about(void **state)
{
    (void)state;
    test_need_program("xclip");
    test_write_text("look.txt", "// Mine\ngamma(1) // light\n");
    test_write_text("other.txt", "invert");
    open_gray("look.txt");
    AWAIT(desktop_find(SLIDER).count > 0);
    /* What is still being typed counts too. */
    xdotool("key alt+1 type --args 1 2 key ctrl+q");
    answer("^Unsaved", "Escape");
    desktop_focus("pixfuse$");
    AWAIT(shown_gray() == 0x80);
    xdotool("key ctrl+o");
    choose_file("^Open", "ctrl+l", "other.txt");
    answer("^Unsaved", "Return");
    AWAIT(shown_gray() == 0xbf);
    assert_true(file_holds("look.txt", "// Mine\ngamma(2) // light\n"));
    desktop_focus("pixfuse$");
    enter("ctrl+l", "gray");
    xdotool("key ctrl+q");
    answer("^Unsaved", "Return");
    await_clean_exit();
    assert_true(file_holds("other.txt", "gray\n"));
}

static void a_new_chain_and_a_jpeg_are_saved(void **state)
{
    (void)state;
    test_need_program("xclip");
    open_gray("-f invert");
    xdotool("key ctrl+shift+s");
    desktop_focus("^Save the chain");
    accept_dialog("^Save the chain");
    AWAIT(file_holds("chain.txt", "invert\n"));
    AWAIT(shown_gray() == 0xbf);
    xdotool("key ctrl+s");
    choose_file("^Save the result", "ctrl+a", "out.jpg");
    answer("^Quality", "alt+q Home alt+s");
    AWAIT(test_file_exists("out.jpg"));
    assert_exits(
        test_pixfuse("run in.png -f invert --quality 1 -o - --format jpeg | cmp - out.jpg"), 0);
    desktop_focus("pixfuse$");
    quit_viewer();
}

static void a_long_save_is_cancelled(void **state)
{
    (void)state;
    test_need_program("xclip");
    assert_exits(test_pixfuse("run --size 8x8 --frames 3000 -f '" GRAY "' -o in.y4m"), 0);
    open_viewer("in.y4m -f 'resize(1024) | median(3) | resize(512)'");
    AWAIT(shown_gray() >= 0);
    xdotool("key space ctrl+s");
    choose_file("^Save the result", "ctrl+a", "out.gif");
    AWAIT(desktop_find(PROGRESS).count > 0);
    xdotool("key ctrl+period");
    AWAIT(desktop_find(PROGRESS).count == 0);
    quit_viewer();
    assert_false(test_file_exists("out.gif"));
}

static void a_heading_shows_its_picture(void **state)
{
    (void)state;
    open_gray("-f '$a = invert; blend($a, add) | exposure(-1)'");
    AWAIT(shown_gray() == 0x80);
    click_beside_switch(100, -26, 1);
    AWAIT(shown_gray() == 0xbf);
    click_beside_switch(100, -26, 1);
    AWAIT(shown_gray() == 0x80);
    quit_viewer();
}

static void a_curve_gets_a_point_and_loses_it(void **state)
{
    (void)state;
    open_gray("-f 'curves([[0, 0], [1, 1]])'");
    AWAIT(shown_gray() == 0x40 && desktop_find(0xf2f2f2).count > 50);
    click_beside_switch(80, 120, 1);
    AWAIT(shown_gray() > 0x90);
    click_beside_switch(80, 120, 3);
    AWAIT(shown_gray() == 0x40);
    xdotool("key ctrl+z");
    AWAIT(shown_gray() > 0x90);
    quit_viewer();
}

static void a_matrix_has_cells_and_a_formula_an_area(void **state)
{
    (void)state;
    open_gray("-f 'matrix([[1, 0, 0], [0, 1, 0], [0, 0, 1]]) | expr(\"r = r\")'");
    AWAIT(shown_gray() == 0x40);
    enter("alt+1 Tab", "2");
    AWAIT(shows(0xc04040));
    enter("alt+2 ctrl+a", "b = r");
    AWAIT(shows(0xc040c0));
    quit_viewer();
}

static void an_unset_uniform_is_marked_and_entries_are_listed(void **state)
{
    (void)state;
    pxf_device_close(test_device_open_named("opencl", NULL));
    test_write_text("k.cl", "#define AT (int2)(get_global_id(0), get_global_id(1))\n"
                            "kernel void a(write_only image2d_t out, float level) {\n"
                            "  write_imagef(out, AT, (float4)(level, 0, 1, 1)); }\n"
                            "kernel void b(write_only image2d_t out, float level) {\n"
                            "  write_imagef(out, AT, (float4)(level, 1, 0, 1)); }\n");
    make_image(GRAY, "in.png");
    open_viewer_with("PIXFUSE_DEVICE=auto", "k.cl in.png");
    AWAIT(shows(0x0000ff) && desktop_find(CAUTION).count > 100);
    enter("alt+1 Tab Tab", "1");
    AWAIT(shows(0xff00ff));
    int windows = desktop_count_windows();
    xdotool("key alt+1 Return");
    AWAIT(desktop_count_windows() > windows);
    xdotool("key Down Return");
    AWAIT(shows(0xffff00) && desktop_find(CAUTION).count == 0);
    quit_viewer();
}

static void an_isf_shader_opens_with_its_controls(void **state)
{
    (void)state;
    pxf_device_close(test_device_open_named("opengl", NULL));
    test_write_text("a.fs",
                    "/*{\"INPUTS\": [{\"NAME\": \"mode\", \"TYPE\": \"long\", \"VALUES\": [1, 3], "
                    "\"LABELS\": [\"Soft light\", \"Hard, bright\"], \"DEFAULT\": 1},"
                    "{\"NAME\": \"flash\", \"TYPE\": \"event\"}],"
                    "\"PASSES\": [{\"TARGET\": \"kept\", \"PERSISTENT\": true}]}*/\n"
                    "void main() { float lit = flash ? 1.0 : IMG_THIS_PIXEL(kept).b;\n"
                    "  gl_FragColor = vec4(float(mode) * 0.2, 0, lit, 1); }\n");
    open_viewer_with("PIXFUSE_DEVICE=auto", "a.fs --size 64x48");
    AWAIT(shows(0x330000));
    int windows = desktop_count_windows();
    xdotool("key alt+2 Return");
    AWAIT(desktop_count_windows() > windows);
    xdotool("key Down Return");
    AWAIT(shows(0x990000));
    xdotool("key alt+2 Tab Return");
    AWAIT(shows(0x9900ff));
    test_need_program("xclip");
    AWAIT(copies("ctrl+shift+c", "flash=false"));
    assert_true(shows(0x9900ff));
    quit_viewer();
}

static void a_signal_prints_the_unsaved_chain(void **state)
{
    (void)state;
    open_gray("-f 'gamma(1)'");
    enter("ctrl+l", "invert");
    AWAIT(shown_gray() == 0xbf);
    assert_contains(kill_viewer(SIGTERM), "in.png -f invert");
}

static void a_step_is_switched_off_with_what_was_typed(void **state)
{
    (void)state;
    test_write_text("look.txt", "gamma(1)");
    open_gray("look.txt");
    AWAIT(shown_gray() == 0x40 && desktop_find(SLIDER).count > 0);
    const patch toggle = desktop_find(SWITCH);
    xdotool("key alt+1 type --args 1 2 mousemove %d %d mousedown 1", toggle.left + 6,
            toggle.top + 8);
    AWAIT(shown_gray() == 0x80);
    xdotool("mouseup 1");
    AWAIT(shown_gray() == 0x40);
    xdotool("key ctrl+shift+s");
    AWAIT(file_holds("look.txt", "// off: gamma(2)\n"));
    quit_viewer();
}

static void saving_holds_the_frame(void **state)
{
    (void)state;
    open_viewer("--size 64x48 -f 'fill(black) | expr(\"rgb = 0.3 + (frame % 128) / 255\")'");
    AWAIT(shown_gray() > 0x50);
    xdotool("key ctrl+s");
    answer("^Save the result", "Escape");
    desktop_focus("pixfuse$");
    /* Space would stop what was still playing. */
    xdotool("key Home space");
    for (int i = 0; i < 3; i++) {
        const int gray = shown_gray();
        AWAIT(shown_gray() >= 0 && shown_gray() != gray);
    }
    quit_viewer();
}

static void a_control_that_is_scrolled_away_gives_up_the_keyboard(void **state)
{
    (void)state;
    open_gray("-f 'gamma(1) | fit(64, 48) | rotate(0) | pad(0) | fit(64, 48) | resize(64)'");
    AWAIT(shown_gray() == 0x40 && desktop_find(SLIDER).count > 0);
    const patch first = desktop_find(SWITCH);
    /* Leaving the field applies it. */
    xdotool("key alt+1 type --args 1 2 mousemove %d 500 click --repeat 9 --delay 1 5",
            first.left - 8);
    AWAIT(shown_gray() == 0x80 && desktop_find(SWITCH).top != first.top);
    xdotool("key alt+1");
    AWAIT(desktop_find(SWITCH).top == first.top);
    quit_viewer();
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        DESKTOP_TEST(a_drag_is_one_change_and_typing_another),
        DESKTOP_TEST(unsaved_steps_are_asked_about),
        DESKTOP_TEST(a_new_chain_and_a_jpeg_are_saved),
        DESKTOP_TEST(a_long_save_is_cancelled),
        DESKTOP_TEST(a_heading_shows_its_picture),
        DESKTOP_TEST(a_curve_gets_a_point_and_loses_it),
        DESKTOP_TEST(a_matrix_has_cells_and_a_formula_an_area),
        DESKTOP_TEST(an_unset_uniform_is_marked_and_entries_are_listed),
        DESKTOP_TEST(an_isf_shader_opens_with_its_controls),
        DESKTOP_TEST(a_signal_prints_the_unsaved_chain),
        DESKTOP_TEST(a_step_is_switched_off_with_what_was_typed),
        DESKTOP_TEST(saving_holds_the_frame),
        DESKTOP_TEST(a_control_that_is_scrolled_away_gives_up_the_keyboard),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, desktop_close);
}
