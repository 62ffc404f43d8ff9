/* The public samples, against their references and against what other decoders make of them. */
#include "base/text.h"
#include "formats/pictures.h"

#include <stdlib.h>
#include <string.h>

static pxf_blob sample(const char *name)
{
    return file_bytes(test_sample_path(name));
}

static char *next_field(char **rest)
{
    char *field = strsep(rest, "\t\n");
    test_require(field != NULL);
    return field;
}

static void pixels_equal_those_of_other_decoders(void **state)
{
    (void)state;
    char *rest = test_read_file(TEST_FOLDER "/samples.tsv", NULL);
    while (rest && *rest == '#')
        strsep(&rest, "\n");
    while (rest && *rest) {
        const char *name = next_field(&rest);
        pxf_reader_options options = {.page = (int32_t)strtol(next_field(&rest), NULL, 10)};
        picture loaded;
        assert_ok(try_load(sample(name), options, &loaded));
        const pxf_image *image = &loaded.image;
        uint64_t hash = PXF_HASH_SEED;
        for (int32_t y = 0; y < image->height; y++)
            hash =
                pxf_hash(hash, (char *)image->data + y * image->stride, pxf_image_row_bytes(image));
        assert_string_equal(test_format("%s %s %016llx", name, test_describe(&loaded.info.shape),
                                        (unsigned long long)hash),
                            test_format("%s %s", name, next_field(&rest)));
        next_field(&rest);
    }
}

static void all_of_bmpsuite_matches_its_references(void **state)
{
    (void)state;
    char *rest = (char *)sample("bmpsuite/expected.tsv").data;
    int count = 0;
    for (strsep(&rest, "\n"); rest && *rest; count++) {
        const char *name = next_field(&rest), *reference = next_field(&rest);
        next_field(&rest);
        picture got = load(sample(test_format("bmpsuite/%s", name)));
        picture wanted = load(sample(test_format("bmpsuite/%s", reference)));
        pxf_image *image = &got.image;
        if (got.info.metadata.orientation == 4) {
            image->data = (char *)image->data + (image->height - 1) * image->stride;
            image->stride = -image->stride;
        }
        /* Red and green are swapped in this one, and in the profile that it keeps. */
        if (strcmp(name, "q/rgb24prof2.bmp") == 0) {
            assert_int_equal(got.info.metadata.icc.size, 540);
            for (int32_t i = 0; i < image->width * image->height; i++) {
                int32_t x = i % image->width, y = i / image->width;
                double red = test_sample(image, x, y, 1);
                test_set_sample(image, x, y, 1, test_sample(image, x, y, 0));
                test_set_sample(image, x, y, 0, red);
            }
        }
        /* Deep files have references of 8 bits, or of 16 that were rounded another way. */
        double allowed = image->type == PXF_U8         ? 0
                         : wanted.image.type == PXF_U8 ? 0.55 / 255
                                                       : 1.5 / 65535;
        if (largest_difference(image, &wanted.image) > allowed)
            test_fail("%s differs from %s", name, reference);
    }
    assert_int_equal(count, 70);
}

static void metadata_is_found(void **state)
{
    (void)state;
    for (int32_t i = 1; i <= 8; i++) {
        pxf_input *input;
        pxf_reader *reader;
        const char *path = test_sample_path(test_format("orientation/Portrait_%d.jpg", i));
        assert_ok(pxf_input_open(path, &input, &test_error));
        assert_ok(pxf_reader_open(input, NULL, &reader, &test_error));
        assert_int_equal(pxf_reader_info(reader)->metadata.orientation, i);
        pxf_reader_close(reader);
        pxf_input_close(input);
    }
    assert_int_equal(load(sample("tiff/multipage.tiff")).info.pages, 3);
    assert_int_equal(load(sample("webp/extended_anim.webp")).info.pages, 6);
    assert_near(load(sample("webp/flower.webp")).info.metadata.dpi_x, 180, 0);
    assert_near(load(sample("photos/astronaut.png")).info.metadata.dpi_y, 300, 0);
}

static void renditions_of_srgb_change_no_pixel(void **state)
{
    (void)state;
    static const char *const names[] = {"jpeg/pil_sample_rgb.jpg", "jpeg/progressive_cat.jpg",
                                        "photos/chelsea.png"};
    for (size_t i = 0; i < TEST_COUNT(names); i++) {
        picture kept = load(sample(names[i])), converted = load_as_srgb(sample(names[i]));
        test_require(kept.info.metadata.icc.size > 0);
        assert_same_pixels(&converted.image, &kept.image, names[i]);
    }
}

static void cmyk_becomes_rgb(void **state)
{
    (void)state;
    /* It has no profile. These are the inks that Pillow finds in the first pixel and the last. */
    static const double inks[2][4] = {{0, 242, 230, 0}, {242, 213, 209, 230}};
    picture loaded = load(sample("jpeg/pil_sample_cmyk.jpg"));
    for (int i = 0; i < 2; i++)
        for (int c = 0; c < 3; c++)
            assert_near(test_sample(&loaded.image, 99 * i, 99 * i, c),
                        (255 - inks[i][c]) * (255 - inks[i][3]) / 255, 0.5);
}

static void half_a_sample_is_an_error(void **state)
{
    (void)state;
    static const char *const names[] = {"jpeg/progressive_cat.jpg",
                                        "pngsuite/basi3p08.png",
                                        "tiff/hopper_lzw.tif",
                                        "tiff/16bit.cropped.tif",
                                        "tiff/hopper_bigtiff.tif",
                                        "tiff/tiff_tiled_planar_lzw.tiff",
                                        "webp/extended_anim.webp",
                                        "hdr/Carrots.exr",
                                        "hdr/image1.hdr",
                                        "bmpsuite/g/pal8rle.bmp",
                                        "bmpsuite/q/pal1huffmsb.bmp",
                                        "bmpsuite/q/rgb24jpeg.bmp"};
    for (size_t i = 0; i < TEST_COUNT(names); i++) {
        pxf_blob file = sample(names[i]);
        picture loaded;
        file.size /= 2;
        if (try_load(file, (pxf_reader_options){0}, &loaded) != PXF_ERROR_FORMAT)
            test_fail("half of %s is no error", names[i]);
    }
}

static void whole_decoding_obeys_the_memory_limit(void **state)
{
    (void)state;
    picture loaded;
    assert_fails(try_load(sample("jpeg/progressive_cat.jpg"),
                          (pxf_reader_options){.budget = &(pxf_budget){.limit = 99999}}, &loaded),
                 PXF_ERROR_LIMIT, "progressive");
    assert_fails(try_load(sample("pngsuite/basi6a16.png"),
                          (pxf_reader_options){.budget = &(pxf_budget){.limit = 8000}}, &loaded),
                 PXF_ERROR_LIMIT, "memory limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pixels_equal_those_of_other_decoders),
        cmocka_unit_test(all_of_bmpsuite_matches_its_references),
        cmocka_unit_test(metadata_is_found),
        cmocka_unit_test(renditions_of_srgb_change_no_pixel),
        cmocka_unit_test(cmyk_becomes_rgb),
        cmocka_unit_test(half_a_sample_is_an_error),
        cmocka_unit_test(whole_decoding_obeys_the_memory_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
