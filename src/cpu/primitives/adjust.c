/* Changes of colour, on planes of floats. */
#include "cpu/primitives/primitives.h"

enum { COLOURS = 3, CHANGE_COST = 5 };

typedef struct adjuster {
    pxf_colour_change changes[PXF_ADJUSTMENTS];
    int32_t count;
} adjuster;

static void make_adjusted(const pxf_cpu_node *node, const pxf_flow *flow,
                          const pxf_pixel_span *span)
{
    const adjuster *self = node->params;
    flow->rows->adjust(span->out, span->in, self->changes, self->count, span->pixels);
}

static const pxf_node_ops adjust_type = {.make_span = make_adjusted};

/* Contrast and saturation also do the work of a following brightness, which is `gain`. */
static pxf_colour_change recolouring_of(pxf_adjustment kind, double amount, double gain)
{
    static const double gray[] = {PXF_ADJUST_GRAY};
    pxf_colour_change change = {kind, (float)(amount * gain), {0}, (float)fmin(gain, 1)};
    for (int32_t c = 0; c < COLOURS; c++) {
        const double rest = (1 - amount) * gain * (kind == PXF_ADJUST_SATURATION ? gray[c] : 1);
        change.numbers[c] = (float)(kind == PXF_ADJUST_HUE ? pxf_hue_offset(amount, c) : rest);
    }
    return change;
}

static const adjuster *make_adjuster(pxf_build *build, const pxf_adjust *adjust)
{
    adjuster *self = pxf_build_alloc(build, 1, sizeof *self);
    for (int32_t i = 0; i < adjust->count; i++) {
        const bool takes_next = adjust->kinds[i] != PXF_ADJUST_HUE && i + 1 < adjust->count &&
                                adjust->kinds[i + 1] == PXF_ADJUST_BRIGHTNESS;
        self->changes[self->count++] = recolouring_of(adjust->kinds[i], adjust->amounts[i],
                                                      takes_next ? adjust->amounts[i + 1] : 1);
        i += takes_next;
    }
    return self;
}

static void lower_adjust(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                         pxf_precision precision)
{
    (void)precision;
    const pxf_adjust *adjust = &stage->primitive.adjust;
    if (!adjust->count)
        return;
    pxf_cpu_node *node = pxf_build_node(build, &adjust_type, signals->channel, signals->count,
                                        make_adjuster(build, adjust));
    node->planes = COLOURS;
    node->cost = (float)(CHANGE_COST * adjust->count);
    for (int32_t c = 0; c < COLOURS; c++)
        signals->channel[c] = (pxf_signal){node, c, 0, 1};
}

static pxf_stage_numerics adjust_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    (void)stage;
    return (pxf_stage_numerics){.input_format = PXF_INPUT_FLOATS};
}

const pxf_cpu_primitive pxf_cpu_adjust = {lower_adjust, adjust_numerics, NULL};
