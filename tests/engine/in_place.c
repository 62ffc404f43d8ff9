/* A result that replaces its input has the very pixels of one that goes elsewhere. */
#include "suite/allocator.h"
#include "suite/suite.h"

static void check_in_place(pxf_chain *chain, const char *text, pxf_image shape,
                           test_placement placement)
{
    test_image image = test_image_random(shape, placement, suite_seed(text, shape.width));
    test_image wanted = test_image_create(shape, placement);
    suite_run(chain, &image.image, &wanted.image);
    suite_run(chain, &image.image, &image.image);
    assert_same_pixels(&image.image, &wanted.image,
                       suite_describe(text, &image.image, &image.image));
    test_image_destroy(&wanted);
    test_image_destroy(&image);
}

/* Row functions overrun their rows by up to 256 bytes, so the widths lie on both sides of that. */
static void at_any_width_and_stride(const void *data)
{
    static const int32_t sizes[][2] = {{1, 300}, {7, 5}, {65, 9}, {86, 4}, {257, 3}, {333, 1}};
    const suite_row *row = data;
    pxf_chain *chain = suite_chain(NULL, row->chain);
    SUITE_EACH_FORMAT (row, format) {
        for (size_t i = 0; i < TEST_COUNT(sizes); i++) {
            const pxf_image shape = suite_input_shape(format, sizes[i][0], sizes[i][1]);
            for (test_placement placement = 0; placement < TEST_ARRANGEMENTS; placement++)
                check_in_place(chain, row->chain, shape, placement);
        }
    }
    pxf_chain_destroy(chain);
}

static const suite_row rows[] = {
    {"gamma(2.2)", CORE, RGB8},
    {"", EXTRA, RGB8},
    {"saturation(1.3) | contrast(0.9)", EXTRA, BGRA8},
    {"normalize", EXTRA, RGB8},
    {"blur(1) | equalize", EXTRA, GRAY8},
    {"canny(0.5, 2)", EXTRA, GRAY8},
    {"clahe(2, 2)", EXTRA, GRAY8},
    {"undistort([50, 50, 20, 12], [0.2, 0, 0, 0])", EXTRA, RGB8},
    {"sharpen", EXTRA, RGB8},
};
SUITE_TABLE(at_any_width_and_stride, rows)

/* One plane is stored while another has yet to read it. */
static void channels_read_each_other(const void *data)
{
    const suite_row *row = data;
    pxf_chain *chain = suite_chain(NULL, row->chain);
    for (test_placement placement = 0; placement < TEST_ARRANGEMENTS; placement++)
        check_in_place(chain, row->chain, suite_input_shape(row->format, 301, 6), placement);
    pxf_chain_destroy(chain);
}

static const suite_row mixing_rows[] = {
    {"channels('gbr')", EXTRA, RGB8},
    {"expr('r = g * x / 400; b = r + y / 9')", EXTRA, RGB_FLOAT},
};
SUITE_TABLE(channels_read_each_other, mixing_rows)

/* The first size is cut into bands, and the second into columns as well. */
SUITE_CASE(threads_keep_to_their_tiles, EXTRA)
{
    static const char text[] = "gamma(1.8) | saturation(1.2)";
    pxf_device *device;
    const pxf_device_options options = {.size = sizeof options, .threads = 4};
    assert_ok(pxf_device_open(test_device_name(), &options, &device, &test_error));
    pxf_chain *chain = suite_chain(device, text);
    check_in_place(chain, text, TEST_SHAPE(701, 403, PXF_U8, PXF_RGB), TEST_PACKED);
    check_in_place(chain, text, TEST_SHAPE(9001, 17, PXF_F32, PXF_RGB), TEST_PACKED);
    pxf_chain_destroy(chain);
    pxf_device_close(device);
}

SUITE_CASE(point_filters_need_no_spare_image, EXTRA)
{
    if (!suite.on_cpu)
        test_skip("only the CPU works in place");
    pxf_chain *chain = suite_chain(NULL, "normalize | gamma(2.2)");
    test_image image = test_image_random(TEST_SHAPE(300, 200, PXF_U8, PXF_RGB), TEST_ODD, 1);
    test_image other = test_image_create(image.image, TEST_ODD);
    /* The second run settles the memory that lowering uses. */
    for (int32_t run = 0; run < 2; run++)
        suite_run(chain, &image.image, &other.image);
    allocator_watch(0, false);
    const pxf_status status = pxf_chain_run(chain, &image.image, &image.image, &test_error);
    const long allocations = allocator_stop().attempts;
    assert_ok(status);
    assert_int_equal(allocations, 0);
    assert_same_pixels(&image.image, &other.image, "in place");
    test_image_destroy(&other);
    test_image_destroy(&image);
    pxf_chain_destroy(chain);
}
