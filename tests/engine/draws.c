/* `random` and `chance`. */
#include "suite/suite.h"

#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ITEMS = 12 };

static const uint64_t SEED = 7;

static pxf_run_options seeded(uint64_t index)
{
    return (pxf_run_options){.size = sizeof(pxf_run_options), .seed = &SEED, .index = index};
}

/* What a variable is for an image. */
static double drawn(pxf_chain *chain, const pxf_run_options *options, const char *name)
{
    pxf_image shape = TEST_SHAPE(40, 30, PXF_U8, PXF_RGB);
    double number = NAN;
    assert_ok(pxf_chain_output_with(chain, &shape, options, &shape, &test_error));
    pxf_chain_get(chain, PXF_VARIABLES, name, &number, 1);
    return number;
}

static test_image run_alone(pxf_chain *chain, const pxf_image *input,
                            const pxf_run_options *options)
{
    pxf_image shape;
    assert_ok(pxf_chain_output_with(chain, input, options, &shape, &test_error));
    test_image output = test_image_create(shape, TEST_PACKED);
    assert_ok(pxf_chain_run_with(chain, input, &output.image, options, &test_error));
    return output;
}

/* These numbers were worked out apart from the library. Users' seeded results rest on them. */
SUITE_CASE(a_seed_gives_the_same_numbers_for_ever, CORE)
{
    pxf_chain *chain = suite_chain(NULL, "k = random(0, 1); gray");
    const pxf_run_options first = seeded(0), later = seeded(5);
    assert_near(drawn(chain, &first, "k"), 0.0122950532081606, 0);
    assert_near(drawn(chain, &later, "k"), 0.545308212881654, 0);
    pxf_chain_destroy(chain);
}

SUITE_CASE(draws_are_even_and_independent, CORE)
{
    enum { COUNT = 8000, BINS = 4 };
    pxf_chain *chain = suite_chain(
        NULL,
        "a = random(0, 4); b = random(0, 4); c = floor(random(0, 2)) + 2 * floor(random(0, 2))");
    int counts[3][BINS][BINS] = {0}, before = 0;
    for (uint64_t i = 0; i < COUNT; i++) {
        const pxf_run_options options = seeded(i);
        const int a = (int)drawn(chain, &options, "a");
        counts[0][a][(int)drawn(chain, &options, "b")]++;
        counts[1][a][(int)drawn(chain, &options, "c")]++;
        counts[2][a][before]++;
        before = a;
    }
    /* Four standard deviations. */
    for (int i = 0; i < 3 * BINS * BINS; i++) {
        const int count = counts[i / 16][i / 4 % 4][i % 4];
        assert_near(count, COUNT / 16.0, 87);
    }
    pxf_chain_destroy(chain);
}

SUITE_CASE(a_chance_is_kept_to, CORE)
{
    pxf_chain *chain = suite_chain(NULL, "pad(1, chance=0.2) | pad(2, chance=0.5)");
    int counts[4] = {0};
    for (uint64_t i = 0; i < 4000; i++) {
        pxf_image shape = TEST_SHAPE(1, 1, PXF_U8, PXF_RGB);
        const pxf_run_options options = seeded(i);
        assert_ok(pxf_chain_output_with(chain, &shape, &options, &shape, &test_error));
        counts[shape.width - 1]++;
    }
    for (int i = 0; i < 4; i++)
        assert_near(counts[i], i % 2 ? 400 : 1600, i % 2 ? 76 : 124);
    pxf_chain_destroy(chain);
}

SUITE_CASE(without_a_seed_each_run_draws_afresh, CORE)
{
    pxf_chain *chain = suite_chain(NULL, "k = random(0, 1); crop(k * 30)"), *clone;
    test_image input = test_image_random(TEST_SHAPE(40, 30, PXF_U8, PXF_RGB), TEST_PACKED, 1);
    const double first = drawn(chain, NULL, "k");
    assert_near(drawn(chain, NULL, "k"), first, 0);
    assert_ok(pxf_chain_clone(chain, NULL, &clone, &test_error));
    assert_true(drawn(clone, NULL, "k") != first);
    if (suite.on_cpu) {
        const pid_t child = fork();
        if (!child)
            _exit(drawn(chain, NULL, "k") == first);
        int status;
        assert_true(waitpid(child, &status, 0) == child && status == 0);
    }
    test_image output = run_alone(chain, &input.image, NULL);
    assert_int_equal(output.image.width, 40 - lround(first * 30));
    assert_true(drawn(chain, NULL, "k") != first);
    test_image_destroy(&input);
    test_image_destroy(&output);
    pxf_chain_destroy(chain);
    pxf_chain_destroy(clone);
}

/* `chain` has a %s for the number that `range` draws. */
typedef struct drawn_row {
    const char *chain;
    suite_tier tier;
    suite_format format;
    const char *range;
} drawn_row;

static void follows_its_draw(const void *data)
{
    const drawn_row *row = data;
    pxf_chain *chain = suite_chain(
        NULL, test_format("k = random(%s); %s", row->range, test_format(row->chain, "k")));
    test_image input = test_image_random(suite_input_shape(row->format, 70, 45), TEST_PACKED, 1);
    /* It must spread no further than this draw's radius. */
    if (input.image.type == PXF_F32)
        test_set_sample(&input.image, 30, 20, 0, NAN);
    uint64_t compiled = 0;
    for (uint64_t i = 0; i < 4; i++) {
        const pxf_run_options options = seeded(i);
        const char *text =
            test_format(row->chain, test_format("%.17g", drawn(chain, &options, "k")));
        test_image output = run_alone(chain, &input.image, &options);
        suite_judge(text, &input.image, &output.image, false);
        if (i && pxf_device_compilations(suite.device) != compiled)
            test_fail("%s needs another program", text);
        compiled = pxf_device_compilations(suite.device);
        test_image_destroy(&output);
    }
    test_image_destroy(&input);
    pxf_chain_destroy(chain);
}

