/* `jitter`, `noise` and `erase`. tests/peers holds their distributions to torchvision's. */
#include "suite/allocator.h"
#include "suite/suite.h"

#define JITTER "jitter(0.4, 0.4, 0.4, 0.1)"

static const suite_row rows[] = {
    {JITTER, CORE, RGB8},
    {"jitter(0.9, 0.9, 1.5, 0.5)", CORE, BGRA_FLOAT},
    {"jitter(0.5, 0.5)", CORE, GRAY8},
    {"jitter([1.5, 1.5])", EXTRA, EVERY},
    {"jitter(contrast=[0, 0.2])", CORE, RGB_FLOAT},
    {"jitter(saturation=[1.2, 3])", EXTRA, EVERY},
    {"jitter(hue=[-0.5, -0.5])", EXTRA, EVERY},
    {"jitter(0.4, 0, 0.4, [0.2, 0.4])", CORE, RGBA16},
    {"jitter(0, 0.4, 0, 0.3)", EXTRA, EVERY},
    {"exposure(2) | brightness(-3) | jitter(contrast=[1.5, 2])", CORE, RGB8},
    {"random_crop([40, 30]) | flip | " JITTER " | blur(1) | standardize(imagenet)", CORE,
     RGB8_TO_F16_PLANES},
    {"blur(0.3) | standardize(imagenet)", EXTRA, EVERY},
    {"blur(2.6, edge=mirror) | pad(1, 2, 3, 4, navy) | standardize(clip)", EXTRA, EVERY},
    {"box(3, edge=zero) | channels(bgr) | standardize(clip)", EXTRA, EVERY},
    {"invert | blur(0.6, edge=wrap) | gray | blur(1.3, edge=zero)", EXTRA, EVERY},
    {"gamma | blur(1.6) | gray | blur(2, edge=mirror) | standardize(0.5, 0.25)", EXTRA, EVERY},
    {JITTER " | " JITTER " | gray", EXTRA, EVERY},
    {"fill(orange) | " JITTER, EXTRA, EVERY},
    {"jitter(0.2, 0.2, 0, 0.3) | blur3", EXTRA, EVERY},
    {"noise", CORE, RGB8},
    {"noise(1)", CORE, RGB_FLOAT},
    {"noise(0.05) | blur3 | noise(0.2)", EXTRA, EVERY},
    {"flip | noise(0.3) | rotate(90) | clamp", EXTRA, EVERY},
    {"erase", CORE, RGB8},
    {"erase([0.3, 0.6], [0.5, 1], orange)", CORE, GRAY8},
    {"erase(color=[0.2, 0.4, 0.6, 0.5]) | blur3", EXTRA, EVERY},
    {"standardize(imagenet) | erase(color=-1.5) | erase(color=[-2, 0, 2])", CORE, BGR8_TO_FLOAT},
    {"blur(1) | standardize(clip) | erase(chance=1) | erase(color=navy, chance=0)", EXTRA, EVERY},
    {"erase([0.2, 0.4]) | equalize | flip", EXTRA, EVERY},
    {"erase([1, 1])", EXTRA, EVERY},
    {"$a = noise(0.2); $b = $a | erase | " JITTER "; $a | noise(0.2) | blend($b, screen)", EXTRA,
     EVERY},
};
SUITE_TABLE(suite_accurate, rows)

/* A step draws by its place, so steps that do nothing before it give it all 24 orders. */
SUITE_CASE(jitter_in_every_order, CORE)
{
    test_image input = test_image_create(suite_input_shape(RGB_FLOAT, 33, 9), TEST_PACKED);
    suite_fill_patchy(&input.image, suite.seed);
    const char *text = "jitter(0.8, 0.8, 0.8, 0.4)";
    for (int place = 0; place < (suite.thorough ? 120 : 12); place++) {
        test_image output = suite_result_of(text, &input.image, PXF_F32);
        suite_judge(text, &input.image, &output.image, false);
        test_image_destroy(&output);
        text = test_format("jitter | %s", text);
    }
    test_image_destroy(&input);
}

/* The sum passes 2^32 parts many times over, in many threads or groups. */
SUITE_CASE(a_large_mean_is_exact, CORE)
{
    static const char text[] = "jitter(contrast=[0, 0])";
    test_image input = test_image_random(suite_input_shape(RGB8, 701, 400), TEST_ODD, suite.seed);
    pxf_chain *chain = suite_chain(NULL, text);
    test_image output = suite_result(chain, &input.image, PXF_F32);
    ref_image wanted = ref_run(text, &input.image, NULL);
    if (!suite.blind)
        assert_near(test_sample(&output.image, 700, 399, 1), wanted.samples->value, 3e-7);
    suite_check_tiles(chain, text, &input.image, &output.image, suite.seed);
    pxf_chain_destroy(chain);
    ref_image_destroy(&wanted);
    test_image_destroy(&input);
    test_image_destroy(&output);
}

