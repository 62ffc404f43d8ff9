/* Variables, and arithmetic in values. */
#include "chain/chains.h"

#include <math.h>

static const pxf_image INPUT = {.width = 101, .height = 40};

static double number_of(pxf_chain *chain, int32_t step, const char *name)
{
    double number = NAN;
    assert_int_equal(pxf_chain_get(chain, step, name, &number, 1), 1);
    return number;
}

static void it_is_worked_in_double_precision(void **state)
{
    (void)state;
    const struct {
        const char *text;
        double number;
    } rows[] = {
        {"1/0.45", 1 / 0.45},
        {"2 + 3 * k", 2 + 3 * 0.1},
        {"(2 + 3) * -k // why\n", -0.5},
        {"k<=1 && k != 2 ? 16777217 : 0", 16777217},
        {"k == 0.1", 1},
        {"5 | 2", 7},
        {"0x10 % 5", 1},
        {"pow(2, 0.5) * sin(pi / 6)", sqrt(0.5)},
        {"clamp(later, 0, 1)", 0.2},
        {"random(3, 3)", 3},
    };
    for (size_t i = 0; i < TEST_COUNT(rows); i++) {
        pxf_chain *chain = chain_of(test_format("k = 0.1; brightness(%s); x = %s; later = 2*k",
                                                rows[i].text, rows[i].text));
        assert_near(number_of(chain, PXF_VARIABLES, "x"), rows[i].number, 1e-15);
        assert_near(number_of(chain, 0, pxf_chain_param(chain, 0, 0)->name), rows[i].number, 1e-15);
        pxf_chain_destroy(chain);
    }
}

static pxf_status size_at(const char *text, double time, int64_t frame, pxf_image *shape)
{
    pxf_chain *chain = chain_of(text);
    const pxf_run_options options = {.size = sizeof options, .time = time, .frame = frame};
    const pxf_status status = pxf_chain_output_with(chain, &INPUT, &options, shape, &test_error);
    pxf_chain_destroy(chain);
    return status;
}

static void assert_size(const char *text, int32_t width, int32_t height)
{
    pxf_image shape;
    assert_ok(size_at(text, 1.5, 7, &shape));
    assert_int_equal(shape.width, width);
    assert_int_equal(shape.height, height);
}

static void it_reads_the_image_and_the_clock(void **state)
{
    (void)state;
    assert_size("crop(0, 0, width/2, height)", 51, 40);
    assert_size("resize(20, 10) | pad(width, height / 3)", 40, 13);
    assert_size("half = width / 2; resize(20, 10) | resize(half, height)", 51, 10);
    assert_size("resize(10 * time, frame)", 15, 7);
    assert_size("width = 9; resize(width, height)", 9, 40);
    assert_size("crop(width - 100, height - 39)", 100, 39);
    assert_size("warp([[time, 0, 0], [0, frame, 0]])", 101, 40);
}

static void lists_and_colours_take_it(void **state)
{
    (void)state;
    const pxf_image pixel = FLOATS(1, 1, PXF_RGB, 1, 2, 4);
    assert_floats(chain_apply("k = 0.5; fill([k, 1 / 4, k * k * k])", pixel),
                  FLOATS(1, 1, PXF_RGB, 0.5F, 0.25F, 0.125F));
    assert_floats(chain_apply("k = 3; matrix([[0, k, 0], [-k, 0, 0], [0, 0, 1/width]])", pixel),
                  FLOATS(1, 1, PXF_RGB, 6, -3, 4));
    assert_floats(chain_apply("k = 3; expr('r = n', n=k - 1)", pixel),
                  FLOATS(1, 1, PXF_RGB, 2, 2, 4));
}

