#include "base/image.h"

#include <stdlib.h>

#define PACKED(name, channels, colours, step, a, b, c, d)                                          \
    {                                                                                              \
        name, channels, colours, 1, (channels) > (colours), false, 0, 0,                           \
            {{0, a, step}, {0, b, step}, {0, c, step}, {0, d, step}},                              \
    }

/* So that no row's offset overflows. */
static const ptrdiff_t MOST_STRIDE = PTRDIFF_MAX / 4 / PXF_MAX_SIDE;

static const pxf_layout_info layouts[] = {
    [PXF_RGB] = PACKED("rgb", 3, 3, 3, 0, 1, 2, 0),
    [PXF_BGR] = PACKED("bgr", 3, 3, 3, 2, 1, 0, 0),
    [PXF_RGBA] = PACKED("rgba", 4, 3, 4, 0, 1, 2, 3),
    [PXF_BGRA] = PACKED("bgra", 4, 3, 4, 2, 1, 0, 3),
    [PXF_RGBX] = PACKED("rgbx", 3, 3, 4, 0, 1, 2, 3),
    [PXF_BGRX] = PACKED("bgrx", 3, 3, 4, 2, 1, 0, 3),
    [PXF_GRAY] = PACKED("gray", 1, 1, 1, 0, 0, 0, 0),
    [PXF_GRAY_ALPHA] = PACKED("gray_alpha", 2, 1, 2, 0, 1, 0, 0),
    [PXF_YUV420P] = {"yuv420p", 3, 3, 3, false, true, 1, 1, {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}},
    [PXF_YUV422P] = {"yuv422p", 3, 3, 3, false, true, 1, 0, {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}},
    [PXF_YUV444P] = {"yuv444p", 3, 3, 3, false, true, 0, 0, {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}},
    [PXF_NV12] = {"nv12", 3, 3, 2, false, true, 1, 1, {{0, 0, 1}, {1, 0, 2}, {1, 1, 2}}},
    [PXF_YUYV] = {"yuyv", 3, 3, 1, false, true, 1, 0, {{0, 0, 2}, {0, 1, 4}, {0, 3, 4}}},
};

static const struct {
    const char *name;
    int32_t bytes, max;
} types[] = {
    [PXF_U8] = {"u8", 1, 255},
    [PXF_U16] = {"u16", 2, 65535},
    [PXF_F32] = {"f32", 4, 1},
    [PXF_U10] = {"u10", 2, 1023},
};

const char *pxf_type_name(pxf_type type)
{
    return (size_t)type < PXF_COUNT(types) ? types[type].name : NULL;
}

const char *pxf_layout_name(pxf_layout layout)
{
    return (size_t)layout < PXF_COUNT(layouts) ? layouts[layout].name : NULL;
}

const pxf_layout_info *pxf_layout_describe(pxf_layout layout)
{
    return &layouts[layout];
}

int32_t pxf_type_bytes(pxf_type type)
{
    return types[type].bytes;
}

int32_t pxf_type_max(pxf_type type)
{
    return types[type].max;
}

pxf_layout pxf_layout_for(int32_t colours, bool alpha, pxf_layout like)
{
    if (colours == 1)
        return alpha ? PXF_GRAY_ALPHA : PXF_GRAY;
    bool reversed = like == PXF_BGR || like == PXF_BGRA || like == PXF_BGRX;
    if (alpha)
        return reversed ? PXF_BGRA : PXF_RGBA;
    if (like == PXF_RGBX || like == PXF_BGRX)
        return like;
    return reversed ? PXF_BGR : PXF_RGB;
}

pxf_yuv_matrix pxf_image_matrix(const pxf_image *image)
{
    if (image->matrix != PXF_MATRIX_AUTO)
        return image->matrix;
    return image->height >= 720 ? PXF_MATRIX_BT709 : PXF_MATRIX_BT601;
}

double pxf_chroma_position(const pxf_image *image, int32_t axis)
{
    static const double positions[][2] = {
        [PXF_SITE_LEFT] = {0, 0.5}, [PXF_SITE_CENTER] = {0.5, 0.5},  [PXF_SITE_TOP_LEFT] = {0, 0},
        [PXF_SITE_TOP] = {0.5, 0},  [PXF_SITE_BOTTOM_LEFT] = {0, 1}, [PXF_SITE_BOTTOM] = {0.5, 1},
    };
    const pxf_layout_info *layout = &layouts[image->layout];
    return (axis ? layout->shift_y : layout->shift_x) ? positions[image->site][axis] : 0;
}

size_t pxf_plane_row_bytes(const pxf_image *image, int32_t plane, int32_t width)
{
    const pxf_layout_info *layout = &layouts[image->layout];
    int32_t channel = image->layout == PXF_YUYV ? 1 : plane;
    size_t count = (size_t)width;
    if (channel > 0)
        count = (count + (size_t)layout->shift_x) >> layout->shift_x;
    return count * (size_t)layout->channel[channel].step * (size_t)types[image->type].bytes;
}

int32_t pxf_plane_rows(const pxf_image *image, int32_t plane, int32_t height)
{
    return plane > 0 && layouts[image->layout].shift_y ? (height + 1) / 2 : height;
}

static bool measurable(const pxf_image *image)
{
    return image && pxf_type_name(image->type) && pxf_layout_name(image->layout) &&
           image->width > 0 && image->height > 0 && image->width <= PXF_MAX_SIDE &&
           image->height <= PXF_MAX_SIDE;
}

