/* Lays marks over some rows. It works out the share of each pixel only along a mark's edges, and
 * takes the runs between them whole. */
#include "cpu/rows/vector.h"

enum {
    RESIDUE_PARTS = 128,
    LONGEST_PIXEL = PXF_MAX_CHANNELS * sizeof(float),
    /* A round mark's row up to this long costs less as one edge than as several runs. */
    SHORT_ROW = 2 * LANES,
};

/* One colour, and a canvas to put it on. A plane's LANES pixels are `step` vectors of samples. */
typedef struct brush {
    /* For each sample of those vectors, or of the planes: its pixel, and its colour in codes. */
    vi32 pixel_of[PXF_MAX_CHANNELS];
    vf32 colours[PXF_MAX_CHANNELS];
    vi32 alpha_of; /* the lane of each sample's alpha, in whole pixels that have it */
    /* For each plane, a vector of the colour from any sample on. */
    uint8_t pixels[PXF_MAX_CHANNELS][VECTOR_BYTES + 2 * LONGEST_PIXEL];
    float colour[3], opacity;
    pxf_canvas canvas;
    int32_t planes, bytes; /* the second of a sample */
} brush;

static void take_canvas(brush *b, const pxf_canvas *canvas)
{
    b->canvas = *canvas;
    b->planes = canvas->step > 1 ? 1 : canvas->samples;
    b->bytes = pxf_element_bytes(canvas->element);
    const vf32 inverse = splat(1 / (float)canvas->step);
    EACH (k, PXF_MAX_CHANNELS)
        b->pixel_of[k] = truncated((to_float(lane_numbers() + k * LANES) + 0.5F) * inverse);
    b->alpha_of = b->pixel_of[0] * canvas->step + canvas->alpha;
}

static void take_colour(brush *b, const pxf_mark *mark)
{
    const pxf_canvas *canvas = &b->canvas;
    vf32 codes = {0};
    uint8_t samples[LONGEST_PIXEL + sizeof(float)] = {0};
    memcpy(b->colour, mark->colour, sizeof b->colour);
    for (int32_t k = 0; k < canvas->samples; k++) {
        const float code =
            (canvas->colour[k] < 0 ? 1 : mark->colour[canvas->colour[k]]) * canvas->top;
        const int32_t rounded = (int32_t)(code + 0.5F);
        codes[k] = code;
        memcpy(samples + k * b->bytes,
               canvas->element == PXF_ELEMENT_F32 ? (const void *)&code : &rounded, sizeof code);
    }
    for (int32_t k = 0; k < canvas->samples; k++) {
        const vi32 sample = lane_numbers() + k * LANES - b->pixel_of[k] * canvas->step;
        b->colours[k] = (vf32)permute((vi32)codes, canvas->step > 1 ? sample : sample + k);
    }
    const int32_t pixel = canvas->step * b->bytes;
    for (int32_t plane = 0; plane < b->planes; plane++)
        for (int32_t i = 0; i < VECTOR_BYTES + pixel; i += pixel)
            memcpy(b->pixels[plane] + i, samples + plane * pixel,
                   plane ? sizeof(float) : LONGEST_PIXEL);
}

/* Where pixel (x, y) is in a plane, and its residues. */
INLINE uint8_t *samples_at(const brush *b, int32_t plane, int32_t x, int32_t y)
{
    const pxf_canvas *canvas = &b->canvas;
    return canvas->planes[plane] + (y - canvas->rect.y) * canvas->stride +
           (ptrdiff_t)(x - canvas->rect.x) * canvas->step * b->bytes;
}

INLINE uint8_t *residues_at(const brush *b, int32_t plane, int32_t x, int32_t y)
{
    const pxf_canvas *canvas = &b->canvas;
    return (uint8_t *)canvas->residues + plane * canvas->plane_residues +
           ((ptrdiff_t)(y - canvas->rect.y) * canvas->rect.width + x - canvas->rect.x) *
               canvas->step;
}

