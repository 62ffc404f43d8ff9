/* Canny's edges. Rounding to codes and every comparison are steps, so each pixel's mark is known
 * only between two bounds, and the edges are traced for both and for the exact marks. */
#include "reference/step.h"

#include <stdlib.h>

enum { SURELY, EXACTLY, MAYBE, OUTCOMES };
enum { NONE, WEAK, STRONG };
enum { ACROSS, DOWN, FALLING, RISING, DIRECTIONS };

/* A number, and how far off it may be. */
typedef struct loose {
    double value, doubt;
} loose;

typedef struct slope {
    loose size;
    int direction;
    unsigned directions; /* a bit for each that it may have */
} slope;

/* `side` is -1 to ask if it surely is, 0 if it exactly is, and 1 if it may be. */
static bool is_above(loose a, loose b, int side)
{
    return a.value - b.value + side * (a.doubt + b.doubt) > 0;
}

static loose code_of(ref_real sample, bool bytes)
{
    double codes[OUTCOMES];
    const double noise = sample.noise + 2 * REF_ROUNDING * fabs(sample.value);
    for (int i = 0; i < OUTCOMES; i++) {
        const double v = sample.value + (i - EXACTLY) * noise;
        codes[i] = floor((bytes ? fmin(fmax(v, 0), 1) * 255 : v * 65535) + 0.5);
    }
    return (loose){codes[EXACTLY],
                   fmax(codes[MAYBE] - codes[EXACTLY], codes[EXACTLY] - codes[SURELY])};
}

static int direction_of(double x, double y)
{
    const double tangent = 13573.0 / 32768;
    return fabs(y) < tangent * fabs(x)         ? ACROSS
           : fabs(y) > (2 + tangent) * fabs(x) ? DOWN
           : (x < 0) == (y < 0)                ? FALLING
                                               : RISING;
}

static slope slope_of_channel(const ref_image *image, int32_t x, int32_t y, int c, bool bytes,
                              bool squares)
{
    loose g[2] = {0};
    for (int i = 0; i < 9; i++) {
        const int dx = i % 3 - 1, dy = i / 3 - 1;
        const loose code =
            code_of(ref_pixel(image, (int32_t)fmin(fmax(x + dx, 0), image->width - 1),
                              (int32_t)fmin(fmax(y + dy, 0), image->height - 1))[c],
                    bytes);
        const int weights[] = {dx * (2 - abs(dy)), dy * (2 - abs(dx))};
        for (int axis = 0; axis < 2; axis++) {
            g[axis].value += weights[axis] * code.value;
            g[axis].doubt += abs(weights[axis]) * code.doubt;
        }
    }
    slope made = {.direction = direction_of(g[0].value, g[1].value)};
    for (int axis = 0; axis < 2; axis++) {
        const double part = fabs(g[axis].value), most = part + g[axis].doubt;
        made.size.value += squares ? part * part : part;
        made.size.doubt += squares ? most * most - part * part : g[axis].doubt;
    }
    /* Floats hold smaller whole numbers exactly. */
    made.size.doubt += made.size.value < 0x1p22 ? 0 : 4 * REF_ROUNDING * made.size.value;
    const double play = bytes ? 0 : REF_ROUNDING * fabs(g[1].value);
    for (int i = 0; i < 9; i++) {
        const int dx = i % 3 - 1, dy = i / 3 - 1;
        made.directions |=
            1U << direction_of(g[0].value + dx * g[0].doubt, g[1].value + dy * (g[1].doubt + play));
    }
    if (made.directions & (made.directions - 1) && made.size.doubt * 16 > made.size.value)
        made.directions = (1U << DIRECTIONS) - 1;
    return made;
}

