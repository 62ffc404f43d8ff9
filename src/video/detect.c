#include "video/detect.h"

#include "base/error.h"
#include "formats/boxes.h"
#include "formats/bytes.h"
#include "formats/input.h"
#include "video/pattern.h"
#include "video/words.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>
#ifdef __linux__
#include <sys/sysmacros.h>
#endif

#define H264 "libx264 libopenh264"
#define AV1 "libsvtav1 libaom-av1"

static const pxf_container containers[] = {
    {"y4m yuv4mpegpipe", NULL, NULL, false},
    {"mp4 m4v", "mp4", H264 " mpeg4", true},
    {"mov", "mov", H264 " mpeg4", true},
    {"3gp", "3gp", H264 " mpeg4", true},
    {"mkv matroska", "matroska", H264 " libvpx-vp9 mpeg4", false},
    {"webm", "webm", "libvpx-vp9 libvpx " AV1, false},
    {"avi", "avi", H264 " mpeg4", false},
    {"ts m2ts mts mpegts", "mpegts", H264 " mpeg2video", false},
    {"mpg mpeg vob", "vob", "mpeg2video", false},
    {"flv", "flv", H264 " flv", false},
    {"nut", "nut", H264 " mpeg4", false},
    {"ivf", "ivf", "libvpx-vp9 libvpx " AV1, false},
    {"h264 264", "h264", H264, false},
    {"hevc h265 265", "hevc", "libx265", false},
    {"ogv", "ogv", "libtheora libvpx", false},
    {"wmv asf", "asf", "wmv2", false},
    {"mxf", "mxf", NULL, false},
    {"mjpeg mjpg", "mjpeg", NULL, false},
};

static const char *extension_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot + 1 : "";
}

const pxf_container *pxf_container_find(const char *output, const char *format)
{
    const char *name = format ? format : extension_of(output);
    for (size_t i = 0; i < PXF_COUNT(containers); i++)
        if (pxf_word_listed(containers[i].names, name))
            return &containers[i];
    return NULL;
}

bool pxf_video_named_mjpeg(const char *path)
{
    const pxf_container *named = pxf_container_find(path, NULL);
    return named && named->muxer && strcmp(named->muxer, "mjpeg") == 0;
}

static const char *after_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool is_v4l2_node(const struct stat *file)
{
#ifdef __linux__
    enum { V4L2_MAJOR = 81 };
    return S_ISCHR(file->st_mode) && major(file->st_rdev) == V4L2_MAJOR;
#else
    (void)file;
    return false;
#endif
}

const char *pxf_camera_driver(const char *input, const char **device)
{
    static const char *const drivers[] = {"v4l2", "dshow", "avfoundation"};
    struct stat file;
    bool exists = stat(input, &file) == 0;
    *device = input;
    if (after_prefix(input, "/dev/video") || after_prefix(input, "/dev/v4l/") ||
        (exists && is_v4l2_node(&file)))
        return drivers[0];
    for (size_t i = 0; !exists && i < PXF_COUNT(drivers); i++) {
        const char *rest = after_prefix(input, drivers[i]);
        if (rest && rest[0] == ':') {
            *device = rest + 1;
            return drivers[i];
        }
    }
    return NULL;
}

static bool is_url(const char *input)
{
    size_t scheme = 0;
    while (isalnum((unsigned char)input[scheme]))
        scheme++;
    return scheme > 1 && after_prefix(input + scheme, "://");
}

static bool holds(const uint8_t *head, size_t length, size_t offset, const char *text, size_t size)
{
    return length >= offset + size && memcmp(head + offset, text, size) == 0;
}

#define HOLDS(offset, text) holds(head, length, offset, text, sizeof(text) - 1)

