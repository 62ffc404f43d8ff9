/* Checks callers' descriptors, and follows their strides. */
#include "base/image.h"
#include "base/samples.h"

#include <assert.h>

/* So that no offset of a row or a pixel overflows. */
static const ptrdiff_t MOST_STRIDE = PTRDIFF_MAX / 4 / PXF_MAX_SIDE;
static const ptrdiff_t MOST_CHANNEL_STRIDE = PTRDIFF_MAX / 4 / PXF_MAX_BANDS;

static pxf_status check_shape(const pxf_image *image, const char *role, pxf_error *error)
{
    if (!image)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s is NULL", role);
    if (!pxf_type_name(image->type) || !pxf_layout_name(image->layout))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s has an unknown sample type or layout",
                        role);
    if (image->width < 1 || image->height < 1 || image->width > PXF_MAX_SIDE ||
        image->height > PXF_MAX_SIDE)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s is %dx%d: each side must be 1 to %d",
                        role, image->width, image->height, PXF_MAX_SIDE);
    if (image->reserved[0])
        return pxf_fail(
            error, PXF_ERROR_ARGUMENT,
            "the %s has a reserved member that is not zero: start a pxf_image from zero", role);
    const pxf_layout_info *layout = pxf_layout_describe(image->layout);
    if (image->layout == PXF_BANDS && (image->bands < 1 || image->bands > PXF_MAX_BANDS))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s has %d bands: there must be 1 to %d",
                        role, image->bands, PXF_MAX_BANDS);
    if (image->layout != PXF_BANDS && image->bands)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s is %s, so `bands` must be 0, and not %d",
                        role, layout->name, image->bands);
    if (!layout->yuv && image->type != PXF_U10)
        return PXF_OK;
    if (!layout->yuv || !(image->type == PXF_U8 ||
                          (image->type == PXF_U10 && pxf_planes_describe(image)->count == 3)))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s is %s, which cannot have %s samples",
                        role, layout->name, pxf_type_name(image->type));
    if ((unsigned)image->matrix > PXF_MATRIX_FCC || (unsigned)image->range > PXF_RANGE_FULL ||
        (unsigned)image->site > PXF_SITE_BOTTOM)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "the %s has an unknown matrix, range or chroma site", role);
    if (image->pixel_stride || image->channel_stride)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "the %s is %s, which cannot have a pixel or channel stride", role,
                        layout->name);
    return PXF_OK;
}

static pxf_status check_stride(ptrdiff_t stride, ptrdiff_t least, ptrdiff_t most, const char *name,
                               const char *role, pxf_error *error)
{
    if (pxf_distance(stride) > most)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "the %s has a %s of %td bytes, which no memory has", role, name, stride);
    if (pxf_distance(stride) < least)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "the %s has a %s of %td bytes, but a sample takes %td", role, name, stride,
                        least);
    return PXF_OK;
}

/* Rows of packed pixels, or of YUV planes. A stride shorter than a row is taken for a mistake. */
static pxf_status resolve_rows(pxf_image *image, const char *role, pxf_error *error)
{
    for (int32_t plane = 0, count = pxf_planes_describe(image)->count; plane < count; plane++) {
        ptrdiff_t *stride = plane ? &image->chroma_stride[plane - 1] : &image->stride;
        ptrdiff_t row_bytes = (ptrdiff_t)pxf_plane_row_bytes(image, plane, image->width);
        if (*stride == 0)
            *stride = row_bytes;
        if (pxf_distance(*stride) < row_bytes)
            return pxf_fail(error, PXF_ERROR_ARGUMENT,
                            "the %s has a stride of %td bytes, but a row takes %td", role, *stride,
                            row_bytes);
        PXF_TRY(check_stride(*stride, 0, MOST_STRIDE, "stride", role, error));
        if (plane && image->data && !image->chroma[plane - 1])
            image->chroma[plane - 1] = pxf_image_plane(image, plane - 1) +
                                       pxf_image_stride(image, plane - 1) *
                                           pxf_plane_rows(image, plane - 1, image->height);
    }
    return PXF_OK;
}

static pxf_status resolve_strides(pxf_image *image, const char *role, pxf_error *error)
{
    const ptrdiff_t bytes = pxf_type_bytes(image->type), samples = pxf_image_samples(image);
    const bool planar = pxf_image_is_planar(image);
    if (samples == 1)
        image->channel_stride = bytes;
    if (!image->pixel_stride && pxf_distance(image->channel_stride) > bytes)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "the %s has a channel stride of %td bytes, so needs a pixel stride too",
                        role, image->channel_stride);
    if (!image->pixel_stride)
        image->pixel_stride = samples * bytes;
    PXF_TRY(check_stride(image->pixel_stride, bytes, MOST_STRIDE, "pixel stride", role, error));
    if (!image->stride)
        image->stride = image->width * pxf_distance(image->pixel_stride);
    PXF_TRY(check_stride(image->stride, bytes, MOST_STRIDE, "stride", role, error));
    if (!image->channel_stride)
        image->channel_stride = planar ? image->height * pxf_distance(image->stride) : bytes;
    return check_stride(image->channel_stride, bytes, MOST_CHANNEL_STRIDE, "channel stride", role,
                        error);
}

