/* Random changes of colour, in a random order. Every order has the same graph. */
#include "filters/jitter_code.h"

enum { MOST_FACTOR = 1000 };

#define FACTOR(name, help)                                                                         \
    PXF_PARAM(name, LIST, help, .default_text = "0", .live = true, PXF_RANGE(0, MOST_FACTOR),      \
              PXF_SLIDER(0, 1))

static const pxf_param params[] = {
    [PXF_ADJUST_BRIGHTNESS] =
        FACTOR("brightness", "How far its factor may lie from 1, or [low, high] of the factor."),
    [PXF_ADJUST_CONTRAST] = FACTOR("contrast", "The same for contrast."),
    [PXF_ADJUST_SATURATION] = FACTOR("saturation", "The same for saturation."),
    [PXF_ADJUST_HUE] =
        PXF_PARAM("hue", LIST, "How far the hue may turn either way, in turns; or [low, high].",
                  .default_text = "0", .live = true, PXF_RANGE(-0.5, 0.5), PXF_SLIDER(0, 0.5)),
};

static pxf_status check(pxf_step *step, pxf_error *error)
{
    step->clamps = true;
    for (int32_t i = 0; i < PXF_ADJUSTMENTS; i++) {
        const pxf_setting *value = &step->values[i];
        const char *name = params[i].info.name;
        if (value->count > 2)
            return pxf_step_fail(step, i, error,
                                 "%s must be a number or [low, high], not a list of %d", name,
                                 value->count);
        if (value->count == 1 && value->numbers[0] < 0)
            return pxf_step_fail(step, i, error,
                                 "%s as one number is how far it may change either way, and cannot "
                                 "be negative; or give [low, high]",
                                 name);
        if (value->numbers[0] > value->numbers[value->count - 1])
            return pxf_step_fail(step, i, error, "%s must be [low, high], but %g is above %g", name,
                                 value->numbers[0], value->numbers[1]);
    }
    return PXF_OK;
}

/* False if the change is left out. That does not alter the draws of the others. */
static bool draw_amount(const pxf_lowering *l, pxf_adjustment kind, float *amount)
{
    const pxf_setting *value = &l->step->values[kind];
    const double idle = kind != PXF_ADJUST_HUE, *given = value->numbers;
    const double low = value->count == 2        ? given[0]
                       : kind == PXF_ADJUST_HUE ? -given[0]
                                                : fmax(1 - given[0], 0);
    const double high = value->count == 2 ? given[1] : idle + given[0];
    *amount = (float)pxf_step_draw_between(l, low, high);
    return (low != idle || high != idle) &&
           (l->picture->colours == 3 || kind < PXF_ADJUST_SATURATION);
}

static pxf_adjust draw_changes(const pxf_lowering *l)
{
    pxf_adjustment order[PXF_ADJUSTMENTS] = {0};
    for (int32_t i = 0; i < PXF_ADJUSTMENTS; i++) {
        const int32_t place = (int32_t)(pxf_step_draw(l) * (i + 1));
        order[i] = order[place];
        order[place] = (pxf_adjustment)i;
    }
    pxf_adjust changes = {0};
    for (int32_t i = 0; i < PXF_ADJUSTMENTS; i++) {
        float amount;
        if (draw_amount(l, order[i], &amount)) {
            changes.kinds[changes.count] = order[i];
            changes.amounts[changes.count++] = amount;
        }
    }
    return changes;
}

/* On a processor, one straight line or a gray picture's changes are faster as point code. */
static bool takes_stage(const pxf_lowering *l, const pxf_adjust *changes)
{
    return !pxf_graph_is_compiled(l->graph) && l->picture->colours == 3 &&
           (changes->count > 1 || changes->kinds[0] >= PXF_ADJUST_SATURATION);
}

static void adjust(const pxf_lowering *l, bool as_stage, pxf_picture *picture,
                   const pxf_adjust *changes, pxf_adjust_form form)
{
    if (!form.kinds)
        return;
    if (!as_stage) {
        pxf_adjust_by_code(l->graph, picture, changes, form);
        return;
    }
    const pxf_value alpha = picture->channel[3];
    picture->channel[3] = form.mean;
    pxf_graph_apply(l->graph, &(pxf_primitive){.kind = PXF_STAGE_ADJUST, .adjust = *changes},
                    picture, 3 + pxf_adjust_may(form, PXF_ADJUST_CONTRAST), picture->width,
                    picture->height);
    picture->channel[3] = alpha;
}

static pxf_adjust part_of(const pxf_adjust *changes, int32_t first, int32_t end)
{
    pxf_adjust part = {.count = end - first};
    for (int32_t i = 0; i < part.count; i++) {
        part.kinds[i] = changes->kinds[first + i];
        part.amounts[i] = changes->amounts[first + i];
    }
    return part;
}

static pxf_value mean_of(const pxf_lowering *l, pxf_picture picture)
{
    pxf_graph *g = l->graph;
    pxf_picture_to_gray(&picture, pxf_adjust_gray(g, &picture));
    const int32_t table =
        pxf_step_reduce(l, (pxf_reduce){.summary = PXF_SUMMARY_MEAN}, &picture, 1);
    return pxf_graph_fetch(g, table, pxf_graph_const(g, 0));
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_adjust changes = draw_changes(l);
    const bool as_stage = takes_stage(l, &changes);
    pxf_adjust_form form = {0};
    int32_t contrast = -1;
    for (int32_t i = 0; i < changes.count; i++) {
        form.kinds |= 1U << changes.kinds[i];
        contrast = changes.kinds[i] == PXF_ADJUST_CONTRAST ? i : contrast;
    }
    if (contrast >= 0) {
        const pxf_adjust earlier = part_of(&changes, 0, contrast);
        pxf_picture seen = *l->picture;
        const uint32_t others = form.kinds & ~(1U << PXF_ADJUST_CONTRAST);
        adjust(l, as_stage, &seen, &earlier, (pxf_adjust_form){.kinds = others, .is_part = true});
        form.mean = mean_of(l, seen);
        /* Point code costs the same for any part of the changes, so it starts again. */
        if (as_stage) {
            *l->picture = seen;
            changes = part_of(&changes, contrast, changes.count);
        }
    }
    adjust(l, as_stage, l->picture, &changes, form);
    return PXF_OK;
}

const pxf_filter pxf_filter_jitter = {
    .info =
        {"jitter", "random", "Changes brightness, contrast, saturation and hue at random",
         "torchvision's `ColorJitter`. Each image draws an order for the four changes, and for "
         "each a factor f, evenly from its range; a number n stands for [max(0, 1 − n), 1 + n], "
         "or for hue [−n, n]. Brightness is f · v. Saturation is f · v + (1 − f) · L, with L = "
         "0.2989 R + 0.587 G + 0.114 B. Contrast is the same with the image's mean of L at that "
         "point, and so needs the whole image. Hue turns by f in HSV. Each change limits its "
         "result to 0..1, and one whose value is 0 is left out. A gray image takes only "
         "brightness and contrast. Alpha takes no part, and is kept.",
         "jitter(0.4, 0.4, 0.4, 0.1)"},
    PXF_PARAMS(params),
    .check = check,
    .lower = lower,
    .draws = true,
    .ignores_orientation = true,
};
