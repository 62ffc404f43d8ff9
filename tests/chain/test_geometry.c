/* Sizes, resampling weights, and the corners of filters that depend on the image. */
#include "chain/chains.h"
#include "plan/resample.h"

#include <math.h>

static pxf_status result_of(const char *text, int32_t width, int32_t height, pxf_image *result)
{
    pxf_chain *chain = chain_of(text);
    pxf_status status =
        pxf_chain_output(chain, &TEST_SHAPE(width, height, PXF_U8, PXF_GRAY), result, &test_error);
    pxf_chain_destroy(chain);
    return status;
}

static void results_have_their_shapes(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"resize(25)", "25x8 u8 gray"},
        {"resize(height=60)", "200x60 u8 gray"},
        {"resize(scale=0.001)", "1x1 u8 gray"},
        {"resize(25, extent=[50, 30])", "25x15 u8 gray"},
        {"resize(short=20)", "66x20 u8 gray"},
        {"rotate(90) | resize(long=69)", "20x69 u8 gray"},
        {"resize(long=2)", "2x1 u8 gray"},
        {"fit(8)", "8x8 u8 gray"},
        {"fit(50, 70, contain, color=red)", "50x70 u8 rgb"},
        {"fit(69, 70, inside)", "69x21 u8 gray"},
        {"fit(200, 200, inside)", "100x30 u8 gray"},
        {"random_crop([7, 300])", "7x300 u8 gray"},
        {"thumbnail(500)", "100x30 u8 gray"},
        {"rotate(-90) | thumbnail(50)", "15x50 u8 gray"},
        {"rotate(45, silver)", "92x92 u8 gray"},
        {"crop(10, 5)", "90x25 u8 gray"},
        {"pad(top=2, color=red)", "100x32 u8 rgb"},
        {"pad(1, color=transparent) | channels(rgba)", "101x30 u8 rgba"},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        pxf_image result;
        assert_ok(result_of(cases[i][0], 100, 30, &result));
        assert_string_equal(test_describe(&result), cases[i][1]);
    }
}

static void what_does_not_fit_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"gray | crop(90, 0, 11, 30)", "outside the 100x30 image: width must be at most 10", "11"},
        {"crop(y=30)", "y must be at most 29", "30"},
        {"resize(scale=1e6)", "would be 100000000x30000000", "resize"},
        {"resize(16777216, 16777216)", "2^40 pixels", "resize"},
        {"crop(width=101, gravity=center)", "width must be at most 100", "101"},
        {"standardize([0, 0], 1)", "2 numbers, but the image has 1 channel", "[0, 0]"},
        {"standardize(0.5)", "std is missing", "0.5"},
        {"standardize([1, 2], [1, 2, 3])", "2 means, but 3 deviations", "[1, 2, 3"},
        {"pad(16777216)", "16777216 a side", "pad"},
        {"resize(5, extent=[101, 30])", "outside the 100x30 image", "[101"},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        pxf_image result;
        assert_fails(result_of(cases[i][0], 100, 30, &result), PXF_ERROR_CHAIN, cases[i][1]);
        assert_caret(cases[i][2]);
    }
}

static void values_that_clash_are_refused(void **state)
{
    (void)state;
    assert_mistake("resize(short=8, long=9)", "a scale, short or long", "9");
    assert_mistake("resize(8, short=9)", "a scale, short or long", "9");
    assert_mistake("fit(8, antialias=false, match=pillow)", "always antialiases", "false");
    assert_mistake("resize(8, extent=[4, 4], match=pillow)", "use crop", "[4");
    assert_mistake("crop(3, 0, 8, 8, center)", "or else a gravity", "3");
    assert_mistake("random_crop(8.5)", "whole number", "8.5");
    assert_mistake("random_crop([8, 8, 3])", "[width, height]", "[8");
    assert_mistake("random_crop(8, scale=[1, 0.5])", "least number first", "[1");
    assert_mistake("standardize(0.5, 0)", "above 0", "0)");
    assert_mistake("standardize(imagnet)", "imagenet", "imagnet");
}

