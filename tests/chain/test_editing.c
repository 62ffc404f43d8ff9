/* Reading and changing a chain's steps, and the filters' descriptions of themselves. */
#include "chain/chains.h"

#include <malloc.h>
#include <math.h>
#include <string.h>

static pxf_status set(pxf_chain *chain, int32_t step, const char *name, const char *value)
{
    return pxf_chain_set_text(chain, step, name, value, &test_error);
}

static void assert_value(const pxf_chain *chain, int32_t step, const char *name, const char *wanted)
{
    char *text = pxf_chain_get_text(chain, step, name);
    assert_string_equal(text ? text : "(none)", wanted);
    pxf_free(text);
}

static void values_can_be_set_and_reset(void **state)
{
    (void)state;
    pxf_chain *chain = chain_of("gamma | sharpen(2, 3) | resize(scale=0.5)");
    assert_value(chain, 0, "value", "2.2");
    assert_value(chain, 2, "width", "(none)");
    assert_value(chain, 2, "nothing", "(none)");
    assert_ok(pxf_chain_set(chain, 0, "value", 0.1 + 0.2, &test_error));
    assert_ok(set(chain, 1, "edge", " wrap // around"));
    assert_ok(set(chain, 1, "sigma", NULL));
    assert_ok(set(chain, 2, "method", "area"));
    assert_string_equal(chain_text(chain), "gamma(0.30000000000000004) | sharpen(amount=3, "
                                           "edge=wrap) | resize(scale=0.5, method=area)");
    assert_value(chain, 1, "sigma", "1");
    pxf_chain_destroy(chain);
}

static void numbers_come_back_row_by_row(void **state)
{
    (void)state;
    pxf_chain *chain =
        chain_of("warp([[1, 2, 3], [4, 5, 6]]) | convolve([1], false) | threshold(otsu)");
    double numbers[5] = {0};
    assert_int_equal(pxf_chain_get(chain, 0, "rows", numbers, 4), 6);
    assert_memory_equal(numbers, ((double[]){1, 2, 3, 4, 0}), sizeof numbers);
    assert_int_equal(pxf_chain_get(chain, 1, "normalize", numbers, 1), 1);
    assert_near(numbers[0], 0, 0);
    assert_int_equal(pxf_chain_get(chain, 2, "level", numbers, 1), 0);
    assert_int_equal(pxf_chain_get(chain, 3, "level", numbers, 1), 0);
    pxf_chain_destroy(chain);
}

static void a_failed_change_changes_nothing(void **state)
{
    (void)state;
    const char *text = "levels(0.2, 0.8) | blur(1) | expr(\"r = k\", k=1)";
    pxf_chain *chain = chain_of(text);
    assert_fails(set(chain, 0, "white", "0.2"), PXF_ERROR_CHAIN, "must differ");
    assert_fails(set(chain, 0, "wite", "1"), PXF_ERROR_CHAIN, "did you mean 'white'?");
    assert_fails(set(chain, 1, "sigma", "300"), PXF_ERROR_CHAIN, "from 0 to 200");
    assert_fails(set(chain, 1, "sigma", "1) | gamma(2"), PXF_ERROR_CHAIN, "the end of the value");
    assert_fails(set(chain, 1, "sigma", NULL), PXF_ERROR_CHAIN, "sigma is missing");
    assert_fails(set(chain, 2, "text", "'r = q'"), PXF_ERROR_CHAIN, "unknown name 'q'");
    assert_caret("q");
    assert_fails(set(chain, 3, "k", "1"), PXF_ERROR_ARGUMENT, "no step 3");
    assert_fails(pxf_chain_set(chain, 2, "k", NAN, &test_error), PXF_ERROR_CHAIN,
                 "must be a number");
    assert_fails(pxf_chain_insert(chain, 1, "gray | oops", NULL, &test_error), PXF_ERROR_CHAIN,
                 "oops");
    assert_fails(pxf_chain_insert(chain, 4, "gray", NULL, &test_error), PXF_ERROR_ARGUMENT,
                 "no step 4");
    assert_string_equal(chain_text(chain), text);
    pxf_chain_destroy(chain);
}

static void steps_can_be_inserted(void **state)
{
    (void)state;
    pxf_chain *chain = chain_of("invert | gray");
    assert_ok(pxf_chain_insert(chain, 1, "linear | srgb", NULL, &test_error));
    assert_ok(pxf_chain_insert(chain, 4, "clamp", NULL, &test_error));
    assert_ok(pxf_chain_insert(chain, 0, "", NULL, &test_error));
    assert_string_equal(chain_text(chain), "invert | linear | srgb | gray | clamp");
    assert_ptr_equal(pxf_chain_filter(chain, 3), pxf_filter_find("gray"));
    assert_null(pxf_chain_filter(chain, 5));
    pxf_chain_destroy(chain);
}

