/* A second input that moves. It shows the frame of a given time, upright and in the colours of the
 * job's input. Times count from each video's own first frame. */
#ifndef PXF_JOB_CLIP_H
#define PXF_JOB_CLIP_H

#include "job/source.h"
#include "job/watch.h"
#include "video/source.h"

enum { PXF_CLIP_MOST_KEPT = 8 };

/* Set the first three members, and close it whatever happens. One thread at a time. */
typedef struct pxf_clip {
    pxf_named_file file;
    pxf_io_options settings;
    pxf_job_source source;       /* opened if the file has been looked at; else zeroed */
    const pxf_colour_goal *goal; /* may be set before the first picture; NULL converts nothing */
    bool squared;                /* its pixels are made square, as the main input's are */
    bool packed;                 /* likewise: give no YUV */
    int32_t kept;                /* so many of the latest pictures stay valid; may rise later */

    pxf_video *video; /* has described the frame after the one that is showing */
    pxf_chain *turner;
    pxf_image stored, field_chroma, pictures[PXF_CLIP_MOST_KEPT];
    int32_t showing;
    double start, end; /* of this play, and of the frame that is showing */
    double length;     /* of one play, once that has ended; else 0 */
    int64_t plays;
    bool ended, told_of_colours, told_of_end;
    pxf_error failure; /* why no frame follows, if that is not the file's end */
} pxf_clip;

pxf_status pxf_clip_open(pxf_clip *clip, pxf_video_watch *watch, pxf_error *error);

/* What the stored frames are taken to have. It lives as long as the clip. */
pxf_colour_space pxf_clip_colour_space(const pxf_clip *clip);

/* Times must not fall. Past the end it shows the last frame, unless it is an animation that loops.
 */
pxf_status pxf_clip_show(pxf_clip *clip, double time, pxf_image *picture, pxf_error *error);

/* After showing that time: whether it has played once by then. */
bool pxf_clip_is_over(const pxf_clip *clip, double time);

/* Likewise: gives a notice, once, if its last frame is being held. */
void pxf_clip_mention_end(pxf_clip *clip, double time);
void pxf_clip_close(pxf_clip *clip);

#endif
