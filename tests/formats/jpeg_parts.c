/* A JPEG has libjpeg's pixels, and shows its damage, whichever part of it is read. */
#include "formats/jpegs.h"
#include "formats/pictures.h"

enum { UNWRITTEN = 0xa5, PARTS = 40, MUTATIONS = 600 };

/* The smallest is left to libjpeg's own decoder of codes. */
static const pxf_rect SIZES[] = {{.width = 75, .height = 41},
                                 {.width = 203, .height = 150},
                                 {.width = 192, .height = 144},
                                 {.width = 3, .height = 3300}};

static const jpeg_recipe KINDS[] = {
    {JCS_YCbCr, 2, 2, .quality = 85},
    {JCS_YCbCr, 2, 2, 100, 1, .optimised = true},
    {JCS_YCbCr, 2, 2, 5, 7, .optimised = true},
    {JCS_YCbCr, 2, 1, 50, .restart_interval = 13},
    {JCS_YCbCr, 1, 2, .quality = 95},
    {JCS_YCbCr, 1, 1, .quality = 100},
    {JCS_YCbCr, 4, 1, .quality = 75},
    {JCS_YCbCr, 4, 2, .quality = 75},
    {JCS_YCbCr, 2, 4, .quality = 75},
    {JCS_YCbCr, 1, 4, .quality = 75},
    {JCS_YCbCr, 3, 2, .quality = 75},
    {JCS_GRAYSCALE, 1, 1, 90, .optimised = true},
    {JCS_GRAYSCALE, 2, 2, 30, .restart_interval = 3},
    {JCS_RGB, 1, 1, .quality = 90},
    {JCS_CMYK, 1, 1, .quality = 90},
    {JCS_YCCK, 2, 2, 90, .restart_interval = 5},
    {JCS_YCbCr, 2, 2, 90, .progressive = true},
    {JCS_YCbCr, 2, 1, 90, 4, .progressive = true},
    {JCS_GRAYSCALE, 1, 1, 90, .progressive = true},
    {JCS_YCbCr, 2, 2, 90, .progressive = true, .coarse = true},
    {JCS_YCbCr, 2, 2, 90, .arithmetic = true},
    {JCS_YCbCr, 2, 2, 90, .separate = true},
};

static uint8_t *row_of(const pxf_image *image, int32_t y)
{
    return (uint8_t *)image->data + y * image->stride;
}

/* Into `image`, which must have room. An empty `needed` reads all. */
static pxf_status read_from(pxf_input *input, int shrink, pxf_rect needed, int32_t band,
                            pxf_image *image)
{
    pxf_reader *reader;
    pxf_status status = pxf_reader_open(input, NULL, &reader, &test_error);
    if (status == PXF_OK) {
        const pxf_image *shape = &pxf_reader_info(reader)->shape;
        if (shrink > 1)
            pxf_reader_shrink(reader, shape->width / shrink, shape->height / shrink);
        if (!pxf_rect_empty(needed))
            pxf_reader_restrict(reader, needed);
        void *pixels = image->data;
        *image = *shape;
        image->data = memset(pixels, UNWRITTEN, pxf_image_bytes(shape));
        image->stride = (ptrdiff_t)pxf_image_row_bytes(shape);
        for (int32_t y = 0; status == PXF_OK && y < image->height; y += band)
            status = pxf_reader_read(reader, row_of(image, y), image->stride,
                                     PXF_MIN(band, image->height - y), &test_error);
    }
    pxf_reader_close(reader);
    pxf_input_close(input);
    return status;
}

static pxf_status read_part(pxf_blob file, int shrink, pxf_rect needed, int32_t band,
                            pxf_image *image)
{
    pxf_input *input;
    assert_ok(pxf_input_open_memory(file.data, file.size, "fixture", &input, &test_error));
    return read_from(input, shrink, needed, band, image);
}

static pxf_image room(void)
{
    return (pxf_image){.data = test_keep(3 << 20)};
}

static bool same_part(const pxf_image *a, const pxf_image *b, pxf_rect part)
{
    const size_t pixel = (size_t)(a->stride / a->width), x = (size_t)part.x * pixel;
    for (int32_t y = part.y; y < part.y + part.height; y++)
        if (memcmp(row_of(a, y) + x, row_of(b, y) + x, (size_t)part.width * pixel) != 0)
            return false;
    return true;
}

