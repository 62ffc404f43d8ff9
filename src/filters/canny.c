#include "filters/maths.h"

enum { LOW, HIGH, NORM };

/* The largest size that a gradient of samples within 0..1 can have. */
#define STEEPEST 8

static const pxf_param params[] = {
    [LOW] = PXF_SAMPLE_PARAM("low", NUMBER, STEEPEST, "The gradient that carries an edge on.",
                             .required = true, .live = true, PXF_RANGE(0, 1e9), PXF_SLIDER(0, 2)),
    [HIGH] = PXF_SAMPLE_PARAM("high", NUMBER, STEEPEST, "The gradient that starts an edge.",
                              .required = true, .live = true, PXF_RANGE(0, 1e9), PXF_SLIDER(0, 2)),
    [NORM] = PXF_PARAM("norm", CHOICE, "The gradient's size: the sum of its parts, or its length.",
                       .default_text = "l1", PXF_CHOICES("l1", "l2")),
};

/* Sizes are whole numbers. A level that is one too, as 50 / 255 is, must not fall short of it. */
static float level_in_codes(double level, int32_t codes, bool squares)
{
    const double size = level * codes * (1 + 1e-7);
    return (float)floor(squares ? size * size : size);
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_graph *g = l->graph;
    const bool bytes = l->input->type == PXF_U8, squares = pxf_step_choice(l->step, NORM) == 1;
    const int32_t codes = bytes ? UINT8_MAX : UINT16_MAX;
    const double one = pxf_step_number(l->step, LOW), other = pxf_step_number(l->step, HIGH);
    const pxf_primitive ridge = {.kind = PXF_STAGE_RIDGE,
                                 .ridge = {bytes, squares,
                                           level_in_codes(fmin(one, other), codes, squares),
                                           level_in_codes(fmax(one, other), codes, squares)}};
    /* Whole numbers make a crest's ties with its neighbours the same on every device. */
    pxf_picture marks = *l->picture;
    for (int32_t c = 0; !bytes && c < marks.colours; c++)
        marks.channel[c] = pxf_floor(g, pxf_affine(g, marks.channel[c], codes, 0.5));
    pxf_graph_apply(g, &ridge, &marks, marks.colours, marks.width, marks.height);
    pxf_picture_to_gray(l->picture, pxf_graph_propagate(g, PXF_PROPAGATE_REACH, &marks));
    return PXF_OK;
}

const pxf_filter pxf_filter_canny = {
    .info = {"canny", "vision", "Traces edges one pixel wide",
             "1 on each crest of the gradient that is above `high`, or that crests above `low` "
             "join to such a one; else 0. The gradient is Sobel's, unscaled, so OpenCV's 50 is "
             "50/255; of colours, the steepest counts. For 8-bit input the picture is first "
             "rounded and clipped to 8 bits, and otherwise rounded to multiples of 1/65,535. It "
             "does not smooth: put `blur` first. The result is gray, with alpha kept. It needs the "
             "whole image.",
             "canny(0.1, 0.3)"},
    PXF_PARAMS(params),
    .lower = lower,
    .bounds = true,
};
