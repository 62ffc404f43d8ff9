/* Lays a mark over some rows. It works out the share of each pixel only along the mark's edges, and
 * takes the runs between them whole. */
#include "cpu/rows/vector.h"

enum {
    SHORT_RUN = 8,
    PATTERN = 3 * VECTOR_BYTES, /* samples: whole vectors, and whole pixels */
    RESIDUE_PARTS = 128,
};

typedef struct brush brush;

/* Mixes the paint into `count` pixels from column x on, each by its own share. */
typedef void mixer(const brush *b, int32_t x, const float *shares, int32_t count);

/* A mark's paint, on one row of a canvas. */
struct brush {
    const pxf_canvas *canvas;
    pxf_element element;
    mixer *mix;
    int32_t left, right;
    float opacity, colour[PXF_MAX_CHANNELS]; /* the second in codes, for each sample */
    bool has_pixels;
    _Alignas(float) uint8_t
        pixels[SHORT_RUN * PXF_MAX_CHANNELS * sizeof(float)]; /* a short run of each plane */

    ptrdiff_t row; /* in bytes */
    int8_t *residues;
    pxf_columns *rounded;
};

INLINE float read_sample(pxf_element element, const uint8_t *row, const int8_t *residue,
                         ptrdiff_t i, float top)
{
    if (element == PXF_ELEMENT_F32)
        return pxf_mark_unit(((const float *)row)[i]);
    const int32_t code = element == PXF_ELEMENT_U8    ? row[i]
                         : element == PXF_ELEMENT_U16 ? ((const uint16_t *)row)[i]
                                                      : PXF_MAX(((const int16_t *)row)[i], 0);
    const float value = (float)(code * RESIDUE_PARTS + residue[i]) * (1.0F / RESIDUE_PARTS);
    return element == PXF_ELEMENT_I16 ? PXF_MIN(value, top) : value;
}

INLINE void write_code(pxf_element element, uint8_t *row, ptrdiff_t i, int32_t code)
{
    if (element == PXF_ELEMENT_U8)
        row[i] = (uint8_t)code;
    else
        ((uint16_t *)row)[i] = (uint16_t)code;
}

INLINE void write_sample(pxf_element element, uint8_t *row, int8_t *residue, ptrdiff_t i,
                         float value)
{
    if (element == PXF_ELEMENT_F32) {
        ((float *)row)[i] = value;
        return;
    }
    const int32_t parts = (int32_t)(value * RESIDUE_PARTS + 0.5F);
    const int32_t code = (int32_t)((uint32_t)(parts + RESIDUE_PARTS / 2) / RESIDUE_PARTS);
    write_code(element, row, i, code);
    residue[i] = (int8_t)(parts - code * RESIDUE_PARTS);
}

INLINE void mix_sample(pxf_element element, uint8_t *row, int8_t *residue, ptrdiff_t i, float top,
                       float colour, float share)
{
    const float value = read_sample(element, row, residue, i, top);
    write_sample(element, row, residue, i, value + (colour - value) * share);
}

INLINE void mix(pxf_element element, int32_t samples, const brush *b, int32_t x,
                const float *shares, int32_t count)
{
    const pxf_canvas *canvas = b->canvas;
    const ptrdiff_t step = samples > 1 ? canvas->step : 1;
    const int32_t alpha = samples % 2 ? -1 : canvas->alpha;
    const float top = canvas->top;
    uint8_t *rows[PXF_MAX_CHANNELS];
    int8_t *residues[PXF_MAX_CHANNELS];
    float colour[PXF_MAX_CHANNELS];
    EACH (k, samples) {
        rows[k] = b->row + (step > 1 ? canvas->planes[0] + k * pxf_element_bytes(element)
                                     : canvas->planes[k]);
        residues[k] = b->residues + (step > 1 ? k : k * canvas->plane_residues);
        colour[k] = b->colour[k];
    }
    for (ptrdiff_t n = 0, i = (x - b->left) * step; n < count; n++, i += step) {
        const float share = shares[n];
        if (!(share > 0))
            continue;
        float weight = share;
        if (alpha >= 0) {
            const float under = read_sample(element, rows[alpha], residues[alpha], i, top);
            weight =
                under == top ? share : PXF_MIN(share * top / (under + (top - under) * share), 1);
        }
        EACH (k, samples)
            mix_sample(element, rows[k], residues[k], i, top, colour[k],
                       k == alpha ? share : weight);
    }
}

