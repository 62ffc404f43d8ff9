/* All changes but that of hue are one formula with different numbers. So the code has room for all
 * of those before the hue and again after it, and the spare places get numbers that do nothing. */
#include "filters/jitter_code.h"

#include "filters/hsv.h"

static void blend(pxf_graph *g, pxf_picture *picture, pxf_adjustment kind, double amount,
                  pxf_adjust_form form)
{
    pxf_value rest = pxf_graph_const(g, 0);
    if (pxf_adjust_may(form, PXF_ADJUST_CONTRAST))
        rest = pxf_mul(g, form.mean,
                       pxf_graph_uniform(g, kind == PXF_ADJUST_CONTRAST ? 1 - amount : 0));
    /* A product with 0 would let one infinite sample spoil the others. */
    if (pxf_adjust_may(form, PXF_ADJUST_SATURATION)) {
        const pxf_value share =
            pxf_graph_uniform(g, kind == PXF_ADJUST_SATURATION ? 1 - amount : 0);
        rest = pxf_select(g, share, pxf_mul(g, pxf_adjust_gray(g, picture), share), rest);
    }
    const pxf_value gain = pxf_graph_uniform(g, amount);
    for (int32_t c = 0; c < picture->colours; c++)
        picture->channel[c] = pxf_clamp(g, pxf_mad(g, picture->channel[c], gain, rest), 0, 1);
}

/* Makes the changes from `first` up to `end`. */
static void blend_all(pxf_graph *g, pxf_picture *picture, const pxf_adjust *changes, int32_t first,
                      int32_t end, pxf_adjust_form form)
{
    const int32_t room = __builtin_popcount(form.kinds) - pxf_adjust_may(form, PXF_ADJUST_HUE);
    for (int32_t i = first; i < first + room; i++)
        blend(g, picture, i < end ? changes->kinds[i] : PXF_ADJUST_BRIGHTNESS,
              i < end ? changes->amounts[i] : 1, form);
}

/* A change that does nothing still limits, so it must not be the first. */
static void keep_if(pxf_graph *g, pxf_picture *picture, bool is_kept, const pxf_picture *otherwise)
{
    const pxf_value test = pxf_graph_uniform(g, is_kept);
    for (int32_t c = 0; c < picture->colours; c++)
        picture->channel[c] = pxf_select(g, test, picture->channel[c], otherwise->channel[c]);
}

void pxf_adjust_by_code(pxf_graph *graph, pxf_picture *picture, const pxf_adjust *changes,
                        pxf_adjust_form form)
{
    const bool may_turn = pxf_adjust_may(form, PXF_ADJUST_HUE);
    int32_t at = 0;
    while (at < changes->count && changes->kinds[at] != PXF_ADJUST_HUE)
        at++;
    pxf_picture before = *picture;
    blend_all(graph, picture, changes, 0, at, form);
    if (may_turn || form.is_part)
        keep_if(graph, picture, at > 0, &before);
    if (!may_turn)
        return;
    const bool turns = at < changes->count;
    before = *picture;
    pxf_picture_turn_hue(graph, picture, turns ? changes->amounts[at] : 0);
    for (int32_t c = 0; c < 3; c++)
        picture->channel[c] = pxf_clamp(graph, picture->channel[c], 0, 1);
    blend_all(graph, picture, changes, at + 1, changes->count, form);
    if (form.is_part)
        keep_if(graph, picture, turns, &before);
}
