/* What one call of pxf_job_run reads and writes. */
#ifndef PXF_JOB_JOB_H
#define PXF_JOB_JOB_H

#include "job/settings.h"
#include "job/watch.h"

#include <pixfuse/kernel.h>

/* The output, or one of the further results. */
typedef struct pxf_job_target {
    const char *picture; /* NULL for the chain's result */
    const char *path;
    pxf_io_options settings;  /* the job's, less what a further result's format cannot take */
    const pxf_format *format; /* NULL for a video container */
    pxf_chain *chain;         /* ends with the picture; without one it is the job's */
    bool replaces;            /* it is to take the input's place */
    bool discards;            /* it is written nowhere, and only has the chain run for arrays */
} pxf_job_target;

typedef struct pxf_job {
    const char *input; /* NULL for black */
    pxf_io_options settings;
    uint64_t seed;
    pxf_chain *chain;        /* the caller's, or `clone` */
    pxf_chain *clone;        /* with the second inputs bound */
    pxf_job_target *targets; /* those of pictures, and then those of arrays */
    int32_t target_count, array_count;
    struct pxf_array_file *array_files;
    struct pxf_clip *clips; /* the second inputs that move */
    int32_t clip_count;
    pxf_video_watch watch;
} pxf_job;

#endif
