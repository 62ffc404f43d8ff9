/* W3C Compositing and Blending: a blend mode, then source-over. */
#include "reference/step.h"

enum { NORMAL, MULTIPLY, SCREEN, OVERLAY, DIFFERENCE, ADD, DARKEN, LIGHTEN };

static ref_real screen(ref_real below, ref_real above)
{
    return ref_sub(ref_add(below, above), ref_mul(below, above));
}

/* The two halves meet, so a backdrop that may lie on either side may give either. */
static ref_real overlay(ref_real below, ref_real above)
{
    ref_real twice = ref_scale(below, 2);
    ref_real dark = ref_mul(above, twice), light = screen(above, ref_sub(twice, ref_exact(1)));
    bool is_dark = below.value <= 0.5;
    ref_real taken = is_dark ? dark : light;
    return fabs(below.value - 0.5) < below.slack ? ref_either(taken, is_dark ? light : dark)
                                                 : taken;
}

static ref_real blended(int mode, ref_real below, ref_real above)
{
    switch (mode) {
    case MULTIPLY:
        return ref_mul(below, above);
    case SCREEN:
        return screen(below, above);
    case OVERLAY:
        return overlay(below, above);
    case DIFFERENCE:
        return ref_abs(ref_sub(below, above));
    case ADD:
        return ref_add(below, above);
    case DARKEN:
        return ref_min(below, above);
    case LIGHTEN:
        return ref_max(below, above);
    default:
        return above;
    }
}

void ref_filter_blend(ref_image *image, const ref_step *step)
{
    int mode = ref_choice(step, 1, "mode",
                          (const char *[]){"normal", "multiply", "screen", "overlay", "difference",
                                           "add", "darken", "lighten", NULL});
    double opacity = ref_number(step, 2, "opacity", 1);
    int32_t left = (int32_t)ref_number(step, 3, "x", 0), top = (int32_t)ref_number(step, 4, "y", 0);
    test_require(step->context.bound);
    ref_image layer =
        ref_load(step->context.bound(ref_required(step, 0, "file")->text + 1), (bool[2]){false});
    ref_convert(image, layer.colours == 3 ? 3 : image->colours, image->alpha);
    REF_EACH_PIXEL (image) {
        if (x < left || y < top || x - left >= layer.width || y - top >= layer.height)
            continue;
        ref_real below[4], above[4], result[4];
        ref_read_rgba(image, x, y, below);
        ref_read_rgba(&layer, x - left, y - top, above);
        ref_real cover = ref_scale(above[3], opacity);
        if (cover.value == 0)
            continue;
        result[3] = ref_mix(below[3], ref_exact(1), cover);
        for (int c = 0; c < 3; c++) {
            ref_real source = ref_mix(above[c], blended(mode, below[c], above[c]), below[3]);
            result[c] = ref_mix(ref_mul(below[c], below[3]), source, cover);
            if (image->alpha)
                result[c] = ref_over_alpha(result[c], result[3]);
            /* The W3C leaves colour undefined without alpha; the image keeps its own. */
            if (result[3].value <= 0)
                result[c].value = below[c].value;
        }
        ref_write_rgba(image, x, y, result);
    }
    ref_image_destroy(&layer);
}