/* --- Mixing the paint in --- */

/* Floats, or integers with their residues, in parts of a code. */
INLINE vi32 load_exact(pxf_element element, const uint8_t *samples, const uint8_t *residues)
{
    if (element == PXF_ELEMENT_F32)
        return (vi32)load(samples, 0);
    return load_integers(element, samples) * RESIDUE_PARTS +
           ((load_integers(PXF_ELEMENT_U8, residues) ^ 128) - 128);
}

INLINE void store_exact(pxf_element element, uint8_t *samples, uint8_t *residues, vi32 exact)
{
    if (element == PXF_ELEMENT_F32) {
        store(samples, 0, (vu8)exact);
        return;
    }
    const vi32 codes = (exact + RESIDUE_PARTS / 2) >> __builtin_ctz(RESIDUE_PARTS);
    const vu8 rest = narrow_quarter((exact - codes * RESIDUE_PARTS) & UINT8_MAX);
    const vu8 narrow = element == PXF_ELEMENT_U8
                           ? narrow_quarter(codes)
                           : (vu8)narrow_words(codes & UINT16_MAX, codes & UINT16_MAX);
    memcpy(samples, &narrow, (size_t)LANES * pxf_element_bytes(element));
    memcpy(residues, &rest, LANES);
}

/* In codes, within 0..top. */
INLINE vf32 held(pxf_element element, vi32 exact, float top)
{
    const vf32 codes =
        element == PXF_ELEMENT_F32 ? (vf32)exact : to_float(exact) * (1.0F / RESIDUE_PARTS);
    return element == PXF_ELEMENT_U8 || element == PXF_ELEMENT_U16
               ? codes
               : min_f32(max_f32(codes, splat(0)), splat(top));
}

/* The paint's part in a colour, which is more than its share over a pixel that is not opaque. */
INLINE vf32 weight_over(vf32 share, vf32 alpha, float top)
{
    return choose((alpha < top) & (share > 0),
                  min_f32(share * top / mad(top - alpha, share, alpha), splat(1)), share);
}

/* Goes through `vectors` of samples, from the first that `samples` and `residues` have. */
INLINE void mix_plane(pxf_element element, const brush *b, int32_t plane, uint8_t *samples,
                      uint8_t *residues, vf32 shares, int32_t vectors)
{
    const float top = b->canvas.top;
    const bool is_packed = b->canvas.step > 1, weighs = is_packed && b->canvas.alpha >= 0;
    for (int32_t k = 0; k < vectors;
         k++, samples += LANES * pxf_element_bytes(element), residues += LANES) {
        const vi32 exact = load_exact(element, samples, residues);
        const vf32 under = held(element, exact, top), colour = b->colours[plane + k];
        const vf32 share = is_packed ? (vf32)permute((vi32)shares, b->pixel_of[k]) : shares;
        vf32 weight = share;
        if (weighs)
            weight = choose(b->alpha_of == lane_numbers(), share,
                            weight_over(share, (vf32)permute((vi32)under, b->alpha_of), top));
        const vf32 mixed = mad(colour - under, weight, under);
        const vf32 made = element == PXF_ELEMENT_F32
                              ? choose(weight < 1, mixed, colour)
                              : (vf32)truncated(mad(mixed, splat(RESIDUE_PARTS), splat(0.5F)));
        store_exact(element, samples, residues, (vi32)choose(share > 0, made, (vf32)exact));
    }
}

/* `count` pixels from (x, y) on, up to LANES. Where whole vectors would reach beyond the canvas, it
 * works on a copy. */
