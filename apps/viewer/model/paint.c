#include "model/paint.h"

enum { DARK_CHECK = 0x66, LIGHT_CHECK = 0x99 };

/* A draft has about the screen's pixels, and nothing to gain from a mean. */
static const double NEARLY_ACTUAL = 0.97;

typedef struct brush {
    const uint8_t *rows[VIEW_FINE_TAPS];
    const size_t *columns; /* `taps` byte offsets for each screen pixel */
    const uint8_t *curve;
    uint16_t (*means)[4]; /* one row: red, green and blue, and 8 bits of alpha */
    int32_t count, channels;
} brush;

static int32_t source_index(int32_t screen, int32_t tap, int32_t taps, double corner, double zoom,
                            int32_t size)
{
    double index = floor((screen + (tap + 0.5) / taps - corner) / zoom);
    return (int32_t)CLAMP(index, 0, size - 1);
}

/* Gives fine codes. Inlined with constants, so that the usual pictures get loops of their own. */
static inline __attribute__((always_inline)) void average(const brush *b, int32_t type, bool alpha,
                                                          int32_t taps)
{
    const int32_t green = b->channels >= 3, blue = 2 * green;
    const uint32_t all = (uint32_t)(taps * taps);
    const size_t *columns = b->columns;
    for (int32_t x = 0; x < b->count; x++, columns += taps) {
        uint32_t r = 0, g = 0, bl = 0, cover = 0;
        for (int32_t j = 0; j < taps; j++) {
            for (int32_t i = 0; i < taps; i++) {
                const uint8_t *pixel = b->rows[j] + columns[i];
                const uint32_t weight = alpha ? view_code(pixel, b->channels - 1, type, NULL) : 1;
                r += weight * view_fine_code(pixel, 0, type, b->curve);
                g += weight * view_fine_code(pixel, green, type, b->curve);
                bl += weight * view_fine_code(pixel, blue, type, b->curve);
                cover += weight;
            }
        }
        const uint32_t whole = alpha ? MAX(cover, 1) : all;
        uint16_t *mean = b->means[x];
        mean[0] = (uint16_t)((r + whole / 2) / whole);
        mean[1] = (uint16_t)((g + whole / 2) / whole);
        mean[2] = (uint16_t)((bl + whole / 2) / whole);
        if (alpha)
            mean[3] = (uint16_t)((cover + all / 2) / all);
    }
}

static void average_any(const brush *b, int32_t type, int32_t taps)
{
    const bool alpha = b->channels % 2 == 0;
    if (type != PXF_U8 && taps == 1)
        average(b, type, alpha, 1);
    else if (type != PXF_U8)
        average(b, type, alpha, taps);
    else if (alpha && taps == 1)
        average(b, PXF_U8, true, 1);
    else if (alpha)
        average(b, PXF_U8, true, taps);
    else if (taps == 1)
        average(b, PXF_U8, false, 1);
    else if (taps == VIEW_QUICK_TAPS)
        average(b, PXF_U8, false, VIEW_QUICK_TAPS);
    else
        average(b, PXF_U8, false, taps);
}

/* `out` is the screen's pixel (left, y). */
static void show(const brush *b, const view_look *look, uint32_t *out, int32_t left, int32_t y)
{
    const uint32_t shift = look ? 0 : 2, half = look ? 0 : 2;
    if (look)
        view_look_apply(look, b->means, b->count);
    for (int32_t x = 0; x < b->count; x++) {
        const uint16_t *mean = b->means[x];
        out[x] = 0xff000000 | (mean[0] + half) >> shift << 16 | (mean[1] + half) >> shift << 8 |
                 (mean[2] + half) >> shift;
    }
    for (int32_t x = 0; b->channels % 2 == 0 && x < b->count; x++) {
        const uint32_t cover = b->means[x][3];
        const bool light = ((left + x) / VIEW_CHECK_SIDE + y / VIEW_CHECK_SIDE) % 2;
        const uint32_t check = (255 - cover) * (light ? LIGHT_CHECK : DARK_CHECK) + 127;
        if (cover < 255)
            out[x] = 0xff000000 | ((out[x] >> 16 & 255) * cover + check) / 255 << 16 |
                     ((out[x] >> 8 & 255) * cover + check) / 255 << 8 |
                     ((out[x] & 255) * cover + check) / 255;
    }
}

