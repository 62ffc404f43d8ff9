/* What counts as video, judged without loading any module. */
#ifndef PXF_VIDEO_DETECT_H
#define PXF_VIDEO_DETECT_H

#include "formats/input.h"

#include <pixfuse/video.h>

enum { PXF_VIDEO_HEAD_BYTES = 512 };

/* By the signature in `head`, and failing that by the name. `head` is NULL if `path` does not exist
 * or is a device. */
pxf_video_kind pxf_video_classify(const char *path, const uint8_t *head, size_t head_length);

typedef struct pxf_container {
    const char *names;    /* extensions, and what `format` may say */
    const char *muxer;    /* FFmpeg's name; NULL for Y4M, which is ours */
    const char *encoders; /* the first that exists is the default; NULL leaves it to the muxer */
    bool rotates;         /* players honour a rotation tag in it */
} pxf_container;

/* By `format`, or without one by the extension of `output`. NULL if that is no video container. */
const pxf_container *pxf_container_find(const char *output, const char *format);

/* Motion JPEG begins as a still image does, so only its name tells. */
bool pxf_video_named_mjpeg(const char *path);

/* A burst or an animation in HEIC. FFmpeg reads its frames, and libheif only its still picture. */
bool pxf_video_is_heif_sequence(pxf_input *input);

/* The FFmpeg device that captures from a camera, and the camera's name there. Else NULL. */
const char *pxf_camera_driver(const char *input, const char **device);

#endif
