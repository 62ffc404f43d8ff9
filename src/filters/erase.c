/* Paints over a random rectangle. */
#include "filters/maths.h"

enum { SCALE, RATIO, COLOR };
enum { TRIES = 10 };

static const pxf_param params[] = {
    [SCALE] = PXF_PARAM("scale", LIST, "[low, high] of the rectangle's share of the image's area.",
                        .default_text = "[0.02, 0.33]", .live = true, .length = 2, PXF_RANGE(0, 1)),
    [RATIO] = PXF_PARAM("ratio", LIST, "[low, high] of its height over its width.",
                        .default_text = "[0.3, 3.3]", .live = true, .length = 2, .above_min = true,
                        PXF_RANGE(0, 1e9)),
    [COLOR] = PXF_PARAM("color", COLOR,
                        "What it becomes; 0 in every channel if not given. It may be one number, "
                        "and may lie outside 0..1.",
                        .live = true, PXF_WIDE_RANGE),
};

static pxf_status check(pxf_step *step, pxf_error *error)
{
    for (int32_t i = SCALE; i <= RATIO; i++) {
        const double *range = step->values[i].numbers;
        if (range[0] > range[1])
            return pxf_step_fail(step, i, error, "%s must be [low, high], but %g is above %g",
                                 params[i].info.name, range[0], range[1]);
    }
    return PXF_OK;
}

/* Empty if no try fits. */
static pxf_rect draw_rectangle(const pxf_lowering *l)
{
    const double *scale = l->step->values[SCALE].numbers, *ratio = l->step->values[RATIO].numbers;
    const double width = l->picture->width, height = l->picture->height;
    for (int32_t i = 0; i < TRIES; i++) {
        const double area = width * height * pxf_step_draw_between(l, scale[0], scale[1]);
        const double tallness = exp(pxf_step_draw_between(l, log(ratio[0]), log(ratio[1])));
        const double across = round(sqrt(area / tallness)), down = round(sqrt(area * tallness));
        if (across < width && down < height) {
            const double x = pxf_step_draw(l) * (width - across + 1);
            const double y = pxf_step_draw(l) * (height - down + 1);
            return (pxf_rect){(int32_t)x, (int32_t)y, (int32_t)across, (int32_t)down};
        }
    }
    return (pxf_rect){0};
}

static pxf_value is_within(pxf_graph *g, pxf_op axis, int32_t first, int32_t length)
{
    const pxf_value place = pxf_sub(g, pxf_graph_op0(g, axis), pxf_graph_uniform(g, first));
    const pxf_value is_before_end = pxf_less(g, place, pxf_graph_uniform(g, length));
    return pxf_mul(g, is_before_end, pxf_at_most(g, pxf_graph_const(g, 0), place));
}

static void patch_by_code(pxf_graph *g, pxf_picture *picture, const pxf_patch *patch)
{
    const pxf_rect rect = patch->rect;
    const pxf_value in_columns = is_within(g, PXF_OP_X, rect.x, rect.width);
    const pxf_value inside = pxf_mul(g, is_within(g, PXF_OP_Y, rect.y, rect.height), in_columns);
    for (int32_t c = 0; c < pxf_picture_channels(picture); c++)
        picture->channel[c] =
            pxf_select(g, inside, pxf_graph_uniform(g, patch->fill[c]), picture->channel[c]);
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_picture *picture = l->picture;
    pxf_primitive stage = {.kind = PXF_STAGE_PATCH,
                           .patch.rect = l->idle ? (pxf_rect){0} : draw_rectangle(l)};
    pxf_picture_admit(l, COLOR, stage.patch.fill);
    if (pxf_graph_is_compiled(l->graph))
        patch_by_code(l->graph, picture, &stage.patch);
    else
        pxf_graph_apply(l->graph, &stage, picture, pxf_picture_channels(picture), picture->width,
                        picture->height);
    return PXF_OK;
}

const pxf_filter pxf_filter_erase = {
    .info = {"erase", "random", "Paints over a random rectangle",
             "torchvision's `RandomErasing`, whose p is `chance`. The area is drawn evenly, and "
             "the ratio evenly in its logarithm. The first of ten such rectangles that is narrower "
             "and lower than the image is put anywhere in it; if none is, nothing changes. The "
             "colour is treated as `pad`'s is. After `standardize`, 0 is the mean colour.",
             "erase"},
    PXF_PARAMS(params),
    .check = check,
    .lower = lower,
    .idles = true,
    .draws = true,
};