static void frames_lie_where_they_should(void **state)
{
    (void)state;
    const pxf_image row = FLOATS(6, 1, PXF_GRAY, 0, 1, 2, 3, 4, 5);
    assert_floats(chain_apply("crop(width=1)", row), FLOATS(1, 1, PXF_GRAY, 0));
    /* Offsets of 2.5, 1.5 and 0.5. */
    assert_floats(chain_apply("crop(width=1, gravity=center)", row), FLOATS(1, 1, PXF_GRAY, 2));
    assert_floats(chain_apply("crop(width=3, gravity=top)", row), FLOATS(3, 1, PXF_GRAY, 2, 3, 4));
    assert_floats(chain_apply("fit(5, 1)", row), FLOATS(5, 1, PXF_GRAY, 0, 1, 2, 3, 4));
    assert_floats(chain_apply("fit(2, 1, gravity=right)", row), FLOATS(2, 1, PXF_GRAY, 4, 5));
    assert_floats(chain_apply("fit(9, 1, contain, color=white)", row),
                  FLOATS(9, 1, PXF_GRAY, 1, 0, 1, 2, 3, 4, 5, 1, 1));
    const pxf_image pixel = FLOATS(1, 1, PXF_RGBA, 1, 2, 3, 0.5F);
    assert_floats(chain_apply("standardize(1, 2)", pixel),
                  FLOATS(1, 1, PXF_RGBA, 0, 0.5F, 1, 0.5F));
    assert_floats(chain_apply("standardize(0, [1, 2, 3, 4])", pixel),
                  FLOATS(1, 1, PXF_RGBA, 1, 1, 1, 0.125F));
}

/* Returns the taps, having checked what the primitive asks of its weights. */
static int32_t checked_taps(pxf_resampling method, int32_t from, double extent, int32_t to)
{
    const pxf_resample_axis axis = pxf_resample_axis_for(method, from, extent, to, true);
    float weights[256];
    assert_in_range(axis.taps, 1, TEST_COUNT(weights));
    for (int32_t i = 0; i < to; i++) {
        const int32_t first = pxf_resample_first(&axis, i);
        assert_in_range(first, i ? pxf_resample_first(&axis, i - 1) : 0, from - axis.taps);
        pxf_resample_weights(&axis, i, weights);
        double sum = 0, below = 0;
        for (int32_t t = 0; t < axis.taps; t++) {
            sum += weights[t];
            below -= weights[t] < 0 ? weights[t] : 0;
        }
        assert_near(sum, 1, 1e-6);
        assert_true(below <= pxf_resample_undershoot(method));
        /* The next source pixel, if there is one, is out of reach. */
        const int64_t next = (2 * (int64_t)(first + axis.taps) + 1) * to * PXF_PIXEL_PARTS;
        assert_true(first + axis.taps == from ||
                    next - pxf_resample_centre(&axis, i) >= axis.reach);
    }
    return axis.taps;
}

static void weights_are_sound_and_trimmed(void **state)
{
    (void)state;
    for (int method = PXF_RESAMPLE_LANCZOS; method <= PXF_RESAMPLE_NEAREST; method++) {
        for (int32_t from = 1; from < 60; from++) {
            for (int32_t to = 1; to < 90; to++) {
                const int32_t taps = checked_taps(method, from, from, to);
                assert_true(from != to || taps == 1);
                checked_taps(method, from, from - 0.875, to);
                checked_taps(method, from, from / 3.0, to);
            }
        }
    }
    assert_int_equal(checked_taps(PXF_RESAMPLE_AREA, 400, 400, 100), 4);
    assert_int_equal(checked_taps(PXF_RESAMPLE_AREA, 100, 100, 200), 1);
    assert_int_equal(checked_taps(PXF_RESAMPLE_LINEAR, 200, 200, 100), 4);
    assert_int_equal(checked_taps(PXF_RESAMPLE_LANCZOS, 100, 100, 200), 6);
    assert_int_equal(checked_taps(PXF_RESAMPLE_LANCZOS, 300, 300, 100), 17);
    assert_int_equal(checked_taps(PXF_RESAMPLE_NEAREST, PXF_MAX_SIDE, PXF_MAX_SIDE, 999), 1);
}

