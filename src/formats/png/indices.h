/* Keeps a PNG with a palette or with few grays as small as it was, while its pixels only move. */
#ifndef PXF_FORMATS_PNG_INDICES_H
#define PXF_FORMATS_PNG_INDICES_H

#include "formats/png/metadata.h"

enum { PXF_PNG_SLOT_BITS = 10 };

typedef struct pxf_png_indexer {
    pxf_png_form form;
    uint8_t given[256][4];                  /* the colour in the rows that stands for each index */
    uint16_t slots[1 << PXF_PNG_SLOT_BITS]; /* a hash table of the palette's indices, plus 1 */
} pxf_png_indexer;

/* Gives a zeroed indexer the source's form, if that will hold the writer's pixels. */
void pxf_png_indexer_open(const pxf_writer *writer, pxf_png_indexer *indexer);

/* Packs a row of `channels` bytes a pixel. False if a pixel is none of the form's. */
bool pxf_png_index_row(const pxf_png_indexer *indexer, const uint8_t *row, size_t width,
                       size_t channels, uint8_t *packed);

#endif
