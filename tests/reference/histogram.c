/* Filters that look at the whole image. The edge of a bin is a step, so a pixel near one may be
 * counted on either side, and each count is known only between two bounds. */
#include "reference/step.h"

#include <stdlib.h>

typedef struct bin_range {
    int32_t low, exact, high;
} bin_range;

/* Pixels up to and in a bin: those that surely are, exactly are, and may be. */
typedef struct tally {
    double surely, exactly, maybe;
    double sum; /* of the exact ones' bins */
} tally;

typedef struct histogram {
    int32_t bins;
    tally *up_to; /* from index -1 */
    double pixels;
    double drift; /* how many bins all the pixels together may have moved */
} histogram;

/* What the bins cover: 0..1, or for floats that those would not suit, the image's own range. */
typedef struct scale {
    bool is_own, narrows;
    ref_real low, span;
} scale;

static scale scale_of(const ref_image *image, const ref_step *step, bool narrows)
{
    ref_real least = ref_exact(NAN), most = ref_exact(NAN);
    REF_EACH_PIXEL (image) {
        ref_real luma = ref_luma(image, x, y);
        if (isfinite(luma.value)) {
            least = ref_min(least, luma);
            most = ref_max(most, luma);
        }
    }
    ref_real span = ref_sub(most, least);
    bool strays = least.value < -1.0 / 256 || most.value > 1 + 1.0 / 256;
    bool varies = span.value > 2e-6 * fabs(least.value);
    return (scale){test_is_float(step->type) && varies && (strays || span.value < 1.0 / 256),
                   narrows, least, span};
}

static double fourth_root(double place)
{
    return pow(fmax(place, 0), 0.25);
}

static ref_real place_of(const scale *range, ref_real luma)
{
    if (!range->is_own)
        return luma;
    ref_real place = ref_div(ref_sub(luma, range->low), range->span);
    return range->narrows ? ref_monotone(fourth_root, place) : place;
}

static int32_t bin_of(double luma, int32_t bins)
{
    return (int32_t)floor(fmin(fmax(luma, 0), 1) * (bins - 1) + 0.5);
}

static bin_range bins_of(ref_real luma, int32_t bins)
{
    return (bin_range){bin_of(luma.value - luma.noise, bins), bin_of(luma.value, bins),
                       bin_of(luma.value + luma.noise, bins)};
}

static histogram histogram_create(const ref_image *image, const scale *range, int32_t bins)
{
    tally *tallies = calloc(bins + 1, sizeof *tallies);
    test_require(tallies);
    histogram made = {bins, tallies + 1, 0, 0};
    REF_EACH_PIXEL (image) {
        ref_real luma = ref_luma(image, x, y);
        if (!isfinite(luma.value))
            continue;
        bin_range bin = bins_of(place_of(range, luma), bins);
        made.pixels++;
        made.up_to[bin.high].surely++;
        made.up_to[bin.exact].exactly++;
        made.up_to[bin.exact].sum += bin.exact;
        made.up_to[bin.low].maybe++;
        made.drift += bin.high - bin.low;
    }
    for (tally *t = made.up_to; t < made.up_to + bins; t++)
        *t = (tally){t->surely + t[-1].surely, t->exactly + t[-1].exactly, t->maybe + t[-1].maybe,
                     t->sum + t[-1].sum};
    return made;
}

static void histogram_destroy(histogram *counts)
{
    free(counts->up_to - 1);
}

/* The pixels in the first bin that has any. */
static tally first_bin(const histogram *counts)
{
    const tally *exact = counts->up_to, *sure = counts->up_to;
    if (counts->pixels == 0)
        return (tally){0};
    while (exact->exactly == 0)
        exact++;
    while (sure->surely == 0)
        sure++;
    return (tally){sure[-1].maybe > 0 ? 1 : sure->surely, exact->exactly, sure->maybe, 0};
}

static double rank_of(const histogram *counts, double up_to, double first)
{
    return fmax(0, up_to - first) / (counts->pixels - first);
}

void ref_filter_equalize(ref_image *image, const ref_step *step)
{
    scale range = scale_of(image, step, true);
    histogram counts = histogram_create(image, &range, step->bins);
    tally first = first_bin(&counts);
    REF_EACH_PIXEL (image) {
        ref_real luma = ref_luma(image, x, y), change = ref_exact(0);
        bin_range bin = bins_of(place_of(&range, luma), step->bins);
        if (first.exactly < counts.pixels) {
            double rank = rank_of(&counts, counts.up_to[bin.exact].exactly, first.exactly);
            double doubt =
                fmax(rank - rank_of(&counts, counts.up_to[bin.low].surely, first.maybe),
                     rank_of(&counts, counts.up_to[bin.high].maybe, first.surely) - rank);
            change = ref_sub(ref_rounded(rank, doubt, doubt),
                             range.is_own && isfinite(luma.value) ? luma : ref_clamp(luma));
        }
        if (first.maybe == counts.pixels && first.surely < counts.pixels)
            change = ref_anything(change.value);
        for (int c = 0; c < image->colours; c++)
            ref_pixel(image, x, y)[c] = ref_add(ref_pixel(image, x, y)[c], change);
    }
    histogram_destroy(&counts);
}

