/* Bilinear sampling. Only the fractions of positions become floats. */
#include "cpu/rows/vector.h"

#include <stdlib.h>

typedef VECTOR(double, LANES) wide;

/* A position along one axis, counted from the surface's corner. */
typedef struct position {
    vi32 whole;
    vf32 part;
} position;

enum { FAR = 1 << 26 };

INLINE position locate(wide place, vi32 seen, int32_t origin)
{
    const double rounder = 0x1.8p52;
    vi32 near = seen & (absolute(__builtin_convertvector(place, vf32)) < (float)FAR);
    wide whole = (place + rounder) - rounder;
    vf32 part = (vf32)((vi32) __builtin_convertvector(place - whole, vf32) & near);
    vi32 index = (__builtin_convertvector(whole, vi32) & near) | (FAR & ~near), back = part < 0;
    return (position){index + back - origin, part - to_float(back)};
}

INLINE void project(const pxf_sampler *sampler, const double start[3], int32_t left, position *x,
                    position *y)
{
    const double(*m)[3] = sampler->warp->matrix;
    wide column = __builtin_convertvector(lane_numbers() + left, wide);
    wide u = column * m[0][0] + start[0], v = column * m[1][0] + start[1];
    vi32 seen = ~(vi32){0};
    if (sampler->warp->projective) {
        wide w = column * m[2][0] + start[2];
        seen = __builtin_convertvector(w, vf32) > 0;
        u /= w;
        v /= w;
    }
    *x = locate(u, seen, sampler->surface[0].rect.x);
    *y = locate(v, seen, sampler->surface[0].rect.y);
}

/* Positions along a row with 32 bits of fraction. They add exactly, wherever the row begins. */
typedef struct stepper {
    vi32 whole;
    vu32 part;
    int64_t stride;
} stepper;

INLINE stepper begin_steps(double start, double slope, int32_t left, int32_t origin)
{
    typedef VECTOR(int64_t, LANES) longs;
    int64_t step = (int64_t)(slope * 0x1p32 + (slope < 0 ? -0.5 : 0.5));
    longs place =
        __builtin_convertvector(lane_numbers() + left, longs) * step + (int64_t)(start * 0x1p32);
    return (stepper){__builtin_convertvector(place >> 32, vi32) - origin,
                     __builtin_convertvector(place, vu32), step * LANES};
}

INLINE position advance(stepper *along)
{
    position now = {along->whole, to_float((vi32)(along->part >> 8)) * 0x1p-24F};
    along->part += (uint32_t)along->stride;
    along->whole += (int32_t)(along->stride >> 32) - (along->part < (uint32_t)along->stride);
    return now;
}

/* A row is made in runs, and each run in several short loops, whose turns can overlap. */
enum { RUN = 256, VECTORS = RUN / LANES };

typedef enum reach { INSIDE, EDGE, OUTSIDE } reach;

typedef struct run {
    position x[VECTORS], y[VECTORS];
    vi32 words[VECTORS][4]; /* of the four taps */
    vf32 values[VECTORS];
    uint8_t reach[VECTORS];
    int32_t vectors, first, end; /* those from `first` to `end` include all that are inside */
    bool all_inside;
} run;

static void place_run(run *self, const pxf_sampler *sampler, int32_t left, int32_t row)
{
    const double(*m)[3] = sampler->warp->matrix;
    const pxf_rect rect = sampler->surface[0].rect;
    const int32_t vectors = self->vectors;
    double start[3];
    EACH (i, 3)
        start[i] = m[i][1] * row + m[i][2];
    if (sampler->steps) {
        stepper x = begin_steps(start[0], m[0][0], left, rect.x);
        stepper y = begin_steps(start[1], m[1][0], left, rect.y);
        for (int32_t v = 0; v < vectors; v++) {
            self->x[v] = advance(&x);
            self->y[v] = advance(&y);
        }
    } else {
        for (int32_t v = 0; v < vectors; v++)
            project(sampler, start, left + v * LANES, &self->x[v], &self->y[v]);
    }
}