INLINE void mix_as(pxf_element element, const brush *b, int32_t x, int32_t y, vf32 shares,
                   int32_t count)
{
    const pxf_canvas *canvas = &b->canvas;
    const size_t samples = (size_t)count * canvas->step,
                 bytes = samples * pxf_element_bytes(element);
    const bool is_last = x + LANES > canvas->rect.x + canvas->rect.width;
    shares = choose(lane_numbers() < count, shares, splat(0));
    /* Alpha is the last plane, and comes first. */
    for (int32_t plane = b->planes - 1; plane >= 0; plane--) {
        _Alignas(VECTOR_BYTES) uint8_t copies[2][PXF_MAX_CHANNELS * VECTOR_BYTES];
        uint8_t *const own[] = {samples_at(b, plane, x, y), residues_at(b, plane, x, y)};
        uint8_t *const at[] = {is_last ? copies[0] : own[0], is_last ? copies[1] : own[1]};
        if (is_last) {
            memset(copies, 0, sizeof copies);
            memcpy(at[0], own[0], bytes);
            memcpy(at[1], own[1], samples);
        }
        const vf32 given = shares;
        if (canvas->step == 1 && plane == canvas->alpha)
            shares = weight_over(
                shares, held(element, load_exact(element, at[0], at[1]), canvas->top), canvas->top);
        mix_plane(element, b, plane, at[0], at[1], given, (int32_t)((samples + LANES - 1) / LANES));
        if (is_last) {
            memcpy(own[0], at[0], bytes);
            memcpy(own[1], at[1], samples);
        }
    }
}

static void mix(const brush *b, int32_t x, int32_t y, vf32 shares, int32_t count)
{
    pxf_columns *rounded = &b->canvas.rounded[y - b->canvas.rect.y];
    rounded->first = PXF_MIN(rounded->first, x);
    rounded->end = PXF_MAX(rounded->end, x + count);
    EACH (element, PXF_ELEMENT_COUNT) {
        if (element == (int32_t)b->canvas.element)
            mix_as(element, b, x, y, shares, count);
    }
}

/* --- Runs that are covered evenly --- */

/* By pieces of `size`, of which the last overlaps. `pixels` repeats every `pixel` bytes. */
INLINE void fill_by(size_t size, uint8_t *out, ptrdiff_t stride, int32_t rows, size_t bytes,
                    const uint8_t *pixels, size_t pixel)
{
    uint8_t first[VECTOR_BYTES], last[VECTOR_BYTES];
    const size_t advance = size == VECTOR_BYTES ? size - (uint32_t)size % (uint32_t)pixel : size;
    memcpy(first, pixels, size);
    memcpy(last,
           pixels +
               (size == VECTOR_BYTES ? (uint32_t)(bytes - size) % (uint32_t)pixel : bytes - size),
           size);
    for (; rows > 0; rows--, out += stride) {
        size_t i = 0;
        for (; size == VECTOR_BYTES && i + advance + size < bytes; i += advance)
            memcpy(out + i, first, size);
        memcpy(out + i, first, size);
        memcpy(out + bytes - size, last, size);
    }
}

static void fill(const brush *b, pxf_columns run, int32_t top, int32_t rows)
{
    const size_t samples = (size_t)(run.end - run.first) * b->canvas.step,
                 bytes = samples * b->bytes;
    const size_t size = PXF_MIN((size_t)1 << (63 - __builtin_clzll(bytes)), VECTOR_BYTES);
    for (int32_t plane = 0; plane < b->planes; plane++) {
        uint8_t *out = samples_at(b, plane, run.first, top);
        EACH (shift, __builtin_ctz(VECTOR_BYTES) + 1) {
            if (size == 1U << shift)
                fill_by(1U << shift, out, b->canvas.stride, rows, bytes, b->pixels[plane],
                        (size_t)b->canvas.step * b->bytes);
        }
    }
    for (int32_t y = top; y < top + rows; y++) {
        const pxf_columns rounded = b->canvas.rounded[y - b->canvas.rect.y];
        for (int32_t plane = 0;
             rounded.first < run.end && rounded.end > run.first && plane < b->planes; plane++)
            memset(residues_at(b, plane, run.first, y), 0, samples);
    }
}

