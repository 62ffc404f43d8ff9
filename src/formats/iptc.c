#include "formats/iptc.h"

#include "formats/bytes.h"

enum { MARKER = 0x1c, HEAD_BYTES = 5, EXTENDED = 0x8000 };

bool pxf_iptc_next(pxf_blob *rest, pxf_iptc_dataset *dataset)
{
    if (rest->size < HEAD_BYTES || rest->data[0] != MARKER)
        return false;
    size_t head = HEAD_BYTES, size = pxf_get_be(rest->data + 3, 2);
    if (size >= EXTENDED) {
        size_t digits = size - EXTENDED;
        if (digits > 4 || digits > rest->size - head)
            return false;
        size = pxf_get_be(rest->data + head, (int)digits);
        head += digits;
    }
    if (size > rest->size - head)
        return false;
    *dataset = (pxf_iptc_dataset){rest->data[1], rest->data[2], {rest->data + head, size}};
    *rest = (pxf_blob){rest->data + head + size, rest->size - head - size};
    return true;
}

pxf_blob pxf_iptc_without_place(pxf_blob records, pxf_arena *arena)
{
    /* The content's location by code and name; city, sublocation, state, and country by code and
     * name; a preview's format, version and bytes, which may have EXIF of their own. */
    static const uint8_t unwanted[] = {26, 27, 90, 92, 95, 100, 101, 200, 201, 202};
    uint8_t *kept = pxf_arena_alloc(arena, records.size + 1, 1);
    size_t size = 0;
    pxf_iptc_dataset dataset;
    for (const uint8_t *start = records.data; kept && pxf_iptc_next(&records, &dataset);
         start = records.data) {
        if (dataset.record == PXF_IPTC_APPLICATION &&
            memchr(unwanted, dataset.number, sizeof unwanted))
            continue;
        memcpy(kept + size, start, (size_t)(records.data - start));
        size += (size_t)(records.data - start);
    }
    return (pxf_blob){kept, size};
}