/* Often at an edge of the picture or of a block, and often very short. */
static void random_span(test_random *random, int32_t size, int32_t *first, int32_t *count)
{
    int32_t ends[2];
    for (int i = 0; i < 2; i++) {
        const int32_t any = test_random_int(random, 0, size - 1);
        const int32_t choices[] = {any, any, any / 16 * 16, any | 15, 0, size, i ? ends[0] : any};
        ends[i] = test_random_pick(random, choices);
        ends[i] = PXF_MIN(ends[i], size - 1);
    }
    *first = PXF_MIN(ends[0], ends[1]);
    *count = PXF_MAX(ends[0], ends[1]) - *first + 1;
}

static pxf_rect random_part(test_random *random, const pxf_image *image)
{
    pxf_rect part;
    random_span(random, image->width, &part.x, &part.width);
    random_span(random, image->height, &part.y, &part.height);
    return part;
}

static void every_part_has_the_pixels_of_the_whole(void **state)
{
    (void)state;
    test_random random = {1};
    pxf_image whole = room(), part = room();
    for (size_t i = 0; i < TEST_COUNT(KINDS) * TEST_COUNT(SIZES); i++) {
        const jpeg_recipe how = KINDS[i / TEST_COUNT(SIZES)];
        const pxf_rect size = SIZES[i % TEST_COUNT(SIZES)];
        const pxf_blob file = make_jpeg(how, size.width, size.height);
        const bool inks = how.space == JCS_CMYK || how.space == JCS_YCCK;
        for (int shrink = 1; shrink <= (inks ? 1 : 8); shrink *= 2) {
            assert_ok(read_part(file, shrink, (pxf_rect){0}, INT16_MAX, &whole));
            const size_t bytes = pxf_image_bytes(&whole);
            if (!inks) {
                test_require(decode_by_libjpeg(file, shrink, part.data, bytes));
                assert_memory_equal(whole.data, part.data, bytes);
            }
            for (int k = 0; k < PARTS / shrink; k++) {
                const pxf_rect rect = random_part(&random, &whole);
                assert_ok(read_part(file, shrink, rect, test_random_int(&random, 1, 70), &part));
                if (!same_part(&whole, &part, rect))
                    test_fail("file %zu at 1/%d differs in %dx%d at (%d, %d)", i, shrink,
                              rect.width, rect.height, rect.x, rect.y);
            }
        }
    }
}

static void pixels_far_from_the_part_are_not_made(void **state)
{
    (void)state;
    pxf_image image = room();
    for (size_t i = 0; i < TEST_COUNT(KINDS); i++) {
        const pxf_blob file = make_jpeg(KINDS[i], 300, 200);
        assert_ok(read_part(file, 1, (pxf_rect){100, 80, 40, 30}, INT16_MAX, &image));
        size_t written = 0;
        for (size_t k = 0; k < pxf_image_bytes(&image); k++)
            written += ((const uint8_t *)image.data)[k] != UNWRITTEN;
        test_require(KINDS[i].coarse || written < pxf_image_bytes(&image) / 10);
    }
}

/* A file's bytes come through a small window, which this one fills many times. */
static void a_large_file_reads_as_its_bytes_do(void **state)
{
    (void)state;
    pxf_image wanted = room(), got = room();
    for (int interval = 0; interval < 300; interval += 149) {
        const pxf_blob file =
            make_jpeg((jpeg_recipe){JCS_YCbCr, 2, 1, 100, .restart_interval = interval}, 900, 700);
        const char *path = test_temp_path("large.jpg");
        test_write_file(path, file.data, file.size);
        pxf_input *input;
        assert_ok(pxf_input_open(path, &input, &test_error));
        assert_ok(read_from(input, 1, (pxf_rect){0}, 64, &got));
        test_require(decode_by_libjpeg(file, 1, wanted.data, pxf_image_bytes(&got)));
        assert_memory_equal(got.data, wanted.data, pxf_image_bytes(&got));
    }
}

static size_t scan_start(pxf_blob file)
{
    return (size_t)(pxf_blob_find(file, BYTES("\xff\xda")) - file.data);
}