/* --- Marks --- */

/* A row across a mark: from the outside in, each of these lies within the one before, or is empty.
 * The mark covers `solid` evenly but for `opened`, and also `hollow`. */
typedef struct section {
    pxf_columns touched, solid, opened, hollow;
    float solid_share, hollow_share;
} section;

INLINE bool is_empty(pxf_columns run)
{
    return run.first >= run.end;
}

/* A thin outline has no solid part. */
INLINE section nested(section s)
{
    if (is_empty(s.solid))
        s.solid = is_empty(s.opened) ? (pxf_columns){s.touched.end, s.touched.end} : s.opened;
    if (is_empty(s.opened))
        s.opened = (pxf_columns){s.solid.end, s.solid.end};
    if (is_empty(s.hollow))
        s.hollow = (pxf_columns){s.opened.end, s.opened.end};
    s.solid =
        (pxf_columns){PXF_MIN(s.solid.first, s.opened.first), PXF_MAX(s.solid.end, s.opened.end)};
    return s;
}

INLINE section box_section(const pxf_mark *mark, float solid_share, float opened_share)
{
    const float low = mark->box.low[0], high = mark->box.high[0], inset = mark->box.thickness;
    section s = {.touched = {mark->bounds.x, mark->bounds.x + mark->bounds.width},
                 .solid = pxf_mark_columns(mark, low, high - 1),
                 .solid_share = solid_share,
                 .hollow_share = solid_share - opened_share};
    if (opened_share > 0 && low + inset < high - inset) {
        s.opened = pxf_mark_columns(mark, floorf(low + inset), ceilf(high - inset) - 1);
        s.hollow = pxf_mark_columns(mark, low + inset, high - inset - 1);
    }
    return nested(s);
}

INLINE bool is_short(pxf_columns run)
{
    return run.end - run.first <= SHORT_ROW;
}

/* These two are not nested yet. */
INLINE section ring_section(const pxf_mark *mark, int32_t y)
{
    const double down = y - (double)mark->ring.centre[1];
    section s = {.touched = pxf_mark_chord(mark, mark->ring.outer + 0.5, down), .solid_share = 1};
    if (is_short(s.touched))
        return s;
    s.solid = pxf_mark_chord(mark, mark->ring.outer - 0.5, down);
    if (mark->ring.inner > 0) {
        s.opened = pxf_mark_chord(mark, mark->ring.inner + 0.5, down);
        s.hollow = pxf_mark_chord(mark, mark->ring.inner - 0.5, down);
    }
    return s;
}

/* `inverse` has those of the direction's parts, which are large in place of infinite. */
INLINE section line_section(const pxf_mark *mark, const double inverse[2], int32_t y)
{
    const double down = y - (double)mark->line.start[1], start = mark->line.start[0];
    const double middle = start + down * mark->line.direction[0] * inverse[1];
    const double outer = (mark->line.radius + 0.5) * fabs(inverse[1]);
    section s = {.touched = pxf_mark_columns(mark, middle - outer, middle + outer),
                 .solid_share = 1};
    if (!is_short(s.touched)) {
        const double inner = (mark->line.radius - 0.5) * fabs(inverse[1]);
        const double one = start - down * mark->line.direction[1] * inverse[0];
        const double other = one + mark->line.length * inverse[0];
        s.solid = pxf_mark_columns(mark, PXF_MAX(middle - inner, PXF_MIN(one, other)),
                                   PXF_MIN(middle + inner, PXF_MAX(one, other)));
    }
    return s;
}

/* The shares of LANES pixels from (x, y) on, as plan/marks.h has them. */
INLINE vf32 unit(vf32 share)
{
    return min_f32(max_f32(share, splat(0)), splat(1));
}

INLINE vf32 overlap(float low, float high, vf32 x)
{
    return unit(min_f32(high - x, splat(1)) - max_f32(low - x, splat(0)));
}

