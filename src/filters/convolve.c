#include "filters/window.h"

enum { ROWS, NORMALIZE };
enum { MAX_SIDE = 63 };

/* Differences up to this part of the weights' size come from their decimal spelling. */
static const double spelling_error = 1e-12;

static const pxf_param params[] = {
    [ROWS] = PXF_PARAM("rows", LIST, "The weights by rows: odd counts, up to 63 by 63.",
                       .required = true, PXF_WIDE_RANGE, PXF_SLIDER(-4, 4)),
    [NORMALIZE] = PXF_PARAM("normalize", BOOL, "Divide the weights by their sum, unless that is 0.",
                            .default_text = "true"),
    PXF_EDGE_PARAM,
};

typedef struct weight_grid {
    const double *weights;
    int32_t width, height;
} weight_grid;

static weight_grid grid_of(const pxf_setting *rows)
{
    int32_t height = rows->item_count && rows->items->item_count ? rows->item_count : 1;
    return (weight_grid){rows->numbers, rows->count / height, height};
}

static pxf_status check(pxf_step *step, pxf_error *error)
{
    const pxf_setting *rows = &step->values[ROWS];
    weight_grid grid = grid_of(rows);
    if (!rows->item_count || (rows->items->item_count && rows->items->items->item_count))
        return pxf_step_fail(step, ROWS, error, "rows must be a list of rows, as in [[1, 2, 1]]");
    if (grid.width % 2 && grid.height % 2 && grid.width <= MAX_SIDE && grid.height <= MAX_SIDE)
        return PXF_OK;
    return pxf_step_fail(step, ROWS, error,
                         "the counts of rows and columns must be odd and at most %d, not %d and %d",
                         MAX_SIDE, grid.height, grid.width);
}

/* The sum, or `otherwise` if that is 0. */
static double sum_or(const double *weights, int32_t count, double otherwise)
{
    double sum = 0, size = 0;
    for (int32_t i = 0; i < count; i++) {
        sum += weights[i];
        size += fabs(weights[i]);
    }
    return fabs(sum) > size * spelling_error ? sum : otherwise;
}

/* If the grid is a column times a row, the index of its largest weight; else -1. */
static int32_t separating_pivot(weight_grid grid)
{
    const double *w = grid.weights;
    int32_t count = grid.width * grid.height, pivot = 0;
    for (int32_t i = 0; i < count; i++)
        pivot = fabs(w[i]) > fabs(w[pivot]) ? i : pivot;
    if (w[pivot] == 0)
        return -1;
    int32_t column = pivot % grid.width;
    for (int32_t i = 0; i < count; i++) {
        int32_t x = i % grid.width;
        double product = w[i - x + column] / w[pivot] * w[pivot - column + x];
        if (fabs(w[i] - product) > fabs(w[pivot]) * spelling_error)
            return -1;
    }
    return pivot;
}

static const float *scaled(const pxf_lowering *l, const double *weights, int32_t count,
                           int32_t stride, double divisor)
{
    float *result = pxf_arena_alloc(pxf_graph_arena(l->graph), (size_t)count, sizeof *result);
    for (int32_t i = 0; result && i < count; i++)
        result[i] = (float)(weights[i * stride] / divisor);
    return result;
}

static pxf_separable separate(const pxf_lowering *l, weight_grid grid, int32_t pivot,
                              double divisor)
{
    const double *column = grid.weights + pivot % grid.width;
    const double *row = grid.weights + (pivot - pivot % grid.width);
    double largest = grid.weights[pivot];
    /* An axis of one weight is skipped, so the other must carry the whole scale. */
    double row_divisor = grid.height == 1 ? divisor : sum_or(row, grid.width, largest);
    if (fabs(row_divisor) < fabs(largest) && grid.height > 1)
        row_divisor = largest;
    return (pxf_separable){
        .combine = PXF_COMBINE_WEIGHTS,
        .edge = pxf_window_edge(l),
        .radius = {grid.width / 2, grid.height / 2},
        .weights = {scaled(l, row, grid.width, 1, row_divisor),
                    scaled(l, column, grid.height, grid.width, divisor * (largest / row_divisor))}};
}

/* In a draft the weights would reach too far, so their effect is lessened: as a slope's is if they
 * sum to 0, and else as a blur's. */
static void lessen(const pxf_lowering *l, const pxf_picture *before, double gain)
{
    pxf_graph *g = l->graph;
    const pxf_value share = pxf_graph_uniform(g, gain == 0 ? l->scale : l->scale * l->scale);
    for (int32_t c = 0; c < before->colours; c++)
        l->picture->channel[c] =
            pxf_mix(g, pxf_times(g, before->channel[c], gain), l->picture->channel[c], share);
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    weight_grid grid = grid_of(&l->step->values[ROWS]);
    int32_t count = grid.width * grid.height, pivot = separating_pivot(grid);
    double divisor = pxf_step_integer(l->step, NORMALIZE) ? sum_or(grid.weights, count, 1) : 1;
    pxf_picture *picture = l->picture;
    if (count == 1) {
        for (int32_t c = 0; c < picture->colours; c++)
            picture->channel[c] =
                pxf_times(l->graph, picture->channel[c], grid.weights[0] / divisor);
        return PXF_OK;
    }
    pxf_primitive window = {.kind = pivot < 0 ? PXF_STAGE_CONVOLVE : PXF_STAGE_SEPARABLE};
    if (pivot < 0)
        window.convolve = (pxf_convolve){pxf_window_edge(l),
                                         {grid.width / 2, grid.height / 2},
                                         scaled(l, grid.weights, count, 1, divisor)};
    else
        window.separable = separate(l, grid, pivot, divisor);
    if (pxf_graph_arena(l->graph)->failed)
        return pxf_fail_memory(error, "weights");
    const pxf_picture before = *picture;
    *picture = pxf_window_over(l, &window, picture->colours);
    if (l->scale > 0)
        lessen(l, &before, sum_or(grid.weights, count, 0) / divisor);
    return PXF_OK;
}

const pxf_filter pxf_filter_convolve = {
    .info = {"convolve", "window", "Takes a weighted sum of the neighbours",
             "The weights lie over the image as they are written, centred and not flipped. A list "
             "without nesting is one row. Weights that are a column times a row run as two cheap "
             "1-D windows. Alpha is kept.",
             "convolve([[-2, -1, 0], [-1, 1, 1], [0, 1, 2]])"},
    PXF_PARAMS(params),
    .check = check,
    .lower = lower,
};
