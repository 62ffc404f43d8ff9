/* Contrast-limited adaptive equalisation. A pixel near the edge of a bin may be counted on either
 * side, which leaves its tile's table in doubt. */
#include "reference/step.h"

#include <stdlib.h>

typedef struct tile_grid {
    int32_t tiles[2], size[2], bins;
    ref_real *shares; /* for each tile, for each bin */
} tile_grid;

static int32_t bin_at(double luma, int32_t bins)
{
    return (int32_t)floor(fmin(fmax(luma, 0), 1) * (bins - 1) + 0.5);
}

static int32_t mirrored(int32_t index, int32_t length)
{
    return length == 1 ? 0 : (int32_t)fabs(remainder(index, 2 * (length - 1)));
}

/* Cuts the counts, and spreads what was cut. */
static void limit_counts(int64_t *counts, int32_t bins, int64_t most)
{
    int64_t excess = 0;
    for (int32_t bin = 0; bin < bins; bin++) {
        excess += counts[bin] > most ? counts[bin] - most : 0;
        counts[bin] = counts[bin] > most ? most : counts[bin];
    }
    for (int32_t bin = 0; bin < bins; bin++)
        counts[bin] += excess / bins;
    const int64_t rest = excess % bins;
    for (int64_t i = 0; i < rest; i++)
        counts[i * (bins / rest)]++;
}

static void share_tile(const ref_image *image, const tile_grid *grid, int32_t tile, double limit)
{
    const int32_t bins = grid->bins, area = grid->size[0] * grid->size[1];
    /* The pixels that may lie on either side of a bin's end begin and end in these. */
    int64_t *counts = calloc(3 * (size_t)bins, sizeof *counts);
    int64_t *begin = counts + bins, *end = begin + bins;
    test_require(counts);
    double pixels = 0;
    for (int32_t i = 0; i < area; i++) {
        const int32_t x = tile % grid->tiles[0] * grid->size[0] + i % grid->size[0];
        const int32_t y = tile / grid->tiles[0] * grid->size[1] + i / grid->size[0];
        const ref_real luma =
            ref_luma(image, mirrored(x, image->width), mirrored(y, image->height));
        if (!isfinite(luma.value))
            continue;
        const int32_t low = bin_at(luma.value - luma.noise, bins);
        const int32_t high = bin_at(luma.value + luma.noise, bins);
        counts[bin_at(luma.value, bins)]++;
        begin[low] += low != high;
        end[high] += low != high;
        pixels++;
    }
    /* A pixel that changes bins may change the excess, and with it the whole remainder's pattern.
     */
    double spread = 0;
    if (limit > 0) {
        const int64_t most = (int64_t)fmax(limit * grid->size[0] * grid->size[1] / bins, 1);
        double excess = 0, unsure = 0;
        for (int64_t bin = 0, open = 0; bin < bins; open -= end[bin++]) {
            open += begin[bin];
            excess += fmax(0, (double)(counts[bin] - most));
            unsure += fmin(fmax(0, (double)(counts[bin] + open - most)), (double)open);
        }
        const double rest = fmod(excess, bins), gap = floor(bins / fmax(rest + unsure, 1));
        const bool keeps_gap = rest > unsure && gap == floor(bins / (rest - unsure));
        spread = unsure == 0 ? 0 : 2 * unsure + (keeps_gap ? 0 : (rest + unsure) / (gap + 1) + 1);
        limit_counts(counts, bins, most);
    }
    int64_t up_to = 0, crossing = 0;
    for (int32_t bin = 0; bin < bins; bin++) {
        up_to += counts[bin];
        crossing += begin[bin] - end[bin];
        const double doubt = ((double)crossing + spread) / fmax(pixels, 1);
        grid->shares[(size_t)tile * bins + bin] =
            ref_rounded((double)up_to / fmax(pixels, 1), doubt, doubt);
    }
    free(counts);
}

static ref_real share_at(const tile_grid *grid, int32_t x, int32_t y, int32_t bin)
{
    ref_sum sum = {0};
    for (int corner = 0; corner < 4; corner++) {
        double weight = 1;
        int32_t tile[2];
        for (int axis = 0; axis < 2; axis++) {
            const double place = (double)(axis ? y : x) / grid->size[axis] - 0.5;
            const double index = floor(place) + (corner >> axis & 1);
            weight *= 1 - fabs(place - index);
            tile[axis] = (int32_t)fmin(fmax(index, 0), grid->tiles[axis] - 1);
        }
        ref_sum_add(&sum, weight,
                    grid->shares[((size_t)tile[1] * grid->tiles[0] + tile[0]) * grid->bins + bin]);
    }
    ref_real share = ref_sum_total(&sum);
    share.noise += REF_ROUNDING * (grid->tiles[0] + grid->tiles[1]);
    return share;
}

static ref_real look_up(const tile_grid *grid, int32_t x, int32_t y, ref_real held, bool between)
{
    const int32_t last = grid->bins - 1;
    if (between) {
        const double bin = fmin(floor(held.value * last), last - 1);
        return ref_mix(share_at(grid, x, y, (int32_t)bin), share_at(grid, x, y, (int32_t)bin + 1),
                       ref_steep(ref_sub(ref_scale(held, last), ref_exact(bin))));
    }
    const int32_t own = bin_at(held.value, grid->bins);
    ref_real share = share_at(grid, x, y, own);
    for (int side = -1; side <= 1; side += 2) {
        const int32_t other = bin_at(held.value + side * held.noise, grid->bins);
        share = other == own ? share : ref_either(share, share_at(grid, x, y, other));
    }
    return share;
}

void ref_filter_clahe(ref_image *image, const ref_step *step)
{
    const ref_argument *tiles = ref_given(step, 1, "tiles");
    const bool has_words = step->type == PXF_U16 || step->type == PXF_I16;
    tile_grid grid = {.bins = has_words ? 65536 : 256};
    for (int axis = 0; axis < 2; axis++)
        grid.tiles[axis] = tiles ? (int32_t)tiles->numbers[axis ? tiles->count - 1 : 0] : 8;
    const bool grows = image->width % grid.tiles[0] || image->height % grid.tiles[1];
    grid.size[0] = image->width / grid.tiles[0] + grows;
    grid.size[1] = image->height / grid.tiles[1] + grows;
    const int32_t count = grid.tiles[0] * grid.tiles[1];
    grid.shares = calloc((size_t)count * grid.bins, sizeof *grid.shares);
    test_require(grid.shares);
    for (int32_t tile = 0; tile < count; tile++)
        share_tile(image, &grid, tile, ref_number(step, 0, "limit", 2));
    const bool between = step->type != PXF_U8 && !has_words;
    REF_EACH_PIXEL (image) {
        const ref_real held = ref_clamp(ref_luma(image, x, y));
        const ref_real share = look_up(&grid, x, y, held, between);
        ref_real *pixel = ref_pixel(image, x, y);
        for (int c = 0; c < image->colours; c++)
            pixel[c] = image->colours == 1 ? share : ref_add(pixel[c], ref_sub(share, held));
    }
    free(grid.shares);
}
