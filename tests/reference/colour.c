/* Filters of one pixel at a time. */
#include "reference/light.h"

#include <string.h>

void ref_filter_fill(ref_image *image, const ref_step *step)
{
    double colour[4];
    test_require(ref_colour(step, 0, colour));
    ref_convert(image, 3, colour[3] != 1);
    REF_EACH_PIXEL (image)
        for (int c = 0; c < ref_channels(image); c++)
            ref_pixel(image, x, y)[c] = ref_constant(colour[c]);
}

void ref_filter_gamma(ref_image *image, const ref_step *step)
{
    ref_real power = ref_constant(1 / ref_number(step, 0, "value", 2.2));
    REF_EACH_COLOUR (image, v)
        *v = ref_pow(*v, power);
}

ref_real ref_dot(const ref_real *pixel, const double *weights, double offset)
{
    ref_sum sum = {0};
    for (int c = 0; c < 3; c++)
        ref_sum_add(&sum, weights[c], pixel[c]);
    ref_sum_add(&sum, offset, ref_exact(1));
    return ref_sum_total(&sum);
}

void ref_filter_gray(ref_image *image, const ref_step *step)
{
    static const double weights[][3] = {
        {0.299, 0.587, 0.114}, {0.2126, 0.7152, 0.0722}, {1. / 3, 1. / 3, 1. / 3}};
    int method = ref_choice(step, 0, "method", (const char *[]){"bt601", "bt709", "average", NULL});
    if (image->colours == 1)
        return;
    REF_EACH_PIXEL (image)
        *ref_pixel(image, x, y) = ref_dot(ref_pixel(image, x, y), weights[method], 0);
    ref_convert(image, 1, image->alpha);
}

/* (v - before) * gain + after */
static void stretch(ref_image *image, double before, double gain, double after)
{
    REF_EACH_COLOUR (image, v) {
        ref_sum sum = {0};
        ref_sum_add(&sum, gain, *v);
        ref_sum_add(&sum, gain, ref_exact(-before));
        ref_sum_add(&sum, 1, ref_exact(after));
        *v = ref_sum_total(&sum);
    }
}

void ref_filter_invert(ref_image *image, const ref_step *step)
{
    (void)step;
    stretch(image, 0, -1, 1);
}

void ref_filter_exposure(ref_image *image, const ref_step *step)
{
    stretch(image, 0, exp2(ref_number(step, 0, "stops", NAN)), 0);
}

void ref_filter_brightness(ref_image *image, const ref_step *step)
{
    stretch(image, 0, 1, ref_number(step, 0, "amount", NAN));
}

void ref_filter_contrast(ref_image *image, const ref_step *step)
{
    stretch(image, 0.5, ref_number(step, 0, "amount", NAN), 0.5);
}

void ref_filter_clamp(ref_image *image, const ref_step *step)
{
    (void)step;
    REF_EACH_COLOUR (image, v)
        *v = ref_clamp(*v);
}

void ref_filter_saturation(ref_image *image, const ref_step *step)
{
    ref_real amount = ref_constant(ref_number(step, 0, "amount", NAN));
    if (image->colours == 1)
        return;
    REF_EACH_PIXEL (image) {
        ref_real luma = ref_luma(image, x, y), *pixel = ref_pixel(image, x, y);
        for (int c = 0; c < 3; c++)
            pixel[c] = ref_mix(luma, pixel[c], amount);
    }
}

void ref_filter_threshold(ref_image *image, const ref_step *step)
{
    const ref_argument *given = ref_given(step, 0, "level");
    ref_real level = given && given->text ? ref_otsu_level(image, step)
                                          : ref_constant(ref_number(step, 0, "level", 0.5));
    REF_EACH_COLOUR (image, v)
        *v = ref_above(*v, level);
}

void ref_filter_matrix(ref_image *image, const ref_step *step)
{
    const ref_argument *rows = ref_required(step, 0, "rows");
    test_require(rows->count == 9 || rows->count == 12);
    int columns = rows->count / 3;
    ref_convert(image, 3, image->alpha);
    REF_EACH_PIXEL (image) {
        ref_real rgba[4];
        ref_read_rgba(image, x, y, rgba);
        for (int c = 0; c < 3; c++) {
            const double *row = rows->numbers + c * columns;
            ref_pixel(image, x, y)[c] = ref_dot(rgba, row, columns == 4 ? row[3] : 0);
        }
    }
}

void ref_filter_channels(ref_image *image, const ref_step *step)
{
    static const char letters[] = "rgba01";
    const char *order = ref_required(step, 0, "order")->text;
    test_require(order);
    size_t count = strlen(order);
    ref_image result =
        ref_image_create(image->width, image->height, count < 3 ? 1 : 3, count % 2 == 0);
    REF_EACH_PIXEL (image) {
        ref_real choices[6] = {[5] = ref_exact(1)};
        ref_read_rgba(image, x, y, choices);
        for (size_t c = 0; c < count; c++)
            ref_pixel(&result, x, y)[c] = choices[strchr(letters, order[c]) - letters];
    }
    ref_image_replace(image, result);
}

void ref_filter_flatten(ref_image *image, const ref_step *step)
{
    double colour[4] = {1, 1, 1, 1};
    ref_colour(step, 0, colour);
    bool neutral = colour[0] == colour[1] && colour[1] == colour[2];
    ref_convert(image, neutral ? image->colours : 3, true);
    REF_EACH_PIXEL (image) {
        ref_real *pixel = ref_pixel(image, x, y);
        for (int c = 0; c < image->colours; c++)
            pixel[c] = ref_mix(ref_constant(colour[c]), pixel[c], pixel[image->colours]);
    }
    ref_convert(image, image->colours, false);
}
