/* Makes once the costly pictures that several of a job's results are made from. */
#ifndef PXF_JOB_COMMON_H
#define PXF_JOB_COMMON_H

#include "chain/sharing.h"
#include "job/job.h"

/* Start from zero, and close it whatever happens, after the chains that it has served. */
typedef struct pxf_common {
    pxf_chain *chain;    /* NULL if the results have nothing in common */
    pxf_sharing sharing; /* the results, and the pictures that they may have in common */
    pxf_arena arena;
} pxf_common;

/* The caller then gives `chain` the first steps, colours and draws that the results' chains have.
 */
pxf_status pxf_common_open(pxf_common *common, const pxf_job *job, pxf_error *error);

/* The pixels of the largest of those pictures, for an input of this shape. */
int64_t pxf_common_pixels(pxf_common *common, const pxf_image *input);

/* Makes those pictures of a whole input. */
pxf_status pxf_common_make(pxf_common *common, const pxf_image *input,
                           const pxf_run_options *options, pxf_error *error);

/* Has a result's chain read them, until they are next made. */
pxf_status pxf_common_serve(const pxf_common *common, pxf_chain *chain, pxf_error *error);
void pxf_common_close(pxf_common *common);

#endif
