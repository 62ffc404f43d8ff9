/* What the worker tells of steps, and what it makes for the screen: drafts, colours, the mouse. */
#include "model/crop.h"
#include "model/display.h"
#include "model/paint.h"
#include "model/player.h"
#include "model/pointer.h"
#include "model/saving.h"
#include "sessions.h"

#include <string.h>

enum { WIDTH = 96, HEIGHT = 64 };

static uint32_t screen[HEIGHT][WIDTH];

static void paint(int32_t side)
{
    session.port.width = WIDTH;
    session.port.height = HEIGHT;
    memset(screen, 0, sizeof screen);
    view_paint_side(&(view_screen){screen[0], WIDTH, HEIGHT, VIEW_FINE_TAPS}, &session, side, 0,
                    WIDTH);
}

static void assert_colour_near(uint32_t got, uint32_t wanted, int codes)
{
    for (int shift = 0; shift < 24; shift += 8)
        if (abs((int)(got >> shift & 255) - (int)(wanted >> shift & 255)) > codes)
            test_fail("the colour is %06x, not %06x", got & 0xffffff, wanted & 0xffffff);
}

static const view_sketch *sketch_of(guint index)
{
    return view_steps_at(&session.steps, index)->sketch;
}

static const view_param *param_of(guint index, const char *name)
{
    const view_param *param = view_step_param(view_steps_at(&session.steps, index), name);
    test_require(param);
    return param;
}

static void open_shader(const char *name, const char *code, const char *rest)
{
    pxf_device_close(test_device_open_named("opengl", NULL));
    test_write_text(name, code);
    open_session(NULL, "opengl", test_format("shader(\"%s\")%s", name, rest));
    view_session_play(&session, false);
    settle();
    assert_null(view_session_problem(&session));
}

static void steps_tell_their_sizes_and_any_picture_is_shown(G_GNUC_UNUSED void **state)
{
    open_session(NULL, "cpu", "$a = fill(red) | pad(4); fill(blue) | resize(8) | blend($input)");
    assert_int_equal(session.result_width, 8);
    assert_int_equal(sketch_of(5)->input_width, 16);
    view_session_show(&session, "$a");
    settle();
    assert_int_equal(session.after.shape.width, 20);
    assert_int_equal(sketch_of(2)->width, 20);
    assert_int_equal(session.result_width, 8);
    assert_false(view_session_is_exact(&session));
    view_session_show(&session, NULL);
    settle();
    assert_int_equal(session.after.shape.width, 8);
    assert_true(view_session_is_exact(&session));
    view_session_show(&session, "$a");
    view_session_retype(&session, "fill(blue)");
    settle();
    assert_true(view_session_is_exact(&session));
}

static void an_unset_value_explains_the_picture_until_it_is_set(G_GNUC_UNUSED void **state)
{
    test_write_text("k.cl", "__attribute__((reqd_work_group_size(1, 1, 1)))\n"
                            "kernel void one(write_only image2d_t out, float level)\n"
                            "{ write_imagef(out, (int2)(0, 0), (float4)(level)); }\n"
                            "kernel void two(write_only image2d_t out) {}\n");
    open_session(NULL, software_opencl(), "kernel(\"k.cl\", entry=one, alpha=drop)");
    assert_string_equal(param_of(0, "entry")->choices[1], "two");
    assert_true(param_of(0, "level")->unset);
    assert_int_equal(sketch_of(0)->notice_count, 2);
    assert_string_equal(sketch_of(0)->notices[0].param, "level");
    assert_false(sketch_of(0)->notices[0].remark);
    assert_true(sketch_of(0)->notices[1].remark);
    assert_null(session.notice);
    view_session_set(&session, step_id(0), "level", "1");
    settle();
    assert_false(param_of(0, "level")->unset);
    assert_int_equal(sketch_of(0)->notice_count, 1);
}

