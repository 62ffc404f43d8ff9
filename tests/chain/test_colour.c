/* Filters of colour against published values, and their mistakes. */
#include "chains.h"

#include <math.h>

static void assert_colour(const char *text, const float given[3], const float wanted[3],
                          double tolerance)
{
    const pxf_image made = chain_apply(text, floats_of(1, 1, PXF_RGB, given));
    for (int c = 0; c < (made.layout == PXF_GRAY ? 1 : 3); c++)
        assert_near(test_sample(&made, 0, 0, c), wanted[c], tolerance);
}

#define RGB(...) ((const float[3]){__VA_ARGS__})
#define GRAY(v) RGB(v, v, v)

static void primaries_have_their_published_coordinates(void **state)
{
    (void)state;
    assert_colour("to(hsv)", RGB(0, 0.5F, 0), RGB(1 / 3.0F, 1, 0.5F), 1e-6);
    assert_colour("to(hsv)", GRAY(0.3F), RGB(0, 0, 0.3F), 1e-7);
    assert_colour("to(lab)", RGB(1, 0, 0), RGB(0.5324F, (128 + 80.09F) / 255, (128 + 67.2F) / 255),
                  1e-4);
    assert_colour("to(oklab)", RGB(1, 0, 0), RGB(0.62796F, 0.72486F, 0.62585F), 1e-4);
    assert_colour("to(ycbcr)", RGB(0, 0, 1), RGB(0.114F, 1, 0.418688F), 1e-6);
    assert_colour("hue(120)", RGB(0.9F, 0.2F, 0.1F), RGB(0.1F, 0.9F, 0.2F), 1e-6);
    assert_colour("gamut(bt709, bt2020)", RGB(1, 0, 0), RGB(0.6274F, 0.0691F, 0.0164F), 1e-4);
}

static void hdr_white_is_one(void **state)
{
    (void)state;
    assert_colour("linear(pq)", GRAY(0.580689F), GRAY(1), 1e-4);
    assert_colour("encode(pq, white=100)", GRAY(1), GRAY(0.508078F), 1e-5);
    assert_colour("linear(hlg)", GRAY(0.75F), GRAY(1), 1e-3);
    assert_colour("encode(hlg, 1000)", GRAY(1), GRAY(1), 1e-5);
}

static void bt2390_keeps_shadows_and_ends_at_white(void **state)
{
    (void)state;
    assert_colour("tonemap(bt2390)", RGB(0.4F, 0.1F, 0), RGB(0.4F, 0.1F, 0), 1e-7);
    assert_colour("tonemap(bt2390)", RGB(1000 / 203.0F, 500 / 203.0F, 0), RGB(1, 0.5F, 0), 1e-4);
    assert_colour("tonemap(bt2390)", RGB(INFINITY, NAN, -1), RGB(1, 0, 0), 1e-4);
}

/* The CIE's illuminant A is a black body of 2856 K. */
static void white_balance_makes_the_lamp_gray(void **state)
{
    (void)state;
    const pxf_image lamp = floats_of(1, 1, PXF_RGB, RGB(1.8451F, 0.8263F, 0.2333F));
    const pxf_image made = chain_apply("white_balance(2856, gamma=1)", lamp);
    /* D65 is a little greener than a black body. */
    for (int c = 0; c < 3; c++)
        assert_near(test_sample(&made, 0, 0, c), 1, 0.06);
    assert_colour("white_balance(6500)", RGB(0.2F, 0.5F, 0.7F), RGB(0.2F, 0.5F, 0.7F), 1e-7);
}

static void a_range_holds_the_codes_at_its_ends(void **state)
{
    (void)state;
    uint8_t codes[256], mask[256];
    for (int i = 0; i < 256; i++)
        codes[i] = (uint8_t)i;
    const pxf_image input = {.data = codes, .width = 256, .height = 1, .layout = PXF_GRAY};
    const pxf_image output = {.data = mask, .width = 256, .height = 1, .layout = PXF_GRAY};
    for (int low = 0; low < 256; low += 5) {
        const int high = low * 7 % 256;
        pxf_chain *chain = chain_of(test_format("in_range(%d/255, %d/255)", low, high));
        assert_ok(pxf_chain_run(chain, &input, &output, &test_error));
        for (int i = 0; i < 256; i++)
            assert_int_equal(mask[i],
                             255 * (low <= high ? i >= low && i <= high : i >= low || i <= high));
        pxf_chain_destroy(chain);
    }
}

static void percentiles_pass_over_a_hot_pixel(void **state)
{
    (void)state;
    float samples[100];
    for (int i = 0; i < 100; i++)
        samples[i] = i < 99 ? (float)i : 1e7F;
    const pxf_image made = chain_apply("normalize(clip=1)", floats_of(100, 1, PXF_GRAY, samples));
    for (int i = 0; i < 100; i++)
        assert_near(test_sample(&made, i, 0, 0), fmin(fmax((i - 1) / 97.0, 0), 1), 1e-3);
}

static void an_infinity_reaches_only_the_colours_that_use_it(void **state)
{
    (void)state;
    const pxf_image given = floats_of(1, 1, PXF_RGB, RGB(0.5F, 0.25F, INFINITY));
    const pxf_image mixed = chain_apply("expr('r = r + 2 * g; g = g - 0.5 * r; b = b + g')", given);
    assert_near(test_sample(&mixed, 0, 0, 0), 1, 1e-6);
    assert_near(test_sample(&mixed, 0, 0, 1), -0.25, 1e-6);
    const pxf_image scaled = chain_apply("levels(0, [0.5, 0.25, 2])", given);
    assert_near(test_sample(&scaled, 0, 0, 1), 1, 1e-6);
    assert_true(isinf(test_sample(&mixed, 0, 0, 2)) && isinf(test_sample(&scaled, 0, 0, 2)));
}

static void mistakes_are_named(void **state)
{
    (void)state;
    assert_mistake("curves([0, 0, 1])", "two or more pairs", "[0, 0, 1]");
    assert_mistake("curves(red=[[0.5, 0], [0.2, 1]])", "0.2 follows 0.5", "[[0.5");
    assert_mistake("curves", "points is missing", "curves");
    assert_mistake("levels([0, 1, 0], [1, 1, 1])", "must differ", "[1, 1, 1]");
    assert_mistake("levels([[0], [0.1]])", "black must be", "[[0]");
    assert_mistake("white_balance(0.3)", "from 2000 to 15000", "0.3");
    assert_mistake("to(hsl)", "hsv", "hsl");
    const pxf_image input = {.width = 4, .height = 4, .layout = PXF_RGB};
    static const char *const misfits[][2] = {{"in_range([0, 0], 1)", "has 3 channels"},
                                             {"levels([0, 0], [1, 1, 1])", "but white has 3"}};
    for (size_t i = 0; i < TEST_COUNT(misfits); i++) {
        pxf_chain *chain = chain_of(misfits[i][0]);
        assert_fails(pxf_chain_output(chain, &input, &(pxf_image){0}, &test_error), PXF_ERROR_CHAIN,
                     misfits[i][1]);
        pxf_chain_destroy(chain);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(primaries_have_their_published_coordinates),
        cmocka_unit_test(hdr_white_is_one),
        cmocka_unit_test(bt2390_keeps_shadows_and_ends_at_white),
        cmocka_unit_test(white_balance_makes_the_lamp_gray),
        cmocka_unit_test(a_range_holds_the_codes_at_its_ends),
        cmocka_unit_test(percentiles_pass_over_a_hot_pixel),
        cmocka_unit_test(an_infinity_reaches_only_the_colours_that_use_it),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
