/* A program that is bound anew gives the very pixels of one that was planned for those numbers. */
#include "suite/allocator.h"
#include "suite/suite.h"

#include <string.h>

/* Values that invite a shortcut, or that keep samples on whole codes, come up often. */
static double draw_value(test_random *random, const pxf_param_info *param, double now)
{
    static const double special[] = {0, 1, 0.2, 0.5, 2, -1};
    if (strcmp(param->name, "chance") == 0)
        return test_random_int(random, 0, 1);
    if (param->kind == PXF_PARAM_INTEGER)
        return now + test_random_int(random, -4, 4);
    if (test_random_chance(random, 0.3))
        return test_random_pick(random, special);
    return now * test_random_real(random, 0.6, 1.4) + test_random_real(random, -0.05, 0.05);
}

static const char *draw_text(test_random *random, const pxf_param_info *param)
{
    static const char *const colours[] = {
        "black", "white", "[0.2, 0.2, 0.2]", "red", "[0.31, 0.52, 0.73]", "[0.2, 0.4, 0.6, 0.5]"};
    if (param->kind == PXF_PARAM_COLOR)
        return test_random_pick(random, colours);
    int32_t count = 0;
    while (param->choices[count])
        count++;
    return param->choices[test_random_int(random, 0, count - 1)];
}

/* A value that the step refuses leaves it as it was. */
static void change_some_values(test_random *random, pxf_chain *chain)
{
    for (int32_t step = PXF_VARIABLES; step < pxf_chain_length(chain); step++) {
        const pxf_param_info *param;
        for (int32_t i = 0; (param = pxf_chain_param(chain, step, i)); i++) {
            double now;
            if (!param->live || test_random_chance(random, 0.4))
                continue;
            if (param->kind == PXF_PARAM_COLOR || param->kind == PXF_PARAM_CHOICE)
                pxf_chain_set_text(chain, step, param->name, draw_text(random, param), NULL);
            else if (pxf_chain_get(chain, step, param->name, &now, 1) == 1)
                pxf_chain_set(chain, step, param->name, draw_value(random, param, now), NULL);
        }
    }
}

/* False if the values do not suit this size. */
static bool equals_a_new_chain(pxf_chain *chain, pxf_image shape, pxf_type type, uint64_t seed)
{
    pxf_image result;
    if (pxf_chain_output(chain, &shape, &result, NULL) != PXF_OK ||
        (int64_t)result.width * result.height > 100000)
        return false;
    pxf_chain *fresh;
    assert_ok(pxf_chain_clone(chain, NULL, &fresh, &test_error));
    test_image input = test_image_random(shape, TEST_ODD, seed);
    test_image got = suite_result(chain, &input.image, type);
    test_image wanted = suite_result(fresh, &input.image, type);
    char *text = pxf_chain_text(chain, -1);
    const char *what = suite_describe(text, &input.image, &got.image);
    pxf_free(text);
    assert_same_pixels(&got.image, &wanted.image, what);
    test_image_destroy(&wanted);
    test_image_destroy(&got);
    test_image_destroy(&input);
    pxf_chain_destroy(fresh);
    return true;
}

static int rebind_often(const char *text, suite_format format, int rounds, test_random *random)
{
    pxf_chain *chain = suite_chain(NULL, text);
    pxf_image shape = suite_input_shape(format, 50, 40);
    int compared = 0;
    for (int round = 0; round < rounds; round++) {
        compared +=
            equals_a_new_chain(chain, shape, suite_output_type(format), test_random_bits(random));
        if (round % 3 != 1)
            change_some_values(random, chain);
        if (round % 3 != 0)
            shape = suite_input_shape(format, test_random_int(random, 30, 90),
                                      test_random_int(random, 25, 70));
    }
    pxf_chain_destroy(chain);
    return compared;
}

static void follows_its_numbers(const void *data)
{
    const suite_row *row = data;
    SUITE_EACH_FORMAT (row, format) {
        test_random random = {suite_seed(row->chain, (int)format)};
        assert_true(rebind_often(row->chain, format, suite.on_cpu ? 24 : 5, &random) >= 2);
    }
}

