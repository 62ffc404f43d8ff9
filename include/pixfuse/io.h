/* Files: describe one, read or write a whole image, or stream one through a chain into another.
 * Paths are never patterns for images, and "-" is standard input or output. An input's format
 * comes from its content. An output is written beside its place and renamed when whole, unless it
 * is a pipe or a device. Any number of threads may call these functions at once. */
#ifndef PIXFUSE_IO_H
#define PIXFUSE_IO_H

#include <pixfuse/chain.h>
#include <pixfuse/video.h>

/* The most pixels that a file may have, unless `max_pixels` says otherwise. */
#define PXF_DEFAULT_MAX_PIXELS (UINT64_C(1) << 34)

typedef enum pxf_depth {
    PXF_DEPTH_AUTO = 0, /* the input's, or the nearest that the format has */
    PXF_DEPTH_8 = 1,
    PXF_DEPTH_16 = 2,
    PXF_DEPTH_FLOAT = 3,
} pxf_depth;

typedef enum pxf_transfer {
    /* A curve between linear files and integer ones, and tone mapping where HDR would be lost. */
    PXF_TRANSFER_AUTO = 0,
    PXF_TRANSFER_KEEP = 1,
} pxf_transfer;

/* The library owns it, and may add members at its end. */
typedef struct pxf_progress {
    int64_t done, total; /* rows of an image, or frames; `total` is 0 if unknown */
    bool frames;
    int64_t dropped; /* frames of a camera that came too fast */
} pxf_progress;

/* One of a chain's pictures, with or without its "$", and the file that it goes to or comes from.
 */
typedef struct pxf_named_file {
    const char *name;
    const char *path;
} pxf_named_file;

/* One struct for every function here; each takes the members that concern it. */
typedef struct pxf_io_options {
    size_t size;
    pxf_log log;
    /* Called often, from any thread but by one at a time. Returning false stops the job with
     * PXF_ERROR_CANCELLED: an image leaves no output, and a video a finished, shorter one. */
    bool (*progress)(void *user, const pxf_progress *progress);
    void *user;

    int32_t threads;         /* for decoding and encoding; 0: one for each core */
    uint64_t max_memory;     /* bytes of pixels held at once; 0: most of the machine's memory */
    uint64_t max_pixels;     /* 0: PXF_DEFAULT_MAX_PIXELS */
    uint64_t pixels_to_come; /* input pixels of the jobs after this one; "auto" counts them */

    int32_t page;          /* of a file with several pages or frames, from 1; 0: all that fit */
    int32_t width, height; /* with no input: the black image to start from; else a camera's mode */

    const char *format; /* "png", "y4m" and so on; NULL: by the output's extension */
    pxf_depth depth;
    int32_t quality; /* 1 to 100; 0: the default */
    pxf_transfer transfer;
    bool strip;        /* drop metadata, converting to sRGB if there is a profile */
    bool in_place;     /* the output may be the input, if no content is lost: see `discard` */
    bool plain_output; /* a name such as "a%d.png" is one file, not a numbered sequence */

    int64_t frames;                     /* video: stop after so many; 0: all */
    double fps;                         /* see pxf_video_options; 0: the default */
    const char *codec;                  /* an encoder's name; NULL: the container's usual one */
    const char *const *encoder_options; /* "key=value" strings, ending with NULL */

    pxf_listener listener; /* a chain's events go to its device's listener instead */
    const pxf_option_name *option_names;

    int16_t subsampling; /* of chroma: 444, 422 or 420; 0: by the quality */
    bool progressive;    /* show a coarse picture first */
    bool lossless;       /* in a format that may be lossy */
    bool strip_gps;      /* drop the place from the metadata, and keep the rest */
    bool srgb;           /* convert the colours to sRGB, and keep the metadata */
    bool discard;        /* `in_place` may lose pixels, frames, bands or embedded pictures */
    bool bands;          /* reading: a file with further bands comes whole, as PXF_BANDS */

    /* `random` and `chance` draw as a run with this seed and index does; with NULL, afresh for each
     * job. A file's further page or frame n, from 1, has the index `index` * 2^32 + n. */
    const uint64_t *seed;
    uint64_t index;
    /* Named pictures that a job writes besides its output, from the same decode. Each takes those
     * of the options that its format can, and `format` only if its name does not tell one. A
     * name that pxf_chain_has_array knows gives a .npy file, with a first axis for any frames. */
    const pxf_named_file *results;
    size_t result_count;
    /* Files that a job binds for itself alone. Of a video, an animation or a sequence, each frame
     * gets the picture that is showing at its time. */
    const pxf_named_file *inputs;
    size_t input_count;

    /* As in pxf_video_options. The sound is cut too, and the output starts at 0; the chain's `time`
     * stays the input's. A duration is also the length of a generated video or a repeated image. */
    double start, duration;
    pxf_deinterlace deinterlace;
} pxf_io_options;

typedef enum pxf_file_kind {
    PXF_FILE_UNKNOWN = 0,
    PXF_FILE_IMAGE = 1,
    PXF_FILE_VIDEO = 2, /* a numbered sequence too */
    PXF_FILE_CAMERA = 3,
    PXF_FILE_KERNEL = 4,
    PXF_FILE_SHADER = 5, /* a fragment shader, in any convention that `shader` takes */
} pxf_file_kind;

