/* Editing the chain, by its controls and by its text. */
#include "model/curve.h"
#include "model/fitting.h"
#include "sessions.h"
#include "shared/text.h"

#define GRAY "fill([0.25, 0.25, 0.25])"

static const view_param *param_of(guint step, const char *name)
{
    const view_param *param = view_step_param(view_steps_at(&session.steps, step), name);
    test_require(param);
    return param;
}

static void bars_in_strings_and_comments_do_not_cut(G_GNUC_UNUSED void **state)
{
    g_autoptr(GArray) pieces =
        view_script_split("expr('r = g || b') // a | b\n | lut(\"\\\"|\") |");
    assert_int_equal(pieces->len, 2);
    assert_string_equal(g_array_index(pieces, view_piece, 0).text, "expr('r = g || b')");
    assert_string_equal(g_array_index(pieces, view_piece, 1).text, "lut(\"\\\"|\")");
    assert_int_equal(g_array_index(pieces, view_piece, 1).line, 1);
    assert_int_equal(g_array_index(pieces, view_piece, 1).column, 3);
}

static void steps_are_switched_moved_added_and_removed(G_GNUC_UNUSED void **state)
{
    open_session(NULL, "cpu", GRAY " | gamma(1) | invert");
    view_session_set(&session, step_id(1), "value", "0.5");
    settle();
    assert_int_equal(shown_colour(), 0xefefef);
    view_session_move(&session, step_id(2), -1);
    settle();
    assert_int_equal(shown_colour(), 0x8f8f8f);
    assert_contains(chain_text(), " | invert | gamma(0.5)");
    view_session_switch(&session, step_id(2), false);
    settle();
    assert_int_equal(shown_colour(), 0xbfbfbf);
    assert_null(strstr(chain_text(), "gamma"));
    view_session_switch(&session, step_id(2), true);
    view_session_remove(&session, step_id(1));
    view_session_append(&session, "exposure(1)");
    settle();
    assert_int_equal(shown_colour(), 0x202020);
}

static void typing_overrules_a_control_and_spares_the_others(G_GNUC_UNUSED void **state)
{
    open_session(NULL, "cpu", GRAY " | gamma(1) | exposure(0) | invert");
    view_session_set(&session, step_id(1), "value", "3");
    view_session_set(&session, step_id(2), "stops", "1");
    view_session_switch(&session, step_id(3), false);
    settle();
    view_session_retype(&session, GRAY " | gamma(0.5) | exposure(1)");
    settle();
    assert_int_equal(shown_colour(), 0x202020);
    assert_string_equal(param_of(1, "value")->value, "0.5");
    assert_true(view_steps_at(&session.steps, 3)->off);
}

static void mistakes_keep_the_last_picture(G_GNUC_UNUSED void **state)
{
    open_session(NULL, "cpu", GRAY " | gamma(1)");
    view_session_set(&session, step_id(1), "value", "0.5");
    settle();
    view_session_set(&session, step_id(1), "value", "-1");
    settle();
    assert_contains(session.notice, "above 0");
    assert_string_equal(param_of(1, "value")->value, "0.5");
    view_session_retype(&session, GRAY " | gamma(0.5) | invret");
    settle();
    assert_true(problem_has("did you mean 'invert'"));
    assert_int_equal(shown_colour(), 0x101010);
    view_session_remove(&session, step_id(2));
    view_session_use_device(&session, "opencl:99");
    settle();
    assert_true(problem_has("opencl:99"));
    assert_int_equal(shown_colour(), 0x101010);
    view_session_use_device(&session, "cpu");
    settle();
    assert_null(view_session_problem(&session));
}

static void the_newest_request_wins(G_GNUC_UNUSED void **state)
{
    open_session(NULL, "cpu", GRAY " | gamma(1)");
    view_session_set(&session, step_id(1), "value", "9");
    AWAIT(session.flight.active);
    pictures_made = 0;
    for (int tenths = 50; tenths >= 5; tenths--)
        view_session_set(&session, step_id(1), "value", test_format("%de-1", tenths));
    settle();
    assert_in_range(pictures_made, 1, 2);
    assert_int_equal(shown_colour(), 0x101010);
}

static void gamma_compiles_nothing_on_another_device(G_GNUC_UNUSED void **state)
{
    assert_exits(test_pixfuse("run --size 16x8 -f '" GRAY "' -o in.png"), 0);
    open_session("in.png", "cpu", "gamma(2.2)");
    view_session_use_device(&session, software_opencl());
    settle();
    assert_contains(session.result.passes[0].device, "opencl");
    uint64_t compilations = session.result.compilations;
    view_session_set(&session, step_id(0), "value",
                     test_format("0.500%d", g_random_int_range(0, 99999)));
    settle();
    assert_int_equal(shown_colour(), 0x101010);
    assert_int_equal(session.result.compilations, compilations);
}

static void assert_no_problem(void)
{
    settle();
    if (view_session_problem(&session))
        test_fail("%s: %s", chain_text(), view_session_problem(&session));
}

static bool needs_file(const pxf_filter_info *filter)
{
    const pxf_param_info *first = pxf_filter_param(filter, 0);
    return first && (first->kind == PXF_PARAM_FILE || first->kind == PXF_PARAM_IMAGE);
}

