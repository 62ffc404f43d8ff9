#include "suite/suite.h"

#define BOXES                                                                                      \
    "[[3, 2, 40, 25], [30.5, 10.25, 12.75, 60], [-20, -5, 9, 9], [50, 3, 50.4, 30], [0, 0, 900, "  \
    "2]]"
#define LINES                                                                                      \
    "[[2, 3, 70, 31], [10, 50, 14, -9], [-1e6, 7, 1e6, 9], [20, 20, 20, 20], [33, 1, 33, 40], "    \
    "[60, 12, 1, 12]]"
#define CIRCLES "[[20, 15, 12], [45.3, 20.7, 0.3], [5, 5, 0], [60, 40, 33.5], [-300, 10, 310]]"
#define FAINT "[0.9, 0.2, 0.4, 0.06]"

static const suite_row rows[] = {
    {"rectangles(" BOXES ")", CORE, GRAY8},
    {"rectangles(" BOXES ", red, 3)", CORE, RGB8},
    {"rectangles(" BOXES ", '#20c04080', 2.5)", EXTRA, EVERY},
    {"rectangles(" BOXES ", '#20c04080', fill=true)", CORE, BGRA8},
    {"rectangles(" BOXES ", gray, 0.3)", EXTRA, EVERY},
    {"rectangles(" BOXES ", colors=[[1, 0, 0, 1], [0, 0.5, 1, 0.5]], thickness=30)", EXTRA, EVERY},
    {"rectangles(color=red)", EXTRA, EVERY},
    {"lines(" LINES ")", EXTRA, EVERY},
    {"lines(" LINES ", orange, 4.5)", CORE, BGR8_TO_FLOAT},
    {"lines(" LINES ", '#00008060', 21)", EXTRA, EVERY},
    {"lines([[1, 1], [50, 9], [8, 30]], navy, 2)", EXTRA, RGB8},
    {"lines([1, 1, 50, 9, 8, 30, width - 1, height - 1], navy, 0.4)", EXTRA, EVERY},
    {"circles(" CIRCLES ")", EXTRA, EVERY},
    {"circles(" CIRCLES ", orange, 6)", CORE, RGBA16},
    {"circles(" CIRCLES ", '#ff000090', fill=true)", EXTRA, EVERY},
    {"circles(" CIRCLES ", black, fill=true)", EXTRA, EVERY},

    /* With their neighbours, before and after. */
    {"blur(1.5) | rectangles(" BOXES ", orange, 2) | lines(" LINES ", navy)", CORE, RGB8},
    {"channels(bgr) | contrast(2) | circles(" CIRCLES ", '#ff800080', 9)", EXTRA, EVERY},
    {"lines(" LINES ", red, 2) | blur3", CORE, RGB8},
    {"lines(" LINES ", red, 2) | box(5) | gray", EXTRA, EVERY},
    {"rectangles(" BOXES ") | lines(" LINES ", red) | flip | circles(" CIRCLES ", " FAINT ", 9)",
     EXTRA, EVERY},
    {"fit(70, 50, contain) | circles(" CIRCLES ", red, 2)", CORE, RGB8},
    {"circles(" CIRCLES ", red, 2) | resize(scale=0.7)", EXTRA, EVERY},
    {"flatten | rectangles(" BOXES ", red) | rotate(20) | lines(" LINES ") | normalize", EXTRA,
     EVERY},
    {"$drawn = lines(" LINES ", red, 3); $drawn | circles(" CIRCLES ") | blend($drawn, difference)",
     EXTRA, EVERY},
};
SUITE_TABLE(suite_accurate, rows)

static const suite_row text_rows[] = {
    {"text('Wavy jig', 22, orange, x=2, y=-3)", CORE, RGB8},
    {"text('W', 90, '#ffffff80', gravity=center)", CORE, GRAY_ALPHA_FLOAT_TO_8},
    {"blur3 | text('Frame {frame}', 13.5, black, gravity=bottom_right) | gamma(0.7)", EXTRA, EVERY},
};

