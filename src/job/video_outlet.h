/* One output of a job over frames: its sink, the chain that leads there, and the frames it takes.
 */
#ifndef PXF_JOB_VIDEO_OUTLET_H
#define PXF_JOB_VIDEO_OUTLET_H

#include "job/job.h"
#include "video/sink.h"
#include "video/source.h"

/* Start from zero, and close it whatever happens. */
typedef struct pxf_video_outlet {
    const pxf_job_target *target;
    const pxf_io_options *options;
    pxf_video *source;
    pxf_video_sink *sink;
    pxf_chain *chain;        /* the target's steps, and ours around them */
    pxf_colour_goal colours; /* of the chain's second images */
    double our_turn;         /* the degrees by which those of ours turn the picture */
    int64_t first, end;      /* of the frames that the job reads */
    bool sees_sdr;           /* ours tone-map before the target's steps */
    bool single;             /* it is one image */
    bool replaces;           /* it is to take the input's place */
    bool told_of_misfit;
} pxf_video_outlet;

/* Opens nothing yet. */
pxf_status pxf_outlet_create(pxf_video_outlet *outlet, const pxf_job *job,
                             const pxf_job_target *target, pxf_error *error);

/* Chooses its frames, and makes its chain. `endless` says that nothing else ends the source. */
pxf_status pxf_outlet_plan(pxf_video_outlet *outlet, pxf_video *source, bool endless,
                           pxf_error *error);

/* Opens the output for the frame that the source describes, once the chain has its images. */
pxf_status pxf_outlet_start(pxf_video_outlet *outlet, pxf_error *error);

static inline bool pxf_outlet_takes(const pxf_video_outlet *outlet, int64_t number)
{
    return number >= outlet->first && number < outlet->end;
}

/* Says, once, why a result of this size is scaled to fit. */
void pxf_outlet_mention_misfit(pxf_video_outlet *outlet, const pxf_frame *frame,
                               const int32_t size[2]);

/* Before any outlet is completed: lists what an original would lose for the limit on frames. */
void pxf_outlet_account_for_limit(pxf_video_outlet *outlet);

/* Writes the rest, and replaces nothing yet. */
pxf_status pxf_outlet_complete(pxf_video_outlet *outlet, bool whole, pxf_error *error);
void pxf_outlet_close(pxf_video_outlet *outlet);

/* Options with the frame's time and draws. */
static inline pxf_run_options pxf_frame_moment(const pxf_io_options *settings,
                                               const pxf_frame *frame)
{
    return (pxf_run_options){.size = sizeof(pxf_run_options),
                             .time = frame->time,
                             .frame = frame->index,
                             .index = pxf_settings_item(settings, frame->index)};
}

#endif
