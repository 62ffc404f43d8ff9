/* Passes over a block of a sequential scan, several codes at a time. */
#ifndef PXF_FORMATS_JPEG_SKIP_H
#define PXF_FORMATS_JPEG_SKIP_H

#include "formats/jpeg/huffman.h"

enum { PXF_SKIP_INDEX_BITS = 12 };

typedef struct pxf_skip_table {
    pxf_huffman_step steps[1 << PXF_SKIP_INDEX_BITS]; /* all the codes that lie within the index */
    pxf_huffman codes;
} pxf_skip_table;

/* From the table's `codes`. */
void pxf_skip_prepare(pxf_skip_table *table);

typedef enum pxf_block_state {
    PXF_BLOCK_SOUND,
    PXF_BLOCK_IRREGULAR, /* against the standard, but libjpeg reads it without a word */
    PXF_BLOCK_DAMAGED,
} pxf_block_state;

/* `difference` is that of its DC coefficient from the last block's. */
pxf_block_state pxf_skip_block(pxf_bit_reader *reader, const pxf_huffman *dc,
                               const pxf_skip_table *ac, int32_t *difference);

#endif