static void classify_run(run *self, const pxf_sampler *sampler)
{
    /* Inside, pixels are read in whole words, at 32-bit offsets. */
    const pxf_rect rect = sampler->surface[0].rect;
    int32_t last_x = rect.width - (sampler->step * pxf_lane_bytes(sampler->lane) < 3 ? 8 : 3);
    for (int32_t c = 0; c < sampler->channels; c++)
        if (llabs(sampler->surface[c].stride) * (rect.height + 1LL) > INT32_MAX)
            last_x = -1;
    int32_t first = self->vectors, end = 0, seen = 0;
    for (int32_t v = 0; v < self->vectors; v++) {
        vi32 x = self->x[v].whole, y = self->y[v].whole;
        reach kind = INSIDE;
        /* The sign bits tell. */
        if (any(x | (last_x - x) | y | (rect.height - 2 - y))) {
            vi32 far = (x + 1) | (rect.width - 1 - x) | (y + 1) | (rect.height - 1 - y);
            kind = any(~far) ? EDGE : OUTSIDE;
        } else {
            first = PXF_MIN(first, v);
            end = v + 1;
        }
        self->reach[v] = kind;
        seen |= 1 << kind;
    }
    self->first = first;
    self->end = end;
    self->all_inside = seen == 1 << INSIDE;
}

INLINE vi32 offsets_of(const run *self, int32_t v, int32_t pixel, ptrdiff_t stride)
{
    if (self->reach[v] != INSIDE)
        return (vi32){0};
    return self->y[v].whole * (int32_t)stride + self->x[v].whole * pixel;
}

/* One load has two small pixels side by side, and plain loads beat x86's gathers. `ahead` leads to
 * what a later row will read. */
static void read_small_pixels(run *self, const uint8_t *base, int32_t pixel, ptrdiff_t stride,
                              ptrdiff_t ahead)
{
    typedef VECTOR(uint64_t, LANES / 2) pairs;
    _Alignas(64) int32_t offsets[RUN];
    _Alignas(64) uint64_t rows[2][RUN];
    const int32_t first = self->first, end = self->end;
    for (int32_t v = first; v < end; v++)
        store(offsets, v * VECTOR_BYTES, (vu8)offsets_of(self, v, pixel, stride));
    for (ptrdiff_t i = first * LANES; i < end * LANES; i += 4) {
        EACH (k, 4) {
            const uint8_t *from = base + offsets[i + k];
            uint64_t above, below;
            memcpy(&above, from, sizeof above);
            memcpy(&below, from + stride, sizeof below);
            /* Keeps the compiler from putting vectors together lane by lane. */
            __asm__("" : "+r"(above), "+r"(below));
            *(volatile uint64_t *)&rows[0][i + k] = above;
            *(volatile uint64_t *)&rows[1][i + k] = below;
            if (k % 2 == 0)
                __builtin_prefetch(from + ahead);
        }
    }
    for (int32_t v = first; v < end; v++) {
        EACH (row, 2) {
            pairs a = (pairs)load(rows[row] + v * LANES, 0);
            pairs b = (pairs)load(rows[row] + v * LANES, VECTOR_BYTES);
            self->words[v][2 * row] = __builtin_shufflevector((vi32)a, (vi32)b, EVEN_LANES);
            self->words[v][2 * row + 1] =
                __builtin_shufflevector((vi32)(a >> 8 * pixel), (vi32)(b >> 8 * pixel), EVEN_LANES);
        }
    }
}

static void read_words(run *self, const uint8_t *base, int32_t pixel, ptrdiff_t stride,
                       ptrdiff_t ahead)
{
    for (int32_t v = self->first; v < self->end; v++) {
        vi32 offsets = offsets_of(self, v, pixel, stride);
        EACH (t, 4)
            self->words[v][t] = gather(base + (t & 1) * pixel + (t >> 1) * stride, offsets);
        EACH (k, LANES / 2)
            __builtin_prefetch(base + offsets[2 * k] + ahead);
    }
}

INLINE vf32 code_in(pxf_lane lane, vi32 words, int32_t byte)
{
    if (lane == PXF_LANE_F32)
        return (vf32)words;
    if (lane == PXF_LANE_I16)
        return to_float((vi32)((vu32)words << (16 - 8 * byte)) >> 16);
    return to_float((vi32)((vu32)words >> 8 * byte) & (lane == PXF_LANE_U8 ? 0xff : 0xffff));
}

INLINE vf32 interpolate(const vf32 tap[4], position x, position y)
{
    vf32 top = mad(tap[1] - tap[0], x.part, tap[0]), bottom = mad(tap[3] - tap[2], x.part, tap[2]);
    return mad(bottom - top, y.part, top);
}

INLINE void sample_lane(pxf_lane lane, run *self, int32_t byte, float unit)
{
    for (int32_t v = self->first, end = self->end; v < end; v++) {
        vf32 tap[4];
        EACH (t, 4)
            tap[t] = code_in(lane, self->words[v][t], byte);
        self->values[v] = interpolate(tap, self->x[v], self->y[v]) * unit;
    }
}