static void corners_have_the_right_pixels(void **state)
{
    (void)state;
    pxf_image row = FLOATS(3, 1, PXF_GRAY, 1, 2, 7);
    assert_floats(chain_apply("resize(1, 1, method=area, extent=[2.5, 1])", row),
                  FLOATS(1, 1, PXF_GRAY, 2.6F));
    assert_floats(chain_apply("flip(both)", FLOATS(2, 2, PXF_GRAY, 1, 2, 3, 4)),
                  FLOATS(2, 2, PXF_GRAY, 4, 3, 2, 1));
    assert_floats(chain_apply("convolve([[3]], false)", row), FLOATS(3, 1, PXF_GRAY, 3, 6, 21));
    assert_floats(chain_apply("convolve([0.1, 0.2, -0.3])", row),
                  FLOATS(3, 1, PXF_GRAY, -0.3F, -1.6F, -0.5F));
    assert_floats(chain_apply("convolve([[1], [2], [5]], false, zero)", row),
                  FLOATS(3, 1, PXF_GRAY, 2, 4, 14));
    assert_floats(chain_apply("convolve([0, 0, 0])", row), FLOATS(3, 1, PXF_GRAY, 0, 0, 0));
    assert_floats(chain_apply("warp([[-1, 0, -1], [0, -1, 0], [0, 0, -1]])", row),
                  FLOATS(3, 1, PXF_GRAY, 0, 1, 2));
    assert_floats(chain_apply("blur(1e-300) | bilateral(1e-300, 1e-300)", row), row);
    assert_floats(chain_apply("tonemap", FLOATS(1, 1, PXF_GRAY, INFINITY)),
                  FLOATS(1, 1, PXF_GRAY, 1));
    assert_floats(chain_apply("resize(7, 1) | normalize | crop(2, 0, 1, 1)",
                              FLOATS(3, 1, PXF_GRAY, 0.3F, 0.3F, 0.3F)),
                  FLOATS(1, 1, PXF_GRAY, 0.3F));
}

static void blend_darkens_and_lightens(void **state)
{
    (void)state;
    pxf_image below = FLOATS(3, 1, PXF_GRAY, INFINITY, 0.2F, 0.8F),
              above = FLOATS(2, 1, PXF_GRAY, 0.5F, 0.5F);
    pxf_image result = floats_of(3, 1, PXF_GRAY, NULL);
    pxf_chain *chain = chain_of("blend($above, darken, x=1)");
    assert_ok(pxf_chain_bind(chain, "above", &above, &test_error));
    assert_ok(pxf_chain_run(chain, &below, &result, &test_error));
    assert_floats(result, FLOATS(3, 1, PXF_GRAY, INFINITY, 0.2F, 0.5F));
    assert_ok(pxf_chain_set_text(chain, 0, "mode", "lighten", &test_error));
    assert_ok(pxf_chain_run(chain, &below, &result, &test_error));
    assert_floats(result, FLOATS(3, 1, PXF_GRAY, INFINITY, 0.5F, 0.8F));
    pxf_chain_destroy(chain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_have_their_shapes),
        cmocka_unit_test(what_does_not_fit_is_refused),
        cmocka_unit_test(values_that_clash_are_refused),
        cmocka_unit_test(frames_lie_where_they_should),
        cmocka_unit_test(weights_are_sound_and_trimmed),
        cmocka_unit_test(corners_have_the_right_pixels),
        cmocka_unit_test(blend_darkens_and_lightens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
