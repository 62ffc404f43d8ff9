/* What a file holds around its pixels: surveyed, written into a file of the same format, and that
 * file read again. */
#include "formats/format.h"
#include "fuzz.h"
#include "png_checksums.h"

#include <string.h>

static bool copy_rows(pxf_reader *reader, pxf_writer *writer)
{
    const pxf_image *shape = &pxf_reader_info(reader)->shape;
    ptrdiff_t stride = (ptrdiff_t)pxf_image_row_bytes(shape);
    uint8_t *rows = malloc(pxf_image_bytes(shape));
    pxf_error error = {0};
    bool done =
        fuzz_succeeded(pxf_reader_read(reader, rows, stride, shape->height, &error), &error);
    if (done && writer)
        fuzz_require(pxf_writer_write(writer, rows, stride, shape->height, &error) == PXF_OK);
    free(rows);
    return done;
}

/* The new file, for free(); empty if there is none. The bits of `choice` are the options. */
static pxf_blob rewrite(pxf_reader *reader, size_t choice)
{
    const pxf_file_info *info = pxf_reader_info(reader);
    pxf_image shape = pxf_format_fit(info->format, &info->shape);
    pxf_writer_options options = {.progressive = info->format->progressive && choice & 1,
                                  .strip_gps = choice & 2,
                                  .metadata = &info->metadata,
                                  .change = {.kinds = choice & 4 ? PXF_CHANGE_SIZE : 0,
                                             .from = {shape.width, shape.height},
                                             .to = {shape.width, shape.height},
                                             .copies = !info->converted && info->pages == 1,
                                             .mapped = true,
                                             .matrix = PXF_HOMOGRAPHY_IDENTITY}};
    pxf_output *output;
    pxf_writer *writer = NULL;
    pxf_blob file = {0};
    fuzz_require(pxf_output_open_memory("output", &output, NULL) == PXF_OK);
    if (pxf_shape_equal(&shape, &info->shape))
        pxf_writer_open(output, info->format, &shape, &options, &writer, NULL);
    if (copy_rows(reader, writer) && writer) {
        fuzz_require(pxf_output_commit(output, NULL) == PXF_OK);
        file.size = (size_t)pxf_output_size(output);
        file.data = pxf_output_take_memory(output);
    }
    pxf_writer_close(writer);
    pxf_output_close(output);
    return file;
}

static pxf_blob pass_through(pxf_blob file)
{
    pxf_budget budget = {.limit = 16 << 20};
    pxf_reader_options limits = {.max_pixels = 1 << 12, .budget = &budget};
    pxf_input *input;
    pxf_reader *reader;
    pxf_error error = {0};
    pxf_blob result = {0};
    fuzz_require(pxf_input_open_memory(file.data, file.size, "input", &input, &error) == PXF_OK);
    if (fuzz_succeeded(pxf_reader_open(input, &limits, &reader, &error), &error) &&
        fuzz_succeeded(pxf_reader_survey(reader, &error), &error))
        result = rewrite(reader, file.size);
    pxf_reader_close(reader);
    pxf_input_close(input);
    return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *file = malloc(PXF_MAX(size, 1));
    fuzz_require(file != NULL);
    memcpy(file, data, size);
    mend_png_checksums(file, size);
    pxf_blob first = pass_through((pxf_blob){file, size});
    pxf_blob second = first.size ? pass_through(first) : first;
    fuzz_require(second.size > 0 || first.size == 0);
    free((void *)first.data);
    free(first.size ? (void *)second.data : NULL);
    free(file);
    return 0;
}
