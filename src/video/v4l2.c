/* Asks a V4L2 device for its modes and colours. libavdevice captures, but only prints what a camera
 * offers. */
#include "video/camera.h"

#if __has_include(<linux/videodev2.h>)

#include <fcntl.h>
#include <linux/videodev2.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Ends the lists of a faulty driver. */
enum { MAX_ENTRIES = 256 };

static const struct {
    uint32_t code;
    const char *name; /* FFmpeg's */
} formats[] = {
    {V4L2_PIX_FMT_YUYV, "yuyv422"},    {V4L2_PIX_FMT_UYVY, "uyvy422"},
    {V4L2_PIX_FMT_NV12, "nv12"},       {V4L2_PIX_FMT_YUV420, "yuv420p"},
    {V4L2_PIX_FMT_YVU420, "yuv420p"},  {V4L2_PIX_FMT_YUV422P, "yuv422p"},
    {V4L2_PIX_FMT_RGB24, "rgb24"},     {V4L2_PIX_FMT_BGR24, "bgr24"},
    {V4L2_PIX_FMT_BGR32, "bgr0"},      {V4L2_PIX_FMT_RGB565, "rgb565le"},
    {V4L2_PIX_FMT_GREY, "gray"},       {V4L2_PIX_FMT_Y16, "gray16le"},
    {V4L2_PIX_FMT_MJPEG, "mjpeg"},     {V4L2_PIX_FMT_JPEG, "mjpeg"},
    {V4L2_PIX_FMT_H264, "h264"},       {V4L2_PIX_FMT_NV12M, "nv12"},
    {V4L2_PIX_FMT_YUV420M, "yuv420p"},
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
    camera->codes[camera->mode_count] = about->code;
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
    /* A device that takes frames too is a codec or a scaler. */
    bool planar = !(own & (V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_VIDEO_OUTPUT_MPLANE)) &&
                  own & V4L2_CAP_VIDEO_CAPTURE_MPLANE;
    if (!(own & V4L2_CAP_VIDEO_CAPTURE) && !planar)
        return ENOTTY;
    snprintf(about->camera->name, sizeof about->camera->name, "%.*s", (int)sizeof abilities.card,
             (const char *)abilities.card);
    struct v4l2_fmtdesc entry = {.type = planar ? V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE
                                                : V4L2_BUF_TYPE_VIDEO_CAPTURE};
    for (; entry.index < MAX_ENTRIES && ask(about->descriptor, VIDIOC_ENUM_FMT, &entry);
         entry.index++)
        for (size_t i = 0; i < PXF_COUNT(formats); i++)
            if (formats[i].code == entry.pixelformat) {
                about->code = formats[i].code;
                about->format = formats[i].name;
                add_sizes(about);
            }
    return planar ? ENOTSUP : 0;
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

/* --- Colours --- */

/* Codes of ITU-T H.273. */
static int32_t primaries_of(uint32_t space)
{
    static const uint8_t codes[] = {
        [V4L2_COLORSPACE_SRGB] = 1,          [V4L2_COLORSPACE_JPEG] = 1,
        [V4L2_COLORSPACE_REC709] = 1,        [V4L2_COLORSPACE_470_SYSTEM_M] = 4,
        [V4L2_COLORSPACE_470_SYSTEM_BG] = 5, [V4L2_COLORSPACE_SMPTE170M] = 6,
        [V4L2_COLORSPACE_SMPTE240M] = 7,     [V4L2_COLORSPACE_BT2020] = 9,
        [V4L2_COLORSPACE_DCI_P3] = 11};
    return space < PXF_COUNT(codes) && codes[space] ? codes[space] : PXF_UNTAGGED;
}

static int32_t transfer_of(uint32_t function)
{
    static const uint8_t codes[] = {[V4L2_XFER_FUNC_709] = 1,
                                    [V4L2_XFER_FUNC_SMPTE240M] = 7,
                                    [V4L2_XFER_FUNC_NONE] = 8,
                                    [V4L2_XFER_FUNC_SRGB] = 13,
                                    [V4L2_XFER_FUNC_SMPTE2084] = PXF_H273_PQ};
    return function < PXF_COUNT(codes) && codes[function] ? codes[function] : PXF_UNTAGGED;
}

static pxf_yuv_matrix matrix_of(uint32_t encoding)
{
    switch (encoding) {
    case V4L2_YCBCR_ENC_709:
    case V4L2_YCBCR_ENC_XV709:
        return PXF_MATRIX_BT709;
    case V4L2_YCBCR_ENC_BT2020:
    case V4L2_YCBCR_ENC_BT2020_CONST_LUM:
        return PXF_MATRIX_BT2020;
    case V4L2_YCBCR_ENC_SMPTE240M:
        return PXF_MATRIX_SMPTE240;
    default:
        return PXF_MATRIX_BT601;
    }
}

/* What a driver leaves at zero follows from the colour space. */
static void take_colours(const struct v4l2_pix_format *format, pxf_video *video)
{
    uint32_t space = format->colorspace;
    uint32_t encoding = format->ycbcr_enc ? format->ycbcr_enc : V4L2_MAP_YCBCR_ENC_DEFAULT(space);
    uint32_t range = format->quantization ? format->quantization
                                          : V4L2_MAP_QUANTIZATION_DEFAULT(false, space, encoding);
    video->frame.image.matrix = matrix_of(encoding);
    video->frame.image.range =
        range == V4L2_QUANTIZATION_FULL_RANGE ? PXF_RANGE_FULL : PXF_RANGE_LIMITED;
    video->info.primaries = primaries_of(space);
    if (format->xfer_func || space != V4L2_COLORSPACE_DEFAULT)
        video->info.transfer =
            transfer_of(format->xfer_func ? format->xfer_func : V4L2_MAP_XFER_FUNC_DEFAULT(space));
}

void pxf_v4l2_ask_colours(const char *path, const pxf_camera *camera, const pxf_camera_mode *mode,
                          pxf_video *video)
{
    int descriptor = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return;
    /* Colours may differ among modes, so this one is set. Without any, the present one counts. */
    struct v4l2_format format = {.type = V4L2_BUF_TYPE_VIDEO_CAPTURE,
                                 .fmt.pix = {.width = (uint32_t)mode->width,
                                             .height = (uint32_t)mode->height,
                                             .priv = V4L2_PIX_FMT_PRIV_MAGIC}};
    for (int32_t i = 0; i < camera->mode_count; i++)
        if (strcmp(camera->modes[i].format, mode->format) == 0)
            format.fmt.pix.pixelformat = camera->codes[i];
    if (ask(descriptor, format.fmt.pix.pixelformat ? VIDIOC_S_FMT : VIDIOC_G_FMT, &format))
        take_colours(&format.fmt.pix, video);
    close(descriptor);
}

#else

void pxf_v4l2_ask_colours(const char *path, const pxf_camera *camera, const pxf_camera_mode *mode,
                          pxf_video *video)
{
    (void)path, (void)camera, (void)mode, (void)video;
}

int pxf_v4l2_describe(const char *path, int32_t width, int32_t height, pxf_camera *camera)
{
    (void)path, (void)width, (void)height, (void)camera;
    return ENOENT;
}

#endif
