/* The real window, worked by keyboard and mouse and judged by what is on the screen. */
#include "kernels.h"
#include "windows.h"

#include <stdio.h>
#include <string.h>

enum { YELLOW_BAR = 0xe0e01f }; /* of the test card */

static void it_opens_on_the_test_card(void **state)
{
    (void)state;
    test_need_program("xclip");
    open_viewer("");
    AWAIT(desktop_find(SLIDER).count > 0);
    AWAIT(copies("ctrl+c", "pixfuse run --size 1920x1080 -f 'testcard | gamma(2.2)' -o "));
    enter("alt+2", "1");
    AWAIT(desktop_find(YELLOW_BAR).count > 3000);
    quit_viewer();
}

static void gamma_is_typed_and_dragged_and_the_text_follows(void **state)
{
    (void)state;
    test_need_program("xclip");
    make_image("fill(\"#404040\")", "in.png");
    open_viewer("in.png -f 'gamma(1)'");
    AWAIT(shown_gray() == 0x40);
    enter("alt+1", "2");
    AWAIT(shown_gray() == 0x80);
    AWAIT(copies("ctrl+l ctrl+c", "gamma(2)"));
    patch filled = desktop_find(SLIDER);
    xdotool("mousemove %d %d mousedown 1 mousemove_relative 25 0", filled.right + 4,
            filled.top + 1);
    AWAIT(shown_gray() > 0x88);
    xdotool("mouseup 1");
    enter("ctrl+l", "gamma(1)");
    AWAIT(shown_gray() == 0x40 && desktop_find(SLIDER).right < filled.right);
    quit_viewer();
}

static void a_graph_has_sliders_and_keeps_its_arithmetic(void **state)
{
    (void)state;
    test_need_program("xclip");
    make_image("fill(\"#404040\")", "in.png");
    open_viewer("in.png --set k=0.5 --seed 12 -f 'k = 0; $a = exposure(min(0, random(1, 2))); "
                "blend($a, add, opacity=k)'");
    AWAIT(shown_gray() == 0x60);
    enter("alt+1", "1");
    AWAIT(shown_gray() == 0x80);
    enter("alt+2", "min(-k, random(1, 2))");
    AWAIT(shown_gray() == 0x60);
    AWAIT(copies("Escape ctrl+c", "-f 'k = 1; $a = exposure(min(-k, random(1, 2))); "
                                  "blend($a, add, opacity=k)' --seed 12 "));
    enter("ctrl+l", "$a = exposure(1); $b = invert; $a");
    AWAIT(shown_gray() == 0x80);
    quit_viewer();
}

static void steps_are_added_switched_and_compared(void **state)
{
    (void)state;
    make_image("fill(red)", "in.png");
    open_viewer("in.png");
    AWAIT(shows(0xff0000));
    enter("ctrl+k", "inv");
    AWAIT(shows(0x00ffff) && desktop_find(SWITCH).count > 0);
    xdotool("key b");
    AWAIT(desktop_find(0xff0000).count > PICTURE_PIXELS && shows(0x00ffff));
    int split = desktop_find(0xff0000).right;
    xdotool("mousemove %d %d mousedown 1 mousemove %d %d mouseup 1", split, PROBE_Y, PROBE_X + 50,
            PROBE_Y);
    AWAIT(shows(0xff0000));
    xdotool("key b");
    AWAIT(shows(0x00ffff));
    patch on = desktop_find(SWITCH);
    xdotool("mousemove %d %d click 1", on.left + 6, (on.top + on.bottom) / 2);
    AWAIT(shows(0xff0000));
    xdotool("key 1");
    AWAIT(desktop_find(0xff0000).count == 64 * 48);
    xdotool("key plus");
    AWAIT(desktop_find(0xff0000).count == 128 * 96);
    quit_viewer();
}

static void the_keyboard_enters_a_step_that_typing_removes(void **state)
{
    (void)state;
    make_image("fill(red)", "in.png");
    open_viewer("in.png -f 'gamma(1)'");
    AWAIT(shows(0xff0000) && desktop_find(SLIDER).count > 0);
    xdotool("key ctrl+l type --delay 2 --args 1 invert key alt+1");
    AWAIT(shows(0x00ffff));
    quit_viewer();
}

static void a_reload_removes_a_menu_that_is_open(void **state)
{
    (void)state;
    make_image("fill(red)", "in.png");
    test_write_text("look.txt", "flip");
    open_viewer("in.png -f @look.txt");
    AWAIT(shows(0xff0000));
    int windows = desktop_count_windows();
    xdotool("key alt+1 Return");
    AWAIT(desktop_count_windows() > windows);
    test_write_text("look.txt", "invert");
    AWAIT(shows(0x00ffff));
    xdotool("key 1");
    AWAIT(desktop_find(0x00ffff).count == 64 * 48);
    quit_viewer();
}

