/* The judge must be able to say no. */
#include "reference/reference.h"

enum { SIDE = 32 };

/* The verdict on a flat gray result of `got`, but for `odd_one` at (3, 5). */
static ref_verdict verdict_on(const char *chain, double input, pxf_type type, double got,
                              double odd_one)
{
    test_image in = test_image_create(TEST_SHAPE(SIDE, SIDE, PXF_F32, PXF_GRAY), TEST_PACKED);
    test_image out = test_image_create(TEST_SHAPE(SIDE, SIDE, type, PXF_GRAY), TEST_ODD);
    test_fill_flat(&in.image, &input);
    test_fill_flat(&out.image, &got);
    test_set_sample(&out.image, 3, 5, 0, odd_one);
    ref_image wanted = ref_run(chain, &in.image, NULL);
    ref_verdict verdict = ref_judge(&wanted, &out.image, true);
    ref_image_destroy(&wanted);
    test_image_destroy(&in);
    test_image_destroy(&out);
    return verdict;
}

static void one_code_and_no_more(void **state)
{
    (void)state;
    assert_null(verdict_on("blur(2) | invert", 0.75, PXF_U8, 64, 65).fault);
    assert_contains(verdict_on("blur(2) | invert", 0.75, PXF_U8, 64, 66).fault, "(3, 5)");
    assert_contains(verdict_on("blur(2) | invert", 0.75, PXF_U16, 16384, 16382).fault, "(3, 5)");
}

static void ties_go_either_way_but_a_bias_fails(void **state)
{
    (void)state;
    assert_null(verdict_on("", 0.5, PXF_U8, 127, 126).fault);
    assert_null(verdict_on("", 0.5, PXF_U8, 128, 129).fault);
    assert_contains(verdict_on("", 0.25, PXF_U8, 63, 63).fault, "mean signed error");
}

static void floats_are_absolute_or_relative(void **state)
{
    (void)state;
    assert_null(verdict_on("", 0.01, PXF_F32, 0.01, 0.01009).fault);
    assert_null(verdict_on("", 100, PXF_F32, 100, 100.009).fault);
    assert_non_null(verdict_on("", 0.01, PXF_F32, 0.01, 0.01011).fault);
    assert_non_null(verdict_on("", 100, PXF_F32, 100, 100.011).fault);
    assert_non_null(verdict_on("", 0.5, PXF_F32, 0.5, NAN).fault);
}

static void a_step_excuses_float32_rounding_alone(void **state)
{
    (void)state;
    assert_null(verdict_on("blur3 | threshold(0.3)", 0.3, PXF_U8, 0, 255).fault);
    assert_non_null(verdict_on("blur3 | threshold(0.3)", 0.30001, PXF_U8, 255, 0).fault);
    assert_int_equal(verdict_on("blur3 | threshold(0.3)", 0.30001, PXF_U8, 255, 255).excused, 0);
    assert_null(verdict_on("invert | gamma(2.2)", 1, PXF_F32, 0, 5e-4).fault);
    assert_non_null(verdict_on("invert | gamma(2.2)", 1, PXF_F32, 0, 3e-3).fault);
    assert_non_null(verdict_on("blur3 | gamma(2.2)", 0, PXF_F32, 0, 2e-4).fault);
}

/* Halves near 1 are 2^-10 apart, so the tie above 1 is at 1.000488. */
static void a_half_must_be_the_rounding_of_a_right_float(void **state)
{
    (void)state;
    assert_null(verdict_on("", 1.0004, PXF_F16, 1, 1 + 0x1p-10).fault);
    assert_non_null(verdict_on("", 1.0003, PXF_F16, 1, 1 + 0x1p-10).fault);
    assert_non_null(verdict_on("", 1, PXF_BF16, 1, 1 - 0x1p-8).fault);
    assert_null(verdict_on("", -70000, PXF_F16, -INFINITY, -INFINITY).fault);
    assert_non_null(verdict_on("", 70000, PXF_F16, INFINITY, 65504).fault);
    assert_non_null(verdict_on("", 65000, PXF_F16, 65000, INFINITY).fault);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_half_must_be_the_rounding_of_a_right_float),
        cmocka_unit_test(one_code_and_no_more),
        cmocka_unit_test(ties_go_either_way_but_a_bias_fails),
        cmocka_unit_test(floats_are_absolute_or_relative),
        cmocka_unit_test(a_step_excuses_float32_rounding_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
