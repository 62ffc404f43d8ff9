/* What cameras offer, and the choice among it. */
#ifndef PXF_VIDEO_CAMERA_H
#define PXF_VIDEO_CAMERA_H

#include "video/stream.h"

#include <errno.h>

enum { PXF_MAX_CAMERA_MODES = 256 };

typedef struct pxf_camera {
    char name[160];
    pxf_camera_mode modes[PXF_MAX_CAMERA_MODES];
    uint32_t codes[PXF_MAX_CAMERA_MODES]; /* the driver's own, for each mode's format */
    int32_t mode_count;
} pxf_camera;

/* Asks a V4L2 device, without starting it. A camera that takes any size in a range gets common
 * sizes, and `width` by `height`. Returns 0 or an errno value: ENOTTY for what is no camera, and
 * ENOTSUP for one that is described but cannot be captured from. */
int pxf_v4l2_describe(const char *path, int32_t width, int32_t height, pxf_camera *camera);

/* Sets the video's colour tags, and the matrix and range of its frames, to what the device declares
 * for a mode. libavdevice never asks. */
void pxf_v4l2_ask_colours(const char *path, const pxf_camera *camera, const pxf_camera_mode *mode,
                          pxf_video *video);

/* The best mode for the size and rate in `options`, with the rate to ask for. */
pxf_camera_mode pxf_camera_choose(const pxf_camera *camera, const pxf_video_options *options);

/* Why a camera failed with this errno value, in words that say what to do. NULL if we have none. */
static inline const char *pxf_camera_problem(int cause)
{
    switch (cause) {
    case EBUSY:
        return "the camera is busy: another program is using it";
    case EACCES:
    case EPERM:
        return "no permission to use the camera: its owner is usually the group \"video\"";
    case ENOENT:
        return "there is no such camera: `pixfuse devices` lists those that are plugged in";
    case ENODEV:
    case ENXIO:
        return "the camera is unplugged";
    case ENOTTY:
        return "this device does not capture pictures: `pixfuse devices` lists those that do";
    case ENOTSUP:
        return "the camera has only V4L2's multi-planar interface, which is not supported: pipe "
               "its frames in, as Y4M from GStreamer";
    case ENOSPC:
        return "the camera's USB bus has no room for this mode";
    case ETIMEDOUT:
        return "the camera sends no frames";
    default:
        return NULL;
    }
}

#endif
