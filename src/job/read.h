/* What the rest of the library needs of reading a whole image. */
#ifndef PXF_JOB_READ_H
#define PXF_JOB_READ_H

#include "engine/feed.h"
#include "job/source.h"

/* pxf_image_read, with the colour space of the pixels, which is for free(). */
pxf_status pxf_image_read_with_space(const char *path, const pxf_io_options *options,
                                     pxf_image *image, pxf_colour_space **space, pxf_error *error);

/* The same for a source that has been started. `space` may be NULL. */
pxf_status pxf_source_read_whole(pxf_job_source *source, const pxf_io_options *settings,
                                 pxf_image *image, pxf_colour_space **space, pxf_error *error);

/* pxf_image_read, or for a NULL path pxf_image_decode. Where the decoder can skip pixels, all but
 * those that the query names are left undefined. */
pxf_status pxf_image_read_part(const char *path, pxf_blob bytes, pxf_needs_query query,
                               const pxf_io_options *options, pxf_image *image, pxf_error *error);

#endif
