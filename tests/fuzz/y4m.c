/* The header of a YUV4MPEG2 stream. */
#include "video/y4m.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    pxf_y4m_header header;
    pxf_error error = {0};
    if (fuzz_succeeded(pxf_y4m_parse(data, size, &header, &error), &error))
        fuzz_require(header.length <= size && header.shape.width > 0 && header.shape.height > 0 &&
                     header.shape.width <= PXF_MAX_SIDE && header.shape.height <= PXF_MAX_SIDE);
    return 0;
}
