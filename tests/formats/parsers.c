/* Files spelled out byte by byte: the variants that we never write, damage and limits. */
#include "formats/bytes.h"
#include "formats/ifd.h"
#include "formats/pictures.h"

#include <math.h>

#define RADIANCE "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n"

/* `samples` lists every sample in logical order, after the shape. */
static picture check_file(pxf_blob file, const char *samples)
{
    picture loaded = load(file);
    const pxf_image *image = &loaded.image;
    const char *got = test_format("%s:", test_describe(&loaded.info.shape));
    for (int32_t y = 0; y < image->height; y++)
        for (int32_t x = 0; x < image->width; x++)
            for (int c = 0; c < test_channels(image->layout); c++)
                got = test_format("%s %g", got, test_sample(image, x, y, c));
    assert_string_equal(got, samples);
    return loaded;
}

static void check_refused(pxf_blob file, pxf_status status, const char *words)
{
    picture loaded;
    assert_fails(try_load(file, (pxf_reader_options){0}, &loaded), status, words);
}

static void formats_are_found_by_name_and_by_content(void **state)
{
    (void)state;
    assert_string_equal(pxf_format_of_path("a.b/C.JpEg")->name, "jpeg");
    assert_string_equal(pxf_format_named("TIF")->name, "tiff");
    assert_null(pxf_format_of_path("a.png/b"));
    assert_null(pxf_format_named("pn"));
    assert_null(pxf_format_named(""));
    check_refused(BYTES(""), PXF_ERROR_FORMAT, "empty");
    check_refused(BYTES("BMW makes cars and motorcycles"), PXF_ERROR_FORMAT, "not an image");
    check_refused(BYTES("P1 is the first of our priorities"), PXF_ERROR_FORMAT, "not an image");
}

static void netpbm(void **state)
{
    (void)state;
    check_file(BYTES("P1\n# note\n2 2\n01\n1 0"), "2x2 u8 gray: 255 0 0 255");
    check_file(BYTES("P2 2 1 1000 1 1000\n"), "2x1 u16 gray: 66 65535");
    check_file(BYTES("P3 1 1 15# note\n1 2 15\n"), "1x1 u8 rgb: 17 34 255");
    check_file(BYTES("P4 9 1\n\xa0\x80"), "9x1 u8 gray: 0 255 0 255 255 255 255 255 0");
    check_file(BYTES("P5 2 1 65535\n\x01\x02\x0a\x20"), "2x1 u16 gray: 258 2592");
    check_file(BYTES("P6 1 1 100\n\x0a\x32\x64"), "1x1 u8 rgb: 26 128 255");
    check_file(
        BYTES("P7\nWIDTH 1\nHEIGHT 1\nDEPTH 4\nMAXVAL 255\nTUPLTYPE CMYK\nENDHDR\n\xff\0\x80\x33"),
        "1x1 u8 rgb: 0 204 102");
    check_file(BYTES("Pf\n1 2\n1.0\n\x3f\x80\0\0\xc0\0\0\0"), "1x2 f32 gray: -2 1");
    check_refused(BYTES("P2 1 1 9 10\n"), PXF_ERROR_FORMAT, "out of range");
    check_refused(BYTES("P2 2 1 255 12 "), PXF_ERROR_FORMAT, "truncated");
    check_refused(BYTES("P5 1 1 9\n\x0a"), PXF_ERROR_FORMAT, "out of range");
    check_refused(BYTES("P5 1 1 0\n\0"), PXF_ERROR_FORMAT, "largest value of 0");
    check_refused(BYTES("P5 0 1 255\n"), PXF_ERROR_FORMAT, "0x1 is invalid");
    check_refused(BYTES("Pf\n1 1\n0\n\0\0\0\0"), PXF_ERROR_FORMAT, "scale");
}

static void radiance(void **state)
{
    (void)state;
    picture turned = check_file(BYTES(RADIANCE "+X 1 +Y 3\n\x80\x40\0\x81\x01\x01\x01\x02"),
                                "3x1 f32 rgb: 1 0.5 0 1 0.5 0 1 0.5 0");
    /* The first row is the left column, and runs from the bottom up. */
    assert_int_equal(turned.info.metadata.orientation, 8);
    check_refused(BYTES(RADIANCE "-Y 1 +X 8\n\x02\x02\0\x08\x89z"), PXF_ERROR_FORMAT, "a run");
    check_refused(BYTES(RADIANCE "-Y 1 -Y 1\nwxyz"), PXF_ERROR_FORMAT, "twice");
    check_refused(BYTES("#?RGBE\nFORMAT=32-bit_rle_xyze\n\n-Y 1 +X 1\nwxyz"), PXF_ERROR_FORMAT,
                  "XYZE");

    float odd[] = {-1, NAN, 0.9999F, INFINITY, 0, 0};
    pxf_image image = {.data = odd, .width = 2, .height = 1, .type = PXF_F32};
    check_file(save("hdr", &image, (pxf_writer_options){0}), "2x1 f32 rgb: 0 0 1 1.69477e+38 0 0");
}