typedef struct pxf_file_summary {
    pxf_file_kind kind;
    char format[32];     /* images: "jpeg", "png" and so on */
    pxf_image shape;     /* images: of the upright picture, as pxf_image_read gives it */
    int32_t orientation; /* EXIF's 1 to 8, as stored */
    int32_t pages;       /* at least 1 for an image */
    bool linear;         /* the samples are linear light, as in OpenEXR and Radiance files */
    uint64_t profile_bytes, exif_bytes, xmp_bytes;
    double dpi_x, dpi_y; /* 0 if unknown */
    /* Of an animation, which pxf_video_open plays; else 0. Its frames are its last pages. */
    int64_t frames;
    int64_t plays;   /* how often it runs; 0: for ever */
    double duration; /* seconds, of one play */
    uint64_t reserved[5];
} pxf_file_summary;

/* What a job with no steps would do with a part, in writing the file's own format. */
typedef enum pxf_fate {
    PXF_FATE_UNKNOWN = 0, /* of a video, or a file that cannot be written so */
    PXF_FATE_KEPT = 1,
    PXF_FATE_LOST = 2,
} pxf_fate;

/* Something that a file holds beside the picture. A job names each one that it loses. */
typedef struct pxf_file_part {
    char name[128];   /* "EXIF", "a gain map" */
    char tied_to[96]; /* what it is no longer true after a change of: "size, framing"; or empty */
    pxf_fate fate;
    bool content; /* pixels or the like, which `in_place` loses only with `discard` */
    uint64_t reserved[3];
} pxf_file_part;

/* Judges by the first bytes, and failing that by the name, so a damaged image is still an image.
 * It loads no module and reads nothing from a pipe, which is PXF_FILE_UNKNOWN. */
PXF_API pxf_status pxf_file_classify(const char *path, pxf_file_kind *kind, pxf_error *error);

/* Reads an image's header. For other kinds it sets `kind` alone: see video.h and kernel.h. */
PXF_API pxf_status pxf_file_describe(const char *path, const pxf_io_options *options,
                                     pxf_file_summary *summary, pxf_error *error);

/* The same, and lists an image's parts, which may take a walk through the whole file. A pipe shows
 * only those before its pixels. Free the list with pxf_free. */
PXF_API pxf_status pxf_file_survey(const char *path, const pxf_io_options *options,
                                   pxf_file_summary *summary, pxf_file_part **parts, int32_t *count,
                                   pxf_error *error);

/* Reads a whole image, upright and with its stored values, into host memory that the caller frees
 * with pxf_image_destroy. With `strip` its colours become sRGB. `summary` may be NULL. */
PXF_API pxf_status pxf_image_read(const char *path, const pxf_io_options *options, pxf_image *image,
                                  pxf_file_summary *summary, pxf_error *error);

/* Binds `$name` to an image file, which is read now. Like a file that a step names, and unlike an
 * image given to pxf_chain_bind, it is converted to the colour space of each job's input. The
 * chain keeps its pixels until it is destroyed, or the name is bound to another file. */
PXF_API pxf_status pxf_chain_bind_file(pxf_chain *chain, const char *name, const char *path,
                                       const pxf_io_options *options, pxf_error *error);

/* Writes a host image of any layout. No transfer curve is applied; alpha that the format cannot
 * hold is flattened over white. */
PXF_API pxf_status pxf_image_write(const char *path, const pxf_image *image,
                                   const pxf_io_options *options, pxf_error *error);

/* pxf_file_describe and pxf_image_read for an image file that is held in memory. */
PXF_API pxf_status pxf_bytes_describe(const void *bytes, size_t size, const pxf_io_options *options,
                                      pxf_file_summary *summary, pxf_error *error);
PXF_API pxf_status pxf_image_decode(const void *bytes, size_t size, const pxf_io_options *options,
                                    pxf_image *image, pxf_file_summary *summary, pxf_error *error);

/* pxf_image_write into memory, in the `format` of the options. Free the bytes with pxf_free. */
PXF_API pxf_status pxf_image_encode(const pxf_image *image, const pxf_io_options *options,
                                    void **bytes, size_t *size, pxf_error *error);

/* Filters an image, video, numbered sequence or camera into `output`, keeping its metadata. With a
 * NULL `input` it starts from opaque black RGB8 of the size in `options`. Images stream in bands
 * wherever the formats and the chain allow. The chain is left as it was. `output` may be NULL if
 * the options have `results`. */
PXF_API pxf_status pxf_job_run(pxf_chain *chain, const char *input, const char *output,
                               const pxf_io_options *options, pxf_error *error);

/* Fails as pxf_job_run would for any input: on wrong options, or an output of no known format.
 * `kind`, unless NULL, says whether the output or a result is a video, or all are images. */
PXF_API pxf_status pxf_job_check(const char *output, const pxf_io_options *options,
                                 pxf_file_kind *kind, pxf_error *error);

/* Fails if `output` would replace the file at `path`, which a job draws on beside its input. A job
 * checks the files that its chain names; this is for others, such as that of a bound image. */
PXF_API pxf_status pxf_job_spare(const char *path, const char *output,
                                 const pxf_io_options *options, pxf_error *error);

#endif
