/* Warps: where the pixels of a row lie in the source. Gathers share all that comes after. */
#include "cpu/rows/warp.h"

/* Adding a large number to a position leaves its whole part and its fraction as bits of the double.
 * With NEAR_ROUNDER they are its two words. A larger image needs FAR_SHIFT more whole bits. */
enum {
    NEAR_SIDE = 1 << 18,
    FAR_SHIFT = 8,
    NEAR_HIGH_WORD = 0x41380000,
    FAR_HIGH_WORD = 0x41b80000
};
static const double NEAR_ROUNDER = 0x1.8p20, FAR_ROUNDER = 0x1.8p28;

INLINE position locate(bool is_near, const vf64 rounded[2], int32_t origin)
{
    const vu32 low = (vu32)unzip_quads((vi32)rounded[0], (vi32)rounded[1], 0);
    const vu32 high = (vu32)unzip_quads((vi32)rounded[0], (vi32)rounded[1], 1);
    if (is_near)
        return (position){high - (uint32_t)(NEAR_HIGH_WORD + origin), low};
    const vu32 held = (vu32)clamp_i32((vi32)(high - FAR_HIGH_WORD), -NEAR_SIDE, NEAR_SIDE);
    return (position){(held << FAR_SHIFT | low >> (32 - FAR_SHIFT)) - origin, low << FAR_SHIFT};
}

/* How an edge rule brings a position near the source, along one axis. A kernel is symmetric, so a
 * mirror may move the position in place of each tap. */
typedef struct edge_fold {
    double low, high; /* of a clamp */
    double period, inverse, middle;
} edge_fold;

static edge_fold fold_for(const pxf_warp *warp, double length)
{
    const double period = warp->edge == PXF_EDGE_WRAP ? length : PXF_MAX(2 * length - 2, 1);
    const double margin = warp->method == PXF_WARP_CUBIC;
    return (edge_fold){-margin, length - 1 + margin, period, 1 / period,
                       warp->edge == PXF_EDGE_WRAP ? (length - 1) / 2 : 0};
}

INLINE vf64 fold_place(pxf_edge edge, const edge_fold *fold, vf64 place)
{
    if (edge == PXF_EDGE_CLAMP)
        return fold->high -
               not_below_zero(fold->high - fold->low - not_below_zero(place - fold->low));
    const vf64 zero = {0}, rounder = zero + 0x1.8p52;
    const vf64 periods = mad_f64(place - fold->middle, zero + fold->inverse, rounder) - rounder;
    place = mad_f64(periods, zero - fold->period, place);
    return edge == PXF_EDGE_WRAP ? place : (vf64)((VECTOR(int64_t, LANES / 2)) place & INT64_MAX);
}

INLINE void place_run(bool projective, bool is_near, bool extends, pixel_run *restrict self,
                      const pxf_sampler *sampler, int32_t left, int32_t vectors)
{
    const pxf_rect rect = sampler->surface.rect;
    const ptrdiff_t stride = sampler->surface.stride;
    const int32_t pixel = sampler->step * pxf_element_bytes(sampler->element);
    const pxf_warp *warp = sampler->warp;
    const int32_t taps = pxf_warp_taps(warp), before = (taps - 1) / 2;
    const int32_t last_x = last_plain_column(sampler);
    const double nudge = taps == 1 ? PXF_NEAREST_NUDGE : 0;
    const double rounder =
        (is_near ? NEAR_ROUNDER : FAR_ROUNDER) + (taps == 1 ? 0.5 : 0) + (extends ? 0 : nudge);
    const double first_term = extends ? nudge : rounder;
    const pxf_edge edge = warp->edge;
    edge_fold folds[2];
    EACH (axis, 2 * extends)
        folds[axis] = fold_for(warp, sampler->size[axis]);
    const vf64 zero = {0};
    vf64 slope[3], start[3], columns[2];
    EACH (i, 3) {
        const double *row = warp->matrix[i];
        slope[i] = zero + row[0];
        start[i] = zero + (row[1] * self->row + row[2] + (projective ? 0 : first_term));
    }
    EACH (i, LANES)
        columns[i / 2 % 2][i / 4 * 2 + i % 2] = i;
    EACH (h, 2)
        columns[h] += left;
    uint64_t at_edge = 0;
    for (int32_t v = 0; v < vectors; v++) {
        vf64 places[2][2];
        EACH (h, 2) {
            /* What lies behind the horizon becomes infinite, or NaN. */
            const vf64 scale =
                projective ? 1 / not_below_zero(mad_f64(columns[h], slope[2], start[2])) : zero;
            EACH (axis, 2) {
                vf64 place = mad_f64(columns[h], slope[axis], start[axis]);
                if (projective)
                    place = mad_f64(place, scale, zero + first_term);
                if (extends)
                    place = fold_place(edge, &folds[axis], place) +
                            (projective ? mad_f64(scale, zero, zero + rounder) : zero + rounder);
                places[axis][h] = place;
            }
            columns[h] += LANES;
        }
        const position x = self->x[v] = locate(is_near, places[0], rect.x + before),
                       y = self->y[v] = locate(is_near, places[1], rect.y + before);
        const vu32 offsets = y.whole * (uint32_t)stride + x.whole * pixel;
        store(self->offsets, v * VECTOR_BYTES, (vu8)offsets);
        /* Any of these is negative if a tap lies outside. */
        at_edge |= (uint64_t)any((vi32)(x.whole | (last_x - x.whole) | y.whole |
                                        (rect.height - taps - y.whole)))
                   << v;
    }
    self->at_edge = at_edge;
}

