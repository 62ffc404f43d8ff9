/* Steps through the Huffman codes of a baseline scan, without decoding a value. */
#ifndef PXF_FORMATS_JPEG_HUFFMAN_H
#define PXF_FORMATS_JPEG_HUFFMAN_H

#include "formats/blob.h"

enum {
    PXF_HUFFMAN_LONGEST = 16,
    /* Two threads of a core share its first cache, so only the busiest table has a long index. */
    PXF_HUFFMAN_INDEX_BITS = 12,
    PXF_HUFFMAN_SHORT_BITS = 9,
    PXF_HUFFMAN_MOST_BLOCKS = 6, /* in a unit of 4:2:0 */
    /* A block cannot be longer, so this many readable bytes after a run spare checks inside one. */
    PXF_HUFFMAN_PADDING = 256,
};

/* Some symbols in a row, with the values after them. Zeros stand for no symbol. */
typedef struct pxf_huffman_step {
    uint8_t bits;
    uint8_t coefficients; /* that they pass; plus 128 if the last ends the block */
} pxf_huffman_step;

typedef struct pxf_huffman {
    /* By the next bits: all symbols whose codes lie within the index, and the first alone. Each
     * look-up in `many` waits for the last, so it comes first and needs no offset. */
    pxf_huffman_step many[1 << PXF_HUFFMAN_INDEX_BITS], one[1 << PXF_HUFFMAN_SHORT_BITS];
    /* For longer codes: by length, the first code that is not in use, and its place in `steps`. */
    uint32_t end[PXF_HUFFMAN_LONGEST + 1], end_place[PXF_HUFFMAN_LONGEST + 1];
    pxf_huffman_step steps[256];
} pxf_huffman;

/* Takes one table off the front of a segment, from its counts on. False if it is not valid. */
bool pxf_huffman_read(pxf_huffman *table, bool is_ac, pxf_blob *data);

/* The blocks of a minimum coded unit. */
typedef struct pxf_huffman_unit {
    int32_t blocks;
    const pxf_huffman *dc[PXF_HUFFMAN_MOST_BLOCKS], *ac[PXF_HUFFMAN_MOST_BLOCKS];
} pxf_huffman_unit;

/* Whether a run of bytes with no stuffing holds exactly so many units. */
bool pxf_huffman_holds(pxf_blob run, const pxf_huffman_unit *unit, int64_t count);

#endif