/* The variance between "up to bin" and "above bin", times a constant: the exact one for a `side`
 * of 0, and the least or the most that it may be for -1 or 1. */
static double variance_between(const histogram *counts, int32_t bin, int side)
{
    const tally *below = &counts->up_to[bin];
    double pixels = counts->pixels, mean = counts->up_to[counts->bins - 1].sum / pixels;
    double undecided = side * (below->maybe - below->surely);
    double moment = below->exactly * mean - below->sum;
    moment = fmax(0, moment + side * counts->drift + undecided * (fabs(mean - bin) + 1));
    double smaller = fmin(below->exactly, pixels - below->exactly) - undecided;
    if (smaller < 1 && (side < 1 || below->maybe == 0 || below->surely == pixels))
        return 0;
    if (side < 0 && (below->surely == 0 || below->maybe == pixels))
        return 0;
    smaller = fmin(fmax(smaller, 1), pixels / 2);
    return moment * moment / (smaller * (pixels - smaller)) * (1 + side * 4 * REF_ROUNDING);
}

ref_real ref_otsu_level(const ref_image *image, const ref_step *step)
{
    const int32_t bins = step->bins;
    scale range = scale_of(image, step, false);
    histogram counts = histogram_create(image, &range, bins);
    int32_t best = 0;
    double greatest = 0, at_least = 0;
    for (int32_t bin = 0; bin < bins; bin++) {
        double variance = variance_between(&counts, bin, 0);
        if (variance > greatest) {
            greatest = variance;
            best = bin;
        }
        at_least = fmax(at_least, variance_between(&counts, bin, -1));
    }
    double doubt = at_least == 0 ? best : 0;
    for (int32_t bin = 0; bin < bins; bin++) {
        bool may_hold_any = counts.up_to[bin].maybe > counts.up_to[bin - 1].surely;
        double at_most = variance_between(&counts, bin, 1);
        if (may_hold_any && at_most > 0 && at_most >= at_least)
            doubt = fmax(doubt, abs(bin - best));
    }
    histogram_destroy(&counts);
    ref_real place = ref_rounded((best + 0.5) / (bins - 1), doubt / (bins - 1), doubt / (bins - 1));
    return range.is_own ? ref_add(ref_mul(place, range.span), range.low) : place;
}

/* The colour samples as one row of gray. */
static ref_image samples_of(const ref_image *image)
{
    ref_image row = ref_image_create(image->width * image->height * image->colours, 1, 1, false);
    ref_real *next = ref_pixel(&row, 0, 0);
    REF_EACH_COLOUR (image, v)
        *next++ = *v;
    return row;
}

/* The sample of the first bin up to which there are more than `count`. */
static ref_real percentile(const histogram *counts, const scale *range, double count)
{
    int32_t bins[3] = {0}, last = counts->bins - 1;
    for (const tally *t = counts->up_to; t < counts->up_to + last; t++) {
        bins[0] += t->maybe <= count;
        bins[1] += t->exactly <= count;
        bins[2] += t->surely <= count;
    }
    double doubt = fmax(bins[1] - bins[0], bins[2] - bins[1]) / last;
    ref_real place = ref_rounded((double)bins[1] / last, doubt, doubt);
    return range->is_own ? ref_add(ref_mul(ref_pow(place, ref_exact(4)), range->span), range->low)
                         : place;
}

void ref_filter_normalize(ref_image *image, const ref_step *step)
{
    double clip = ref_number(step, 0, "clip", 0);
    ref_real least = ref_exact(NAN), most = ref_exact(NAN);
    REF_EACH_COLOUR (image, v)
        if (isfinite(v->value)) {
            least = ref_min(least, *v);
            most = ref_max(most, *v);
        }
    if (clip > 0) {
        ref_image samples = samples_of(image);
        scale bins = scale_of(&samples, step, true);
        histogram counts = histogram_create(&samples, &bins, step->bins);
        double cut = floor(counts.pixels * clip / 100 + 1e-9);
        least = percentile(&counts, &bins, cut);
        most = percentile(&counts, &bins, counts.pixels - cut - 1);
        histogram_destroy(&counts);
        ref_image_destroy(&samples);
    }
    ref_real range = ref_steep(ref_sub(most, least));
    bool one_bin = clip > 0 && most.slack == 0 && least.slack == 0;
    REF_EACH_COLOUR (image, v) {
        if (range.value > 0)
            *v = ref_div(ref_steep(ref_sub(*v, least)), range);
        else if (range.slack > 0 && !one_bin)
            *v = ref_anything(v->value);
        *v = clip > 0 ? ref_clamp(*v) : *v;
    }
}
