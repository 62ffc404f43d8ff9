/* Several results of one input, and the memory of the last frame. */
#include "suite/suite.h"

#include <math.h>

enum { FRAMES = 4, WIDTH = 37, HEIGHT = 22 };

static pxf_chain *graph_of(const char *text)
{
    pxf_chain *chain;
    assert_ok(pxf_chain_create(suite.device, text, NULL, &chain, &test_error));
    return chain;
}

static test_image frame_of(pxf_layout layout, uint64_t seed)
{
    return test_image_random(TEST_SHAPE(WIDTH, HEIGHT, PXF_U8, layout), TEST_ODD, seed);
}

static void assert_makes(pxf_chain *chain, const pxf_image *input, const pxf_image *wanted)
{
    test_image made = suite_result(chain, input, input->type);
    assert_same_pixels(&made.image, wanted, "the frame");
    test_image_destroy(&made);
}

SUITE_CASE(the_caller_s_names_hide_the_chain_s, CORE)
{
    test_image input = frame_of(PXF_RGB, 1), other = frame_of(PXF_RGB, 2);
    static const char *const rows[][2] = {{"$a = invert; $a", "a"}, {"blend($input)", "input"}};
    for (size_t i = 0; i < TEST_COUNT(rows); i++) {
        pxf_chain *chain = graph_of(rows[i][0]);
        assert_ok(pxf_chain_bind(chain, rows[i][1], &other.image, &test_error));
        assert_makes(chain, &input.image, &other.image);
        pxf_chain_destroy(chain);
    }
    pxf_chain *chain = graph_of("blend($input, opacity=0)");
    assert_ok(pxf_chain_bind(chain, "input", &other.image, &test_error));
    assert_makes(chain, &input.image, &input.image);
    pxf_chain_destroy(chain);
    test_image_destroy(&input);
    test_image_destroy(&other);
}

static const char SIZES[] = "$clean = bilateral(1, 0.2); $small = $clean | resize(scale=0.5); "
                            "$edges = $clean | gray | sobel; $clean | invert";
static const char *const NAMES[] = {"small", "$edges", "clean", "input"};
static const char *const ALONE[] = {"bilateral(1, 0.2) | resize(scale=0.5)",
                                    "bilateral(1, 0.2) | gray | sobel", "bilateral(1, 0.2)", ""};

static test_image image_for(pxf_chain *chain, const pxf_image *input, const char *name)
{
    pxf_image shape;
    const pxf_run_options options = {.size = sizeof options, .picture = name};
    assert_ok(pxf_chain_output_with(chain, input, &options, &shape, &test_error));
    return test_image_create(shape, TEST_ODD);
}

SUITE_CASE(a_run_makes_several_results, CORE)
{
    pxf_chain *chain = graph_of(SIZES);
    test_image input = frame_of(PXF_RGB, 1), kept = frame_of(PXF_RGB, 1), made[TEST_COUNT(NAMES)];
    pxf_result results[TEST_COUNT(NAMES)];
    for (size_t i = 0; i < TEST_COUNT(NAMES); i++) {
        made[i] = image_for(chain, &input.image, NAMES[i]);
        results[i] = (pxf_result){NAMES[i], &made[i].image};
    }
    pxf_run_options options = {
        .size = sizeof options, .results = results, .result_count = TEST_COUNT(results)};
    assert_ok(pxf_chain_run_with(chain, &input.image, &input.image, &options, &test_error));
    suite_judge("bilateral(1, 0.2) | invert", &kept.image, &input.image, false);
    for (size_t i = 0; i < TEST_COUNT(NAMES); i++)
        suite_judge(ALONE[i], &kept.image, &made[i].image, false);
    /* The last run has read the costly picture, and not made it again. */
    assert_string_equal(pxf_chain_pass(chain, 0)->steps, "$clean | invert");

    results[3].images = &input.image;
    assert_fails(pxf_chain_run_with(chain, &input.image, &kept.image, &options, &test_error),
                 PXF_ERROR_ARGUMENT, "the result $input: its image overlaps");
    results[0].name = "smal";
    assert_fails(pxf_chain_run_with(chain, &input.image, &kept.image, &options, &test_error),
                 PXF_ERROR_CHAIN, "did you mean '$small'");
    for (size_t i = 0; i < TEST_COUNT(NAMES); i++)
        test_image_destroy(&made[i]);
    test_image_destroy(&input);
    test_image_destroy(&kept);
    pxf_chain_destroy(chain);
}