INLINE void place_by_kind(bool extends, pixel_run *self, const pxf_sampler *sampler, int32_t left,
                          int32_t vectors)
{
    if (PXF_MAX(sampler->size[0], sampler->size[1]) > NEAR_SIDE)
        place_run(true, false, extends, self, sampler, left, vectors);
    else if (sampler->warp->projective)
        place_run(true, true, extends, self, sampler, left, vectors);
    else
        place_run(false, true, extends, self, sampler, left, vectors);
}

static void place_plain(pixel_run *self, const pxf_sampler *sampler, int32_t left, int32_t vectors)
{
    place_by_kind(false, self, sampler, left, vectors);
}

static void place_extended(pixel_run *self, const pxf_sampler *sampler, int32_t left,
                           int32_t vectors)
{
    place_by_kind(true, self, sampler, left, vectors);
}

INLINE bool is_wholly_outside(const pixel_run *self, const pxf_sampler *sampler, int32_t v)
{
    const pxf_rect rect = sampler->surface.rect;
    const uint32_t last = pxf_warp_taps(sampler->warp) - 1;
    const vu32 x = self->x[v].whole, y = self->y[v].whole;
    return !sampler->warp->extends &&
           !any(~(vi32)((x + last) | (rect.width - 1 - x) | (y + last) | (rect.height - 1 - y)));
}

INLINE int32_t planes_of(const pxf_sampler *sampler)
{
    return sampler->packs ? 1 : sampler->step;
}

INLINE ptrdiff_t pixel_bytes_of(const pxf_sampler *sampler)
{
    return (sampler->packs ? sampler->step : 1) * pxf_element_bytes(sampler->packing.element);
}

static sampling_function *function_of(const pxf_sampler *sampler)
{
    const pxf_warp_method method = sampler->warp->method;
    return method == PXF_WARP_LINEAR  ? AT_LEVEL(pxf_linear_sampling)(sampler)
           : method == PXF_WARP_CUBIC ? AT_LEVEL(pxf_cubic_sampling)(sampler)
                                      : AT_LEVEL(pxf_nearest_sampling)(sampler);
}

/* Samples a vector that lies outside, for all others like it to copy. */
static void start_sampling(pixel_run *self, pxf_sampler *sampler)
{
    const int32_t pixel = sampler->step * pxf_element_bytes(sampler->element);
    sampler->loaded_pixels = (reach_of(pxf_warp_taps(sampler->warp), pixel) + pixel - 1) / pixel;
    self->x[0] = self->y[0] = (position){(vu32){0} - 2 * PXF_MAX_SIDE, {0}};
    EACH (c, PXF_MAX_CHANNELS)
        self->out[c] = sampler->blank[c];
    AT_LEVEL(pxf_sample_edge)(self, sampler, function_of(sampler), 0);
    sampler->has_started = true;
}

INLINE void fill_pixels(void *const *out, const pxf_sampler *sampler, int32_t first, int32_t end)
{
    const ptrdiff_t pixel = pixel_bytes_of(sampler);
    /* The most pixels that a vector holds, as a power of two. */
    const int32_t together = pixel <= 4 ? LANES : pixel <= 8 ? LANES / 2 : LANES / 4;
    for (int32_t c = 0; c < planes_of(sampler); c++) {
        const vu8 blank = load(sampler->blank[c], 0);
        for (int32_t x = first; x < end; x += together)
            store(out[c], x * pixel, blank);
    }
}

