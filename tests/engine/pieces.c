/* Tiles, bands and threads never change a pixel. */
#include "suite/suite.h"

static void check_device(const char *text, const pxf_image *input, const pxf_image *whole,
                         pxf_device_options options)
{
    options.size = sizeof options;
    pxf_device *device = test_device_open(&options);
    pxf_chain *chain = suite_chain(device, text);
    test_image output = test_image_create(*whole, TEST_ODD);
    suite_run(chain, input, &output.image);
    assert_same_pixels(&output.image, whole,
                       test_format("%s\n  with %d threads and max_memory %llu",
                                   suite_describe(text, input, whole), options.threads,
                                   (unsigned long long)options.max_memory));
    test_image_destroy(&output);
    pxf_chain_destroy(chain);
    pxf_device_close(device);
}

static void check_pieces(const char *text, pxf_image shape, pxf_type type)
{
    test_image input = test_image_create(shape, TEST_PACKED);
    suite_fill_patchy(&input.image, suite_seed(text, 0));
    pxf_chain *chain = suite_chain(NULL, text);
    test_image whole = suite_result(chain, &input.image, type);
    const char *whole_step;
    assert_ok(pxf_chain_needs(chain, &input.image, (pxf_rect){0, 0, 1, 1}, &(pxf_rect){0},
                              &whole_step, &test_error));
    if (!test_is_yuv(shape.layout))
        suite_check_tiles(chain, text, &input.image, &whole.image, suite_seed(text, 1));
    if (!whole_step)
        check_device(
            text, &input.image, &whole.image,
            (pxf_device_options){.threads = 2, .max_memory = pxf_image_bytes(&input.image)});
    for (int32_t threads = 1; threads <= 7 && suite.on_cpu; threads += 6)
        check_device(text, &input.image, &whole.image, (pxf_device_options){.threads = threads});
    pxf_chain_destroy(chain);
    test_image_destroy(&input);
    test_image_destroy(&whole);
}

/* Float output shows a difference that rounding to codes would hide. */
static void same_in_pieces(const void *data)
{
    const suite_row *row = data;
    pxf_image shape = suite_input_shape(row->format, 150, 421);
    check_pieces(row->chain, shape, suite_output_type(row->format));
    if (suite.thorough && suite_output_type(row->format) != PXF_F32)
        check_pieces(row->chain, shape, PXF_F32);
}

static const suite_row rows[] = {
    {"gamma(2.2) | blur3 | gray", CORE, RGB8},
    {"testcard", CORE, RGB8},
    {"blur(2)", CORE, RGB8},
    {"blur(8)", CORE, RGB8},
    {"blur(11, edge=wrap)", CORE, GRAY16_TO_FLOAT},
    {"blur(3, edge=mirror) | sharpen(edge=zero)", EXTRA, BGRA8},
    {"box(15)", CORE, RGB8},
    {"gamma(1.3) | box(9, edge=mirror)", EXTRA, BGRA_FLOAT},
    {"erode(7)", CORE, RGB8},
    {"median(3)", EXTRA, GRAY8},
    {"bilateral(1)", EXTRA, RGB8},
    {"gray | blur(1) | sobel | threshold(0.1)", CORE, RGB8},
    {"resize(scale=0.37)", CORE, RGB8},
    {"resize(scale=1.6, method=cubic) | blur3", EXTRA, GRAY8},
    {"resize(scale=0.25, method=area)", EXTRA, RGB8},
    {"resize(short=97, match=pillow) | flip(both)", EXTRA, RGB8},
    {"resize(scale=0.7, method=cubic) | standardize(imagenet)", EXTRA, BGR8_TO_FLOAT},
    {"fit(80, 150, contain, method=linear, antialias=false)", EXTRA, BGR8_TO_FLOAT},
    {"flip(vertical) | blur(1) | crop(9, 50, 100, 300) | pad(40, 90, 3, 3, navy)", EXTRA, RGB8},
    {"rotate(90)", CORE, RGB8},
    {"rotate(30)", EXTRA, GRAY8},
    {"rotate(30, edge=mirror, method=cubic)", EXTRA, RGB8},
    {"blur3 | rotate(30, edge=clamp)", EXTRA, BGRA8},
    {"rotate(-20, navy, method=cubic, expand=false)", EXTRA, RGB_FLOAT},
    {"gamma(2) | rotate(30, edge=wrap, method=nearest)", EXTRA, RGB8},
    {"blur(1) | pad(40, 500, 170, 30, edge=mirror)", EXTRA, RGB8},
    {"pad(40, 90, 3, 30, edge=wrap) | blur3", EXTRA, GRAY8},
    {"pad(40, 90, 3, 30, edge=clamp)", EXTRA, RGBA16},
    {"warp([[1, 0.1, 0], [0.05, 1.1, 2], [0.0004, -0.0003, 1]])", EXTRA, RGBA16},
    {"blend($rgb, screen, 0.7, 20, 200) | blur3", EXTRA, RGB8},
    {"expr('k = x / width; r = mix(r, b, k * amount)', amount=0.7)", CORE, RGB8},
    {"equalize", CORE, RGB8},
    {"canny(0.5, 2) | distance | exposure(-2)", EXTRA, RGB8},
    {"clahe | blur3", EXTRA, RGB8},
    {"undistort([50, 50, 20, 12], [0.2, 0, 0, 0]) | sharpen", EXTRA, RGB8},
    {"blur3 | normalize", EXTRA, RGB_FLOAT},
    {"$glow = threshold(0.8) | blur(12); blend($glow, add, opacity=0.8)", CORE, RGB8},
    {"$a = blur(1); $b = blur(4); $a | blend($b, difference)", EXTRA, BGRA8},
    {"$a = gamma | blur3; $b = $a | resize(75, 210) | resize(150, 421); $a | blend($b, subtract)",
     EXTRA, RGB8},
};
SUITE_TABLE(same_in_pieces, rows)

