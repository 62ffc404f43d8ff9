/* Images of any number of bands, each of which is filtered as gray. */
#include "suite/suite.h"

static test_image banded(int32_t bands, pxf_type type, test_placement placement, uint64_t seed)
{
    pxf_image shape = TEST_SHAPE(41, 27, type, PXF_BANDS);
    shape.bands = bands;
    return test_image_random(shape, placement, seed);
}

static test_image band_of(const pxf_image *image, int band)
{
    test_image gray = test_image_create(
        TEST_SHAPE(image->width, image->height, image->type, PXF_GRAY), TEST_PACKED);
    for (int32_t y = 0; y < image->height; y++)
        for (int32_t x = 0; x < image->width; x++)
            test_set_sample(&gray.image, x, y, 0, test_sample(image, x, y, band));
    return gray;
}

static void judge_bands(const char *text, const pxf_image *input, const pxf_image *output)
{
    assert_int_equal(output->bands, input->bands);
    for (int band = 0; band < input->bands; band++) {
        test_image from = band_of(input, band), to = band_of(output, band);
        suite_judge(text, &from.image, &to.image, false);
        test_image_destroy(&to);
        test_image_destroy(&from);
    }
}

static void each_band_is_gray(const void *data)
{
    const suite_row *row = data;
    static const int32_t counts[] = {7, 1, 2, 4, 13};
    static const pxf_type types[] = {PXF_U16, PXF_U8, PXF_F32, PXF_I16, PXF_F16};
    pxf_chain *chain = suite_chain(NULL, row->chain);
    for (int i = 0; i < (suite.thorough ? TEST_ARRANGEMENTS : 1); i++) {
        test_image input = banded(counts[i % 5], types[i % 4], i, suite_seed(row->chain, i));
        test_image output =
            suite_output(chain, &input.image, types[i % 5], (i * 5 + 4) % TEST_ARRANGEMENTS);
        suite_run(chain, &input.image, &output.image);
        judge_bands(row->chain, &input.image, &output.image);
        test_image_destroy(&output);
        test_image_destroy(&input);
    }
    pxf_chain_destroy(chain);
}

static const suite_row rows[] = {
    {"blur(1) | resize(20, 31, method=linear)", CORE, EVERY},
    {"contrast(0.5) | normalize | flip", EXTRA, EVERY},
    {"median(1) | gamma | rotate(90)", EXTRA, EVERY},
};
SUITE_TABLE(each_band_is_gray, rows)

SUITE_CASE(each_band_has_its_own_mean, CORE)
{
    pxf_chain *chain = suite_chain(NULL, "standardize([0.1, 0.2, 0.3], [1, 2, 3])");
    test_image input = banded(3, PXF_U16, TEST_PACKED, 1),
               other = banded(5, PXF_U16, TEST_PACKED, 2);
    test_image output = suite_result(chain, &input.image, PXF_F32);
    for (int band = 0; band < 3; band++) {
        test_image from = band_of(&input.image, band), to = band_of(&output.image, band);
        suite_judge(test_format("standardize(0.%d, %d)", band + 1, band + 1), &from.image,
                    &to.image, false);
        test_image_destroy(&to);
        test_image_destroy(&from);
    }
    pxf_image shape;
    assert_fails(pxf_chain_output(chain, &other.image, &shape, &test_error), PXF_ERROR_CHAIN,
                 "3 numbers, but the image has 5 bands");
    test_image_destroy(&output);
    test_image_destroy(&other);
    test_image_destroy(&input);
    pxf_chain_destroy(chain);
}

SUITE_CASE(bands_work_in_place_and_in_reverse, CORE)
{
    pxf_chain *chain = suite_chain(NULL, "blur3");
    for (int reversed = 0; reversed < 2; reversed++) {
        test_image original = banded(5, PXF_U8, TEST_PACKED, 1),
                   image = banded(5, PXF_U8, TEST_PACKED, 1);
        pxf_image output = image.image;
        if (reversed) {
            output.data = (uint8_t *)output.data + 4;
            output.pixel_stride = 5;
            output.channel_stride = -1;
            output.stride = 5 * (ptrdiff_t)output.width;
        }
        suite_run(chain, &image.image, &output);
        judge_bands("blur3", &original.image, &output);
        test_image_destroy(&image);
        test_image_destroy(&original);
    }
    pxf_chain_destroy(chain);
}

SUITE_CASE(a_second_image_has_a_band_for_each, CORE)
{
    pxf_chain *chain;
    assert_ok(pxf_chain_create(suite.device, "blend($dark, darken)", NULL, &chain, &test_error));
    test_image input = banded(6, PXF_U8, TEST_ODD, 1), dark = banded(6, PXF_U8, TEST_PLANAR, 2);
    assert_ok(pxf_chain_bind(chain, "dark", &dark.image, &test_error));
    test_image output = suite_output(chain, &input.image, PXF_U8, TEST_ODD);
    const uint64_t launches = pxf_device_launches(suite.device);
    suite_run(chain, &input.image, &output.image);
    assert_int_equal(pxf_device_launches(suite.device) - launches, !suite.on_cpu);
    for (int band = 0; band < 6; band++) {
        for (int32_t x = 0; x < input.image.width; x++) {
            const double a = test_sample(&input.image, x, 5, band);
            const double b = test_sample(&dark.image, x, 5, band);
            assert_int_equal(test_sample(&output.image, x, 5, band), a < b ? a : b);
        }
    }
    test_image fewer = banded(5, PXF_U8, TEST_PACKED, 3);
    assert_fails(pxf_chain_run(chain, &fewer.image, &fewer.image, &test_error), PXF_ERROR_ARGUMENT,
                 "$dark has 6 bands, but the input has 5");
    test_image *images[] = {&input, &dark, &output, &fewer};
    for (size_t i = 0; i < TEST_COUNT(images); i++)
        test_image_destroy(images[i]);
    pxf_chain_destroy(chain);
}

SUITE_CASE(what_bands_cannot_be_is_refused, CORE)
{
    test_image six = banded(6, PXF_U8, TEST_PACKED, 1), three = banded(3, PXF_U8, TEST_PACKED, 2);
    test_image rgb = test_image_random(TEST_SHAPE(41, 27, PXF_U8, PXF_RGB), TEST_PACKED, 3);
    pxf_chain *chain = suite_chain(NULL, "invert");
    assert_fails(pxf_chain_run(chain, &six.image, &three.image, &test_error), PXF_ERROR_ARGUMENT,
                 "the input has 6 bands, but the output has 3");
    assert_fails(pxf_chain_run(chain, &three.image, &rgb.image, &test_error), PXF_ERROR_ARGUMENT,
                 "the output is rgb");
    assert_fails(pxf_chain_run(chain, &rgb.image, &three.image, &test_error), PXF_ERROR_ARGUMENT,
                 "the input is rgb");
    assert_ok(pxf_chain_insert(chain, 0, "pad(1, color=red)", NULL, &test_error));
    pxf_image shape;
    assert_fails(pxf_chain_output(chain, &six.image, &shape, &test_error), PXF_ERROR_CHAIN,
                 "each band is filtered as gray");
    pxf_chain_destroy(chain);
    test_image_destroy(&rgb);
    test_image_destroy(&three);
    test_image_destroy(&six);
}
