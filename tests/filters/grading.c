/* Filters that adjust colours. */
#include "suite/suite.h"

#define S_CURVE "[[0, 0], [0.25, 0.12], [0.75, 0.88], [1, 1]]"

static const suite_row rows[] = {
    {"hue(40)", CORE, RGB8},
    {"hue(-200)", EXTRA, EVERY},
    {"contrast(2) | hue(120)", EXTRA, EVERY},
    {"white_balance(3200, 0.2)", EXTRA, EVERY},
    {"linear | white_balance(12000, gamma=1) | srgb", EXTRA, EVERY},
    {"curves(" S_CURVE ")", EXTRA, EVERY},
    {"curves([[0.2, 1], [0.7, 0]])", EXTRA, EVERY},
    {"curves([[0, 0.5], [0.1, 0.55], [0.3, 0], [0.5, 0], [0.9, 1], [1.2, 0.9]])", EXTRA, EVERY},
    {"curves(" S_CURVE ", blue=[[0, 0.1], [0.5, 0.4], [1, 1]]) | vignette(0.8)", CORE, RGBA16},
    {"curves(red=" S_CURVE ", method=linear)", EXTRA, EVERY},
    {"vignette", EXTRA, EVERY},
    {"flip | vignette(-1, 0) | blur3", EXTRA, EVERY},
    {"colormap(jet)", CORE, GRAY8},
    {"colormap(hot)", EXTRA, EVERY},
    {"contrast(1.4) | colormap(cool) | blur3", EXTRA, EVERY},
    {"colormap(spring) | colormap(summer)", EXTRA, EVERY},
    {"colormap(autumn)", EXTRA, EVERY},
    {"colormap(winter)", EXTRA, EVERY},
    {"lut('cube.cube', 0.4)", EXTRA, EVERY},
    {"lut('curves.cube', strength=1.5)", EXTRA, EVERY},
    {"levels([0.1, 0.2, 0], [0.9, 1, 0.7])", EXTRA, EVERY},
    {"levels(white=[0.9, 1, 0.7])", EXTRA, EVERY},
    {"channels(rgba) | levels([0, 0.1, 0.2, -1], 1)", EXTRA, EVERY},
    {"normalize(clip=2)", CORE, RGB8},
    {"gamma(0.5) | normalize(10)", CORE, RGB_FLOAT},
    {"exposure(4) | brightness(-3) | normalize(0.5)", EXTRA, EVERY},
    {"channels(ggb) | normalize(20)", EXTRA, EVERY},
    {"fill(gray) | normalize(5)", EXTRA, EVERY},
};
SUITE_TABLE(suite_accurate, rows)

/* The first, a middle and the last colour, and the sum of all samples, as OpenCV gives them. */
SUITE_CASE(published_colour_maps, EXTRA)
{
    static const struct {
        const char *name;
        int32_t colours[3], sum;
    } maps[] = {
        {"viridis", {0x440154, 0x2a768e, 0xfde725}, 84586},
        {"magma", {0x000004, 0x892881, 0xfcfdbf}, 90119},
        {"inferno", {0x000004, 0x902568, 0xfcffa4}, 80870},
        {"plasma", {0x0d0887, 0xae2892, 0xf0f921}, 96347},
        {"turbo", {0x30123b, 0x3ff68a, 0x7a0403}, 100111},
    };
    static const int32_t places[] = {0, 100, 255};
    test_image ramp = test_image_create(TEST_SHAPE(256, 1, PXF_U8, PXF_GRAY), TEST_PACKED);
    for (int32_t x = 0; x < 256; x++)
        test_set_sample(&ramp.image, x, 0, 0, x);
    for (size_t i = 0; i < TEST_COUNT(maps) && !suite.blind; i++) {
        test_image made =
            suite_result_of(test_format("colormap(%s)", maps[i].name), &ramp.image, PXF_U8);
        double sum = 0;
        for (int32_t k = 0; k < 3 * 256; k++)
            sum += test_sample(&made.image, k / 3, 0, k % 3);
        assert_near(sum, maps[i].sum, 0);
        for (int32_t k = 0; k < 9; k++)
            assert_near(test_sample(&made.image, places[k / 3], 0, k % 3),
                        maps[i].colours[k / 3] >> (16 - k % 3 * 8) & 255, 0);
        test_image_destroy(&made);
    }
    test_image_destroy(&ramp);
}
