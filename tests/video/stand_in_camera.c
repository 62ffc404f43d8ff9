/* A preloaded library that plays V4L2 devices. It answers for every /dev/video*, so that no real
 * camera is touched. Frames come in real time and wait in order, as in a driver; the luma of a raw
 * one is its number, and a JPEG one is the file that $STAND_IN_JPEG names. $STAND_IN_COLOUR
 * has numbers: the colorspace, ycbcr_enc and quantization to declare, and a Y, U and V to send. */
#undef _FILE_OFFSET_BITS /* which would rename open */
#undef _FORTIFY_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <linux/videodev2.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* By the number in the device's name. */
enum {
    WEBCAM,
    METADATA,
    BUSY,
    FORBIDDEN,
    UNPLUGGED_LATER,
    INTERRUPTING,
    SILENT,
    MULTI_PLANAR,
    DEVICES
};
enum { BUFFERS = 16, BUFFER_BYTES = 1 << 18, LAST_FRAME = 45, MODES = 4 };

static const struct mode {
    uint32_t format, width, height, rate;
} modes[MODES] = {
    {V4L2_PIX_FMT_YUYV, 160, 120, 30},
    {V4L2_PIX_FMT_YUYV, 320, 240, 5},
    {V4L2_PIX_FMT_MJPEG, 160, 120, 30},
    {V4L2_PIX_FMT_MJPEG, 320, 240, 30},
};

