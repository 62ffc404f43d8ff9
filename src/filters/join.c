/* Filters that make one picture of several, and copy their samples. */
#include "filters/maths.h"

#include <string.h>

enum { PICTURES, AXIS };

#define LISTED(help_)                                                                              \
    {                                                                                              \
        .info = {.name = "pictures", .kind = PXF_PARAM_IMAGE, .help = (help_), .required = true},  \
        .several = true, .gathers = true                                                           \
    }

static int32_t named_count(const pxf_step *step)
{
    const pxf_setting *value = &step->values[PICTURES];
    return value->form == PXF_FORM_LIST ? value->item_count : 1;
}

/* The step's input goes before a picture that is named alone. */
static int32_t part_count(const pxf_step *step)
{
    return PXF_MAX(named_count(step), 2);
}

/* Where a part that is named stands in the parameter's value. */
static int32_t item_of(const pxf_step *step, int32_t part)
{
    return step->values[PICTURES].form == PXF_FORM_LIST ? PXF_MIN(part, named_count(step) - 1) : -1;
}

static pxf_status find_part(const pxf_lowering *l, int32_t part, pxf_picture *picture,
                            pxf_error *error)
{
    *picture = *l->picture;
    return part == 0 && named_count(l->step) == 1
               ? PXF_OK
               : pxf_step_picture(l, PICTURES, item_of(l->step, part), picture, error);
}

static pxf_status refuse_size(pxf_step *step, int32_t part, const pxf_picture *picture,
                              const pxf_picture *first, const char *what, pxf_error *error)
{
    return pxf_step_fail_at(step, PICTURES, item_of(step, part), error,
                            "this picture is %dx%d, and must have the %s of %s, which is %dx%d",
                            picture->width, picture->height, what,
                            named_count(step) == 1 ? "the image" : "the first", first->width,
                            first->height);
}

static pxf_status check_some(pxf_step *step, pxf_error *error)
{
    return named_count(step) ? PXF_OK
                             : pxf_step_fail(step, PICTURES, error, "the list has no pictures");
}

/* --- stack --- */

static const pxf_param stack_params[] = {
    [PICTURES] = LISTED("Every value without a name: from the left, or from the top."),
    [AXIS] = PXF_PARAM("axis", CHOICE, "The direction in which they follow each other.",
                       .default_text = "horizontal", PXF_CHOICES("horizontal", "vertical")),
};

/* An axis without its name would be taken for a file, and reported as missing. */
static pxf_status open_stack(pxf_step *step, pxf_error *error)
{
    const pxf_setting *list = &step->values[PICTURES];
    for (int32_t i = 0; list->form == PXF_FORM_LIST && i < list->item_count; i++)
        for (const char *const *axis = stack_params[AXIS].info.choices; *axis; axis++)
            if (list->items[i].form == PXF_FORM_STRING && strcmp(list->items[i].text, *axis) == 0)
                return pxf_step_fail_at(step, PICTURES, i, error,
                                        "every value without a name is a picture; write axis=%s",
                                        *axis);
    return PXF_OK;
}

static int32_t side(const pxf_picture *picture, int32_t axis)
{
    return axis ? picture->height : picture->width;
}

/* Puts the second of the pair after the first. */
static pxf_status abut(const pxf_lowering *l, pxf_picture pair[2], pxf_error *error)
{
    pxf_graph *g = l->graph;
    const int32_t axis = pxf_step_choice(l->step, AXIS), seam = side(&pair[0], axis);
    int32_t size[2] = {pair[0].width, pair[0].height};
    size[axis] += side(&pair[1], axis);
    PXF_TRY(pxf_check_size(l->step, size[0], size[1], error));
    pxf_picture_share_channels(g, &pair[0], &pair[1]);
    for (int32_t i = 0; i < 2; i++) {
        pxf_primitive shift = {.kind = PXF_STAGE_REMAP,
                               .remap = {.padded = true, .overlays = true, .step = {1, 1}}};
        shift.remap.offset[axis] = -i * seam;
        pxf_graph_apply(g, &shift, &pair[i], pxf_picture_channels(&pair[i]), size[0], size[1]);
    }
    /* Each has zeros where the other lies, so their sum is exact. */
    for (int32_t c = 0; c < pxf_picture_channels(pair); c++)
        pair[0].channel[c] = pxf_add(g, pair[0].channel[c], pair[1].channel[c]);
    return PXF_OK;
}