static const drawn_row drawn_rows[] = {
    {"blur(%s)", CORE, RGB8, "0.1, 2"},
    {"blur(%s, edge=mirror)", CORE, RGB_FLOAT, "0.1, 1.5"},
    {"blur(%s)", EXTRA, RGBA16, "1, 12"},
    {"blur(%s, edge=zero) | gamma(2)", EXTRA, GRAY8, "0.05, 0.3"},
    {"blur(%s)", EXTRA, RGB8, "2, 2.3"},
    {"sharpen(%s)", EXTRA, BGRA8, "0.5, 3"},
    {"rotate(%s)", EXTRA, RGB8, "-30, 30"},
};

SUITE_TABLE(follows_its_draw, drawn_rows)

typedef struct chance_row {
    const char *chain; /* a step without its closing bracket */
    suite_tier tier;
    const char *otherwise;
} chance_row;

static void is_applied_or_left_out(const void *data)
{
    const chance_row *row = data;
    pxf_chain *chain = suite_chain(NULL, test_format("%s, chance=0.5)", row->chain));
    test_image input = test_image_random(TEST_SHAPE(45, 29, PXF_U8, PXF_RGB), TEST_PACKED, 1);
    uint64_t compiled = 0;
    for (int applied = 1; applied >= 0; applied--) {
        assert_ok(pxf_chain_set(chain, 0, "chance", applied, &test_error));
        test_image output = run_alone(chain, &input.image, NULL);
        test_image wanted = applied || *row->otherwise ? (test_image){0} : input;
        if (wanted.block)
            assert_same_pixels(&output.image, &wanted.image, row->chain);
        else
            suite_judge(applied ? test_format("%s)", row->chain) : row->otherwise, &input.image,
                        &output.image, false);
        assert_int_equal(output.image.layout, *row->otherwise ? PXF_RGBA : PXF_RGB);
        if (!applied && pxf_device_compilations(suite.device) != compiled)
            test_fail("leaving %s) out needs another program", row->chain);
        compiled = pxf_device_compilations(suite.device);
        test_image_destroy(&output);
    }
    test_image_destroy(&input);
    pxf_chain_destroy(chain);
}

static const chance_row chance_rows[] = {
    {"flip(vertical", CORE, ""},
    {"gray(bt709", CORE, ""},
    {"blur(1", EXTRA, ""},
    {"threshold(otsu", EXTRA, ""},
    {"canny(0.5, 2", EXTRA, ""},
    {"undistort([50, 50, 20, 12], [0.2, 0, 0, 0], [40, 40, 9, 9]", EXTRA, ""},
    {"remap($input, relative=true, scale=4", EXTRA, ""},
    {"crop(3, 4, 20, 10", EXTRA, ""},
    {"resize(30, 20", EXTRA, ""},
    {"thumbnail(30", EXTRA, ""},
    {"rotate(90", EXTRA, ""},
    {"rotate(20", EXTRA, ""},
    {"warp([[1, 0.1, 0], [0, 1, 2]], 50, 20", EXTRA, ""},
    {"pad(1, 2, 3, 4, transparent", EXTRA, "channels(rgb1)"},
    {"channels(bgr0", EXTRA, "channels(rgb1)"},
};

SUITE_TABLE(is_applied_or_left_out, chance_rows)

SUITE_CASE(a_batch_draws_as_its_items_do_in_one_launch, CORE)
{
    pxf_chain *chain = suite_chain(
        NULL, "side = random(0.5, 1); crop(0, 0, side * width, side * height) | resize(24, 20, "
              "method=linear) | flip(chance=0.5) | gamma(random(0.5, 2)) | gray(chance=0.3)");
    test_image inputs[ITEMS], results[ITEMS];
    pxf_item items[ITEMS] = {0};
    pxf_image outputs[ITEMS];
    for (int i = 0; i < ITEMS; i++) {
        inputs[i] = test_image_random(TEST_SHAPE(60 + i, 70 - i, PXF_U8, PXF_RGB), TEST_PACKED, i);
        results[i] = test_image_create(TEST_SHAPE(24, 20, PXF_U8, PXF_RGB), TEST_PACKED);
        items[i].image = inputs[i].image;
        outputs[i] = results[i].image;
    }
    const pxf_batch batch = {
        .size = sizeof batch, .items = items, .count = ITEMS, .first_index = 100, .seed = &SEED};
    const uint64_t before = pxf_device_launches(suite.device);
    assert_ok(pxf_chain_run_batch(chain, &batch, outputs, &test_error));
    assert_int_equal(pxf_device_launches(suite.device) - before, !suite.on_cpu);
    for (int i = 0; i < ITEMS; i++) {
        const pxf_run_options options = seeded(100 + (uint64_t)i);
        test_image alone = run_alone(chain, &inputs[i].image, &options);
        assert_same_pixels(&outputs[i], &alone.image, test_format("item %d", i));
        test_image_destroy(&alone);
        test_image_destroy(&inputs[i]);
        test_image_destroy(&results[i]);
    }
    pxf_chain_destroy(chain);
}
