/* The set of colours is split where its variance is greatest, and k-means refines the result. */
#include "formats/modules/palette.h"

#include <assert.h>
#include <string.h>

/* On photographs, further rounds of k-means gain less than 0.1 dB together. */
enum { ROUNDS = 8, CELL_BITS = 4, CELL_SIDE = 1 << CELL_BITS, ALL_BITS = 0xffffff };

/* --- Counting --- */

void pxf_census_clear(pxf_census *census)
{
    census->mask = ALL_BITS;
    census->count = 0;
    memset(census->slots, 0, sizeof census->slots);
}

/* NULL if the colour needs a new bin and there is none. */
static pxf_census_bin *find_bin(pxf_census *census, uint32_t colour)
{
    uint32_t key = colour & census->mask, slot = key * 2654435761U >> 16;
    for (; census->slots[slot]; slot = (slot + 1) % PXF_COUNT(census->slots))
        if (census->bins[census->slots[slot] - 1].key == key)
            return &census->bins[census->slots[slot] - 1];
    if (census->count == PXF_CENSUS_BINS)
        return NULL;
    census->bins[census->count] = (pxf_census_bin){.key = key};
    census->slots[slot] = (uint16_t)++census->count;
    return &census->bins[census->count - 1];
}

static void merge(pxf_census_bin *into, const pxf_census_bin *bin)
{
    into->weight += bin->weight;
    for (int32_t c = 0; c < 3; c++)
        into->sums[c] += bin->sums[c];
}

/* Drops one more bit of each channel. Five bits always fit. */
static void coarsen(pxf_census *census)
{
    uint32_t mask = census->mask & census->mask << 1 & 0xfefefe;
    pxf_census_clear(census);
    census->mask = mask;
    for (int32_t i = 0; i < PXF_CENSUS_BINS; i++) {
        pxf_census_bin old = census->bins[i], *bin = find_bin(census, old.key);
        assert(bin && bin <= &census->bins[i]);
        merge(bin, &old);
    }
}

void pxf_census_add(pxf_census *census, uint32_t colour, int32_t pixels)
{
    pxf_census_bin *bin;
    while (!(bin = find_bin(census, colour)))
        coarsen(census);
    bin->weight += pixels;
    for (int32_t c = 0; c < 3; c++)
        bin->sums[c] += (double)pixels * pxf_colour_channel(colour, c);
}

static uint32_t mean_colour(const pxf_census_bin *bin)
{
    uint32_t colour = 0;
    for (int32_t c = 0; c < 3; c++)
        colour = colour << 8 | (uint32_t)(bin->sums[c] / bin->weight + 0.5);
    return colour;
}

/* --- Searching --- */

void pxf_palette_search_start(pxf_palette_search *search, const pxf_palette *palette)
{
    search->palette = palette;
    memset(search->counts, 0, sizeof search->counts);
}

/* An entry is of no use if all of the cell is nearer to another than any of it is to this one. */
static void fill_cell(pxf_palette_search *search, uint32_t cell, uint32_t corner)
{
    const pxf_palette *palette = search->palette;
    int32_t nearest[PXF_PALETTE_MOST], bound = INT32_MAX;
    for (int32_t i = 0; i < palette->count; i++) {
        int32_t near = 0, far = 0;
        for (int32_t c = 0; c < 3; c++) {
            int32_t below =
                pxf_colour_channel(corner, c) - pxf_colour_channel(palette->colours[i], c);
            int32_t above = -below - (CELL_SIDE - 1);
            int32_t gap = PXF_MAX(PXF_MAX(below, above), 0), reach = PXF_MIN(below, above);
            near += gap * gap;
            far += reach * reach;
        }
        nearest[i] = near;
        bound = PXF_MIN(bound, far);
    }
    for (int32_t i = 0; i < palette->count; i++)
        if (nearest[i] <= bound)
            search->entries[cell][search->counts[cell]++] = (uint8_t)i;
}

