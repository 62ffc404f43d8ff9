/* IPTC's Information Interchange Model: a row of numbered datasets. */
#ifndef PXF_FORMATS_IPTC_H
#define PXF_FORMATS_IPTC_H

#include "formats/inventory.h"

/* The record of captions, credits and keywords. */
enum { PXF_IPTC_APPLICATION = 2 };

typedef struct pxf_iptc_dataset {
    uint8_t record, number;
    pxf_blob value;
} pxf_iptc_dataset;

/* Takes a dataset off the front of `rest`. False at the end, and at padding or damage. */
bool pxf_iptc_next(pxf_blob *rest, pxf_iptc_dataset *dataset);

/* A copy without the city, country and the like, or a preview. Check the arena for failure. */
pxf_blob pxf_iptc_without_place(pxf_blob records, pxf_arena *arena);

#endif
