/* What every reader and writer of frames provides, in the library or in the FFmpeg module. */
#ifndef PXF_VIDEO_STREAM_H
#define PXF_VIDEO_STREAM_H

#include "base/advice.h"
#include "formats/format.h"
#include "plan/primitive.h"
#include "video/detect.h"
#include "video/words.h"

#include <stdatomic.h>
#include <string.h>

#define PXF_DEFAULT_RATE ((pxf_ratio){25, 1})
#define PXF_VIDEO_MAX_PIXELS (UINT64_C(1) << 28)

/* Codes of ITU-T H.273. */
enum { PXF_UNTAGGED = 2 };

typedef enum pxf_fields { PXF_PROGRESSIVE, PXF_TOP_FIRST, PXF_BOTTOM_FIRST } pxf_fields;

/* The homes of the parts that any writer of video may keep. */
#define PXF_HOME_ASPECT "pixel aspect"
#define PXF_HOME_FIELDS "field order"

/* How a file stores its samples, which may be otherwise than any image's shape can say. */
typedef struct pxf_frame_format {
    int32_t depth;    /* in bits */
    int32_t shift[2]; /* log2 of the chroma subsampling */
    bool yuv;
    bool lossless; /* its codec changes no sample */
} pxf_frame_format;

static inline pxf_frame_format pxf_frame_format_of(const pxf_image *shape)
{
    const pxf_layout_info *layout = pxf_layout_describe(shape->layout);
    return (pxf_frame_format){.depth =
                                  shape->type == PXF_U10 ? 10 : 8 * pxf_type_bytes(shape->type),
                              .shift = {layout->shift_x, layout->shift_y},
                              .yuv = layout->yuv,
                              .lossless = true};
}

/* A frame comes in two steps, so that the caller chooses where its pixels go, or passes it by. */
typedef struct pxf_frames_ops {
    /* Describes the next frame in the source's `frame`, or sets `ended`. */
    pxf_status (*next)(pxf_video *video, bool *ended, pxf_error *error);
    /* At most once for a frame. `into` is a resolved host image of its shape. */
    pxf_status (*fetch)(pxf_video *video, const pxf_image *into, pxf_error *error);
    /* Makes `next` give the frame that is showing at that time. */
    pxf_status (*seek)(pxf_video *video, double seconds, pxf_error *error);
    void (*close)(pxf_video *video); /* frees `state` */
    /* Optional, and tried before `fetch`. True if the frame has gone as it was decoded to the
     * writers that are `verbatim`: they then get it without pixels. */
    bool (*hand_over)(pxf_video *video);
} pxf_frames_ops;

/* A reader's open function finds `info.kind` and the members up to `input` set. It sets `ops` with
 * `state`, after which `close` is called even if it fails. */
struct pxf_video {
    const char *path, *name; /* as given, and for messages */
    pxf_video_options options;
    /* Image files keep the colours that this has tags for; with NULL they become sRGB. */
    const pxf_format *destination;
    uint64_t max_memory; /* for decoding an image file */
    pxf_input *input;    /* of a file or a pipe */

    const pxf_frames_ops *ops;
    void *state;
    pxf_video_info info;
    pxf_frame frame;           /* without pixels */
    pxf_fields fields;         /* of the frames that are handed out, as the first tells */
    pxf_fields frame_fields;   /* of the frame that the reader describes */
    bool linear;               /* the samples are linear light */
    pxf_metadata metadata;     /* with the inventory; of a sequence, what its frames share */
    pxf_arena arena;           /* for the parts that reading adds to that */
    pxf_frame_format stored;   /* zero for image files, whose shape tells */
    const pxf_file_info *file; /* of an image, an animation or a sequence's first file */
    const int64_t *numbers;    /* of a sequence: those in the names of its `info.frames` files */
    _Atomic int64_t dropped;
    struct {
        int64_t missing, patched; /* frames */
        int64_t packets;          /* of other tracks; counted by the sink that carries them */
        bool told;                /* of the frames */
    } damage;
    double end; /* the time at which the last frame ends, if the container says; else 0 */

