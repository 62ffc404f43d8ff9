/* Reductions: each thread keeps a tally of its rows, and the tallies make the table. */
#ifndef PXF_CPU_NETWORK_TALLY_H
#define PXF_CPU_NETWORK_TALLY_H

#include "cpu/network/node.h"

typedef struct pxf_tally {
    float least, greatest;
    uint64_t counts[];
} pxf_tally;

size_t pxf_tally_bytes(const pxf_reduce *reduce);
void pxf_tally_clear(pxf_tally *tally, const pxf_reduce *reduce);

/* A row of an outlet that pxf_lower_reduce made. */
void pxf_tally_add(pxf_tally *tally, const pxf_reduce *reduce, const pxf_rows *rows,
                   const void *row, size_t count);
void pxf_tally_merge(pxf_tally *tally, const pxf_tally *other, const pxf_reduce *reduce);

/* `table` may have any address. */
void pxf_tally_summarise(const pxf_tally *tally, const pxf_reduce *reduce, uint8_t *table);

#endif