/* One device is open at a time. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int descriptor = -1;
static struct camera {
    long number;
    const struct mode *mode;
    uint32_t rate, next_frame;
    bool queued[BUFFERS];
    double start;
} camera;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static const struct mode *find_mode(uint32_t format, uint32_t width, uint32_t height)
{
    for (int i = 0; i < MODES; i++)
        if (modes[i].format == format && modes[i].width == width && modes[i].height == height)
            return &modes[i];
    return NULL;
}

enum { SPACE, ENCODING, QUANTIZATION, Y, U, V };

static uint32_t colour_setting(int which, uint32_t otherwise)
{
    char *rest = getenv("STAND_IN_COLOUR");
    uint32_t number = otherwise;
    for (int i = 0; rest && i <= which; i++)
        number = (uint32_t)strtoul(rest, &rest, 10);
    return number;
}

static uint32_t fill(uint32_t index)
{
    static unsigned char bytes[BUFFER_BYTES];
    size_t size = (size_t)2 * camera.mode->width * camera.mode->height;
    const char *jpeg = getenv("STAND_IN_JPEG");
    uint32_t luma = colour_setting(Y, camera.next_frame);
    const uint32_t pair[] = {luma, colour_setting(U, 128), luma, colour_setting(V, 128)};
    for (size_t i = 0; i < size; i++)
        bytes[i] = (unsigned char)pair[i % 4];
    if (camera.mode->format == V4L2_PIX_FMT_MJPEG) {
        FILE *file = jpeg ? fopen(jpeg, "rb") : NULL;
        size = file ? fread(bytes, 1, sizeof bytes, file) : 0;
        if (file)
            fclose(file);
    }
    return (uint32_t)pwrite(descriptor, bytes, size, (off_t)index * BUFFER_BYTES);
}

static int dequeue(struct v4l2_buffer *buffer)
{
    double time = camera.start + (camera.next_frame + 1.0) / camera.rate;
    if (camera.number == UNPLUGGED_LATER && camera.next_frame >= LAST_FRAME)
        return ENODEV;
    if (time > now() || camera.number == SILENT)
        return EAGAIN;
    for (buffer->index = 0; !camera.queued[buffer->index];)
        if (++buffer->index == BUFFERS)
            return EAGAIN;
    camera.queued[buffer->index] = false;
    buffer->bytesused = fill(buffer->index);
    buffer->flags = V4L2_BUF_FLAG_TIMESTAMP_MONOTONIC;
    buffer->timestamp.tv_sec = (time_t)time;
    buffer->timestamp.tv_usec = (suseconds_t)((time - (double)(time_t)time) * 1e6);
    buffer->sequence = camera.next_frame++;
    if (camera.number == INTERRUPTING && camera.next_frame == LAST_FRAME)
        kill(getpid(), SIGINT);
    return 0;
}

static int set_format(struct v4l2_pix_format *format, bool changing)
{
    if (changing && camera.number == BUSY)
        return EBUSY;
    const struct mode *asked = find_mode(format->pixelformat, format->width, format->height);
    camera.mode = changing && asked ? asked : camera.mode;
    camera.rate = camera.mode->rate;
    *format = (struct v4l2_pix_format){.width = camera.mode->width,
                                       .height = camera.mode->height,
                                       .pixelformat = camera.mode->format,
                                       .field = V4L2_FIELD_NONE,
                                       .colorspace = colour_setting(SPACE, V4L2_COLORSPACE_SRGB),
                                       .ycbcr_enc = colour_setting(ENCODING, 0),
                                       .quantization = colour_setting(QUANTIZATION, 0),
                                       .sizeimage = 2 * camera.mode->width * camera.mode->height};
    return 0;
}

static int set_rate(struct v4l2_captureparm *timing, bool changing)
{
    struct v4l2_fract asked = timing->timeperframe;
    if (changing && asked.denominator < asked.numerator * camera.mode->rate)
        camera.rate = camera.mode->rate / 2;
    *timing = (struct v4l2_captureparm){.capability = V4L2_CAP_TIMEPERFRAME,
                                        .timeperframe = {1, camera.rate}};
    return 0;
}

static int describe(uint32_t request, void *argument)
{
    if (request == VIDIOC_QUERYCAP) {
        uint32_t own = camera.number == METADATA       ? V4L2_CAP_META_CAPTURE
                       : camera.number == MULTI_PLANAR ? V4L2_CAP_VIDEO_CAPTURE_MPLANE
                                                       : V4L2_CAP_VIDEO_CAPTURE;
        *(struct v4l2_capability *)argument = (struct v4l2_capability){
            .card = "Stand-in",
            .capabilities = V4L2_CAP_DEVICE_CAPS | V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING,
            .device_caps = own | V4L2_CAP_STREAMING};
    } else if (request == VIDIOC_ENUM_FMT) {
        struct v4l2_fmtdesc *entry = argument;
        entry->pixelformat = entry->index ? V4L2_PIX_FMT_MJPEG : V4L2_PIX_FMT_YUYV;
        bool planar = entry->type == V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE;
        return entry->index < 2 && planar == (camera.number == MULTI_PLANAR) ? 0 : EINVAL;
    } else if (request == VIDIOC_ENUM_FRAMESIZES) {
        struct v4l2_frmsizeenum *entry = argument;
        entry->type = V4L2_FRMSIZE_TYPE_DISCRETE;
        entry->discrete = (struct v4l2_frmsize_discrete){modes[entry->index % 2].width,
                                                         modes[entry->index % 2].height};
        return entry->index < 2 ? 0 : EINVAL;
    } else if (request == VIDIOC_ENUM_FRAMEINTERVALS) {
        struct v4l2_frmivalenum *entry = argument;
        const struct mode *mode = find_mode(entry->pixel_format, entry->width, entry->height);
        if (!mode || entry->index > 1)
            return EINVAL;
        entry->type = V4L2_FRMIVAL_TYPE_DISCRETE;
        entry->discrete = (struct v4l2_fract){1, entry->index ? mode->rate : mode->rate / 2};
    } else if (request == VIDIOC_G_INPUT) {
        *(int *)argument = 0;
    } else if (request != VIDIOC_ENUMINPUT && request != VIDIOC_STREAMOFF) {
        return ENOTTY;
    }
    return 0;
}

static int control(uint32_t request, void *argument)
{
    struct v4l2_buffer *buffer = argument;
    switch (request) {
    case VIDIOC_G_FMT:
    case VIDIOC_S_FMT:
        return set_format(&((struct v4l2_format *)argument)->fmt.pix, request == VIDIOC_S_FMT);
    case VIDIOC_G_PARM:
    case VIDIOC_S_PARM:
        return set_rate(&((struct v4l2_streamparm *)argument)->parm.capture,
                        request == VIDIOC_S_PARM);
    case VIDIOC_REQBUFS:
        ((struct v4l2_requestbuffers *)argument)->count = BUFFERS;
        return 0;
    case VIDIOC_QUERYBUF:
        buffer->length = BUFFER_BYTES;
        buffer->m.offset = buffer->index * BUFFER_BYTES;
        return 0;
    case VIDIOC_QBUF:
        camera.queued[buffer->index % BUFFERS] = true;
        return 0;
    case VIDIOC_DQBUF:
        return dequeue(buffer);
    case VIDIOC_STREAMON:
        camera.start = now();
        return 0;
    default:
        return describe(request, argument);
    }
}

static int open_path(const char *path, int flags, va_list arguments)
{
    static const char prefix[] = "/dev/video";
    bool makes = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    if (strncmp(path, prefix, strlen(prefix)) != 0)
        return (int)syscall(SYS_openat, AT_FDCWD, path, flags, makes ? va_arg(arguments, int) : 0);
    long number = strtol(path + strlen(prefix), NULL, 10);
    if (number >= DEVICES || number == FORBIDDEN) {
        errno = number == FORBIDDEN ? EACCES : ENOENT;
        return -1;
    }
    /* The buffers are a file in memory, which the real mmap can map. */
    int memory = memfd_create("camera", MFD_CLOEXEC);
    if (memory < 0 || ftruncate(memory, (off_t)BUFFERS * BUFFER_BYTES) != 0)
        return -1;
    camera = (struct camera){.number = number, .mode = modes, .rate = modes->rate};
    descriptor = memory;
    return memory;
}

#define OPEN(name)                                                                                 \
    int name(const char *path, int flags, ...)                                                     \
    {                                                                                              \
        va_list arguments;                                                                         \
        va_start(arguments, flags);                                                                \
        int opened = open_path(path, flags, arguments);                                            \
        va_end(arguments);                                                                         \
        return opened;                                                                             \
    }
OPEN(open)
OPEN(open64)

/* What a fortified build calls when the flags are not constant. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
int __open64_2(const char *path, int flags);
int __open64_2(const char *path, int flags)
{
    return open64(path, flags, 0);
}
/* NOLINTEND(bugprone-reserved-identifier) */

int close(int closing)
{
    int ours = closing;
    atomic_compare_exchange_strong(&descriptor, &ours, -1);
    return (int)syscall(SYS_close, closing);
}

int ioctl(int target, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (target < 0 || target != descriptor)
        return (int)syscall(SYS_ioctl, target, request, argument);
    pthread_mutex_lock(&lock);
    int cause = control((uint32_t)request, argument);
    pthread_mutex_unlock(&lock);
    errno = cause;
    return cause ? -1 : 0;
}