/* That of the first channel among the steepest. */
static slope slope_at(const ref_image *image, int32_t x, int32_t y, bool bytes, bool squares)
{
    slope all[3], best = {0};
    for (int c = 0; c < image->colours; c++) {
        all[c] = slope_of_channel(image, x, y, c, bytes, squares);
        best = c == 0 || is_above(all[c].size, best.size, 0) ? all[c] : best;
    }
    const loose own = best.size;
    for (int c = 0; c < image->colours; c++)
        if (own.doubt + all[c].size.doubt > 0 && !is_above(own, all[c].size, -1)) {
            best.directions |= all[c].directions;
            best.size.doubt = fmax(best.size.doubt, all[c].size.doubt);
        }
    return best;
}

/* Along an axis, a crest may be level with the later neighbour. */
static bool is_crest(const slope *own, ptrdiff_t stride, int direction, int side)
{
    const ptrdiff_t steps[] = {1, stride, stride + 1, stride - 1};
    const loose before = own[-steps[direction]].size, after = own[steps[direction]].size;
    return is_above(own->size, before, side) &&
           (direction < FALLING ? !is_above(after, own->size, -side)
                                : is_above(own->size, after, side));
}

static uint8_t mark_of(const slope *own, ptrdiff_t stride, const loose levels[2], int side)
{
    bool any = false, all = true;
    for (int direction = 0; direction < DIRECTIONS; direction++)
        if (side ? own->directions >> direction & 1 : direction == own->direction) {
            any |= is_crest(own, stride, direction, side);
            all &= is_crest(own, stride, direction, side);
        }
    if (!(side > 0 ? any : all) || !is_above(own->size, levels[0], side))
        return NONE;
    return is_above(own->size, levels[1], side) ? STRONG : WEAK;
}

/* The marks have a border of NONE. */
static void trace(uint8_t *marks, ptrdiff_t stride, ptrdiff_t count)
{
    ptrdiff_t *pending = calloc(count, sizeof *pending), left = 0;
    test_require(pending);
    for (ptrdiff_t at = 0; at < count; at++)
        if (marks[at] == STRONG)
            pending[left++] = at;
    while (left > 0) {
        const ptrdiff_t from = pending[--left];
        for (int i = 0; i < 9; i++) {
            const ptrdiff_t at = from + (i / 3 - 1) * stride + i % 3 - 1;
            if (marks[at] == WEAK) {
                marks[at] = STRONG;
                pending[left++] = at;
            }
        }
    }
    free(pending);
}

/* A level that is a whole number of codes on paper counts as that. */
static loose level_of(double level, bool bytes, bool squares)
{
    const double codes = level * (bytes ? 255 : 65535) * (1 + 1e-7);
    return (loose){floor(squares ? codes * codes : codes), 0};
}

void ref_filter_canny(ref_image *image, const ref_step *step)
{
    const bool bytes = step->type == PXF_U8;
    const bool squares = ref_choice(step, 2, "norm", (const char *[]){"l1", "l2", NULL});
    const double low = ref_number(step, 0, "low", NAN), high = ref_number(step, 1, "high", NAN);
    const loose levels[] = {level_of(fmin(low, high), bytes, squares),
                            level_of(fmax(low, high), bytes, squares)};
    const ptrdiff_t stride = image->width + 2, count = stride * (image->height + 2);
    slope *slopes = calloc(count, sizeof *slopes);
    uint8_t *marks = calloc(count, OUTCOMES);
    test_require(slopes && marks);
    REF_EACH_PIXEL (image)
        slopes[(y + 1) * stride + x + 1] = slope_at(image, x, y, bytes, squares);
    for (int i = 0; i < OUTCOMES; i++) {
        REF_EACH_PIXEL (image) {
            const ptrdiff_t at = (y + 1) * stride + x + 1;
            marks[i * count + at] = mark_of(&slopes[at], stride, levels, i - EXACTLY);
        }
        trace(marks + i * count, stride, count);
    }
    ref_convert(image, 1, image->alpha);
    REF_EACH_PIXEL (image) {
        const uint8_t *own = marks + (y + 1) * stride + x + 1;
        const double doubt = (own[SURELY * count] == STRONG) != (own[MAYBE * count] == STRONG);
        *ref_pixel(image, x, y) = (ref_real){own[EXACTLY * count] == STRONG, doubt, doubt};
    }
    free(slopes);
    free(marks);
}
