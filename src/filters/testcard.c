/* The picture, for pixel (x, y) of W by H, with S = min(W, H); `//` divides and rounds down, sat()
 * limits to 0..1, and mix(p, q, t) is p + (q - p) * t. Let k = 8x // W.
 *
 * y < 5H // 8, a landscape. With u = (x + 0.5) / W and t = 1.6 (y + 0.5) / H:
 *   The sky is mix(mix(sky_left, sky_right, u), horizon, t).
 *   The sun is mixed in by sat((0.14 S - d) / max(1, S / 512) + 0.5), d being the distance from
 *   (11W // 16, 4H // 16).
 *   Each peak in turn, at (px, py) = (peak.x W // 16, peak.y H // 16), is mixed in by
 *   sat((3 (y - py) - 2 |x - px|) / 4 + 0.5). Its colour is times 0.625 where x < px.
 * y < 6H // 8, bars: each of R, G, B is 0.88 if k has its bit 2, 4, 1 clear, and else 0.12.
 * y < 7H // 8, a gray ramp: x / max(1, W - 1).
 * The rest, checks: with the side c = 1 + k max(1, S // 256), gray 0.88 where
 *   x // c + (y - 7H // 8) // c is even, and else 0.12.
 *
 * Hard edges are decided on whole numbers, so that every device draws them alike. */
#include "filters/maths.h"

static const double sky_left[3] = {0.04, 0.24, 0.62}, sky_right[3] = {0.42, 0.14, 0.56};
static const double horizon[3] = {1.0, 0.64, 0.28}, sun[3] = {1.0, 0.96, 0.76};
static const double dark = 0.12, light = 0.88;

static const struct peak {
    int32_t x, y;
    double colour[3];
} peaks[] = {
    {5, 3, {0.56, 0.40, 0.64}},
    {13, 6, {0.16, 0.52, 0.56}},
    {1, 7, {0.20, 0.48, 0.28}},
};

typedef struct canvas {
    pxf_graph *g;
    int32_t width, height, side;
    pxf_value x, y;
} canvas;

static pxf_value sixteenths(const canvas *card, int32_t count, int32_t length)
{
    int32_t whole = count * length / 16;
    return pxf_graph_uniform(card->g, whole);
}

static void draw_sky(const canvas *card, pxf_value rgb[3])
{
    pxf_graph *g = card->g;
    pxf_value u = pxf_mul(g, pxf_plus(g, card->x, 0.5), pxf_graph_uniform(g, 1.0 / card->width));
    pxf_value t = pxf_mul(g, pxf_plus(g, card->y, 0.5), pxf_graph_uniform(g, 1.6 / card->height));
    pxf_value dx = pxf_sub(g, card->x, sixteenths(card, 11, card->width));
    pxf_value dy = pxf_sub(g, card->y, sixteenths(card, 4, card->height));
    pxf_value distance = pxf_sqrt(g, pxf_mad(g, dx, dx, pxf_mul(g, dy, dy)));
    pxf_value depth = pxf_sub(g, pxf_graph_uniform(g, 0.14 * card->side), distance);
    depth = pxf_mul(g, depth, pxf_graph_uniform(g, 1 / fmax(1, card->side / 512.0)));
    pxf_value cover = pxf_clamp(g, pxf_plus(g, depth, 0.5), 0, 1);
    for (int32_t c = 0; c < 3; c++) {
        pxf_value top = pxf_affine(g, u, sky_right[c] - sky_left[c], sky_left[c]);
        pxf_value sky = pxf_mix(g, top, pxf_graph_const(g, horizon[c]), t);
        rgb[c] = pxf_mix(g, sky, pxf_graph_const(g, sun[c]), cover);
    }
}

static void draw_peak(const canvas *card, const struct peak *peak, pxf_value rgb[3])
{
    pxf_graph *g = card->g;
    pxf_value dx = pxf_sub(g, card->x, sixteenths(card, peak->x, card->width));
    pxf_value dy = pxf_sub(g, card->y, sixteenths(card, peak->y, card->height));
    pxf_value depth = pxf_sub(g, pxf_times(g, dy, 3), pxf_times(g, pxf_abs(g, dx), 2));
    pxf_value cover = pxf_clamp(g, pxf_affine(g, depth, 0.25, 0.5), 0, 1);
    pxf_value shade = pxf_affine(g, pxf_less(g, dx, pxf_graph_const(g, 0)), -0.375, 1);
    for (int32_t c = 0; c < 3; c++)
        rgb[c] = pxf_mix(g, rgb[c], pxf_times(g, shade, peak->colour[c]), cover);
}

/* Half a step keeps the quotient of whole numbers away from where floor would jump. */
static pxf_value quotient(pxf_graph *g, pxf_value whole, pxf_value divisor)
{
    return pxf_floor(g, pxf_div(g, pxf_plus(g, whole, 0.5), divisor));
}

static pxf_value dark_if_set(pxf_graph *g, pxf_value whole, int32_t bit)
{
    pxf_value set = pxf_graph_op2(g, PXF_OP_BIT_AND, whole, pxf_graph_const(g, bit));
    return pxf_select(g, set, pxf_graph_const(g, dark), pxf_graph_const(g, light));
}

static void draw_strips(const canvas *card, pxf_value rgb[3])
{
    static const int32_t bar_bits[3] = {2, 4, 1};
    pxf_graph *g = card->g;
    pxf_value checks_top = sixteenths(card, 14, card->height);
    pxf_value bar = quotient(g, pxf_times(g, card->x, 8), pxf_graph_uniform(g, card->width));
    pxf_value growth = pxf_graph_uniform(g, fmax(1, floor(card->side / 256.0)));
    pxf_value side = pxf_mad(g, bar, growth, pxf_graph_const(g, 1));
    pxf_value row = quotient(g, pxf_sub(g, card->y, checks_top), side);
    pxf_value checks = dark_if_set(g, pxf_add(g, quotient(g, card->x, side), row), 1);
    pxf_value ramp = pxf_mul(g, card->x, pxf_graph_uniform(g, 1 / fmax(1, card->width - 1)));
    pxf_value gray = pxf_select(g, pxf_less(g, card->y, checks_top), ramp, checks);
    pxf_value in_scene = pxf_less(g, card->y, sixteenths(card, 10, card->height));
    pxf_value in_bars = pxf_less(g, card->y, sixteenths(card, 12, card->height));
    for (int32_t c = 0; c < 3; c++) {
        pxf_value strip = pxf_select(g, in_bars, dark_if_set(g, bar, bar_bits[c]), gray);
        rgb[c] = pxf_select(g, in_scene, rgb[c], strip);
    }
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_picture *picture = l->picture;
    canvas card = {.g = l->graph,
                   .width = picture->width,
                   .height = picture->height,
                   .side = PXF_MIN(picture->width, picture->height),
                   .x = pxf_graph_op0(l->graph, PXF_OP_X),
                   .y = pxf_graph_op0(l->graph, PXF_OP_Y)};
    picture->colours = 3;
    picture->alpha = false;
    draw_sky(&card, picture->channel);
    for (size_t i = 0; i < PXF_COUNT(peaks); i++)
        draw_peak(&card, &peaks[i], picture->channel);
    draw_strips(&card, picture->channel);
    return PXF_OK;
}

const pxf_filter pxf_filter_testcard = {
    .info = {"testcard", "source", "Draws a test picture",
             "A sunset over mountains, above colour bars, a gray ramp and checks that start at one "
             "pixel. It is RGB, and is drawn to fit the input's size.",
             "testcard"},
    .lower = lower,
};
