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
    *x = locate(u, seen, sampler->surface.rect.x);
    *y = locate(v, seen, sampler->surface.rect.y);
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

typedef struct pixel_run {
    position x[VECTORS], y[VECTORS];
    vf32 values[PXF_MAX_CHANNELS][VECTORS]; /* for each sample of a pixel */
    _Alignas(64) int32_t offsets[RUN];      /* of the first taps; 0 unless inside */
    uint8_t reach[VECTORS];
    int32_t vectors, first, end; /* those from `first` to `end` include all that are inside */
    bool all_inside;
} pixel_run;

static void place_run(pixel_run *self, const pxf_sampler *sampler, int32_t left, int32_t row)
{
    const double(*m)[3] = sampler->warp->matrix;
    const pxf_rect rect = sampler->surface.rect;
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

static void classify_run(pixel_run *self, const pxf_sampler *sampler)
{
    /* Inside, a tap is read with up to 16 bytes, at a 32-bit offset. */
    const pxf_rect rect = sampler->surface.rect;
    const int32_t pixel = sampler->step * pxf_element_bytes(sampler->element);
    const ptrdiff_t stride = sampler->surface.stride;
    const int32_t reach_bytes = sampler->step == 1                    ? 8
                                : sampler->element == PXF_ELEMENT_F32 ? pixel + 16
                                                                      : 16;
    const int32_t last_x = llabs(stride) * (rect.height + 1LL) > INT32_MAX
                               ? -1
                               : rect.width - (reach_bytes + pixel - 1) / pixel;
    int32_t first = self->vectors, end = 0, seen = 0;
    for (int32_t v = 0; v < self->vectors; v++) {
        vi32 x = self->x[v].whole, y = self->y[v].whole;
        reach kind = INSIDE;
        vi32 offsets = {0};
        /* Any of these is negative if a tap lies outside. */
        if (any(x | (last_x - x) | y | (rect.height - 2 - y))) {
            vi32 far = (x + 1) | (rect.width - 1 - x) | (y + 1) | (rect.height - 1 - y);
            kind = any(~far) ? EDGE : OUTSIDE;
        } else {
            first = PXF_MIN(first, v);
            end = v + 1;
            offsets = y * (int32_t)stride + x * pixel;
        }
        store(self->offsets, v * VECTOR_BYTES, (vu8)offsets);
        self->reach[v] = kind;
        seen |= 1 << kind;
    }
    self->first = first;
    self->end = end;
    self->all_inside = seen == 1 << INSIDE;
}

INLINE vf32 code_in(pxf_element element, vi32 words)
{
    if (element == PXF_ELEMENT_F32)
        return (vf32)words;
    if (element == PXF_ELEMENT_I16)
        return to_float((vi32)((vu32)words << 16) >> 16);
    return to_float(words & (element == PXF_ELEMENT_U8 ? 0xff : 0xffff));
}

INLINE vf32 interpolate(const vf32 tap[4], vf32 x, vf32 y)
{
    vf32 top = mad(tap[1] - tap[0], x, tap[0]), bottom = mad(tap[3] - tap[2], x, tap[2]);
    return mad(bottom - top, y, top);
}

/* Many rows read each cache line, so they take turns to prefetch those of a later row. */
INLINE void fetch_later(const pxf_sampler *sampler, const int32_t *offsets, int32_t row)
{
    const pxf_surface *surface = &sampler->surface;
    const ptrdiff_t pixel = sampler->step * pxf_element_bytes(sampler->element);
    const ptrdiff_t ahead = sampler->ahead[0] * pixel + sampler->ahead[1] * surface->stride;
    const int32_t apart = sampler->element == PXF_ELEMENT_F32 ? 2 : 4;
    for (int32_t k = row & (apart - 1); k < LANES; k += apart)
        __builtin_prefetch(surface->data + offsets[k] + ahead);
}

/* One load has both taps of a row, and plain loads beat x86's gathers. */
INLINE void sample_plane(pxf_element element, pixel_run *restrict self, const pxf_sampler *sampler,
                         int32_t row)
{
    typedef VECTOR(uint64_t, LANES / 2) pairs;
    _Alignas(64) uint64_t rows[2][RUN];
    const pxf_surface surface = sampler->surface;
    for (ptrdiff_t i = self->first * LANES, end = self->end * LANES; i < end; i += LANES) {
        fetch_later(sampler, self->offsets + i, row);
        EACH (k, LANES) {
            const uint8_t *from = surface.data + self->offsets[i + k];
            uint64_t above, below;
            memcpy(&above, from, sizeof above);
            memcpy(&below, from + surface.stride, sizeof below);
            /* Keeps the compiler from putting vectors together lane by lane. */
            __asm__("" : "+r"(above), "+r"(below));
            *(volatile uint64_t *)&rows[0][i + k] = above;
            *(volatile uint64_t *)&rows[1][i + k] = below;
        }
    }
    for (int32_t v = self->first; v < self->end; v++) {
        vf32 tap[4];
        EACH (t, 4) {
            const int32_t shift = t % 2 * 8 * pxf_element_bytes(element);
            pairs a = (pairs)load(rows[t / 2] + v * LANES, 0) >> shift;
            pairs b = (pairs)load(rows[t / 2] + v * LANES, VECTOR_BYTES) >> shift;
            tap[t] = code_in(element, __builtin_shufflevector((vi32)a, (vi32)b, EVEN_LANES));
        }
        self->values[0][v] = interpolate(tap, self->x[v].part, self->y[v].part) * sampler->unit;
    }
}

/* Each quad of a vector holds the samples of one pixel. */
INLINE void sample_pixels(pxf_element element, pixel_run *restrict self, const pxf_sampler *given,
                          int32_t row)
{
    const pxf_sampler sampler = *given;
    const int32_t bytes = pxf_element_bytes(element);
    for (int32_t v = self->first, end = self->end; v < end; v++) {
        vf32 pixels[4];
        fetch_later(&sampler, self->offsets + v * LANES, row);
        EACH (k, 4) {
            vf32 tap[4];
            EACH (t, 4) {
                const uint8_t *base = sampler.surface.data + t / 2 * sampler.surface.stride;
                const int32_t first = t % 2 * sampler.step;
                tap[t] = load_quads(base + (element == PXF_ELEMENT_F32 ? first * bytes : 0),
                                    self->offsets + v * LANES + k);
                if (element == PXF_ELEMENT_I16)
                    tap[t] = code_in(element, widen_in_quads(tap[t], bytes, first));
                else if (element != PXF_ELEMENT_F32)
                    tap[t] = to_float(widen_in_quads(tap[t], bytes, first));
            }
            pixels[k] = interpolate(tap, spread_in_quads(self->x[v].part, k),
                                    spread_in_quads(self->y[v].part, k)) *
                        sampler.unit;
        }
        transpose_quads(pixels);
        EACH (c, 4)
            self->values[c][v] = pixels[c];
    }
}

#define DEFINE(name, element)                                                                      \
    static void name(pixel_run *self, const pxf_sampler *sampler, int32_t row)                     \
    {                                                                                              \
        if (sampler->step == 1)                                                                    \
            sample_plane(element, self, sampler, row);                                             \
        else                                                                                       \
            sample_pixels(element, self, sampler, row);                                            \
    }
FOR_ELEMENTS(DEFINE, sample_inside)

/* For pixels at an edge: one sample at a time, reading no byte more than it needs. */
static vf32 read_edge(const pxf_sampler *sampler, int32_t sample, vi32 x, vi32 y, float fill)
{
    const pxf_surface *surface = &sampler->surface;
    const ptrdiff_t bytes = pxf_element_bytes(sampler->element);
    vi32 inside = (x >= 0) & (x < surface->rect.width) & (y >= 0) & (y < surface->rect.height);
    int32_t words[LANES] = {0};
    for (int32_t i = 0; i < LANES; i++) {
        if (!inside[i])
            continue;
        const uint8_t *from =
            surface->data + y[i] * surface->stride + (x[i] * sampler->step + sample) * bytes;
        if (bytes == 1)
            words[i] = *from;
        else if (bytes == 2)
            memcpy(&words[i], from, 2);
        else
            memcpy(&words[i], from, 4);
    }
    return choose(inside, code_in(sampler->element, (vi32)load(words, 0)), splat(fill));
}

static void sample_rest(pixel_run *self, const pxf_sampler *sampler, int32_t channel)
{
    const float fill = sampler->warp->fill[channel] / sampler->unit;
    const int32_t sample = sampler->sample[channel];
    for (int32_t v = 0; v < self->vectors; v++) {
        if (self->reach[v] == OUTSIDE)
            self->values[sample][v] = splat(fill * sampler->unit);
        if (self->reach[v] != EDGE)
            continue;
        vf32 tap[4];
        for (int32_t t = 0; t < 4; t++)
            tap[t] = read_edge(sampler, sample, self->x[v].whole + (t & 1),
                               self->y[v].whole + (t >> 1), fill);
        self->values[sample][v] =
            interpolate(tap, self->x[v].part, self->y[v].part) * sampler->unit;
    }
}

static void sample_run(pixel_run *self, void *const *out, const pxf_sampler *sampler, int32_t row,
                       size_t done)
{
    const pxf_packing packing = sampler->packing;
    void (*sample_inside[PXF_ELEMENT_COUNT])(pixel_run *, const pxf_sampler *, int32_t);
    SET_ELEMENTS(sample_inside, sample_inside);
    sample_inside[sampler->element](self, sampler, row);
    for (int32_t c = 0; c < sampler->channels; c++) {
        vf32 *values = self->values[sampler->sample[c]];
        if (!self->all_inside)
            sample_rest(self, sampler, c);
        for (int32_t v = self->vectors; v % UNROLL; v++)
            values[v] = splat(0);
        for (int32_t v = 0; v < self->vectors; v += UNROLL)
            store_packed_block(&packing, out[c], done + (size_t)v * LANES, values + v);
    }
}

static void warp_row(void *const *out, const pxf_sampler *sampler, int32_t x, int32_t y,
                     int32_t width)
{
    pixel_run self;
    for (int32_t done = 0; done < width; done += RUN) {
        self.vectors = (PXF_MIN(width - done, RUN) + LANES - 1) / LANES;
        place_run(&self, sampler, x + done, y);
        classify_run(&self, sampler);
        sample_run(&self, out, sampler, y, done);
    }
}

void AT_LEVEL(pxf_rows_warp)(pxf_rows *rows)
{
    rows->warp = warp_row;
}
