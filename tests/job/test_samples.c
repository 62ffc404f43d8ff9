/* Bands, and numbers of every type, on their way between TIFF and NumPy files. */
#include "job/tiffs.h"

#include <string.h>

#define PIXELS(array) .pixels = (array), .size = sizeof(array)

static void run(const char *input, const char *chain, const char *output)
{
    assert_ok(job_run(input, chain, output, JOB_OPTIONS(.threads = 2)));
}

/* The stored numbers of a TIFF, as a NumPy file has them. */
static void check_numbers(const char *name, const void *wanted, size_t size)
{
    run(name, "", "numbers.npy");
    pxf_blob got = npy_samples("numbers.npy");
    assert_int_equal(got.size, size);
    assert_memory_equal(got.data, wanted, size);
}

static void moved_numbers_keep_their_type_and_every_bit(void **state)
{
    (void)state;
    uint8_t stored[3 * 8], wanted[6 * 8];
    for (size_t i = 0; i < sizeof stored; i++)
        stored[i] = (uint8_t)(0x91 + 0x3b * i);
    for (uint16_t format = 1; format <= 3; format++)
        for (size_t bytes = format == 3 ? 2 : 1; bytes <= 8; bytes *= 2) {
            const tiff_tag *tags = TAGS(SHORTS(BITS, 8 * bytes), SHORTS(FORMAT, format));
            tiff_write("a.tif", (tiff_page){3, 1, tags, stored, .size = 3 * bytes}, NULL);
            run("a.tif", "rotate(270) | resize(1, 6, method=nearest)", "b.tif");
            assert_string_equal(job_notices, "");
            assert_int_equal(tiff_value("b.tif", FORMAT), format);
            for (size_t i = 0; i < 6; i++)
                memcpy(wanted + i * bytes, stored + (2 - i / 2) * bytes, bytes);
            check_numbers("b.tif", wanted, 6 * bytes);
        }
}

static void a_border_of_zeros_leaves_labels_exact(void **state)
{
    (void)state;
    const int32_t labels[] = {-7, (1 << 30) + 1}, padded[] = {0, -7, (1 << 30) + 1};
    tiff_write("a.tif",
               (tiff_page){2, 1, TAGS(SHORTS(BITS, 32), SHORTS(FORMAT, 2)), PIXELS(labels)}, NULL);
    run("a.tif", "pad(1)", "b.tif");
    assert_string_equal(job_notices, "");
    check_numbers("b.tif", padded, sizeof padded);
    run("a.tif", "pad(1, color=white)", "b.tif");
    assert_contains(job_notices, "the precision");

    const uint8_t indices[] = {0x40};
    for (uint16_t first = 0; first < 2; first++) {
        const tiff_tag *tags = TAGS(SHORTS(BITS, 1), SHORTS(PHOTOMETRIC, 3),
                                    SHORTS(320, 0, 9000, 0, 0, 9000 * first, 0));
        tiff_write("a.tif", (tiff_page){2, 1, tags, PIXELS(indices)}, NULL);
        run("a.tif", "pad(1)", "b.tif");
        assert_int_equal(tiff_value("b.tif", SAMPLES), first ? 3 : 1);
    }
}

static void computed_numbers_go_back_into_their_type(void **state)
{
    (void)state;
    const int16_t heights[] = {-400, -100, 200, 500}, halved[] = {-250, 350};
    tiff_write("a.tif",
               (tiff_page){4, 1, TAGS(SHORTS(BITS, 16), SHORTS(FORMAT, 2)), PIXELS(heights)}, NULL);
    run("a.tif", "resize(2, 1, method=area)", "b.tif");
    assert_string_equal(job_notices, "");
    check_numbers("b.tif", halved, sizeof halved);
    run("a.tif", "", "b.pgm");
    assert_contains(job_notices, "the signed type");

    const int32_t wide[] = {-7, -3, 100001, 100003}, means[] = {-5, 100002};
    tiff_write("a.tif", (tiff_page){4, 1, TAGS(SHORTS(BITS, 32), SHORTS(FORMAT, 2)), PIXELS(wide)},
               NULL);
    run("a.tif", "resize(2, 1, method=area)", "b.tif");
    assert_contains(job_notices, "the precision of 32-bit integers");
    check_numbers("b.tif", means, sizeof means);
    assert_fails(job_run("a.tif", "blur(1)", "a.tif", JOB_OPTIONS(.in_place = true)),
                 PXF_ERROR_ARGUMENT, "would lose the precision");
}

