/* The boxes of an MP4 file. */
#include "video/boxes.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    pxf_input *input;
    if (pxf_input_open_memory(data, size, "boxes", &input, NULL) != PXF_OK)
        return 0;
    pxf_inventory inventory = {0};
    pxf_arena arena = {0};
    pxf_boxes_list(input, &inventory, &arena);
    fuzz_require((size_t)inventory.count <= size / 8);
    pxf_arena_free(&arena);
    pxf_input_close(input);
    return 0;
}
