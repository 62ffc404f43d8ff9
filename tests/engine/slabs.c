/* Images that are made together, and so share their memory. */
#include "suite/suite.h"

enum { COUNT = 7 };

static pxf_image ragged_shape(int index)
{
    static const int32_t sizes[COUNT][2] = {{37, 11}, {1, 1},  {64, 4}, {64, 4},
                                            {3, 70},  {33, 9}, {130, 2}};
    return suite_input_shape(RGB8, sizes[index][0], sizes[index][1]);
}

static void check_holds(const pxf_image *image, const pxf_image *wanted, const char *what)
{
    test_image host = test_image_create(*wanted, TEST_ODD);
    assert_ok(pxf_image_copy(image, &host.image, &test_error));
    assert_same_pixels(&host.image, wanted, what);
    test_image_destroy(&host);
}

static void create_filled(pxf_place place, pxf_image images[COUNT], test_image pixels[COUNT])
{
    for (int i = 0; i < COUNT; i++)
        images[i] = ragged_shape(i);
    assert_ok(pxf_images_create(suite.device, place, images, COUNT, &test_error));
    for (int i = 0; i < COUNT; i++) {
        pixels[i] = test_image_random(ragged_shape(i), i % TEST_PLACEMENTS, suite_seed("slab", i));
        assert_ok(pxf_image_copy(&pixels[i].image, &images[i], &test_error));
    }
}

SUITE_CASE(each_image_lives_until_it_is_destroyed, CORE)
{
    for (pxf_place place = PXF_ON_HOST; place <= PXF_ON_DEVICE; place++) {
        pxf_image images[COUNT], later[COUNT];
        test_image pixels[COUNT], later_pixels[COUNT];
        create_filled(place, images, pixels);
        for (int i = 1; i < COUNT; i++)
            pxf_image_destroy(&images[i]);
        create_filled(place, later, later_pixels);
        check_holds(&images[0], &pixels[0].image, "the survivor");
        pxf_image_destroy(&images[0]);
        for (int i = 0; i < COUNT; i++) {
            check_holds(&later[i], &later_pixels[i].image, test_format("image %d", i));
            pxf_image_destroy(&later[i]);
            test_image_destroy(&pixels[i]);
            test_image_destroy(&later_pixels[i]);
        }
    }
}

static void neighbours_are_left_alone(const void *data)
{
    const suite_row *row = data;
    pxf_chain *chain = suite_chain(NULL, row->chain);
    pxf_image images[COUNT];
    test_image pixels[COUNT];
    create_filled(PXF_ON_DEVICE, images, pixels);
    for (int target = 0; target < COUNT; target++) {
        /* Image 3 is made from its neighbour, 5 from itself, and the others from the host. */
        const int source = target == 3 ? 2 : target;
        test_image wanted = suite_result(chain, &pixels[source].image, PXF_U8);
        suite_run(chain, target == 3 || target == 5 ? &images[source] : &pixels[source].image,
                  &images[target]);
        test_image_destroy(&pixels[target]);
        pixels[target] = wanted;
        for (int i = 0; i < COUNT; i++)
            check_holds(&images[i], &pixels[i].image,
                        test_format("image %d, after a run into %d", i, target));
    }
    for (int i = 0; i < COUNT; i++) {
        pxf_image_destroy(&images[i]);
        test_image_destroy(&pixels[i]);
    }
    pxf_chain_destroy(chain);
}

static const suite_row neighbour_rows[] = {
    {"gamma", CORE, RGB8},    {"blur(2)", CORE, RGB8},    {"flip", EXTRA, RGB8},
    {"blur(8)", EXTRA, RGB8}, {"median(2)", EXTRA, RGB8}, {"equalize | sharpen", EXTRA, RGB8},
};
SUITE_TABLE(neighbours_are_left_alone, neighbour_rows)

SUITE_CASE(a_bad_shape_is_named_and_nothing_is_made, CORE)
{
    pxf_image images[3] = {ragged_shape(0), ragged_shape(1), suite_input_shape(RGB8, 5, 0)};
    assert_fails(pxf_images_create(suite.device, PXF_ON_DEVICE, images, 3, &test_error),
                 PXF_ERROR_ARGUMENT, "image 2");
    for (int i = 0; i < 3; i++)
        assert_true(!images[i].data && !images[i].storage);
    assert_int_equal(images[0].width, ragged_shape(0).width);
    assert_ok(pxf_images_create(suite.device, PXF_ON_DEVICE, NULL, 0, &test_error));
    assert_fails(pxf_images_create(suite.device, PXF_ON_DEVICE, NULL, 1, &test_error),
                 PXF_ERROR_ARGUMENT, "NULL");
}

SUITE_CASE(bands_cross_between_planes_and_pixels, CORE)
{
    enum { WIDTH = 35, HEIGHT = 6, BANDS = 5, SAMPLES = WIDTH * HEIGHT * BANDS };
    uint16_t pixels[HEIGHT * WIDTH][BANDS], planes[BANDS][HEIGHT * WIDTH];
    for (int i = 0; i < SAMPLES; i++)
        pixels[i / BANDS][i % BANDS] = (uint16_t)(i * 61);
    pxf_image host = TEST_SHAPE(WIDTH, HEIGHT, PXF_U16, PXF_BANDS);
    host.bands = BANDS;
    pxf_image resident[2] = {host, host};
    assert_ok(pxf_images_create(suite.device, PXF_ON_DEVICE, resident, 2, &test_error));
    host.data = pixels;
    assert_ok(pxf_image_copy(&host, &resident[0], &test_error));
    assert_ok(pxf_image_copy(&resident[0], &resident[1], &test_error));
    host.data = planes;
    host.pixel_stride = sizeof(uint16_t);
    assert_ok(pxf_image_copy(&resident[1], &host, &test_error));
    for (int i = 0; i < SAMPLES; i++)
        assert_int_equal(planes[i % BANDS][i / BANDS], pixels[i / BANDS][i % BANDS]);
    pxf_image_destroy(&resident[0]);
    pxf_image_destroy(&resident[1]);
}
