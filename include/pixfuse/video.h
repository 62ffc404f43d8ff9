/* Video: pull frames from a file, URL, pipe, numbered sequence or camera, and push frames to a
 * file, pipe or sequence. One thread at a time may use a source or a sink. Strings in options are
 * needed only during the call; callbacks, their `user` and `option_names`, until the close. Leave
 * `reserved` zero. */
#ifndef PIXFUSE_VIDEO_H
#define PIXFUSE_VIDEO_H

#include <pixfuse/image.h>

typedef struct pxf_video pxf_video;
typedef struct pxf_video_sink pxf_video_sink;

typedef struct pxf_ratio {
    int32_t numerator, denominator; /* 0/0: unknown, or the default */
} pxf_ratio;

typedef enum pxf_video_kind {
    PXF_VIDEO_NONE = 0, /* a still image, a folder, or nothing that can be read */
    PXF_VIDEO_FILE = 1, /* an animation too */
    PXF_VIDEO_PIPE = 2,
    PXF_VIDEO_URL = 3,
    PXF_VIDEO_SEQUENCE = 4, /* "frame_%04d.png" */
    PXF_VIDEO_CAMERA = 5,   /* "/dev/video0", "dshow:NAME", "avfoundation:NAME" */
} pxf_video_kind;

/* Judges by the name and a file's first bytes, and loads nothing. A pipe cannot be looked at
 * without using it up, so "-" and every named pipe give PXF_VIDEO_PIPE. Every GIF counts as
 * video, and no JPEG XL: pxf_file_describe tells for certain whether an image has frames. */
PXF_API pxf_video_kind pxf_video_detect(const char *input);

/* --- Sources --- */

/* Each frame is made whole from its first field, and from other fields where nothing moves. */
typedef enum pxf_deinterlace {
    PXF_DEINTERLACE_OFF = 0,
    PXF_DEINTERLACE_TAGGED = 1, /* the frames that say they are interlaced */
    PXF_DEINTERLACE_TOP = 2,    /* all frames, with this field as the first */
    PXF_DEINTERLACE_BOTTOM = 3,
} pxf_deinterlace;

typedef struct pxf_video_options {
    size_t size;
    int32_t width, height; /* picks a camera's mode; 0: the largest that runs smoothly */
    pxf_ratio rate;      /* picks a camera's mode, or the rate of a sequence (25) or an animation */
    int32_t threads;     /* for decoding; 0: one for each core */
    uint64_t max_pixels; /* in one frame; 0: 2^28 */
    /* Asked often, from any thread, while a call waits. True makes it fail as CANCELLED. */
    bool (*cancelled)(void *user);
    void *user;
    pxf_log log;
    /* In seconds: read only the frames whose time is from `start` up to, but not including,
     * `start + duration`. A duration of 0 means to the end. A source that cannot seek is read up to
     * the start. Frames keep their times and indices, and the description is of the whole video. */
    double start, duration;
    const pxf_option_name *option_names;
    /* Above 0: frames come at this rate from `start` on. A video drops or repeats its own, as each
     * is the one that is showing then. For any other source it stands for `rate`. */
    double fps;
    pxf_deinterlace deinterlace;
} pxf_video_options;

typedef struct pxf_video_info {
    pxf_video_kind kind;
    pxf_image shape; /* of the first frame as stored, with no pixels; later frames may differ */
    char container[32], codec[32];
    pxf_ratio rate;   /* frames a second, on average */
    pxf_ratio aspect; /* a pixel's width to its height */
    double duration;  /* seconds; 0 if unknown */
    int64_t frames;   /* 0 if unknown */
    int32_t rotation; /* to show a frame, turn it clockwise by 0, 90, 180 or 270 degrees, */
    bool mirrored;    /* and then swap left and right if this is set */
    bool seekable;
    int32_t primaries, transfer; /* ITU-T H.273 codes; 2 if untagged */
    int32_t audio_tracks, subtitle_tracks;
    double peak;     /* of PQ, in cd/m²: its MaxCLL, else its mastering display's; or 0 */
    bool interlaced; /* by the first frame's tag */
    uint64_t reserved[6];
} pxf_video_info;

typedef struct pxf_frame {
    pxf_image image;  /* on the host */
    double time;      /* seconds from the start of the video */
    double duration;  /* seconds; 0 if unknown */
    int64_t index;    /* from 0; after a seek in a file, worked out from the time and the rate */
    pxf_ratio aspect; /* a pixel's width to its height, which may change with the size */
    uint64_t reserved[4];
} pxf_frame;

