/* The real window's canvas: drafts, colours, before and after, a crop's handles and the mouse. */
#include "windows.h"

#include <string.h>

enum { RED = 0xff0000, GREEN = 0x00ff00, BLUE = 0x0000ff, YELLOW = 0xffff00, WHITE = 0xffffff };

static bool has_logged(const char *words)
{
    return strstr(test_read_file("log", NULL), words);
}

static void a_slow_chain_is_drafted_and_then_made_exact(void **state)
{
    (void)state;
    open_viewer_with("PIXFUSE_DEVICE=cpu G_MESSAGES_DEBUG=pixfuse-view",
                     "--size 3000x2000 -f 'fill(red)'");
    AWAIT(shows(RED));
    enter("ctrl+l", "fill(lime) | crop(0, 0, 2900)");
    AWAIT(has_logged("draft of") && shows(GREEN));
    AWAIT(has_logged("picture of 2900x2000") && shows(GREEN));
    quit_viewer();
}

/* Display P3 (200, 100, 50) is sRGB (215, 93, 31). */
static void a_profile_is_applied(void **state)
{
    (void)state;
    make_image("fill(black)", "black.png");
    assert_exits(test_pixfuse("run black.png -f 'gamut(bt709, p3) | fill(\"#c86432\")' -o p3.png"),
                 0);
    open_viewer("p3.png");
    AWAIT(shows(0xd75d1f));
    quit_viewer();
}

/* A red band runs across the input, and is yellow after the chain. */
static void before_and_after_line_up(void **state)
{
    (void)state;
    make_image("fill(black) | rectangles([0, 10, 64, 16], red, fill=true)", "in.png");
    open_viewer("in.png -f 'channels(rr0) | crop(4, 6, 50, 30) | flip(vertical) | pad(0, 5, 2)'");
    AWAIT(desktop_find(YELLOW).count > 1000);
    xdotool("key b");
    AWAIT(desktop_find(RED).count > 1000);
    AWAIT(desktop_find(RED).top == desktop_find(YELLOW).top &&
          desktop_find(RED).bottom == desktop_find(YELLOW).bottom);
    quit_viewer();
}

static void a_crop_has_handles(void **state)
{
    (void)state;
    test_need_program("xclip");
    make_image("fill(blue)", "in.png");
    open_viewer("in.png");
    AWAIT(shows(BLUE));
    const patch whole = desktop_find(BLUE);
    const int zoom = (whole.right + 1 - whole.left) / 64;
    enter("ctrl+k", "crop");
    AWAIT(desktop_pixel(whole.left - 2, whole.top - 2) == WHITE);
    xdotool("mousemove %d %d mousedown 1 mousemove_relative %d %d", whole.left, whole.top,
            16 * zoom, 8 * zoom);
    AWAIT(desktop_find(BLUE).left == whole.left + 16 * zoom);
    xdotool("mouseup 1 mousemove %d %d mousedown 1 mousemove_relative -- %d 0", PROBE_X, PROBE_Y,
            -6 * zoom);
    AWAIT(desktop_find(BLUE).left == whole.left + 10 * zoom);
    xdotool("mouseup 1");
    AWAIT(copies("ctrl+c", "crop(10, 8, 48, 40)"));
    xdotool("key ctrl+z");
    AWAIT(copies("ctrl+c", "crop(16, 8, 48, 40)"));
    xdotool("key Return");
    AWAIT(desktop_find(0x000066).count == 0 && shows(BLUE));
    quit_viewer();
}

/* It paints where the mouse is held, and keeps the paint. */
static void a_shader_is_painted_with_the_mouse_and_reset(void **state)
{
    (void)state;
    pxf_device_close(test_device_open_named("opengl", NULL));
    make_image("fill(blue)", "in.png");
    test_write_text("pen.glsl",
                    "void mainImage(out vec4 c, in vec2 p) {\n"
                    "    bool hit = iMouse.z > 0.0 && floor(p) == iMouse.xy;\n"
                    "    c = hit ? vec4(1, 1, 0, 1) : texture(iChannel0, p / iResolution.xy);\n"
                    "}\n");
    open_viewer_with("", "in.png -f '$page = previous($page) | shader(\"pen.glsl\"); $page'");
    AWAIT(shows(BLUE));
    xdotool("mousemove %d %d click 1", PROBE_X - 200, PROBE_Y - 100);
    AWAIT(desktop_pixel(PROBE_X - 200, PROBE_Y - 100) == YELLOW);
    xdotool("mousemove %d %d mousedown 1 mousemove %d %d", PROBE_X, PROBE_Y, PROBE_X, PROBE_Y + 90);
    AWAIT(desktop_pixel(PROBE_X, PROBE_Y + 90) == YELLOW);
    assert_int_equal(desktop_pixel(PROBE_X - 200, PROBE_Y - 100), YELLOW);
    xdotool("mouseup 1 key Home");
    AWAIT(desktop_find(YELLOW).count == 0 && shows(BLUE));
    quit_viewer();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DESKTOP_TEST(a_slow_chain_is_drafted_and_then_made_exact),
        DESKTOP_TEST(a_profile_is_applied),
        DESKTOP_TEST(before_and_after_line_up),
        DESKTOP_TEST(a_crop_has_handles),
        DESKTOP_TEST(a_shader_is_painted_with_the_mouse_and_reset),
    };
    return cmocka_run_group_tests(tests, NULL, desktop_close);
}
