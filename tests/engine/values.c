/* Values for one call. */
#include "suite/suite.h"

#include <math.h>
#include <string.h>

#define NUMBER(name, value)                                                                        \
    {                                                                                              \
        .key = (name), .count = 1, .numbers = (const double[])                                     \
        {                                                                                          \
            value                                                                                  \
        }                                                                                          \
    }
#define TEXT(name, value)                                                                          \
    {                                                                                              \
        .key = (name), .count = 1, .texts = (const char *const[])                                  \
        {                                                                                          \
            value                                                                                  \
        }                                                                                          \
    }

static pxf_run_options options_with(const pxf_override *values, size_t count)
{
    return (pxf_run_options){
        .size = sizeof(pxf_run_options), .values = values, .value_count = count};
}

/* `text` with the values gives what `as_if` does, and without them still what it did. */
static void check_values(const char *text, const pxf_override *values, size_t count,
                         const char *as_if)
{
    test_image input = test_image_random(suite_input_shape(RGB8, 37, 23), TEST_ODD, 5);
    pxf_chain *chain = suite_chain(NULL, text);
    char *written = pxf_chain_text(chain, -1);
    test_image before = suite_result(chain, &input.image, PXF_U8);
    const pxf_run_options options = options_with(values, count);
    pxf_image shape;
    assert_ok(pxf_chain_output_with(chain, &input.image, &options, &shape, &test_error));
    test_image got = test_image_create(shape, TEST_ODD);
    assert_ok(pxf_chain_run_with(chain, &input.image, &got.image, &options, &test_error));
    test_image wanted = suite_result_of(as_if, &input.image, PXF_U8);
    assert_same_pixels(&got.image, &wanted.image, as_if);
    test_image after = suite_result(chain, &input.image, PXF_U8);
    assert_same_pixels(&after.image, &before.image, text);
    char *still = pxf_chain_text(chain, -1);
    assert_string_equal(still, written);
    pxf_free(still);
    pxf_free(written);
    test_image *images[] = {&input, &before, &got, &wanted, &after};
    for (size_t i = 0; i < TEST_COUNT(images); i++)
        test_image_destroy(images[i]);
    pxf_chain_destroy(chain);
}

#define CHECK(text, as_if, ...)                                                                    \
    check_values(text, (const pxf_override[]){__VA_ARGS__},                                        \
                 TEST_COUNT(((const pxf_override[]){__VA_ARGS__})), as_if)

SUITE_CASE(numbers_hold_for_one_call, CORE)
{
    CHECK("gamma(2) | flip", "gamma(0.7) | flip(vertical)", NUMBER("gamma.value", 0.7),
          NUMBER("-1.axis", 1));
    CHECK("crop(0, 0, 1, 1)", "crop(5, 0, 20, 9)", NUMBER("crop.x", 5), NUMBER("0.width", 20),
          NUMBER("crop.height", 9));
}

SUITE_CASE(every_kind_of_value_can_be_given, EXTRA)
{
    /* Black is white until both are in place. */
    CHECK("levels(0, 0.5)", "levels(0.5, 1)", NUMBER("levels.black", 0.5),
          NUMBER("levels.white", 1));
    CHECK("blur(1)", "blur(2, edge=mirror)", NUMBER("blur.sigma", 2), TEXT("blur.edge", "mirror"));
    CHECK("threshold(0.5)", "threshold(otsu)", TEXT("threshold.level", "otsu"));
    CHECK("threshold(otsu)", "threshold(0)", NUMBER("threshold.level", 0));
    CHECK("gamma(3)", "gamma", TEXT("gamma.value", NULL));
    CHECK("pad(2, 2)", "pad(2, 2, color=[1, 0.5, 0, 0.5])",
          {"pad.color", 1, (const double[]){1, 0.5, 0, 0.5}, 4, NULL, 0});
    CHECK("warp([[1, 0, 0], [0, 1, 0]])", "warp([[0.9, 0.1, 2], [0, 1.1, -1]])",
          {"warp.rows", 1, (const double[]){0.9, 0.1, 2, 0, 1.1, -1}, 6, NULL, 2});
    CHECK("convolve([[1]])", "convolve([[1, 2, 3]], normalize=false)",
          {"convolve.rows", 1, (const double[]){1, 2, 3}, 3, NULL, 1},
          NUMBER("convolve.normalize", 0));
    CHECK("expr('r = k * g', k=1)", "expr('b = k * r', k=0.25)", NUMBER("expr.k", 0.25),
          TEXT("expr.text", "'b = k * r'"));
}

static void check_refusal(pxf_chain *chain, const pxf_override *values, size_t count,
                          pxf_status status, const char *words)
{
    const pxf_image input = suite_input_shape(RGB8, 8, 8);
    const pxf_run_options options = options_with(values, count);
    pxf_image shape;
    assert_fails(pxf_chain_output_with(chain, &input, &options, &shape, &test_error), status,
                 words);
    char *text = pxf_chain_text(chain, -1);
    assert_string_equal(text, "gamma(2) | flip | gamma(3) | crop(1, 1)");
    pxf_free(text);
}

SUITE_CASE(a_wrong_value_is_named_and_changes_nothing, CORE)
{
    const double two[] = {1, 2};
    const struct {
        pxf_override value;
        pxf_status status;
        const char *words;
    } cases[] = {
        {NUMBER("gamma.value", 1), PXF_ERROR_CHAIN, "2 steps named gamma: give one's index"},
        {NUMBER("flop.axis", 1), PXF_ERROR_CHAIN, "no step named 'flop'"},
        {NUMBER("4.value", 1), PXF_ERROR_CHAIN, "no step 4"},
        {NUMBER("0.valeu", 1), PXF_ERROR_CHAIN, "\"0.valeu\": unknown parameter"},
        {NUMBER("value", 1), PXF_ERROR_CHAIN, "filter.parameter"},
        {NUMBER("0.value", -1.5), PXF_ERROR_CHAIN, "-1.5"},
        {NUMBER("0.value", NAN), PXF_ERROR_CHAIN, "value must be a number"},
        {NUMBER("crop.x", 0.5), PXF_ERROR_CHAIN, "whole number"},
        {NUMBER("crop.x", 8), PXF_ERROR_CHAIN, "crop(8, 1)"},
        {NUMBER("flip.axis", 4), PXF_ERROR_CHAIN, "horizontal, vertical, both or none"},
        {{"0.value", 2, two, 0, NULL, 0}, PXF_ERROR_ARGUMENT, "2 values for 1 image"},
        {{"0.value", 1, two, 2, NULL, 0}, PXF_ERROR_CHAIN, "not a list of 2"},
        {{"0.value", 1, two, 2, NULL, 3}, PXF_ERROR_ARGUMENT, "3 equal rows"},
        {{"0.value", 1, NULL, 0, NULL, 0}, PXF_ERROR_ARGUMENT, "numbers or texts"},
        {NUMBER("3.y", 2), PXF_ERROR_ARGUMENT, "the same parameter"},
        {NUMBER(NULL, 2), PXF_ERROR_ARGUMENT, "no key"},
    };
    pxf_chain *chain = suite_chain(NULL, "gamma(2) | flip | gamma(3) | crop(1, 1)");
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        check_refusal(chain, (const pxf_override[]){NUMBER("crop.y", 1), cases[i].value}, 2,
                      cases[i].status, cases[i].words);
    pxf_chain_destroy(chain);
}
