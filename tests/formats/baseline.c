/* Which JPEG files may go to a decoder that reports no damage. */
#include "formats/jpeg/baseline.h"
#include "formats/jpegs.h"
#include "support/support.h"

#include <string.h>

enum { WIDTH = 75, HEIGHT = 41, MUTATIONS = 3000 };

static pxf_blob encode(jpeg_recipe how)
{
    return make_jpeg(how, WIDTH, HEIGHT);
}

static bool is_sound(pxf_blob file)
{
    pxf_image planes;
    return pxf_jpeg_is_sound_baseline(&file, &planes);
}

static void sound_files_pass_with_their_planes(void **state)
{
    (void)state;
    static const struct {
        jpeg_recipe how;
        pxf_layout layout;
    } kinds[] = {{{JCS_GRAYSCALE, 1, 1, .quality = 0}, PXF_GRAY},
                 {{JCS_YCbCr, 1, 1, .quality = 0}, PXF_YUV444P},
                 {{JCS_YCbCr, 2, 1, .quality = 0}, PXF_YUV422P},
                 {{JCS_YCbCr, 2, 2, .quality = 0}, PXF_YUV420P}};
    for (size_t i = 0; i < TEST_COUNT(kinds); i++) {
        for (int quality = 1; quality <= 100; quality += 3) {
            jpeg_recipe how = kinds[i].how;
            how.quality = quality;
            how.optimised = quality % 2;
            how.restart_interval = quality % 5;
            const pxf_blob file = encode(how);
            pxf_blob trailed = {file.data, file.size + 1};
            pxf_image planes;
            assert_true(pxf_jpeg_is_sound_baseline(&trailed, &planes));
            assert_int_equal(trailed.size, file.size);
            assert_int_equal(planes.layout, kinds[i].layout);
            assert_true(planes.width == WIDTH && planes.height == HEIGHT);
        }
    }
}

static void other_kinds_are_left_to_libjpeg(void **state)
{
    (void)state;
    static const jpeg_recipe kinds[] = {{JCS_YCbCr, 2, 2, 90, .progressive = true},
                                        {JCS_YCbCr, 2, 2, 90, .arithmetic = true},
                                        {JCS_YCbCr, 4, 1, .quality = 90},
                                        {JCS_YCbCr, 1, 2, .quality = 90},
                                        {JCS_RGB, 1, 1, .quality = 90},
                                        {JCS_CMYK, 1, 1, .quality = 90}};
    for (size_t i = 0; i < TEST_COUNT(kinds); i++)
        assert_false(is_sound(encode(kinds[i])));
}

static void no_file_that_is_cut_short_passes(void **state)
{
    (void)state;
    const pxf_blob file = encode((jpeg_recipe){JCS_YCbCr, 2, 2, .quality = 75});
    uint8_t *ended = memcpy(test_keep(file.size), file.data, file.size);
    for (size_t size = file.size - 1; size >= 2; size--) {
        assert_false(is_sound((pxf_blob){file.data, size}));
        ended[size - 2] = 0xff;
        ended[size - 1] = 0xd9;
        assert_false(is_sound((pxf_blob){ended, size}));
    }
}

static void whatever_passes_is_read_by_libjpeg(void **state)
{
    (void)state;
    const pxf_io_options options = {.size = sizeof options, .threads = 1};
    int passed = 0, refused = 0;
    for (int restarts = 0; restarts < 2; restarts++) {
        const pxf_blob file =
            encode((jpeg_recipe){JCS_YCbCr, 2, 2, 95, 2 * restarts, .optimised = restarts});
        uint8_t *changed = test_keep(file.size);
        for (size_t i = 0; i < MUTATIONS; i++) {
            memcpy(changed, file.data, file.size);
            changed[i * 7919 % file.size] ^= (uint8_t)(i % 3 ? (size_t)1 << i % 8 : i / 3);
            pxf_image image;
            const pxf_status status =
                pxf_image_decode(changed, file.size, &options, &image, NULL, &test_error);
            pxf_image_destroy(&image);
            refused += status != PXF_OK;
            if (is_sound((pxf_blob){changed, file.size})) {
                assert_ok(status);
                passed++;
            }
        }
    }
    assert_true(passed > MUTATIONS / 10 && refused > MUTATIONS / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sound_files_pass_with_their_planes),
        cmocka_unit_test(other_kinds_are_left_to_libjpeg),
        cmocka_unit_test(no_file_that_is_cut_short_passes),
        cmocka_unit_test(whatever_passes_is_read_by_libjpeg),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