static void odd_depths_and_white_at_zero_stay(void **state)
{
    (void)state;
    const uint8_t twelve[] = {0xff, 0xf1, 0x23, 0x00, 0x10};
    tiff_write("a.tif",
               (tiff_page){3, 1, TAGS(SHORTS(BITS, 12), SHORTS(PHOTOMETRIC, 0)), PIXELS(twelve)},
               NULL);
    run("a.tif", "flip(horizontal)", "b.tif");
    assert_int_equal(tiff_value("b.tif", BITS), 12);
    assert_int_equal(tiff_value("b.tif", PHOTOMETRIC), 0);
    pxf_image before = job_read("a.tif"), wanted = job_expected(&before, "flip(horizontal)");
    pxf_image after = job_read("b.tif");
    assert_same_pixels(&after, &wanted, "12 bits");
}

static void labels_keep_their_palette_until_they_are_mixed(void **state)
{
    (void)state;
    const uint8_t indices[] = {0x1b};
    const tiff_tag palette = SHORTS(320, 0, 0, 0x8001, 0xffff, 1, 1, 2, 3, 9, 9, 9, 9);
    tiff_write(
        "a.tif",
        (tiff_page){4, 1, TAGS(SHORTS(BITS, 2), SHORTS(PHOTOMETRIC, 3), palette), PIXELS(indices)},
        NULL);
    run("a.tif", "flip(horizontal)", "b.tif");
    assert_string_equal(job_notices, "");
    assert_memory_equal(tiff_values("b.tif", 320), palette.values, 2 * palette.count);
    pxf_image flipped = job_read("b.tif");
    assert_int_equal(test_sample(&flipped, 1, 0, 0), 0x80);
    run("a.tif", "blur(1)", "b.tif");
    assert_contains(job_notices, "the palette");
    assert_int_equal(tiff_value("b.tif", SAMPLES), 3);
}

/* It has several strips, so that gray in the last finds earlier ones held back. */
static void one_bit_stays_while_nothing_is_gray(void **state)
{
    (void)state;
    enum { WIDTH = 2048, HEIGHT = 800 };
    static uint8_t bits[WIDTH / 8 * HEIGHT];
    for (size_t i = 0; i < sizeof bits; i++)
        bits[i] = (uint8_t)(i / 700);
    tiff_write(
        "a.tif",
        (tiff_page){WIDTH, HEIGHT, TAGS(SHORTS(BITS, 1), SHORTS(PHOTOMETRIC, 0)), PIXELS(bits)},
        NULL);
    const pxf_image source = job_read("a.tif");
    const char *const chains[] = {"rotate(90)", "invert | erode", "pad(0, 0, 0, 1, \"#808080\")"};
    for (size_t i = 0; i < TEST_COUNT(chains); i++) {
        run("a.tif", chains[i], "b.tif");
        assert_int_equal(tiff_value("b.tif", BITS), i < 2 ? 1 : 8);
        pxf_image got = job_read("b.tif"), wanted = job_expected(&source, chains[i]);
        assert_same_pixels(&got, &wanted, chains[i]);
    }
}

static void light_at_alpha_zero_is_kept_or_named(void **state)
{
    (void)state;
    const uint8_t glow[] = {200, 0, 10, 20};
    tiff_write("a.tif", (tiff_page){2, 1, TAGS(SHORTS(SAMPLES, 2), SHORTS(EXTRA, 1)), PIXELS(glow)},
               NULL);
    run("a.tif", "flip(horizontal)", "b.tif");
    assert_string_equal(job_notices, "");
    assert_int_equal(tiff_value("b.tif", EXTRA), 1);
    pxf_image flipped = job_read("b.tif");
    assert_int_equal(test_sample(&flipped, 1, 0, 0), 200);
    run("a.tif", "gamma(2)", "b.tif");
    assert_contains(job_notices, "the light of transparent pixels");
}