static void mistakes_get_a_caret(void **state)
{
    (void)state;
    assert_mistake("amount = 1; gamma(2 * amuont)", "did you mean 'amount'", "amuont");
    assert_mistake("amount = 1; gamma(amuont)", "did you mean 'amount'", "amuont");
    assert_mistake("brightness(amount)", "the chain defines no such variable", "amount");
    assert_mistake("gamma(2 + sine(1))", "unknown function 'sine'", "sine");
    assert_mistake("gamma(2 *)", "expected a number", ")");
    assert_mistake("gamma(random(1))", "a lowest and a highest", "random");
    assert_mistake("gamma(1 - 1)", "but '1 - 1' is 0", "1 - 1");
    assert_mistake("k = 0/0", "is nan", "0/0");
    assert_mistake("fill([0, 3/2, 0])", "but '3/2' is 1.5", "[0");
    assert_mistake("k = 1; levels(k, k)", "levels", "k)");
    assert_mistake("k = k + 1", "k is defined by itself", "k + 1");
    assert_mistake("a = b; b = 2 * a", "in a circle", "2 * a");
    assert_mistake("k = 1; k = 2", "k is defined twice", "k = 2");
    assert_mistake("my-k = 1", "letters, digits", "my-k");
    assert_mistake("k = [1, 2]", "must be a number", "[1");
    assert_mistake("k = 1\ngray", "';' after a variable", "gray");
    assert_mistake("crop(0.5)", "a whole number", "0.5");
    assert_mistake("flip(chance=2)", "from 0 to 1", "2");
    assert_mistake("lut(look (1).cube)", "put it in quotes", "look");
    assert_mistake("expr('r = ', k=time)", "expected a number", "', k");
}

static void a_number_that_leaves_its_range_names_the_moment(void **state)
{
    (void)state;
    pxf_image shape;
    assert_ok(size_at("gamma(time)", 1, 0, &shape));
    assert_fails(size_at("blur(100 * time)", 2.5, 60, &shape), PXF_ERROR_CHAIN,
                 "is 250 at 2.5 s, in frame 60");
    assert_caret("100 * time");
    assert_fails(size_at("crop(width - 200)", 0, 0, &shape), PXF_ERROR_CHAIN, "for a 101x40 image");
    assert_fails(size_at("levels(time, 1)", 1, 0, &shape), PXF_ERROR_CHAIN, "levels");
    assert_fails(size_at("blend($input, opacity=time)", 1.5, 36, &shape), PXF_ERROR_CHAIN,
                 "at 1.5 s, in frame 36: opacity must be");
}

static void variables_are_set_as_parameters_are(void **state)
{
    (void)state;
    pxf_chain *chain = chain_of("k = 0.5; twice = 2 * k; resize(scale=twice) | blend($input, "
                                "opacity=k)");
    const pxf_param_info *info = pxf_chain_param(chain, PXF_VARIABLES, 0);
    assert_true(info->live && info->slider_min == 0 && info->slider_max == 1);
    assert_ok(pxf_chain_set(chain, PXF_VARIABLES, "k", 1, &test_error));
    assert_near(number_of(chain, 0, "scale"), 2, 0);
    assert_fails(pxf_chain_set(chain, PXF_VARIABLES, "twise", 1, &test_error), PXF_ERROR_CHAIN,
                 "unknown variable 'twise' (the chain has k, twice); did you mean 'twice'");
    assert_fails(pxf_chain_set_text(chain, PXF_VARIABLES, "k", "twice", &test_error),
                 PXF_ERROR_CHAIN, "circle");

    pxf_image shape;
    const pxf_override value = {.key = "k", .count = 1, .numbers = &(double){0.25}};
    const pxf_run_options options = {.size = sizeof options, .values = &value, .value_count = 1};
    assert_ok(pxf_chain_output_with(chain, &INPUT, &options, &shape, &test_error));
    assert_int_equal(shape.height, 20);
    assert_near(number_of(chain, 0, "scale"), 2, 0);
    assert_ok(pxf_chain_output(chain, &INPUT, &shape, &test_error));
    assert_int_equal(shape.height, 80);

    assert_ok(pxf_chain_set_text(chain, 0, "scale", "k + time", &test_error));
    assert_ok(pxf_chain_set(chain, 1, "chance", 0.5, &test_error));
    assert_int_equal(pxf_chain_uses(chain), PXF_USES_CLOCK | PXF_USES_DRAWS);
    assert_string_equal(chain_text(chain), "k = 1; twice = 2 * k; resize(scale=k + time) | "
                                           "blend($input, opacity=k, chance=0.5)");
    pxf_chain_destroy(chain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_worked_in_double_precision),
        cmocka_unit_test(it_reads_the_image_and_the_clock),
        cmocka_unit_test(lists_and_colours_take_it),
        cmocka_unit_test(mistakes_get_a_caret),
        cmocka_unit_test(a_number_that_leaves_its_range_names_the_moment),
        cmocka_unit_test(variables_are_set_as_parameters_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
