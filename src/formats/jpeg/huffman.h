/* The Huffman codes of a sequential scan, one at a time. */
#ifndef PXF_FORMATS_JPEG_HUFFMAN_H
#define PXF_FORMATS_JPEG_HUFFMAN_H

#include "formats/blob.h"

enum {
    PXF_HUFFMAN_LONGEST = 16,
    PXF_HUFFMAN_INDEX_BITS = 9,
    PXF_BLOCK_COEFFICIENTS = 64,
    PXF_SYMBOL_END_OF_BLOCK = 0,
    PXF_SYMBOL_SIXTEEN_ZEROS = 0xf0,
    /* No block is longer, with what a reader looks at beyond it. So many readable bytes spare
     * checks inside one. */
    PXF_BLOCK_MOST_BYTES = 272,
};

/* The symbol has a run of zeros in its high half, and the size of the value that follows the code
 * in its low half. A length of 0 stands for no code. */
typedef struct pxf_huffman_code {
    uint8_t length, symbol;
} pxf_huffman_code;

typedef struct pxf_huffman {
    pxf_huffman_code by_index[1 << PXF_HUFFMAN_INDEX_BITS];
    /* By length: the first code that is not in use, and its place in `list`. */
    uint32_t end[PXF_HUFFMAN_LONGEST + 1], end_place[PXF_HUFFMAN_LONGEST + 1];
    pxf_huffman_code list[256]; /* in the order of the codes */
} pxf_huffman;

/* From the number of codes of each length from 1 up, and their symbols. Returns how many symbols it
 * has taken, or -1 if the table is not valid. */
int32_t pxf_huffman_read(pxf_huffman *codes, bool is_ac, const uint8_t *counts, pxf_blob symbols);

/* Over bytes that have no stuffing. */
typedef struct pxf_bit_reader {
    const uint8_t *next;
    uint64_t bits; /* from the top down */
    uint32_t count;
} pxf_bit_reader;

/* Leaves at least 56 bits. */
static inline void pxf_bits_refill(pxf_bit_reader *reader)
{
    const uint8_t *b = reader->next;
    const uint64_t word = (uint64_t)b[0] << 56 | (uint64_t)b[1] << 48 | (uint64_t)b[2] << 40 |
                          (uint64_t)b[3] << 32 | (uint64_t)b[4] << 24 | (uint64_t)b[5] << 16 |
                          (uint64_t)b[6] << 8 | b[7];
    reader->bits |= word >> reader->count;
    reader->next += (63 - reader->count) / 8;
    reader->count |= 56;
}

static inline void pxf_bits_skip(pxf_bit_reader *reader, uint32_t count)
{
    reader->bits <<= count;
    reader->count -= count;
}

/* Negative if the reader has passed `end`. */
static inline int64_t pxf_bits_before(const pxf_bit_reader *reader, const uint8_t *end)
{
    return 8 * (end - reader->next) + reader->count;
}

/* What the `size` bits of a value stand for: those that start with 0 are negative. */
static inline int32_t pxf_huffman_value(uint32_t bits, uint32_t size)
{
    const int32_t all = (1 << size) - 1;
    return (int32_t)bits - (2 * (int32_t)bits <= all ? all : 0);
}

/* Takes a code and its value. */
static inline pxf_huffman_code pxf_huffman_take(const pxf_huffman *codes, pxf_bit_reader *reader,
                                                int32_t *value)
{
    pxf_bits_refill(reader);
    const uint64_t bits = reader->bits;
    pxf_huffman_code code = codes->by_index[bits >> (64 - PXF_HUFFMAN_INDEX_BITS)];
    for (int32_t length = PXF_HUFFMAN_INDEX_BITS + 1; !code.length && length <= PXF_HUFFMAN_LONGEST;
         length++) {
        const uint32_t start = (uint32_t)(bits >> (64 - length));
        if (start < codes->end[length])
            code = codes->list[codes->end_place[length] - (codes->end[length] - start)];
    }
    const uint32_t size = code.symbol & 15;
    *value = pxf_huffman_value((uint32_t)(bits << code.length >> 32 >> (32 - size)), size);
    pxf_bits_skip(reader, code.length + size);
    return code;
}

/* libjpeg ends a block at any symbol that has no value, but for the run of sixteen. */
static inline bool pxf_huffman_ends_block(pxf_huffman_code code)
{
    return !(code.symbol & 15) && code.symbol != PXF_SYMBOL_SIXTEEN_ZEROS;
}

/* Some codes in a row, with their values. Each look-up of one waits for the last, so it is small.
 */
typedef struct pxf_huffman_step {
    uint8_t bits;
    uint8_t coefficients; /* that they pass; a block's end is 1 + PXF_STEP_ENDS_BLOCK */
} pxf_huffman_step;

enum { PXF_STEP_ENDS_BLOCK = 128 };

static inline pxf_huffman_step pxf_step_of(pxf_huffman_code code)
{
    return (pxf_huffman_step){
        code.length + (code.symbol & 15),
        1 + (pxf_huffman_ends_block(code) ? PXF_STEP_ENDS_BLOCK : code.symbol >> 4)};
}

/* For bits that no step covers: no block has room for it. */
#define PXF_NO_STEP ((pxf_huffman_step){0, PXF_BLOCK_COEFFICIENTS})

static inline bool pxf_step_goes_on(pxf_huffman_step step, uint32_t passed)
{
    return passed + step.coefficients < PXF_BLOCK_COEFFICIENTS;
}

/* Of one that does not go on. A block that is full has no symbol for its end, so any later codes of
 * a step that fills it are the next one's. */
static inline bool pxf_step_ends(pxf_huffman_step step, uint32_t passed)
{
    return passed + step.coefficients % PXF_STEP_ENDS_BLOCK <= PXF_BLOCK_COEFFICIENTS;
}

#endif
