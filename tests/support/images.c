#include "support/images.h"

#include "support/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Sample x of a channel is sample `first + x * step` of a row of its plane. */
static const struct {
    int channels, planes;
    int first[4], step[4];
} layouts[] = {
    [PXF_RGB] = {3, 1, {0, 1, 2}, {3, 3, 3}},
    [PXF_BGR] = {3, 1, {2, 1, 0}, {3, 3, 3}},
    [PXF_RGBA] = {4, 1, {0, 1, 2, 3}, {4, 4, 4, 4}},
    [PXF_BGRA] = {4, 1, {2, 1, 0, 3}, {4, 4, 4, 4}},
    [PXF_RGBX] = {4, 1, {0, 1, 2, 3}, {4, 4, 4, 4}},
    [PXF_BGRX] = {4, 1, {2, 1, 0, 3}, {4, 4, 4, 4}},
    [PXF_GRAY] = {1, 1, {0}, {1}},
    [PXF_GRAY_ALPHA] = {2, 1, {0, 1}, {2, 2}},
    [PXF_YUV420P] = {3, 3, {0, 0, 0}, {1, 1, 1}},
    [PXF_YUV422P] = {3, 3, {0, 0, 0}, {1, 1, 1}},
    [PXF_YUV444P] = {3, 3, {0, 0, 0}, {1, 1, 1}},
    [PXF_NV12] = {3, 2, {0, 0, 1}, {1, 2, 2}},
    [PXF_YUYV] = {3, 1, {0, 1, 3}, {2, 4, 4}},
    [PXF_BANDS] = {1, 1, {0}, {1}},
};

typedef struct plane {
    uint8_t *top;
    ptrdiff_t stride, row_bytes;
    int32_t rows;
} plane;

bool test_has_alpha(pxf_layout layout)
{
    return layout == PXF_RGBA || layout == PXF_BGRA || layout == PXF_GRAY_ALPHA;
}

bool test_is_yuv(pxf_layout layout)
{
    return layout >= PXF_YUV420P && layout <= PXF_YUYV;
}

int test_channels(pxf_layout layout)
{
    return layouts[layout].channels;
}

static int samples_of(const pxf_image *image)
{
    return image->layout == PXF_BANDS ? image->bands : test_channels(image->layout);
}

bool test_is_float(pxf_type type)
{
    return type == PXF_F32 || type == PXF_F16 || type == PXF_BF16;
}

double test_type_max(pxf_type type)
{
    return test_is_float(type) ? 1 : type == PXF_U8 ? 255 : type == PXF_U10 ? 1023 : 65535;
}

static ptrdiff_t sample_bytes(pxf_type type)
{
    return type == PXF_U8 ? 1 : type == PXF_F32 ? 4 : 2;
}

int32_t test_channel_width(const pxf_image *image, int channel)
{
    bool halved = channel > 0 && test_is_yuv(image->layout) && image->layout != PXF_YUV444P;
    return halved ? (image->width + 1) / 2 : image->width;
}

int32_t test_channel_height(const pxf_image *image, int channel)
{
    bool halved = channel > 0 && (image->layout == PXF_YUV420P || image->layout == PXF_NV12);
    return halved ? (image->height + 1) / 2 : image->height;
}

static int plane_count(const pxf_image *image)
{
    return layouts[image->layout].planes;
}

static inline plane plane_size(const pxf_image *image, int index)
{
    int channel = image->layout == PXF_YUYV ? 1 : index;
    ptrdiff_t samples = (ptrdiff_t)test_channel_width(image, channel) *
                        (image->bands ? image->bands : layouts[image->layout].step[channel]);
    return (plane){.row_bytes = samples * sample_bytes(image->type),
                   .rows = test_channel_height(image, index)};
}

static inline plane plane_of(const pxf_image *image, int index)
{
    plane found = plane_size(image, index);
    found.top = index ? image->chroma[index - 1] : image->data;
    found.stride = index ? image->chroma_stride[index - 1] : image->stride;
    if (!found.stride)
        found.stride = found.row_bytes;
    if (!found.top && index > 0) {
        plane before = plane_of(image, index - 1);
        found.top = before.top + before.stride * before.rows;
    }
    test_require(found.top);
    return found;
}

/* Of an image that is not YUV, with what the zeros stand for. */
static inline pxf_image with_strides(pxf_image image)
{
    ptrdiff_t bytes = sample_bytes(image.type);
    bool planar = labs(image.pixel_stride) == bytes && samples_of(&image) > 1;
    if (!image.pixel_stride)
        image.pixel_stride = bytes * samples_of(&image);
    if (!image.stride)
        image.stride = image.width * labs(image.pixel_stride);
    if (!image.channel_stride)
        image.channel_stride = planar ? image.height * labs(image.stride) : bytes;
    return image;
}

