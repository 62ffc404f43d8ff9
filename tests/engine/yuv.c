#include "suite/suite.h"

typedef struct yuv_row {
    const char *chain;
    suite_tier tier;
    pxf_image from, to;
} yuv_row;

#define FRAME(sample_type, planes, ...)                                                            \
    {                                                                                              \
        .type = PXF_##sample_type, .layout = PXF_##planes, __VA_ARGS__                             \
    }
#define PLAIN(sample_type, planes)                                                                 \
    {                                                                                              \
        .type = PXF_##sample_type, .layout = PXF_##planes                                          \
    }

static void try_size(pxf_chain *chain, const yuv_row *row, int32_t width, int32_t height,
                     int variant)
{
    pxf_image from = row->from, to = row->to, result;
    from.width = width;
    from.height = height;
    test_image input =
        test_image_random(from, variant % TEST_PLACEMENTS, suite_seed(row->chain, variant));
    assert_ok(pxf_chain_output(chain, &input.image, &result, &test_error));
    to.width = result.width;
    to.height = result.height;
    test_image output = test_image_create(to, (variant + variant / 4) % TEST_PLACEMENTS);
    suite_run(chain, &input.image, &output.image);
    suite_judge(row->chain, &input.image, &output.image, true);
    test_image_destroy(&input);
    test_image_destroy(&output);
}

static void accurate(const void *data)
{
    static const int32_t sizes[][2] = {{160, 36}, {64, 18}, {67, 41}, {1, 1},
                                       {2, 2},    {3, 9},   {130, 3}, {4, 720}};
    const yuv_row *row = data;
    pxf_chain *chain = suite_chain(NULL, row->chain);
    for (size_t i = 0; i < TEST_COUNT(sizes); i++)
        try_size(chain, row, sizes[i][0], sizes[i][1], (int)i);
    pxf_chain_destroy(chain);
}

static const yuv_row rows[] = {
    {"gamma(2.2) | blur3 | gray", CORE, PLAIN(U8, NV12), PLAIN(U8, NV12)},
    {"gamma(2.2) | blur3 | gray", EXTRA, PLAIN(U8, YUV420P), PLAIN(U8, YUV420P)},
    {"saturation(0.8)", CORE,
     FRAME(U10, YUV420P, .matrix = PXF_MATRIX_BT2020, .site = PXF_SITE_TOP_LEFT),
     FRAME(U10, YUV420P, .matrix = PXF_MATRIX_BT2020, .site = PXF_SITE_TOP_LEFT)},
    {"invert", CORE, PLAIN(U8, YUYV), FRAME(U8, YUV422P, .range = PXF_RANGE_FULL)},
    {"$a = gamma; $b = $a | flip | blur(2); $a | blend($b, screen)", EXTRA, PLAIN(U8, NV12),
     PLAIN(U8, NV12)},
    {"$low = resize(scale=2); blend($low, opacity=0.5)", EXTRA, PLAIN(U8, YUV420P),
     PLAIN(U8, YUV420P)},
    {"blur(1.5) | flip", EXTRA, PLAIN(U8, YUV422P), PLAIN(U8, YUYV)},
    {"resize(scale=0.7)", EXTRA, PLAIN(U8, YUV420P), PLAIN(U8, NV12)},
    {"resize(scale=0.45)", CORE, FRAME(U8, NV12, .site = PXF_SITE_CENTER), PLAIN(F32, RGB)},
    {"resize(scale=1.3, method=linear)", EXTRA, FRAME(U10, YUV420P, .site = PXF_SITE_TOP_LEFT),
     PLAIN(U16, RGB)},
    {"gray | resize(9, 2, method=cubic)", EXTRA, FRAME(U8, YUV420P, .site = PXF_SITE_BOTTOM),
     PLAIN(U8, GRAY)},
    {"flip(both)", CORE, PLAIN(U8, YUV420P), PLAIN(U8, YUV420P)},
    {"sharpen", EXTRA, PLAIN(U8, YUV422P), PLAIN(U8, YUV420P)},
    {"rotate(90)", EXTRA, PLAIN(U8, NV12), PLAIN(U8, YUV420P)},
    {"rotate(12) | sharpen", EXTRA, PLAIN(U8, YUV420P), PLAIN(U10, YUV444P)},
    {"pad(1, 1, 0, 2, red) | median", EXTRA, PLAIN(U8, YUV420P), PLAIN(U8, YUV420P)},
    {"equalize", EXTRA, PLAIN(U8, YUV420P), PLAIN(U8, BGR)},
    {"clahe(2, 2)", EXTRA, PLAIN(U8, YUV420P), PLAIN(U8, YUV420P)},
    {"canny(0.5, 2)", EXTRA, PLAIN(U8, YUV420P), PLAIN(U8, YUV420P)},
    {"undistort([50, 50, 20, 12], [0.2, 0, 0, 0])", EXTRA, PLAIN(U8, YUV420P), PLAIN(U8, YUV420P)},
    {"testcard", EXTRA, PLAIN(U8, YUV420P), PLAIN(U8, YUV420P)},
    {"", CORE, FRAME(U8, YUV420P, .site = PXF_SITE_CENTER, .range = PXF_RANGE_FULL),
     PLAIN(U8, RGB)},
    {"", CORE, PLAIN(U8, RGB), FRAME(U8, YUYV, .matrix = PXF_MATRIX_BT709)},
    {"", EXTRA, PLAIN(U16, GRAY), PLAIN(U10, YUV422P)},
};

static void add_row(const yuv_row *row)
{
    suite_add(test_format("%s %s site %d to %s %s site %d %s", pxf_type_name(row->from.type),
                          pxf_layout_name(row->from.layout), row->from.site,
                          pxf_type_name(row->to.type), pxf_layout_name(row->to.layout),
                          row->to.site, row->chain),
              row->tier, accurate, row);
}

