/* A scan's bytes from one marker to the next, piece by piece and without their stuffing. */
#ifndef PXF_FORMATS_JPEG_RUN_H
#define PXF_FORMATS_JPEG_RUN_H

#include "formats/jpeg/end.h"
#include "formats/jpeg/huffman.h"

enum { PXF_JPEG_RUN_BYTES = 8192 };

typedef struct pxf_jpeg_run {
    pxf_bit_reader bits;
    const uint8_t *limit; /* up to here the reader has a whole block before it */
    uint8_t *end;
    bool complete;  /* `end` is that of the run */
    bool truncated; /* and of the file */
    pxf_input *input;
    size_t copied; /* the input stands so far before the bytes that follow `end` */
    uint8_t bytes[PXF_JPEG_RUN_BYTES + 2 * PXF_BLOCK_MOST_BYTES];
} pxf_jpeg_run;

/* Where the input stands when the first block is asked for. */
void pxf_jpeg_run_open(pxf_jpeg_run *run, pxf_input *input);

pxf_status pxf_jpeg_run_fetch(pxf_jpeg_run *run, pxf_error *error);

/* Before each block. */
static inline pxf_status pxf_jpeg_run_provide(pxf_jpeg_run *run, pxf_error *error)
{
    return run->bits.next < run->limit ? PXF_OK : pxf_jpeg_run_fetch(run, error);
}

/* Fails if more bits were read than there are. Otherwise the input stands where libjpeg would leave
 * it at the latest, so that no file is refused for bytes that libjpeg would overlook. */
pxf_status pxf_jpeg_run_close(pxf_jpeg_run *run, pxf_jpeg_scan_end *end, pxf_error *error);

#endif
