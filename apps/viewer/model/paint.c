#include "model/paint.h"

enum { DARK_CHECK = 0x66, LIGHT_CHECK = 0x99 };

typedef struct brush {
    const uint8_t *rows[VIEW_FINE_TAPS];
    const size_t *columns; /* `taps` byte offsets for each screen pixel */
    const uint8_t *curve;
    int32_t from, to, y;
    int32_t channels;
} brush;

static int32_t source_index(int32_t screen, int32_t tap, int32_t taps, double corner, double zoom,
                            int32_t size)
{
    double index = floor((screen + (tap + 0.5) / taps - corner) / zoom);
    return (int32_t)CLAMP(index, 0, size - 1);
}

/* Inlined with constants, so that the usual kinds of picture get loops of their own. */
static inline __attribute__((always_inline)) void paint_row(const brush *b, uint32_t *out,
                                                            int32_t type, bool alpha, int32_t taps)
{
    int32_t green = b->channels >= 3, blue = 2 * green;
    uint32_t whole = (uint32_t)(taps * taps) * (alpha ? 255 : 1);
    uint64_t reciprocal = (UINT64_C(1) << 32) / whole + 1;
    const size_t *columns = b->columns;
    for (int32_t x = b->from; x < b->to; x++, columns += taps) {
        uint32_t r = whole / 2, g = r, bl = r, cover = 0;
        for (int32_t j = 0; j < taps; j++) {
            for (int32_t i = 0; i < taps; i++) {
                const uint8_t *pixel = b->rows[j] + columns[i];
                uint32_t weight = alpha ? view_code(pixel, b->channels - 1, type, NULL) : 1;
                r += weight * view_code(pixel, 0, type, b->curve);
                g += weight * view_code(pixel, green, type, b->curve);
                bl += weight * view_code(pixel, blue, type, b->curve);
                cover += weight;
            }
        }
        bool light = (x / VIEW_CHECK_SIDE + b->y / VIEW_CHECK_SIDE) % 2;
        uint32_t check = alpha ? (whole - cover) * (light ? LIGHT_CHECK : DARK_CHECK) : 0;
        out[x] = 0xff000000 | (uint32_t)((r + check) * reciprocal >> 32) << 16 |
                 (uint32_t)((g + check) * reciprocal >> 32) << 8 |
                 (uint32_t)((bl + check) * reciprocal >> 32);
    }
}

static void paint_any_row(const brush *b, uint32_t *out, int32_t type, int32_t taps)
{
    bool alpha = b->channels % 2 == 0;
    if (type != PXF_U8)
        paint_row(b, out, type, alpha, taps);
    else if (alpha)
        paint_row(b, out, PXF_U8, true, taps);
    else if (taps == 1)
        paint_row(b, out, PXF_U8, false, 1);
    else if (taps == VIEW_QUICK_TAPS)
        paint_row(b, out, PXF_U8, false, VIEW_QUICK_TAPS);
    else
        paint_row(b, out, PXF_U8, false, taps);
}

static int32_t screen_edge(double at, int32_t low, int32_t high)
{
    return (int32_t)CLAMP(ceil(at - 0.5), low, high);
}

void view_paint(const view_screen *screen, const view_picture *picture, view_place place,
                int32_t from, int32_t to)
{
    view_shape shape = picture->shape;
    size_t pixel_bytes = view_picture_pixel_bytes(picture);
    int32_t taps = (int32_t)CLAMP(ceil(1 / place.zoom), 1, screen->most_taps);
    brush b = {.curve = view_picture_curve(picture),
               .from = screen_edge(place.left, from, to),
               .to = screen_edge(place.left + MAX(shape.width * place.zoom, 1), from, to),
               .channels = shape.channels};
    size_t *columns = g_new0(size_t, (size_t)(b.to - b.from) * (size_t)taps + 1);
    for (int32_t i = 0; i < (b.to - b.from) * taps; i++)
        columns[i] = pixel_bytes * (size_t)source_index(b.from + i / taps, i % taps, taps,
                                                        place.left, place.zoom, shape.width);
    b.columns = columns;
    int32_t bottom = screen_edge(place.top + MAX(shape.height * place.zoom, 1), 0, screen->height);
    for (b.y = screen_edge(place.top, 0, screen->height); b.y < bottom; b.y++) {
        for (int32_t j = 0; j < taps; j++) {
            size_t row = (size_t)source_index(b.y, j, taps, place.top, place.zoom, shape.height);
            b.rows[j] = picture->pixels + row * (size_t)shape.width * pixel_bytes;
        }
        paint_any_row(&b, screen->pixels + (size_t)b.y * (size_t)screen->width, shape.type, taps);
    }
    g_free(columns);
}