static const suite_row rows[] = {
    {"gamma(2) | blur3 | gray", CORE, RGB8},
    {"clahe(3, 2) | remap($rgba, relative=true, scale=3) | canny(0.5, 2)", EXTRA, RGB8},
    {"crop(3, 2, 20, 18) | resize(16, 16, method=linear) | flip", CORE, RGB8},
    {"brightness(0.2) | clamp | median(1) | gamma(1.5)", EXTRA, RGB8},
    {"levels(0.1, 0.9) | threshold(0.4) | erode(1) | contrast(0.8)", EXTRA, GRAY8},
    {"pad(2, 3, 1, 4, color=white) | linear | sharpen(1, 1.5) | srgb", EXTRA, RGB8},
    {"expr('r = max(r, k); g = k - g; b = min(b, k)', k=1) | dilate(1) | gamma", EXTRA, RGB8},
    {"exposure(0.5) | lut('curve.cube') | resize(scale=0.7) | normalize", EXTRA, RGB8},
    {"blur(1) | rotate(20) | blend($rgba, opacity=0.5) | bilateral(1, 0.2)", EXTRA, BGRA8},
};
SUITE_TABLE(follows_its_numbers, rows)

SUITE_CASE(random_chains_follow_their_numbers, EXTRA)
{
    const int chains = suite.on_cpu ? suite.chains : 6;
    int compared = 0;
    for (int i = 0; i < chains; i++) {
        test_random random = {suite_seed("rebind", i)};
        const suite_format format = (suite_format)test_random_int(&random, RGB8, FORMATS - 1);
        const pxf_image shape = suite_input_shape(i % 2 ? RGB8 : format, 50, 40);
        const char *text =
            i % 4 < 2 ? suite_random_chain(&random, &shape, test_random_int(&random, 1, 5))
                      : suite_random_graph(&random, &shape, test_random_int(&random, 1, 3), false);
        compared += rebind_often(text, i % 2 ? RGB8 : format, 7, &random);
    }
    assert_true(compared > 4 * chains);
}

/* A flat picture needs no stage to be resized, so only its sizes tell whether it was. */
SUITE_CASE(a_flat_picture_is_resized_at_one_size_and_not_at_another, EXTRA)
{
    pxf_chain *chain = suite_chain(NULL, "pad(11, 14, 4, 4) | fill(red) | thumbnail(75)");
    for (int i = 0; i < 4; i++)
        assert_true(equals_a_new_chain(chain, suite_input_shape(RGB8, 30 + 9 * i, i ? 30 : 70),
                                       PXF_F32, 1));
    pxf_chain_destroy(chain);
}

/* The second table has the first one's size, so the program stays and only its entries change. */
SUITE_CASE(a_table_from_another_file_replaces_the_first, CORE)
{
    const char *rising =
        test_write_text(test_temp_path("up.cube"), "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n");
    const char *falling =
        test_write_text(test_temp_path("down.cube"), "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n");
    uint8_t sample = 40, result;
    pxf_image input = TEST_SHAPE(1, 1, PXF_U8, PXF_GRAY), output = input;
    input.data = &sample;
    output.data = &result;
    pxf_chain *chain = suite_chain(NULL, test_format("lut('%s')", rising));
    for (int i = 0; i < 4; i++) {
        const char *file = test_format("'%s'", i % 2 ? falling : rising);
        assert_ok(pxf_chain_set_text(chain, 0, "file", file, &test_error));
        suite_run(chain, &input, &output);
        assert_int_equal(result, i % 2 ? 215 : 40);
    }
    pxf_chain_destroy(chain);
}

/* The first two rounds find the programs and grow the memory. */
SUITE_CASE(new_sizes_and_values_allocate_nothing, EXTRA)
{
    if (!suite.on_cpu)
        test_skip("a driver allocates as it likes");
    pxf_chain *chain = suite_chain(NULL, "gamma(2) | crop(0, 0, 9, 9) | resize(300, 200) | flip");
    test_image input = test_image_random(TEST_SHAPE(700, 400, PXF_U8, PXF_RGB), TEST_PACKED, 1);
    test_image output = test_image_create(TEST_SHAPE(300, 200, PXF_U8, PXF_RGB), TEST_PACKED);
    long allocations = 0;
    for (int round = 0; round < 3; round++) {
        pxf_status status = PXF_OK;
        allocator_watch(0, false);
        for (int i = 0; i < 5 && status == PXF_OK; i++) {
            pxf_chain_set(chain, 0, "value", 1.1 + 0.2 * i, NULL);
            pxf_chain_set(chain, 1, "width", 250 + 101 * i, NULL);
            pxf_chain_set(chain, 1, "height", 390 - 53 * i, NULL);
            status = pxf_chain_run(chain, &input.image, &output.image, &test_error);
        }
        allocations = allocator_stop().attempts;
        assert_ok(status);
    }
    assert_int_equal(allocations, 0);
    test_image_destroy(&output);
    test_image_destroy(&input);
    pxf_chain_destroy(chain);
}