SUITE_CASE(so_does_a_batch, EXTRA)
{
    pxf_chain *chain = graph_of(SIZES);
    test_image inputs[FRAMES], made[2][FRAMES];
    pxf_image outputs[2][FRAMES];
    pxf_item items[FRAMES] = {0};
    for (int i = 0; i < FRAMES; i++) {
        inputs[i] = test_image_random(TEST_SHAPE(20 + i, 30, PXF_U8, PXF_RGB), TEST_PACKED, i);
        items[i].image = inputs[i].image;
        for (int k = 0; k < 2; k++) {
            made[k][i] = image_for(chain, &inputs[i].image, NAMES[k]);
            outputs[k][i] = made[k][i].image;
        }
    }
    const pxf_batch batch = {.size = sizeof batch,
                             .items = items,
                             .count = FRAMES,
                             .picture = NAMES[0],
                             .results = &(pxf_result){NAMES[1], outputs[1]},
                             .result_count = 1};
    assert_ok(pxf_chain_run_batch(chain, &batch, outputs[0], &test_error));
    for (int i = 0; i < FRAMES; i++) {
        for (int k = 0; k < 2; k++) {
            suite_judge(ALONE[k], &inputs[i].image, &outputs[k][i], false);
            test_image_destroy(&made[k][i]);
        }
        test_image_destroy(&inputs[i]);
    }
    pxf_chain_destroy(chain);
}

SUITE_CASE(previous_is_the_last_frame, CORE)
{
    pxf_chain *one = graph_of("previous($input)"), *clone;
    pxf_chain *two = graph_of("$last = previous($input); previous($last)");
    test_image frames[FRAMES];
    for (int i = 0; i < FRAMES; i++) {
        frames[i] = frame_of(PXF_RGB, i);
        assert_makes(one, &frames[i].image, &frames[i < 1 ? 0 : i - 1].image);
        assert_makes(two, &frames[i].image, &frames[i < 2 ? 0 : i - 2].image);
    }
    assert_ok(pxf_chain_clone(one, NULL, &clone, &test_error));
    assert_makes(clone, &frames[1].image, &frames[1].image);
    assert_ok(pxf_chain_copy_memory(clone, one, &test_error));
    assert_makes(clone, &frames[1].image, &frames[FRAMES - 1].image);
    pxf_chain_reset(two);
    assert_makes(two, &frames[0].image, &frames[0].image);

    /* A run that fails leaves the memory be, and an input of another size forgets it. */
    const pxf_image part = test_image_part(&frames[0].image, (pxf_rect){0, 0, 9, 7});
    assert_fails(pxf_chain_run(one, &frames[1].image, &part, &test_error), PXF_ERROR_ARGUMENT,
                 "9x7");
    assert_makes(one, &frames[1].image, &frames[FRAMES - 1].image);
    assert_makes(one, &part, &part);
    assert_makes(one, &frames[2].image, &frames[2].image);
    for (int i = 0; i < FRAMES; i++)
        test_image_destroy(&frames[i]);
    pxf_chain_destroy(one);
    pxf_chain_destroy(two);
    pxf_chain_destroy(clone);
}

SUITE_CASE(the_first_frame_has_a_start, CORE)
{
    static const char *const rows[][2] = {
        {"$small = resize(9, 7); previous($small, start=navy)", "resize(9, 7) | fill(navy)"},
        {"$g = gray; previous($g, start=white)", "gray | threshold(-1)"},
        {"$a = invert; previous($input, start=$a)", "invert"},
        {"$t = crop(0, 0, 9, 7) | blend(previous($t, start=red))", "crop(0, 0, 9, 7) | fill(red)"},
    };
    test_image input = frame_of(PXF_RGB, 1);
    for (size_t i = 0; i < TEST_COUNT(rows); i++) {
        pxf_chain *chain = graph_of(rows[i][0]);
        test_image got = suite_result(chain, &input.image, PXF_U8);
        pxf_chain_destroy(chain);
        suite_judge(rows[i][1], &input.image, &got.image, false);
        test_image_destroy(&got);
    }
    test_image_destroy(&input);
}

