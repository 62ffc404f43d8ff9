/* Decodes a block of a sequential scan, two codes at a time. */
#ifndef PXF_FORMATS_JPEG_COEFFICIENTS_H
#define PXF_FORMATS_JPEG_COEFFICIENTS_H

#include "formats/jpeg/huffman.h"

enum { PXF_PAIR_INDEX_BITS = 11 };

/* Where a step has only one coefficient, that is given twice. */
typedef struct pxf_coefficient_pair {
    uint8_t offset[2]; /* from the first coefficient that the step passes */
    int16_t value[2];
    uint16_t
        rest_mask; /* of the step's last bits: those beyond the index, which add to the second */
} pxf_coefficient_pair;

/* By the next bits: one or two codes that lie within them, as the sign of the last value does. */
typedef struct pxf_pair_table {
    pxf_huffman_step steps[1 << PXF_PAIR_INDEX_BITS];
    pxf_coefficient_pair pairs[1 << PXF_PAIR_INDEX_BITS];
    const pxf_huffman *codes;
} pxf_pair_table;

/* The codes must outlive the table. */
void pxf_pairs_prepare(pxf_pair_table *table, const pxf_huffman *codes);

/* Into a block of zeros, row by row. Of the DC coefficient it gives the `difference` from the last
 * block's. False for bits that are no code. */
bool pxf_decode_block(pxf_bit_reader *reader, const pxf_huffman *dc, const pxf_pair_table *ac,
                      int16_t *block, int32_t *difference);

#endif