static void isf_inputs_are_described(G_GNUC_UNUSED void **state)
{
    open_shader("a.fs",
                "/*{\"INPUTS\": [{\"NAME\": \"kind\", \"TYPE\": \"long\", \"LABEL\": \"The kind\", "
                "\"VALUES\": [3, 7], \"LABELS\": [\"Soft\", \"Hard\"], \"DEFAULT\": 7}, "
                "{\"NAME\": \"go\", \"TYPE\": \"event\"}]}*/\n"
                "void main() { gl_FragColor = vec4(float(kind) / 255.0, float(go), 0, 1); }",
                "");
    const view_param *kind = param_of(0, "kind");
    assert_string_equal(kind->label, "The kind");
    assert_int_equal(kind->choice_count, 2);
    assert_near(kind->choice_numbers[1], 7, 0);
    assert_true(param_of(0, "go")->momentary);
}

/* A chain that has not been timed gets a draft, on a picture as large as this. */
static void open_large(const char *chain)
{
    open_subject(&(view_subject){.width = 1440, .height = 960, .device = "cpu"}, "");
    paint(VIEW_AFTER);
    view_session_retype(&session, chain);
}

static void a_draft_comes_first_and_gives_no_samples(G_GNUC_UNUSED void **state)
{
    open_large("expr('r = x / width; g = y / height; b = x > 700') | blur(40)");
    AWAIT(session.result.is_draft);
    assert_int_equal(session.drafts[VIEW_AFTER].picture.shape.width, WIDTH);
    assert_false(view_session_is_exact(&session));
    g_autofree char *place = view_display_describe(&session, VIEW_AFTER, 48, 32);
    assert_string_equal(place, "727, 487 ");
    paint(VIEW_AFTER);
    const uint32_t drafted = screen[32][49];
    settle();
    assert_true(view_session_is_exact(&session));
    paint(VIEW_AFTER);
    assert_colour_near(drafted, screen[32][49], 8);
    assert_command_gives_the_picture();
}

static void zoomed_in_a_draft_is_the_part_on_the_screen(G_GNUC_UNUSED void **state)
{
    open_large("testcard | blur(3) | flip");
    view_viewport_zoom(&session.port, 2, 30, 20);
    view_session_compare(&session, true);
    AWAIT(session.result.is_draft);
    assert_true(session.drafts[VIEW_AFTER].picture.shape.width <= WIDTH / 2 + 1);
    uint32_t drafted[VIEW_SIDES][HEIGHT][WIDTH];
    for (int32_t side = 0; side < VIEW_SIDES; side++) {
        paint(side);
        memcpy(drafted[side], screen, sizeof screen);
    }
    settle();
    for (int32_t side = 0; side < VIEW_SIDES; side++) {
        paint(side);
        assert_memory_equal(drafted[side], screen, sizeof screen);
    }
}

static void a_change_cancels_a_refinement(G_GNUC_UNUSED void **state)
{
    open_large("testcard | bilateral(8)");
    AWAIT(session.flight.active && session.flight.refines);
    const GSubprocess *worker = session.link.process;
    view_session_retype(&session, "fill(lime)");
    AWAIT(!session.flight.active);
    assert_int_equal(shown_colour(), 0);
    settle();
    assert_int_equal(shown_colour(), 0x00ff00);
    assert_ptr_equal(session.link.process, worker);
}

static void a_picture_that_turns_out_slow_gives_way_to_a_draft(G_GNUC_UNUSED void **state)
{
    open_subject(&(view_subject){.width = 1000, .height = 1000, .device = "cpu"}, "");
    paint(VIEW_AFTER);
    view_session_retype(&session, "testcard | bilateral(16)");
    AWAIT(session.flight.active);
    view_session_set(&session, step_id(1), "range", "0.2");
    AWAIT(session.result.is_draft);
    assert_int_equal(shown_colour(), 0);
}

static void a_frame_is_saved_as_the_result_whatever_is_shown(G_GNUC_UNUSED void **state)
{
    open_session(NULL, "cpu", "$a = fill(red); $a | brightness(time / 100) | crop(2, 2, 4, 4)");
    view_session_play(&session, false);
    view_session_seek(&session, 1);
    view_session_show(&session, "$a");
    settle();
    view_saving_start(&session, "frame.png", (view_encoding){0});
    settle();
    assert_int_equal(session.after.shape.width, 4);
    assert_file_is_the_picture("frame.png");
}

