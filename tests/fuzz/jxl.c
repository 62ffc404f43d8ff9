/* Our own reading of the boxes around a JPEG XL codestream, which is not decoded. */
#include "formats/modules/jxl.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    pxf_budget budget = {.limit = 16 << 20};
    pxf_reader reader = {.options = {.budget = &budget}, .name = "input"};
    pxf_blob stream = {data, size};
    pxf_error error = {0};
    if (fuzz_succeeded(pxf_jxl_read_boxes(&reader, &stream, &error), &error))
        fuzz_require(stream.data >= data && stream.data + stream.size <= data + size);
    pxf_arena_free(&reader.arena);
    return 0;
}
