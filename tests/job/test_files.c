/* What a job does around the chain: orientation, depth, light, alpha and the decoder's shrink. */
#include "job/jobs.h"

#include <math.h>

/* EXIF says where the stored first row and first column lie in the upright picture. */
static pxf_image upright(const pxf_image *stored, int orientation)
{
    bool transposed = orientation >= 5;
    bool from_right = orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7;
    bool from_bottom = orientation == 3 || orientation == 4 || orientation >= 7;
    int32_t width = transposed ? stored->height : stored->width;
    int32_t height = transposed ? stored->width : stored->height;
    pxf_image result = job_image(TEST_SHAPE(width, height, stored->type, stored->layout));
    for (int32_t y = 0; y < height; y++)
        for (int32_t x = 0; x < width; x++) {
            int32_t u = from_right ? width - 1 - x : x, v = from_bottom ? height - 1 - y : y;
            for (int c = 0; c < 3; c++)
                test_set_sample(&result, x, y, c,
                                test_sample(stored, transposed ? v : u, transposed ? u : v, c));
        }
    return result;
}

static void orientation_is_applied_and_reset(void **state)
{
    (void)state;
    job_random("stored.jpg", TEST_SHAPE(37, 22, PXF_U8, PXF_RGB));
    pxf_image stored = job_read("stored.jpg");
    for (int orientation = 1; orientation <= 8; orientation++) {
        job_set_orientation("stored.jpg", "in.jpg", orientation);
        pxf_image wanted = upright(&stored, orientation), got = job_read("in.jpg");
        assert_same_pixels(&got, &wanted, test_format("read, orientation %d", orientation));
        pxf_file_summary summary = job_describe("in.jpg");
        assert_int_equal(summary.orientation, orientation);
        assert_int_equal(summary.shape.width, wanted.width);

        assert_ok(job_run("in.jpg", "crop(1, 2, 15, 9)", "out.png", NULL));
        got = job_read("out.png");
        wanted = test_image_part(&wanted, (pxf_rect){1, 2, 15, 9});
        assert_same_pixels(&got, &wanted, test_format("job, orientation %d", orientation));
        assert_ok(job_run("in.jpg", "", "out.jpg", NULL));
        summary = job_describe("out.jpg");
        assert_int_equal(summary.orientation, 1);
        assert_true(summary.exif_bytes > 0);
    }
    assert_ok(job_run("in.jpg", "", "out.jpg", JOB_OPTIONS(.strip = true)));
    assert_int_equal(job_describe("out.jpg").exif_bytes, 0);
}

static double psnr(const pxf_image *a, const pxf_image *b)
{
    assert_int_equal(a->width, b->width);
    assert_int_equal(a->height, b->height);
    double squares = 0;
    for (int32_t y = 0; y < a->height; y++)
        for (int32_t x = 0; x < a->width; x++)
            for (int c = 0; c < 3; c++)
                squares += pow(test_sample(a, x, y, c) - test_sample(b, x, y, c), 2);
    return 10 * log10(255.0 * 255 * 3 * a->width * a->height / squares);
}

static void thumbnails_keep_their_size_and_40_db(void **state)
{
    (void)state;
    /* Each side leaves a partial pixel at every shrink, and the edges make a slip show. */
    assert_ok(job_run(NULL, "testcard", "card.jpg", JOB_OPTIONS(.width = 1001, .height = 753)));
    static const int orientations[] = {1, 3, 6}, sizes[] = {31, 62, 125, 249, 600, 2000};
    for (size_t o = 0; o < TEST_COUNT(orientations); o++) {
        job_set_orientation("card.jpg", "in.jpg", orientations[o]);
        pxf_image full = job_read("in.jpg");
        for (size_t i = 0; i < TEST_COUNT(sizes); i++) {
            const char *chain = test_format("thumbnail(%d) | invert", sizes[i]);
            assert_ok(job_run("in.jpg", chain, "out.ppm", NULL));
            pxf_image got = job_read("out.ppm"), wanted = job_expected(&full, chain);
            if (psnr(&got, &wanted) < 40)
                test_fail("%s, orientation %d: %.1f dB", chain, orientations[o],
                          psnr(&got, &wanted));
        }
    }
}

static void depth_is_kept_or_the_nearest(void **state)
{
    (void)state;
    uint16_t samples[] = {0, 32896, 65535};
    pxf_image deep = TEST_SHAPE(3, 1, PXF_U16, PXF_GRAY);
    deep.data = samples;
    job_write("deep.png", &deep);
    assert_ok(job_run("deep.png", "", "out.tif", NULL));
    pxf_image got = job_read("out.tif");
    assert_same_pixels(&got, &deep, "16 bits");
    assert_ok(job_run("deep.png", "", "out.png", JOB_OPTIONS(.depth = PXF_DEPTH_8)));
    got = job_read("out.png");
    assert_int_equal(got.type, PXF_U8);
    assert_memory_equal(got.data, "\x00\x80\xff", 3);
    assert_ok(job_run("deep.png", "", "out.bmp", NULL));
    got = job_read("out.bmp");
    assert_int_equal(test_sample(&got, 1, 0, 0), 128);
    assert_fails(job_run("deep.png", "", "out.jpg", JOB_OPTIONS(.depth = PXF_DEPTH_16)),
                 PXF_ERROR_ARGUMENT, "with depth 8");
}

