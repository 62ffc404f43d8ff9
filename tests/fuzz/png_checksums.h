#ifndef TEST_FUZZ_PNG_CHECKSUMS_H
#define TEST_FUZZ_PNG_CHECKSUMS_H

#include "formats/bytes.h"
#include "formats/deflate.h"

/* Else hardly any change to a PNG would get past its first chunk. */
static inline void mend_png_checksums(uint8_t *file, size_t size)
{
    if (size < 8 || memcmp(file, "\x89PNG", 4) != 0)
        return;
    for (size_t at = 8; at + 12 <= size && pxf_get_be(file + at, 4) <= size - at - 12;) {
        size_t length = pxf_get_be(file + at, 4);
        pxf_put_number(file + at + 8 + length, 4, true, pxf_crc32(0, file + at + 4, length + 4));
        at += length + 12;
    }
}

#endif