INLINE vf32 within(float radius, vf32 distance)
{
    return unit(min_f32(radius + 0.5F - distance, splat(2 * radius)));
}

INLINE vf32 shares_of(const pxf_mark *mark, const section *s, int32_t first, int32_t y)
{
    const vf32 x = to_float(lane_numbers() + first);
    if (mark->kind == PXF_MARK_BOX) {
        const float low = mark->box.low[0], high = mark->box.high[0], inset = mark->box.thickness;
        return overlap(low, high, x) * s->solid_share -
               overlap(low + inset, high - inset, x) * (s->solid_share - s->hollow_share);
    }
    if (mark->kind == PXF_MARK_RING) {
        const vf32 across = x - mark->ring.centre[0];
        const float down = (float)y - mark->ring.centre[1];
        const vf32 distance = square_root(across * across + down * down);
        return within(mark->ring.outer, distance) - within(mark->ring.inner, distance);
    }
    const float *direction = mark->line.direction, down = (float)y - mark->line.start[1];
    const vf32 across = x - mark->line.start[0];
    const vf32 along = across * direction[0] + down * direction[1];
    const vf32 aside = across * direction[1] - down * direction[0];
    const vf32 beyond = max_f32(max_f32(-along, along - mark->line.length), splat(0));
    return within(mark->line.radius, square_root(aside * aside + beyond * beyond));
}

/* Cuts a run to the canvas, and says if any of it is left. */
INLINE bool clip(const brush *b, pxf_columns *run)
{
    run->first = PXF_MAX(run->first, b->canvas.rect.x);
    run->end = PXF_MIN(run->end, b->canvas.rect.x + b->canvas.rect.width);
    return run->first < run->end;
}

/* Rows of more than one are all alike. */
INLINE void paint_edge(const brush *b, const pxf_mark *mark, const section *s, pxf_columns run,
                       int32_t top, int32_t rows)
{
    for (int32_t x = run.first; x < run.end; x += LANES) {
        const vf32 shares = shares_of(mark, s, x, top) * b->opacity;
        for (int32_t y = top; y < top + rows; y++)
            mix(b, x, y, shares, PXF_MIN(LANES, run.end - x));
    }
}

static void wash(const brush *b, pxf_columns run, int32_t top, int32_t rows, float share)
{
    for (int32_t y = top; y < top + rows; y++)
        for (int32_t x = run.first; x < run.end; x += LANES)
            mix(b, x, y, splat(share), PXF_MIN(LANES, run.end - x));
}

static void paint_section(const brush *b, const pxf_mark *mark, const section *s, int32_t top,
                          int32_t rows)
{
    /* Edges and even runs take turns between these. */
    const int32_t at[] = {s->touched.first, s->solid.first, s->opened.first, s->hollow.first,
                          s->hollow.end,    s->opened.end,  s->solid.end,    s->touched.end};
    for (int32_t i = 0; at[i] < s->touched.end; i++) {
        pxf_columns run = {at[i], at[i + 1]};
        const float share = (i == 3 ? s->hollow_share : s->solid_share) * b->opacity;
        if (!clip(b, &run))
            continue;
        if (i % 2 == 0)
            paint_edge(b, mark, s, run, top, rows);
        else if (share >= 1)
            fill(b, run, top, rows);
        else if (share > 0)
            wash(b, run, top, rows, share);
    }
}

static void paint_box(const brush *b, const pxf_mark *mark, int32_t top, int32_t end)
{
    const float low = mark->box.low[1], high = mark->box.high[1], inset = mark->box.thickness;
    for (int32_t rows; top < end; top += rows) {
        const float solid = pxf_mark_overlap(low, high, (float)top);
        const float opened = pxf_mark_overlap(low + inset, high - inset, (float)top);
        /* Rows are alike down to the one that has the next side. */
        float side = high;
        const float sides[] = {low, low + inset, high - inset};
        EACH (k, 3)
            side = sides[k] > (float)top ? PXF_MIN(side, sides[k]) : side;
        rows = PXF_MAX((int32_t)PXF_MIN(side, (float)end) - top, 1);
        const section s = box_section(mark, solid, opened);
        paint_section(b, mark, &s, top, rows);
    }
}