/* Joins by halves, so that a pixel is moved once for each doubling of the count. */
static pxf_status stack_parts(const pxf_lowering *l, int32_t from, int32_t count,
                              pxf_picture *first, pxf_picture *result, pxf_error *error)
{
    if (count == 1) {
        const int32_t across = !pxf_step_choice(l->step, AXIS);
        PXF_TRY(find_part(l, from, result, error));
        if (from == 0)
            *first = *result;
        return side(result, across) == side(first, across)
                   ? PXF_OK
                   : refuse_size(l->step, from, result, first, across ? "height" : "width", error);
    }
    pxf_picture pair[2];
    PXF_TRY(stack_parts(l, from, count / 2, first, &pair[0], error));
    PXF_TRY(stack_parts(l, from + count / 2, count - count / 2, first, &pair[1], error));
    PXF_TRY(abut(l, pair, error));
    *result = pair[0];
    return PXF_OK;
}

static pxf_status lower_stack(const pxf_lowering *l, pxf_error *error)
{
    pxf_picture first = {0};
    return stack_parts(l, 0, part_count(l->step), &first, l->picture, error);
}

const pxf_filter pxf_filter_stack = {
    .info = {"stack", "compose", "Lays pictures side by side",
             "`stack($a, $b, $c)` holds those pictures alone, so steps before it in its statement "
             "are not used. With one picture, the step's own input comes first: `blur(2) | "
             "stack($input)` shows after and before. Side by side they must have one height, and "
             "one above another one width. The result has colour or alpha if any of them has.",
             "stack($input)"},
    PXF_PARAMS(stack_params),
    .open = open_stack,
    .check = check_some,
    .lower = lower_stack,
    .scatters = true,
    .arranges = true,
};

/* --- merge --- */

static const pxf_param merge_params[] = {
    [PICTURES] = LISTED("Every value without a name: one to four, of one size."),
};

static pxf_status check_merge(pxf_step *step, pxf_error *error)
{
    if (named_count(step) > PXF_MAX_CHANNELS)
        return pxf_step_fail_at(step, PICTURES, PXF_MAX_CHANNELS, error,
                                "too many pictures; there are red, green, blue and alpha");
    return check_some(step, error);
}

static pxf_status lower_merge(const pxf_lowering *l, pxf_error *error)
{
    const int32_t count = part_count(l->step);
    pxf_picture parts[PXF_MAX_CHANNELS] = {0};
    for (int32_t i = 0; i < count; i++) {
        PXF_TRY(find_part(l, i, &parts[i], error));
        if (parts[i].width != parts->width || parts[i].height != parts->height)
            return refuse_size(l->step, i, &parts[i], parts, "size", error);
    }
    pxf_picture *result = l->picture;
    *result = parts[0];
    if (count >= 3) {
        result->colours = 3;
        for (int32_t c = 0; c < 3; c++)
            result->channel[c] = parts[c].channel[parts[c].colours == 3 ? c : 0];
    }
    const pxf_picture *last = &parts[count - 1];
    result->alpha = count != 3;
    if (result->alpha)
        result->channel[result->colours] =
            last->colours == 3 && last->alpha ? last->channel[3] : pxf_picture_luma(l->graph, last);
    return PXF_OK;
}

const pxf_filter pxf_filter_merge = {
    .info = {"merge", "compose", "Joins pictures as channels",
             "Three pictures are red, green and blue, and a fourth is alpha. Two are a picture and "
             "its new alpha; one alone is the new alpha of the step's own input, which is "
             "otherwise not used, nor are the steps that make it. A gray picture gives its gray. A "
             "colour one gives the channel of its place, so `merge($left, $right, $right)` is an "
             "anaglyph; in alpha's place it gives its alpha, or Y if it has none.",
             "merge($input)"},
    PXF_PARAMS(merge_params),
    .check = check_merge,
    .lower = lower_merge,
    .scatters = true,
    .mixes_colours = true,
};
