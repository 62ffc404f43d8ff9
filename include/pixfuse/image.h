/* Image descriptors. A descriptor never owns the caller's memory, and may be copied freely.
 * Any number of threads may read one image at once, while none writes it. */
#ifndef PIXFUSE_IMAGE_H
#define PIXFUSE_IMAGE_H

#include <pixfuse/status.h>

/* The longest side of any image. */
#define PXF_MAX_SIDE (1 << 24)

/* The most bands of a PXF_BANDS image. */
#define PXF_MAX_BANDS 4096

/* Samples are in the machine's byte order. Integers map to 0..1. */
typedef enum pxf_type {
    PXF_U8 = 0,
    PXF_U16 = 1,
    PXF_F32 = 2,
    PXF_U10 = 3,  /* YUV only: 0..1023 in 16 bits */
    PXF_F16 = 4,  /* IEEE half precision */
    PXF_BF16 = 5, /* the upper half of a float */
    PXF_I16 = 6,  /* -32768 is 0, and 32767 is 1 */
} pxf_type;

/* Alpha is straight. X is ignored when read, and written as opaque alpha would be. */
typedef enum pxf_layout {
    PXF_RGB = 0,
    PXF_BGR = 1,
    PXF_RGBA = 2,
    PXF_BGRA = 3,
    PXF_RGBX = 4,
    PXF_BGRX = 5,
    PXF_GRAY = 6,
    PXF_GRAY_ALPHA = 7,
    PXF_YUV420P = 8, /* planar, PXF_U8 or PXF_U10; chroma sizes round up */
    PXF_YUV422P = 9,
    PXF_YUV444P = 10,
    PXF_NV12 = 11,  /* PXF_U8; U and V alternate in chroma[0] */
    PXF_YUYV = 12,  /* PXF_U8; one plane, whose rows hold whole pairs of pixels */
    PXF_BANDS = 13, /* `bands` channels, none of them colour or alpha; each is filtered as gray */
} pxf_layout;

typedef enum pxf_yuv_matrix {
    PXF_MATRIX_AUTO = 0, /* BT.709 from 720 rows up, else BT.601 */
    PXF_MATRIX_BT601 = 1,
    PXF_MATRIX_BT709 = 2,
    PXF_MATRIX_BT2020 = 3,
    PXF_MATRIX_SMPTE240 = 4,
    PXF_MATRIX_FCC = 5,
} pxf_yuv_matrix;

typedef enum pxf_yuv_range { PXF_RANGE_LIMITED = 0, PXF_RANGE_FULL = 1 } pxf_yuv_range;

/* Where a chroma sample lies among the pixels that share it. */
typedef enum pxf_chroma_site {
    PXF_SITE_LEFT = 0,
    PXF_SITE_CENTER = 1,
    PXF_SITE_TOP_LEFT = 2,
    PXF_SITE_TOP = 3,
    PXF_SITE_BOTTOM_LEFT = 4,
    PXF_SITE_BOTTOM = 5,
} pxf_chroma_site;

/* Memory that the library allocated or adopted: see pxf_image_create. */
typedef struct pxf_storage pxf_storage;

/* Start from zero, as a designated initialiser does. Any address and stride will do. */
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order is part of the ABI
typedef struct pxf_image {
    void *data; /* the top row; NULL for pixels on a GPU, or to describe a shape alone */
    int32_t width, height;
    ptrdiff_t stride; /* bytes from a row to the one below: may be negative; 0 means packed */
    pxf_type type;
    pxf_layout layout;
    void *chroma[2]; /* YUV: the further planes; NULL means straight after the plane before */
    ptrdiff_t chroma_stride[2];
    pxf_yuv_matrix matrix;
    pxf_yuv_range range;
    pxf_chroma_site site;
    pxf_storage *storage; /* set by the library; NULL for the caller's memory */
    int32_t bands;        /* PXF_BANDS: how many; else 0 */
    /* Bytes from a pixel to the one on its right, and from a sample to the pixel's next; not for
     * YUV. Either may be negative, and 0 means packed. A `pixel_stride` of one sample asks for
     * planes, as in a CHW tensor: a `channel_stride` of 0 then means that each follows the last. */
    ptrdiff_t pixel_stride, channel_stride;
    void *reserved[1]; /* must be zero */
} pxf_image;

typedef struct pxf_rect {
    int32_t x, y, width, height;
} pxf_rect;

/* "u8", "rgba" and so on; NULL for a value out of range. */
PXF_API const char *pxf_type_name(pxf_type type);
PXF_API const char *pxf_layout_name(pxf_layout layout);

/* The bytes in one row of the first plane, and in the whole image, both without gaps. */
PXF_API size_t pxf_image_row_bytes(const pxf_image *image);
PXF_API size_t pxf_image_bytes(const pxf_image *image);

#endif
