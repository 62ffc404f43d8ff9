/* Opaque pixels take a cheaper way than those with real alpha, which nothing may show. */
#include "suite/suite.h"

#include <string.h>

enum { WIDTH = 150, HEIGHT = 130 };

/* Makes all opaque, but for a patch of this side. */
static void make_opaque(const pxf_image *image, int32_t side)
{
    const ptrdiff_t bytes = image->type == PXF_U8 ? 1 : 2,
                    pixel = bytes * test_channels(image->layout);
    for (int32_t y = 0; y < HEIGHT; y++)
        for (int32_t x = 0; x < WIDTH; x++)
            if (x < 70 || x >= 70 + side || y < 90 || y >= 90 + side)
                memset((uint8_t *)image->data + (y * WIDTH + x + 1) * pixel - bytes, 0xff, bytes);
}

/* Some tiles are wholly opaque where the image is not. */
static void mostly_opaque(const void *data)
{
    static const pxf_image shapes[] = {
        {.width = WIDTH, .height = HEIGHT, .type = PXF_U8, .layout = PXF_BGRA},
        {.width = WIDTH, .height = HEIGHT, .type = PXF_U16, .layout = PXF_RGBA},
        {.width = WIDTH, .height = HEIGHT, .type = PXF_U8, .layout = PXF_GRAY_ALPHA}};
    const char *text = ((const suite_row *)data)->chain;
    pxf_chain *chain = suite_chain(NULL, text);
    for (int32_t i = 0; i < (suite.thorough ? 3 * (int32_t)TEST_COUNT(shapes) : 1); i++) {
        test_image input = test_image_create(shapes[i / 3], TEST_PACKED);
        suite_fill_patchy(&input.image, suite_seed(text, i));
        make_opaque(&input.image, (int32_t[]){9, 1, 0}[i % 3]);
        test_image whole = suite_result(chain, &input.image, input.image.type);
        suite_judge(text, &input.image, &whole.image, false);
        suite_check_tiles(chain, text, &input.image, &whole.image, suite_seed(text, i));
        test_image_destroy(&input);
        test_image_destroy(&whole);
    }
    pxf_chain_destroy(chain);
}

static const suite_row rows[] = {
    {"blur3", EXTRA, EVERY},
    {"blur(2, edge=zero)", EXTRA, EVERY},
    {"box(2, edge=wrap)", EXTRA, EVERY},
    {"gamma(2.2) | blur3 | gray", EXTRA, EVERY},
    {"resize(scale=0.5, method=area)", EXTRA, EVERY},
    {"resize(scale=0.7) | flip", EXTRA, EVERY},
    {"rotate(90) | blur(1) | pad(3, 4, 5, 6)", EXTRA, EVERY},
    {"median(1) | flatten(navy)", EXTRA, EVERY},
    {"blend($rgba, difference, x=20, y=30)", EXTRA, EVERY},
    {"rotate(10)", EXTRA, EVERY},
    {"blur3 | box(9) | resize(scale=1.3)", EXTRA, EVERY},
    {"flip | contrast(1.2) | channels(bgra)", EXTRA, EVERY},
    {"channels(gbra) | erode(2) | gamma(2.2)", EXTRA, EVERY},
    {"equalize | resize(scale=0.7) | flatten", EXTRA, EVERY},
    {"blur3 | undistort([50, 50, 20, 12], [0.2, 0, 0, 0], edge=clamp)", EXTRA, EVERY},
    {"normalize | rotate(90) | blur(1)", EXTRA, EVERY},
};
SUITE_TABLE(mostly_opaque, rows)
