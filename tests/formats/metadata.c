/* EXIF, XMP and resolution on their way through each format. */
#include "formats/bytes.h"
#include "formats/ifd.h"
#include "formats/pictures.h"

enum { MAKE = 271, EXPOSURE = 33434 };

/* Big-endian: a make, orientation 6, an exposure of 1/250, a width of 999, and a thumbnail. */
static const char EXIF[] = "MM\0*\0\0\0\x08"
                           "\0\3"
                           "\x01\x0f\0\2\0\0\0\4Cam\0"
                           "\x01\x12\0\3\0\0\0\1\0\6\0\0"
                           "\x87\x69\0\4\0\0\0\1\0\0\0\x32"
                           "\0\0\0\x58"
                           "\0\2"
                           "\x82\x9a\0\5\0\0\0\1\0\0\0\x50"
                           "\xa0\x02\0\3\0\0\0\1\x03\xe7\0\0"
                           "\0\0\0\0"
                           "\0\0\0\1\0\0\0\xfa"
                           "\0\2"
                           "\x02\x01\0\4\0\0\0\1\0\0\0\x76"
                           "\x02\x02\0\4\0\0\0\1\0\0\0\x08"
                           "\0\0\0\0"
                           "\xff\xd8secret";

static const char XMP[] = "<x tiff:Orientation=\"6\" a:b='7'><exif:PixelXDimension>999"
                          "</exif:PixelXDimension></x>";

static void check_exif(pxf_blob blob, double width)
{
    pxf_ifd_file exif = {.blob = blob};
    pxf_ifd_entry make;
    test_require(pxf_ifd_open(&exif) && pxf_ifd_find(&exif, exif.first, (pxf_tag)MAKE, &make));
    assert_string_equal((const char *)blob.data + make.position, "Cam");
    uint64_t details = (uint64_t)pxf_ifd_value(&exif, exif.first, PXF_TAG_EXIF);
    assert_near(pxf_ifd_value(&exif, details, (pxf_tag)EXPOSURE), 1 / 250.0, 0);
    assert_near(pxf_ifd_value(&exif, details, PXF_TAG_EXIF_WIDTH), width, 0);
    assert_null(memmem(blob.data, blob.size, "secret", 6));
}

static picture save_and_load(const char *extension, int32_t width, const pxf_metadata *metadata)
{
    pxf_image scene = make_scene(
        pxf_format_fit(pxf_format_named(extension), &TEST_SHAPE(width, 2, PXF_U8, PXF_RGB)));
    pxf_change change = {.kinds = metadata && metadata->orientation >= 5 ? PXF_CHANGE_AXES : 0};
    return load(
        save(extension, &scene, (pxf_writer_options){.metadata = metadata, .change = change}));
}

static void metadata_is_kept_and_made_upright(void **state)
{
    (void)state;
    static const char *const extensions[] = {"jpg", "png", "tif", "webp"};
    const pxf_metadata given = {.exif = BYTES(EXIF), .xmp = BYTES(XMP), .orientation = 6};
    for (size_t i = 0; i < TEST_COUNT(extensions); i++) {
        pxf_metadata kept = save_and_load(extensions[i], 12, &given).info.metadata;
        assert_int_equal(kept.orientation, 1);
        check_exif(kept.exif, 12);
        assert_contains(test_format("%.*s", (int)kept.xmp.size, kept.xmp.data),
                        "<x tiff:Orientation=\"1\" a:b=\"7\">\n <exif:PixelXDimension>12"
                        "</exif:PixelXDimension>\n</x>");
        kept = save_and_load(extensions[i], 12, NULL).info.metadata;
        test_require(kept.exif.size == 0 && kept.xmp.size == 0 && kept.dpi_x == 0);
    }
    pxf_metadata dense = given;
    dense.dpi_x = dense.dpi_y = 600;
    dense = save_and_load("webp", 12, &dense).info.metadata;
    check_exif(dense.exif, 12);
    assert_near(dense.dpi_x, 600, 0);
    check_exif(save_and_load("png", 70000, &given).info.metadata.exif, 70000);
}

static void resolution_turns_with_the_picture(void **state)
{
    (void)state;
    static const char *const extensions[] = {"jpg", "png", "tif", "bmp", "webp"};
    for (size_t i = 0; i < 2 * TEST_COUNT(extensions); i++) {
        const pxf_metadata given = {.dpi_x = 300, .dpi_y = 72, .orientation = i % 2 ? 8 : 3};
        pxf_metadata kept = save_and_load(extensions[i / 2], 3, &given).info.metadata;
        assert_near(kept.dpi_x, i % 2 ? 72 : 300, 0);
        assert_near(kept.dpi_y, i % 2 ? 300 : 72, 0);
    }
}

static void exif_after_the_pixels_of_a_png_is_found(void **state)
{
    (void)state;
    enum { AFTER_HEADER = 33, END = 12 };
    pxf_image scene = make_scene(TEST_SHAPE(5, 4, PXF_U8, PXF_RGB));
    pxf_blob file =
        save("png", &scene, (pxf_writer_options){.metadata = &(pxf_metadata){.exif = BYTES(EXIF)}});
    uint8_t *chunk = (uint8_t *)copy_bytes(file).data + AFTER_HEADER;
    size_t size = pxf_get_be(chunk, 4) + 12, pixels = file.size - AFTER_HEADER - size - END;
    assert_memory_equal(chunk + 4, "eXIf", 4);
    memmove(chunk, chunk + size, pixels);
    memcpy(chunk + pixels, file.data + AFTER_HEADER, size);
    check_exif(load((pxf_blob){chunk - AFTER_HEADER, file.size}).info.metadata.exif, 5);
}

static void long_exif_takes_several_segments_of_a_jpeg(void **state)
{
    (void)state;
    enum { SIZE = 150000 };
    /* One tag, a description that fills the rest. */
    static const char head[] = "MM\0*\0\0\0\x08\0\1\x01\x0e\0\2\0\x02\x49\xd6\0\0\0\x1a\0\0\0";
    uint8_t *exif = memset(test_keep(SIZE), 'x', SIZE - 1);
    memcpy(exif, head, sizeof head);
    pxf_blob kept =
        save_and_load("jpg", 5, &(pxf_metadata){.exif = {exif, SIZE}}).info.metadata.exif;
    assert_non_null(memmem(kept.data, kept.size, exif + sizeof head, SIZE - sizeof head));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(metadata_is_kept_and_made_upright),
        cmocka_unit_test(resolution_turns_with_the_picture),
        cmocka_unit_test(exif_after_the_pixels_of_a_png_is_found),
        cmocka_unit_test(long_exif_takes_several_segments_of_a_jpeg),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