static inline uint8_t *sample_address(const pxf_image *image, int32_t x, int32_t y, int channel)
{
    if (!test_is_yuv(image->layout)) {
        pxf_image full = with_strides(*image);
        ptrdiff_t place = image->bands ? channel : layouts[image->layout].first[channel];
        return (uint8_t *)full.data + y * full.stride + x * full.pixel_stride +
               place * full.channel_stride;
    }
    int index = channel < plane_count(image) ? channel : plane_count(image) - 1;
    ptrdiff_t step = layouts[image->layout].step[channel],
              offset = layouts[image->layout].first[channel];
    plane rows = plane_of(image, index);
    return rows.top + y * rows.stride + (x * step + offset) * sample_bytes(image->type);
}

double test_sample(const pxf_image *image, int32_t x, int32_t y, int channel)
{
    const uint8_t *address = sample_address(image, x, y, channel);
    if (image->type == PXF_U8)
        return *address;
    if (image->type == PXF_F32) {
        float real;
        memcpy(&real, address, sizeof real);
        return real;
    }
    uint16_t code;
    memcpy(&code, address, sizeof code);
    if (image->type == PXF_I16)
        return (int16_t)code + 32768;
    return test_is_float(image->type) ? test_half_value(image->type, code) : code;
}

void test_set_sample(const pxf_image *image, int32_t x, int32_t y, int channel, double sample)
{
    uint8_t *address = sample_address(image, x, y, channel);
    if (image->type == PXF_U8)
        *address = (uint8_t)sample;
    else if (image->type == PXF_F32)
        memcpy(address, &(float){(float)sample}, sizeof(float));
    else if (test_is_float(image->type))
        memcpy(address, &(uint16_t){test_half_code(image->type, sample)}, sizeof(uint16_t));
    else if (image->type == PXF_I16)
        memcpy(address, &(int16_t){(int16_t)(floor(sample) - 32768)}, sizeof(int16_t));
    else
        memcpy(address, &(uint16_t){(uint16_t)sample}, sizeof(uint16_t));
}

#define FOR_EACH_SAMPLE(image)                                                                     \
    for (int c = 0; c < samples_of(image); c++)                                                    \
        for (int32_t y = 0, rows = test_channel_height(image, c); y < rows; y++)                   \
            for (int32_t x = 0, columns = test_channel_width(image, c); x < columns; x++)

void test_fill_random(const pxf_image *image, uint64_t seed)
{
    test_random random = {seed};
    double limit = test_is_float(image->type) ? 1 : test_type_max(image->type) + 1;
    FOR_EACH_SAMPLE (image)
        test_set_sample(image, x, y, c, test_random_real(&random, 0, limit));
}

void test_fill_flat(const pxf_image *image, const double *sample_of_each_channel)
{
    FOR_EACH_SAMPLE (image)
        test_set_sample(image, x, y, c, sample_of_each_channel[c]);
}

void test_copy_samples(const pxf_image *from, const pxf_image *to)
{
    FOR_EACH_SAMPLE (to)
        test_set_sample(to, x, y, c, test_sample(from, x, y, c));
}

pxf_image test_image_part(const pxf_image *image, pxf_rect part)
{
    test_require(!test_is_yuv(image->layout));
    pxf_image full = with_strides(*image);
    pxf_image view = TEST_SHAPE(part.width, part.height, image->type, image->layout);
    view.data = (uint8_t *)image->data + part.y * full.stride + part.x * full.pixel_stride;
    view.stride = full.stride;
    view.bands = image->bands;
    if (image->pixel_stride || image->channel_stride) {
        view.pixel_stride = full.pixel_stride;
        view.channel_stride = full.channel_stride;
    }
    return view;
}

const char *test_describe(const pxf_image *image)
{
    const char *strides = image->stride ? test_format(" (stride %td)", image->stride) : "";
    if (image->pixel_stride || image->channel_stride)
        strides = test_format(" (strides %td, %td, %td)", image->stride, image->pixel_stride,
                              image->channel_stride);
    return test_format("%dx%d %s %s%s", image->width, image->height, pxf_type_name(image->type),
                       pxf_layout_name(image->layout), strides);
}

void test_check_same_pixels(const pxf_image *got, const pxf_image *wanted, const char *what,
                            const char *file, int line)
{
    if (got->width != wanted->width || got->height != wanted->height ||
        samples_of(got) != samples_of(wanted))
        test_fail_at(file, line, "%s: %s is not %s", what, test_describe(got),
                     test_describe(wanted));
    FOR_EACH_SAMPLE (got) {
        double a = test_sample(got, x, y, c), b = test_sample(wanted, x, y, c);
        if (a != b && !(isnan(a) && isnan(b)))
            test_fail_at(file, line, "%s: channel %d at (%d, %d) of %s is %.9g, not %.9g", what, c,
                         x, y, test_describe(got), a, b);
    }
}

static uint8_t junk(size_t offset)
{
    return (uint8_t)(0xA5 + offset * 37 + (offset >> 8));
}