static pxf_blob bmp(int32_t width, int32_t height, int bits, int compression, pxf_blob table,
                    pxf_blob pixels)
{
    const uint32_t fields[] = {54 + table.size, 40, width, height, 1 | bits << 16, compression};
    uint8_t *file = test_keep(54 + table.size + pixels.size);
    file[0] = 'B', file[1] = 'M';
    for (size_t i = 0; i < TEST_COUNT(fields); i++)
        pxf_put_number(file + 10 + 4 * i, 4, false, fields[i]);
    memcpy(file + 54, table.data, table.size);
    memcpy(file + 54 + table.size, pixels.data, pixels.size);
    return (pxf_blob){file, 54 + table.size + pixels.size};
}

static void bitmaps(void **state)
{
    (void)state;
    pxf_blob colours = BYTES("\3\2\1\0\6\5\4\0"), grays = BYTES("\7\7\7\0\11\11\11\0");
    check_file(bmp(1, 2, 1, 0, colours, BYTES("\x80\0\0\0\0\0\0\0")), "1x2 u8 bgr: 1 2 3 4 5 6");
    check_file(bmp(1, -2, 8, 0, grays, BYTES("\1\0\0\0\0\0\0\0")), "1x2 u8 gray: 9 7");
    check_file(bmp(1, 1, 16, 0, BYTES(""), BYTES("\x01\x7e\0\0")), "1x1 u8 bgr: 255 132 8");
    check_file(bmp(1, 1, 32, 3, BYTES("\xff\3\0\0\0\xfc\0\0\0\0\0\0"), BYTES("\1\xfc\xff\xff")),
               "1x1 u16 bgr: 64 65535 0");
    check_file(bmp(3, 2, 4, 2, grays, BYTES("\3\x10\0\0\0\3\x01\x10\0\1")),
               "3x2 u8 gray: 7 9 9 9 7 9");
    check_file(bmp(2, 2, 8, 1, grays, BYTES("\1\1\0\2\0\1\1\0\0\1")),
               "2x2 u8 bgra: 0 0 0 0 7 7 7 255 9 9 9 255 0 0 0 0");
    check_refused(bmp(1, 1, 8, 0, grays, BYTES("\2\0\0\0")), PXF_ERROR_FORMAT, "palette");
    check_refused(bmp(2, 1, 8, 1, grays, BYTES("\5\1\0\1")), PXF_ERROR_FORMAT, "past the end");
    check_refused(bmp(2, 1, 8, 1, grays, BYTES("\0\2\0\2")), PXF_ERROR_FORMAT, "jump");
    check_refused(bmp(2, 2, 8, 1, grays, BYTES("\2\1\0\0")), PXF_ERROR_FORMAT, "truncated");
    check_refused(bmp(1, 1, 7, 0, grays, BYTES("\0\0\0\0")), PXF_ERROR_FORMAT, "7 bits");
    check_refused(bmp(1, 1, 16, 3, BYTES("\5\0\0\0\0\0\0\0\0\0\0\0"), BYTES("\0\0\0\0")),
                  PXF_ERROR_FORMAT, "mask");
}

/* One uncompressed row in the machine's byte order. `tags` has pairs, and ends with 0. */
static pxf_blob tiff(int32_t width, const uint16_t *tags, const void *row, size_t size)
{
    pxf_arena arena = {0};
    pxf_ifd ifd = {.arena = &arena};
    pxf_text text = {0};
    for (; *tags; tags += 2)
        pxf_ifd_add_shorts(&ifd, tags[0], 1, tags[1]);
    pxf_ifd_add_long(&ifd, PXF_TAG_WIDTH, (uint32_t)width);
    pxf_ifd_add_long(&ifd, PXF_TAG_HEIGHT, 1);
    pxf_ifd_add_long(&ifd, PXF_TAG_STRIP_OFFSETS, 16);
    pxf_ifd_add_long(&ifd, PXF_TAG_STRIP_SIZES, (uint32_t)size);
    pxf_ifd_write_header(&text, true, 16 + size);
    pxf_text_append(&text, row, size);
    pxf_ifd_write(&ifd, &text, true, 0);
    pxf_blob file = copy_bytes((pxf_blob){(uint8_t *)text.data, text.length});
    pxf_text_free(&text);
    pxf_arena_free(&arena);
    return file;
}

#define TIFF(width, type, values, ...)                                                             \
    tiff(width, (const uint16_t[]){__VA_ARGS__, 0}, (type[]){LIST values},                         \
         sizeof((type[]){LIST values}))
#define LIST(...) __VA_ARGS__