INLINE void paint_round(const brush *b, const pxf_mark *mark, section s, int32_t y)
{
    if (!is_empty(s.solid) || !is_empty(s.opened)) {
        s = nested(s);
        paint_section(b, mark, &s, y, 1);
    } else if (clip(b, &s.touched)) {
        paint_edge(b, mark, &s, s.touched, y, 1);
    }
}

static void paint_ring(const brush *b, const pxf_mark *mark, int32_t top, int32_t end)
{
    for (int32_t y = top; y < end; y++)
        paint_round(b, mark, ring_section(mark, y), y);
}

INLINE double inverse_of(float part)
{
    return fabsf(part) > 1e-9F ? 1 / (double)part : 1e9;
}

static void paint_line(const brush *b, const pxf_mark *mark, int32_t top, int32_t end)
{
    const double inverse[] = {inverse_of(mark->line.direction[0]),
                              inverse_of(mark->line.direction[1])};
    for (int32_t y = top; y < end; y++)
        paint_round(b, mark, line_section(mark, inverse, y), y);
}

static void paint_bitmap(const brush *b, const pxf_mark *mark, const uint8_t *bitmap, int32_t top,
                         int32_t end)
{
    pxf_columns run = {mark->bounds.x, mark->bounds.x + mark->bounds.width};
    clip(b, &run);
    for (int32_t y = top; y < end; y++) {
        const uint8_t *row = bitmap + (size_t)(y - mark->bitmap.corner[1]) * mark->bitmap.size[0];
        for (int32_t x = run.first; x < run.end; x += LANES) {
            const uint8_t *from = row + (x - mark->bitmap.corner[0]);
            uint8_t last[PXF_PIECE_BYTES] = {0};
            if (x + LANES > run.end)
                from = memcpy(last, from, (size_t)(run.end - x));
            const vi32 codes = load_integers(PXF_ELEMENT_U8, from);
            if (any(-codes))
                mix(b, x, y, to_float(codes) / UINT8_MAX * b->opacity, PXF_MIN(LANES, run.end - x));
        }
    }
}

static void paint(const pxf_canvas *canvas, const pxf_paint *drawing, const uint32_t *entries,
                  size_t count)
{
    const pxf_rect rect = canvas->rect;
    brush b;
    take_canvas(&b, canvas);
    b.colour[0] = b.colour[1] = b.colour[2] = -1;
    for (size_t i = 0; i < count; i++) {
        /* A copy, which no store of bytes can be feared to change. */
        const pxf_mark mark = drawing->marks[entries[i]];
        const int32_t top = PXF_MAX(mark.bounds.y, rect.y);
        const int32_t end = PXF_MIN(mark.bounds.y + mark.bounds.height, rect.y + rect.height);
        if (top >= end || mark.bounds.x >= rect.x + rect.width ||
            mark.bounds.x + mark.bounds.width <= rect.x)
            continue;
        if (mark.colour[0] != b.colour[0] || mark.colour[1] != b.colour[1] ||
            mark.colour[2] != b.colour[2])
            take_colour(&b, &mark);
        b.opacity = mark.opacity;
        if (mark.kind == PXF_MARK_BOX)
            paint_box(&b, &mark, top, end);
        else if (mark.kind == PXF_MARK_LINE)
            paint_line(&b, &mark, top, end);
        else if (mark.kind == PXF_MARK_RING)
            paint_ring(&b, &mark, top, end);
        else
            paint_bitmap(&b, &mark, drawing->bitmaps + mark.bitmap.offset, top, end);
    }
}

void AT_LEVEL(pxf_rows_paint)(pxf_rows *rows)
{
    rows->paint = paint;
}