static size_t place_strided(pxf_image *image, test_placement placement, uint8_t *start)
{
    test_require(!test_is_yuv(image->layout));
    const ptrdiff_t b = sample_bytes(image->type), n = samples_of(image), w = image->width,
                    h = image->height;
    /* Of rows, pixels and channels. */
    const ptrdiff_t counts[] = {h, w, n},
                    arrangements[TEST_ARRANGEMENTS][3] = {
                        [TEST_PLANAR] = {w * b, b, h * w * b},
                        [TEST_TRANSPOSED] = {n * b, h * n * b, b},
                        [TEST_FORTRAN] = {b, h * b, w * h * b},
                        [TEST_CHANNELS_REVERSED] = {w * n * b, n * b, -b},
                        [TEST_MIRRORED] = {w * n * b, -n * b, b},
                        [TEST_PLANAR_ODD] = {-(w * b + 3), b, -(h * (w * b + 3) + 333)},
                        [TEST_EVERY_OTHER] = {(2 * w - 1) * n * b, 2 * n * b, b},
                        [TEST_SOME_BANDS] = {w * (n + 2) * b, (n + 2) * b, b},
                        [TEST_SCATTERED] = {-6 * w * n * b, -6 * n * b, 2 * b},
                    };
    const ptrdiff_t *strides = arrangements[placement];
    ptrdiff_t first = placement >= TEST_PLANAR_ODD ? 65 : 0, end = first + b;
    for (int axis = 0; axis < 3; axis++) {
        end += labs(strides[axis]) * (counts[axis] - 1);
        first -= strides[axis] < 0 ? strides[axis] * (counts[axis] - 1) : 0;
    }
    image->data = start ? start + first : NULL;
    image->stride = placement == TEST_PLANAR ? 0 : strides[0];
    image->pixel_stride = strides[1];
    image->channel_stride = placement == TEST_PLANAR ? 0 : strides[2];
    return (size_t)end;
}

/* Lays the planes out from `start`, if that is not NULL, and returns the bytes that they span. */
static size_t place_planes(pxf_image *image, test_placement placement, uint8_t *start)
{
    if (placement >= TEST_PLACEMENTS)
        return place_strided(image, placement, start);
    ptrdiff_t end = 0;
    for (int i = 0; i < plane_count(image); i++) {
        plane rows = plane_size(image, i);
        ptrdiff_t stride = rows.row_bytes, top = end;
        if (placement == TEST_ALIGNED) {
            stride = (stride + 63) / 64 * 64;
        } else if (placement != TEST_PACKED) {
            stride = (stride + 2 + 2 * i) | 1;
            top = (top + 64) | 1;
        }
        end = top + stride * rows.rows;
        if (placement == TEST_UPSIDE_DOWN) {
            top = end - stride;
            stride = -stride;
        }
        if (!start || (placement == TEST_PACKED && i > 0))
            continue;
        *(i ? &image->chroma[i - 1] : &image->data) = start + top;
        *(i ? &image->chroma_stride[i - 1] : &image->stride) =
            placement == TEST_PACKED ? 0 : stride;
    }
    return (size_t)end;
}

test_image test_image_create(pxf_image shape, test_placement placement)
{
    test_image made = {.image = TEST_SHAPE(shape.width, shape.height, shape.type, shape.layout)};
    made.image.matrix = shape.matrix;
    made.image.range = shape.range;
    made.image.site = shape.site;
    made.image.bands = shape.bands;
    size_t page = (size_t)sysconf(_SC_PAGESIZE), span = place_planes(&made.image, placement, NULL);
    made.bytes = (span + 64 + page - 1) / page * page;
    uint8_t *pages = mmap(NULL, made.bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
    test_require(pages != MAP_FAILED);
    made.block = pages + page;
    test_require(mprotect(made.block, made.bytes, PROT_READ | PROT_WRITE) == 0);
    for (size_t i = 0; i < made.bytes; i++)
        made.block[i] = junk(i);
    bool at_end =
        placement == TEST_PACKED || (placement >= TEST_PLANAR && placement < TEST_MIRRORED);
    size_t start = at_end ? made.bytes - span : 0;
    place_planes(&made.image, placement, made.block + start);
    return made;
}

test_image test_image_random(pxf_image shape, test_placement placement, uint64_t seed)
{
    test_image made = test_image_create(shape, placement);
    test_fill_random(&made.image, seed);
    return made;
}

static void restore_junk(test_image *image, const uint8_t *from, ptrdiff_t bytes)
{
    size_t first = (size_t)(from - image->block);
    for (size_t at = first; at < first + (size_t)bytes; at++)
        image->block[at] = junk(at);
}

void test_image_destroy(test_image *image)
{
    const pxf_image *pixels = &image->image;
    if (pixels->pixel_stride) {
        FOR_EACH_SAMPLE (pixels)
            restore_junk(image, sample_address(pixels, x, y, c), sample_bytes(pixels->type));
    }
    for (int i = 0; !pixels->pixel_stride && i < plane_count(pixels); i++) {
        plane rows = plane_of(pixels, i);
        for (int32_t y = 0; y < rows.rows; y++)
            restore_junk(image, rows.top + y * rows.stride, rows.row_bytes);
    }
    for (size_t at = 0; at < image->bytes; at++)
        if (image->block[at] != junk(at))
            test_fail("byte %td, outside the pixels of %s, was written",
                      image->block + at - (uint8_t *)image->image.data,
                      test_describe(&image->image));
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    munmap(image->block - page, image->bytes + 2 * page);
    *image = (test_image){0};
}
