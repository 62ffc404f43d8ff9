#include "reference/step.h"

static int32_t held(int32_t index, int32_t first, int32_t last)
{
    return index < first ? first : index > last ? last : index;
}

/* The mean of the pixels around that have the colour, or the pixel itself if it has. */
static ref_real colour_at(const ref_image *frame, const char *pattern, char colour, int32_t x,
                          int32_t y)
{
    if (pattern[y % 2 * 2 + x % 2] == colour)
        return ref_luma(frame, x, y);
    ref_sum sum = {0};
    for (int32_t j = y - 1; j <= y + 1; j++)
        for (int32_t i = x - 1; i <= x + 1; i++)
            if (pattern[(j & 1) * 2 + (i & 1)] == colour)
                ref_sum_add(
                    &sum, 1,
                    ref_luma(frame, held(i, 0, frame->width - 1), held(j, 0, frame->height - 1)));
    return ref_scale(ref_sum_total(&sum), 1.0 / sum.terms);
}

void ref_filter_demosaic(ref_image *image, const ref_step *step)
{
    const char *pattern = ref_required(step, 0, "pattern")->text;
    ref_image result = ref_image_like(image, image->width, image->height);
    ref_convert(&result, 3, image->alpha);
    REF_EACH_PIXEL (image) {
        const int32_t column = image->width < 3 ? x : held(x, 1, image->width - 2);
        const int32_t row = image->height < 3 ? y : held(y, 1, image->height - 2);
        for (int c = 0; c < 3; c++)
            ref_pixel(&result, x, y)[c] = colour_at(image, pattern, "rgb"[c], column, row);
        if (image->alpha)
            ref_pixel(&result, x, y)[3] = ref_pixel(image, x, y)[image->colours];
    }
    ref_image_replace(image, result);
}