static void files_start_from_their_folder(void **state)
{
    (void)state;
    const char *folder = test_temp_path("it's \"odd\" \\ |");
    const char *path =
        test_write_text(test_format("%s/a.cube", folder), "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n");
    pxf_chain *chain = chain_of("");
    assert_ok(pxf_chain_insert(chain, 0, "lut(a.cube) | blend($a)", folder, &test_error));
    assert_string_equal(pxf_chain_file(chain, 0), path);
    assert_value(chain, 1, "file", "$a");
    const char *text = chain_text(chain);
    assert_ok(chain_try(text));
    char *value = pxf_chain_get_text(chain, 0, "file");
    assert_ok(set(chain, 0, "file", value));
    pxf_free(value);
    assert_fails(set(chain, 0, "file", "missing.cube"), PXF_ERROR_IO, "missing.cube");
    assert_string_equal(chain_text(chain), text);
    pxf_chain_destroy(chain);
    assert_fails(chain_try("blend(missing.png)"), PXF_ERROR_IO, "missing.png");
}

static void named_values_are_parameters(void **state)
{
    (void)state;
    pxf_chain *chain = chain_of("expr('r = k * gain', k=0.25, gain=-30)");
    const pxf_param_info *gain = pxf_chain_param(chain, 0, 2);
    test_require(gain);
    assert_string_equal(gain->name, "gain");
    assert_true(gain->live && gain->slider_min < -30 && gain->slider_max > 0);
    assert_null(pxf_chain_param(chain, 0, 3));
    assert_ok(set(chain, 0, "gain", "4"));
    assert_ok(set(chain, 0, "text", "'g = k + gain'"));
    assert_string_equal(chain_text(chain), "expr(\"g = k + gain\", k=0.25, gain=4)");
    pxf_chain_destroy(chain);
}

static void setting_values_takes_no_more_memory(void **state)
{
    (void)state;
    pxf_chain *chain = chain_of("sharpen");
    size_t before = 0;
    for (int i = 0; i < 3000; i++) {
        assert_ok(pxf_chain_set(chain, 0, i < 1500 ? "sigma" : "amount", i % 7, &test_error));
        before = i == 10 ? mallinfo2().uordblks : before;
    }
    assert_true(mallinfo2().uordblks <= before + 40000);
    pxf_chain_destroy(chain);
}

static void check_description(const pxf_filter_info *filter, const pxf_param_info *param)
{
    assert_true(strlen(param->help) > 5);
    assert_false(param->required && param->default_text);
    if (param->kind != PXF_PARAM_NUMBER && param->kind != PXF_PARAM_INTEGER)
        return;
    if (param->slider_min < param->min || param->slider_max > param->max ||
        param->slider_min >= param->slider_max ||
        (param->above_min && param->slider_min == param->min))
        test_fail("the slider of %s in %s leaves its range", param->name, filter->name);
}

static void filters_describe_themselves(void **state)
{
    (void)state;
    int32_t count = 0;
    for (const pxf_filter_info *filter; (filter = pxf_filter_at(count)); count++) {
        assert_ptr_equal(pxf_filter_find(filter->name), filter);
        assert_true(filter->group[0] && filter->summary[0] && filter->help[0]);
        assert_memory_equal(filter->example, filter->name, strlen(filter->name));
        bool names_file = false;
        for (int32_t i = 0; pxf_filter_param(filter, i); i++) {
            const pxf_param_info *param = pxf_filter_param(filter, i);
            check_description(filter, param);
            names_file |= param->kind == PXF_PARAM_FILE || param->kind == PXF_PARAM_IMAGE;
        }
        if (!names_file)
            assert_ok(chain_try(filter->example));
    }
    assert_true(count >= 40);
    assert_null(pxf_filter_at(-1));
    assert_null(pxf_filter_find("nothing"));
    assert_null(pxf_filter_param(NULL, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_can_be_set_and_reset),
        cmocka_unit_test(numbers_come_back_row_by_row),
        cmocka_unit_test(a_failed_change_changes_nothing),
        cmocka_unit_test(steps_can_be_inserted),
        cmocka_unit_test(files_start_from_their_folder),
        cmocka_unit_test(named_values_are_parameters),
        cmocka_unit_test(setting_values_takes_no_more_memory),
        cmocka_unit_test(filters_describe_themselves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
