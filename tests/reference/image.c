/* Working images, and running a chain over one. */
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

static ref_filter *filter_named(const char *name)
{
#define MATCH(filter)                                                                              \
    if (strcmp(name, #filter) == 0)                                                                \
        return ref_filter_##filter;
    REF_FILTERS(MATCH)
    test_fail("the reference has no filter named %s", name);
}

/* Steps may be merged and reordered, so no sample between two of them is sure to be exact. */
static void add_rounding(ref_image *image)
{
    REF_EACH_PIXEL (image)
        for (int c = 0; c < ref_channels(image); c++) {
            ref_real *v = &ref_pixel(image, x, y)[c];
            v->noise = ref_larger(REF_ROUNDING * fabs(v->value), v->noise);
        }
}

static ref_image run_steps(const char *chain, const pxf_image *input, const bool paired[2],
                           const ref_context *context)
{
    ref_image image = ref_load(input, paired);
    ref_step step = {.bins = input->type == PXF_U8 ? 256 : 65536,
                     .floats = test_is_float(input->type)};
    if (context)
        step.context = *context;
    bool only_moved = true;
    while (ref_step_read(&chain, &step)) {
        add_rounding(&image);
        ref_filter *filter = filter_named(step.name);
        filter(&image, &step);
        only_moved &= filter == ref_filter_crop || filter == ref_filter_flip ||
                      filter == ref_filter_rotate || filter == ref_filter_resize;
        ref_step_clear(&step);
    }
    image.only_moved = only_moved && !image.interpolated;
    memcpy(image.paired, paired, sizeof image.paired);
    return image;
}

ref_image ref_run(const char *chain, const pxf_image *input, const ref_context *context)
{
    const pxf_image *output = context ? context->output : NULL;
    const bool paired[2] = {output && ref_same_sampling(input, output, 0),
                            output && ref_same_sampling(input, output, 1)};
    ref_image image = run_steps(chain, input, paired, context);
    if (image.interpolated && (paired[0] || paired[1]))
        ref_image_replace(&image, run_steps(chain, input, (bool[2]){false}, context));
    image.only_moved &= paired[0] && paired[1] && ref_same_coding(input, output);
    return image;
}
