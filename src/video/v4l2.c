/* Asks a V4L2 device for its modes. libavdevice captures, but only prints what a camera offers. */
#include "video/camera.h"

#if __has_include(<linux/videodev2.h>)

#include <fcntl.h>
#include <linux/videodev2.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Ends the lists of a faulty driver. */
enum { MAX_ENTRIES = 256 };

static const struct {
    uint32_t code;
    const char *name; /* FFmpeg's */
} formats[] = {
    {V4L2_PIX_FMT_YUYV, "yuyv422"},   {V4L2_PIX_FMT_UYVY, "uyvy422"},
    {V4L2_PIX_FMT_NV12, "nv12"},      {V4L2_PIX_FMT_YUV420, "yuv420p"},
    {V4L2_PIX_FMT_YVU420, "yuv420p"}, {V4L2_PIX_FMT_YUV422P, "yuv422p"},
    {V4L2_PIX_FMT_RGB24, "rgb24"},    {V4L2_PIX_FMT_BGR24, "bgr24"},
    {V4L2_PIX_FMT_BGR32, "bgr0"},     {V4L2_PIX_FMT_RGB565, "rgb565le"},
    {V4L2_PIX_FMT_GREY, "gray"},      {V4L2_PIX_FMT_Y16, "gray16le"},
    {V4L2_PIX_FMT_MJPEG, "mjpeg"},    {V4L2_PIX_FMT_JPEG, "mjpeg"},
    {V4L2_PIX_FMT_H264, "h264"},
};

typedef struct query {
    int descriptor;
    uint32_t code;
    const char *format;
    uint32_t asked[2];
    pxf_camera *camera;
} query;

static bool ask(int descriptor, unsigned long request, void *answer)
{
    int result;
    do
        result = ioctl(descriptor, request, answer);
    while (result < 0 && errno == EINTR);
    return result == 0;
}

static pxf_ratio highest_rate(const query *about, uint32_t width, uint32_t height)
{
    pxf_ratio highest = {0};
    struct v4l2_frmivalenum entry = {.pixel_format = about->code, .width = width, .height = height};
    for (; entry.index < MAX_ENTRIES && ask(about->descriptor, VIDIOC_ENUM_FRAMEINTERVALS, &entry);
         entry.index++) {
        struct v4l2_fract interval =
            entry.type == V4L2_FRMIVAL_TYPE_DISCRETE ? entry.discrete : entry.stepwise.min;
        pxf_ratio rate = {(int32_t)interval.denominator, (int32_t)interval.numerator};
        if (pxf_ratio_value(rate) > pxf_ratio_value(highest))
            highest = rate;
    }
    return highest;
}

static void add_mode(const query *about, uint32_t width, uint32_t height)
{
    pxf_camera *camera = about->camera;
    if (camera->mode_count == PXF_MAX_CAMERA_MODES || !width || !height || width > PXF_MAX_SIDE ||
        height > PXF_MAX_SIDE)
        return;
    pxf_camera_mode *mode = &camera->modes[camera->mode_count++];
    *mode = (pxf_camera_mode){.width = (int32_t)width,
                              .height = (int32_t)height,
                              .rate = highest_rate(about, width, height)};
    snprintf(mode->format, sizeof mode->format, "%s", about->format);
}

static bool on_steps(uint32_t value, uint32_t least, uint32_t most, uint32_t step)
{
    return value >= least && value <= most && (value - least) % PXF_MAX(step, 1) == 0;
}

static void add_range(const query *about, const struct v4l2_frmsize_stepwise *range)
{
    const uint32_t sizes[][2] = {
        {640, 480}, {1280, 720}, {1920, 1080}, {3840, 2160}, {about->asked[0], about->asked[1]}};
    for (size_t i = 0; i < PXF_COUNT(sizes); i++) {
        uint32_t width = sizes[i][0], height = sizes[i][1];
        if (on_steps(width, range->min_width, range->max_width, range->step_width) &&
            on_steps(height, range->min_height, range->max_height, range->step_height) &&
            (width != range->max_width || height != range->max_height))
            add_mode(about, width, height);
    }
    add_mode(about, range->max_width, range->max_height);
}

static void add_sizes(const query *about)
{
    struct v4l2_frmsizeenum entry = {.pixel_format = about->code};
    for (; entry.index < MAX_ENTRIES && ask(about->descriptor, VIDIOC_ENUM_FRAMESIZES, &entry);
         entry.index++)
        if (entry.type == V4L2_FRMSIZE_TYPE_DISCRETE)
            add_mode(about, entry.discrete.width, entry.discrete.height);
        else
            add_range(about, &entry.stepwise);
}

static int describe(query *about)
{
    struct v4l2_capability abilities = {0};
    if (!ask(about->descriptor, VIDIOC_QUERYCAP, &abilities))
        return errno == EINVAL ? ENOTTY : errno;
    uint32_t own = abilities.capabilities & V4L2_CAP_DEVICE_CAPS ? abilities.device_caps
                                                                 : abilities.capabilities;
    if (!(own & V4L2_CAP_VIDEO_CAPTURE))
        return ENOTTY;
    snprintf(about->camera->name, sizeof about->camera->name, "%.*s", (int)sizeof abilities.card,
             (const char *)abilities.card);
    struct v4l2_fmtdesc entry = {.type = V4L2_BUF_TYPE_VIDEO_CAPTURE};
    for (; entry.index < MAX_ENTRIES && ask(about->descriptor, VIDIOC_ENUM_FMT, &entry);
         entry.index++)
        for (size_t i = 0; i < PXF_COUNT(formats); i++)
            if (formats[i].code == entry.pixelformat) {
                about->code = formats[i].code;
                about->format = formats[i].name;
                add_sizes(about);
            }
    return 0;
}

int pxf_v4l2_describe(const char *path, int32_t width, int32_t height, pxf_camera *camera)
{
    camera->name[0] = '\0';
    camera->mode_count = 0;
    query about = {.descriptor = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC),
                   .asked = {(uint32_t)width, (uint32_t)height},
                   .camera = camera};
    if (about.descriptor < 0)
        return errno;
    int cause = describe(&about);
    close(about.descriptor);
    return cause;
}

#else

int pxf_v4l2_describe(const char *path, int32_t width, int32_t height, pxf_camera *camera)
{
    (void)path, (void)width, (void)height, (void)camera;
    return ENOENT;
}

#endif
