/* Filters that draw. They draw as a run with REF_SEED and the index 0 does. */
#include "reference/step.h"

static uint64_t split_mix(uint64_t bits)
{
    bits += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

ref_draws ref_draws_of(const ref_step *step)
{
    uint64_t name = 0xcbf29ce484222325;
    for (const char *letter = "()"; *letter; letter++)
        name = (name ^ (uint64_t)*letter) * 0x100000001b3;
    return (ref_draws){split_mix(name + (uint64_t)step->place)};
}

double ref_draw(ref_draws *draws, double low, double high)
{
    const uint64_t bits = split_mix(split_mix(split_mix(REF_SEED)) ^ split_mix(draws->next++));
    return low + (high - low) * ldexp((double)(bits >> 11), -53);
}

/* --- jitter --- */

enum { BRIGHTNESS, CONTRAST, SATURATION, HUE, CHANGES };

static ref_real gray_of(const ref_image *image, int32_t x, int32_t y)
{
    const ref_real *v = ref_pixel(image, x, y);
    if (image->colours == 1)
        return v[0];
    return ref_add(ref_add(ref_scale(v[0], 0.2989), ref_scale(v[1], 0.587)),
                   ref_scale(v[2], 0.114));
}

static ref_real mean_of(const ref_image *image)
{
    const double share = 1 / ((double)image->width * image->height);
    ref_real mean = {.noise = REF_ROUNDING};
    REF_EACH_PIXEL (image) {
        const ref_real gray = gray_of(image, x, y);
        mean.value += isnan(gray.value) ? 0 : fmin(fmax(gray.value, -255), 255) * share;
        mean.slack += gray.slack * share;
        mean.noise += gray.noise * share;
    }
    return mean;
}

/* To HSV and back. No channel moves by more than three times what the others do. */
static void turn_hue(ref_real v[3], double turns)
{
    const double r = v[0].value, g = v[1].value, b = v[2].value;
    const double value = fmax(r, fmax(g, b)), chroma = value - fmin(r, fmin(g, b));
    const double sixths = chroma == 0  ? 0
                          : value == r ? (g - b) / chroma
                          : value == g ? (b - r) / chroma + 2
                                       : (r - g) / chroma + 4;
    const double hue = fmod(sixths + 6 * turns + 12, 6), part = hue - floor(hue);
    const double levels[] = {value, value - chroma, value - chroma * part,
                             value - chroma * (1 - part)};
    static const int by_sector[6][3] = {{0, 3, 1}, {2, 0, 1}, {1, 0, 3},
                                        {1, 2, 0}, {3, 1, 0}, {0, 1, 2}};
    const double slack = fmax(v[0].slack, fmax(v[1].slack, v[2].slack));
    const double noise = fmax(v[0].noise, fmax(v[1].noise, v[2].noise)) + REF_ROUNDING * chroma;
    for (int c = 0; c < 3; c++)
        v[c] = ref_clamp(ref_rounded(levels[by_sector[(int)hue][c]], 3 * slack, 3 * noise));
}

static void change(ref_image *image, int kind, double amount)
{
    const ref_real mean = kind == CONTRAST ? mean_of(image) : ref_exact(0);
    REF_EACH_PIXEL (image) {
        ref_real *v = ref_pixel(image, x, y);
        const ref_real other = kind == SATURATION ? gray_of(image, x, y) : mean;
        if (kind == HUE)
            turn_hue(v, amount);
        for (int c = 0; kind != HUE && c < image->colours; c++)
            v[c] = ref_clamp(ref_mix(other, v[c], ref_constant(amount)));
    }
}

void ref_filter_jitter(ref_image *image, const ref_step *step)
{
    static const char *const names[] = {"brightness", "contrast", "saturation", "hue"};
    ref_draws draws = ref_draws_of(step);
    int order[] = {BRIGHTNESS, CONTRAST, SATURATION, HUE};
    for (int i = 0; i < CHANGES; i++) {
        const int other = (int)ref_draw(&draws, 0, i + 1), moved = order[other];
        order[other] = order[i];
        order[i] = moved;
    }
    for (int i = 0; i < CHANGES; i++) {
        const int kind = order[i];
        const ref_argument *given = ref_given(step, kind, names[kind]);
        const double centre = kind == HUE ? 0 : 1, reach = given ? given->numbers[0] : 0;
        double low = kind == HUE ? -reach : fmax(centre - reach, 0), high = centre + reach;
        if (given && given->count == 2) {
            low = given->numbers[0];
            high = given->numbers[1];
        }
        const double amount = ref_draw(&draws, low, high);
        if ((low != centre || high != centre) && (image->colours == 3 || kind <= CONTRAST))
            change(image, kind, amount);
    }
}

/* --- noise --- */

static uint32_t murmur(uint32_t bits)
{
    bits = (bits ^ bits >> 16) * 0x85ebca6b;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35;
    return bits ^ bits >> 16;
}

/* The size that a normal number exceeds with this chance, by Newton's method on the logarithm. */
static double size_exceeded(double chance)
{
    double size = sqrt(-2 * log(chance));
    for (int i = 0; i < 6; i++) {
        const double tail = erfc(size * M_SQRT1_2);
        size += log(tail / chance) * tail / (sqrt(2 / M_PI) * exp(-size * size / 2));
    }
    return size;
}

void ref_filter_noise(ref_image *image, const ref_step *step)
{
    const double sigma = ref_number(step, 0, "sigma", 0.1);
    ref_draws draws = ref_draws_of(step);
    for (int c = 0; sigma > 0 && c < image->colours; c++) {
        const uint32_t key = (uint32_t)ref_draw(&draws, 0, 0x1p30) + (63U << 23);
        REF_EACH_PIXEL (image) {
            const uint32_t row = (uint32_t)y * 0x9e3779b1 + key * 0x27d4eb2f;
            const int32_t hash = (int32_t)(murmur(murmur((uint32_t)x + key) ^ row) | 1);
            const double normal = copysign(size_exceeded(fabs(hash * 0x1p-31)), hash);
            const ref_real added = ref_rounded(normal, 0, 4 * REF_ROUNDING * (1 + fabs(normal)));
            ref_pixel(image, x, y)[c] = ref_add(ref_pixel(image, x, y)[c], ref_scale(added, sigma));
        }
    }
}

/* --- erase --- */

static pxf_rect draw_rectangle(const ref_image *image, const ref_step *step)
{
    const ref_argument *scale = ref_given(step, 0, "scale"), *ratio = ref_given(step, 1, "ratio");
    const double *shares = scale ? scale->numbers : (const double[]){0.02, 0.33};
    const double *ratios = ratio ? ratio->numbers : (const double[]){0.3, 3.3};
    ref_draws draws = ref_draws_of(step);
    for (int attempt = 0; attempt < 10; attempt++) {
        const double area = ref_draw(&draws, shares[0], shares[1]) * image->width * image->height;
        const double aspect = exp(ref_draw(&draws, log(ratios[0]), log(ratios[1])));
        pxf_rect rect = {.width = (int32_t)lround(sqrt(area / aspect)),
                         .height = (int32_t)lround(sqrt(area * aspect))};
        if (rect.width >= image->width || rect.height >= image->height)
            continue;
        rect.x = (int32_t)ref_draw(&draws, 0, image->width - rect.width + 1);
        rect.y = (int32_t)ref_draw(&draws, 0, image->height - rect.height + 1);
        return rect;
    }
    return (pxf_rect){0};
}

void ref_filter_erase(ref_image *image, const ref_step *step)
{
    const ref_argument *given = ref_given(step, 2, "color");
    double rgba[4] = {0};
    if (given && given->count == 1) {
        rgba[0] = rgba[1] = rgba[2] = given->numbers[0];
        rgba[3] = 1;
    } else if (ref_colour(step, 2, rgba)) {
        ref_convert(image, rgba[0] != rgba[1] || rgba[0] != rgba[2] ? 3 : image->colours,
                    image->alpha || rgba[3] != 1);
    }
    const pxf_rect rect = draw_rectangle(image, step);
    for (int32_t y = rect.y; y < rect.y + rect.height; y++)
        for (int32_t x = rect.x; x < rect.x + rect.width; x++)
            for (int c = 0; c < ref_channels(image); c++)
                ref_pixel(image, x, y)[c] = ref_constant(rgba[c < image->colours ? c : 3]);
}
