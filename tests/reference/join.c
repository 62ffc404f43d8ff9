/* `stack` and `merge`. */
#include "reference/step.h"

/* The step's input goes before a picture that is named alone. Returns the count. */
static int read_parts(const ref_image *image, const ref_step *step, ref_image *parts)
{
    int named = 0, count = 0;
    while (named < step->count && !step->arguments[named].name[0])
        named++;
    if (named == 1) {
        parts[count++] = ref_image_like(image, image->width, image->height);
        REF_EACH_PIXEL (image)
            for (int c = 0; c < ref_channels(image); c++)
                ref_pixel(parts, x, y)[c] = ref_pixel(image, x, y)[c];
    }
    for (int i = 0; i < named; i++)
        parts[count++] = ref_picture(step, &step->arguments[i]);
    return count;
}

void ref_filter_stack(ref_image *image, const ref_step *step)
{
    ref_image parts[REF_MAX_ARGUMENTS] = {0};
    const int count = read_parts(image, step, parts);
    const bool down =
        ref_choice(step, REF_BY_NAME, "axis", (const char *[]){"horizontal", "vertical", NULL});
    int32_t length = 0, start = 0;
    bool colour = false, alpha = false;
    for (int i = 0; i < count; i++) {
        length += down ? parts[i].height : parts[i].width;
        colour |= parts[i].colours == 3;
        alpha |= parts[i].alpha;
    }
    ref_image result = ref_image_create(down ? parts->width : length, down ? length : parts->height,
                                        colour ? 3 : 1, alpha);
    for (ref_image *part = parts; part < parts + count; part++) {
        test_require(down ? part->width == result.width : part->height == result.height);
        REF_EACH_PIXEL (part) {
            ref_real rgba[4];
            ref_read_rgba(part, x, y, rgba);
            ref_write_rgba(&result, down ? x : start + x, down ? start + y : y, rgba);
        }
        start += down ? part->height : part->width;
        ref_image_destroy(part);
    }
    ref_image_replace(image, result);
}

void ref_filter_merge(ref_image *image, const ref_step *step)
{
    ref_image parts[REF_MAX_ARGUMENTS] = {0};
    const int count = read_parts(image, step, parts);
    ref_image result =
        ref_image_create(parts->width, parts->height, count > 2 ? 3 : parts->colours, count != 3);
    const ref_image *last = &parts[count - 1];
    REF_EACH_PIXEL (&result) {
        ref_real rgba[4], given[4];
        for (int c = 0; c < 3; c++) {
            ref_read_rgba(&parts[count > 2 ? c : 0], x, y, given);
            rgba[c] = given[c];
        }
        rgba[3] = ref_channels(last) == 4 ? ref_pixel(last, x, y)[3] : ref_luma(last, x, y);
        ref_write_rgba(&result, x, y, rgba);
    }
    for (int i = 0; i < count; i++)
        ref_image_destroy(&parts[i]);
    ref_image_replace(image, result);
}
