#include "filters/maths.h"

static const pxf_param params[] = {
    PXF_PARAM("pattern", CHOICE, "The colours of the top left 2×2 pixels, by rows.",
              .required = true, .live = true, PXF_CHOICES("rggb", "grbg", "gbrg", "bggr")),
};

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_picture *picture = l->picture;
    const int32_t red = pxf_step_choice(l->step, 0);
    const pxf_primitive lattice = {.kind = PXF_STAGE_LATTICE, .lattice = {{red % 2, red / 2}}};
    pxf_picture_to_gray(picture, pxf_picture_luma(l->graph, picture));
    pxf_picture_to_rgb(picture);
    pxf_graph_apply(l->graph, &lattice, picture, picture->colours, picture->width, picture->height);
    return PXF_OK;
}

/* Scaling mixes the pattern's colours. */
static bool needs_true_pixels(const pxf_step *step)
{
    (void)step;
    return true;
}

const pxf_filter pxf_filter_demosaic = {
    .info = {"demosaic", "vision", "Makes RGB of a sensor's Bayer frame",
             "Each missing sample is the mean of the two or four nearest of its colour, and the "
             "outermost pixels repeat those next to them. The frame is gray, or is made so, as a "
             "batch's files must be. Put `demosaic` before any step that moves pixels, and "
             "`exposure(4)` after it for 12-bit samples in 16. Alpha is kept.",
             "demosaic(rggb)"},
    PXF_PARAMS(params),
    .lower = lower,
    .needs_true_pixels = needs_true_pixels,
};