    struct pxf_lookahead *lookahead; /* if frames are dropped, repeated or deinterlaced */
    pxf_ratio new_rate;              /* unknown unless they are dropped or repeated */
    pxf_frame opening;               /* the first from `options.start` on; zero without a start */

    /* Of an animation. The next three are zero if it is shown at a rate that was asked for. */
    const pxf_animation *animation;
    double *times;   /* at which each frame starts, and the last ends */
    pxf_ratio clock; /* the least rate on whose ticks they all fall */
    bool uneven;     /* the frames differ in length */
    bool cover_due;  /* the held first frame is to come twice, at first as the still picture */

    /* Other tracks are kept for a sink until the first frame is taken, and after that only while a
     * sink carries them. */
    bool begun;
    bool exhausted;     /* every frame has been taken */
    atomic_int carried; /* by so many sinks */

    bool owns_input;
    bool held;        /* `frame` is described and has not been handed out */
    pxf_image pixels; /* what pxf_video_read lends */
    pxf_frame lent;
};

typedef struct pxf_frame_writer pxf_frame_writer;

typedef struct pxf_writer_ops {
    /* The frame is a resolved host image of the writer's shape; see also `hand_over`. */
    pxf_status (*write)(pxf_frame_writer *writer, const pxf_frame *frame, pxf_error *error);
    /* `whole` is false if the frames stopped early, and so must replace no older file. */
    pxf_status (*finish)(pxf_frame_writer *writer, bool whole, pxf_error *error);
    void (*close)(pxf_frame_writer *writer); /* frees `state` */
} pxf_writer_ops;

/* A writer's open function finds all but `ops` and `state` set, and replaces `shape` by the nearest
 * that it takes, of the same size. As with sources, `close` follows once `ops` is set. */
struct pxf_frame_writer {
    const char *path, *name;
    pxf_video_sink_options options;
    const pxf_container *container; /* NULL for still images, */
    const pxf_format *stills;       /* whose frames may each have another shape, */
    bool animated;                  /* unless they go into one file */
    bool cover;                     /* the first frame is the still picture of that file */
    bool numbered;                  /* `path` is a pattern for still images */
    pxf_output *output;             /* of a container or an animation; the sink commits it */
    bool depth_asked;               /* the shape's depth is a wish, and not just the input's */
    bool chain_turns;               /* the chain turns frames by a quarter, and their pixels too */
    int32_t threads;                /* 0: as many as help */
    /* What is asked of the encoding, with the change and the metadata. `pool` and `log` are not
     * set. */
    pxf_writer_options encoding;
    bool only_moves;             /* the chain only crops, flips and turns by quarters, */
    pxf_remap moves;             /* as this says */
    bool squared;                /* the chain makes the source's pixels square */
    int32_t primaries, transfer; /* of the frames, as codes of ITU-T H.273 */
    pxf_ratio aspect;
    pxf_fields fields;
    pxf_image shape;

    /* The source's parts, of which the writer marks those that it keeps. */
    pxf_inventory inventory;
    pxf_metadata metadata; /* the source's at the start, as its reader may add to its own */
    pxf_arena arena;
    pxf_frame_format stored; /* left zero if the shape tells */
    bool deeper_if_asked;    /* it has 8 bits for want of `depth_asked` */
    bool verbatim;           /* it takes the source's frames by `hand_over` */
    uint64_t max_memory;     /* for encoding an image file */

    const pxf_writer_ops *ops;
    void *state;
};

/* What the module "video" gives, from its function pxf_video_module_entry. */
typedef struct pxf_video_module {
    size_t source_size, writer_size; /* against a module of another build */
    /* `mode` is for a camera, and may be NULL or partly zero. */
    pxf_status (*open_source)(pxf_video *video, const char *driver, const char *device,
                              const pxf_camera_mode *mode, pxf_error *error);
    pxf_status (*open_writer)(pxf_frame_writer *writer, pxf_error *error);
    /* The bits of a sample that it would store, for a writer that is not open. */
    pxf_status (*find_depth)(pxf_frame_writer *writer, int32_t *depth, pxf_error *error);
} pxf_video_module;