SUITE_CASES(frames)
{
    static const pxf_image layouts[] = {PLAIN(U8, YUV420P), PLAIN(U10, YUV420P),
                                        PLAIN(U8, YUV422P), PLAIN(U10, YUV444P),
                                        PLAIN(U8, NV12),    PLAIN(U8, YUYV)};
    for (size_t i = 0; i < TEST_COUNT(rows); i++)
        add_row(&rows[i]);
    for (int i = 0; i < (int)TEST_COUNT(layouts); i++)
        for (int site = PXF_SITE_LEFT; site <= PXF_SITE_BOTTOM; site++) {
            pxf_image frame = layouts[i],
                      rgb = {.type = (i + site) % 3, .layout = site % 2 ? PXF_RGB : PXF_BGRX};
            frame.site = site;
            frame.matrix = (i + site) % (PXF_MATRIX_FCC + 1);
            frame.range = (i + site / 2) % 2;
            yuv_row *both = test_keep(2 * sizeof *both);
            both[0] = (yuv_row){"", EXTRA, frame, rgb};
            both[1] = (yuv_row){"", EXTRA, rgb, frame};
            add_row(&both[0]);
            add_row(&both[1]);
        }
}

SUITE_CASE(the_empty_chain_copies_the_planes, CORE)
{
    for (pxf_layout layout = PXF_YUV420P; layout <= (suite.thorough ? PXF_YUYV : PXF_YUV420P);
         layout++) {
        test_image input =
            test_image_random(TEST_SHAPE(37, 21, PXF_U8, layout), TEST_ODD, suite.seed);
        test_image output = suite_result_of("", &input.image, PXF_U8);
        assert_int_equal(output.image.layout, layout);
        assert_same_pixels(&output.image, &input.image, "the empty chain");
        test_image_destroy(&input);
        test_image_destroy(&output);
    }
}

/* Result (x, y) must be source (m[0] x + m[1] y + m[2], m[3] x + m[4] y + m[5]), within a plane. */
static void check_moved(const char *text, pxf_image shape, const int32_t m[6])
{
    test_image input = test_image_random(shape, TEST_PACKED, suite.seed);
    test_image output = suite_result_of(text, &input.image, shape.type);
    for (int c = 0; c < 3; c++) {
        int32_t across = shape.width / test_channel_width(&shape, c);
        int32_t down = shape.height / test_channel_height(&shape, c);
        for (int32_t y = 0; y < test_channel_height(&output.image, c); y++)
            for (int32_t x = 0; x < test_channel_width(&output.image, c); x++)
                assert_near(test_sample(&output.image, x, y, c),
                            test_sample(&input.image, m[0] * x + m[1] * y + m[2] / across,
                                        m[3] * x + m[4] * y + m[5] / down, c),
                            0);
    }
    test_image_destroy(&input);
    test_image_destroy(&output);
}

SUITE_CASE(even_crops_and_flips_keep_every_code, CORE)
{
    const pxf_image shapes[] = {
        TEST_SHAPE(70, 38, PXF_U8, PXF_YUV420P), TEST_SHAPE(70, 38, PXF_U10, PXF_YUV420P),
        TEST_SHAPE(70, 38, PXF_U8, PXF_NV12), TEST_SHAPE(70, 38, PXF_U8, PXF_YUYV)};
    for (size_t i = 0; i < (suite.thorough ? TEST_COUNT(shapes) : 2); i++) {
        check_moved("crop(6, 2, 40, 30)", shapes[i], (int32_t[]){1, 0, 6, 0, 1, 2});
        check_moved("flip(both)", shapes[i], (int32_t[]){-1, 0, 69, 0, -1, 37});
    }
    check_moved("crop(2, 4) | rotate(90)", shapes[0], (int32_t[]){0, 1, 2, -1, 0, 37});
}

SUITE_CASE(a_faint_filter_leaves_chroma_sharp, CORE)
{
    test_image input = test_image_create(TEST_SHAPE(32, 16, PXF_U8, PXF_YUV420P), TEST_PACKED);
    test_fill_flat(&input.image, (double[]){128, 128, 128});
    for (int32_t y = 0; y < 8; y++)
        for (int32_t x = 0; x < 16; x++)
            test_set_sample(&input.image, x, y, 1 + y % 2, x % 2 ? 100 : 160);
    test_image output = suite_result_of("brightness(0.0001)", &input.image, PXF_U8);
    assert_same_pixels(&output.image, &input.image, "a checkerboard of chroma");
    test_image_destroy(&input);
    test_image_destroy(&output);
}

SUITE_CASE(limited_range_red_is_full_red, EXTRA)
{
    pxf_image shape = TEST_SHAPE(4, 4, PXF_U8, PXF_YUV420P);
    shape.matrix = PXF_MATRIX_BT709;
    test_image input = test_image_create(shape, TEST_PACKED);
    test_image output = test_image_create(TEST_SHAPE(4, 4, PXF_U8, PXF_RGB), TEST_PACKED);
    test_fill_flat(&input.image, (double[]){63, 102, 240});
    pxf_chain *chain = suite_chain(NULL, "");
    suite_run(chain, &input.image, &output.image);
    assert_near(test_sample(&output.image, 1, 2, 0), 255, 0);
    assert_near(test_sample(&output.image, 1, 2, 1), 0, 1);
    assert_near(test_sample(&output.image, 1, 2, 2), 0, 1);
    pxf_chain_destroy(chain);
    test_image_destroy(&input);
    test_image_destroy(&output);
}
