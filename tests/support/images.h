/* Guarded images, and access to their samples. None of this uses the library's own layout code. */
#ifndef TEST_IMAGES_H
#define TEST_IMAGES_H

#include "support/check.h"

#define TEST_SHAPE(w, h, sample_type, pixel_layout)                                                \
    ((pxf_image){.width = (w), .height = (h), .type = (sample_type), .layout = (pixel_layout)})

typedef enum test_placement {
    TEST_PACKED,      /* strides and planes left at zero; an unreadable page follows the end */
    TEST_ALIGNED,     /* addresses and strides are multiples of 64; an unreadable page precedes */
    TEST_ODD,         /* odd addresses and odd strides, with a gap after each row */
    TEST_UPSIDE_DOWN, /* the same with negative strides */
    TEST_PLACEMENTS,
} test_placement;

typedef struct test_image {
    pxf_image image;
    uint8_t *block; /* the pixels and their guards */
    size_t bytes;
} test_image;

/* Every byte, of pixels and guards alike, starts as junk. */
test_image test_image_create(pxf_image shape, test_placement placement);
test_image test_image_random(pxf_image shape, test_placement placement, uint64_t seed);

/* Fails if a byte outside the pixels has changed, then frees the image. */
void test_image_destroy(test_image *image);

/* The rest take any descriptor of host pixels. Channels are in logical order: R G B, gray or Y U V,
 * then alpha or X. Chroma has its own coordinates. A sample is its code, or its float. */
int test_channels(pxf_layout layout); /* counts an X */
bool test_has_alpha(pxf_layout layout);
bool test_is_yuv(pxf_layout layout);
double test_type_max(pxf_type type);
int32_t test_channel_width(const pxf_image *image, int channel);
int32_t test_channel_height(const pxf_image *image, int channel);
double test_sample(const pxf_image *image, int32_t x, int32_t y, int channel);
void test_set_sample(const pxf_image *image, int32_t x, int32_t y, int channel, double sample);

/* Uniform over every code, or over 0..1. */
void test_fill_random(const pxf_image *image, uint64_t seed);
void test_fill_flat(const pxf_image *image, const double *sample_of_each_channel);
void test_copy_samples(const pxf_image *from, const pxf_image *to);

/* A part of an image that is not YUV, sharing its pixels. */
pxf_image test_image_part(const pxf_image *image, pxf_rect part);

/* "13x7 u8 rgb", with the stride if one is set. */
const char *test_describe(const pxf_image *image);

/* Sizes, channels and samples are equal, NaN being equal to NaN. `what` heads the message. */
#define assert_same_pixels(got, wanted, what)                                                      \
    test_check_same_pixels(got, wanted, what, __FILE__, __LINE__)
void test_check_same_pixels(const pxf_image *got, const pxf_image *wanted, const char *what,
                            const char *file, int line);

#endif