size_t pxf_image_row_bytes(const pxf_image *image)
{
    return measurable(image) ? pxf_plane_row_bytes(image, 0, image->width) : 0;
}

size_t pxf_image_bytes(const pxf_image *image)
{
    size_t bytes = 0;
    for (int32_t plane = 0; measurable(image) && plane < layouts[image->layout].planes; plane++)
        bytes += pxf_plane_row_bytes(image, plane, image->width) *
                 (size_t)pxf_plane_rows(image, plane, image->height);
    return bytes;
}

static pxf_status check_shape(const pxf_image *image, const char *role, pxf_error *error)
{
    if (!image)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s is NULL", role);
    if (!pxf_type_name(image->type) || !pxf_layout_name(image->layout))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s has an unknown sample type or layout",
                        role);
    if (!measurable(image))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s is %dx%d: each side must be 1 to %d",
                        role, image->width, image->height, PXF_MAX_SIDE);
    const pxf_layout_info *layout = &layouts[image->layout];
    bool fits = layout->yuv
                    ? image->type == PXF_U8 || (image->type == PXF_U10 && layout->planes == 3)
                    : image->type != PXF_U10;
    if (!fits)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s is %s, which cannot have %s samples",
                        role, layout->name, types[image->type].name);
    if (layout->yuv &&
        ((unsigned)image->matrix > PXF_MATRIX_FCC || (unsigned)image->range > PXF_RANGE_FULL ||
         (unsigned)image->site > PXF_SITE_BOTTOM))
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "the %s has an unknown matrix, range or chroma site", role);
    return PXF_OK;
}

pxf_status pxf_image_resolve(const pxf_image *given, const char *role, pxf_image *resolved,
                             pxf_error *error)
{
    PXF_TRY(check_shape(given, role, error));
    pxf_image image = *given;
    for (int32_t plane = 0; plane < layouts[image.layout].planes; plane++) {
        ptrdiff_t *stride = plane ? &image.chroma_stride[plane - 1] : &image.stride;
        ptrdiff_t row_bytes = (ptrdiff_t)pxf_plane_row_bytes(&image, plane, image.width);
        if (*stride == 0)
            *stride = row_bytes;
        if (*stride > -row_bytes && *stride < row_bytes)
            return pxf_fail(error, PXF_ERROR_ARGUMENT,
                            "the %s has a stride of %td bytes, but a row takes %td", role, *stride,
                            row_bytes);
        if (*stride < -MOST_STRIDE || *stride > MOST_STRIDE)
            return pxf_fail(error, PXF_ERROR_ARGUMENT,
                            "the %s has a stride of %td bytes, which no memory has", role, *stride);
        if (plane && image.data && !image.chroma[plane - 1])
            image.chroma[plane - 1] = pxf_image_plane(&image, plane - 1) +
                                      pxf_image_stride(&image, plane - 1) *
                                          pxf_plane_rows(&image, plane - 1, image.height);
    }
    *resolved = image;
    return PXF_OK;
}

uint8_t *pxf_image_plane(const pxf_image *image, int32_t plane)
{
    return plane ? image->chroma[plane - 1] : image->data;
}

ptrdiff_t pxf_image_stride(const pxf_image *image, int32_t plane)
{
    return plane ? image->chroma_stride[plane - 1] : image->stride;
}

pxf_image pxf_image_shape(const pxf_image *image)
{
    pxf_image shape = {.width = image->width,
                       .height = image->height,
                       .type = image->type,
                       .layout = image->layout};
    if (layouts[image->layout].yuv) {
        shape.matrix = image->matrix;
        shape.range = image->range;
        shape.site = image->site;
    }
    return shape;
}

bool pxf_shape_equal(const pxf_image *a, const pxf_image *b)
{
    return a->width == b->width && a->height == b->height && a->type == b->type &&
           a->layout == b->layout &&
           (!layouts[a->layout].yuv || (pxf_image_matrix(a) == pxf_image_matrix(b) &&
                                        a->range == b->range && a->site == b->site));
}

pxf_rect pxf_rect_union(pxf_rect a, pxf_rect b)
{
    if (pxf_rect_empty(a) || pxf_rect_empty(b))
        return pxf_rect_empty(a) ? b : a;
    int32_t x = PXF_MIN(a.x, b.x), y = PXF_MIN(a.y, b.y);
    return (pxf_rect){x, y, PXF_MAX(a.x + a.width, b.x + b.width) - x,
                      PXF_MAX(a.y + a.height, b.y + b.height) - y};
}

pxf_rect pxf_rect_intersect(pxf_rect a, pxf_rect b)
{
    int32_t x = PXF_MAX(a.x, b.x), y = PXF_MAX(a.y, b.y);
    int64_t right = PXF_MIN((int64_t)a.x + a.width, (int64_t)b.x + b.width);
    int64_t bottom = PXF_MIN((int64_t)a.y + a.height, (int64_t)b.y + b.height);
    if (right <= x || bottom <= y)
        return (pxf_rect){0};
    return (pxf_rect){x, y, (int32_t)(right - x), (int32_t)(bottom - y)};
}

bool pxf_rect_contains(pxf_rect outer, pxf_rect inner)
{
    pxf_rect shared = pxf_rect_intersect(outer, inner);
    return pxf_rect_empty(inner) || (shared.width == inner.width && shared.height == inner.height);
}
