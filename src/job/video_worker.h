/* One filtering thread's chains, which make all of a frame's results. */
#ifndef PXF_JOB_VIDEO_WORKER_H
#define PXF_JOB_VIDEO_WORKER_H

#include "job/common.h"
#include "job/video_outlet.h"

typedef struct pxf_frame_result {
    pxf_image image;
    int32_t misfit[2]; /* see pxf_fitter */
} pxf_frame_result;

/* A frame on its way. Start from zero, and close it whatever happens. */
typedef struct pxf_frame_work {
    int64_t number; /* among those that the job reads */
    pxf_frame frame;
    uint64_t pixels_to_come;
    bool is_cover;    /* an animation's still picture, which no frame follows from */
    bool handed_over; /* to the verbatim writers, which need no filtering */
    pxf_image input;
    pxf_image *seconds;        /* what each of the job's clips shows; they own the pixels */
    pxf_frame_result *results; /* for each outlet */
    int32_t result_count;
    pxf_array **arrays; /* for each of the job's */
    int32_t array_count;
} pxf_frame_work;

pxf_status pxf_frame_work_open(pxf_frame_work *work, const pxf_job *job, pxf_error *error);
void pxf_frame_work_close(pxf_frame_work *work);

/* Likewise. */
typedef struct pxf_video_worker {
    const pxf_job *job;
    const pxf_video_outlet *outlets;
    pxf_fitter *fitters; /* for each outlet */
    pxf_common common;
} pxf_video_worker;

pxf_status pxf_worker_open(pxf_video_worker *worker, const pxf_job *job,
                           const pxf_video_outlet *outlets, pxf_error *error);
pxf_status pxf_worker_filter(pxf_video_worker *worker, pxf_frame_work *work, pxf_error *error);

/* Filters a frame and forgets it. Sets `on_gpu` if any of that was done on one. */
pxf_status pxf_worker_rehearse(pxf_video_worker *worker, pxf_frame_work *work, bool *on_gpu,
                               pxf_error *error);
void pxf_worker_close(pxf_video_worker *worker);

#endif
