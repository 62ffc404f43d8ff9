/* A queue's ring of pinned memory, through which pageable memory crosses the bus: threads copy one
 * piece into or out of the ring while the device moves the others. */
#ifndef PXF_GPU_STAGING_H
#define PXF_GPU_STAGING_H

#include "gpu/native.h"

enum {
    PXF_PIECE_BYTES = 8 << 20,       /* the most that crosses in one transfer */
    PXF_COPY_TASK_BYTES = 256 << 10, /* about the least that is worth a thread */
};

typedef struct pxf_host_rows {
    uint8_t *data;
    ptrdiff_t stride;
    /* As in pxf_strided. Strided pixels are packed on their way through the ring. */
    ptrdiff_t pixel_stride, channel_stride;
    pxf_pixel_format format;
} pxf_host_rows;

/* The host rows are free again on return. With `spare_gaps`, the bytes between the buffer's rows
 * may be overwritten. */
pxf_status pxf_staging_upload(pxf_queue *queue, pxf_host_rows from, pxf_copy_region to,
                              pxf_extent extent, bool spare_gaps, pxf_error *error);

/* The host rows are whole after pxf_staging_drain. */
pxf_status pxf_staging_download(pxf_queue *queue, pxf_copy_region from, pxf_host_rows to,
                                pxf_extent extent, pxf_error *error);

/* A run of a buffer's bytes, whose owner packs it into the ring or unpacks it from there. */
typedef struct pxf_piece {
    pxf_memory *buffer;
    size_t offset, bytes; /* at most PXF_PIECE_BYTES */
    bool upload;
    const void *contents; /* the owner's */
    int32_t count;
    void (*copy)(pxf_pool *pool, const struct pxf_piece *piece, uint8_t *pinned);
} pxf_piece;

/* An upload is packed before this returns, and a download unpacked by pxf_staging_drain at the
 * latest. pxf_staging_settle does not know where that goes. */
pxf_status pxf_staging_move(pxf_queue *queue, const pxf_piece *piece, pxf_error *error);

/* Completes the downloads that touch these rows, so that a later command sees them. */
pxf_status pxf_staging_settle(pxf_queue *queue, pxf_host_rows rows, pxf_extent extent,
                              pxf_error *error);
pxf_status pxf_staging_drain(pxf_queue *queue, pxf_error *error);

/* Drops what has not been drained. */
void pxf_staging_destroy(pxf_queue *queue);

#endif
