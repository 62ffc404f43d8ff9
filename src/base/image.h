/* Where the samples of each layout lie, and arithmetic on rectangles. */
#ifndef PXF_BASE_IMAGE_H
#define PXF_BASE_IMAGE_H

#include "base/error.h"

#include <pixfuse/image.h>

enum { PXF_MAX_CHANNELS = 4, PXF_MAX_PLANES = 3 };

/* Sample `x` of a channel is sample `offset + x * step` of a row of its plane. */
typedef struct pxf_channel_place {
    int8_t plane, offset, step;
} pxf_channel_place;

/* Channels are in logical order, whatever their order in memory: R G B, gray, or Y U V; then
 * alpha. A packed pixel has `channel[0].step` samples, which is `channels + 1` with an X. */
typedef struct pxf_layout_info {
    const char *name;
    int8_t channels, colours, planes;
    bool alpha, yuv;
    int8_t shift_x, shift_y; /* log2 of the chroma subsampling */
    pxf_channel_place channel[PXF_MAX_CHANNELS];
} pxf_layout_info;

const pxf_layout_info *pxf_layout_describe(pxf_layout layout);
int32_t pxf_type_bytes(pxf_type type);

/* The integer that stands for 1; 1 for floats. */
int32_t pxf_type_max(pxf_type type);

/* The packed layout for 1 or 3 colours, in the channel order of `like`. */
pxf_layout pxf_layout_for(int32_t colours, bool alpha, pxf_layout like);

/* The image's matrix, or the one that PXF_MATRIX_AUTO stands for. */
pxf_yuv_matrix pxf_image_matrix(const pxf_image *image);

/* Where chroma sample 0 lies along an axis (0 is x), in pixels: 0, 0.5 or 1. */
double pxf_chroma_position(const pxf_image *image, int32_t axis);

/* The size of a plane's part of `width` by `height` pixels that start at even coordinates. */
size_t pxf_plane_row_bytes(const pxf_image *image, int32_t plane, int32_t width);
int32_t pxf_plane_rows(const pxf_image *image, int32_t plane, int32_t height);

/* Checks a caller's descriptor, and fills in the strides and planes that it left at zero. */
pxf_status pxf_image_resolve(const pxf_image *given, const char *role, pxf_image *resolved,
                             pxf_error *error);

/* Of a resolved image. */
uint8_t *pxf_image_plane(const pxf_image *image, int32_t plane);
ptrdiff_t pxf_image_stride(const pxf_image *image, int32_t plane);

/* The descriptor without its pixels. */
pxf_image pxf_image_shape(const pxf_image *image);
bool pxf_shape_equal(const pxf_image *a, const pxf_image *b);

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
