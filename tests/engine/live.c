/* Changing a chain that has run. */
#include "suite/suite.h"

#include <string.h>

/* A GPU's code for the whole run. A warm cache hides compilations, but not a change in this. */
static const char *source_of(pxf_chain *chain, const pxf_image *input, pxf_type type)
{
    pxf_image output;
    assert_ok(pxf_chain_output(chain, input, &output, &test_error));
    output.type = type;
    assert_ok(pxf_chain_plan(chain, input, &output, &test_error));
    const char *all = "";
    for (int32_t i = 0; i < suite_pass_count(chain) && !suite.on_cpu; i++) {
        test_require(pxf_chain_pass(chain, i)->source);
        all = test_format("%s%s", all, pxf_chain_pass(chain, i)->source);
    }
    return all;
}

/* `chain` has a %s for each of the values that the parameter takes in turn. */
typedef struct live_row {
    const char *chain;
    suite_tier tier;
    int32_t step;
    const char *name, *values[4];
} live_row;

static const pxf_param_info *param_named(const pxf_chain *chain, int32_t step, const char *name)
{
    const pxf_param_info *param;
    for (int32_t i = 0; (param = pxf_chain_param(chain, step, i)); i++)
        if (strcmp(param->name, name) == 0)
            return param;
    test_fail("step %d has no %s", step, name);
}

static void check_live(const live_row *row, suite_format format)
{
    pxf_image shape = suite_input_shape(format, 45, 29);
    const char *text = test_format(row->chain, row->values[0]);
    pxf_chain *chain = suite_chain(NULL, text);
    assert_true(param_named(chain, row->step, row->name)->live);
    suite_trial(chain, text, shape, suite_output_type(format), 0);
    uint64_t compiled = pxf_device_compilations(suite.device);
    const char *source = source_of(chain, &shape, suite_output_type(format));
    for (size_t i = 1; i < TEST_COUNT(row->values) && row->values[i]; i++) {
        text = test_format(row->chain, row->values[i]);
        assert_ok(pxf_chain_set_text(chain, row->step, row->name, row->values[i], &test_error));
        suite_trial(chain, text, shape, suite_output_type(format), 0);
        if (pxf_device_compilations(suite.device) != compiled ||
            strcmp(source, source_of(chain, &shape, suite_output_type(format))) != 0)
            test_fail("%s on %s needs another program than with %s", text, test_describe(&shape),
                      row->values[0]);
    }
    pxf_chain_destroy(chain);
}

static void compiles_nothing(const void *row)
{
    check_live(row, RGB8);
    if (suite.thorough) {
        check_live(row, RGBA16);
        check_live(row, RGB_FLOAT);
    }
}

/* Values such as 0 and 1 tempt a planner to drop the step. */
static const live_row rows[] = {
    {"gamma(%s) | blur3 | gray", CORE, 0, "value", {"2.2", "1", "0.5", "2"}},
    {"blur3 | gamma(%s)", EXTRA, 1, "value", {"1", "2.2", "0.5", "2"}},
    {"exposure(%s) | saturation(1.2) | sharpen | lut('cube.cube') | srgb",
     CORE,
     0,
     "stops",
     {"1", "0", "-2.5"}},
    {"exposure(%s) | blur(1)", EXTRA, 0, "stops", {"0", "6", "-6"}},
    {"brightness(%s) | blur3 | gamma", EXTRA, 0, "amount", {"0", "-0.5", "3"}},
    {"blur3 | contrast(%s)", EXTRA, 1, "amount", {"1", "0", "-2", "30"}},
    {"saturation(%s) | box(2)", EXTRA, 0, "amount", {"0", "1", "2.5"}},
    {"levels(%s, 0.9) | median", EXTRA, 0, "black", {"0", "0.4", "1"}},
    {"blur3 | threshold | contrast(%s) | srgb", EXTRA, 2, "amount", {"0.6", "1", "0"}},
    {"gray | blur(1) | sobel | threshold(%s)", CORE, 3, "level", {"0.1", "0.03", "2"}},
    {"sharpen(1, %s)", CORE, 0, "amount", {"1", "0", "5", "-1"}},
    {"bilateral(1, %s)", EXTRA, 0, "range", {"0.1", "0.01", "5"}},
    {"matrix(%s)",
     EXTRA,
     0,
     "rows",
     {"[[1,0,0],[0,1,0],[0,0,1]]", "[[0.3,0.6,0.1],[0,0,0],[-1,2,0]]"}},
    {"fill(%s)", EXTRA, 0, "color", {"red", "black", "white", "[0.1, 0.2, 0.3]"}},
    {"blend($rgba, opacity=%s)", EXTRA, 0, "opacity", {"1", "0", "0.4"}},
    {"crop(%s, 2, 20, 20)", EXTRA, 0, "x", {"0", "1", "25"}},
    {"flip(%s) | resize(30, 20)", CORE, 0, "axis", {"horizontal", "vertical", "both"}},
    {"resize(30, 20, method=linear) | flip(%s)", EXTRA, 1, "axis", {"both", "none", "horizontal"}},
    {"resize(scale=%s, method=linear)", EXTRA, 0, "scale", {"0.2", "0.9", "1.5", "3"}},
    {"resize(scale=%s)", CORE, 0, "scale", {"0.37", "0.5", "0.11", "1.8"}},
    {"expr('k = x / width; r = mix(r, b, k * amount)', amount=%s)",
     CORE,
     0,
     "amount",
     {"0.7", "0", "1"}},
};
SUITE_TABLE(compiles_nothing, rows)

