/* Working images. */
#include "reference/step.h"

#include <stdlib.h>
#include <string.h>

ref_image ref_image_create(int32_t width, int32_t height, int colours, bool alpha)
{
    test_require(width > 0 && height > 0 && colours > 0);
    ref_image image = {.width = width, .height = height, .colours = colours, .alpha = alpha};
    image.samples = calloc((size_t)width * height, ref_channels(&image) * sizeof(ref_real));
    test_require(image.samples);
    return image;
}

ref_image ref_image_like(const ref_image *image, int32_t width, int32_t height)
{
    return ref_image_create(width, height, image->colours, image->alpha);
}

void ref_image_destroy(ref_image *image)
{
    free(image->samples);
    image->samples = NULL;
}

void ref_image_replace(ref_image *image, ref_image with)
{
    with.interpolated |= image->interpolated;
    ref_image_destroy(image);
    *image = with;
}

void ref_read_rgba(const ref_image *image, int32_t x, int32_t y, ref_real rgba[4])
{
    const ref_real *pixel = ref_pixel(image, x, y);
    for (int c = 0; c < 3; c++)
        rgba[c] = pixel[image->colours == 3 ? c : 0];
    rgba[3] = image->alpha ? pixel[image->colours] : ref_exact(1);
}

void ref_write_rgba(const ref_image *image, int32_t x, int32_t y, const ref_real rgba[4])
{
    ref_real *pixel = ref_pixel(image, x, y);
    memcpy(pixel, rgba, image->colours * sizeof *pixel);
    if (image->alpha)
        pixel[image->colours] = rgba[3];
}

void ref_convert(ref_image *image, int colours, bool alpha)
{
    ref_image result = ref_image_create(image->width, image->height, colours, alpha);
    REF_EACH_PIXEL (image) {
        ref_real rgba[4];
        ref_read_rgba(image, x, y, rgba);
        ref_write_rgba(&result, x, y, rgba);
    }
    ref_image_replace(image, result);
}

ref_real ref_luma(const ref_image *image, int32_t x, int32_t y)
{
    const ref_real *pixel = ref_pixel(image, x, y);
    if (image->colours == 1)
        return pixel[0];
    ref_sum sum = {0};
    ref_sum_add(&sum, 0.299, pixel[0]);
    ref_sum_add(&sum, 0.587, pixel[1]);
    ref_sum_add(&sum, 0.114, pixel[2]);
    return ref_sum_total(&sum);
}

void ref_premultiply(ref_image *image)
{
    if (image->alpha)
        REF_EACH_COLOUR (image, v)
            *v = ref_mul(*v, ref_pixel(image, x, y)[image->colours]);
}

/* Both a step and an unbounded slope, where alpha is 0. */
ref_real ref_over_alpha(ref_real colour, ref_real alpha)
{
    ref_real visible = ref_above(alpha, ref_exact(0));
    if (visible.value == 0)
        return visible.slack > 0 ? ref_anything(0) : ref_exact(0);
    return ref_div(ref_steep(colour), ref_steep(alpha));
}

void ref_unpremultiply(ref_image *image)
{
    if (image->alpha)
        REF_EACH_COLOUR (image, v)
            *v = ref_over_alpha(*v, ref_pixel(image, x, y)[image->colours]);
}
