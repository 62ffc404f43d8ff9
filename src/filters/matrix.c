#include "filters/maths.h"

static const pxf_param params[] = {
    PXF_PARAM("rows", LIST, "Three rows of 3 weights, or of 3 weights and an offset.",
              .required = true, .live = true, PXF_WIDE_RANGE, PXF_SLIDER(-2, 2)),
};

static pxf_status check(pxf_step *step, pxf_error *error)
{
    const pxf_setting *rows = &step->values[0];
    if (pxf_setting_is_table(rows, 3, 3) || pxf_setting_is_table(rows, 3, 4))
        return PXF_OK;
    return pxf_step_fail(step, 0, error,
                         "rows must be 3x3 or 3x4, as in [[1, 0, 0], [0, 1, 0], [0, 0, 1]]");
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_graph *g = l->graph;
    const pxf_setting *rows = &l->step->values[0];
    int32_t columns = rows->count / 3;
    pxf_picture_to_rgb(l->picture);
    const pxf_picture source = *l->picture;
    for (int32_t c = 0; c < 3; c++) {
        const double *row = &rows->numbers[c * columns];
        pxf_value sum = pxf_graph_uniform(g, columns == 4 ? row[3] : 0);
        for (int32_t i = 0; i < 3; i++)
            sum = pxf_mad(g, source.channel[i], pxf_graph_uniform(g, row[i]), sum);
        l->picture->channel[c] = sum;
    }
    return PXF_OK;
}

const pxf_filter pxf_filter_matrix = {
    .info = {"matrix", "colour", "Mixes the colour channels",
             "Each row gives one of R, G and B as a weighted sum of the three, plus the row's "
             "fourth number if it has one. A gray image becomes RGB.",
             "matrix([[0.39, 0.77, 0.19], [0.35, 0.69, 0.17], [0.27, 0.53, 0.13]])"},
    PXF_PARAMS(params),
    .check = check,
    .lower = lower,
    .ignores_orientation = true,
    .mixes_colours = true,
};
