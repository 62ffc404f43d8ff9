/* Strides, planes and bands in descriptors: what is refused, made and copied. */
#include "suite/suite.h"

enum { WIDTH = 8, HEIGHT = 4, PLANE = WIDTH * HEIGHT };

typedef struct refusal {
    const char *words;
    pxf_image image;
} refusal;

/* Sets the size, which is the same in each row of the tables. */
static pxf_image sized(pxf_image image, void *pixels)
{
    image.width = WIDTH;
    image.height = HEIGHT;
    image.data = pixels;
    return image;
}

SUITE_CASE(wrong_descriptors_are_refused, CORE)
{
    static int marker;
    static const refusal refusals[] = {
        {"reserved", {.reserved = {&marker}}},
        {"`bands` must be 0", {.bands = 3}},
        {"0 bands", {.layout = PXF_BANDS}},
        {"-1 bands", {.layout = PXF_BANDS, .bands = -1}},
        {"1 to 4096", {.layout = PXF_BANDS, .bands = PXF_MAX_BANDS + 1}},
        {"cannot have f16", {.type = PXF_F16, .layout = PXF_NV12}},
        {"cannot have u10", {.type = PXF_U10, .layout = PXF_BANDS, .bands = 2}},
        {"pixel or channel stride", {.layout = PXF_YUV444P, .pixel_stride = 1}},
        {"pixel or channel stride", {.layout = PXF_YUYV, .channel_stride = 1}},
        {"no memory has", {.pixel_stride = PTRDIFF_MAX}},
        {"no memory has", {.pixel_stride = PTRDIFF_MIN}},
        {"no memory has", {.pixel_stride = 1, .channel_stride = PTRDIFF_MIN}},
        {"no memory has", {.pixel_stride = 3, .stride = PTRDIFF_MIN}},
        {"a sample takes 4", {.type = PXF_F32, .pixel_stride = 3}},
        {"a sample takes 2", {.type = PXF_F16, .pixel_stride = 6, .channel_stride = -1}},
        {"a sample takes 2", {.type = PXF_I16, .pixel_stride = 6, .stride = 1}},
        {"needs a pixel stride", {.channel_stride = PLANE}},
    };
    pxf_chain *chain = suite_chain(NULL, "");
    for (size_t i = 0; i < TEST_COUNT(refusals); i++) {
        pxf_image image = sized(refusals[i].image, NULL), result;
        assert_fails(pxf_chain_output(chain, &image, &result, &test_error), PXF_ERROR_ARGUMENT,
                     refusals[i].words);
    }
    pxf_chain_destroy(chain);
}

/* Sliding windows, as NumPy's as_strided makes them. */
SUITE_CASE(samples_that_overlap_are_read_but_not_written, CORE)
{
    static const pxf_image windows[] = {
        {.stride = 3, .pixel_stride = 3},
        {.stride = 3 * WIDTH - 1, .pixel_stride = 3},
        {.stride = 3 * WIDTH, .pixel_stride = 2},
        {.stride = WIDTH, .pixel_stride = 1, .channel_stride = 1},
        {.stride = WIDTH, .pixel_stride = 1, .channel_stride = PLANE - WIDTH},
        {.stride = 2, .pixel_stride = 7, .channel_stride = 1},
    };
    test_image memory =
        test_image_random(TEST_SHAPE(WIDTH, HEIGHT, PXF_U8, PXF_RGB), TEST_PACKED, 1);
    test_image other = test_image_random(memory.image, TEST_PACKED, 2);
    pxf_chain *chain = suite_chain(NULL, "");
    for (size_t i = 0; i < TEST_COUNT(windows); i++) {
        pxf_image window = sized(windows[i], memory.image.data);
        assert_fails(pxf_chain_run(chain, &other.image, &window, &test_error), PXF_ERROR_ARGUMENT,
                     "overlap");
        assert_fails(pxf_image_copy(&other.image, &window, &test_error), PXF_ERROR_ARGUMENT,
                     "overlap");
        suite_run(chain, &window, &other.image);
        assert_same_pixels(&other.image, &window, test_describe(&window));
    }
    pxf_chain_destroy(chain);
    test_image_destroy(&memory);
    test_image_destroy(&other);
}

SUITE_CASE(a_result_is_packed_and_of_the_inputs_type, CORE)
{
    pxf_image input = TEST_SHAPE(WIDTH, HEIGHT, PXF_BF16, PXF_BGR), result;
    input.pixel_stride = 2;
    pxf_chain *chain = suite_chain(NULL, "blur3");
    assert_ok(pxf_chain_output(chain, &input, &result, &test_error));
    assert_true(result.type == PXF_BF16 && result.layout == PXF_BGR);
    assert_true(!result.stride && !result.pixel_stride && !result.channel_stride);
    pxf_chain_destroy(chain);
}

