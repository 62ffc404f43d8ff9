/* A TIFF or NumPy file, read page by page in each form of rows, and written as a TIFF whose
 * metadata is mended. */
#include "formats/format.h"
#include "fuzz.h"

enum { MOST_PAGES = 4 };

static void copy_rows(pxf_reader *reader, pxf_writer *writer)
{
    const pxf_image *shape = &pxf_reader_info(reader)->shape;
    size_t row_bytes = pxf_image_row_bytes(shape);
    uint8_t *row = malloc(row_bytes);
    pxf_error error = {0};
    for (int32_t y = 0; row && y < shape->height; y++)
        if (!fuzz_succeeded(pxf_reader_read(reader, row, (ptrdiff_t)row_bytes, 1, &error),
                            &error) ||
            !fuzz_succeeded(pxf_writer_write(writer, row, (ptrdiff_t)row_bytes, 1, &error), &error))
            break;
    free(row);
}

static void rewrite(pxf_reader *reader, pxf_row_form form)
{
    const pxf_file_info *info = pxf_reader_info(reader);
    const pxf_file_coding *coding = &info->coding;
    int32_t width = info->shape.width, height = info->shape.height;
    pxf_writer_options options = {
        .metadata = &info->metadata,
        .change = {.kinds = PXF_CHANGE_GEOMETRY | (info->pages > 1 ? PXF_CHANGE_PAGES : 0),
                   .from = {width, height},
                   .to = {width, height},
                   .mapped = true,
                   .matrix = PXF_HOMOGRAPHY(-1, width, 1, 0)}};
    if (coding->bits && !coding->converted && !info->converted && coding->samples <= 64) {
        pxf_reader_set_form(reader, form, true);
        if (form == PXF_ROWS_WORDS || (form == PXF_ROWS_BANDS && !coding->palette))
            options.coding = *coding;
    }
    pxf_output *output;
    pxf_writer *writer;
    pxf_error error = {0};
    fuzz_require(pxf_output_open_memory("output", &output, &error) == PXF_OK);
    if (fuzz_succeeded(pxf_writer_open(output, pxf_format_named("tiff"), &info->shape, &options,
                                       &writer, &error),
                       &error))
        copy_rows(reader, writer);
    pxf_writer_close(writer);
    pxf_output_close(output);
}

/* Returns the way to the next page, which is zeroed if there is none. */
static pxf_page_walk rewrite_page(pxf_blob file, pxf_row_form form, pxf_page_walk walk)
{
    pxf_budget budget = {.limit = 16 << 20};
    pxf_reader_options limits = {
        .max_pixels = 1 << 12, .budget = &budget, .all_pages = file.size % 2 == 0, .walk = walk};
    pxf_page_walk next = {0};
    pxf_input *input;
    pxf_reader *reader;
    pxf_error error = {0};
    fuzz_require(pxf_input_open_memory(file.data, file.size, "input", &input, &error) == PXF_OK);
    if (fuzz_succeeded(pxf_reader_open(input, &limits, &reader, &error), &error)) {
        rewrite(reader, form);
        next = pxf_reader_info(reader)->walk;
    }
    pxf_reader_close(reader);
    pxf_input_close(input);
    return next;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (pxf_row_form form = PXF_ROWS_PICTURE; form <= PXF_ROWS_WORDS; form++) {
        pxf_page_walk walk = {0};
        for (int page = 0; page < MOST_PAGES && (page == 0 || walk.position); page++)
            walk = rewrite_page((pxf_blob){data, size}, form, walk);
    }
    return 0;
}