static void new_sizes_compile_nothing(const void *data)
{
    static const int32_t sizes[][2] = {{64, 48}, {61, 47}, {3, 200}, {301, 2}, {1, 1}};
    if (suite.pointers)
        test_skip("an application's rows have a program for each kind of alignment");
    const suite_row *row = data;
    pxf_chain *chain = suite_chain(NULL, row->chain);
    pxf_type type = suite_output_type(row->format);
    pxf_image shape = suite_input_shape(row->format, 100, 75);
    suite_trial(chain, row->chain, shape, type, 0);
    uint64_t compiled = pxf_device_compilations(suite.device);
    const char *source = source_of(chain, &shape, type);
    for (size_t i = 0; i < TEST_COUNT(sizes); i++) {
        shape = suite_input_shape(row->format, sizes[i][0], sizes[i][1]);
        suite_trial(chain, row->chain, shape, type, 2 * (int)i);
        if (pxf_device_compilations(suite.device) != compiled ||
            strcmp(source, source_of(chain, &shape, type)) != 0)
            test_fail("%s needs another program for %s", row->chain, test_describe(&shape));
    }
    pxf_chain_destroy(chain);
}

static const suite_row size_rows[] = {
    {"gamma(2.2) | blur3 | gray", CORE, RGB8},
    {"testcard", CORE, RGB8},
    {"blur(8)", CORE, RGB8},
    {"box(15)", CORE, RGB8},
    {"rotate(30)", CORE, RGB8},
    {"resize(40, 30)", EXTRA, RGB8},
    {"equalize", CORE, RGB8},
    {"canny(0.5, 2)", EXTRA, RGB8},
    {"channels(g) | clahe", EXTRA, RGB8},
    {"flip | blend($rgba) | median", EXTRA, RGBA16},
};
SUITE_TABLE(new_sizes_compile_nothing, size_rows)

SUITE_CASE(structural_changes_take_effect, EXTRA)
{
    pxf_image shape = suite_input_shape(RGB8, 45, 29);
    pxf_chain *chain = suite_chain(NULL, "blur(1) | gray");
    suite_trial(chain, "blur(1) | gray", shape, PXF_U8, 0);
    assert_ok(pxf_chain_set(chain, 0, "sigma", 2.5, &test_error));
    suite_trial(chain, "blur(2.5) | gray", shape, PXF_U8, 0);
    assert_ok(pxf_chain_set_text(chain, 1, "method", "average", &test_error));
    assert_ok(pxf_chain_insert(chain, 1, "invert | flip", NULL, &test_error));
    suite_trial(chain, "blur(2.5) | invert | flip | gray(average)", shape, PXF_U8, 0);
    assert_ok(pxf_chain_set_text(chain, 3, "method", NULL, &test_error));
    assert_fails(pxf_chain_set(chain, 0, "sigma", 999, &test_error), PXF_ERROR_CHAIN, "200");
    assert_fails(pxf_chain_insert(chain, 0, "gamma | blurr", NULL, &test_error), PXF_ERROR_CHAIN,
                 "blurr");
    suite_trial(chain, "blur(2.5) | invert | flip | gray", shape, PXF_U8, 0);
    pxf_chain_destroy(chain);
}

SUITE_CASE(text_gives_the_same_result, EXTRA)
{
    test_random random = {suite.seed};
    test_image input = test_image_random(suite_input_shape(BGRA8, 40, 30), TEST_PACKED, suite.seed);
    for (int i = 0; i < (suite.on_cpu ? 40 : 4); i++) {
        pxf_chain *chain = suite_chain(NULL, suite_random_chain(&random, &input.image, 3));
        char *text = pxf_chain_text(chain, -1);
        test_require(text);
        test_image first = suite_result(chain, &input.image, PXF_F32);
        test_image second = suite_result_of(text, &input.image, PXF_F32);
        assert_same_pixels(&second.image, &first.image, text);
        test_image_destroy(&first);
        test_image_destroy(&second);
        pxf_free(text);
        pxf_chain_destroy(chain);
    }
    test_image_destroy(&input);
}