static void every_filter_arrives_neutral_if_it_can(G_GNUC_UNUSED void **state)
{
    static const char changers[] =
        " fill gray invert colormap threshold to from in_range linear encode srgb tonemap blur3 "
        "sobel flip text rectangles lines circles normalize equalize clahe canny distance "
        "adaptive_threshold demosaic erase testcard standardize ";
    assert_exits(test_pixfuse("run --size 61x40 -f testcard -o in.png"), 0);
    open_session("in.png", "cpu", "");
    const pxf_filter_info *filter;
    for (int32_t i = 0; (filter = pxf_filter_at(i)); i++) {
        if (needs_file(filter))
            continue;
        view_fitting_add(&session, filter);
        view_session_select(&session, 0);
        assert_no_problem();
        if (!strstr(changers, test_format(" %s ", filter->name)))
            assert_file_is_the_picture("in.png");
        view_history_undo(&session);
        settle();
    }
}

/* One after another, so that each also meets the values that came before. */
static void slide_to_both_ends(void)
{
    const view_step *step = view_steps_at(&session.steps, 0);
    for (int32_t i = 0; i < 2 * step->sketch->param_count; i++) {
        const view_param *param = &step->sketch->params[i / 2];
        if (param->kind != PXF_PARAM_NUMBER && param->kind != PXF_PARAM_INTEGER)
            continue;
        const view_range range = view_fitting_range(step, param);
        const char *name = test_format("%s", param->name);
        g_autofree char *value = view_values_write(i % 2 ? &range.max : &range.min, 1);
        view_fitting_set(&session, step->order.id, name, value);
        assert_no_problem();
        assert_string_equal(param_of(0, name)->value, value);
    }
}

static void geometry_s_sliders_fit_the_picture(G_GNUC_UNUSED void **state)
{
    assert_exits(test_pixfuse("run --size 61x40 -f testcard -o in.png"), 0);
    open_session("in.png", "cpu", "");
    const pxf_filter_info *filter;
    for (int32_t i = 0; (filter = pxf_filter_at(i)); i++) {
        if (needs_file(filter) || !g_str_equal(filter->group, "geometry"))
            continue;
        view_fitting_add(&session, filter);
        view_session_select(&session, 0);
        settle();
        slide_to_both_ends();
        assert_in_range(session.after.shape.width, 1, 2 * 2 * 61);
        view_session_remove(&session, step_id(0));
        settle();
    }
    view_session_append(&session, "resize(scale=2)");
    settle();
    view_fitting_add(&session, pxf_filter_find("crop"));
    settle();
    assert_string_equal(chain_text(), "resize(scale=2) | crop(0, 0, 122, 80)");
    assert_near(view_fitting_range(view_steps_at(&session.steps, 1), param_of(1, "y")).max, 79, 0);
    view_fitting_set(&session, step_id(1), "x", "100");
    settle();
    assert_string_equal(chain_text(), "resize(scale=2) | crop(100, 0, 22, 80)");
    view_history_undo(&session);
    assert_string_equal(chain_text(), "resize(scale=2) | crop(0, 0, 122, 80)");
}

static void a_curve_s_points_stay_in_order(G_GNUC_UNUSED void **state)
{
    view_table curve;
    assert_false(view_curve_read("[[0, 0], [k, 1]]", &curve));
    assert_true(view_curve_read(NULL, &curve));
    assert_int_equal(view_curve_insert(&curve, 0.5, 0.75), 1);
    assert_int_equal(view_curve_insert(&curve, 0.5, 0.1), -1);
    float samples[VIEW_CURVE_SAMPLES];
    assert_true(view_curve_trace(&curve, "linear", samples));
    assert_near(samples[VIEW_CURVE_SAMPLES / 4], 0.375, 1e-6);
    view_curve_move(&curve, 1, 7, -1);
    view_curve_remove(&curve, 0);
    view_curve_remove(&curve, 0);
    g_autofree char *text = view_values_write_table(&curve, -1, NULL);
    assert_string_equal(text, "[[0.999, 0], [1, 1]]");
}

static void a_kernel_describes_its_controls(G_GNUC_UNUSED void **state)
{
    test_write_text("k.cl", "kernel void k(write_only image2d_t out, float3 tint, float2 centre,\n"
                            "    float gain, // @range(2, 5) @default(3)\n    float time) {\n"
                            "  write_imagef(out, (int2)(get_global_id(0), get_global_id(1)),\n"
                            "               (float4)(tint, centre.x + gain + time)); }\n");
    open_session(NULL, software_opencl(), "kernel('k.cl')");
    assert_true(view_values_is_colour(param_of(0, "tint")));
    assert_true(view_values_is_vector(param_of(0, "centre")));
    assert_false(view_values_is_colour(param_of(0, "centre")));
    assert_near(param_of(0, "gain")->slider_max, 5, 0);
    assert_false(param_of(0, "gain")->advanced);
    assert_string_equal(param_of(0, "out")->automatic, "output");
    assert_string_equal(param_of(0, "time")->automatic, "time");
    AWAIT(session.result.moment.time > 0);
    g_autofree char *colour = view_values_write_colour((double[]){1, 0.2, 0, 1});
    view_session_set(&session, step_id(0), "tint", colour);
    AWAIT(shown_colour() == 0xff3300);
    assert_near(param_of(0, "tint")->numbers[1], 0.2, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bars_in_strings_and_comments_do_not_cut),
        SESSION_TEST(steps_are_switched_moved_added_and_removed),
        SESSION_TEST(typing_overrules_a_control_and_spares_the_others),
        SESSION_TEST(mistakes_keep_the_last_picture),
        SESSION_TEST(the_newest_request_wins),
        SESSION_TEST(gamma_compiles_nothing_on_another_device),
        SESSION_TEST(every_filter_arrives_neutral_if_it_can),
        SESSION_TEST(geometry_s_sliders_fit_the_picture),
        cmocka_unit_test(a_curve_s_points_stay_in_order),
        SESSION_TEST(a_kernel_describes_its_controls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
