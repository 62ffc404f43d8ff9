#include "filters/cube.h"
#include "filters/maths.h"

static const pxf_param params[] = {
    PXF_PARAM("file", FILE, "A .cube file.", .required = true),
    PXF_PARAM("strength", NUMBER, "0 changes nothing, and 1 gives the table's colours.",
              .default_text = "1", .live = true, PXF_RANGE(0, 2), PXF_SLIDER(0, 1)),
};

static pxf_status open_lut(pxf_step *step, pxf_error *error)
{
    const char *path = step->values[0].text, *bytes;
    size_t length;
    PXF_TRY(step->resolver->read_file(step->resolver, path, &bytes, &length, error));
    step->state = pxf_arena_alloc(&step->arena, 1, sizeof(pxf_cube));
    if (!step->state)
        return pxf_fail_memory(error, "the table");
    return pxf_cube_parse(bytes, length, path, &step->arena, step->state, error);
}

/* A sample lies `part` of the way from entry `cell` to the next. */
typedef struct table_place {
    pxf_value cell, part;
} table_place;

static table_place locate(pxf_graph *g, const pxf_cube_table *table, int32_t c, pxf_value v)
{
    double last = table->size - 1, scale = pxf_finite(last / (table->high[c] - table->low[c]));
    pxf_value at = pxf_clamp(g, pxf_times(g, pxf_plus(g, v, -table->low[c]), scale), 0, last);
    pxf_value cell = pxf_min(g, pxf_floor(g, at), pxf_graph_const(g, last - 1));
    return (table_place){cell, pxf_sub(g, at, cell)};
}

static bool is_neutral(const pxf_cube_table *curves)
{
    for (int32_t c = 1; c < 3; c++) {
        if (curves->low[c] != curves->low[0] || curves->high[c] != curves->high[0])
            return false;
        for (int32_t i = 0; i < curves->count; i++)
            if (curves->channel[c][i] != curves->channel[0][i])
                return false;
    }
    return true;
}

static void apply_curves(const pxf_lowering *l, const pxf_cube_table *curves)
{
    pxf_graph *g = l->graph;
    pxf_picture *picture = l->picture;
    bool neutral = is_neutral(curves);
    if (!neutral)
        pxf_picture_to_rgb(picture);
    int32_t table = 0;
    for (int32_t c = 0; c < picture->colours; c++) {
        if (c == 0 || !neutral)
            table = pxf_graph_table(g, curves->channel[c], curves->count, l->step->serial);
        table_place at = locate(g, curves, c, picture->channel[c]);
        pxf_value from = pxf_graph_fetch(g, table, at.cell);
        pxf_value to = pxf_graph_fetch(g, table, pxf_plus(g, at.cell, 1));
        picture->channel[c] = pxf_mix(g, from, to, at.part);
    }
}

/* The tetrahedron around a point is the path from its cell's first corner to the last that takes
 * the axes in order of how far along them the point is. */
static void find_tetrahedron(pxf_graph *g, const table_place at[3], double size,
                             pxf_value corner[4], pxf_value weight[4])
{
    pxf_value red = at[0].part, green = at[1].part, blue = at[2].part;
    pxf_value stride[3];
    for (int32_t c = 0; c < 3; c++)
        stride[c] = pxf_graph_const(g, pow(size, c));
    pxf_value upper = pxf_max(g, red, green), lower = pxf_min(g, red, green);
    pxf_value red_leads = pxf_at_most(g, green, red);
    pxf_value first = pxf_select(g, pxf_at_most(g, blue, upper),
                                 pxf_select(g, red_leads, stride[0], stride[1]), stride[2]);
    pxf_value last = pxf_select(g, pxf_at_most(g, blue, lower), stride[2],
                                pxf_select(g, red_leads, stride[1], stride[0]));
    corner[0] = pxf_mad(g, at[2].cell, stride[2], pxf_mad(g, at[1].cell, stride[1], at[0].cell));
    corner[1] = pxf_add(g, corner[0], first);
    corner[3] = pxf_plus(g, corner[0], size * size + size + 1);
    corner[2] = pxf_sub(g, corner[3], last);
    pxf_value most = pxf_max(g, upper, blue), least = pxf_min(g, lower, blue);
    pxf_value middle = pxf_max(g, lower, pxf_min(g, upper, blue));
    weight[0] = pxf_sub(g, pxf_graph_const(g, 1), most);
    weight[1] = pxf_sub(g, most, middle);
    weight[2] = pxf_sub(g, middle, least);
    weight[3] = least;
}

static void apply_lattice(const pxf_lowering *l, const pxf_cube_table *lattice)
{
    pxf_graph *g = l->graph;
    pxf_picture *picture = l->picture;
    table_place at[3];
    pxf_value corner[4], weight[4];
    pxf_picture_to_rgb(picture);
    for (int32_t c = 0; c < 3; c++)
        at[c] = locate(g, lattice, c, picture->channel[c]);
    find_tetrahedron(g, at, lattice->size, corner, weight);
    for (int32_t c = 0; c < 3; c++) {
        int32_t table = pxf_graph_table(g, lattice->channel[c], lattice->count, l->step->serial);
        pxf_value sum = pxf_mul(g, pxf_graph_fetch(g, table, corner[0]), weight[0]);
        for (int32_t i = 1; i < 4; i++)
            sum = pxf_mad(g, pxf_graph_fetch(g, table, corner[i]), weight[i], sum);
        picture->channel[c] = sum;
    }
}

/* At full strength nothing is left of the input, even if that is not finite. */
static void weaken(const pxf_lowering *l, pxf_picture input)
{
    pxf_graph *g = l->graph;
    const pxf_value rest = pxf_graph_uniform(g, 1 - pxf_step_number(l->step, 1));
    pxf_picture_share_channels(g, &input, l->picture);
    for (int32_t c = 0; c < input.colours; c++) {
        pxf_value *v = &l->picture->channel[c];
        *v = pxf_select(g, rest, pxf_mix(g, *v, input.channel[c], rest), *v);
    }
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    const pxf_cube *cube = l->step->state;
    const pxf_picture input = *l->picture;
    if (cube->curves.size)
        apply_curves(l, &cube->curves);
    if (cube->lattice.size)
        apply_lattice(l, &cube->lattice);
    else if (input.colours == 1)
        pxf_picture_to_gray(l->picture, pxf_picture_luma(l->graph, l->picture));
    weaken(l, input);
    return PXF_OK;
}

const pxf_filter pxf_filter_lut = {
    .info =
        {"lut", "colour", "Looks colours up in a .cube table",
         "A 1-D table of up to 65,536 entries is interpolated linearly, and a 3-D one of up to "
         "256 a side by tetrahedra; a file with both applies the 1-D table first. Samples outside "
         "the table's domain take its nearest edge. A 3-D table makes a gray image RGB; under a "
         "1-D table it stays gray, as Y of the three curves. The result is v + strength · (the "
         "table's − v).",
         "lut(\"look.cube\")"},
    PXF_PARAMS(params),
    .open = open_lut,
    .lower = lower,
    .ignores_orientation = true,
    .mixes_colours = true,
};
