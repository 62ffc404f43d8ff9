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
    return layout >= PXF_YUV420P;
}

int test_channels(pxf_layout layout)
{
    return layouts[layout].channels;
}

double test_type_max(pxf_type type)
{
    return type == PXF_U8 ? 255 : type == PXF_U10 ? 1023 : type == PXF_U16 ? 65535 : 1;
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
    ptrdiff_t samples =
        (ptrdiff_t)test_channel_width(image, channel) * layouts[image->layout].step[channel];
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

static inline uint8_t *sample_address(const pxf_image *image, int32_t x, int32_t y, int channel)
{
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
    return code;
}

void test_set_sample(const pxf_image *image, int32_t x, int32_t y, int channel, double sample)
{
    uint8_t *address = sample_address(image, x, y, channel);
    if (image->type == PXF_U8)
        *address = (uint8_t)sample;
    else if (image->type == PXF_F32)
        memcpy(address, &(float){(float)sample}, sizeof(float));
    else
        memcpy(address, &(uint16_t){(uint16_t)sample}, sizeof(uint16_t));
}

#define FOR_EACH_SAMPLE(image)                                                                     \
    for (int c = 0; c < test_channels((image)->layout); c++)                                       \
        for (int32_t y = 0, rows = test_channel_height(image, c); y < rows; y++)                   \
            for (int32_t x = 0, columns = test_channel_width(image, c); x < columns; x++)

void test_fill_random(const pxf_image *image, uint64_t seed)
{
    test_random random = {seed};
    double limit = image->type == PXF_F32 ? 1 : test_type_max(image->type) + 1;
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
    plane rows = plane_of(image, 0);
    pxf_image view = TEST_SHAPE(part.width, part.height, image->type, image->layout);
    view.stride = rows.stride;
    view.data = rows.top + part.y * rows.stride + part.x * (rows.row_bytes / image->width);
    return view;
}

const char *test_describe(const pxf_image *image)
{
    return test_format("%dx%d %s %s%s", image->width, image->height, pxf_type_name(image->type),
                       pxf_layout_name(image->layout),
                       image->stride ? test_format(" (stride %td)", image->stride) : "");
}

void test_check_same_pixels(const pxf_image *got, const pxf_image *wanted, const char *what,
                            const char *file, int line)
{
    if (got->width != wanted->width || got->height != wanted->height ||
        test_channels(got->layout) != test_channels(wanted->layout))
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

/* Lays the planes out from `start`, if that is not NULL, and returns the bytes that they span. */
static size_t place_planes(pxf_image *image, test_placement placement, uint8_t *start)
{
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
    size_t page = (size_t)sysconf(_SC_PAGESIZE), span = place_planes(&made.image, placement, NULL);
    made.bytes = (span + 64 + page - 1) / page * page;
    uint8_t *pages = mmap(NULL, made.bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
    test_require(pages != MAP_FAILED);
    made.block = pages + page;
    test_require(mprotect(made.block, made.bytes, PROT_READ | PROT_WRITE) == 0);
    for (size_t i = 0; i < made.bytes; i++)
        made.block[i] = junk(i);
    size_t start = placement == TEST_PACKED ? made.bytes - span : 0;
    place_planes(&made.image, placement, made.block + start);
    return made;
}

test_image test_image_random(pxf_image shape, test_placement placement, uint64_t seed)
{
    test_image made = test_image_create(shape, placement);
    test_fill_random(&made.image, seed);
    return made;
}

void test_image_destroy(test_image *image)
{
    for (int i = 0; i < plane_count(&image->image); i++) {
        plane rows = plane_of(&image->image, i);
        for (int32_t y = 0; y < rows.rows; y++) {
            size_t first = (size_t)(rows.top + y * rows.stride - image->block);
            for (size_t at = first; at < first + (size_t)rows.row_bytes; at++)
                image->block[at] = junk(at);
        }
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