static double first_sample(const char *input, const char *chain, const char *output,
                           const pxf_io_options *options)
{
    assert_ok(job_run(input, chain, output, options));
    pxf_image image = job_read(output);
    return test_sample(&image, 0, 0, 0);
}

static void the_curve_goes_between_linear_and_integer_files(void **state)
{
    (void)state;
    pxf_image image = job_image(TEST_SHAPE(2, 2, PXF_F32, PXF_RGB));
    test_fill_flat(&image, (double[]){0.5, 0.5, 0.5});
    job_write("half.exr", &image);
    const pxf_io_options *keep = JOB_OPTIONS(.transfer = PXF_TRANSFER_KEEP);
    assert_near(first_sample("half.exr", "", "188.bmp", NULL), 188, 0);
    assert_near(first_sample("half.exr", "exposure(-1)", "out.bmp", NULL), 137, 0);
    assert_near(first_sample("half.exr", "exposure(-1)", "out.bmp", keep), 64, 0);
    assert_near(first_sample("half.exr", "", "deep.png", NULL), 48192, 1);
    assert_near(first_sample("half.exr", "srgb", "out.bmp", NULL), 188, 0);
    assert_near(first_sample("half.exr", "", "out.hdr", NULL), 0.5, 0.004);
    assert_near(first_sample("half.exr", "", "float.tif", NULL), 0.5, 0);
    assert_near(first_sample("float.tif", "", "out.exr", NULL), 0.5, 0);
    assert_near(first_sample("half.exr", "", "out.tif", JOB_OPTIONS(.depth = PXF_DEPTH_8)), 188, 0);
    assert_near(first_sample("188.bmp", "", "out.exr", NULL), 0.5029, 0.001);
    assert_near(first_sample("188.bmp", "linear", "out.exr", NULL), 0.5029, 0.001);
    assert_near(first_sample("188.bmp", "", "out.exr", keep), 188 / 255.0, 0.001);
}

static void alpha_is_flattened_over_white_with_a_notice(void **state)
{
    (void)state;
    pxf_image image = job_image(TEST_SHAPE(4, 4, PXF_U8, PXF_BGRA));
    test_fill_flat(&image, (double[]){0, 0, 0, 51});
    job_write("in.png", &image);
    assert_near(first_sample("in.png", "", "out.ppm", JOB_OPTIONS()), 204, 0);
    assert_contains(job_notices, "flattened over white");
    assert_near(first_sample("in.png", "", "out.png", JOB_OPTIONS()), 0, 0);
    assert_string_equal(job_notices, "");
}

static void images_in_memory_are_written_from_any_layout(void **state)
{
    (void)state;
    static const pxf_layout layouts[] = {PXF_RGB, PXF_BGR, PXF_BGRA, PXF_GRAY, PXF_GRAY_ALPHA};
    for (size_t i = 0; i < TEST_COUNT(layouts); i++) {
        test_image image =
            test_image_random(TEST_SHAPE(13, 7, PXF_U16, layouts[i]), TEST_UPSIDE_DOWN, i);
        job_write("out.png", &image.image);
        pxf_image got = job_read("out.png");
        assert_same_pixels(&got, &image.image, pxf_layout_name(layouts[i]));
        test_image_destroy(&image);
    }
    pxf_image frame = job_image(TEST_SHAPE(6, 4, PXF_U8, PXF_NV12));
    frame.matrix = PXF_MATRIX_BT709;
    test_fill_flat(&frame, (double[]){63, 102, 240});
    job_write("out.png", &frame);
    pxf_image got = job_read("out.png");
    assert_int_equal(test_sample(&got, 2, 2, 0), 255);
}

static void tensors_are_written_as_the_nearest_type_that_a_file_has(void **state)
{
    (void)state;
    static const pxf_type types[][2] = {
        {PXF_F16, PXF_F32}, {PXF_BF16, PXF_F32}, {PXF_I16, PXF_U16}, {PXF_U8, PXF_U8}};
    for (test_placement placement = TEST_PLANAR; placement < TEST_ARRANGEMENTS; placement++)
        for (size_t i = 0; i < TEST_COUNT(types); i++) {
            test_image image =
                test_image_random(TEST_SHAPE(33, 7, types[i][0], PXF_RGB), placement, i);
            const char *name = types[i][1] == PXF_F32 ? "out.pfm" : "out.ppm";
            job_write(name, &image.image);
            pxf_image got = job_read(name);
            assert_int_equal(got.type, types[i][1]);
            assert_same_pixels(&got, &image.image, test_describe(&image.image));
            test_image_destroy(&image);
        }
}

