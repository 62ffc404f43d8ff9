/* Animated PNGs of 2x1 gray pixels with alpha, put together chunk by chunk. */
#include "base/text.h"
#include "formats/bytes.h"
#include "formats/deflate.h"
#include "formats/pictures.h"

enum { KEEP, CLEAR, RESTORE };
enum { END_BYTES = 12 }; /* of IEND, without which no pixel is missing */

typedef struct frame {
    uint8_t x, width, disposal, over;
    uint8_t samples[4], shown[4];
} frame;

static const frame frames[] = {
    {0, 2, KEEP, false, {100, 255, 200, 255}, {100, 255, 200, 255}},
    {1, 1, RESTORE, true, {0, 51}, {100, 255, 160, 255}},
    {0, 1, CLEAR, false, {7, 51}, {7, 51, 200, 255}},
    {0, 2, KEEP, true, {30, 102, 0, 0}, {30, 102, 200, 255}},
};

static void add_chunk(pxf_text *file, const char *type, const uint8_t *data, size_t size)
{
    uint8_t *bytes = test_keep(size + 12);
    pxf_put_number(bytes, 4, true, size);
    memcpy(bytes + 4, type, 4);
    memcpy(bytes + 8, data, size);
    pxf_put_number(bytes + 8 + size, 4, true, pxf_crc32(0, bytes + 4, size + 4));
    pxf_text_append(file, (char *)bytes, size + 12);
}

static void add_pixels(pxf_text *file, const frame *f, bool still)
{
    static _Alignas(64) uint8_t work[PXF_DEFLATE_WORK];
    uint8_t row[5] = {0}, *data = test_keep(4 + pxf_deflate_bound(sizeof row));
    memcpy(row + 1, f->samples, 4);
    size_t size = pxf_deflate_stream(work, row, 1 + 2 * (size_t)f->width, data + 4);
    add_chunk(file, still ? "IDAT" : "fdAT", data + 4 * still, size + 4 * !still);
}

static pxf_blob animation(const frame *list, size_t count, bool own_still)
{
    pxf_text file = {0};
    pxf_text_add(&file, "\x89PNG\r\n\x1a\n");
    add_chunk(&file, "IHDR", (uint8_t[13]){[3] = 2, [7] = 1, [8] = 8, [9] = 4}, 13);
    add_chunk(&file, "acTL", (uint8_t[8]){[3] = (uint8_t)count}, 8);
    if (own_still)
        add_pixels(&file, &(frame){.width = 2, .samples = {1, 2, 3, 4}}, true);
    for (const frame *f = list; f < list + count; f++) {
        uint8_t control[26] = {[7] = f->width, [11] = 1, [15] = f->x, [24] = f->disposal, f->over};
        add_chunk(&file, "fcTL", control, sizeof control);
        add_pixels(&file, f, f == list && !own_still);
    }
    add_chunk(&file, "IEND", (uint8_t[1]){0}, 0);
    pxf_blob kept = copy_bytes((pxf_blob){(uint8_t *)file.data, file.length});
    pxf_text_free(&file);
    return kept;
}

static void each_frame_is_a_page(void **state)
{
    (void)state;
    for (int32_t extra = 0; extra < 2; extra++) {
        pxf_blob file = animation(frames, TEST_COUNT(frames), extra);
        assert_int_equal(load(file).info.pages, TEST_COUNT(frames) + extra);
        for (int32_t i = 0; i < (int32_t)TEST_COUNT(frames); i++) {
            picture loaded;
            assert_ok(try_load(file, (pxf_reader_options){.page = i + extra}, &loaded));
            assert_memory_equal(loaded.image.data, frames[i].shown, 4);
        }
    }
}

static void damage_is_refused(void **state)
{
    (void)state;
    picture loaded;
    const pxf_reader_options second = {.page = 1};
    pxf_blob file = animation(frames, TEST_COUNT(frames), false);
    for (size_t size = 0; size < file.size - END_BYTES; size++)
        assert_fails(try_load((pxf_blob){file.data, size}, second, &loaded), PXF_ERROR_FORMAT, "");
    assert_fails(try_load(file, (pxf_reader_options){.page = 4}, &loaded), PXF_ERROR_FORMAT,
                 "4 pages");
    const frame outside[] = {frames[0], {.x = 1, .width = 2}};
    assert_fails(try_load(animation(outside, 2, false), second, &loaded), PXF_ERROR_FORMAT, "fit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_frame_is_a_page),
        cmocka_unit_test(damage_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
