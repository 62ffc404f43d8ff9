#include "base/image.h"

#include "base/samples.h"

#include <stdlib.h>

static const pxf_layout_info layouts[] = {
    [PXF_RGB] = {"rgb", .channels = 3, .colours = 3, .samples = 3},
    [PXF_BGR] = {"bgr", .channels = 3, .colours = 3, .samples = 3, .blue_first = true},
    [PXF_RGBA] = {"rgba", .channels = 4, .colours = 3, .samples = 4, .alpha = true},
    [PXF_BGRA] = {"bgra", .channels = 4, .colours = 3, .samples = 4, .alpha = true,
                  .blue_first = true},
    [PXF_RGBX] = {"rgbx", .channels = 3, .colours = 3, .samples = 4},
    [PXF_BGRX] = {"bgrx", .channels = 3, .colours = 3, .samples = 4, .blue_first = true},
    [PXF_GRAY] = {"gray", .channels = 1, .colours = 1, .samples = 1},
    [PXF_GRAY_ALPHA] = {"gray_alpha", .channels = 2, .colours = 1, .samples = 2, .alpha = true},
    [PXF_YUV420P] = {"yuv420p", 3, 3, 3, .yuv = true, .shift_x = 1, .shift_y = 1},
    [PXF_YUV422P] = {"yuv422p", 3, 3, 3, .yuv = true, .shift_x = 1},
    [PXF_YUV444P] = {"yuv444p", 3, 3, 3, .yuv = true},
    [PXF_NV12] = {"nv12", 3, 3, 3, .yuv = true, .shift_x = 1, .shift_y = 1},
    [PXF_YUYV] = {"yuyv", 3, 3, 3, .yuv = true, .shift_x = 1},
    [PXF_BANDS] = {"bands", .channels = 1, .colours = 1, .samples = 1},
};