static void narrow_bitmaps_come_back_exactly(void **state)
{
    (void)state;
    for (int32_t width = 1; width <= 4; width++) {
        pxf_image image = job_random("in.bmp", TEST_SHAPE(width, 2, PXF_U8, PXF_RGB));
        assert_ok(job_run("in.bmp", "", "out.bmp", NULL));
        pxf_image got = job_read("out.bmp");
        assert_same_pixels(&got, &image, "bmp");
    }
}

static pxf_file_kind kind_of(const char *name, const char *content)
{
    pxf_file_kind kind;
    const char *path = test_write_text(test_temp_path("%s", name), content);
    assert_ok(pxf_file_classify(path, &kind, &test_error));
    return kind;
}

static void files_are_judged_by_content_and_then_by_name(void **state)
{
    (void)state;
    assert_int_equal(kind_of("image.mp4", "P5 1 1 255 x"), PXF_FILE_IMAGE);
    assert_int_equal(kind_of("damaged.JPG", "hello"), PXF_FILE_IMAGE);
    assert_int_equal(kind_of("video.png", "YUV4MPEG2 W2 H2 F25:1\n"), PXF_FILE_VIDEO);
    assert_int_equal(kind_of("kernel.txt", "__kernel void f() {}"), PXF_FILE_KERNEL);
    assert_int_equal(kind_of("notes.txt", "hello"), PXF_FILE_UNKNOWN);
    pxf_file_kind kind;
    assert_fails(pxf_file_classify(test_temp_path("gone.png"), &kind, &test_error), PXF_ERROR_IO,
                 "gone.png");
}

static void pictures_in_formats_that_we_lack_are_refused_by_name(void **state)
{
    (void)state;
    static const struct {
        const char *file, *content, *format;
    } cases[] = {{"layers.bin", "gimp xcf v011", "GIMP XCF"},
                 {"scan.jpg", "\xff\xd8\xff\xf7", "JPEG-LS"},
                 {"texture.TGA", "no signature", "TGA"},
                 {"map.jp2", "cut short", "JPEG 2000"},
                 {"logo.svg", "<?xml version='1.0'?><svg/>", "SVG"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(kind_of(cases[i].file, cases[i].content), PXF_FILE_IMAGE);
        assert_fails(job_run(cases[i].file, "", "out.bmp", NULL), PXF_ERROR_FORMAT,
                     cases[i].format);
    }
    assert_int_equal(kind_of("video.tga", "YUV4MPEG2 W2 H2 F25:1\n"), PXF_FILE_VIDEO);
}

static void wrong_requests_name_their_cause(void **state)
{
    (void)state;
    job_random("in.png", TEST_SHAPE(8, 8, PXF_U8, PXF_RGB));
    assert_fails(job_run("in.png", "", "in.png", NULL), PXF_ERROR_ARGUMENT, "give in_place");
    assert_fails(job_run("in.png", "", "no.xyz", NULL), PXF_ERROR_ARGUMENT, "no.xyz");
    assert_fails(job_run(NULL, "", "no.png", NULL), PXF_ERROR_ARGUMENT, "width");
    assert_fails(job_run("in.png", "", "no.png", JOB_OPTIONS(.width = 3, .height = 3)),
                 PXF_ERROR_ARGUMENT, "resize");
    assert_fails(job_run("in.png", "", "no.jpg", JOB_OPTIONS(.quality = 101)), PXF_ERROR_ARGUMENT,
                 "quality");
    assert_fails(job_run("in.png", "", "no.png", JOB_OPTIONS(.max_pixels = 63)), PXF_ERROR_LIMIT,
                 "in.png");
    assert_fails(job_run("in.png", "resize(scale=2)", "no.png", JOB_OPTIONS(.max_pixels = 64)),
                 PXF_ERROR_LIMIT, "16x16");
    pxf_image image;
    assert_fails(pxf_image_read(test_temp_path("in.png"), JOB_OPTIONS(.max_memory = 100), &image,
                                NULL, &test_error),
                 PXF_ERROR_LIMIT, "(max_memory)");
    assert_false(test_file_exists(test_temp_path("no.png")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(orientation_is_applied_and_reset),
        cmocka_unit_test(thumbnails_keep_their_size_and_40_db),
        cmocka_unit_test(depth_is_kept_or_the_nearest),
        cmocka_unit_test(the_curve_goes_between_linear_and_integer_files),
        cmocka_unit_test(alpha_is_flattened_over_white_with_a_notice),
        cmocka_unit_test(images_in_memory_are_written_from_any_layout),
        cmocka_unit_test(tensors_are_written_as_the_nearest_type_that_a_file_has),
        cmocka_unit_test(narrow_bitmaps_come_back_exactly),
        cmocka_unit_test(files_are_judged_by_content_and_then_by_name),
        cmocka_unit_test(pictures_in_formats_that_we_lack_are_refused_by_name),
        cmocka_unit_test(wrong_requests_name_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
