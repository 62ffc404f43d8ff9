#include "suite/suite.h"

static const suite_row rows[] = {
    {"", CORE, BGRX16_TO_8},
    {"fill(red)", EXTRA, EVERY},
    {"fill('#12345678')", CORE, BGRA8},
    {"fill([0.2, 0.4, 0.6])", EXTRA, EVERY},
    {"testcard", CORE, RGB8},
    {"testcard | pad(4, 3, 8, 0, color=[0.4, 0.3, 0.7, 0.4]) | gamma(2.2)", EXTRA, EVERY},
    {"gamma", CORE, RGB8},
    {"gamma(0.4)", CORE, RGBA16},
    {"gamma(1)", EXTRA, EVERY},
    {"gamma(9)", EXTRA, EVERY},
    {"gray", CORE, RGB8},
    {"gray(bt709)", EXTRA, EVERY},
    {"gray(average)", EXTRA, EVERY},
    {"invert", EXTRA, EVERY},
    {"clamp", EXTRA, EVERY},
    {"exposure(1.5)", EXTRA, EVERY},
    {"exposure(-3)", EXTRA, EVERY},
    {"brightness(-0.2)", EXTRA, EVERY},
    {"contrast(1.7)", EXTRA, EVERY},
    {"saturation(1.6)", EXTRA, EVERY},
    {"saturation(0)", EXTRA, EVERY},
    {"levels(0.1, 0.8)", EXTRA, EVERY},
    {"levels(black=0.9, white=0.2)", EXTRA, EVERY},
    {"threshold", EXTRA, EVERY},
    {"threshold(0)", EXTRA, EVERY},
    {"linear", EXTRA, EVERY},
    {"srgb", EXTRA, EVERY},
    {"tonemap", EXTRA, EVERY},
    {"tonemap(aces)", EXTRA, EVERY},
    {"matrix([[0.39, 0.77, 0.19], [0.35, 0.69, 0.17], [0.27, 0.53, 0.13]])", EXTRA, EVERY},
    {"matrix([[0, 1, 0, 0.1], [-1, 0, 0.5, 1], [0, 0, 0, 0.25]])", EXTRA, EVERY},
    {"lut('cube.cube')", CORE, RGB8},
    {"lut('wide.cube')", EXTRA, EVERY},
    {"lut('curves.cube')", CORE, BGRA_FLOAT},
    {"lut('curve.cube')", EXTRA, EVERY},
    {"channels(bgr)", EXTRA, EVERY},
    {"channels(g)", EXTRA, EVERY},
    {"channels(ba)", EXTRA, EVERY},
    {"channels(rgb1)", EXTRA, EVERY},
    {"channels('0agr')", EXTRA, EVERY},
    {"flatten", EXTRA, EVERY},
    {"flatten('#f80')", EXTRA, EVERY},
    /* Nothing is rounded or clamped between steps. */
    {"exposure(3) | brightness(-4) | invert | levels(-3, 5)", EXTRA, EVERY},
    {"exposure(-9) | blur3 | exposure(9)", EXTRA, EVERY},
    {"linear | exposure(1) | contrast(1.2) | tonemap(aces) | saturation(1.3) | srgb", CORE,
     RGB_FLOAT},
    {"levels(0.1, 0.9) | invert | brightness(0.1) | clamp | flatten(navy) | tonemap", CORE,
     GRAY_ALPHA_FLOAT_TO_8},
    {"matrix([[0, 1, 0], [0.5, 0, 0.5], [1, 0, 0]]) | channels(gbr1) | threshold(0.4)", CORE,
     RGBX8_TO_16},
};
SUITE_TABLE(suite_accurate, rows)

SUITE_CASE(testcard_at_a_large_size, EXTRA)
{
    pxf_chain *chain = suite_chain(NULL, "testcard");
    suite_trial(chain, "testcard", suite_input_shape(RGB8, 601, 533), PXF_U8, 0);
    pxf_chain_destroy(chain);
}

SUITE_CASE(published_tables, EXTRA)
{
    static const char *const names[] = {"iridas_1d", "eotf_sRGB_3D", "Colour_Correct"};
    for (size_t i = 0; i < TEST_COUNT(names); i++) {
        const char *text =
            test_format("lut('%s')", test_sample_path(test_format("lut/%s.cube", names[i])));
        pxf_chain_options here = {.size = sizeof here};
        pxf_chain *chain;
        assert_ok(pxf_chain_create(suite.device, text, &here, &chain, &test_error));
        test_image input = test_image_create(suite_input_shape(RGB_FLOAT, 64, 40), TEST_PACKED);
        suite_fill_patchy(&input.image, i);
        test_image output = suite_result(chain, &input.image, PXF_F32);
        ref_image wanted = ref_run(text, &input.image, &(ref_context){.directory = "."});
        suite_judge_against(&wanted, text, &input.image, &output.image, false);
        ref_image_destroy(&wanted);
        test_image_destroy(&input);
        test_image_destroy(&output);
        pxf_chain_destroy(chain);
    }
}
