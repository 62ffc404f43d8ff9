/* What each sample type and layout is, where an image's samples lie, and arithmetic on rectangles.
 */
#ifndef PXF_BASE_IMAGE_H
#define PXF_BASE_IMAGE_H

#include "base/error.h"

#include <pixfuse/image.h>

enum { PXF_MAX_CHANNELS = 4, PXF_MAX_PLANES = 4 };

/* An integer sample stands for code / max. Its code is the sample less the lowest one. */
typedef struct pxf_type_info {
    const char *name;
    int32_t bytes;
    bool is_float;
    bool is_signed; /* of an integer */
    int32_t max;    /* the largest code; 0 for a float */
    pxf_type basic; /* the narrowest of u8, u16 and f32 that holds every value */
} pxf_type_info;

const pxf_type_info *pxf_type_describe(pxf_type type);
int32_t pxf_type_bytes(pxf_type type);
bool pxf_type_is_float(pxf_type type);

/* The code that stands for 1; 1 for floats. */
int32_t pxf_type_max(pxf_type type);

/* Channels are counted in logical order, whatever their order in memory: R G B, gray, or Y U V;
 * then alpha. */
typedef struct pxf_layout_info {
    const char *name;
    int32_t channels, colours;
    int32_t samples; /* of a pixel: the channels, and an X */
    bool alpha, blue_first, yuv;
    int8_t shift_x, shift_y; /* log2 of the chroma subsampling */
} pxf_layout_info;

/* The place of a channel among the samples of a pixel that is not YUV. */
static inline int32_t pxf_layout_place(const pxf_layout_info *layout, int32_t channel)
{
    return layout->blue_first && channel < 3 ? 2 - channel : channel;
}

/* PXF_BANDS is described as one of its bands is. */
const pxf_layout_info *pxf_layout_describe(pxf_layout layout);

/* The samples of one pixel: the layout's, or the bands. */
int32_t pxf_image_samples(const pxf_image *image);

/* Whether a pixel's samples lie as far apart as neighbouring pixels or further, as in a CHW tensor.
 * Never true of gray, nor of YUV, whose planes belong to the layout. */
bool pxf_image_is_planar(const pxf_image *image);

/* Sample `x` of a channel is sample `offset + x * step` of a row of its plane. */
typedef struct pxf_channel_place {
    int8_t plane, offset, step;
} pxf_channel_place;

/* The planes of a shape, and the place of each channel in them; an X follows the channels. Bands
 * are too many for this, and count as one plane however they lie. */
typedef struct pxf_planes {
    int32_t count;
    pxf_channel_place channel[PXF_MAX_CHANNELS];
} pxf_planes;

const pxf_planes *pxf_planes_describe(const pxf_image *shape);

/* The packed layout for 1 or 3 colours, in the channel order of `like`. */
pxf_layout pxf_layout_for(int32_t colours, bool alpha, pxf_layout like);

/* The image's matrix, or the one that PXF_MATRIX_AUTO stands for. */
pxf_yuv_matrix pxf_image_matrix(const pxf_image *image);

/* Where chroma sample 0 lies along an axis (0 is x), in pixels: 0, 0.5 or 1. */
double pxf_chroma_position(const pxf_image *image, int32_t axis);

/* The size of a plane's part of `width` by `height` pixels that start at even coordinates. */
size_t pxf_plane_row_bytes(const pxf_image *image, int32_t plane, int32_t width);
int32_t pxf_plane_rows(const pxf_image *image, int32_t plane, int32_t height);

/* A shape is a descriptor without pixels, and with only as much of the strides as a plan depends
 * on: `pixel_stride` is one sample if it is planar, and the rest are 0. So its size may be changed
 * freely, but a new type or layout needs pxf_shape_arranged. */
pxf_image pxf_image_shape(const pxf_image *image);
pxf_image pxf_shape_arranged(const pxf_image *image, bool planar);

/* Of shapes, or of images' shapes. A format is a shape but for its size. */
bool pxf_shape_equal(const pxf_image *a, const pxf_image *b);
bool pxf_format_equal(const pxf_image *a, const pxf_image *b);

/* --- strides.c --- */

/* Checks a caller's descriptor, and fills in the strides and planes that it left at zero. Packed
 * pixels keep a `pixel_stride` and `channel_stride` of 0; otherwise neither is 0. */
pxf_status pxf_image_resolve(const pxf_image *given, const char *role, pxf_image *resolved,
                             pxf_error *error);

/* The rest take resolved images. */

/* Refuses strides that put two samples in one place, as far as that is quick to tell. */
pxf_status pxf_image_check_writable(const pxf_image *image, const char *role, pxf_error *error);

/* For what holds only colours and alpha, such as "a video". */
pxf_status pxf_image_refuse_bands(const pxf_image *image, const char *holder, pxf_error *error);

/* Whether each row of each of the shape's planes has its samples in order and without gaps. */
bool pxf_image_is_dense(const pxf_image *image);

uint8_t *pxf_image_plane(const pxf_image *image, int32_t plane);
ptrdiff_t pxf_image_stride(const pxf_image *image, int32_t plane);

/* One band of a PXF_BANDS image, as a resolved PXF_GRAY image in the same memory. */
pxf_image pxf_host_image_band(const pxf_image *image, int32_t band);

/* Whether two host images may share a byte. Images that only interleave count as well. */
bool pxf_host_images_overlap(const pxf_image *a, const pxf_image *b);

static inline bool pxf_rect_empty(pxf_rect rect)
{
    return rect.width <= 0 || rect.height <= 0;
}

static inline pxf_rect pxf_image_rect(const pxf_image *image)
{
    return (pxf_rect){0, 0, image->width, image->height};
}

pxf_rect pxf_rect_union(pxf_rect a, pxf_rect b);
pxf_rect pxf_rect_intersect(pxf_rect a, pxf_rect b);
bool pxf_rect_contains(pxf_rect outer, pxf_rect inner);

static inline size_t pxf_round_up(size_t size, size_t multiple)
{
    return (size + multiple - 1) / multiple * multiple;
}

#endif