SUITE_CASE(frames_in_bands, CORE)
{
    check_pieces("gamma(2.2) | blur3 | gray", TEST_SHAPE(322, 421, PXF_U8, PXF_NV12), PXF_U8);
    if (suite.thorough)
        check_pieces("blur(1) | saturation(1.2)", TEST_SHAPE(321, 423, PXF_U10, PXF_YUV420P),
                     PXF_U10);
}

SUITE_CASE(needs_no_more_than_it_must, CORE)
{
    static const struct {
        const char *chain;
        pxf_rect needed;
        const char *whole_step;
    } cases[] = {
        {"gamma | gray", {20, 30, 10, 5}, NULL},
        {"gamma | blur3 | gray", {19, 29, 12, 7}, NULL},
        {"blur(2) | median(2)", {12, 22, 26, 21}, NULL},
        {"box(25)", {0, 5, 55, 55}, NULL},
        {"flip | crop(5, 7, 50, 50)", {65, 37, 10, 5}, NULL},
        {"resize(scale=0.5, method=area)", {40, 60, 20, 10}, NULL},
        {"fill(red)", {0}, NULL},
        {"pad(40, 0, 0, 0)", {0}, NULL},
        {"invert | equalize", {0, 0, 100, 80}, "equalize"},
        {"canny(0.5, 2) | invert", {0, 0, 100, 80}, "canny"},
        {"undistort([50, 50, 20, 12], [0.2, 0, 0, 0])", {0, 0, 100, 80}, "undistort"},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        pxf_chain *chain = suite_chain(NULL, cases[i].chain);
        pxf_rect got, wanted = cases[i].needed;
        const char *whole_step = "unset";
        assert_ok(pxf_chain_needs(chain, &TEST_SHAPE(100, 80, PXF_U8, PXF_RGB),
                                  (pxf_rect){20, 30, 10, 5}, &got, &whole_step, &test_error));
        if (got.width <= 0 || got.height <= 0)
            got = (pxf_rect){0};
        if (got.x != wanted.x || got.y != wanted.y || got.width != wanted.width ||
            got.height != wanted.height)
            test_fail("%s needs %dx%d at (%d, %d)", cases[i].chain, got.width, got.height, got.x,
                      got.y);
        assert_string_equal(whole_step ? whole_step : "none",
                            cases[i].whole_step ? cases[i].whole_step : "none");
        pxf_chain_destroy(chain);
    }
}
