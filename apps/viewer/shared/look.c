#include "shared/look.h"

#include <glib.h>
#include <math.h>
#include <string.h>

enum { NODES = VIEW_LOOK_NODES, NODE_COUNT = NODES * NODES * NODES, GRAYS = VIEW_FINE_TOP + 1 };

typedef float lanes __attribute__((vector_size(16)));
typedef int32_t whole_lanes __attribute__((vector_size(16)));

const uint8_t *view_srgb_curve(void)
{
    static uint8_t curve[VIEW_CURVE_STEPS + 1];
    for (int32_t i = 0; !curve[VIEW_CURVE_STEPS]; i++) {
        double light = (double)i / VIEW_CURVE_STEPS;
        double coded = light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
        curve[i] = (uint8_t)lround(coded * 255);
    }
    return curve;
}

static float sample_of(int32_t code, bool curved)
{
    const double coded = (double)code / VIEW_FINE_TOP;
    return (float)(!curved            ? coded
                   : coded <= 0.04045 ? coded / 12.92
                                      : pow((coded + 0.055) / 1.055, 2.4));
}

static int32_t cell_of(int32_t code)
{
    return MIN(code / VIEW_LOOK_CELL, NODES - 2);
}

static void weigh(view_look *look, const float *grays)
{
    for (int32_t code = 0; code < GRAYS; code++) {
        const int32_t first = cell_of(code) * VIEW_LOOK_CELL;
        const float *green = grays + 1, low = green[3 * first];
        const float rise = green[3 * (first + VIEW_LOOK_CELL)] - low;
        const float weight =
            rise > 1e-6F ? (green[3 * code] - low) / rise : (float)(code - first) / VIEW_LOOK_CELL;
        look->weights[code] = CLAMP(weight, 0, 1);
    }
}

pxf_status view_look_create(const pxf_colours *colours, bool curved, view_look **look,
                            pxf_error *error)
{
    g_autofree float *rgb = g_new(float, 3 * (NODE_COUNT + GRAYS));
    float *grays = rgb + 3 * NODE_COUNT;
    for (int32_t i = 0; i < 3 * GRAYS; i++)
        grays[i] = i % 3 ? grays[i - 1] : sample_of(i / 3, curved);
    for (int32_t i = 0; i < NODE_COUNT; i++)
        for (int32_t c = 0, rest = i; c < 3; c++, rest /= NODES)
            rgb[3 * i + c] = grays[3 * (rest % NODES) * VIEW_LOOK_CELL];
    bool differs;
    *look = NULL;
    if (pxf_colours_to_screen(colours, rgb, NODE_COUNT + GRAYS, &differs, error) != PXF_OK)
        return error->status;
    if (!differs && curved == pxf_colours_are_linear(colours))
        return PXF_OK;
    *look = g_new0(view_look, 1);
    weigh(*look, grays);
    for (int32_t i = 0; i < NODE_COUNT; i++)
        memcpy((*look)->nodes[i], rgb + 3 * i, 3 * sizeof *rgb);
    return PXF_OK;
}

static inline lanes node_at(const view_look *look, int32_t index)
{
    lanes node;
    memcpy(&node, look->nodes[index], sizeof node);
    return node;
}

/* Within the one of a cell's six tetrahedra that holds the pixel. */
void view_look_apply(const view_look *look, uint16_t (*pixels)[4], int32_t count)
{
    enum { RED = 1, GREEN = NODES, BLUE = NODES * NODES, ALL = RED + GREEN + BLUE };
    /* By which of r > g, g > b and b > r hold: the axes of the greatest and the least weight. */
    static const int32_t greatest[8] = {RED, RED, GREEN, RED, BLUE, BLUE, GREEN, RED};
    static const int32_t least[8] = {BLUE, GREEN, BLUE, BLUE, RED, GREEN, RED, BLUE};
    const uint8_t *curve = view_srgb_curve();
    for (uint16_t(*pixel)[4] = pixels; pixel < pixels + count; pixel++) {
        uint16_t *codes = *pixel;
        const float r = look->weights[codes[0]], g = look->weights[codes[1]],
                    b = look->weights[codes[2]];
        const int32_t order = (r > g) | (g > b) << 1 | (b > r) << 2;
        const int32_t corner =
            cell_of(codes[0]) + cell_of(codes[1]) * GREEN + cell_of(codes[2]) * BLUE;
        const float more = MAX(r, g), less = MIN(r, g);
        const float high = MAX(more, b), low = MIN(less, b), middle = r + g + b - high - low;
        const lanes light = node_at(look, corner) * (1 - high) +
                            node_at(look, corner + greatest[order]) * (high - middle) +
                            node_at(look, corner + ALL - least[order]) * (middle - low) +
                            node_at(look, corner + ALL) * low;
        const whole_lanes above = light >= 1, within = (light > 0) & ~above;
        const whole_lanes steps =
            __builtin_convertvector((lanes)((whole_lanes)light & within) * VIEW_CURVE_STEPS + 0.5F,
                                    whole_lanes) |
            (above & VIEW_CURVE_STEPS);
        for (int32_t c = 0; c < 3; c++)
            codes[c] = curve[steps[c]];
    }
}
