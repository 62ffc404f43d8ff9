/* A JPEG's planes as a GPU's decoder leaves them: stored on their side, and beyond RGB's range. */
#include "engine/run.h"
#include "suite/suite.h"

#include <math.h>

static void run_as_file(const char *text, const pxf_image *planes, int32_t orientation,
                        const pxf_image *output)
{
    pxf_chain *chain = suite_chain(suite.device, text);
    pxf_request request = {0};
    assert_ok(pxf_request_take_images(&request, chain, planes, output, &test_error));
    request.orientation = orientation;
    assert_ok(pxf_chain_submit(chain, &request, PXF_RGB, NULL, &test_error));
    pxf_chain_destroy(chain);
}

SUITE_CASE(planes_come_upright_and_clamped, CORE)
{
    static const char *const turns[] = {"",
                                        "flip",
                                        "rotate(180)",
                                        "flip(vertical)",
                                        "rotate(90) | flip",
                                        "rotate(90)",
                                        "rotate(270) | flip",
                                        "rotate(270)"};
    test_image planes =
        test_image_random(TEST_SHAPE(21, 13, PXF_U8, PXF_YUV420P), TEST_PACKED, suite.seed);
    planes.image.range = PXF_RANGE_FULL;
    planes.image.site = PXF_SITE_CENTER;
    for (int32_t orientation = 1; orientation <= 8; orientation++) {
        const pxf_image shape = orientation < 5 ? TEST_SHAPE(21, 13, PXF_F32, PXF_RGB)
                                                : TEST_SHAPE(13, 21, PXF_F32, PXF_RGB);
        test_image got = test_image_create(shape, TEST_PACKED);
        test_image wanted = test_image_create(shape, TEST_PACKED);
        run_as_file("", &planes.image, orientation, &got.image);
        pxf_chain *chain = suite_chain(suite.device, turns[orientation - 1]);
        assert_ok(pxf_chain_run(chain, &planes.image, &wanted.image, &test_error));
        pxf_chain_destroy(chain);
        for (int32_t i = 0; i < 21 * 13 * 3; i++) {
            const int32_t x = i / 3 % shape.width, y = i / 3 / shape.width;
            const double clamped = fmin(fmax(test_sample(&wanted.image, x, y, i % 3), 0), 1);
            assert_true(fabs(test_sample(&got.image, x, y, i % 3) - clamped) < 1e-5);
        }
        test_image_destroy(&got);
        test_image_destroy(&wanted);
    }
    test_image_destroy(&planes);
}