SUITE_CASES(add_text)
{
    for (size_t i = 0; suite_has_text() && i < TEST_COUNT(text_rows); i++)
        suite_add(text_rows[i].chain, text_rows[i].tier, suite_accurate, &text_rows[i]);
}

static const char *random_list(test_random *random, int count, int columns, int most)
{
    const char *text = "";
    for (int row = 0; row < count; row++) {
        const char *numbers = "";
        for (int i = 0; i < columns; i++)
            numbers =
                test_format("%s%s%.2f", numbers, i ? ", " : "",
                            test_random_real(random, 0, columns == 3 && i == 2 ? most / 4 : most));
        text = test_format("%s%s[%s]", text, row ? ", " : "", numbers);
    }
    return test_format("[%s]", text);
}

static void try_large(const char *text)
{
    pxf_chain *chain = suite_chain(NULL, text);
    suite_trial_in(chain, text, RGB8, 301, 190, 0);
    pxf_chain_destroy(chain);
}

/* These span many cells, and lie over each other so deep that roundings would add up. */
SUITE_CASE(many_faint_shapes, CORE)
{
    test_random random = {suite.seed};
    try_large(test_format("rectangles(%s, " FAINT ", 9) | lines(%s, " FAINT
                          ", 14) | circles(%s, " FAINT ", 5)",
                          random_list(&random, 40, 4, 300), random_list(&random, 40, 4, 300),
                          random_list(&random, 40, 3, 300)));
    try_large(
        test_format("rectangles(%s, " FAINT ", fill=true)", random_list(&random, 90, 4, 300)));
}

/* Each item has a list of its own length, the first of them none; and then they come again. */
SUITE_CASE(lists_differ_by_item, CORE)
{
    enum { COUNT = 70 };
    test_random random = {suite.seed};
    test_image inputs[COUNT], results[COUNT];
    pxf_item items[COUNT] = {0};
    pxf_image outputs[COUNT];
    const char *lists[COUNT];
    for (int i = 0; i < COUNT; i++) {
        const pxf_image shape = suite_input_shape(RGB8, 30 + i, 80 - i);
        inputs[i] = test_image_create(shape, 0);
        results[i] = test_image_create(shape, 0);
        test_fill_random(&inputs[i].image, i);
        items[i].image = inputs[i].image;
        outputs[i] = results[i].image;
        lists[i] = random_list(&random, i % 7 * (i % 3 + 1), 4, 70);
    }
    pxf_chain *chain = suite_chain(NULL, "lines(color=red, thickness=2)");
    const pxf_override values = {.key = "lines.list", .count = COUNT, .texts = lists};
    const pxf_batch batch = {
        .size = sizeof batch, .items = items, .count = COUNT, .values = &values, .value_count = 1};
    for (int round = 0; round < 2; round++) {
        assert_ok(pxf_chain_run_batch(chain, &batch, outputs, &test_error));
        for (int i = 0; i < COUNT; i++)
            suite_judge(i % 7 ? test_format("lines(%s, red, 2)", lists[i]) : "lines",
                        &items[i].image, &outputs[i], false);
    }
    for (int i = 0; i < COUNT; i++) {
        test_image_destroy(&inputs[i]);
        test_image_destroy(&results[i]);
    }
    pxf_chain_destroy(chain);
}

SUITE_CASE(over_its_own_input, CORE)
{
    const char *text = "rectangles(" BOXES ", '#20c04080', 2) | circles(" CIRCLES ", red)";
    pxf_chain *chain = suite_chain(NULL, text);
    for (test_placement placement = 0; placement < TEST_PLACEMENTS; placement++) {
        const pxf_image shape = TEST_SHAPE(97, 61, PXF_U8, placement % 2 ? PXF_BGRA : PXF_RGB);
        test_image before = test_image_create(shape, 0),
                   image = test_image_create(shape, placement);
        test_fill_random(&before.image, placement);
        test_fill_random(&image.image, placement);
        suite_run(chain, &image.image, &image.image);
        suite_judge(text, &before.image, &image.image, false);
        test_image_destroy(&before);
        test_image_destroy(&image);
    }
    pxf_chain_destroy(chain);
}