static void tiff_samples(void **state)
{
    (void)state;
    enum { BITS = 258, SPACE = 262, SAMPLES = 277, EXTRA = 338, FORMAT = 339 };
    check_file(TIFF(2, uint8_t, (1, 2), BITS, 8), "2x1 u8 gray: 1 2");
    check_file(TIFF(3, uint8_t, (0x0f, 0x10), BITS, 4, SPACE, 0), "3x1 u8 gray: 255 0 238");
    check_file(TIFF(2, uint8_t, (0xff, 0xf0, 0x01, 0), BITS, 12, SPACE, 1),
               "2x1 u16 gray: 65535 16");
    check_file(TIFF(2, int16_t, (-32768, 1), BITS, 16, FORMAT, 2), "2x1 u16 gray: 0 32769");
    check_file(TIFF(1, uint32_t, (1U << 30), BITS, 32), "1x1 f32 gray: 0.25");
    check_file(TIFF(3, uint16_t, (0xc100, 1, 0x7c00), BITS, 16, FORMAT, 3),
               "3x1 f32 gray: -2.5 5.96046e-08 inf");
    check_file(TIFF(1, double, (7.5), BITS, 64, FORMAT, 3), "1x1 f32 gray: 7.5");
    check_file(TIFF(1, uint8_t, (0, 17, 51, 51), BITS, 8, SPACE, 2, SAMPLES, 4, EXTRA, 1),
               "1x1 u8 rgba: 0 85 255 51");
    check_file(TIFF(1, uint8_t, (1, 2, 3, 4), BITS, 8, SPACE, 2, SAMPLES, 4, EXTRA, 0),
               "1x1 u8 rgb: 1 2 3");
    check_file(TIFF(1, uint8_t, (1, 2, 3, 4), BITS, 8, SPACE, 2, SAMPLES, 4),
               "1x1 u8 rgba: 1 2 3 4");
    check_file(TIFF(1, uint16_t, (65535, 0, 535, 0), BITS, 16, SPACE, 5, SAMPLES, 4),
               "1x1 u16 rgb: 0 65535 65000");
    check_file(TIFF(2, uint8_t, (255, 0, 0, 128, 20, 226), BITS, 8, SPACE, 8, SAMPLES, 3),
               "2x1 u8 rgb: 255 255 255 127 110 171");
    check_refused(TIFF(1, uint32_t, (0, 0), BITS, 64, FORMAT, 6), PXF_ERROR_FORMAT,
                  "unsupported TIFF");
    check_refused(TIFF(400, uint8_t, (1, 2), BITS, 8), PXF_ERROR_FORMAT, "fixture: ");
}

/* A 1x1 image of one float channel, which B44 cannot shrink. */
static void an_exr_chunk_may_be_stored_as_it_is(void **state)
{
    (void)state;
    enum { B44 = 6 };
    static const char attribute[] = "compression\0compression\0\1\0\0";
    pxf_image image = {
        .data = (float[]){0.3F}, .width = 1, .height = 1, .type = PXF_F32, .layout = PXF_GRAY};
    pxf_blob file = save("exr", &image, (pxf_writer_options){0});
    uint8_t *found = memmem(file.data, file.size, attribute, sizeof attribute);
    test_require(found != NULL);
    found[sizeof attribute] = B44;
    check_file(file, "1x1 f32 gray: 0.3");
}

static void limits_come_before_allocation(void **state)
{
    (void)state;
    picture loaded;
    check_refused(bmp(INT32_MAX, INT32_MIN, 24, 0, BYTES(""), BYTES("")), PXF_ERROR_LIMIT,
                  "a side");
    check_refused(BYTES("P6 99999999999999999999 1 255\n"), PXF_ERROR_LIMIT, "a side");
    check_refused(BYTES("P6 1000000 1000000 255\n"), PXF_ERROR_LIMIT,
                  "limit of 17179869184 pixels");
    check_refused(BYTES("P6 100000 100000 255\n"), PXF_ERROR_FORMAT, "truncated");
    check_refused(BYTES(RADIANCE "-Y 100000 +X 100000\n"), PXF_ERROR_FORMAT, "truncated");
    assert_fails(
        try_load(BYTES("P5 2 2 255\nabcd"), (pxf_reader_options){.max_pixels = 3}, &loaded),
        PXF_ERROR_LIMIT, "limit of 3 pixels");
    assert_fails(try_load(BYTES("P5 2 2 255\nabcd"), (pxf_reader_options){.page = 1}, &loaded),
                 PXF_ERROR_FORMAT, "it has 1 page");
    pxf_image scene = make_scene(TEST_SHAPE(200, 200, PXF_U8, PXF_RGB));
    pxf_blob png = save("png", &scene, (pxf_writer_options){0});
    pxf_put_number((uint8_t *)png.data + 33, 8, true, 0x7fffffff69545874); /* 2 GiB of iTXt */
    png.size = 90 << 20;
    png.data = memcpy(test_keep(png.size), png.data, 64);
    check_refused(png, PXF_ERROR_FORMAT, "truncated");
    ((uint8_t *)png.data)[33] = 4;
    check_refused(png, PXF_ERROR_LIMIT, "a chunk is over the limit");
    assert_fails(try_load(save("webp", &scene, (pxf_writer_options){0}),
                          (pxf_reader_options){.budget = &(pxf_budget){.limit = 100000}}, &loaded),
                 PXF_ERROR_LIMIT, "memory limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formats_are_found_by_name_and_by_content),
        cmocka_unit_test(netpbm),
        cmocka_unit_test(radiance),
        cmocka_unit_test(bitmaps),
        cmocka_unit_test(tiff_samples),
        cmocka_unit_test(an_exr_chunk_may_be_stored_as_it_is),
        cmocka_unit_test(limits_come_before_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
