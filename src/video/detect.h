/* What counts as video, judged without loading any module. */
#ifndef PXF_VIDEO_DETECT_H
#define PXF_VIDEO_DETECT_H

#include <pixfuse/video.h>

enum { PXF_VIDEO_HEAD_BYTES = 512 };

/* A pipe whose first bytes have been read already. It stays the caller's to close. */
typedef struct pxf_video_pipe {
    int descriptor;
    const uint8_t *head;
    size_t head_length;
} pxf_video_pipe;

/* By the signature in `head`, and failing that by the name. `head` is NULL if `path` does not exist
 * or is a device. */
pxf_video_kind pxf_video_classify(const char *path, const uint8_t *head, size_t head_length);

/* Whether `format`, or without one the extension of `output`, names a video container. */
bool pxf_video_container(const char *output, const char *format);

#endif