/* Given the place of each channel among a pixel's samples: packed, then planar. */
#define ARRANGEMENTS(samples, a, b, c, d)                                                          \
    {                                                                                              \
        {1, {{0, a, samples}, {0, b, samples}, {0, c, samples}, {0, d, samples}}},                 \
        {                                                                                          \
            samples,                                                                               \
            {                                                                                      \
                {a, 0, 1}, {b, 0, 1}, {c, 0, 1},                                                   \
                {                                                                                  \
                    d, 0, 1                                                                        \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
    }

static const pxf_planes planes[][2] = {
    [PXF_RGB] = ARRANGEMENTS(3, 0, 1, 2, 0),
    [PXF_BGR] = ARRANGEMENTS(3, 2, 1, 0, 0),
    [PXF_RGBA] = ARRANGEMENTS(4, 0, 1, 2, 3),
    [PXF_BGRA] = ARRANGEMENTS(4, 2, 1, 0, 3),
    [PXF_RGBX] = ARRANGEMENTS(4, 0, 1, 2, 3),
    [PXF_BGRX] = ARRANGEMENTS(4, 2, 1, 0, 3),
    [PXF_GRAY] = ARRANGEMENTS(1, 0, 0, 0, 0),
    [PXF_GRAY_ALPHA] = ARRANGEMENTS(2, 0, 1, 0, 0),
    [PXF_YUV420P] = {{3, {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}}},
    [PXF_YUV422P] = {{3, {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}}},
    [PXF_YUV444P] = {{3, {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}}},
    [PXF_NV12] = {{2, {{0, 0, 1}, {1, 0, 2}, {1, 1, 2}}}},
    [PXF_YUYV] = {{1, {{0, 0, 2}, {0, 1, 4}, {0, 3, 4}}}},
    [PXF_BANDS] = ARRANGEMENTS(1, 0, 0, 0, 0),
};

static const pxf_type_info types[] = {
    [PXF_U8] = {"u8", 1, .max = 255, .basic = PXF_U8},
    [PXF_U10] = {"u10", 2, .max = 1023, .basic = PXF_U16},
    [PXF_U16] = {"u16", 2, .max = 65535, .basic = PXF_U16},
    [PXF_I16] = {"i16", 2, .is_signed = true, .max = 65535, .basic = PXF_U16},
    [PXF_F16] = {"f16", 2, .is_float = true, .basic = PXF_F32},
    [PXF_BF16] = {"bf16", 2, .is_float = true, .basic = PXF_F32},
    [PXF_F32] = {"f32", 4, .is_float = true, .basic = PXF_F32},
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

const pxf_type_info *pxf_type_describe(pxf_type type)
{
    return &types[type];
}

bool pxf_type_is_float(pxf_type type)
{
    return types[type].is_float;
}

int32_t pxf_type_bytes(pxf_type type)
{
    return types[type].bytes;
}

int32_t pxf_type_max(pxf_type type)
{
    return types[type].is_float ? 1 : types[type].max;
}

int32_t pxf_image_samples(const pxf_image *image)
{
    return image->layout == PXF_BANDS ? image->bands : layouts[image->layout].samples;
}

bool pxf_image_is_planar(const pxf_image *image)
{
    if (!image->pixel_stride || layouts[image->layout].yuv || pxf_image_samples(image) == 1)
        return false;
    const ptrdiff_t pixel = pxf_distance(image->pixel_stride);
    /* The two are equal in the planes of a single pixel. */
    return image->channel_stride ? pxf_distance(image->channel_stride) >= pixel
                                 : pixel == types[image->type].bytes;
}

const pxf_planes *pxf_planes_describe(const pxf_image *shape)
{
    return &planes[shape->layout][pxf_image_is_planar(shape)];
}

pxf_layout pxf_layout_for(int32_t colours, bool alpha, pxf_layout like)
{
    if (colours == 1)
        return alpha ? PXF_GRAY_ALPHA : PXF_GRAY;
    bool reversed = layouts[like].blue_first;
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
    int32_t step = layout->yuv                  ? pxf_planes_describe(image)->channel[channel].step
                   : pxf_image_is_planar(image) ? 1
                                                : pxf_image_samples(image);
    return count * (size_t)step * (size_t)types[image->type].bytes;
}

int32_t pxf_plane_rows(const pxf_image *image, int32_t plane, int32_t height)
{
    return plane > 0 && layouts[image->layout].shift_y ? (height + 1) / 2 : height;
}

static bool measurable(const pxf_image *image)
{
    return image && pxf_type_name(image->type) && pxf_layout_name(image->layout) &&
           image->width > 0 && image->height > 0 && image->width <= PXF_MAX_SIDE &&
           image->height <= PXF_MAX_SIDE &&
           (image->layout != PXF_BANDS || (image->bands > 0 && image->bands <= PXF_MAX_BANDS));
}

size_t pxf_image_row_bytes(const pxf_image *image)
{
    return measurable(image) ? pxf_plane_row_bytes(image, 0, image->width) : 0;
}

size_t pxf_image_bytes(const pxf_image *image)
{
    if (!measurable(image))
        return 0;
    int32_t count =
        pxf_image_is_planar(image) ? pxf_image_samples(image) : pxf_planes_describe(image)->count;
    size_t bytes = 0;
    for (int32_t plane = 0; plane < count; plane++)
        bytes += pxf_plane_row_bytes(image, plane, image->width) *
                 (size_t)pxf_plane_rows(image, plane, image->height);
    return bytes;
}

pxf_image pxf_shape_arranged(const pxf_image *image, bool planar)
{
    pxf_image shape = {.width = image->width,
                       .height = image->height,
                       .type = image->type,
                       .layout = image->layout,
                       .bands = image->layout == PXF_BANDS ? image->bands : 0};
    if (layouts[image->layout].yuv) {
        shape.matrix = image->matrix;
        shape.range = image->range;
        shape.site = image->site;
    } else if (planar && pxf_image_samples(image) > 1) {
        shape.pixel_stride = types[image->type].bytes;
    }
    return shape;
}

pxf_image pxf_image_shape(const pxf_image *image)
{
    return pxf_shape_arranged(image, pxf_image_is_planar(image));
}

bool pxf_format_equal(const pxf_image *a, const pxf_image *b)
{
    if (a->type != b->type || a->layout != b->layout)
        return false;
    if (layouts[a->layout].yuv)
        return pxf_image_matrix(a) == pxf_image_matrix(b) && a->range == b->range &&
               a->site == b->site;
    return a->bands == b->bands && pxf_image_is_planar(a) == pxf_image_is_planar(b);
}

bool pxf_shape_equal(const pxf_image *a, const pxf_image *b)
{
    return a->width == b->width && a->height == b->height && pxf_format_equal(a, b);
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
