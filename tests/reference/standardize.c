#include "reference/step.h"

#include <string.h>

void ref_filter_standardize(ref_image *image, const ref_step *step)
{
    ref_argument mean = *ref_required(step, 0, "mean"), std = {.count = 3};
    double imagenet[2][3] = {{0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}};
    double clip[2][3] = {{0.48145466, 0.4578275, 0.40821073}, {0.26862954, 0.26130258, 0.27577711}};
    if (mean.text) {
        mean.count = 3;
        mean.numbers = strcmp(mean.text, "clip") == 0 ? clip[0] : imagenet[0];
        std.numbers = strcmp(mean.text, "clip") == 0 ? clip[1] : imagenet[1];
    } else {
        std = *ref_required(step, 1, "std");
    }
    if (mean.count == 3 || std.count == 3)
        ref_convert(image, 3, image->alpha);
    REF_EACH_PIXEL (image)
        for (int c = 0; c < image->colours; c++) {
            ref_real *v = &ref_pixel(image, x, y)[c];
            *v = ref_div(ref_sub(*v, ref_constant(mean.numbers[c % mean.count])),
                         ref_constant(std.numbers[c % std.count]));
        }
}