static int32_t screen_edge(double at, int32_t low, int32_t high)
{
    return (int32_t)CLAMP(ceil(at - 0.5), low, high);
}

void view_paint(const view_screen *screen, const view_picture *picture, const view_look *look,
                view_place place, int32_t from, int32_t to)
{
    const view_shape shape = picture->shape;
    const size_t pixel_bytes = view_picture_pixel_bytes(picture);
    const int32_t taps =
        (int32_t)CLAMP(ceil(1 / MIN(place.across, place.down)), 1, screen->most_taps);
    const int32_t left = screen_edge(place.left, from, to);
    const int32_t count =
        screen_edge(place.left + MAX(shape.width * place.across, 1), from, to) - left;
    size_t *columns = g_new0(size_t, (size_t)count * (size_t)taps + 1);
    for (int32_t i = 0; i < count * taps; i++)
        columns[i] = pixel_bytes * (size_t)source_index(left + i / taps, i % taps, taps, place.left,
                                                        place.across, shape.width);
    brush b = {.columns = columns,
               .curve = shape.linear ? view_srgb_curve() : NULL,
               .means = g_malloc0_n((size_t)count + 1, sizeof *b.means),
               .count = count,
               .channels = shape.channels};
    const int32_t bottom =
        screen_edge(place.top + MAX(shape.height * place.down, 1), 0, screen->height);
    for (int32_t y = screen_edge(place.top, 0, screen->height); y < bottom; y++) {
        for (int32_t j = 0; j < taps; j++) {
            size_t row = (size_t)source_index(y, j, taps, place.top, place.down, shape.height);
            b.rows[j] = picture->pixels + row * (size_t)shape.width * pixel_bytes;
        }
        average_any(&b, shape.type, taps);
        show(&b, look, screen->pixels + (size_t)y * (size_t)screen->width + left, left, y);
    }
    g_free(b.means);
    g_free(columns);
}

static view_place place_of_draft(const view_viewport *port, const view_part *part)
{
    const view_place whole = view_viewport_place(port);
    const double across = whole.across * port->picture.width / part->width;
    const double down = whole.down * port->picture.height / part->height;
    return (view_place){across, down, whole.left + part->x * across, whole.top + part->y * down};
}

/* It does not once the picture has been moved. */
static bool covers_screen(const view_viewport *port, const view_draft *draft)
{
    const view_part *part = &draft->part;
    const view_shape *shape = &draft->picture.shape;
    const view_place place = place_of_draft(port, part);
    return (part->x == 0 || place.left <= 0) && (part->y == 0 || place.top <= 0) &&
           (part->x + shape->width == part->width ||
            place.left + shape->width * place.across >= port->width) &&
           (part->y + shape->height == part->height ||
            place.top + shape->height * place.down >= port->height);
}

void view_paint_side(const view_screen *screen, const view_session *session, int32_t side,
                     int32_t from, int32_t to)
{
    const view_viewport *port = &session->port;
    const view_picture *exact = side == VIEW_AFTER ? &session->after : &session->before;
    const view_draft *draft = &session->drafts[side];
    if (view_shape_fills(exact->shape, port->picture) &&
        !(draft->picture.pixels && covers_screen(port, draft)))
        view_paint(screen, exact, session->looks[side], view_viewport_place(port), from, to);
    if (!draft->picture.pixels)
        return;
    const view_place place = place_of_draft(port, &draft->part);
    view_screen quick = *screen;
    if (MIN(place.across, place.down) > NEARLY_ACTUAL)
        quick.most_taps = 1;
    view_paint(&quick, &draft->picture, session->looks[side], place, from, to);
}