static void every_band_is_filtered(void **state)
{
    (void)state;
    const uint8_t planes[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    const uint8_t wanted[] = {253, 251, 249, 247, 245, 254, 252, 250, 248, 246};
    const tiff_tag *tags = TAGS(SHORTS(SAMPLES, 5), SHORTS(PLANAR, 2), SHORTS(EXTRA, 0, 0, 2, 0));
    tiff_write("a.tif", (tiff_page){2, 1, tags, PIXELS(planes), .planes = 5}, NULL);
    run("a.tif", "invert | flip(horizontal)", "b.tif");
    assert_string_equal(job_notices, "");
    assert_int_equal(tiff_value("b.tif", PLANAR), 2);
    assert_memory_equal(tiff_values("b.tif", EXTRA), ((uint16_t[]){0, 0, 2, 0}), 8);
    check_numbers("b.tif", wanted, sizeof wanted);
    run("a.tif", "", "b.pgm");
    assert_contains(job_notices, "4 further bands");
    assert_fails(job_run("a.tif", "pad(1, 1, 1, 1, red)", "b.tif", NULL), PXF_ERROR_CHAIN,
                 "end it with gray");
}

static void write_infrared(void)
{
    const uint8_t pixel[] = {10, 20, 200, 77};
    const tiff_tag *tags = TAGS(SHORTS(SAMPLES, 4), SHORTS(PHOTOMETRIC, 2), SHORTS(EXTRA, 0));
    tiff_write("a.tif", (tiff_page){1, 1, tags, PIXELS(pixel)}, NULL);
}

static void colour_filters_leave_infrared_alone(void **state)
{
    (void)state;
    write_infrared();
    run("a.tif", "channels(bgr) | invert", "b.tif");
    assert_int_equal(tiff_value("b.tif", PHOTOMETRIC), 2);
    check_numbers("b.tif", (uint8_t[]){55, 235, 245, 178}, 4);
    run("a.tif", "expr(\"b = 0\") | gray(average)", "b.tif");
    check_numbers("b.tif", (uint8_t[]){10, 77}, 2);
    run("a.tif", "pad(0, 0, 1, 0, transparent)", "b.tif");
    check_numbers("b.tif", (uint8_t[]){10, 20, 200, 255, 77, 0, 0, 0, 0, 0}, 10);
}

static void reading_gives_the_picture_unless_bands_are_asked_for(void **state)
{
    (void)state;
    write_infrared();
    for (int bands = 0; bands < 2; bands++) {
        pxf_image image;
        job_notices = "";
        assert_ok(pxf_image_read(test_temp_path("a.tif"), JOB_OPTIONS(.bands = bands), &image, NULL,
                                 &test_error));
        assert_int_equal(image.layout, bands ? PXF_BANDS : PXF_RGB);
        assert_memory_equal(image.data, ((uint8_t[]){10, 20, 200, 77}), 3 + bands);
        assert_int_equal(strstr(job_notices, "without its 1 further band") != NULL, !bands);
        pxf_image_destroy(&image);
    }
}

static void check_pixel(const tiff_tag *tags, const void *pixel, size_t size,
                        const uint8_t wanted[4])
{
    tiff_write("a.tif", (tiff_page){1, 1, tags, pixel, .size = size}, NULL);
    assert_ok(job_run("a.tif", "", "b.pam", JOB_OPTIONS(.depth = PXF_DEPTH_8)));
    pxf_image got = job_read("b.pam");
    for (int c = 0; c < PXF_MIN(test_channels(got.layout), 4); c++)
        assert_near(test_sample(&got, 0, 0, c), wanted[c], 1);
}

static void lab_and_inks_become_srgb(void **state)
{
    (void)state;
    const tiff_tag three = SHORTS(SAMPLES, 3), wide = SHORTS(BITS, 16),
                   lab = SHORTS(PHOTOMETRIC, 8);
    const tiff_tag d50 = {318, PXF_IFD_RATIONAL, 2, (uint32_t[]){3457, 10000, 3585, 10000}};
    const uint8_t violet[4] = {127, 110, 171}; /* L* 50.2, a* 20, b* -30 */
    check_pixel(TAGS(three, lab, wide, SHORTS(FORMAT, 2)), (uint16_t[]){32896, 5120, 57856}, 6,
                violet);
    check_pixel(TAGS(three, SHORTS(PHOTOMETRIC, 9)), (uint8_t[]){128, 148, 98}, 3, violet);
    check_pixel(TAGS(three, lab, d50), (uint8_t[]){128, 20, 226}, 3, (uint8_t[4]){133, 109, 171});
    assert_contains(job_notices, "Lab");
    check_pixel(TAGS(SHORTS(SAMPLES, 5), SHORTS(PHOTOMETRIC, 5), SHORTS(EXTRA, 2)),
                (uint8_t[]){255, 0, 55, 0, 99}, 5, (uint8_t[]){0, 255, 200, 99});
    assert_int_equal(job_describe("b.pam").shape.layout, PXF_RGBA);
    assert_contains(job_notices, "inks");
}

static void write_npy(const char *header, const void *samples, size_t size)
{
    size_t length = strlen(header);
    char *file = test_format("\x93NUMPY\1-%c-%s%*s", (int)length, header, (int)size, "");
    file[7] = file[9] = '\0';
    memcpy(file + 10 + length, samples, size);
    test_write_file(test_temp_path("a.npy"), file, 10 + length + size);
}

static void arrays_are_read_in_any_order(void **state)
{
    (void)state;
    write_npy("{\"shape\": (2L, 3L), 'fortran_order': True, 'descr': '>i2'}\n",
              "\xff\xff\0\4\0\2\0\5\0\3\1\0rest", 16);
    check_numbers("a.npy", (int16_t[]){-1, 2, 3, 4, 5, 256}, 12);
    assert_contains(job_notices, "data after the array");
    assert_contains(test_read_file(test_temp_path("numbers.npy"), &(size_t){0}) + 10,
                    "i2', 'fortran_order': False, 'shape': (2, 3), }");
}

static void a_sparse_tiff_has_nodata_where_it_has_no_strip(void **state)
{
    (void)state;
    const int16_t row[] = {5, -6}, wanted[] = {-9999, -9999, 5, -6, -9999, -9999};
    tiff_write(
        "a.tif",
        (tiff_page){2, 3,
                    TAGS(SHORTS(BITS, 16), SHORTS(FORMAT, 2), SHORTS(PXF_TAG_STRIP_ROWS, 1),
                         LONGS(PXF_TAG_STRIP_OFFSETS, 0, 8, 0), LONGS(PXF_TAG_STRIP_SIZES, 0, 4, 0),
                         TEXT(PXF_TAG_GDAL_NODATA, "-9999")),
                    PIXELS(row)},
        NULL);
    check_numbers("a.tif", wanted, sizeof wanted);
    assert_contains(job_notices, "it leaves out are read as -9999");

    const uint8_t plane[] = {7, 9}, pairs[] = {7, 0, 9, 0};
    for (uint32_t offset = 0; offset <= 8; offset += 8) {
        tiff_write("a.tif",
                   (tiff_page){2, 1,
                               TAGS(SHORTS(SAMPLES, 2), SHORTS(PLANAR, 2), SHORTS(EXTRA, 0),
                                    LONGS(PXF_TAG_STRIP_OFFSETS, 8, offset),
                                    LONGS(PXF_TAG_STRIP_SIZES, 2, 0)),
                               PIXELS(plane)},
                   NULL);
        if (offset == 0)
            check_numbers("a.tif", pairs, sizeof pairs);
        else /* a strip with a place but no size is damage */
            assert_int_equal(job_run("a.tif", "", "b.tif", NULL), PXF_ERROR_FORMAT);
    }
}

static void arrays_that_are_no_image_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"'|O'", "(1, 1)", "Python objects"},
        {"[('a', '<u2')]", "(1, 1)", "records"},
        {"'<c8'", "(1, 1)", "the dtype '<c8'"},
        {"'|u1'", "(4,)", "not 1 axis"},
        {"'|u1'", "(1, 1, 1, 1)", "not 4 axes"},
        {"'|u1'", "(1, 1, 5000)", "5000 channels"},
        {"'|u1'", "(0, 1)", "is invalid"},
        {"'|u1'", "(-1, 1)", "malformed"},
        {"'|u1'", "(99999999999999999999999, 1)", "over the limit"},
        {"'<f8'", "(9000, 9000)", "truncated"},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        write_npy(test_format("{'descr': %s, 'fortran_order': False, 'shape': %s}", cases[i][0],
                              cases[i][1]),
                  "12345678", 8);
        assert_int_not_equal(job_run("a.npy", "", "b.npy", NULL), PXF_OK);
        assert_contains(test_error.message, cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moved_numbers_keep_their_type_and_every_bit),
        cmocka_unit_test(a_border_of_zeros_leaves_labels_exact),
        cmocka_unit_test(computed_numbers_go_back_into_their_type),
        cmocka_unit_test(odd_depths_and_white_at_zero_stay),
        cmocka_unit_test(labels_keep_their_palette_until_they_are_mixed),
        cmocka_unit_test(one_bit_stays_while_nothing_is_gray),
        cmocka_unit_test(light_at_alpha_zero_is_kept_or_named),
        cmocka_unit_test(every_band_is_filtered),
        cmocka_unit_test(colour_filters_leave_infrared_alone),
        cmocka_unit_test(reading_gives_the_picture_unless_bands_are_asked_for),
        cmocka_unit_test(lab_and_inks_become_srgb),
        cmocka_unit_test(arrays_are_read_in_any_order),
        cmocka_unit_test(a_sparse_tiff_has_nodata_where_it_has_no_strip),
        cmocka_unit_test(arrays_that_are_no_image_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
