/* The part of a job that runs a chain over frames. */
#ifndef PXF_JOB_VIDEO_JOB_H
#define PXF_JOB_VIDEO_JOB_H

#include <pixfuse/chain.h>
#include <pixfuse/video.h>

typedef struct pxf_video_progress {
    int64_t frames, total_frames; /* the total is 0 if unknown */
    int64_t dropped;
    double fraction; /* 0 to 1; negative if unknown */
} pxf_video_progress;

/* One input and one output, whose names are final but for a frame number such as "%04d" and
 * "%%". What is zero takes its default. */
typedef struct pxf_video_job {
    pxf_chain *chain;
    const char *input; /* NULL: opaque black of width by height */
    /* Of an input that is a pipe: its descriptor, and the bytes that were already read from it.
     * With `head` NULL the input is opened by name. The descriptor is not closed. */
    const uint8_t *head;
    size_t head_length;
    int descriptor;
    const char *output;
    const char *format;
    int32_t width, height; /* for no input, or a camera's mode */
    int64_t frames;        /* the most to process */
    pxf_ratio rate;
    bool has_depth;
    pxf_type depth;
    const char *codec;
    int32_t quality;
    const char *const *encoder_options; /* "key=value", ended by NULL */
    bool strip;
    uint64_t max_pixels;
    pxf_log log;
    /* Called after each frame, from one thread at a time. May be NULL. */
    void (*progress)(void *user, const pxf_video_progress *progress);
    /* Asked often, from any thread. Once true, the frames so far become a finished file, and the
     * run returns PXF_OK for a camera, pipe or URL, and else PXF_ERROR_CANCELLED. May be NULL. */
    bool (*cancelled)(void *user);
    void *user;
} pxf_video_job;

/* Whether a pipe or file that begins with these bytes (512 are enough) holds video. */
bool pxf_video_sniff(const uint8_t *head, size_t length);

/* Whether `format`, or without one the extension of `output`, names a video container, or `output`
 * holds a frame number. */
bool pxf_video_output(const char *output, const char *format);

/* Whether the job is for pxf_video_job_run: its output is video, or its input is. An input that is
 * a pipe is judged by `head`. A video into a still format gives its first frame, and a still image
 * into a video is repeated for `frames` frames. */
bool pxf_video_job_wanted(const pxf_video_job *job);

pxf_status pxf_video_job_run(const pxf_video_job *job, pxf_error *error);

#endif
