#include "suite/suite.h"

static const suite_row rows[] = {
    {"normalize", EXTRA, EVERY},
    {"blur(1) | normalize", CORE, RGB8},
    {"exposure(2) | brightness(-2) | normalize", EXTRA, EVERY},
    {"equalize", CORE, RGB8},
    {"gamma(0.5) | contrast(1.5) | equalize", EXTRA, EVERY},
    {"threshold(otsu)", EXTRA, EVERY},
    {"threshold(otsu) | contrast(0.6) | srgb", EXTRA, EVERY},
    {"gamma(0.3) | gray | threshold(otsu)", CORE, RGBA16},
    {"crop(4, 4, 20, 15) | blur3 | normalize | flip | equalize", EXTRA, EVERY},
};
SUITE_TABLE(suite_accurate, rows)

/* More pixels in one bin than 16 bits count, and enough for many threads and groups. */
SUITE_CASE(large_counts, CORE)
{
    test_image input =
        test_image_random(suite_input_shape(RGB8, 450, 400), TEST_PACKED, suite.seed);
    pxf_image flat = test_image_part(&input.image, (pxf_rect){0, 100, 450, 200});
    test_fill_flat(&flat, (double[]){90, 90, 90});
    static const char *const texts[] = {"equalize", "threshold(otsu)", "contrast(0.5) | normalize"};
    for (size_t i = 0; i < (suite.thorough ? TEST_COUNT(texts) : 1); i++) {
        test_image output = suite_result_of(texts[i], &input.image, PXF_U8);
        ref_verdict verdict = suite_judge(texts[i], &input.image, &output.image, false);
        assert_in_range(verdict.excused, 0, verdict.samples / 20);
        test_image_destroy(&output);
    }
    test_image_destroy(&input);
}
