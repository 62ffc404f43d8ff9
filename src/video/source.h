/* Opening any source of frames, and taking frames from it into memory of the caller's choice. */
#ifndef PXF_VIDEO_SOURCE_H
#define PXF_VIDEO_SOURCE_H

#include "video/stream.h"

#include <math.h>
#include <pixfuse/device.h>

typedef struct pxf_frames_request {
    const char *path;  /* NULL: black frames of the options' size, without end */
    pxf_input *opened; /* the same, peeked at; or NULL */
    pxf_reader
        *reader; /* on that input, at page 0 and not read from; or NULL. It stays the caller's. */
    pxf_video_options options;
    uint64_t max_memory;           /* 0: the default */
    const pxf_format *destination; /* see pxf_video */
} pxf_frames_request;

/* A still image is a video of one frame, of the kind PXF_VIDEO_NONE. */
pxf_status pxf_frames_open(const pxf_frames_request *request, pxf_video **video, pxf_error *error);

/* Then follows the options `start`, `fps` and `deinterlace`. It leaves the first frame that they
 * give described, or the video exhausted. */
pxf_status pxf_frames_begin(pxf_video *video, pxf_error *error);

/* The seconds from the start to the end of the span; 0 if unknown. */
double pxf_frames_length(const pxf_video *video, double whole);

/* Describes the next frame in `video->frame`, unless it sets `ended`. */
pxf_status pxf_frames_next(pxf_video *video, bool *ended, pxf_error *error);

/* Puts that frame's pixels in `pixels`, which is made again on `device` if its shape differs. */
pxf_status pxf_frames_fetch(pxf_video *video, pxf_device *device, pxf_image *pixels,
                            pxf_error *error);

/* Counts in a notice the frames that damage has cost so far, once. Reaching the end does this. */
void pxf_frames_report_damage(pxf_video *video);

/* Makes `image` a resolved host image of this shape, unless it is one. `device` may be NULL. */
pxf_status pxf_frame_reserve(pxf_device *device, const pxf_image *shape, pxf_image *image,
                             pxf_error *error);

/* The ratio for a number of frames a second: 29.97 is 30000/1001. Unknown unless above 0. */
pxf_ratio pxf_rate_from(double per_second);

/* For readers with a constant rate: the frame that is showing at a time, and a frame's times. */
int64_t pxf_frames_index_at(const pxf_video *video, double seconds);
void pxf_frames_stamp(pxf_video *video, int64_t index);

/* For a sequence, one image or black, while its first frame is described. */
void pxf_frames_set_rate(pxf_video *video, pxf_ratio rate);

/* Containers round times, Matroska to a millisecond, so a frame just short of a time counts as at
 * it. */
static inline bool pxf_frame_is_before(const pxf_frame *frame, double seconds)
{
    return frame->time < seconds - fmin(0.001, frame->duration / 4);
}

/* It lives as long as the source. */
pxf_colour_space pxf_frames_colour_space(const pxf_video *video);

/* Gives `shape` the colour and the alpha that any later file of a sequence has. */
pxf_status pxf_sequence_widen(const pxf_video *video, pxf_image *shape, pxf_error *error);

pxf_status pxf_video_module_load(const pxf_video_module **module, pxf_error *error);

/* The readers. */
pxf_status pxf_y4m_source_open(pxf_video *video, bool *foreign, pxf_error *error);
pxf_status pxf_stills_source_open(pxf_video *video, pxf_reader *opened, pxf_error *error);
pxf_status pxf_camera_source_open(pxf_video *video, pxf_error *error);

#endif