static inline bool pxf_ratio_known(pxf_ratio ratio)
{
    return ratio.numerator > 0 && ratio.denominator > 0;
}

static inline double pxf_ratio_value(pxf_ratio ratio)
{
    return pxf_ratio_known(ratio) ? (double)ratio.numerator / ratio.denominator : 0;
}

/* The rate of the frames that are handed out. */
static inline pxf_ratio pxf_frames_rate(const pxf_video *video)
{
    return pxf_ratio_known(video->new_rate) ? video->new_rate : video->info.rate;
}

static inline bool pxf_frames_are_anamorphic(const pxf_video *video)
{
    const pxf_ratio aspect = video->info.aspect;
    return pxf_ratio_known(aspect) && aspect.numerator != aspect.denominator;
}

static inline bool pxf_frames_lists(const pxf_video *video, const char *name)
{
    const pxf_inventory *inventory = &video->metadata.inventory;
    for (int32_t i = 0; i < inventory->count; i++)
        if (strcmp(inventory->parts[i].name, name) == 0)
            return true;
    return false;
}

/* Adds a part to the source's inventory, unless it has one of that name. */
static inline void pxf_frames_list(pxf_video *video, pxf_part part, const char *name)
{
    if (!pxf_frames_lists(video, name))
        pxf_inventory_add(&video->metadata.inventory, &video->arena, part, "%s", name);
}

/* Marks as kept the writer's parts that have this home. */
static inline void pxf_writer_keeps(const pxf_frame_writer *writer, const char *home)
{
    for (pxf_part *part = NULL; (part = pxf_inventory_next(&writer->inventory, home, part));)
        part->fate = PXF_PART_KEPT;
}

static inline bool pxf_frames_are_live(const pxf_video *video)
{
    return video->info.kind == PXF_VIDEO_CAMERA ||
           (video->info.kind == PXF_VIDEO_URL && video->info.duration == 0);
}

static inline bool pxf_frames_cancelled(const pxf_video *video)
{
    return video->options.cancelled && video->options.cancelled(video->options.user);
}

static inline pxf_status pxf_frames_check_size(const pxf_video *video, int32_t width,
                                               int32_t height, pxf_error *error)
{
    if ((uint64_t)width * (uint64_t)height <= video->options.max_pixels)
        return PXF_OK;
    return pxf_fail(error, PXF_ERROR_LIMIT, "%s: frames of %dx%d exceed the limit of %llu pixels%s",
                    video->name, width, height, (unsigned long long)video->options.max_pixels,
                    PXF_ADVICE(video->options.option_names, " (see {max_pixels})"));
}

/* Packed pixels of a type that files have, with RGB in place of YUV. */
static inline pxf_image pxf_shape_packed(const pxf_image *shape)
{
    return (pxf_image){.width = shape->width,
                       .height = shape->height,
                       .type = pxf_type_describe(shape->type)->basic,
                       .layout = pxf_layout_describe(shape->layout)->yuv ? PXF_RGB : shape->layout};
}

/* Gives a resolved planar YUV image the chroma of gray. */
static inline void pxf_clear_chroma(const pxf_image *image)
{
    size_t bytes = pxf_plane_row_bytes(image, 1, image->width);
    for (int32_t plane = 1; plane < pxf_planes_describe(image)->count; plane++)
        for (int32_t y = 0; y < pxf_plane_rows(image, plane, image->height); y++) {
            uint8_t *row = pxf_image_plane(image, plane) + y * pxf_image_stride(image, plane);
            for (size_t i = 0; i < bytes; i++)
                row[i] = image->type == PXF_U8 ? 128 : (uint8_t)(i % 2 * 2); /* or 512 */
        }
}

/* For a numbered file. Frames keep the numbers of a sequence that they came from, and otherwise
 * count from 1. `source` may be NULL. */
static inline int64_t pxf_frames_number(const pxf_video *source, int64_t index)
{
    if (!source || !source->numbers)
        return index + 1;
    index += source->opening.index;
    const int64_t known = PXF_MIN(index, source->info.frames - 1);
    return source->numbers[known] + index - known;
}

#endif