pxf_status pxf_image_resolve(const pxf_image *given, const char *role, pxf_image *resolved,
                             pxf_error *error)
{
    PXF_TRY(check_shape(given, role, error));
    pxf_image image = *given;
    PXF_TRY(image.pixel_stride || image.channel_stride ? resolve_strides(&image, role, error)
                                                       : resolve_rows(&image, role, error));
    *resolved = image;
    return PXF_OK;
}

typedef struct axis {
    ptrdiff_t stride, count;
} axis;

enum { AXES = 3 };

/* Whether one step along `outer` lands on a sample that steps along `inner` reach. */
static bool collide(axis inner, axis outer, ptrdiff_t bytes)
{
    const ptrdiff_t small = pxf_distance(inner.stride), large = pxf_distance(outer.stride);
    if (outer.count == 1 || large < small || large >= small * (inner.count - 1) + bytes)
        return false;
    return large % small < bytes || small - large % small < bytes;
}

pxf_status pxf_image_check_writable(const pxf_image *image, const char *role, pxf_error *error)
{
    if (!image->pixel_stride)
        return PXF_OK;
    const ptrdiff_t bytes = pxf_type_bytes(image->type);
    const axis axes[AXES] = {{image->channel_stride, pxf_image_samples(image)},
                             {image->pixel_stride, image->width},
                             {image->stride, image->height}};
    ptrdiff_t span = bytes, needed = bytes;
    bool overlaps = false;
    for (int32_t i = 0; i < AXES; i++) {
        axis next = axes[(i + 1) % AXES];
        span += pxf_distance(axes[i].stride) * (axes[i].count - 1);
        needed *= axes[i].count;
        overlaps |= collide(axes[i], next, bytes) || collide(next, axes[i], bytes);
    }
    if (overlaps || span < needed)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "the %s's samples overlap each other: its row, pixel and channel strides "
                        "are %td, %td and %td bytes",
                        role, image->stride, image->pixel_stride, image->channel_stride);
    return PXF_OK;
}

pxf_status pxf_image_refuse_bands(const pxf_image *image, const char *holder, pxf_error *error)
{
    if (image->layout != PXF_BANDS)
        return PXF_OK;
    return pxf_fail(error, PXF_ERROR_ARGUMENT,
                    "%s cannot hold an image of bands: give one band as gray, or three as rgb",
                    holder);
}

bool pxf_image_is_dense(const pxf_image *image)
{
    if (!image->pixel_stride)
        return true;
    const ptrdiff_t bytes = pxf_type_bytes(image->type);
    if (pxf_planes_describe(image)->count > 1)
        return image->pixel_stride == bytes;
    return image->channel_stride == bytes &&
           image->pixel_stride == bytes * pxf_image_samples(image);
}

uint8_t *pxf_image_plane(const pxf_image *image, int32_t plane)
{
    if (!plane || !image->data)
        return image->data;
    return image->channel_stride ? (uint8_t *)image->data + plane * image->channel_stride
                                 : image->chroma[plane - 1];
}

ptrdiff_t pxf_image_stride(const pxf_image *image, int32_t plane)
{
    return plane && !image->channel_stride ? image->chroma_stride[plane - 1] : image->stride;
}

pxf_image pxf_host_image_band(const pxf_image *image, int32_t band)
{
    assert(image->layout == PXF_BANDS && band >= 0 && band < image->bands);
    const ptrdiff_t bytes = pxf_type_bytes(image->type);
    const ptrdiff_t offset = band * (image->channel_stride ? image->channel_stride : bytes);
    return (pxf_image){.data = image->data ? (uint8_t *)image->data + offset : NULL,
                       .width = image->width,
                       .height = image->height,
                       .stride = image->stride,
                       .type = image->type,
                       .layout = PXF_GRAY,
                       .pixel_stride =
                           image->pixel_stride ? image->pixel_stride : image->bands * bytes,
                       .channel_stride = bytes};
}

static pxf_byte_range plane_range(const pxf_image *image, int32_t plane, int32_t planes)
{
    uint8_t *data = pxf_image_plane(image, plane);
    if (!image->pixel_stride)
        return pxf_rows_range(data, pxf_image_stride(image, plane),
                              pxf_plane_row_bytes(image, plane, image->width),
                              pxf_plane_rows(image, plane, image->height));
    const pxf_strided at = {data, image->stride, image->pixel_stride, image->channel_stride};
    const pxf_pixel_format format = {pxf_image_samples(image) / planes,
                                     pxf_type_bytes(image->type)};
    return pxf_samples_range(at, format, image->width, image->height);
}

bool pxf_host_images_overlap(const pxf_image *a, const pxf_image *b)
{
    if (!a->data || !b->data)
        return false;
    const int32_t count = pxf_planes_describe(a)->count, others = pxf_planes_describe(b)->count;
    for (int32_t i = 0; i < count; i++) {
        const pxf_byte_range range = plane_range(a, i, count);
        for (int32_t k = 0; k < others; k++)
            if (pxf_ranges_overlap(range, plane_range(b, k, others)))
                return true;
    }
    return false;
}