static void damage_anywhere_fails_a_part_as_it_does_the_whole(void **state)
{
    (void)state;
    static const jpeg_recipe kinds[] = {{JCS_YCbCr, 2, 2, .quality = 75},
                                        {JCS_YCbCr, 2, 1, 98, 9, .optimised = true},
                                        {JCS_YCbCr, 2, 2, 75, .arithmetic = true}};
    test_random random = {2};
    pxf_image whole = room(), part = room();
    int passed = 0, refused = 0;
    for (size_t i = 0; i < 2 * TEST_COUNT(kinds); i++) {
        const pxf_blob file = make_jpeg(kinds[i / 2], SIZES[i % 2].width, SIZES[i % 2].height);
        uint8_t *changed = test_keep(file.size);
        for (int k = 0; k < MUTATIONS / (kinds[i / 2].arithmetic ? 10 : 1); k++) {
            const int32_t at =
                test_random_int(&random, (int32_t)scan_start(file), (int32_t)file.size - 1);
            const pxf_blob damaged = {memcpy(changed, file.data, file.size),
                                      k % 8 ? file.size : (size_t)at};
            changed[at] ^= (uint8_t)(k % 3 ? 1 << k % 7 : test_random_int(&random, 1, 255));
            const pxf_status status = read_part(damaged, 1, (pxf_rect){0}, INT16_MAX, &whole);
            const pxf_rect rect = random_part(&random, &whole);
            assert_int_equal(read_part(damaged, 1, rect, INT16_MAX, &part), status);
            test_require(status != PXF_OK || same_part(&whole, &part, rect));
            const size_t bytes = pxf_image_bytes(&whole);
            if (status == PXF_OK && decode_by_libjpeg(damaged, 1, part.data, bytes)) {
                assert_memory_equal(whole.data, part.data, bytes);
                passed++;
            }
            refused += status != PXF_OK;
        }
    }
    test_require(passed > MUTATIONS / 2 && refused > MUTATIONS / 2);
}

static void a_restart_marker_must_be_in_its_place(void **state)
{
    (void)state;
    const pxf_blob file = make_jpeg((jpeg_recipe){JCS_YCbCr, 2, 2, 75, .restart_interval = 20},
                                    SIZES[1].width, SIZES[1].height);
    const pxf_blob scan = pxf_blob_after(file, scan_start(file));
    const size_t at = (size_t)(pxf_blob_find(scan, BYTES("\xff\xd3")) - file.data);
    pxf_image image = room();
    picture loaded;
    uint8_t *changed = memcpy(test_keep(file.size + 40), file.data, at);
    memcpy(changed + at + 40, file.data + at, file.size - at);
    const pxf_blob padded = {changed, file.size + 40};
    assert_ok(try_load(padded, (pxf_reader_options){0}, &loaded));
    assert_contains(last_notice, "stray bytes");
    const picture intact = load(file);
    assert_same_pixels(&loaded.image, &intact.image, "the padded file");
    changed[at + 30] = 1;
    assert_fails(read_part(padded, 1, (pxf_rect){0, 0, 1, 1}, 1, &image), PXF_ERROR_FORMAT,
                 "extraneous");
    changed[at + 30] = 0;
    changed[at + 41]++;
    assert_fails(read_part(padded, 1, (pxf_rect){0, 0, 1, 1}, 1, &image), PXF_ERROR_FORMAT,
                 "restart marker");
}

/* They may be a camera's padding, or what damage has left over. */
static void even_one_stray_byte_gets_a_notice(void **state)
{
    (void)state;
    const pxf_blob file = make_jpeg(KINDS[0], SIZES[1].width, SIZES[1].height);
    uint8_t *longer = memcpy(test_keep(file.size + 1), file.data, file.size);
    load(file);
    assert_string_equal(last_notice, "");
    memcpy(longer + file.size - 2, (uint8_t[]){0x55, 0xff, 0xd9}, 3);
    load((pxf_blob){longer, file.size + 1});
    assert_contains(last_notice, "stray bytes");
}

static void only_the_end_marker_may_be_cut_off(void **state)
{
    (void)state;
    const pxf_blob file = make_jpeg(KINDS[0], SIZES[1].width, SIZES[1].height);
    pxf_image image = room();
    const pxf_rect corner = {0, 0, 9, 9};
    uint8_t *filled = test_keep(file.size + 5000);
    for (size_t cut = 0; cut < 600; cut++) {
        const pxf_blob rest = {file.data, file.size - cut};
        if (cut <= 2)
            assert_ok(read_part(rest, 1, corner, 7, &image));
        else
            assert_fails(read_part(rest, 1, corner, 7, &image), PXF_ERROR_FORMAT, "truncated");
        if (cut < 40)
            continue;
        memset(filled, 0, file.size);
        memcpy(filled, file.data, file.size - cut);
        assert_int_equal(read_part((pxf_blob){filled, file.size + 5000}, 1, corner, 7, &image),
                         PXF_ERROR_FORMAT);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_part_has_the_pixels_of_the_whole),
        cmocka_unit_test(pixels_far_from_the_part_are_not_made),
        cmocka_unit_test(a_large_file_reads_as_its_bytes_do),
        cmocka_unit_test(damage_anywhere_fails_a_part_as_it_does_the_whole),
        cmocka_unit_test(a_restart_marker_must_be_in_its_place),
        cmocka_unit_test(even_one_stray_byte_gets_a_notice),
        cmocka_unit_test(only_the_end_marker_may_be_cut_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
