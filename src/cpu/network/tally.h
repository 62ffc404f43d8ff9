/* Reductions. Each thread keeps a tally of its tiles: their extent, sum or histogram. The tallies
 * are then merged, and summarised as a table that a later pass reads. */
#ifndef PXF_CPU_NETWORK_TALLY_H
#define PXF_CPU_NETWORK_TALLY_H

#include "cpu/network/flow.h"

typedef struct pxf_tally {
    float least, greatest;
    uint64_t samples;
    int64_t wholes, parts; /* of their sum, for a mean */
    uint64_t counts[];
} pxf_tally;

size_t pxf_tally_bytes(const pxf_reduce *reduce);
void pxf_tally_clear(pxf_tally *tally, const pxf_reduce *reduce);

/* Makes the tile that the flow has started, and takes in the rows of all its outlets. */
void pxf_tally_tile(pxf_tally *tally, pxf_flow *flow);
void pxf_tally_merge(pxf_tally *tally, const pxf_tally *other, const pxf_reduce *reduce);

/* Uses the tally up. `table` is the first entry, or a tile's, and may have any address. */
void pxf_tally_summarise(pxf_tally *tally, const pxf_reduce *reduce, uint8_t *table);

#endif