SUITE_CASE(a_planar_shape_gets_planes, CORE)
{
    pxf_image image = TEST_SHAPE(WIDTH, HEIGHT, PXF_F16, PXF_RGB);
    image.pixel_stride = 2;
    assert_int_equal(pxf_image_row_bytes(&image), 2 * WIDTH);
    assert_int_equal(pxf_image_bytes(&image), 2 * 3 * PLANE);
    assert_ok(pxf_image_create(NULL, PXF_ON_HOST, &image, &test_error));
    assert_true(image.pixel_stride == 2 && image.stride == 2 * (ptrdiff_t)WIDTH &&
                image.channel_stride == 2 * (ptrdiff_t)PLANE);
    pxf_image_destroy(&image);

    /* Older programs reuse such a descriptor for other types and layouts. */
    image = TEST_SHAPE(WIDTH, HEIGHT, PXF_F16, PXF_RGB);
    assert_ok(pxf_image_create(NULL, PXF_ON_HOST, &image, &test_error));
    assert_true(!image.pixel_stride && !image.channel_stride);
    pxf_image_destroy(&image);
}

static const pxf_image copied_shapes[] = {
    {.type = PXF_U8, .layout = PXF_RGB},
    {.type = PXF_U8, .layout = PXF_GRAY},
    {.type = PXF_U8, .layout = PXF_BGRA},
    {.type = PXF_I16, .layout = PXF_GRAY_ALPHA},
    {.type = PXF_F16, .layout = PXF_RGB},
    {.type = PXF_F32, .layout = PXF_RGB},
    {.type = PXF_F32, .layout = PXF_RGBX},
    {.type = PXF_U8, .layout = PXF_BANDS, .bands = 5},
    {.type = PXF_U16, .layout = PXF_BANDS, .bands = 9},
};

static test_image copied_image(size_t index, int32_t width, test_placement placement)
{
    pxf_image shape = copied_shapes[index];
    shape.width = width;
    shape.height = 5;
    return test_image_random(shape, placement, (uint64_t)width + placement);
}

/* The widths leave every remainder of a shuffle's window. */
SUITE_CASE(copies_go_between_any_two_arrangements, CORE)
{
    for (size_t i = 0; i < TEST_COUNT(copied_shapes); i++)
        for (test_placement from = TEST_PACKED; from < TEST_ARRANGEMENTS; from++)
            for (test_placement to = TEST_PACKED; to < TEST_ARRANGEMENTS; to++) {
                int32_t width = 1 + (int32_t)(7 * from + 3 * to + i) % 40;
                test_image source = copied_image(i, width, from),
                           target = copied_image(i, width, to);
                assert_ok(pxf_image_copy(&source.image, &target.image, &test_error));
                assert_same_pixels(&target.image, &source.image, test_describe(&source.image));
                test_image_destroy(&source);
                test_image_destroy(&target);
            }
}

SUITE_CASE(the_device_holds_planes_or_packed_pixels, CORE)
{
    for (size_t i = 0; i < TEST_COUNT(copied_shapes); i++)
        for (test_placement from = TEST_PACKED; from < TEST_ARRANGEMENTS; from++) {
            test_image source = copied_image(i, 37, from);
            test_image target = copied_image(i, 37, (from + 1 + i) % TEST_ARRANGEMENTS);
            pxf_image first = source.image, second = target.image;
            assert_ok(pxf_image_create(suite.device, PXF_ON_DEVICE, &first, &test_error));
            assert_ok(pxf_image_create(suite.device, PXF_ON_DEVICE, &second, &test_error));
            assert_ok(pxf_image_copy(&source.image, &second, &test_error));
            assert_ok(pxf_image_copy(&second, &first, &test_error));
            assert_ok(pxf_image_copy(&first, &target.image, &test_error));
            assert_same_pixels(&target.image, &source.image, test_describe(&source.image));
            pxf_image_destroy(&first);
            pxf_image_destroy(&second);
            test_image_destroy(&source);
            test_image_destroy(&target);
        }
}

/* The output is the input's memory under other strides, so it must not be taken for the same. */
SUITE_CASE(rearranging_in_place_reads_before_it_writes, CORE)
{
    enum { SIDE = 70, ROW = 3 * SIDE };
    static const struct {
        ptrdiff_t offset, stride, pixel_stride, channel_stride;
    } views[] = {
        {0, 3, ROW, 1}, {0, SIDE, 1, 0}, {2, ROW, 3, -1}, {ROW - 3, ROW, -3, 1}, {0, ROW, 1, SIDE},
    };
    pxf_chain *chain = suite_chain(NULL, "invert");
    for (size_t i = 0; i < 2 * TEST_COUNT(views); i++) {
        test_image memory =
            test_image_random(TEST_SHAPE(SIDE, SIDE, PXF_U8, PXF_RGB), TEST_PACKED, i);
        test_image before = test_image_create(memory.image, TEST_PACKED);
        pxf_image view = memory.image;
        view.data = (uint8_t *)view.data + views[i / 2].offset;
        view.stride = views[i / 2].stride;
        view.pixel_stride = views[i / 2].pixel_stride;
        view.channel_stride = views[i / 2].channel_stride;
        /* Every other time, both ends are the view. */
        const pxf_image *input = i % 2 ? &view : &memory.image;
        test_copy_samples(input, &before.image);
        suite_run(chain, input, &view);
        suite_judge("invert", &before.image, &view, false);
        test_image_destroy(&memory);
        test_image_destroy(&before);
    }
    pxf_chain_destroy(chain);
}