static void save_kernel(const char *text)
{
    test_require(rename(test_write_text("k.cl~", text), "k.cl") == 0);
}

static void a_saved_kernel_reloads_and_a_bad_one_does_not_blank(void **state)
{
    (void)state;
    pxf_device_close(test_device_open_named("opencl", NULL));
    save_kernel(RED_KERNEL);
    open_viewer_with("PIXFUSE_DEVICE=auto", "--size 64x48 -f 'kernel(\"k.cl\")'");
    AWAIT(shows(0xff0000));
    enter("alt+2", "0.4");
    AWAIT(shows(0x660000));
    save_kernel(BROKEN_KERNEL);
    AWAIT(desktop_find(PROBLEM).count > 1000);
    assert_contains(test_read_file("log", NULL), "k.cl:4:");
    assert_true(shows(0x660000));
    save_kernel(GREEN_KERNEL);
    AWAIT(shows(0x006600) && desktop_find(PROBLEM).count < 100);
    quit_viewer();
}

static void await_another_gray(void)
{
    int first, next;
    AWAIT((first = shown_gray()) >= 0);
    AWAIT((next = shown_gray()) >= 0 && next != first);
}

static void a_video_advances_pauses_and_steps(void **state)
{
    (void)state;
    make_image("expr(\"r = g = b = (80 + frame * 10) / 255\") | gray", "f%02d.png --frames 12");
    open_viewer("f%02d.png");
    await_another_gray();
    xdotool("key space Home period period period");
    AWAIT(shown_gray() == 110);
    xdotool("key comma");
    AWAIT(shown_gray() == 100);
    xdotool("key space");
    AWAIT(shown_gray() > 110);
    quit_viewer();
}

static void a_camera_is_shown_live(void **state)
{
    (void)state;
    const char *camera = test_beside_program("stand_in_camera.so");
    if (!test_file_exists(camera))
        test_skip("cameras are not built");
    open_viewer_with(test_format("LD_PRELOAD='%s' ASAN_OPTIONS=verify_asan_link_order=0", camera),
                     "/dev/video0 --size 160x120 --device cpu -f 'gray | levels(-1, 2)'");
    await_another_gray();
    quit_viewer();
}

static void files_are_dropped_opened_and_saved(void **state)
{
    (void)state;
    test_need_program("xclip");
    make_image("fill(red)", "red.png");
    make_image("fill(blue)", "blue.png");
    open_viewer("--size 64x48 -f 'fill(lime)'");
    AWAIT(shows(0x00ff00));
    enter("ctrl+l", "invert");
    desktop_launch(test_format("'%s' red.png", test_beside_program("test_drag_source")));
    AWAIT(desktop_find(0xff00ff).count > 10000);
    AWAIT((
        xdotool("mousemove 20 20 mousedown 1 sleep 0.2 mousemove 60 60 sleep 0.1 mousemove 300 300 "
                "sleep 0.1 mousemove 310 310 sleep 0.1 mouseup 1"),
        desktop_has_window("^red.png")));
    AWAIT(shows(0x00ffff));

    desktop_focus("pixfuse$");
    xdotool("key ctrl+o");
    choose_file("^Open", "ctrl+l", "blue.png");
    AWAIT(shows(0xffff00));

    xdotool("key ctrl+s");
    desktop_focus("^Save");
    accept_dialog("^Save");
    AWAIT(test_file_exists("blue-filtered.png"));
    make_image("fill(yellow)", "wanted.png");
    assert_exits(test_pixfuse("compare blue-filtered.png wanted.png"), 0);
    quit_viewer();
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        DESKTOP_TEST(it_opens_on_the_test_card),
        DESKTOP_TEST(gamma_is_typed_and_dragged_and_the_text_follows),
        DESKTOP_TEST(a_graph_has_sliders_and_keeps_its_arithmetic),
        DESKTOP_TEST(steps_are_added_switched_and_compared),
        DESKTOP_TEST(the_keyboard_enters_a_step_that_typing_removes),
        DESKTOP_TEST(a_reload_removes_a_menu_that_is_open),
        DESKTOP_TEST(a_saved_kernel_reloads_and_a_bad_one_does_not_blank),
        DESKTOP_TEST(a_video_advances_pauses_and_steps),
        DESKTOP_TEST(a_camera_is_shown_live),
        DESKTOP_TEST(files_are_dropped_opened_and_saved),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, desktop_close);
}
