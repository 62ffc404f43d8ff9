/* Choosing at most 256 colours for a picture, and finding the nearest of them. */
#ifndef PXF_FORMATS_MODULES_PALETTE_H
#define PXF_FORMATS_MODULES_PALETTE_H

#include "base/error.h"

enum { PXF_PALETTE_MOST = 256, PXF_CENSUS_BINS = 1 << 15, PXF_PALETTE_CELLS = 1 << 12 };

/* Colours are 0xRRGGBB. Higher bits are ignored. */
static inline int32_t pxf_colour_channel(uint32_t colour, int32_t channel)
{
    return (int32_t)(colour >> (16 - 8 * channel) & 0xff);
}

/* The square of the distance. */
static inline int32_t pxf_colour_distance(uint32_t a, uint32_t b)
{
    int32_t red = pxf_colour_channel(a, 0) - pxf_colour_channel(b, 0);
    int32_t green = pxf_colour_channel(a, 1) - pxf_colour_channel(b, 1);
    int32_t blue = pxf_colour_channel(a, 2) - pxf_colour_channel(b, 2);
    return red * red + green * green + blue * blue;
}

typedef struct pxf_census_bin {
    uint32_t key;
    double weight, sums[3];
} pxf_census_bin;

/* A histogram. Each colour has a bin of its own until they run out; then neighbours share one. */
typedef struct pxf_census {
    uint32_t mask; /* the bits of a colour that make its key */
    int32_t count;
    uint16_t slots[2 * PXF_CENSUS_BINS]; /* a hash table of bins, counted from 1 */
    pxf_census_bin bins[PXF_CENSUS_BINS];
} pxf_census;

void pxf_census_clear(pxf_census *census);
void pxf_census_add(pxf_census *census, uint32_t colour, int32_t pixels);

typedef struct pxf_palette {
    int32_t count;
    uint32_t colours[PXF_PALETTE_MOST];
} pxf_palette;

/* The colour cube in cells, each with the entries that can be nearest to a colour inside it. */
typedef struct pxf_palette_search {
    const pxf_palette *palette;
    uint16_t counts[PXF_PALETTE_CELLS]; /* 0 until a cell is first used */
    uint8_t entries[PXF_PALETTE_CELLS][PXF_PALETTE_MOST];
} pxf_palette_search;

/* Start again whenever the palette changes. */
void pxf_palette_search_start(pxf_palette_search *search, const pxf_palette *palette);
uint8_t pxf_palette_nearest(pxf_palette_search *search, uint32_t colour);

/* The counted colours themselves if they are at most `most`, and else that many with a small mean
 * square error. The census must be cleared before its next use; `search` is working memory. */
void pxf_palette_choose(pxf_census *census, int32_t most, pxf_palette_search *search,
                        pxf_palette *palette);

#endif