SUITE_CASE(a_change_keeps_the_memory_while_that_fits, CORE)
{
    pxf_chain *chain = graph_of("$part = crop(0, 0, 9, 7); "
                                "$part | expr('v = old.v', old=previous($part, start=$part))");
    test_image frames[] = {frame_of(PXF_RGB, 1), frame_of(PXF_RGB, 2)};
    const pxf_image first = test_image_part(&frames[0].image, (pxf_rect){0, 0, 9, 7});
    const pxf_image wider = test_image_part(&frames[1].image, (pxf_rect){0, 0, 11, 7});
    assert_makes(chain, &frames[0].image, &first);
    assert_ok(pxf_chain_set(chain, 0, "x", 1, &test_error));
    assert_makes(chain, &frames[1].image, &first);
    assert_ok(pxf_chain_set(chain, 0, "x", 0, &test_error));
    assert_ok(pxf_chain_set(chain, 0, "width", 11, &test_error));
    assert_makes(chain, &frames[1].image, &wider);
    pxf_chain_destroy(chain);

    /* A picture that never fitted is a mistake, which the second frame shows. */
    pxf_image shape;
    chain = graph_of("$part = crop(0, 0, 9, 7); expr('v = old.v', old=previous($part))");
    assert_makes(chain, &frames[0].image, &frames[0].image);
    assert_fails(pxf_chain_output(chain, &frames[1].image, &shape, &test_error), PXF_ERROR_CHAIN,
                 "previous($part) is 9x7");
    pxf_chain_destroy(chain);
    test_image_destroy(&frames[0]);
    test_image_destroy(&frames[1]);
}

typedef enum feeding { SINGLY, IN_PLACE, AS_A_BATCH } feeding;

/* A running mean shows whether the memory was rounded, or a frame was taken out of turn. */
static void check_running_mean(pxf_image shape, feeding way)
{
    enum { COUNT = 30 };
    pxf_chain *chain =
        graph_of("$mean = blend(previous($mean, start=black), opacity=0.97); $mean | invert");
    test_image frames[COUNT], made[COUNT];
    pxf_item items[COUNT] = {0};
    pxf_image outputs[COUNT];
    for (int i = 0; i < COUNT; i++) {
        frames[i] = test_image_random(shape, TEST_PACKED, i);
        made[i] = test_image_random(shape, TEST_PACKED, i);
        items[i].image = way == IN_PLACE ? made[i].image : frames[i].image;
        outputs[i] = made[i].image;
        if (way != AS_A_BATCH)
            assert_ok(pxf_chain_run(chain, &items[i].image, &outputs[i], &test_error));
    }
    const pxf_batch batch = {.size = sizeof batch, .items = items, .count = COUNT};
    if (way == AS_A_BATCH)
        assert_ok(pxf_chain_run_batch(chain, &batch, outputs, &test_error));
    const int channels = shape.bands ? shape.bands : test_channels(shape.layout);
    for (int32_t at = 0; at < shape.width * shape.height * channels; at++) {
        const int32_t c = at % channels, x = at / channels % shape.width,
                      y = at / channels / shape.width;
        double mean = 0;
        for (int i = 0; i < COUNT; i++) {
            mean = 0.97 * mean + 0.03 * test_sample(&frames[i].image, x, y, c);
            assert_near(test_sample(&outputs[i], x, y, c), 255 - mean, 1);
        }
    }
    for (int i = 0; i < COUNT; i++) {
        test_image_destroy(&frames[i]);
        test_image_destroy(&made[i]);
    }
    pxf_chain_destroy(chain);
}

SUITE_CASE(a_picture_may_feed_on_itself, CORE)
{
    for (feeding way = SINGLY; way <= AS_A_BATCH; way++)
        check_running_mean(TEST_SHAPE(WIDTH, HEIGHT, PXF_U8, PXF_BGR), way);
}

SUITE_CASE(each_band_has_its_own_memory, EXTRA)
{
    check_running_mean((pxf_image){.width = 9, .height = 7, .layout = PXF_BANDS, .bands = 5},
                       SINGLY);
}