uint8_t pxf_palette_nearest(pxf_palette_search *search, uint32_t colour)
{
    assert(search->palette->count > 0);
    uint32_t cell = (colour >> 12 & 0xf00) | (colour >> 8 & 0xf0) | (colour >> CELL_BITS & 0xf);
    if (!search->counts[cell])
        fill_cell(search, cell, colour & 0xf0f0f0);
    int32_t best = INT32_MAX; /* a distance, above its entry */
    for (int32_t i = 0; i < search->counts[cell]; i++) {
        int32_t entry = search->entries[cell][i];
        best = PXF_MIN(best,
                       pxf_colour_distance(colour, search->palette->colours[entry]) << 8 | entry);
    }
    return (uint8_t)best;
}

/* --- Choosing. From here on a bin's key is its mean colour. --- */

typedef struct cluster {
    pxf_census_bin *first, *end;
    pxf_census_bin total;
    int32_t axis;  /* the channel that varies most, */
    double spread; /* and its sum of squared errors */
} cluster;

static cluster measure(pxf_census_bin *first, pxf_census_bin *end)
{
    cluster made = {.first = first, .end = end};
    double squares[3] = {0};
    for (const pxf_census_bin *bin = first; bin < end; bin++)
        merge(&made.total, bin);
    uint32_t mean = mean_colour(&made.total);
    for (const pxf_census_bin *bin = first; bin < end; bin++)
        for (int32_t c = 0; c < 3; c++) {
            int32_t off = pxf_colour_channel(bin->key, c) - pxf_colour_channel(mean, c);
            squares[c] += bin->weight * off * off;
        }
    for (int32_t c = 1; c < 3; c++)
        made.axis = squares[c] > squares[made.axis] ? c : made.axis;
    made.spread = end - first > 1 ? squares[made.axis] : 0;
    return made;
}

/* Puts the bins that are below the mean first, and returns where the others begin. */
static pxf_census_bin *partition(const cluster *whole)
{
    double mean = whole->total.sums[whole->axis] / whole->total.weight;
    pxf_census_bin *middle = whole->first;
    for (pxf_census_bin *bin = whole->first; bin < whole->end; bin++)
        if (pxf_colour_channel(bin->key, whole->axis) < mean) {
            pxf_census_bin low = *bin;
            *bin = *middle;
            *middle++ = low;
        }
    return middle;
}

static void split(pxf_census *census, int32_t most, pxf_palette *palette)
{
    cluster clusters[PXF_PALETTE_MOST] = {measure(census->bins, census->bins + census->count)};
    for (palette->count = 1; palette->count < most;) {
        cluster *widest = clusters;
        for (int32_t i = 1; i < palette->count; i++)
            widest = clusters[i].spread > widest->spread ? &clusters[i] : widest;
        if (widest->spread == 0)
            break;
        pxf_census_bin *middle = partition(widest);
        if (middle == widest->first ||
            middle == widest->end) { /* keys are rounded; means are not */
            widest->spread = 0;
            continue;
        }
        clusters[palette->count++] = measure(middle, widest->end);
        *widest = measure(widest->first, middle);
    }
    for (int32_t i = 0; i < palette->count; i++)
        palette->colours[i] = mean_colour(&clusters[i].total);
}

/* Moves each entry to the mean of the colours that are nearest to it. */
static void refine(const pxf_census *census, pxf_palette_search *search, pxf_palette *palette)
{
    pxf_census_bin totals[PXF_PALETTE_MOST] = {0};
    pxf_palette_search_start(search, palette);
    for (const pxf_census_bin *bin = census->bins; bin < census->bins + census->count; bin++)
        merge(&totals[pxf_palette_nearest(search, bin->key)], bin);
    for (int32_t i = 0; i < palette->count; i++)
        if (totals[i].weight > 0)
            palette->colours[i] = mean_colour(&totals[i]);
}

void pxf_palette_choose(pxf_census *census, int32_t most, pxf_palette_search *search,
                        pxf_palette *palette)
{
    assert(most > 0 && most <= PXF_PALETTE_MOST);
    for (int32_t i = 0; i < census->count; i++)
        census->bins[i].key = mean_colour(&census->bins[i]);
    if (census->count <= most) {
        palette->count = census->count;
        for (int32_t i = 0; i < census->count; i++)
            palette->colours[i] = census->bins[i].key;
        return;
    }
    split(census, most, palette);
    for (int32_t round = 0; round < ROUNDS; round++)
        refine(census, search, palette);
}
