/* Editing the chain, by its controls and by its text. */
#include "model/values.h"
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

static void every_filter_can_be_added_to_the_test_card(G_GNUC_UNUSED void **state)
{
    open_session(NULL, "cpu", "testcard | resize(640, 480)");
    const pxf_filter_info *filter;
    for (int32_t i = 0; (filter = pxf_filter_at(i)); i++) {
        const pxf_param_info *first = pxf_filter_param(filter, 0);
        if (first && (first->kind == PXF_PARAM_FILE || first->kind == PXF_PARAM_IMAGE))
            continue;
        view_session_append(&session, filter->example);
        settle();
        if (view_session_problem(&session))
            test_fail("%s: %s", filter->example, view_session_problem(&session));
        view_session_remove(&session, step_id(2));
    }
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
        SESSION_TEST(every_filter_can_be_added_to_the_test_card),
        SESSION_TEST(a_kernel_describes_its_controls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
