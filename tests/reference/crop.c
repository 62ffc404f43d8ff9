/* Frames that cut an image, or lie around it. */
#include "reference/step.h"

#include <string.h>

void ref_gravity(const ref_step *step, int position, double share[2])
{
    const ref_argument *given = ref_given(step, position, "gravity");
    const char *name = given ? given->text : "center";
    share[0] = strstr(name, "left") ? 0 : strstr(name, "right") ? 1 : 0.5;
    share[1] = strstr(name, "top") ? 0 : strstr(name, "bottom") ? 1 : 0.5;
}

void ref_place(ref_image *image, int32_t width, int32_t height, int32_t left, int32_t top,
               const double rgba[4])
{
    ref_image result = ref_image_like(image, width, height);
    REF_EACH_PIXEL (&result) {
        const bool inside =
            x >= left && x - left < image->width && y >= top && y - top < image->height;
        for (int c = 0; c < ref_channels(image); c++)
            ref_pixel(&result, x, y)[c] = inside ? ref_pixel(image, x - left, y - top)[c]
                                                 : ref_constant(rgba[c < image->colours ? c : 3]);
    }
    ref_image_replace(image, result);
}

void ref_filter_crop(ref_image *image, const ref_step *step)
{
    double start[2] = {round(ref_number(step, 0, "x", 0)), round(ref_number(step, 1, "y", 0))};
    const double width = round(ref_number(step, 2, "width", image->width - start[0]));
    const double height = round(ref_number(step, 3, "height", image->height - start[1]));
    if (ref_given(step, 4, "gravity")) {
        ref_gravity(step, 4, start);
        start[0] = rint(start[0] * (image->width - width));
        start[1] = rint(start[1] * (image->height - height));
    }
    test_require(start[0] + width <= image->width && start[1] + height <= image->height);
    ref_place(image, (int32_t)width, (int32_t)height, (int32_t)-start[0], (int32_t)-start[1],
              (const double[4]){0});
}
