/* From a picture to the screen: zoom, pan, alpha, the value under the pointer, the histogram. */
#include "model/display.h"
#include "model/paint.h"
#include "sessions.h"

#include <sys/stat.h>

enum { SIDE = 32 };

static uint32_t screen[SIDE][SIDE];

static view_viewport viewport_for(const view_picture *picture)
{
    return (view_viewport){
        .width = SIDE, .height = SIDE, .picture = {picture->shape.width, picture->shape.height, 1}};
}

static void paint(const view_viewport *port, const view_picture *picture)
{
    memset(screen, 0, sizeof screen);
    view_paint(&(view_screen){screen[0], SIDE, SIDE, VIEW_FINE_TAPS}, picture, NULL,
               view_viewport_place(port), 0, SIDE);
}

static void magnified_pixels_are_squares(G_GNUC_UNUSED void **state)
{
    view_picture picture = {{2, 1, PXF_U8, 3, false}, (uint8_t[]){255, 0, 0, 0, 0, 255}};
    view_viewport port = viewport_for(&picture);
    paint(&port, &picture);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            assert_int_equal(screen[y][x], y < 8 || y >= 24 ? 0 : x < 16 ? 0xffff0000 : 0xff0000ff);
}

static void shrinking_averages(G_GNUC_UNUSED void **state)
{
    view_picture picture = {{4 * SIDE, 4 * SIDE, PXF_U8, 1, false},
                            test_keep((size_t)16 * SIDE * SIDE)};
    for (int i = 0; i < 16 * SIDE * SIDE; i += 4)
        picture.pixels[i] = 200;
    view_viewport port = viewport_for(&picture);
    paint(&port, &picture);
    assert_int_equal(screen[7][9], 0xff323232);
}

static void a_checkerboard_lies_under_alpha(G_GNUC_UNUSED void **state)
{
    uint16_t clear_then_opaque[] = {65535, 0, 65535, 65535};
    view_picture picture = {{1, 2, PXF_U16, 2, false}, (uint8_t *)clear_then_opaque};
    view_viewport port = viewport_for(&picture);
    paint(&port, &picture);
    assert_int_equal(screen[0][8], 0xff999999);
    assert_int_equal(screen[0][16], 0xff666666);
    assert_int_equal(screen[8][8], 0xff666666);
    assert_int_equal(screen[20][8], 0xffffffff);
}

static void linear_light_is_shown_through_the_curve(G_GNUC_UNUSED void **state)
{
    float samples[] = {0.5F, NAN, 7};
    view_picture picture = {{1, 1, PXF_F32, 3, true}, (uint8_t *)samples};
    view_viewport port = viewport_for(&picture);
    paint(&port, &picture);
    assert_int_equal(screen[0][0], 0xffbc00ff);
}

static void assert_under_pointer(const view_viewport *port, double x, double y, const char *wanted)
{
    session.port = *port;
    g_autofree char *text = view_display_describe(&session, VIEW_AFTER, x, y);
    assert_string_equal(text, wanted);
}

static void zooming_keeps_what_is_under_the_pointer(G_GNUC_UNUSED void **state)
{
    open_session(NULL, "cpu", "expr('r = x / 255; g = y / 255; b = 1')");
    view_viewport port = viewport_for(&session.after);
    assert_under_pointer(&port, 7, 2, "");
    assert_under_pointer(&port, 7, 19, "3, 5   R   3  G   5  B 255");
    view_viewport_zoom(&port, 16, 7, 19);
    assert_under_pointer(&port, 7, 19, "3, 5   R   3  G   5  B 255");
    view_viewport_pan(&port, -32, 16);
    assert_under_pointer(&port, 7, 19, "5, 4   R   5  G   4  B 255");
    view_viewport_pan(&port, 9999, 9999);
    assert_under_pointer(&port, 0, 0, "0, 0   R   0  G   0  B 255");
}

static void the_histogram_counts_each_colour(G_GNUC_UNUSED void **state)
{
    open_session(NULL, "cpu", "expr('r = x / 255; g = y / 255; b = 1')");
    assert_int_equal(session.result.histogram[0][15], 8);
    assert_int_equal(session.result.histogram[0][16], 0);
    assert_int_equal(session.result.histogram[1][7], 16);
    assert_int_equal(session.result.histogram[2][255], 128);
}

static void a_wholly_transparent_picture_is_explained(G_GNUC_UNUSED void **state)
{
    open_session(NULL, "cpu", "fill(black) | channels(rgb1)");
    assert_null(session.notice);
    open_session(NULL, "cpu", "fill(red) | channels(rgb0)");
    assert_non_null(session.notice);
    assert_contains(session.notice, "transparent");
}

static int64_t shared_bytes(void)
{
    int64_t bytes = 0;
    for (int i = 0; i < VIEW_SLOTS; i++) {
        struct stat file;
        test_require(fstat(session.link.slots[i].fd, &file) == 0);
        bytes += file.st_blocks * 512;
    }
    return bytes;
}

static void a_large_picture_gives_its_memory_back(G_GNUC_UNUSED void **state)
{
    open_session(NULL, "cpu", "fill(red) | resize(2048, 2048, method=nearest)");
    int64_t large = shared_bytes();
    assert_true(large >= 2048 * 2048 * 3);
    view_session_set(&session, step_id(1), "height", "4");
    settle();
    view_session_set(&session, step_id(1), "height", "8");
    settle();
    assert_true(shared_bytes() < large / 2);
    assert_int_equal(shown_colour(), 0xff0000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(magnified_pixels_are_squares),
        cmocka_unit_test(shrinking_averages),
        cmocka_unit_test(a_checkerboard_lies_under_alpha),
        cmocka_unit_test(linear_light_is_shown_through_the_curve),
        SESSION_TEST(zooming_keeps_what_is_under_the_pointer),
        SESSION_TEST(the_histogram_counts_each_colour),
        SESSION_TEST(a_wholly_transparent_picture_is_explained),
        SESSION_TEST(a_large_picture_gives_its_memory_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
