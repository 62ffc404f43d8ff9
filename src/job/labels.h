/* Reads a mask's file as one channel of labels. */
#ifndef PXF_JOB_LABELS_H
#define PXF_JOB_LABELS_H

#include <pixfuse/io.h>

/* From `path`, or if that is NULL from the bytes. It comes upright and gray, in memory from
 * pxf_image_create; without `pixels`, just its shape does. */
pxf_status pxf_labels_read(const char *path, const void *bytes, size_t size, bool pixels,
                           const pxf_io_options *options, pxf_image *labels, pxf_error *error);

#endif
