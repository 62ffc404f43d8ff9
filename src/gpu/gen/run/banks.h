/* The banks that a variant keeps on its device: see pxf_bank_use. */
#ifndef PXF_GPU_GEN_RUN_BANKS_H
#define PXF_GPU_GEN_RUN_BANKS_H

#include "gpu/gen/run/data.h"

/* Zeroed, it holds none. */
typedef struct pxf_banks {
    struct pxf_kept_bank *kept; /* a hash table */
    size_t count, capacity;
    pxf_text host;
    size_t sent_bytes; /* the device's copy agrees with so much of the host's */
    pxf_growing_buffer device;
} pxf_banks;

void pxf_banks_free(pxf_banks *banks, pxf_queue *queue);

/* Points the records, which lie in pieces, at their banks, and first makes and sends those that are
 * missing. */
pxf_status pxf_banks_resolve(pxf_banks *banks, pxf_queue *queue, const pxf_pass *pass,
                             const pxf_record_layout *layout, pxf_text *records, int32_t pieces,
                             pxf_error *error);

#endif