/* `input` is a path, "-" for standard input, a URL, a numbered pattern or a camera. */
PXF_API pxf_status pxf_video_open(const char *input, const pxf_video_options *options,
                                  pxf_video **video, pxf_error *error);

/* Accepts NULL. */
PXF_API void pxf_video_close(pxf_video *video);

/* Valid while the source is. */
PXF_API const pxf_video_info *pxf_video_describe(const pxf_video *video);

/* Its tracks, tags and side data, as far as it has been read. Free the list with pxf_free. */
struct pxf_file_part;
PXF_API pxf_status pxf_video_parts(const pxf_video *video, struct pxf_file_part **parts,
                                   int32_t *count, pxf_error *error);

/* Sets `frame` to the next frame, or to NULL at the end. The source owns it, and it is valid until
 * the next read, seek or close. A camera gives its newest frame, and waits if there is none. */
PXF_API pxf_status pxf_video_read(pxf_video *video, const pxf_frame **frame, pxf_error *error);

/* The next read gives the frame that is showing at `seconds`; past the end, the last one. */
PXF_API pxf_status pxf_video_seek(pxf_video *video, double seconds, pxf_error *error);

/* How many of a camera's frames were passed over for newer ones. Any thread may ask. */
PXF_API int64_t pxf_video_dropped(const pxf_video *video);

/* --- Sinks --- */

typedef struct pxf_video_sink_options {
    size_t size;
    const char *format; /* "mp4", "y4m", "png"...; NULL: from the extension */
    const char *codec;  /* an FFmpeg codec or encoder; NULL: one that plays widely */
    int32_t quality;    /* 1 to 100; 0: the default */
    const char *const *encoder_options; /* "key=value" strings, ended by NULL */
    pxf_ratio rate;                     /* the nominal rate; by default the source's, else 25 */
    /* Gives the rate, aspect, rotation and colour tags. If nothing has been read from it yet, its
     * audio and subtitles are carried over as it is read, which another thread may do. It must
     * outlive the sink. If it has a `start`, the output's times count from its first frame. May be
     * NULL. */
    pxf_video *source;
    bool strip; /* leave out the source's titles, dates and other metadata */
    pxf_log log;
    pxf_listener listener;
    const pxf_option_name *option_names;
} pxf_video_sink_options;

/* `output` is a path, a numbered pattern, or "-" for standard output. `shape` has the frames' size,
 * and the type and layout that they would best keep. A file appears only once it is finished. */
PXF_API pxf_status pxf_video_sink_open(const char *output, const pxf_image *shape,
                                       const pxf_video_sink_options *options, pxf_video_sink **sink,
                                       pxf_error *error);

/* The shape that is written without conversion: run chains into this. Valid while the sink is. */
PXF_API const pxf_image *pxf_video_sink_shape(const pxf_video_sink *sink);

/* Takes a host image of any type and layout, and fits one of another size into the picture. The
 * pixels are not kept. Times should rise; `index` is ignored. */
PXF_API pxf_status pxf_video_sink_write(pxf_video_sink *sink, const pxf_frame *frame,
                                        pxf_error *error);

/* Completes the output and puts it in place. Only pxf_video_sink_close may follow. */
PXF_API pxf_status pxf_video_sink_finish(pxf_video_sink *sink, pxf_error *error);

/* Discards an output that was not finished, leaving any older file as it was. Accepts NULL. */
PXF_API void pxf_video_sink_close(pxf_video_sink *sink);

/* --- Cameras --- */

typedef struct pxf_camera_mode {
    int32_t width, height;
    pxf_ratio rate;  /* the highest at this size */
    char format[16]; /* "mjpeg", "yuyv422", "nv12"... */
    uint64_t reserved[2];
} pxf_camera_mode;

typedef struct pxf_camera_info {
    char id[64]; /* what pxf_video_open takes */
    char name[160];
    char problem[160]; /* why it cannot be used, such as a missing permission; else empty */
    const pxf_camera_mode *modes;
    int32_t mode_count;
    uint64_t reserved[4];
} pxf_camera_info;

/* Lists V4L2 cameras without starting any. One pxf_free frees the list and its modes. */
PXF_API pxf_status pxf_camera_list(pxf_camera_info **cameras, int32_t *count, pxf_error *error);

#endif
