/* Gives the rows of one decode to several sources, each on a thread of its own. Rows wait in a ring
 * until the slowest has taken them, and whoever lacks some decodes them. */
#ifndef PXF_JOB_TEE_H
#define PXF_JOB_TEE_H

#include "job/source.h"

/* Whether their readers, which stand before the same page, will give the same rows. */
bool pxf_sources_read_alike(const pxf_job_source *a, const pxf_job_source *b);

/* Sets the `tee` of sources that read alike, and decodes with the first one's reader. `whole` makes
 * room for all the rows. The list is copied. */
pxf_status pxf_tee_open(pxf_job_source *const *sources, int32_t count, bool whole,
                        pxf_error *error);

/* Of a whole one, before any source reads: decodes the image, which lives as long as the tee. */
pxf_status pxf_tee_fill(pxf_tee *tee, pxf_watch watch, pxf_image *image, pxf_error *error);

/* The source's next rows. */
pxf_status pxf_tee_read(const pxf_job_source *source, void *rows, ptrdiff_t stride, int32_t count,
                        pxf_error *error);

/* The others no longer wait for this source. */
void pxf_tee_leave(const pxf_job_source *source);

/* Takes it from all its sources. Accepts NULL. */
void pxf_tee_close(pxf_tee *tee);

#endif
