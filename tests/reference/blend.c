/* W3C Compositing and Blending: a blend mode, then source-over. */
#include "reference/step.h"

#include <string.h>

static const char *const modes[] = {
    "normal",  "multiply",    "screen",     "overlay",    "difference", "add",       "darken",
    "lighten", "color_dodge", "color_burn", "hard_light", "soft_light", "exclusion", "subtract",
    "divide",  "hue",         "saturation", "color",      "luminosity", NULL};

static ref_real complement(ref_real a)
{
    return ref_sub(ref_exact(1), a);
}

/* `yes` where a > b. If that is in doubt, either is right. */
static ref_real if_above(ref_real a, double b, ref_real yes, ref_real no)
{
    const ref_real test = ref_above(a, ref_exact(b)), taken = test.value > 0 ? yes : no;
    return test.slack > 0 ? ref_either(taken, test.value > 0 ? no : yes) : taken;
}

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

static ref_real dodge(ref_real below, ref_real room)
{
    const ref_real quotient =
        room.value > 0 ? ref_clamp(ref_div(ref_steep(below), ref_steep(room))) : ref_exact(1);
    if (fabs(room.value) <= room.noise && room.noise > 0)
        return (ref_real){below.value > 0 ? quotient.value : 0, 1, 1};
    return if_above(below, 0, quotient, ref_exact(0));
}

/* Its pieces meet, and have no steep slope. */
static ref_real soft_light(ref_real below, ref_real above)
{
    const ref_real strength = ref_sub(ref_scale(above, 2), ref_exact(1));
    const ref_real cubic = ref_mul(
        ref_add(ref_mul(ref_sub(ref_scale(below, 16), ref_exact(12)), below), ref_exact(4)), below);
    const ref_real lifted = below.value <= 0.25 ? cubic : ref_monotone(sqrt, below);
    const ref_real reach[2] = {ref_mul(below, complement(below)), ref_sub(lifted, below)};
    const int half = above.value > 0.5;
    const bool unsure = fabs(above.value - 0.5) < above.slack;
    return ref_add(below,
                   ref_mul(strength, unsure ? ref_either(reach[half], reach[!half]) : reach[half]));
}

static ref_real divide(ref_real below, ref_real above)
{
    if (fabs(above.value) > 1e-20)
        return ref_div(ref_steep(below), ref_steep(above));
    const ref_real lit = ref_above(below, ref_exact(0));
    return above.noise > 0 ? ref_anything(lit.value) : lit;
}

static ref_real lowest(const ref_real c[3])
{
    return ref_min(ref_min(c[0], c[1]), c[2]);
}

static ref_real highest(const ref_real c[3])
{
    return ref_max(ref_max(c[0], c[1]), c[2]);
}

static ref_real lum(const ref_real c[3])
{
    return ref_add(ref_add(ref_scale(c[0], 0.3), ref_scale(c[1], 0.59)), ref_scale(c[2], 0.11));
}

static void set_sat(ref_real c[3], const ref_real model[3])
{
    const ref_real low = lowest(c), range = ref_sub(highest(c), low);
    const ref_real wanted = ref_sub(highest(model), lowest(model));
    for (int i = 0; i < 3; i++) {
        const ref_real part = range.value > 0
                                  ? ref_div(ref_steep(ref_sub(c[i], low)), ref_steep(range))
                                  : ref_anything(0);
        c[i] = if_above(range, 1e-6, ref_mul(ref_clamp(part), wanted), ref_exact(0));
    }
}

/* SetLum with ClipColor. Clipping moves no sample by more than a few times its input's change. */
static ref_real set_lum(const ref_real c[3], ref_real l, int channel)
{
    const ref_real shift = ref_sub(l, lum(c));
    const double low = lowest(c).value + shift.value, high = highest(c).value + shift.value;
    ref_real result = ref_add(c[channel], shift);
    if (low < 0 && low < l.value)
        result.value = l.value + (result.value - l.value) * l.value / (l.value - low);
    if (high > 1 && high > l.value)
        result.value = l.value + (result.value - l.value) * (1 - l.value) / (high - l.value);
    return ref_rounded(result.value, 10 * result.slack, 10 * result.noise);
}

