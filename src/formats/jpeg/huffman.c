#include "formats/jpeg/huffman.h"

int32_t pxf_huffman_read(pxf_huffman *codes, bool is_ac, const uint8_t *counts, pxf_blob symbols)
{
    uint32_t next = 0, place = 0;
    memset(codes->by_index, 0, sizeof codes->by_index);
    for (int32_t length = 1; length <= PXF_HUFFMAN_LONGEST; length++, next *= 2) {
        const uint32_t count = counts[length - 1], run = PXF_COUNT(codes->by_index) >> length;
        /* No code may be all ones. */
        if (place + count > PXF_MIN(symbols.size, PXF_COUNT(codes->list)) ||
            next + count >= 1U << length)
            return -1;
        for (uint32_t i = 0; i < count; i++, next++, place++) {
            const pxf_huffman_code code = {(uint8_t)length, symbols.data[place]};
            if (!is_ac && code.symbol > 15)
                return -1;
            codes->list[place] = code;
            for (uint32_t index = next * run; index < (next + 1) * run; index++)
                codes->by_index[index] = code;
        }
        codes->end[length] = next;
        codes->end_place[length] = place;
    }
    return (int32_t)place;
}
