/* 3-D textures, which hold a table of colours. */
#ifndef PXF_KERNELS_VOLUME_H
#define PXF_KERNELS_VOLUME_H

#include "kernels/entry.h"

enum { PXF_MAX_VOLUME_SIDE = 256 };

/* Reads the whole table, so that a launch need not. The channels must outlive the result. */
pxf_volume pxf_volume_of(float *const channel[3], int32_t side);

/* Has the variable's own memory hold the table, which is uploaded only when it differs from the
 * last. Fails if there is none. */
pxf_status pxf_volume_feed(const pxf_entry *entry, pxf_queue *queue, pxf_variable *variable,
                           const pxf_volume *volume, pxf_sampling sampling, pxf_error *error);

#endif
