/* Expands a GIF frame's LZW codes into indices. giflib's decoder refuses code sizes of 9 to 11,
 * which some programs write and browsers show. */
#ifndef PXF_FORMATS_MODULES_GIF_LZW_H
#define PXF_FORMATS_MODULES_GIF_LZW_H

#include "formats/input.h"

enum { PXF_LZW_WIDEST = 12, PXF_LZW_CODES = 1 << PXF_LZW_WIDEST };

typedef struct pxf_gif_lzw {
    pxf_input *input;
    uint8_t block[UINT8_MAX];
    int32_t block_size, block_used;
    uint32_t bits; /* read but not yet used, from the lowest up */
    int32_t bit_count;

    int32_t code_size, width; /* the bits of a single index, and of the next code */
    int32_t next, previous;   /* the first free code; the last one read, or -1 after a clear */
    /* A code stands for the string of an earlier code and one more index. */
    uint16_t prefixes[PXF_LZW_CODES];
    uint8_t suffixes[PXF_LZW_CODES];
    uint8_t first; /* of the previous code's string */

    uint8_t pending[PXF_LZW_CODES]; /* what is left of that string, last index first */
    int32_t pending_count;
} pxf_gif_lzw;

/* The input is at a frame's code size, and is not to be moved until the last read. */
pxf_status pxf_gif_lzw_start(pxf_gif_lzw *lzw, pxf_input *input, pxf_error *error);
pxf_status pxf_gif_lzw_read(pxf_gif_lzw *lzw, uint8_t *indices, int32_t count, pxf_error *error);

#endif