#define DEFINE_MIXER(name, element, samples)                                                       \
    static void name(const brush *b, int32_t x, const float *shares, int32_t count)                \
    {                                                                                              \
        mix(element, samples, b, x, shares, count);                                                \
    }
#define DEFINE_MIXERS(name, element)                                                               \
    DEFINE_MIXER(name##_1, element, 1)                                                             \
    DEFINE_MIXER(name##_2, element, 2)                                                             \
    DEFINE_MIXER(name##_3, element, 3)                                                             \
    DEFINE_MIXER(name##_4, element, 4)                                                             \
    static mixer *const name[] = {name##_1, name##_2, name##_3, name##_4};
FOR_ELEMENTS(DEFINE_MIXERS, mixers)

/* Cuts a run to the canvas, and says if any of it is left. */
INLINE bool clip(const brush *b, pxf_columns *run)
{
    run->first = PXF_MAX(run->first, b->left);
    run->end = PXF_MIN(run->end, b->right);
    return run->first < run->end;
}

INLINE void note_residues(const brush *b, pxf_columns run)
{
    if (b->element == PXF_ELEMENT_F32)
        return;
    b->rounded->first = PXF_MIN(b->rounded->first, run.first);
    b->rounded->end = PXF_MAX(b->rounded->end, run.end);
}

/* Where a run's first sample is in a plane, and its residue. */
INLINE uint8_t *first_sample(const brush *b, int32_t plane, pxf_columns run)
{
    return b->canvas->planes[plane] + b->row +
           (ptrdiff_t)(run.first - b->left) * b->canvas->step * pxf_element_bytes(b->element);
}

INLINE int8_t *first_residue(const brush *b, int32_t plane, pxf_columns run)
{
    return b->residues + plane * b->canvas->plane_residues +
           (ptrdiff_t)(run.first - b->left) * b->canvas->step;
}

static void make_pixels(brush *b)
{
    const int32_t step = b->canvas->step;
    for (int32_t k = 0; k < b->canvas->samples; k++) {
        for (int32_t x = 0, i = step > 1 ? k : k * SHORT_RUN; x < SHORT_RUN; x++, i += step) {
            if (b->element == PXF_ELEMENT_F32)
                memcpy(b->pixels + i * sizeof(float), &b->colour[k], sizeof(float));
            else
                write_code(b->element, b->pixels, i, (int32_t)(b->colour[k] + 0.5F));
        }
    }
    b->has_pixels = true;
}

static void fill(brush *b, pxf_columns run)
{
    const size_t step = b->canvas->step, count = run.end - run.first;
    const size_t pixel = step * pxf_element_bytes(b->element);
    if (!b->has_pixels)
        make_pixels(b);
    for (int32_t plane = 0; plane < (step > 1 ? 1 : b->canvas->samples); plane++) {
        uint8_t *out = first_sample(b, plane, run);
        memcpy(out, b->pixels + plane * SHORT_RUN * pixel, PXF_MIN(count, SHORT_RUN) * pixel);
        for (size_t done = SHORT_RUN; done < count; done *= 2)
            memcpy(out + done * pixel, out, PXF_MIN(done, count - done) * pixel);
        if (b->rounded->first < run.end && b->rounded->end > run.first)
            memset(first_residue(b, plane, run), 0, count * step);
    }
}

/* As mix_sample, in a loop that becomes vectors. */
INLINE void wash_as(pxf_element element, uint8_t *restrict row, int8_t *restrict residue,
                    const float *restrict pattern, float top, float share, ptrdiff_t count)
{
    for (ptrdiff_t done = 0; done < count; done += PATTERN)
        for (ptrdiff_t i = 0, end = PXF_MIN(PATTERN, count - done); i < end; i++)
            mix_sample(element, row, residue, done + i, top, pattern[i], share);
}

static void wash(const brush *b, pxf_columns run, float share)
{
    const int32_t step = b->canvas->step;
    for (int32_t plane = 0; plane < (step > 1 ? 1 : b->canvas->samples); plane++) {
        float pattern[PATTERN], pixels[12];
        for (int32_t i = 0, k = 0; i < (int32_t)PXF_COUNT(pixels);
             i++, k = k + 1 < step ? k + 1 : 0)
            pixels[i] = b->colour[plane + k];
        for (size_t i = 0; i < PATTERN; i += PXF_COUNT(pixels))
            memcpy(pattern + i, pixels, sizeof pixels);
        EACH (element, PXF_ELEMENT_COUNT) {
            if (element == (int32_t)b->element)
                wash_as(element, first_sample(b, plane, run), first_residue(b, plane, run), pattern,
                        b->canvas->top, share, (ptrdiff_t)(run.end - run.first) * step);
        }
    }
}

static bool is_opaque(const brush *b, pxf_columns run)
{
    const int32_t alpha = b->canvas->alpha, step = b->canvas->step;
    if (alpha < 0)
        return true;
    const uint8_t *row = first_sample(b, step > 1 ? 0 : alpha, run);
    const int8_t *residues = first_residue(b, step > 1 ? 0 : alpha, run);
    for (ptrdiff_t x = run.first, i = step > 1 ? alpha : 0; x < run.end; x++, i += step)
        if (read_sample(b->element, row, residues, i, b->canvas->top) != b->canvas->top)
            return false;
    return true;
}

/* A run that is covered evenly. */
static void paint_run(brush *b, pxf_columns run, float share)
{
    if (share >= 1) {
        fill(b, run);
        return;
    }
    note_residues(b, run);
    if (run.end - run.first > 2 * SHORT_RUN && is_opaque(b, run)) {
        wash(b, run, share);
        return;
    }
    float shares[LANES];
    store(shares, 0, (vu8)splat(share));
    for (int32_t x = run.first; x < run.end; x += LANES)
        b->mix(b, x, shares, PXF_MIN(LANES, run.end - x));
}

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

INLINE section ring_section(const pxf_mark *mark, int32_t y)
{
    const double down = y - (double)mark->ring.centre[1];
    section s = {.touched = pxf_mark_chord(mark, mark->ring.outer + 0.5, down),
                 .solid = pxf_mark_chord(mark, mark->ring.outer - 0.5, down),
                 .solid_share = 1};
    if (mark->ring.inner > 0) {
        s.opened = pxf_mark_chord(mark, mark->ring.inner + 0.5, down);
        s.hollow = pxf_mark_chord(mark, mark->ring.inner - 0.5, down);
    }
    return nested(s);
}

/* `inverse` has those of the direction's parts, which are large in place of infinite. */
INLINE section line_section(const pxf_mark *mark, const double inverse[2], int32_t y)
{
    const double down = y - (double)mark->line.start[1], start = mark->line.start[0];
    const double middle = start + down * mark->line.direction[0] * inverse[1];
    const double outer = (mark->line.radius + 0.5) * fabs(inverse[1]);
    section s = {.touched = pxf_mark_columns(mark, middle - outer, middle + outer),
                 .solid_share = 1};
    /* It pays to find the solid part only if that is long. */
    if (s.touched.end - s.touched.first > SHORT_RUN) {
        const double inner = (mark->line.radius - 0.5) * fabs(inverse[1]);
        const double one = start - down * mark->line.direction[1] * inverse[0];
        const double other = one + mark->line.length * inverse[0];
        s.solid = pxf_mark_columns(mark, PXF_MAX(middle - inner, PXF_MIN(one, other)),
                                   PXF_MIN(middle + inner, PXF_MAX(one, other)));
    }
    return nested(s);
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

static void paint_edge(const brush *b, const pxf_mark *mark, const section *s, pxf_columns run,
                       int32_t y)
{
    note_residues(b, run);
    for (int32_t x = run.first; x < run.end; x += LANES) {
        float shares[LANES];
        store(shares, 0, (vu8)(shares_of(mark, s, x, y) * b->opacity));
        b->mix(b, x, shares, PXF_MIN(LANES, run.end - x));
    }
}

INLINE void paint_section(brush *b, const pxf_mark *mark, const section *s, int32_t y)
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
            paint_edge(b, mark, s, run, y);
        else if (share > 0)
            paint_run(b, run, share);
    }
}

static void paint_shares(const brush *b, const pxf_mark *mark, const uint8_t *bytes)
{
    pxf_columns run = {mark->bounds.x, mark->bounds.x + mark->bounds.width};
    if (!clip(b, &run))
        return;
    note_residues(b, run);
    for (int32_t x = run.first; x < run.end; x += LANES) {
        const uint8_t *from = bytes + (x - mark->bitmap.corner[0]);
        uint8_t last[VECTOR_BYTES] = {0};
        if (x + LANES > run.end)
            from = memcpy(last, from, (size_t)(run.end - x));
        const vi32 codes = load_integers(PXF_ELEMENT_U8, from);
        const uint32_t lanes = negative_lanes(-codes);
        if (!lanes)
            continue;
        float shares[LANES];
        store(shares, 0, (vu8)(to_float(codes) / UINT8_MAX * b->opacity));
        const int32_t first = __builtin_ctz(lanes);
        b->mix(b, x + first, shares + first, 32 - __builtin_clz(lanes) - first);
    }
}

INLINE double inverse_of(float part)
{
    return fabsf(part) > 1e-9F ? 1 / (double)part : 1e9;
}

static void paint_rows(brush *b, const pxf_mark *mark, const uint8_t *bitmaps)
{
    const pxf_canvas *canvas = b->canvas;
    const bool is_line = mark->kind == PXF_MARK_LINE;
    const double inverse[] = {is_line ? inverse_of(mark->line.direction[0]) : 0,
                              is_line ? inverse_of(mark->line.direction[1]) : 0};
    const pxf_rect rect = canvas->rect;
    const int32_t end = PXF_MIN(mark->bounds.y + mark->bounds.height, rect.y + rect.height);
    section s = {0};
    float shares[2] = {-1, -1};
    for (int32_t y = PXF_MAX(mark->bounds.y, rect.y); y < end; y++) {
        b->row = (y - rect.y) * canvas->stride;
        b->residues = canvas->residues + (ptrdiff_t)(y - rect.y) * rect.width * canvas->step;
        b->rounded = &canvas->rounded[y - rect.y];
        if (mark->kind == PXF_MARK_BITMAP) {
            const size_t row = (size_t)(y - mark->bitmap.corner[1]);
            paint_shares(b, mark, bitmaps + mark->bitmap.offset + row * mark->bitmap.size[0]);
            continue;
        }
        if (mark->kind == PXF_MARK_BOX) {
            const float low = mark->box.low[1], high = mark->box.high[1],
                        inset = mark->box.thickness;
            const float solid = pxf_mark_overlap(low, high, (float)y);
            const float opened = pxf_mark_overlap(low + inset, high - inset, (float)y);
            if (solid != shares[0] || opened != shares[1])
                s = box_section(mark, solid, opened);
            shares[0] = solid;
            shares[1] = opened;
        } else {
            s = is_line ? line_section(mark, inverse, y) : ring_section(mark, y);
        }
        paint_section(b, mark, &s, y);
    }
}

static void paint(const pxf_canvas *canvas, const pxf_mark *mark, const uint8_t *bitmaps)
{
    static mixer *const *const mixers[] = {mixers_u8, mixers_u16, mixers_i16, mixers_f32};
    brush b = {.canvas = canvas,
               .element = canvas->element,
               .mix = mixers[canvas->element][canvas->samples - 1],
               .left = canvas->rect.x,
               .right = canvas->rect.x + canvas->rect.width,
               .opacity = mark->opacity};
    for (int32_t k = 0; k < canvas->samples; k++)
        b.colour[k] = (canvas->colour[k] < 0 ? 1 : mark->colour[canvas->colour[k]]) * canvas->top;
    paint_rows(&b, mark, bitmaps);
}

void AT_LEVEL(pxf_rows_paint)(pxf_rows *rows)
{
    rows->paint = paint;
}