static void sample_run(pixel_run *self, const pxf_sampler *sampler, int32_t vectors)
{
    sampling_function *function = function_of(sampler);
    const pxf_surface *surface = &sampler->surface;
    const ptrdiff_t pixel = sampler->step * pxf_element_bytes(sampler->element);
    sampler_job job = {surface->data,
                       surface->stride,
                       sampler->ahead[0] * pixel + sampler->ahead[1] * surface->stride,
                       NULL,
                       0,
                       0};
    while (job.end < vectors) {
        const uint64_t at_edge = self->at_edge >> (job.first = job.end);
        job.end = at_edge & 1 ? job.first + 1
                  : at_edge   ? job.first + __builtin_ctzll(at_edge)
                              : vectors;
        if (!(at_edge & 1))
            function(self, sampler, &job);
        else if (is_wholly_outside(self, sampler, job.first))
            fill_pixels(self->out, sampler, job.first * LANES, job.end * LANES);
        else
            AT_LEVEL(pxf_sample_edge)(self, sampler, function, job.first);
    }
}

/* Narrows the columns from span[0] to before span[1] to those whose places lie within `bounds`, and
 * then `spare` more on each side. */
INLINE void find_columns(const pxf_warp *warp, int32_t y, pxf_rect bounds, int32_t spare,
                         int32_t span[2])
{
    double first = span[0], end = span[1];
    const int32_t sides[] = {bounds.x, bounds.y, bounds.x + bounds.width, bounds.y + bounds.height};
    const double *third = warp->matrix[2];
    /* Before the horizon, a place is on the inner side of a bound where slope * x + start >= 0. */
    EACH (side, 4) {
        const double *row = warp->matrix[side % 2], sign = side < 2 ? 1 : -1;
        const double slope = sign * (row[0] - sides[side] * third[0]);
        const double start = sign * (row[1] * y + row[2] - sides[side] * (third[1] * y + third[2]));
        const double crossing = -start / slope;
        /* A NaN narrows nothing. */
        if (signbit(slope))
            end = crossing + spare + 1 < end ? crossing + spare + 1 : end;
        else
            first = crossing - spare > first ? crossing - spare : first;
    }
    span[0] = first < end ? (int32_t)first : span[1];
    span[1] = first < end ? (int32_t)end : span[1];
}

/* `out` is at column `x`. */
INLINE void sample_columns(pixel_run *self, void *const *out, const pxf_sampler *sampler, int32_t x,
                           int32_t first, int32_t end, bool extends)
{
    for (; first < end; first += RUN) {
        const int32_t vectors = (PXF_MIN(end - first, RUN) + LANES - 1) / LANES;
        for (int32_t c = 0; c < planes_of(sampler); c++)
            self->out[c] = (uint8_t *)out[c] + (first - x) * pixel_bytes_of(sampler);
        (extends ? place_extended : place_plain)(self, sampler, first, vectors);
        sample_run(self, sampler, vectors);
    }
}

/* A row has a middle that needs no edge rule, or two ends that need no source. */
static void warp_row(void *const *out, pxf_sampler *sampler, int32_t x, int32_t y, int32_t width)
{
    const pxf_warp *warp = sampler->warp;
    const pxf_rect rect = sampler->surface.rect;
    pixel_run self;
    self.row = y;
    if (!sampler->has_started)
        start_sampling(&self, sampler);
    int32_t middle[] = {x, x + width};
    if (warp->extends) {
        find_columns(warp, y, (pxf_rect){0, 0, sampler->size[0] - 1, sampler->size[1] - 1}, -1,
                     middle);
        sample_columns(&self, out, sampler, x, x, middle[0], true);
        sample_columns(&self, out, sampler, x, middle[0], middle[1], false);
        sample_columns(&self, out, sampler, x, middle[1], x + width, true);
        return;
    }
    const int32_t reach = 2 + (warp->method == PXF_WARP_CUBIC);
    find_columns(warp, y,
                 (pxf_rect){rect.x - reach, rect.y - reach, rect.width + 2 * reach - 1,
                            rect.height + 2 * reach - 1},
                 1, middle);
    fill_pixels(out, sampler, 0, middle[0] - x);
    sample_columns(&self, out, sampler, x, middle[0], middle[1], false);
    fill_pixels(out, sampler, middle[1] - x, width);
}

static void gather_row(void *const *out, pxf_sampler *sampler, const void *const *places, int32_t x,
                       int32_t y, size_t count)
{
    pixel_run self;
    self.row = y;
    if (!sampler->has_started)
        start_sampling(&self, sampler);
    for (size_t first = 0; first < count; first += RUN) {
        const int32_t vectors = (int32_t)(PXF_MIN(count - first, (size_t)RUN) + LANES - 1) / LANES;
        for (int32_t c = 0; c < planes_of(sampler); c++)
            self.out[c] = (uint8_t *)out[c] + first * pixel_bytes_of(sampler);
        AT_LEVEL(pxf_place_gathered)(&self, sampler, places, first, x + (int32_t)first, vectors);
        sample_run(&self, sampler, vectors);
    }
}

void AT_LEVEL(pxf_rows_warp)(pxf_rows *rows)
{
    rows->gather = gather_row;
    rows->warp = warp_row;
}
