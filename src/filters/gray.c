#include "filters/maths.h"

enum { BT601, BT709, AVERAGE };

static const pxf_param params[] = {
    PXF_PARAM("method", CHOICE, "The weights of R, G and B.", .default_text = "bt601",
              PXF_CHOICES("bt601", "bt709", "average")),
};

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    static const double bt709[] = {0.2126, 0.7152, 0.0722}, average[] = {1 / 3.0, 1 / 3.0, 1 / 3.0};
    int32_t method = pxf_step_choice(l->step, 0);
    pxf_value gray = method == BT601 ? pxf_picture_luma(l->graph, l->picture)
                                     : pxf_picture_weigh(l->graph, l->picture,
                                                         method == BT709 ? bt709 : average);
    pxf_picture_to_gray(l->picture, gray);
    return PXF_OK;
}

const pxf_filter pxf_filter_gray = {
    .info =
        {"gray", "colour", "Turns colour into one gray channel",
         "`bt601` is Y, 0.299 R + 0.587 G + 0.114 B; `bt709` is 0.2126 R + 0.7152 G + 0.0722 B; "
         "`average` is (R + G + B) / 3. Alpha is kept.",
         "gray"},
    PXF_PARAMS(params),
    .lower = lower,
    .ignores_orientation = true,
};