SUITE_CASE(what_is_0_costs_nothing, CORE)
{
    static const char *const texts[] = {"jitter(0, [1, 1], 0, [0, 0]) | noise(0)",
                                        "jitter(0.4, 0, 0.4, 0.1)"};
    test_image input = test_image_create(suite_input_shape(RGB_FLOAT, 33, 9), TEST_PACKED);
    suite_fill_patchy(&input.image, suite.seed);
    for (size_t i = 0; i < TEST_COUNT(texts); i++) {
        pxf_chain *chain = suite_chain(NULL, texts[i]);
        test_image output = suite_result(chain, &input.image, PXF_F32);
        assert_int_equal(suite_pass_count(chain), 1);
        if (i == 0 && !suite.blind)
            assert_same_pixels(&output.image, &input.image, texts[i]);
        test_image_destroy(&output);
        pxf_chain_destroy(chain);
    }
    test_image_destroy(&input);
}

SUITE_CASE(a_batch_has_one_program_for_all_orders, CORE)
{
    enum { ITEMS = 60 };
    pxf_chain *chain = suite_chain(NULL, JITTER " | noise(random(0, 0.1)) | erase(chance=0.5)");
    test_image inputs[ITEMS], results[ITEMS];
    pxf_item items[ITEMS] = {0};
    pxf_image outputs[ITEMS];
    for (int i = 0; i < ITEMS; i++) {
        const pxf_image shape = TEST_SHAPE(20 + i, 70 - i, PXF_U8, PXF_RGB);
        inputs[i] = test_image_random(shape, TEST_PACKED, i);
        results[i] = test_image_create(shape, TEST_PACKED);
        items[i].image = inputs[i].image;
        outputs[i] = results[i].image;
    }
    pxf_run_options options = suite_seeded();
    const pxf_batch batch = {
        .size = sizeof batch, .items = items, .count = ITEMS, .seed = options.seed};
    const uint64_t before = pxf_device_launches(suite.device);
    assert_ok(pxf_chain_run_batch(chain, &batch, outputs, &test_error));
    /* The sums, their means, and the result. */
    assert_int_equal(pxf_device_launches(suite.device) - before, suite.on_cpu ? 0 : 3);
    for (int i = 0; i < ITEMS; i++) {
        test_image alone = test_image_create(outputs[i], TEST_PACKED);
        options.index = (uint64_t)i;
        assert_ok(pxf_chain_run_with(chain, &inputs[i].image, &alone.image, &options, &test_error));
        if (!suite.blind)
            assert_same_pixels(&outputs[i], &alone.image, test_format("item %d", i));
        test_image_destroy(&alone);
        test_image_destroy(&inputs[i]);
        test_image_destroy(&results[i]);
    }
    pxf_chain_destroy(chain);
}

/* Planning allocates, and a chain keeps fewer programs than there are radii here. */
SUITE_CASE(orders_and_sigmas_plan_nothing, EXTRA)
{
    if (!suite.on_cpu)
        test_skip("a driver allocates as it likes");
    pxf_chain *chain = suite_chain(NULL, JITTER " | blur(random(0.1, 20)) | erase(chance=0.5)");
    test_image input = test_image_random(TEST_SHAPE(40, 30, PXF_U8, PXF_RGB), TEST_PACKED, 1);
    test_image output = test_image_create(TEST_SHAPE(40, 30, PXF_F32, PXF_RGB), TEST_PACKED);
    pxf_run_options options = suite_seeded();
    long allocations = 0;
    for (int round = 0; round < 3; round++) {
        pxf_status status = PXF_OK;
        allocator_watch(0, false);
        for (options.index = 0; options.index < 200 && status == PXF_OK; options.index++)
            status = pxf_chain_run_with(chain, &input.image, &output.image, &options, &test_error);
        allocations = allocator_stop().attempts;
        assert_ok(status);
    }
    assert_int_equal(allocations, 0);
    test_image_destroy(&output);
    test_image_destroy(&input);
    pxf_chain_destroy(chain);
}

SUITE_CASE(bad_ranges_are_refused, CORE)
{
    static const char *const cases[][2] = {
        {"jitter(-0.1)", "brightness must be"},
        {"jitter(contrast=[1.2, 0.8])", "1.2 is above 0.8"},
        {"jitter(saturation=[1, 2, 3])", "not a list of 3"},
        {"jitter(hue=0.6)", "from -0.5 to 0.5"},
        {"jitter(hue=-0.1)", "cannot be negative"},
        {"noise(-1)", "sigma must be"},
        {"erase([0.3, 0.1])", "0.3 is above 0.1"},
        {"erase(ratio=[0, 1])", "above 0"},
        {"erase(color=random)", "a colour"},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        pxf_chain *chain;
        assert_fails(pxf_chain_create(suite.device, cases[i][0], NULL, &chain, &test_error),
                     PXF_ERROR_CHAIN, cases[i][1]);
    }
}