static bool has_video_signature(const uint8_t *head, size_t length)
{
    pxf_brands brands = pxf_brands_read(head, length);
    if (HOLDS(4, "ftyp")) /* HEIF and AVIF photographs use the same boxes */
        return (!brands.picture || brands.sequence) && !HOLDS(8, "crx ");
    bool transport = (HOLDS(0, "G") && HOLDS(188, "G") && HOLDS(376, "G")) ||
                     (HOLDS(4, "G") && HOLDS(196, "G") && HOLDS(388, "G"));
    return transport || HOLDS(0, "YUV4MPEG2") || HOLDS(4, "moov") || HOLDS(4, "mdat") ||
           HOLDS(4, "wide") || HOLDS(0, "\x1a\x45\xdf\xa3") || HOLDS(8, "AVI ") ||
           HOLDS(0, "\0\0\1\xba") || HOLDS(0, "\0\0\1\xb3") || HOLDS(0, "\0\0\0\1") ||
           HOLDS(0, "FLV\1") || HOLDS(0, "OggS") || HOLDS(0, "nut/multimedia") ||
           HOLDS(0, "DKIF") || HOLDS(0, "\x30\x26\xb2\x75") || HOLDS(0, "\x06\x0e\x2b\x34") ||
           HOLDS(0, "#EXTM3U") || HOLDS(0, "ffconcat");
}

pxf_video_kind pxf_video_classify(const char *path, const uint8_t *head, size_t head_length)
{
    if (head) {
        bool named = pxf_container_find(path, NULL) ||
                     pxf_word_listed("m2v dv rm rmvb obu m3u8", extension_of(path));
        return named || has_video_signature(head, head_length) ? PXF_VIDEO_FILE : PXF_VIDEO_NONE;
    }
    const char *device;
    struct stat file;
    if (pxf_camera_driver(path, &device))
        return PXF_VIDEO_CAMERA;
    if (stat(path, &file) == 0)
        return PXF_VIDEO_NONE;
    if (is_url(path))
        return PXF_VIDEO_URL;
    return pxf_pattern_numbered(path) && !pxf_container_find(path, NULL) ? PXF_VIDEO_SEQUENCE
                                                                         : PXF_VIDEO_NONE;
}

/* As far as the first bytes tell. Only a walk through a GIF would, so every GIF counts. */
static bool is_animation(pxf_input *input, const uint8_t *head, size_t length)
{
    enum { WEBP_FLAGS = 20, WEBP_ANIMATED = 2 };
    if (HOLDS(0, "\x89PNG")) {
        uint8_t chunk[8];
        for (int64_t at = 8; pxf_input_read_at(input, at, chunk, sizeof chunk, NULL) == PXF_OK &&
                             memcmp(chunk + 4, "IDAT", 4) != 0;
             at += 12 + (int64_t)pxf_get_be(chunk, 4))
            if (memcmp(chunk + 4, "acTL", 4) == 0)
                return true;
    }
    return HOLDS(0, "GIF8") || HOLDS(4, "ftypavis") ||
           (HOLDS(8, "WEBPVP8X") && length > WEBP_FLAGS && head[WEBP_FLAGS] & WEBP_ANIMATED);
}

bool pxf_video_is_heif_sequence(pxf_input *input)
{
    const uint8_t *head;
    size_t length;
    if (pxf_input_peek(input, PXF_BOX_HEAD, &head, &length, NULL) != PXF_OK || !HOLDS(4, "ftyp") ||
        pxf_input_peek(input, PXF_BRANDS_BYTES, &head, &length, NULL) != PXF_OK)
        return false;
    pxf_brands brands = pxf_brands_read(head, length);
    return brands.sequence && !brands.av1;
}

pxf_video_kind pxf_video_detect(const char *input)
{
    if (!input)
        return PXF_VIDEO_NONE;
    struct stat file;
    bool exists = stat(input, &file) == 0;
    if (strcmp(input, "-") == 0 || (exists && (S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode))))
        return PXF_VIDEO_PIPE;
    if (!exists || !S_ISREG(file.st_mode))
        return pxf_video_classify(input, NULL, 0);
    pxf_input *opened = NULL;
    const uint8_t *head;
    size_t length;
    pxf_video_kind kind = PXF_VIDEO_NONE;
    if (pxf_input_open(input, &opened, NULL) == PXF_OK &&
        pxf_input_peek(opened, PXF_VIDEO_HEAD_BYTES, &head, &length, NULL) == PXF_OK)
        kind = is_animation(opened, head, length) ? PXF_VIDEO_FILE
                                                  : pxf_video_classify(input, head, length);
    pxf_input_close(opened);
    return kind;
}
