/* Part of an image, in host memory or on a GPU, addressed by the whole image's coordinates. */
#ifndef PXF_BASE_VIEW_H
#define PXF_BASE_VIEW_H

#include "base/image.h"
#include "base/samples.h"

/* A GPU driver's buffer or texture. */
typedef struct pxf_memory pxf_memory;

/* Pixel (x, y) of plane p is at column x - origin_x and row y - origin_y of the rows that begin
 * at plane[p]; in subsampled planes, half of that. For YUV both origins are even. */
typedef struct pxf_view {
    pxf_image shape; /* of the whole image */
    pxf_rect valid;  /* the pixels that it holds, or is to get */
    int32_t origin_x, origin_y;
    pxf_memory *memory; /* NULL on the host */
    struct {
        uint8_t *data; /* on the host */
        size_t offset; /* in a buffer */
        ptrdiff_t stride;
    } plane[PXF_MAX_PLANES]; /* as pxf_planes_describe counts them */
    /* Both 0 unless the view is strided: the rows of its planes then have gaps, or another order
     * than the shape's. Only a caller's memory ever is, and never YUV. */
    ptrdiff_t pixel_stride, channel_stride;
} pxf_view;

/* `part` is a resolved host image that lies at (x, y) of an image of the shape `whole`.
 * Either may be planar without the other. */
pxf_view pxf_view_of(const pxf_image *part, const pxf_image *whole, int32_t x, int32_t y);

/* A whole image of one plane in `memory`, with no gaps between its rows. */
pxf_view pxf_view_packed(pxf_memory *memory, const pxf_image *shape);

/* Bytes from a plane's start to pixel (x, y), whose coordinates are even where it is subsampled. */
ptrdiff_t pxf_view_offset(const pxf_view *view, int32_t plane, int32_t x, int32_t y);

/* The rows of a host view's plane from pixel (x, y) on. */
pxf_strided pxf_view_rows(const pxf_view *view, int32_t plane, int32_t x, int32_t y);

/* What a pixel has in each plane. YUV counts as single samples, since its planes differ. */
pxf_pixel_format pxf_view_pixel_format(const pxf_view *view);

/* From the lowest byte of `valid` to the highest, as offsets in the view's buffer. */
pxf_byte_range pxf_view_range(const pxf_view *view);

/* Lays out memory of our own for `valid`, and returns its size. `origin_x` is a multiple of
 * PXF_VIEW_ALIGN, rows have room for a multiple of that many pixels, planes start on a multiple of
 * 256 bytes, and PXF_VIEW_PADDING spare bytes follow the last. */
enum { PXF_VIEW_ALIGN = 32, PXF_VIEW_PADDING = 256 };
size_t pxf_view_lay_out(pxf_view *view, const pxf_image *shape, pxf_rect valid);

/* Moves a view that was laid out to `offset`, a multiple of 256, of a buffer. */
void pxf_view_place(pxf_view *view, pxf_memory *buffer, size_t offset);

/* Points a view that was laid out at its host memory. */
void pxf_view_attach(pxf_view *view, uint8_t *host);

/* Between two host views of one format that both hold `rect`. */
void pxf_view_copy(const pxf_view *from, const pxf_view *to, pxf_rect rect);

#endif
