#include "formats/jpeg/markers.h"

#include "formats/bytes.h"

#include <assert.h>

pxf_status pxf_jpeg_write_segment(pxf_output *output, int marker, pxf_blob head, pxf_blob body,
                                  pxf_error *error)
{
    assert(head.size + body.size <= PXF_JPEG_MAX_DATA);
    uint8_t start[PXF_JPEG_MARKER_BYTES + PXF_JPEG_LENGTH_BYTES] = {0xff, (uint8_t)marker};
    pxf_put_number(start + PXF_JPEG_MARKER_BYTES, PXF_JPEG_LENGTH_BYTES, true,
                   PXF_JPEG_LENGTH_BYTES + head.size + body.size);
    PXF_TRY(pxf_output_write(output, start, sizeof start, error));
    PXF_TRY(pxf_output_write(output, head.data, head.size, error));
    return pxf_output_write(output, body.data, body.size, error);
}

static void widen(pxf_jpeg_gap *gap, const uint8_t *bytes, size_t size)
{
    if (size == 0)
        return;
    if (gap->size == 0)
        gap->first = bytes[0];
    gap->varied = gap->varied || bytes[0] != gap->first || memcmp(bytes, bytes + 1, size - 1) != 0;
    gap->size += size;
}

pxf_status pxf_jpeg_next_marker(pxf_input *input, pxf_jpeg_gap *gap, pxf_error *error)
{
    *gap = (pxf_jpeg_gap){0};
    for (;;) {
        const uint8_t *bytes;
        size_t size;
        PXF_TRY(pxf_input_peek(input, PXF_JPEG_MARKER_BYTES, &bytes, &size, error));
        if (size < PXF_JPEG_MARKER_BYTES) {
            widen(gap, bytes, size);
            pxf_input_advance(input, size);
            return PXF_OK;
        }
        /* The last byte waits for the one after it. */
        const uint8_t *last = bytes + size - 1, *at = memchr(bytes, 0xff, size - 1);
        for (; at && (at[1] == 0 || at[1] == 0xff);
             at = memchr(at + 1, 0xff, (size_t)(last - at - 1)))
            gap->stuffed |= at[1] == 0 && (at == bytes || at[-1] != 0xff);
        size_t passed = (size_t)((at ? at : last) - bytes), stray = passed;
        /* Any number of 0xff may stand before a marker. */
        while (at && stray > 0 && bytes[stray - 1] == 0xff)
            stray--;
        widen(gap, bytes, stray);
        pxf_input_advance(input, passed + (at ? PXF_JPEG_MARKER_BYTES : 0));
        if (at) {
            gap->marker = at[1];
            return PXF_OK;
        }
    }
}

static bool has_segment(int marker)
{
    return pxf_jpeg_is_metadata(marker) || (marker & 0xf0) == PXF_JPEG_FRAME ||
           (marker >= PXF_JPEG_SCAN && marker < PXF_JPEG_APP);
}

pxf_status pxf_jpeg_take_segment(pxf_input *input, int marker, pxf_blob *data, pxf_error *error)
{
    const uint8_t *bytes;
    size_t size;
    *data = (pxf_blob){0};
    if (!has_segment(marker))
        return PXF_OK;
    PXF_TRY(pxf_input_peek(input, PXF_JPEG_LENGTH_BYTES, &bytes, &size, error));
    size_t length = size >= PXF_JPEG_LENGTH_BYTES ? pxf_get_be(bytes, PXF_JPEG_LENGTH_BYTES) : 0;
    PXF_TRY(pxf_input_peek(input, length + 1, &bytes, &size, error));
    if (length < PXF_JPEG_LENGTH_BYTES || size <= length ||
        (bytes[length] != 0xff && marker != PXF_JPEG_SCAN))
        return PXF_OK;
    *data = (pxf_blob){bytes + PXF_JPEG_LENGTH_BYTES, length - PXF_JPEG_LENGTH_BYTES};
    pxf_input_advance(input, length);
    return PXF_OK;
}

pxf_status pxf_jpeg_walk(pxf_input *input, pxf_jpeg_visitor *visit, void *user, int *last_marker,
                         pxf_error *error)
{
    for (;;) {
        pxf_jpeg_gap gap;
        pxf_blob data;
        PXF_TRY(pxf_jpeg_next_marker(input, &gap, error));
        PXF_TRY(pxf_jpeg_take_segment(input, gap.marker, &data, error));
        *last_marker = gap.marker;
        if (!data.data && !pxf_jpeg_is_restart(gap.marker))
            return PXF_OK;
        if (visit && data.data)
            PXF_TRY(visit(user, gap.marker, data, error));
    }
}
