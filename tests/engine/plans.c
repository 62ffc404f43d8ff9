/* Fusion, and long chains. */
#include "suite/suite.h"

#include <string.h>

static pxf_chain *planned(const char *text)
{
    pxf_chain *chain = suite_chain(NULL, text);
    assert_ok(pxf_chain_plan(chain, &TEST_SHAPE(1920, 1080, PXF_U8, PXF_RGB), NULL, &test_error));
    return chain;
}

SUITE_CASE(pass_counts, CORE)
{
    static const struct {
        const char *chain;
        int32_t on_cpu, most_on_gpu;
    } cases[] = {
        {"", 1, 1},
        {"gamma(2.2) | blur3 | gray", 1, 1},
        {"gamma(2.2) | gray | blur3", 1, 1},
        {"blur3 | gamma(2.2) | gray", 1, 1},
        {"blur3 | gray | gamma(2.2)", 1, 1},
        {"gray | gamma(2.2) | blur3", 1, 1},
        {"gray | blur3 | gamma(2.2)", 1, 1},
        {"testcard | gamma(2.2) | blur3 | gray", 1, 1},
        {"blur(50) | equalize | fill(red) | gamma", 1, 1},
        {"linear | expr('r = r * x / width') | lut('cube.cube') | flip | srgb", 1, 1},
        {"gray | blur(1) | sobel | threshold(0.1)", 1, 2},
        {"exposure(1) | saturation(1.2) | sharpen | lut('cube.cube') | srgb", 1, 2},
        {"linear | resize(scale=0.5) | srgb", 1, 2},
        {"gamma | equalize | invert", 2, 2},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        pxf_chain *chain = planned(cases[i].chain);
        int32_t count = suite_pass_count(chain);
        if (count < 1 || count > (suite.on_cpu ? cases[i].on_cpu : cases[i].most_on_gpu))
            test_fail("%s takes %d passes", cases[i].chain, count);
        for (int32_t pass = 0; pass < count; pass++) {
            assert_true(strlen(pxf_chain_pass(chain, pass)->reason) > 0);
            assert_string_equal(pxf_chain_pass(chain, pass)->device->id,
                                pxf_device_describe(suite.device)->id);
        }
        pxf_chain_destroy(chain);
    }
}

SUITE_CASE(a_pass_describes_itself, CORE)
{
    pxf_chain *chain = planned("gamma(2.2) | blur3 | gray");
    const pxf_pass_info *pass = pxf_chain_pass(chain, 0);
    test_require(pass);
    assert_string_equal(pass->steps, "gamma | blur3 | gray");
    assert_int_equal(pass->width, 1920);
    assert_int_equal(pass->height, 1080);
    assert_int_equal(pass->bytes_read, 1920 * 1080 * 3);
    assert_int_equal(pass->bytes_written, 1920 * 1080);
    assert_null(pxf_chain_pass(chain, -1));

    test_image input = test_image_random(suite_input_shape(RGB8, 200, 100), TEST_PACKED, 1);
    test_image output = suite_output(chain, &input.image, PXF_U8, TEST_PACKED);
    pxf_run_options options = {.size = sizeof options, .time_passes = true};
    assert_ok(pxf_chain_run_with(chain, &input.image, &output.image, &options, &test_error));
    assert_int_equal(pxf_chain_pass(chain, 0)->width, 200);
    assert_true(pxf_chain_pass(chain, 0)->milliseconds > 0);
    test_image_destroy(&input);
    test_image_destroy(&output);
    pxf_chain_destroy(chain);
}

typedef struct long_row {
    const char *chain;
    suite_tier tier;
    suite_format format;
    int repeats;
} long_row;

static const char *repeated(const char *steps, int repeats)
{
    char *text = test_keep((strlen(steps) + 3) * repeats), *end = text;
    for (int i = 0; i < repeats; i++)
        end = stpcpy(stpcpy(end, i ? " | " : ""), steps);
    return text;
}

static void many_times(const void *data)
{
    const long_row *row = data;
    const char *text = repeated(row->chain, row->repeats);
    pxf_chain *chain = suite_chain(NULL, text);
    ref_verdict verdict = suite_trial(chain, text, suite_input_shape(row->format, 37, 19),
                                      suite_output_type(row->format), 0);
    assert_in_range(verdict.excused, 0, verdict.samples / 5);
    pxf_chain_destroy(chain);
}

static const long_row long_rows[] = {
    {"invert | brightness(0.001)", CORE, RGB8, 500},
    {"linear | srgb", EXTRA, RGB_FLOAT, 50},
    {"saturation(0.99) | tonemap | exposure(0.5)", EXTRA, RGB8, 100},
    {"blur3", EXTRA, RGB8, 300},
    {"blur3(edge=mirror) | contrast(1.02) | flip", CORE, GRAY8, 12},
    {"sharpen(1, 0.02)", EXTRA, GRAY8, 100},
    {"rotate(90) | flip", EXTRA, RGBA16, 201},
    {"median | invert", EXTRA, GRAY8, 100},
    /* In one pass, each of these would make its rows twice as often as the next. */
    {"sobel", EXTRA, GRAY8, 40},
    {"blur(1, edge=wrap)", EXTRA, GRAY8, 40},
    {"blur(1) | flip(vertical)", EXTRA, GRAY8, 40},
};
SUITE_TABLE(many_times, long_rows)

SUITE_CASE(too_many_steps, CORE)
{
    pxf_chain *chain;
    assert_fails(
        pxf_chain_create(suite.device, repeated("invert", 1001), NULL, &chain, &test_error),
        PXF_ERROR_CHAIN, "1000");
}