static void sample_inside(pxf_lane lane, run *self, int32_t byte, float unit)
{
    if (lane == PXF_LANE_U8 && byte == 0)
        sample_lane(PXF_LANE_U8, self, 0, unit);
    else if (lane == PXF_LANE_U8 && byte == 1)
        sample_lane(PXF_LANE_U8, self, 1, unit);
    else if (lane == PXF_LANE_U8)
        sample_lane(PXF_LANE_U8, self, byte, unit);
    else if (lane == PXF_LANE_U16)
        sample_lane(PXF_LANE_U16, self, byte, unit);
    else if (lane == PXF_LANE_I16)
        sample_lane(PXF_LANE_I16, self, byte, unit);
    else
        sample_lane(PXF_LANE_F32, self, byte, unit);
}

/* For pixels at an edge: one sample at a time, reading no byte more than it needs. */
static vf32 read_edge(const pxf_sampler *sampler, int32_t channel, vi32 x, vi32 y, float fill)
{
    const pxf_surface *surface = &sampler->surface[channel];
    const ptrdiff_t bytes = pxf_lane_bytes(sampler->lane);
    vi32 inside = (x >= 0) & (x < surface->rect.width) & (y >= 0) & (y < surface->rect.height);
    int32_t words[LANES] = {0};
    for (int32_t i = 0; i < LANES; i++) {
        if (!inside[i])
            continue;
        const uint8_t *from = surface->data + y[i] * surface->stride +
                              (x[i] * sampler->step + sampler->sample[channel]) * bytes;
        if (bytes == 1)
            words[i] = *from;
        else if (bytes == 2)
            memcpy(&words[i], from, 2);
        else
            memcpy(&words[i], from, 4);
    }
    return choose(inside, code_in(sampler->lane, (vi32)load(words, 0), 0), splat(fill));
}

static void sample_rest(run *self, const pxf_sampler *sampler, int32_t channel)
{
    const float fill = sampler->warp->fill[channel] / sampler->unit;
    for (int32_t v = 0; v < self->vectors; v++) {
        if (self->reach[v] == OUTSIDE)
            self->values[v] = splat(fill * sampler->unit);
        if (self->reach[v] != EDGE)
            continue;
        vf32 tap[4];
        for (int32_t t = 0; t < 4; t++)
            tap[t] = read_edge(sampler, channel, self->x[v].whole + (t & 1),
                               self->y[v].whole + (t >> 1), fill);
        self->values[v] = interpolate(tap, self->x[v], self->y[v]) * sampler->unit;
    }
}

/* Channels that share a word of a packed pixel share its loads. */
static void sample_run(run *self, void *const *out, const pxf_sampler *sampler, size_t done)
{
    const pxf_packing packing = sampler->packing;
    const int32_t bytes = pxf_lane_bytes(sampler->lane), pixel = sampler->step * bytes;
    const uint8_t *loaded = NULL;
    for (int32_t c = 0; c < sampler->channels; c++) {
        const pxf_surface *surface = &sampler->surface[c];
        const int32_t byte = sampler->sample[c] * bytes;
        if (self->first < self->end) {
            const uint8_t *base = surface->data + (byte & ~3);
            ptrdiff_t ahead = sampler->ahead[0] * pixel + sampler->ahead[1] * surface->stride;
            if (base != loaded)
                (pixel <= 4 ? read_small_pixels : read_words)(self, base, pixel, surface->stride,
                                                              ahead);
            loaded = base;
            sample_inside(sampler->lane, self, byte & 3, sampler->unit);
        }
        if (!self->all_inside)
            sample_rest(self, sampler, c);
        for (int32_t v = 0; v < self->vectors; v += UNROLL)
            store_packed_block(&packing, out[c], done + (size_t)v * LANES, self->values + v);
    }
}

static void warp_row(void *const *out, const pxf_sampler *sampler, int32_t x, int32_t y,
                     int32_t width)
{
    run self;
    for (int32_t done = 0; done < width; done += RUN) {
        self.vectors = (PXF_MIN(width - done, RUN) + LANES - 1) / LANES;
        for (int32_t v = self.vectors; v % UNROLL; v++)
            self.values[v] = splat(0);
        place_run(&self, sampler, x + done, y);
        classify_run(&self, sampler);
        sample_run(&self, out, sampler, done);
    }
}

void AT_LEVEL(pxf_rows_warp)(pxf_rows *rows)
{
    rows->warp = warp_row;
}