static uint32_t first_pixel_of(const char *path)
{
    pxf_image image;
    assert_ok(pxf_image_read(path, NULL, &image, NULL, &test_error));
    const uint8_t *pixel = image.data;
    const uint32_t colour = (uint32_t)pixel[0] << 16 | pixel[1] << 8 | pixel[2];
    pxf_image_destroy(&image);
    return colour;
}

static void the_screen_has_what_a_conversion_to_srgb_gives(G_GNUC_UNUSED void **state)
{
    static const char *const files[][2] = {
        {"p3.png", "gamut(bt709, p3) | srgb"},
        {"wide.tif", "gamut(bt709, bt2020) | srgb"},
        {"pq.png", "exposure(1) | gamut(bt709, bt2020) | encode(pq)"},
        {"hlg.png", "gamut(bt709, bt2020) | encode(hlg)"}};
    assert_exits(test_pixfuse("run --size 4x4 -f 'fill(\"#c86432\")' -o in.png"), 0);
    for (size_t i = 0; i < TEST_COUNT(files); i++) {
        const char *name = files[i][0];
        assert_exits(
            test_pixfuse("run in.png -f 'linear | %s' --depth 16 -o %s", files[i][1], name), 0);
        assert_exits(test_pixfuse("run %s --depth 8 %s -o converted.png", name,
                                  strstr(files[i][1], "encode") ? "" : "--srgb"),
                     0);
        open_session(name, "cpu", "flip");
        paint(VIEW_AFTER);
        assert_non_null(session.looks[VIEW_AFTER]);
        assert_colour_near(screen[32][48], first_pixel_of("converted.png"), 2);
        assert_command_gives_the_picture();
    }
    /* The result is sRGB, and the picture before is not. */
    open_session("p3.png", "cpu", "linear | gamut(p3, bt709) | srgb");
    view_session_compare(&session, true);
    settle();
    assert_null(session.looks[VIEW_AFTER]);
    for (int32_t side = 0; side < VIEW_SIDES; side++) {
        paint(side);
        assert_colour_near(screen[32][48], 0xc86432, 1);
    }
}

static void wide_pixels_are_shown_wide(G_GNUC_UNUSED void **state)
{
    test_write_text("wide.y4m", "YUV4MPEG2 W2 H2 F25:1 Ip A2:1 C444\nFRAME\nxxxxxxxxxxxx");
    open_session("wide.y4m", "cpu", "");
    paint(VIEW_AFTER);
    assert_true(screen[32][0] && !screen[4][48]);
    view_session_append(&session, "rotate(90)");
    AWAIT(session.port.picture.aspect == 0.5);
}

static void a_shadertoy_has_the_mouse_through_geometry(G_GNUC_UNUSED void **state)
{
    open_shader("m.glsl",
                "void mainImage(out vec4 c, in vec2 p) { c = vec4(iMouse.x * 16.0 + iMouse.y, "
                "abs(iMouse.z) * 16.0 + abs(iMouse.w), "
                "float(iMouse.z > 0.0) * 16.0 + float(iMouse.w > 0.0), 255) / 255.0; }",
                " | flip | resize(scale=2, method=nearest)");
    view_pointer_move(&session, (pxf_point){9, 9});
    settle();
    assert_int_equal(shown_colour(), 0);
    view_pointer_press(&session, (pxf_point){5, 3});
    settle();
    assert_int_equal(shown_colour(), 0xd6d611);
    view_pointer_move(&session, (pxf_point){27, 13});
    settle();
    assert_int_equal(shown_colour(), 0x21d610);
    view_pointer_release(&session);
    view_pointer_move(&session, (pxf_point){1, 1});
    settle();
    assert_int_equal(shown_colour(), 0x21d600);
    assert_null(strstr(chain_text(), "iMouse"));
    view_saving_start(&session, "pointed.png", (view_encoding){0});
    settle();
    assert_file_is_the_picture("pointed.png");
    view_session_reset(&session);
    settle();
    assert_int_equal(shown_colour(), 0);
}