#define CASE(name, result)                                                                         \
    if (strcmp(mode, name) == 0)                                                                   \
    return result

static ref_real nonseparable(const char *mode, const ref_real *backdrop, const ref_real *source,
                             int channel)
{
    ref_real below[3], above[3];
    for (int c = 0; c < 3; c++) {
        below[c] = ref_clamp(backdrop[c]);
        above[c] = ref_clamp(source[c]);
    }
    const ref_real own = lum(below);
    CASE("luminosity", set_lum(below, lum(above), channel));
    CASE("color", set_lum(above, own, channel));
    const bool hue = strcmp(mode, "hue") == 0;
    set_sat(hue ? above : below, hue ? below : above);
    return set_lum(hue ? above : below, own, channel);
}

static ref_real blended(const char *mode, const ref_real *backdrop, const ref_real *source, int c)
{
    const ref_real below = backdrop[c], above = source[c];
    CASE("normal", above);
    CASE("multiply", ref_mul(below, above));
    CASE("screen", screen(below, above));
    CASE("overlay", overlay(below, above));
    CASE("difference", ref_abs(ref_sub(below, above)));
    CASE("add", ref_add(below, above));
    CASE("darken", ref_min(below, above));
    CASE("lighten", ref_max(below, above));
    CASE("color_dodge", dodge(below, complement(above)));
    CASE("color_burn", complement(dodge(complement(below), above)));
    CASE("hard_light", overlay(source[c], backdrop[c]));
    CASE("soft_light", soft_light(below, above));
    CASE("exclusion", ref_sub(screen(below, above), ref_mul(below, above)));
    CASE("subtract", ref_sub(below, above));
    CASE("divide", divide(below, above));
    return nonseparable(mode, backdrop, source, c);
}

static int32_t offset(const ref_step *step, int axis, int32_t room)
{
    const ref_argument *gravity = ref_given(step, 6, "gravity");
    const int32_t inset = (int32_t)ref_number(step, 3 + axis, axis ? "y" : "x", 0);
    if (!gravity || strstr(gravity->text, axis ? "top" : "left"))
        return inset;
    return strstr(gravity->text, axis ? "bottom" : "right") ? room - inset
                                                            : (room - (room & 1)) / 2 + inset;
}

static ref_real mask_at(const ref_image *mask, int32_t x, int32_t y)
{
    ref_real rgba[4];
    ref_read_rgba(mask, x, y, rgba);
    return ref_clamp(ref_mul(ref_luma(mask, x, y), rgba[3]));
}

void ref_filter_blend(ref_image *image, const ref_step *step)
{
    const char *mode = modes[ref_choice(step, 1, "mode", modes)];
    const double factor = ref_number(step, 2, "opacity", 1), opacity = fmin(factor, 1);
    ref_image layer = ref_picture(step, ref_required(step, 0, "file"));
    const int32_t left = offset(step, 0, image->width - layer.width);
    const int32_t top = offset(step, 1, image->height - layer.height);
    const ref_argument *masked = ref_given(step, 5, "mask");
    ref_image mask = masked ? ref_picture(step, masked) : (ref_image){0};
    const bool stays = mask.width == image->width && mask.height == image->height;
    ref_convert(image, layer.colours == 3 ? 3 : image->colours, image->alpha);
    REF_EACH_PIXEL (image) {
        if (x < left || y < top || x - left >= layer.width || y - top >= layer.height)
            continue;
        ref_real below[4], above[4], result[4];
        ref_read_rgba(image, x, y, below);
        ref_read_rgba(&layer, x - left, y - top, above);
        for (int c = 0; factor > 1 && c < 3; c++)
            above[c] = ref_scale(above[c], factor);
        ref_real cover = ref_scale(above[3], opacity);
        if (masked)
            cover =
                ref_mul(cover, stays ? mask_at(&mask, x, y) : mask_at(&mask, x - left, y - top));
        if (cover.value == 0 && cover.slack == 0)
            continue;
        result[3] = ref_mix(below[3], ref_exact(1), cover);
        for (int c = 0; c < 3; c++) {
            ref_real source = ref_mix(above[c], blended(mode, below, above, c), below[3]);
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
    ref_image_destroy(&mask);
}
