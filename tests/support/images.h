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
    TEST_PLACEMENTS,  /* those above suit any layout; those below, any but YUV */
    /* These have no gaps, and an unreadable page follows the end. In NumPy's terms: */
    TEST_PLANAR = TEST_PLACEMENTS, /* CHW, with the other strides left at zero */
    TEST_TRANSPOSED,               /* a.transpose(1, 0, 2) */
    TEST_FORTRAN,                  /* planes of columns */
    TEST_CHANNELS_REVERSED,        /* a[..., ::-1] */
    /* This begins just after an unreadable page. */
    TEST_MIRRORED, /* a[:, ::-1] */
    /* These have gaps, and odd addresses. */
    TEST_PLANAR_ODD,  /* planes in reverse order, upside down, and far apart */
    TEST_EVERY_OTHER, /* a[:, ::2] */
    TEST_SOME_BANDS,  /* a[..., 1:-1] */
    TEST_SCATTERED,   /* a[::-1, ::-3, ::2] */
    TEST_ARRANGEMENTS,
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
 * then alpha or X. Chroma has its own coordinates. A sample is its float, or its code: for
 * int16, 32768 more than the integer. Setting a 16-bit float rounds to nearest even. */
int test_channels(pxf_layout layout); /* counts an X */
bool test_has_alpha(pxf_layout layout);
bool test_is_yuv(pxf_layout layout);
bool test_is_float(pxf_type type);
double test_type_max(pxf_type type);
int32_t test_channel_width(const pxf_image *image, int channel);
int32_t test_channel_height(const pxf_image *image, int channel);
double test_sample(const pxf_image *image, int32_t x, int32_t y, int channel);
void test_set_sample(const pxf_image *image, int32_t x, int32_t y, int channel, double sample);

/* Of f16 and bf16: the value of a code, the code nearest to a value, and the gap between the values
 * on either side of one. */
double test_half_value(pxf_type type, uint16_t code);
uint16_t test_half_code(pxf_type type, double value);
double test_half_spacing(pxf_type type, double value);

/* Uniform over every code, or over 0..1. */
void test_fill_random(const pxf_image *image, uint64_t seed);
void test_fill_flat(const pxf_image *image, const double *sample_of_each_channel);
void test_copy_samples(const pxf_image *from, const pxf_image *to);

/* A part of an image that is not YUV, sharing its pixels. */
pxf_image test_image_part(const pxf_image *image, pxf_rect part);

/* "13x7 u8 rgb", with the strides that are set. */
const char *test_describe(const pxf_image *image);

/* Sizes, channels and samples are equal, NaN being equal to NaN. `what` heads the message. */
#define assert_same_pixels(got, wanted, what)                                                      \
    test_check_same_pixels(got, wanted, what, __FILE__, __LINE__)
void test_check_same_pixels(const pxf_image *got, const pxf_image *wanted, const char *what,
                            const char *file, int line);

#endif