static void a_click_outlives_a_frame_that_is_drawn_again(G_GNUC_UNUSED void **state)
{
    pxf_device_close(test_device_open_named("opengl", NULL));
    test_write_text("pen.glsl",
                    "void mainImage(out vec4 c, in vec2 p) {"
                    "  c = iMouse.z > 0.0 ? vec4(1) : texture(iChannel0, p / iResolution.xy); }");
    open_session(NULL, "opengl", "$page = previous($page) | shader(\"pen.glsl\"); $page");
    AWAIT(session.player.playing && session.result.moment.frame > 0);
    view_pointer_press(&session, (pxf_point){5, 3});
    view_pointer_release(&session);
    AWAIT(session.flight.active && session.flight.pointer.is_new);
    const int64_t frame = session.result.moment.frame;
    view_session_request(&session);
    AWAIT(session.result.moment.frame > frame + 3);
    assert_int_equal(shown_colour(), 0xffffff);
}

static void other_mice_follow_the_pointer(G_GNUC_UNUSED void **state)
{
    open_shader("m.frag",
                "uniform vec2 u_mouse, mouse;\n"
                "void main() { gl_FragColor = vec4(u_mouse / 255.0, mouse.x, 1); }",
                "");
    view_pointer_move(&session, (pxf_point){12, 2.5});
    settle();
    assert_int_equal(shown_colour(), 0x0c05bf);
}

static void a_chain_that_remembers_is_stepped_and_reset(G_GNUC_UNUSED void **state)
{
    open_session(NULL, "cpu", "$sum = previous($sum) | brightness(1 / 255); $sum");
    AWAIT(shown_colour() > 0x020202);
    view_session_play(&session, false);
    settle();
    const uint32_t paused = shown_colour();
    view_session_step_frame(&session, true);
    settle();
    assert_int_equal(shown_colour(), paused + 0x010101);
    view_session_reset(&session);
    settle();
    assert_int_equal(shown_colour(), 0x010101);
}

static void assert_box(pxf_box got, pxf_box wanted)
{
    assert_memory_equal(&got, &wanted, sizeof got);
}

static void a_crop_is_dragged_within_its_input(G_GNUC_UNUSED void **state)
{
    pxf_box box;
    open_session(NULL, "cpu", "pad(4) | crop(width=8, height=4, gravity=right) | flip");
    view_session_select(&session, step_id(1));
    settle();
    assert_true(view_crop_box(&session, &box));
    assert_box(box, (pxf_box){12, 2, 20, 6});
    const view_extent picture = session.port.picture;
    const int32_t corner = VIEW_GRIP_LEFT | VIEW_GRIP_TOP;
    assert_box(view_crop_drag(box, VIEW_GRIP_ALL, (pxf_point){-99, 1}, picture, false),
               (pxf_box){0, 3, 8, 7});
    assert_box(view_crop_drag(box, corner, (pxf_point){99, -99}, picture, false),
               (pxf_box){19, 0, 20, 6});
    box = view_crop_drag(box, corner, (pxf_point){-99, 0}, picture, true);
    view_crop_set(&session, box);
    assert_true(view_crop_box(&session, &box));
    assert_box(box, (pxf_box){8, 0, 20, 6});
    settle();
    assert_string_equal(chain_text(), "pad(4) | crop(x=8, y=0, width=12, height=6) | flip");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(steps_tell_their_sizes_and_any_picture_is_shown),
        SESSION_TEST(an_unset_value_explains_the_picture_until_it_is_set),
        SESSION_TEST(isf_inputs_are_described),
        SESSION_TEST(a_draft_comes_first_and_gives_no_samples),
        SESSION_TEST(zoomed_in_a_draft_is_the_part_on_the_screen),
        SESSION_TEST(a_change_cancels_a_refinement),
        SESSION_TEST(a_picture_that_turns_out_slow_gives_way_to_a_draft),
        SESSION_TEST(a_frame_is_saved_as_the_result_whatever_is_shown),
        SESSION_TEST(the_screen_has_what_a_conversion_to_srgb_gives),
        SESSION_TEST(wide_pixels_are_shown_wide),
        SESSION_TEST(a_shadertoy_has_the_mouse_through_geometry),
        SESSION_TEST(a_click_outlives_a_frame_that_is_drawn_again),
        SESSION_TEST(other_mice_follow_the_pointer),
        SESSION_TEST(a_chain_that_remembers_is_stepped_and_reset),
        SESSION_TEST(a_crop_is_dragged_within_its_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
