/* Pixels between FFmpeg's frames and our images. Formats that a pass cannot load or store go
 * through libswscale. */
#ifndef PXF_VIDEO_FFMPEG_PIXELS_H
#define PXF_VIDEO_FFMPEG_PIXELS_H

#include "video/ffmpeg/indices.h"

/* Zeroed, it is ready for use. */
typedef struct pxf_av_converter {
    struct SwsContext *context;
    int key[6]; /* what `context` was made for */
    AVFrame *aligned;
    pxf_av_indexer *indexer;
} pxf_av_converter;

void pxf_av_converter_free(pxf_av_converter *converter);

/* The shape that holds a frame's pixels without loss; only its format, size and tags are read. */
pxf_image pxf_av_shape_of(const AVFrame *frame);

/* The format that is laid out as `shape` is. */
enum AVPixelFormat pxf_av_format_of(const pxf_image *shape);

pxf_frame_format pxf_av_stored_format(enum AVPixelFormat format, enum AVCodecID codec);

/* Whether the frame's matrix is none that a pass knows; whether its shape has its very codes. */
bool pxf_av_matrix_is_foreign(const AVFrame *frame);
bool pxf_av_shape_is_exact(const AVFrame *frame);

bool pxf_av_format_is_yuv(enum AVPixelFormat format);
bool pxf_av_format_is_jpeg(enum AVPixelFormat format);
enum AVColorSpace pxf_av_matrix(pxf_yuv_matrix matrix);
enum AVChromaLocation pxf_av_site(pxf_chroma_site site);

/* `image` is resolved, and has the frame's shape. These return FFmpeg's code. */
int pxf_av_to_image(pxf_av_converter *converter, const AVFrame *frame, const pxf_image *image);

/* The frame may be larger than the image, whose last row and column are then repeated. */
int pxf_av_from_image(pxf_av_converter *converter, const pxf_image *image, AVFrame *frame);

#endif
