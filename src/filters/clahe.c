/* Contrast-limited adaptive histogram equalisation. */
#include "filters/maths.h"

enum { LIMIT, TILES };

/* With the second, the tables hold at most 64 MiB. */
enum { MOST_TILES = 64, MOST_ENTRIES = 1 << 24 };

static const pxf_param params[] = {
    [LIMIT] = PXF_PARAM("limit", NUMBER, "The most that a bin may hold, in means; 0 for no limit.",
                        .default_text = "2", .live = true, PXF_RANGE(0, 1e9), PXF_SLIDER(1, 10)),
    [TILES] = {.info = {.name = "tiles",
                        .kind = PXF_PARAM_LIST,
                        .help = "Along each side, or [across, down].",
                        .default_text = "8",
                        PXF_RANGE(1, MOST_TILES),
                        PXF_SLIDER(1, 16)},
               .whole = true},
};

static pxf_status check(pxf_step *step, pxf_error *error)
{
    const pxf_setting *tiles = &step->values[TILES];
    bool is_valid = tiles->count == 1 || tiles->count == 2;
    for (int32_t i = 0; i < tiles->count; i++)
        is_valid &= tiles->numbers[i] == floor(tiles->numbers[i]);
    return is_valid ? PXF_OK
                    : pxf_step_fail(step, TILES, error,
                                    "tiles must be one whole number, or two as in [8, 6]");
}

/* As in OpenCV, both sides grow unless both divide into tiles. */
static void add_border(const pxf_lowering *l, pxf_picture *gray, const int32_t tiles[2])
{
    const int32_t size[] = {gray->width, gray->height};
    const bool divides = size[0] % tiles[0] == 0 && size[1] % tiles[1] == 0;
    const pxf_primitive border = {
        .kind = PXF_STAGE_REMAP,
        .remap = {.padded = true, .extends = true, .edge = PXF_EDGE_MIRROR, .step = {1, 1}}};
    if (!divides || pxf_graph_keeps_idle_steps(l->graph))
        pxf_graph_apply(l->graph, &border, gray, 1, (size[0] / tiles[0] + !divides) * tiles[0],
                        (size[1] / tiles[1] + !divides) * tiles[1]);
}

/* The tiles' tables, and where each pixel lies among them. */
typedef struct tile_tables {
    int32_t slot, bins;
    pxf_value place[2];
} tile_tables;

static tile_tables count_tiles(const pxf_lowering *l, pxf_value luma, pxf_reduce reduce)
{
    pxf_graph *g = l->graph;
    pxf_picture gray = {l->picture->width, l->picture->height, 1, false, {luma}};
    add_border(l, &gray, reduce.tiles);
    const int32_t size[] = {gray.width / reduce.tiles[0], gray.height / reduce.tiles[1]};
    const double most = pxf_step_number(l->step, LIMIT) * size[0] * size[1] / reduce.bins;
    reduce.most = most > 0 ? (uint32_t)fmin(fmax(most, 1), UINT32_MAX) : UINT32_MAX;
    tile_tables made = {.slot = pxf_graph_reduce_tiles(g, reduce, &gray), .bins = reduce.bins};
    for (int32_t axis = 0; axis < 2; axis++) {
        const pxf_value place =
            pxf_mad(g, pxf_graph_op0(g, axis ? PXF_OP_Y : PXF_OP_X),
                    pxf_graph_uniform(g, 1.0 / size[axis]), pxf_graph_const(g, -0.5));
        /* Just short of the last tile, so that no tap lies beyond it. */
        made.place[axis] = pxf_clamp(g, place, 0, nextafterf((float)reduce.tiles[axis] - 1, 0));
    }
    return made;
}

static pxf_value look_up(const pxf_lowering *l, const tile_tables *tables, pxf_value value)
{
    pxf_picture found = {l->picture->width, l->picture->height, 1, false, {0}};
    pxf_graph_gather(l->graph, &(pxf_gather){.layers = tables->bins}, tables->slot,
                     (const pxf_value[]){tables->place[0], tables->place[1], value}, &found);
    return found.channel[0];
}

/* Samples that are finer than the bins keep their shades. */
static pxf_value look_up_between(const pxf_lowering *l, const tile_tables *tables, pxf_value held)
{
    pxf_graph *g = l->graph;
    const double width = 1.0 / (tables->bins - 1);
    const pxf_value place = pxf_times(g, held, tables->bins - 1), bin = pxf_floor(g, place);
    const pxf_value low = look_up(l, tables, pxf_times(g, bin, width));
    const pxf_value high = look_up(l, tables, pxf_affine(g, bin, width, width));
    return pxf_mix(g, low, high, pxf_sub(g, place, bin));
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    pxf_graph *g = l->graph;
    pxf_picture *picture = l->picture;
    const pxf_setting *tiles = &l->step->values[TILES];
    const int32_t codes = pxf_type_describe(l->input->type)->max;
    const pxf_reduce reduce = {
        .summary = PXF_SUMMARY_TILE_SHARES,
        .bins = codes == UINT16_MAX ? UINT16_MAX + 1 : UINT8_MAX + 1,
        .tiles = {(int32_t)tiles->numbers[0], (int32_t)tiles->numbers[tiles->count - 1]}};
    if (reduce.tiles[0] * reduce.tiles[1] > MOST_ENTRIES / reduce.bins)
        return pxf_step_fail(l->step, TILES, error,
                             "a 16-bit image may have %d tiles in all, not %dx%d",
                             MOST_ENTRIES / reduce.bins, reduce.tiles[0], reduce.tiles[1]);
    const pxf_value luma = pxf_picture_luma(g, picture), held = pxf_clamp(g, luma, 0, 1);
    const tile_tables tables = count_tiles(l, luma, reduce);
    const pxf_value share =
        codes == reduce.bins - 1 ? look_up(l, &tables, luma) : look_up_between(l, &tables, held);
    if (picture->colours == 1) {
        picture->channel[0] = share;
        return PXF_OK;
    }
    const pxf_value change = pxf_sub(g, share, held);
    for (int32_t c = 0; c < picture->colours; c++)
        picture->channel[c] = pxf_add(g, picture->channel[c], change);
    return PXF_OK;
}

const pxf_filter pxf_filter_clahe = {
    .info = {"clahe", "histogram", "Spreads brightness evenly within each part",
             "Each tile equalises its own histogram of Y, after what its bins hold beyond `limit` "
             "is spread over all of them, and a pixel mixes the four nearest tiles' results. For "
             "colour, the change of Y is added to each channel. Y is limited to 0..1, in 65,536 "
             "bins for 16-bit integers and otherwise in 256, which floats interpolate between. It "
             "needs the whole image.",
             "clahe(3, 4)"},
    PXF_PARAMS(params),
    .check = check,
    .lower = lower,
    .bounds = true,
};
