/* Any image file, read a few rows at a time. */
#include "formats/bytes.h"
#include "formats/format.h"
#include "formats/jpeg/baseline.h"
#include "fuzz.h"
#include "png_checksums.h"

enum { BAND_ROWS = 3, MOST_FRAMES = 16 };

static bool read_page(pxf_reader *reader)
{
    const pxf_image *shape = &pxf_reader_info(reader)->shape;
    size_t row_bytes = pxf_image_row_bytes(shape);
    uint8_t *rows = malloc(row_bytes * PXF_MIN(BAND_ROWS, shape->height));
    pxf_error error = {0};
    bool read = true;
    for (int32_t y = 0; read && y < shape->height; y += BAND_ROWS) {
        int32_t count = PXF_MIN(BAND_ROWS, shape->height - y);
        read = fuzz_succeeded(pxf_reader_read(reader, rows, (ptrdiff_t)row_bytes, count, &error),
                              &error);
    }
    free(rows);
    return read;
}

/* An animation is played, and its first frame is then drawn again. */
static void read_all(pxf_reader *reader, int32_t page)
{
    int32_t frames = PXF_MIN(pxf_reader_info(reader)->animation.frames, MOST_FRAMES);
    bool read = (frames > 0 && page == 0) || read_page(reader);
    for (int32_t i = 0; read && frames > 0 && page == 0 && i <= frames; i++) {
        pxf_reader_go_to_frame(reader, i % frames);
        read = read_page(reader);
    }
}

static void restrict_to_middle(pxf_reader *reader, bool shrunk)
{
    const pxf_image *shape = &pxf_reader_info(reader)->shape;
    if (shrunk)
        pxf_reader_shrink(reader, 1, 1);
    pxf_reader_restrict(reader, (pxf_rect){shape->width / 2, shape->height / 2,
                                           (shape->width + 3) / 4, (shape->height + 3) / 4});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    pxf_budget budget = {.limit = 16 << 20};
    /* The length picks the page, and the part and scale of it, so that each is reached. */
    pxf_reader_options limits = {.page = size % 4 == 3, .max_pixels = 1 << 16, .budget = &budget};
    uint8_t *file = malloc(PXF_MAX(size, 1));
    fuzz_require(file != NULL);
    memcpy(file, data, size);
    mend_png_checksums(file, size);
    pxf_jpeg_is_sound_baseline(&(pxf_blob){file, size}, &(pxf_image){0});
    pxf_input *input;
    pxf_reader *reader;
    pxf_error error = {0};
    fuzz_require(pxf_input_open_memory(file, size, "input", &input, &error) == PXF_OK);
    if (fuzz_succeeded(pxf_reader_open(input, &limits, &reader, &error), &error)) {
        if (size % 4 != 0 && pxf_reader_reads_parts(reader))
            restrict_to_middle(reader, size % 4 == 2);
        read_all(reader, limits.page);
    }
    pxf_reader_close(reader);
    pxf_input_close(input);
    free(file);
    return 0;
}
