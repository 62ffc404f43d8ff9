/* Cuts a result into bands of rows, so that the rows in flight fit the memory allowed. */
#ifndef PXF_JOB_BANDS_H
#define PXF_JOB_BANDS_H

#include "job/route.h"

/* Each stage fills one buffer while the next drains another; a third only costs page faults. */
enum { PXF_BAND_SLOTS = 2 };

/* The source's rows that are held while a band is made. Neither end ever falls. */
typedef struct pxf_span {
    int32_t first, end;
} pxf_span;

typedef struct pxf_bands {
    int32_t count, rows; /* the last band may have fewer */
    int32_t slots;       /* bands in flight at once */
    pxf_span *spans;     /* for free() */
    int32_t held_rows;   /* in each input buffer; 0 if no rows are read into any */
    bool shared;         /* one input buffer holds the rows of all bands */
} pxf_bands;

/* Bands are a multiple of `batch_rows` high where memory allows. */
pxf_status pxf_bands_plan(const pxf_route *route, int32_t batch_rows, pxf_bands *bands,
                          pxf_error *error);

#endif
