#include "filters/colormap_tables.h"
#include "filters/maths.h"

#include <stdlib.h>

enum { ENTRIES = 256 };

static const pxf_param params[] = {
    PXF_PARAM("name", CHOICE, "The map.", .default_text = "viridis",
              PXF_CHOICES("viridis", "magma", "inferno", "plasma", "turbo", "jet", "hot", "cool",
                          "spring", "summer", "autumn", "winter")),
};

/* A channel is height - slope * |v - centre|, held within 0..1. */
typedef struct tent {
    double height, slope, centre;
} tent;

/* In the order of the choices. OpenCV works `hot` out at 64 places, and interpolates. */
static const struct colour_map {
    const char *digits;
    int32_t knots;
    tent tents[3];
} maps[] = {
    {.digits = pxf_viridis},
    {.digits = pxf_magma},
    {.digits = pxf_inferno},
    {.digits = pxf_plasma},
    {.digits = pxf_turbo},
    {NULL, ENTRIES, {{1.5, 4, 0.75}, {1.5, 4, 0.5}, {1.5, 4, 0.25}}},
    {NULL, 64, {{2.5, 2.5, 1}, {1.5, 2.5, 1}, {1, 5, 1}}},
    {NULL, 2, {{1, 1, 1}, {1, 1, 0}, {1, 0, 0}}},
    {NULL, 2, {{1, 0, 0}, {1, 1, 1}, {1, 1, 0}}},
    {NULL, 2, {{1, 1, 1}, {1, 0.5, 1}, {0.4, 0, 0}}},
    {NULL, 2, {{1, 0, 0}, {1, 1, 1}, {0, 0, 0}}},
    {NULL, 2, {{0, 0, 0}, {1, 1, 1}, {1, 0.5, 0}}},
};

static double tent_at(const tent *shape, double v)
{
    return fmin(fmax(shape->height - shape->slope * fabs(v - shape->centre), 0), 1);
}

static double entry_of(const struct colour_map *map, int32_t index, int32_t channel)
{
    if (map->digits) {
        const char *at = map->digits + 6 * index + 2 * channel;
        return (double)strtol((char[]){at[0], at[1], 0}, NULL, 16) / UINT8_MAX;
    }
    const double last = map->knots - 1, place = index * last / (ENTRIES - 1), knot = floor(place);
    const double from = tent_at(&map->tents[channel], knot / last);
    return from + (place - knot) * (tent_at(&map->tents[channel], (knot + 1) / last) - from);
}

static pxf_status open_map(pxf_step *step, pxf_error *error)
{
    float *entries = step->state = pxf_arena_alloc(&step->arena, 3, ENTRIES * sizeof(float));
    if (!entries)
        return pxf_fail_memory(error, "the colour map");
    for (int32_t i = 0; i < 3 * ENTRIES; i++)
        entries[i] = (float)entry_of(&maps[pxf_step_choice(step, 0)], i % ENTRIES, i / ENTRIES);
    return PXF_OK;
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_graph *g = l->graph;
    const float *entries = l->step->state;
    const pxf_value index = pxf_affine(g, pxf_picture_luma(g, l->picture), ENTRIES - 1, 0.5);
    pxf_picture_to_rgb(l->picture);
    for (int32_t c = 0; c < 3; c++) {
        const int32_t table = pxf_graph_table(g, entries + c * ENTRIES, ENTRIES, l->step->serial);
        l->picture->channel[c] = pxf_graph_fetch(g, table, index);
    }
    return PXF_OK;
}

const pxf_filter pxf_filter_colormap = {
    .info = {"colormap", "colour", "Shows brightness as false colour",
             "Y picks the nearest of the map's 256 colours, from 0 to 1; put `normalize` or "
             "`levels` first for data in another range. The result is RGB. The maps are those of "
             "OpenCV.",
             "colormap(inferno)"},
    PXF_PARAMS(params),
    .open = open_map,
    .lower = lower,
    .bounds = true,
    .ignores_orientation = true,
    .mixes_colours = true,
};
